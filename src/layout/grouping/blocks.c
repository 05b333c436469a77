/* Residual blocks, gates and parallel branches. */
#include "layout/grouping/structure.h"

/* How far back a fork is looked for, which keeps the search linear. */
#define MAX_BLOCK_OPERATORS 600

/* By distance from the join: a bit for each of its inputs that the operator leads to. */
typedef guint8 Paths[MAX_BLOCK_OPERATORS];

static void
mark_sources (const GraftGrouping *grouping, guint join, guint at, Paths paths)
{
  GRAFT_FOR_EACH_IN_BUCKET (link, grouping->incoming, grouping->order[at])
  {
    guint source = grouping->link_source[link], distance = join - grouping->position[source];

    if (distance < MAX_BLOCK_OPERATORS && graft_grouping_is_data (grouping, source))
      paths[distance] |= paths[join - at];
  }
}

/* Returns: the position after the last operator that all of the join's paths come from, or GRAFT_NONE */
static guint
find_block_start (const GraftGrouping *grouping, guint start, guint join)
{
  guint n_paths = 0, n_on_paths = 0, n_strangers = 0, all = 0;
  Paths paths = { 0 };

  GRAFT_FOR_EACH_IN_BUCKET (link, grouping->incoming, grouping->order[join])
  if (graft_grouping_is_data (grouping, grouping->link_source[link]))
    {
      guint distance = join - grouping->position[grouping->link_source[link]], bit = 1U << n_paths++ % 8;

      if (distance >= MAX_BLOCK_OPERATORS)
        return GRAFT_NONE;
      paths[distance] |= bit;
      all |= bit;
    }
  for (guint distance = 1; n_paths > 1 && distance < MAX_BLOCK_OPERATORS && distance <= join; distance++)
    {
      guint at = join - distance;

      if (paths[distance] == all)
        return n_strangers <= n_on_paths / 3 ? at + 1 : GRAFT_NONE;
      if (at < start)
        break;
      if (paths[distance] != 0)
        mark_sources (grouping, join, at, paths);
      if (graft_grouping_is_data (grouping, grouping->order[at]))
        ++*(paths[distance] != 0 ? &n_on_paths : &n_strangers);
    }
  return GRAFT_NONE;
}

static gboolean
is_read_only_before (const GraftGrouping *grouping, guint position, guint end)
{
  GRAFT_FOR_EACH_IN_BUCKET (link, grouping->outgoing, grouping->order[position])
  if (graft_grouping_is_data (grouping, grouping->link_target[link])
      && grouping->position[grouping->link_target[link]] >= end)
    return FALSE;
  return TRUE;
}

/* An activation that alone reads the join closes the block, and so does a norm if it has none yet. */
static guint
find_block_end (const GraftShelf *shelf, guint join, guint limit, gboolean has_norm)
{
  const GraftGrouping *grouping = shelf->grouping;
  gboolean closed = FALSE;
  guint end = join + 1;

  for (guint at = end, next; at < MIN (limit, join + MAX_BLOCK_OPERATORS); at = next)
    {
      guint op = grouping->order[(next = graft_shelf_skip (shelf, at)) - 1];
      gboolean closes = grouping->categories[op] == GRAFT_CATEGORY_ACTIVATION
                        || (grouping->categories[op] == GRAFT_CATEGORY_NORMALIZATION && !has_norm);

      if (!graft_grouping_is_data (grouping, op))
        continue;
      if (!is_read_only_before (grouping, end - 1, next) || (grouping->has_box[op] && (closed || !closes)))
        break;
      closed |= closes;
      end = next;
    }
  return end;
}

/* A path that skips several resolutions, as in a feature pyramid or a U-Net, makes no block. */
static gboolean
spans_stages (const GraftGrouping *grouping, guint start, guint end)
{
  const GraftInfo *last = NULL;
  guint n_changes = 0;

  for (guint at = start; at < end; at++)
    {
      const GraftInfo *map = graft_grouping_get_feature_map (grouping, at);

      if (map == NULL)
        continue;
      n_changes += last != NULL && graft_feature_maps_differ (last, map);
      last = map;
    }
  return n_changes > 3;
}

/* In a densely connected block, each joining reads the branches again. Only the last one closes them. */
static gboolean
ends_branches (const GraftGrouping *grouping, guint start, guint join)
{
  for (guint at = start; at < join; at++)
    if (graft_grouping_is_data (grouping, grouping->order[at])
        && !is_read_only_before (grouping, at, join + 1))
      return FALSE;
  return TRUE;
}

/* Returns: (nullable) */
static const char *
name_block (const GraftNode *join, const GraftSurvey *survey)
{
  if (!graft_survey_has_layer (survey) || survey->resizes)
    return NULL;
  if (graft_node_adds (join))
    return graft_survey_name_block (survey, FALSE);
  if (g_str_has_suffix (join->op_type, "Concat"))
    return _ ("Parallel branches");
  return survey->n_of[GRAFT_CATEGORY_POOL] + survey->n_of[GRAFT_CATEGORY_REDUCTION] > 0
                 && survey->n_of[GRAFT_CATEGORY_LAYER] == 2
             ? _ ("Squeeze and excite")
             : NULL;
}

void
graft_shelf_wrap_blocks (GraftShelf *shelf, guint start, guint end)
{
  GraftGrouping *grouping = shelf->grouping;

  for (guint join = start; join < end; join = graft_shelf_skip (shelf, join))
    {
      const GraftNode *node = graft_grouping_node_at (grouping, join);
      GraftSurvey survey;
      const char *name;
      guint from, to;

      if (graft_shelf_get (shelf, join) != NULL || !graft_grouping_is_data (grouping, grouping->order[join])
          || !(graft_node_adds (node) || g_str_has_suffix (node->op_type, "Concat")
               || g_str_has_suffix (node->op_type, "Mul"))
          || grouping->categories[grouping->order[join]] == GRAFT_CATEGORY_LAYER)
        continue;
      from = find_block_start (grouping, start, join);
      if (from == GRAFT_NONE || !graft_shelf_can_cut (shelf, from))
        continue;
      if (!graft_node_adds (node) && !ends_branches (grouping, from, join))
        continue;
      survey = graft_survey (grouping, from, join + 1);
      to = find_block_end (shelf, join, end, survey.n_of[GRAFT_CATEGORY_NORMALIZATION] > 0);
      name = name_block (node, &survey);
      if (name != NULL && survey.n_data >= GRAFT_MIN_GROUP_BOXES - 1 && !spans_stages (grouping, from, to))
        {
          graft_shelf_wrap (shelf, GRAFT_GROUP_BLOCK, name, "block", from, to);
          join = from;
        }
    }
}
