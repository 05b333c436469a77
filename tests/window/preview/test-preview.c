#include "app/preview/picture-view.h"
#include "app/preview/runner.h"
#include "model/io.h"
#include "support/model-text.h"
#include "tensor/numpy/npy.h"
#include "window/preview/steps.h"

/* `features` has the red channel, then the green one doubled. */
static const char image_model[] = "input image float32[batch,3,16,16]\n"
                                  "init w float32[2,3,1,1]=1,0,0,0,2,0\n"
                                  "features = Conv(image, w) name=conv\n"
                                  "pooled = GlobalAveragePool(features)\n"
                                  "scores = Flatten(pooled)\n"
                                  "output scores";

#define CHAIN(bias)                                                                                          \
  "input x float32[1,2,2,3]; init gain float32[]=2; init bias float32[2,2,3]=" bias ";"                      \
  "scaled = Mul(x, gain); shifted = Add(scaled, bias); y = Neg(shifted); output y"
#define SOUND_CHAIN CHAIN ("1,1,1,1,1,1,1,1,1,1,1,1")
#define PLANTED_CHAIN CHAIN ("1,1,1,1,1,1,1,1,1,1,1.5,1")

static void
point_at_element (gint64 element)
{
  GtkWidget *picture = ui_find ("picture");
  double x, y;

  UI_WAIT_UNTIL (graft_picture_view_locate (GRAFT_PICTURE_VIEW (picture), element, &x, &y));
  ui_settle ();
  g_assert_true (graft_picture_view_locate (GRAFT_PICTURE_VIEW (picture), element, &x, &y));
  ui_move_to (picture, x, y);
}

static void
test_image_to_feature_map (void)
{
  GraftWorkspace *workspace = ui_open_text (image_model);
  g_autofree char *path = write_image ();

  ui_choose ("Run Options", "Inputs…");
  ui_click ("File");
  ui_click ("Choose a File");
  ui_choose_file (path);
  ui_find ("Pixel Values");
  ui_screenshot ("preview-inputs");
  ui_click ("confirm_button");
  wait_for_text ("float32[1, 2]");
  wait_for_text ("NCHW, RGB, 16 × 16");
  ui_click ("Top Classes");
  wait_for_text ("62.2%");
  ui_screenshot ("preview-top");

  ui_click_node (workspace, "conv", GDK_BUTTON_PRIMARY);
  wait_for_text ("float32[1, 2, 16, 16]");
  ui_click ("Heat Map");
  point_at_element (3 * 16 + 2);
  wait_for_text ("[0, 0, 3, 2] = 1");
  ui_fill ("Position on axis 1", "1");
  point_at_element (256 + 5 * 16 + 13);
  wait_for_text ("[0, 1, 5, 13] = 2");
  ui_click ("Channels");
  point_at_element (256 + 1);
  wait_for_text ("[0, 1, 0, 1] = 0");
  ui_screenshot ("preview-channels");

  select_value (workspace, "image");
  ui_click ("RGB");
  point_at_element (14);
  wait_for_text ("[0, 0, 0, 14] = 0, 1, 0");
  ui_close (workspace);
}

static void
test_bad_input (void)
{
  GraftWorkspace *workspace = ui_open_text (image_model);
  g_autoptr (GraftTensor) wrong = test_tensor ("float32[1,16,16,3]=zeros");
  g_autofree char *path = g_build_filename (g_get_home_dir (), "wrong.npy", NULL);

  g_assert_true (graft_npy_write (path, wrong, NULL));
  ui_key ("shift+F5");
  ui_find ("confirm_button");
  press (workspace, "Return");
  wait_for_text ("Random inputs");
  ui_key ("shift+F5");
  ui_fill ("batch", "many");
  UI_WAIT_UNTIL (ui_shows (NULL, "“many” is not a whole number"));
  ui_fill ("batch", "3");
  wait_for_text ("float32[3, 2]");

  ui_key ("shift+F5");
  ui_click ("File");
  ui_fill ("file_row", "~/wrong.npy");
  UI_WAIT_UNTIL (ui_shows (NULL, "takes float32[batch, 3, 16, 16], but the data is float32[1, 16, 16, 3]"));
  press (workspace, "Escape");
  wait_for_text ("Out of Date");
  ui_close (workspace);
}

