#include "app/document/document-file.h"
#include "recipe/journal.h"
#include "window/shell/suites.h"

#include <glib/gstdio.h>
#include <utime.h>

#define REEXPORTED "input x float32[1,4]; a = Tanh(x); y = Neg(a); output y float32[1,4]"
/* The weight is large enough to stay on disk. */
#define WEIGHTED(fill)                                                                                       \
  "input x float32[1,400]; init w float32[400]=" fill "; a = Mul(x, w); y = Neg(a); output y float32[1,400]"
#define NOTICE "Another program has changed this file."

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
  ui_find (NOTICE);

  ui_key ("ctrl+s");
  ui_find ("The File Has Changed");
  ui_screenshot ("file-changed");
  assert_saved_output (path, "y");
  ui_click ("Reload and Reapply All Edits");
  ui_find ("Reloaded, and 1 edit reapplied");
  g_assert_cmpstr (graft_document_get_graph (document)->first_node->op_type, ==, "Tanh");
  g_assert_null (ui_lookup (NULL, NOTICE));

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

/* The new file was made from the saved one, so the first edit is in it and would not apply again. */
static void
test_reapply_unsaved (void)
{
  g_autofree char *path = write_model ("derived.onnx", TWO_NODES);
  GraftWorkspace *workspace = open_and_edit (path);

  ui_key ("ctrl+s");
  ui_find ("Saved derived.onnx");
  ui_apply (workspace, "rename scores logits");
  g_free (write_model ("derived.onnx", "input x float32[1,4]; scores = Abs(x); output scores float32[1,4]"));
  ui_click ("Reload");
  ui_click ("Reload and Reapply Unsaved Edits");
  ui_find ("Reloaded, and 1 edit reapplied");
  g_assert_cmpstr (test_value (ui_model (), "logits")->producer->op_type, ==, "Abs");
  g_assert_true (graft_document_is_modified (ui_document ()));
  ui_close (workspace);
}

static void
test_export_recipe (void)
{
  g_autofree char *path = write_model ("with-recipe.onnx", TWO_NODES);
  g_autofree char *recipe_path = ui_path ("kept.recipe");
  g_autofree char *recipe = NULL;
  GraftWorkspace *workspace = open_and_edit (path);

  g_free (write_model ("with-recipe.onnx", REEXPORTED));
  ui_click ("Reload");
  ui_click ("Export Recipe…");
  ui_choose_file (recipe_path);
  UI_WAIT_UNTIL (g_file_get_contents (recipe_path, &recipe, NULL, NULL));
  g_assert_nonnull (strstr (recipe, "rename y scores\n"));
  g_assert_cmpstr (ui_model ()->graph->first_node->op_type, ==, "Relu");
  ui_find (NOTICE);
  ui_close (workspace);
}

static void
test_keep_old_version (void)
{
  g_autofree char *path = write_model ("replaced.onnx", TWO_NODES);
  g_autofree char *copy = ui_path ("old version.onnx");
  GraftWorkspace *workspace = open_and_edit (path);

  g_free (write_model ("replaced.onnx", REEXPORTED));
  ui_click ("Reload");
  ui_click ("Save As…");
  ui_choose_file (copy);
  ui_find ("Saved old version.onnx");
  g_assert_null (ui_lookup (NULL, NOTICE));
  assert_saved_output (path, "y");
  assert_saved_output (copy, "scores");

  g_autoptr (GraftModel) saved = graft_model_load (copy, NULL, NULL);

  g_assert_cmpstr (saved->graph->first_node->op_type, ==, "Relu");
  ui_close (workspace);
}

static GraftWorkspace *
open_and_insert (const char *path)
{
  GraftWorkspace *workspace = ui_open (path);

  ui_apply (workspace, "insert a Abs");
  ui_wait_idle (workspace);
  return workspace;
}

