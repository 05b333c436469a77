#include "view/labels.h"

#include <string.h>

#define MAX_LABELS 2000000
#define UTF8_BOM "\xef\xbb\xbf"

static const char *const metadata_keys[] = { "names", "labels", "classes", "class_names", "id2label", NULL };

/* ImageNet's own index gives a code and then the name. Returns: (transfer full) (nullable) */
static char *
dup_name (GVariant *item)
{
  g_autoptr (GVariant) last = NULL;

  if (g_variant_is_of_type (item, G_VARIANT_TYPE_STRING))
    return g_variant_dup_string (item, NULL);
  if (!g_variant_is_of_type (item, G_VARIANT_TYPE_STRING_ARRAY) || g_variant_n_children (item) == 0)
    return NULL;
  last = g_variant_get_child_value (item, g_variant_n_children (item) - 1);
  return g_variant_dup_string (last, NULL);
}

static gboolean
add_item (GPtrArray *labels, GVariant *item, guint position)
{
  gboolean is_entry = g_variant_is_of_type (item, G_VARIANT_TYPE_DICT_ENTRY);
  g_autoptr (GVariant) key = is_entry ? g_variant_get_child_value (item, 0) : NULL;
  g_autoptr (GVariant) name = is_entry ? g_variant_get_child_value (item, 1) : g_variant_ref (item);
  gint64 index = position;

  if (key != NULL && g_variant_is_of_type (key, G_VARIANT_TYPE_INT32))
    index = g_variant_get_int32 (key);
  else if (key != NULL
           && !(g_variant_is_of_type (key, G_VARIANT_TYPE_STRING)
                && g_ascii_string_to_signed (g_variant_get_string (key, NULL), 10, 0, MAX_LABELS, &index,
                                             NULL)))
    return FALSE;
  if (index < 0 || index > MAX_LABELS)
    return FALSE;
  while (labels->len <= index)
    g_ptr_array_add (labels, g_strdup (""));
  g_free (labels->pdata[index]);
  labels->pdata[index] = dup_name (name);
  return labels->pdata[index] != NULL;
}

/* GVariant's text takes both kinds of quotes and of keys, so it reads JSON and Python alike. */
static gboolean
parse_container (const char *text, GPtrArray *labels)
{
  const char *key = strstr (text, "\"id2label\""), *start = key != NULL ? strchr (key, '{') : text, *end;
  g_autoptr (GVariant) container = start != NULL ? g_variant_parse (NULL, start, NULL, &end, NULL) : NULL;

  if (container == NULL || !g_variant_is_of_type (container, G_VARIANT_TYPE_ARRAY))
    return FALSE;
  for (guint i = 0; i < g_variant_n_children (container); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (container, i);

      if (!add_item (labels, item, i))
        return FALSE;
    }
  return TRUE;
}

GPtrArray *
graft_labels_parse (const char *text, GError **error)
{
  g_autofree char *plain =
      g_strchomp (g_strdup (text + (g_str_has_prefix (text, UTF8_BOM) ? strlen (UTF8_BOM) : 0)));
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  char first = plain[strspn (plain, " \t\r\n")];

  /* A vocabulary may well begin with `[PAD]`. */
  if (first == '{' || (first == '[' && g_str_has_suffix (plain, "]") && strpbrk (plain, "\"'") != NULL))
    {
      if (!parse_container (plain, labels))
        g_ptr_array_set_size (labels, 0);
    }
  else
    {
      g_auto (GStrv) names = g_strsplit (plain, strchr (plain, '\n') != NULL ? "\n" : ",", -1);

      for (guint i = 0; names[i] != NULL; i++)
        g_ptr_array_add (labels, g_strdup (g_strstrip (names[i])));
    }
  if (labels->len > 0)
    return g_steal_pointer (&labels);
  graft_fail (
      error, GRAFT_ERROR_SYNTAX,
      _ ("No class names were found. Give one on each line, or a JSON list, or numbers with their names."));
  return NULL;
}

GPtrArray *
graft_labels_read (const char *path, GError **error)
{
  g_autofree char *text = NULL;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error))
    return NULL;
  if (g_utf8_validate_len (text, length, NULL))
    return graft_labels_parse (text, error);
  graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The file is not UTF-8 text. Save it with that encoding."));
  return NULL;
}

GPtrArray *
graft_model_dup_labels (const GraftModel *model)
{
  GPtrArray *labels = NULL;

  for (guint i = 0; labels == NULL && i < model->metadata->len; i++)
    {
      const GraftProperty *property = &g_array_index (model->metadata, GraftProperty, i);

      if (g_strv_contains (metadata_keys, property->key) && g_utf8_validate (property->value, -1, NULL))
        labels = graft_labels_parse (property->value, NULL);
    }
  return labels;
}
