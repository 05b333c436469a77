#include "app/editing/widgets.h"

#include "app/document/text.h"
#include "app/shell/widgets.h"

void
graft_editing_set_status (GtkLabel *label, const char *text, const char *style)
{
  g_autofree char *valid = graft_display_text (text);

  gtk_label_set_text (label, valid);
  graft_widget_set_css_class (GTK_WIDGET (label), "error", g_str_equal (style, "error"));
  graft_widget_set_css_class (GTK_WIDGET (label), "warning", g_str_equal (style, "warning"));
}

void
graft_editing_add_label (GtkGrid *grid, int row, const char *name)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0F, "width-chars", 6, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_grid_attach (grid, label, 0, row, 1, 1);
}

void
graft_editing_add_field (GtkGrid *grid, int row, const char *name, GtkWidget *field)
{
  graft_editing_add_label (grid, row, name);
  graft_set_accessible_name (field, name);
  gtk_grid_attach (grid, field, 1, row, 1, 1);
}