static void
test_planted_nan (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[2,3]; init drop float32[2,3]=0,0,0,0,-99,0;"
                    "e = Exp(x); s = Add(e, drop); root = Sqrt(s); y = Neg(root); output y");

  press (workspace, "ctrl+F5");
  assert_selected_node ("root");
  wait_for_text ("[1, 1] = nan");
  ui_choose ("Run Options", "Value Range");
  UI_WAIT_UNTIL (ui_shows (NULL, "NaN, infinity or a failure"));
  ui_screenshot ("preview-nan");
  ui_close (workspace);
}

static void
assert_divergence_found (void)
{
  wait_for_text ("from node “shifted” (Add): element [0, 1, 1, 1]");
  assert_selected_node ("shifted");
  point_at_element (10);
  wait_for_text ("[0, 1, 1, 1] = 0.5");
}

static void
test_divergence_from_references (void)
{
  GraftWorkspace *workspace = ui_open_text (PLANTED_CHAIN);
  g_autoptr (GraftTensor) twos = test_tensor ("float32[1,2,2,3]=2,2,2,2,2,2,2,2,2,2,2,2");
  g_autoptr (GraftTensor) threes = test_tensor ("float32[1,2,2,3]=3,3,3,3,3,3,3,3,3,3,3,3");
  g_autofree char *path = ui_path ("references.npz");

  g_assert_true (graft_npz_write (path, 3, (const char *[]){ "y", "shifted", "scaled" },
                                  (GraftTensor *[]){ threes, threes, twos }, NULL));
  fill_input (workspace, "1");
  ui_click_tool ("Compare/With References…");
  ui_choose_file (path);
  assert_divergence_found ();
  ui_screenshot ("preview-difference");
  ui_choose ("side_choice", "Reference");
  point_at_element (9);
  wait_for_text ("[0, 1, 1, 0] = 3");

  ui_click ("Values");
  g_assert_null (ui_lookup (NULL, "Changes"));
  ui_click ("Agrees");
  g_assert_cmpstr (graft_document_get_selected_value (ui_document ())->name, ==, "scaled");
  ui_screenshot ("preview-values");
  ui_click ("Stop Comparing");
  g_assert_null (ui_lookup (NULL, "comparison_bar"));
  ui_close (workspace);
}

static void
test_divergence_from_file (void)
{
  GraftWorkspace *workspace = ui_open_text (PLANTED_CHAIN);
  g_autoptr (GraftModel) sound = test_model (SOUND_CHAIN);
  g_autofree char *path = ui_path ("sound.onnx");

  graft_node_set_name (test_node (sound, "shifted"), "another_name");
  g_assert_true (graft_model_save (sound, path, NULL, NULL));
  fill_input (workspace, "1");
  ui_click_tool ("Compare/With Another Model…");
  ui_choose_file (path);
  assert_divergence_found ();
  ui_click ("Changes");
  wait_for_text ("weight bias");
  ui_screenshot ("preview-changes");
  ui_close (workspace);
}

static void
test_edit_recomputes_downstream (void)
{
  GraftWorkspace *workspace = ui_open_text (SOUND_CHAIN);

  fill_input (workspace, "1");
  wait_for_text ("[0, 0, 0, 0] = -3");
  ui_apply (workspace, "set-tensor bias float32[2,2,3]=1,1,1,1,1,1,1,1,1,1,1.5,1");
  wait_for_text ("Out of Date");
  ui_screenshot ("preview-stale");
  ui_click_node (workspace, "scaled", GDK_BUTTON_PRIMARY);
  g_assert_null (ui_lookup (NULL, "stale_button"));
  ui_click_node (workspace, "y", GDK_BUTTON_PRIMARY);
  ui_click ("stale_button");
  wait_for_text ("Nodes run: 2; unchanged: 1.");
  wait_for_text ("-3.5");

  ui_click_tool ("Compare/With the Model as Opened");
  assert_divergence_found ();
  ui_choose ("Run Options", "Run Again After Each Edit");
  press (workspace, "ctrl+z");
  wait_for_text ("3 values agree");
  ui_close (workspace);
}

static void
test_fault (void)
{
  GraftWorkspace *workspace = ui_open_text ("input ids int64[2]; init table float32[3,2]=ones;"
                                            "rows = Gather(table, ids); y = Neg(rows); output y");

  fill_input (workspace, "1, 7");
  assert_selected_node ("rows");
  wait_for_text ("Node “rows” (Gather) cannot run");
  ui_screenshot ("preview-fault");
  ui_click ("int64[2] = 1, 7");
  wait_for_text ("[0] = 1");
  ui_click_node (workspace, "y", GDK_BUTTON_PRIMARY);
  ui_click ("Show the Failure");
  assert_selected_node ("rows");
  ui_close (workspace);
}

