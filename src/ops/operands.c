#include "ops/operands.h"

gboolean
graft_op_require_single (GraftOpContext *ctx, guint index)
{
  const GraftInfo *input = graft_op_input (ctx, index);
  g_autofree char *shape = NULL;

  if (input == NULL || graft_dim_equal (graft_info_count (input), graft_dim_int (1)) != GRAFT_NO)
    return TRUE;
  shape = graft_info_shape_to_string (input);
  return graft_op_fail_input (ctx, (int) index, GRAFT_ERROR_SHAPE,
                              _ ("The input “%s” must be a single value, but it has the shape %s."),
                              graft_op_input_name (ctx, index), shape);
}

GraftDim
graft_op_single_dim (const GraftOpContext *ctx, guint index, GraftDim fallback)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  if (input == NULL)
    return fallback;
  return graft_dim_is (graft_info_count (input), 1) ? graft_info_get_element (input, 0)
                                                    : graft_dim_unknown ();
}

double
graft_op_single_double (const GraftOpContext *ctx, guint index, double fallback)
{
  const GraftTensor *tensor = graft_op_tensor (ctx, index);

  return tensor != NULL ? graft_tensor_get_double (tensor, 0) : fallback;
}

int
graft_op_choice (const GraftOpContext *ctx, const char *name, const char *const *names, int fallback)
{
  for (int i = 0; names[i] != NULL; i++)
    if (graft_op_int (ctx, name, -1) == i || g_str_equal (graft_op_string (ctx, name, ""), names[i]))
      return i;
  return fallback;
}

gboolean
graft_op_read_dtype (GraftOpContext *ctx, const char *name, GraftDType *dtype)
{
  const GraftAttr *attr = graft_op_attr (ctx, name);
  const GraftParamSchema *output = graft_schema_get_output (ctx->schema, 0);

  if (attr == NULL)
    return TRUE;
  *dtype = attr->type == GRAFT_ATTR_STRING ? graft_dtype_from_name (attr->strings[0])
                                           : graft_dtype_from_code (attr->ints[0]);
  if (*dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_op_fail (
        ctx, GRAFT_ERROR_ATTRIBUTE,
        _ ("The attribute “%s” names no element type. Set it to one, such as 1 for float32."), name);
  if (output != NULL && (output->tensor_dtypes >> *dtype & 1) == 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("In opset %d, %s cannot give %s. Change the attribute “%s” or raise the opset."),
                          ctx->opset, ctx->node->op_type, graft_dtype_name (*dtype), name);
  return TRUE;
}

gboolean
graft_op_set_shape_like (GraftOpContext *ctx, guint index, guint input, GraftDType dtype)
{
  const GraftInfo *like = graft_op_input (ctx, input);

  return graft_op_set_shape (ctx, index, dtype, like->rank, like->dims);
}

GraftTensor *
graft_op_dup_converted (GraftOpContext *ctx, guint index, GraftDType dtype)
{
  return ctx->error == NULL ? graft_tensor_convert (graft_op_tensor (ctx, index), dtype, &ctx->error) : NULL;
}

GraftAxisSplit
graft_split_at_axis (const GraftTensor *tensor, gint64 axis)
{
  GraftAxisSplit split = { 1, 1, 1 };

  if (axis < 0)
    axis += tensor->rank;
  for (int i = 0; i < tensor->rank; i++)
    *(i < axis ? &split.outer : i == axis ? &split.length : &split.inner) *= tensor->shape[i];
  return split;
}

gboolean
graft_op_resolve_axes (GraftOpContext *ctx, const gint64 *given, int count, int rank, int *axes)
{
  guint64 seen = 0;

  for (int i = 0; i < count; i++)
    {
      int axis;

      if (!graft_op_resolve_axis (ctx, given[i], rank, &axis))
        return FALSE;
      if (seen >> axis & 1)
        return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("Axis %d is listed twice"), axis);
      seen |= G_GUINT64_CONSTANT (1) << axis;
      axes[i] = axis;
    }
  return TRUE;
}

gboolean
graft_op_is_nonnegative (GraftOpContext *ctx, GraftDim dim)
{
  GraftTruth negative = graft_dim_less (dim, graft_dim_int (0));

  if (negative == GRAFT_MAYBE && ctx->driver != NULL && ctx->driver->is_nonnegative != NULL)
    return ctx->driver->is_nonnegative (ctx, dim);
  return negative == GRAFT_NO;
}
