/* Operators that reorder axes. */
#include "ops/movement/movement.h"

static gboolean
read_order (GraftOpContext *ctx, int rank, int *order)
{
  guint count;
  const gint64 *perm = graft_op_ints (ctx, "perm", &count);

  if (count == 0)
    {
      for (int i = 0; i < rank; i++)
        order[i] = rank - 1 - i;
      return TRUE;
    }
  if (count != (guint) rank)
    {
      g_autofree char *shape = graft_info_shape_to_string (ctx->inputs[0]);

      return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                  _ ("“perm” orders %u axes, but the input %s has %d"), count, shape, rank);
    }
  return graft_op_resolve_axes (ctx, perm, rank, rank, order);
}

static gboolean
transpose_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  GraftDim dims[GRAFT_MAX_RANK];
  int order[GRAFT_MAX_RANK];
  guint count;

  if (data->rank < 0)
    return graft_move_set_shape (ctx, graft_op_ints (ctx, "perm", &count) && count > 0 ? (int) count : -1,
                                 NULL);
  if (!read_order (ctx, data->rank, order))
    return FALSE;
  for (int i = 0; i < data->rank; i++)
    dims[i] = data->dims[order[i]];
  return graft_move_set_shape (ctx, data->rank, dims);
}

static gboolean
permute (GraftOpContext *ctx, int rank, const gint64 *shape, const int *order)
{
  GraftWalk dense = graft_walk_dense (rank, shape), walk = graft_walk_permute (&dense, order);

  return graft_move_walk (ctx, &walk);
}

static gboolean
transpose_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  int order[GRAFT_MAX_RANK];

  return read_order (ctx, data->rank, order) && permute (ctx, data->rank, data->shape, order);
}

static gboolean
divide_axis (GraftOpContext *ctx, GraftDim *dims, int axis, GraftDim divisor)
{
  if (graft_dim_is_int (dims[axis]) && dims[axis].value % divisor.value != 0)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("Axis %d has the size %lld, which is not a multiple of %lld"), axis,
                                (long long) dims[axis].value, (long long) divisor.value);
  dims[axis] = graft_dim_floor_div (dims[axis], divisor);
  return TRUE;
}

static gboolean
blocks_rule (GraftOpContext *ctx)
{
  GraftDim block = graft_dim_int (graft_op_int (ctx, "blocksize", 0)), area = graft_dim_mul (block, block);
  GraftDim dims[4];

  if (block.value < 1 || block.value > G_MAXUINT16)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("“blocksize” must be from 1 to %d"), G_MAXUINT16);
  if (!graft_op_require_rank (ctx, 0, 4, 4))
    return FALSE;
  for (int i = 0; i < 4; i++)
    dims[i] = graft_op_input_dim (ctx, 0, i);
  if (g_str_equal (ctx->op->name, "SpaceToDepth"))
    {
      dims[1] = graft_dim_mul (dims[1], area);
      return divide_axis (ctx, dims, 2, block) && divide_axis (ctx, dims, 3, block)
             && graft_move_set_shape (ctx, 4, dims);
    }
  dims[2] = graft_dim_mul (dims[2], block);
  dims[3] = graft_dim_mul (dims[3], block);
  return divide_axis (ctx, dims, 1, area) && graft_move_set_shape (ctx, 4, dims);
}

static gboolean
depth_to_space_kernel (GraftOpContext *ctx)
{
  const gint64 *in = graft_op_tensor (ctx, 0)->shape;
  gint64 block = graft_op_int (ctx, "blocksize", 1), depth = in[1] / block / block;

  if (g_str_equal (graft_op_string (ctx, "mode", "DCR"), "CRD"))
    return permute (ctx, 6, (gint64[]){ in[0], depth, block, block, in[2], in[3] },
                    (int[]){ 0, 1, 4, 2, 5, 3 });
  return permute (ctx, 6, (gint64[]){ in[0], block, block, depth, in[2], in[3] },
                  (int[]){ 0, 3, 4, 1, 5, 2 });
}

static gboolean
space_to_depth_kernel (GraftOpContext *ctx)
{
  const gint64 *in = graft_op_tensor (ctx, 0)->shape;
  gint64 block = graft_op_int (ctx, "blocksize", 1);

  return permute (ctx, 6, (gint64[]){ in[0], in[1], in[2] / block, block, in[3] / block, block },
                  g_str_equal (graft_op_string (ctx, "mode", "DCR"), "CRD") ? (int[]){ 0, 1, 3, 5, 2, 4 }
                                                                            : (int[]){ 0, 3, 5, 1, 2, 4 });
}

static const GraftOp ops[] = {
  { "Transpose", transpose_rule, transpose_kernel, .axes = GRAFT_AXES_TRANSPOSE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }) },
  { "DepthToSpace", blocks_rule, depth_to_space_kernel, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }) },
  { "SpaceToDepth", blocks_rule, space_to_depth_kernel, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_transpose_ops, "", ops);
