/* Single values, as in the .pb files of ONNX's test data. */
#include "base/file/output-file.h"
#include "model/format/draft.h"
#include "model/format/text.h"
#include "model/io.h"
#include "tensor/convert.h"

/* How a container states the kind of its items. */
static const gint32 item_codes[] = {
  [GRAFT_KIND_TENSOR] = 1, [GRAFT_KIND_SEQUENCE] = 3, [GRAFT_KIND_MAP] = 4, [GRAFT_KIND_OPTIONAL] = 5
};

static GraftInfo *read_value (GraftSource *source, gconstpointer message, GraftKind kind, GError **error);

/* @weight: (transfer full) (nullable) */
static GraftInfo *
read_weight (GraftWeight *weight, GError **error)
{
  g_autoptr (GraftWeight) owned = weight;
  g_autoptr (GraftTensor) tensor = owned != NULL ? graft_weight_load (owned, error) : NULL;

  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}

static gboolean
read_items (GraftSource *source, gsize count, gconstpointer messages, GraftKind kind, GPtrArray *items,
            GError **error)
{
  for (gsize i = 0; i < count; i++)
    {
      GraftInfo *item = read_value (source, ((gconstpointer const *) messages)[i], kind, error);

      if (item == NULL)
        return FALSE;
      g_ptr_array_add (items, item);
    }
  return TRUE;
}

static GraftInfo *
read_container (GraftSource *source, const Onnx__Container *message, GraftKind kind, GError **error)
{
  g_autoptr (GPtrArray) items = graft_info_array_new ();
  g_autoptr (GraftInfo) common = NULL;

  if (!read_items (source, message->n_tensors, message->tensors, GRAFT_KIND_TENSOR, items, error)
      || !read_items (source, message->n_sparses, message->sparses, GRAFT_KIND_TENSOR, items, error)
      || !read_items (source, message->n_sequences, message->sequences, GRAFT_KIND_SEQUENCE, items, error)
      || !read_items (source, message->n_maps, message->maps, GRAFT_KIND_MAP, items, error)
      || !read_items (source, message->n_optionals, message->optionals, GRAFT_KIND_OPTIONAL, items, error))
    return NULL;
  if (kind == GRAFT_KIND_OPTIONAL && items->len > 1)
    {
      graft_fail (error, GRAFT_ERROR_FORMAT, _ ("An optional holds more than one value"));
      return NULL;
    }
  for (guint i = 0; i < items->len; i++)
    {
      g_autoptr (GraftInfo) type = graft_info_dup_type (items->pdata[i]);
      g_autoptr (GraftInfo) so_far = g_steal_pointer (&common);

      common = so_far != NULL ? graft_info_join (so_far, type) : g_steal_pointer (&type);
    }
  return graft_info_new_container (kind, common, g_steal_pointer (&items));
}

static GraftTensor *
read_map_keys (GraftSource *source, const Onnx__Map *message, GError **error)
{
  gint64 count = (gint64) message->n_string_keys;
  GraftTensor *keys;

  if (message->key_dtype != GRAFT_DTYPE_STRING)
    return graft_tensor_new_ints ((gint64) message->n_keys, message->keys);
  keys = graft_tensor_new (GRAFT_DTYPE_STRING, 1, &count, error);
  for (gint64 i = 0; keys != NULL && i < count; i++)
    ((char **) keys->data)[i] = g_strdup (graft_text_decode (source->arena, message->string_keys[i]));
  return keys;
}

/* Returns: (transfer full): the @count one-element tensors of @items as one list */
static GraftTensor *
join_map_values (const GPtrArray *items, gint64 count, GError **error)
{
  GraftDType dtype = items->len > 0 ? ((GraftInfo *) items->pdata[0])->dtype : GRAFT_DTYPE_FLOAT32;
  gboolean fits = items->len == count;
  GraftTensor *values;

  for (guint i = 0; fits && i < items->len; i++)
    {
      const GraftTensor *item = ((GraftInfo *) items->pdata[i])->tensor;

      fits = item != NULL && item->count == 1 && item->dtype == dtype;
    }
  if (!fits)
    {
      graft_fail (error, GRAFT_ERROR_UNSUPPORTED, _ ("A map must have one number or string for each key"));
      return NULL;
    }
  values = graft_tensor_new (dtype, 1, &count, error);
  for (guint i = 0; values != NULL && i < items->len; i++)
    graft_tensor_copy_elements (values, i, ((GraftInfo *) items->pdata[i])->tensor, 0, 1);
  return values;
}

static GraftInfo *
read_map (GraftSource *source, const Onnx__Map *message, GError **error)
{
  static const Onnx__Container no_values = ONNX__CONTAINER__INIT;
  g_autoptr (GraftInfo) listed = read_container (
      source, message->values != NULL ? message->values : &no_values, GRAFT_KIND_SEQUENCE, error);
  g_autoptr (GraftTensor) keys = listed != NULL ? read_map_keys (source, message, error) : NULL;
  g_autoptr (GraftTensor) values = keys != NULL ? join_map_values (listed->items, keys->count, error) : NULL;
  GPtrArray *items;
  GraftInfo *map;

  if (values == NULL)
    return NULL;
  items = graft_info_array_new ();
  g_ptr_array_add (items, graft_info_new_for_tensor (keys));
  g_ptr_array_add (items, graft_info_new_for_tensor (values));
  map = graft_info_new_container (GRAFT_KIND_MAP, listed->item, items);
  map->dtype = keys->dtype;
  return map;
}

