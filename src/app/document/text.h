/* Names from a model, which may be anything, made fit for widgets. */
#pragma once

#include <gtk/gtk.h>

/** Returns: (transfer full): valid UTF-8 on one line, and not endless */
char *graft_display_name (const char *name);
/** Returns: (transfer full): the same, escaped for a title or label that takes markup */
char *graft_display_markup (const char *name);
/** Returns: (transfer full): a message or description as valid UTF-8, in lines, and not endless */
char *graft_display_text (const char *text);
/** Returns: (transfer full): the folder of the file @path, with `~` for the home folder */
char *graft_display_folder (const char *path);
/** Returns: (transfer floating): a left-aligned label that ellipsizes. @css_class: (nullable) */
GtkWidget *graft_name_label_new (const char *name, const char *css_class);
/** What a screen reader calls @widget; window tests find it by this too. */
void graft_set_accessible_name (GtkWidget *widget, const char *name);
