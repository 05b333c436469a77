#include "edit/builder/settings.h"
#include "support/model-text.h"

static GraftModel *
build_and_move (const char *text, const char *misplaced, GError **error)
{
  GraftModel *model = test_model (text);

  g_assert_cmpstr (graft_node_find_misplaced_setting (test_node (model, "y")), ==, misplaced);
  if (graft_node_move_settings (test_node (model, "y"), GRAFT_DTYPE_FLOAT64, error))
    misplaced = NULL;
  g_assert_cmpstr (graft_node_find_misplaced_setting (test_node (model, "y")), ==, misplaced);
  return model;
}

static void
test_to_input (void)
{
  g_autoptr (GraftModel) model =
      build_and_move ("opset 13; input x float64[2]; y = Clip(x) max=6.0", "max", NULL);
  const GraftNode *clip = test_node (model, "y");
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (clip->inputs[2]);
  g_autoptr (GraftTensor) bound = graft_weight_load (weight, NULL);

  g_assert_null (clip->inputs[1]);
  test_assert_tensor (bound, "float64[]=6");
}

static void
test_to_attributes (void)
{
  g_autoptr (GraftModel) model = build_and_move (
      "opset 9; input x float64[5]; init a int32[1]=1; init b int32[1]=4; y = Slice(x, a, b, '', a)",
      "starts", NULL);
  const GraftNode *slice = test_node (model, "y");

  g_assert_cmpuint (slice->n_inputs, ==, 1);
  g_assert_cmpint (graft_node_find_attr (slice, "starts")->ints[0], ==, 1);
  g_assert_cmpint (graft_node_find_attr (slice, "ends")->ints[0], ==, 4);
  g_assert_cmpuint (graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER), ==, 0);
}

typedef struct
{
  const char *path;
  const char *model;
  const char *misplaced;
  const char *mention;
} RefusalCase;

static const RefusalCase refusals[] = {
  { "/moves/refused/computed", "opset 11; input x; input a int64[1]; y = Squeeze(x, a)", "axes",
    "is computed" },
  { "/moves/refused/one-of-two", "opset 9; input x; init a int64[1]=0; input b int64[1]; y = Slice(x, a, b)",
    "starts", "is computed" },
  { "/moves/refused/both", "opset 13; input x; init a int64[1]=0; y = Squeeze(x, a) axes=[1]", "axes",
    "both" },
  { "/moves/refused/steps", "opset 9; input x; init a int64[1]=2; y = Slice(x, a, a, '', a)", "starts",
    "no “steps”" },
};

static void
test_refusal (gconstpointer data)
{
  const RefusalCase *c = data;
  g_autoptr (GError) error = NULL;

  graft_model_unref (build_and_move (c->model, c->misplaced, &error));

  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_nonnull (strstr (error->message, c->mention));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/moves/to-input", test_to_input);
  g_test_add_func ("/moves/to-attributes", test_to_attributes);
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    g_test_add_data_func (refusals[i].path, &refusals[i], test_refusal);
  return g_test_run ();
}
