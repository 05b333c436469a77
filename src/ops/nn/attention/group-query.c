/* ONNX Runtime's GroupQueryAttention: causal by default, over the cache of kv-cache.h. */
#include "ops/cost.h"
#include "ops/nn/attention/kv-cache.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/attention/rotary.h"
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"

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
  KEY_SCALE,
  VALUE_SCALE,
  QUERY_NORM,
  KEY_NORM,
  QUERY_COUNTS,
};

#define SCORES_OUTPUT 3

static const GraftCachePorts caches[] = {
  { "k_quant_type", PAST_KEY, KEY_SCALE, 1 },
  { "v_quant_type", PAST_VALUE, VALUE_SCALE, 2 },
};

typedef struct
{
  GraftCacheSpan *spans;
  gboolean first_prompt, causal;
  gint64 window; /* negative for none */
  GraftHeads bias;
  gint64 bias_width;
} Lengths;

static gboolean
is_packed (const GraftOpContext *ctx)
{
  return graft_op_input (ctx, KEY) == NULL;
}

static gboolean
slides (const GraftOpContext *ctx)
{
  return graft_op_int (ctx, "sliding_window_cache", 0) != 0;
}

static GraftDim
get_stated_total (const GraftOpContext *ctx)
{
  return graft_info_get_element (graft_op_input (ctx, TOTAL_LENGTH), 0);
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
  return TRUE;
}

/* The sizes as the caches store them. */
static GraftAttentionDims
pack_dims (const GraftOpContext *ctx, GraftAttentionDims dims)
{
  dims.key.size =
      graft_dim_ceil_div (dims.key.size, graft_dim_int (graft_cache_get_packing (ctx, &caches[0])));
  dims.value.size =
      graft_dim_ceil_div (dims.value.size, graft_dim_int (graft_cache_get_packing (ctx, &caches[1])));
  return dims;
}

static gboolean
read_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  GraftAttentionDims stored;
  gint64 heads, key_heads;

  if (is_packed (ctx) != (graft_op_input (ctx, VALUE) == NULL))
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Either both key and value must be given, or neither"));
  if (!graft_read_setting (ctx, "num_heads", 0, 1, &heads)
      || !graft_read_setting (ctx, "kv_num_heads", 0, 1, &key_heads)
      || !graft_op_require_rank (ctx, QUERY, 3, 3) || !graft_op_require_rank (ctx, KEY, 3, 3)
      || !graft_expect_count (ctx, TOTAL_LENGTH, graft_dim_int (1))
      || !(is_packed (ctx) ? read_packed_dims (ctx, heads, key_heads, dims)
                           : graft_expect_operands (ctx, heads, key_heads, dims)))
    return FALSE;
  stored = pack_dims (ctx, *dims);
  if (!graft_expect_cache (ctx, PAST_KEY, &stored))
    return FALSE;
  dims->past = stored.past;
  if (slides (ctx))
    dims->total = dims->past;
  else
    dims->total = graft_dim_is_unknown (get_stated_total (ctx))
                      ? graft_op_fresh_dim (ctx)
                      : graft_dim_max (get_stated_total (ctx), dims->past);
  /* A layer that shares the cache of an earlier one brings no keys of its own. */
  return graft_dim_is (dims->key.tokens, 0)
         || graft_expect_shape (ctx, KEY,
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
check_window (GraftOpContext *ctx, const GraftAttentionDims *dims)
{
  gint64 window;

  if (graft_op_int (ctx, "causal", 1) == 0 && graft_op_int (ctx, "local_window_size", -1) != -1)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("Only causal attention can have a local window"));
  if (!slides (ctx))
    return TRUE;
  if (!graft_read_setting (ctx, "local_window_size", -1, 1, &window) || !graft_expect_input (ctx, PAST_KEY))
    return FALSE;
  return graft_dim_less (dims->past, graft_dim_int (window)) != GRAFT_YES
         || graft_op_fail_input (ctx, PAST_KEY, GRAFT_ERROR_SHAPE,
                                 _ ("A sliding cache must be at least as long as local_window_size"));
}

