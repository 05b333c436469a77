/* Editing in the window, with real pointer and key events. */
#include "app/canvas/canvas.h"
#include "app/shell/popovers.h"
#include "line/line.h"
#include "model/io.h"
#include "recipe/journal.h"
#include "recipe/support.h"
#include "support/feeds.h"
#include "tensor/numpy/npy.h"
#include "window/harness.h"

#define HEAD                                                                                                 \
  "input x float32[1,2,4]; init target int64[2]=1,8; init w float32[3,8]=random; flat = Reshape(x, target);" \
  "logits = Gemm(flat, w) transB=1; probs = Sigmoid(logits); output probs float32[1,3]"
#define FORK                                                                                                 \
  "input x float32[2]; init k float32[2]=1,2; a = Relu(x); b = Mul(a, k); c = Add(a, k); y = Sub(b, c);"     \
  "output y float32[2]"

enum
{
  PRIMARY = 1,
  SECONDARY = 3
};

static GraftWorkspace *workspace;

static GraftCanvas *
canvas (void)
{
  UI_WAIT_UNTIL (graft_canvas_is_settled (graft_workspace_get_canvas (workspace)));
  ui_settle ();
  return graft_workspace_get_canvas (workspace);
}

static graphene_point_t
locate_node (const char *name)
{
  graphene_rect_t bounds;
  graphene_point_t middle;

  g_assert_true (graft_canvas_locate_node (canvas (), test_node (ui_model (), name)->id, &bounds));
  graphene_rect_get_center (&bounds, &middle);
  return middle;
}

static graphene_point_t
locate_edge (const char *name)
{
  graphene_rect_t bounds;
  graphene_point_t middle;

  g_assert_true (graft_canvas_locate_edge (canvas (), test_value (ui_model (), name)->id, &bounds));
  graphene_rect_get_center (&bounds, &middle);
  return middle;
}

static graphene_point_t
locate_input (const char *node, guint index)
{
  graphene_point_t point;

  g_assert_true (graft_canvas_locate_input (canvas (), test_node (ui_model (), node)->id, index, &point));
  return point;
}

static void
click (graphene_point_t at, int button)
{
  ui_click_at (GTK_WIDGET (canvas ()), at.x, at.y, button);
}

static void
drag_value (const char *name, graphene_point_t to)
{
  graphene_point_t from;

  g_assert_true (graft_canvas_locate_output (canvas (), test_value (ui_model (), name)->id, &from));
  ui_drag (GTK_WIDGET (canvas ()), from.x, from.y, to.x, to.y);
}

static void
open_constant (const char *node, guint index)
{
  graphene_point_t at = locate_input (node, index);

  ui_double_click_at (GTK_WIDGET (canvas ()), at.x, at.y);
  ui_find ("Slice");
}

static void
await_model (guint steps, const char *part)
{
  g_autofree char *dump = NULL;

  UI_WAIT_UNTIL (ui_count_edits () == steps && !graft_document_is_busy (ui_document ()));
  dump = dump_model (ui_model ());
  test_assert_contains (dump, part);
}

static void
test_insert_then_delete (void)
{
  g_autoptr (GraftModel) original = load_text (HEAD);
  graphene_point_t before, after;

  workspace = ui_open_text (HEAD);
  before = locate_node ("logits");
  click (locate_edge ("logits"), SECONDARY);
  ui_screenshot ("edge-menu");
  ui_click ("Insert Node…");
  ui_find ("Search operators");
  ui_type ("gemm");
  ui_click ("Output size");
  ui_key ("ctrl+a");
  ui_type ("32");
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[1, 32]"));
  ui_screenshot ("palette");
  ui_key ("Return");
  await_model (1, "init Gemm.B:float32[32,3]; init Gemm.C:float32[32]");
  await_model (1,
               "=Gemm(logits,Gemm.B,Gemm.C) transB=1; probs=Sigmoid(Gemm_output_0); out probs:float32[1,32]");
  after = locate_node ("logits");
  g_assert_cmpfloat_with_epsilon (after.y, before.y, 1);

  click (locate_node ("Gemm"), PRIMARY);
  ui_key ("Delete");
  await_model (2, "out probs:float32[1,3]");
  assert_same_bytes (ui_model (), original);
  ui_close (workspace);
}

