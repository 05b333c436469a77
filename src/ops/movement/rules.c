/* Steps that many rules and kernels of this folder take. */
#include "ops/movement/movement.h"

gboolean
graft_move_set_shape (GraftOpContext *ctx, int rank, const GraftDim *dims)
{
  return graft_op_set_shape (ctx, 0, ctx->inputs[0]->dtype, rank, dims);
}

void
graft_move_name_open_dims (GraftOpContext *ctx, int rank, GraftDim *dims)
{
  for (int i = 0; i < rank; i++)
    if (graft_dim_is_unknown (dims[i]))
      dims[i] = graft_op_fresh_dim (ctx);
}

gboolean
graft_move_read_axis (GraftOpContext *ctx, gint64 fallback, int rank, int *axis)
{
  return graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", fallback), rank, axis);
}

gboolean
graft_move_is_free (GraftDim dim)
{
  return !graft_dim_is_int (dim) && !graft_dim_is_unknown (dim) && !graft_dim_depends_on_data (dim);
}

gboolean
graft_move_view (GraftOpContext *ctx)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (ctx, 0, shape);
  gint64 count;

  if (rank < 0)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  return graft_shape_count (rank, shape, &count, &ctx->error)
         && graft_op_set_tensor (ctx, 0, graft_tensor_new_view (graft_op_tensor (ctx, 0), 0, rank, shape));
}

gboolean
graft_move_walk (GraftOpContext *ctx, const GraftWalk *walk)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (ctx, 0, shape);

  /* With all data at hand, only an overflow leaves a size open. */
  if (rank < 0)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  return graft_op_set_tensor (
      ctx, 0, graft_tensor_walk (graft_op_tensor (ctx, 0), walk, rank, shape, ctx->pool, &ctx->error));
}

GraftInfo *
graft_move_wrap (GraftTensor *tensor)
{
  g_autoptr (GraftTensor) owned = tensor;

  return owned != NULL ? graft_info_new_for_tensor (owned) : NULL;
}
