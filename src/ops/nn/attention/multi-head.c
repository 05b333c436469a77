/* ONNX Runtime's MultiHeadAttention, and its Attention, which projects its own queries, keys and values. */
#include "ops/cost.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"
#include "ops/nn/product.h"

/* Both operators' masks for padding */

typedef struct
{
  const gint32 *values; /* nullable */
  int rank;
  gboolean has_starts;
  float penalty;
  gboolean causal;
  gint64 past;
} PaddingMask;

/* The end of each sample's keys, then perhaps their starts; or a flag for each key, perhaps for each query.
 */
static gboolean
expect_padding_mask (GraftOpContext *ctx, guint index, const GraftAttentionDims *dims,
                     gboolean may_have_starts)
{
  GraftDim batch = dims->query.batch, twice = graft_dim_mul (batch, graft_dim_int (2));

  switch (graft_op_input_rank (ctx, index))
    {
    case 1:
      if (may_have_starts && graft_dim_equal (graft_op_input_dim (ctx, index, 0), twice) != GRAFT_NO)
        return TRUE;
      return graft_expect_shape (ctx, index, 1, &batch);
    case 2:
      return graft_expect_batched_shape (ctx, index, 0, GRAFT_DIMS (batch, dims->total));
    default:
      return graft_expect_batched_shape (ctx, index, 0, GRAFT_DIMS (batch, dims->query.tokens, dims->total));
    }
}

static void
apply_padding_mask (const GraftAttention *a, const GraftScoreRow *row)
{
  const PaddingMask *mask = a->mask_data;
  gint64 first_flag = (mask->rank == 3 ? row->sample * a->queries + row->query : row->sample) * a->keys;

  for (gint64 key = 0; mask->values != NULL && key < a->keys; key++)
    if (mask->rank > 1 ? mask->values[first_flag + key] <= 0
                       : key >= mask->values[row->sample]
                             || (mask->has_starts && key < mask->values[a->batch + row->sample]))
      graft_score_add (a, row, key, mask->penalty);
  if (mask->causal)
    graft_attention_limit (a, row, 0, mask->past + row->query + 1);
}

static gboolean
attend_with_padding (GraftWorkspace *work, GraftAttention *attention, guint mask_index, guint bias_index,
                     gint64 past)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, mask_index);
  PaddingMask mask = {
    .values = graft_workspace_input (work, mask_index, GRAFT_DTYPE_INT32),
    .rank = graft_op_input_rank (work->ctx, mask_index),
    .has_starts = tensor != NULL && tensor->count > attention->batch,
    .penalty = graft_op_float (work->ctx, "mask_filter_value", -10000),
    /* A lone query is the newest token, whatever the length of the keys. */
    .causal = graft_op_int (work->ctx, "unidirectional", 0) != 0 && attention->queries > 1,
    .past = past,
  };
  GraftAttention masked = *attention;

  masked.bias = graft_heads_read_scores (work, bias_index, GRAFT_DTYPE_FLOAT32);
  masked.mask = apply_padding_mask;
  masked.mask_data = &mask;
  return graft_attend (work, &masked) && graft_workspace_finish (work);
}

/* MultiHeadAttention */

enum
{
  MULTI_BIAS = 3,
  MULTI_MASK,
  MULTI_SCORE_BIAS,
  MULTI_PAST_KEY,
  MULTI_PAST_LENGTH = 8,
  MULTI_INDIRECTION,
};

static gboolean
is_packed (const GraftOpContext *ctx)
{
  return graft_op_input (ctx, 1) == NULL || graft_op_input (ctx, 2) == NULL;
}

/* Packed queries are [batch, tokens, heads, 3, size]. With only the keys and values packed they are plain. */
static gboolean
packed_rule (GraftOpContext *ctx)
{
  GraftDim width = graft_op_input_dim (ctx, 0, 2);

  if (graft_op_input (ctx, 1) == NULL)
    width = graft_dim_mul (width, graft_op_input_dim (ctx, 0, 4));
  return graft_op_set_shape (
      ctx, 0, graft_op_input_dtype (ctx, 0),
      GRAFT_DIMS (graft_op_input_dim (ctx, 0, 0), graft_op_input_dim (ctx, 0, 1), width));
}

