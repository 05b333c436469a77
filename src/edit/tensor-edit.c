#include "edit/tensor-edit.h"

#include "tensor/convert.h"
#include "tensor/literal.h"

#include <math.h>

typedef struct
{
  gint64 start, step, count;
} Range;

static gboolean
parse_int (const char *text, gint64 *value, GError **error)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (text));

  if (!g_ascii_string_to_signed (trimmed, 10, -GRAFT_MAX_ELEMENTS, GRAFT_MAX_ELEMENTS, value, NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a whole number of a usable size."), text);
  return TRUE;
}

static gboolean
parse_position (const char *text, gint64 size, gint64 *position, GError **error)
{
  if (!parse_int (text, position, error))
    return FALSE;
  if (*position < -size || *position >= size)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Position %s is outside a size of %lld."), text,
                       (long long) size);

  *position += *position < 0 ? size : 0;
  return TRUE;
}

static gboolean
parse_bound (const char *text, gint64 size, gint64 step, gint64 *bound, GError **error)
{
  if (*text == '\0')
    return TRUE;
  if (!parse_int (text, bound, error))
    return FALSE;

  *bound += *bound < 0 ? size : 0;
  *bound = step > 0 ? CLAMP (*bound, 0, size) : CLAMP (*bound, -1, size - 1);
  return TRUE;
}

static gboolean
parse_range (const char *text, gint64 size, Range *range, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 3);
  gint64 step = 1, start, end;

  for (guint i = 0; parts[i] != NULL; i++)
    g_strstrip (parts[i]);
  if (parts[2] != NULL && *parts[2] != '\0' && !parse_int (parts[2], &step, error))
    return FALSE;
  if (step == 0)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The range “%s” has a step of 0."), text);

  start = step > 0 ? 0 : size - 1;
  end = step > 0 ? size : -1;
  if (!parse_bound (parts[0], size, step, &start, error) || !parse_bound (parts[1], size, step, &end, error))
    return FALSE;

  *range = (Range){ start, step, MAX (0, (end - start + step - (step > 0 ? 1 : -1)) / step) };
  return TRUE;
}

static void
copy_ranges (GraftTensor *result, const GraftTensor *tensor, const Range *ranges)
{
  int last = tensor->rank - 1;
  gint64 run = last >= 0 && ranges[last].step == 1 ? ranges[last].count : 1;

  for (gint64 to = 0; to < result->count; to += run)
    {
      gint64 rest = to, from = 0, stride = 1;

      for (int axis = last; axis >= 0; axis--)
        {
          from += (ranges[axis].start + rest % ranges[axis].count * ranges[axis].step) * stride;
          rest /= ranges[axis].count;
          stride *= tensor->shape[axis];
        }
      graft_tensor_copy_elements (result, to, tensor, from, run);
    }
}

/* Returns: (transfer full) (nullable): one item for each of @rank axes */
static GStrv
spread_over_axes (const char *text, int rank, GError **error)
{
  g_auto (GStrv) items = graft_split_list (text, error);
  g_autoptr (GStrvBuilder) axes = g_strv_builder_new ();
  int n_items, gap;

  if (items == NULL)
    return NULL;

  n_items = g_strv_length (items);
  for (gap = 0; gap < n_items && !g_str_equal (items[gap], "...");)
    gap++;
  n_items -= gap < n_items;
  if (n_items > rank)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” has %d ranges, but the tensor's rank is %d."), text,
                  n_items, rank);
      return NULL;
    }

  for (int axis = 0; axis < rank; axis++)
    if (axis < gap)
      g_strv_builder_add (axes, items[axis]);
    else if (axis < gap + rank - n_items)
      g_strv_builder_add (axes, ":");
    else
      g_strv_builder_add (axes, items[axis - (rank - n_items) + 1]);
  return g_strv_builder_end (axes);
}

GraftTensor *
graft_tensor_edit_slice (const GraftTensor *tensor, const char *ranges, GError **error)
{
  g_auto (GStrv) items = spread_over_axes (ranges, tensor->rank, error);
  Range parsed[GRAFT_MAX_RANK] = { 0 };
  gint64 shape[GRAFT_MAX_RANK] = { 0 };
  GraftTensor *result;
  int rank = 0;

  if (items == NULL)
    return NULL;

  for (int axis = 0; axis < tensor->rank; axis++)
    {
      gboolean is_range = strchr (items[axis], ':') != NULL;

      parsed[axis] = (Range){ 0, 1, 1 };
      if (is_range ? !parse_range (items[axis], tensor->shape[axis], &parsed[axis], error)
                   : !parse_position (items[axis], tensor->shape[axis], &parsed[axis].start, error))
        return NULL;
      if (is_range)
        shape[rank++] = parsed[axis].count;
    }

  result = graft_tensor_new (tensor->dtype, rank, shape, error);
  if (result != NULL)
    copy_ranges (result, tensor, parsed);
  return result;
}