static void
assert_saved_nodes (const char *path, guint n_nodes, const char *weight)
{
  g_autoptr (GraftModel) saved = graft_model_load (path, NULL, NULL);
  g_autoptr (GraftWeight) stored = graft_value_dup_constant (test_value (saved, "w"));
  g_autoptr (GraftTensor) data = graft_weight_load (stored, NULL);

  g_assert_cmpuint (saved->graph->n_nodes, ==, n_nodes);
  test_assert_tensor (data, weight);
}

static void
save_unasked (GraftWorkspace *workspace)
{
  ui_key ("ctrl+s");
  ui_wait_idle (workspace);
  g_assert_null (ui_lookup (NULL, "The File Has Changed"));
  g_assert_null (ui_lookup (NULL, NOTICE));
  g_assert_false (graft_document_is_modified (graft_workspace_get_document (workspace)));
}

static void
test_save_as_then_export (void)
{
  g_autofree char *path = write_model ("source.onnx", WEIGHTED ("ones"));
  g_autofree char *copy = ui_path ("release.onnx");
  GraftWorkspace *workspace = open_and_insert (path);

  ui_key ("ctrl+shift+s");
  ui_choose_file (copy);
  ui_find ("Saved release.onnx");
  overwrite_in_place (path, WEIGHTED ("zeros"));
  save_unasked (workspace);
  assert_saved_nodes (copy, 3, "float32[400]=ones");

  ui_key ("ctrl+z");
  save_unasked (workspace);
  assert_saved_nodes (copy, 2, "float32[400]=ones");
  ui_close (workspace);
}

static void
test_touch (void)
{
  g_autofree char *path = write_model ("touched.onnx", WEIGHTED ("ones"));
  GraftWorkspace *workspace = open_and_insert (path);

  for (int i = 0; i < 2; i++)
    {
      g_assert_no_errno (g_utime (path, &(struct utimbuf){ 1000, 1000 }));
      save_unasked (workspace);
      assert_saved_nodes (path, 3, "float32[400]=ones");
    }
  ui_close (workspace);
}

/* Another window or program opens the saved file, edits it and saves it. */
static void
edit_elsewhere (const char *path, const char *line)
{
  g_autoptr (GraftModel) model = graft_model_load (path, NULL, NULL);
  g_autoptr (GraftStep) step = graft_recipe_apply_text (line, model, NULL, NULL, NULL);

  g_assert_true (graft_model_save (step->model, path, NULL, NULL));
}

static void
test_return_replays_nothing_saved (gconstpointer unsaved)
{
  g_autofree char *path = write_model ("shared.onnx", WEIGHTED ("ones"));
  GraftWorkspace *workspace = open_and_insert (path);

  save_unasked (workspace);
  if (unsaved != NULL)
    ui_apply (workspace, unsaved);
  edit_elsewhere (path, "fill-tensor w zeros");
  ui_find (NOTICE);
  ui_key ("ctrl+s");
  ui_find ("The File Has Changed");
  ui_screenshot ("file-changed-after-save");
  ui_key ("Return");
  ui_find (unsaved != NULL ? "Reloaded, and 1 edit reapplied" : "Reloaded");
  save_unasked (workspace);
  assert_saved_nodes (path, unsaved != NULL ? 4 : 3, "float32[400]=zeros");
  ui_close (workspace);
}

static void
on_saved (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autofree char *report = graft_document_save_finish (GRAFT_DOCUMENT (document), result, NULL);

  g_assert_cmpstr (report, ==, "");
}

static void
test_two_windows (void)
{
  g_autofree char *path = write_model ("common.onnx", WEIGHTED ("ones"));
  g_autofree char *other_path = write_model ("other.onnx", WEIGHTED ("zeros"));
  GraftWorkspace *first = open_and_insert (path), *second = ui_open (other_path);

  graft_document_save_async (graft_workspace_get_document (second), path, NULL, on_saved, NULL);
  UI_WAIT_UNTIL (ui_lookup (GTK_WIDGET (first), NOTICE) != NULL);
  gtk_widget_activate_action (GTK_WIDGET (first), "win.save", NULL);
  ui_click ("Reload and Reapply All Edits");
  ui_find ("Reloaded, and 1 edit reapplied");
  assert_saved_nodes (path, 2, "float32[400]=zeros");

  gtk_widget_activate_action (GTK_WIDGET (first), "win.save", NULL);
  UI_WAIT_UNTIL (ui_lookup (GTK_WIDGET (second), NOTICE) != NULL);
  assert_saved_nodes (path, 3, "float32[400]=zeros");
  ui_close (second);
  ui_close (first);
}

