#include "dim/info.h"

#include <math.h>
#include <string.h>

#include "tensor/convert.h"

static GraftInfo *
info_alloc (GraftKind kind, GraftDType dtype, int rank)
{
  GraftInfo *info = g_malloc (sizeof (GraftInfo) + (gsize) MAX (rank, 0) * sizeof (GraftDim));

  *info = (GraftInfo){ kind, dtype, MAX (rank, -1), (GraftDim *) (info + 1), .denominator = 1 };
  g_atomic_ref_count_init (&info->ref_count);
  return info;
}

GraftInfo *
graft_info_unknown (void)
{
  static GraftInfo *unknown;

  if (g_once_init_enter (&unknown))
    g_once_init_leave (&unknown, info_alloc (GRAFT_KIND_UNKNOWN, GRAFT_DTYPE_UNKNOWN, -1));
  return unknown;
}

GraftInfo *
graft_info_new (GraftDType dtype, int rank, const GraftDim *dims)
{
  GraftInfo *info = info_alloc (GRAFT_KIND_TENSOR, dtype, rank);

  for (int i = 0; i < rank; i++)
    info->dims[i] = dims != NULL ? dims[i] : graft_dim_unknown ();
  return info;
}

GraftInfo *
graft_info_new_fixed (GraftDType dtype, int rank, const gint64 *shape)
{
  GraftInfo *info = info_alloc (GRAFT_KIND_TENSOR, dtype, rank);

  for (int i = 0; i < rank; i++)
    info->dims[i] = graft_dim_int (shape[i]);
  return info;
}

GraftInfo *
graft_info_new_for_tensor (const GraftTensor *tensor)
{
  GraftInfo *info = graft_info_new_fixed (tensor->dtype, tensor->rank, tensor->shape);

  info->tensor = graft_tensor_ref (tensor);
  return info;
}

static GraftInfo *
new_for_fractions (GraftDType dtype, int rank, const gint64 *shape, const GraftDim *elements,
                   gint64 denominator)
{
  GraftInfo *info = graft_info_new_fixed (dtype, rank, shape);
  gboolean all_plain = TRUE, any_known = FALSE;
  gint64 count;

  if (!graft_shape_count (rank, shape, &count, NULL))
    return info;
  for (gint64 i = 0; i < count; i++)
    {
      all_plain &= graft_dim_is_int (elements[i]);
      any_known |= !graft_dim_is_unknown (elements[i]);
    }
  if (all_plain)
    {
      info->tensor = graft_tensor_new (dtype, rank, shape, NULL);
      for (gint64 i = 0; info->tensor != NULL && i < count; i++)
        if (denominator == 1)
          graft_tensor_set_int (info->tensor, i, elements[i].value);
        else
          graft_tensor_set_double (info->tensor, i, (double) elements[i].value / (double) denominator);
    }
  else if (any_known)
    {
      info->elements = g_memdup2 (elements, (gsize) count * sizeof (GraftDim));
      info->denominator = denominator;
    }
  return info;
}

GraftInfo *
graft_info_new_for_elements (GraftDType dtype, int rank, const gint64 *shape, const GraftDim *elements)
{
  return new_for_fractions (dtype, rank, shape, elements, 1);
}

GraftInfo *
graft_info_new_container (GraftKind kind, const GraftInfo *item, GPtrArray *items)
{
  GraftInfo *info = info_alloc (kind, GRAFT_DTYPE_UNKNOWN, -1);

  info->item = item != NULL ? graft_info_ref (item) : NULL;
  info->items = items;
  return info;
}

GPtrArray *
graft_info_array_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) graft_info_unref);
}

GraftInfo *
graft_info_ref (const GraftInfo *info)
{
  GraftInfo *shared = (GraftInfo *) info;

  g_atomic_ref_count_inc (&shared->ref_count);
  return shared;
}

void
graft_info_unref (GraftInfo *info)
{
  if (info == NULL || !g_atomic_ref_count_dec (&info->ref_count))
    return;
  g_clear_pointer (&info->tensor, graft_tensor_unref);
  if (info->items_owner != NULL)
    g_bytes_unref (info->items_owner);
  else
    g_clear_pointer (&info->items, g_ptr_array_unref);
  g_free (info->tally);
  graft_info_unref (info->item);
  g_free (info->elements);
  g_free (info);
}

static gboolean
is_container (const GraftInfo *info)
{
  return info->kind != GRAFT_KIND_UNKNOWN && info->kind != GRAFT_KIND_TENSOR;
}

/* What holds for every item of a container. Returns: (nullable) */
static GraftInfo *
dup_item_type (const GraftInfo *info)
{
  GraftInfo *common = NULL;

  if (info->items == NULL || info->items->len == 0 || info->kind == GRAFT_KIND_MAP)
    return info->item != NULL ? graft_info_dup_type (info->item) : NULL;
  for (guint i = 0; i < info->items->len; i++)
    {
      g_autoptr (GraftInfo) earlier = common;
      g_autoptr (GraftInfo) type = graft_info_dup_type (g_ptr_array_index (info->items, i));

      common = earlier != NULL ? graft_info_join (earlier, type) : g_steal_pointer (&type);
    }
  return common;
}

