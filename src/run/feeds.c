#include "run/feeds.h"

#include "tensor/convert.h"

#include <math.h>

const GraftInfo *
graft_feed_get_declared_type (const GraftValue *value)
{
  const GraftEntry *input = graft_value_find_entry (value, GRAFT_ROLE_INPUT);

  return input != NULL ? input->type : graft_info_unknown ();
}

static gboolean
shape_fits (const GraftInfo *declared, const GraftInfo *data)
{
  if (declared->rank < 0)
    return TRUE;
  if (declared->rank != data->rank)
    return FALSE;
  for (int axis = 0; axis < declared->rank; axis++)
    {
      GraftDim size = declared->dims[axis];

      if (graft_dim_is_int (size) && size.value >= 0 && size.value != data->dims[axis].value)
        return FALSE;
    }
  return TRUE;
}

static gboolean
type_fits (const GraftInfo *declared, const GraftInfo *data)
{
  if (declared == NULL || declared->kind == GRAFT_KIND_UNKNOWN)
    return TRUE;
  if (declared->kind != data->kind)
    return FALSE;
  if (declared->kind == GRAFT_KIND_TENSOR)
    return (declared->dtype == GRAFT_DTYPE_UNKNOWN || declared->dtype == data->dtype)
           && shape_fits (declared, data);

  /* ONNX's own test data does not keep to the shapes declared for the items of a container. */
  for (guint i = 0; declared->kind != GRAFT_KIND_MAP && declared->item != NULL && i < data->items->len; i++)
    {
      const GraftInfo *item = data->items->pdata[i];

      if (declared->item->kind == GRAFT_KIND_TENSOR && declared->item->dtype != GRAFT_DTYPE_UNKNOWN
          && (item->kind != GRAFT_KIND_TENSOR || item->dtype != declared->item->dtype))
        return FALSE;
    }
  return TRUE;
}

static gboolean
fail_misfit (const GraftEntry *input, const GraftInfo *data, GError **error)
{
  g_autofree char *want = graft_info_to_string (input->type);
  g_autofree char *got = graft_info_to_string (data);
  gboolean same_type = input->type->kind == data->kind && input->type->dtype == data->dtype;

  return graft_fail (error, same_type ? GRAFT_ERROR_SHAPE : GRAFT_ERROR_TYPE,
                     _ ("The input “%s” takes %s, but the data is %s"), input->value->name, want, got);
}

gboolean
graft_feed_check (const GraftValue *value, const GraftInfo *data, GError **error)
{
  const GraftEntry *input = graft_value_find_entry (value, GRAFT_ROLE_INPUT);

  if (!graft_info_has_data (data))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("No data was given for the input “%s”"), value->name);
  return input == NULL || type_fits (input->type, data) || fail_misfit (input, data, error);
}

static gboolean
is_real (GraftDType dtype)
{
  return graft_dtype_is_float (dtype) || graft_dtype_is_integer (dtype) || dtype == GRAFT_DTYPE_BOOL;
}

/* Floats may be rounded, but not to infinity or a limit; anything else must stay exact. Returns: -1 if all do
 */
static gint64
find_spoiled_element (const GraftTensor *from, const GraftTensor *to)
{
  for (gint64 i = 0; i < from->count; i++)
    {
      double before = graft_tensor_get_double (from, i);
      double after = graft_tensor_get_double (to, i);

      if (graft_dtype_is_narrow_float (to->dtype) && !graft_narrow_holds (to->dtype, before))
        return i;
      if (graft_dtype_is_float (to->dtype) ? !isfinite (before) != !isfinite (after) : before != after)
        return i;
    }
  return -1;
}

static GraftInfo *
convert (const GraftValue *value, const GraftTensor *from, GraftDType dtype, GError **error)
{
  g_autoptr (GraftTensor) to = graft_tensor_convert (from, dtype, error);
  g_autoptr (GString) element = NULL;
  gint64 spoiled;

  if (to == NULL)
    return NULL;
  spoiled = find_spoiled_element (from, to);
  if (spoiled < 0)
    return graft_info_new_for_tensor (to);

  element = g_string_new (NULL);
  graft_tensor_append_excerpt (from, spoiled, element);
  graft_fail (error, GRAFT_ERROR_TYPE, _ ("The input “%s” takes %s, which cannot hold the %s in the %s data"),
              value->name, graft_dtype_name (dtype), element->str, graft_dtype_name (from->dtype));
  return NULL;
}

static GraftInfo *
wrap_in_optional (const GraftInfo *data)
{
  GPtrArray *items = graft_info_array_new ();

  g_ptr_array_add (items, graft_info_ref (data));
  return graft_info_new_container (GRAFT_KIND_OPTIONAL, data, items);
}

GraftInfo *
graft_feed_adapt (const GraftValue *value, const GraftInfo *data, GPtrArray *notices, GError **error)
{
  const GraftInfo *declared = graft_feed_get_declared_type (value);
  g_autoptr (GraftInfo) result = NULL;

  if (declared->kind == GRAFT_KIND_OPTIONAL && data->kind != GRAFT_KIND_OPTIONAL)
    result = wrap_in_optional (data);
  else if (declared->kind == GRAFT_KIND_TENSOR && data->tensor != NULL && declared->dtype != data->dtype
           && is_real (declared->dtype) && is_real (data->dtype) && shape_fits (declared, data))
    {
      result = convert (value, data->tensor, declared->dtype, error);
      if (result == NULL)
        return NULL;
      if (notices != NULL)
        g_ptr_array_add (notices, g_strdup_printf (_ ("The data for “%s” was converted from %s to %s."),
                                                   value->name, graft_dtype_name (data->dtype),
                                                   graft_dtype_name (declared->dtype)));
    }
  else
    result = graft_info_ref (data);
  return graft_feed_check (value, result, error) ? g_steal_pointer (&result) : NULL;
}
