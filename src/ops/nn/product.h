/* Matrix products, shared among threads. Only float32 has an epilogue and the fast kernels.
 * A product of codes counts as float32 too, since its words are as large. */
#pragma once

#include "ops/nn/simd/kernels.h"
#include "ops/nn/workspace.h"

/** Moves the pointers of @product, a copy of the first, to product number @index. */
typedef void (*GraftProductFunc) (GraftProduct *product, gint64 index, gconstpointer user_data);

/** A plain product into dense rows. */
GraftProduct graft_product (gint64 rows, gint64 depth, gint64 columns, GraftMatrix a, GraftMatrix b,
                            gpointer out);

/** The type that tensors of @dtype are multiplied in: float32, float64, or int64, which wraps. */
GraftDType graft_product_dtype (GraftDType dtype);

gboolean graft_multiply (GraftWorkspace *work, GraftDType dtype, const GraftProduct *product);
gboolean graft_multiply_batch (GraftWorkspace *work, GraftDType dtype, const GraftProduct *first,
                               gint64 count, GraftProductFunc select, gconstpointer user_data);

/** Moves @product's left, right and result matrices on by so many elements. */
void graft_product_advance (GraftProduct *product, GraftDType dtype, gint64 a, gint64 b, gint64 out);