static gboolean
set_shapes (GraftOpContext *ctx, const GraftAttentionDims *dims)
{
  GraftAttentionDims stored = pack_dims (ctx, *dims);
  GraftHeadDims scores = dims->query;

  scores.size = get_stated_total (ctx);
  if (!graft_set_attention_shapes (ctx, dims, 3)
      || !graft_set_heads_shape (ctx, SCORES_OUTPUT, graft_op_input_dtype (ctx, QUERY), &scores,
                                 scores.tokens))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (caches); i++)
    if (graft_op_input (ctx, caches[i].past) != NULL
        && !graft_set_heads_shape (ctx, caches[i].present, graft_op_input_dtype (ctx, caches[i].past),
                                   i == 0 ? &stored.key : &stored.value, dims->total))
      return FALSE;
  return TRUE;
}

static gboolean
group_query_rule (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  return read_dims (ctx, &dims) && graft_expect_count (ctx, LAST_POSITIONS, dims.query.batch)
         && graft_expect_count (ctx, QUERY_COUNTS, dims.query.batch) && check_rotation (ctx, &dims.query)
         && check_window (ctx, &dims)
         && graft_expect_scores (ctx, SCORE_BIAS, &dims.query, get_stated_total (ctx))
         && graft_expect_shape (ctx, SINKS, 1, &dims.query.heads)
         && graft_expect_shape (ctx, QUERY_NORM, 1, &dims.query.size)
         && graft_expect_shape (ctx, KEY_NORM, 1, &dims.key.size)
         && graft_cache_check (ctx, &caches[0], dims.key.heads, dims.key.size)
         && graft_cache_check (ctx, &caches[1], dims.value.heads, dims.value.size) && set_shapes (ctx, &dims);
}

static void
apply_mask (const GraftAttention *attention, const GraftScoreRow *row)
{
  const Lengths *lengths = attention->mask_data;
  const GraftCacheSpan *span = &lengths->spans[row->sample];
  gint64 reach = span->start + row->query + 1, end = lengths->causal ? MIN (reach, span->total) : span->total;
  const float *bias =
      lengths->bias.data != NULL ? graft_heads_at (&lengths->bias, row->sample, row->head, row->query) : NULL;

  for (gint64 key = span->oldest; bias != NULL && key < MIN (end, lengths->bias_width); key++)
    graft_score_add (attention, row, key - span->oldest, bias[key]);
  graft_attention_limit (attention, row, lengths->window >= 0 ? reach - lengths->window - span->oldest : 0,
                         end - span->oldest);
}

/* A full sliding cache drops, all at once, the tokens that the next one's window leaves out. */
static gint64
count_dropped (const Lengths *lengths, gint64 capacity, gint64 tokens)
{
  gint64 step = capacity - lengths->window + 1;

  return tokens > capacity ? step * graft_ceil_div (tokens - capacity, step) : 0;
}

/* A first prompt starts at 0, however much of it is padding. @count: of its own tokens, or -1 if unstated */
static gboolean
find_span (const GraftOpContext *ctx, const GraftAttentionDims *dims, const Lengths *lengths, gint64 total,
           gint64 count, GraftCacheSpan *span)
{
  gint64 tokens = dims->query.tokens.value, capacity = dims->past.value;
  gint64 start = lengths->first_prompt ? 0 : total - (count >= 0 ? count : tokens);

  *span = (GraftCacheSpan){ .start = start, .added = start, .end = total, .total = total };
  if (dims->key.tokens.value == 0)
    span->added = total;
  else if (lengths->first_prompt && !slides (ctx))
    span->end = tokens;
  if (slides (ctx))
    {
      span->oldest = count_dropped (lengths, capacity, span->added);
      span->kept = count_dropped (lengths, capacity, total);
    }
  return start >= 0 && total >= start && total <= start + tokens && span->added - span->oldest <= capacity
         && span->end - span->kept <= dims->total.value;
}

