#include <glib/gstdio.h>

#include "window/shell/suites.h"

#define REEXPORTED "input x float32[1,4]; a = Tanh(x); y = Neg(a); output y float32[1,4]"

static void
assert_saved_output (const char *path, const char *name)
{
  g_autoptr (GraftModel) saved = graft_model_load (path, NULL, NULL);

  g_assert_nonnull (saved);
  g_assert_cmpstr (graft_graph_get_entry (saved->graph, GRAFT_ROLE_OUTPUT, 0)->value->name, ==, name);
}

static GraftWorkspace *
open_and_edit (const char *path)
{
  GraftWorkspace *workspace = ui_open (path);

  g_assert_true (graft_workspace_apply (workspace, "rename y scores"));
  ui_wait_idle (workspace);
  return workspace;
}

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
overwrite_in_place (const char *path, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GBytes) bytes = graft_model_serialize (model, NULL);
  FILE *file = fopen (path, "wb");

  g_assert_cmpuint (fwrite (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 1, file), ==, 1);
  g_assert_cmpint (fclose (file), ==, 0);
}

static void
test_reload_and_reapply (gconstpointer in_place)
{
  g_autofree char *path = write_model ("exported.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);
  GraftDocument *document = graft_workspace_get_document (workspace);

  if (in_place != NULL)
    overwrite_in_place (path, REEXPORTED "; init unused float32[1]=1");
  else
    g_free (write_model ("exported.onnx", REEXPORTED));
  ui_find ("Another program has changed this file.");

  ui_key ("ctrl+s");
  ui_find ("The File Has Changed");
  ui_screenshot ("file-changed");
  assert_saved_output (path, "y");
  ui_click ("Reload and Reapply All Edits");
  ui_find ("Reloaded, and 1 edit reapplied");
  g_assert_cmpstr (graft_document_get_graph (document)->first_node->op_type, ==, "Tanh");
  g_assert_null (ui_lookup (NULL, "Another program has changed this file."));

  ui_key ("ctrl+s");
  ui_find ("Saved exported.onnx");
  assert_saved_output (path, "scores");
  ui_close (workspace);
}

static void
test_reapply_refused (void)
{
  g_autofree char *path = write_model ("renamed.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);
  GraftDocument *document = graft_workspace_get_document (workspace);

  g_free (write_model ("renamed.onnx", "input x float32[1,4]; other = Abs(x); output other float32[1,4]"));
  ui_click ("Reload");
  ui_click ("Reload and Reapply All Edits");
  ui_find ("The Model Was Not Reloaded");
  ui_click ("OK");
  g_assert_nonnull (graft_graph_find_value (graft_document_get_graph (document), "scores"));

  ui_click ("Reload");
  ui_click ("Reload Without Edits");
  ui_find ("Reloaded");
  g_assert_cmpstr (graft_document_get_graph (document)->first_node->op_type, ==, "Abs");
  g_assert_false (graft_document_is_modified (document));
  ui_close (workspace);
}

void
add_saving_tests (void)
{
  g_test_add_func ("/save/undo-and-save-again", test_save_undo_save);
  g_test_add_func ("/save/as", test_save_as);
  g_test_add_data_func ("/save/close/save", "Save", test_close_question);
  g_test_add_data_func ("/save/close/discard", "Discard", test_close_question);
  g_test_add_func ("/save/errors-warn", test_errors_warn);
  g_test_add_func ("/save/fault", test_save_fault);
  g_test_add_data_func ("/reload/replaced", NULL, test_reload_and_reapply);
  g_test_add_data_func ("/reload/overwritten", "in place", test_reload_and_reapply);
  g_test_add_func ("/reload/refused", test_reapply_refused);
}
