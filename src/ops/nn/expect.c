#include "ops/nn/expect.h"

#include "ops/nn/families.h"

gboolean
graft_dims_agree (GraftDim *dim, GraftDim other)
{
  if (graft_dim_equal (*dim, other) == GRAFT_NO)
    return FALSE;
  if (graft_dim_is_unknown (*dim) || graft_dim_is_int (other))
    *dim = other;
  return TRUE;
}

/* @format takes the input's name, its shape and the other shape. */
static gboolean
fail_shape (GraftOpContext *ctx, guint index, const char *format, int rank, const GraftDim *dims)
{
  g_autoptr (GraftInfo) needed = graft_info_new (GRAFT_DTYPE_UNKNOWN, rank, dims);
  g_autofree char *has = graft_info_shape_to_string (graft_op_input (ctx, index));
  g_autofree char *needs = graft_info_shape_to_string (needed);

  return graft_op_fail_input (ctx, index, GRAFT_ERROR_SHAPE, format, graft_op_input_name (ctx, index), has,
                              needs);
}

gboolean
graft_expect_input (GraftOpContext *ctx, guint index)
{
  return graft_op_input (ctx, index) != NULL
         || graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("The input %s is needed here"),
                           graft_op_input_name (ctx, index));
}

gboolean
graft_expect_batched_shape (GraftOpContext *ctx, guint index, int batch_axis, int rank, GraftDim *dims)
{
  int actual_rank = graft_op_input_rank (ctx, index);
  gboolean fits = actual_rank == rank;

  if (actual_rank < 0)
    return TRUE;
  for (int axis = 0; fits && axis < rank; axis++)
    {
      GraftDim size = graft_op_input_dim (ctx, index, axis);

      fits = axis == batch_axis ? graft_op_unify_dim (ctx, &dims[axis], size, index)
                                : graft_dims_agree (&dims[axis], size);
    }
  return fits || fail_shape (ctx, index, _ ("Input %s has the shape %s, but %s is needed"), rank, dims);
}

gboolean
graft_expect_shape (GraftOpContext *ctx, guint index, int rank, GraftDim *dims)
{
  return graft_expect_batched_shape (ctx, index, -1, rank, dims);
}

gboolean
graft_expect_broadcast (GraftOpContext *ctx, guint index, int rank, GraftDim *dims)
{
  int actual_rank = graft_op_input_rank (ctx, index);
  gboolean fits = actual_rank <= rank;

  if (actual_rank < 0 || rank < 0)
    return TRUE;
  for (int axis = 0; fits && axis < actual_rank; axis++)
    {
      GraftDim size = graft_op_input_dim (ctx, index, axis), target = dims[rank - actual_rank + axis];
      gboolean is_batch = axis == 0 && actual_rank == rank && rank > 1;

      if (graft_dim_is (size, 1))
        continue;
      if (graft_dim_is_int (size))
        fits = is_batch ? graft_op_unify_dim (ctx, &dims[0], size, index) : graft_dims_agree (&target, size);
      else if (is_batch && graft_dim_is_int (target))
        /* If they cannot be equal, the symbolic one may still be 1. */
        graft_op_unify_dim (ctx, &dims[0], size, index);
    }
  return fits
         || fail_shape (ctx, index, _ ("Input %s has the shape %s, which does not broadcast to %s"), rank,
                        dims);
}

gboolean
graft_expect_count (GraftOpContext *ctx, guint index, GraftDim count)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  if (input == NULL || graft_dims_agree (&count, graft_info_count (input)))
    return TRUE;
  return fail_shape (ctx, index, _ ("Input %s has the shape %s, but needs as many elements as %s"), 1,
                     &count);
}

gboolean
graft_expect_multiple (GraftOpContext *ctx, guint index, GraftDim size, gint64 parts)
{
  g_autofree char *text = NULL;

  if (!graft_dim_is_int (size) || size.value % parts == 0)
    return TRUE;
  text = graft_dim_to_string (size);
  return graft_op_fail_input (ctx, index, GRAFT_ERROR_SHAPE,
                              _ ("The size %s of input %s cannot be split into %lld equal parts"), text,
                              graft_op_input_name (ctx, index), (long long) parts);
}

gboolean
graft_read_setting (GraftOpContext *ctx, const char *name, gint64 fallback, gint64 least, gint64 *value)
{
  *value = graft_op_int (ctx, name, fallback);
  if (*value >= least && *value <= GRAFT_MAX_SETTING)
    return TRUE;
  if (graft_op_attr (ctx, name) == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute %s is needed here"), name);
  return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                        _ ("The attribute %s is %lld, but must be from %lld to %d"), name, (long long) *value,
                        (long long) least, GRAFT_MAX_SETTING);
}

gboolean
graft_read_choice (GraftOpContext *ctx, const char *name, const char *const *choices, int *choice)
{
  const char *text = graft_op_string (ctx, name, choices[0]);
  g_autofree char *known = NULL;

  for (*choice = 0; choices[*choice] != NULL; ++*choice)
    if (g_ascii_strcasecmp (text, choices[*choice]) == 0)
      return TRUE;
  known = g_strjoinv (", ", (char **) choices);
  return graft_op_fail (ctx, graft_unknown_choice_code (ctx),
                        _ ("The attribute %s is “%s”, but must be one of: %s"), name, text, known);
}

gboolean
graft_refuse_float64 (GraftOpContext *ctx, guint index)
{
  if (graft_op_input_dtype (ctx, index) != GRAFT_DTYPE_FLOAT64)
    return TRUE;
  return graft_op_fail_input (ctx, index, GRAFT_ERROR_UNSUPPORTED,
                              _ ("Graft cannot compute %s in float64; cast its inputs to float32"),
                              ctx->op->name);
}

gboolean
graft_refuse_feature (GraftOpContext *ctx, const char *feature)
{
  return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                        _ ("Graft cannot compute %s with “%s”; export the model without it"),
                        ctx->node->op_type, feature);
}

gboolean
graft_require_default (GraftOpContext *ctx, const char *name, gint64 value)
{
  return graft_op_int (ctx, name, value) == value || graft_refuse_feature (ctx, name);
}

GraftError
graft_unknown_choice_code (const GraftOpContext *ctx)
{
  return g_str_equal (graft_node_get_domain (ctx->node), GRAFT_MICROSOFT_DOMAIN) ? GRAFT_ERROR_UNSUPPORTED
                                                                                 : GRAFT_ERROR_ATTRIBUTE;
}
