#include "app/canvas/canvas-private.h"
#include "support/model-text.h"
#include "window/harness.h"

#include <math.h>

#define SMALL                                                                                                \
  "input x float32[batch,8]; init w float32[8,4]=random; a = MatMul(x, w); b = Relu(a); c = Neg(a)\n"        \
  "s = Shape(b); r = Reshape(b, s); y = Add(r, c); output y"

typedef struct
{
  GraftWorkspace *workspace;
  GraftDocument *document;
  GraftCanvas *canvas;
  GtkWidget *widget;
} Shown;

static void
settle (Shown *shown)
{
  ui_settle ();
  UI_WAIT_UNTIL (graft_canvas_is_settled (shown->canvas));
  ui_settle ();
}

static Shown
show (const char *text)
{
  GraftWorkspace *workspace = ui_open_text (text);
  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);
  Shown shown = { workspace, graft_workspace_get_document (workspace), canvas, GTK_WIDGET (canvas) };

  settle (&shown);
  return shown;
}

/* Blocks of five nodes: `/block.N/` with the values vN_0 to vN_4. */
static Shown
show_blocks (int n_blocks)
{
  g_autoptr (GString) text = g_string_new ("input x float32[batch,8]; v-1_4 = Abs(x) name=/start\n");

  for (int block = 0; block < n_blocks; block++)
    for (int i = 0; i < 5; i++)
      g_string_append_printf (text, "v%d_%d = Relu(v%d_%d) name=/block.%d/n%d\n", block, i, block - (i == 0),
                              (i + 4) % 5, block, i);
  g_string_append_printf (text, "output v%d_4", n_blocks - 1);
  g_string_replace (text, "v-1_4", "start", 0);
  return show (text->str);
}

static GraftId
node_id (Shown *shown, const char *name)
{
  return test_node (graft_document_get_model (shown->document), name)->id;
}

static GraftId
value_id (Shown *shown, const char *name)
{
  return test_value (graft_document_get_model (shown->document), name)->id;
}

static graphene_point_t
middle (graphene_rect_t bounds)
{
  graphene_point_t point;

  graphene_rect_get_center (&bounds, &point);
  return point;
}

static graphene_point_t
node_at (Shown *shown, const char *name)
{
  graphene_rect_t bounds;

  g_assert_true (graft_canvas_locate_node (shown->canvas, node_id (shown, name), &bounds));
  return middle (bounds);
}

static void
click (Shown *shown, graphene_point_t point)
{
  ui_click_at (shown->widget, point.x, point.y, 1);
  settle (shown);
}

static void
press (Shown *shown, const char *keys)
{
  ui_key (keys);
  settle (shown);
}

static const char *
selected_node (Shown *shown)
{
  const GraftNode *node = graft_document_get_selected_node (shown->document);

  return node != NULL ? node->name : NULL;
}

static guint
count_selected (Shown *shown)
{
  guint count;

  graft_document_get_selected_nodes (shown->document, &count);
  return count;
}

static void
assert_in_sight (Shown *shown, const char *name)
{
  graphene_point_t at = node_at (shown, name);

  g_assert_true (gtk_widget_contains (shown->widget, at.x, at.y));
}

