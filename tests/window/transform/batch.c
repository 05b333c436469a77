#include "inputs/value-files.h"
#include "model/io.h"
#include "support/model-text.h"
#include "window/harness.h"
#include "window/transform/suites.h"

/* As a converter leaves a detector: the batch of 20 is in Resize sizes, a Reshape target and a tiled grid. */
static const char detector[] =
    "opset 11; input image float32[20,8,8,3]; nchw = Transpose(image) perm=[0,3,1,2]; init kernel "
    "float32[6,3,3,3]=random;"
    "coarse = Conv(nchw, kernel) pads=[1,1,1,1] strides=[2,2]; init none float32[0]=; init sizes "
    "int64[4]=20,6,8,8;"
    "upsample = Resize(coarse, none, none, sizes); nhwc = Transpose(upsample) perm=[0,2,3,1];"
    "init target int64[4]=20,64,3,2; cells = Reshape(nhwc, target); offsets = Sigmoid(cells);"
    "init grid float32[20,64,3,2]=ones; boxes = Add(offsets, grid); output boxes float32[20,64,3,2]";

static void
test_frees_a_detector (void)
{
  GraftWorkspace *workspace = ui_open_text (detector);
  GraftDocument *document = ui_document ();
  g_autoptr (GraftModel) saved = NULL;

  ui_click_tool ("Make Batch Dynamic…");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  g_assert_true (ui_shows (NULL, "3 Changes"));
  g_assert_true (ui_shows (NULL, "scales = [1, 1, 2, 2]"));
  ui_click ("Its target shape fixes the batch.");
  g_assert_cmpstr (graft_document_get_selected_node (document)->name, ==, "cells");
  ui_screenshot ("free-a-batch");

  ui_click ("Change cells");
  UI_WAIT_UNTIL (ui_shows (NULL, "left as it is"));
  g_assert_false (gtk_widget_is_sensitive (ui_find ("apply")));
  ui_screenshot ("batch-left-out");
  ui_click ("Change cells");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));

  ui_apply_transform (workspace);
  g_assert_cmpuint (graft_history_get_length (graft_document_get_history (document)), ==, 1);
  ui_key ("ctrl+s");
  UI_WAIT_UNTIL (!graft_document_is_modified (document));
  saved = graft_model_load (graft_document_get_path (document), NULL, NULL);
  ui_assert_shape (saved, GRAFT_ROLE_OUTPUT, 0, "[batch, 64, 3, 2]");
  ui_key ("ctrl+z");
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[20, 64, 3, 2]");
  ui_close (workspace);
}

static void
test_fixes_another_size (void)
{
  GraftWorkspace *workspace = ui_open_text (detector);

  ui_key ("ctrl+b");
  ui_find ("Name of the batch, or a fixed size");
  ui_type ("4");
  UI_WAIT_UNTIL (ui_shows (NULL, "[4, 64, 3, 2]") && ui_shows (NULL, "Verified"));
  ui_key ("Return");
  UI_WAIT_UNTIL (graft_document_is_modified (ui_document ()));
  ui_wait_idle (workspace);
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[4, 64, 3, 2]");
  ui_close (workspace);
}

static void
test_refusal_selects_the_node (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[4,3]; a = Relu(x); mixer = Softmax(a) axis=0; output mixer");

  ui_key ("ctrl+b");
  UI_WAIT_UNTIL (ui_shows (NULL, "it mixes the samples"));
  g_assert_false (gtk_widget_is_sensitive (ui_find ("apply")));
  g_assert_cmpstr (graft_document_get_selected_node (ui_document ())->name, ==, "mixer");
  ui_close (workspace);
}

static void
test_unverified_needs_consent (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("opset acme 1; input x float32[1,6]; y = acme:Secret(x); output y float32[1,6]");

  ui_key ("ctrl+b");
  UI_WAIT_UNTIL (ui_shows (NULL, "Not verified"));
  ui_key ("Return");
  ui_click ("Apply Unverified");
  UI_WAIT_UNTIL (graft_document_is_modified (ui_document ()));
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[batch, 6]");
  ui_wait_idle (workspace);
  ui_close (workspace);
}

