#include "app/simplify/counts-table.h"

#include "app/document/text.h"

#define LONGEST_BAR 150
#define SHORTEST_BAR 6

enum
{
  COLUMN_NAME,
  COLUMN_BAR,
  COLUMN_BEFORE,
  COLUMN_AFTER,
};

static void
add_cell (GtkGrid *grid, int column, int row, const char *text, const char *css_class)
{
  GtkWidget *label = graft_name_label_new (text, css_class);

  if (column == COLUMN_NAME)
    gtk_widget_set_hexpand (label, TRUE);
  else
    {
      gtk_label_set_xalign (GTK_LABEL (label), 1);
      gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_NONE);
      gtk_widget_add_css_class (label, "numeric");
    }
  gtk_grid_attach (grid, label, column, row, 1, 1);
}

static void
add_row (GtkGrid *grid, int row, const GraftSimplifyCount *count, guint largest)
{
  g_autofree char *before = g_strdup_printf ("%'u", count->before);
  g_autofree char *after = g_strdup_printf ("%'u", count->after);
  double most = MAX (count->before, count->after);
  GtkWidget *bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "fraction", count->after / most, "halign",
                                 GTK_ALIGN_START, "valign", GTK_ALIGN_CENTER, "width-request",
                                 (int) MAX (LONGEST_BAR * most / largest, SHORTEST_BAR), "accessible-role",
                                 GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  add_cell (grid, COLUMN_NAME, row, count->op_type, NULL);
  gtk_grid_attach (grid, bar, COLUMN_BAR, row, 1, 1);
  add_cell (grid, COLUMN_BEFORE, row, before, "dim-label");
  add_cell (grid, COLUMN_AFTER, row, after, NULL);
}

GtkWidget *
graft_counts_table_new (const GraftSimplifyReport *report)
{
  const GraftSimplifyCount *counts = (const GraftSimplifyCount *) report->counts->data;
  guint largest = 0;
  GtkGrid *grid;
  int row = 0;

  for (guint i = 0; i < report->counts->len; i++)
    if (counts[i].before != counts[i].after)
      largest = MAX (largest, MAX (counts[i].before, counts[i].after));
  if (largest == 0)
    return NULL;

  grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 6, "css-classes",
                       (const char *[]){ "card", "operator-counts", NULL }, NULL);
  add_cell (grid, COLUMN_NAME, row, _ ("Operator"), "heading");
  add_cell (grid, COLUMN_BEFORE, row, _ ("Before"), "heading");
  add_cell (grid, COLUMN_AFTER, row, _ ("After"), "heading");
  for (guint i = 0; i < report->counts->len; i++)
    if (counts[i].before != counts[i].after)
      add_row (grid, ++row, &counts[i], largest);
  return GTK_WIDGET (grid);
}
