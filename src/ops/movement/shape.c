/* Operators that read a shape, or add and drop axes without moving data. */
#include "ops/movement/movement.h"

static gboolean
identity_rule (GraftOpContext *ctx)
{
  return graft_op_set_info (ctx, 0, graft_info_ref (ctx->inputs[0]));
}

static gint64
clamp_axis (gint64 axis, int rank)
{
  return CLAMP (axis < 0 ? axis + rank : axis, 0, rank);
}

static gboolean
shape_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  gint64 start, count;

  if (data->rank < 0)
    return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_INT64, 1, NULL);
  start = clamp_axis (graft_op_int (ctx, "start", 0), data->rank);
  count = clamp_axis (graft_op_int (ctx, "end", data->rank), data->rank) - start;
  count = MAX (count, 0);
  return graft_op_set_info (ctx, 0,
                            graft_info_new_for_elements (GRAFT_DTYPE_INT64, 1, &count, data->dims + start));
}

static gboolean
size_rule (GraftOpContext *ctx)
{
  GraftDim count = graft_info_count (ctx->inputs[0]);

  return graft_op_set_info (ctx, 0, graft_info_new_for_elements (GRAFT_DTYPE_INT64, 0, NULL, &count));
}

static gboolean
flatten_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  int axis = data->rank;
  GraftDim dims[2];

  if (data->rank < 0)
    return graft_move_set_shape (ctx, 2, NULL);
  if (graft_op_int (ctx, "axis", 1) != data->rank && !graft_move_read_axis (ctx, 1, data->rank, &axis))
    return FALSE;
  dims[0] = graft_dim_product (data->dims, axis);
  dims[1] = graft_dim_product (data->dims + axis, data->rank - axis);
  return graft_move_set_shape (ctx, 2, dims);
}

/* Without axes every size of 1 goes, so a size that may be 1 leaves even the rank open. */
static gboolean
squeeze_all (GraftOpContext *ctx, const GraftInfo *data)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = 0;

  for (int i = 0; i < data->rank; i++)
    {
      GraftTruth is_one = graft_dim_equal (data->dims[i], graft_dim_int (1));

      if (is_one == GRAFT_MAYBE)
        return graft_move_set_shape (ctx, -1, NULL);
      if (is_one == GRAFT_NO)
        dims[rank++] = data->dims[i];
    }
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
check_squeezed (GraftOpContext *ctx, const GraftInfo *data, int axis)
{
  GraftTruth is_one = graft_dim_equal (data->dims[axis], graft_dim_int (1));
  g_autofree char *size = NULL;
  g_autofree char *shape = NULL;

  if (is_one == GRAFT_YES)
    return TRUE;
  size = graft_dim_to_string (data->dims[axis]);
  shape = graft_info_shape_to_string (data);
  if (is_one == GRAFT_NO)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("Axis %d of %s cannot be removed: its size is %s, not 1"), axis, shape,
                                size);
  if (graft_move_is_free (data->dims[axis]))
    graft_op_note_frozen (ctx, 0, _ ("Removing axis %d of %s works only while %s is 1"), axis, shape, size);
  return TRUE;
}

static gboolean
squeeze_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  GraftDim dims[GRAFT_MAX_RANK];
  GraftOpList axes;
  guint32 dropped = 0;
  int rank = 0;

  if (!graft_op_read_list (ctx, "axes", 1, &axes))
    return FALSE;
  if (data->rank < 0 || (axes.given && axes.count < 0))
    return graft_move_set_shape (ctx, -1, NULL);
  if (!axes.given || axes.count == 0)
    return squeeze_all (ctx, data);
  if (!axes.constant)
    return graft_move_set_shape (ctx, MAX (data->rank - axes.count, -1), NULL);
  for (int i = 0, axis; i < axes.count; i++)
    {
      if (!graft_op_resolve_axis (ctx, axes.ints[i], data->rank, &axis) || !check_squeezed (ctx, data, axis))
        return FALSE;
      dropped |= 1U << axis;
    }
  for (int i = 0; i < data->rank; i++)
    if (!(dropped >> i & 1))
      dims[rank++] = data->dims[i];
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
unsqueeze_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  GraftDim dims[GRAFT_MAX_RANK];
  int axes[2 * GRAFT_MAX_RANK], rank;
  GraftOpList list;
  guint32 added = 0;

  if (!graft_op_read_list (ctx, "axes", 1, &list))
    return FALSE;
  if (data->rank < 0 || list.count < 0)
    return graft_move_set_shape (ctx, -1, NULL);
  rank = data->rank + list.count;
  if (!list.constant || rank > GRAFT_MAX_RANK)
    return graft_move_set_shape (ctx, rank, NULL);
  if (!graft_op_resolve_axes (ctx, list.ints, list.count, rank, axes))
    return FALSE;
  for (int i = 0; i < list.count; i++)
    added |= 1U << axes[i];
  for (int i = 0, next = 0; i < rank; i++)
    dims[i] = added >> i & 1 ? graft_dim_int (1) : data->dims[next++];
  return graft_move_set_shape (ctx, rank, dims);
}

static const GraftOp ops[] = {
  { "Identity", identity_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }) },
  { "Shape", shape_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MEASURE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "Size", size_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MEASURE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "Flatten", flatten_rule, graft_move_view, .axes = GRAFT_AXES_RESHAPE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }) },
  { "Squeeze", squeeze_rule, graft_move_view, .axes = GRAFT_AXES_RESHAPE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_AXES }) },
  { "Unsqueeze", unsqueeze_rule, graft_move_view, .axes = GRAFT_AXES_RESHAPE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_AXES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_shape_ops, "", ops);
