#include "model/format/wire.h"

#include "base/limits.h"

#define FIELD_FLOATS 4
#define FIELD_RAW 9
#define FIELD_DOUBLES 10
#define FIELD_PAYLOAD 536870911

#define LONGEST_VARINT 10
#define LONGEST_HEADER (2 * LONGEST_VARINT)
#define STAND_IN_BYTES 8 /* a whole number of floats and of doubles */

/* Reading ahead starts small after a payload and grows while the graph goes on. */
#define SMALLEST_WINDOW 2048
#define LARGEST_WINDOW ((gsize) 256 << 10)

/* What protobuf-c allocates for any field, roughly. */
#define FIELD_COST 48

#define DELIMITED PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED
#define VARINT PROTOBUF_C_WIRE_TYPE_VARINT

typedef struct
{
  guint32 number;
  guint wire_type;
  guint64 value;                     /* of a varint, or the length of the contents */
  guint64 start, tag_end, body, end; /* offsets of the tag, the length, the contents and what follows */
} Field;

/* Replaces a range of the input with some bytes and then, perhaps, a payload. */
typedef struct
{
  guint64 start, end;
  guint8 bytes[2 * LONGEST_HEADER];
  guint n_bytes;
  const GraftPayload *payload;
} Splice;

typedef struct
{
  GraftInputFile *file;
  const GraftJob *job;
  GArray *lifted;        /* when lifting */
  const GArray *lowered; /* when lowering */
  GArray *splices;
  gint64 growth;
  guint64 cost;
  guint8 *window;
  guint64 window_start;
  gsize window_length;
} Walk;

static gboolean
fail_encoding (GError **error, guint64 offset)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Its encoding breaks down at byte %llu."),
               (unsigned long long) offset);
  return FALSE;
}

static gboolean
fail_cut_off (GError **error, guint64 size, guint64 needed)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, _ ("It has %llu bytes of at least %llu."),
               (unsigned long long) size, (unsigned long long) needed);
  return FALSE;
}

/* Makes a field's header at @offset available in the window. */
static gboolean
move_window (Walk *walk, guint64 offset, GError **error)
{
  guint64 window_end = walk->window_start + walk->window_length;
  gsize length = SMALLEST_WINDOW;

  if (offset >= walk->window_start && MIN (offset + LONGEST_HEADER, walk->file->size) <= window_end)
    return TRUE;
  if (offset <= window_end + SMALLEST_WINDOW)
    length = CLAMP (walk->window_length * 2, SMALLEST_WINDOW, LARGEST_WINDOW);
  walk->window_start = offset;
  walk->window_length = MIN (length, walk->file->size - offset);
  return graft_job_check (walk->job, error)
         && graft_input_file_read (walk->file, offset, walk->window_length, walk->window, error);
}

static inline gboolean
read_varint (const Walk *walk, guint64 *offset, guint64 end, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 7 * LONGEST_VARINT && *offset < end; shift += 7)
    {
      guint8 byte = walk->window[(*offset)++ - walk->window_start];

      *value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return TRUE;
    }
  return FALSE;
}

static gboolean
read_field (Walk *walk, guint64 offset, guint64 end, guint depth, Field *field, GError **error)
{
  guint64 tag, length = 0;
  gboolean whole;

  if (!move_window (walk, offset, error))
    return FALSE;
  *field = (Field){ .start = offset };
  whole = read_varint (walk, &offset, end, &tag);
  field->number = (guint32) (tag >> 3);
  field->wire_type = tag & 7;
  field->tag_end = offset;
  if (tag > G_MAXUINT32 || field->number == 0)
    return fail_encoding (error, field->start);
  if (field->wire_type == VARINT || field->wire_type == DELIMITED)
    whole = whole && read_varint (walk, &offset, end, &field->value);
  else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
    length = 4;
  else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
    length = 8;
  else
    return fail_encoding (error, field->start);
  if (field->wire_type == DELIMITED)
    length = field->value;
  field->body = offset;
  field->end = offset + length;
  if (whole && length <= end - offset)
    return TRUE;
  if (depth == 0 && (whole || offset == end) && length < GRAFT_MAX_ELEMENTS)
    return fail_cut_off (error, end, MAX (field->end, end + 1));
  return fail_encoding (error, field->start);
}

static gboolean
fits_declaration (const Field *field, const ProtobufCFieldDescriptor *declared)
{
  if (field->wire_type == DELIMITED && declared->label == PROTOBUF_C_LABEL_REPEATED)
    return TRUE;
  switch (declared->type)
    {
    case PROTOBUF_C_TYPE_MESSAGE:
    case PROTOBUF_C_TYPE_BYTES:
      return field->wire_type == DELIMITED;
    case PROTOBUF_C_TYPE_FLOAT:
      return field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_DOUBLE:
      return field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT;
    default:
      return field->wire_type == VARINT;
    }
}