static void
test_selecting (void)
{
  Shown shown = show (SMALL);
  graphene_point_t first = node_at (&shown, "a"), last = node_at (&shown, "y");
  graphene_rect_t bounds;

  click (&shown, first);
  g_assert_cmpstr (selected_node (&shown), ==, "a");
  ui_hold ("shift", TRUE);
  click (&shown, last);
  ui_hold ("shift", FALSE);
  g_assert_cmpuint (count_selected (&shown), ==, 2);
  ui_screenshot ("canvas-selection");

  g_assert_true (graft_canvas_locate_edge (shown.canvas, value_id (&shown, "b"), &bounds));
  click (&shown, middle (bounds));
  g_assert_cmpstr (graft_document_get_selected_value (shown.document)->name, ==, "b");
  g_assert_true (graft_canvas_locate_value (shown.canvas, value_id (&shown, "w"), &bounds));
  click (&shown, middle (bounds));
  g_assert_cmpstr (graft_document_get_selected_value (shown.document)->name, ==, "w");
  click (&shown, GRAPHENE_POINT_INIT (30, 30));
  g_assert_null (graft_document_get_selected_value (shown.document));

  ui_hold ("shift", TRUE);
  ui_drag (shown.widget, 30, first.y, gtk_widget_get_width (shown.widget) - 30, node_at (&shown, "b").y);
  ui_hold ("shift", FALSE);
  g_assert_cmpuint (count_selected (&shown), ==, 3);
  ui_close (shown.workspace);
}

static void
test_pan_and_zoom (void)
{
  Shown shown = show (SMALL);
  graphene_point_t before = node_at (&shown, "b"), after;

  ui_drag (shown.widget, 20, 20, 70, 50);
  after = node_at (&shown, "b");
  g_assert_cmpfloat_with_epsilon (after.x - before.x, 50, 1);
  g_assert_cmpfloat_with_epsilon (after.y - before.y, 30, 1);

  ui_click_at (shown.widget, 20, 20, 5);
  before = node_at (&shown, "b");
  g_assert_cmpfloat (before.y, <, after.y - 20);

  ui_hold ("ctrl", TRUE);
  ui_click_at (shown.widget, before.x, before.y, 4);
  ui_hold ("ctrl", FALSE);
  after = node_at (&shown, "b");
  g_assert_cmpfloat_with_epsilon (graft_canvas_get_zoom (shown.canvas), 1.2, 0.001);
  g_assert_true (graphene_point_near (&before, &after, 1));

  ui_click ("Natural Size");
  ui_click ("Zoom Out");
  g_assert_true (ui_shows (shown.widget, "80%"));
  ui_close (shown.workspace);
}

static void
test_edit_keeps_the_view (void)
{
  Shown shown = show (SMALL);
  graphene_point_t before = node_at (&shown, "r"), after;
  g_autofree char *label = NULL;

  click (&shown, before);
  ui_apply (shown.workspace, "insert a Tanh\nset-dim x 0 4");
  settle (&shown);
  after = node_at (&shown, "r");
  label = graft_canvas_dup_edge_label (shown.canvas, value_id (&shown, "y"));
  g_assert_true (graphene_point_near (&before, &after, 1));
  g_assert_cmpstr (label, ==, "4×4");
  ui_close (shown.workspace);
}

static void
test_keys (void)
{
  Shown shown = show (SMALL);
  graphene_rect_t bounds;

  click (&shown, node_at (&shown, "a"));
  press (&shown, "Down");
  g_assert_cmpstr (selected_node (&shown), ==, "b");
  press (&shown, "Right");
  g_assert_cmpstr (selected_node (&shown), ==, "c");
  press (&shown, "ctrl+Down");
  g_assert_true (ui_shows (shown.widget, "1 node downstream"));
  ui_screenshot ("canvas-trace");
  press (&shown, "Escape");
  g_assert_false (ui_shows (shown.widget, "downstream"));
  press (&shown, "End");
  g_assert_cmpstr (graft_document_get_selected_value (shown.document)->name, ==, "y");

  g_assert_false (graft_canvas_locate_node (shown.canvas, node_id (&shown, "s"), &bounds));
  graft_canvas_reveal_node (shown.canvas, node_id (&shown, "s"));
  settle (&shown);
  assert_in_sight (&shown, "s");
  ui_close (shown.workspace);
}

