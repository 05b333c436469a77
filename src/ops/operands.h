/* Small checks and readers that operators of every kind share. */
#pragma once

#include "ops/broadcast.h"
#include "tensor/convert.h"

/** Fails if input @index is known to hold other than one element. */
gboolean graft_op_require_single (GraftOpContext *ctx, guint index);
/** The one element of input @index: unknown if that is not known, @fallback if the input is omitted. */
GraftDim graft_op_single_dim (const GraftOpContext *ctx, guint index, GraftDim fallback);
/** The same for a kernel, as a real number. */
double graft_op_single_double (const GraftOpContext *ctx, guint index, double fallback);

/** Which of the %NULL-terminated @names an attribute, whose schema allows no other, gives as text or number.
 */
int graft_op_choice (const GraftOpContext *ctx, const char *name, const char *const *names, int fallback);

/** Reads an attribute that holds the number of an element type. @dtype is left alone if it is absent. */
gboolean graft_op_read_dtype (GraftOpContext *ctx, const char *name, GraftDType *dtype);
/** Gives output @index the shape of input @input, and @dtype. */
gboolean graft_op_set_shape_like (GraftOpContext *ctx, guint index, guint input, GraftDType dtype);
/** Returns: (transfer full) (nullable): input @index converted; %NULL with ctx->error set */
GraftTensor *graft_op_dup_converted (GraftOpContext *ctx, guint index, GraftDType dtype);

/** Resolves a list of axes, failing on a repeated one. */
gboolean graft_op_resolve_axes (GraftOpContext *ctx, const gint64 *given, int count, int rank, int *axes);
/** Whether @dim is known not to be negative. */
gboolean graft_op_is_nonnegative (GraftOpContext *ctx, GraftDim dim);

/* A tensor seen as three axes, around one of its own. */
typedef struct
{
  gint64 outer, length, inner;
} GraftAxisSplit;

/** @axis may count from the end, and must be in range. */
GraftAxisSplit graft_split_at_axis (const GraftTensor *tensor, gint64 axis);
