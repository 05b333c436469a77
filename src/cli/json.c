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

char *
graft_json_to_text (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  GString *text = g_string_new (NULL);
  g_autoptr (JsonGenerator) generator = json_generator_new ();

  json_generator_set_root (generator, root);
  json_generator_to_gstring (generator, text);
  /* json-glib leaves this one control character unescaped, which strict readers refuse. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_free (text, FALSE);
}

void
graft_json_print (JsonBuilder *json)
{
  g_autofree char *text = graft_json_to_text (json);

  puts (text);
}