static void
test_groups (void)
{
  Shown shown = show_blocks (90);
  graphene_rect_t bounds;
  GraftCanvasView view;
  graphene_point_t before, after;

  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 4);
  g_assert_true (graft_canvas_locate_group (shown.canvas, "series:/block.0", &bounds));
  ui_double_click_at (shown.widget, middle (bounds).x, middle (bounds).y);
  settle (&shown);
  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 93);

  g_assert_true (graft_canvas_locate_group (shown.canvas, "/block.1", &bounds));
  click (&shown, GRAPHENE_POINT_INIT (bounds.origin.x + 10, middle (bounds).y));
  assert_in_sight (&shown, "/block.1/n0");
  g_assert_true (graft_canvas_locate_group (shown.canvas, "/block.1", &bounds));
  click (&shown, GRAPHENE_POINT_INIT (bounds.origin.x + 40, middle (bounds).y));
  g_assert_cmpstr (graft_canvas_get_selected_group (shown.canvas)->name, ==, "block.1");
  g_assert_cmpuint (count_selected (&shown), ==, 5);
  ui_screenshot ("canvas-groups");

  view = graft_canvas_get_view (shown.canvas);
  before = node_at (&shown, "/block.1/n0");
  graft_canvas_reveal_node (shown.canvas, node_id (&shown, "/block.70/n3"));
  settle (&shown);
  assert_in_sight (&shown, "/block.70/n3");
  graft_canvas_set_view (shown.canvas, &view);
  after = node_at (&shown, "/block.1/n0");
  g_assert_true (graphene_point_near (&before, &after, 1));

  press (&shown, "ctrl+bracketright");
  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 453);
  press (&shown, "ctrl+bracketleft");
  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 4);
  ui_close (shown.workspace);
}

static void
test_minimap (void)
{
  Shown shown = show_blocks (20);
  GtkWidget *minimap = ui_find ("minimap");

  assert_in_sight (&shown, "/start");
  ui_drag (minimap, 58, 8, 58, 196);
  assert_in_sight (&shown, "/block.19/n4");
  ui_click ("Fit to Window");
  assert_in_sight (&shown, "/start");
  assert_in_sight (&shown, "/block.19/n4");
  g_assert_false (gtk_widget_get_mapped (minimap));
  ui_close (shown.workspace);
}

static void
test_place (void)
{
  Shown shown = show_blocks (20);

  graft_canvas_set_zoom (shown.canvas, 4);
  graft_canvas_reveal_node (shown.canvas, node_id (&shown, "/block.7/n3"));
  settle (&shown);
  g_assert_true (ui_shows (shown.widget, "block.7"));
  ui_screenshot ("canvas-place");
  press (&shown, "ctrl+1");
  g_assert_false (ui_shows (shown.widget, "block"));
  ui_close (shown.workspace);
}

static void
test_body (void)
{
  Shown shown =
      show ("input x float32[n]; input c bool[]\n"
            "y = If(c) then_branch={ t = Neg(x); output t } else_branch={ e = Abs(x); output e }; output y");
  graphene_point_t at = node_at (&shown, "y");
  g_autofree char *label = NULL;

  ui_double_click_at (shown.widget, at.x, at.y);
  settle (&shown);
  assert_in_sight (&shown, "t");
  label = graft_canvas_dup_edge_label (shown.canvas, value_id (&shown, "x"));
  g_assert_cmpstr (label, ==, "n");
  ui_close (shown.workspace);
}

static void
test_hover_and_rewire (void)
{
  Shown shown = show (SMALL);
  graphene_point_t from, to;

  g_assert_true (graft_canvas_locate_output (shown.canvas, value_id (&shown, "b"), &from));
  g_assert_true (graft_canvas_locate_input (shown.canvas, node_id (&shown, "y"), 1, &to));
  ui_move_to (shown.widget, to.x, to.y - 7);
  g_assert_cmpuint (shown.canvas->hover.outlet->value, ==, value_id (&shown, "c"));
  ui_screenshot ("canvas-hover");
  ui_drag (shown.widget, from.x, from.y, to.x, to.y);
  settle (&shown);
  g_assert_cmpstr (test_node (graft_document_get_model (shown.document), "y")->inputs[1]->name, ==, "b");
  ui_close (shown.workspace);
}

