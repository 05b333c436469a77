/* Operators that keep or reorder elements by a condition, or by their values. */
#include "ops/movement/movement.h"

#include <math.h>

/* The shape of input 0 with a new size on the `axis` attribute; without one, of a flat list. */
static gboolean
shape_selection (GraftOpContext *ctx, GraftDim kept, GraftDim *original)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims), axis;

  *original = graft_info_count (ctx->inputs[0]);
  if (graft_op_attr (ctx, "axis") == NULL)
    return graft_move_set_shape (ctx, 1, &kept);
  if (rank < 0)
    return graft_move_set_shape (ctx, -1, NULL);
  if (!graft_move_read_axis (ctx, 0, rank, &axis))
    return FALSE;
  *original = dims[axis];
  dims[axis] = kept;
  return graft_move_set_shape (ctx, rank, dims);
}

/* Returns: (transfer full): input 0, flat if there is no `axis` attribute */
static GraftTensor *
dup_selected_input (GraftOpContext *ctx, int *axis)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);

  *axis = 0;
  if (graft_op_attr (ctx, "axis") == NULL)
    return graft_tensor_new_view (data, 0, 1, &data->count);
  graft_move_read_axis (ctx, 0, data->rank, axis);
  return graft_tensor_ref (data);
}

static gboolean
output_selection (GraftOpContext *ctx, const GraftTensor *data, int axis, const GArray *indices)
{
  gint64 shape[GRAFT_MAX_RANK];
  GraftTensor *output;

  memcpy (shape, data->shape, sizeof shape);
  shape[axis] = indices->len;
  output = graft_op_output_shaped (ctx, 0, data->rank, shape);
  if (output != NULL)
    graft_move_take (output, data, axis, (const gint64 *) indices->data, indices->len, ctx->pool);
  return output != NULL;
}

static GArray *
new_index_list (void)
{
  return g_array_new (FALSE, TRUE, sizeof (gint64));
}

static gboolean
is_set (const GraftTensor *tensor, gint64 index)
{
  if (tensor->dtype == GRAFT_DTYPE_BOOL)
    return ((guint8 *) tensor->data)[index];
  if (tensor->dtype == GRAFT_DTYPE_STRING)
    return ((char **) tensor->data)[index][0] != '\0';
  return graft_tensor_get_double (tensor, index) != 0;
}

static gint64
count_set (const GraftTensor *tensor)
{
  gint64 count = 0;

  for (gint64 i = 0; i < tensor->count; i++)
    count += is_set (tensor, i);
  return count;
}

static GraftDim
count_or_name (GraftOpContext *ctx, const GraftTensor *condition)
{
  return condition != NULL ? graft_dim_int (count_set (condition)) : graft_op_fresh_dim (ctx);
}

static gboolean
compress_rule (GraftOpContext *ctx)
{
  GraftDim original;

  return graft_op_require_rank (ctx, 1, 1, 1)
         && shape_selection (ctx, count_or_name (ctx, graft_op_tensor (ctx, 1)), &original);
}

static gboolean
compress_kernel (GraftOpContext *ctx)
{
  const GraftTensor *condition = graft_op_tensor (ctx, 1);
  g_autoptr (GArray) indices = new_index_list ();
  int axis;
  g_autoptr (GraftTensor) data = dup_selected_input (ctx, &axis);

  for (gint64 i = 0; i < condition->count; i++)
    if (is_set (condition, i))
      {
        if (i >= data->shape[axis])
          return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                      _ ("The condition selects index %lld, but there are only %lld"),
                                      (long long) i, (long long) data->shape[axis]);
        g_array_append_val (indices, i);
      }
  return output_selection (ctx, data, axis, indices);
}

static gboolean
non_zero_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0];
  GraftDim dims[] = { data->rank < 0 ? graft_dim_unknown () : graft_dim_int (MAX (data->rank, 1)),
                      count_or_name (ctx, data->tensor) };

  if (data->dtype == GRAFT_DTYPE_COMPLEX64 || data->dtype == GRAFT_DTYPE_COMPLEX128)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft cannot search complex numbers"));
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_INT64, 2, dims);
}

