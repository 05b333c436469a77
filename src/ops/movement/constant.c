/* Operators that make a tensor from a description. */
#include "ops/movement/movement.h"

#include <math.h>

/* Three numbers can ask for billions of elements. */
#define ELEMENTS_BETWEEN_POLLS 65536

static GraftWeight *
dup_constant (GraftOpContext *ctx)
{
  GraftWeight *weight = ctx->n_attrs == 1 ? graft_attr_dup_weight (&ctx->attrs[0]) : NULL;

  if (weight == NULL)
    graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                   _ ("A Constant needs exactly one attribute, which holds its value"));
  return weight;
}

static gboolean
constant_rule (GraftOpContext *ctx)
{
  g_autoptr (GraftWeight) weight = dup_constant (ctx);
  const GraftInfo *type = weight != NULL ? graft_weight_get_info (weight) : NULL;

  return type != NULL && graft_op_set_shape (ctx, 0, type->dtype, type->rank, type->dims);
}

static gboolean
constant_kernel (GraftOpContext *ctx)
{
  g_autoptr (GraftWeight) weight = dup_constant (ctx);

  return graft_op_set_tensor (ctx, 0, graft_weight_load (weight, &ctx->error));
}

static GraftWeight *
get_filler (const GraftOpContext *ctx)
{
  const GraftAttr *value = graft_op_attr (ctx, "value");

  return value != NULL && value->count > 0 ? value->weights[0] : NULL;
}

static gboolean
constant_of_shape_rule (GraftOpContext *ctx)
{
  const GraftInfo *filler = get_filler (ctx) != NULL ? graft_weight_get_info (get_filler (ctx)) : NULL;
  GraftOpList shape;

  if (filler != NULL && !graft_dim_is (graft_info_count (filler), 1))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("“value” must have exactly one element"));
  if (!graft_op_read_list (ctx, NULL, 0, &shape))
    return FALSE;
  graft_move_name_open_dims (ctx, shape.count, shape.dims);
  return graft_op_set_shape (ctx, 0, filler != NULL ? filler->dtype : GRAFT_DTYPE_FLOAT32, shape.count,
                             shape.dims);
}

static gboolean
constant_of_shape_kernel (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) filler = NULL;
  GraftTensor *output;

  if (get_filler (ctx) == NULL)
    return graft_op_output_zeros (ctx, 0) != NULL;
  filler = graft_weight_load (get_filler (ctx), &ctx->error);
  output = filler != NULL ? graft_op_output (ctx, 0) : NULL;
  if (output == NULL)
    return FALSE;
  graft_fill_elements (output->data, filler->data, output->count, graft_dtype_size (output->dtype));
  graft_own_strings (output);
  return TRUE;
}

static GraftDim
count_steps (GraftOpContext *ctx)
{
  const GraftTensor *start = graft_op_tensor (ctx, 0), *limit = graft_op_tensor (ctx, 1);
  const GraftTensor *delta = graft_op_tensor (ctx, 2);
  GraftDim steps;

  if (start != NULL && limit != NULL && delta != NULL && graft_dtype_is_float (start->dtype))
    {
      double span = graft_tensor_get_double (limit, 0) - graft_tensor_get_double (start, 0);
      double count = ceil ((start->dtype == GRAFT_DTYPE_FLOAT32 ? (float) span : span)
                           / graft_tensor_get_double (delta, 0));

      return count < (double) GRAFT_MAX_ELEMENTS ? graft_dim_int ((gint64) MAX (count, 0))
                                                 : graft_dim_unknown ();
    }
  steps = graft_dim_ceil_div (
      graft_dim_sub (graft_info_get_element (ctx->inputs[1], 0), graft_info_get_element (ctx->inputs[0], 0)),
      graft_info_get_element (ctx->inputs[2], 0));
  return graft_op_is_nonnegative (ctx, steps) ? steps : graft_dim_max (steps, graft_dim_int (0));
}

static gboolean
range_rule (GraftOpContext *ctx)
{
  GraftDType dtype = GRAFT_DTYPE_UNKNOWN;
  GraftDim count;

  for (guint i = 0; i < 3; i++)
    {
      if (!graft_op_require_single (ctx, i))
        return FALSE;
      dtype = MAX (dtype, ctx->inputs[i]->dtype);
    }
  if (graft_dim_is (graft_info_get_element (ctx->inputs[2], 0), 0))
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_RUNTIME,
                                _ ("The step is 0, so the range would never end"));
  count = count_steps (ctx);
  graft_move_name_open_dims (ctx, 1, &count);
  return graft_op_set_shape (ctx, 0, dtype, 1, &count);
}