static gboolean
read_multi_head_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  gint64 heads;

  if (is_packed (ctx))
    return graft_refuse_feature (ctx, "packed QKV");
  return graft_read_setting (ctx, "num_heads", 0, 1, &heads) && graft_op_require_rank (ctx, 0, 3, 3)
         && graft_expect_attention (ctx, heads, heads, MULTI_PAST_KEY, dims);
}

static gboolean
multi_head_rule (GraftOpContext *ctx)
{
  GraftAttentionDims dims;
  GraftDim sizes;

  if (is_packed (ctx))
    return packed_rule (ctx);
  if (!read_multi_head_dims (ctx, &dims))
    return FALSE;
  /* A cache whose length is given is a buffer that the outputs share. */
  if (graft_op_input (ctx, MULTI_PAST_LENGTH) != NULL)
    {
      dims.total = dims.past;
      return graft_set_attention_shapes (ctx, &dims, 3)
             && graft_op_set_shape (ctx, 3, graft_op_input_dtype (ctx, 0), 4, NULL);
    }
  sizes = graft_dim_add (graft_dim_add (dims.query.size, dims.key.size), dims.value.size);
  return graft_expect_shape (ctx, MULTI_BIAS, GRAFT_DIMS (graft_dim_mul (dims.query.heads, sizes)))
         && expect_padding_mask (ctx, MULTI_MASK, &dims, FALSE)
         && graft_expect_scores (ctx, MULTI_SCORE_BIAS, &dims.query, dims.total)
         && graft_set_attention_shapes (ctx, &dims, 3);
}

/* Keys and values of four axes come from a cache, and have had their bias. */
static GraftHeads
read_with_bias (GraftWorkspace *work, guint index, const GraftHeadDims *dims, gint64 bias_start)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  const float *bias = graft_workspace_input (work, MULTI_BIAS, GRAFT_DTYPE_FLOAT32);
  GraftHeads heads = graft_heads_read (work, index, dims);
  float *sums;

  if (bias == NULL || tensor->rank == 4)
    return heads;
  sums = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, 1, tensor->count);
  for (gint64 row = 0; sums != NULL && row < tensor->count; row += tensor->shape[2])
    for (gint64 i = 0; i < tensor->shape[2]; i++)
      sums[row + i] = ((const float *) heads.data)[row + i] + bias[bias_start + i];
  heads.data = sums;
  return heads;
}

static gboolean
multi_head_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftAttentionDims dims;
  GraftAttention attention;

  if (!read_multi_head_dims (ctx, &dims))
    return FALSE;
  for (guint i = MULTI_PAST_LENGTH; i <= MULTI_INDIRECTION; i++)
    if (graft_op_input (ctx, i) != NULL)
      return graft_refuse_feature (ctx, graft_op_input_name (ctx, i));
  if (graft_op_wants_output (ctx, 3) && graft_op_int (ctx, "unidirectional", 0) != 0)
    return graft_refuse_feature (ctx, "qk");
  /* Nothing says which keys such queries line up with. */
  if (graft_op_int (ctx, "unidirectional", 0) != 0 && dims.query.tokens.value > 1
      && dims.query.tokens.value != dims.key.tokens.value)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                          _ ("Unidirectional attention needs as many new keys as queries"));
  attention = graft_attention_start (&work, &dims);
  attention.query = read_with_bias (&work, 0, &dims.query, 0);
  attention.key = read_with_bias (&work, 1, &dims.key, attention.heads * attention.key_size);
  attention.value = read_with_bias (&work, 2, &dims.value, 2 * attention.heads * attention.key_size);
  attention.captured = graft_workspace_output (&work, 3, attention.dtype);
  attention.captured_stage = GRAFT_SCORES_MASKED;
  graft_attention_use_cache (&work, &attention, MULTI_PAST_KEY, dims.past.value);
  return attend_with_padding (&work, &attention, MULTI_MASK, MULTI_SCORE_BIAS, dims.past.value);
}

