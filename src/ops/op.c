/* What rules and kernels ask of their context. */
#include "ops/op.h"

const GraftInfo *
graft_op_input (const GraftOpContext *ctx, guint index)
{
  return index < ctx->n_inputs ? ctx->inputs[index] : NULL;
}

const GraftTensor *
graft_op_tensor (const GraftOpContext *ctx, guint index)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  return input != NULL ? input->tensor : NULL;
}

GraftDim
graft_op_input_dim (const GraftOpContext *ctx, guint index, int axis)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  if (input == NULL || axis >= input->rank || axis < -input->rank)
    return graft_dim_unknown ();
  return input->dims[axis < 0 ? axis + input->rank : axis];
}

int
graft_op_input_rank (const GraftOpContext *ctx, guint index)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  return input != NULL ? input->rank : -1;
}

GraftDType
graft_op_input_dtype (const GraftOpContext *ctx, guint index)
{
  const GraftInfo *input = graft_op_input (ctx, index);

  return input != NULL ? input->dtype : GRAFT_DTYPE_UNKNOWN;
}

int
graft_op_input_dims (const GraftOpContext *ctx, guint index, GraftDim *dims)
{
  int rank = graft_op_input_rank (ctx, index);

  for (int axis = 0; axis < rank; axis++)
    dims[axis] = graft_op_input_dim (ctx, index, axis);
  return rank;
}

const char *
graft_op_input_name (const GraftOpContext *ctx, guint index)
{
  const GraftParamSchema *param = graft_schema_get_input (ctx->schema, index);

  return param != NULL ? param->name : "?";
}

gboolean
graft_op_wants_output (const GraftOpContext *ctx, guint index)
{
  const GraftParamSchema *param =
      index < ctx->n_outputs ? graft_schema_get_output (ctx->schema, index) : NULL;

  if (ctx->borrowed)
    return index < ctx->n_outputs;
  return graft_node_get_output (ctx->node, index) != NULL
         || (param != NULL && param->option == GRAFT_PARAM_SINGLE);
}

const GraftAttr *
graft_op_attr (const GraftOpContext *ctx, const char *name)
{
  for (guint i = 0; i < ctx->n_attrs; i++)
    if (g_str_equal (ctx->attrs[i].name, name))
      return &ctx->attrs[i];
  return NULL;
}

/* Returns: (nullable): the values of an attribute of either type */
static gconstpointer
attr_values (const GraftOpContext *ctx, const char *name, GraftAttrType single, GraftAttrType list,
             guint *count)
{
  const GraftAttr *attr = graft_op_attr (ctx, name);
  gboolean fits = attr != NULL && (attr->type == single || attr->type == list);

  *count = fits ? attr->count : 0;
  return fits ? attr->data : NULL;
}

const gint64 *
graft_op_ints (const GraftOpContext *ctx, const char *name, guint *count)
{
  return attr_values (ctx, name, GRAFT_ATTR_INT, GRAFT_ATTR_INTS, count);
}

const float *
graft_op_floats (const GraftOpContext *ctx, const char *name, guint *count)
{
  return attr_values (ctx, name, GRAFT_ATTR_FLOAT, GRAFT_ATTR_FLOATS, count);
}

gint64
graft_op_int (const GraftOpContext *ctx, const char *name, gint64 fallback)
{
  guint count;
  const gint64 *values = graft_op_ints (ctx, name, &count);

  return count > 0 ? values[0] : fallback;
}

float
graft_op_float (const GraftOpContext *ctx, const char *name, float fallback)
{
  guint count;
  const float *values = graft_op_floats (ctx, name, &count);

  return count > 0 ? values[0] : fallback;
}

const char *
graft_op_string (const GraftOpContext *ctx, const char *name, const char *fallback)
{
  guint count;
  const char *const *values = attr_values (ctx, name, GRAFT_ATTR_STRING, GRAFT_ATTR_STRINGS, &count);

  return count > 0 ? values[0] : fallback;
}

