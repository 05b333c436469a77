#include "base/table-text.h"

#include <string.h>

void
graft_table_append_text (GString *table, const char *text)
{
  g_autoptr (GString) cell = g_string_new (text);
  char first = text[strspn (text, " \t\r\n")];

  g_string_replace (cell, "\"", "\"\"", 0);
  g_string_append_printf (table, "\"%s%s\"", first != '\0' && strchr ("=+-@", first) != NULL ? "'" : "",
                          cell->str);
}
