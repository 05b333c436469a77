/* Activation functions, Clip and PRelu. */
#include "ops/compose.h"
#include "ops/elementwise/kernels.h"
#include "ops/families.h"
#include "ops/nn/expect.h"
#include "ops/operands.h"

FLOAT_KERNELS (relu, AT_LEAST (x, 0))
DEFINE_KERNEL (relu_i64, gint64, gint64, MAX (x, 0))
FLOAT_KERNELS (leaky_relu, x < 0 ? x * alpha : x)
FLOAT_KERNELS (thresholded_relu, x > alpha ? x : 0)
FLOAT_KERNELS (elu, x < 0 ? (EXP (x) - 1) * alpha : x)
FLOAT_KERNELS (selu, (x < 0 ? (EXP (x) - 1) * alpha : x) * beta)
FLOAT_KERNELS (celu, x < 0 ? (EXP (x / alpha) - 1) * alpha : x)
FLOAT_KERNELS (sigmoid, SIGMOID (x))
FLOAT_KERNELS (hard_sigmoid, BETWEEN (beta + x * alpha, 0, 1))
FLOAT_KERNELS (hard_swish, BETWEEN (beta + x * alpha, 0, 1) * x)
FLOAT_KERNELS (swish, SIGMOID ((x) * (alpha)) * x)
FLOAT_KERNELS (softplus, SOFTPLUS (x))
FLOAT_KERNELS (softsign, x / (1 + fabs (x)))
FLOAT_KERNELS (shrink, (x < -alpha) ? x + beta : x > alpha ? x - beta : 0)
FAST_KERNEL (mish_f32, float, float, graft_tanhf (graft_softplusf (x)) * x)
DEFINE_KERNEL (mish_f64, double, double, tanh (SOFTPLUS (x)) * x)
FAST_KERNEL (gelu_f32, float, float, graft_geluf (x))
DEFINE_KERNEL (gelu_f64, double, double, 0.5 * x * erfc (-x * M_SQRT1_2))
FAST_KERNEL (gelu_tanh_f32, float, float, graft_gelu_tanhf (x))
DEFINE_KERNEL (gelu_tanh_f64, double, double,
               0.5 * x * (1 + tanh (sqrt (M_2_PI) * (x + 0.044715 * x * x * x))))
FLOAT_KERNELS (clip, BETWEEN (x, y, z))
INTEGER_KERNELS (clip, BETWEEN (x, y, z))
FLOAT_KERNELS (prelu, x < 0 ? x * y : x)
DEFINE_KERNEL (prelu_i64, gint64, guint64, x < 0 ? (guint64) x * y : (guint64) x)
DEFINE_KERNEL (prelu_u64, guint64, guint64, x)

static gboolean
run_gelu (GraftOpContext *ctx)
{
  if (g_str_equal (graft_op_string (ctx, "approximate", "none"), "tanh"))
    return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (gelu_tanh)));
  return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (gelu)));
}

/* The first input, through the activation that the row names, times the second. */
static const GraftInfo *
gated_unit (GraftComposer *c)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (c->ctx, 0, dims);

  if (rank >= 0)
    graft_expect_batched_shape (c->ctx, 1, 0, rank, dims);
  return graft_compose (c, "Mul",
                        graft_compose_with (c, c->data, GRAFT_OWN_ATTRS (c), graft_composer_input (c, 0)),
                        graft_composer_input (c, 1));
}

static gboolean
shape_clip (GraftOpContext *ctx)
{
  return graft_op_require_single (ctx, 1) && graft_op_require_single (ctx, 2)
         && graft_op_shape_like_input (ctx);
}

/* Returns: (transfer full): a scalar for input @index, the attribute that older opsets have for it, or no
 * bound */
static GraftTensor *
dup_bound (GraftOpContext *ctx, guint index, const char *name)
{
  const GraftTensor *given = graft_op_tensor (ctx, index);
  GraftDType dtype = graft_map_compute_dtype (graft_op_tensor (ctx, 0)->dtype);
  double extreme = dtype == GRAFT_DTYPE_FLOAT64 ? G_MAXDOUBLE : G_MAXFLOAT;
  GraftTensor *bound;

  if (given != NULL)
    return graft_tensor_new_view (given, 0, 0, NULL);

  if (index == 1)
    extreme = dtype == GRAFT_DTYPE_UINT64 ? 0 : -extreme;
  bound = graft_tensor_new_from_data (dtype, 0, NULL, &(gint64){ 0 });
  graft_tensor_set_double (bound, 0,
                           graft_op_attr (ctx, name) != NULL ? graft_op_float (ctx, name, 0) : extreme);
  return bound;
}

