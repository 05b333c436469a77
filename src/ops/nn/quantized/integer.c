/* Convolutions and matrix products of 8-bit integers. The sums are exact. */
#include "ops/cost.h"
#include "ops/nn/convolution/convolve.h"
#include "ops/nn/families.h"
#include "ops/nn/linear/matmul.h"
#include "tensor/convert.h"
#include "tensor/vector-math.h"

#include <math.h>

/* So many products of two differences of bytes add up exactly in a float32. */
#define EXACT_DEPTH 256

#define NONE G_MAXUINT

/* Where an operator has its inputs; the left operand is input 0. */
typedef struct
{
  guint right, left_zero, right_zero;
  guint left_scale, right_scale, out_scale, out_zero, bias;
} Form;

static const Form integer_form = { 1, 2, 3, NONE, NONE, NONE, NONE, NONE };
static const Form linear_form = { 3, 2, 5, 1, 4, 6, 7, 8 };

static GraftDType
result_dtype (const GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;

  return form->out_zero != NONE ? graft_op_input_dtype (ctx, form->out_zero) : GRAFT_DTYPE_INT32;
}

/* A zero point or scale, read as values[index / run % count]. */
typedef struct
{
  const float *values;
  gint64 count, run;
} Parameter;

static inline float
parameter_at (const Parameter *parameter, gint64 index)
{
  return parameter->values[index / parameter->run % parameter->count];
}

/* For a tensor of @shape. A vector lies along @axis, and anything else is broadcast. */
static Parameter
read_parameter (GraftWorkspace *work, guint index, int rank, const gint64 *shape, int axis)
{
  static const float zero = 0;
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  Parameter parameter = { &zero, 1, 1 };

  if (tensor == NULL || tensor->count == 0)
    return parameter;
  if (tensor->count == 1 || tensor->rank == 1)
    {
      for (int i = axis + 1; i < rank; i++)
        parameter.run *= MAX (shape[i], 1);
      parameter.count = tensor->count;
      parameter.values = graft_workspace_input (work, index, GRAFT_DTYPE_FLOAT32);
      return parameter;
    }
  for (int i = 0; i < rank; i++)
    parameter.count *= MAX (shape[i], 1);
  parameter.values = graft_workspace_broadcast (work, index, GRAFT_DTYPE_FLOAT32, rank, shape);
  return parameter;
}

/* @step: 0 for one zero point, 1 for one each */
GRAFT_VECTORIZED static void
subtract_zeros (const guint8 *restrict bytes, gboolean is_signed, const float *restrict zeros, gint64 step,
                gint64 count, float *restrict out)
{
  int sign = is_signed ? 0x80 : 0;

  for (gint64 i = 0; i < count; i++)
    out[i] = (float) ((bytes[i] ^ sign) - sign) - (step != 0 ? zeros[i] : zeros[0]);
}

/* Returns: input @index less its zero point, as float32 or float64 */
static gconstpointer
read_centred (GraftWorkspace *work, guint index, guint zero_index, int axis, GraftDType dtype)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  Parameter zero = read_parameter (work, zero_index, tensor->rank, tensor->shape, axis);
  gint64 run = zero.count == 1 ? tensor->count : zero.run == 1 ? zero.count : zero.run;
  g_autoptr (GraftTensor) centred = NULL;

  if (!graft_workspace_failed (work))
    centred = graft_tensor_new (GRAFT_DTYPE_FLOAT32, 1, &tensor->count, &work->ctx->error);
  if (centred == NULL)
    return NULL;
  for (gint64 first = 0; first < tensor->count; first += run)
    subtract_zeros ((const guint8 *) tensor->data + first, tensor->dtype == GRAFT_DTYPE_INT8,
                    zero.values + first / zero.run % zero.count, zero.count > 1 && zero.run == 1, run,
                    (float *) centred->data + first);
  return graft_workspace_hold (work, graft_tensor_convert (centred, dtype, &work->ctx->error));
}

/* Wraps on overflow. */
GRAFT_VECTORIZED static void
add_partial_sums (guint32 *restrict sums, const float *restrict partial, gint64 count)
{
  for (gint64 i = 0; i < count; i++)
    sums[i] += (guint32) (gint32) partial[i];
}