static gboolean
read_lengths (GraftWorkspace *work, const GraftAttentionDims *dims, Lengths *lengths)
{
  GraftOpContext *ctx = work->ctx;
  const gint32 *last = graft_workspace_input (work, LAST_POSITIONS, GRAFT_DTYPE_INT32);
  const gint32 *counts = graft_workspace_input (work, QUERY_COUNTS, GRAFT_DTYPE_INT32);

  *lengths = (Lengths){
    .spans =
        graft_workspace_alloc (work, GRAFT_DTYPE_UINT8, dims->query.batch.value, sizeof (GraftCacheSpan)),
    .first_prompt = counts == NULL && get_stated_total (ctx).value == dims->query.tokens.value,
    .causal = graft_op_int (ctx, "causal", 1) != 0,
    .window = CLAMP (graft_op_int (ctx, "local_window_size", -1), -1, GRAFT_MAX_SETTING),
    .bias = graft_heads_read_scores (work, SCORE_BIAS, GRAFT_DTYPE_FLOAT32),
    .bias_width = get_stated_total (ctx).value,
  };
  for (gint64 n = 0; lengths->spans != NULL && n < dims->query.batch.value; n++)
    if ((counts != NULL && counts[n] < 0)
        || !find_span (ctx, dims, lengths, (gint64) last[n] + 1, counts != NULL ? counts[n] : -1,
                       &lengths->spans[n]))
      return graft_op_fail_input (
          ctx, LAST_POSITIONS, GRAFT_ERROR_RUNTIME,
          _ ("seqlens_k holds %d, which does not fit the lengths of the cache and the new tokens"), last[n]);
  return !graft_workspace_failed (work);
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

static GraftHeads
new_heads (GraftWorkspace *work, const GraftAttention *a, gint64 n_heads)
{
  return graft_heads_joined (
      GRAFT_DTYPE_FLOAT32,
      graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, a->batch * a->queries, n_heads * a->key_size),
      a->queries, n_heads * a->key_size, a->key_size);
}

static void
normalize (GraftWorkspace *work, const GraftAttention *a, guint weights, gint64 n_heads, GraftHeads *heads)
{
  float shared = graft_op_float (work->ctx, "qk_norm_epsilon", 1e-6F);
  GraftHeads out = new_heads (work, a, n_heads);
  GraftRowNorm norm = { GRAFT_DTYPE_FLOAT32,
                        a->key_size,
                        FALSE,
                        graft_op_float (work->ctx,
                                        weights == QUERY_NORM ? "q_norm_epsilon" : "k_norm_epsilon", shared),
                        out.data,
                        graft_workspace_input (work, weights, GRAFT_DTYPE_FLOAT32),
                        .out = out.data };

  for (gint64 i = 0; out.data != NULL && i < a->batch * a->queries; i++)
    memcpy (graft_heads_at (&out, 0, 0, i), graft_heads_at (heads, 0, 0, i),
            n_heads * a->key_size * sizeof (float));
  graft_normalize_rows (work, &norm, a->batch * a->queries * n_heads);
  *heads = out;
}

/* Of a first prompt's position_ids only the first counts, as in ONNX Runtime. */
static void
rotate (GraftWorkspace *work, const GraftAttention *a, const Lengths *lengths, gint64 n_heads,
        GraftHeads *heads)
{
  GraftOpContext *ctx = work->ctx;
  GraftRotation rotation =
      graft_rotation_read (work, COSINES, graft_op_int (ctx, "rotary_interleaved", 0) != 0);
  const gint64 *positions =
      graft_workspace_broadcast (work, POSITIONS, GRAFT_DTYPE_INT64, 2, (gint64[]){ a->batch, a->queries });
  gboolean counts_on =
      positions != NULL && (lengths->first_prompt || graft_op_tensor (ctx, POSITIONS)->count == 1);
  GraftHeads out = new_heads (work, a, n_heads);

  for (gint64 i = 0; i < a->batch * a->queries && !graft_workspace_failed (work); i++)
    {
      gint64 sample = i / a->queries, token = i % a->queries;
      gint64 position = lengths->spans[sample].start + token;

      if (position >= lengths->spans[sample].end)
        position = 0;
      else if (positions != NULL)
        position = counts_on ? MIN (positions[0], rotation.positions) + token : positions[i];
      graft_rotate_token (ctx, &rotation, position, n_heads, a->key_size,
                          graft_heads_at (heads, sample, 0, token), heads->head_step,
                          graft_heads_at (&out, sample, 0, token), out.head_step);
    }
  *heads = out;
}

