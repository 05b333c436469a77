/* ONNX's own Attention. */
#include "ops/cost.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"

#include <math.h>

enum
{
  MASK = 3,
  PAST_KEY,
  PAST_VALUE,
  KEY_COUNTS,
};

typedef struct
{
  GraftHeads values; /* its data is nullable */
  gboolean is_boolean;
  gint64 width;    /* the keys after these are hidden */
  gint64 key_step; /* in @values; 0 where one serves every key */
  gint64 past;
  const gint64 *key_counts;  /* nullable */
  gboolean queries_end_keys; /* the last query is at the last counted key, as there is no past to go by */
  gint64 before, after;      /* how far from its own place a query sees; -1 for any distance */
} Mask;

static gboolean
read_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  gint64 heads = 0, key_heads = 0;

  for (guint i = 0; i < 3; i++)
    if (graft_op_input_rank (ctx, i) == 3
        && !(graft_read_setting (ctx, "q_num_heads", 0, 1, &heads)
             && graft_read_setting (ctx, "kv_num_heads", 0, 1, &key_heads)))
      return FALSE;
  return graft_expect_attention (ctx, heads, key_heads, PAST_KEY, dims);
}

static gboolean
attention_rule (GraftOpContext *ctx)
{
  GraftDim width = graft_op_input_dim (ctx, MASK, MAX (graft_op_input_rank (ctx, MASK) - 1, 0));
  gint64 stage = graft_op_int (ctx, "qk_matmul_output_mode", 0), reach;
  GraftAttentionDims dims;

  if (stage < GRAFT_SCORES_SCALED || stage > GRAFT_SCORES_NORMALIZED)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute qk_matmul_output_mode must be from 0 to 3"));
  return graft_read_setting (ctx, "left_window_size", -1, -1, &reach)
         && graft_read_setting (ctx, "right_window_size", -1, -1, &reach) && read_dims (ctx, &dims)
         && graft_expect_scores (ctx, MASK, &dims.query,
                                 graft_dim_less (dims.total, width) == GRAFT_YES ? dims.total : width)
         && graft_expect_batched_shape (ctx, KEY_COUNTS, 0, 1, &dims.query.batch)
         && graft_set_attention_shapes (ctx, &dims, graft_op_input_rank (ctx, 0));
}

static void
hide_keys_out_of_reach (const GraftAttention *attention, const GraftScoreRow *row)
{
  const Mask *mask = attention->mask_data;
  gint64 count = mask->key_counts != NULL ? CLAMP (mask->key_counts[row->sample], 0, GRAFT_MAX_ELEMENTS)
                                          : attention->keys;
  gint64 place = row->query + (mask->queries_end_keys ? count - attention->queries : mask->past);
  gint64 end = MIN (mask->width, count);

  graft_attention_limit (attention, row, mask->before >= 0 ? place - mask->before : 0,
                         mask->after >= 0 ? MIN (end, place + mask->after + 1) : end);
}

static void
apply_mask (const GraftAttention *attention, const GraftScoreRow *row)
{
  const Mask *mask = attention->mask_data;
  gconstpointer values =
      mask->values.data != NULL ? graft_heads_at (&mask->values, row->sample, row->head, row->query) : NULL;

  for (gint64 key = 0; values != NULL && key < mask->width; key++)
    {
      double value = graft_real_get (attention->dtype, values, key * mask->key_step);

      if (mask->is_boolean)
        value = value != 0 ? 0 : -INFINITY;
      graft_score_add (attention, row, key, value);
    }
  hide_keys_out_of_reach (attention, row);
}

static Mask
read_mask (GraftWorkspace *work, const GraftAttentionDims *dims)
{
  const GraftOpContext *ctx = work->ctx;
  const GraftTensor *given = graft_op_tensor (ctx, MASK);
  gint64 width = given != NULL ? given->shape[given->rank - 1] : dims->total.value;
  /* From opset 24 on a short mask is padded instead. */
  gboolean broadcasts = width == 1 && ctx->opset < 24;

  return (Mask){
    .values = graft_heads_read_scores (work, MASK, graft_real_dtype (ctx)),
    .is_boolean = graft_op_input_dtype (ctx, MASK) == GRAFT_DTYPE_BOOL,
    .width = broadcasts ? dims->total.value : width,
    .key_step = !broadcasts,
    .past = dims->past.value,
    .key_counts = graft_workspace_input (work, KEY_COUNTS, GRAFT_DTYPE_INT64),
    .queries_end_keys = graft_op_input (ctx, KEY_COUNTS) != NULL && graft_op_input (ctx, PAST_KEY) == NULL,
    .before = graft_op_int (ctx, "left_window_size", -1),
    .after = graft_op_int (ctx, "is_causal", 0) != 0 ? 0 : graft_op_int (ctx, "right_window_size", -1),
  };
}

static gboolean
attention_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftAttentionDims dims;
  GraftAttention attention;
  Mask mask;

  if (!read_dims (ctx, &dims))
    return FALSE;
  attention = graft_attention_start (&work, &dims);
  mask = read_mask (&work, &dims);
  attention.query = graft_heads_read (&work, 0, &dims.query);
  attention.key = graft_heads_read (&work, 1, &dims.key);
  attention.value = graft_heads_read (&work, 2, &dims.value);
  attention.mask = apply_mask;
  attention.mask_data = &mask;
  attention.captured = graft_workspace_output (&work, 3, attention.dtype);
  attention.captured_stage = (GraftScoreStage) graft_op_int (ctx, "qk_matmul_output_mode", 0);
  graft_attention_use_cache (&work, &attention, PAST_KEY, mask.past);
  return graft_attend (&work, &attention) && graft_workspace_finish (&work);
}

static GraftDim
count_macs (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  return read_dims (ctx, &dims) ? graft_attention_count_macs (&dims) : graft_dim_unknown ();
}

static const GraftOp ops[] = {
  { "Attention", attention_rule, attention_kernel, .axes = GRAFT_AXES_ATTENTION,
    .cost = &(const GraftOpCost){ count_macs },
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_MASK },
                  { GRAFT_INPUT_CACHE, .per_sample = TRUE }, { GRAFT_INPUT_CACHE, .per_sample = TRUE },
                  { GRAFT_INPUT_LENGTH, .per_sample = TRUE, .table = 1, .axis = -2 }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_attention_family, "", ops);
