#include "ops/nn/linear/matmul.h"

#include "ops/cost.h"
#include "ops/nn/activation.h"
#include "ops/nn/families.h"
#include "ops/nn/fusion.h"

#include <math.h>

/* An input as a stack of matrices. A vector has gained an axis of size 1. */
typedef struct
{
  int rank;
  gboolean is_vector;
  GraftDim dims[GRAFT_MAX_RANK];
  gint64 steps[GRAFT_MAX_RANK]; /* when it has data */
} Operand;

static void
move_axis (Operand *operand, int from, int to)
{
  GraftDim dim = operand->dims[from];
  gint64 step = operand->steps[from];

  for (int i = from; i < to; i++)
    {
      operand->dims[i] = operand->dims[i + 1];
      operand->steps[i] = operand->steps[i + 1];
    }
  operand->dims[to] = dim;
  operand->steps[to] = step;
}

static Operand
read_operand (const GraftOpContext *ctx, guint index)
{
  const GraftTensor *tensor = graft_op_tensor (ctx, index);
  gboolean left = index == 0;
  Operand operand = { 0 };
  int rank = operand.rank = graft_op_input_dims (ctx, index, operand.dims);

  for (int axis = 0; tensor != NULL && axis < rank; axis++)
    operand.steps[axis] = graft_span_count (tensor, axis + 1, rank);
  if (rank == 1)
    {
      operand.is_vector = TRUE;
      operand.rank = 2;
      operand.dims[1] = graft_dim_int (1);
      if (left)
        move_axis (&operand, 0, 1);
      return operand;
    }
  if (rank > 2 && graft_op_int (ctx, left ? "transBatchA" : "transBatchB", 0) != 0)
    move_axis (&operand, 0, rank - 2);
  if (rank > 1 && graft_op_int (ctx, left ? "transA" : "transB", 0) != 0)
    move_axis (&operand, rank - 2, rank - 1);
  return operand;
}

static gboolean
check_depth (GraftOpContext *ctx, guint right, GraftDim columns, GraftDim rows)
{
  g_autofree char *columns_text = NULL;
  g_autofree char *rows_text = NULL;

  /* Weights pin a width computed from symbols, as after flattening a batch. A bare symbol is only a size
   * that the exporter left open. */
  if (graft_dim_get_symbol (columns) != NULL || graft_dim_get_symbol (rows) != NULL
          ? graft_dim_equal (columns, rows) != GRAFT_NO
          : graft_op_unify_dim (ctx, &columns, rows, (int) right))
    return TRUE;
  columns_text = graft_dim_to_string (columns);
  rows_text = graft_dim_to_string (rows);
  return graft_op_fail_input (
      ctx, right, GRAFT_ERROR_SHAPE,
      _ ("The matrices cannot be multiplied: the first has a width of %s and the second a height of %s"),
      columns_text, rows_text);
}

gboolean
graft_matmul_rule (GraftOpContext *ctx, guint right, GraftDType dtype)
{
  Operand a = read_operand (ctx, 0), b = read_operand (ctx, right);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = 0;

  if (!graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK)
      || !graft_op_require_rank (ctx, right, 1, GRAFT_MAX_RANK))
    return FALSE;
  if (a.rank < 0 || b.rank < 0)
    return graft_op_set_shape (ctx, 0, dtype, -1, NULL);
  if (!check_depth (ctx, right, a.dims[a.rank - 1], b.dims[b.rank - 2])
      || !graft_op_broadcast_into (ctx, &rank, dims, a.rank - 2, a.dims, 0)
      || !graft_op_broadcast_into (ctx, &rank, dims, b.rank - 2, b.dims, right))
    return FALSE;
  if (!a.is_vector)
    dims[rank++] = a.dims[a.rank - 2];
  if (!b.is_vector)
    dims[rank++] = b.dims[b.rank - 1];
  return graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

/* Takes the axis @from_end of @operand's stack into @size, and returns its step: 0 where it repeats. */
static gint64
stack_step (const Operand *operand, int from_end, gint64 *size)
{
  int axis = operand->rank - 2 - from_end;

  if (axis < 0 || operand->dims[axis].value == 1)
    return 0;
  *size = operand->dims[axis].value;
  return operand->steps[axis];
}