static void
text_pasted (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static void
test_weight_copy_and_save (void)
{
  GraftWorkspace *workspace = ui_open_text (image_model);
  g_autofree char *path = ui_path ("w.npy"), *pasted = NULL;
  g_autoptr (GraftTensor) saved = NULL;

  g_action_group_activate_action (G_ACTION_GROUP (workspace), "show-panel", NULL);
  wait_for_text ("Run the model to see");
  select_value (workspace, "w");
  wait_for_text ("4 (66.7%)");
  ui_click ("Copy the Slice");
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (workspace)), NULL, text_pasted,
                                 &pasted);
  UI_WAIT_UNTIL (pasted != NULL);
  g_assert_cmpstr (pasted, ==, "1\t0\t0\n0\t2\t0\n");

  ui_click ("Save as .npy");
  ui_choose_file (path);
  ui_wait_idle (workspace);
  saved = graft_npy_read (path, NULL);
  test_assert_tensor (saved, "float32[2,3,1,1]=1,0,0,0,2,0");
  ui_close (workspace);
}

static void
test_hundred_million_elements (void)
{
  GraftWorkspace *workspace = ui_open_text ("init shape int64[1]=99999999; init last uint8[1]=7;"
                                            "ones = ConstantOfShape(shape) value=uint8[1]=1;"
                                            "y = Concat(ones, last) axis=0; output y");

  /* Nothing is kept, so the tensor on show has to be computed again. */
  ui_key ("shift+F5");
  ui_fill ("budget_row", "0");
  wait_for_text ("uint8[100000000]");
  g_assert_cmpuint (graft_results_get_kept_size (graft_runner_get_results (graft_runner_of (workspace))), ==,
                    0);
  ui_click ("elements");
  ui_key ("ctrl+End");
  wait_for_text ("[99999999] = 7");
  ui_key ("Up");
  wait_for_text ("[99999998] = 1");
  ui_screenshot ("preview-long-table");
  ui_close (workspace);
}

static void
test_sequence_and_axes (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("init a int32[1]=9; init b int32[2,2,3]=0,1,2,3,4,5,6,7,8,9,10,11;"
                    "y = SequenceConstruct(a, b); output y");

  ui_key ("F5");
  wait_for_text ("[0] = 9");
  ui_fill ("item_choice", "1");
  wait_for_text ("int32[2, 2, 3]");
  ui_choose ("axes_button", "Axis 0 (size 2)");
  ui_find ("Position on axis 1");
  ui_click ("elements");
  ui_key ("ctrl+End");
  wait_for_text ("[1, 0, 2] = 8");
  ui_close (workspace);
}

static void
test_cancel (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[1]; init go bool[]=1; y = Loop('', go, x) body={"
                                            "input i int64[]; input c bool[]; input a float32[1]; b = Neg(a);"
                                            "output c; output b }; output y");

  ui_key ("F5");
  ui_click ("Cancel");
  ui_wait_idle (workspace);
  g_assert_null (graft_runner_get_results (graft_runner_of (workspace)));
  ui_key ("F5");
  ui_close (workspace);
}

static void
test_size_of_zero (void)
{
  GraftWorkspace *workspace = ui_open_text (
      "input cache float32[past,2]; input x float32[1,2]; y = Concat(cache, x) axis=0; output y");

  ui_key ("shift+F5");
  ui_fill ("past", "0");
  wait_for_text ("Nodes run: 1.");
  wait_for_text ("float32[1, 2]");
  ui_key ("shift+F5");
  g_assert_cmpstr (gtk_editable_get_text (GTK_EDITABLE (ui_find ("past"))), ==, "0");
  ui_fill ("past", "4");
  wait_for_text ("float32[5, 2]");
  ui_close (workspace);
}

/* No value that is left changes, but the models are no longer the same. */
static void
test_verdict_after_deletion (void)
{
  GraftWorkspace *workspace = ui_open_text (SOUND_CHAIN);

  ui_click_tool ("Compare/With the Model as Opened");
  wait_for_text ("3 values agree");
  ui_apply (workspace, "add-output shifted\ndelete y --downstream");
  wait_for_text ("Out of date; run again to compare.");
  g_assert_false (gtk_widget_has_css_class (ui_find ("comparison_bar"), "agrees"));
  press (workspace, "ctrl+z");
  wait_for_text ("3 values agree");
  ui_close (workspace);
}

