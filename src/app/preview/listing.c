#include "app/preview/listing.h"

#include "app/canvas/canvas.h"
#include "app/document/text.h"
#include "base/table-text.h"
#include "layout/text.h"

#include <math.h>

#define NAME_CHARS 14
#define COLUMNS_KEY "graft-columns"

G_DEFINE_FINAL_TYPE (GraftListingRow, graft_listing_row, G_TYPE_OBJECT)

static void
graft_listing_row_finalize (GObject *object)
{
  for (int i = 0; i < GRAFT_MAX_COLUMNS; i++)
    g_free (GRAFT_LISTING_ROW (object)->cells[i]);
  g_free (GRAFT_LISTING_ROW (object)->group);
  G_OBJECT_CLASS (graft_listing_row_parent_class)->finalize (object);
}

static void
graft_listing_row_class_init (GraftListingRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_listing_row_finalize;
}

static void
graft_listing_row_init (GraftListingRow *self)
{
  for (int i = 0; i < GRAFT_MAX_COLUMNS; i++)
    self->numbers[i] = NAN;
}

GraftListingRow *
graft_listing_add_row (GListStore *rows, GraftId node, GraftId value)
{
  g_autoptr (GraftListingRow) row = g_object_new (GRAFT_TYPE_LISTING_ROW, NULL);

  row->node = node;
  row->value = value;
  g_list_store_append (rows, row);
  return row;
}

void
graft_listing_row_set_figure (GraftListingRow *row, int column, const char *format, double number)
{
  row->numbers[column] = number;
  if (isinf (number))
    row->cells[column] = g_strdup (number > 0 ? "∞" : "−∞");
  else if (!isnan (number))
    row->cells[column] = g_strdup_printf (format, number);
}

void
graft_listing_row_set_count (GraftListingRow *row, int column, double count)
{
  row->numbers[column] = count;
  row->cells[column] = count > 0 ? graft_format_rounded ((gint64) count) : NULL;
}

void
graft_listing_row_set_size (GraftListingRow *row, int column, double bytes)
{
  row->numbers[column] = bytes;
  row->cells[column] = bytes > 0 ? g_format_size ((guint64) bytes) : NULL;
}

/* The table */

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, gpointer position)
{
  int index = GPOINTER_TO_INT (position);
  GraftColumnKind kind =
      ((const GraftColumn *) g_object_get_data (G_OBJECT (factory), COLUMNS_KEY))[index].kind;
  const GraftListingRow *row = gtk_list_item_get_item (item);
  GtkLabel *label = GTK_LABEL (graft_name_label_new (row->cells[index] != NULL ? row->cells[index] : "",
                                                     kind == GRAFT_COLUMN_FIGURE ? "numeric"
                                                     : index == 0                ? row->style
                                                                                 : NULL));

  if (kind == GRAFT_COLUMN_NAME)
    gtk_widget_set_tooltip_text (GTK_WIDGET (label), gtk_label_get_text (label));
  gtk_label_set_ellipsize (label, kind == GRAFT_COLUMN_NAME ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_NONE);
  gtk_label_set_wrap (label, kind == GRAFT_COLUMN_TEXT);
  gtk_label_set_wrap_mode (label, PANGO_WRAP_WORD_CHAR);
  gtk_label_set_max_width_chars (label, kind == GRAFT_COLUMN_NAME || kind == GRAFT_COLUMN_TEXT ? 12 : -1);
  gtk_label_set_width_chars (label, kind == GRAFT_COLUMN_NAME && index == 0 ? NAME_CHARS : -1);
  gtk_label_set_xalign (label, kind == GRAFT_COLUMN_FIGURE ? 1 : 0);
  gtk_list_item_set_child (item, GTK_WIDGET (label));
}

static void
row_chosen (GtkWidget *view, GParamSpec *spec, GtkSingleSelection *selection)
{
  const GraftListingRow *row = gtk_single_selection_get_selected_item (selection);
  GraftWorkspace *workspace = graft_workspace_of (view);
  GraftDocument *document;

  if (row == NULL || workspace == NULL)
    return;
  document = graft_workspace_get_document (workspace);
  if (row->group != NULL)
    {
      graft_canvas_reveal_group (graft_workspace_get_canvas (workspace), row->group);
      return;
    }
  if (graft_model_get_value (graft_document_get_model (document), row->value) != NULL)
    graft_document_select_value (document, row->value);
  else if (graft_model_get_node (graft_document_get_model (document), row->node) != NULL)
    graft_document_select_node (document, row->node);
  else
    return;
  graft_document_reveal_selection (document);
}

