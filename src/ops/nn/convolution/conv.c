/* Conv, and ONNX Runtime's form of it with an addition and an activation. */
#include "ops/cost.h"
#include "ops/nn/activation.h"
#include "ops/nn/convolution/convolve.h"
#include "ops/nn/families.h"
#include "ops/nn/fusion.h"

static gboolean
conv_rule (GraftOpContext *ctx)
{
  return graft_convolution_rule (ctx, 1, 2, graft_op_input_dtype (ctx, 0));
}

static gboolean
read_operands (GraftWorkspace *work, GraftConvolution *conv)
{
  if (!graft_convolution_init (work->ctx, 1, graft_real_dtype (work->ctx), conv))
    return FALSE;
  conv->image = graft_workspace_input (work, 0, conv->dtype);
  conv->weights = graft_workspace_input (work, 1, conv->dtype);
  conv->bias = graft_workspace_input (work, 2, conv->dtype);
  conv->out = graft_workspace_output (work, 0, conv->dtype);
  conv->cache = graft_op_get_cache (work->ctx, 1);
  return !graft_workspace_failed (work);
}

static gboolean
conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftConvolution conv;

  if (!read_operands (&work, &conv))
    return FALSE;
  conv.epilogue = graft_fusion_absorb (ctx, work.outputs[0], FALSE);
  return graft_convolve (&work, &conv) && graft_workspace_finish (&work);
}

static gboolean
read_activation (GraftOpContext *ctx, GraftActivation *activation)
{
  guint given;
  const float *parameters = graft_op_floats (ctx, "activation_params", &given);
  int needed;

  if (!graft_activation_find (ctx, graft_op_string (ctx, "activation", "Clip"), activation, &needed))
    return FALSE;
  if (graft_op_attr (ctx, "activation") == NULL || needed == 0)
    return TRUE;
  if (given != (guint) needed)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute activation_params must have a length of %d"), needed);
  activation->alpha = parameters[0];
  activation->beta = parameters[given - 1];
  return TRUE;
}

static gboolean
fused_conv_rule (GraftOpContext *ctx)
{
  GraftActivation activation;
  GraftDim dims[GRAFT_MAX_RANK];
  const GraftInfo *result;

  if (!read_activation (ctx, &activation) || !conv_rule (ctx))
    return FALSE;
  result = ctx->outputs[0];
  for (int axis = 0; axis < result->rank; axis++)
    dims[axis] = result->dims[axis];
  return result->rank < 0 || graft_expect_batched_shape (ctx, 3, 0, result->rank, dims);
}

static gboolean
fused_conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftActivation activation;
  GraftConvolution conv;

  if (!graft_refuse_float64 (ctx, 0) || !read_activation (ctx, &activation) || !read_operands (&work, &conv))
    return FALSE;
  conv.epilogue.addend = graft_workspace_input (&work, 3, conv.dtype);
  if (!graft_convolve (&work, &conv))
    return FALSE;
  graft_activation_apply (&activation, conv.dtype, conv.out, work.outputs[0]->count);
  return graft_workspace_finish (&work);
}

static const GraftOp standard_ops[] = {
  { "Conv", conv_rule, conv_kernel, .axes = GRAFT_AXES_LEADING, .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
};

static const GraftOp microsoft_ops[] = {
  { "FusedConv", fused_conv_rule, fused_conv_kernel, .axes = GRAFT_AXES_LEADING, .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }, GRAFT_EACH_SAMPLE) },
};

GRAFT_DEFINE_OP_FAMILY (graft_conv_family, "", standard_ops);
GRAFT_DEFINE_OP_FAMILY (graft_fused_conv_family, GRAFT_MICROSOFT_DOMAIN, microsoft_ops);
