#include "app/document/text.h"
#include "app/shell/bundled.h"
#include "app/shell/popovers.h"
#include "app/shell/settings.h"
#include "app/shell/workspace-private.h"

G_DEFINE_FINAL_TYPE (GraftWorkspace, graft_workspace, ADW_TYPE_APPLICATION_WINDOW)

GraftWorkspace *
graft_workspace_new (GtkApplication *application, const GraftFeatures *features)
{
  GraftWorkspace *self = g_object_new (GRAFT_TYPE_WORKSPACE, "application", application, NULL);

  self->features = features;
  return self;
}

GraftWorkspace *
graft_workspace_of (GtkWidget *widget)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW));

  while (window != NULL && !GRAFT_IS_WORKSPACE (window))
    window = gtk_window_get_transient_for (window);
  return (GraftWorkspace *) window;
}

GraftDocument *
graft_workspace_get_document (GraftWorkspace *self)
{
  return self->document;
}

gboolean
graft_workspace_is_closed (GraftWorkspace *self)
{
  return self->closed;
}

gboolean
graft_workspace_is_vacant (GraftWorkspace *self)
{
  return self->document == NULL && self->loader == NULL;
}

gboolean
graft_workspace_is_idle (GraftWorkspace *self)
{
  return self->loader == NULL && graft_job_bar_is_idle (self->jobs)
         && (self->document == NULL || !graft_document_is_busy (self->document));
}

const char *
graft_workspace_get_path (GraftWorkspace *self)
{
  if (self->loader != NULL)
    return graft_loader_get_path (self->loader);
  return self->document != NULL ? graft_document_get_path (self->document) : NULL;
}

static void
update_title (GraftWorkspace *self)
{
  const char *path = graft_document_get_path (self->document);
  g_autofree char *name = graft_document_dup_name (self->document);
  g_autofree char *title = g_strconcat (graft_document_is_modified (self->document) ? "• " : "", name, NULL);
  g_autofree char *folder = path != NULL ? graft_display_folder (path) : NULL;

  gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_subtitle (self->title, folder != NULL ? folder : "");
}

void
graft_workspace_set_document (GraftWorkspace *self, GraftDocument *document)
{
  g_return_if_fail (self->document == NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "state-changed", G_CALLBACK (update_title), self, G_CONNECT_SWAPPED);
  update_title (self);

  graft_workspace_attach_panes (self);
  graft_workspace_attach_history (self);
  graft_workspace_attach_saving (self);
  graft_workspace_attach_reloading (self);
  self->features->attach (self);

  gtk_widget_set_visible (self->sidebar_button, TRUE);
  gtk_widget_set_visible (self->start_tools, TRUE);
  gtk_widget_set_visible (self->end_tools, TRUE);
  if (graft_workspace_get_canvas (self) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (self)));
}

void
graft_workspace_add_widget (GraftWorkspace *self, GraftSlot slot, GtkWidget *widget)
{
  gtk_box_append (self->slots[slot], widget);
}

void
graft_workspace_add_menu_item (GraftWorkspace *self, GraftMenu menu, const char *label,
                               const char *detailed_action)
{
  g_menu_append (self->menus[menu], label, detailed_action);
}

void
graft_workspace_enable_action (GraftWorkspace *self, const char *name, gboolean enabled)
{
  if (!self->closed)
    g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)),
                                 enabled);
}

void
graft_workspace_open_path (GraftWorkspace *self, const char *path)
{
  graft_application_open_path (GRAFT_APPLICATION (g_application_get_default ()), path);
}

void
graft_workspace_open_model (GraftWorkspace *self, const GraftModel *model)
{
  graft_application_open_model (GRAFT_APPLICATION (g_application_get_default ()), model);
}

static void
remember_size (GtkWindow *window)
{
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  graft_settings_write ("window-width", g_variant_new_int32 (width));
  graft_settings_write ("window-height", g_variant_new_int32 (height));
  graft_settings_write ("window-maximized", g_variant_new_boolean (gtk_window_is_maximized (window)));
}

static void
restore_size (GtkWindow *window)
{
  gboolean maximized = FALSE;
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  graft_settings_read ("window-width", "i", &width);
  graft_settings_read ("window-height", "i", &height);
  graft_settings_read ("window-maximized", "b", &maximized);
  gtk_window_set_default_size (window, width, height);
  if (maximized)
    gtk_window_maximize (window);
}

