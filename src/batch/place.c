#include "batch/place.h"

#include <string.h>

GraftPlace
graft_place_on_axis (int axis, GraftDim inner)
{
  return (GraftPlace){ GRAFT_PLACE_AXIS, axis, inner, 0 };
}

GraftPlace
graft_place_on_extra_axis (int padding)
{
  return (GraftPlace){ GRAFT_PLACE_EXTRA, 0, graft_dim_int (1), padding };
}

gboolean
graft_dim_matches (GraftDim a, GraftDim b)
{
  return graft_dim_same (a, b) || (graft_dim_is_unknown (a) && graft_dim_is_unknown (b));
}

gboolean
graft_dim_is_multiple (GraftDim size, GraftDim factor)
{
  return graft_dim_is (factor, 1) || graft_dim_matches (size, factor)
         || graft_dim_same (graft_dim_mul (graft_dim_floor_div (size, factor), factor), size);
}

typedef struct
{
  GraftDim symbol;
  gint64 size;
} Binding;

static GraftDim
look_up (GraftDim symbol, gpointer user_data)
{
  const Binding *binding = user_data;

  return graft_dim_same (symbol, binding->symbol) ? graft_dim_int (binding->size) : symbol;
}

GraftDim
graft_dim_bind (GraftDim dim, GraftDim symbol, gint64 size)
{
  return graft_dim_substitute (dim, look_up, &(Binding){ symbol, size });
}

gboolean
graft_place_equal (GraftPlace a, GraftPlace b)
{
  return a.kind == b.kind
         && (a.kind == GRAFT_PLACE_NONE
             || (a.padding == b.padding && a.axis == b.axis && graft_dim_matches (a.inner, b.inner)));
}

GraftDims
graft_dims_of (const GraftShapes *shapes, const GraftValue *value, int padding)
{
  const GraftInfo *info = graft_shapes_get (shapes, value);
  GraftDims dims = { -1 };

  if (info->kind == GRAFT_KIND_SEQUENCE && info->items != NULL && info->items->len > 0)
    info = info->items->pdata[0];
  else if (info->kind == GRAFT_KIND_SEQUENCE && info->item != NULL)
    info = info->item;
  if (info->rank < 0 || info->rank + padding > GRAFT_MAX_RANK)
    return dims;
  dims.rank = info->rank + padding;
  for (int i = 0; i < dims.rank; i++)
    dims.dims[i] = i < padding ? graft_dim_int (1) : info->dims[i - padding];
  return dims;
}

GraftDim
graft_dims_product (const GraftDims *dims, int first)
{
  return dims->rank >= first ? graft_dim_product (dims->dims + first, dims->rank - first)
                             : graft_dim_unknown ();
}

GraftDims
graft_place_resize (GraftPlace place, const GraftDims *frozen, gint64 frozen_size, GraftDim batch)
{
  GraftDims dims = *frozen;

  if (place.kind == GRAFT_PLACE_AXIS && place.axis < dims.rank)
    dims.dims[place.axis] =
        graft_dim_mul (graft_dim_floor_div (dims.dims[place.axis], graft_dim_int (frozen_size)), batch);
  else if (place.kind == GRAFT_PLACE_EXTRA && dims.rank >= 0)
    {
      memcpy (dims.dims + 1, frozen->dims, (gsize) frozen->rank * sizeof (GraftDim));
      dims.dims[0] = batch;
      dims.rank++;
    }
  return dims;
}

GraftDim
graft_place_stride (GraftPlace place, const GraftDims *frozen)
{
  return graft_dim_mul (place.inner,
                        graft_dims_product (frozen, place.kind == GRAFT_PLACE_AXIS ? place.axis + 1 : 0));
}

gboolean
graft_place_is_whole_axis (GraftPlace place, const GraftDims *frozen, gint64 frozen_size)
{
  return place.kind == GRAFT_PLACE_EXTRA
         || (place.axis < frozen->rank && graft_dim_is (frozen->dims[place.axis], frozen_size));
}

/* Lower is more natural: a whole axis, then the outer factor of one, then any factor. */
static int
rank_place (GraftPlace place, const GraftDims *frozen, gint64 frozen_size)
{
  if (graft_place_is_whole_axis (place, frozen, frozen_size))
    return 0;
  return graft_dim_matches (graft_dim_mul (place.inner, graft_dim_int (frozen_size)),
                            frozen->dims[place.axis])
             ? 1
             : 2;
}

guint
graft_place_list_for_stride (GraftDim stride, const GraftDims *frozen, gint64 frozen_size, GraftPlace *places)
{
  GraftPlace found[GRAFT_MAX_RANK];
  guint n_found = 0, count = 0;

  if (graft_dim_is_unknown (stride))
    return 0;
  for (int axis = 0; axis < frozen->rank; axis++)
    {
      GraftDim after = graft_dims_product (frozen, axis + 1);
      GraftDim inner = graft_dim_floor_div (stride, after);

      if (!graft_dim_is_unknown (inner) && graft_dim_is_multiple (stride, after)
          && graft_dim_is_multiple (frozen->dims[axis], graft_dim_mul (inner, graft_dim_int (frozen_size))))
        found[n_found++] = graft_place_on_axis (axis, inner);
    }
  for (int naturalness = 0; naturalness < 3; naturalness++)
    for (guint i = 0; i < n_found; i++)
      if (rank_place (found[i], frozen, frozen_size) == naturalness)
        places[count++] = found[i];
  if (frozen_size == 1 && frozen->rank < GRAFT_MAX_RANK
      && graft_dim_same (stride, graft_dims_product (frozen, 0)))
    places[count++] = graft_place_on_extra_axis (0);
  return count;
}

GraftTensor *
graft_place_take_sample (GraftPlace place, const GraftTensor *tensor, gint64 size, gint64 index,
                         GError **error)
{
  int axis = place.axis - (place.kind == GRAFT_PLACE_AXIS ? place.padding : 0);
  int dropped = place.kind == GRAFT_PLACE_EXTRA ? 1 : 0;
  gint64 shape[GRAFT_MAX_RANK], block = place.inner.value;
  GraftTensor *sample;

  if (axis < 0 || axis >= tensor->rank || block <= 0 || tensor->shape[axis] % (size * block) != 0)
    {
      g_autofree char *text = graft_shape_to_string (tensor->rank, tensor->shape);

      graft_fail (error, GRAFT_ERROR_SHAPE, _ ("The shape %s does not hold %lld samples on axis %d"), text,
                  (long long) size, axis);
      return NULL;
    }
  memcpy (shape, tensor->shape, sizeof shape);
  shape[axis] /= size;
  for (int i = axis + 1; i < tensor->rank; i++)
    block *= shape[i];
  sample = graft_tensor_new (tensor->dtype, tensor->rank - dropped, shape + dropped, error);
  for (gint64 done = 0; sample != NULL && done < sample->count; done += block)
    graft_tensor_copy_elements (sample, done, tensor, done * size + index * block, block);
  return sample;
}
