/* Divides a network without module names into stages, one for each resolution, and finds what is in them. */
#include "layout/grouping/structure.h"

/* Fewer boxes than these read well as they are, at the top and within a module. */
#define MIN_NAMELESS_BOXES 16
#define MIN_NAMELESS_BOXES_IN_MODULE 60
/* One layer that a converter wrote in several operators does not end a stretch without names. */
#define SMALL_MODULE_BOXES 10

const GraftInfo *
graft_grouping_get_feature_map (const GraftGrouping *grouping, guint position)
{
  guint op = grouping->order[position];
  const GraftNode *node = grouping->operators[op];
  const GraftInfo *info;

  if (!grouping->has_box[op] || graft_node_get_output (node, 0) == NULL
      || g_str_has_prefix (node->op_type, "Nhwc")
      || !(grouping->categories[op] == GRAFT_CATEGORY_POOL || graft_node_convolves (node)
           || graft_node_resizes (node)))
    return NULL;
  info = graft_shapes_get (grouping->shapes, node->outputs[0]);
  /* What is pooled to one pixel serves a gate or the classifier. */
  for (int axis = 2; axis < info->rank; axis++)
    if (!graft_dim_is (info->dims[axis], 1) && !graft_dim_is_unknown (info->dims[axis]))
      return info;
  return NULL;
}

gboolean
graft_feature_maps_differ (const GraftInfo *a, const GraftInfo *b)
{
  for (int axis = 2; axis < MIN (a->rank, b->rank); axis++)
    if (!graft_dim_same (a->dims[axis], b->dims[axis]))
      return TRUE;
  return a->rank != b->rank;
}

typedef struct
{
  guint start, end;
  const GraftInfo *map; /* its last */
} Stage;

static const GraftInfo *
find_last_map (const GraftGrouping *grouping, guint start, guint end)
{
  const GraftInfo *map = NULL;

  while (map == NULL && end > start)
    map = graft_grouping_get_feature_map (grouping, --end);
  return map;
}

static gboolean
follows_convolution (const GraftGrouping *grouping, guint op)
{
  GraftCategory category = grouping->categories[op];

  return graft_grouping_is_data (grouping, op)
         && (!grouping->has_box[op] || category == GRAFT_CATEGORY_ACTIVATION
             || category == GRAFT_CATEGORY_NORMALIZATION);
}

static GArray *
list_stages (const GraftShelf *shelf, guint start, guint end)
{
  const GraftGrouping *grouping = shelf->grouping;
  GArray *stages = g_array_new (FALSE, FALSE, sizeof (Stage));
  Stage *last = NULL;

  for (guint at = start, next, after_data = start; at < end; at = next)
    {
      const GraftInfo *map = find_last_map (grouping, at, next = graft_shelf_skip (shelf, at));
      guint op = grouping->order[next - 1];

      if (map != NULL && (last == NULL || graft_feature_maps_differ (last->map, map)))
        {
          if (last != NULL)
            last->end = after_data;
          g_array_append_val (stages, ((Stage){ after_data }));
          last = &g_array_index (stages, Stage, stages->len - 1);
        }
      if (map != NULL)
        last->map = map;
      if (map != NULL || (last != NULL && last->end == after_data && follows_convolution (grouping, op)))
        last->end = next;
      if (graft_grouping_is_data (grouping, op) && !graft_node_is (grouping->operators[op], "Pad"))
        after_data = next;
    }
  return stages;
}

static gboolean
changes_resolution (const GraftGrouping *grouping, const Stage *stage)
{
  for (guint at = stage->start; at < stage->end; at++)
    {
      const GraftInfo *map = graft_grouping_get_feature_map (grouping, at);
      const GraftValue *input = graft_node_get_input (graft_grouping_node_at (grouping, at), 0);

      if (map != NULL && input != NULL
          && graft_feature_maps_differ (graft_shapes_get (grouping->shapes, input), map))
        return TRUE;
    }
  return FALSE;
}

