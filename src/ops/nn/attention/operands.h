/* The inputs and outputs that attention operators have in common. */
#pragma once

#include "ops/nn/attention/attend.h"

/* The sizes of an input in either layout. */
typedef struct
{
  GraftDim batch, heads, tokens, size;
} GraftHeadDims;

/** Fails unless input @index fits @dims, and fills in what it adds. With three axes, the heads must be known.
 */
gboolean graft_expect_heads (GraftOpContext *ctx, guint index, GraftHeadDims *dims);
/** Fails unless input @index broadcasts to the scores and has one for each key. */
gboolean graft_expect_scores (GraftOpContext *ctx, guint index, const GraftHeadDims *query, GraftDim keys);
/** Gives output @index the shape [batch, heads, @tokens, size]. */
gboolean graft_set_heads_shape (GraftOpContext *ctx, guint index, GraftDType dtype, const GraftHeadDims *dims,
                                GraftDim tokens);

/* The sizes of queries, keys and values given apart, as inputs 0 to 2. */
typedef struct
{
  GraftHeadDims query, key, value;
  GraftDim past;  /* tokens in the cache */
  GraftDim total; /* with the new keys */
} GraftAttentionDims;

/** Reads the queries, keys and values. @heads, @key_heads: 0 if unknown */
gboolean graft_expect_operands (GraftOpContext *ctx, gint64 heads, gint64 key_heads,
                                GraftAttentionDims *dims);
/** The same with a cache. @past_key: the input of the cached keys, which the values follow */
gboolean graft_expect_attention (GraftOpContext *ctx, gint64 heads, gint64 key_heads, guint past_key,
                                 GraftAttentionDims *dims);
/** Checks the cache against the keys and values in @dims, and sets the rest. */
gboolean graft_expect_cache (GraftOpContext *ctx, guint past_key, GraftAttentionDims *dims);
/** Sets the shapes of the result and of outputs 1 to 3: the two caches and the scores. */
gboolean graft_set_attention_shapes (GraftOpContext *ctx, const GraftAttentionDims *dims, int rank);
/** The scores of every query against every key, and their weighted sums. */
GraftDim graft_attention_count_macs (const GraftAttentionDims *dims);

/** In a kernel: an attention of those sizes, with the scale that the node states and room for output 0. */
GraftAttention graft_attention_start (GraftWorkspace *work, const GraftAttentionDims *dims);
/** In a kernel: input @index in either layout. */
GraftHeads graft_heads_read (GraftWorkspace *work, guint index, const GraftHeadDims *dims);
/** In a kernel: puts the cache before attention->key and attention->value, and writes outputs 1 and 2. */
void graft_attention_use_cache (GraftWorkspace *work, GraftAttention *attention, guint past_key,
                                gint64 past_tokens);
