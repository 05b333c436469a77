/* New nodes start out with inputs and attributes that fit the value they read. */
#include "edit/selection.h"
#include "recipe/proposal.h"
#include "recipe/support.h"

typedef struct
{
  const char *op_type;
  int opset;
  const char *input;
  gint64 width;
  const char *want;
} Case;

#define IMAGE "float32[n,4,8,8]"

static const Case cases[] = {
  { "Gemm", 17, "float16[n,6]", 5, "float16[n, 5]" },
  { "MatMul", 17, "float32[n,7,6]", 0, "float32[n, 7, 6]" },
  { "Conv", 17, IMAGE, 10, "float32[n, 10, 8, 8]" },
  { "Conv", 11, "float32[n,4,8]", 0, "float32[n, 4, 8]" },
  { "ConvTranspose", 17, IMAGE, 2, "float32[n, 2, 16, 16]" },
  { "LSTM", 17, "float32[t,n,6]", 5, "float32[t, 1, n, 5]" },
  { "GRU", 17, "float32[t,n,6]", 5, "float32[t, 1, n, 5]" },
  { "BatchNormalization", 9, IMAGE, 0, "float32[n, 4, 8, 8]" },
  { "BatchNormalization", 17, IMAGE, 0, "float32[n, 4, 8, 8]" },
  { "GroupNormalization", 21, IMAGE, 0, "float32[n, 4, 8, 8]" },
  { "LayerNormalization", 17, IMAGE, 0, "float32[n, 4, 8, 8]" },
  { "MaxPool", 17, IMAGE, 0, "float32[n, 4, 4, 4]" },
  { "AdaptiveMaxPool", 17, IMAGE, 0, "float32[n, 4, 1, 1]" },
  { "Resize", 11, IMAGE, 0, "float32[n, 4, 16, 16]" },
  { "Resize", 18, IMAGE, 0, "float32[n, 4, 16, 16]" },
  { "Pad", 10, IMAGE, 0, "float32[n, 4, 10, 10]" },
  { "Pad", 17, "float32[n,4]", 0, "float32[n, 4]" },
  { "Unsqueeze", 11, "int64[3]", 0, "int64[1, 3]" },
  { "Unsqueeze", 13, "int64[3]", 0, "int64[1, 3]" },
  { "Reshape", 17, IMAGE, 0, "float32[n, 256]" },
  { "Transpose", 17, IMAGE, 0, "float32[8, 8, 4, n]" },
  { "Div", 17, "int32[3]", 0, "int32[3]" },
  { "Clip", 17, IMAGE, 0, "float32[n, 4, 8, 8]" },
  { "TopK", 17, "float32[n,9]", 0, "float32[n, 1]" },
  { "QuantizeLinear", 17, "float32[3]", 0, "uint8[3]" },
};

static const GraftSchema *
find_operator (const GraftGraph *graph, const char *name)
{
  g_autoptr (GPtrArray) schemas = graft_proposal_list_operators (graph);

  for (guint i = 0; i < schemas->len; i++)
    if (g_str_equal (((const GraftSchema *) schemas->pdata[i])->name, name))
      return schemas->pdata[i];
  return NULL;
}

static void
commit_proposal (GraftHistory *history, const char *op_type, const GraftPlacement *placement, gint64 width)
{
  g_autoptr (GraftProposal) proposal = graft_proposal_new (
      find_operator (placement->graph, op_type), placement, graft_history_get_shapes (history), NULL, width);
  g_autofree char *recipe = graft_proposal_to_recipe (proposal, placement);

  commit_text (history, recipe);
  g_assert_cmpuint (graft_shapes_get_faults (graft_history_get_shapes (history))->len, ==, 0);
}

static void
test_insertion (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *text =
      g_strdup_printf ("opset %d; input x %s; y = Identity(x); output y %s", c->opset, c->input, c->input);
  g_autoptr (GraftHistory) history = history_from_text (text);
  const GraftModel *model = graft_history_get_model (history);
  g_autofree char *got = NULL;

  commit_proposal (history, c->op_type, &(GraftPlacement){ model->graph, test_value (model, "x"), TRUE },
                   c->width);
  model = graft_history_get_model (history);
  got = graft_info_to_string (graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, 0)->type);
  g_assert_cmpstr (got, ==, c->want);
}

static void
test_replace_and_add (void)
{
  g_autoptr (GraftHistory) history = history_from_text (
      "input x float32[1,1,9]; init k float32[]=2; p = MaxPool(x) kernel_shape=[3]; y = Add(p, k); output y");
  const GraftModel *model = graft_history_get_model (history);
  g_autofree char *dump = NULL;

  commit_proposal (history, "AveragePool",
                   &(GraftPlacement){ model->graph, .replaced = test_node (model, "p") }, 0);
  commit_proposal (history, "Mul", &(GraftPlacement){ model->graph, .replaced = test_node (model, "y") }, 0);
  commit_proposal (history, "Neg", &(GraftPlacement){ model->graph, test_value (model, "p") }, 0);
  dump = dump_model (graft_history_get_model (history));
  test_assert_contains (dump, "p=AveragePool(x) kernel_shape=3; y=Mul(p,k); Neg_output_0=Neg(p)");
}

static void
test_lists_the_opset (void)
{
  g_autoptr (GraftModel) old = load_text ("opset 13");
  g_autoptr (GraftModel) recent = load_text ("opset 20");

  g_assert_null (find_operator (old->graph, "Gelu"));
  g_assert_null (find_operator (old->graph, "Upsample"));
  g_assert_cmpint (find_operator (recent->graph, "Gelu")->since, ==, 20);
}

static void
test_selection_boundary (void)
{
  g_autoptr (GraftModel) model =
      load_text ("input x float32[2]; init k float32[]=2; a = Relu(x); b = Mul(a, k);"
                 "c = Add(b, x); y = Sub(c, b); output y");
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_autoptr (GPtrArray) inputs = NULL;
  g_autoptr (GPtrArray) outputs = NULL;
  GraftValue *want_inputs[] = { test_value (model, "a"), test_value (model, "x") };
  GraftValue *want_outputs[] = { test_value (model, "b"), test_value (model, "c") };

  g_ptr_array_add (nodes, test_node (model, "b"));
  g_ptr_array_add (nodes, test_node (model, "c"));
  inputs = graft_selection_list_inputs (nodes);
  outputs = graft_selection_list_outputs (nodes);
  g_assert_cmpmem (inputs->pdata, inputs->len * sizeof (gpointer), want_inputs, sizeof want_inputs);
  g_assert_cmpmem (outputs->pdata, outputs->len * sizeof (gpointer), want_outputs, sizeof want_outputs);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strdup_printf ("/proposal/insert/%s-%d", cases[i].op_type, cases[i].opset);

      g_test_add_data_func (path, &cases[i], test_insertion);
    }
  g_test_add_func ("/proposal/replace-and-add", test_replace_and_add);
  g_test_add_func ("/proposal/lists-the-opset", test_lists_the_opset);
  g_test_add_func ("/selection/boundary", test_selection_boundary);
  return g_test_run ();
}
