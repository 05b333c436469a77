#include "tensor/literal.h"

#include <math.h>
#include <string.h>

#include "tensor/convert.h"

#define DEFAULT_SEED 0

/* Folds the full-width and typographic forms that input methods and documents produce. */
static char *
normalize_punctuation (const char *text)
{
  static const char *const forms[][2] = {
    { "，", "," },     { "、", "," },     { "（", "(" }, { "）", ")" }, { "［", "[" }, { "］", "]" },
    { "【", "[" },     { "】", "]" },     { "－", "-" }, { "−", "-" },  { "？", "?" }, { "．", "." },
    { "\u3000", " " }, { "\u00a0", " " }, { "０", "0" }, { "１", "1" }, { "２", "2" }, { "３", "3" },
    { "４", "4" },     { "５", "5" },     { "６", "6" }, { "７", "7" }, { "８", "8" }, { "９", "9" },
    { "＝", "=" },     { "×", "," },
  };
  GString *plain = g_string_new (text);

  for (gsize i = 0; !g_str_is_ascii (plain->str) && i < G_N_ELEMENTS (forms); i++)
    g_string_replace (plain, forms[i][0], forms[i][1], 0);
  return g_strstrip (g_string_free (plain, FALSE));
}

/* Returns: (nullable): the bracket that closes the one at @open */
static char *
find_closing (char *open)
{
  int depth = 0;

  for (char *c = open; *c != '\0'; c++)
    {
      depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
      if (depth == 0)
        return c;
    }
  return NULL;
}

static char *
strip_brackets (char *text)
{
  char *last = text + strlen (text) - (*text != '\0');

  if ((*text != '[' || *last != ']') && (*text != '(' || *last != ')'))
    return text;
  if (find_closing (text) != last)
    return text;
  *last = '\0';
  return g_strstrip (text + 1);
}

/* An item of sizes joined by `x` or spaces is several; any other text, such as `box2x2`, is one. */
static void
add_item (GStrvBuilder *items, const char *item)
{
  static const char sizes[] =
      "^(-?[0-9]+|\\?|[A-Za-z_]\\w*(?=\\s)|[BN](?=x))((\\s*[xX]\\s*)(-?[0-9]+|\\?))+$";
  static const char numbers[] = "^[-+]?[0-9.][0-9.eE+-]*(\\s+[-+]?[0-9.][0-9.eE+-]*)+$";
  g_auto (GStrv) parts = NULL;

  if (strpbrk (item, "xX \t\n") != NULL && g_utf8_validate (item, -1, NULL))
    {
      if (g_regex_match_simple (sizes, item, 0, 0))
        parts = g_regex_split_simple ("(?<=[0-9?]|^[BN])\\s*[xX]\\s*|\\s+[xX]\\s*", item, 0, 0);
      else if (g_regex_match_simple (numbers, item, 0, 0))
        parts = g_regex_split_simple ("\\s+", item, 0, 0);
    }
  if (parts != NULL)
    g_strv_builder_addv (items, (const char **) parts);
  else
    g_strv_builder_add (items, item);
}

GStrv
graft_split_list (const char *text, GError **error)
{
  g_autofree char *plain = normalize_punctuation (text);
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();
  char *item = strip_brackets (plain);

  while (*item != '\0')
    {
      char *end = item;
      gboolean is_last;

      for (; *end != '\0' && *end != ','; end++)
        if (*end == ')' || *end == ']'
            || ((*end == '(' || *end == '[') && (end = find_closing (end)) == NULL))
          {
            graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The brackets in “%s” do not match"), text);
            return NULL;
          }
      is_last = *end == '\0';
      *end = '\0';
      if (*g_strstrip (item) == '\0')
        {
          graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The list “%s” has an empty item"), text);
          return NULL;
        }
      add_item (items, item);
      item = is_last ? end : end + 1;
    }
  return g_strv_builder_end (items);
}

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
  if (graft_dtype_is_float (tensor->dtype))
    return isfinite (held) || strpbrk (text, "nN") != NULL;
  /* A double cannot tell the largest int64 from those just past it. */
  if (tensor->dtype == GRAFT_DTYPE_INT64 && fabs (typed) >= 0x1p63)
    return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, NULL, NULL);
  return held == typed || (!graft_dtype_is_integer (tensor->dtype) && tensor->dtype != GRAFT_DTYPE_BOOL);
}

gboolean
graft_tensor_parse_typed_element (GraftTensor *tensor, gint64 index, const char *text, GError **error)
{
  return graft_tensor_parse_element (tensor, index, text, error)
         && (holds_typed_number (tensor, index, text)
             || graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The type %s cannot hold “%s”"),
                            graft_dtype_name (tensor->dtype), text));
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
  g_autofree char *head = normalize_punctuation (typed_head);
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