static void
prepare_heads (GraftWorkspace *work, const GraftAttention *a, const Lengths *lengths, guint norm,
               GraftHeads *heads)
{
  gint64 n_heads = norm == QUERY_NORM ? a->heads : a->key_heads;

  if (graft_op_input (work->ctx, norm) != NULL)
    normalize (work, a, norm, n_heads, heads);
  if (graft_op_int (work->ctx, "do_rotary", 0) != 0)
    rotate (work, a, lengths, n_heads, heads);
}

static gboolean
group_query_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftAttentionDims dims;
  GraftAttention attention;
  Lengths lengths;

  if (graft_op_wants_output (ctx, SCORES_OUTPUT))
    return graft_refuse_feature (ctx, "output_qk");
  if (!read_dims (ctx, &dims) || !read_lengths (&work, &dims, &lengths))
    return FALSE;
  attention = graft_attention_start (&work, &dims);
  /* Room that no sample has filled is left out. */
  attention.keys = 0;
  for (gint64 n = 0; n < attention.batch; n++)
    attention.keys = MAX (attention.keys, lengths.spans[n].end - lengths.spans[n].oldest);
  read_operands (&work, &dims, &attention);
  prepare_heads (&work, &attention, &lengths, QUERY_NORM, &attention.query);
  if (dims.key.tokens.value > 0)
    prepare_heads (&work, &attention, &lengths, KEY_NORM, &attention.key);
  attention.key =
      graft_cache_update (&work, &attention, &caches[0], lengths.spans, &attention.key, attention.key_size);
  attention.value = graft_cache_update (&work, &attention, &caches[1], lengths.spans, &attention.value,
                                        attention.value_size);
  attention.mask = apply_mask;
  attention.mask_data = &lengths;
  attention.sinks = graft_workspace_input (&work, SINKS, GRAFT_DTYPE_FLOAT32);
  if (attention.sinks == NULL && graft_op_int (ctx, "smooth_softmax", 0) == 1)
    attention.sinks = graft_workspace_zeros (&work, GRAFT_DTYPE_FLOAT32, 1, attention.heads);
  return graft_attend (&work, &attention) && graft_workspace_finish (&work);
}

static GraftDim
count_macs (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  if (!read_dims (ctx, &dims))
    return graft_dim_unknown ();
  if (graft_dim_is_unknown (dims.total) && ctx->n_outputs > 1 && ctx->outputs[1]->rank == 4)
    dims.total = ctx->outputs[1]->dims[2];
  return graft_attention_count_macs (&dims);
}

static const GraftOp ops[] = {
  { "GroupQueryAttention", group_query_rule, group_query_kernel, .axes = GRAFT_AXES_ATTENTION,
    .cost = &(const GraftOpCost){ count_macs },
    GRAFT_INPUTS ([KEY] = GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_CACHE, .per_sample = TRUE },
                  { GRAFT_INPUT_CACHE, .per_sample = TRUE }, { GRAFT_INPUT_LAST_TOKEN, .per_sample = TRUE },
                  { GRAFT_INPUT_TOTAL_LENGTH },
                  [POSITIONS] = { GRAFT_INPUT_POSITIONS, .per_sample = TRUE, .table = COSINES },
                  { GRAFT_INPUT_MASK, .per_sample = TRUE }, [KEY_SCALE] = { GRAFT_INPUT_SCALE },
                  { GRAFT_INPUT_SCALE },
                  [QUERY_COUNTS] = { GRAFT_INPUT_LENGTH, .per_sample = TRUE, .table = QUERY, .axis = 1 }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_group_query_family, GRAFT_MICROSOFT_DOMAIN, ops);
