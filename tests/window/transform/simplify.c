#include "support/model-text.h"
#include "window/harness.h"
#include "window/transform/suites.h"

#define FLATTENING                                                                                           \
  "input x float32[batch,3,height,4]; init zero int64[]=0; init two int64[]=2; init axes int64[1]=0;"        \
  "init rest int64[1]=-1; size = Shape(x); n = Gather(size, zero); h = Gather(size, two);"                   \
  "ns = Unsqueeze(n, axes); hs = Unsqueeze(h, axes); target = Concat(hs, ns, rest) axis=0;"                  \
  "same = Identity(x); a = Relu(same); b = Relu(a); y = Reshape(b, target); output y float32[?,?,?]"

static void
assert_ops (const char *want)
{
  g_autofree char *got = test_list_ops (ui_model ()->graph);

  g_assert_cmpstr (got, ==, want);
}

static void
test_pin_and_simplify (void)
{
  GraftWorkspace *workspace = ui_open_text (FLATTENING);
  g_autofree char *before = test_list_ops (ui_model ()->graph);
  g_autofree char *output = NULL;

  ui_open_transform ("Simplify…");
  ui_fill ("x", "2, 3, 5, 4");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_screenshot ("simplify");
  g_assert_true (ui_shows (ui_find ("table"), "Unsqueeze"));
  ui_click ("same");
  g_assert_cmpstr (graft_document_get_selected_node (ui_document ())->name, ==, "same");
  assert_ops (before);
  ui_click ("Apply");
  assert_ops ("Relu Reshape");
  output = graft_info_to_string (graft_graph_get_entry (ui_model ()->graph, GRAFT_ROLE_OUTPUT, 0)->type);
  g_assert_cmpstr (output, ==, "float32[5, 2, 12]");

  ui_key ("ctrl+z");
  assert_ops (before);
  g_assert_false (graft_document_is_modified (ui_document ()));
  ui_close (workspace);
}

static void
test_bad_shape (void)
{
  GraftWorkspace *workspace = ui_open_text (FLATTENING);

  ui_open_transform ("Simplify…");
  ui_fill ("x", "2, (3");
  ui_find ("Refused");
  g_assert_false (gtk_widget_is_sensitive (ui_find ("apply")));
  ui_key ("Escape");
  UI_WAIT_UNTIL (ui_lookup (NULL, "apply") == NULL);
  g_assert_false (graft_document_is_modified (ui_document ()));
  ui_close (workspace);
}

static void
test_consent_and_undo (void)
{
  GraftWorkspace *workspace = ui_open_text (
      "opset 17; opset vendor 1; input x float32[2]; a = Identity(x); y = vendor:Magic(a); output y");

  ui_open_transform ("Simplify…");
  ui_find ("Not verified");
  ui_screenshot ("simplify-consent");
  g_assert_true (ui_shows (ui_find ("verdict"), "Magic"));
  assert_ops ("Identity Magic");

  ui_click ("Apply Unverified");
  assert_ops ("Magic");
  g_assert_cmpstr (graft_history_get_lines (graft_document_get_history (ui_document ()), 1), ==,
                   "simplify --unverified\n");
  ui_click ("Undo");
  assert_ops ("Identity Magic");
  ui_close (workspace);
}

static void
test_cancel (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[64]; init forever int64[]=1000000000000; a = Identity(x);"
                    "y = Loop(forever, '', a) body={ input i int64[]; input go bool[]; input v float32[64]; "
                    "on = Identity(go); w = Sin(v);"
                    "output on; output w }; output y");

  ui_open_transform ("Simplify…");
  ui_find ("progress");
  ui_screenshot ("simplify-working");
  ui_click ("Close Without Applying");
  assert_ops ("Identity Loop");
  ui_close (workspace);
}

static void
test_change_opset (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("opset 11; input x float32[1,3]; y = Squeeze(x) axes=[0]; output y float32[3]");

  ui_open_transform ("Deploy/Change Opset…");
  ui_click ("Opset");
  ui_click ("13");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_screenshot ("opset");
  ui_click ("Apply");
  g_assert_cmpint (graft_graph_get_opset (ui_model ()->graph, ""), ==, 13);
  g_assert_cmpuint (test_node (ui_model (), "y")->n_inputs, ==, 2);
  ui_close (workspace);
}

static void
test_limit_rank (void)
{
  GraftWorkspace *workspace = ui_open_text (
      "input x float32[2,12]; init split int64[4]=2,2,2,3; init flat int64[2]=2,12; a = Reshape(x, split);"
      "b = Transpose(a) perm=[0,3,1,2]; y = Reshape(b, flat); output y float32[2,12]");

  ui_open_transform ("Deploy/Limit the Number of Axes…");
  ui_click ("Most axes");
  ui_click ("3");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_click ("Apply");
  GRAFT_FOR_EACH_NODE (node, ui_model ()->graph)
    g_assert_cmpint (graft_shapes_get (graft_document_get_shapes (ui_document ()), node->outputs[0])->rank,
                     <=, 3);
  ui_close (workspace);
}

/* The panel has closed expanders, which GTK 4.8 would let the focus into. */
static void
test_tab_through_the_panel (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[2]; a = Identity(x); y = Neg(a); output y");
  int presses = 0;

  ui_open_transform ("Simplify…");
  ui_find ("Verified");
  while (gtk_window_get_focus (GTK_WINDOW (workspace)) != ui_find ("apply") && presses++ < 10)
    ui_key ("Tab");
  ui_key ("space");
  assert_ops ("Neg");
  ui_close (workspace);
}

static void
test_awkward_symbol (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[a,b]; y = Relu(x); output y");

  ui_apply (workspace, "set-dim x 0 'rows\\,padded'");
  ui_open_transform ("Simplify…");
  ui_click ("x");
  ui_key ("End BackSpace");
  ui_type ("4");
  UI_WAIT_UNTIL (gtk_widget_is_sensitive (ui_find ("apply")));
  ui_key ("Return");

  const GraftInfo *type = graft_graph_get_entry (ui_model ()->graph, GRAFT_ROLE_INPUT, 0)->type;

  g_assert_cmpint (type->rank, ==, 2);
  g_assert_cmpstr (graft_dim_get_symbol (type->dims[0]), ==, "rows,padded");
  g_assert_true (graft_dim_is (type->dims[1], 4));
  ui_close (workspace);
}

void
add_simplify_tests (void)
{
  g_test_add_func ("/window/simplify/pin-and-simplify", test_pin_and_simplify);
  g_test_add_func ("/window/simplify/bad-shape", test_bad_shape);
  g_test_add_func ("/window/simplify/consent-and-undo", test_consent_and_undo);
  g_test_add_func ("/window/simplify/cancel", test_cancel);
  g_test_add_func ("/window/simplify/change-opset", test_change_opset);
  g_test_add_func ("/window/simplify/limit-rank", test_limit_rank);
  g_test_add_func ("/window/simplify/tab-through-the-panel", test_tab_through_the_panel);
  g_test_add_func ("/window/simplify/awkward-symbol", test_awkward_symbol);
}
