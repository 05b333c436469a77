/* Every way into a model: the welcome page, Open, recent files and dropping a file. */
#include "app/document/text.h"
#include "app/shell/recent.h"
#include "app/shell/workspace-private.h"

#define RECENT_ON_WELCOME 3
#define RECENT_IN_MENU 10
/* A model that is ready by then never shows the window without it. */
#define LOAD_PATIENCE (60 * G_TIME_SPAN_MILLISECOND)

/* Returns: (transfer none): the page */
static AdwStatusPage *
show_start_page (GraftWorkspace *self)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/welcome.ui");
  AdwStatusPage *page = ADW_STATUS_PAGE (gtk_builder_get_object (builder, "welcome"));
  GtkWidget *recent = graft_recent_list_new (RECENT_ON_WELCOME);

  if (recent != NULL)
    {
      GtkWidget *box = GTK_WIDGET (gtk_builder_get_object (builder, "recent"));

      gtk_widget_add_css_class (recent, "boxed-list");
      gtk_box_append (GTK_BOX (box), recent);
      gtk_widget_set_visible (box, TRUE);
    }
  gtk_widget_set_visible (GTK_WIDGET (gtk_builder_get_object (builder, "samples")),
                          g_action_group_get_action_enabled (G_ACTION_GROUP (self), "open-sample"));
  gtk_window_set_title (GTK_WINDOW (self), _ ("Graft"));
  adw_bin_set_child (self->content, GTK_WIDGET (page));
  return page;
}

void
graft_workspace_show_welcome (GraftWorkspace *self)
{
  show_start_page (self);
  self->features->greet (self);
}

static void
show_failure (GraftWorkspace *self, const char *path, const GError *error)
{
  AdwStatusPage *page = show_start_page (self);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *title = g_strdup_printf (_ ("Cannot Open “%s”"), name);
  g_autofree char *reason = graft_display_markup (error->message);

  adw_status_page_set_icon_name (page, "dialog-warning-symbolic");
  adw_status_page_set_title (page, title);
  adw_status_page_set_description (page, reason);
}

static void
finish_loading (GraftWorkspace *self)
{
  g_autoptr (GraftLoader) loader = g_steal_pointer (&self->loader);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftDocument) document = graft_loader_finish (loader, &error);

  if (self->closed)
    return;
  if (document == NULL)
    {
      show_failure (self, graft_loader_get_path (loader), error);
      return;
    }
  graft_workspace_set_document (self, document);
  graft_recent_add (graft_loader_get_path (loader));
}

void
graft_workspace_load (GraftWorkspace *self, GraftLoader *loader)
{
  g_autofree char *name = g_filename_display_basename (graft_loader_get_path (loader));

  self->loader = g_object_ref (loader);
  gtk_window_set_title (GTK_WINDOW (self), name);
  adw_bin_set_child (self->content, NULL);
  if (graft_loader_wait (loader, LOAD_PATIENCE))
    finish_loading (self);
  else
    {
      graft_job_bar_add (self->jobs, graft_loader_get_job (loader));
      g_signal_connect_object (loader, "done", G_CALLBACK (finish_loading), self, G_CONNECT_SWAPPED);
    }
}

static void
on_chosen (GraftWorkspace *self, const char *path, gpointer data)
{
  graft_workspace_open_path (self, path);
}

static void
open_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  graft_workspace_choose_file (self, _ ("Open Model"), NULL, "*.onnx", on_chosen, NULL, NULL);
}

static void
open_path_action (GSimpleAction *action, GVariant *path, gpointer data)
{
  GraftWorkspace *self = data;

  gtk_popover_popdown (self->recent_popover);
  graft_workspace_open_path (self, g_variant_get_bytestring (path));
}

static void
fill_recent_popover (GtkPopover *popover)
{
  GtkWidget *list = graft_recent_list_new (RECENT_IN_MENU);

  if (list != NULL)
    gtk_widget_add_css_class (list, "navigation-sidebar");
  else
    list = gtk_label_new (_ ("No Recent Models"));
  gtk_popover_set_child (popover, list);
}

static gboolean
on_drop (GtkDropTarget *target, const GValue *value, double x, double y, GraftWorkspace *self)
{
  for (const GSList *item = g_value_get_boxed (value); item != NULL; item = item->next)
    {
      GFile *file = item->data;

      g_application_open (g_application_get_default (), &file, 1, "");
    }
  return TRUE;
}

void
graft_workspace_init_opening (GraftWorkspace *self)
{
  static const GActionEntry actions[] = {
    { "open", open_action },
    { "open-path", open_path_action, "ay" },
  };
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self->recent_popover, "show", G_CALLBACK (fill_recent_popover), NULL);
  g_signal_connect (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->content), GTK_EVENT_CONTROLLER (target));
}
