/* Rows of numbered modules, and names for the modules that have only a number. */
#include "layout/grouping/survey.h"

/* This many numbered modules are a series even if they all differ. */
#define LONG_SERIES 12
#define MAX_DATA_BETWEEN_REPEATS 2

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

  if (a->group.kind == GRAFT_GROUP_IDIOM || b->group.kind == GRAFT_GROUP_IDIOM
      || length != stem_length (b->group.name) || memcmp (a->group.name, b->group.name, length) != 0)
    return FALSE;
  for (guint at = a->end; at < b->start; at++)
    between +=
        graft_grouping_is_data (grouping, grouping->order[at]) && grouping->has_box[grouping->order[at]];
  return between <= MAX_DATA_BETWEEN_REPEATS;
}

/* Shape arithmetic is left out, since exporters share it and so the first repeat has more of it. */
static guint
count_variants (const GraftGrouping *grouping, const GraftStretch *first, const GraftStretch *last)
{
  g_autoptr (GHashTable) hashes = g_hash_table_new (NULL, NULL);

  for (const GraftStretch *member = first; member != last->next; member = member->next)
    g_hash_table_add (hashes,
                      GUINT_TO_POINTER (graft_survey (grouping, member->start, member->end).exact_hash));
  return g_hash_table_size (hashes);
}

static char *
name_series (const GraftGrouping *grouping, const GraftStretch *first, const GraftStretch *last)
{
  GraftSurvey survey;

  if (stem_length (first->group.name) > 0)
    return g_strconcat (first->group.name, " … ", last->group.name, NULL);
  survey = graft_survey (grouping, first->start, last->end);
  return g_strdup (graft_survey_name_block (&survey, TRUE));
}

/* A module's number counts all layers of its parent, so the members of a series get a count of their own. */
static void
name_numbered (GraftGrouping *grouping, GraftStretch *member, guint count, gboolean is_series)
{
  for (guint i = 1; i <= count && stem_length (member->group.name) == 0; i++, member = member->next)
    {
      GraftSurvey survey = graft_survey (grouping, member->start, member->end);
      const char *kind = graft_survey_name_block (&survey, FALSE);
      g_autofree char *title = is_series ? g_strdup_printf ("%s %u", kind, i) : g_strdup (kind);
      /* Translators: a title such as "Residual block 1", then the number that the exporter gave it */
      g_autofree char *name = g_strdup_printf (_ ("%s (module %s)"), title, member->group.name);

      member->group.name = g_string_chunk_insert (grouping->strings, name);
    }
}

/* Puts a series in the place of *@slot up to @last, unless @parent is just that. */
static GraftStretch *
wrap_members (GraftGrouping *grouping, GraftStretch *parent, GraftStretch **slot, GraftStretch *last)
{
  GraftStretch *first = *slot, *series;

  if (parent->group.key[0] != '\0'
      && graft_grouping_count_boxes (grouping, first->start, last->end) == parent->group.n_boxes)
    return parent;
  series = graft_stretch_new (grouping, GRAFT_GROUP_SERIES, name_series (grouping, first, last),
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
      GraftStretch *first = *slot, *last = first;
      guint count = 1, variants;
      gboolean is_series;

      for (; last->next != NULL && continues_series (grouping, last, last->next); last = last->next)
        count++;
      variants = count > 1 ? count_variants (grouping, first, last) : 1;
      is_series = 2 * variants <= count || count >= LONG_SERIES;
      if (is_series)
        {
          GraftStretch *series = wrap_members (grouping, parent, slot, last);

          series->group.n_repeats = count;
          series->group.alike = variants == 1;
          if (series != parent)
            last = series;
        }
      name_numbered (grouping, first, count, is_series);
      slot = &last->next;
    }
}
