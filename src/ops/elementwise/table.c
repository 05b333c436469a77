#include "ops/elementwise/table.h"

#include "tensor/convert.h"

#include <math.h>

const GraftAttr *
graft_table_find (const GraftOpContext *ctx, const char *name, ...)
{
  const GraftAttr *attr = NULL;
  va_list names;

  va_start (names, name);
  for (; name != NULL && graft_table_count (attr) == 0; name = va_arg (names, const char *))
    attr = graft_op_attr (ctx, name);
  va_end (names);
  return graft_table_count (attr) > 0 ? attr : NULL;
}

GraftDType
graft_table_dtype (const GraftAttr *attr)
{
  switch (attr != NULL ? attr->type : GRAFT_ATTR_UNDEFINED)
    {
    case GRAFT_ATTR_INT:
    case GRAFT_ATTR_INTS:
      return GRAFT_DTYPE_INT64;
    case GRAFT_ATTR_FLOAT:
    case GRAFT_ATTR_FLOATS:
      return GRAFT_DTYPE_FLOAT32;
    case GRAFT_ATTR_STRING:
    case GRAFT_ATTR_STRINGS:
      return GRAFT_DTYPE_STRING;
    case GRAFT_ATTR_TENSOR:
      return graft_weight_get_info (attr->weights[0])->dtype;
    default:
      return GRAFT_DTYPE_UNKNOWN;
    }
}

gint64
graft_table_count (const GraftAttr *attr)
{
  if (attr == NULL)
    return 0;
  return attr->type == GRAFT_ATTR_TENSOR ? graft_info_count (graft_weight_get_info (attr->weights[0])).value
                                         : attr->count;
}

GraftTensor *
graft_table_load (GraftOpContext *ctx, const GraftAttr *attr, GraftDType dtype)
{
  gint64 count = graft_table_count (attr);
  g_autoptr (GraftTensor) stored = NULL;

  if (ctx->error != NULL)
    return NULL;
  if (count == 0)
    return graft_tensor_new (dtype, 1, &count, &ctx->error);
  stored = attr->type == GRAFT_ATTR_TENSOR
               ? graft_weight_load (attr->weights[0], &ctx->error)
               : graft_tensor_new_from_data (graft_table_dtype (attr), 1, &count, attr->data);
  return stored != NULL ? graft_tensor_convert (stored, dtype, &ctx->error) : NULL;
}

gboolean
graft_table_require_count (GraftOpContext *ctx, const char *name, const GraftAttr *attr, gint64 count)
{
  return graft_table_count (attr) == count
         || graft_op_fail (
             ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” has the length %lld, but it needs %lld."),
             attr != NULL ? attr->name : name, (long long) graft_table_count (attr), (long long) count);
}

gboolean
graft_table_require_either (GraftOpContext *ctx, const GraftAttr *attr, const char *name, const char *other)
{
  return attr != NULL
         || graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("%s needs the attribute “%s” or “%s”. Set one."),
                           ctx->node->op_type, name, other);
}

gboolean
graft_table_require_keys (GraftOpContext *ctx, const GraftAttr *attr, GraftDType dtype)
{
  GraftDType keys = graft_table_dtype (attr);

  if (dtype == GRAFT_DTYPE_UNKNOWN
      || (graft_dtype_is_float (dtype) == graft_dtype_is_float (keys)
          && graft_dtype_is_integer (dtype) == graft_dtype_is_integer (keys)))
    return TRUE;
  return graft_op_fail_input (ctx, 0, GRAFT_ERROR_TYPE,
                              _ ("The input is %s, but “%s” lists %s keys. Cast the input."),
                              graft_dtype_name (dtype), attr->name, graft_dtype_name (keys));
}

/* A float is looked up by its bits, once zeros and NaNs each have one form. */
static gint64
number_key (const GraftTensor *tensor, gint64 at)
{
  double value;
  gint64 bits;

  if (!graft_dtype_is_float (tensor->dtype))
    return graft_tensor_get_int (tensor, at);
  value = graft_tensor_get_double (tensor, at);
  value = isnan (value) ? NAN : value == 0 ? 0 : value;
  memcpy (&bits, &value, sizeof bits);
  return bits;
}

GHashTable *
graft_table_index_new (const GraftTensor *keys)
{
  gboolean strings = keys->dtype == GRAFT_DTYPE_STRING;
  GHashTable *index = g_hash_table_new_full (strings ? g_str_hash : g_int64_hash,
                                             strings ? g_str_equal : g_int64_equal, g_free, NULL);

  for (gint64 i = 0; i < keys->count; i++)
    g_hash_table_insert (index,
                         strings ? g_strdup (((char **) keys->data)[i])
                                 : g_memdup2 (&(gint64){ number_key (keys, i) }, sizeof (gint64)),
                         GSIZE_TO_POINTER (i + 1));
  return index;
}

gint64
graft_table_index_find (GHashTable *index, const GraftTensor *tensor, gint64 at)
{
  gpointer found = tensor->dtype == GRAFT_DTYPE_STRING
                       ? g_hash_table_lookup (index, ((char **) tensor->data)[at])
                       : g_hash_table_lookup (index, &(gint64){ number_key (tensor, at) });

  return (gint64) GPOINTER_TO_SIZE (found) - 1;
}
