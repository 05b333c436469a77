/* Convolutions and matrix products of 8-bit integers. The sums are exact. */
#include "ops/cost.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/exact-sums.h"

#include <string.h>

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

/* For a tensor of @shape. A vector lies along @axis, and anything else is broadcast. */
static GraftCodeParameter
read_parameter (GraftWorkspace *work, guint index, int rank, const gint64 *shape, int axis)
{
  static const float zero = 0;
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  GraftCodeParameter parameter = { &zero, 1, 1 };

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

static GraftCodes
read_codes (GraftWorkspace *work, guint index, guint zero_index, int axis)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);

  return (GraftCodes){ tensor, read_parameter (work, zero_index, tensor->rank, tensor->shape, axis) };
}

/* Prepares to scale @sums, in rows of @length, into output 0. The operands' scales lie along those axes of
 * it. */
static gboolean
read_requantizing (GraftWorkspace *work, const gint32 *sums, gint64 length, int left_axis, int right_axis,
                   GraftRequantizing *rows)
{
  const Form *form = work->ctx->op->data;
  GraftTensor *out = graft_op_output (work->ctx, 0);
  GraftCodeParameter scale, zero;

  *rows = (GraftRequantizing){ sums, out, length };
  if (out == NULL)
    return FALSE;
  rows->left = read_parameter (work, form->left_scale, out->rank, out->shape, out->rank + left_axis);
  rows->right = read_parameter (work, form->right_scale, out->rank, out->shape, out->rank + right_axis);
  scale = read_parameter (work, form->out_scale, 0, NULL, 0);
  zero = read_parameter (work, form->out_zero, 0, NULL, 0);
  if (graft_workspace_failed (work))
    return FALSE;
  rows->scale = scale.values[0];
  rows->range = graft_code_range (out->dtype, zero.values[0]);
  return TRUE;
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
    return graft_workspace_alloc (work, GRAFT_DTYPE_INT32, 1, *count);
  out = graft_op_output (work->ctx, 0);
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
  const gint32 *bias = graft_workspace_input (&work, form->bias, GRAFT_DTYPE_INT32);
  GraftCodes image = read_codes (&work, 0, form->left_zero, 0);
  GraftCodes weights = read_codes (&work, form->right, form->right_zero, 0);
  GraftConvolution conv;
  GraftRequantizing rows;
  gint64 count;
  gint32 *sums = start_sums (&work, &count);

  if (sums == NULL || !graft_convolution_init (ctx, (int) form->right, GRAFT_DTYPE_INT32, &conv))
    return FALSE;
  conv.cache = graft_op_get_cache (ctx, form->right);
  if (form->out_scale != NONE
      && !read_requantizing (&work, sums, graft_window_count_positions (&conv.window), 0,
                             1 - weights.codes->rank, &rows))
    return FALSE;
  return count == 0
         || graft_convolve_codes (&work, &conv, &image, &weights, bias, sums,
                                  form->out_scale != NONE ? &rows : NULL);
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
    if (!graft_dtype_is_integer (dtypes[i]) || (i < 2 && graft_dtype_size (dtypes[i]) != 1))
      return graft_refuse_feature (ctx, graft_dtype_name (dtypes[i]));
  return TRUE;
}

static gboolean
matmul_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const Form *form = ctx->op->data;
  GraftCodes left = read_codes (&work, 0, form->left_zero, graft_op_input_rank (ctx, 0) - 2);
  GraftCodes right =
      read_codes (&work, form->right, form->right_zero, graft_op_input_rank (ctx, form->right) - 1);
  GraftMatMul matmul;
  GraftRequantizing rows;
  gint64 count;
  gint32 *sums = start_sums (&work, &count);

  if (sums == NULL || !require_integers (ctx))
    return FALSE;
  graft_matmul_init (ctx, form->right, GRAFT_DTYPE_INT32, &matmul);
  if (count == 0 || matmul.product.depth == 0)
    memset (sums, 0, count * sizeof (gint32));
  else if (!graft_multiply_codes (&work, &matmul, &left, &right, sums))
    return FALSE;
  return form->out_scale == NONE
         || (read_requantizing (&work, sums, matmul.product.columns, -2, -1, &rows)
             && graft_requantize (&work, &rows));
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
