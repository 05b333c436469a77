#include "ops/nn/attention/operands.h"

gboolean
graft_expect_heads (GraftOpContext *ctx, guint index, GraftHeadDims *dims)
{
  GraftDim apart[] = { dims->batch, dims->heads, dims->tokens, dims->size };
  GraftDim joined[] = { dims->batch, dims->tokens, graft_dim_mul (dims->heads, dims->size) };

  if (graft_op_input_rank (ctx, index) != 3)
    {
      if (!graft_expect_batched_shape (ctx, index, 0, 4, apart))
        return FALSE;
      *dims = (GraftHeadDims){ apart[0], apart[1], apart[2], apart[3] };
      return TRUE;
    }
  if (!graft_expect_batched_shape (ctx, index, 0, 3, joined)
      || !graft_expect_multiple (ctx, index, joined[2], MAX (dims->heads.value, 1)))
    return FALSE;
  *dims = (GraftHeadDims){ joined[0], dims->heads, joined[1], graft_dim_floor_div (joined[2], dims->heads) };
  return TRUE;
}

/* For a cache of four axes. @tokens: (out): 0 if it is omitted */
static gboolean
expect_past (GraftOpContext *ctx, guint index, const GraftHeadDims *dims, GraftDim *tokens)
{
  *tokens = graft_op_input (ctx, index) != NULL ? graft_op_input_dim (ctx, index, 2) : graft_dim_int (0);
  return graft_expect_batched_shape (ctx, index, 0,
                                     GRAFT_DIMS (dims->batch, dims->heads, *tokens, dims->size));
}

gboolean
graft_expect_scores (GraftOpContext *ctx, guint index, const GraftHeadDims *query, GraftDim keys)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, index, dims);

  dims[MAX (rank - 1, 0)] = keys;
  return graft_op_require_rank (ctx, index, 1, 4) && graft_expect_shape (ctx, index, rank, dims)
         && graft_expect_broadcast (ctx, index, GRAFT_DIMS (query->batch, query->heads, query->tokens, keys));
}

gboolean
graft_set_heads_shape (GraftOpContext *ctx, guint index, GraftDType dtype, const GraftHeadDims *dims,
                       GraftDim tokens)
{
  return graft_op_set_shape (ctx, index, dtype, GRAFT_DIMS (dims->batch, dims->heads, tokens, dims->size));
}

gboolean
graft_expect_cache (GraftOpContext *ctx, guint past_key, GraftAttentionDims *dims)
{
  GraftDim heads = dims->query.heads, key_heads = dims->key.heads, past_values;

  if (graft_dim_is (key_heads, 0) || (graft_dim_is_int (key_heads) && heads.value % key_heads.value != 0))
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                          _ ("The number of query heads must be a multiple of the number of key heads"));
  if (!expect_past (ctx, past_key, &dims->key, &dims->past)
      || !expect_past (ctx, past_key + 1, &dims->value, &past_values))
    return FALSE;
  if (!graft_dims_agree (&dims->past, past_values))
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("The past keys and values must have the same length"));
  dims->total = graft_dim_add (dims->past, dims->key.tokens);
  return TRUE;
}

gboolean
graft_expect_operands (GraftOpContext *ctx, gint64 heads, gint64 key_heads, GraftAttentionDims *dims)
{
  GraftDim any = graft_dim_unknown ();

  dims->query = (GraftHeadDims){ any, heads > 0 ? graft_dim_int (heads) : any, any, any };
  if (!graft_expect_heads (ctx, 0, &dims->query))
    return FALSE;
  dims->key = (GraftHeadDims){ dims->query.batch, key_heads > 0 ? graft_dim_int (key_heads) : any, any,
                               dims->query.size };
  if (!graft_expect_heads (ctx, 1, &dims->key))
    return FALSE;
  dims->value = (GraftHeadDims){ dims->key.batch, dims->key.heads, dims->key.tokens, any };
  return graft_expect_heads (ctx, 2, &dims->value);
}

