#include "window/shell/suites.h"

char *
write_model (const char *name, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GBytes) bytes = graft_model_serialize (model, NULL);
  char *path = ui_path (name);

  g_assert_true (g_file_set_contents (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL));
  return path;
}

void
assert_saved_output (const char *path, const char *name)
{
  g_autoptr (GraftModel) saved = graft_model_load (path, NULL, NULL);

  g_assert_nonnull (saved);
  g_assert_cmpstr (graft_graph_get_entry (saved->graph, GRAFT_ROLE_OUTPUT, 0)->value->name, ==, name);
}

GraftWorkspace *
open_and_edit (const char *path)
{
  GraftWorkspace *workspace = ui_open (path);

  ui_apply (workspace, "rename y scores");
  ui_wait_idle (workspace);
  return workspace;
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  add_opening_tests ();
  add_saving_tests ();
  add_reloading_tests ();
  add_document_tests ();
  add_image_input_tests ();
  return ui_run ();
}