static gboolean
range_kernel (GraftOpContext *ctx)
{
  const GraftTensor *start = graft_op_tensor (ctx, 0), *delta = graft_op_tensor (ctx, 2);
  gint64 count;
  GraftTensor *output;

  if (graft_op_output_shape (ctx, 0, &count) < 0)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  output = graft_op_output (ctx, 0);
  for (gint64 i = 0; output != NULL && i < count; i++)
    if (i % ELEMENTS_BETWEEN_POLLS == 0 && !graft_op_keep_going (ctx))
      return FALSE;
    else if (graft_dtype_is_float (output->dtype))
      graft_tensor_set_double (
          output, i, graft_tensor_get_double (start, 0) + (double) i * graft_tensor_get_double (delta, 0));
    else
      graft_tensor_set_int (output, i, graft_tensor_get_int (start, 0) + i * graft_tensor_get_int (delta, 0));
  return output != NULL;
}

static gboolean
eye_like_rule (GraftOpContext *ctx)
{
  const GraftInfo *input = ctx->inputs[0];
  GraftDType dtype = graft_dtype_from_code (graft_op_int (ctx, "dtype", input->dtype));

  if (graft_op_attr (ctx, "dtype") != NULL && (dtype == GRAFT_DTYPE_UNKNOWN || dtype == GRAFT_DTYPE_STRING))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("“dtype” is not a type of numbers"));
  return graft_op_require_rank (ctx, 0, 2, 2)
         && graft_op_set_shape (ctx, 0, dtype, 2, input->rank == 2 ? input->dims : NULL);
}

static gboolean
eye_like_kernel (GraftOpContext *ctx)
{
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  gint64 shift = graft_op_int (ctx, "k", 0);

  for (gint64 row = 0; output != NULL && output->count > 0 && row < output->shape[0]; row++)
    if (shift >= -row && shift < output->shape[1] - row)
      graft_tensor_set_int (output, row * output->shape[1] + row + shift, 1);
  return output != NULL;
}

static gboolean
one_hot_rule (GraftOpContext *ctx)
{
  const GraftInfo *indices = ctx->inputs[0], *depth = ctx->inputs[1], *values = ctx->inputs[2];
  GraftDim dims[GRAFT_MAX_RANK + 1];
  int axis;

  if (!graft_op_require_single (ctx, 1))
    return FALSE;
  if (graft_dim_equal (graft_info_count (values), graft_dim_int (2)) == GRAFT_NO)
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_SHAPE,
                                _ ("There must be two values, one for off and one for on"));
  if (indices->rank < 0)
    return graft_op_set_shape (ctx, 0, values->dtype, -1, NULL);
  if (!graft_move_read_axis (ctx, -1, indices->rank + 1, &axis))
    return FALSE;
  for (int i = 0; i < indices->rank; i++)
    dims[i + (i >= axis)] = indices->dims[i];
  dims[axis] = depth->tensor != NULL ? graft_dim_int (graft_tensor_get_int (depth->tensor, 0))
                                     : graft_info_get_element (depth, 0);
  graft_move_name_open_dims (ctx, 1, &dims[axis]);
  return graft_op_set_shape (ctx, 0, values->dtype, indices->rank + 1, dims);
}

static gboolean
one_hot_kernel (GraftOpContext *ctx)
{
  const GraftTensor *indices = graft_op_tensor (ctx, 0), *values = graft_op_tensor (ctx, 2);
  gsize size = graft_dtype_size (values->dtype);
  GraftTensor *output;
  gint64 depth, inner;
  int axis;

  if (!graft_move_read_axis (ctx, -1, indices->rank + 1, &axis)
      || (output = graft_op_output (ctx, 0)) == NULL)
    return FALSE;
  depth = output->shape[axis];
  inner = graft_span_count (indices, axis, indices->rank);
  graft_fill_elements (output->data, values->data, output->count, size);
  for (gint64 i = 0; i < indices->count; i++)
    {
      gint64 index = graft_tensor_get_int (indices, i);

      index += index < 0 ? depth : 0;
      if (index >= 0 && index < depth)
        memcpy (graft_tensor_at (output, (i / inner * depth + index) * inner + i % inner),
                graft_tensor_at (values, 1), size);
    }
  graft_own_strings (output);
  return TRUE;
}

static const GraftOp ops[] = {
  { "Constant", constant_rule, constant_kernel, .axes = GRAFT_AXES_SOURCE },
  { "ConstantOfShape", constant_of_shape_rule, constant_of_shape_kernel, .axes = GRAFT_AXES_EXPAND,
    GRAFT_INPUTS ({ GRAFT_INPUT_SIZES }) },
  { "Range", range_rule, range_kernel, .axes = GRAFT_AXES_SOURCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_OFFSETS }, { GRAFT_INPUT_COUNT }, { GRAFT_INPUT_COUNT }) },
  { "EyeLike", eye_like_rule, eye_like_kernel, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "OneHot", one_hot_rule, one_hot_kernel, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_ONE_HOT,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_COUNT }, { GRAFT_INPUT_MOVED }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_constant_ops, "", ops);
