/* Weights that no model file holds: in memory, in the scratch file, or converted from another on demand. */
#include "base/file/scratch.h"
#include "model/format/weight-private.h"
#include "tensor/convert.h"

/* A multiple of 8, as graft_weight_load_part() wants. */
#define PIECE_ELEMENTS ((gint64) 1 << 18)

/* What large weights may take in all, before further ones go to the scratch file. */
#define MOST_HELD_BYTES ((gsize) 64 << 20)

static gsize held_bytes; /* atomic */

static GraftWeight *
new_produced (GraftDType dtype, int rank, const gint64 *shape, GraftProduceFunc produce)
{
  GraftWeight *weight = g_atomic_rc_box_new0 (GraftWeight);

  weight->info = graft_info_new_fixed (dtype, rank, shape);
  weight->shape = g_memdup2 (shape, rank * sizeof *shape);
  weight->produce = produce;
  return weight;
}

GraftPayload
graft_weight_get_produced_data (const GraftWeight *weight)
{
  return (GraftPayload){ .data = (const guint8 *) weight,
                         .length = graft_weight_get_byte_size (weight),
                         .produce = weight->produce };
}

/* Returns: the size of @tensor if it is large and in memory as in a file, and otherwise 0 */
static gsize
get_movable_size (const GraftTensor *tensor)
{
  gsize size = graft_tensor_byte_size (tensor);

  return size >= GRAFT_LARGE_WEIGHT_BYTES && graft_dtype_bits (tensor->dtype) >= 8 ? size : 0;
}

static gboolean
read_scratch (gconstpointer weight, guint64 offset, gsize length, gpointer data, GError **error)
{
  return graft_scratch_read (((const GraftWeight *) weight)->scratch_offset + offset, length, data, error);
}

GraftWeight *
graft_weight_new (const GraftTensor *tensor)
{
  gsize size = get_movable_size (tensor);
  GraftWeight *weight;
  guint64 offset;

  if (size > 0 && g_atomic_pointer_get (&held_bytes) + size > MOST_HELD_BYTES
      && graft_scratch_put (tensor->data, size, &offset))
    {
      weight = new_produced (tensor->dtype, tensor->rank, tensor->shape, read_scratch);
      weight->scratch_offset = offset;
      return weight;
    }
  g_atomic_pointer_add (&held_bytes, (gssize) size);
  weight = g_atomic_rc_box_new0 (GraftWeight);
  weight->info = graft_info_new_fixed (tensor->dtype, tensor->rank, tensor->shape);
  weight->tensor = graft_tensor_ref (tensor);
  return weight;
}

void
graft_weight_clear_made (GraftWeight *weight)
{
  if (weight->produce == NULL)
    g_atomic_pointer_add (&held_bytes, -(gssize) get_movable_size (weight->tensor));
  else if (weight->original == NULL)
    graft_scratch_release (weight->scratch_offset, graft_weight_get_byte_size (weight));
  g_clear_pointer (&weight->original, graft_weight_unref);
  g_free (weight->shape);
}

/* Conversions */

static GraftTensor *
convert_list (const GraftWeight *weight, const GraftTensor *from, GError **error)
{
  GraftTensor *to;

  if (weight->convert == NULL)
    return graft_tensor_convert (from, weight->info->dtype, error);
  to = graft_tensor_new (weight->info->dtype, 1, &from->count, error);
  if (to != NULL)
    weight->convert (from, to);
  return to;
}

static gboolean
read_converted (gconstpointer source, guint64 offset, gsize length, gpointer data, GError **error)
{
  const GraftWeight *weight = source;
  guint64 size = graft_dtype_size (weight->info->dtype), end = offset + length;
  gint64 last = (gint64) ((end + size - 1) / size);

  for (gint64 first = (gint64) (offset / size) / 8 * 8; first < last; first += PIECE_ELEMENTS)
    {
      gint64 count = MIN (last - first, PIECE_ELEMENTS);
      g_autoptr (GraftTensor) from = graft_weight_load_part (weight->original, first, count, error);
      g_autoptr (GraftTensor) to = from != NULL ? convert_list (weight, from, error) : NULL;
      guint64 start = MAX (first * size, offset), stop = MIN ((first + count) * size, end);

      if (to == NULL)
        return FALSE;
      memcpy ((guint8 *) data + (start - offset), (guint8 *) to->data + (start - first * size), stop - start);
    }
  return TRUE;
}

static GraftWeight *
convert_now (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftTensor) whole = graft_weight_load (weight->original, error);
  g_autoptr (GraftTensor) from = whole != NULL ? graft_tensor_new_view (whole, 0, 1, &whole->count) : NULL;
  g_autoptr (GraftTensor) to = from != NULL ? convert_list (weight, from, error) : NULL;
  g_autoptr (GraftTensor) shaped =
      to != NULL ? graft_tensor_new_view (to, 0, whole->rank, whole->shape) : NULL;

  return shaped != NULL ? graft_weight_new (shaped) : NULL;
}

GraftWeight *
graft_weight_new_converted (const GraftWeight *original, GraftDType dtype, GraftConvertFunc convert,
                            GError **error)
{
  g_autoptr (GraftWeight) weight = NULL;
  gboolean is_read_in_parts = original->source == NULL || graft_weight_get_file (original) != NULL;

  g_return_val_if_fail (dtype != GRAFT_DTYPE_STRING && graft_dtype_bits (dtype) >= 8, NULL);

  if (!graft_weight_check (original, error))
    return NULL;
  weight = new_produced (dtype, original->info->rank, graft_weight_get_shape (original), read_converted);
  weight->original = graft_weight_ref (original);
  weight->convert = convert;
  if (is_read_in_parts && graft_weight_get_byte_size (weight) > GRAFT_INLINE_BYTES)
    return g_steal_pointer (&weight);
  return convert_now (weight, error);
}

guint64
graft_weight_get_memory_size (const GraftWeight *weight)
{
  return weight->source == NULL && weight->produce == NULL ? graft_weight_get_byte_size (weight) : 0;
}
