#include "app/shell/bundled.h"

#include "base/program.h"

static void
open_sample_action (GSimpleAction *action, GVariant *name, gpointer self)
{
  g_autofree char *file =
      g_strdup_printf ("samples/%s.onnx", name != NULL ? g_variant_get_string (name, NULL) : "shapes-cnn");
  g_autofree char *path = graft_program_dup_data_path (file);

  graft_workspace_open_path (self, path);
}

static void
on_manual_shown (GObject *window, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = data;

  if (gtk_show_uri_full_finish (GTK_WINDOW (window), result, &error)
      || graft_workspace_is_closed (GRAFT_WORKSPACE (window)))
    return;
  g_prefix_error (&error, "%s: ", path);
  graft_workspace_show_error (GRAFT_WORKSPACE (window), _ ("Cannot Open the Manual"), error);
}

static void
help_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *html = graft_program_dup_data_path ("manual/pages/README.html");
  char *path = g_file_test (html, G_FILE_TEST_EXISTS)
                   ? g_steal_pointer (&html)
                   : graft_program_dup_data_path ("manual/pages/README.md");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);

  gtk_show_uri_full (self, uri, GDK_CURRENT_TIME, NULL, on_manual_shown, path);
}

void
graft_workspace_init_bundled (GraftWorkspace *self)
{
  static const GActionEntry actions[] = {
    { "open-sample", open_sample_action },
    { "open-named-sample", open_sample_action, "s" },
    { "help", help_action },
  };
  g_autofree char *samples = graft_program_dup_data_path ("samples");

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  graft_workspace_enable_action (self, "open-sample", g_file_test (samples, G_FILE_TEST_IS_DIR));
}
