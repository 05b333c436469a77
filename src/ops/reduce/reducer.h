/* Combines the elements of a tensor along some of its axes. */
#pragma once

#include "ops/op.h"

typedef enum
{
  GRAFT_REDUCER_SUM,
  GRAFT_REDUCER_SUM_OF_SIZES,
  GRAFT_REDUCER_SUM_OF_SQUARES,
  GRAFT_REDUCER_PRODUCT,
  GRAFT_REDUCER_MAX,
  GRAFT_REDUCER_MIN,
} GraftReducer;

/**
 * @tensor: float32, float64, int64 or uint64
 * @axes: a bit for each axis to combine; it stays, with size 1
 *
 * Returns: (transfer full): %NULL with ctx->error set
 */
GraftTensor *graft_reduce (GraftOpContext *ctx, GraftReducer reducer, const GraftTensor *tensor,
                           guint32 axes);
