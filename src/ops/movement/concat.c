/* Joining tensors along an axis, and splitting them again. */
#include "ops/movement/movement.h"

/* @axis is -1 if they differ in rank. */
static gboolean
fail_parts (GraftOpContext *ctx, const GraftInfo *a, const GraftInfo *b, int axis, int index)
{
  g_autofree char *first = graft_info_shape_to_string (a);
  g_autofree char *second = graft_info_shape_to_string (b);

  if (axis < 0)
    return graft_op_fail_input (ctx, index, GRAFT_ERROR_SHAPE,
                                _ ("%s and %s cannot be joined: their numbers of axes differ"), first,
                                second);
  return graft_op_fail_input (ctx, index, GRAFT_ERROR_SHAPE,
                              _ ("%s and %s cannot be joined: they differ on axis %d"), first, second, axis);
}

gboolean
graft_move_concat_shape (GraftOpContext *ctx, GraftInfo *const *parts, guint count, gint64 given_axis,
                         gboolean stack, int first, int *rank, GraftDim *dims)
{
  const GraftInfo *model = NULL;
  GraftDim total = graft_dim_int (0);
  int axis;

  for (guint i = 0; i < count && model == NULL; i++)
    if (parts[i]->rank >= 0)
      model = parts[i];
  *rank = model != NULL ? model->rank + stack : -1;
  if (model == NULL)
    return TRUE;
  if (*rank > GRAFT_MAX_RANK)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would have too many axes"));
  if (!graft_op_resolve_axis (ctx, given_axis, *rank, &axis))
    return FALSE;
  for (int k = 0; k < model->rank; k++)
    dims[k + (stack && k >= axis)] = model->dims[k];

  for (guint i = 0; i < count; i++)
    {
      const GraftInfo *part = parts[i];
      int index = first < 0 ? 0 : first + (int) i;

      if (part->rank >= 0 && part->rank != model->rank)
        return fail_parts (ctx, model, part, -1, index);
      for (int k = 0; part != model && k < part->rank; k++)
        if ((stack || k != axis)
            && !graft_op_unify_dim (ctx, &dims[k + (stack && k >= axis)], part->dims[k], index))
          return fail_parts (ctx, model, part, k, index);
      total = graft_dim_add (total, stack            ? graft_dim_int (1)
                                    : part->rank < 0 ? graft_dim_unknown ()
                                                     : part->dims[axis]);
    }
  dims[axis] = total;
  return TRUE;
}

static void
join_parts (GraftOpContext *ctx, GraftTensor *output, GraftInfo *const *parts, guint count, gint64 axis)
{
  g_autofree const GraftTensor **tensors = g_new (const GraftTensor *, count);

  for (guint i = 0; i < count; i++)
    tensors[i] = parts[i]->tensor;
  graft_tensor_join (output, (int) (axis < 0 ? axis + output->rank : axis), tensors, count, ctx->pool);
}

GraftTensor *
graft_move_concat (GraftOpContext *ctx, const GPtrArray *parts, gint64 axis, gboolean stack)
{
  GraftInfo *const *infos = (GraftInfo *const *) parts->pdata;
  GraftDim dims[GRAFT_MAX_RANK];
  gint64 shape[GRAFT_MAX_RANK];
  GraftTensor *output;
  int rank;

  for (guint i = 0; i < parts->len; i++)
    if (infos[i]->tensor == NULL || infos[i]->dtype != infos[0]->dtype)
      {
        graft_op_fail (ctx, GRAFT_ERROR_TYPE, _ ("Only tensors of one element type can be joined"));
        return NULL;
      }
  if (!graft_move_concat_shape (ctx, infos, parts->len, axis, stack, -1, &rank, dims))
    return NULL;
  for (int i = 0; i < rank; i++)
    shape[i] = dims[i].value;
  output = graft_tensor_new (infos[0]->dtype, rank, shape, &ctx->error);
  if (output != NULL)
    join_parts (ctx, output, infos, parts->len, axis);
  return output;
}

static gboolean
concat_rule (GraftOpContext *ctx)
{
  GraftDType dtype = GRAFT_DTYPE_UNKNOWN;
  GraftDim dims[GRAFT_MAX_RANK];
  int rank;

  for (guint i = 0; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] == NULL)
      return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Input %u is omitted, but every input is needed"), i);
    else if (dtype == GRAFT_DTYPE_UNKNOWN)
      dtype = ctx->inputs[i]->dtype;
  return graft_move_concat_shape (ctx, ctx->inputs, ctx->n_inputs, graft_op_int (ctx, "axis", 1), FALSE, 0,
                                  &rank, dims)
         && graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

static gboolean
concat_kernel (GraftOpContext *ctx)
{
  GraftTensor *output;

  if (ctx->n_inputs == 1)
    return graft_move_view (ctx);
  output = graft_op_output (ctx, 0);
  if (output != NULL)
    join_parts (ctx, output, ctx->inputs, ctx->n_inputs, graft_op_int (ctx, "axis", 1));
  return output != NULL;
}

