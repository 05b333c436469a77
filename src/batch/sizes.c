/* The lists of sizes that nodes read, and what they must become. */
#include "batch/tracker.h"

#include "ops/op.h"

#define MAX_ITEMS (2 * GRAFT_MAX_RANK)
/* What exporters write for "to the end" is at least this. */
#define OPEN_END G_MAXINT32

static GraftDim
to_freed (const GraftTracker *tracker, GraftDim frozen)
{
  return graft_dim_mul (graft_dim_floor_div (frozen, graft_dim_int (tracker->plan->frozen_size)),
                        tracker->plan->batch);
}

/* A list as it was in the frozen model, as it would be if left alone, and as it must be. */
typedef struct
{
  guint input;
  int count;
  GraftDim frozen[MAX_ITEMS], present[MAX_ITEMS], wanted[MAX_ITEMS];
} SizeList;

static gboolean
read_list (const GraftTracker *tracker, const GraftNode *node, const char *name, guint input, SizeList *list)
{
  list->input = input;
  list->count = graft_batch_read_list (node, tracker->plan->frozen, name, input, list->frozen);
  if (list->count <= 0
      || graft_batch_read_list (node, tracker->plan->freed, name, input, list->present) != list->count)
    return FALSE;
  for (int i = 0; i < list->count; i++)
    list->wanted[i] = list->frozen[i];
  return TRUE;
}

static gboolean
add_sizes (GraftTracker *tracker, GraftMendKind kind, GraftNode *node, guint input, const GraftDim *sizes,
           int count)
{
  for (int i = 0; i < count; i++)
    if (graft_dim_is_unknown (sizes[i]))
      return graft_tracker_refuse (
          tracker, node,
          _ ("its sizes must change, but are not known before the model runs. Give the "
             "inputs' other dimensions fixed sizes or names first."));
  graft_tracker_add_mend (tracker, kind, node, input)->sizes =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GraftDim)), sizes, (guint) count);
  return TRUE;
}

/* @handled: gains the list's input */
static gboolean
mend_list (GraftTracker *tracker, GraftNode *node, const SizeList *list, guint32 *handled)
{
  gboolean holds = TRUE;

  *handled |= 1u << list->input;
  for (int i = 0; i < list->count; i++)
    holds &= graft_dim_matches (list->present[i], list->wanted[i]);
  return holds || add_sizes (tracker, GRAFT_MEND_SIZES, node, list->input, list->wanted, list->count);
}

gboolean
graft_tracker_find_repetition (GraftTracker *tracker, const GraftNode *node, GraftPlace *place)
{
  gboolean fills = graft_node_is (node, "ConstantOfShape");
  GraftDims out = graft_dims_of (tracker->plan->frozen, graft_node_get_output (node, 0), 0);
  GraftDim size = graft_dim_int (tracker->plan->frozen_size);
  int found = -1;
  SizeList list;

  if (!(fills || graft_node_is (node, "Expand") || graft_node_is (node, "Tile"))
      || !graft_tracker_follows (tracker, graft_node_get_input (node, !fills))
      || !read_list (tracker, node, NULL, !fills, &list) || list.count > out.rank)
    return FALSE;
  for (int i = 0; i < list.count; i++)
    if (!graft_dim_matches (list.present[i], list.frozen[i]))
      {
        if (found >= 0 || !graft_dim_is_multiple (list.frozen[i], size)
            || !graft_dim_same (list.present[i], to_freed (tracker, list.frozen[i])))
          return FALSE;
        found = i;
      }
  if (found < 0)
    return FALSE;
  /* At a size of 1 the target may be giving way to a longer axis, which is not the batch. */
  if (graft_node_is (node, "Expand")
      && !graft_dim_matches (out.dims[out.rank - list.count + found], list.frozen[found]))
    return FALSE;
  found += out.rank - list.count;
  *place = graft_place_on_axis (found, graft_dim_floor_div (out.dims[found], size));
  return TRUE;
}

static gboolean
mend_expand (GraftTracker *tracker, GraftNode *node, int axis, guint32 *handled)
{
  GraftDims out = graft_dims_of (tracker->plan->frozen, node->outputs[0], 0);
  SizeList list;
  int item;

  if (!read_list (tracker, node, NULL, 1, &list) || (item = axis - (out.rank - list.count)) < 0)
    return TRUE;
  /* The data has the batch already, unless the target brings it. */
  list.wanted[item] = graft_dim_same (list.present[item], to_freed (tracker, out.dims[axis]))
                          ? list.present[item]
                          : graft_dim_int (1);
  return mend_list (tracker, node, &list, handled);
}

static int
find_listed_axis (const GraftSignature *signature, int axis)
{
  for (int i = 0; i < signature->n_axes; i++)
    if (signature->axes[i] == axis)
      return i;
  return -1;
}

static gboolean
mend_result_sizes (GraftTracker *tracker, const GraftSignature *signature, int axis, guint32 *handled)
{
  GraftNode *node = (GraftNode *) signature->node;
  int item = find_listed_axis (signature, axis),
      input = graft_op_find_input (graft_op_for_node (node), GRAFT_INPUT_SIZES);
  SizeList list;

  if (input < 0 || !read_list (tracker, node, NULL, (guint) input, &list) || item < 0 || item >= list.count)
    return TRUE;
  list.wanted[item] = to_freed (tracker, signature->outputs->frozen.dims[axis]);
  return mend_list (tracker, node, &list, handled);
}

