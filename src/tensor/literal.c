#include "tensor/literal.h"

#include <math.h>
#include <string.h>

#include "tensor/convert.h"

#define DEFAULT_SEED 0

/* Strings are split at commas alone; a backslash escapes a comma or itself. */
static GStrv
split_strings (const char *text)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();
  g_autoptr (GString) item = g_string_new (NULL);

  for (const char *c = text; *c != '\0'; c++)
    if (*c == ',')
      {
        g_strv_builder_add (items, item->str);
        g_string_truncate (item, 0);
      }
    else
      g_string_append_c (item, *c == '\\' && c[1] != '\0' ? *++c : *c);
  g_strv_builder_add (items, item->str);
  return g_strv_builder_end (items);
}

/* Floats are scaled by the fan-in, as a layer's weights would be, so that signals keep their size. */
static void
fill_randomly (GraftTensor *tensor, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  gint64 fan_in = tensor->rank > 1 && tensor->count > 0 ? tensor->count / tensor->shape[0] : 1;
  double bound = sqrt (3.0 / (double) fan_in);

  for (gint64 i = 0; i < tensor->count; i++)
    if (graft_dtype_is_float (tensor->dtype))
      graft_tensor_set_double (tensor, i, g_rand_double_range (random, -bound, bound));
    else
      graft_tensor_set_int (
          tensor, i,
          g_rand_int_range (
              random, 0, graft_dtype_bits (tensor->dtype) < 8 || tensor->dtype == GRAFT_DTYPE_BOOL ? 2 : 10));
}

static gboolean
holds_typed_number (const GraftTensor *tensor, gint64 index, const char *text)
{
  char *end;
  double typed = g_ascii_strtod (text, &end), held = graft_tensor_get_double (tensor, index);

  /* Words such as `true` are the element reader's business. */
  if (end == text || tensor->dtype == GRAFT_DTYPE_STRING)
    return TRUE;
  if (graft_dtype_is_narrow_float (tensor->dtype) && !graft_narrow_holds (tensor->dtype, typed))
    return FALSE;
  if (graft_dtype_is_float (tensor->dtype))
    return isfinite (held) || strpbrk (text, "nN") != NULL;
  /* A double cannot tell the largest int64 from those just past it. */
  if (tensor->dtype == GRAFT_DTYPE_INT64 && fabs (typed) >= 0x1p63)
    return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, NULL, NULL);
  if (tensor->dtype == GRAFT_DTYPE_UINT64 && typed >= 0x1p64)
    return g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, NULL, NULL);
  return held == typed || (!graft_dtype_is_integer (tensor->dtype) && tensor->dtype != GRAFT_DTYPE_BOOL);
}

gboolean
graft_tensor_parse_typed_element (GraftTensor *tensor, gint64 index, const char *text, GError **error)
{
  if (!graft_tensor_parse_element (tensor, index, text, error))
    return FALSE;
  if (!holds_typed_number (tensor, index, text))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The type %s cannot hold “%s”"),
                       graft_dtype_name (tensor->dtype), text);

  /* A Cast saturates even an infinity that the type has. */
  if (tensor->dtype == GRAFT_DTYPE_FLOAT8_E5M2)
    ((guint8 *) tensor->data)[index] =
        graft_narrow_encode (tensor->dtype, g_ascii_strtod (text, NULL), (GraftRounding){ .overflow = TRUE });
  return TRUE;
}