gboolean
graft_op_read_list (GraftOpContext *ctx, const char *name, guint index, GraftOpList *list)
{
  guint n_ints = 0;
  const gint64 *ints = name != NULL ? graft_op_ints (ctx, name, &n_ints) : NULL;
  const GraftInfo *input = ints == NULL ? graft_op_input (ctx, index) : NULL;
  GraftDim count = input != NULL ? graft_info_count (input) : graft_dim_int (n_ints);

  list->given = ints != NULL || input != NULL;
  list->constant = graft_dim_is_int (count);
  list->count = -1;
  if (!list->constant)
    return TRUE;
  if (count.value < 0 || count.value > (gint64) G_N_ELEMENTS (list->ints))
    return graft_op_fail_input (ctx, input != NULL ? (int) index : -1, GRAFT_ERROR_SHAPE,
                                _ ("The list “%s” has %lld items, more than any tensor has axes"),
                                input != NULL ? graft_op_input_name (ctx, index) : name,
                                (long long) count.value);
  list->count = (int) count.value;
  for (int i = 0; i < list->count; i++)
    {
      list->dims[i] = input != NULL ? graft_info_get_element (input, i) : graft_dim_int (ints[i]);
      list->ints[i] = list->dims[i].value;
      list->constant &= graft_dim_is_int (list->dims[i]);
    }
  if (input != NULL && input->tensor != NULL && !list->constant)
    return graft_op_fail_input (ctx, (int) index, GRAFT_ERROR_TYPE,
                                _ ("The list “%s” must hold whole numbers"),
                                graft_op_input_name (ctx, index));
  return TRUE;
}

static void G_GNUC_PRINTF (4, 0)
    set_fault (GraftOpContext *ctx, int index, GraftError code, const char *format, va_list args)
{
  if (ctx->error != NULL)
    return;
  ctx->error = g_error_new_valist (GRAFT_ERROR, (int) code, format, args);
  ctx->culprit = index;
}

gboolean
graft_op_fail (GraftOpContext *ctx, GraftError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  set_fault (ctx, -1, code, format, args);
  va_end (args);
  return FALSE;
}

gboolean
graft_op_fail_input (GraftOpContext *ctx, int index, GraftError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  set_fault (ctx, index, code, format, args);
  va_end (args);
  return FALSE;
}

void
graft_op_note_frozen (GraftOpContext *ctx, int index, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  if (ctx->driver == NULL || ctx->driver->note_frozen == NULL)
    return;
  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  ctx->driver->note_frozen (ctx, index, message);
}

gboolean
graft_op_keep_going (GraftOpContext *ctx)
{
  return !g_cancellable_set_error_if_cancelled (ctx->cancellable, ctx->error == NULL ? &ctx->error : NULL);
}

gboolean
graft_op_set_info (GraftOpContext *ctx, guint index, GraftInfo *info)
{
  if (index < ctx->n_outputs)
    {
      graft_info_unref (ctx->outputs[index]);
      ctx->outputs[index] = info;
    }
  else
    graft_info_unref (info);
  return TRUE;
}

gboolean
graft_op_set_shape (GraftOpContext *ctx, guint index, GraftDType dtype, int rank, const GraftDim *dims)
{
  g_autoptr (GraftInfo) info = NULL;

  if (rank > GRAFT_MAX_RANK)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would have %d axes; the limit is %d"), rank,
                          GRAFT_MAX_RANK);
  info = graft_info_new (dtype, rank, dims);
  for (int i = 0; i < rank; i++)
    if (graft_dim_is_int (info->dims[i]) && info->dims[i].value < 0)
      {
        g_autofree char *shape = graft_info_shape_to_string (info);

        return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                              _ ("The result would have the shape %s, with a negative size"), shape);
      }
  return graft_op_set_info (ctx, index, g_steal_pointer (&info));
}

