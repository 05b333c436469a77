/* Operators that write elements by index into a copy of their input. */
#include "ops/movement/movement.h"

#include <math.h>

typedef enum
{
  REDUCE_NONE,
  REDUCE_ADD,
  REDUCE_MUL,
  REDUCE_MIN,
  REDUCE_MAX,
  REDUCE_MEAN,
} Reduction;

static Reduction
read_reduction (const GraftOpContext *ctx)
{
  static const char *const names[] = { "none", "add", "mul", "min", "max", "mean", NULL };

  return graft_op_choice (ctx, "reduction", names, REDUCE_NONE);
}

static double
reduce_floats (Reduction reduction, double a, double b)
{
  if (reduction == REDUCE_ADD || isnan (a) || isnan (b))
    return a + b;
  return reduction == REDUCE_MUL ? a * b : (reduction == REDUCE_MIN) == (a < b) ? a : b;
}

static gint64
reduce_ints (Reduction reduction, GraftDType dtype, gint64 a, gint64 b)
{
  gboolean less = dtype == GRAFT_DTYPE_UINT64 ? (guint64) a < (guint64) b : a < b;

  if (reduction == REDUCE_ADD || reduction == REDUCE_MUL)
    return (gint64) (reduction == REDUCE_ADD ? (guint64) a + (guint64) b : (guint64) a * (guint64) b);
  return (reduction == REDUCE_MIN) == less ? a : b;
}

static void
reduce_block (Reduction reduction, GraftTensor *to, gint64 start, const GraftTensor *updates, gint64 from,
              gint64 count)
{
  for (gint64 i = start, k = from; i < start + count; i++, k++)
    if (to->dtype == GRAFT_DTYPE_FLOAT32)
      ((float *) to->data)[i] =
          (float) reduce_floats (reduction, ((float *) to->data)[i], ((float *) updates->data)[k]);
    else if (graft_dtype_is_float (to->dtype))
      graft_tensor_set_double (
          to, i,
          reduce_floats (reduction, graft_tensor_get_double (to, i), graft_tensor_get_double (updates, k)));
    else
      graft_tensor_set_int (to, i,
                            reduce_ints (reduction, to->dtype, graft_tensor_get_int (to, i),
                                         graft_tensor_get_int (updates, k)));
}

typedef struct
{
  __extension__ __int128 whole;
  long double real;
  gint64 count;
} Mean;

static void
add_to_mean (Mean *mean, const GraftTensor *tensor, gint64 index)
{
  if (graft_dtype_is_float (tensor->dtype))
    mean->real += graft_tensor_get_double (tensor, index);
  else if (tensor->dtype == GRAFT_DTYPE_UINT64)
    mean->whole += ((const guint64 *) tensor->data)[index];
  else
    mean->whole += graft_tensor_get_int (tensor, index);
  mean->count++;
}

/* Makes each block of @output that has updates the mean of itself and them. The sums are wide enough to be
 * exact for integers, whose means are rounded down. */
static gboolean
average_blocks (GraftOpContext *ctx, GraftTensor *output, const GraftTensor *blocks,
                const GraftTensor *updates)
{
  gint64 size = updates->count / MAX (blocks->count, 1);
  g_autoptr (GraftTensor) memory =
      graft_tensor_new_zeros (GRAFT_DTYPE_UINT8, 2, (gint64[]){ output->count, sizeof (Mean) }, &ctx->error);
  Mean *means = memory != NULL ? memory->data : NULL;

  if (means == NULL)
    return FALSE;
  for (gint64 i = 0; i < updates->count; i++)
    add_to_mean (&means[((gint64 *) blocks->data)[i / size] * size + i % size], updates, i);
  for (gint64 i = 0; i < output->count; i++)
    if (means[i].count > 0)
      {
        Mean *mean = &means[i];

        add_to_mean (mean, output, i);
        if (graft_dtype_is_float (output->dtype))
          graft_tensor_set_double (output, i, (double) (mean->real / mean->count));
        else
          graft_tensor_set_int (output, i,
                                (gint64) (mean->whole / mean->count - (mean->whole % mean->count < 0)));
      }
  return TRUE;
}

/* Writes @updates, in order, over the @blocks (transfer full) (nullable) of a copy of input 0. */
static gboolean
write_blocks (GraftOpContext *ctx, GraftTensor *blocks, const GraftTensor *updates)
{
  g_autoptr (GraftTensor) owned = blocks;
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftTensor *output = owned != NULL ? graft_op_output (ctx, 0) : NULL;
  Reduction reduction = read_reduction (ctx);

  if (output == NULL)
    return FALSE;
  if (reduction != REDUCE_NONE && !graft_dtype_is_float (data->dtype) && !graft_dtype_is_integer (data->dtype)
      && (data->dtype != GRAFT_DTYPE_BOOL || reduction == REDUCE_MEAN))
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft cannot reduce elements of the type %s"),
                          graft_dtype_name (data->dtype));
  graft_tensor_copy_elements (output, 0, data, 0, data->count);
  if (reduction == REDUCE_MEAN)
    return average_blocks (ctx, output, owned, updates);
  for (gint64 i = 0, size = updates->count / MAX (owned->count, 1); i < owned->count; i++)
    if (reduction == REDUCE_NONE)
      graft_tensor_copy_elements (output, ((gint64 *) owned->data)[i] * size, updates, i * size, size);
    else
      reduce_block (reduction, output, ((gint64 *) owned->data)[i] * size, updates, i * size, size);
  return TRUE;
}

