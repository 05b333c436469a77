/* ONNX Runtime's GroupQueryAttention: causal, over a cache that each sample fills to its own length. */
#include "ops/cost.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/attention/rotary.h"
#include "ops/nn/families.h"

enum
{
  QUERY,
  KEY,
  VALUE,
  PAST_KEY,
  PAST_VALUE,
  LAST_POSITIONS,
  TOTAL_LENGTH,
  COSINES,
  SINES,
  POSITIONS,
  SCORE_BIAS,
  SINKS,
};

typedef struct
{
  gint64 *starts; /* the position of each sample's first new token */
  gint64 window;  /* negative for none */
  GraftHeads bias;
  gint64 bias_width;
} Lengths;

static gboolean
is_packed (const GraftOpContext *ctx)
{
  return graft_op_input (ctx, KEY) == NULL;
}

static gboolean
read_packed_dims (GraftOpContext *ctx, gint64 heads, gint64 key_heads, GraftAttentionDims *dims)
{
  GraftDim any = graft_dim_unknown ();
  GraftHeadDims all = { any, graft_dim_int (heads + 2 * key_heads), any, any };

  if (!graft_expect_heads (ctx, QUERY, &all))
    return FALSE;
  dims->query = dims->key = dims->value = all;
  dims->query.heads = graft_dim_int (heads);
  dims->key.heads = dims->value.heads = graft_dim_int (key_heads);
  return graft_expect_cache (ctx, PAST_KEY, dims);
}

static gboolean
read_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  GraftDim stated;
  gint64 heads, key_heads;

  if (is_packed (ctx) != (graft_op_input (ctx, VALUE) == NULL))
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Either both key and value must be given, or neither"));
  if (!graft_read_setting (ctx, "num_heads", 0, 1, &heads)
      || !graft_read_setting (ctx, "kv_num_heads", 0, 1, &key_heads)
      || !graft_op_require_rank (ctx, QUERY, 3, 3)
      || !graft_expect_count (ctx, TOTAL_LENGTH, graft_dim_int (1))
      || !(is_packed (ctx) ? read_packed_dims (ctx, heads, key_heads, dims)
                           : graft_expect_attention (ctx, heads, key_heads, PAST_KEY, dims)))
    return FALSE;
  stated = graft_info_get_element (graft_op_input (ctx, TOTAL_LENGTH), 0);
  dims->total = graft_dim_is_unknown (stated) ? graft_op_fresh_dim (ctx) : graft_dim_max (stated, dims->past);
  return graft_expect_shape (ctx, KEY,
                             GRAFT_DIMS (dims->query.batch, dims->query.tokens, graft_dim_unknown ()));
}

static gboolean
check_rotation (GraftOpContext *ctx, const GraftHeadDims *query)
{
  GraftDim table[] = { graft_dim_unknown (), graft_dim_unknown () };

  if (graft_op_int (ctx, "do_rotary", 0) == 0)
    return TRUE;
  if (graft_op_input (ctx, COSINES) == NULL || graft_op_input (ctx, SINES) == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("do_rotary needs the inputs cos_cache and sin_cache"));
  if (!graft_expect_shape (ctx, COSINES, 2, table) || !graft_expect_shape (ctx, SINES, 2, table))
    return FALSE;
  if (graft_dim_less (query->size, graft_dim_mul (table[1], graft_dim_int (2))) == GRAFT_YES)
    return graft_op_fail_input (ctx, COSINES, GRAFT_ERROR_SHAPE,
                                _ ("The rotary tables turn more elements than a head has"));
  return graft_expect_broadcast (ctx, POSITIONS, GRAFT_DIMS (query->batch, query->tokens));
}

