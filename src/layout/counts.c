/* Large numbers written for people. */
#include "layout/text.h"

char *
graft_format_count (gint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GINT64_FORMAT, count);
  for (gssize i = (gssize) text->len - 3; i > (count < 0); i -= 3)
    g_string_insert_c (text, i, ',');
  return g_string_free (text, FALSE);
}

char *
graft_format_rounded (gint64 count)
{
  static const char *const prefixes[] = { "", " k", " M", " G", " T", " P", " E" };
  double scaled = (double) count;
  guint step = 0;

  for (; scaled >= 999.5; step++)
    scaled /= 1000;
  return g_strdup_printf ("%.*f%s", step > 0 && scaled < 99.95, scaled, prefixes[step]);
}

char *
graft_format_node_count (guint count)
{
  g_autofree char *number = graft_format_count (count);

  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s node", "%s nodes", count), number);
}