static gboolean
check_updates (GraftOpContext *ctx, guint index, int rank, const GraftDim *dims)
{
  const GraftInfo *updates = ctx->inputs[index];
  gboolean fits = updates->rank == rank;
  g_autoptr (GraftInfo) wanted = NULL;
  g_autofree char *have = NULL;
  g_autofree char *want = NULL;

  for (int i = 0; fits && i < rank; i++)
    fits =
        graft_op_unify_dim (ctx, &(GraftDim){ dims[i].value, dims[i].expr }, updates->dims[i], (int) index);
  if (fits || rank < 0 || updates->rank < 0)
    return graft_op_shape_like_input (ctx);
  wanted = graft_info_new (updates->dtype, rank <= GRAFT_MAX_RANK ? rank : -1, dims);
  have = graft_info_shape_to_string (updates);
  want = graft_info_shape_to_string (wanted);
  return graft_op_fail_input (ctx, (int) index, GRAFT_ERROR_SHAPE,
                              _ ("The updates have the shape %s, but %s is needed"), have, want);
}

static gboolean
scatter_elements_rule (GraftOpContext *ctx)
{
  return graft_move_check_element_indices (ctx)
         && check_updates (ctx, 2, ctx->inputs[1]->rank, ctx->inputs[1]->dims);
}

static gboolean
scatter_elements_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  int axis;

  return graft_move_read_axis (ctx, 0, data->rank, &axis)
         && write_blocks (ctx, graft_move_locate_elements (ctx, graft_op_tensor (ctx, 1), data, axis),
                          graft_op_tensor (ctx, 2));
}

static gboolean
scatter_nd_rule (GraftOpContext *ctx)
{
  GraftDim dims[2 * GRAFT_MAX_RANK];
  int rank;

  return graft_move_shape_blocks (ctx, 0, &rank, dims) && check_updates (ctx, 2, rank, dims);
}

static gboolean
scatter_nd_kernel (GraftOpContext *ctx)
{
  return write_blocks (ctx,
                       graft_move_locate_blocks (ctx, graft_op_tensor (ctx, 1), graft_op_tensor (ctx, 0), 0),
                       graft_op_tensor (ctx, 2));
}

static gboolean
tensor_scatter_rule (GraftOpContext *ctx)
{
  const GraftInfo *positions = graft_op_input (ctx, 2);
  GraftDim dims[GRAFT_MAX_RANK], length;
  int rank = graft_op_input_dims (ctx, 0, dims), axis;

  if (rank < 0)
    return graft_op_shape_like_input (ctx);
  if (!graft_move_read_axis (ctx, -2, rank, &axis))
    return FALSE;
  if (axis == 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("“axis” cannot be the batch axis"));
  if (positions != NULL && graft_dim_equal (graft_info_count (positions), dims[0]) == GRAFT_NO)
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_SHAPE,
                                _ ("There must be one write index for each sample"));
  length = graft_op_input_dim (ctx, 1, axis);
  if (graft_dim_less (dims[axis], length) == GRAFT_YES)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("The update is longer than the cache on axis %d"), axis);
  dims[axis] = length;
  return check_updates (ctx, 1, rank, dims);
}

static GraftTensor *
locate_cache_rows (GraftOpContext *ctx, const GraftTensor *cache, const GraftTensor *update, int axis)
{
  const GraftTensor *positions = graft_op_tensor (ctx, 2);
  gboolean circular = g_str_equal (graft_op_string (ctx, "mode", "linear"), "circular");
  gint64 room = cache->shape[axis], length = update->shape[axis];
  gint64 count = graft_span_count (update, 0, axis + 1);
  g_autoptr (GraftTensor) blocks = graft_tensor_new (GRAFT_DTYPE_INT64, 1, &count, &ctx->error);

  for (gint64 i = 0; blocks != NULL && i < count; i++)
    {
      gint64 start = positions != NULL ? graft_tensor_get_int (positions, i / (count / update->shape[0])) : 0;

      if (start < 0 || (!circular && start > room - length))
        {
          graft_op_fail_input (ctx, 2, GRAFT_ERROR_RUNTIME,
                               _ ("Writing at index %lld leaves the cache of %lld"), (long long) start,
                               (long long) room);
          return NULL;
        }
      ((gint64 *) blocks->data)[i] = i / length * room + (start % room + i % length) % room;
    }
  return g_steal_pointer (&blocks);
}

static gboolean
tensor_scatter_kernel (GraftOpContext *ctx)
{
  const GraftTensor *cache = graft_op_tensor (ctx, 0), *update = graft_op_tensor (ctx, 1);
  int axis;

  return graft_move_read_axis (ctx, -2, cache->rank, &axis)
         && write_blocks (ctx, locate_cache_rows (ctx, cache, update, axis), update);
}

static const GraftOp ops[] = {
  { "Scatter", scatter_elements_rule, scatter_elements_kernel, .axes = GRAFT_AXES_INDEX_ELEMENTS,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE },
                  { GRAFT_INPUT_MOVED }) },
  { "ScatterElements", scatter_elements_rule, scatter_elements_kernel, .axes = GRAFT_AXES_INDEX_ELEMENTS,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE },
                  { GRAFT_INPUT_MOVED }) },
  { "ScatterND", scatter_nd_rule, scatter_nd_kernel, .axes = GRAFT_AXES_SCATTER_ND,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_SHORTEST },
                  { GRAFT_INPUT_MOVED }) },
  { "TensorScatter", tensor_scatter_rule, tensor_scatter_kernel, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_CACHE }, { GRAFT_INPUT_KEPT },
                  { GRAFT_INPUT_INDEX, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_scatter_ops, "", ops);
