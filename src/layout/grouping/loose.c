/* Wraps what is left between the groups of a large graph, so that its overview is short. */
#include "layout/grouping/shelf.h"
#include "layout/grouping/survey.h"

#define MIN_LOOSE 6
#define MAX_SPARED 2
/* A longer stretch is cut into LOOSE_FANOUT parts, again and again. */
#define MAX_LOOSE 200
#define LOOSE_FANOUT 8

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

static GraftStretchPlace
find_place (const GraftGrouping *grouping, guint start, guint end)
{
  if (grouping->layers_end == 0)
    return GRAFT_AMONG_LAYERS;
  return end <= grouping->layers_start   ? GRAFT_BEFORE_LAYERS
         : start >= grouping->layers_end ? GRAFT_AFTER_LAYERS
                                         : GRAFT_AMONG_LAYERS;
}

static void
cover_stretch (GraftShelf *shelf, const int *open, guint start, guint end, guint depth)
{
  g_autofree char *tag = g_strdup_printf ("loose:%u", depth);
  guint length = end - start;
  guint n_parts = graft_grouping_count_boxes (shelf->grouping, start, end) > MAX_LOOSE ? LOOSE_FANOUT : 1;

  for (guint part = 1, from = start, to; part <= n_parts; part++, from = to)
    {
      GraftSurvey survey;
      guint n_boxes;

      to = part == n_parts ? end
                           : narrowest_near (open, start + length / n_parts * part, length / n_parts / 3);
      while (to < from || !graft_shelf_can_cut (shelf, to))
        to++;
      n_boxes = graft_grouping_count_boxes (shelf->grouping, from, to);
      if (n_boxes > MAX_LOOSE)
        cover_stretch (shelf, open, from, to, depth + 1);
      survey = graft_survey (shelf->grouping, from, to);
      if (n_boxes > 1)
        graft_shelf_wrap (shelf, GRAFT_GROUP_LOOSE,
                          graft_survey_name_stretch (&survey, find_place (shelf->grouping, from, to)), tag,
                          from, to);
    }
}

static gboolean
stands_out (const GraftGrouping *grouping, guint position, guint depth)
{
  const GraftScope *scope = grouping->scopes[grouping->order[position]];

  return scope->depth > depth && scope->idiom == NULL;
}

/* A small module such as an embedding, beside a stretch of glue, is worth a box of its own. */
static void
spare_named_ends (const GraftGrouping *grouping, guint *start, guint *end)
{
  guint depth = G_MAXUINT;

  for (guint at = *start; at < *end; at++)
    depth = MIN (depth, grouping->scopes[grouping->order[at]]->depth);
  for (int i = 0; i < MAX_SPARED && *start < *end && stands_out (grouping, *start, depth); i++)
    (*start)++;
  for (int i = 0; i < MAX_SPARED && *start < *end && stands_out (grouping, *end - 1, depth); i++)
    (*end)--;
}

void
graft_grouping_wrap_loose (GraftGrouping *grouping, GraftStretch *parent)
{
  const int *open = count_open_values (grouping);
  GraftShelf shelf = graft_shelf_open (grouping, parent);

  for (guint at = parent->start; at < parent->end; at++)
    if (grouping->categories[grouping->order[at]] == GRAFT_CATEGORY_LAYER)
      {
        grouping->layers_start = grouping->layers_end == 0 ? at : grouping->layers_start;
        grouping->layers_end = at + 1;
      }
  for (guint at = parent->start; at < parent->end; at = graft_shelf_skip (&shelf, at))
    {
      guint start = at, end = at = graft_shelf_find_gap_end (&shelf, at, 1);

      spare_named_ends (grouping, &start, &end);
      if (graft_grouping_count_boxes (grouping, start, end) >= MIN_LOOSE)
        cover_stretch (&shelf, open, start, end, 0);
    }
  graft_shelf_close (&shelf);
}
