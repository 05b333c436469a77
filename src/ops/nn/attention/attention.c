/* ONNX's own Attention. */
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
  gboolean is_boolean, causal;
  gint64 width; /* the keys after these are hidden */
  gint64 past;
  const gint64 *key_counts; /* nullable */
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
  gint64 stage = graft_op_int (ctx, "qk_matmul_output_mode", 0);
  GraftAttentionDims dims;

  if (stage < GRAFT_SCORES_SCALED || stage > GRAFT_SCORES_NORMALIZED)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute qk_matmul_output_mode must be from 0 to 3"));
  return read_dims (ctx, &dims)
         && graft_expect_scores (ctx, MASK, &dims.query,
                                 graft_dim_less (dims.total, width) == GRAFT_YES ? dims.total : width)
         && graft_expect_batched_shape (ctx, KEY_COUNTS, 0, 1, &dims.query.batch)
         && graft_set_attention_shapes (ctx, &dims, graft_op_input_rank (ctx, 0));
}

static void
apply_mask (const GraftAttention *attention, const GraftScoreRow *row)
{
  const Mask *mask = attention->mask_data;
  const float *values =
      mask->values.data != NULL ? graft_heads_at (&mask->values, row->sample, row->head, row->query) : NULL;
  gint64 end = mask->causal ? MIN (mask->width, mask->past + row->query + 1) : mask->width;

  for (gint64 key = 0; values != NULL && key < mask->width; key++)
    row->scores[key] += !mask->is_boolean ? values[key] : values[key] != 0 ? 0 : -INFINITY;
  graft_attention_limit (attention, row, 0,
                         mask->key_counts != NULL ? MIN (end, mask->key_counts[row->sample]) : end);
}

static gboolean
attention_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *given = graft_op_tensor (ctx, MASK);
  GraftAttentionDims dims;
  GraftAttention attention;
  Mask mask;

  if (!read_dims (ctx, &dims) || !graft_refuse_float64 (ctx, 2))
    return FALSE;
  attention = graft_attention_start (&work, &dims);
  mask = (Mask){
    .values = graft_heads_read_scores (&work, MASK),
    .is_boolean = graft_op_input_dtype (ctx, MASK) == GRAFT_DTYPE_BOOL,
    .causal = graft_op_int (ctx, "is_causal", 0) != 0,
    .width = given != NULL ? given->shape[given->rank - 1] : attention.keys,
    .past = dims.past.value,
    .key_counts = graft_workspace_input (&work, KEY_COUNTS, GRAFT_DTYPE_INT64),
  };
  attention.query = graft_heads_read (&work, 0, &dims.query);
  attention.key = graft_heads_read (&work, 1, &dims.key);
  attention.value = graft_heads_read (&work, 2, &dims.value);
  attention.mask = apply_mask;
  attention.mask_data = &mask;
  attention.captured = graft_workspace_output (&work, 3, GRAFT_DTYPE_FLOAT32);
  attention.captured_stage = (int) graft_op_int (ctx, "qk_matmul_output_mode", 0);
  graft_attention_use_cache (&work, &attention, PAST_KEY, mask.past);
  return graft_attend (&work, &attention) && graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "Attention", attention_rule, attention_kernel },
};

GRAFT_DEFINE_OP_FAMILY (graft_attention_family, "", ops);
