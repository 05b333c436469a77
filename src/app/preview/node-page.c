#include "app/preview/node-page.h"

#include "app/canvas/canvas.h"
#include "app/preview/node-rows.h"
#include "base/file/output-file.h"

struct _GraftNodePage
{
  AdwBin parent_instance;

  GtkDropDown *rows_choice;
  GtkLabel *totals;
  GtkWidget *time_button;
  AdwBin *listing_bin;

  GraftWorkspace *workspace;
  GraftGroups *groups; /* nullable: those that are listed */
  gboolean is_outdated;
  guint refresh_source;
};

G_DEFINE_FINAL_TYPE (GraftNodePage, graft_node_page, ADW_TYPE_BIN)

static gboolean
refresh (gpointer user_data)
{
  GraftNodePage *self = user_data;
  GraftRunner *runner = graft_runner_of (self->workspace);
  GraftGroups *groups = graft_canvas_get_groups (graft_workspace_get_canvas (self->workspace));
  g_autofree char *totals = NULL;

  self->refresh_source = 0;
  self->is_outdated = FALSE;
  g_clear_pointer (&self->groups, graft_groups_unref);
  self->groups = groups != NULL ? graft_groups_ref (groups) : NULL;
  adw_bin_set_child (
      self->listing_bin,
      graft_node_listing_new (self->workspace, gtk_drop_down_get_selected (self->rows_choice), &totals));
  gtk_label_set_text (self->totals, totals);
  gtk_widget_set_visible (self->time_button,
                          graft_runner_get_results (runner) == NULL || graft_runner_is_outdated (runner));
  return G_SOURCE_REMOVE;
}

static void
refresh_if_outdated (GraftNodePage *self)
{
  if (self->is_outdated && self->refresh_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->refresh_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, refresh, self, NULL);
}

static void
queue_refresh (GraftNodePage *self)
{
  self->is_outdated = TRUE;
  refresh_if_outdated (self);
}

static void
follow_groups (GraftNodePage *self, GraftCanvas *canvas)
{
  if (gtk_drop_down_get_selected (self->rows_choice) == GRAFT_ROWS_OF_GROUPS
      && graft_canvas_get_groups (canvas) != self->groups)
    queue_refresh (self);
}

static void
export_to (GraftWorkspace *workspace, const char *path, gpointer csv)
{
  g_autoptr (GError) error = NULL;

  if (graft_write_text_file (path, csv, &error))
    graft_workspace_toast (workspace, _ ("Exported the table"));
  else
    graft_workspace_show_error (workspace, _ ("Could Not Export the Table"), error);
}

static void
export_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftNodePage *self = GRAFT_NODE_PAGE (widget);

  if (adw_bin_get_child (self->listing_bin) != NULL)
    graft_workspace_choose_file (self->workspace, _ ("Export the Table"), "nodes.csv", "*.csv", export_to,
                                 graft_listing_to_csv (adw_bin_get_child (self->listing_bin)), g_free);
}

GtkWidget *
graft_node_page_new (GraftWorkspace *workspace)
{
  GraftNodePage *self = g_object_new (GRAFT_TYPE_NODE_PAGE, NULL);

  self->workspace = workspace;
  self->is_outdated = TRUE;
  g_signal_connect_object (graft_runner_of (workspace), "changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_canvas (workspace), "layout-changed",
                           G_CALLBACK (follow_groups), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
graft_node_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&GRAFT_NODE_PAGE (widget)->refresh_source, g_source_remove);
  GTK_WIDGET_CLASS (graft_node_page_parent_class)->unmap (widget);
}

static void
graft_node_page_dispose (GObject *object)
{
  g_clear_pointer (&GRAFT_NODE_PAGE (object)->groups, graft_groups_unref);
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_NODE_PAGE);
  G_OBJECT_CLASS (graft_node_page_parent_class)->dispose (object);
}

static void
graft_node_page_class_init (GraftNodePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_node_page_dispose;
  widget_class->unmap = graft_node_page_unmap;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/node-page.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftNodePage, rows_choice);
  gtk_widget_class_bind_template_child (widget_class, GraftNodePage, totals);
  gtk_widget_class_bind_template_child (widget_class, GraftNodePage, time_button);
  gtk_widget_class_bind_template_child (widget_class, GraftNodePage, listing_bin);
  gtk_widget_class_bind_template_callback (widget_class, queue_refresh);
  gtk_widget_class_bind_template_callback (widget_class, refresh_if_outdated);
  gtk_widget_class_install_action (widget_class, "nodes.export", NULL, export_action);
}

static void
graft_node_page_init (GraftNodePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
