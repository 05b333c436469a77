#include "line/request.h"

#include "inputs/value-files.h"
#include "line/address.h"
#include "line/words.h"

/* A description names things, and must stay a line however long a name or a value is. */
#define MAX_DESCRIPTION_CHARS 200

const char *
graft_request_get (const GraftRequest *request, guint index)
{
  return index < request->operands->len ? request->operands->pdata[index] : NULL;
}

char *
graft_request_dup_name (const GraftRequest *request, guint index)
{
  const char *word = graft_request_get (request, index);

  return word != NULL ? graft_word_unescape (word) : NULL;
}

GraftNode *
graft_request_get_node (const GraftRequest *request, guint index, GError **error)
{
  return graft_address_find_node (request->graph, graft_request_get (request, index), error);
}

GraftValue *
graft_request_get_value (const GraftRequest *request, guint index, GError **error)
{
  return graft_address_find_value (request->graph, graft_request_get (request, index), error);
}

static gboolean
parse_int (const char *word, gint64 min, gint64 max, gint64 *value, GError **error)
{
  if (g_ascii_string_to_signed (word, 10, min, max, value, NULL))
    return TRUE;
  if (max >= G_MAXINT)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a whole number of %lld or more."), word,
                       (long long) min);
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a whole number from %lld to %lld."), word,
                     (long long) min, (long long) max);
}

gboolean
graft_request_get_int (const GraftRequest *request, guint index, gint64 min, gint64 max, gint64 *value,
                       GError **error)
{
  return parse_int (graft_request_get (request, index), min, max, value, error);
}

gboolean
graft_request_get_dtype (const GraftRequest *request, guint index, GraftDType *dtype, GError **error)
{
  *dtype = graft_dtype_from_name (graft_request_get (request, index));
  if (*dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is not an element type. Write one such as float32, float16, int64 or bool."),
                       graft_request_get (request, index));
  return TRUE;
}

gboolean
graft_request_add_value (const GraftRequest *request, const char *word, GPtrArray *values, GError **error)
{
  GraftValue *value = NULL;

  if (*word != '\0' && (value = graft_address_find_value (request->graph, word, error)) == NULL)
    return FALSE;

  g_ptr_array_add (values, value);
  return TRUE;
}

gboolean
graft_request_add_values (const GraftRequest *request, const char *list, GPtrArray *values, GError **error)
{
  g_auto (GStrv) words = graft_word_split_list (list);

  for (guint i = 0; words[i] != NULL; i++)
    {
      /* `a, b` means two names, unless one of them really has the space. */
      if (graft_address_is_free (request->graph, words[i]))
        g_strstrip (words[i]);
      if (!graft_request_add_value (request, words[i], values, error))
        return FALSE;
    }
  return TRUE;
}

char *
graft_request_dup_path (const GraftRequest *request, const char *word)
{
  g_autofree char *typed = graft_word_unescape (word);
  g_autofree char *name = graft_path_expand_home (typed);

  if (request->folder == NULL || g_path_is_absolute (name))
    return g_steal_pointer (&name);
  return g_build_filename (request->folder, name, NULL);
}

static int
find_option (const GraftRequest *request, const char *name, guint nth)
{
  for (guint i = 0; i < request->options->len; i += 2)
    if (g_str_equal (request->options->pdata[i], name) && nth-- == 0)
      return i;
  return -1;
}

gboolean
graft_request_has_option (const GraftRequest *request, const char *name)
{
  return find_option (request, name, 0) >= 0;
}

const char *
graft_request_get_option (const GraftRequest *request, const char *name, guint nth)
{
  int index = find_option (request, name, nth);

  return index >= 0 ? request->options->pdata[index + 1] : NULL;
}

void
graft_request_add_option (GraftRequest *request, const char *name, const char *value)
{
  for (guint i = 0; i < request->options->len; i += 2)
    if (g_str_equal (request->options->pdata[i], name)
        && g_strcmp0 (request->options->pdata[i + 1], value) == 0)
      return;
  g_ptr_array_add (request->options, g_strdup (name));
  g_ptr_array_add (request->options, g_strdup (value));
}

gboolean
graft_request_get_readers (const GraftRequest *request, GraftReaders *readers, GError **error)
{
  const char *option = graft_request_get_option (request, "--reader", 0);
  g_auto (GStrv) parts = option != NULL ? graft_word_split_list (option) : NULL;
  gint64 input = -1;

  *readers = (GraftReaders){ NULL, -1, graft_request_has_option (request, "--output-only") };
  if (option == NULL)
    return TRUE;

  if (readers->output_only || parts[0] == NULL || g_strv_length (parts) > 2)
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("A line is for one reader, written NODE or NODE,INPUT."));
  if (parts[1] != NULL && !parse_int (parts[1], 0, G_MAXINT, &input, error))
    return FALSE;

  readers->input = input;
  readers->node = graft_address_find_node (request->graph, parts[0], error);
  return readers->node != NULL;
}

void
graft_request_describe (GraftRequest *request, const char *format, ...)
{
  g_autofree char *raw = NULL;
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  raw = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  text = g_strdelimit (g_utf8_make_valid (raw, -1), "\n\r\t", ' ');
  g_free (request->description);
  if (g_utf8_strlen (text, -1) <= MAX_DESCRIPTION_CHARS)
    request->description = g_steal_pointer (&text);
  else
    request->description = g_strdup_printf (
        "%.*s…", (int) (g_utf8_offset_to_pointer (text, MAX_DESCRIPTION_CHARS) - text), text);
}

void
graft_request_note (GraftRequest *request, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (request->report, format, arguments);
  va_end (arguments);
  g_string_append_c (request->report, '\n');
}