static void
test_marks_on_closed_group (void)
{
  Shown shown = show_blocks (90);
  GraftId node = node_id (&shown, "/block.40/n2");
  const GraftScene *scene = shown.canvas->scene;
  gsize box = graft_scene_find_node (scene, node) - scene->boxes;
  const GraftCanvasTint tints[] = { { node, GRAFT_TINT_LEVEL, 0.75 }, { node + 1, GRAFT_TINT_LEVEL, 0.25 } };

  graft_canvas_set_problems (shown.canvas, &(GraftCanvasProblem){ node, 0, TRUE, "Broken" }, 1);
  graft_canvas_set_tints (shown.canvas, &(GraftCanvasLegend){ "Time", "0 ms", "9 ms", "Failed", "Not run" },
                          tints, 2);
  g_assert_cmpint (graft_canvas_get_marks (shown.canvas)->boxes[box], ==,
                   GRAFT_MARK_ERROR | GRAFT_MARK_LEVEL);
  g_assert_cmpfloat (graft_canvas_get_marks (shown.canvas)->levels[box], ==, 0.75);
  ui_settle ();
  g_assert_true (ui_shows (shown.widget, "9 ms"));
  ui_screenshot ("canvas-marks");
  graft_canvas_set_tints (shown.canvas, NULL, NULL, 0);
  ui_settle ();
  g_assert_false (ui_shows (shown.widget, "9 ms"));
  ui_close (shown.workspace);
}

static void
test_cancelled_layout (void)
{
  Shown shown = show (SMALL);

  graft_canvas_relayout (shown.canvas);
  g_cancellable_cancel (shown.canvas->laying_out);
  ui_click ("Lay Out Again");
  settle (&shown);
  assert_in_sight (&shown, "a");
  ui_close (shown.workspace);
}

static void
test_trace_outlasts_cancel (void)
{
  Shown shown = show (SMALL);

  click (&shown, node_at (&shown, "c"));
  press (&shown, "ctrl+Down");
  graft_canvas_relayout (shown.canvas);
  g_cancellable_cancel (shown.canvas->laying_out);
  ui_click ("Lay Out Again");
  settle (&shown);
  g_assert_true (ui_shows (shown.widget, "1 node downstream"));
  ui_close (shown.workspace);
}

static void
test_cancel_leaves_nothing_stale (void)
{
  Shown shown = show_blocks (20);

  graft_canvas_set_zoom (shown.canvas, 4);
  graft_canvas_reveal_node (shown.canvas, node_id (&shown, "/block.7/n3"));
  UI_WAIT_UNTIL (ui_shows (shown.widget, "block.7") && ui_shows (ui_find ("Graph Outline"), "block.1"));
  ui_apply (shown.workspace, "delete /block.1/n0");
  g_cancellable_cancel (shown.canvas->laying_out);
  ui_find ("Lay Out Again");
  g_assert_false (ui_shows (shown.widget, "block.7"));
  UI_WAIT_UNTIL (!ui_shows (ui_find ("Graph Outline"), "block.1"));
  ui_screenshot ("canvas-cancelled");
  ui_click ("Lay Out Again");
  UI_WAIT_UNTIL (ui_shows (ui_find ("Graph Outline"), "block.1"));
  ui_close (shown.workspace);
}

static void
test_selected_group_grows (void)
{
  Shown shown = show_blocks (3);

  graft_canvas_reveal_group (shown.canvas, "/block.1");
  ui_apply (shown.workspace, "set-dim x 0 4");
  settle (&shown);
  g_assert_nonnull (graft_canvas_get_selected_group (shown.canvas));

  ui_apply (shown.workspace, "rename-node /block.2/n0 /block.1/n5");
  settle (&shown);
  g_assert_cmpuint (count_selected (&shown), ==, 5);
  g_assert_null (graft_canvas_get_selected_group (shown.canvas));
  ui_close (shown.workspace);
}

