/* Takes the place of the file chooser in the walk and under LeakSanitizer, by the linker's --wrap.
 *
 * GTK's dialog leaks, on several threads, in functions without a name: a suppression wide enough for
 * those would hide our own leaks too. `chooser/` runs the real one under the other sanitizers. */
#include "window/harness.h"

typedef struct
{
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

static void
on_activate (GtkWidget *entry, Request *request)
{
  g_autoptr (GtkWindow) window = g_object_ref (GTK_WINDOW (gtk_widget_get_root (entry)));
  g_autoptr (GraftWorkspace) workspace = g_object_ref (graft_workspace_of (entry));

  gtk_window_destroy (window);
  request->chosen (workspace, gtk_editable_get_text (GTK_EDITABLE (entry)), request->user_data);
}

void choose_file (GraftWorkspace *self, const char *title, const char *save_name, const char *patterns,
                  GraftPathFunc chosen, gpointer user_data,
                  GDestroyNotify destroy) __asm__("__wrap_graft_workspace_choose_file");

void
choose_file (GraftWorkspace *self, const char *title, const char *save_name, const char *patterns,
             GraftPathFunc chosen, gpointer user_data, GDestroyNotify destroy)
{
  Request request = { chosen, user_data, destroy };

  if (graft_workspace_is_closed (self))
    {
      request_free (g_memdup2 (&request, sizeof request), NULL);
      return;
    }

  GtkWidget *entry = gtk_entry_new ();
  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "name", UI_CHOOSER_STAND_IN, "title", title, "modal",
                                    TRUE, "transient-for", self, "child", entry, NULL);

  g_signal_connect_data (entry, "activate", G_CALLBACK (on_activate), g_memdup2 (&request, sizeof request),
                         request_free, 0);
  gtk_window_present (window);
}