static void
test_palette_keys (void)
{
  workspace = ui_open_text (FORK);
  click (locate_node ("a"), PRIMARY);
  ui_key ("ctrl+shift+h");
  ui_find ("Search operators");
  ui_type ("nothing");
  ui_find ("No Such Operator");
  ui_key ("ctrl+a");
  ui_type ("sin");
  ui_key ("Down Return");
  await_model (1, "a=Sinh(x)");

  click (locate_node ("y"), PRIMARY);
  ui_key ("Insert");
  ui_find ("Search operators");
  ui_type ("cast");
  ui_fill ("to", "real");
  UI_WAIT_UNTIL (ui_shows (NULL, "Cannot set the attribute “to”"));
  ui_fill ("to", "int32");
  await_model (2, "out y:int32[2]");
  ui_close (workspace);
}

static void
test_palette_tabs_to_the_form (void)
{
  workspace = ui_open_text (HEAD);
  click (locate_node ("logits"), PRIMARY);
  ui_key ("ctrl+i");
  ui_find ("Search operators");
  ui_type ("gemm");
  ui_key ("Tab");
  ui_type ("last");
  ui_key ("Tab");
  ui_type ("7");
  ui_key ("Return");
  await_model (1, "probs=Sigmoid(last_output_0); out probs:float32[1,7]");
  ui_close (workspace);
}

static void
test_outputs (void)
{
  workspace = ui_open_text (HEAD);
  click (locate_node ("logits"), SECONDARY);
  ui_screenshot ("node-menu");
  ui_click ("Add to Outputs");
  await_model (1, "out probs:float32[1,3]; out logits:float32[1,3]");

  click (locate_node ("probs"), PRIMARY);
  ui_key ("shift+Delete");
  await_model (2, "transB=1; out logits:float32[1,3]");
  ui_close (workspace);
}

static void
test_menu_stays_on_the_canvas (void)
{
  workspace = ui_open_text (HEAD);

  GtkWidget *widget = GTK_WIDGET (canvas ());
  int height = gtk_widget_get_height (widget);
  GdkRectangle place;

  ui_click_at (widget, 4, height - 4, SECONDARY);
  ui_find ("Add Input…");
  g_action_group_activate_action (G_ACTION_GROUP (workspace), "show-panel", NULL);
  UI_WAIT_UNTIL (gtk_widget_get_height (widget) < height - 4);
  g_assert_true (gtk_popover_get_pointing_to (graft_find_open_popover (widget), &place));
  g_assert_cmpint (place.y, ==, gtk_widget_get_height (widget) - 1);
  ui_close (workspace);
}

static void
test_rewire (void)
{
  workspace = ui_open_text (FORK);
  drag_value ("x", locate_input ("c", 0));
  await_model (1, "c=Add(x,k)");

  drag_value ("a", locate_node ("y"));
  ui_screenshot ("which-input");
  ui_click ("B, in place of “c”");
  await_model (2, "y=Sub(b,a)");

  drag_value ("y", locate_input ("a", 0));
  UI_WAIT_UNTIL (ui_shows (NULL, "That would make a cycle."));
  await_model (2, "a=Relu(x)");
  ui_close (workspace);
}

static void
test_inner_graph (void)
{
  workspace =
      ui_open_text ("input x float32[2]; input c bool[]; r = If(c) then_branch={ t = Neg(x); u = Abs(t);"
                    "output u float32[2] } else_branch={ e = Exp(x); output e float32[2] }; output r");
  graft_document_show_graph (ui_document (), test_node (ui_model (), "t")->graph->id);
  click (locate_node ("t"), PRIMARY);
  ui_key ("ctrl+i");
  ui_find ("Search operators");
  ui_type ("add");
  ui_key ("Return");
  await_model (1, "{init Add.B:float32[]=0; t=Neg(x); Add_output_0=Add(t,Add.B); u=Abs(Add_output_0)");

  click (locate_node ("t"), PRIMARY);
  ui_key ("Delete");
  await_model (2, "Add_output_0=Add(x,Add.B)");
  ui_close (workspace);
}