/* Scales @sums into output 0. The scales of the two operands lie along those axes of it. */
static gboolean
requantize (GraftWorkspace *work, const gint32 *sums, int left_axis, int right_axis)
{
  const Form *form = work->ctx->op->data;
  GraftTensor *out = graft_op_output (work->ctx, 0);
  Parameter left, right, scale, zero;
  float low;

  if (out == NULL)
    return FALSE;
  left = read_parameter (work, form->left_scale, out->rank, out->shape, out->rank + left_axis);
  right = read_parameter (work, form->right_scale, out->rank, out->shape, out->rank + right_axis);
  scale = read_parameter (work, form->out_scale, 0, NULL, 0);
  zero = read_parameter (work, form->out_zero, 0, NULL, 0);
  low = out->dtype == GRAFT_DTYPE_INT8 ? -128 : 0;
  for (gint64 i = 0; i < out->count && !graft_workspace_failed (work); i++)
    {
      float factor = parameter_at (&left, i) * parameter_at (&right, i) / scale.values[0];
      float value = rintf ((float) sums[i] * factor) + zero.values[0];

      ((guint8 *) out->data)[i] = (guint8) (int) (value > low ? MIN (value, low + 255) : low);
    }
  return !graft_workspace_failed (work);
}

/* Returns: where the sums go: the output itself if that is int32 */
static gint32 *
start_sums (GraftWorkspace *work, gint64 *count)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (work->ctx, 0, shape);
  GraftTensor *out;

  *count = 0;
  if (graft_workspace_failed (work) || !graft_shape_count (rank, shape, count, &work->ctx->error))
    return NULL;
  if (result_dtype (work->ctx) != GRAFT_DTYPE_INT32)
    return graft_workspace_zeros (work, GRAFT_DTYPE_INT32, 1, *count);
  out = graft_op_output_zeros (work->ctx, 0);
  return out != NULL ? out->data : NULL;
}

/* One value for all, or a vector of @size. */
static gboolean
expect_one_or_each (GraftOpContext *ctx, guint index, GraftDim size)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  return input == NULL || graft_dim_equal (graft_info_count (input), graft_dim_int (1)) != GRAFT_NO
         || graft_expect_shape (ctx, index, 1, &size);
}

static gboolean
check_output_parameters (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;

  return graft_expect_count (ctx, form->out_scale, graft_dim_int (1))
         && graft_expect_count (ctx, form->out_zero, graft_dim_int (1));
}

static gboolean
conv_rule (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;
  GraftDim filters = graft_op_input_dim (ctx, form->right, 0);

  return graft_convolution_rule (ctx, (int) form->right, form->bias != NONE ? (int) form->bias : -1,
                                 result_dtype (ctx))
         && graft_expect_count (ctx, form->left_zero, graft_dim_int (1))
         && graft_expect_count (ctx, form->left_scale, graft_dim_int (1))
         && expect_one_or_each (ctx, form->right_zero, filters)
         && expect_one_or_each (ctx, form->right_scale, filters) && check_output_parameters (ctx);
}

static gboolean
conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const Form *form = ctx->op->data;
  const GraftTensor *weights = graft_op_tensor (ctx, form->right);
  GraftDType dtype =
      graft_span_count (weights, 1, weights->rank) <= EXACT_DEPTH ? GRAFT_DTYPE_FLOAT32 : GRAFT_DTYPE_FLOAT64;
  const gint32 *bias = graft_workspace_input (&work, form->bias, GRAFT_DTYPE_INT32);
  GraftConvolution conv;
  gint64 count, positions;
  gint32 *sums = start_sums (&work, &count);

  if (sums == NULL || !graft_convolution_init (ctx, (int) form->right, dtype, &conv))
    return FALSE;
  conv.image = read_centred (&work, 0, form->left_zero, 0, dtype);
  conv.weights = read_centred (&work, form->right, form->right_zero, 0, dtype);
  conv.out = graft_workspace_alloc (&work, dtype, 1, count);
  conv.must_be_exact = TRUE;
  if (!graft_convolve (&work, &conv))
    return FALSE;
  positions = graft_window_count_positions (&conv.window);
  for (gint64 i = 0; i < count; i++)
    sums[i] = (gint32) ((gint64) graft_real_get (dtype, conv.out, i)
                        + (bias != NULL ? bias[i / positions % weights->shape[0]] : 0));
  return form->out_scale == NONE || requantize (&work, sums, 0, 1 - weights->rank);
}

