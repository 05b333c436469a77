#include "app/shell/widgets.h"

#include "app/document/text.h"

void
graft_widget_set_css_class (GtkWidget *widget, const char *name, gboolean present)
{
  (present ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, name);
}

void
graft_label_show_text (GtkLabel *label, const char *text)
{
  g_autofree char *shown = g_strchomp (graft_display_text (text != NULL ? text : ""));

  gtk_label_set_text (label, shown);
  gtk_widget_set_visible (GTK_WIDGET (label), *shown != '\0');
}

/* GTK moves the focus off a removed widget only with the next frame, and keys reach it until then. */
void
graft_list_box_remove_rows (GtkListBox *list, int first, int count)
{
  GtkWidget *scroller = gtk_widget_get_ancestor (GTK_WIDGET (list), GTK_TYPE_SCROLLED_WINDOW);
  GtkWidget *row;

  while (count-- > 0 && (row = GTK_WIDGET (gtk_list_box_get_row_at_index (list, first))) != NULL)
    {
      if (scroller != NULL && gtk_widget_get_focus_child (GTK_WIDGET (list)) == row)
        gtk_widget_grab_focus (scroller);
      gtk_list_box_remove (list, row);
    }
}
