#include "tensor/numpy/array.h"

#include "tensor/convert.h"
#include "tensor/numpy/header.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define LONGEST_HEADER 65535
#define HEADER_ALIGNMENT 64

gboolean
graft_npy_fail_cut_off (GError **error)
{
  return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is cut off"));
}

void
graft_npy_blame_file (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  g_prefix_error (error, _ ("Cannot read “%s”: "), name);
}

/* @size: what is left of the array, before and after */
static gboolean
read_header (GraftNpyReadFunc read, gpointer stream, guint64 *size, GraftNpyHeader *header, GError **error)
{
  guint8 start[MAGIC_BYTES + 2] = { 0 };
  g_autofree char *text = NULL;
  guint32 length = 0;
  gsize length_size;

  if (*size >= sizeof start && !read (stream, start, sizeof start, error))
    return FALSE;
  if (memcmp (start, MAGIC, MAGIC_BYTES) != 0)
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is not a NumPy array"));
  if (start[MAGIC_BYTES] < 1 || start[MAGIC_BYTES] > 3)
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It has the unknown format version %d"),
                       start[MAGIC_BYTES]);
  length_size = start[MAGIC_BYTES] == 1 ? 2 : 4;
  if (!read (stream, &length, length_size, error))
    return FALSE;
  length = GUINT32_FROM_LE (length);
  if (length > LONGEST_HEADER || sizeof start + length_size + length > *size)
    return graft_npy_fail_cut_off (error);
  *size -= sizeof start + length_size + length;
  text = g_malloc0 (length + 1);
  return read (stream, text, length, error) && graft_npy_header_parse (text, header, error);
}

static void
swap_bytes (guint8 *data, gsize size, gsize unit)
{
  for (; size > 0; size -= unit, data += unit)
    for (gsize i = 0; i < unit / 2; i++)
      {
        guint8 byte = data[i];

        data[i] = data[unit - 1 - i];
        data[unit - 1 - i] = byte;
      }
}

static char *
decode_code_points (gunichar *points, gsize count, gboolean big_endian)
{
  GString *text = g_string_new (NULL);

  if (big_endian)
    swap_bytes ((guint8 *) points, count * sizeof *points, sizeof *points);
  for (gsize i = 0; i < count && points[i] != 0; i++)
    g_string_append_unichar (text, g_unichar_validate (points[i]) ? points[i] : 0xfffd);
  return g_string_free (text, FALSE);
}

static gboolean
read_strings (GraftNpyReadFunc read, gpointer stream, const GraftNpyHeader *header, GraftTensor *tensor,
              GError **error)
{
  g_autofree gpointer item = g_malloc (header->item_size);
  char **strings = tensor->data;

  for (gint64 i = 0; i < tensor->count; i++)
    {
      if (!read (stream, item, header->item_size, error))
        return FALSE;
      strings[i] = header->kind == 'S'
                       ? g_strndup (item, header->item_size)
                       : decode_code_points (item, header->item_size / sizeof (gunichar), header->big_endian);
    }
  return TRUE;
}

static gboolean
read_numbers (GraftNpyReadFunc read, gpointer stream, const GraftNpyHeader *header, GraftTensor *tensor,
              GError **error)
{
  guint8 *data = tensor->data;

  if (!read (stream, data, graft_tensor_byte_size (tensor), error))
    return FALSE;
  if (header->big_endian)
    swap_bytes (data, graft_tensor_byte_size (tensor), header->item_size / (header->kind == 'c' ? 2 : 1));
  for (gint64 i = 0; tensor->dtype == GRAFT_DTYPE_BOOL && i < tensor->count; i++)
    data[i] = data[i] != 0;
  return TRUE;
}

/* @stored: has the final shape, but its first axis runs fastest. Returns: (transfer full) */
static GraftTensor *
to_row_major (const GraftTensor *stored, GError **error)
{
  GraftTensor *tensor = graft_tensor_new (stored->dtype, stored->rank, stored->shape, error);
  gint64 index[GRAFT_MAX_RANK] = { 0 };

  for (gint64 to = 0; tensor != NULL && to < tensor->count; to++)
    {
      gint64 from = 0;

      for (int axis = stored->rank - 1; axis >= 0; axis--)
        from = from * stored->shape[axis] + index[axis];
      graft_tensor_copy_elements (tensor, to, stored, from, 1);
      for (int axis = stored->rank - 1; axis >= 0 && ++index[axis] == stored->shape[axis]; axis--)
        index[axis] = 0;
    }
  return tensor;
}

