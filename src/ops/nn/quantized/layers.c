/* ONNX Runtime's layers with 8-bit weights. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/steps.h"
#include "ops/nn/recurrent.h"

static const GraftInfo *
input (const GraftComposer *c, guint index)
{
  return graft_composer_input (c, index);
}

/* Exact @sums as floats. A vector of scales lies along the rows of the left factor, or the right one's
 * columns. */
static const GraftInfo *
scale_sums (GraftComposer *c, const GraftInfo *sums, const GraftInfo *left_scale,
            const GraftInfo *right_scale)
{
  const GraftInfo *scale = graft_compose (c, "Mul", left_scale, right_scale);

  if (graft_dim_is (graft_info_count (scale), 1))
    scale = graft_composer_view (c, scale, 0, NULL);
  return graft_compose (c, "Mul", graft_composer_cast (c, sums, GRAFT_DTYPE_FLOAT32), scale);
}

static const GraftInfo *
read_factor (GraftComposer *c, guint index, const char *transposed)
{
  graft_op_require_rank (c->ctx, index, 2, 2);
  return graft_op_int (c->ctx, transposed, 0) != 0 ? graft_composer_move_axis (c, input (c, index), 0, 1)
                                                   : input (c, index);
}

static const GraftInfo *
gemm (GraftComposer *c)
{
  enum
  {
    LEFT,
    LEFT_SCALE,
    LEFT_ZERO,
    RIGHT,
    RIGHT_SCALE,
    RIGHT_ZERO,
    BIAS,
    OUT_SCALE,
    OUT_ZERO
  };
  const GraftInfo *alpha = graft_composer_float (c, graft_op_float (c->ctx, "alpha", 1));
  const GraftInfo *left = read_factor (c, LEFT, "transA"), *right = read_factor (c, RIGHT, "transB");
  const GraftInfo *sums =
      graft_compose (c, "MatMulInteger", left, right, input (c, LEFT_ZERO), input (c, RIGHT_ZERO));
  const GraftInfo *result;

  if ((input (c, OUT_SCALE) == NULL) != (input (c, OUT_ZERO) == NULL))
    graft_expect_input (c->ctx, input (c, OUT_SCALE) == NULL ? OUT_SCALE : OUT_ZERO);
  graft_expect_count (c->ctx, LEFT_SCALE, graft_dim_int (1));
  result = scale_sums (c, graft_composer_add (c, sums, input (c, BIAS)),
                       graft_compose (c, "Mul", input (c, LEFT_SCALE), alpha), input (c, RIGHT_SCALE));
  if (input (c, OUT_SCALE) == NULL)
    return result;
  return graft_composer_quantize (c, result, OUT_SCALE, graft_op_input_dtype (c->ctx, OUT_ZERO));
}

static const GraftInfo *
integer_to_float (GraftComposer *c)
{
  enum
  {
    LEFT,
    RIGHT,
    LEFT_SCALE,
    RIGHT_SCALE,
    LEFT_ZERO,
    RIGHT_ZERO,
    BIAS
  };
  const GraftInfo *sums = graft_compose (c, "MatMulInteger", input (c, LEFT), input (c, RIGHT),
                                         input (c, LEFT_ZERO), input (c, RIGHT_ZERO));
  const GraftInfo *result = scale_sums (c, sums, input (c, LEFT_SCALE), input (c, RIGHT_SCALE));

  return graft_composer_cast (c, graft_composer_add (c, result, input (c, BIAS)),
                              graft_op_input_dtype (c->ctx, LEFT_SCALE));
}

static const GraftInfo *
dynamic_matmul (GraftComposer *c)
{
  enum
  {
    LEFT,
    RIGHT,
    RIGHT_SCALE,
    RIGHT_ZERO,
    BIAS
  };
  const GraftInfo *scale_and_zero[2];
  const GraftInfo *left =
      graft_composer_call (c, &(GraftCall){ "DynamicQuantizeLinear", GRAFT_ARGUMENTS (input (c, LEFT)),
                                            .n_more_outputs = 2, .more_outputs = scale_and_zero });
  const GraftInfo *sums =
      graft_compose (c, "MatMulInteger", left, input (c, RIGHT), scale_and_zero[1], input (c, RIGHT_ZERO));

  return graft_composer_add (c, scale_sums (c, sums, scale_and_zero[0], input (c, RIGHT_SCALE)),
                             input (c, BIAS));
}

static const GraftInfo *
wide_matmul (GraftComposer *c)
{
  gboolean is_unsigned =
      graft_dtype_is_unsigned (input (c, 0)->dtype) && graft_dtype_is_unsigned (input (c, 1)->dtype);
  GraftDType dtype = is_unsigned ? GRAFT_DTYPE_UINT32 : GRAFT_DTYPE_INT32;

  return graft_compose (c, "MatMul", graft_composer_cast (c, input (c, 0), dtype),
                        graft_composer_cast (c, input (c, 1), dtype));
}

/* Gives the node's outputs from an operator of the same domain, with the node's own attributes. */
static const GraftInfo *
finish_with (GraftComposer *c, GraftCall call)
{
  const GraftInfo *more[2], *result;

  call.attrs = GRAFT_OWN_ATTRS (c);
  call.more_outputs = more;
  call.n_more_outputs = graft_op_wants_output (c->ctx, 2) ? 2 : graft_op_wants_output (c->ctx, 1);
  result = graft_composer_call (c, &call);
  for (guint i = 0; i < call.n_more_outputs; i++)
    graft_composer_set_output (c, i + 1, more[i]);
  return result;
}