GraftInfo *
graft_info_dup_type (const GraftInfo *info)
{
  g_autoptr (GraftInfo) item = NULL;
  GraftInfo *type;

  if (!is_container (info))
    return info->tensor == NULL && info->elements == NULL
               ? graft_info_ref (info)
               : graft_info_new (info->dtype, info->rank, info->dims);
  item = dup_item_type (info);
  type = graft_info_new_container (info->kind, item, NULL);
  type->dtype = info->dtype;
  return type;
}

static GraftDim
join_dims (GraftDim a, GraftDim b)
{
  return graft_dim_same (a, b) ? a : graft_dim_unknown ();
}

static GraftInfo *
join_tensors (const GraftInfo *a, const GraftInfo *b)
{
  GraftDType dtype = a->dtype == b->dtype ? a->dtype : GRAFT_DTYPE_UNKNOWN;
  g_autoptr (GraftInfo) joined = graft_info_new (dtype, a->rank == b->rank ? a->rank : -1, NULL);
  g_autofree GraftDim *elements = NULL;
  gint64 shape[GRAFT_MAX_RANK], count;

  if (a->tensor != NULL && b->tensor != NULL && graft_tensor_equal (a->tensor, b->tensor))
    return graft_info_ref (a);
  for (int i = 0; i < joined->rank; i++)
    joined->dims[i] = join_dims (a->dims[i], b->dims[i]);
  if (!graft_dtype_is_integer (dtype) || !graft_info_get_fixed_shape (joined, shape)
      || !graft_shape_count (joined->rank, shape, &count, NULL) || count == 0
      || count > GRAFT_MAX_TRACKED_ELEMENTS)
    return g_steal_pointer (&joined);
  elements = g_new (GraftDim, count);
  for (gint64 i = 0; i < count; i++)
    elements[i] = join_dims (graft_info_get_element (a, i), graft_info_get_element (b, i));
  return graft_info_new_for_elements (dtype, joined->rank, shape, elements);
}

static gboolean
is_empty (const GraftInfo *info)
{
  return info->items != NULL && info->items->len == 0;
}

static GraftInfo *
join_containers (const GraftInfo *a, const GraftInfo *b)
{
  g_autoptr (GraftInfo) a_item = dup_item_type (a);
  g_autoptr (GraftInfo) b_item = dup_item_type (b);
  g_autoptr (GraftInfo) item = NULL;
  GPtrArray *items = NULL;
  GraftInfo *joined;

  /* An empty container has no item to contradict the other's. */
  if (is_empty (a) && b_item != NULL)
    item = graft_info_ref (b_item);
  else if (is_empty (b) && a_item != NULL)
    item = graft_info_ref (a_item);
  else if (a_item != NULL && b_item != NULL)
    item = graft_info_join (a_item, b_item);
  if (a->items != NULL && b->items != NULL && a->items->len == b->items->len)
    {
      items = graft_info_array_new ();
      for (guint i = 0; i < a->items->len; i++)
        g_ptr_array_add (items, graft_info_join (a->items->pdata[i], b->items->pdata[i]));
    }
  joined = graft_info_new_container (a->kind, item, items);
  joined->dtype = a->dtype == b->dtype ? a->dtype : GRAFT_DTYPE_UNKNOWN;
  return joined;
}

GraftInfo *
graft_info_join (const GraftInfo *a, const GraftInfo *b)
{
  if (a == b)
    return graft_info_ref (a);
  if (a->kind != b->kind || a->kind == GRAFT_KIND_UNKNOWN)
    return graft_info_ref (graft_info_unknown ());
  return a->kind == GRAFT_KIND_TENSOR ? join_tensors (a, b) : join_containers (a, b);
}

static GraftInfo *
substitute_container (const GraftInfo *info, GraftDimLookup lookup, gpointer user_data)
{
  g_autoptr (GraftInfo) item =
      info->item != NULL ? graft_info_substitute (info->item, lookup, user_data) : NULL;
  GraftInfo *result =
      graft_info_new_container (info->kind, item, info->items != NULL ? graft_info_array_new () : NULL);

  result->dtype = info->dtype;
  for (guint i = 0; info->items != NULL && i < info->items->len; i++)
    g_ptr_array_add (result->items, graft_info_substitute (info->items->pdata[i], lookup, user_data));
  return result;
}

