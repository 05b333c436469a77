/* Building a model from parts in the window, with real pointer and key events. */
#include "app/canvas/canvas.h"
#include "model/io.h"
#include "recipe/support.h"
#include "support/feeds.h"
#include "window/harness.h"

#define CLASSIFIER                                                                                           \
  "input image float32[batch,3,8,8]; init w float32[4,3,3,3]=random; init v float32[5,4]=random;"            \
  "init two float32[]=2; conv = Conv(image, w); act = Relu(conv); squares = Pow(act, two);"                  \
  "mean = ReduceMean(squares) axes=[2,3] keepdims=0; logits = Gemm(mean, v) transB=1;"                       \
  "output logits float32[batch,5]"
#define CHAIN                                                                                                \
  "input x float32[1,2,8]; p1 = MaxPool(x) kernel_shape=[2]; p2 = MaxPool(p1) kernel_shape=[3]; y = "        \
  "Relu(p2); output y"

static void
await_model (GraftWorkspace *workspace, guint steps, const char *part)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autofree char *dump = NULL;

  UI_WAIT_UNTIL (graft_history_get_position (graft_document_get_history (document)) == steps
                 && !graft_document_is_busy (document));
  dump = dump_model (graft_document_get_model (document));
  test_assert_contains (dump, part);
  ui_wait_idle (workspace);
}

static void
select_both (GraftWorkspace *workspace, const char *first, const char *second)
{
  ui_click_node (workspace, first, 1);
  ui_hold ("ctrl", TRUE);
  ui_click_node (workspace, second, 1);
  ui_hold ("ctrl", FALSE);
}

static void
apply_once_shown (const char *text, const char *screenshot)
{
  UI_WAIT_UNTIL (ui_shows (NULL, text) && ui_shows (NULL, "Verified")
                 && gtk_widget_is_sensitive (ui_find ("apply")));
  ui_screenshot (screenshot);
  ui_click ("Apply");
}

static void
test_precision (void)
{
  GraftWorkspace *workspace = ui_open_text (CLASSIFIER);

  ui_open_transform ("Deploy/Change Precision…");
  UI_WAIT_UNTIL (ui_shows (NULL, "a sum of squares"));
  ui_fill ("Nodes to keep in float32", "conv");
  apply_once_shown ("the line keeps it", "precision");
  await_model (workspace, 1, "init w:float32[4,3,3,3]; init v:float16[5,4]");
  ui_close (workspace);
}

static void
test_merge (void)
{
  g_autoptr (GraftModel) head = load_text (
      "input scores float32[n,5]; input bias float32[n,5]; y = Add(scores, bias); output y float32[n,5]");
  g_autofree char *path = ui_path ("head.onnx");
  GraftWorkspace *workspace = ui_open_text (CLASSIFIER);

  g_assert_true (graft_model_save (head, path, NULL, NULL));
  ui_open_transform ("Add or Extract/Merge with a Model…");
  ui_click ("Choose a file: Second model");
  ui_choose_file (path);
  ui_find ("For its input “bias”, float32[n, 5]");
  g_assert_true (ui_shows (NULL, "logits: float32[batch, 5]"));
  apply_once_shown ("run in turn", "merge");
  await_model (workspace, 1, "y=Add(logits,bias); out y:float32[batch,5]");
  ui_key ("ctrl+z");
  await_model (workspace, 0, "out logits");
  ui_close (workspace);
}

static void
test_before_and_after (void)
{
  GraftWorkspace *workspace = ui_open_text (CLASSIFIER);

  ui_open_transform ("Add or Extract/Add Preprocessing…");
  ui_choose ("Channel order", "BGR");
  apply_once_shown ("with blue first", "preprocess");
  await_model (workspace, 1, "in image:uint8[batch,8,8,3]");

  ui_open_transform ("Add or Extract/Add Postprocessing…");
  ui_choose ("Step", "Top k");
  ui_fill ("How many", "2");
  apply_once_shown ("TopK", "postprocess");
  await_model (workspace, 2, "out logits:float32[batch,2]; out logits_indices:int64[batch,2]");
  ui_close (workspace);
}

static void
test_paste_between_windows (void)
{
  GraftWorkspace *source = ui_open_text (CLASSIFIER), *target;

  select_both (source, "conv", "act");
  ui_key ("ctrl+c");
  ui_find ("Copied 2 nodes");
  target = ui_open_text ("input x float32[1,3,6,6]; a = Neg(x); y = Tanh(a); output y float32[1,3,6,6]");
  ui_close (source);

  ui_click_node (target, "a", 1);
  ui_key ("ctrl+v");
  await_model (target, 1,
               "init w:float32[4,3,3,3]; a=Neg(x); conv=Conv(a,w); act=Relu(conv); y=Tanh(act); out "
               "y:float32[1,4,4,4]");
  ui_screenshot ("pasted");

  ui_click_node (target, "act", 1);
  ui_key ("ctrl+x");
  await_model (target, 2, "y=Tanh(conv)");
  ui_click_node (target, "a", 3);
  ui_screenshot ("paste-menu");
  ui_click ("Paste After");
  await_model (target, 3, "act=Relu(a); conv=Conv(act,w)");
  ui_key ("ctrl+z ctrl+z ctrl+z");
  await_model (target, 0, "y=Tanh(a)");
  ui_close (target);
}

