/* Stacks of matrices multiplied as by NumPy's matmul. */
#pragma once

#include "ops/nn/expect.h"
#include "ops/nn/product.h"

typedef struct
{
  GraftDType dtype;
  GraftProduct product; /* the first, with no data yet */
  gint64 count;
  int n_axes; /* of the stack */
  gint64 shape[GRAFT_MAX_RANK], a_steps[GRAFT_MAX_RANK], b_steps[GRAFT_MAX_RANK];
} GraftMatMul;

/** The rule of input 0 times input @right. */
gboolean graft_matmul_rule (GraftOpContext *ctx, guint right, GraftDType dtype);
void graft_matmul_init (const GraftOpContext *ctx, guint right, GraftDType dtype, GraftMatMul *matmul);
/** The elements at which the factors of product number @index start. */
void graft_matmul_locate (const GraftMatMul *matmul, gint64 index, gint64 *a, gint64 *b);