static void
test_selected_group_goes (void)
{
  Shown shown = show_blocks (20);

  graft_canvas_reveal_group (shown.canvas, "/block.17");
  gtk_widget_activate_action (shown.widget, "win.show-groups", NULL);
  gtk_widget_grab_focus (shown.widget);
  press (&shown, "Page_Up Page_Up Page_Up ctrl+2");
  assert_in_sight (&shown, "/block.17/n2");
  ui_close (shown.workspace);
}

static void
test_switches (void)
{
  Shown shown = show (SMALL);

  click (&shown, node_at (&shown, "a"));
  press (&shown, "ctrl+h ctrl+l ctrl+u");
  g_assert_cmpfloat (node_at (&shown, "s").x, >, node_at (&shown, "b").x);
  g_assert_cmpuint (graft_scene_find_node (shown.canvas->scene, node_id (&shown, "b"))->n_rows, ==, 1);
  press (&shown, "Right");
  g_assert_cmpstr (selected_node (&shown), ==, "b");
  press (&shown, "ctrl+h ctrl+l ctrl+u");
  g_assert_true (graft_canvas_is_folded (shown.canvas, node_id (&shown, "s")));
  ui_close (shown.workspace);
}

static void
test_unfolding (void)
{
  Shown shown =
      show ("input x float32[4]; init s float32[]=0.1; init z int8[]=0; q = QuantizeLinear(x, s, z)\n"
            "d = DequantizeLinear(q, s, z); g = Sigmoid(d); y = Mul(d, g); output y");
  graphene_rect_t bounds;

  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 3);
  g_assert_true (graft_canvas_locate_edge (shown.canvas, value_id (&shown, "d"), &bounds));
  ui_double_click_at (shown.widget, middle (bounds).x, middle (bounds).y);
  settle (&shown);
  assert_in_sight (&shown, "q");
  press (&shown, "Escape ctrl+bracketleft");
  g_assert_cmpuint (shown.canvas->scene->n_boxes, ==, 3);

  press (&shown, "ctrl+f");
  ui_type ("op:Sigmoid");
  press (&shown, "Return");
  UI_WAIT_UNTIL (graft_canvas_locate_node (shown.canvas, node_id (&shown, "g"), &bounds));
  g_assert_cmpstr (selected_node (&shown), ==, "g");

  /* A scale is read by folded nodes alone. */
  graft_document_select_value (shown.document, value_id (&shown, "s"));
  graft_document_reveal_selection (shown.document);
  settle (&shown);
  g_assert_true (graft_canvas_locate_value (shown.canvas, value_id (&shown, "s"), &bounds));
  ui_close (shown.workspace);
}

static void
test_opening_shows_inputs (void)
{
  g_autoptr (GString) text = g_string_new ("input v0 float32[8]; input late float32[8]\n");
  graphene_rect_t bounds;

  for (int i = 0; i < 40; i++)
    g_string_append_printf (text, "v%d = Relu(v%d)\n", i + 1, i);
  g_string_append (text, "y = Add(v40, late); output y");

  Shown shown = show (text->str);

  g_assert_true (graft_canvas_locate_value (shown.canvas, value_id (&shown, "late"), &bounds));
  g_assert_true (graphene_rect_contains_rect (
      &GRAPHENE_RECT_INIT (0, 0, shown.canvas->width, shown.canvas->height), &bounds));
  assert_in_sight (&shown, "v1");
  ui_close (shown.workspace);
}