GraftTensor *
graft_npy_array_read (GraftNpyReadFunc read, gpointer stream, guint64 size, GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;
  GraftNpyHeader header;
  gint64 count;

  if (!read_header (read, stream, &size, &header, error)
      || !graft_shape_count (header.rank, header.shape, &count, error))
    return NULL;
  if ((guint64) count > size / header.item_size)
    {
      graft_npy_fail_cut_off (error);
      return NULL;
    }
  tensor = graft_tensor_new (header.dtype, header.rank, header.shape, error);
  if (tensor == NULL
      || !(header.dtype == GRAFT_DTYPE_STRING ? read_strings : read_numbers) (read, stream, &header, tensor,
                                                                              error))
    return NULL;
  return header.fortran_order && header.rank > 1 ? to_row_major (tensor, error) : g_steal_pointer (&tensor);
}

static GBytes *
encode_header (const GraftNpyHeader *header)
{
  g_autofree char *dictionary = graft_npy_header_to_string (header);
  GString *text = g_string_new_len (MAGIC "\1\0\0\0", MAGIC_BYTES + 4);
  gsize start = text->len;

  g_string_append (text, dictionary);
  while ((text->len + 1) % HEADER_ALIGNMENT != 0)
    g_string_append_c (text, ' ');
  g_string_append_c (text, '\n');
  text->str[start - 2] = (char) ((text->len - start) & 0xff);
  text->str[start - 1] = (char) ((text->len - start) >> 8);
  return g_string_free_to_bytes (text);
}

/* Strings are stored as code points, each padded to the length of the longest. */
static GBytes *
encode_strings (const GraftTensor *tensor, GraftNpyHeader *header, GError **error)
{
  char *const *strings = tensor->data;
  gsize width = 1;
  gunichar *points;

  for (gint64 i = 0; i < tensor->count; i++)
    {
      if (!g_utf8_validate (strings[i], -1, NULL))
        {
          graft_fail (error, GRAFT_ERROR_REFUSED, _ ("A string is not valid UTF-8. Save it as a .pb file."));
          return NULL;
        }
      width = MAX (width, (gsize) g_utf8_strlen (strings[i], -1));
    }
  header->item_size = width * sizeof (gunichar);
  points = g_try_malloc0_n ((gsize) tensor->count + 1, header->item_size);
  if (points == NULL)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The padded strings would not fit in memory"));
      return NULL;
    }
  for (gint64 i = 0; i < tensor->count; i++)
    {
      gunichar *next = points + (gsize) i * width;

      for (const char *text = strings[i]; *text != '\0'; text = g_utf8_next_char (text))
        *next++ = g_utf8_get_char (text);
    }
  return g_bytes_new_take (points, (gsize) tensor->count * header->item_size);
}

static GraftDType
get_plain_type (GraftDType dtype)
{
  if (graft_npy_get_kind (dtype) != 0)
    return dtype;
  if (graft_dtype_is_float (dtype))
    return GRAFT_DTYPE_FLOAT32;
  return graft_dtype_is_unsigned (dtype) ? GRAFT_DTYPE_UINT8 : GRAFT_DTYPE_INT8;
}

gboolean
graft_npy_array_init (GraftNpyArray *array, const GraftTensor *tensor, GError **error)
{
  GraftDType dtype = get_plain_type (tensor->dtype);
  GraftNpyHeader header = { dtype, graft_npy_get_kind (dtype), graft_dtype_size (dtype),
                            .rank = tensor->rank };
  GraftTensor *plain;

  *array = (GraftNpyArray){ 0 };
  memcpy (header.shape, tensor->shape, sizeof header.shape);
  if (dtype == GRAFT_DTYPE_STRING)
    array->data = encode_strings (tensor, &header, error);
  else if ((plain = graft_tensor_convert (tensor, dtype, error)) != NULL)
    array->data = g_bytes_new_with_free_func (plain->data, graft_tensor_byte_size (plain),
                                              (GDestroyNotify) graft_tensor_unref, plain);
  array->header = encode_header (&header);
  return array->data != NULL;
}

void
graft_npy_array_clear (GraftNpyArray *array)
{
  g_clear_pointer (&array->header, g_bytes_unref);
  g_clear_pointer (&array->data, g_bytes_unref);
}