static const GraftInfo *
attention (GraftComposer *c)
{
  enum
  {
    DATA,
    WEIGHTS,
    BIAS,
    DATA_SCALE,
    WEIGHT_SCALE,
    MASK,
    DATA_ZERO,
    WEIGHT_ZERO,
    PAST
  };

  return finish_with (
      c, (GraftCall){ "Attention", .domain = GRAFT_MICROSOFT_DOMAIN,
                      GRAFT_ARGUMENTS (graft_composer_dequantize (c, DATA, DATA_SCALE, DATA_ZERO),
                                       graft_composer_dequantize (c, WEIGHTS, WEIGHT_SCALE, WEIGHT_ZERO),
                                       input (c, BIAS), input (c, MASK), input (c, PAST)) });
}

static const GraftInfo *
embed_norm (GraftComposer *c)
{
  enum
  {
    FIRST_TABLE = 2,
    MASK = 7,
    FIRST_SCALE,
    FIRST_ZERO = 13
  };
  const GraftInfo *inputs[] = { input (c, 0), input (c, 1), [MASK] = input (c, MASK) };

  for (guint i = 0; i < MASK - FIRST_TABLE; i++)
    inputs[FIRST_TABLE + i] = graft_composer_dequantize (c, FIRST_TABLE + i, FIRST_SCALE + i, FIRST_ZERO + i);
  return finish_with (c, (GraftCall){ "EmbedLayerNormalization", .inputs = inputs, G_N_ELEMENTS (inputs),
                                      GRAFT_MICROSOFT_DOMAIN });
}

/* The weights are stored transposed, with a scale for each direction or for each of its gates. */
static const GraftInfo *
read_lstm_weights (GraftComposer *c, guint index, guint scale)
{
  const GraftInfo *parameters[2], *centred;

  graft_op_require_rank (c->ctx, index, 3, 3);
  for (guint i = 0; i < 2; i++)
    {
      GraftDim each = graft_op_input_rank (c->ctx, scale + i) == 1
                          ? graft_dim_int (1)
                          : graft_op_input_dim (c->ctx, scale + i, 1);

      parameters[i] =
          graft_composer_view (c, graft_composer_cast (c, input (c, scale + i), GRAFT_DTYPE_FLOAT32),
                               GRAFT_DIMS (graft_op_input_dim (c->ctx, index, 0), graft_dim_int (1), each));
    }
  centred =
      graft_compose (c, "Sub", graft_composer_cast (c, input (c, index), GRAFT_DTYPE_FLOAT32), parameters[1]);
  return graft_composer_move_axis (c, graft_compose (c, "Mul", centred, parameters[0]), 1, 2);
}

static const GraftInfo *
dynamic_lstm (GraftComposer *c)
{
  const GraftInfo *inputs[8];

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++)
    inputs[i] = i == 1 || i == 2 ? read_lstm_weights (c, i, 6 + 2 * i) : input (c, i);
  return finish_with (
      c, (GraftCall){ "LSTM", .inputs = inputs, G_N_ELEMENTS (inputs), .op = &graft_quantizing_lstm });
}

static const GraftOp ops[] = {
  { "QGemm", GRAFT_COMPOSED (gemm), GRAFT_OP_STEPS, .axes = GRAFT_AXES_GEMM, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = GRAFT_SCALE_AND_ZERO, { GRAFT_INPUT_WEIGHTS }, GRAFT_SCALE_AND_ZERO,
                  { GRAFT_INPUT_BIAS }, GRAFT_SCALE_AND_ZERO) },
  { "MatMulIntegerToFloat", GRAFT_COMPOSED (integer_to_float), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_MATMUL,
    .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_SCALE }, GRAFT_SCALE_AND_ZERO,
                  { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_BIAS }) },
  { "DynamicQuantizeMatMul", GRAFT_COMPOSED (dynamic_matmul), GRAFT_OP_STEPS | GRAFT_OP_SHARES_RANGE,
    .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, GRAFT_SCALE_AND_ZERO, { GRAFT_INPUT_BIAS }) },
  { "MatMulInteger16", GRAFT_COMPOSED (wide_matmul), .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }) },
  { "QAttention", GRAFT_COMPOSED (attention), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_ATTENTION,
    .cost = &graft_projecting_attention_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }, { GRAFT_INPUT_SCALE },
                  { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_MASK, .per_sample = TRUE }, { GRAFT_INPUT_ZERO_POINT },
                  { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_CACHE }) },
  { "QEmbedLayerNormalization", GRAFT_COMPOSED (embed_norm), .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS (
        { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = 2 },
        { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = 4 }, [7] = { GRAFT_INPUT_MASK, .per_sample = TRUE },
        { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_SCALE },
        GRAFT_SCALE_AND_ZERO),
    .n_repeated = 1 },
  { "DynamicQuantizeLSTM", GRAFT_COMPOSED (dynamic_lstm), GRAFT_OP_STEPS | GRAFT_OP_SHARES_RANGE,
    .axes = GRAFT_AXES_RECURRENT, .cost = &graft_recurrent_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_LENGTH }, { GRAFT_INPUT_CACHE },
                  { GRAFT_INPUT_CACHE }, [8] = GRAFT_SCALE_AND_ZERO, GRAFT_SCALE_AND_ZERO) },
};

GRAFT_DEFINE_OP_FAMILY (graft_quantized_layer_family, GRAFT_MICROSOFT_DOMAIN, ops);
