/* Indices checked and turned into positions, before any element is moved. */
#include "ops/movement/movement.h"

static gboolean
fail_index (GraftOpContext *ctx, gint64 index, int axis, gint64 size)
{
  return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                              _ ("Index %lld is out of range: axis %d has the size %lld"), (long long) index,
                              axis, (long long) size);
}

gboolean
graft_move_check_indices (GraftOpContext *ctx, const GraftTensor *indices, GraftDim size, int axis)
{
  if (indices == NULL || !graft_dim_is_int (size) || indices->count > GRAFT_MAX_TRACKED_ELEMENTS)
    return TRUE;
  for (gint64 i = 0; i < indices->count; i++)
    {
      gint64 index = graft_tensor_get_int (indices, i);

      if (index < -size.value || index >= size.value)
        return fail_index (ctx, index, axis, size.value);
    }
  return TRUE;
}

GraftTensor *
graft_move_read_indices (GraftOpContext *ctx, const GraftTensor *indices, const GraftTensor *data, int axis,
                         int n_axes)
{
  g_autoptr (GraftTensor) result = graft_tensor_new (GRAFT_DTYPE_INT64, 1, &indices->count, &ctx->error);
  gint64 *values;

  if (result == NULL)
    return NULL;
  values = result->data;
  graft_tensor_read_ints (indices, 0, indices->count, values);
  for (int k = 0; k < n_axes; k++)
    for (gint64 i = k, size = data->shape[axis + k]; i < indices->count; i += n_axes)
      {
        if (values[i] < -size || values[i] >= size)
          {
            fail_index (ctx, values[i], axis + k, size);
            return NULL;
          }
        values[i] += values[i] < 0 ? size : 0;
      }
  return g_steal_pointer (&result);
}

GraftTensor *
graft_move_locate_elements (GraftOpContext *ctx, const GraftTensor *indices, const GraftTensor *data,
                            int axis)
{
  GraftTensor *result = graft_move_read_indices (ctx, indices, data, axis, 1);
  GraftWalk walk = graft_walk_dense (data->rank, data->shape);
  gint64 position[GRAFT_MAX_RANK] = { 0 }, stride = walk.strides[axis], base = 0;

  walk.strides[axis] = 0;
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    {
      gint64 *value = (gint64 *) result->data + i;

      *value = base + *value * stride;
      for (int k = data->rank - 1; k >= 0; k--)
        {
          base += walk.strides[k];
          if (++position[k] < indices->shape[k])
            break;
          base -= position[k] * walk.strides[k];
          position[k] = 0;
        }
    }
  return result;
}

GraftTensor *
graft_move_locate_blocks (GraftOpContext *ctx, const GraftTensor *indices, const GraftTensor *data,
                          int batch_axes)
{
  int depth = (int) indices->shape[indices->rank - 1];
  gint64 rows = graft_span_count (indices, 0, indices->rank - 1);
  gint64 rows_in_batch = graft_span_count (indices, batch_axes, indices->rank - 1);
  g_autoptr (GraftTensor) read = graft_move_read_indices (ctx, indices, data, batch_axes, depth);
  GraftTensor *blocks = read != NULL ? graft_tensor_new (GRAFT_DTYPE_INT64, 1, &rows, &ctx->error) : NULL;

  for (gint64 row = 0; blocks != NULL && row < rows; row++)
    {
      gint64 block = row / rows_in_batch;

      for (int k = 0; k < depth; k++)
        block = block * data->shape[batch_axes + k] + ((gint64 *) read->data)[row * depth + k];
      ((gint64 *) blocks->data)[row] = block;
    }
  return blocks;
}

typedef struct
{
  guint8 *to;
  const guint8 *from;
  const gint64 *indices;
  gint64 count, axis_size;
  gsize bytes; /* that one index stands for */
} Take;

static void
take_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Take take = *(Take *) user_data;
  gint64 base = start / take.count * take.axis_size, k = start % take.count;

  for (gint64 i = start; i < end; i++)
    {
      graft_copy_bytes (take.to + (gsize) i * take.bytes,
                        take.from + (gsize) (base + take.indices[k]) * take.bytes, take.bytes);
      if (++k == take.count)
        {
          k = 0;
          base += take.axis_size;
        }
    }
}

void
graft_move_take (GraftTensor *to, const GraftTensor *from, int axis, const gint64 *indices, gint64 count,
                 GraftPool *pool)
{
  gint64 inner = graft_span_count (from, axis + 1, from->rank);
  Take take = { to->data, from->data,        indices,
                count,    from->shape[axis], (gsize) inner * graft_dtype_size (from->dtype) };

  if (to->count == 0)
    return;
  graft_pool_for (pool, to->count / inner, 1 + GRAFT_COPY_GRAIN / (gint64) take.bytes, take_range, &take);
  graft_own_strings (to);
}