/* Attention */

enum
{
  FUSED_WEIGHTS = 1,
  FUSED_BIAS,
  FUSED_MASK,
  FUSED_PAST,
  FUSED_SCORE_BIAS,
};

/* The widths of the queries, keys and values, and of all three. */
static gboolean
read_widths (GraftOpContext *ctx, GraftDim *widths)
{
  guint count;
  const gint64 *stated = graft_op_ints (ctx, "qkv_hidden_sizes", &count);

  widths[3] = graft_op_input_dim (ctx, FUSED_WEIGHTS, 1);
  if (count != 0 && (count != 3 || stated[0] != stated[1] || MIN (stated[0], stated[2]) < 1))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute qkv_hidden_sizes must hold three sizes, the first two equal"));
  for (guint i = 0; i < 3; i++)
    widths[i] = count != 0 ? graft_dim_int (stated[i]) : graft_dim_floor_div (widths[3], graft_dim_int (3));
  widths[3] = graft_dim_add (graft_dim_add (widths[0], widths[1]), widths[2]);
  return graft_expect_shape (ctx, FUSED_WEIGHTS, GRAFT_DIMS (graft_op_input_dim (ctx, 0, 2), widths[3]))
         && graft_expect_shape (ctx, FUSED_BIAS, 1, &widths[3]);
}

static gboolean
shares_buffer (const GraftOpContext *ctx)
{
  return graft_op_int (ctx, "past_present_share_buffer", 0) != 0;
}

static gboolean
read_fused_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  GraftDim widths[4];
  gint64 heads;

  if (!graft_read_setting (ctx, "num_heads", 0, 1, &heads) || !graft_op_require_rank (ctx, 0, 3, 3)
      || !read_widths (ctx, widths) || !graft_expect_multiple (ctx, FUSED_WEIGHTS, widths[0], heads)
      || !graft_expect_multiple (ctx, FUSED_WEIGHTS, widths[2], heads))
    return FALSE;
  dims->value = dims->key = dims->query = (GraftHeadDims){
    graft_op_input_dim (ctx, 0, 0),
    graft_dim_int (heads),
    graft_op_input_dim (ctx, 0, 1),
    graft_dim_floor_div (widths[0], graft_dim_int (heads)),
  };
  dims->value.size = graft_dim_floor_div (widths[2], graft_dim_int (heads));
  dims->past =
      graft_op_input (ctx, FUSED_PAST) != NULL ? graft_op_input_dim (ctx, FUSED_PAST, 3) : graft_dim_int (0);
  dims->total = shares_buffer (ctx) ? dims->past : graft_dim_add (dims->past, dims->key.tokens);
  if ((graft_op_input (ctx, FUSED_PAST) != NULL || graft_op_wants_output (ctx, 1))
      && graft_dim_equal (widths[0], widths[2]) == GRAFT_NO)
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                          _ ("Keys and values of different sizes cannot share one cache"));
  return TRUE;
}

static gboolean
fused_attention_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, 0);
  GraftDim two = graft_dim_int (2);
  GraftAttentionDims dims;
  const GraftHeadDims *value = &dims.value;

  return read_fused_dims (ctx, &dims)
         && graft_expect_batched_shape (ctx, FUSED_PAST, 1,
                                        GRAFT_DIMS (two, value->batch, value->heads, dims.past, value->size))
         && (shares_buffer (ctx) || graft_op_input_rank (ctx, FUSED_MASK) == 4
             || (expect_padding_mask (ctx, FUSED_MASK, &dims, TRUE)
                 && graft_expect_scores (ctx, FUSED_SCORE_BIAS, &dims.query, dims.total)))
         && graft_op_set_shape (
             ctx, 0, dtype,
             GRAFT_DIMS (value->batch, value->tokens, graft_dim_mul (value->heads, value->size)))
         && graft_op_set_shape (ctx, 1, dtype,
                                GRAFT_DIMS (two, value->batch, value->heads, dims.total, value->size));
}

