#include "tensor/convert.h"

#include "tensor/instruction-set.h"

#include <math.h>
#include <string.h>

#define BLOCK 256

static const GraftRounding default_rounding = { 0 };

/* Runs @STEP (C type) for the way in which an integer or bool type is held in memory. */
#define FOR_INTEGER_STORAGE(dtype, STEP)                                                                     \
  switch (storage_of (dtype))                                                                                \
    {                                                                                                        \
    case GRAFT_DTYPE_INT8:                                                                                   \
      STEP (gint8);                                                                                          \
      break;                                                                                                 \
    case GRAFT_DTYPE_UINT8:                                                                                  \
      STEP (guint8);                                                                                         \
      break;                                                                                                 \
    case GRAFT_DTYPE_INT16:                                                                                  \
      STEP (gint16);                                                                                         \
      break;                                                                                                 \
    case GRAFT_DTYPE_UINT16:                                                                                 \
      STEP (guint16);                                                                                        \
      break;                                                                                                 \
    case GRAFT_DTYPE_INT32:                                                                                  \
      STEP (gint32);                                                                                         \
      break;                                                                                                 \
    case GRAFT_DTYPE_UINT32:                                                                                 \
      STEP (guint32);                                                                                        \
      break;                                                                                                 \
    case GRAFT_DTYPE_INT64:                                                                                  \
      STEP (gint64);                                                                                         \
      break;                                                                                                 \
    default:                                                                                                 \
      STEP (guint64);                                                                                        \
      break;                                                                                                 \
    }

#define READ_AS(Type)                                                                                        \
  for (gint64 i = 0; i < count; i++)                                                                         \
  values[i] = (__typeof__ (*values)) ((const Type *) data)[i]

#define WRITE_AS(Type)                                                                                       \
  for (gint64 i = 0; i < count; i++)                                                                         \
  ((Type *) data)[i] = (Type) values[i]

static GraftDType
storage_of (GraftDType dtype)
{
  if (dtype == GRAFT_DTYPE_INT4 || dtype == GRAFT_DTYPE_INT2)
    return GRAFT_DTYPE_INT8;
  if (dtype == GRAFT_DTYPE_UINT4 || dtype == GRAFT_DTYPE_UINT2 || dtype == GRAFT_DTYPE_BOOL)
    return GRAFT_DTYPE_UINT8;
  return dtype;
}

static gboolean
is_whole (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_BOOL || graft_dtype_is_integer (dtype);
}

static gpointer
element_at (const GraftTensor *tensor, gint64 index)
{
  return (char *) tensor->data + index * graft_dtype_size (tensor->dtype);
}

void
graft_dtype_get_range (GraftDType dtype, double *least, double *most)
{
  double span = ldexp (1, (int) graft_dtype_bits (dtype));

  *least = graft_dtype_is_unsigned (dtype) ? 0 : -span / 2;
  *most = *least + span - 1;
}

/* Out of range, ONNX defines nothing. Small types wrap round as in other runtimes; wide ones clamp. */
static gint64
truncate_for (GraftDType dtype, double value)
{
  if (dtype == GRAFT_DTYPE_BOOL)
    return value != 0;
  if (isnan (value))
    return 0;
  if (dtype == GRAFT_DTYPE_INT32)
    return (gint64) CLAMP (value, G_MININT32, G_MAXINT32);
  if (dtype == GRAFT_DTYPE_UINT64 && value >= 0x1p63)
    return (gint64) (value >= 0x1p64 ? G_MAXUINT64 : (guint64) value);
  return value >= 0x1p63 ? G_MAXINT64 : value < -0x1p63 ? G_MININT64 : (gint64) value;
}

static void
read_narrow (const GraftTensor *tensor, gint64 start, gint64 count, double *values)
{
  float block[BLOCK];

  for (gint64 done = 0; done < count; done += BLOCK)
    {
      gint64 n = MIN (BLOCK, count - done);

      graft_narrow_decode_floats (tensor->dtype, element_at (tensor, start + done), n, block);
      for (gint64 i = 0; i < n; i++)
        values[done + i] = block[i];
    }
}

GRAFT_VECTORIZED (void, read_doubles, (const GraftTensor *tensor, gint64 start, gint64 count, double *values),
                  (tensor, start, count, values))
{
  gconstpointer data = element_at (tensor, start);

  if (tensor->dtype == GRAFT_DTYPE_FLOAT32)
    READ_AS (float);
  else if (tensor->dtype == GRAFT_DTYPE_FLOAT64)
    READ_AS (double);
  else if (graft_dtype_is_narrow_float (tensor->dtype))
    read_narrow (tensor, start, count, values);
  else if (is_whole (tensor->dtype))
    {
      FOR_INTEGER_STORAGE (tensor->dtype, READ_AS)
    }
  else
    for (gint64 i = 0; i < count; i++)
      values[i] = tensor->dtype == GRAFT_DTYPE_COMPLEX64    ? ((const float *) data)[2 * i]
                  : tensor->dtype == GRAFT_DTYPE_COMPLEX128 ? ((const double *) data)[2 * i]
                                                            : NAN;
}

