#include "app/preview/listings.h"

#include "app/document/text.h"

#include <math.h>

#define MAX_COLUMNS 6

#define GRAFT_TYPE_LISTING_ROW (graft_listing_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftListingRow, graft_listing_row, GRAFT, LISTING_ROW, GObject)

struct _GraftListingRow
{
  GObject parent_instance;

  char *cells[MAX_COLUMNS];
  const char *style; /* nullable: the CSS class of the first cell */
  GraftId node, value;
};

G_DEFINE_FINAL_TYPE (GraftListingRow, graft_listing_row, G_TYPE_OBJECT)

typedef struct
{
  const char *title;
  int index;
  gboolean expands, is_figure, wraps;
} Column;

static void
graft_listing_row_finalize (GObject *object)
{
  for (int i = 0; i < MAX_COLUMNS; i++)
    g_free (GRAFT_LISTING_ROW (object)->cells[i]);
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
}

/* Returns: (transfer none) */
static GraftListingRow *
add_row (GListStore *rows, GraftId node, GraftId value)
{
  g_autoptr (GraftListingRow) row = g_object_new (GRAFT_TYPE_LISTING_ROW, NULL);

  row->node = node;
  row->value = value;
  g_list_store_append (rows, row);
  return row;
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
  const GraftListingRow *row = gtk_list_item_get_item (item);
  const char *text = row->cells[column->index] != NULL ? row->cells[column->index] : "";
  GtkWidget *label = graft_name_label_new (text, column->is_figure    ? "numeric"
                                                 : column->index == 0 ? row->style
                                                                      : NULL);

  if (column->expands && !column->wraps)
    gtk_widget_set_tooltip_text (label, gtk_label_get_text (GTK_LABEL (label)));
  else
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_NONE);
  gtk_label_set_wrap (GTK_LABEL (label), column->wraps);
  gtk_label_set_wrap_mode (GTK_LABEL (label), PANGO_WRAP_WORD_CHAR);
  gtk_label_set_max_width_chars (GTK_LABEL (label), column->expands ? 12 : -1);
  gtk_label_set_xalign (GTK_LABEL (label), column->is_figure ? 1 : 0);
  gtk_list_item_set_child (item, label);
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
  if (graft_model_get_value (graft_document_get_model (document), row->value) != NULL)
    graft_document_select_value (document, row->value);
  else if (graft_model_get_node (graft_document_get_model (document), row->node) != NULL)
    graft_document_select_node (document, row->node);
  else
    return;
  graft_document_reveal_selection (document);
}

static GtkWidget *
new_listing (const Column *columns, gsize n_columns, GListStore *rows)
{
  GtkSingleSelection *selection =
      g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", rows, NULL);
  GtkWidget *view = gtk_column_view_new (GTK_SELECTION_MODEL (selection));

  gtk_widget_add_css_class (view, "data-table");
  for (const Column *column = columns; column < columns + n_columns; column++)
    {
      GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
      g_autoptr (GtkColumnViewColumn) shown = gtk_column_view_column_new (_ (column->title), factory);

      g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), (gpointer) column);
      gtk_column_view_column_set_expand (shown, column->expands);
      gtk_column_view_column_set_resizable (shown, TRUE);
      gtk_column_view_append_column (GTK_COLUMN_VIEW (view), shown);
    }
  g_signal_connect_object (selection, "notify::selected", G_CALLBACK (row_chosen), view, G_CONNECT_SWAPPED);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL);
}

static char *
format_figure (const char *format, double figure)
{
  return isnan (figure) ? NULL : g_strdup_printf (format, figure);
}

GtkWidget *
graft_match_listing_new (const GraftComparison *comparison)
{
  static const Column columns[] = {
    { N_ ("Result"), 0 },
    { N_ ("Value"), 1, TRUE },
    { N_ ("Operator"), 2 },
    { N_ ("Absolute Error"), 3, FALSE, TRUE },
    { N_ ("Relative Error"), 4, FALSE, TRUE },
    { N_ ("Cosine"), 5, FALSE, TRUE },
  };
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (comparison->matches, GraftMatch, i);
      const GraftValue *value = graft_model_get_value (comparison->model, match->value);
      GraftListingRow *row = add_row (rows, match->node, match->value);

      row->style = match->agrees ? "success" : "error";
      row->cells[0] = g_strdup (match->agrees ? _ ("Agrees") : _ ("Differs"));
      row->cells[1] = g_strdup (value->name);
      row->cells[2] = g_strdup (value->producer != NULL ? value->producer->op_type : NULL);
      if (!match->difference.comparable)
        {
          row->cells[3] = g_strdup (_ ("another shape"));
          continue;
        }
      row->cells[3] = format_figure ("%.3g", match->difference.max_error);
      row->cells[4] = format_figure ("%.3g", match->difference.max_relative_error);
      row->cells[5] = format_figure ("%.6f", match->difference.cosine);
    }
  return new_listing (columns, G_N_ELEMENTS (columns), rows);
}

GtkWidget *
graft_change_listing_new (const GraftDiff *diff)
{
  static const Column columns[] = {
    { N_ ("Change"), 0 },
    { N_ ("Where"), 1, TRUE },
    { N_ ("What"), 2, TRUE },
    { N_ ("Other Model"), 3, TRUE, .wraps = TRUE },
    { N_ ("This Model"), 4, TRUE, .wraps = TRUE },
  };
  static const struct
  {
    const char *title, *style;
  } kinds[] = {
    [GRAFT_CHANGE_ADDED] = { N_ ("Added"), "success" },
    [GRAFT_CHANGE_REMOVED] = { N_ ("Removed"), "error" },
    [GRAFT_CHANGE_CHANGED] = { N_ ("Changed"), "warning" },
  };
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);

  /* Shapes that only follow from other changes come last. */
  for (int following = FALSE; following <= TRUE; following++)
    for (guint i = 0; i < diff->changes->len; i++)
      {
        const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);
        GraftListingRow *row =
            change->follows == following ? add_row (rows, change->node, change->value) : NULL;

        if (row == NULL)
          continue;
        row->style = following ? "dim-label" : kinds[change->kind].style;
        row->cells[0] = g_strdup (following ? _ ("Follows") : _ (kinds[change->kind].title));
        row->cells[1] = g_strdup (change->name);
        row->cells[2] = g_strjoin (" ", _ (change->what), change->item, NULL);
        row->cells[3] = g_strdup (change->before);
        row->cells[4] = g_strdup (change->after);
      }
  if (diff->changes->len == 0)
    return gtk_label_new (_ ("The models have the same nodes, attributes, shapes and weights."));
  return new_listing (columns, G_N_ELEMENTS (columns), rows);
}
