/* One element as text, and back. */
#include "tensor/convert.h"

#include <errno.h>
#include <math.h>

#define MAX_EXCERPT_BYTES 200

static double
round_to (GraftDType dtype, double value)
{
  if (graft_dtype_is_narrow_float (dtype))
    {
      GraftRounding rounding = { .overflow = TRUE, .power = GRAFT_ROUND_NEAREST };

      return graft_narrow_decode (dtype, graft_narrow_encode (dtype, value, rounding));
    }
  return dtype == GRAFT_DTYPE_FLOAT32 ? (float) value : value;
}

static void
append_real (GString *text, GraftDType dtype, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  char format[16];

  if (!isfinite (value))
    {
      g_string_append (text, isnan (value) ? "nan" : value < 0 ? "-inf" : "inf");
      return;
    }

  /* Whole numbers read better in full: 100, not 1e+02. */
  if (value == floor (value) && fabs (value) < 1e9)
    g_ascii_formatd (digits, sizeof digits, "%.0f", value);
  else
    for (int precision = dtype == GRAFT_DTYPE_FLOAT8_E8M0 ? 17 : 1; precision <= 17; precision++)
      {
        g_snprintf (format, sizeof format, "%%.%dg", precision);
        g_ascii_formatd (digits, sizeof digits, format, value);
        if (round_to (dtype, g_ascii_strtod (digits, NULL)) == value)
          break;
      }
  g_string_append (text, digits);
}

static void
append_complex (GString *text, GraftDType part, double real, double imaginary)
{
  append_real (text, part, real);
  if (isnan (imaginary) || !signbit (imaginary))
    g_string_append_c (text, '+');
  append_real (text, part, imaginary);
  g_string_append_c (text, 'j');
}

void
graft_tensor_append_element (const GraftTensor *tensor, gint64 index, GString *text)
{
  const float *floats = tensor->data;
  const double *doubles = tensor->data;

  if (tensor->dtype == GRAFT_DTYPE_STRING)
    g_string_append (text, ((char **) tensor->data)[index]);
  else if (tensor->dtype == GRAFT_DTYPE_BOOL)
    g_string_append (text, graft_tensor_get_int (tensor, index) ? "true" : "false");
  else if (tensor->dtype == GRAFT_DTYPE_UINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, ((const guint64 *) tensor->data)[index]);
  else if (graft_dtype_is_integer (tensor->dtype))
    g_string_append_printf (text, "%" G_GINT64_FORMAT, graft_tensor_get_int (tensor, index));
  else if (tensor->dtype == GRAFT_DTYPE_COMPLEX64)
    append_complex (text, GRAFT_DTYPE_FLOAT32, floats[2 * index], floats[2 * index + 1]);
  else if (tensor->dtype == GRAFT_DTYPE_COMPLEX128)
    append_complex (text, GRAFT_DTYPE_FLOAT64, doubles[2 * index], doubles[2 * index + 1]);
  else
    append_real (text, tensor->dtype, graft_tensor_get_double (tensor, index));
}

void
graft_tensor_append_excerpt (const GraftTensor *tensor, gint64 index, GString *text)
{
  const char *string = tensor->dtype == GRAFT_DTYPE_STRING ? ((char **) tensor->data)[index] : NULL;
  const char *end;

  if (string == NULL || strnlen (string, MAX_EXCERPT_BYTES + 1) <= MAX_EXCERPT_BYTES)
    {
      graft_tensor_append_element (tensor, index, text);
      return;
    }
  g_utf8_validate (string, MAX_EXCERPT_BYTES, &end);
  g_string_append (g_string_append_len (text, string, end - string), "…");
}

/* Without a detour through a double, which cannot hold every int64. */
static gboolean
parse_integer (GraftTensor *tensor, gint64 index, const char *text)
{
  char *end;
  gint64 value;

  errno = 0;
  value = tensor->dtype == GRAFT_DTYPE_UINT64 ? (gint64) g_ascii_strtoull (text, &end, 10)
                                              : g_ascii_strtoll (text, &end, 10);
  if (errno != 0 || end == text || *end != '\0')
    return FALSE;
  graft_tensor_set_int (tensor, index, value);
  return TRUE;
}

static gboolean
parse_number (GraftTensor *tensor, gint64 index, const char *text)
{
  gboolean is_complex = tensor->dtype == GRAFT_DTYPE_COMPLEX64 || tensor->dtype == GRAFT_DTYPE_COMPLEX128;
  char *end;
  double real = g_ascii_strtod (text, &end);
  double imaginary = 0;

  if (end == text)
    return FALSE;
  if (is_complex && (*end == '+' || *end == '-'))
    {
      imaginary = g_ascii_strtod (end, &end);
      if (*end++ != 'j')
        return FALSE;
    }
  if (*end != '\0')
    return FALSE;

  graft_tensor_set_double (tensor, index, real);
  if (tensor->dtype == GRAFT_DTYPE_COMPLEX64)
    ((float *) tensor->data)[2 * index + 1] = (float) imaginary;
  else if (is_complex)
    ((double *) tensor->data)[2 * index + 1] = imaginary;
  return TRUE;
}

gboolean
graft_tensor_parse_element (GraftTensor *tensor, gint64 index, const char *text, GError **error)
{
  g_autofree char *word = NULL;

  if (tensor->dtype == GRAFT_DTYPE_STRING)
    {
      g_free (((char **) tensor->data)[index]);
      ((char **) tensor->data)[index] = g_strdup (text);
      return TRUE;
    }

  word = g_strstrip (g_ascii_strdown (text, -1));
  if (tensor->dtype == GRAFT_DTYPE_BOOL && (g_str_equal (word, "true") || g_str_equal (word, "false")))
    {
      graft_tensor_set_int (tensor, index, word[0] == 't');
      return TRUE;
    }
  if ((graft_dtype_is_integer (tensor->dtype) && parse_integer (tensor, index, word))
      || parse_number (tensor, index, word))
    return TRUE;
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a number."), text);
}
