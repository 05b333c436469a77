#include "app/canvas/canvas.h"
#include "app/preview/runner.h"
#include "app/preview/side-by-side.h"
#include "model/io.h"
#include "support/feeds.h"
#include "tensor/numpy/npy.h"
#include "window/preview/steps.h"

static char *
save_model (const char *name, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  char *path = ui_path (name);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
  return path;
}

static void
compare_with (const char *item, const char *text)
{
  g_autofree char *path = save_model ("other.onnx", text);

  ui_click_tool (item);
  ui_choose_file (path);
}

static void
wait_for_inspector (const char *text)
{
  UI_WAIT_UNTIL (ui_shows (ui_find ("inspector_slot"), text));
}

/* Inside */

static void
test_nan_in_third_trip (void)
{
  GraftWorkspace *workspace = ui_open_text (
      "input x float32[2]; init n int64[]=5; init one float32[]=1; last = Loop(n, '', x) body={"
      "input i int64[]; input c bool[]; input v float32[2]; less = Sub(v, one); root = Sqrt(less);"
      "w = Mul(root, root); output c; output w }; y = IsNaN(last); output y");

  fill_input (workspace, "2.25");
  wait_for_text ("The first NaN arises at “root”, from node “root” (Sqrt), in iteration 2.");
  ui_click_node (workspace, "last", GDK_BUTTON_PRIMARY);
  wait_for_inspector ("5 trips");
  ui_screenshot ("blame-loop");
  ui_click ("Show");
  ui_wait_idle (workspace);
  assert_selected_node ("root");
  wait_for_text ("[0] = nan");
  g_assert_cmpstr (gtk_editable_get_text (GTK_EDITABLE (ui_find ("visit_choice"))), ==, "2");
  ui_click_node (workspace, "less", GDK_BUTTON_PRIMARY);
  wait_for_text ("[0] = -0.75");
  ui_choose ("Run Options", "Value Range");
  ui_screenshot ("blame-third-trip");
  ui_fill ("visit_choice", "1");
  wait_for_text ("[0] = 0.25");
  ui_key ("Down");
  wait_for_text ("[0] = 1.25");
  ui_close (workspace);
}

static void
test_steps_through_calls (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("opset local 1; function local:Twice { input a; b = Add(a, a); output b };"
                    "input x float32[2]; first = local:Twice(x); second = local:Twice(first); output second");

  fill_input (workspace, "3");
  select_value (workspace, "b");
  wait_for_text ("In the call “second”");
  wait_for_text ("[0] = 12");
  ui_fill ("visit_choice", "0");
  wait_for_text ("In the call “first”");
  wait_for_text ("[0] = 6");
  ui_close (workspace);
}

static void
test_widens_an_overflow (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float16[2]; init k float16[]=0.125; twice = Add(x, x);"
                    "loud = Add(twice, twice); y = Mul(loud, k); output y float16[2]");

  /* Made-up inputs are too small to overflow. */
  fill_input (workspace, "20000");
  ui_click ("Keep in Float32…");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_click ("Apply");
  press (workspace, "F5");
  select_value (workspace, "y");
  wait_for_text ("[0] = 10000");
  g_assert_null (ui_lookup (NULL, "finding-bar"));
  ui_close (workspace);
}

static void
test_branches (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x int64[1]; init table float32[2]=7,8; init zero int64[1]=0; c = Less(x, zero);"
                    "y = If(c) then_branch={ t = Neg(table); output t } else_branch={ e = Gather(table, x); "
                    "output e }; output y");

  fill_input (workspace, "1");
  ui_click_node (workspace, "y", GDK_BUTTON_PRIMARY);
  wait_for_inspector ("else ran");
  select_value (workspace, "e");
  wait_for_text ("[0] = 8");
  select_value (workspace, "t");
  wait_for_text ("the run did not come here");
  UI_WAIT_UNTIL (ui_shows (NULL, "Did not run"));

  fill_input (workspace, "5");
  assert_selected_node ("e");
  wait_for_text ("int64[1] = 5");
  ui_close (workspace);
}

/* References and other models */

static void
test_fault_from_hooks (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[2,2]; init k float32[]=2; a = Mul(x, k) name=/stem/Mul; b = Relu(a) "
                    "name=/block/act/Relu;"
                    "c = Sub(b, k) name=/block/shift/Add; y = Neg(c) name=/head/Neg; output y");
  g_autoptr (GraftTensor)
      x = test_tensor ("float32[2,2]=1,-2,3,4"),
      stem = test_tensor ("float32[2,2]=2,-4,6,8"), act = test_tensor ("float32[2,2]=2,0,6,8"),
      shift = test_tensor ("float32[2,2]=4,2,8,10"), head = test_tensor ("float32[2,2]=-4,-2,-8,-10");
  g_autofree char *path = ui_path ("hooks.npz");

  g_assert_true (graft_npz_write (path, 5,
                                  (const char *[]){ "x", "stem", "block.act", "block.shift", "head" },
                                  (GraftTensor *[]){ x, stem, act, shift, head }, NULL));
  ui_click_tool ("Compare/With References…");
  ui_choose_file (path);
  wait_for_text ("The output differs");
  wait_for_text ("from node “/block/shift/Add” (Sub), against “block.shift”");
  wait_for_text ("Inputs from the references.");
  assert_selected_node ("/block/shift/Add");
  ui_click ("Values");
  wait_for_text ("block.act");
  ui_screenshot ("blame-hooks");
  ui_close (workspace);
}