static void
test_edit_beside_the_panel (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[4,3]; init target int64[2]=4,3; a = Reshape(x, target); b = Relu(a);"
                    "mixer = Softmax(b) axis=0; output mixer");
  GraftDocument *document = ui_document ();

  ui_key ("ctrl+b");
  UI_WAIT_UNTIL (ui_shows (NULL, "it mixes the samples"));
  graft_document_select_node (document, test_node (ui_model (), "b")->id);
  ui_apply (workspace, "rename-node mixer blender");
  UI_WAIT_UNTIL (ui_shows (ui_find ("verdict"), "blender"));
  g_assert_cmpstr (graft_document_get_selected_node (document)->name, ==, "b");
  ui_close (workspace);
}

/* The main loop does not run after the edit, so its trial is still under way. */
static void
test_closed_in_mid_work (void)
{
  GraftWorkspace *workspace = ui_open_text (detector);

  ui_key ("ctrl+b");
  ui_find ("Change cells");
  ui_apply (workspace, "delete cells --downstream");
  g_assert_null (ui_lookup (NULL, "Change cells"));
  ui_close (workspace);
}

static void
test_choices_survive_an_edit (void)
{
  GraftWorkspace *workspace = ui_open_text (detector);

  ui_key ("ctrl+b");
  ui_find ("Name of the batch, or a fixed size");
  ui_type ("frames");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_click ("Change cells");
  UI_WAIT_UNTIL (ui_shows (NULL, "left as it is"));

  ui_apply (workspace, "rename-node cells grid_cells");
  ui_find ("Change grid_cells");
  g_assert_true (ui_shows (NULL, "left as it is"));
  ui_click ("Change grid_cells");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_click ("Apply");
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[frames, 64, 3, 2]");
  ui_wait_idle (workspace);
  ui_close (workspace);
}

static void
test_other_axis (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input x float32[5,2]; y = Softmax(x) axis=0; output y float32[5,2]");

  ui_key ("ctrl+b");
  UI_WAIT_UNTIL (ui_shows (NULL, "Refused") || ui_shows (NULL, "Verified"));
  ui_click ("The batch of “x”");
  ui_click ("axis 1");
  UI_WAIT_UNTIL (ui_shows (NULL, "Verified"));
  ui_apply_transform (workspace);
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[5, batch]");
  ui_close (workspace);
}

static void
test_own_references (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[1,2]; y = Neg(x); output y float32[1,2]");
  g_autofree char *right = ui_path ("right.npz"), *wrong = ui_path ("wrong.npz");
  g_autoptr (GraftInfo) x = test_info ("float32[2,2]=1,2,3,4"), y = test_info ("float32[2,2]=-1,-2,-3,-4");
  const char *const names[] = { "x", "y" };

  g_assert_true (graft_values_write (right, 2, names, (GraftInfo *[]){ x, y }, NULL));
  g_assert_true (graft_values_write (wrong, 2, names, (GraftInfo *[]){ x, x }, NULL));
  ui_key ("ctrl+b");
  ui_click ("Prove With Your Own Data");
  ui_fill ("Reference outputs", wrong);
  UI_WAIT_UNTIL (ui_shows (NULL, "does not give your reference"));
  g_assert_false (gtk_widget_is_sensitive (ui_find ("apply")));
  ui_fill ("Reference outputs", right);
  UI_WAIT_UNTIL (ui_shows (NULL, "agree with your references"));
  ui_screenshot ("batch-references");
  ui_close (workspace);
}

void
add_batch_tests (void)
{
  g_test_add_func ("/window/batch/frees-a-detector", test_frees_a_detector);
  g_test_add_func ("/window/batch/fixes-another-size", test_fixes_another_size);
  g_test_add_func ("/window/batch/refusal-selects-the-node", test_refusal_selects_the_node);
  g_test_add_func ("/window/batch/unverified-needs-consent", test_unverified_needs_consent);
  g_test_add_func ("/window/batch/edit-beside-the-panel", test_edit_beside_the_panel);
  g_test_add_func ("/window/batch/closed-in-mid-work", test_closed_in_mid_work);
  g_test_add_func ("/window/batch/choices-survive-an-edit", test_choices_survive_an_edit);
  g_test_add_func ("/window/batch/other-axis", test_other_axis);
  g_test_add_func ("/window/batch/own-references", test_own_references);
}
