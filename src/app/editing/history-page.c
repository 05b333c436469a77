#include "app/editing/history-page.h"

#include "app/shell/widgets.h"

#define MAX_TOOLTIP_BYTES 600

#define GRAFT_TYPE_HISTORY_PAGE (graft_history_page_get_type ())
G_DECLARE_FINAL_TYPE (GraftHistoryPage, graft_history_page, GRAFT, HISTORY_PAGE, GtkBox)

struct _GraftHistoryPage
{
  GtkBox parent_instance;

  GtkStack *stack;
  GtkListView *list;
  GtkStringList *positions; /* only its length matters: the rows read the history */
};

G_DEFINE_FINAL_TYPE (GraftHistoryPage, graft_history_page, GTK_TYPE_BOX)

static void
update_row (GtkListItem *item, GraftDocument *document)
{
  const GraftHistory *history = graft_document_get_history (document);
  guint position = gtk_list_item_get_position (item);
  GtkWidget *row = gtk_list_item_get_child (item);
  g_autofree char *start = NULL;
  g_autofree char *lines = NULL;

  if (row == NULL || position > graft_history_get_length (history))
    return;

  start = g_strndup (position > 0 ? graft_history_get_lines (history, position) : "", MAX_TOOLTIP_BYTES);
  lines = g_strchomp (g_utf8_make_valid (start, -1));
  gtk_widget_set_tooltip_text (row, position > 0 ? lines : NULL);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (row)),
                      position > 0 ? graft_history_get_description (history, position) : _ ("As opened"));
  gtk_widget_set_visible (gtk_widget_get_last_child (row),
                          position > 0 && graft_history_get_saved_position (history) == (int) position);
  graft_widget_set_css_class (row, "current", position == graft_history_get_position (history));
  graft_widget_set_css_class (row, "undone", position > graft_history_get_position (history));
}

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *item, GraftDocument *document)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *saved = gtk_label_new (_ ("Saved"));

  gtk_widget_add_css_class (saved, "detail");
  gtk_box_append (GTK_BOX (row),
                  g_object_new (GTK_TYPE_LABEL, "xalign", 0.0F, "hexpand", TRUE, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (GTK_BOX (row), saved);
  gtk_list_item_set_child (item, row);
  g_signal_connect_object (document, "state-changed", G_CALLBACK (update_row), item, G_CONNECT_SWAPPED);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item, GraftDocument *document)
{
  update_row (item, document);
}

static void
on_activate (GraftHistoryPage *self, guint position)
{
  GraftWorkspace *workspace = graft_workspace_of (GTK_WIDGET (self));
  g_autoptr (GError) error = NULL;

  if (!graft_document_go_to (graft_workspace_get_document (workspace), position, &error))
    graft_workspace_show_error (workspace, _ ("Cannot Go to That Edit"), error);
}

static void
update_page (GraftHistoryPage *self, GraftDocument *document)
{
  const GraftHistory *history = graft_document_get_history (document);
  guint wanted = graft_history_get_length (history) + 1;
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->positions));

  if (count > wanted)
    gtk_string_list_splice (self->positions, wanted, count - wanted, NULL);
  for (; count < wanted; count++)
    gtk_string_list_append (self->positions, "");

  gtk_stack_set_visible_child_name (self->stack, wanted > 1 ? "list" : "empty");
  gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u",
                              graft_history_get_position (history));
}

GtkWidget *
graft_history_page_new (GraftWorkspace *workspace)
{
  GraftHistoryPage *self = g_object_new (GRAFT_TYPE_HISTORY_PAGE, NULL);
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  g_signal_connect_object (factory, "setup", G_CALLBACK (set_up_row), document, 0);
  g_signal_connect_object (factory, "bind", G_CALLBACK (bind_row), document, 0);
  gtk_list_view_set_factory (self->list, factory);
  g_signal_connect_object (document, "state-changed", G_CALLBACK (update_page), self, G_CONNECT_SWAPPED);
  update_page (self, document);
  return GTK_WIDGET (self);
}

static void
graft_history_page_class_init (GraftHistoryPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/history-page.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftHistoryPage, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftHistoryPage, list);
  gtk_widget_class_bind_template_child (widget_class, GraftHistoryPage, positions);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
}

static void
graft_history_page_init (GraftHistoryPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