static gboolean
non_zero_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftTensor *output = graft_op_output_zeros (ctx, 0);

  for (gint64 i = 0, column = 0; output != NULL && i < data->count; i++)
    if (is_set (data, i))
      {
        for (gint64 axis = data->rank - 1, rest = i; axis >= 0; rest /= data->shape[axis--])
          ((gint64 *) output->data)[axis * output->shape[1] + column] = rest % data->shape[axis];
        column++;
      }
  return output != NULL;
}

static gboolean
unique_rule (GraftOpContext *ctx)
{
  GraftDim kept = graft_op_fresh_dim (ctx), original;
  GraftDType dtype = ctx->inputs[0]->dtype;

  if (dtype == GRAFT_DTYPE_COMPLEX64 || dtype == GRAFT_DTYPE_COMPLEX128)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft cannot sort complex numbers"));
  return shape_selection (ctx, kept, &original) && graft_op_set_shape (ctx, 1, GRAFT_DTYPE_INT64, 1, &kept)
         && graft_op_set_shape (ctx, 2, GRAFT_DTYPE_INT64, 1, &original)
         && graft_op_set_shape (ctx, 3, GRAFT_DTYPE_INT64, 1, &kept);
}

static int
compare_elements (const GraftTensor *data, gint64 a, gint64 b)
{
  double x, y;

  if (data->dtype == GRAFT_DTYPE_STRING)
    return strcmp (((char **) data->data)[a], ((char **) data->data)[b]);
  x = graft_tensor_get_double (data, a);
  y = graft_tensor_get_double (data, b);
  if (isnan (x) || isnan (y))
    return !!isnan (x) - !!isnan (y);
  /* Large integers can round to one double. */
  if (x == y && graft_dtype_is_integer (data->dtype))
    return (graft_tensor_get_int (data, a) > graft_tensor_get_int (data, b))
           - (graft_tensor_get_int (data, a) < graft_tensor_get_int (data, b));
  return (x > y) - (x < y);
}

/* @user_data is a tensor of three axes, whose middle one the two indices are of. */
static int
compare_slices (gconstpointer first, gconstpointer second, gpointer user_data)
{
  const GraftTensor *data = user_data;
  gint64 a = *(const gint64 *) first, b = *(const gint64 *) second, inner = data->shape[2];
  int order = 0;

  for (gint64 outer = 0; order == 0 && outer < data->shape[0]; outer++)
    for (gint64 i = 0, base = outer * data->shape[1]; order == 0 && i < inner; i++)
      order = compare_elements (data, (base + a) * inner + i, (base + b) * inner + i);
  return order;
}

typedef struct
{
  GraftTensor *slices;
  GCancellable *cancellable;
} Sorting;

/* A sort cannot be left, but it ends quickly once everything is equal. */
static int
compare_unless_cancelled (gconstpointer first, gconstpointer second, gpointer user_data)
{
  const Sorting *sorting = user_data;

  return g_cancellable_is_cancelled (sorting->cancellable) ? 0
                                                           : compare_slices (first, second, sorting->slices);
}

static gboolean
output_list (GraftOpContext *ctx, guint index, const GArray *list)
{
  return !graft_op_wants_output (ctx, index)
         || graft_op_set_tensor (ctx, index, graft_tensor_new_ints (list->len, (const gint64 *) list->data));
}

static gboolean
unique_kernel (GraftOpContext *ctx)
{
  int axis;
  g_autoptr (GraftTensor) data = dup_selected_input (ctx, &axis);
  gint64 count = data->shape[axis];
  gint64 shape[] = { graft_span_count (data, 0, axis), count, graft_span_count (data, axis + 1, data->rank) };
  g_autoptr (GraftTensor) slices = graft_tensor_new_view (data, 0, 3, shape);
  g_autoptr (GArray) firsts = new_index_list ();
  g_autoptr (GArray) inverse = new_index_list ();
  g_autoptr (GArray) counts = new_index_list ();
  g_autofree gint64 *order = count <= G_MAXINT / 8 ? g_try_new (gint64, 2 * count + 1) : NULL;
  gint64 *first_equal;

  if (order == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  first_equal = order + count;
  for (gint64 i = 0; i < count; i++)
    order[i] = i;
  /* The sort is stable, so each run of equals starts with its first occurrence. */
  g_qsort_with_data (order, (int) count, sizeof *order, compare_unless_cancelled,
                     &(Sorting){ slices, ctx->cancellable });
  if (!graft_op_keep_going (ctx))
    return FALSE;
  for (gint64 i = 0; i < count; i++)
    first_equal[order[i]] = i > 0 && compare_slices (&order[i - 1], &order[i], slices) == 0
                                ? first_equal[order[i - 1]]
                                : order[i];

  g_array_set_size (inverse, (guint) count);
  for (gint64 k = 0, sorted = graft_op_int (ctx, "sorted", 1); k < count; k++)
    {
      gint64 i = sorted ? order[k] : k, *groups = (gint64 *) inverse->data;

      groups[i] = first_equal[i] == i ? firsts->len : groups[first_equal[i]];
      if (first_equal[i] == i)
        g_array_set_size (counts, g_array_append_val (firsts, i)->len);
      g_array_index (counts, gint64, groups[i])++;
    }
  return output_selection (ctx, data, axis, firsts) && output_list (ctx, 1, firsts)
         && output_list (ctx, 2, inverse) && output_list (ctx, 3, counts);
}

static gboolean
trilu_rule (GraftOpContext *ctx)
{
  return graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK) && graft_op_require_single (ctx, 1)
         && graft_op_shape_like_input (ctx);
}