void
graft_tensor_read_doubles (const GraftTensor *tensor, gint64 start, gint64 count, double *values)
{
  read_doubles (tensor, start, count, values);
}

GRAFT_VECTORIZED (void, read_whole_as_ints,
                  (GraftDType dtype, gconstpointer data, gint64 count, gint64 *values),
                  (dtype, data, count, values))
{
  FOR_INTEGER_STORAGE (dtype, READ_AS);
}

GRAFT_VECTORIZED (void, read_whole_as_floats,
                  (GraftDType dtype, gconstpointer data, gint64 count, float *values),
                  (dtype, data, count, values))
{
  FOR_INTEGER_STORAGE (dtype, READ_AS);
}

void
graft_tensor_read_ints (const GraftTensor *tensor, gint64 start, gint64 count, gint64 *values)
{
  if (is_whole (tensor->dtype))
    read_whole_as_ints (tensor->dtype, element_at (tensor, start), count, values);
  else
    for (gint64 i = 0; i < count; i++)
      values[i] = truncate_for (GRAFT_DTYPE_INT64, graft_tensor_get_double (tensor, start + i));
}

GRAFT_VECTORIZED (void, write_whole, (GraftDType dtype, gpointer data, gint64 count, const gint64 *values),
                  (dtype, data, count, values))
{
  guint bits = graft_dtype_bits (dtype);

  if (dtype == GRAFT_DTYPE_BOOL)
    for (gint64 i = 0; i < count; i++)
      ((guint8 *) data)[i] = values[i] != 0;
  else if (bits < 8)
    {
      int mask = (1 << bits) - 1;
      int sign = graft_dtype_is_unsigned (dtype) ? 0 : 1 << (bits - 1);

      for (gint64 i = 0; i < count; i++)
        ((gint8 *) data)[i] = (gint8) (((values[i] & mask) ^ sign) - sign);
    }
  else
    {
      FOR_INTEGER_STORAGE (dtype, WRITE_AS)
    }
}

static void
write_one_double (GraftDType dtype, gpointer element, double value, GraftRounding rounding)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (dtype == GRAFT_DTYPE_COMPLEX64)
    memcpy (element, (float[2]){ (float) value, 0 }, 2 * sizeof (float));
  else if (dtype == GRAFT_DTYPE_COMPLEX128)
    memcpy (element, (double[2]){ value, 0 }, 2 * sizeof (double));
  else if (dtype == GRAFT_DTYPE_STRING)
    {
      g_free (*(char **) element);
      *(char **) element = g_strdup (g_ascii_dtostr (text, sizeof text, value));
    }
  else if (graft_dtype_size (dtype) == 2)
    *(guint16 *) element = graft_narrow_encode (dtype, value, rounding);
  else
    *(guint8 *) element = graft_narrow_encode (dtype, value, rounding);
}

static void
write_truncated (GraftTensor *tensor, gint64 start, gint64 count, const double *values)
{
  gint64 block[BLOCK];

  for (gint64 done = 0; done < count; done += BLOCK)
    {
      gint64 n = MIN (BLOCK, count - done);

      for (gint64 i = 0; i < n; i++)
        block[i] = truncate_for (tensor->dtype, values[done + i]);
      write_whole (tensor->dtype, element_at (tensor, start + done), n, block);
    }
}

GRAFT_VECTORIZED (void, write_doubles,
                  (GraftTensor * tensor, gint64 start, gint64 count, const double *values,
                   GraftRounding rounding),
                  (tensor, start, count, values, rounding))
{
  gpointer data = element_at (tensor, start);

  if (tensor->dtype == GRAFT_DTYPE_FLOAT32)
    WRITE_AS (float);
  else if (tensor->dtype == GRAFT_DTYPE_FLOAT64)
    WRITE_AS (double);
  else if (is_whole (tensor->dtype))
    write_truncated (tensor, start, count, values);
  else
    for (gint64 i = 0; i < count; i++)
      write_one_double (tensor->dtype, element_at (tensor, start + i), values[i], rounding);
}

void
graft_tensor_write_doubles (GraftTensor *tensor, gint64 start, gint64 count, const double *values)
{
  write_doubles (tensor, start, count, values, default_rounding);
}

void
graft_tensor_write_ints (GraftTensor *tensor, gint64 start, gint64 count, const gint64 *values)
{
  gpointer data = element_at (tensor, start);

  if (is_whole (tensor->dtype))
    write_whole (tensor->dtype, data, count, values);
  else if (tensor->dtype == GRAFT_DTYPE_FLOAT32)
    WRITE_AS (float);
  else
    for (gint64 i = 0; i < count; i++)
      graft_tensor_set_double (tensor, start + i, (double) values[i]);
}