/* An empty figure counts as the least. */
static int
compare_rows (gconstpointer a, gconstpointer b, gpointer position)
{
  const GraftListingRow *first = a, *second = b;
  int index = GPOINTER_TO_INT (position);
  double x = first->numbers[index], y = second->numbers[index];

  if (isnan (x) && isnan (y))
    return CLAMP (g_strcmp0 (first->cells[index], second->cells[index]), -1, 1);
  return isnan (x) ? -1 : isnan (y) ? 1 : (x > y) - (x < y);
}

static void
add_column (GtkColumnView *view, const GraftColumn *columns, int index, gboolean is_sorted)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (columns[index].title), factory);
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (compare_rows, GINT_TO_POINTER (index), NULL));

  g_object_set_data (G_OBJECT (factory), COLUMNS_KEY, (gpointer) columns);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), GINT_TO_POINTER (index));
  gtk_column_view_column_set_expand (column, columns[index].kind == GRAFT_COLUMN_NAME
                                                 || columns[index].kind == GRAFT_COLUMN_TEXT);
  gtk_column_view_column_set_resizable (column, TRUE);
  gtk_column_view_column_set_sorter (column, sorter);
  gtk_column_view_append_column (view, column);
  if (is_sorted)
    gtk_column_view_sort_by_column (view, column, GTK_SORT_DESCENDING);
}

/* The view would otherwise follow the row that was on top to its new place. */
static gboolean
scroll_to_top (GtkWidget *view, GdkFrameClock *clock, gpointer user_data)
{
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view)), 0);
  return G_SOURCE_REMOVE;
}

static void
order_changed (GtkWidget *view)
{
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view)), 1);
  gtk_widget_add_tick_callback (view, scroll_to_top, NULL, NULL);
}

GtkWidget *
graft_listing_new (const GraftColumn *columns, GListStore *rows, int sorted)
{
  GtkColumnView *view = GTK_COLUMN_VIEW (gtk_column_view_new (NULL));
  g_autoptr (GtkSortListModel) in_order = NULL;
  g_autoptr (GtkSingleSelection) selection =
      g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, NULL);
  GtkWidget *listing = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (view), "data-table");
  for (int i = 0; columns[i].title != NULL; i++)
    add_column (view, columns, i, i == sorted);
  in_order = gtk_sort_list_model_new (g_object_ref (G_LIST_MODEL (rows)),
                                      g_object_ref (gtk_column_view_get_sorter (view)));
  gtk_single_selection_set_model (selection, G_LIST_MODEL (in_order));
  gtk_column_view_set_model (view, GTK_SELECTION_MODEL (selection));
  g_signal_connect_object (selection, "notify::selected-item", G_CALLBACK (row_chosen), view,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_column_view_get_sorter (view), "changed", G_CALLBACK (order_changed), view,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_object_set_data (G_OBJECT (listing), COLUMNS_KEY, (gpointer) columns);
  return listing;
}

/* CSV */

static void
append_cell (GString *csv, const GraftListingRow *row, int index)
{
  g_autofree char *text = g_utf8_make_valid (row->cells[index] != NULL ? row->cells[index] : "", -1);
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  double figure = row->numbers[index];

  if (isfinite (figure))
    g_string_append (
        csv, g_ascii_formatd (number, sizeof number, figure == floor (figure) ? "%.0f" : "%.6g", figure));
  else if (*text != '\0')
    graft_table_append_text (csv, text);
}

char *
graft_listing_to_csv (GtkWidget *listing)
{
  const GraftColumn *columns = g_object_get_data (G_OBJECT (listing), COLUMNS_KEY);
  GListModel *rows = G_LIST_MODEL (gtk_column_view_get_model (
      GTK_COLUMN_VIEW (gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (listing)))));
  GString *csv = g_string_new (NULL);

  for (int i = 0; columns[i].title != NULL; i++)
    {
      g_autofree char *title = columns[i].unit != NULL
                                   ? g_strdup_printf ("%s (%s)", _ (columns[i].title), columns[i].unit)
                                   : g_strdup (_ (columns[i].title));

      graft_table_append_text (g_string_append (csv, i > 0 ? "," : ""), title);
    }
  for (guint position = 0; position < g_list_model_get_n_items (rows); position++)
    {
      g_autoptr (GraftListingRow) row = g_list_model_get_item (rows, position);

      for (int i = 0; columns[i].title != NULL; i++)
        append_cell (g_string_append_c (csv, i > 0 ? ',' : '\n'), row, i);
    }
  return g_string_free (g_string_append_c (csv, '\n'), FALSE);
}