GraftDim
graft_op_fresh_dim (GraftOpContext *ctx)
{
  if (ctx->running || ctx->driver == NULL || ctx->driver->fresh_dim == NULL)
    return graft_dim_unknown ();
  return ctx->driver->fresh_dim (ctx);
}

gboolean
graft_op_resolve_axis (GraftOpContext *ctx, gint64 axis, int rank, int *resolved)
{
  *resolved = 0;
  if (axis < -rank || axis >= rank)
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("There is no axis %lld in a tensor of rank %d"),
                          (long long) axis, rank);
  *resolved = (int) (axis < 0 ? axis + rank : axis);
  return TRUE;
}

gboolean
graft_op_require_rank (GraftOpContext *ctx, guint index, int least, int most)
{
  const GraftInfo *input = graft_op_input (ctx, index);
  g_autofree char *shape = NULL;
  const char *format;

  if (input == NULL || input->rank < 0 || (input->rank >= least && input->rank <= most))
    return TRUE;
  shape = graft_info_shape_to_string (input);
  if (least == most)
    format = _ ("Input “%s” has the shape %s, but must have rank %d");
  else if (input->rank < least)
    format = _ ("Input “%s” has the shape %s, but must have at least rank %d");
  else
    format = _ ("Input “%s” has the shape %s, but may have at most rank %d");
  return graft_op_fail_input (ctx, (int) index, GRAFT_ERROR_SHAPE, format, graft_op_input_name (ctx, index),
                              shape, input->rank < least ? least : most);
}

gboolean
graft_op_shape_like_input (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);

  return graft_op_set_info (ctx, 0,
                            input->kind == GRAFT_KIND_UNKNOWN ? graft_info_new (GRAFT_DTYPE_UNKNOWN, -1, NULL)
                                                              : graft_info_dup_type (input));
}

int
graft_op_output_shape (const GraftOpContext *ctx, guint index, gint64 *shape)
{
  if (index >= ctx->n_outputs || !graft_info_get_fixed_shape (ctx->promised[index], shape))
    return -1;
  return ctx->promised[index]->rank;
}

gboolean
graft_op_set_tensor (GraftOpContext *ctx, guint index, GraftTensor *tensor)
{
  if (tensor == NULL)
    return FALSE;
  graft_op_set_info (ctx, index, graft_info_new_for_tensor (tensor));
  graft_tensor_unref (tensor);
  return TRUE;
}

static GraftTensor *
new_output (GraftOpContext *ctx, guint index, int rank, const gint64 *shape, gboolean zeroed)
{
  GraftDType dtype = index < ctx->n_outputs ? ctx->promised[index]->dtype : GRAFT_DTYPE_UNKNOWN;
  GraftTensor *tensor;

  if (rank < 0 || dtype == GRAFT_DTYPE_UNKNOWN)
    {
      graft_op_fail (ctx, GRAFT_ERROR_INTERNAL, _ ("The type or shape of output %u could not be worked out"),
                     index);
      return NULL;
    }
  if ((ctx->op->flags & GRAFT_OP_WIDEN) && graft_dtype_is_narrow_float (dtype))
    dtype = GRAFT_DTYPE_FLOAT32;
  tensor = (zeroed ? graft_tensor_new_zeros : graft_tensor_new) (dtype, rank, shape,
                                                                 ctx->error == NULL ? &ctx->error : NULL);
  return graft_op_set_tensor (ctx, index, tensor) ? tensor : NULL;
}

GraftTensor *
graft_op_output_shaped (GraftOpContext *ctx, guint index, int rank, const gint64 *shape)
{
  return new_output (ctx, index, rank, shape, FALSE);
}

GraftTensor *
graft_op_output (GraftOpContext *ctx, guint index)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (ctx, index, shape);

  return new_output (ctx, index, rank, shape, FALSE);
}

GraftTensor *
graft_op_output_zeros (GraftOpContext *ctx, guint index)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (ctx, index, shape);

  return new_output (ctx, index, rank, shape, TRUE);
}
