#include "model/format/elements.h"

#include "model/format/text.h"

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gboolean
is_packed (GraftDType dtype)
{
  return dtype != GRAFT_DTYPE_STRING && graft_dtype_bits (dtype) < 8;
}

/* Six-bit codes would straddle the entries of a list, so each has its own there. */
static gboolean
is_listed_singly (GraftDType dtype)
{
  return graft_dtype_bits (dtype) == 6;
}

guint64
graft_elements_raw_size (GraftDType dtype, gint64 count)
{
  return ((guint64) count * graft_dtype_bits (dtype) + 7) / 8;
}

/* Spreads the packed bytes at the start of @tensor's data over all of it, last first. */
static void
unpack_in_place (GraftTensor *tensor)
{
  guint bits = graft_dtype_bits (tensor->dtype);
  gboolean is_signed = graft_dtype_is_integer (tensor->dtype) && !graft_dtype_is_unsigned (tensor->dtype);
  guint sign = is_signed ? 1U << (bits - 1) : 0;
  guint8 *data = tensor->data;

  for (gint64 i = tensor->count - 1; i >= 0; i--)
    {
      guint64 bit = (guint64) i * bits;
      guint window = data[bit / 8] | (bit % 8 + bits > 8 ? data[bit / 8 + 1] << 8 : 0);
      guint code = (window >> bit % 8) & ((1U << bits) - 1);

      data[i] = (guint8) ((code ^ sign) - sign);
    }
}

static void
finish_reading (GraftTensor *tensor)
{
  guint8 *data = tensor->data;

  if (is_packed (tensor->dtype))
    unpack_in_place (tensor);
  else if (tensor->dtype == GRAFT_DTYPE_BOOL)
    for (gint64 i = 0; i < tensor->count; i++)
      data[i] = data[i] != 0;
}

gboolean
graft_elements_read_raw (GraftTensor *tensor, const GraftPayload *raw, GError **error)
{
  if (!graft_payload_read (raw, 0, raw->length, tensor->data, error))
    return FALSE;
  finish_reading (tensor);
  return TRUE;
}

GraftPayload
graft_elements_write_raw (GraftArena *arena, const GraftTensor *tensor)
{
  GraftPayload raw = { .data = tensor->data,
                       .length = graft_elements_raw_size (tensor->dtype, tensor->count) };
  guint bits = graft_dtype_bits (tensor->dtype);
  guint8 *packed;

  if (!is_packed (tensor->dtype))
    return raw;
  packed = graft_arena_alloc (arena, raw.length);
  for (guint64 i = 0; i < (guint64) tensor->count; i++)
    {
      guint window = (raw.data[i] & ((1U << bits) - 1)) << (i * bits % 8);

      packed[i * bits / 8] |= (guint8) window;
      if (window > 0xff)
        packed[i * bits / 8 + 1] |= (guint8) (window >> 8);
    }
  raw.data = packed;
  return raw;
}

typedef struct
{
  const guint8 *data;
  gsize count;
  gsize entry_size;
} List;

#define LIST(message, field)                                                                                 \
  ((List){ (const guint8 *) (message)->field, (message)->n_##field, sizeof *(message)->field })

static List
get_list (const Onnx__Tensor *message, GraftDType dtype)
{
  switch (dtype)
    {
    case GRAFT_DTYPE_STRING:
      return LIST (message, strings);
    case GRAFT_DTYPE_INT64:
      return LIST (message, int64s);
    case GRAFT_DTYPE_UINT32:
    case GRAFT_DTYPE_UINT64:
      return LIST (message, uint64s);
    default:
      return LIST (message, int32s);
    }
}

gsize
graft_elements_count_listed (const Onnx__Tensor *message, GraftDType dtype)
{
  return get_list (message, dtype).count;
}

guint64
graft_elements_listed_size (GraftDType dtype, gint64 count)
{
  return is_packed (dtype) && !is_listed_singly (dtype) ? graft_elements_raw_size (dtype, count)
                                                        : (guint64) count;
}

static void
read_strings (GraftTensor *tensor, const Onnx__Tensor *message)
{
  g_autoptr (GraftArena) scratch = graft_arena_new ();

  for (gsize i = 0; i < message->n_strings; i++)
    ((char **) tensor->data)[i] = g_strdup (graft_text_decode (scratch, message->strings[i]));
}

void
graft_elements_read_listed (GraftTensor *tensor, const Onnx__Tensor *message)
{
  List list = get_list (message, tensor->dtype);
  gsize size = graft_dtype_size (tensor->dtype);
  guint8 *data = tensor->data;

  if (tensor->dtype == GRAFT_DTYPE_STRING)
    read_strings (tensor, message);
  else if (tensor->dtype == GRAFT_DTYPE_BOOL)
    for (gsize i = 0; i < list.count; i++)
      data[i] = message->int32s[i] != 0;
  else if (is_listed_singly (tensor->dtype))
    for (gsize i = 0; i < list.count; i++)
      data[i] = message->int32s[i] & 0x3f;
  else
    {
      for (gsize i = 0; i < list.count; i++)
        memcpy (data + i * size, list.data + i * list.entry_size, size);
      finish_reading (tensor);
    }
}
