#include "window/harness.h"

#include "app/canvas/canvas.h"
#include "app/feature-list.h"
#include "app/shell/workspace-private.h"
#include "model/io.h"
#include "support/model-text.h"
#include "window/census.h"
#include "window/clicks.h"
#include "window/desktop.h"

/* Only a test that is going to fail waits this long, however loaded the machine. */
#define PATIENCE (30 * G_TIME_SPAN_SECOND)
#define SPIN_MS 10

static GraftApplication *application;

void
ui_init (int *argc, char ***argv)
{
  g_autoptr (GError) error = NULL;

  census_start ();
  desktop_start ();
  g_setenv ("GTK_A11Y", "none", TRUE);
  g_test_init (argc, argv, NULL);
  /* Libraries warn of desktop services that a bare X server lacks. */
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL);

  application = graft_application_new (G_APPLICATION_NON_UNIQUE, &graft_features);
  g_application_register (G_APPLICATION (application), NULL, &error);
  g_assert_no_error (error);
  g_application_hold (G_APPLICATION (application));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-cursor-blink", FALSE,
                "gtk-font-name", "Cantarell 11", NULL);
  /* GTK 4.8 leaks a date whenever it looks for recent files that are too old. */
  g_object_set (gtk_settings_get_default (), "gtk-recent-files-max-age", -1, NULL);
  clicks_start_counting ();
}

int
ui_run (void)
{
  int status = g_test_run ();

  ui_wait_finalized ();
  desktop_stop ();
  return status;
}

gint64
ui_deadline (void)
{
  return g_get_monotonic_time () + PATIENCE;
}

static gboolean
keep_waking (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

gboolean
ui_spin (gint64 deadline)
{
  guint source = g_timeout_add (SPIN_MS, keep_waking, NULL);

  g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
  return g_get_monotonic_time () < deadline;
}

static void
count_frame (GdkFrameClock *clock, guint *frames)
{
  ++*frames;
}

static void
wait_for_frame (GtkWidget *window)
{
  g_autoptr (GdkFrameClock) clock = g_object_ref (gtk_widget_get_frame_clock (window));
  guint frames = 0;
  g_signal_connect (clock, "after-paint", G_CALLBACK (count_frame), &frames);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  UI_WAIT_UNTIL (frames > 0 || !gtk_widget_get_mapped (window));
  g_signal_handlers_disconnect_matched (clock, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, &frames);
}

static void
handle_pending (void)
{
  gdk_display_sync (gdk_display_get_default ());
  /* Bounded, since an animation is never done. */
  for (int i = 0; i < 200 && g_main_context_pending (NULL); i++)
    g_main_context_iteration (NULL, FALSE);
}

void
ui_settle (void)
{
  /* What the first frame lays out can ask for another, as a popover or a scrolled list does. */
  for (int round = 0; round < 2; round++)
    {
      handle_pending ();

      GListModel *windows = gtk_window_get_toplevels ();

      for (guint i = 0; i < g_list_model_get_n_items (windows); i++)
        {
          g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

          if (gtk_widget_get_mapped (window))
            wait_for_frame (window);
        }
    }
}

static gboolean
is_drawn (GraftWorkspace *workspace)
{
  return graft_workspace_get_document (workspace) == NULL || graft_workspace_get_canvas (workspace) == NULL
         || graft_canvas_is_settled (graft_workspace_get_canvas (workspace));
}

void
ui_wait_idle (GraftWorkspace *workspace)
{
  handle_pending ();
  UI_WAIT_UNTIL (graft_workspace_is_idle (workspace) && is_drawn (workspace));
  ui_settle ();
}

GraftWorkspace *
ui_open (const char *path)
{
  GraftWorkspace *workspace = graft_application_open_path (application, path);

  ui_wait_idle (workspace);
  ui_focus_top_window ();
  return workspace;
}

GraftWorkspace *
ui_open_model (const GraftModel *model)
{
  static guint count;
  g_autofree char *name = g_strdup_printf ("models-%u", ++count);
  g_autofree char *folder = ui_path (name);
  g_autofree char *path = g_build_filename (folder, "model.onnx", NULL);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (folder, 0700);
  graft_model_save (model, path, NULL, &error);
  g_assert_no_error (error);

  GraftWorkspace *workspace = ui_open (path);

  g_assert_nonnull (graft_workspace_get_document (workspace));
  return workspace;
}

GraftWorkspace *
ui_open_text (const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);

  return ui_open_model (model);
}

void
ui_close (GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);

  if (document != NULL)
    g_object_add_weak_pointer (G_OBJECT (document), (gpointer *) &document);
  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  graft_workspace_finish_closing (workspace);
  UI_WAIT_UNTIL (workspace == NULL);
  UI_WAIT_UNTIL (document == NULL);
}

GraftDocument *
ui_document (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = g_list_model_get_n_items (windows); i-- > 0;)
    {
      g_autoptr (GObject) window = g_list_model_get_item (windows, i);

      if (GRAFT_IS_WORKSPACE (window) && graft_workspace_get_document (GRAFT_WORKSPACE (window)) != NULL)
        return graft_workspace_get_document (GRAFT_WORKSPACE (window));
    }
  g_error ("No window has a model");
}

GraftModel *
ui_model (void)
{
  return graft_document_get_model (ui_document ());
}

static void
on_applied (GraftWorkspace *workspace, gpointer applied, const GError *error)
{
  g_assert_no_error ((GError *) error);
  *(gboolean *) applied = TRUE;
}

void
ui_apply (GraftWorkspace *workspace, const char *lines)
{
  gboolean applied = FALSE;

  graft_workspace_apply (workspace, lines, on_applied, &applied, NULL);
  UI_WAIT_UNTIL (applied);
}
