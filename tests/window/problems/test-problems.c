#include "app/canvas/canvas.h"
#include "format/fixtures.h"
#include "window/harness.h"

#define STEM                                                                                                 \
  "input image float32[batch,3,9,9]; init w float32[4,3,3,3]=random; conv = Conv(image, w) pads=[1,1,1,1]; " \
  "act = Relu(conv);"

#define UNVERIFIABLE                                                                                         \
  "opset 11; opset vendor 1; input x float32[2]; a = HardSwish(x); y = vendor:Secret(a); output y "          \
  "float32[2]"

static const char *
selected_name (void)
{
  const GraftNode *node = graft_document_get_selected_node (ui_document ());

  return node != NULL ? node->name : "";
}

static void
test_follow_and_fix (void)
{
  GraftWorkspace *workspace = ui_open_text ("opset 18;" STEM "mean = ReduceMean(act) axes=[2,3] keepdims=0;"
                                            "probs = Softmax(mean); output probs float32[batch,4]");
  graphene_rect_t bounds;

  ui_click ("Wrong attribute");
  g_assert_cmpstr (selected_name (), ==, "mean");
  UI_WAIT_UNTIL (graft_canvas_locate_node (graft_workspace_get_canvas (workspace),
                                           test_node (ui_model (), "mean")->id, &bounds));
  g_assert_true (ui_shows (NULL, "takes “axes” as an input"));
  ui_screenshot ("problems-attribute");

  ui_click ("Move Setting");
  ui_find ("No Problems Found");
  g_assert_cmpuint (test_node (ui_model (), "mean")->n_inputs, ==, 2);
  ui_screenshot ("problems-none");

  ui_key ("ctrl+z");
  ui_find ("Wrong attribute");
  ui_close (workspace);
}

static void
test_conflict_paths (void)
{
  GraftWorkspace *workspace = ui_open_text (
      STEM "pool = MaxPool(act) kernel_shape=[2,2] strides=[2,2];"
           "init scales float32[4]=1,1,2,2; up = Resize(pool, '', scales);"
           "skip = Concat(act, up) axis=1; output skip float32[batch,8,9,9]; spare = Sigmoid(pool)");

  ui_find ("1 error, 1 warning");
  ui_key ("F4");
  g_assert_cmpstr (selected_name (), ==, "skip");
  g_assert_true (ui_shows (NULL, "Axis 2 of “act” is 9"));
  g_assert_true (ui_shows (NULL, "Axis 2 of “up” is 8"));
  ui_screenshot ("problems-conflict");

  ui_click ("MaxPool pool");
  g_assert_cmpstr (graft_document_get_selected_value (ui_document ())->name, ==, "pool");
  ui_key ("F4");
  g_assert_cmpstr (selected_name (), ==, "spare");
  ui_key ("shift+F4");
  g_assert_cmpstr (selected_name (), ==, "skip");
  ui_close (workspace);
}

static void
test_fix_all (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("ir 20;" STEM "init two int64[]=2; y = Mul(act, two); output y float32[batch,5,9,9];"
                    "spare = Sigmoid(act)");

  ui_find ("2 errors, 1 warning");
  ui_screenshot ("problems-several");
  ui_click ("Fix All");
  ui_find ("4 Changes");
  ui_screenshot ("fix-all");
  ui_click ("Apply");
  ui_find ("No Problems Found");
  g_assert_cmpint (ui_model ()->ir_version, ==, 8);
  g_assert_cmpuint (ui_model ()->graph->n_nodes, ==, 3);
  g_assert_cmpuint (graft_history_get_length (graft_document_get_history (ui_document ())), ==, 1);
  ui_close (workspace);
}

static void
test_weights_are_read_after_edits (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[1,2]; init w float32[2,1]=1,2; y = MatMul(x, w); output y float32[1,1]");

  ui_click ("Problems");
  UI_WAIT_UNTIL (ui_shows (NULL, "weights are sound"));
  g_assert_true (graft_workspace_apply (workspace, "set-tensor w float32[2,1]=1,nan"));
  ui_find ("NaN or infinity");
  g_assert_true (ui_shows (NULL, "the first at [1, 0]"));
  ui_close (workspace);
}

static void
test_consent (void)
{
  GraftWorkspace *workspace = ui_open_text (UNVERIFIABLE);

  ui_click ("Operator not in this opset");
  ui_click ("Raise Opset");
  ui_find ("Not verified");
  g_assert_cmpint (graft_graph_get_opset (ui_model ()->graph, ""), ==, 11);
  ui_click ("Apply Unverified");
  UI_WAIT_UNTIL (graft_graph_get_opset (ui_model ()->graph, "") == 14);
  ui_wait_idle (workspace);
  ui_close (workspace);
}

static void
test_locate_data (void)
{
  g_autofree char *path = ui_path ("moved/model.onnx");
  g_autofree char *data = ui_path ("elsewhere/renamed.bin");
  GraftWorkspace *workspace;

  /* y = Neg(w), with w in a file that is not there. */
  test_put_file (path, test_wire ("1:8 8{ 2:17 } 7{ 1{ 1\"w\" 2\"y\" 4\"Neg\" } 12{ 1\"y\" }"
                                  " 5{ 1:1 2:1 8\"w\" 13{ 1\"location\" 2\"w.bin\" } 14:1 } }"));
  test_put_file (data, g_bytes_new (&(float){ 2.5F }, sizeof (float)));
  workspace = ui_open (path);
  ui_click ("Locate File…");
  ui_choose_file (data);
  ui_find ("No Problems Found");
  test_assert_initializer (ui_model (), "w", "float32[1]=2.5");
  ui_close (workspace);
}

static void
test_long_list (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[2]; y = Relu(x); output y float32[2];");
  GraftWorkspace *workspace;

  for (int i = 1; i <= 60; i++)
    g_string_append_printf (text, "spare%d = Neg(x);", i);
  workspace = ui_open_text (text->str);
  ui_click ("Problems");
  ui_find ("60 warnings");
  ui_key ("shift+F4");
  g_assert_cmpstr (selected_name (), ==, "spare60");
  ui_screenshot ("problems-long");
  ui_click ("Fix All 60 Like This");
  ui_find ("No Problems Found");
  g_assert_cmpuint (ui_model ()->graph->n_nodes, ==, 1);
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/problems/follow-and-fix", test_follow_and_fix);
  g_test_add_func ("/problems/conflict-paths", test_conflict_paths);
  g_test_add_func ("/problems/fix-all", test_fix_all);
  g_test_add_func ("/problems/weights-are-read-after-edits", test_weights_are_read_after_edits);
  g_test_add_func ("/problems/consent", test_consent);
  g_test_add_func ("/problems/locate-data", test_locate_data);
  g_test_add_func ("/problems/long-list", test_long_list);
  return ui_run ();
}