/* The program stopped after it had saved, and before it had removed its journal. */
static void
test_return_restores_nothing_saved (void)
{
  g_autofree char *path = write_model ("crashed-late.onnx", WEIGHTED ("ones"));
  g_autofree char *folder = graft_journal_dup_default_folder ();
  g_autoptr (GraftModel) model = graft_model_load (path, NULL, NULL);
  g_autoptr (GraftHistory) history =
      graft_history_new_replayed (model, NULL, (const char *[]){ "insert a Abs", NULL }, NULL, NULL);
  GraftJournal *journal = graft_journal_new (folder);
  g_autoptr (GPtrArray) left = NULL;
  GraftWorkspace *workspace;

  graft_journal_record (journal, history, path);
  graft_journal_free (journal);
  edit_elsewhere (path, "insert a Abs");
  workspace = ui_open (path);
  ui_find ("Restore Unsaved Edits?");
  ui_screenshot ("recovery-outdated");
  ui_key ("Return");
  UI_WAIT_UNTIL (ui_lookup (NULL, "Restore Unsaved Edits?") == NULL);
  ui_wait_idle (workspace);
  g_assert_cmpuint (ui_model ()->graph->n_nodes, ==, 3);
  left = graft_journal_list_abandoned (folder);
  g_assert_cmpuint (left->len, ==, 1);
  graft_journal_discard (left->pdata[0]);
  ui_close (workspace);
}

static void
test_save_as_with_data_file (void)
{
  g_autoptr (GraftModel) model = test_model (WEIGHTED ("ones"));
  g_autofree char *path = ui_path ("export.onnx"), *data = ui_path ("export.onnx.data");
  g_autofree char *copy = ui_path ("final.onnx");
  GraftWorkspace *workspace;

  g_assert_true (
      graft_model_save_with (model, path, &(GraftSaveOptions){ .largest_file = 1000 }, NULL, NULL));
  workspace = open_and_insert (path);
  ui_key ("ctrl+shift+s");
  ui_choose_file (copy);
  ui_find ("Saved final.onnx. The weights are in “final.onnx.data”.");
  ui_screenshot ("saved-with-data");
  g_assert_no_errno (truncate (data, 0));
  ui_apply (workspace, "insert y Relu");
  save_unasked (workspace);
  assert_saved_nodes (copy, 4, "float32[400]=ones");
  ui_close (workspace);
}

void
add_reloading_tests (void)
{
  g_test_add_data_func ("/reload/replaced", NULL, test_reload_and_reapply);
  g_test_add_data_func ("/reload/overwritten", "in place", test_reload_and_reapply);
  g_test_add_func ("/reload/refused", test_reapply_refused);
  g_test_add_func ("/reload/reapply-unsaved", test_reapply_unsaved);
  g_test_add_func ("/reload/export-recipe", test_export_recipe);
  g_test_add_func ("/reload/keep-old-version", test_keep_old_version);
  g_test_add_func ("/reload/save-as-then-export", test_save_as_then_export);
  g_test_add_func ("/reload/two-windows", test_two_windows);
  g_test_add_func ("/reload/save-as-with-data-file", test_save_as_with_data_file);
  g_test_add_func ("/reload/return/after-a-crash", test_return_restores_nothing_saved);
  g_test_add_func ("/reload/touch", test_touch);
  g_test_add_data_func ("/reload/return/all-saved", NULL, test_return_replays_nothing_saved);
  g_test_add_data_func ("/reload/return/some-unsaved", "insert y Relu", test_return_replays_nothing_saved);
}