static void
test_one_edge (void)
{
  workspace = ui_open_text (FORK);
  graft_document_select_edge (ui_document (), test_node (ui_model (), "c")->id, 0);
  ui_key ("ctrl+i");
  ui_find ("Only on the edge to “c”");
  ui_type ("tanh");
  ui_key ("Return");
  await_model (1, "b=Mul(a,k); Tanh_output_0=Tanh(a); c=Add(Tanh_output_0,k)");
  ui_close (workspace);
}

static void
test_reshape_target (void)
{
  workspace = ui_open_text (HEAD);
  open_constant ("flat", 1);
  ui_screenshot ("constant-editor");
  ui_fill ("list", "1, eight");
  UI_WAIT_UNTIL (ui_shows (NULL, "“eight”"));
  g_assert_cmpuint (ui_count_edits (), ==, 0);
  ui_fill ("list", "[-1, 8]");
  await_model (1, "init target:int64[2]=-1,8");
  ui_close (workspace);
}

static void
test_shared_constant (void)
{
  workspace = ui_open_text (FORK);
  open_constant ("c", 1);
  ui_fill ("Element [1]", "5");
  ui_find ("For This Node");
  ui_screenshot ("shared-constant");
  ui_click ("For This Node");
  await_model (1, "init k:float32[2]=1,2; init k_1:float32[2]=1,5; a=Relu(x); b=Mul(a,k); c=Add(a,k_1)");

  ui_key ("ctrl+z");
  open_constant ("c", 1);
  ui_fill ("list", "7");
  ui_click ("For All");
  await_model (1, "init k:float32[1]=7; a=");
  ui_close (workspace);
}

static void
test_tensor_tools (void)
{
  g_autofree char *path = ui_path ("w.npy");
  g_autoptr (GraftTensor) exported = NULL;

  workspace = ui_open_text (HEAD);
  open_constant ("logits", 1);
  ui_click ("Slice");
  ui_screenshot ("slice");
  ui_fill ("ranges", ":1");
  UI_WAIT_UNTIL (ui_shows (NULL, "float32[1, 8]"));
  ui_click ("Export…");
  ui_choose_file (path);
  UI_WAIT_UNTIL (ui_shows (NULL, "Exported"));
  ui_click ("Fill");
  ui_click ("Ones");
  ui_click ("Apply");
  await_model (1, "init w:float32[1,8]=1,1,1,1,1,1,1,1");
  await_model (1, "out probs:float32[1,1]");

  open_constant ("logits", 1);
  ui_click ("Import…");
  ui_choose_file (path);
  ui_click ("Apply");
  await_model (2, "init w:float32[1,8]=");
  exported = graft_npy_read (path, NULL);
  {
    g_autoptr (GraftWeight) weight = graft_value_dup_constant (test_value (ui_model (), "w"));
    g_autoptr (GraftTensor) imported = graft_weight_load (weight, NULL);

    g_assert_true (graft_tensor_equal (imported, exported));
  }
  ui_close (workspace);
}

static void
test_reshape_and_cast (void)
{
  workspace = ui_open_text (FORK);
  open_constant ("b", 1);
  ui_click ("Reshape");
  ui_fill ("sizes", "1x-1");
  UI_WAIT_UNTIL (ui_shows (NULL, "float32[1, 2]"));
  ui_click ("Cast");
  gtk_drop_down_set_selected (GTK_DROP_DOWN (ui_find ("types")), 1);
  ui_click ("Convert");
  UI_WAIT_UNTIL (ui_shows (NULL, "uint8[1, 2]"));
  ui_click ("Apply");
  ui_click ("For All");
  await_model (1, "init k:uint8[1,2]=1,2");
  ui_close (workspace);
}

