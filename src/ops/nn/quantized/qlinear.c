/* ONNX Runtime's operators on 8-bit numbers that are a float operator between two changes of scale. */
#include "ops/nn/families.h"
#include "ops/nn/quantized/steps.h"

/* The scale and the zero point follow the data. */
static const GraftInfo *
read_operand (GraftComposer *c, guint index)
{
  return graft_composer_dequantize (c, index, index + 1, index + 2);
}

static const GraftInfo *
write_result (GraftComposer *c, const GraftInfo *value, guint scale, guint like)
{
  return graft_composer_quantize (c, value, scale, graft_op_input_dtype (c->ctx, like));
}

static const GraftInfo *
unary (GraftComposer *c)
{
  gboolean channels_last = graft_op_int (c->ctx, "channels_last", 0) != 0;
  const GraftInfo *value = read_operand (c, 0);

  if (channels_last)
    value = graft_composer_move_axis (c, value, -1, 1);
  value = graft_compose_with (c, c->data, GRAFT_OWN_ATTRS (c), value);
  return write_result (c, channels_last ? graft_composer_move_axis (c, value, 1, -1) : value, 3, 0);
}

/* ONNX Runtime rounds down the number of steps that a share of 1 has. */
static const GraftInfo *
softmax (GraftComposer *c)
{
  GraftCall call = {
    "Softmax",
    GRAFT_ATTRS (GRAFT_INT_ATTR ("axis", graft_op_int (c->ctx, "axis", -1))),
    GRAFT_ARGUMENTS (read_operand (c, 0)),
    .opset = graft_op_int (c->ctx, "opset", 13) < 13 ? 12 : 13,
  };
  const GraftInfo *steps =
      graft_compose (c, "Floor", graft_compose (c, "Reciprocal", graft_composer_input (c, 3)));

  return graft_compose (
      c, "QuantizeLinear",
      graft_compose (c, "Mul", graft_composer_call (c, &call), graft_composer_view (c, steps, 0, NULL)),
      graft_composer_float (c, 1), graft_composer_view (c, graft_composer_input (c, 4), 0, NULL));
}

static const GraftInfo *
binary (GraftComposer *c)
{
  return write_result (c, graft_compose (c, c->data, read_operand (c, 0), read_operand (c, 3)), 6, 0);
}

static const GraftInfo *
where (GraftComposer *c)
{
  return write_result (
      c, graft_compose (c, "Where", graft_composer_input (c, 0), read_operand (c, 1), read_operand (c, 4)), 7,
      1);
}

static const GraftInfo *
concat (GraftComposer *c)
{
  guint count = (c->ctx->n_inputs - 2) / 3;
  g_autofree const GraftInfo **parts = g_new (const GraftInfo *, count);
  gboolean complete = count > 0 && c->ctx->n_inputs == 2 + 3 * count;

  for (guint i = 0; i < count; i++)
    {
      parts[i] = read_operand (c, 2 + 3 * i);
      complete &= parts[i] != NULL;
    }
  if (!complete)
    {
      graft_op_fail (c->ctx, GRAFT_ERROR_ARITY, _ ("Each part needs its data, a scale and a zero point"));
      return graft_info_unknown ();
    }
  return write_result (
      c, graft_composer_call (c, &(GraftCall){ "Concat", GRAFT_OWN_ATTRS (c), parts, count }), 0, 1);
}

#define UNARY_INPUTS .flags = GRAFT_OP_STEPS, GRAFT_INPUTS ([1] = GRAFT_SCALE_AND_ZERO, GRAFT_SCALE_AND_ZERO)
#define BINARY_INPUTS                                                                                        \
  .flags = GRAFT_OP_STEPS,                                                                                   \
  GRAFT_INPUTS ([1] = GRAFT_SCALE_AND_ZERO, [4] = GRAFT_SCALE_AND_ZERO, GRAFT_SCALE_AND_ZERO)

static const GraftOp ops[] = {
  { "QLinearSigmoid", GRAFT_COMPOSED (unary, "Sigmoid"), .axes = GRAFT_AXES_POINTWISE, UNARY_INPUTS },
  { "QLinearLeakyRelu", GRAFT_COMPOSED (unary, "LeakyRelu"), .axes = GRAFT_AXES_POINTWISE, UNARY_INPUTS },
  { "QLinearAveragePool", GRAFT_COMPOSED (unary, "AveragePool"), .axes = GRAFT_AXES_LEADING, UNARY_INPUTS },
  { "QLinearGlobalAveragePool", GRAFT_COMPOSED (unary, "GlobalAveragePool"), .axes = GRAFT_AXES_LEADING,
    UNARY_INPUTS },
  { "QLinearReduceMean", GRAFT_COMPOSED (unary, "ReduceMean"), .axes = GRAFT_AXES_REDUCE, UNARY_INPUTS },
  { "QLinearSoftmax", GRAFT_COMPOSED (softmax), .axes = GRAFT_AXES_SOFTMAX, UNARY_INPUTS },
  { "QLinearAdd", GRAFT_COMPOSED (binary, "Add"), .axes = GRAFT_AXES_BROADCAST, BINARY_INPUTS },
  { "QLinearMul", GRAFT_COMPOSED (binary, "Mul"), .axes = GRAFT_AXES_BROADCAST, BINARY_INPUTS },
  { "QLinearWhere", GRAFT_COMPOSED (where), GRAFT_OP_STEPS, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ({ GRAFT_INPUT_MASK }, [2] = GRAFT_SCALE_AND_ZERO, [5] = GRAFT_SCALE_AND_ZERO,
                  GRAFT_SCALE_AND_ZERO) },
  { "QLinearConcat", GRAFT_COMPOSED (concat), GRAFT_OP_STEPS, .axes = GRAFT_AXES_CONCAT,
    GRAFT_INPUTS (GRAFT_SCALE_AND_ZERO, [3] = GRAFT_SCALE_AND_ZERO), .n_repeated = 3 },
};

GRAFT_DEFINE_OP_FAMILY (graft_qlinear_family, GRAFT_MICROSOFT_DOMAIN, ops);
