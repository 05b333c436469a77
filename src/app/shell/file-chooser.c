#include "app/shell/workspace-private.h"

typedef struct
{
  GraftWorkspace *workspace;
  GraftPathFunc chosen;
  gpointer user_data;
  GDestroyNotify destroy;
} Request;

static void
request_free (gpointer data, GClosure *closure)
{
  Request *request = data;

  if (request->destroy != NULL)
    request->destroy (request->user_data);
  g_free (request);
}

void
graft_workspace_dismiss_chooser (GraftWorkspace *self)
{
  if (self->chooser != NULL)
    gtk_native_dialog_destroy (GTK_NATIVE_DIALOG (self->chooser));
  g_clear_object (&self->chooser);
}

static void
on_response (GtkFileChooser *chooser, int response, Request *request)
{
  g_autoptr (GraftWorkspace) workspace = g_object_ref (request->workspace);
  /* Taken out first, since the callback may ask for another file. */
  G_GNUC_UNUSED g_autoptr (GtkFileChooserNative) finished = g_steal_pointer (&workspace->chooser);
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL)
    request->chosen (workspace, g_file_peek_path (file), request->user_data);
  else if (file != NULL)
    graft_workspace_refuse_remote_file (workspace);
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *patterns)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();
  g_auto (GStrv) list = g_strsplit (patterns, ";", -1);

  gtk_file_filter_set_name (filter, name);
  for (guint i = 0; list[i] != NULL; i++)
    gtk_file_filter_add_pattern (filter, list[i]);
  gtk_file_chooser_add_filter (chooser, filter);
}

void
graft_workspace_choose_file (GraftWorkspace *self, const char *title, const char *save_name,
                             const char *patterns, GraftPathFunc chosen, gpointer user_data,
                             GDestroyNotify destroy)
{
  Request request = { self, chosen, user_data, destroy };
  GtkFileChooserAction action =
      save_name != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN;
  const char *path = graft_workspace_get_path (self);

  if (self->closed)
    {
      if (destroy != NULL)
        destroy (user_data);
      return;
    }
  graft_workspace_dismiss_chooser (self);
  self->chooser = gtk_file_chooser_native_new (title, GTK_WINDOW (self), action, NULL, NULL);

  GtkFileChooser *chooser = GTK_FILE_CHOOSER (self->chooser);

  if (patterns != NULL)
    {
      g_autofree char *name = g_strdelimit (g_strdup (patterns), ";", ' ');

      add_filter (chooser, name, patterns);
      add_filter (chooser, _ ("All Files"), "*");
    }
  if (path != NULL)
    {
      g_autofree char *folder_path = g_path_get_dirname (path);
      g_autoptr (GFile) folder = g_file_new_for_path (folder_path);

      gtk_file_chooser_set_current_folder (chooser, folder, NULL);
    }
  if (save_name != NULL)
    {
      g_autofree char *valid_name = g_utf8_make_valid (save_name, -1);

      gtk_file_chooser_set_current_name (chooser, valid_name);
    }
  g_signal_connect_data (chooser, "response", G_CALLBACK (on_response), g_memdup2 (&request, sizeof request),
                         request_free, 0);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}
