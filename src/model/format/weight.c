/* Weights: where their data lies, whether it fits their shape, and reading it. */
#include "model/format/elements.h"
#include "model/format/text.h"
#include "model/format/types.h"
#include "model/format/weight-private.h"
#include "tensor/convert.h"

/* Weights up to this size keep their data once read, since inference asks for them again and again. */
#define LARGEST_KEPT_BYTES 16384

G_LOCK_DEFINE_STATIC (successors);

static GraftWeight *
new_stored (GraftSource *source, gint32 dtype, gsize rank, const gint64 *shape, GError **error)
{
  GraftWeight *weight;

  if (!graft_check_rank (rank, error))
    return NULL;
  weight = g_atomic_rc_box_new0 (GraftWeight);
  weight->info = graft_info_new_fixed (graft_dtype_from_code (dtype), (int) rank, shape);
  weight->source = graft_source_ref (source);
  return weight;
}

/* Returns: (nullable): the last entry of that key, as other readers take it */
static const Onnx__Pair *
find_external_entry (const Onnx__Tensor *message, const char *key)
{
  for (gsize i = message->n_external; i > 0; i--)
    if (g_strcmp0 ((const char *) message->external[i - 1]->key.data, key) == 0)
      return message->external[i - 1];
  return NULL;
}

GraftWeight *
graft_weight_new_dense (GraftSource *source, const Onnx__Tensor *message, GError **error)
{
  GraftWeight *weight = new_stored (source, message->dtype, message->n_dims, message->dims, error);

  if (weight == NULL)
    return NULL;
  weight->message = message;
  if (message->is_external == 1)
    {
      const Onnx__Pair *location = find_external_entry (message, "location");

      weight->location = location != NULL ? graft_text_decode (source->arena, location->value) : "";
      weight->data_file = graft_input_file_ref (graft_source_open_data (source, weight->location));
    }
  return weight;
}

GraftWeight *
graft_weight_new_sparse (GraftSource *source, const Onnx__Sparse *message, GError **error)
{
  g_autoptr (GraftWeight) weight = new_stored (source, message->values != NULL ? message->values->dtype : 0,
                                               message->n_dims, message->dims, error);

  if (weight == NULL)
    return NULL;
  weight->sparse = message;
  if (message->values != NULL
      && (weight->values = graft_weight_new_dense (source, message->values, error)) == NULL)
    return NULL;
  if (message->indices != NULL
      && (weight->indices = graft_weight_new_dense (source, message->indices, error)) == NULL)
    return NULL;
  return g_steal_pointer (&weight);
}

static gboolean
has_data_at (const GraftWeight *weight, const char *location)
{
  return weight != NULL
         && (g_strcmp0 (weight->location, location) == 0 || has_data_at (weight->values, location)
             || has_data_at (weight->indices, location));
}

static GraftWeight *
locate_part (const GraftWeight *part, const char *location, GraftInputFile *file)
{
  if (has_data_at (part, location))
    return graft_weight_dup_located (part, location, file);
  return part != NULL ? graft_weight_ref (part) : NULL;
}

GraftWeight *
graft_weight_dup_located (const GraftWeight *weight, const char *location, GraftInputFile *file)
{
  GraftWeight *copy;

  if (!has_data_at (weight, location))
    return NULL;
  copy = g_atomic_rc_box_new0 (GraftWeight);
  *copy = (GraftWeight){
    .info = graft_info_ref (weight->info),
    .source = graft_source_ref (weight->source),
    .message = weight->message,
    .sparse = weight->sparse,
    .values = locate_part (weight->values, location, file),
    .indices = locate_part (weight->indices, location, file),
    .location = weight->location,
    .data_file = weight->location != NULL ? graft_input_file_ref (file) : NULL,
  };
  return copy;
}

GraftWeight *
graft_weight_ref (const GraftWeight *weight)
{
  return g_atomic_rc_box_acquire ((GraftWeight *) weight);
}

static void
clear_weight (gpointer data)
{
  GraftWeight *weight = data;

  if (weight->source == NULL)
    graft_weight_clear_made (weight);
  graft_info_unref (weight->info);
  g_clear_pointer (&weight->tensor, graft_tensor_unref);
  g_clear_pointer (&weight->values, graft_weight_unref);
  g_clear_pointer (&weight->indices, graft_weight_unref);
  g_clear_pointer (&weight->successor, graft_weight_unref);
  g_slist_free_full (weight->later_locations, g_free);
  g_clear_pointer (&weight->data_file, graft_input_file_unref);
  g_clear_pointer (&weight->source, graft_source_unref);
}

