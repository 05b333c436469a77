/* The groups that no exporter names: rows of repeated modules, and long stretches without a name. */
#include "layout/grouping/grouping.h"
#include "layout/roles.h"

/* This many numbered modules are a series even if they all differ. */
#define LONG_SERIES 12
#define MAX_DATA_BETWEEN_REPEATS 2
#define MIN_LOOSE 6
#define MAX_SPARED 2
/* A longer stretch is cut into LOOSE_FANOUT parts, again and again. */
#define MAX_LOOSE 200
#define LOOSE_FANOUT 8

static const GraftNode *
node_at (const GraftGrouping *grouping, guint position)
{
  return grouping->operators[grouping->order[position]];
}

static gboolean
is_data_at (const GraftGrouping *grouping, guint position)
{
  return (grouping->roles[node_at (grouping, position)->id] & GRAFT_NODE_DATA) != 0;
}

/* Shape arithmetic is left out, since exporters share it and so the first repeat has more of it. */
static guint
hash_operators (const GraftGrouping *grouping, const GraftStretch *stretch)
{
  guint hash = 1;

  for (guint at = stretch->start; at < stretch->end; at++)
    if (is_data_at (grouping, at))
      hash = hash * 1000003 + g_str_hash (node_at (grouping, at)->op_type);
  return hash;
}

static gsize
stem_length (const char *name)
{
  gsize length = strlen (name);

  while (length > 0 && strchr ("0123456789._-", name[length - 1]) != NULL)
    length--;
  return length;
}

static gboolean
continues_series (const GraftGrouping *grouping, const GraftStretch *a, const GraftStretch *b)
{
  gsize length = stem_length (a->group.name);
  guint between = 0;

  if (length != stem_length (b->group.name) || memcmp (a->group.name, b->group.name, length) != 0)
    return FALSE;
  for (guint at = a->end; at < b->start; at++)
    between += is_data_at (grouping, at);
  return between <= MAX_DATA_BETWEEN_REPEATS;
}

static guint
count_variants (const GraftGrouping *grouping, const GraftStretch *first, const GraftStretch *last)
{
  g_autoptr (GHashTable) hashes = g_hash_table_new (NULL, NULL);

  for (const GraftStretch *member = first; member != last->next; member = member->next)
    g_hash_table_add (hashes, GUINT_TO_POINTER (hash_operators (grouping, member)));
  return g_hash_table_size (hashes);
}

/* Puts a series in the place of *@slot up to @last, unless @parent is just that. */
static GraftStretch *
wrap_members (GraftGrouping *grouping, GraftStretch *parent, GraftStretch **slot, GraftStretch *last)
{
  GraftStretch *first = *slot, *series;

  if (parent->group.key[0] != '\0' && first->start == parent->start && last->end == parent->end)
    return parent;
  series = graft_stretch_new (grouping, GRAFT_GROUP_SERIES,
                              g_strconcat (first->group.name, " … ", last->group.name, NULL),
                              g_strconcat ("series:", first->group.key, NULL), first->start, last->end);
  series->first_child = first;
  series->next = g_steal_pointer (&last->next);
  return *slot = series;
}

void
graft_grouping_wrap_series (GraftGrouping *grouping, GraftStretch *parent)
{
  for (GraftStretch **slot = &parent->first_child; *slot != NULL;)
    {
      GraftStretch *last = *slot;
      guint count = 1, variants;

      for (; last->next != NULL && continues_series (grouping, last, last->next); last = last->next)
        count++;
      variants = count > 1 ? count_variants (grouping, *slot, last) : 1;
      if (2 * variants <= count || count >= LONG_SERIES)
        {
          GraftStretch *series = wrap_members (grouping, parent, slot, last);

          series->group.n_repeats = count;
          series->group.alike = variants == 1;
          if (series != parent)
            last = series;
        }
      slot = &last->next;
    }
}

/* Returns: by position, how many operators before it have a reader at or after it */
static int *
count_open_values (GraftGrouping *grouping)
{
  int *open = graft_arena_new0 (grouping->arena, int, grouping->n_operators + 1);

  for (guint at = 0; at < grouping->n_operators; at++)
    {
      guint last = at;

      GRAFT_FOR_EACH_IN_BUCKET (link, grouping->outgoing, grouping->order[at])
      last = MAX (last, grouping->position[grouping->link_target[link]]);
      open[at + 1]++;
      open[last + 1]--;
    }
  for (guint at = 0; at < grouping->n_operators; at++)
    open[at + 1] += open[at];
  return open;
}

static guint
narrowest_near (const int *open, guint centre, guint radius)
{
  guint best = centre;

  for (guint distance = 1; distance <= radius; distance++)
    {
      if (open[centre - distance] < open[best])
        best = centre - distance;
      if (open[centre + distance] < open[best])
        best = centre + distance;
    }
  return best;
}

/* Inserts groups that cover @start to @end at @slot. Returns: the slot after them */
static GraftStretch **
cover_stretch (GraftGrouping *grouping, const int *open, GraftStretch **slot, guint start, guint end,
               guint depth)
{
  guint length = end - start, n_parts = length > MAX_LOOSE ? LOOSE_FANOUT : 1;

  for (guint part = 1, from = start, to; part <= n_parts; part++, from = to)
    {
      const GraftNode *first = node_at (grouping, from);
      GraftStretch *loose;

      to = part == n_parts ? end
                           : narrowest_near (open, start + length / n_parts * part, length / n_parts / 3);
      loose =
          graft_stretch_new (grouping, GRAFT_GROUP_LOOSE,
                             g_strconcat (first->op_type, " … ", node_at (grouping, to - 1)->op_type, NULL),
                             g_strdup_printf ("loose:%u:%u", depth, first->id), from, to);
      if (to - from > MAX_LOOSE)
        cover_stretch (grouping, open, &loose->first_child, from, to, depth + 1);
      loose->next = *slot;
      *slot = loose;
      slot = &loose->next;
    }
  return slot;
}

/* A small module such as an embedding, beside a stretch of glue, is worth a box of its own. */
static void
spare_named_ends (const GraftGrouping *grouping, guint *start, guint *end)
{
  guint depth = G_MAXUINT;

  for (guint at = *start; at < *end; at++)
    depth = MIN (depth, grouping->scopes[grouping->order[at]]->depth);
  for (int i = 0; i < MAX_SPARED && *start < *end && grouping->scopes[grouping->order[*start]]->depth > depth;
       i++)
    (*start)++;
  for (int i = 0;
       i < MAX_SPARED && *start < *end && grouping->scopes[grouping->order[*end - 1]]->depth > depth; i++)
    (*end)--;
}

void
graft_grouping_wrap_loose (GraftGrouping *grouping, GraftStretch *parent)
{
  const int *open = count_open_values (grouping);
  GraftStretch **slot = &parent->first_child;

  for (guint start = parent->start;; slot = &(*slot)->next)
    {
      guint end = *slot != NULL ? (*slot)->start : parent->end;

      spare_named_ends (grouping, &start, &end);
      if (end - start >= MIN_LOOSE)
        slot = cover_stretch (grouping, open, slot, start, end, 0);
      if (*slot == NULL)
        return;
      start = (*slot)->end;
    }
}
