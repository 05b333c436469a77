/* Tensors within recipe lines: literals, files, and the base64 form that makes a recipe self-contained. */
#include "line/address.h"
#include "line/line.h"
#include "line/tensor-file.h"
#include "line/tensor-operand.h"
#include "line/words.h"
#include "tensor/literal.h"

#define BASE64_MARK "]=base64:"
#define MAX_LISTED_ELEMENTS 256

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

char *
graft_line_tensor_word (const GraftTensor *tensor)
{
  GString *word;
  g_autofree char *data = NULL;

  if (tensor->dtype == GRAFT_DTYPE_STRING)
    return graft_tensor_to_literal (tensor);

  /* A list cannot tell one NaN from another. */
  if (tensor->count <= MAX_LISTED_ELEMENTS)
    {
      g_autofree char *literal = graft_tensor_to_literal (tensor);
      g_autoptr (GraftTensor) reread = graft_tensor_parse (literal, NULL);

      if (reread != NULL && graft_tensor_equal (reread, tensor))
        return g_steal_pointer (&literal);
    }

  word = g_string_append_c (g_string_new (graft_dtype_name (tensor->dtype)), '[');
  for (int axis = 0; axis < tensor->rank; axis++)
    g_string_append_printf (word, "%s%" G_GINT64_FORMAT, axis > 0 ? "," : "", tensor->shape[axis]);
  data = g_base64_encode (tensor->data, graft_tensor_byte_size (tensor));
  g_string_append (word, BASE64_MARK);
  g_string_append (word, data);
  return g_string_free (word, FALSE);
}

/* Elements of under a byte take a whole one in memory, whose other bits must not be set. */
static gboolean
has_stray_bits (const GraftTensor *tensor)
{
  guint bits = tensor->dtype == GRAFT_DTYPE_BOOL ? 1 : graft_dtype_bits (tensor->dtype);
  gboolean is_signed = graft_dtype_is_integer (tensor->dtype) && !graft_dtype_is_unsigned (tensor->dtype);
  const guint8 *bytes = tensor->data;

  for (gint64 i = 0; bits < 8 && i < tensor->count; i++)
    if ((guint8) (bytes[i] + (is_signed ? 1 << (bits - 1) : 0)) >> bits != 0)
      return TRUE;
  return FALSE;
}

static GraftTensor *
read_base64 (const char *text, const char *mark, GError **error)
{
  g_autofree char *header = g_strdup_printf ("%.*s]=zeros", (int) (mark - text), text);
  g_autoptr (GraftTensor) tensor = graft_tensor_parse (header, error);
  g_autofree guchar *data = NULL;
  gsize size;

  if (tensor == NULL)
    return NULL;

  data = g_base64_decode (mark + strlen (BASE64_MARK), &size);
  if (tensor->dtype != GRAFT_DTYPE_STRING && size == graft_tensor_byte_size (tensor))
    {
      memcpy (tensor->data, data, size);
      if (!has_stray_bits (tensor))
        return g_steal_pointer (&tensor);
    }

  graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The base64 data does not fit the tensor's type and shape."));
  return NULL;
}

static GraftTensor *
read_tensor (const GraftRequest *request, char **slot, gsize start, GError **error)
{
  char *operand = *slot;
  const char *text = operand + start;
  const char *bracket = strchr (text, ']');
  g_autofree char *path = NULL;
  g_autofree char *word = NULL;
  GraftTensor *tensor;

  if (bracket != NULL && g_str_has_prefix (bracket, BASE64_MARK) && !g_str_has_prefix (text, "string["))
    return read_base64 (text, bracket, error);
  if (g_str_has_prefix (text, "string[") || !graft_tensor_file_is_named (text))
    return graft_tensor_parse (text, error);

  path = graft_request_dup_path (request, text);
  tensor = graft_tensor_file_read (path, error);
  if (tensor == NULL)
    return NULL;

  word = graft_line_tensor_word (tensor);
  operand[start] = '\0';
  *slot = g_strconcat (operand, word, NULL);
  g_free (operand);
  return tensor;
}

GraftTensor *
graft_request_read_tensor (GraftRequest *request, guint index, gsize start, GError **error)
{
  return read_tensor (request, (char **) &request->operands->pdata[index], start, error);
}

GraftValue *
graft_request_add_constant (GraftRequest *request, char **word, const char *wish, GError **error)
{
  g_autoptr (GraftTensor) tensor = read_tensor (request, word, 0, error);

  return tensor != NULL ? graft_build_constant (request->graph, wish, tensor) : NULL;
}

gboolean
graft_word_begins_with_type (const char *word)
{
  g_autofree char *typed = g_strndup (word, strcspn (word, "="));
  g_autofree char *head = graft_normalize_punctuation (typed);
  char *bracket = strpbrk (head, "[(");

  if (bracket == NULL)
    return FALSE;
  *bracket = '\0';
  return graft_dtype_from_name (g_strstrip (head)) != GRAFT_DTYPE_UNKNOWN;
}

gboolean
graft_word_is_tensor (const GraftGraph *graph, const char *word)
{
  gboolean is_file = graft_tensor_file_is_named (word) && graft_word_find (word, '=') == NULL;

  return (is_file || graft_word_begins_with_type (word)) && graft_address_is_free (graph, word);
}

static gboolean
is_element (const char *item)
{
  g_autofree char *text = g_strstrip (graft_normalize_punctuation (item));
  char *end;

  g_ascii_strtod (text, &end);
  return (*text != '\0' && *end == '\0') || g_ascii_strcasecmp (text, "true") == 0
         || g_ascii_strcasecmp (text, "false") == 0;
}

/* Returns: how many of @items the literal that begins with the first takes up */
static guint
measure_literal (char *const *items)
{
  guint n_head = 0, n_elements = 1;
  double count = 1;

  while (items[n_head] != NULL && (n_head == 0 || strchr (items[n_head - 1], '=') == NULL))
    {
      const char *bracket = n_head == 0 ? strpbrk (items[0], "[(") : NULL;

      count *= g_ascii_strtod (bracket != NULL ? bracket + 1 : items[n_head], NULL);
      n_head++;
    }
  if (strchr (items[n_head - 1], '=') == NULL || !is_element (strchr (items[n_head - 1], '=') + 1))
    return n_head;
  while (n_elements < count && items[n_head + n_elements - 1] != NULL
         && is_element (items[n_head + n_elements - 1]))
    n_elements++;
  return n_head + n_elements - 1;
}

GStrv
graft_word_split_inputs (const GraftGraph *graph, const char *list)
{
  g_auto (GStrv) items = graft_word_split_list (list);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (guint i = 0, count; items[i] != NULL; i += count)
    {
      g_autoptr (GString) word = NULL;

      /* `a, b` means two names, unless one of them really has the space. */
      if (graft_address_is_free (graph, items[i]))
        g_strstrip (items[i]);
      count = graft_word_begins_with_type (items[i]) && graft_address_is_free (graph, items[i])
                  ? measure_literal (items + i)
                  : 1;
      word = g_string_new (items[i]);
      for (guint k = 1; k < count; k++)
        g_string_append_printf (word, ",%s", items[i + k]);
      g_strv_builder_add (words, word->str);
    }
  return g_strv_builder_end (words);
}