static gboolean
run_clip (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) least = dup_bound (ctx, 1, "min");
  g_autoptr (GraftTensor) most = dup_bound (ctx, 2, "max");
  const GraftTensor *inputs[] = { graft_op_tensor (ctx, 0), least, most };

  return graft_map_apply (ctx, ctx->op->data, inputs, graft_op_output (ctx, 0));
}

/* The slope broadcasts to the data, but not the other way. */
static gboolean
shape_prelu (GraftOpContext *ctx)
{
  const GraftInfo *data = graft_op_input (ctx, 0);
  const GraftInfo *slope = graft_op_input (ctx, 1);
  gboolean fits = data->rank < 0 || slope->rank <= data->rank;

  if (ctx->opset < 7 && !graft_dim_is (graft_info_count (slope), 1) && slope->rank == 1 && data->rank != 2)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                          _ ("Graft cannot apply a slope by channel as opsets before 7 did. "
                             "Export the model again with a newer opset."));

  for (int i = 1; fits && data->rank >= 0 && i <= slope->rank; i++)
    {
      GraftDim size = data->dims[data->rank - i];
      GraftDim other = slope->dims[slope->rank - i];

      fits = !graft_dim_is_int (other) || other.value == 1 || graft_op_unify_dim (ctx, &size, other, 1);
    }
  if (!fits)
    {
      g_autofree char *slope_text = graft_info_shape_to_string (slope);
      g_autofree char *data_text = graft_info_shape_to_string (data);

      return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                  _ ("A slope of shape %s does not broadcast to data of shape %s. "
                                     "Reshape the slope so that its last axes match."),
                                  slope_text, data_text);
    }
  return graft_op_shape_like_input (ctx);
}

static const GraftOp ops[] = {
  { "Relu", GRAFT_UNARY (FLOATS (relu), .i64 = relu_i64) },
  { "LeakyRelu", GRAFT_UNARY (FLOATS (leaky_relu), .attrs = { { "alpha", 0.01F } }) },
  { "ThresholdedRelu", GRAFT_UNARY (FLOATS (thresholded_relu), .attrs = { { "alpha", 1 } }),
    .flags = GRAFT_OP_STEPS },
  { "Elu", GRAFT_UNARY (FLOATS (elu), .attrs = { { "alpha", 1 } }) },
  { "Selu", GRAFT_UNARY (FLOATS (selu), .attrs = { { "alpha", 1.67326324F }, { "gamma", 1.05070099F } }) },
  { "Celu", GRAFT_UNARY (FLOATS (celu), .attrs = { { "alpha", 1 } }) },
  { "Sigmoid", GRAFT_UNARY (FLOATS (sigmoid)) },
  { "HardSigmoid", GRAFT_UNARY (FLOATS (hard_sigmoid), .attrs = { { "alpha", 0.2F }, { "beta", 0.5 } }) },
  { "HardSwish", GRAFT_UNARY (FLOATS (hard_swish), .attrs = { { NULL, 1.0 / 6 }, { NULL, 0.5 } }) },
  { "Swish", GRAFT_UNARY (FLOATS (swish), .attrs = { { "alpha", 1 } }) },
  { "Softplus", GRAFT_UNARY (FLOATS (softplus)) },
  { "Softsign", GRAFT_UNARY (FLOATS (softsign)) },
  { "Mish", GRAFT_UNARY (FLOATS (mish)) },
  { "Shrink", GRAFT_UNARY (FLOATS (shrink), .attrs = { { "lambd", 0.5 }, { "bias", 0 } }),
    .flags = GRAFT_OP_STEPS },
  { "Gelu", graft_op_shape_like_input, run_gelu, .axes = GRAFT_AXES_POINTWISE },
  { "Clip", shape_clip, run_clip, GRAFT_MAP_OP (FLOATS (clip), INTEGERS (clip)), .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_SETTING }, { GRAFT_INPUT_SETTING }) },
  { "PRelu", shape_prelu, graft_map_kernel, GRAFT_MAP_OP (FLOATS (prelu), INTEGERS (prelu)),
    .axes = GRAFT_AXES_BROADCAST },
  { "SwiGLU", GRAFT_COMPOSED (gated_unit, "Swish"), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_BROADCAST },
  { "GeGLU", GRAFT_COMPOSED (gated_unit, "Gelu"), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_BROADCAST },
};

GRAFT_DEFINE_OP_FAMILY (graft_activation_ops, "", ops);