static GraftInfo *
read_value (GraftSource *source, gconstpointer message, GraftKind kind, GError **error)
{
  const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *) message)->descriptor;

  if (type == &onnx__tensor__descriptor)
    return read_weight (graft_weight_new_dense (source, message, error), error);
  if (type == &onnx__sparse__descriptor)
    return read_weight (graft_weight_new_sparse (source, message, error), error);
  return type == &onnx__map__descriptor ? read_map (source, message, error)
                                        : read_container (source, message, kind, error);
}

static const ProtobufCMessageDescriptor *
get_message_type (GraftKind kind)
{
  if (kind == GRAFT_KIND_SEQUENCE || kind == GRAFT_KIND_OPTIONAL)
    return &onnx__container__descriptor;
  return kind == GRAFT_KIND_MAP ? &onnx__map__descriptor : &onnx__tensor__descriptor;
}

static ProtobufCBinaryData
get_name (const ProtobufCMessage *message)
{
  const ProtobufCFieldDescriptor *field =
      protobuf_c_message_descriptor_get_field_by_name (message->descriptor, "name");

  return G_STRUCT_MEMBER (ProtobufCBinaryData, message, field->offset);
}

GraftInfo *
graft_pb_read (const char *path, GraftKind kind, char **name, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GraftSource) source = NULL;
  g_autoptr (GError) cause = NULL;
  GraftInfo *value;

  if (file == NULL)
    return NULL;
  source = graft_source_new (file, get_message_type (kind), NULL, &cause);
  value = source != NULL ? read_value (source, source->message, kind, &cause) : NULL;
  if (value == NULL)
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” does not hold the ONNX value that was expected: %s"),
                shown, cause->message);
  else if (name != NULL)
    *name = g_strdup (graft_text_decode (source->arena, get_name (source->message)));
  return value;
}

static gpointer write_value (GraftDraft *draft, const GraftInfo *value, const char *name);

static Onnx__Container *
write_container (GraftDraft *draft, const GraftInfo *declared, const GPtrArray *items)
{
  Onnx__Container *message = GRAFT_MESSAGE (draft->arena, container, NULL);
  const GraftInfo *sample = items->len > 0 ? items->pdata[0] : declared;
  GraftKind kind = sample != NULL ? sample->kind : GRAFT_KIND_UNKNOWN;
  gpointer list = graft_arena_new0 (draft->arena, gpointer, items->len);

  for (guint i = 0; i < items->len; i++)
    ((gpointer *) list)[i] = write_value (draft, items->pdata[i], "");
  GRAFT_SET_NUMBER (message, item_kind, item_codes[kind]);
  message->tensors = list;
  message->sequences = message->optionals = list;
  message->maps = list;
  message->n_tensors = kind == GRAFT_KIND_TENSOR ? items->len : 0;
  message->n_sequences = kind == GRAFT_KIND_SEQUENCE ? items->len : 0;
  message->n_optionals = kind == GRAFT_KIND_OPTIONAL ? items->len : 0;
  message->n_maps = kind == GRAFT_KIND_MAP ? items->len : 0;
  return message;
}

static Onnx__Map *
write_map (GraftDraft *draft, const GraftTensor *keys, const GraftTensor *values)
{
  Onnx__Map *message = GRAFT_MESSAGE (draft->arena, map, NULL);
  g_autoptr (GPtrArray) items = graft_info_array_new ();
  gboolean by_string = keys->dtype == GRAFT_DTYPE_STRING;

  GRAFT_SET_NUMBER (message, key_dtype, keys->dtype);
  GRAFT_SET_LIST (draft->arena, message, string_keys, by_string ? (gsize) keys->count : 0);
  GRAFT_SET_LIST (draft->arena, message, keys, by_string ? 0 : (gsize) keys->count);
  for (gint64 i = 0; i < keys->count; i++)
    {
      g_autoptr (GraftTensor) item = graft_tensor_new_view (values, i, 0, NULL);

      if (by_string)
        message->string_keys[i] = graft_text_encode (draft->arena, ((char **) keys->data)[i]);
      else
        message->keys[i] = graft_tensor_get_int (keys, i);
      g_ptr_array_add (items, graft_info_new_for_tensor (item));
    }
  message->values = write_container (draft, NULL, items);
  return message;
}

static gpointer
write_value (GraftDraft *draft, const GraftInfo *value, const char *name)
{
  Onnx__Container *container;

  if (value->kind == GRAFT_KIND_TENSOR)
    {
      GraftWeight *weight = graft_weight_new (value->tensor);
      Onnx__Tensor *tensor = graft_draft_add_dense (draft, weight, NULL);

      g_ptr_array_add (draft->held, weight);
      GRAFT_SET_TEXT (draft->arena, tensor, name, name);
      return tensor;
    }
  if (value->kind == GRAFT_KIND_MAP)
    {
      GraftInfo **parts = (GraftInfo **) value->items->pdata;
      Onnx__Map *map = write_map (draft, parts[0]->tensor, parts[1]->tensor);

      GRAFT_SET_TEXT (draft->arena, map, name, name);
      return map;
    }
  container = write_container (draft, value->item, value->items);
  GRAFT_SET_TEXT (draft->arena, container, name, name);
  return container;
}

gboolean
graft_pb_write (const char *path, const char *name, const GraftInfo *data, GError **error)
{
  g_autoptr (GraftDraft) draft = NULL;
  g_autoptr (GraftOutputFile) file = NULL;

  g_return_val_if_fail (graft_info_has_data (data), FALSE);

  draft = graft_draft_new ();
  file = graft_output_file_new (path, 0, NULL, error);
  return file != NULL
         && graft_wire_lower (write_value (draft, data, name != NULL ? name : ""), draft->payloads,
                              graft_output_file_write, file, error)
         && graft_output_file_finish (file, error) && graft_output_file_commit (file, TRUE, error);
}
