#include "app/shell/window-job.h"
#include "window/desktop.h"
#include "window/shell/suites.h"

static GList *
list_windows (void)
{
  return gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));
}

static GraftWorkspace *
show_welcome (void)
{
  g_application_activate (g_application_get_default ());
  return graft_workspace_of (ui_find ("Open an ONNX Model"));
}

static void
test_open_from_welcome (void)
{
  g_autofree char *path = write_model ("chosen.onnx", TWO_NODES);
  GraftWorkspace *workspace = show_welcome ();

  ui_click ("Open Model…");
  ui_choose_file (path);
  ui_wait_idle (workspace);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "chosen.onnx");
  g_assert_cmpuint (graft_document_get_graph (graft_workspace_get_document (workspace))->n_nodes, ==, 2);
  g_assert_cmpuint (g_list_length (list_windows ()), ==, 1);
  ui_close (workspace);
}

static void
test_recent (void)
{
  g_autofree char *path = write_model ("<b>recent & 模型.onnx", TWO_NODES);

  ui_close (ui_open (path));

  GraftWorkspace *workspace = show_welcome ();

  ui_screenshot ("welcome");
  ui_click ("<b>recent & 模型.onnx");
  ui_wait_idle (workspace);
  g_assert_cmpstr (graft_document_get_path (graft_workspace_get_document (workspace)), ==, path);
  ui_close (workspace);
}

static void
test_new_from_welcome (void)
{
  GraftWorkspace *workspace = show_welcome ();

  ui_click ("New Model");
  ui_wait_idle (workspace);
  g_assert_cmpuint (graft_document_get_graph (graft_workspace_get_document (workspace))->n_nodes, ==, 0);
  ui_close (workspace);
}

static void
test_samples (void)
{
  g_autofree char *data = g_test_build_filename (G_TEST_BUILT, "..", "..", "data", NULL);
  GraftWorkspace *workspace;

  g_setenv ("GRAFT_DATA_DIR", data, TRUE);
  workspace = show_welcome ();
  ui_click ("Broken Export");
  ui_wait_idle (workspace);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "broken-export.onnx");
  g_assert_cmpuint (graft_shapes_get_faults (graft_document_get_shapes (ui_document ()))->len, >, 0);
  ui_apply (workspace, "fix");
  g_assert_cmpuint (graft_shapes_get_faults (graft_document_get_shapes (ui_document ()))->len, ==, 0);
  ui_close (workspace);
}

static void
test_one_window_per_model (void)
{
  g_autofree char *first_path = write_model ("first.onnx", TWO_NODES);
  g_autofree char *second_path = write_model ("second.onnx", TWO_NODES);
  GraftWorkspace *first = ui_open (first_path);
  GraftWorkspace *second = ui_open (second_path);

  g_assert_true (first != second);
  g_assert_true (ui_open (first_path) == first);
  g_assert_cmpuint (g_list_length (list_windows ()), ==, 2);
  ui_close (first);
  ui_close (second);
}

static void
test_drop (void)
{
  g_autofree char *path = write_model ("dropped.onnx", TWO_NODES);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GdkContentProvider) content =
      gdk_content_provider_new_typed (GDK_TYPE_FILE_LIST, &(GSList){ file });
  GraftWorkspace *workspace = show_welcome ();
  GtkWidget *manager =
      g_object_new (GTK_TYPE_WINDOW, "decorated", FALSE, "child", gtk_label_new ("file"), NULL);
  GtkDragSource *source = gtk_drag_source_new ();

  gtk_drag_source_set_content (source, content);
  gtk_widget_add_controller (gtk_window_get_child (GTK_WINDOW (manager)), GTK_EVENT_CONTROLLER (source));
  gtk_window_set_default_size (GTK_WINDOW (manager), 100, 100);
  gtk_window_present (GTK_WINDOW (manager));
  ui_drag (ui_find ("file"), 50, 50, 500, 300);
  UI_WAIT_UNTIL (graft_workspace_get_document (workspace) != NULL);
  g_assert_cmpstr (graft_document_get_path (graft_workspace_get_document (workspace)), ==, path);
  gtk_window_destroy (GTK_WINDOW (manager));
  ui_close (workspace);
}

typedef struct
{
  const char *path, *contents, *explanation;
} BadFile;

static const BadFile bad_files[] = {
  { "/open/bad/empty", "", "empty" },
  { "/open/bad/lfs", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "Git LFS" },
  { "/open/bad/html", "<!DOCTYPE html>\n<html><body>Not found</body></html>\n", "HTML" },
};

static void
test_bad_file (gconstpointer data)
{
  const BadFile *bad = data;
  g_autofree char *path = ui_path ("<bad>.onnx");
  g_autofree char *good_path = write_model ("good.onnx", TWO_NODES);

  g_assert_true (g_file_set_contents (path, bad->contents, -1, NULL));

  GraftWorkspace *workspace = ui_open (path);

  ui_screenshot ("bad-file");
  g_assert_null (graft_workspace_get_document (workspace));
  g_assert_true (ui_shows (NULL, "Cannot Open “<bad>.onnx”"));
  g_assert_true (ui_shows (NULL, bad->explanation));
  g_assert_true (ui_open (good_path) == workspace);
  ui_close (workspace);
}