/* Those of its result, which a joining of branches may have widened since the last convolution. */
static GraftDim
find_channels (const GraftGrouping *grouping, const Stage *stage)
{
  const GraftValue *result = graft_node_get_output (graft_grouping_node_at (grouping, stage->end - 1), 0);
  const GraftInfo *info = result != NULL ? graft_shapes_get (grouping->shapes, result) : stage->map;

  return (graft_feature_maps_differ (info, stage->map) ? stage->map : info)->dims[1];
}

/* What goes back to an earlier feature map, as each head of a detector does, is no new stage. */
static char *
name_stage (GraftGrouping *grouping, const Stage *stage)
{
  GraftDim channels = find_channels (grouping, stage);
  g_autofree char *name = grouping->n_stages == 0 || changes_resolution (grouping, stage)
                              ? g_strdup_printf (_ ("Stage %u"), ++grouping->n_stages)
                              : g_strdup_printf (_ ("Branch %u"), ++grouping->n_branches);

  if (!graft_dim_is_int (channels))
    return g_steal_pointer (&name);
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s, %lld channel", "%s, %lld channels", channels.value), name,
      (long long) channels.value);
}

static void
wrap_stage (GraftShelf *shelf, const Stage *stage)
{
  g_autofree char *name = name_stage (shelf->grouping, stage);
  GraftStretch *wrapped, *only;

  graft_shelf_wrap_repeats (shelf, stage->start, stage->end);
  wrapped = graft_shelf_wrap (shelf, GRAFT_GROUP_BLOCK, name, "stage", stage->start, stage->end);
  only = wrapped->first_child;
  /* One frame does for a stage that is a single block or series. */
  if (only != NULL && only->group.kind != GRAFT_GROUP_SCOPE && only->group.n_boxes == wrapped->group.n_boxes)
    {
      wrapped->group.n_repeats = only->group.n_repeats;
      wrapped->group.alike = only->group.alike;
      wrapped->first_child = only->first_child;
    }
}

static void
wrap_gap (GraftShelf *shelf, guint start, guint end)
{
  g_autoptr (GArray) stages = NULL;

  graft_shelf_wrap_blocks (shelf, start, end);
  stages = list_stages (shelf, start, end);
  for (guint i = 0; stages->len > 2 && i < stages->len; i++)
    {
      const Stage *stage = &g_array_index (stages, Stage, i);
      GraftSurvey survey = graft_survey (shelf->grouping, stage->start, stage->end);

      if (survey.n_data < GRAFT_MIN_GROUP_BOXES || !graft_survey_has_layer (&survey))
        continue;
      graft_shelf_wrap_repeats (shelf, start, stage->start);
      wrap_stage (shelf, stage);
      start = stage->end;
    }
  graft_shelf_wrap_repeats (shelf, start, end);
}

static guint
count_nameless (const GraftShelf *shelf, guint start, guint end)
{
  guint count = 0;

  for (guint at = start; at < end; at = graft_shelf_skip (shelf, at))
    count += graft_grouping_count_boxes (shelf->grouping, at, graft_shelf_skip (shelf, at)) == 1;
  return count;
}

void
graft_grouping_wrap_structure (GraftGrouping *grouping, GraftStretch *parent)
{
  guint least = parent->group.key[0] == '\0' ? MIN_NAMELESS_BOXES : MIN_NAMELESS_BOXES_IN_MODULE;
  GraftShelf shelf;

  if (parent->group.n_boxes < least)
    return;
  shelf = graft_shelf_open (grouping, parent);
  for (guint start = parent->start, end; start < parent->end; start = graft_shelf_skip (&shelf, end))
    {
      end = graft_shelf_find_gap_end (&shelf, start, SMALL_MODULE_BOXES);
      if (count_nameless (&shelf, start, end)
          >= MAX (least, graft_grouping_count_boxes (grouping, start, end) / 2))
        wrap_gap (&shelf, start, end);
    }
  graft_shelf_close (&shelf);
}
