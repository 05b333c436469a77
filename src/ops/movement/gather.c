/* Operators that read elements by index. */
#include "ops/movement/movement.h"

static gboolean
gather_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0], *indices = ctx->inputs[1];
  GraftDim dims[2 * GRAFT_MAX_RANK];
  int axis, rank = 0;

  if (data->rank < 0 || indices->rank < 0)
    return graft_move_set_shape (ctx, -1, NULL);
  if (!graft_move_read_axis (ctx, 0, data->rank, &axis)
      || !graft_move_check_indices (ctx, indices->tensor, data->dims[axis], axis))
    return FALSE;
  for (int i = 0; i < data->rank; i++)
    for (int k = 0; k < (i == axis ? indices->rank : 1); k++)
      dims[rank++] = i == axis ? indices->dims[k] : data->dims[i];
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
gather_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  g_autoptr (GraftTensor) indices = NULL;
  GraftTensor *output;
  int axis;

  if (!graft_move_read_axis (ctx, 0, data->rank, &axis)
      || (indices = graft_move_read_indices (ctx, graft_op_tensor (ctx, 1), data, axis, 1)) == NULL)
    return FALSE;
  if (indices->count == 1)
    {
      GraftWalk walk = graft_walk_dense (data->rank, data->shape);

      walk.offset = *(gint64 *) indices->data * walk.strides[axis];
      walk.sizes[axis] = 1;
      return graft_move_walk (ctx, &walk);
    }
  output = graft_op_output (ctx, 0);
  if (output != NULL)
    graft_move_take (output, data, axis, indices->data, indices->count, ctx->pool);
  return output != NULL;
}

gboolean
graft_move_check_element_indices (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0], *indices = ctx->inputs[1];
  g_autofree char *data_shape = NULL;
  g_autofree char *index_shape = NULL;
  gboolean fits = data->rank == indices->rank;
  int axis;

  if (data->rank < 0 || indices->rank < 0)
    return TRUE;
  if (!graft_move_read_axis (ctx, 0, data->rank, &axis))
    return FALSE;
  for (int i = 0; fits && i < data->rank; i++)
    fits = i == axis || graft_dim_less (data->dims[i], indices->dims[i]) != GRAFT_YES;
  if (fits)
    return graft_move_check_indices (ctx, indices->tensor, data->dims[axis], axis);
  data_shape = graft_info_shape_to_string (data);
  index_shape = graft_info_shape_to_string (indices);
  return graft_op_fail_input (
      ctx, 1, GRAFT_ERROR_SHAPE,
      _ ("The indices %s need as many axes as the data %s, and only axis %d may be longer"), index_shape,
      data_shape, axis);
}

static gboolean
gather_elements_rule (GraftOpContext *ctx)
{
  return graft_move_check_element_indices (ctx)
         && graft_move_set_shape (ctx, ctx->inputs[1]->rank, ctx->inputs[1]->dims);
}

/* Makes the output of the @blocks (transfer full) (nullable) of input 0, which span its axes from @axis on.
 */
static gboolean
take_blocks (GraftOpContext *ctx, GraftTensor *blocks, int axis)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  gint64 shape[] = { graft_span_count (data, 0, axis), graft_span_count (data, axis, data->rank) };
  g_autoptr (GraftTensor) owned = blocks;
  g_autoptr (GraftTensor) table = graft_tensor_new_view (data, 0, 2, shape);
  GraftTensor *output = owned != NULL ? graft_op_output (ctx, 0) : NULL;

  if (output != NULL)
    graft_move_take (output, table, 0, owned->data, owned->count, ctx->pool);
  return output != NULL;
}

static gboolean
gather_elements_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  int axis;

  return graft_move_read_axis (ctx, 0, data->rank, &axis)
         && take_blocks (ctx, graft_move_locate_elements (ctx, graft_op_tensor (ctx, 1), data, axis),
                         data->rank);
}

gboolean
graft_move_shape_blocks (GraftOpContext *ctx, gint64 batch_axes, int *rank, GraftDim *dims)
{
  const GraftInfo *data = ctx->inputs[0], *indices = ctx->inputs[1];
  GraftDim depth;

  *rank = -1;
  if (!graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK)
      || !graft_op_require_rank (ctx, 1, 1, GRAFT_MAX_RANK))
    return FALSE;
  if (data->rank < 0 || indices->rank < 0 || !graft_dim_is_int (depth = indices->dims[indices->rank - 1]))
    return TRUE;
  if (batch_axes < 0 || batch_axes >= MIN (data->rank, indices->rank))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("“batch_dims” must be below the rank of both inputs"));
  if (depth.value > data->rank - batch_axes)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("Each index has %lld parts, but the data has only %d axes for them"),
                                (long long) depth.value, data->rank - (int) batch_axes);
  *rank = graft_op_input_dims (ctx, 1, dims) - 1;
  for (int i = 0; i < batch_axes; i++)
    if (!graft_op_unify_dim (ctx, &dims[i], data->dims[i], 0))
      return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                  _ ("The data and the indices differ on batch axis %d"), i);
  for (gint64 i = batch_axes + depth.value; i < data->rank; i++)
    dims[(*rank)++] = data->dims[i];
  return TRUE;
}

static gboolean
gather_nd_rule (GraftOpContext *ctx)
{
  GraftDim dims[2 * GRAFT_MAX_RANK];
  int rank;

  return graft_move_shape_blocks (ctx, graft_op_int (ctx, "batch_dims", 0), &rank, dims)
         && graft_move_set_shape (ctx, rank, dims);
}

static gboolean
gather_nd_kernel (GraftOpContext *ctx)
{
  const GraftTensor *indices = graft_op_tensor (ctx, 1);
  int batch_axes = (int) graft_op_int (ctx, "batch_dims", 0);

  return take_blocks (ctx, graft_move_locate_blocks (ctx, indices, graft_op_tensor (ctx, 0), batch_axes),
                      batch_axes + (int) indices->shape[indices->rank - 1]);
}

static const GraftOp ops[] = {
  { "Gather", gather_rule, gather_kernel, .axes = GRAFT_AXES_GATHER,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED },
                  { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE }) },
  { "GatherElements", gather_elements_rule, gather_elements_kernel, .axes = GRAFT_AXES_INDEX_ELEMENTS,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED },
                  { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE }) },
  { "GatherND", gather_nd_rule, gather_nd_kernel, .axes = GRAFT_AXES_GATHER_ND,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_SHORTEST }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_gather_ops, "", ops);