void
graft_weight_unref (GraftWeight *weight)
{
  g_atomic_rc_box_release_full (weight, clear_weight);
}

GraftWeight *
graft_weight_dup_current (const GraftWeight *weight)
{
  GraftWeight *current;

  G_LOCK (successors);
  current = graft_weight_ref (weight->successor != NULL ? weight->successor : weight);
  G_UNLOCK (successors);
  return current;
}

void
graft_weight_set_successor (const GraftWeight *weight, const GraftWeight *successor)
{
  G_GNUC_UNUSED g_autoptr (GraftWeight) former = NULL;

  G_LOCK (successors);
  former = weight->successor;
  ((GraftWeight *) weight)->successor = graft_weight_ref (successor);
  G_UNLOCK (successors);
}

GraftInputFile *
graft_weight_get_file (const GraftWeight *weight)
{
  if (weight->data_file != NULL)
    return weight->data_file;
  return weight->message != NULL && weight->message->has_payload ? weight->source->file : NULL;
}

GraftInfo *
graft_weight_get_info (const GraftWeight *weight)
{
  return weight->info;
}

gboolean
graft_weight_is_sparse (const GraftWeight *weight)
{
  return weight->sparse != NULL;
}

/* The next save frees a successor, and its strings with it. */
static const char *
keep_location (GraftWeight *weight, const char *location)
{
  const GSList *kept;

  G_LOCK (successors);
  kept = g_slist_find_custom (weight->later_locations, location, (GCompareFunc) strcmp);
  if (kept == NULL)
    kept = weight->later_locations = g_slist_prepend (weight->later_locations, g_strdup (location));
  G_UNLOCK (successors);
  return kept->data;
}

const char *
graft_weight_get_location (const GraftWeight *weight)
{
  g_autoptr (GraftWeight) current = graft_weight_dup_current (weight);
  const GraftWeight *parts[] = { current, current->values, current->indices };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL && parts[i]->location != NULL)
      return current != weight ? keep_location ((GraftWeight *) weight, parts[i]->location)
                               : parts[i]->location;
  return NULL;
}

const gint64 *
graft_weight_get_shape (const GraftWeight *weight)
{
  if (weight->produce != NULL)
    return weight->shape;
  if (weight->source == NULL)
    return weight->tensor->shape;
  return weight->sparse != NULL ? weight->sparse->dims : weight->message->dims;
}

static gboolean
count_elements (const GraftWeight *weight, gint64 *count, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!graft_shape_count (weight->info->rank, graft_weight_get_shape (weight), count, &cause))
    return graft_fail (error, GRAFT_ERROR_BAD_TENSOR, "%s", cause->message);
  if (weight->info->dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_fail (error, GRAFT_ERROR_BAD_TENSOR, _ ("A tensor's element type is not known"));
  return TRUE;
}

guint64
graft_weight_get_byte_size (const GraftWeight *weight)
{
  guint64 size = 0;
  gint64 count;

  if (weight->sparse != NULL)
    return (weight->values != NULL ? graft_weight_get_byte_size (weight->values) : 0)
           + (weight->indices != NULL ? graft_weight_get_byte_size (weight->indices) : 0);
  if (!count_elements (weight, &count, NULL))
    return 0;
  if (weight->info->dtype != GRAFT_DTYPE_STRING)
    return graft_elements_raw_size (weight->info->dtype, count);
  if (weight->source != NULL)
    for (gsize i = 0; i < weight->message->n_strings; i++)
      size += weight->message->strings[i].len;
  else
    for (gint64 i = 0; i < count; i++)
      size += strlen (((char **) weight->tensor->data)[i]);
  return size;
}

/* Leaves @number alone if there is no such entry. */
static gboolean
read_external_number (const GraftWeight *weight, const char *key, guint64 *number, GError **error)
{
  const Onnx__Pair *entry = find_external_entry (weight->message, key);

  if (entry == NULL || entry->value.len == 0
      || g_ascii_string_to_unsigned ((const char *) entry->value.data, 10, 0, G_MAXINT64, number, NULL))
    return TRUE;
  return graft_fail (error, GRAFT_ERROR_BAD_TENSOR, _ ("The “%s” of the external data is not a byte count"),
                     key);
}