/* A gesture in mid-click would keep its widget alive for ever; an insensitive widget resets them. */
static void
destroy_window (GtkWindow *window)
{
  gtk_widget_set_sensitive (GTK_WIDGET (window), FALSE);
  gtk_window_destroy (window);
}

void
graft_workspace_finish_closing (GraftWorkspace *self)
{
  remember_size (GTK_WINDOW (self));
  g_signal_emit_by_name (self, "closed");
  destroy_window (GTK_WINDOW (self));
}

static gboolean
graft_workspace_close_request (GtkWindow *window)
{
  graft_workspace_finish_closing (GRAFT_WORKSPACE (window));
  return GDK_EVENT_STOP;
}

static void
destroy_dialogs (GraftWorkspace *self)
{
  g_autoptr (GPtrArray) dialogs = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *item = windows; item != NULL; item = item->next)
    if (item->data != self && graft_workspace_of (item->data) == self)
      g_ptr_array_add (dialogs, g_object_ref (item->data));
  for (guint i = 0; i < dialogs->len; i++)
    destroy_window (dialogs->pdata[i]);
}

/* Workers and dialogs hold references, so dispose would come only after they had ended. */
static void
graft_workspace_unrealize (GtkWidget *widget)
{
  GraftWorkspace *self = GRAFT_WORKSPACE (widget);

  self->closed = TRUE;
  graft_job_bar_shut (self->jobs);
  graft_workspace_dismiss_chooser (self);
  destroy_dialogs (self);
  GTK_WIDGET_CLASS (graft_workspace_parent_class)->unrealize (widget);
}

static void
graft_workspace_dispose (GObject *object)
{
  GraftWorkspace *self = GRAFT_WORKSPACE (object);

  self->closed = TRUE;
  g_clear_weak_pointer (&self->toast);
  G_OBJECT_CLASS (graft_workspace_parent_class)->dispose (object);
}

static void
graft_workspace_finalize (GObject *object)
{
  GraftWorkspace *self = GRAFT_WORKSPACE (object);

  g_clear_object (&self->document);
  g_clear_object (&self->loader);
  g_array_unref (self->shortcut_listings);
  G_OBJECT_CLASS (graft_workspace_parent_class)->finalize (object);
}

static void
graft_workspace_class_init (GraftWorkspaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  static const struct
  {
    const char *id;
    gssize offset;
  } places[] = {
    { "export_menu", G_STRUCT_OFFSET (GraftWorkspace, menus[GRAFT_MENU_EXPORT]) },
    { "header_slot", G_STRUCT_OFFSET (GraftWorkspace, slots[GRAFT_SLOT_HEADER]) },
    { "notices_slot", G_STRUCT_OFFSET (GraftWorkspace, slots[GRAFT_SLOT_NOTICES]) },
  };

  object_class->dispose = graft_workspace_dispose;
  object_class->finalize = graft_workspace_finalize;
  widget_class->unrealize = graft_workspace_unrealize;
  GTK_WINDOW_CLASS (klass)->close_request = graft_workspace_close_request;
  g_signal_new ("closed", GRAFT_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (GRAFT_TYPE_JOB_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/workspace.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, title);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, start_tools);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, end_tools);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, sidebar_button);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, recent_popover);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, main_button);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, main_menu);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, tools_button);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, tools_menu);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, undo_button);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, redo_button);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, toasts);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, jobs);
  gtk_widget_class_bind_template_child (widget_class, GraftWorkspace, content);
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    gtk_widget_class_bind_template_child_full (widget_class, places[i].id, FALSE, places[i].offset);
}

static void
graft_workspace_init (GraftWorkspace *self)
{
  /* A group of its own keeps one model's dialogs from blocking another's window. */
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_window_group_add_window (group, GTK_WINDOW (self));
  graft_menu_button_offer (self->main_button, self->main_menu);
  graft_menu_button_offer (self->tools_button, self->tools_menu);
  restore_size (GTK_WINDOW (self));
  graft_window_guard_popover_focus (GTK_WINDOW (self));
  graft_workspace_init_shortcuts (self);
  graft_workspace_init_opening (self);
  graft_workspace_init_bundled (self);
}