static void
put_varint (Splice *splice, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    splice->bytes[splice->n_bytes++] = (guint8) (value | 0x80);
  splice->bytes[splice->n_bytes++] = (guint8) value;
}

static void
add_splice (Walk *walk, const Splice *splice)
{
  guint64 added = splice->n_bytes + (splice->payload != NULL ? splice->payload->length : 0);

  walk->growth += (gint64) added - (gint64) (splice->end - splice->start);
  g_array_append_vals (walk->splices, splice, 1);
}

static void
lift_field (Walk *walk, const Field *data)
{
  GraftPayload payload = { .file = walk->file, .offset = data->body, .length = data->value };
  Splice splice = { .start = data->tag_end, .end = data->end };

  put_varint (&splice, STAND_IN_BYTES);
  splice.n_bytes += STAND_IN_BYTES;
  put_varint (&splice, (guint64) FIELD_PAYLOAD << 3 | VARINT);
  put_varint (&splice, walk->lifted->len);
  add_splice (walk, &splice);
  g_array_append_val (walk->lifted, payload);
}

static gboolean
lower_field (Walk *walk, const Field *data, const Field *number, GError **error)
{
  Splice splice = { .start = data->tag_end, .end = data->end };

  if (number->value >= walk->lowered->len || data->number == 0)
    return graft_fail (error, GRAFT_ERROR_INTERNAL, _ ("A tensor has lost track of its data"));
  splice.payload = &g_array_index (walk->lowered, GraftPayload, number->value);
  put_varint (&splice, splice.payload->length);
  add_splice (walk, &splice);
  add_splice (walk, &(Splice){ .start = number->start, .end = number->end });
  return TRUE;
}

static gboolean walk_message (Walk *walk, const ProtobufCMessageDescriptor *type, guint64 offset, guint64 end,
                              guint depth, GError **error);

/* Walks a field's message, and corrects its length if anything in it was spliced. */
static gboolean
walk_inner (Walk *walk, const ProtobufCMessageDescriptor *type, const Field *field, guint depth,
            GError **error)
{
  guint position = walk->splices->len;
  gint64 growth = walk->growth;
  Splice length;

  /* A graph within a graph is three messages deep, and types may nest within the innermost. */
  if (depth > 5 * GRAFT_MAX_NESTING + 16)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Graphs or types are nested more than %d deep"),
                       GRAFT_MAX_NESTING);
  if (!walk_message (walk, type, field->body, field->end, depth, error))
    return FALSE;
  if (walk->splices->len == position)
    return TRUE;
  length = (Splice){ .start = field->tag_end, .end = field->body };
  put_varint (&length, field->value + (guint64) (walk->growth - growth));
  walk->growth += (gint64) length.n_bytes - (gint64) (length.end - length.start);
  g_array_insert_val (walk->splices, position, length);
  return TRUE;
}

/* The fields of a tensor that lifting and lowering act on. */
typedef struct
{
  Field data, payload_number;
  guint n_data;
} TensorFields;

static void
note_tensor_field (TensorFields *fields, const Field *field)
{
  if (field->number == FIELD_PAYLOAD)
    fields->payload_number = *field;
  else if (field->number == FIELD_RAW || field->number == FIELD_FLOATS || field->number == FIELD_DOUBLES)
    {
      fields->data = *field;
      fields->n_data++;
    }
}

static gboolean
splice_tensor (Walk *walk, const TensorFields *fields, GError **error)
{
  if (fields->payload_number.number != 0)
    return walk->lowered != NULL ? lower_field (walk, &fields->data, &fields->payload_number, error)
                                 : fail_encoding (error, fields->payload_number.start);
  if (walk->lifted != NULL && fields->n_data == 1 && fields->data.value > GRAFT_INLINE_BYTES
      && fields->data.wire_type == DELIMITED)
    lift_field (walk, &fields->data);
  return TRUE;
}

/* @declared: (nullable) */
static guint64
estimate_cost (const Field *field, const ProtobufCFieldDescriptor *declared)
{
  gboolean is_wide_list =
      declared != NULL && field->wire_type == DELIMITED
      && (declared->type == PROTOBUF_C_TYPE_INT64 || declared->type == PROTOBUF_C_TYPE_UINT64);

  /* Each of its numbers may take a single byte in the file. */
  return FIELD_COST + (is_wide_list ? field->value * sizeof (gint64) : 0);
}