static void
test_edit_during_first_run (void)
{
  GraftWorkspace *workspace = ui_open_text ("init k float32[1]=2; y = Neg(k); output y");

  ui_choose ("Run Options", "Run Again After Each Edit");
  graft_runner_run (graft_runner_of (workspace), GRAFT_AIM_RESULTS);
  ui_apply (workspace, "set-tensor k float32[1]=5");
  wait_for_text ("[0] = -5");
  ui_close (workspace);
}

static void
test_position_typed_for_another_tensor (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("init large float32[900,2,2]=ones; init small float32[2,2,2]=1,2,3,4,5,6,7,8;"
                    "y = Concat(large, small) axis=0; output y");

  ui_key ("F5");
  wait_for_text ("float32[902, 2, 2]");
  ui_click ("Position on axis 0");
  ui_key ("ctrl+a");
  ui_type ("800");
  select_value (workspace, "small");
  wait_for_text ("[0, 0, 0] = 1");
  ui_close (workspace);
}

static void
test_path_that_is_not_text (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[2]; y = Neg(x); output y");
  GraftRunner *runner = graft_runner_of (workspace);
  g_autoptr (GraftTensor) data = test_tensor ("float32[2]=7,8");
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autofree char *path = ui_path ("caf\xe9.npy");
  GraftRunSettings settings = *graft_runner_get_settings (runner);

  g_assert_true (graft_npy_write (path, data, NULL));
  graft_inputs_set_source (inputs, "x", &(GraftSource){ GRAFT_SOURCE_FILE, path, GRAFT_IMAGE_OPTIONS_INIT });
  settings.inputs = inputs;
  graft_runner_set_settings (runner, &settings);
  ui_key ("shift+F5");
  g_assert_true (g_utf8_validate (gtk_editable_get_text (GTK_EDITABLE (ui_find ("file_row"))), -1, NULL));
  ui_click ("confirm_button");
  wait_for_text ("[0] = -7");
  ui_close (workspace);
}

/* The answers of the workers that read, draw and run find their window gone. */
static void
test_closed_in_mid_work (void)
{
  GraftWorkspace *workspace = ui_open_text ("init w float32[600,600]=random; y = Neg(w); output y");

  press (workspace, "F5");
  wait_for_text ("[0, 0] = ");
  graft_document_select_value (ui_document (), test_value (ui_model (), "w")->id);
  /* One turn, in which the panel starts to read the weight. */
  g_main_context_iteration (NULL, FALSE);
  g_signal_emit_by_name (ui_lookup (NULL, "heat-map"), "clicked");
  graft_runner_run (graft_runner_of (workspace), GRAFT_AIM_RESULTS);
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/preview/image-to-feature-map", test_image_to_feature_map);
  g_test_add_func ("/preview/bad-input", test_bad_input);
  g_test_add_func ("/preview/planted-nan", test_planted_nan);
  g_test_add_func ("/preview/divergence/references", test_divergence_from_references);
  g_test_add_func ("/preview/divergence/file", test_divergence_from_file);
  g_test_add_func ("/preview/edit-recomputes-downstream", test_edit_recomputes_downstream);
  g_test_add_func ("/preview/fault", test_fault);
  g_test_add_func ("/preview/weight-copy-and-save", test_weight_copy_and_save);
  g_test_add_func ("/preview/hundred-million-elements", test_hundred_million_elements);
  g_test_add_func ("/preview/sequence-and-axes", test_sequence_and_axes);
  g_test_add_func ("/preview/cancel", test_cancel);
  g_test_add_func ("/preview/size-of-zero", test_size_of_zero);
  g_test_add_func ("/preview/verdict-after-deletion", test_verdict_after_deletion);
  g_test_add_func ("/preview/edit-during-first-run", test_edit_during_first_run);
  g_test_add_func ("/preview/position-typed-for-another-tensor", test_position_typed_for_another_tensor);
  g_test_add_func ("/preview/path-that-is-not-text", test_path_that_is_not_text);
  g_test_add_func ("/preview/closed-in-mid-work", test_closed_in_mid_work);
  return ui_run ();
}
