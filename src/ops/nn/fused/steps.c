/* ONNX Runtime's operators that do a few standard ones at once, or one under another name. */
#include "ops/compose.h"
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"

static const GraftInfo *
input (const GraftComposer *c, guint index)
{
  return graft_composer_input (c, index);
}

/* Fails unless input @index has the shape of input 0. */
static const GraftInfo *
input_alike (GraftComposer *c, guint index)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (c->ctx, 0, dims);

  if (rank >= 0)
    graft_expect_batched_shape (c->ctx, index, 0, rank, dims);
  return input (c, index);
}

static const GraftInfo *
as_in_opset_16 (GraftComposer *c)
{
  return graft_composer_call (c, &(GraftCall){ c->ctx->op->name, GRAFT_OWN_ATTRS (c),
                                               (const GraftInfo *const *) c->ctx->inputs, c->ctx->n_inputs,
                                               .opset = 16 });
}

static const GraftInfo *
bias_add (GraftComposer *c)
{
  return graft_compose (c, "Add", graft_compose (c, "Add", input (c, 0), input (c, 1)), input_alike (c, 2));
}

static const GraftInfo *
bias_split_gelu (GraftComposer *c)
{
  const GraftInfo *gate;
  const GraftInfo *values = graft_composer_call (
      c, &(GraftCall){ "Split", GRAFT_ATTRS (GRAFT_INT_ATTR ("axis", -1)),
                       GRAFT_ARGUMENTS (graft_compose (c, "Add", input (c, 0), input (c, 1))), .opset = 13,
                       .n_more_outputs = 1, .more_outputs = &gate });

  return graft_compose (c, "Mul", values, graft_compose (c, "Gelu", gate));
}

static const GraftInfo *
gemm_fast_gelu (GraftComposer *c)
{
  return graft_composer_call (
      c,
      &(GraftCall){ "FastGelu",
                    GRAFT_ARGUMENTS (graft_compose (c, "MatMul", input (c, 0), input (c, 1)), input (c, 2)),
                    .domain = GRAFT_MICROSOFT_DOMAIN });
}

static const GraftInfo *
gated_add (GraftComposer *c)
{
  if (input (c, 3) != NULL)
    graft_refuse_feature (c->ctx, graft_op_input_name (c->ctx, 3));
  return graft_compose (c, "Add", input (c, 0), graft_compose (c, "Mul", input_alike (c, 1), input (c, 2)));
}

static const GraftInfo *
scaled_silu (GraftComposer *c)
{
  const GraftInfo *scale = input (c, 1) != NULL
                               ? graft_composer_view (c, input (c, 1), 0, NULL)
                               : graft_composer_float (c, graft_op_float (c->ctx, "alpha", 1));

  return graft_compose (c, "Swish", graft_compose (c, "Mul", input (c, 0), scale));
}

/* The last axis is normalised in runs as long as the scale. */
static const GraftInfo *
gated_rms_norm (GraftComposer *c)
{
  static const char *const activations[] = { "silu", "swish", "sigmoid", NULL };
  const GraftInfo *values = input (c, 0), *runs;
  GraftDim length = graft_info_count (input (c, 1));
  int activation;

  if (!graft_read_choice (c->ctx, "activation", activations, &activation)
      || !graft_expect_multiple (c->ctx, 0, graft_op_input_dim (c->ctx, 0, -1), MAX (length.value, 1)))
    return graft_info_unknown ();
  runs = graft_composer_view (c, values,
                              GRAFT_DIMS (graft_dim_floor_div (graft_info_count (values), length), length));
  runs = graft_compose_with (c, "RMSNormalization", GRAFT_OWN_ATTRS (c), runs, input (c, 1));
  return graft_compose (
      c, "Mul",
      graft_composer_cast (c, graft_composer_view (c, runs, values->rank, values->dims), values->dtype),
      graft_compose (c, activation == 2 ? "Sigmoid" : "Swish", input_alike (c, 2)));
}

static gboolean
has_channels_last (const GraftComposer *c)
{
  return graft_op_int (c->ctx, "channels_last", 1) != 0;
}

static const GraftInfo *
normalize_groups (GraftComposer *c, const GraftInfo *image)
{
  GraftAttrs attrs = GRAFT_ATTRS (GRAFT_INT_ATTR ("num_groups", graft_op_int (c->ctx, "groups", 1)),
                                  GRAFT_FLOAT_ATTR ("epsilon", graft_op_float (c->ctx, "epsilon", 1e-5F)));
  gint64 activation = graft_op_int (c->ctx, "activation", 0);

  if (activation != 1)
    graft_require_default (c->ctx, "activation", 0);
  image = graft_compose_with (c, "GroupNormalization", attrs,
                              has_channels_last (c) ? graft_composer_move_axis (c, image, -1, 1) : image,
                              input (c, 1), input (c, 2));
  if (activation == 1)
    image = graft_compose (c, "Swish", image);
  return has_channels_last (c) ? graft_composer_move_axis (c, image, 1, -1) : image;
}

static const GraftInfo *
group_norm (GraftComposer *c)
{
  return normalize_groups (c, input (c, 0));
}

static const GraftInfo *
skip_group_norm (GraftComposer *c)
{
  const GraftInfo *skip = input (c, 3), *sum;
  GraftDim one = graft_dim_int (1);

  if (!graft_require_default (c->ctx, "channels_last", 1) || !graft_op_require_rank (c->ctx, 0, 4, 4))
    return graft_info_unknown ();
  if (skip->rank == 2)
    skip = graft_composer_view (c, skip, GRAFT_DIMS (skip->dims[0], one, one, skip->dims[1]));
  sum = graft_composer_add (c, graft_compose (c, "Add", input (c, 0), skip), input (c, 4));
  graft_composer_set_output (c, 1, sum);
  return normalize_groups (c, sum);
}

static const GraftOp ops[] = {
  { "GridSample", GRAFT_COMPOSED (as_in_opset_16), .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE) },
  { "Trilu", GRAFT_COMPOSED (as_in_opset_16), .axes = GRAFT_AXES_BUT_LAST_TWO,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_OFFSETS }) },
  { "BiasAdd", GRAFT_COMPOSED (bias_add), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }, GRAFT_EACH_SAMPLE) },
  { "BiasSplitGelu", GRAFT_COMPOSED (bias_split_gelu), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }) },
  { "GemmFastGelu", GRAFT_COMPOSED (gemm_fast_gelu), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_MATMUL,
    .cost = &graft_product_cost, GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
  { "GatedAdd", GRAFT_COMPOSED (gated_add), .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE) },
  { "ScaledSiLU", GRAFT_COMPOSED (scaled_silu), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SETTING }) },
  { "GatedRMSNorm", GRAFT_COMPOSED (gated_rms_norm), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([2] = GRAFT_EACH_SAMPLE) },
  { "GroupNorm", GRAFT_COMPOSED (group_norm), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_BIAS }) },
  { "SkipGroupNorm", GRAFT_COMPOSED (skip_group_norm), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_BIAS }, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_fused_steps_family, GRAFT_MICROSOFT_DOMAIN, ops);