static gboolean
group_query_rule (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  if (graft_op_wants_output (ctx, 3))
    return graft_refuse_feature (ctx, "output_qk");
  return read_dims (ctx, &dims) && graft_expect_count (ctx, LAST_POSITIONS, dims.query.batch)
         && check_rotation (ctx, &dims.query)
         && graft_expect_scores (ctx, SCORE_BIAS, &dims.query,
                                 graft_info_get_element (graft_op_input (ctx, TOTAL_LENGTH), 0))
         && graft_expect_shape (ctx, SINKS, 1, &dims.query.heads)
         && graft_set_attention_shapes (ctx, &dims, 3);
}

static void
apply_mask (const GraftAttention *attention, const GraftScoreRow *row)
{
  const Lengths *lengths = attention->mask_data;
  gint64 end = lengths->starts[row->sample] + row->query + 1;

  for (gint64 key = 0; lengths->bias.data != NULL && key < MIN (end, lengths->bias_width); key++)
    row->scores[key] += graft_heads_at (&lengths->bias, row->sample, row->head, row->query)[key];
  graft_attention_limit (attention, row, lengths->window >= 0 ? end - lengths->window : 0, end);
}

/* A first prompt starts at 0, however much of it is padding. */
static gboolean
read_lengths (GraftWorkspace *work, const GraftAttentionDims *dims, Lengths *lengths)
{
  GraftOpContext *ctx = work->ctx;
  gint64 total = graft_info_get_element (graft_op_input (ctx, TOTAL_LENGTH), 0).value,
         tokens = dims->query.tokens.value;
  const gint32 *last = graft_workspace_input (work, LAST_POSITIONS, GRAFT_DTYPE_INT32);

  *lengths = (Lengths){ .window = graft_op_int (ctx, "local_window_size", -1), .bias_width = total };
  lengths->bias = graft_heads_read_scores (work, SCORE_BIAS);
  lengths->starts = graft_workspace_alloc (work, GRAFT_DTYPE_INT64, 1, dims->query.batch.value);
  for (gint64 n = 0; lengths->starts != NULL && n < dims->query.batch.value; n++)
    {
      gint64 start = lengths->starts[n] = total == tokens ? 0 : (gint64) last[n] + 1 - tokens;

      if (start < 0 || start > dims->past.value || start + tokens > dims->total.value)
        return graft_op_fail_input (
            ctx, LAST_POSITIONS, GRAFT_ERROR_RUNTIME,
            _ ("seqlens_k holds %d, which does not fit the lengths of the cache and the new tokens"),
            last[n]);
    }
  return lengths->starts != NULL;
}

static void
read_operands (GraftWorkspace *work, const GraftAttentionDims *dims, GraftAttention *a)
{
  GraftHeadDims all = dims->query;

  all.heads = graft_dim_int (is_packed (work->ctx) ? a->heads + 2 * a->key_heads : a->heads);
  a->key = a->value = a->query = graft_heads_read (work, QUERY, &all);
  if (is_packed (work->ctx))
    {
      a->key.data = graft_element_at (GRAFT_DTYPE_FLOAT32, a->query.data, a->heads * a->key_size);
      a->value.data = graft_element_at (GRAFT_DTYPE_FLOAT32, a->key.data, a->key_heads * a->key_size);
      return;
    }
  a->key = graft_heads_read (work, KEY, &dims->key);
  a->value = graft_heads_read (work, VALUE, &dims->value);
}

static void
rotate (GraftWorkspace *work, const GraftAttention *a, const Lengths *lengths, gint64 n_heads,
        GraftHeads *heads)
{
  GraftOpContext *ctx = work->ctx;
  GraftRotation rotation =
      graft_rotation_read (work, COSINES, graft_op_int (ctx, "rotary_interleaved", 0) != 0);
  const gint64 *positions =
      graft_workspace_broadcast (work, POSITIONS, GRAFT_DTYPE_INT64, 2, (gint64[]){ a->batch, a->queries });
  gboolean counts_on = positions != NULL && graft_op_tensor (ctx, POSITIONS)->count == 1;
  GraftHeads out = graft_heads_joined (
      graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, a->batch * a->queries, n_heads * a->key_size),
      a->queries, n_heads * a->key_size, a->key_size);

  for (gint64 i = 0; i < a->batch * a->queries && !graft_workspace_failed (work); i++)
    {
      gint64 sample = i / a->queries, token = i % a->queries;
      gint64 position =
          positions != NULL ? positions[i] + (counts_on ? token : 0) : lengths->starts[sample] + token;

      graft_rotate_token (ctx, &rotation, position, n_heads, a->key_size,
                          graft_heads_at (heads, sample, 0, token), heads->head_step,
                          graft_heads_at (&out, sample, 0, token), out.head_step);
    }
  *heads = out;
}

