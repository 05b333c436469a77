/* Operators that repeat a tensor. */
#include "ops/movement/movement.h"

static gboolean
expand_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  GraftOpList target;

  if (!graft_op_read_list (ctx, NULL, 1, &target))
    return FALSE;
  if (target.count > GRAFT_MAX_RANK)
    return graft_move_set_shape (ctx, target.count, NULL);
  for (int i = 0; i < target.count; i++)
    if (graft_dim_is_int (target.dims[i]) && target.dims[i].value < 0)
      return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                  _ ("The target shape has the size %lld; write 1 to keep an axis as it is"),
                                  (long long) target.dims[i].value);
  if (!graft_op_broadcast_into (ctx, &rank, dims, target.count, target.dims, 1))
    return FALSE;
  graft_move_name_open_dims (ctx, rank, dims);
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
expand_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftWalk walk = { 0 };

  walk.rank = graft_op_output_shape (ctx, 0, walk.sizes);
  graft_broadcast_strides (data->rank, data->shape, walk.rank, walk.strides);
  return graft_move_walk (ctx, &walk);
}

static gboolean
tile_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  GraftOpList repeats;

  if (!graft_op_read_list (ctx, NULL, 1, &repeats))
    return FALSE;
  if (rank < 0 || repeats.count < 0)
    return graft_move_set_shape (ctx, MAX (rank, repeats.count), NULL);
  if (repeats.count != rank)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("The input has %d axes, but %d repeats are given"), rank, repeats.count);
  for (int i = 0; i < rank; i++)
    dims[i] = graft_dim_mul (dims[i], repeats.dims[i]);
  graft_move_name_open_dims (ctx, rank, dims);
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
tile_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftWalk dense = graft_walk_dense (data->rank, data->shape), walk = { .rank = 2 * data->rank };

  for (int i = 0; i < data->rank; i++)
    {
      walk.sizes[2 * i] = graft_tensor_get_int (graft_op_tensor (ctx, 1), i);
      walk.sizes[2 * i + 1] = dense.sizes[i];
      walk.strides[2 * i + 1] = dense.strides[i];
    }
  return graft_move_walk (ctx, &walk);
}

static const GraftOp ops[] = {
  { "Expand", expand_rule, expand_kernel, .axes = GRAFT_AXES_EXPAND,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_SIZES }) },
  { "Tile", tile_rule, tile_kernel, .axes = GRAFT_AXES_TILE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_COUNT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_repeat_ops, "", ops);
