#include "app/shell/text.h"

/* Pango lays out all of a label's text, however little of it shows. */
#define MAX_NAME_BYTES 1000

char *
graft_display_name (const char *name)
{
  gsize length = strnlen (name, MAX_NAME_BYTES);
  g_autofree char *valid = g_utf8_make_valid (name, (gssize) length);

  g_strdelimit (valid, "\n\r\t\v\f", ' ');
  return g_strconcat (valid, name[length] != '\0' ? "…" : "", NULL);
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