gboolean
graft_expect_attention (GraftOpContext *ctx, gint64 heads, gint64 key_heads, guint past_key,
                        GraftAttentionDims *dims)
{
  return graft_expect_operands (ctx, heads, key_heads, dims) && graft_expect_cache (ctx, past_key, dims);
}

GraftDim
graft_attention_count_macs (const GraftAttentionDims *dims)
{
  const GraftDim factors[] = { dims->query.batch, dims->query.heads, dims->query.tokens, dims->total,
                               graft_dim_add (dims->key.size, dims->value.size) };

  return graft_dim_product (factors, G_N_ELEMENTS (factors));
}

gboolean
graft_set_attention_shapes (GraftOpContext *ctx, const GraftAttentionDims *dims, int rank)
{
  GraftDType dtype = graft_op_input_dtype (ctx, 0);
  GraftHeadDims out = dims->query, scores = dims->query;
  GraftDim joined[] = { out.batch, out.tokens, graft_dim_mul (out.heads, dims->value.size) };

  out.size = dims->value.size;
  scores.size = dims->total;
  return (rank == 4 ? graft_set_heads_shape (ctx, 0, dtype, &out, out.tokens)
                    : graft_op_set_shape (ctx, 0, dtype, rank, joined))
         && graft_set_heads_shape (ctx, 1, dtype, &dims->key, dims->total)
         && graft_set_heads_shape (ctx, 2,
                                   graft_op_input (ctx, 2) != NULL ? graft_op_input_dtype (ctx, 2) : dtype,
                                   &dims->value, dims->total)
         && graft_set_heads_shape (ctx, 3, dtype, &scores, scores.tokens);
}

static GraftHeads
lay_out (GraftDType dtype, gconstpointer data, int rank, const GraftHeadDims *dims, gint64 size)
{
  return rank == 4 ? graft_heads_apart (dtype, data, dims->heads.value, dims->tokens.value, size)
                   : graft_heads_joined (dtype, data, dims->tokens.value, dims->heads.value * size, size);
}

GraftAttention
graft_attention_start (GraftWorkspace *work, const GraftAttentionDims *dims)
{
  GraftAttention attention = {
    .dtype = graft_real_dtype (work->ctx),
    .batch = dims->query.batch.value,
    .heads = dims->query.heads.value,
    .key_heads = dims->key.heads.value,
    .queries = dims->query.tokens.value,
    .keys = dims->total.value,
    .key_size = dims->key.size.value,
    .value_size = dims->value.size.value,
    .scale = graft_op_float (work->ctx, "scale", 0),
    .soft_cap = graft_op_float (work->ctx, "softcap", 0),
  };
  gconstpointer out = graft_workspace_output (work, 0, attention.dtype);

  if (out != NULL)
    attention.out =
        lay_out (attention.dtype, out, work->outputs[0]->rank, &dims->query, attention.value_size);
  return attention;
}

GraftHeads
graft_heads_read (GraftWorkspace *work, guint index, const GraftHeadDims *dims)
{
  GraftDType dtype = graft_real_dtype (work->ctx);

  return lay_out (dtype, graft_workspace_input (work, index, dtype), graft_op_input_rank (work->ctx, index),
                  dims, dims->size.value);
}

void
graft_attention_use_cache (GraftWorkspace *work, GraftAttention *attention, guint past_key,
                           gint64 past_tokens)
{
  for (guint i = 0; i < 2; i++)
    if (past_tokens > 0 || graft_op_wants_output (work->ctx, 1 + i))
      {
        GraftHeads *heads = i == 0 ? &attention->key : &attention->value;
        gint64 size = i == 0 ? attention->key_size : attention->value_size;
        gconstpointer past = graft_workspace_input (work, past_key + i, attention->dtype);
        gpointer cache = graft_workspace_output_or_scratch (work, 1 + i, attention->dtype,
                                                            graft_attention_cache_count (attention, size));

        *heads = graft_attention_extend (attention, cache, size, past, past_tokens, *heads);
      }
}