static void
test_new (void)
{
  g_autofree char *path = ui_path ("new.onnx");
  GraftWorkspace *workspace = show_welcome ();

  ui_key ("ctrl+n");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "Untitled Model");
  ui_apply (workspace, "add-input x float32 1,4\nadd-node Relu x y\nadd-output y");
  ui_wait_idle (workspace);
  ui_key ("ctrl+s");
  ui_choose_file (path);
  ui_wait_idle (workspace);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "new.onnx");

  g_autoptr (GraftModel) saved = graft_model_load (path, NULL, NULL);

  g_assert_cmpstr (saved->graph->first_node->op_type, ==, "Relu");
  ui_close (workspace);
}

static void
test_help_windows (void)
{
  GraftWorkspace *workspace = ui_open_text (TWO_NODES);

  ui_key ("ctrl+question");
  ui_find ("Open a model");
  ui_screenshot ("shortcuts");
  ui_key ("Escape");
  ui_click ("Main Menu");
  ui_click ("Dark");
  g_assert_true (adw_style_manager_get_dark (adw_style_manager_get_default ()));
  ui_click ("Main Menu");
  ui_screenshot ("main-menu");
  ui_click ("Light");
  g_assert_false (adw_style_manager_get_dark (adw_style_manager_get_default ()));
  ui_click ("Main Menu");
  ui_click ("About Graft");
  g_assert_true (ADW_IS_ABOUT_WINDOW (gtk_widget_get_root (ui_find ("Details"))));
  ui_key ("Escape");
  ui_close (workspace);
}

static void
test_cancel (void)
{
  GraftWorkspace *workspace = ui_open_text (TWO_NODES);
  GraftWindowJob *first = graft_window_job_new (workspace, "Counting");

  graft_job_report (first->job, 0.5, "Halfway");
  ui_find ("Halfway");
  ui_screenshot ("job");
  ui_click ("Cancel");
  g_assert_false (graft_job_check (first->job, NULL));
  graft_window_job_free (first);
  g_assert_null (ui_lookup (NULL, "Counting"));

  GraftWindowJob *second = graft_window_job_new (workspace, "Counting");

  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  gtk_window_close (GTK_WINDOW (workspace));
  UI_WAIT_UNTIL (!graft_job_check (second->job, NULL));
  g_assert_nonnull (workspace);
  graft_window_job_free (second);
  UI_WAIT_UNTIL (workspace == NULL);
}

static void
test_close_in_mid_click (void)
{
  GraftWorkspace *workspace = ui_open_text (TWO_NODES);

  ui_move_to (GTK_WIDGET (graft_workspace_get_canvas (workspace)), 20, 20);
  desktop_xdotool ("mousedown 1");
  ui_settle ();
  ui_close (workspace);
  desktop_xdotool ("mouseup 1");
}

static void
test_close_with_open_menu (void)
{
  GraftWorkspace *workspace = ui_open_text (TWO_NODES);

  ui_click ("Main Menu");

  GtkWidget *menu = gtk_widget_get_ancestor (ui_find ("About Graft"), GTK_TYPE_POPOVER);

  g_object_add_weak_pointer (G_OBJECT (menu), (gpointer *) &menu);
  ui_close (workspace);
  UI_WAIT_UNTIL (menu == NULL);
}

static void
test_menu_item_is_disabled (void)
{
  GraftWorkspace *workspace = ui_open_text (TWO_NODES);

  graft_document_select_node (ui_document (), test_node (ui_model (), "a")->id);
  ui_click ("View");
  g_assert_true (gtk_widget_grab_focus (gtk_widget_get_parent (ui_find ("Trace Upstream"))));
  graft_document_clear_selection (ui_document ());
  ui_key ("Return");
  g_assert_false (ui_shows (NULL, "nodes upstream"));
  ui_key ("Escape");
  g_assert_null (ui_lookup (NULL, "Trace Upstream"));
  ui_close (workspace);
}

void
add_opening_tests (void)
{
  g_test_add_func ("/open/from-welcome", test_open_from_welcome);
  g_test_add_func ("/open/recent", test_recent);
  g_test_add_func ("/open/new-from-welcome", test_new_from_welcome);
  g_test_add_func ("/open/samples", test_samples);
  g_test_add_func ("/open/one-window-per-model", test_one_window_per_model);
  g_test_add_func ("/open/drop", test_drop);
  for (gsize i = 0; i < G_N_ELEMENTS (bad_files); i++)
    g_test_add_data_func (bad_files[i].path, &bad_files[i], test_bad_file);
  g_test_add_func ("/open/new", test_new);
  g_test_add_func ("/window/help", test_help_windows);
  g_test_add_func ("/window/cancel", test_cancel);
  g_test_add_func ("/window/close-in-mid-click", test_close_in_mid_click);
  g_test_add_func ("/window/close-with-open-menu", test_close_with_open_menu);
  g_test_add_func ("/window/menu-item-is-disabled", test_menu_item_is_disabled);
}
