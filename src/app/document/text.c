#include "app/document/text.h"

/* Pango lays out all of a label's text, however little of it shows. */
#define MAX_NAME_BYTES 1000
#define MAX_TEXT_BYTES 4000

static char *
dup_valid_prefix (const char *text, gsize max_bytes)
{
  gsize length = strnlen (text, max_bytes);
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) length);

  return g_strconcat (valid, text[length] != '\0' ? "…" : "", NULL);
}

char *
graft_display_name (const char *name)
{
  return g_strdelimit (dup_valid_prefix (name, MAX_NAME_BYTES), "\n\r\t\v\f", ' ');
}

char *
graft_display_text (const char *text)
{
  return dup_valid_prefix (text, MAX_TEXT_BYTES);
}

char *
graft_display_folder (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);

  if (length <= 1 || !g_str_has_prefix (folder, home) || (folder[length] != '\0' && folder[length] != '/'))
    return g_filename_display_name (folder);

  g_autofree char *shortened = g_strconcat ("~", folder + length, NULL);

  return g_filename_display_name (shortened);
}

char *
graft_display_markup (const char *name)
{
  g_autofree char *text = graft_display_name (name);

  return g_markup_escape_text (text, -1);
}

GtkWidget *
graft_name_label_new (const char *name, const char *css_class)
{
  g_autofree char *text = graft_display_name (name);
  GtkWidget *label = gtk_label_new (text);

  gtk_label_set_xalign (GTK_LABEL (label), 0);
  gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_MIDDLE);
  if (css_class != NULL)
    gtk_widget_add_css_class (label, css_class);
  return label;
}

void
graft_set_accessible_name (GtkWidget *widget, const char *name)
{
  char *text = graft_display_name (name);

  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  /* GTK has no getter for it. */
  g_object_set_data_full (G_OBJECT (widget), "graft-accessible-name", text, g_free);
}
