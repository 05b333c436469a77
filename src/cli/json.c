#include "cli/json.h"

#include <math.h>
#include <stdio.h>

/* An invalid byte becomes `\xNN`, so that different names stay different. */
static char *
make_valid (const char *text)
{
  GString *valid = g_string_new (NULL);
  const char *end;

  while (!g_utf8_validate (text, -1, &end))
    {
      g_string_append_len (valid, text, end - text);
      g_string_append_printf (valid, "\\x%02x", (guchar) *end);
      text = end + 1;
    }
  return g_string_free (g_string_append (valid, text), FALSE);
}

void
graft_json_add_member (JsonBuilder *json, const char *name)
{
  g_autofree char *valid = name != NULL ? make_valid (name) : NULL;

  if (valid != NULL)
    json_builder_set_member_name (json, valid);
}

void
graft_json_add_string (JsonBuilder *json, const char *name, const char *text)
{
  g_autofree char *valid = text != NULL ? make_valid (text) : NULL;

  graft_json_add_member (json, name);
  if (valid != NULL)
    json_builder_add_string_value (json, valid);
  else
    json_builder_add_null_value (json);
}

void
graft_json_add_int (JsonBuilder *json, const char *name, gint64 value)
{
  graft_json_add_member (json, name);
  json_builder_add_int_value (json, value);
}

void
graft_json_add_double (JsonBuilder *json, const char *name, double value)
{
  graft_json_add_member (json, name);
  if (isfinite (value))
    json_builder_add_double_value (json, value);
  else
    json_builder_add_null_value (json);
}

static void
append_node (GString *text, JsonNode *node)
{
  g_autofree char *written = json_to_string (node, FALSE);

  /* json-glib leaves this one control character unescaped, which strict readers refuse. */
  for (const char *c = written; *c != '\0'; c++)
    if (*c == '\x1f')
      g_string_append (text, "\\u001f");
    else
      g_string_append_c (text, *c);
}

static gboolean
needs_no_escape (const char *string)
{
  while (g_ascii_isprint (*string) && *string != '"' && *string != '\\')
    string++;
  return *string == '\0';
}

void
graft_json_append_string (GString *text, const char *string)
{
  g_autofree char *valid = needs_no_escape (string) ? NULL : make_valid (string);
  g_autoptr (JsonNode) node = valid != NULL ? json_node_init_string (json_node_alloc (), valid) : NULL;

  if (node != NULL)
    append_node (text, node);
  else
    g_string_append_c (g_string_append (g_string_append_c (text, '"'), string), '"');
}

void
graft_json_print (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  g_autoptr (GString) text = g_string_new (NULL);

  append_node (text, root);
  puts (text->str);
}