void
graft_matmul_init (const GraftOpContext *ctx, guint right, GraftDType dtype, GraftMatMul *matmul)
{
  Operand a = read_operand (ctx, 0), b = read_operand (ctx, right);
  GraftProduct *product = &matmul->product;

  *matmul = (GraftMatMul){ .dtype = dtype, .count = 1 };
  *product = graft_product (a.dims[a.rank - 2].value, a.dims[a.rank - 1].value, b.dims[b.rank - 1].value,
                            (GraftMatrix){ NULL, a.steps[a.rank - 2], a.steps[a.rank - 1] },
                            (GraftMatrix){ NULL, b.steps[b.rank - 2], b.steps[b.rank - 1] }, NULL);

  /* From the innermost axis out. Matrices that follow each other and share the right one are one tall matrix.
   */
  for (int from_end = 1; from_end <= MAX (a.rank, b.rank) - 2; from_end++)
    {
      gint64 size = 1, a_step = stack_step (&a, from_end, &size), b_step = stack_step (&b, from_end, &size);

      if (size == 1)
        continue;
      if (matmul->n_axes == 0 && b_step == 0 && a_step == product->rows * product->a.row_step)
        {
          product->rows *= size;
          continue;
        }
      matmul->shape[matmul->n_axes] = size;
      matmul->a_steps[matmul->n_axes] = a_step;
      matmul->b_steps[matmul->n_axes++] = b_step;
      matmul->count *= size;
    }
}

void
graft_matmul_locate (const GraftMatMul *matmul, gint64 index, gint64 *a, gint64 *b)
{
  *a = *b = 0;
  for (int i = 0; i < matmul->n_axes; index /= matmul->shape[i++])
    {
      *a += index % matmul->shape[i] * matmul->a_steps[i];
      *b += index % matmul->shape[i] * matmul->b_steps[i];
    }
}

static void
select_matrices (GraftProduct *product, gint64 index, gconstpointer data)
{
  const GraftMatMul *matmul = data;
  gint64 a, b;

  graft_matmul_locate (matmul, index, &a, &b);
  graft_product_advance (product, matmul->dtype, a, b, index * product->rows * product->columns);
}

static gboolean
multiply_stack (GraftWorkspace *work, const GraftMatMul *matmul)
{
  return graft_multiply_batch (work, matmul->dtype, &matmul->product, matmul->count, select_matrices, matmul);
}

static gboolean
read_operands (GraftWorkspace *work, GraftMatMul *matmul)
{
  GraftDType dtype = graft_product_dtype (graft_op_input_dtype (work->ctx, 0));
  gpointer out = graft_workspace_output (work, 0, dtype);

  if (out == NULL)
    return FALSE;
  graft_matmul_init (work->ctx, 1, dtype, matmul);
  matmul->product.a.data = graft_workspace_input (work, 0, dtype);
  matmul->product.b_is_float16 =
      graft_op_input_dtype (work->ctx, 1) == GRAFT_DTYPE_FLOAT16 && dtype == GRAFT_DTYPE_FLOAT32
      && matmul->count == 1
      && (matmul->product.b.column_step == 1 || graft_product_is_dots (&matmul->product));
  matmul->product.b.data =
      graft_workspace_input (work, 1, matmul->product.b_is_float16 ? GRAFT_DTYPE_FLOAT16 : dtype);
  matmul->product.out = out;
  matmul->product.alpha = graft_op_float (work->ctx, "alpha", 1);
  return !graft_workspace_failed (work);
}

static gboolean
matmul_rule (GraftOpContext *ctx)
{
  return graft_matmul_rule (ctx, 1, graft_op_input_dtype (ctx, 0));
}

static gboolean
matmul_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftMatMul matmul;

  if (!read_operands (&work, &matmul))
    return FALSE;
  matmul.product.epilogue = graft_fusion_absorb (ctx, work.outputs[0], graft_op_input_rank (ctx, 1) > 1);
  return multiply_stack (&work, &matmul) && graft_workspace_finish (&work);
}

/* From opset 29 on, the left factor may have any number of axes. */
static gboolean
gemm_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, 0);
  Operand a = read_operand (ctx, 0), b = read_operand (ctx, 1);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = ctx->opset < 29 ? 2 : graft_op_input_rank (ctx, 0);

  if (!graft_op_require_rank (ctx, 0, MAX (rank, 1), MAX (rank, 1)) || !graft_op_require_rank (ctx, 1, 2, 2)
      || (a.rank >= 0 && b.rank >= 0 && !check_depth (ctx, 1, a.dims[a.rank - 1], b.dims[0])))
    return FALSE;
  for (int axis = 0; axis < rank; axis++)
    {
      const Operand *source = axis < rank - 1 ? &a : &b;

      dims[axis] = source->rank >= 0 ? source->dims[source == &a ? axis : 1] : graft_dim_unknown ();
    }
  return graft_expect_broadcast (ctx, 2, rank, dims) && graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