#define LAYERS "input x float32[1,64]; init k float32[]=2; a = Mul(x, k);"

static void
test_ruinous_quantizer (void)
{
  GraftWorkspace *workspace = ui_open_text (
      LAYERS
      "init z int8[]=0; init fine float32[]=0.06; init coarse float32[]=4;"
      "qa = QuantizeLinear(a, fine, z); da = DequantizeLinear(qa, fine, z); b = Sin(da);"
      "qb = QuantizeLinear(b, coarse, z); db = DequantizeLinear(qb, coarse, z); y = Add(db, x); output y");

  compare_with ("Compare/With Another Model…", LAYERS "b = Sin(a); y = Add(b, x); output y");
  wait_for_text ("The node that adds the most error is “qb” (QuantizeLinear): it alone leaves 0.0 dB");
  wait_for_text ("The quantiser “qb” swallows its input “b”");
  wait_for_text ("The inputs were random");
  wait_for_text ("+80.0 dB");
  assert_selected_node ("qb");
  g_assert_false (ui_shows (NULL, "Differs"));
  ui_wait_idle (workspace);
  ui_screenshot ("blame-quantizer");
  ui_click_widget (ui_lookup (ui_find ("finding-bar"), "Dequantise"));
  wait_for_text ("The node that adds the most error is “qa”");
  g_assert_null (ui_lookup (NULL, "finding-bar"));
  g_assert_null (graft_graph_find_local (ui_model ()->graph, "qb"));
  ui_click ("dequantize_button");
  wait_for_text ("The output agrees");
  ui_close (workspace);
}

/* Side by side */

static graphene_point_t
locate (GraftCanvas *canvas, GraftDocument *document, const char *name)
{
  graphene_rect_t box;

  g_assert_true (
      graft_canvas_locate_node (canvas, test_node (graft_document_get_model (document), name)->id, &box));
  return GRAPHENE_POINT_INIT (box.origin.x + box.size.width / 2, box.origin.y + box.size.height / 2);
}

static void
test_side_by_side (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[2]; a = Abs(x); b = LeakyRelu(a) alpha=0.5; c = Sin(b);"
                    "fresh = Exp(c); y = Neg(fresh); z = Ceil(x); output y; output z");
  GraftDocument *own = graft_workspace_get_document (workspace), *other;
  GraftCanvas *right = graft_workspace_get_canvas (workspace), *left;
  graphene_point_t before, after, follower;

  compare_with ("Compare/Show Side by Side…",
                "input x float32[2]; a = Abs(x); b = LeakyRelu(a) alpha=0.1; c = Sin(b);"
                "y = Neg(c); gone = Floor(x); z = Ceil(gone); output y; output z");
  UI_WAIT_UNTIL (ui_shows (NULL, "1 added, 1 removed"));
  left = graft_side_by_side_get_canvas (graft_side_by_side_of (workspace));
  other = graft_side_by_side_get_document (graft_side_by_side_of (workspace));
  UI_WAIT_UNTIL (graft_canvas_is_settled (left));
  ui_screenshot ("blame-side-by-side");

  g_autoptr (GString) walk = g_string_new (NULL);

  do
    {
      press (workspace, "F7");
      g_string_append_printf (walk, "[%s|%s]", ui_get_selected_name (other), ui_get_selected_name (own));
    }
  while (
      walk->len < 100
      && !(strstr (walk->str, "[b|b]") && strstr (walk->str, "[|fresh]") && strstr (walk->str, "[gone|]")));
  g_assert_cmpuint (walk->len, <, 100);

  before = locate (left, other, "c");
  ui_click_at (GTK_WIDGET (left), before.x, before.y, 1);
  g_assert_cmpstr (ui_get_selected_name (own), ==, "c");
  follower = locate (right, own, "c");
  ui_drag (GTK_WIDGET (left), 50, 150, 50, 120);
  after = locate (left, other, "c");
  g_assert_cmpfloat (after.y, <, before.y - 10);
  g_assert_cmpfloat_with_epsilon (locate (right, own, "c").y - follower.y, after.y - before.y, 1);
  ui_click ("Zoom Out");
  g_assert_cmpfloat (graft_canvas_get_zoom (right), <, 1);
  g_assert_cmpfloat (graft_canvas_get_zoom (left), ==, graft_canvas_get_zoom (right));

  ui_apply (workspace, "delete fresh");
  UI_WAIT_UNTIL (ui_shows (NULL, "0 added, 1 removed"));
  ui_click ("Close the Other Model");
  g_assert_null (graft_side_by_side_of (workspace));

  ui_click_tool ("Compare/With the Model as Opened");
  ui_click ("Side by Side");
  UI_WAIT_UNTIL (ui_shows (NULL, "0 added, 1 removed"));
  ui_close (workspace);
}

