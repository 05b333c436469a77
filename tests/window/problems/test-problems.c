#include "app/canvas/canvas.h"
#include "format/fixtures.h"
#include "window/harness.h"

#define STEM                                                                                                 \
  "input image float32[batch,3,9,9]; init w float32[4,3,3,3]=random; conv = Conv(image, w) pads=[1,1,1,1]; " \
  "act = Relu(conv);"

#define UNVERIFIABLE                                                                                         \
  "opset 11; opset vendor 1; input x float32[2]; a = HardSwish(x); y = vendor:Secret(a); output y "          \
  "float32[2]"

static void
test_follow_and_fix (void)
{
  GraftWorkspace *workspace = ui_open_text ("opset 18;" STEM "mean = ReduceMean(act) axes=[2,3] keepdims=0;"
                                            "probs = Softmax(mean); output probs float32[batch,4]");
  graphene_rect_t bounds;

  ui_click ("Wrong attribute");
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "mean");
  UI_WAIT_UNTIL (graft_canvas_locate_node (graft_workspace_get_canvas (workspace),
                                           test_node (ui_model (), "mean")->id, &bounds));
  g_assert_true (ui_shows (NULL, "takes “axes” as an input"));
  ui_screenshot ("problems-attribute");

  ui_click ("Move Setting");
  ui_find ("No Problems Found");
  g_assert_cmpuint (test_node (ui_model (), "mean")->n_inputs, ==, 2);
  ui_screenshot ("problems-none");

  /* The all-clear is for the version that was checked. */
  g_assert_true (graft_document_go_to (ui_document (), 0, NULL));
  g_assert_null (ui_lookup (NULL, "No Problems Found"));
  ui_find ("Wrong attribute");
  ui_close (workspace);
}

static void
test_fix_one_by_one (void)
{
  GraftWorkspace *workspace = ui_open_text (
      "opset 13; input x float32[batch,4]; input w float32[4,4]; init w float32[4,4]=random;"
      "init k int64[]=2; init first int64[1]=0; m = MatMul(x, w); e = Erfc(m); one = Gather(e, first);"
      "y, i = TopK(one, k); output y float32[1,2]; output y float32[1,2]");

  ui_click ("Unknown operator");
  ui_click ("Use Standard Operators");
  ui_find ("1 error, 2 warnings");
  ui_click ("Shapes do not match");
  ui_click ("Reshape Input");
  ui_find ("3 warnings");
  ui_click ("Output listed twice");
  ui_click ("Name the Repeat");
  ui_find ("2 warnings");
  ui_click ("Weights listed as inputs");
  ui_click ("Make Constant");
  ui_find ("1 warning");
  ui_click ("Samples are left out");
  ui_click ("Free the Batch");
  ui_find ("Verified");
  ui_screenshot ("problems-partial-batch");
  ui_click ("Apply");
  ui_find ("No Problems Found");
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
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "skip");
  g_assert_true (ui_shows (NULL, "Axis 2 of “act” is 9"));
  g_assert_true (ui_shows (NULL, "Axis 2 of “up” is 8"));
  ui_screenshot ("problems-conflict");

  ui_click ("MaxPool pool");
  g_assert_cmpstr (graft_document_get_selected_value (ui_document ())->name, ==, "pool");
  ui_key ("F4");
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "spare");
  ui_key ("shift+F4");
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "skip");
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
  ui_apply (workspace, "set-tensor w float32[2,1]=1,nan");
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
  test_put_file (path, test_wire ("1:8 8{ 2:17 } 7{ 1{ 1\"w\" 2\"y\" 4\"Neg\" } 2\"g\""
                                  " 12{ 1\"y\" 2{ 1{ 1:1 2{ 1{ 1:1 } } } } }"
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
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "spare60");
  ui_screenshot ("problems-long");
  ui_click ("Fix All 60 Like This");
  ui_find ("60 Changes");
  ui_click ("Apply");
  ui_find ("No Problems Found");
  g_assert_cmpuint (ui_model ()->graph->n_nodes, ==, 1);
  ui_close (workspace);
}

static void
test_target (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("ir 10; opset 20;" STEM "y = Gelu(act); output y float32[batch,4,9,9]");

  ui_click ("Problems");
  ui_find ("No Problems Found");
  ui_click ("Check Against a Runtime");
  ui_screenshot ("problems-targets");
  ui_click ("TensorRT 8.6");
  ui_find ("2 errors, 1 warning");
  ui_click ("TensorRT 8.6 has no Gelu.");
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "y");
  ui_screenshot ("problems-target");

  ui_click ("retarget");
  ui_find ("Verified");
  ui_screenshot ("problems-retarget");
  ui_click ("Apply");
  ui_find ("1 warning");
  g_assert_true (ui_shows (NULL, "TensorRT itself was not run"));
  g_assert_cmpint (graft_graph_get_opset (ui_model ()->graph, ""), ==, 17);
  ui_click ("Check Against a Runtime");
  ui_click ("No Target");
  ui_find ("No Problems Found");
  ui_close (workspace);
}

/* The stand-in for Python fails on any model that holds a Sigmoid, and gives no outputs otherwise. */
static void
test_tryout (void)
{
  static const char script[] =
      "#!/bin/sh\nprintf 9.9 >\"$5/version\"\nprintf done >\"$5/stage\"\n"
      "if grep -q Sigmoid \"$4\"; then printf load >\"$5/stage\"; echo no kernel >\"$5/message\"; fi\n";
  g_autofree char *python = ui_path ("python");
  g_autofree char *part = ui_path ("part.onnx");
  GraftWorkspace *workspace =
      ui_open_text (STEM "gate = Sigmoid(act); y = Neg(gate); output y float32[batch,4,9,9]");

  g_assert_true (g_file_set_contents_full (python, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
  ui_click ("Problems");
  ui_click ("Check Against a Runtime");
  ui_click ("Try in a Runtime…");
  ui_screenshot ("problems-try");
  ui_fill ("Python, or its virtual environment", python);
  ui_find ("Fails in the runtime");
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, "gate");
  g_assert_true (ui_shows (NULL, "ONNX Runtime 9.9 does not load the model: no kernel"));
  ui_screenshot ("problems-tried");

  ui_click ("Extract the Failing Part…");
  ui_choose_file (part);
  UI_WAIT_UNTIL (ui_shows (NULL, "Saved 1 node"));
  g_assert_true (g_file_test (part, G_FILE_TEST_EXISTS));
  ui_click ("Close");
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/problems/follow-and-fix", test_follow_and_fix);
  g_test_add_func ("/problems/fix-one-by-one", test_fix_one_by_one);
  g_test_add_func ("/problems/conflict-paths", test_conflict_paths);
  g_test_add_func ("/problems/fix-all", test_fix_all);
  g_test_add_func ("/problems/weights-are-read-after-edits", test_weights_are_read_after_edits);
  g_test_add_func ("/problems/consent", test_consent);
  g_test_add_func ("/problems/locate-data", test_locate_data);
  g_test_add_func ("/problems/long-list", test_long_list);
  g_test_add_func ("/problems/target", test_target);
  g_test_add_func ("/problems/tryout", test_tryout);
  return ui_run ();
}
