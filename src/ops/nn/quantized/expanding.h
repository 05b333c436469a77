/* Products with packed weights, which are expanded to float32 a few columns at a time. */
#pragma once

#include "ops/nn/workspace.h"

typedef struct
{
  gint64 depth, columns;
  /* Writes the @depth weights of one column. It is called from several threads. */
  void (*expand) (gconstpointer data, gint64 column, float *weights);
  gconstpointer data;
  const float *bias; /* nullable */
  /* Nullable: multiplies one column by a row of inputs without expanding it. */
  float (*dot) (gconstpointer data, gint64 column, const float *inputs);
} GraftPackedMatrix;

gboolean graft_multiply_packed (GraftWorkspace *work, const float *in, gint64 rows,
                                const GraftPackedMatrix *matrix, float *out);

/** The rule of a layer that turns the last axis of input 0 from @depth into @columns. */
gboolean graft_packed_product_rule (GraftOpContext *ctx, GraftDim depth, GraftDim columns);
/** The kernel of such a layer. */
gboolean graft_packed_product_run (GraftWorkspace *work, const GraftPackedMatrix *matrix);