/* Results that mean something */

static void
test_node_table (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[n,4]; init w float32[4,8]=random; init v float32[8,300]=ones; small = "
                    "MatMul(x, w) name=/stem/MatMul;"
                    "r = Relu(small) name=/stem/Relu; y = MatMul(r, v) name=large; output y");
  g_autofree char *path = ui_path ("nodes.csv"), *csv = NULL;
  g_auto (GStrv) lines = NULL;

  ui_click_tool ("Diagnose/Table of Nodes");
  ui_click ("Measure Times");
  UI_WAIT_UNTIL (ui_lookup (NULL, "Measure Times") == NULL);
  ui_click_widget (ui_lookup (ui_find ("node-table"), "large"));
  assert_selected_node ("large");
  wait_for_inspector ("Last Run");
  wait_for_inspector (" ms");
  ui_screenshot ("blame-node-table");

  ui_choose ("rows_choice", "Each Operator");
  ui_click_widget (ui_lookup (ui_find ("node-table"), "Parameters"));
  ui_click ("Export as CSV");
  ui_choose_file (path);
  UI_WAIT_UNTIL (g_file_get_contents (path, &csv, NULL, NULL));
  lines = g_strsplit (csv, "\n", -1);
  test_assert_contains (lines[0], "\"Operator\",\"Nodes\",\"Time (ms)\",\"MACs\"");
  g_assert_true (g_str_has_prefix (lines[1], "\"Relu\",1,"));
  g_assert_true (g_str_has_prefix (lines[2], "\"MatMul\",2,"));
  test_assert_contains (lines[2], ",2432,9728,");

  select_value (workspace, "v");
  wait_for_inspector ("1, 1, 1, 1, 1, 1, 1, 1, …");
  wait_for_inspector ("1 to 1");
  ui_close (workspace);
}

static void
test_labels_and_boxes (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input image float32[1,3,16,16]; init found float32[1,2,6]=1,2,7,14,0.9,0,9,2,15,8,0.4,1;"
                    "pooled = GlobalAveragePool(image); scores = Flatten(pooled); boxes = Identity(found); "
                    "output scores; output boxes");
  g_autofree char *image = write_image (), *three = ui_path ("three.txt"), *two = ui_path ("two.json");

  g_assert_true (g_file_set_contents (three, "ruby\r\nmoss\r\nsky <b>\r\n", -1, NULL));
  g_assert_true (g_file_set_contents (two, "[\"cat\", \"dog\"]", -1, NULL));
  ui_choose ("Run Options", "Inputs…");
  ui_click ("File");
  ui_click ("Choose a File");
  ui_choose_file (image);
  ui_click ("confirm_button");
  wait_for_text ("float32[1, 3]");
  ui_click ("Top Classes");
  ui_click ("Class Names…");
  ui_choose_file (three);
  wait_for_text ("sky <b>");
  ui_click ("Class Names…");
  ui_choose_file (two);
  wait_for_text ("The 2 class names do not fit 3 scores.");

  select_value (workspace, "image");
  ui_find ("photo");
  select_value (workspace, "boxes");
  ui_click ("Image");
  wait_for_text ("dog: 0.40");
  ui_screenshot ("blame-boxes");
  ui_fill ("score_choice", "0.5");
  UI_WAIT_UNTIL (!ui_shows (NULL, "dog: 0.40"));
  wait_for_text ("cat: 0.90");
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/blame/nan-in-third-trip", test_nan_in_third_trip);
  g_test_add_func ("/blame/steps-through-calls", test_steps_through_calls);
  g_test_add_func ("/blame/widens-an-overflow", test_widens_an_overflow);
  g_test_add_func ("/blame/branches", test_branches);
  g_test_add_func ("/blame/fault-from-hooks", test_fault_from_hooks);
  g_test_add_func ("/blame/ruinous-quantizer", test_ruinous_quantizer);
  g_test_add_func ("/blame/side-by-side", test_side_by_side);
  g_test_add_func ("/blame/node-table", test_node_table);
  g_test_add_func ("/blame/labels-and-boxes", test_labels_and_boxes);
  return ui_run ();
}