static gboolean
walk_message (Walk *walk, const ProtobufCMessageDescriptor *type, guint64 offset, guint64 end, guint depth,
              GError **error)
{
  gboolean is_tensor = type == &onnx__tensor__descriptor;
  TensorFields tensor = { 0 };
  guint64 seen = 0;
  Field field;

  walk->cost += type->sizeof_message;
  for (; offset < end; offset = field.end)
    {
      const ProtobufCFieldDescriptor *declared;

      if (!read_field (walk, offset, end, depth, &field, error))
        return FALSE;
      declared = protobuf_c_message_descriptor_get_field (type, field.number);
      walk->cost += estimate_cost (&field, declared);
      if (walk->cost > GRAFT_MAX_GRAPH_BYTES && walk->lifted != NULL)
        return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The graph has more parts than Graft can hold"));
      if (declared == NULL)
        continue;
      if (!fits_declaration (&field, declared))
        return fail_encoding (error, offset);
      if (is_tensor)
        note_tensor_field (&tensor, &field);
      if (declared->type != PROTOBUF_C_TYPE_MESSAGE)
        continue;
      /* Protobuf would merge the two, which no exporter relies on and protobuf-c does with losses. */
      if (declared->label != PROTOBUF_C_LABEL_REPEATED && (seen >> field.number & 1) != 0)
        return fail_encoding (error, offset);
      seen |= (guint64) 1 << field.number;
      if (!walk_inner (walk, declared->descriptor, &field, depth + 1, error))
        return FALSE;
    }
  return !is_tensor || splice_tensor (walk, &tensor, error);
}

static gboolean
find_splices (Walk *walk, const ProtobufCMessageDescriptor *type, GError **error)
{
  g_autofree guint8 *window = g_malloc (LARGEST_WINDOW);

  walk->window = window;
  return walk_message (walk, type, 0, walk->file->size, 0, error);
}

static gboolean
apply_splices (const Walk *walk, GraftSink sink, gpointer user_data, GError **error)
{
  GraftPayload kept = { .file = walk->file };

  for (guint i = 0; i < walk->splices->len; i++)
    {
      const Splice *splice = &g_array_index (walk->splices, Splice, i);
      const GraftPayload added = { .data = splice->bytes, .length = splice->n_bytes };

      kept.length = splice->start - kept.offset;
      if (!sink (&kept, user_data, error) || !sink (&added, user_data, error)
          || (splice->payload != NULL && !sink (splice->payload, user_data, error)))
        return FALSE;
      kept.offset = splice->end;
    }
  kept.length = walk->file->size - kept.offset;
  return sink (&kept, user_data, error);
}

static gboolean
copy_to_cursor (const GraftPayload *bytes, gpointer user_data, GError **error)
{
  guint8 **cursor = user_data;

  *cursor += bytes->length;
  return graft_payload_read (bytes, 0, bytes->length, *cursor - bytes->length, error);
}

static gboolean
fail_too_large (GError **error)
{
  return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The graph is too large, even without its weights"));
}

GBytes *
graft_wire_lift (GraftInputFile *file, const ProtobufCMessageDescriptor *type, GArray *payloads,
                 const GraftJob *job, GError **error)
{
  g_autoptr (GArray) splices = g_array_new (FALSE, FALSE, sizeof (Splice));
  Walk walk = { .file = file, .job = job, .lifted = payloads, .splices = splices };
  g_autofree guint8 *data = NULL;
  guint8 *cursor;
  guint64 size;

  if (!find_splices (&walk, type, error))
    return NULL;
  size = file->size + (guint64) walk.growth;
  if (size > G_MAXINT32 || (data = g_try_malloc (size + 1)) == NULL)
    {
      fail_too_large (error);
      return NULL;
    }
  cursor = data;
  if (!apply_splices (&walk, copy_to_cursor, &cursor, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

gboolean
graft_wire_lower (const ProtobufCMessage *message, const GArray *payloads, GraftSink sink, gpointer user_data,
                  GError **error)
{
  g_autoptr (GArray) splices = g_array_new (FALSE, FALSE, sizeof (Splice));
  g_autoptr (GraftInputFile) file = NULL;
  g_autoptr (GBytes) packed = NULL;
  Walk walk = { .lowered = payloads, .splices = splices };
  gsize size = protobuf_c_message_get_packed_size (message);
  guint8 *data;

  if (size > G_MAXINT32 || (data = g_try_malloc (size + 1)) == NULL)
    return fail_too_large (error);
  packed = g_bytes_new_take (data, protobuf_c_message_pack (message, data));
  walk.file = file = graft_input_file_new_for_bytes (packed);
  return find_splices (&walk, message->descriptor, error) && apply_splices (&walk, sink, user_data, error);
}