GraftInfo *
graft_info_substitute (const GraftInfo *info, GraftDimLookup lookup, gpointer user_data)
{
  gint64 shape[GRAFT_MAX_RANK];
  GraftInfo *result;

  if (is_container (info))
    return substitute_container (info, lookup, user_data);
  if (info->rank < 0 || info->tensor != NULL)
    return graft_info_ref (info);
  if (info->elements != NULL && graft_info_get_fixed_shape (info, shape))
    {
      gint64 count = graft_info_count (info).value;
      g_autofree GraftDim *elements = g_new (GraftDim, count);

      for (gint64 i = 0; i < count; i++)
        elements[i] = graft_dim_substitute (info->elements[i], lookup, user_data);
      return new_for_fractions (info->dtype, info->rank, shape, elements, info->denominator);
    }
  result = graft_info_new (info->dtype, info->rank, info->dims);
  for (int i = 0; i < info->rank; i++)
    result->dims[i] = graft_dim_substitute (info->dims[i], lookup, user_data);
  return result;
}

gboolean
graft_info_get_fixed_shape (const GraftInfo *info, gint64 *shape)
{
  if (info->rank < 0 || info->rank > GRAFT_MAX_RANK)
    return FALSE;
  for (int i = 0; i < info->rank; i++)
    {
      if (!graft_dim_is_int (info->dims[i]) || info->dims[i].value < 0)
        return FALSE;
      if (shape != NULL)
        shape[i] = info->dims[i].value;
    }
  return TRUE;
}

GraftDim
graft_info_count (const GraftInfo *info)
{
  return info->rank >= 0 ? graft_dim_product (info->dims, info->rank) : graft_dim_unknown ();
}

gboolean
graft_info_has_data (const GraftInfo *info)
{
  if (info->items == NULL)
    return info->tensor != NULL;
  for (guint i = 0; i < info->items->len; i++)
    if (!graft_info_has_data (info->items->pdata[i]))
      return FALSE;
  return TRUE;
}

static GraftDim
tensor_element (const GraftTensor *tensor, gint64 index)
{
  if (index >= tensor->count)
    return graft_dim_unknown ();
  if (graft_dtype_is_float (tensor->dtype))
    {
      double value = graft_tensor_get_double (tensor, index);

      return value == floor (value) && fabs (value) < 0x1p62 ? graft_dim_int ((gint64) value)
                                                             : graft_dim_unknown ();
    }
  if (tensor->dtype == GRAFT_DTYPE_UINT64 && ((const guint64 *) tensor->data)[index] > G_MAXINT64)
    return graft_dim_unknown ();
  if (graft_dtype_is_integer (tensor->dtype) || tensor->dtype == GRAFT_DTYPE_BOOL)
    return graft_dim_int (graft_tensor_get_int (tensor, index));
  return graft_dim_unknown ();
}

GraftDim
graft_info_get_element (const GraftInfo *info, gint64 index)
{
  GraftDim denominator = graft_dim_int (info->denominator);

  if (index >= 0 && info->tensor != NULL)
    return tensor_element (info->tensor, index);
  if (index < 0 || info->elements == NULL || index >= graft_info_count (info).value)
    return graft_dim_unknown ();
  if (info->denominator == 1)
    return info->elements[index];
  return graft_dim_is (graft_dim_mod (info->elements[index], denominator), 0)
             ? graft_dim_floor_div (info->elements[index], denominator)
             : graft_dim_unknown ();
}

gboolean
graft_info_same_type (const GraftInfo *a, const GraftInfo *b)
{
  if (a->kind != b->kind || a->dtype != b->dtype || a->rank != b->rank)
    return FALSE;
  if (is_container (a))
    {
      g_autoptr (GraftInfo) a_item = dup_item_type (a);
      g_autoptr (GraftInfo) b_item = dup_item_type (b);

      return a_item != NULL && b_item != NULL ? graft_info_same_type (a_item, b_item) : a_item == b_item;
    }
  for (int i = 0; i < a->rank; i++)
    if (a->dims[i].expr != b->dims[i].expr || a->dims[i].value != b->dims[i].value)
      return FALSE;
  return TRUE;
}

char *
graft_info_shape_to_string (const GraftInfo *info)
{
  GString *text = g_string_new (info->rank < 0 ? "[…" : "[");

  for (int i = 0; i < info->rank; i++)
    {
      g_autofree char *dim = graft_dim_to_string (info->dims[i]);

      g_string_append (text, i > 0 ? ", " : "");
      g_string_append (text, dim);
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

char *
graft_info_to_string (const GraftInfo *info)
{
  g_autoptr (GraftInfo) item = NULL;
  g_autofree char *inner = NULL;

  if (info->kind == GRAFT_KIND_UNKNOWN)
    return g_strdup ("?");
  if (info->kind == GRAFT_KIND_TENSOR)
    {
      inner = graft_info_shape_to_string (info);
      return g_strconcat (graft_dtype_name (info->dtype), inner, NULL);
    }
  item = dup_item_type (info);
  inner = graft_info_to_string (item != NULL ? item : graft_info_unknown ());
  if (info->kind == GRAFT_KIND_MAP)
    return g_strdup_printf ("map<%s, %s>", graft_dtype_name (info->dtype), inner);
  return g_strdup_printf ("%s<%s>", info->kind == GRAFT_KIND_SEQUENCE ? "sequence" : "optional", inner);
}
