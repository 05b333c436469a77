#include "app/canvas/canvas.h"
#include "support/model-text.h"
#include "window/harness.h"

#define BLOCKS                                                                                               \
  "input x float32[batch,?]; a = Relu(x) name=/encoder/Relu; b = Tanh(a) name=/encoder/Tanh;"                \
  "c = Exp(b) name=/encoder/Exp; d = Sin(c) name=/encoder/Sin; e = Relu(d) name=/head/Relu;"                 \
  "f = Abs(e) name=/head/Abs; g = Cos(f) name=/head/Cos; y = Neg(g) name=/head/Neg; output y"

#define NESTED                                                                                               \
  "opset local 1; input x float32[2]; input flag bool[];"                                                    \
  "function local:Twice { input p; q = Add(p, p); output q };"                                               \
  "r = If(flag) then_branch={ t = Neg(x); output t } else_branch={ e = Abs(x); output e } name=choice;"      \
  "y = local:Twice(r) name=call; output y float32[2]"

static GraftWorkspace *workspace;

static gboolean
is_selected (const char *node)
{
  return graft_document_get_selected_node (ui_document ()) == test_node (ui_model (), node);
}

static gboolean
shows_graph_of (const char *node)
{
  ui_wait_idle (workspace);
  return graft_document_get_graph (ui_document ()) == test_node (ui_model (), node)->graph;
}

static void
assert_output_edge (const char *want)
{
  ui_wait_idle (workspace);

  g_autofree char *got =
      graft_canvas_dup_edge_label (graft_workspace_get_canvas (workspace), test_value (ui_model (), "y")->id);

  g_assert_cmpstr (got, ==, want);
}

static void
test_search (void)
{
  workspace = ui_open_text (BLOCKS);
  ui_key ("ctrl+f");
  ui_type ("relu");
  ui_find ("2 matches");
  ui_key ("Return");
  g_assert_true (is_selected ("/encoder/Relu"));
  ui_key ("Down");
  g_assert_true (is_selected ("/head/Relu"));

  ui_apply (workspace, "replace /encoder/Relu Sigmoid x\nrename-node /encoder/Relu gate");
  ui_find ("1 match");
  ui_type (" nowhere");
  UI_WAIT_UNTIL (ui_shows (NULL, "Nothing matches"));
  ui_key ("Escape");
  ui_find ("Graph Outline");

  ui_click ("Back to the Model");
  ui_click ("Tanh, 1");
  ui_click ("Tanh, /encoder/Tanh, batch×x_dim1");
  g_assert_true (is_selected ("/encoder/Tanh"));
  ui_close (workspace);
}

static void
test_outline_by_keys (void)
{
  workspace = ui_open_text (BLOCKS);
  ui_click ("x, Input, batch×x_dim1");
  g_assert_true (graft_document_get_selected_value (ui_document ()) == test_value (ui_model (), "x"));
  ui_key ("Down");
  g_assert_cmpstr (graft_canvas_get_selected_group (graft_workspace_get_canvas (workspace))->name, ==,
                   "encoder");
  ui_key ("Down Down");
  g_assert_true (is_selected ("/encoder/Tanh"));

  ui_key ("Left Left");
  ui_find ("encoder, Closed group, 4 nodes");
  ui_key ("Down Down");
  g_assert_true (is_selected ("/head/Relu"));

  graft_document_select_node (ui_document (), test_node (ui_model (), "/encoder/Exp")->id);
  g_assert_true (gtk_widget_get_state_flags (ui_find ("Exp, /encoder/Exp, batch×x_dim1"))
                 & GTK_STATE_FLAG_SELECTED);
  ui_close (workspace);
}

static void
test_bodies (void)
{
  workspace = ui_open_text (NESTED);
  ui_click ("If, choice, 2");
  ui_key ("Return");
  g_assert_true (shows_graph_of ("t"));
  g_assert_true (ui_shows (ui_find ("breadcrumb"), "choice: then_branch"));
  g_assert_nonnull (ui_lookup (ui_find ("inspector"), "x, float32[2]"));
  ui_screenshot ("body");

  ui_click ("Main Graph");
  g_assert_true (is_selected ("choice"));
  ui_click ("Twice, call, 2");
  ui_click ("Open Function");
  g_assert_true (shows_graph_of ("q"));
  ui_key ("alt+Up");
  g_assert_true (shows_graph_of ("call"));
  ui_close (workspace);
}

static void
test_then_branch_first (void)
{
  workspace = ui_open_text (
      "input x float32[2]; input flag bool[]; r = If(flag) else_branch={ e = Abs(x); output e } "
      "then_branch={ t = Neg(x); output t } name=choice; output r float32[2]");
  ui_click ("If, choice, 2");
  ui_key ("Return");
  g_assert_true (shows_graph_of ("t"));
  ui_close (workspace);
}

static void
test_value_listed_twice (void)
{
  workspace = ui_open_text ("input x float32[2]; y = Neg(x); output x float32[2]; output y float32[2]");
  ui_click ("Neg, y, 2");
  ui_key ("Down");
  ui_wait_idle (workspace);
  g_assert_false (gtk_widget_get_state_flags (ui_find ("x, Input, 2")) & GTK_STATE_FLAG_SELECTED);
  ui_key ("Down");
  g_assert_true (graft_document_get_selected_value (ui_document ()) == test_value (ui_model (), "y"));
  ui_close (workspace);
}

static void
test_back_and_forward (void)
{
  workspace = ui_open_text (NESTED);
  g_assert_false (gtk_widget_is_sensitive (ui_find ("Back")));
  ui_click ("Twice, call, 2");
  ui_click ("If, choice, 2");
  ui_key ("Return");
  g_assert_true (shows_graph_of ("t"));

  ui_click ("Back");
  g_assert_true (shows_graph_of ("choice") && is_selected ("choice"));
  ui_key ("alt+Left");
  g_assert_true (is_selected ("call"));
  ui_key ("alt+Right alt+Right");
  g_assert_true (shows_graph_of ("t"));
  g_assert_false (gtk_widget_is_sensitive (ui_find ("Forward")));
  ui_close (workspace);
}

static void
test_preview_sizes (void)
{
  workspace = ui_open_text (BLOCKS);
  ui_click ("Preview Sizes");
  ui_type ("4\t32");
  ui_key ("Return");
  assert_output_edge ("4×32");
  ui_find ("batch = 4, x_dim1 = 32");
  g_assert_false (graft_document_is_modified (ui_document ()));

  ui_key ("ctrl+d");
  ui_type ("-2");
  ui_screenshot ("preview-sizes");
  g_assert_true (gtk_widget_has_css_class (ui_find ("batch"), "error"));
  ui_key ("Escape");
  assert_output_edge ("batch×32");
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/navigation/search", test_search);
  g_test_add_func ("/navigation/outline-by-keys", test_outline_by_keys);
  g_test_add_func ("/navigation/bodies", test_bodies);
  g_test_add_func ("/navigation/then-branch-first", test_then_branch_first);
  g_test_add_func ("/navigation/value-listed-twice", test_value_listed_twice);
  g_test_add_func ("/navigation/back-and-forward", test_back_and_forward);
  g_test_add_func ("/navigation/preview-sizes", test_preview_sizes);
  return ui_run ();
}