GraftTensor *
graft_tensor_edit_reshape (const GraftTensor *tensor, const char *sizes, GError **error)
{
  g_auto (GStrv) items = graft_split_list (sizes, error);
  gint64 shape[GRAFT_MAX_RANK] = { 0 }, count;
  int rank, open = -1;

  if (items == NULL)
    return NULL;

  rank = g_strv_length (items);
  if (rank > GRAFT_MAX_RANK)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor can have at most %d axes."), GRAFT_MAX_RANK);
      return NULL;
    }

  for (int axis = 0; axis < rank; axis++)
    {
      if (!parse_int (items[axis], &shape[axis], error))
        return NULL;
      if (shape[axis] == -1 && open < 0)
        shape[open = axis] = 1;
      if (shape[axis] < 0)
        {
          graft_fail (error, GRAFT_ERROR_SYNTAX,
                      _ ("In “%s”, one size can be -1, and no other can be negative."), sizes);
          return NULL;
        }
    }
  if (!graft_shape_count (rank, shape, &count, error))
    return NULL;
  if (open >= 0 && count > 0)
    count *= shape[open] = tensor->count / count;

  if (count != tensor->count)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The tensor's %lld elements do not fill the shape %s."),
                  (long long) tensor->count, sizes);
      return NULL;
    }
  return graft_tensor_new_view (tensor, 0, rank, shape);
}

static GraftTensor *
parse_element (GraftDType dtype, const char *element, GError **error)
{
  g_autofree char *literal = g_strdup_printf ("%s[]=%s", graft_dtype_name (dtype), element);

  if (dtype != GRAFT_DTYPE_STRING && (*element == '\0' || strchr (element, ',') != NULL))
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("It takes one number, not “%s”."), element);
      return NULL;
    }
  return graft_tensor_parse (literal, error);
}

GraftTensor *
graft_tensor_edit_fill (const GraftInfo *type, const char *fill, GError **error)
{
  GraftDType dtype = type->dtype;
  int rank = type->rank;
  gint64 shape[GRAFT_MAX_RANK];
  g_autoptr (GraftTensor) element = NULL;
  GraftTensor *result;

  if (dtype == GRAFT_DTYPE_UNKNOWN || !graft_info_get_fixed_shape (type, shape))
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The tensor has no usable type and shape. Set all of it."));
      return NULL;
    }

  if (g_str_has_prefix (fill, "random"))
    {
      g_autofree char *sizes = graft_shape_to_string (rank, shape);
      g_autofree char *literal = g_strdup_printf ("%s%s=%s", graft_dtype_name (dtype), sizes, fill);

      return graft_tensor_parse (literal, error);
    }

  element = parse_element (dtype, fill, error);
  result = element != NULL ? graft_tensor_new (dtype, rank, shape, error) : NULL;
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    graft_tensor_copy_elements (result, i, element, 0, 1);
  return result;
}

static gboolean
parse_index (const GraftTensor *tensor, const char *text, gint64 *index, GError **error)
{
  g_auto (GStrv) items = graft_split_list (text, error);

  if (items == NULL)
    return FALSE;
  if (g_strv_length (items) == 1)
    return parse_position (items[0], tensor->count, index, error);
  if ((int) g_strv_length (items) != tensor->rank)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is no position in a tensor of rank %d."), text,
                       tensor->rank);

  *index = 0;
  for (int axis = 0; axis < tensor->rank; axis++)
    {
      gint64 position;

      if (!parse_position (items[axis], tensor->shape[axis], &position, error))
        return FALSE;
      *index = *index * tensor->shape[axis] + position;
    }
  return TRUE;
}

GraftTensor *
graft_tensor_edit_element (const GraftTensor *tensor, const char *index, const char *element, GError **error)
{
  g_autoptr (GraftTensor) parsed = parse_element (tensor->dtype, element, error);
  GraftTensor *result;
  gint64 at;

  if (parsed == NULL || !parse_index (tensor, index, &at, error))
    return NULL;

  result = graft_tensor_new (tensor->dtype, tensor->rank, tensor->shape, error);
  if (result == NULL)
    return NULL;

  graft_tensor_copy_elements (result, 0, tensor, 0, at);
  graft_tensor_copy_elements (result, at, parsed, 0, 1);
  graft_tensor_copy_elements (result, at + 1, tensor, at + 1, tensor->count - at - 1);
  return result;
}

static gboolean
is_out_of_range (GraftDType dtype, double before, double after)
{
  if (!isfinite (before))
    return isnan (before) ? !isnan (after) : after != before;
  if (graft_dtype_is_float (dtype) && before != 0 && after == 0)
    return TRUE;
  if (graft_dtype_is_narrow_float (dtype))
    return !graft_narrow_holds (dtype, before);
  return graft_dtype_is_integer (dtype) ? !(fabs (after - before) < 1) : !isfinite (after);
}

gint64
graft_tensor_count_overflows (const GraftTensor *tensor, const GraftTensor *converted)
{
  gint64 count = 0;

  if (tensor->dtype == GRAFT_DTYPE_STRING || converted->dtype == GRAFT_DTYPE_STRING
      || converted->dtype == GRAFT_DTYPE_BOOL)
    return 0;

  for (gint64 i = 0; i < tensor->count; i++)
    count += is_out_of_range (converted->dtype, graft_tensor_get_double (tensor, i),
                              graft_tensor_get_double (converted, i));
  return count;
}