/* Each sample's past, then its new tokens, then zeros. */
static void
fill_cache (GraftWorkspace *work, const GraftAttention *a, const Lengths *lengths, guint which,
            GraftHeads *heads)
{
  gint64 size = which == 0 ? a->key_size : a->value_size, count = graft_attention_cache_count (a, size);
  gint64 past_tokens = graft_op_input_dim (work->ctx, PAST_KEY, 2).value;
  const float *past = graft_workspace_input (work, PAST_KEY + which, GRAFT_DTYPE_FLOAT32);
  float *cache = graft_workspace_output_or_scratch (work, 1 + which, GRAFT_DTYPE_FLOAT32, count);

  if (cache == NULL || count == 0)
    return;
  memset (cache, 0, count * sizeof (float));
  for (gint64 i = 0; i < a->batch * a->key_heads; i++)
    {
      gint64 start = lengths->starts[i / a->key_heads];
      float *to = cache + i * a->keys * size;

      if (start > 0)
        memcpy (to, past + i * past_tokens * size, start * size * sizeof (float));
      for (gint64 token = 0; token < a->queries; token++)
        memcpy (to + (start + token) * size,
                graft_heads_at (heads, i / a->key_heads, i % a->key_heads, token), size * sizeof (float));
    }
  *heads = graft_heads_apart (cache, a->key_heads, a->keys, size);
}

static gboolean
group_query_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftAttentionDims dims;
  GraftAttention attention;
  Lengths lengths;

  if (!read_dims (ctx, &dims) || !read_lengths (&work, &dims, &lengths))
    return FALSE;
  attention = graft_attention_start (&work, &dims);
  read_operands (&work, &dims, &attention);
  if (graft_op_int (ctx, "do_rotary", 0) != 0)
    {
      rotate (&work, &attention, &lengths, attention.heads, &attention.query);
      rotate (&work, &attention, &lengths, attention.key_heads, &attention.key);
    }
  fill_cache (&work, &attention, &lengths, 0, &attention.key);
  fill_cache (&work, &attention, &lengths, 1, &attention.value);
  attention.mask = apply_mask;
  attention.mask_data = &lengths;
  attention.sinks = graft_workspace_input (&work, SINKS, GRAFT_DTYPE_FLOAT32);
  if (attention.sinks == NULL && graft_op_int (ctx, "smooth_softmax", 0) == 1)
    attention.sinks = graft_workspace_zeros (&work, GRAFT_DTYPE_FLOAT32, 1, attention.heads);
  return graft_attend (&work, &attention) && graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "GroupQueryAttention", group_query_rule, group_query_kernel, .axes = GRAFT_AXES_ATTENTION,
    .cost = &graft_attention_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_PLAIN, .per_sample = TRUE }, { GRAFT_INPUT_PLAIN, .per_sample = TRUE },
                  { GRAFT_INPUT_CACHE, .per_sample = TRUE }, { GRAFT_INPUT_CACHE, .per_sample = TRUE },
                  { GRAFT_INPUT_LAST_TOKEN, .per_sample = TRUE }, { GRAFT_INPUT_TOTAL_LENGTH },
                  [9] = { GRAFT_INPUT_POSITIONS, .per_sample = TRUE, .table = 7, .axis = 0 },
                  { GRAFT_INPUT_MASK, .per_sample = TRUE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_group_query_family, GRAFT_MICROSOFT_DOMAIN, ops);