static void
test_history_and_recipes (void)
{
  g_autofree char *path = ui_path ("edits.graft");
  g_autoptr (GraftModel) edited = NULL;

  workspace = ui_open_text (FORK);
  ui_click ("History");
  ui_screenshot ("history-empty");
  click (locate_node ("b"), PRIMARY);
  ui_hold ("ctrl", TRUE);
  click (locate_node ("c"), PRIMARY);
  ui_hold ("ctrl", FALSE);
  ui_key ("Delete");
  await_model (1, "in x:float32[2]; a=Relu(x); y=Sub(a,a)");
  ui_key ("ctrl+k");
  ui_fill ("Line", "rename y a");
  UI_WAIT_UNTIL (ui_shows (NULL, "is in use"));
  ui_screenshot ("prompt");
  ui_fill ("Line", "rename y result");
  await_model (2, "out result");
  edited = graft_model_ref (ui_model ());

  ui_click ("Export…");
  ui_choose_file (path);
  UI_WAIT_UNTIL (g_file_test (path, G_FILE_TEST_EXISTS));
  ui_click ("Delete “b” and 1 other node");
  await_model (1, "out y");
  ui_screenshot ("history");
  ui_click ("As opened");
  await_model (0, "b=Mul(a,k)");

  ui_click ("Apply…");
  ui_choose_file (path);
  await_model (1, "out result");
  assert_same_bytes (ui_model (), edited);
  ui_close (workspace);
}

/* Returns: (nullable): a window with a model, other than the one that the test opened */
static GraftWorkspace *
find_other_window (void)
{
  for (const GList *link = gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));
       link != NULL; link = link->next)
    if (GRAFT_IS_WORKSPACE (link->data) && link->data != workspace
        && graft_workspace_get_document (link->data))
      return link->data;
  return NULL;
}

static void
switch_to_other_window (void)
{
  GraftWorkspace *other;

  UI_WAIT_UNTIL ((other = find_other_window ()) != NULL);
  ui_close (workspace);
  workspace = other;
}

static void
test_extract (void)
{
  workspace = ui_open_text (HEAD);
  click (locate_node ("logits"), SECONDARY);
  ui_click ("Extract as Model");
  switch_to_other_window ();
  await_model (
      0, "in flat:float32[1,8]; init w:float32[3,8]; logits=Gemm(flat,w) transB=1; out logits:float32[1,3]");
  ui_close (workspace);
}

static void
test_from_nothing (void)
{
  workspace = ui_open_text ("opset 17");
  click (GRAPHENE_POINT_INIT (30, 30), SECONDARY);
  ui_click ("Add Input…");
  ui_fill ("Shape", "1x3x8x8");
  await_model (1, "in input:float32[1,3,8,8]");

  ui_key ("ctrl+i");
  ui_find ("Search operators");
  ui_type ("conv");
  UI_WAIT_UNTIL (ui_shows (NULL, "Gives float32[1, 3, 8, 8]"));
  ui_screenshot ("palette-conv");
  ui_key ("Return");
  await_model (2, "=Conv(input,Conv.W,Conv.B)");
  ui_key ("ctrl+shift+m");
  await_model (3, "out Conv_output_0:float32[1,3,8,8]");
  ui_close (workspace);
}

static guint
count_abandoned (void)
{
  g_autofree char *folder = graft_journal_dup_default_folder ();
  g_autoptr (GPtrArray) journals = graft_journal_list_abandoned (folder);

  return journals->len;
}

/* @path: (nullable) */
static void
leave_journal (const char *path)
{
  g_autofree char *folder = graft_journal_dup_default_folder ();
  g_autoptr (GraftJournal) journal = graft_journal_new (folder);
  g_autoptr (GraftHistory) history = history_from_text (FORK);

  g_assert_true (path == NULL || graft_model_save (graft_history_get_model (history), path, NULL, NULL));
  commit_text (history, "rename y result");
  commit_text (history, "delete a");
  graft_journal_record (journal, history, path);
}