static gboolean
project (GraftWorkspace *work, GraftAttention *a)
{
  const gint64 *shape = graft_op_tensor (work->ctx, FUSED_WEIGHTS)->shape;
  GraftMatrix in = { graft_workspace_input (work, 0, GRAFT_DTYPE_FLOAT32), shape[0], 1 };
  GraftMatrix weights = { graft_workspace_input (work, FUSED_WEIGHTS, GRAFT_DTYPE_FLOAT32), shape[1], 1 };
  float *out = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, a->batch * a->queries, shape[1]);
  GraftProduct product = graft_product (a->batch * a->queries, shape[0], shape[1], in, weights, out);

  product.epilogue.column_bias = graft_workspace_input (work, FUSED_BIAS, GRAFT_DTYPE_FLOAT32);
  if (!graft_multiply (work, GRAFT_DTYPE_FLOAT32, &product))
    return FALSE;
  a->query = graft_heads_joined (a->dtype, out, a->queries, shape[1], a->key_size);
  a->key = graft_heads_joined (a->dtype, out + a->heads * a->key_size, a->queries, shape[1], a->key_size);
  a->value =
      graft_heads_joined (a->dtype, out + 2 * a->heads * a->key_size, a->queries, shape[1], a->value_size);
  return TRUE;
}

/* The cache holds all keys and then all values. */
static void
use_joint_cache (GraftWorkspace *work, GraftAttention *a, gint64 past_tokens)
{
  gint64 half = graft_attention_cache_count (a, a->key_size);
  const float *past = graft_workspace_input (work, FUSED_PAST, GRAFT_DTYPE_FLOAT32);
  float *cache = graft_workspace_output_or_scratch (work, 1, GRAFT_DTYPE_FLOAT32, 2 * half);

  if (cache == NULL)
    return;
  a->key = graft_attention_extend (a, cache, a->key_size, past, past_tokens, a->key);
  a->value = graft_attention_extend (
      a, cache + half, a->key_size,
      past != NULL ? past + graft_op_tensor (work->ctx, FUSED_PAST)->count / 2 : NULL, past_tokens, a->value);
}

static gboolean
fused_attention_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftAttentionDims dims;
  GraftAttention attention;

  if (!read_fused_dims (ctx, &dims) || !graft_require_default (ctx, "do_rotary", 0)
      || !graft_require_default (ctx, "past_present_share_buffer", 0))
    return FALSE;
  if (graft_op_input_rank (ctx, FUSED_MASK) == 4)
    return graft_refuse_feature (ctx, "mask_index[4D]");
  attention = graft_attention_start (&work, &dims);
  if (!project (&work, &attention))
    return FALSE;
  if (dims.past.value > 0 || graft_op_wants_output (ctx, 1))
    use_joint_cache (&work, &attention, dims.past.value);
  return attend_with_padding (&work, &attention, FUSED_MASK, FUSED_SCORE_BIAS, dims.past.value);
}

static GraftDim
count_multi_head_macs (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  return read_multi_head_dims (ctx, &dims) ? graft_attention_count_macs (&dims) : graft_dim_unknown ();
}

static const GraftOp ops[] = {
  { "MultiHeadAttention", multi_head_rule, multi_head_kernel, .axes = GRAFT_AXES_ATTENTION,
    .cost = &(const GraftOpCost){ count_multi_head_macs },
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_MASK, .per_sample = TRUE }, { GRAFT_INPUT_MASK, .per_sample = TRUE },
                  { GRAFT_INPUT_CACHE, .per_sample = TRUE }, { GRAFT_INPUT_CACHE, .per_sample = TRUE },
                  { GRAFT_INPUT_SETTING }, { GRAFT_INPUT_INDEX, .table = 0, .axis = 0 }) },
  { "Attention", fused_attention_rule, fused_attention_kernel, .axes = GRAFT_AXES_ATTENTION,
    .cost = &graft_projecting_attention_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_MASK, .per_sample = TRUE }, { GRAFT_INPUT_CACHE },
                  { GRAFT_INPUT_MASK, .per_sample = TRUE }, { GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_multi_head_family, GRAFT_MICROSOFT_DOMAIN, ops);