static void
test_panel_spares_selection (void)
{
  Shown shown = show_blocks (4);
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (shown.workspace), &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (shown.workspace), 1280, 720);
  UI_WAIT_UNTIL (gtk_widget_get_height (GTK_WIDGET (shown.workspace)) <= 720);
  click (&shown, node_at (&shown, "/block.0/n4"));
  press (&shown, "shift+F9");
  assert_in_sight (&shown, "/block.0/n4");
  g_assert_cmpint (shown.canvas->width, >, 900);
  g_assert_false (gtk_widget_get_mapped (shown.canvas->minimap));
  press (&shown, "shift+F9");
  g_assert_nonnull (ui_lookup (NULL, "Outline"));
  gtk_window_set_default_size (GTK_WINDOW (shown.workspace), width, height);
  ui_close (shown.workspace);
}

static void
test_export (void)
{
  Shown shown = show (SMALL);
  g_autofree char *path = ui_path ("picture.png");
  g_autoptr (GdkTexture) picture = NULL;

  gtk_widget_activate_action (shown.widget, "win.export-picture", "s", "png");
  ui_choose_file (path);
  UI_WAIT_UNTIL (ui_shows (NULL, "Exported"));
  picture = gdk_texture_new_from_filename (path, NULL);
  g_assert_cmpint (gdk_texture_get_height (picture), ==, ceil (2 * shown.canvas->scene->height));
  ui_close (shown.workspace);
}

static void
test_whole_picture_stays_in_sight (void)
{
  GraftWorkspace *window = ui_open_text (
      "opset org.pytorch.aten 1; input x float32[1,8,14,14]; a = Relu(x); init one int64[2]=1,1;"
      "init four int64[2]=4,4; p = org.pytorch.aten:adaptive_avg_pool2d(a, one);"
      "q = org.pytorch.aten:adaptive_avg_pool2d(a, one); r = org.pytorch.aten:adaptive_avg_pool2d(a, four);"
      "output p; output q; output r; output a");
  GraftDocument *opened = graft_workspace_get_document (window);
  GraftId relu = test_node (graft_document_get_model (opened), "a")->id;
  graphene_rect_t bounds;

  graft_document_select_node (opened, test_node (graft_document_get_model (opened), "p")->id);
  ui_apply (window, "fix");
  ui_wait_idle (window);
  g_assert_true (graft_canvas_locate_node (graft_workspace_get_canvas (window), relu, &bounds));
  g_assert_cmpfloat (bounds.origin.x, >=, 0);
  ui_close (window);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/canvas/selecting", test_selecting);
  g_test_add_func ("/canvas/pan-and-zoom", test_pan_and_zoom);
  g_test_add_func ("/canvas/edit-keeps-the-view", test_edit_keeps_the_view);
  g_test_add_func ("/canvas/keys", test_keys);
  g_test_add_func ("/canvas/groups", test_groups);
  g_test_add_func ("/canvas/minimap", test_minimap);
  g_test_add_func ("/canvas/place", test_place);
  g_test_add_func ("/canvas/body", test_body);
  g_test_add_func ("/canvas/hover-and-rewire", test_hover_and_rewire);
  g_test_add_func ("/canvas/marks-on-closed-group", test_marks_on_closed_group);
  g_test_add_func ("/canvas/cancelled-layout", test_cancelled_layout);
  g_test_add_func ("/canvas/trace-outlasts-cancel", test_trace_outlasts_cancel);
  g_test_add_func ("/canvas/cancel-leaves-nothing-stale", test_cancel_leaves_nothing_stale);
  g_test_add_func ("/canvas/selected-group-grows", test_selected_group_grows);
  g_test_add_func ("/canvas/selected-group-goes", test_selected_group_goes);
  g_test_add_func ("/canvas/switches", test_switches);
  g_test_add_func ("/canvas/unfolding", test_unfolding);
  g_test_add_func ("/canvas/opening-shows-inputs", test_opening_shows_inputs);
  g_test_add_func ("/canvas/panel-spares-selection", test_panel_spares_selection);
  g_test_add_func ("/canvas/export", test_export);
  g_test_add_func ("/canvas/whole-picture-stays-in-sight", test_whole_picture_stays_in_sight);
  return ui_run ();
}
