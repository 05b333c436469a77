#include "app/canvas/canvas.h"
#include "model/io.h"
#include "support/model-text.h"
#include "window/harness.h"
#include "window/transform/suites.h"

/* Traced at 16×16: the size is in a Resize, two Reshapes and a grid of anchors. */
static const char detector[] =
    "input image float32[1,3,16,16]; init k1 float32[2,3,3,3]=random; init k2 float32[2,2,3,3]=random;"
    "fine = Conv(image, k1) pads=[1,1,1,1] strides=[4,4]; coarse = Conv(fine, k2) pads=[1,1,1,1] "
    "strides=[2,2];"
    "init sizes int64[4]=1,2,4,4; upsample = Resize(coarse, '', '', sizes); features = Add(fine, upsample);"
    "init cells_shape int64[3]=1,2,16; cells = Reshape(features, cells_shape); offsets = Sigmoid(cells);"
    "init anchors float32[1,2,16]=0,1,2,3,0,1,2,3,0,1,2,3,0,1,2,3,0,0,0,0,1,1,1,1,2,2,2,2,3,3,3,3;"
    "boxes = Add(offsets, anchors); output boxes float32[1,2,16]";

static void
test_frees_a_detector (void)
{
  GraftWorkspace *workspace = ui_open_text (detector);
  GraftDocument *document = ui_document ();
  g_autoptr (GraftModel) saved = NULL;

  ui_fill ("Shape of image", "1, 3, height, width");
  UI_WAIT_UNTIL (ui_shows (NULL, "Partly verified"));
  g_assert_false (graft_document_is_modified (document));
  g_assert_true (ui_shows (NULL, "3 Changes"));
  ui_click ("“anchors” is a grid of positions.");
  g_assert_cmpstr (graft_document_get_selected_node (document)->name, ==, "boxes");
  ui_screenshot ("change-a-size");

  ui_apply_transform (workspace);
  g_assert_cmpuint (graft_history_get_length (graft_document_get_history (document)), ==, 1);
  ui_screenshot ("size-changed");
  ui_key ("ctrl+s");
  UI_WAIT_UNTIL (!graft_document_is_modified (document));
  saved = graft_model_load (graft_document_get_path (document), NULL, NULL);
  ui_assert_shape (saved, GRAFT_ROLE_INPUT, 0, "[1, 3, height, width]");
  ui_assert_shape (saved, GRAFT_ROLE_OUTPUT, 0, "[1, 2, ((height+3)//4)*((width+3)//4)]");
  ui_key ("ctrl+z");
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[1, 2, 16]");
  ui_close (workspace);
}

static void
test_choice_lifts_a_refusal (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input image float32[1,2,4,4]; init places float32[1,2,4,4]=random;"
                    "placed = Add(image, places); output placed float32[1,2,4,4]");

  ui_click_tool ("Change Size…");
  UI_WAIT_UNTIL (ui_shows (NULL, "Replace a size"));
  ui_key ("ctrl+a");
  ui_type ("1,2,8,6");
  UI_WAIT_UNTIL (ui_shows (NULL, "seems to be learned for one size"));
  g_assert_false (gtk_widget_is_sensitive (ui_find ("apply")));
  ui_screenshot ("size-refused");
  ui_click ("The table “places”");
  ui_click ("Interpolate it, which changes the model");
  UI_WAIT_UNTIL (ui_shows (NULL, "measure its accuracy"));
  ui_screenshot ("size-chosen");
  ui_apply_transform (workspace);
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[1, 2, 8, 6]");
  ui_close (workspace);
}

static void
test_pins_the_inputs_that_share_a_symbol (void)
{
  GraftWorkspace *workspace = ui_open_text ("input ids float32[1,length]; input mask float32[1,length]; y = "
                                            "Mul(ids, mask); output y float32[1,length]");

  /* A preview size must not pass for the declared one. */
  graft_document_set_preview_size (ui_document (), "length", 16);
  ui_fill ("Shape of ids", "1, 16");
  UI_WAIT_UNTIL (ui_shows (NULL, "“mask” shares those sizes, and is now [1, 16]."));
  ui_screenshot ("size-pinned");
  ui_apply_transform (workspace);
  ui_assert_shape (ui_model (), GRAFT_ROLE_INPUT, 1, "[1, 16]");
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[1, 16]");
  ui_close (workspace);
}

static void
test_declares_what_nothing_holds (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[1,8]; y = Relu(x); output y float32[1,8]");

  ui_fill ("Shape of x", "1, length");
  ui_assert_shape (ui_model (), GRAFT_ROLE_OUTPUT, 0, "[1, length]");
  g_assert_null (ui_lookup (NULL, "apply"));
  ui_close (workspace);
}

static void
test_makes_an_input_constant (void)
{
  GraftWorkspace *workspace =
      ui_open_text ("input sound float32[1,8]; input rate int64[]; hertz = Cast(rate) to=1;"
                    "y = Div(sound, hertz); output y float32[1,8]");
  g_autoptr (GraftWeight) weight = NULL;
  g_autoptr (GraftTensor) rate = NULL;

  graft_document_select_value (ui_document (), test_value (ui_model (), "rate")->id);
  gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (workspace)));
  ui_key ("Menu");
  ui_click ("Make Constant…");
  ui_find ("Value");
  ui_type ("8000");
  ui_screenshot ("make-constant");
  ui_key ("Return");
  UI_WAIT_UNTIL (graft_graph_count (ui_model ()->graph, GRAFT_ROLE_INPUT) == 1);
  weight = graft_value_dup_constant (test_value (ui_model (), "rate"));
  test_assert_tensor (rate = graft_weight_load (weight, NULL), "int64[]=8000");
  ui_close (workspace);
}

void
add_size_tests (void)
{
  g_test_add_func ("/window/size/frees-a-detector", test_frees_a_detector);
  g_test_add_func ("/window/size/choice-lifts-a-refusal", test_choice_lifts_a_refusal);
  g_test_add_func ("/window/size/pins-the-inputs-that-share-a-symbol",
                   test_pins_the_inputs_that_share_a_symbol);
  g_test_add_func ("/window/size/declares-what-nothing-holds", test_declares_what_nothing_holds);
  g_test_add_func ("/window/size/makes-an-input-constant", test_makes_an_input_constant);
}
