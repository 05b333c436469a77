#include <glib/gstdio.h>

#include "window/shell/suites.h"

static void
test_save_undo_save (void)
{
  g_autofree char *path = write_model ("twice.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "• twice.onnx");
  ui_click ("Save");
  ui_find ("Saved twice.onnx");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "twice.onnx");
  assert_saved_output (path, "scores");

  ui_key ("ctrl+z");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "• twice.onnx");
  ui_key ("ctrl+s");
  ui_wait_idle (workspace);
  assert_saved_output (path, "y");
  g_assert_null (ui_lookup (NULL, "Reload"));

  ui_key ("ctrl+shift+z");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (workspace)), ==, "• twice.onnx");
  ui_close (workspace);
}

static void
test_save_as (void)
{
  g_autofree char *path = write_model ("original.onnx", TWO_NODES);
  g_autofree char *copy = ui_path ("copy.onnx");
  GraftWorkspace *workspace = open_and_edit (path);

  ui_key ("ctrl+shift+s");
  ui_choose_file (copy);
  ui_find ("Saved copy.onnx");
  assert_saved_output (path, "y");
  assert_saved_output (copy, "scores");
  g_assert_cmpstr (graft_document_get_path (graft_workspace_get_document (workspace)), ==, copy);
  ui_close (workspace);
}

static void
test_close_question (gconstpointer answer)
{
  g_autofree char *path = write_model ("closing.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  ui_key ("ctrl+w");
  ui_find ("Save Changes?");
  ui_click ("Cancel");
  g_assert_true (gtk_widget_get_mapped (GTK_WIDGET (workspace)));

  ui_key ("ctrl+q");
  ui_find ("Save Changes?");
  ui_click (answer);
  UI_WAIT_UNTIL (workspace == NULL);
  assert_saved_output (path, g_str_equal (answer, "Save") ? "scores" : "y");
}

static void
test_close_asks_once (void)
{
  g_autofree char *path = write_model ("asked.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  gtk_widget_activate_action (GTK_WIDGET (workspace), "app.quit", NULL);
  gtk_widget_activate_action (GTK_WIDGET (workspace), "app.quit", NULL);
  ui_click ("Cancel");
  g_assert_null (ui_lookup (NULL, "Save Changes?"));
  ui_close (workspace);
}

static void
expect_applied (GraftWorkspace *workspace, gpointer data, const GError *error)
{
  g_assert_no_error ((GError *) error);
}

/* Each line copies the model, so a worker is mostly still at it when the window is told to close. */
static void
test_close_while_editing (void)
{
  g_autoptr (GString) text = g_string_new ("input v0 float32[2];"), lines = g_string_new (NULL);

  for (int i = 1; i <= 2500; i++)
    g_string_append_printf (text, "v%d = Neg(v%d);", i, i - 1);
  for (int i = 1; i <= 100; i++)
    g_string_append_printf (lines, "set-shape v0 %d\n", i);

  GraftWorkspace *workspace = ui_open_text (g_string_append (text, "output v2500")->str);

  graft_workspace_apply (workspace, lines->str, expect_applied, NULL, NULL);
  gtk_window_close (GTK_WINDOW (workspace));
  g_assert_cmpuint (ui_count_edits (), ==, 1);
  ui_find ("Save Changes?");
  ui_click ("Cancel");
  ui_close (workspace);
}

static void
test_close_while_saving (void)
{
  g_autofree char *path = write_model ("hurried.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  gtk_widget_activate_action (GTK_WIDGET (workspace), "win.save", NULL);
  gtk_window_close (GTK_WINDOW (workspace));
  g_assert_null (ui_lookup (NULL, "Save Changes?"));
  UI_WAIT_UNTIL (workspace == NULL);
  assert_saved_output (path, "scores");
}

static void
test_errors_warn (void)
{
  g_autofree char *path = write_model ("faulty.onnx", "input x float32[1,4]; input z float32[1,3];"
                                                      "y = Add(x, z); output y float32[1,4]");
  GraftWorkspace *workspace = open_and_edit (path);

  ui_key ("ctrl+s");
  ui_find ("Save a Model with 1 Error?");
  ui_screenshot ("save-with-errors");
  assert_saved_output (path, "y");
  ui_click ("Save Anyway");
  ui_find ("Saved faulty.onnx");
  assert_saved_output (path, "scores");
  ui_close (workspace);
}

static void
test_save_fault (void)
{
  g_autofree char *folder = ui_path ("vanishing");
  g_autofree char *elsewhere = ui_path ("rescued.onnx");

  g_mkdir (folder, 0700);

  g_autofree char *path = write_model ("vanishing/model.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  g_assert_cmpint (g_remove (path), ==, 0);
  g_assert_cmpint (g_rmdir (folder), ==, 0);
  ui_key ("ctrl+s");
  ui_find ("The Model Was Not Saved");
  ui_screenshot ("save-fault");
  g_assert_true (graft_document_is_modified (graft_workspace_get_document (workspace)));
  ui_click ("Save Elsewhere…");
  ui_choose_file (elsewhere);
  ui_find ("Saved rescued.onnx");
  assert_saved_output (elsewhere, "scores");
  ui_close (workspace);
}

static void
test_output_from_a_branch (void)
{
  g_autofree char *path = write_model (
      "branched.onnx",
      "input x float32[2]; input c bool[]; y = If(c) then_branch={ t = Neg(x); u = Abs(t);"
      "output u float32[2] } else_branch={ e = Exp(x); output e float32[2] }; output y float32[2]");
  GraftWorkspace *workspace = ui_open (path);

  graft_document_select_value (ui_document (), test_value (ui_model (), "t")->id);
  ui_wait_idle (workspace);
  ui_key ("ctrl+shift+m");
  UI_WAIT_UNTIL (graft_graph_count (ui_model ()->graph, GRAFT_ROLE_OUTPUT) == 2);
  ui_wait_idle (workspace);
  ui_screenshot ("output-from-a-branch");
  ui_key ("ctrl+s");
  ui_find ("Saved branched.onnx");
  ui_close (workspace);
}

void
add_saving_tests (void)
{
  g_test_add_func ("/save/undo-and-save-again", test_save_undo_save);
  g_test_add_func ("/save/as", test_save_as);
  g_test_add_data_func ("/save/close/save", "Save", test_close_question);
  g_test_add_data_func ("/save/close/discard", "Discard", test_close_question);
  g_test_add_func ("/save/close/asks-once", test_close_asks_once);
  g_test_add_func ("/save/close/while-saving", test_close_while_saving);
  g_test_add_func ("/save/close-while-editing", test_close_while_editing);
  g_test_add_func ("/save/errors-warn", test_errors_warn);
  g_test_add_func ("/save/output-from-a-branch", test_output_from_a_branch);
  g_test_add_func ("/save/fault", test_save_fault);
}