/* One value, one for each row or column, or that for each matrix of a stack. */
static gboolean
expect_matrix_parameter (GraftOpContext *ctx, guint index, guint operand)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, operand, dims), kept = rank - (operand == 0 ? 2 : 1);
  const GraftInfo *input = graft_op_input (ctx, index);

  if (input == NULL || rank < 0 || graft_dim_is (graft_info_count (input), 1))
    return TRUE;
  if (rank < 2 || graft_op_input_rank (ctx, operand == 0 ? ((const Form *) ctx->op->data)->right : 0) == 1)
    return graft_expect_count (ctx, index, graft_dim_int (1));
  dims[2 * rank - 3 - kept] = graft_dim_int (1);
  return input->rank == 1 ? expect_one_or_each (ctx, index, dims[kept])
                          : graft_expect_broadcast (ctx, index, rank, dims);
}

static gboolean
matmul_rule (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;

  return graft_matmul_rule (ctx, form->right, result_dtype (ctx))
         && expect_matrix_parameter (ctx, form->left_zero, 0)
         && expect_matrix_parameter (ctx, form->left_scale, 0)
         && expect_matrix_parameter (ctx, form->right_zero, form->right)
         && expect_matrix_parameter (ctx, form->right_scale, form->right) && check_output_parameters (ctx);
}

/* From opset 21 on, the schema allows 8-bit floats too. */
static gboolean
require_integers (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;
  const GraftDType dtypes[] = { graft_op_input_dtype (ctx, 0), graft_op_input_dtype (ctx, form->right),
                                result_dtype (ctx) };

  for (gsize i = 0; i < G_N_ELEMENTS (dtypes); i++)
    if (!graft_dtype_is_integer (dtypes[i]))
      return graft_refuse_feature (ctx, graft_dtype_name (dtypes[i]));
  return TRUE;
}

static gboolean
matmul_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const Form *form = ctx->op->data;
  GraftMatMul matmul;
  GraftProduct *product = &matmul.product;
  gint64 count;
  gint32 *sums = start_sums (&work, &count);
  float *partial = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT32, 1, count);

  if (partial == NULL || !require_integers (ctx))
    return FALSE;
  graft_matmul_init (ctx, form->right, GRAFT_DTYPE_FLOAT32, &matmul);
  product->a.data = read_centred (&work, 0, form->left_zero, graft_op_input_rank (ctx, 0) - 2, matmul.dtype);
  product->b.data = read_centred (&work, form->right, form->right_zero,
                                  graft_op_input_rank (ctx, form->right) - 1, matmul.dtype);
  product->out = partial;
  for (gint64 left = count > 0 ? product->depth : 0; left > 0; left -= EXACT_DEPTH)
    {
      product->depth = MIN (left, EXACT_DEPTH);
      if (!graft_matmul_run (&work, &matmul))
        return FALSE;
      add_partial_sums ((guint32 *) sums, partial, count);
      graft_product_advance (product, matmul.dtype, product->depth * product->a.column_step,
                             product->depth * product->b.row_step, 0);
    }
  return !graft_workspace_failed (&work) && (form->out_scale == NONE || requantize (&work, sums, -2, -1));
}

static const GraftOp ops[] = {
  { "ConvInteger", conv_rule, conv_kernel, &integer_form, .axes = GRAFT_AXES_LEADING,
    .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_ZERO_POINT }) },
  { "QLinearConv", conv_rule, conv_kernel, &linear_form, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_LEADING,
    .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_WEIGHTS },
                  { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_SCALE },
                  { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_BIAS }) },
  { "MatMulInteger", matmul_rule, matmul_kernel, &integer_form, .axes = GRAFT_AXES_MATMUL,
    .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_ZERO_POINT }) },
  { "QLinearMatMul", matmul_rule, matmul_kernel, &linear_form, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_WEIGHTS },
                  { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_SCALE },
                  { GRAFT_INPUT_ZERO_POINT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_quantized_family, "", ops);
