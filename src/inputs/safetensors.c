#include "inputs/safetensors.h"

#include "model/format/elements.h"

#include <json-glib/json-glib.h>

#define LONGEST_HEADER 100000000

static const char *const type_names[GRAFT_N_DTYPES] = {
  [GRAFT_DTYPE_BOOL] = "BOOL",
  [GRAFT_DTYPE_UINT8] = "U8",
  [GRAFT_DTYPE_INT8] = "I8",
  [GRAFT_DTYPE_UINT16] = "U16",
  [GRAFT_DTYPE_INT16] = "I16",
  [GRAFT_DTYPE_UINT32] = "U32",
  [GRAFT_DTYPE_INT32] = "I32",
  [GRAFT_DTYPE_UINT64] = "U64",
  [GRAFT_DTYPE_INT64] = "I64",
  [GRAFT_DTYPE_FLOAT8_E4M3FN] = "F8_E4M3",
  [GRAFT_DTYPE_FLOAT8_E5M2] = "F8_E5M2",
  [GRAFT_DTYPE_FLOAT8_E8M0] = "F8_E8M0",
  [GRAFT_DTYPE_FLOAT16] = "F16",
  [GRAFT_DTYPE_BFLOAT16] = "BF16",
  [GRAFT_DTYPE_FLOAT32] = "F32",
  [GRAFT_DTYPE_FLOAT64] = "F64",
  [GRAFT_DTYPE_COMPLEX64] = "C64",
};

static GraftDType
read_dtype (JsonReader *reader)
{
  const char *name = json_reader_read_member (reader, "dtype") ? json_reader_get_string_value (reader) : NULL;

  json_reader_end_member (reader);
  for (GraftDType dtype = 0; name != NULL && dtype < GRAFT_N_DTYPES; dtype++)
    if (g_strcmp0 (type_names[dtype], name) == 0)
      return dtype;
  return GRAFT_DTYPE_UNKNOWN;
}

/* Returns: how many there are, or -1 unless it is a list of up to @most sizes */
static int
read_sizes (JsonReader *reader, const char *member, int most, gint64 *sizes)
{
  int count = json_reader_read_member (reader, member) ? json_reader_count_elements (reader) : -1;
  gboolean sound = count <= most;

  for (int i = 0; sound && i < count; i++)
    {
      sound = json_reader_read_element (reader, i) && (sizes[i] = json_reader_get_int_value (reader)) >= 0
              && json_reader_get_error (reader) == NULL;
      json_reader_end_element (reader);
    }
  json_reader_end_member (reader);
  return sound ? count : -1;
}

/* @data: all that follows the header */
static GraftTensor *
read_tensor (JsonNode *entry, const char *name, GraftPayload data, GError **error)
{
  g_autoptr (JsonReader) reader = json_reader_new (entry);
  g_autoptr (GraftTensor) tensor = NULL;
  gint64 shape[GRAFT_MAX_RANK], range[2], count;
  GraftDType dtype = read_dtype (reader);
  int rank = read_sizes (reader, "shape", GRAFT_MAX_RANK, shape);

  if (dtype == GRAFT_DTYPE_UNKNOWN)
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” has a type that Graft does not read"), name);
  else if (rank < 0 || read_sizes (reader, "data_offsets", 2, range) != 2
           || !graft_shape_count (rank, shape, &count, NULL)
           || range[1] - range[0] != (gint64) graft_elements_raw_size (dtype, count))
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("The data of “%s” does not fit its shape"), name);
  else if ((guint64) range[1] > data.length)
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is cut off before the end of “%s”"), name);
  else
    tensor = graft_tensor_new (dtype, rank, shape, error);
  if (tensor == NULL)
    return NULL;
  data.offset += (guint64) range[0];
  data.length = (guint64) (range[1] - range[0]);
  return graft_elements_read_raw (tensor, &data, error) ? g_steal_pointer (&tensor) : NULL;
}

/* @data: (out): what follows it */
static JsonNode *
read_header (GraftInputFile *file, GraftPayload *data)
{
  g_autofree char *text = NULL;
  guint64 length;

  if (file->size < sizeof length || !graft_input_file_read (file, 0, sizeof length, &length, NULL)
      || length > MIN (file->size - sizeof length, LONGEST_HEADER))
    return NULL;
  text = g_malloc0 (length + 1);
  *data = (GraftPayload){ .file = file, .offset = sizeof length + length };
  data->length = file->size - data->offset;
  return graft_input_file_read (file, sizeof length, length, text, NULL) ? json_from_string (text, NULL)
                                                                         : NULL;
}

static gboolean
read_tensors (GraftInputFile *file, GHashTable *tensors, GError **error)
{
  GraftPayload data;
  g_autoptr (JsonNode) header = read_header (file, &data);
  JsonObjectIter iter;
  const char *name;
  JsonNode *entry;

  if (header == NULL || !JSON_NODE_HOLDS_OBJECT (header))
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It does not start with a table of tensors"));
  for (json_object_iter_init (&iter, json_node_get_object (header));
       json_object_iter_next (&iter, &name, &entry);)
    {
      GraftTensor *tensor;

      if (g_str_equal (name, "__metadata__"))
        continue;
      if ((tensor = read_tensor (entry, name, data, error)) == NULL)
        return FALSE;
      g_hash_table_insert (tensors, g_strdup (name), tensor);
    }
  return TRUE;
}

GHashTable *
graft_safetensors_read (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  g_autoptr (GHashTable) tensors =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) graft_tensor_unref);
  g_autofree char *name = g_filename_display_name (path);

  if (file == NULL)
    return NULL;
  if (read_tensors (file, tensors, error))
    return g_steal_pointer (&tensors);
  g_prefix_error (error, _ ("“%s” cannot be read as a safetensors file: "), name);
  return NULL;
}
