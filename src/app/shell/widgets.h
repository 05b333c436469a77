/* Small changes to widgets that many features make. */
#pragma once

#include <gtk/gtk.h>

void graft_widget_set_css_class (GtkWidget *widget, const char *name, gboolean present);
/** Shows a message, which may be invalid UTF-8, or hides @label if it is empty. @text: (nullable) */
void graft_label_show_text (GtkLabel *label, const char *text);
/** Removes up to @count rows. If one of them has the keyboard, the scrolled window around them gets it. */
void graft_list_box_remove_rows (GtkListBox *list, int first, int count);