gboolean
graft_weight_find_external (const GraftWeight *weight, GraftPayload *range, GError **error)
{
  GraftInputFile *file = weight->data_file;
  g_autofree char *shown = NULL;

  *range = (GraftPayload){ .file = file };
  if (file->problem != NULL)
    return graft_fail (error, GRAFT_ERROR_MISSING_DATA, "%s", file->problem->message);
  if (!read_external_number (weight, "offset", &range->offset, error)
      || !read_external_number (weight, "length", &range->length, error))
    return FALSE;
  if (range->length == 0)
    range->length = graft_weight_get_byte_size (weight);
  if (range->offset + range->length <= file->size)
    return TRUE;
  shown = g_utf8_make_valid (weight->location, -1);
  return graft_fail (
      error, GRAFT_ERROR_MISSING_DATA,
      _ ("The data file “%s” is cut short: it has %llu bytes, and the tensor ends at byte %llu"), shown,
      (unsigned long long) file->size, (unsigned long long) range->offset + range->length);
}

/* Returns: whether a dense weight from a file has its data there as raw bytes, which are then at @raw */
static gboolean
find_inline (const GraftWeight *weight, GraftPayload *raw)
{
  const Onnx__Tensor *message = weight->message;
  GraftDType dtype = weight->info->dtype;
  gboolean as_floats = dtype == GRAFT_DTYPE_FLOAT32 || dtype == GRAFT_DTYPE_COMPLEX64;
  gboolean as_doubles = dtype == GRAFT_DTYPE_FLOAT64 || dtype == GRAFT_DTYPE_COMPLEX128;

  if (dtype == GRAFT_DTYPE_STRING)
    return FALSE;
  if (message->raw.len > 0)
    *raw = (GraftPayload){ .data = message->raw.data, .length = message->raw.len };
  else if (as_floats)
    *raw = (GraftPayload){ .data = (guint8 *) message->floats, .length = message->n_floats * sizeof (float) };
  else if (as_doubles)
    *raw =
        (GraftPayload){ .data = (guint8 *) message->doubles, .length = message->n_doubles * sizeof (double) };
  else
    return FALSE;
  if (message->has_payload && raw->length > 0)
    *raw = g_array_index (weight->source->payloads, GraftPayload, message->payload);
  return TRUE;
}

static gboolean
check_size (const GraftWeight *weight, const char *format, guint64 found, guint64 needed, GError **error)
{
  g_autofree char *type = NULL;

  if (found == needed)
    return TRUE;
  type = graft_info_to_string (weight->info);
  return graft_fail (error, GRAFT_ERROR_BAD_TENSOR, format, (unsigned long long) found, type,
                     (unsigned long long) needed);
}

/* Checks a dense weight from a file, or a produced one. @raw stays empty if its elements are listed in the
 * message. */
static gboolean
find_data (const GraftWeight *weight, GraftPayload *raw, GError **error)
{
  GraftDType dtype = weight->info->dtype;
  gint64 count;

  *raw = (GraftPayload){ 0 };
  if (!count_elements (weight, &count, error))
    return FALSE;
  if (weight->produce != NULL)
    *raw = graft_weight_get_produced_data (weight);
  else if (weight->location != NULL && dtype != GRAFT_DTYPE_STRING)
    {
      if (!graft_weight_find_external (weight, raw, error))
        return FALSE;
    }
  else if (!find_inline (weight, raw))
    return check_size (weight, _ ("The data has %llu values, but %s needs %llu"),
                       graft_elements_count_listed (weight->message, dtype),
                       graft_elements_listed_size (dtype, count), error);
  return check_size (weight, _ ("The data has %llu bytes, but %s needs %llu"), raw->length,
                     graft_elements_raw_size (dtype, count), error);
}

static gboolean
check_sparse (const GraftWeight *weight, GError **error)
{
  const GraftInfo *values, *indices;
  gint64 count;

  if (!count_elements (weight, &count, error) || !graft_weight_check (weight->values, error))
    return FALSE;
  values = weight->values->info;
  if (weight->indices == NULL && values->rank == 1 && values->dims[0].value == 0)
    return TRUE;
  indices = weight->indices != NULL ? weight->indices->info : graft_info_unknown ();
  if (values->rank != 1 || !graft_dtype_is_integer (indices->dtype) || indices->rank < 1 || indices->rank > 2
      || indices->dims[0].value != values->dims[0].value
      || (indices->rank == 2 && indices->dims[1].value != weight->info->rank))
    return graft_fail (error, GRAFT_ERROR_BAD_TENSOR,
                       _ ("The sparse data does not have one index for each value"));
  return graft_weight_check (weight->indices, error);
}