double
graft_tensor_get_double (const GraftTensor *tensor, gint64 index)
{
  double value;

  if (tensor->dtype == GRAFT_DTYPE_FLOAT32)
    return ((const float *) tensor->data)[index];
  read_doubles (tensor, index, 1, &value);
  return value;
}

gint64
graft_tensor_get_int (const GraftTensor *tensor, gint64 index)
{
  gint64 value;

  if (tensor->dtype == GRAFT_DTYPE_INT64)
    return ((const gint64 *) tensor->data)[index];
  graft_tensor_read_ints (tensor, index, 1, &value);
  return value;
}

void
graft_tensor_set_double (GraftTensor *tensor, gint64 index, double value)
{
  graft_tensor_write_doubles (tensor, index, 1, &value);
}

void
graft_tensor_set_int (GraftTensor *tensor, gint64 index, gint64 value)
{
  graft_tensor_write_ints (tensor, index, 1, &value);
}

static void
convert_in_blocks (const GraftTensor *from, GraftTensor *to, gint64 start, gint64 count,
                   GraftRounding rounding)
{
  gboolean whole = is_whole (from->dtype) && is_whole (to->dtype);
  gint64 ints[BLOCK];
  double doubles[BLOCK];

  for (gint64 at = start; at < start + count; at += BLOCK)
    {
      gint64 n = MIN (BLOCK, start + count - at);

      if (whole)
        {
          graft_tensor_read_ints (from, at, n, ints);
          graft_tensor_write_ints (to, at, n, ints);
        }
      else
        {
          read_doubles (from, at, n, doubles);
          write_doubles (to, at, n, doubles, rounding);
        }
    }
}

void
graft_tensor_convert_range (const GraftTensor *from, GraftTensor *to, gint64 start, gint64 count,
                            GraftRounding rounding)
{
  gconstpointer source = element_at (from, start);
  gpointer target = element_at (to, start);

  if (from->dtype == GRAFT_DTYPE_FLOAT32 && graft_dtype_is_narrow_float (to->dtype))
    graft_narrow_encode_floats (to->dtype, source, count, rounding, target);
  else if (to->dtype == GRAFT_DTYPE_FLOAT32 && graft_dtype_is_narrow_float (from->dtype))
    graft_narrow_decode_floats (from->dtype, source, count, target);
  else if (to->dtype == GRAFT_DTYPE_FLOAT32 && is_whole (from->dtype))
    read_whole_as_floats (from->dtype, source, count, target);
  else if (from->dtype == GRAFT_DTYPE_COMPLEX64 && to->dtype == GRAFT_DTYPE_COMPLEX128)
    for (gint64 i = 0; i < 2 * count; i++)
      ((double *) target)[i] = ((const float *) source)[i];
  else if (from->dtype == GRAFT_DTYPE_COMPLEX128 && to->dtype == GRAFT_DTYPE_COMPLEX64)
    for (gint64 i = 0; i < 2 * count; i++)
      ((float *) target)[i] = (float) ((const double *) source)[i];
  else
    convert_in_blocks (from, to, start, count, rounding);
}

/* Spelled as ONNX's Cast spells them. */
static char *
cast_element_to_string (const GraftTensor *tensor, gint64 index)
{
  double value = graft_tensor_get_double (tensor, index);
  GString *text;

  if (!isfinite (value))
    return g_strdup (isnan (value) ? "NaN" : value < 0 ? "-INF" : "INF");
  if (tensor->dtype == GRAFT_DTYPE_BOOL)
    return g_strdup (value != 0 ? "1" : "0");

  text = g_string_new (NULL);
  if (is_whole (tensor->dtype))
    graft_tensor_append_element (tensor, index, text);
  else
    {
      char digits[G_ASCII_DTOSTR_BUF_SIZE];

      g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.8g", value));
    }
  return g_string_free (text, FALSE);
}

GraftTensor *
graft_tensor_convert (const GraftTensor *tensor, GraftDType dtype, GError **error)
{
  g_autoptr (GraftTensor) result = NULL;

  if (tensor->dtype == dtype)
    return graft_tensor_ref (tensor);
  result = graft_tensor_new (dtype, tensor->rank, tensor->shape, error);
  if (result == NULL)
    return NULL;

  if (dtype == GRAFT_DTYPE_STRING)
    for (gint64 i = 0; i < tensor->count; i++)
      ((char **) result->data)[i] = cast_element_to_string (tensor, i);
  else if (tensor->dtype != GRAFT_DTYPE_STRING)
    graft_tensor_convert_range (tensor, result, 0, tensor->count, default_rounding);
  else
    for (gint64 i = 0; i < tensor->count; i++)
      if (!graft_tensor_parse_element (result, i, ((char **) tensor->data)[i], error))
        return NULL;
  return g_steal_pointer (&result);
}
