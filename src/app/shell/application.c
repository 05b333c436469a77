#include "app/shell/application.h"

#include "app/shell/appearance.h"
#include "app/shell/dialog-parents.h"
#include "app/shell/popovers.h"
#include "app/shell/workspace-private.h"
#include "config.h"

#define NEW_MODEL_OPSET 17

struct _GraftApplication
{
  AdwApplication parent_instance;

  const GraftFeatures *features;
  GraftLoader *early_loader; /* of the first file on the command line, started before GTK */
};

G_DEFINE_FINAL_TYPE (GraftApplication, graft_application, ADW_TYPE_APPLICATION)

GraftApplication *
graft_application_new (GApplicationFlags flags, const GraftFeatures *features)
{
  GraftApplication *self = g_object_new (GRAFT_TYPE_APPLICATION, "application-id", GRAFT_APP_ID, "flags",
                                         flags | G_APPLICATION_HANDLES_OPEN, NULL);

  self->features = features;
  return self;
}

static GraftWorkspace *
find_or_make_vacant_window (GraftApplication *self)
{
  for (GList *item = gtk_application_get_windows (GTK_APPLICATION (self)); item != NULL; item = item->next)
    if (GRAFT_IS_WORKSPACE (item->data) && graft_workspace_is_vacant (item->data))
      return item->data;
  return graft_workspace_new (GTK_APPLICATION (self), self->features);
}

static GraftWorkspace *
find_window_with (GraftApplication *self, const char *path)
{
  for (GList *item = gtk_application_get_windows (GTK_APPLICATION (self)); item != NULL; item = item->next)
    if (GRAFT_IS_WORKSPACE (item->data) && g_strcmp0 (graft_workspace_get_path (item->data), path) == 0)
      return item->data;
  return NULL;
}

static GraftLoader *
take_loader (GraftApplication *self, const char *path)
{
  g_autoptr (GraftLoader) early = g_steal_pointer (&self->early_loader);

  if (early != NULL && g_str_equal (graft_loader_get_path (early), path))
    return g_steal_pointer (&early);
  return graft_loader_new (path);
}

GraftWorkspace *
graft_application_open_path (GraftApplication *self, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  GraftWorkspace *workspace = find_window_with (self, absolute);

  if (workspace == NULL)
    {
      g_autoptr (GraftLoader) loader = take_loader (self, absolute);

      workspace = find_or_make_vacant_window (self);
      graft_workspace_load (workspace, loader);
    }
  gtk_window_present (GTK_WINDOW (workspace));
  return workspace;
}

GraftWorkspace *
graft_application_open_model (GraftApplication *self, const GraftModel *model)
{
  g_autoptr (GraftDocument) document = graft_document_new (model, NULL, NULL);
  GraftWorkspace *workspace = find_or_make_vacant_window (self);

  graft_workspace_set_document (workspace, document);
  gtk_window_present (GTK_WINDOW (workspace));
  return workspace;
}

static GraftWorkspace *
welcome (GraftApplication *self)
{
  GraftWorkspace *workspace = find_or_make_vacant_window (self);

  graft_workspace_show_welcome (workspace);
  gtk_window_present (GTK_WINDOW (workspace));
  return workspace;
}

static void
graft_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  GraftApplication *self = GRAFT_APPLICATION (application);

  for (int i = 0; i < n_files; i++)
    if (g_file_peek_path (files[i]) != NULL)
      graft_application_open_path (self, g_file_peek_path (files[i]));
    else
      graft_workspace_refuse_remote_file (welcome (self));
}

static void
graft_application_activate (GApplication *application)
{
  welcome (GRAFT_APPLICATION (application));
}

static void
new_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GraftModel) model = graft_recipe_new_model (NEW_MODEL_OPSET, NULL);

  graft_application_open_model (self, model);
}

/* Each window with unsaved edits asks, and stays if need be. */
static void
quit_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autolist (GtkWindow) windows = NULL;

  for (GList *item = gtk_application_get_windows (self); item != NULL; item = item->next)
    windows = g_list_prepend (windows, g_object_ref (item->data));
  for (GList *item = windows; item != NULL; item = item->next)
    gtk_window_close (item->data);
}

static void
about_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (gtk_application_get_active_window (self), "application-name", _ ("Graft"),
                         "application-icon", GRAFT_APP_ID, "version", GRAFT_VERSION, "comments",
                         _ ("Inspect, edit and run ONNX models"), "license-type", GTK_LICENSE_MIT_X11,
                         "destroy-with-parent", TRUE, NULL);
}

/* Reads the icon theme's index while the first window is being built. */
static void
warm_up (GTask *task, gpointer icon_theme, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, gtk_icon_theme_has_icon (icon_theme, GRAFT_APP_ID));
}

static void
graft_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "new", new_action },
    { "quit", quit_action },
    { "about", about_action },
  };

  G_APPLICATION_CLASS (graft_application_parent_class)->startup (application);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), application);
  g_autoptr (GTask) task =
      g_task_new (gtk_icon_theme_get_for_display (gdk_display_get_default ()), NULL, NULL, NULL);

  g_task_run_in_thread (task, warm_up);
  gtk_window_set_default_icon_name (GRAFT_APP_ID);
  graft_appearance_init (application);
  graft_dialog_parents_init ();
  graft_popovers_init ();
}

void
graft_application_preload (GraftApplication *self, const char *argument)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (argument);

  if (argument[0] != '-' && g_file_peek_path (file) != NULL)
    self->early_loader = graft_loader_new (g_file_peek_path (file));
}

static int
graft_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (!g_variant_dict_contains (options, "version"))
    return -1;
  g_print ("graft %s\n", GRAFT_VERSION);
  return EXIT_SUCCESS;
}

static void
graft_application_dispose (GObject *object)
{
  g_clear_object (&GRAFT_APPLICATION (object)->early_loader);
  G_OBJECT_CLASS (graft_application_parent_class)->dispose (object);
}

static void
graft_application_class_init (GraftApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_application_dispose;
  application_class->startup = graft_application_startup;
  application_class->activate = graft_application_activate;
  application_class->open = graft_application_open;
  application_class->handle_local_options = graft_application_handle_local_options;
}

static void
graft_application_init (GraftApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_add_main_option (application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                 _ ("Print the version and exit"), NULL);
  g_application_set_option_context_parameter_string (application, _ ("[MODEL…]"));
  g_application_set_option_context_summary (application, _ ("Inspect, edit and run ONNX models."));
  g_application_set_option_context_description (
      application, _ ("Examples:\n"
                      "  graft model.onnx            Open a model\n"
                      "  graft old.onnx new.onnx     Open two, each in its own window\n"
                      "\n"
                      "graft-cli does the same work from a terminal or a script."));
}
