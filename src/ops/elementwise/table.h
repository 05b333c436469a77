/* Lists that operators keep in their attributes, as tensors, and look-ups in them. */
#pragma once

#include "ops/op.h"

/** Returns: (nullable): the first of the named attributes that the node has, unless it is an empty list */
const GraftAttr *graft_table_find (const GraftOpContext *ctx, const char *name, ...) G_GNUC_NULL_TERMINATED;

/* @attr, which may be %NULL, holds numbers, strings or one tensor. */
GraftDType graft_table_dtype (const GraftAttr *attr);
gint64 graft_table_count (const GraftAttr *attr);
/** Returns: (transfer full): its elements as @dtype, none for %NULL; %NULL if ctx->error is or gets set */
GraftTensor *graft_table_load (GraftOpContext *ctx, const GraftAttr *attr, GraftDType dtype);

/** Fails unless attribute @name, found as @attr (nullable), has @count elements. */
gboolean graft_table_require_count (GraftOpContext *ctx, const char *name, const GraftAttr *attr,
                                    gint64 count);
/** Fails, naming both, if @attr is %NULL. */
gboolean graft_table_require_either (GraftOpContext *ctx, const GraftAttr *attr, const char *name,
                                     const char *other);
/** Fails if input 0 is known to hold another sort of element than @attr: strings, integers or floats. */
gboolean graft_table_require_keys (GraftOpContext *ctx, const GraftAttr *attr, GraftDType dtype);

/** Returns: (transfer full): an index of @keys, where the last of equal keys counts and NaN equals NaN */
GHashTable *graft_table_index_new (const GraftTensor *keys);
/** @tensor: of the same sort as the keys. Returns: where its element @at is among them, or -1 */
gint64 graft_table_index_find (GHashTable *index, const GraftTensor *tensor, gint64 at);