static gboolean
is_whole (float factor)
{
  return factor == truncf (factor) && fabsf (factor) < 0x1p62F;
}

/* Starts the result off as @beta times C. */
static void
preload_bias (GraftWorkspace *work, GraftMatMul *matmul, float beta)
{
  const GraftTensor *result = work->outputs[0];
  gconstpointer bias = graft_workspace_broadcast (work, 2, matmul->dtype, result->rank, result->shape);

  for (gint64 i = 0; bias != NULL && i < result->count; i++)
    if (matmul->dtype == GRAFT_DTYPE_INT64)
      ((guint64 *) matmul->product.out)[i] = ((const guint64 *) bias)[i] * (guint64) (gint64) beta;
    else
      graft_real_set (matmul->dtype, matmul->product.out, i, beta * graft_real_get (matmul->dtype, bias, i));
  matmul->product.accumulates = TRUE;
}

static gboolean
gemm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *bias = graft_op_tensor (ctx, 2);
  float beta = bias != NULL ? graft_op_float (ctx, "beta", 1) : 0;
  GraftMatMul matmul;
  gboolean adds_row;

  if (!read_operands (&work, &matmul))
    return FALSE;
  if (matmul.dtype == GRAFT_DTYPE_INT64 && !(is_whole (beta) && is_whole ((float) matmul.product.alpha)))
    return graft_op_fail (
        ctx, GRAFT_ERROR_UNSUPPORTED,
        _ ("Graft cannot scale integers by a fractional alpha or beta; cast them to float32"));
  adds_row = beta == 1 && matmul.dtype == GRAFT_DTYPE_FLOAT32 && bias->rank > 0
             && bias->count == matmul.product.columns && bias->shape[bias->rank - 1] == bias->count;
  matmul.product.epilogue = graft_fusion_absorb (ctx, work.outputs[0], !adds_row);
  if (adds_row)
    matmul.product.epilogue.column_bias = graft_workspace_input (&work, 2, matmul.dtype);
  else if (beta != 0)
    preload_bias (&work, &matmul, beta);
  return multiply_stack (&work, &matmul) && graft_workspace_finish (&work);
}

static gboolean
fused_gemm_kernel (GraftOpContext *ctx)
{
  const char *name = graft_op_string (ctx, "activation", "");
  GraftActivation activation;
  const GraftTensor *result;
  int n_parameters;

  if (!graft_activation_find (ctx, *name != '\0' ? name : "Affine", &activation, &n_parameters))
    return FALSE;
  activation.alpha = graft_op_float (ctx, "activation_alpha", activation.alpha);
  activation.beta =
      graft_op_float (ctx, "activation_beta", graft_op_float (ctx, "activation_gamma", activation.beta));
  if (!graft_dtype_is_float (graft_op_input_dtype (ctx, 0)))
    return graft_refuse_feature (ctx, graft_dtype_name (graft_op_input_dtype (ctx, 0)));
  /* What follows the node must come after its activation. */
  ctx->n_followers = 0;
  if (!gemm_kernel (ctx))
    return FALSE;
  result = ctx->outputs[0]->tensor;
  graft_activation_apply (&activation, result->dtype, result->data, result->count);
  return TRUE;
}

static const GraftOp standard_ops[] = {
  { "MatMul", matmul_rule, matmul_kernel, .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }) },
  { "Gemm", gemm_rule, gemm_kernel, .axes = GRAFT_AXES_GEMM, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
};

static const GraftOp microsoft_ops[] = {
  { "FusedMatMul", matmul_rule, matmul_kernel, .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }) },
  { "TransposeMatMul", matmul_rule, matmul_kernel, .axes = GRAFT_AXES_MATMUL, .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }) },
  { "FusedGemm", gemm_rule, fused_gemm_kernel, .flags = GRAFT_OP_WIDEN, .axes = GRAFT_AXES_GEMM,
    .cost = &graft_product_cost, GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_matmul_family, "", standard_ops);
GRAFT_DEFINE_OP_FAMILY (graft_fused_matmul_family, GRAFT_MICROSOFT_DOMAIN, microsoft_ops);