gboolean
graft_weight_check (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftWeight) current = graft_weight_dup_current (weight);
  GraftPayload raw;

  if (current->original != NULL)
    return graft_weight_check (current->original, error);
  if (current->source == NULL)
    return TRUE;
  return current->sparse != NULL ? check_sparse (current, error) : find_data (current, &raw, error);
}

static GraftTensor *
load_dense (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;
  GraftPayload raw;

  if (!find_data (weight, &raw, error))
    return NULL;
  tensor = graft_tensor_new (weight->info->dtype, weight->info->rank, graft_weight_get_shape (weight), error);
  if (tensor == NULL || (raw.length > 0 && !graft_elements_read_raw (tensor, &raw, error)))
    return NULL;
  if (raw.length == 0 && tensor->count > 0)
    graft_elements_read_listed (tensor, weight->message);
  return g_steal_pointer (&tensor);
}

/* Returns: the place in @dense of sparse value number @i, or a negative number if it is outside */
static gint64
find_sparse_place (const GraftTensor *dense, const GraftTensor *indices, gint64 i)
{
  gint64 place = 0;

  if (indices->rank == 1)
    place = graft_tensor_get_int (indices, i);
  for (int axis = 0; indices->rank == 2 && axis < dense->rank; axis++)
    {
      gint64 index = graft_tensor_get_int (indices, i * dense->rank + axis);

      if (index < 0 || index >= dense->shape[axis])
        return -1;
      place = place * dense->shape[axis] + index;
    }
  return place < dense->count ? place : -1;
}

static GraftTensor *
load_sparse (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftTensor) values = NULL;
  g_autoptr (GraftTensor) indices = NULL;
  g_autoptr (GraftTensor) dense = NULL;

  if (!check_sparse (weight, error) || (values = load_dense (weight->values, error)) == NULL
      || (weight->indices != NULL && (indices = load_dense (weight->indices, error)) == NULL))
    return NULL;
  dense = graft_tensor_new_zeros (values->dtype, weight->info->rank, graft_weight_get_shape (weight), error);
  for (gint64 i = 0; dense != NULL && i < values->count; i++)
    {
      gint64 place = find_sparse_place (dense, indices, i);

      if (place < 0)
        {
          graft_fail (error, GRAFT_ERROR_BAD_TENSOR,
                      _ ("An index of the sparse data lies outside its shape"));
          return NULL;
        }
      graft_tensor_copy_elements (dense, place, values, i, 1);
    }
  return g_steal_pointer (&dense);
}

GraftTensor *
graft_weight_load (const GraftWeight *weight, GError **error)
{
  GraftTensor **kept = &((GraftWeight *) weight)->tensor;
  GraftTensor *tensor = g_atomic_pointer_get (kept);
  g_autoptr (GraftWeight) current = NULL;

  if (tensor != NULL)
    return graft_tensor_ref (tensor);
  current = graft_weight_dup_current (weight);
  tensor = current->sparse != NULL ? load_sparse (current, error) : load_dense (current, error);
  if (tensor != NULL && graft_tensor_byte_size (tensor) <= LARGEST_KEPT_BYTES
      && g_atomic_pointer_compare_and_exchange (kept, NULL, tensor))
    graft_tensor_ref (tensor);
  return tensor;
}

GraftTensor *
graft_weight_load_part (const GraftWeight *weight, gint64 start, gint64 count, GError **error)
{
  GraftDType dtype = weight->info->dtype;
  g_autoptr (GraftWeight) current = graft_weight_dup_current (weight);
  g_autoptr (GraftTensor) tensor = NULL;
  GraftPayload raw = { 0 };
  gint64 total;

  if (!count_elements (weight, &total, error)
      || ((current->message != NULL || current->produce != NULL) && !find_data (current, &raw, error)))
    return NULL;
  g_return_val_if_fail (start >= 0 && start % 8 == 0 && count >= 0 && count <= total - start, NULL);
  if (raw.length == 0)
    {
      tensor = graft_weight_load (weight, error);
      return tensor != NULL ? graft_tensor_new_view (tensor, start, 1, &count) : NULL;
    }
  raw.offset += graft_elements_raw_size (dtype, start);
  raw.length = graft_elements_raw_size (dtype, count);
  tensor = graft_tensor_new (dtype, 1, &count, error);
  return tensor != NULL && graft_elements_read_raw (tensor, &raw, error) ? g_steal_pointer (&tensor) : NULL;
}
