/* What the rules of layers ask of their inputs and attributes. Each check passes on what is unknown. */
#pragma once

#include "ops/broadcast.h"

/* The arguments for a shape given in place: graft_expect_shape (ctx, 1, GRAFT_DIMS (rows, columns)). */
#define GRAFT_DIMS(...) (int) G_N_ELEMENTS (((GraftDim[]){ __VA_ARGS__ })), ((GraftDim[]){ __VA_ARGS__ })

/* Counts, strides and pads stay below this, so that the product of two cannot overflow. */
#define GRAFT_MAX_SETTING G_MAXINT32

/** Makes @dim the more telling of two sizes that have to be equal. Returns: %FALSE if they cannot be */
gboolean graft_dims_agree (GraftDim *dim, GraftDim other);

/** Fails if input @index, which the schema leaves optional, is omitted. */
gboolean graft_expect_input (GraftOpContext *ctx, guint index);
/** Fails unless input @index can have that shape, and fills in @dims with what it adds. */
gboolean graft_expect_shape (GraftOpContext *ctx, guint index, int rank, GraftDim *dims);
/** The same where axis @batch_axis is the batch, which a constant should not pin. */
gboolean graft_expect_batched_shape (GraftOpContext *ctx, guint index, int batch_axis, int rank,
                                     GraftDim *dims);
/** Fails unless input @index broadcasts to that shape without enlarging it. Axis 0 may be a pinned batch. */
gboolean graft_expect_broadcast (GraftOpContext *ctx, guint index, int rank, GraftDim *dims);
/** Fails unless input @index holds @count elements, in any shape. */
gboolean graft_expect_count (GraftOpContext *ctx, guint index, GraftDim count);
/** Fails unless @size, a size of input @index, divides by @parts. */
gboolean graft_expect_multiple (GraftOpContext *ctx, guint index, GraftDim size, gint64 parts);

/** Reads an integer attribute that must lie between @least and GRAFT_MAX_SETTING. */
gboolean graft_read_setting (GraftOpContext *ctx, const char *name, gint64 fallback, gint64 least,
                             gint64 *value);
/** Reads which of the %NULL-terminated @choices a string attribute names; the first if it is absent. */
gboolean graft_read_choice (GraftOpContext *ctx, const char *name, const char *const *choices, int *choice);

/** For kernels that compute in float32 alone: fails if input @index is float64. */
gboolean graft_refuse_float64 (GraftOpContext *ctx, guint index);
/** Fails for an option that Graft lacks; @feature names it as the operator does. */
gboolean graft_refuse_feature (GraftOpContext *ctx, const char *feature);
/** The same if the integer attribute @name is other than @value. */
gboolean graft_require_default (GraftOpContext *ctx, const char *name, gint64 value);
/** The error for a name that Graft does not know. ONNX Runtime adds names to its domain at any time. */
GraftError graft_unknown_choice_code (const GraftOpContext *ctx);