static gboolean
fill_from_list (GraftTensor *tensor, const char *text, GError **error)
{
  gboolean strings = tensor->dtype == GRAFT_DTYPE_STRING;
  g_auto (GStrv) items = NULL;
  gint64 count;

  if (tensor->count == 0 && *text == '\0')
    return TRUE;
  items = strings ? split_strings (text) : graft_split_list (text, error);
  if (items == NULL)
    return FALSE;
  count = g_strv_length (items);
  if (count != tensor->count)
    {
      g_autofree char *shape = graft_shape_to_string (tensor->rank, tensor->shape);

      return graft_fail (error, GRAFT_ERROR_SYNTAX,
                         _ ("The shape %s needs %lld elements, but the list has %lld"), shape,
                         (long long) tensor->count, (long long) count);
    }
  for (gint64 i = 0; i < count; i++)
    if (!graft_tensor_parse_typed_element (tensor, i, items[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
fill (GraftTensor *tensor, const char *text, GError **error)
{
  guint64 seed = DEFAULT_SEED;

  if (tensor->dtype == GRAFT_DTYPE_STRING)
    return fill_from_list (tensor, text, error);
  if (g_str_equal (text, "zeros") || g_str_equal (text, "ones"))
    for (gint64 i = 0; i < tensor->count; i++)
      graft_tensor_set_int (tensor, i, *text == 'o');
  else if (g_str_equal (text, "random")
           || (g_str_has_prefix (text, "random:")
               && g_ascii_string_to_unsigned (text + strlen ("random:"), 10, 0, G_MAXUINT32, &seed, NULL)))
    fill_randomly (tensor, (guint32) seed);
  else if (g_str_has_prefix (text, "random"))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is no fill; write random, or random:SEED with a whole number"), text);
  else
    return fill_from_list (tensor, text, error);
  return TRUE;
}

static GraftTensor *
new_from_head (char *head, GError **error)
{
  char *bracket = strpbrk (head, "[(");
  g_auto (GStrv) sizes = graft_split_list (bracket, error);
  gint64 shape[GRAFT_MAX_RANK];
  GraftDType dtype;

  if (sizes == NULL)
    return NULL;
  *bracket = '\0';
  dtype = graft_dtype_from_name (g_strstrip (head));
  if (dtype == GRAFT_DTYPE_UNKNOWN)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is no element type; use one such as float32 or int64"),
                  head);
      return NULL;
    }
  for (int i = 0; i < GRAFT_MAX_RANK && sizes[i] != NULL; i++)
    if (!g_ascii_string_to_signed (sizes[i], 10, 0, G_MAXINT64, &shape[i], NULL))
      {
        graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("A tensor's sizes are whole numbers from 0 up, not “%s”"),
                    sizes[i]);
        return NULL;
      }
  return graft_tensor_new_zeros (dtype, (int) g_strv_length (sizes), shape, error);
}

GraftTensor *
graft_tensor_parse (const char *text, GError **error)
{
  const char *equals = strchr (text, '=') != NULL ? strchr (text, '=') : strstr (text, "＝");
  g_autofree char *typed_head = g_strndup (text, equals != NULL ? (gsize) (equals - text) : 0);
  g_autofree char *head = graft_normalize_punctuation (typed_head);
  g_autofree char *contents = NULL;
  g_autoptr (GraftTensor) tensor = NULL;

  if (equals == NULL || strpbrk (head, "[(") == NULL)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is no tensor; write one as float32[4]=1,1,2,2"), text);
      return NULL;
    }
  tensor = new_from_head (head, error);
  if (tensor == NULL)
    return NULL;
  contents = g_strdup (g_utf8_next_char (equals));
  if (!fill (tensor, tensor->dtype == GRAFT_DTYPE_STRING ? contents : g_strstrip (contents), error))
    return NULL;
  return g_steal_pointer (&tensor);
}

char *
graft_tensor_to_literal (const GraftTensor *tensor)
{
  GString *text = g_string_new (graft_dtype_name (tensor->dtype));

  g_string_append_c (text, '[');
  for (int i = 0; i < tensor->rank; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? "," : "", tensor->shape[i]);
  g_string_append (text, "]=");
  for (gint64 i = 0; i < tensor->count; i++)
    {
      if (i > 0)
        g_string_append_c (text, ',');
      if (tensor->dtype != GRAFT_DTYPE_STRING)
        graft_tensor_append_element (tensor, i, text);
      else
        for (const char *c = ((char **) tensor->data)[i]; *c != '\0'; c++)
          g_string_append_printf (text, "%s%c", *c == ',' || *c == '\\' ? "\\" : "", *c);
    }
  return g_string_free (text, FALSE);
}