static gboolean
mend_slice (GraftTracker *tracker, const GraftSignature *signature, int axis, guint32 *handled)
{
  GraftNode *node = (GraftNode *) signature->node;
  GraftDim start = axis == signature->blockwise ? signature->block_offset : graft_dim_int (0);
  GraftDim end = graft_dim_add (start, signature->outputs->frozen.dims[axis]);
  int item = find_listed_axis (signature, axis);
  SizeList starts, ends;

  if (item < 0 || !read_list (tracker, node, "starts", 1, &starts)
      || !read_list (tracker, node, "ends", 2, &ends) || item >= ends.count)
    return TRUE;
  starts.wanted[item] = to_freed (tracker, start);
  ends.wanted[item] = to_freed (tracker, end);
  if (graft_dim_matches (end, signature->inputs->frozen.dims[axis])
      && !graft_dim_same (ends.present[item], ends.wanted[item]))
    ends.wanted[item] =
        ends.present[item].value >= OPEN_END ? ends.present[item] : graft_dim_int (G_MAXINT64);
  return mend_list (tracker, node, &starts, handled) && mend_list (tracker, node, &ends, handled);
}

static gboolean
mend_split (GraftTracker *tracker, GraftNode *node, guint32 *handled)
{
  SizeList list;

  if (!read_list (tracker, node, "split", 1, &list))
    return TRUE;
  for (int i = 0; i < list.count; i++)
    list.wanted[i] = to_freed (tracker, list.frozen[i]);
  return mend_list (tracker, node, &list, handled);
}

gboolean
graft_tracker_mend_sizes (GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice)
{
  GraftNode *node = (GraftNode *) signature->node;
  int axis = graft_operand_find (signature->outputs, choice->label);
  GraftAxesClass axes = graft_batch_get_axes_class (node);
  guint32 handled = 0;
  gboolean done = TRUE;

  if (axis >= 0 && graft_node_is (node, "Expand"))
    done = mend_expand (tracker, node, axis, &handled);
  else if (axis >= 0
           && (axes == GRAFT_AXES_RESIZE || axes == GRAFT_AXES_UNPOOL || axes == GRAFT_AXES_AFFINE_GRID))
    done = mend_result_sizes (tracker, signature, axis, &handled);
  else if (axis >= 0 && graft_node_is (node, "Slice"))
    done = mend_slice (tracker, signature, axis, &handled);
  else if (axis >= 0 && axis == signature->blockwise && graft_node_is (node, "Split"))
    done = mend_split (tracker, node, &handled);
  graft_tracker_pin_inputs (tracker, node, handled);
  return done;
}

static gboolean
target_holds (const GraftTracker *tracker, const GraftNode *node, const GraftDims *in, const GraftDims *out)
{
  gboolean zero_copies = graft_node_get_int (node, "allowzero", 0) == 0;
  SizeList list;

  if (!read_list (tracker, node, NULL, 1, &list) || list.count != out->rank)
    return FALSE;
  for (int i = 0; i < list.count; i++)
    if (!graft_dim_is (list.present[i], -1) && !graft_dim_matches (list.present[i], out->dims[i])
        && !(zero_copies && graft_dim_is (list.present[i], 0) && i < in->rank
             && graft_dim_matches (in->dims[i], out->dims[i])))
      return FALSE;
  return TRUE;
}

/* Whether a Squeeze drops only axes of size 1 other than the batch's. @axes: receives them */
static gboolean
list_squeezed (const GraftDims *in, const GraftDims *out, GraftDim *axes, int *count)
{
  int kept = 0;

  *count = 0;
  for (int axis = 0; axis < in->rank; axis++)
    if (kept < out->rank && graft_dim_matches (in->dims[axis], out->dims[kept]))
      kept++;
    else if (graft_dim_is (in->dims[axis], 1))
      axes[(*count)++] = graft_dim_int (axis);
    else
      return FALSE;
  return kept == out->rank && *count > 0;
}

gboolean
graft_tracker_mend_reshape (GraftTracker *tracker, GraftNode *node, GraftPlace from, GraftPlace to)
{
  GraftDims in = graft_batch_plan_get_dims (tracker->plan, node->inputs[0], from);
  GraftDims out = graft_batch_plan_get_dims (tracker->plan, node->outputs[0], to);
  GraftDim axes[GRAFT_MAX_RANK + 1];
  GraftMend *mend;
  int n_axes;

  if (graft_node_is (node, "Reshape") && target_holds (tracker, node, &in, &out))
    return TRUE;
  if (graft_choice_is_natural (tracker, node, from, to))
    {
      graft_tracker_pin_inputs (tracker, node, 0);
      return TRUE;
    }
  if (graft_node_is (node, "Squeeze") && list_squeezed (&in, &out, axes, &n_axes))
    {
      add_sizes (tracker, GRAFT_MEND_AXES, node, 0, axes, n_axes);
      g_array_index (tracker->plan->mends, GraftMend, tracker->plan->mends->len - 1).axes_rule =
          GRAFT_EXTRA_AXES;
      return TRUE;
    }
  /* A target can copy or infer sizes that nobody knows, so unknown ones are left to its writer. */
  mend = graft_tracker_add_mend (tracker, GRAFT_MEND_RESHAPE, node, 1);
  mend->from = from;
  mend->to = to;
  mend->sizes =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GraftDim)), out.dims, (guint) out.rank);
  return TRUE;
}
