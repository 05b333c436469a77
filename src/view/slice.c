#include "view/slice.h"

#include "base/table-text.h"
#include "tensor/convert.h"
#include "tensor/stats.h"

#include <math.h>

#define MAX_CLASSES 2000000
#define MAX_COPIED_ELEMENTS 1000000

gint64
graft_axis_size (const GraftTensor *tensor, int axis)
{
  return axis >= 0 ? tensor->shape[axis] : 1;
}

gint64
graft_axis_stride (const GraftTensor *tensor, int axis)
{
  gint64 stride = axis >= 0;

  for (int later = axis + 1; later < tensor->rank; later++)
    stride *= tensor->shape[later];
  return stride;
}

/* Returns: the last axis before @end that is longer than 1 and not taken, or -1 */
static int
find_long_axis (const GraftTensor *tensor, int end, int taken, int also_taken)
{
  for (int axis = end - 1; axis >= 0; axis--)
    if (tensor->shape[axis] > 1 && axis != taken && axis != also_taken)
      return axis;
  return -1;
}

static gboolean
has_channels_last (const GraftTensor *tensor)
{
  const gint64 *last;

  if (tensor->rank < 3)
    return FALSE;
  last = tensor->shape + tensor->rank - 3;
  if (last[0] <= 4 || last[1] <= 4 || last[1] == last[2])
    return FALSE;
  return last[2] <= 4 || (tensor->rank == 4 && last[0] == last[1]);
}

GraftSlice
graft_slice_for_tensor (const GraftTensor *tensor)
{
  int end = tensor->rank - has_channels_last (tensor);
  int last = find_long_axis (tensor, end, -1, -1), before = find_long_axis (tensor, end, last, -1);
  GraftSlice slice = { before >= 0 ? before : last, before >= 0 ? last : -1 };

  slice.channels = find_long_axis (tensor, tensor->rank, slice.rows, slice.columns);
  return slice;
}

void
graft_slice_set_axes (GraftSlice *slice, const GraftTensor *tensor, int rows, int columns)
{
  gboolean swap = rows == columns;
  int old_rows = slice->rows;

  slice->rows = swap ? slice->columns : rows;
  slice->columns = swap ? old_rows : columns;
  slice->channels = find_long_axis (tensor, tensor->rank, slice->rows, slice->columns);
}

void
graft_slice_move_to (GraftSlice *slice, const GraftTensor *tensor, gint64 index)
{
  for (int axis = tensor->rank - 1; axis >= 0; axis--)
    {
      slice->position[axis] = index % tensor->shape[axis];
      index /= tensor->shape[axis];
    }
}

gint64
graft_slice_locate (const GraftSlice *slice, const GraftTensor *tensor, gint64 row, gint64 column)
{
  gint64 index = 0;

  for (int axis = 0; axis < tensor->rank; axis++)
    index = index * tensor->shape[axis]
            + (axis == slice->rows      ? row
               : axis == slice->columns ? column
                                        : slice->position[axis]);
  return index;
}

char *
graft_slice_to_text (const GraftSlice *slice, const GraftTensor *tensor, GError **error)
{
  gint64 n_rows = graft_axis_size (tensor, slice->rows), n_columns = graft_axis_size (tensor, slice->columns);
  GString *text;

  if (n_rows * n_columns > MAX_COPIED_ELEMENTS)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT,
                  _ ("The slice has too many elements to copy; save it as a file instead"));
      return NULL;
    }
  text = g_string_new (NULL);
  for (gint64 row = 0; tensor->count > 0 && row < n_rows; row++)
    for (gint64 column = 0; column < n_columns; column++)
      {
        gint64 element = graft_slice_locate (slice, tensor, row, column);

        if (tensor->dtype == GRAFT_DTYPE_STRING)
          graft_table_append_text (text, ((char **) tensor->data)[element]);
        else
          graft_tensor_append_element (tensor, element, text);
        g_string_append_c (text, column + 1 < n_columns ? '\t' : '\n');
      }
  return g_string_free (text, FALSE);
}

int
graft_tensor_find_score_axis (const GraftTensor *tensor)
{
  int axis = find_long_axis (tensor, tensor->rank, -1, -1);

  return tensor->count > 0 && tensor->dtype != GRAFT_DTYPE_STRING && axis <= 2
                 && graft_axis_size (tensor, axis) <= MAX_CLASSES
             ? axis
             : -1;
}

GraftTensor *
graft_slice_dup_scores (const GraftSlice *slice, const GraftTensor *tensor)
{
  GraftSlice line = *slice;

  line.rows = graft_tensor_find_score_axis (tensor);
  line.columns = -1;
  if (line.rows < 0)
    return NULL;
  return graft_tensor_new_view (tensor, graft_slice_locate (&line, tensor, 0, 0), 1,
                                &tensor->shape[line.rows]);
}

char *
graft_tensor_format_briefly (const GraftTensor *tensor, gint64 index)
{
  GString *text = g_string_new (NULL);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  if (graft_dtype_is_float (tensor->dtype) && isfinite (graft_tensor_get_double (tensor, index)))
    g_string_append (
        text, g_ascii_formatd (number, sizeof number, "%.5g", graft_tensor_get_double (tensor, index)));
  else
    graft_tensor_append_excerpt (tensor, index, text);
  return g_string_free (text, FALSE);
}

guint
graft_rank_classes (const GraftTensor *scores, guint k, GraftClassScore *best, gboolean *were_logits)
{
  g_autofree gint64 *indices = g_new (gint64, k + 1);
  guint count = graft_tensor_find_top (scores, k, indices);
  GraftStats stats = graft_tensor_get_stats (scores);
  double total = 0;

  *were_logits =
      stats.n_finite < scores->count || stats.min < 0 || fabs (stats.mean * scores->count - 1) > 1e-2;
  for (gint64 i = 0; *were_logits && i < scores->count; i++)
    total += exp (graft_tensor_get_double (scores, i) - stats.max);
  for (guint i = 0; i < count; i++)
    {
      double score = graft_tensor_get_double (scores, indices[i]);

      best[i].index = indices[i];
      best[i].probability = !*were_logits ? score : isfinite (total) ? exp (score - stats.max) / total : NAN;
    }
  return count;
}