static void
test_recovery (void)
{
  g_autofree char *path = ui_path ("crashed.onnx");

  leave_journal (path);
  workspace = ui_open (path);
  ui_find ("Restore");
  ui_screenshot ("recovery");
  ui_click ("Restore");
  await_model (2, "b=Mul(x,k); c=Add(x,k); result=Sub(b,c)");
  g_assert_true (graft_document_is_modified (ui_document ()));
  ui_close (workspace);
  g_assert_cmpuint (count_abandoned (), ==, 0);
}

static void
test_recovery_without_file (void)
{
  leave_journal (NULL);
  workspace = ui_open_text (HEAD);
  ui_click ("Restore");
  switch_to_other_window ();
  await_model (2, "result=Sub(b,c)");
  ui_close (workspace);
}

static void
test_recovery_at_start (void)
{
  g_autofree char *path = ui_path ("earlier.onnx");

  leave_journal (path);
  workspace = NULL;
  g_application_activate (g_application_get_default ());
  ui_click ("Restore");
  UI_WAIT_UNTIL ((workspace = find_other_window ()) != NULL);
  await_model (2, "result=Sub(b,c)");
  g_assert_cmpstr (graft_document_get_path (ui_document ()), ==, path);
  ui_close (workspace);
}

static void
test_recovery_discarded (void)
{
  g_autofree char *path = ui_path ("unwanted.onnx");

  leave_journal (path);
  workspace = ui_open (path);
  ui_click ("Discard");
  await_model (0, "a=Relu(x)");
  g_assert_cmpuint (count_abandoned (), ==, 0);
  ui_close (workspace);
}

static gboolean
file_contains (const char *path, const char *part)
{
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) && strstr (text, part) != NULL;
}

static void
test_journal_follows_edits (void)
{
  g_autofree char *folder = graft_journal_dup_default_folder ();
  g_autofree char *path = NULL;
  g_autoptr (GDir) dir = NULL;
  const char *name = NULL;

  workspace = ui_open_text (FORK);
  click (locate_node ("a"), PRIMARY);
  ui_key ("Delete");
  UI_WAIT_UNTIL ((dir = g_dir_open (folder, 0, NULL)) != NULL);
  UI_WAIT_UNTIL ((g_dir_rewind (dir), name = g_dir_read_name (dir)) != NULL);
  path = g_build_filename (folder, name, "edits", NULL);
  UI_WAIT_UNTIL (file_contains (path, "\ndelete a\n"));

  ui_key ("ctrl+s");
  UI_WAIT_UNTIL (!g_file_test (path, G_FILE_TEST_EXISTS));
  ui_close (workspace);
}

/* A field would cut the text short or replace its bytes, and a change to the other element would keep that.
 */
static void
assert_not_typeable (const char *string, const char *reason)
{
  g_autofree char *literal = g_strconcat ("string[2]=short,", string, NULL);
  g_autoptr (GraftTensor) tensor = test_tensor (literal);
  g_autofree char *word = graft_line_tensor_word (tensor);
  g_autofree char *line = graft_line_for_graph ("set-tensor", NULL, "words", word, NULL);

  ui_apply (workspace, line);
  graft_document_select_value (ui_document (), test_value (ui_model (), "words")->id);
  ui_key ("ctrl+e");
  ui_find ("Slice");
  g_assert_null (ui_lookup (NULL, "Element [0]"));
  g_assert_true (ui_shows (NULL, reason));
  ui_screenshot ("not-typeable");
  ui_key ("Escape");
}

static void
test_strings_that_no_field_holds (void)
{
  g_autofree char *long_text = g_strnfill (70000, 'a');

  workspace = ui_open_text ("init words string[1]=a; y = Identity(words); output y");
  assert_not_typeable ("caf\xe9", "not text");
  assert_not_typeable (long_text, "too large");
  ui_close (workspace);
}