static void
test_add_to_nothing (void)
{
  GraftWorkspace *workspace = ui_open_text ("opset 17");

  ui_click_tool ("Add or Extract/Add Node…");
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[batch, 3, 224, 224]"));
  ui_screenshot ("add-to-nothing");
  ui_click ("X");
  ui_key ("ctrl+a");
  ui_type ("float32[1,5,9]");
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[1, 5, 9]"));
  ui_key ("Return");
  await_model (workspace, 1, "in input:float32[1,5,9]; init Conv.W:float32[5,5,3]");
  ui_close (workspace);
}

static void
test_pick_a_value (void)
{
  GraftWorkspace *workspace = ui_open_text (CLASSIFIER);

  ui_click_tool ("Add or Extract/Add Node…");
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[batch, 4, 6, 6]"));
  ui_click ("Choose a Value for X");
  ui_find ("Search the values that fit");
  g_assert_false (ui_shows (ui_find ("offers"), "logits"));
  ui_screenshot ("pick-a-value");
  ui_click_widget (ui_lookup (ui_find ("offers"), "image"));
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[batch, 3, 8, 8]"));
  ui_key ("Return");
  await_model (workspace, 1, "=Conv(image,Conv.W,Conv.B)");

  graft_document_select_edge (ui_document (), test_node (ui_model (), "squares")->id, 0);
  g_action_group_activate_action (G_ACTION_GROUP (workspace), "connect-input", NULL);
  g_assert_false (ui_shows (ui_find ("offers"), "mean"));
  ui_type ("con");
  ui_type ("v");
  ui_key ("Tab Return");
  await_model (workspace, 2, "squares=Pow(conv,two)");
  ui_close (workspace);
}

static void
test_complete_a_line (void)
{
  GraftWorkspace *workspace = ui_open_text (CLASSIFIER);

  ui_key ("ctrl+k");
  ui_find ("offers");
  ui_screenshot ("line-empty");
  ui_type ("ins");
  ui_key ("Tab");
  UI_WAIT_UNTIL (ui_shows (NULL, "insert VALUE OP"));
  ui_screenshot ("line-values");
  ui_type ("logi");
  ui_key ("Tab");
  ui_type ("mu");
  ui_key ("Down Return");
  g_assert_cmpstr (gtk_editable_get_text (GTK_EDITABLE (ui_find ("Line"))), ==, "insert logits Mul ");
  ui_type ("float32[]=3 --n");
  ui_key ("Tab");
  ui_type ("triple");
  ui_key ("Return");
  await_model (workspace, 1, "logits=Mul(logits_output_0,triple.B)");
  ui_close (workspace);
}

static void
test_several_nodes (void)
{
  GraftWorkspace *workspace = ui_open_text (CHAIN);

  select_both (workspace, "p1", "p2");
  ui_click_node (workspace, "p1", 3);
  ui_screenshot ("several-menu");
  ui_key ("Escape ctrl+shift+h");
  ui_find ("Search operators");
  ui_type ("averagep");
  ui_screenshot ("replace-several");
  ui_fill ("count_include_pad", "1");
  await_model (workspace, 1,
               "p1=AveragePool(x) count_include_pad=1 kernel_shape=2; p2=AveragePool(p1) count_include_pad=1 "
               "kernel_shape=3");

  g_action_group_activate_action (G_ACTION_GROUP (workspace), "set-attribute", NULL);
  ui_find ("offers");
  ui_type ("cei");
  ui_screenshot ("set-attribute");
  ui_key ("Down Return Tab");
  ui_type ("1");
  ui_key ("Return");
  await_model (
      workspace, 2,
      "kernel_shape=2 ceil_mode=1; p2=AveragePool(p1) count_include_pad=1 kernel_shape=3 ceil_mode=1");

  ui_key ("F2");
  ui_find ("Find");
  ui_type ("^p");
  ui_key ("Tab");
  ui_type ("pool");
  UI_WAIT_UNTIL (ui_shows (NULL, "2 names change") && ui_shows (NULL, "pool2"));
  ui_screenshot ("rename");
  ui_key ("Return");
  await_model (workspace, 3, "p1=");
  g_assert_cmpstr (test_node (ui_model (), "pool1")->op_type, ==, "AveragePool");
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/finishing/precision", test_precision);
  g_test_add_func ("/finishing/merge", test_merge);
  g_test_add_func ("/finishing/before-and-after", test_before_and_after);
  g_test_add_func ("/finishing/paste-between-windows", test_paste_between_windows);
  g_test_add_func ("/finishing/add-to-nothing", test_add_to_nothing);
  g_test_add_func ("/finishing/pick-a-value", test_pick_a_value);
  g_test_add_func ("/finishing/complete-a-line", test_complete_a_line);
  g_test_add_func ("/finishing/several-nodes", test_several_nodes);
  return ui_run ();
}
