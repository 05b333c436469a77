/* Shapes that must agree, and NumPy's broadcasting. */
#pragma once

#include "ops/op.h"

/**
 * Merges into @dim a size of input @index that has to equal it. A symbol against a fixed size
 * is noted as frozen, and stays.
 *
 * Returns: %FALSE, without setting an error, if they cannot be equal
 */
gboolean graft_op_unify_dim (GraftOpContext *ctx, GraftDim *dim, GraftDim other, int index);

/** Broadcasts into @rank and @dims a shape that belongs to input @index, or fails. A rank of -1 spreads. */
gboolean graft_op_broadcast_into (GraftOpContext *ctx, int *rank, GraftDim *dims, int other_rank,
                                  const GraftDim *other, int index);

/** The shape of all inputs broadcast together. */
gboolean graft_op_broadcast_inputs (GraftOpContext *ctx, int *rank, GraftDim *dims);

/** The element steps that walk a tensor of @shape along @out_rank axes; 0 where it is repeated. */
void graft_broadcast_strides (int rank, const gint64 *shape, int out_rank, gint64 *strides);

/** Returns: (transfer full): @tensor repeated to fill @shape, which it must broadcast to */
GraftTensor *graft_tensor_broadcast (const GraftTensor *tensor, int rank, const gint64 *shape,
                                     GraftPool *pool, GError **error);