static void
test_recovery_for_another_window (void)
{
  g_autofree char *path = ui_path ("postponed.onnx");

  leave_journal (path);
  workspace = ui_open (path);
  ui_click ("Not Now");
  UI_WAIT_UNTIL (count_abandoned () == 1);
  g_application_activate (g_application_get_default ());

  GraftWorkspace *welcome = graft_workspace_of (ui_find ("Restore"));

  ui_click ("Restore");
  await_model (2, "result=Sub(b,c)");
  ui_close (welcome);
  ui_close (workspace);
}

static void
activate (const char *action)
{
  g_assert_true (g_action_group_get_action_enabled (G_ACTION_GROUP (workspace), action));
  g_action_group_activate_action (G_ACTION_GROUP (workspace), action, NULL);
}

/* Each worker's answer, question and menu finds its window gone. */
static void
test_closed_in_mid_work (void)
{
  static const char *const actions[] = { "insert-node", "edit-selected-constant" };

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      workspace = ui_open_text ("init w float32[1100,1000]=ones; y = Neg(w); output y");
      graft_document_select_value (ui_document (), test_value (ui_model (), "w")->id);
      activate (actions[i]);
      ui_close (workspace);
    }

  workspace = ui_open_text (FORK);
  open_constant ("c", 1);
  ui_fill ("list", "7");
  ui_find ("For All");
  ui_close (workspace);

  workspace = ui_open_text (FORK);
  click (locate_node ("a"), SECONDARY);
  ui_find ("Add to Outputs");
  ui_close (workspace);

  workspace = ui_open_text (FORK);
  ui_key ("ctrl+k");
  gtk_editable_set_text (GTK_EDITABLE (ui_find ("Line")), "simplify");
  g_assert_true (gtk_widget_activate_action (ui_find ("Line"), "prompt.confirm", NULL));
  g_assert_true (graft_document_is_busy (ui_document ()));
  ui_close (workspace);
}

static void
test_long_report (void)
{
  workspace = ui_open_text ("input x float32[2]; a = Identity(x); y = Relu(a); output y");
  ui_key ("ctrl+k");
  ui_fill ("Line", "simplify");
  ui_find ("The Model Was Changed");
  g_assert_true (ui_shows (GTK_WIDGET (ui_get_top_window ()), "Identity"));
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/editing/insert-then-delete", test_insert_then_delete);
  g_test_add_func ("/editing/palette-keys", test_palette_keys);
  g_test_add_func ("/editing/palette-tabs-to-the-form", test_palette_tabs_to_the_form);
  g_test_add_func ("/editing/outputs", test_outputs);
  g_test_add_func ("/editing/menu-stays-on-the-canvas", test_menu_stays_on_the_canvas);
  g_test_add_func ("/editing/rewire", test_rewire);
  g_test_add_func ("/editing/inner-graph", test_inner_graph);
  g_test_add_func ("/editing/one-edge", test_one_edge);
  g_test_add_func ("/editing/reshape-target", test_reshape_target);
  g_test_add_func ("/editing/shared-constant", test_shared_constant);
  g_test_add_func ("/editing/tensor-tools", test_tensor_tools);
  g_test_add_func ("/editing/reshape-and-cast", test_reshape_and_cast);
  g_test_add_func ("/editing/history-and-recipes", test_history_and_recipes);
  g_test_add_func ("/editing/extract", test_extract);
  g_test_add_func ("/editing/from-nothing", test_from_nothing);
  g_test_add_func ("/editing/recovery", test_recovery);
  g_test_add_func ("/editing/recovery-without-file", test_recovery_without_file);
  g_test_add_func ("/editing/recovery-at-start", test_recovery_at_start);
  g_test_add_func ("/editing/recovery-discarded", test_recovery_discarded);
  g_test_add_func ("/editing/journal-follows-edits", test_journal_follows_edits);
  g_test_add_func ("/editing/strings-that-no-field-holds", test_strings_that_no_field_holds);
  g_test_add_func ("/editing/recovery-for-another-window", test_recovery_for_another_window);
  g_test_add_func ("/editing/closed-in-mid-work", test_closed_in_mid_work);
  g_test_add_func ("/editing/long-report", test_long_report);
  return ui_run ();
}
