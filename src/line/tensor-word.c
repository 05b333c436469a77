/* Tensors within recipe lines: literals, files, and the base64 form that makes a recipe self-contained. */
#include "line/line.h"
#include "line/request.h"
#include "line/tensor-file.h"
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

GraftTensor *
graft_request_read_tensor (GraftRequest *request, guint index, gsize start, GError **error)
{
  char *operand = request->operands->pdata[index];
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
  request->operands->pdata[index] = g_strconcat (operand, word, NULL);
  g_free (operand);
  return tensor;
}
