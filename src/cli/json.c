/* JSON output. */
#include "cli/command.h"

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

void
graft_json_print (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  g_autofree char *text = json_to_string (root, FALSE);

  /* json-glib leaves U+001F unescaped, which strict readers refuse. */
  for (const char *c = text; *c != '\0'; c++)
    if ((guchar) *c < ' ')
      printf ("\\u%04x", *c);
    else
      putchar_unlocked (*c);
  putchar ('\n');
}
