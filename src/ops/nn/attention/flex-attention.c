/* FlexAttention: attention whose scores and weights pass through graphs of the model's own. */
#include "ops/compose.h"
#include "ops/cost.h"
#include "ops/movement/body.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"

#include <math.h>

static gboolean
read_dims (GraftOpContext *ctx, GraftAttentionDims *dims)
{
  for (guint i = 0; i < 3; i++)
    if (!graft_op_require_rank (ctx, i, 4, 4))
      return FALSE;
  return graft_expect_attention (ctx, 0, 0, ctx->n_inputs, dims);
}

/* The rule of a run leaves the graph out, since it has no data to give it. */
static const GraftInfo *
modify (GraftComposer *c, const char *name, const GraftInfo *scores)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_autoptr (GPtrArray) outputs = NULL;
  const GraftGraph *body;
  const GraftInfo *result;

  if (graft_op_attr (c->ctx, name) == NULL || c->ctx->error != NULL || (c->ctx->running && !c->computes)
      || (body = graft_body_get (c->ctx, name, 1, 1)) == NULL)
    return scores;
  g_ptr_array_add (inputs, graft_info_ref (scores));
  outputs = graft_body_run (c->ctx, body, inputs);
  if (outputs == NULL || !c->computes)
    return scores;
  result = outputs->pdata[0];
  if (!graft_info_same_type (result, scores))
    graft_op_fail (c->ctx, GRAFT_ERROR_SHAPE, _ ("The graph “%s” must keep the type and shape of its input"),
                   name);
  return graft_composer_keep (c, result);
}

/* Query heads that share a key head are multiplied as one tall matrix. */
static const GraftInfo *
multiply_heads (GraftComposer *c, const GraftAttentionDims *dims, const GraftInfo *left,
                const GraftInfo *right, GraftDim depth, GraftDim columns)
{
  const GraftHeadDims *query = &dims->query;
  GraftDim rows = graft_dim_mul (graft_dim_floor_div (query->heads, dims->key.heads), query->tokens);
  const GraftInfo *tall =
      graft_composer_view (c, left, GRAFT_DIMS (query->batch, dims->key.heads, rows, depth));

  return graft_composer_view (c,
                              graft_compose (c, "MatMul", tall, graft_composer_cast (c, right, left->dtype)),
                              GRAFT_DIMS (query->batch, query->heads, query->tokens, columns));
}

static const GraftInfo *
flex_attention (GraftComposer *c)
{
  GraftDType dtype = graft_op_input_dtype (c->ctx, 0),
             wide = dtype == GRAFT_DTYPE_UNKNOWN ? dtype : graft_real_dtype (c->ctx);
  GraftDType precision = wide;
  GraftAttentionDims dims;
  const GraftInfo *scores;
  float scale;

  if (!read_dims (c->ctx, &dims) || !graft_op_read_dtype (c->ctx, "softmax_precision", &precision))
    return graft_info_unknown ();
  scale = graft_op_float (c->ctx, "scale", 1 / sqrtf ((float) dims.key.size.value));
  scores = multiply_heads (c, &dims, graft_composer_cast (c, graft_composer_input (c, 0), wide),
                           graft_composer_move_axis (c, graft_composer_input (c, 1), 2, 3), dims.key.size,
                           dims.total);
  scores =
      graft_composer_cast (c, graft_compose (c, "Mul", scores, graft_composer_float (c, scale)), precision);
  scores = modify (c, "prob_mod", graft_compose (c, "Softmax", modify (c, "score_mod", scores)));
  return graft_composer_cast (c,
                              multiply_heads (c, &dims, graft_composer_cast (c, scores, wide),
                                              graft_composer_input (c, 2), dims.total, dims.value.size),
                              dtype);
}

static GraftDim
count_macs (GraftOpContext *ctx)
{
  GraftAttentionDims dims;

  return read_dims (ctx, &dims) ? graft_attention_count_macs (&dims) : graft_dim_unknown ();
}

static const GraftOp ops[] = {
  { "FlexAttention", GRAFT_COMPOSED (flex_attention), .axes = GRAFT_AXES_MIXED,
    .cost = &(const GraftOpCost){ count_macs } },
};

GRAFT_DEFINE_OP_FAMILY (graft_flex_attention_family, "ai.onnx.preview", ops);