static gboolean
split_evenly (GraftOpContext *ctx, GraftDim size, GraftDim *parts)
{
  gint64 wanted = graft_op_int (ctx, "num_outputs", -1);
  GraftDim count = graft_dim_int (ctx->n_outputs);
  GraftDim each = wanted >= 0 ? graft_dim_ceil_div (size, count) : graft_dim_floor_div (size, count);
  GraftDim last = graft_dim_sub (size, graft_dim_mul (each, graft_dim_int (count.value - 1)));

  if (wanted >= 0 && wanted != count.value)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("“num_outputs” is %lld, but the node has %u outputs"),
                          (long long) wanted, ctx->n_outputs);
  if (wanted < 0 && ctx->opset >= 18)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("From opset 18 on, Split needs “num_outputs” or a list of sizes"));
  if (graft_dim_is_int (size) && (wanted < 0 ? last.value != each.value : last.value < 0))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("A size of %lld cannot be split into %u equal parts"),
                                (long long) size.value, ctx->n_outputs);
  for (guint i = 0; i < ctx->n_outputs; i++)
    parts[i] = wanted >= 0 && i + 1 == ctx->n_outputs ? last : each;
  return TRUE;
}

static gboolean
check_split_total (GraftOpContext *ctx, GraftDim size, const GraftDim *parts)
{
  GraftDim total = graft_dim_int (0);
  g_autofree char *have = NULL;
  g_autofree char *want = NULL;
  gboolean fixed = TRUE;

  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      total = graft_dim_add (total, parts[i]);
      fixed &= graft_dim_is_int (parts[i]);
    }
  if (graft_dim_same (total, size))
    return TRUE;
  have = graft_dim_to_string (size);
  want = graft_dim_to_string (total);
  if (graft_dim_equal (total, size) == GRAFT_NO || (fixed && graft_dim_is_int (size)))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("The parts add up to %s, but the axis has the size %s"), want, have);
  if (fixed && graft_move_is_free (size))
    graft_op_note_frozen (ctx, graft_op_input (ctx, 1) != NULL,
                          _ ("The parts have fixed sizes, which fit only while %s is %s"), have, want);
  return TRUE;
}

static gboolean
read_split (GraftOpContext *ctx, GraftDim size, GraftDim *parts)
{
  const GraftInfo *list = graft_op_input (ctx, 1);
  guint count;
  const gint64 *sizes = graft_op_ints (ctx, "split", &count);
  GraftDim given = list != NULL ? graft_info_count (list) : graft_dim_int (count);

  if (graft_dim_is (given, 0))
    return split_evenly (ctx, size, parts);
  if (graft_dim_is_int (given) && given.value != ctx->n_outputs)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY,
                          _ ("The node has %u outputs, but lists %lld sizes for them"), ctx->n_outputs,
                          (long long) given.value);
  for (guint i = 0; i < ctx->n_outputs; i++)
    parts[i] = list != NULL ? graft_info_get_element (list, i) : graft_dim_int (sizes[i]);
  graft_move_name_open_dims (ctx, (int) ctx->n_outputs, parts);
  return check_split_total (ctx, size, parts);
}

static gboolean
split_rule (GraftOpContext *ctx)
{
  g_autofree GraftDim *parts = g_new0 (GraftDim, ctx->n_outputs);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims), axis = 0;

  if (rank >= 0 && (!graft_move_read_axis (ctx, 0, rank, &axis) || !read_split (ctx, dims[axis], parts)))
    return FALSE;
  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      dims[axis] = parts[i];
      if (!graft_op_set_shape (ctx, i, ctx->inputs[0]->dtype, rank, dims))
        return FALSE;
    }
  return TRUE;
}

static gboolean
split_kernel (GraftOpContext *ctx)
{
  g_autofree GraftDim *parts = g_new0 (GraftDim, ctx->n_outputs);
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  gint64 start = 0;
  int axis;

  if (!graft_move_read_axis (ctx, 0, data->rank, &axis)
      || !read_split (ctx, graft_dim_int (data->shape[axis]), parts))
    return FALSE;
  for (guint i = 0; i < ctx->n_outputs; start += parts[i++].value)
    if (graft_op_wants_output (ctx, i)
        && !graft_op_set_tensor (
            ctx, i, graft_tensor_cut (data, axis, start, parts[i].value, ctx->pool, &ctx->error)))
      return FALSE;
  return TRUE;
}

static const GraftOp ops[] = {
  { "Concat", concat_rule, concat_kernel, .axes = GRAFT_AXES_CONCAT, GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }),
    .n_repeated = 1 },
  { "Split", split_rule, split_kernel, .axes = GRAFT_AXES_SPLIT,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_PARTS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_concat_ops, "", ops);