static gboolean
trilu_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0), *diagonal = graft_op_tensor (ctx, 1);
  gint64 rows = data->shape[data->rank - 2], columns = data->shape[data->rank - 1];
  gint64 shift = diagonal != NULL ? graft_tensor_get_int (diagonal, 0) : 0;
  gboolean upper = graft_op_int (ctx, "upper", 1) != 0;
  GraftTensor *output = graft_op_output_zeros (ctx, 0);

  shift = CLAMP (shift, -rows, columns);
  for (gint64 row = 0; output != NULL && row * columns < data->count; row++)
    {
      gint64 edge = CLAMP (row % rows + shift + !upper, 0, columns),
             start = row * columns + (upper ? edge : 0);

      graft_tensor_copy_elements (output, start, data, start, upper ? columns - edge : edge);
    }
  return output != NULL;
}

static gboolean
reverse_sequence_rule (GraftOpContext *ctx)
{
  gint64 batch_axis = graft_op_int (ctx, "batch_axis", 1);
  GraftDim batch;

  if ((batch_axis != 0 && batch_axis != 1) || graft_op_int (ctx, "time_axis", 0) != 1 - batch_axis)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("One of “batch_axis” and “time_axis” must be 0 and the other 1"));
  if (!graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK) || !graft_op_require_rank (ctx, 1, 1, 1))
    return FALSE;
  batch = graft_op_input_dim (ctx, 0, (int) batch_axis);
  if (!graft_op_unify_dim (ctx, &batch, graft_op_input_dim (ctx, 1, 0), 1))
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE, _ ("There must be one length for each sample"));
  return graft_op_shape_like_input (ctx);
}

static gboolean
reverse_sequence_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftWalk walk = graft_walk_dense (data->rank, data->shape);
  gint64 batch_axis = graft_op_int (ctx, "batch_axis", 1), steps = data->shape[1 - batch_axis];
  gint64 time_stride = walk.strides[1 - batch_axis];
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 sample = 0; output != NULL && sample < data->shape[batch_axis]; sample++)
    {
      gint64 length = graft_tensor_get_int (graft_op_tensor (ctx, 1), sample),
             base = sample * walk.strides[batch_axis];

      if (length < 0 || length > steps)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME, _ ("The length %lld is not from 0 to %lld"),
                                    (long long) length, (long long) steps);
      for (gint64 t = 0; data->count > 0 && t < steps; t++)
        graft_tensor_copy_elements (output, base + t * time_stride, data,
                                    base + (t < length ? length - 1 - t : t) * time_stride, walk.strides[1]);
    }
  return output != NULL;
}

static const GraftOp ops[] = {
  { "Compress", compress_rule, compress_kernel, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_MASK }) },
  { "NonZero", non_zero_rule, non_zero_kernel, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_MIXED },
  { "Unique", unique_rule, unique_kernel, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_MIXED },
  { "Trilu", trilu_rule, trilu_kernel, .axes = GRAFT_AXES_BUT_LAST_TWO,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_OFFSETS }) },
  { "ReverseSequence", reverse_sequence_rule, reverse_sequence_kernel, .axes = GRAFT_AXES_REVERSE_SEQUENCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_LENGTH, .table = 0, .axis = GRAFT_AXIS_SHORTEST }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_select_ops, "", ops);
