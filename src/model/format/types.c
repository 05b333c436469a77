#include "model/format/types.h"

#include "model/format/text.h"

gboolean
graft_check_rank (gsize rank, GError **error)
{
  return rank <= GRAFT_MAX_RANK
         || graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor has %d axes; the limit is %d"), (int) rank,
                        GRAFT_MAX_RANK);
}

static GraftDim
read_dim (GraftArena *arena, const Onnx__Dim *dim)
{
  if (dim->symbol.len > 0)
    return graft_dim_symbol (graft_text_decode (arena, dim->symbol));
  return dim->has_value ? graft_dim_int (dim->value) : graft_dim_unknown ();
}

static GraftInfo *
read_tensor_type (GraftArena *arena, const Onnx__TensorType *type, GError **error)
{
  GraftDType dtype = graft_dtype_from_code (type->dtype);
  GraftDim dims[GRAFT_MAX_RANK];

  if (type->shape == NULL)
    return graft_info_new (dtype, -1, NULL);
  if (!graft_check_rank (type->shape->n_dims, error))
    return NULL;
  for (gsize i = 0; i < type->shape->n_dims; i++)
    dims[i] = read_dim (arena, type->shape->dims[i]);
  return graft_info_new (dtype, (int) type->shape->n_dims, dims);
}

static GraftInfo *read_type (GraftArena *arena, const Onnx__Type *type, guint depth, GError **error);

static GraftInfo *
read_container (GraftArena *arena, GraftKind kind, const Onnx__Type *item_type, guint depth, GError **error)
{
  g_autoptr (GraftInfo) item = NULL;

  if (depth >= GRAFT_MAX_NESTING)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Graphs or types are nested more than %d deep"),
                  GRAFT_MAX_NESTING);
      return NULL;
    }
  if (item_type != NULL && (item = read_type (arena, item_type, depth + 1, error)) == NULL)
    return NULL;
  return graft_info_new_container (kind, item, NULL);
}

static GraftInfo *
read_type (GraftArena *arena, const Onnx__Type *type, guint depth, GError **error)
{
  GraftInfo *map;

  if (type->tensor != NULL || type->sparse != NULL)
    return read_tensor_type (arena, type->tensor != NULL ? type->tensor : type->sparse, error);
  if (type->sequence != NULL)
    return read_container (arena, GRAFT_KIND_SEQUENCE, type->sequence->item, depth, error);
  if (type->optional != NULL)
    return read_container (arena, GRAFT_KIND_OPTIONAL, type->optional->item, depth, error);
  if (type->map == NULL)
    return graft_info_ref (graft_info_unknown ());
  map = read_container (arena, GRAFT_KIND_MAP, type->map->item, depth, error);
  if (map != NULL)
    map->dtype = graft_dtype_from_code (type->map->key_dtype);
  return map;
}

GraftInfo *
graft_type_read (GraftArena *arena, const Onnx__Type *type, GError **error)
{
  return type != NULL ? read_type (arena, type, 0, error) : graft_info_ref (graft_info_unknown ());
}

static Onnx__Dim *
write_dim (GraftArena *arena, GraftDim size, const Onnx__Dim *origin)
{
  Onnx__Dim *dim = GRAFT_MESSAGE (arena, dim, origin);
  g_autofree char *expression = NULL;
  const char *symbol;

  dim->has_value = graft_dim_is_int (size);
  dim->value = size.value;
  dim->has_symbol = FALSE;
  if (dim->has_value || graft_dim_is_unknown (size))
    return dim;
  symbol = graft_dim_get_symbol (size);
  if (symbol == NULL)
    symbol = expression = graft_dim_to_string (size);
  GRAFT_SET_TEXT (arena, dim, symbol, graft_arena_copy (arena, symbol, strlen (symbol) + 1));
  return dim;
}

static Onnx__TensorType *
write_tensor_type (GraftArena *arena, const GraftInfo *info, const Onnx__TensorType *origin)
{
  Onnx__TensorType *type = GRAFT_MESSAGE (arena, tensor_type, origin);
  const Onnx__Shape *before = type->shape;
  gboolean same_axes = before != NULL && before->n_dims == (gsize) info->rank;

  /* A type from a later ONNX reads as unknown, and is kept. */
  if (info->dtype != graft_dtype_from_code (type->dtype))
    GRAFT_SET_NUMBER (type, dtype, info->dtype);
  type->shape = NULL;
  if (info->rank < 0)
    return type;
  type->shape = GRAFT_MESSAGE (arena, shape, before);
  GRAFT_SET_LIST (arena, type->shape, dims, (gsize) info->rank);
  for (int i = 0; i < info->rank; i++)
    type->shape->dims[i] = write_dim (arena, info->dims[i], same_axes ? before->dims[i] : NULL);
  return type;
}

static Onnx__ItemType *
write_item_type (GraftArena *arena, const GraftInfo *info, const Onnx__ItemType *origin)
{
  Onnx__ItemType *type = GRAFT_MESSAGE (arena, item_type, origin);

  type->item = info->item != NULL ? graft_type_write (arena, info->item, type->item) : NULL;
  return type;
}

static Onnx__MapType *
write_map_type (GraftArena *arena, const GraftInfo *info, const Onnx__MapType *origin)
{
  Onnx__MapType *type = GRAFT_MESSAGE (arena, map_type, origin);

  GRAFT_SET_NUMBER (type, key_dtype, info->dtype);
  type->item = info->item != NULL ? graft_type_write (arena, info->item, type->item) : NULL;
  return type;
}

Onnx__Type *
graft_type_write (GraftArena *arena, const GraftInfo *info, Onnx__Type *origin)
{
  g_autoptr (GraftInfo) before = graft_type_read (arena, origin, NULL);
  gboolean is_tensor = info->kind == GRAFT_KIND_TENSOR;
  Onnx__Type *type;

  if (before != NULL && graft_info_same_type (before, info))
    return origin;
  if (info->kind == GRAFT_KIND_UNKNOWN)
    return NULL;
  type = GRAFT_MESSAGE (arena, type, origin);
  type->has_opaque = FALSE;
  type->sparse = is_tensor && type->sparse != NULL ? write_tensor_type (arena, info, type->sparse) : NULL;
  type->tensor = is_tensor && type->sparse == NULL ? write_tensor_type (arena, info, type->tensor) : NULL;
  type->sequence = info->kind == GRAFT_KIND_SEQUENCE ? write_item_type (arena, info, type->sequence) : NULL;
  type->optional = info->kind == GRAFT_KIND_OPTIONAL ? write_item_type (arena, info, type->optional) : NULL;
  type->map = info->kind == GRAFT_KIND_MAP ? write_map_type (arena, info, type->map) : NULL;
  return type;
}
