#include "edit/tensor-edit.h"
#include "run/session.h"
#include "support/model-text.h"
#include "support/transform.h"
#include "tensor/convert.h"
#include "transform/fix/fix.h"

#include <string.h>

#define X "input x float32[batch,4];"

/* Every one of these is fixed without a finding left. */
typedef struct
{
  const char *path, *model;
  const char *ops, *output; /* afterwards; the type is the declared one */
} FixCase;

static const FixCase cases[] = {
  { "/fix/sort", X "y = Relu(a); a = Neg(x); output y float32[batch,4]", "Neg Relu", "float32[batch, 4]" },
  { "/fix/node-names", X "a = Neg(x) name=n; y = Relu(a) name=n; output y float32[batch,4]", "Neg Relu",
    "float32[batch, 4]" },
  { "/fix/value-names",
    X "input c bool[]; a = Neg(x); y = If(c) then_branch={ a = Abs(x); output a } else_branch={ e = Neg(a); "
      "output e }; "
      "output y float32[batch,4]",
    "Neg If", "float32[batch, 4]" },
  { "/fix/stale", X "a = Neg(x); shape a float32[1,9]; y = Relu(a); output y float16[rows,9]", "Neg Relu",
    "float32[rows, 4]" },
  { "/fix/negative", "input x float32[-1,-1]; y = Relu(x); output y float32[-1,-1]", "Relu",
    "float32[batch, x_dim1]" },
  { "/fix/negative-in-two-inputs",
    "input a float32[-1]; input b float32[-1]; y = Concat(a, b) axis=0; output y float32[-1]", "Concat",
    "float32[a_dim0+b_dim0]" },
  { "/fix/import", X "y = com.microsoft:Gelu(x); output y float32[batch,4]", "Gelu", "float32[batch, 4]" },
  { "/fix/casts-one-after-another",
    X "init k int64[]=2; a = Mul(x, k); y = Add(a, k); output y float32[batch,4]", "Mul Add",
    "float32[batch, 4]" },
  { "/fix/different-faults-in-a-row",
    X "init k float64[]=2; a = Mul(x, k); b = ReduceSum(a) axes=[1]; c = Erfc(b); init w float64[1,2]=1,2; "
      "init z float64[2]=1,2; y = Gemm(c, w, z); output y float32[batch,2]",
    "Mul ReduceSum Erf Sub Gemm", "float32[batch, 2]" },
  { "/fix/wide-forms-meet",
    "input x float16[2]; init e float32[]=1e-12; a = Add(x, e); b = Neg(a); c = Abs(b); y = Div(c, a); "
    "output y float16[2]",
    "Cast Add Neg Abs Div Cast", "float16[2]" },
  { "/fix/loop-condition",
    X "init n int64[]=3; init on bool[1]=true; y = Loop(n, on, x) body={ input i int64; input c bool[]; "
      "input s; d = Identity(c); t = Neg(s); output d; output t }; output y float32[batch,4]",
    "Loop", "float32[batch, 4]" },
  { "/fix/cast-a-list", X "init s int32[1]=-1; y = Reshape(x, s); output y float32[all]", "Reshape",
    "float32[all]" },
  { "/fix/tiny-weight-may-vanish",
    "input x float16[1,2]; init w float32[2,1]=1,1e-12; y = MatMul(x, w); output y float16[1,1]", "MatMul",
    "float16[1, 1]" },
  { "/fix/cast-computed", X "input n int64[4]; y = Add(x, n); output y float32[batch,4]", "Cast Add",
    "float32[batch, 4]" },
  { "/fix/cast-and-back", X "input h float16[4]; a = Add(x, h); y = Relu(a); output y float16[batch,4]",
    "Cast Add Cast Relu", "float16[batch, 4]" },
  { "/fix/cast-a-condition", X "y = Where(x, x, x); output y float32[batch,4]", "Cast Where",
    "float32[batch, 4]" },
  { "/fix/fraction-is-kept", "input x int64[2]; init k float32[]=0.5; y = Mul(x, k); output y float32[2]",
    "Cast Mul", "float32[2]" },
  { "/fix/surplus-slots", X "y, '' = Relu(x, ''); output y float32[batch,4]", "Relu", "float32[batch, 4]" },
  { "/fix/unnamed-output", X "init k int64[1]=1; '', y = TopK(x, k); output y int64[batch,1]", "TopK",
    "int64[batch, 1]" },
  { "/fix/scalar-to-list", X "init k int64[]=2; y, i = TopK(x, k); output y float32[batch,2]", "TopK",
    "float32[batch, 2]" },
  { "/fix/computed-scalar-to-list", X "n = Size(x); y = Reshape(x, n); output y float32[all]",
    "Size Reshape Reshape", "float32[all]" },
  { "/fix/lists-to-scalars", "init k int64[1]=1; init n int64[1]=4; y = Range(k, n, k); output y int64[3]",
    "Range", "int64[3]" },
  { "/fix/negative-perm", X "y = Transpose(x) perm=[-1,0]; output y float32[4,batch]", "Transpose",
    "float32[4, batch]" },
  { "/fix/split-twice-over",
    "opset 18;" X "init s int64[2]=1,3; a, y = Split(x, s) axis=1 num_outputs=2; output y float32[batch,3]",
    "Split", "float32[batch, 3]" },
  { "/fix/spelling", X "init s float32[2]=1,2; y = Resize(x, '', s) mode=Bilinear; output y float32[batch,8]",
    "Resize", "float32[batch, 8]" },
  { "/fix/returns-outer",
    X
    "input c bool[]; y = If(c) then_branch={ output x } else_branch={ output x }; output y float32[batch,4]",
    "If", "float32[batch, 4]" },
  { "/fix/upsample", "opset 11;" X "init s float32[2]=1,2; y = Upsample(x, s); output y float32[batch,8]",
    "Resize", "float32[batch, 8]" },
  { "/fix/scatter",
    X "init i int64[1,1]=0; init u float32[1,1]=1; y = Scatter(x, i, u); output y float32[batch,4]",
    "ScatterElements", "float32[batch, 4]" },
  { "/fix/corrected-later",
    "opset 18;" X
    "init s float32[2]=1,2; y = GroupNormalization(x, s, s) num_groups=2; output y float32[batch,4]",
    NULL, "float32[batch, 4]" },
  { "/fix/runtime-extension",
    "opset 13;" X "init s float32[4]=random; y = LayerNormalization(x, s); output y float32[batch,4]",
    "LayerNormalization", "float32[batch, 4]" },
  { "/fix/bias-with-spare-axes",
    "input x float32[1,1,3]; init w float32[2,1,1]=ones; init b float32[1,2,1]=ones; y = Conv(x, w, b); "
    "output y float32[1,2,3]",
    "Conv", "float32[1, 2, 3]" },
  { "/fix/empty-list-in-concat",
    X "init e float32[0]=zeros; y = Concat(e, x, x) axis=1; output y float32[batch,8]", "Concat",
    "float32[batch, 8]" },
  { "/fix/input-twice", X X "y = Relu(x); output y float32[batch,4]", "Relu", "float32[batch, 4]" },
  { "/fix/erfc", X "y = Erfc(x); output y float32[batch,4]", "Erf Sub", "float32[batch, 4]" },
  { "/fix/missing-type", X "y = Relu(x); output y", "Relu", "float32[batch, 4]" },
  { "/fix/output-twice", X "y = Relu(x); output y float32[batch,4]; output y float32[batch,4]",
    "Relu Identity", "float32[batch, 4]" },
  { "/fix/initializer-twice",
    X "init w float32[]=1; init w float32[]=1; y = Add(x, w); output y float32[batch,4]", "Add",
    "float32[batch, 4]" },
  { "/fix/weights-as-inputs",
    X "input w float32[4,2]; init w float32[4,2]=random; y = MatMul(x, w); output y float32[batch,2]",
    "MatMul", "float32[batch, 2]" },
  { "/fix/norm-of-one-sample",
    "input x float32[1,2,3]; init s float32[2]=1,2; y, m, v = BatchNormalization(x, s, s, s, s) "
    "training_mode=1; output y float32[1,2,3]",
    "InstanceNormalization", "float32[1, 2, 3]" },
  { "/fix/first-sample-only", X "init i int64[1]=0; a = Gather(x, i); y = Relu(a); output y float32[1,4]",
    NULL, "float32[batch, 4]" },
  { "/fix/attribute-to-input", "opset 18;" X "y = ReduceMean(x) axes=[1]; output y float32[batch,4]",
    "ReduceMean", "float32[batch, 1]" },
  { "/fix/input-to-attribute",
    "opset 11;" X "init a int64[1]=0; y = Unsqueeze(x, a); output y float32[1,batch,4]", "Unsqueeze",
    "float32[1, batch, 4]" },
  { "/fix/dead",
    X "init k float32[]=1; init u float32[]=2; a = Add(x, k); b = Neg(a); y = Relu(x); output y "
      "float32[batch,4]",
    "Relu", "float32[batch, 4]" },
  { "/fix/ir-version", "ir 99;" X "y = Relu(x); output y float32[batch,4]", "Relu", "float32[batch, 4]" },
  { "/fix/opset", "opset 11;" X "y = HardSwish(x); output y float32[batch,4]", "HardSwish",
    "float32[batch, 4]" },
  { "/fix/frozen", X "init s int64[3]=1,2,2; y = Reshape(x, s); output y float32[1,2,2]", "Reshape",
    "float32[batch, 2, 2]" },
  { "/fix/adaptive-pool",
    "opset org.pytorch.aten 1; input x float32[1,2,4,4]; init s int64[2]=2,2;"
    "y = org.pytorch.aten:ATen(x, s) operator=adaptive_avg_pool2d; output y float32[1,2,2,2]",
    "AveragePool", "float32[1, 2, 2, 2]" },
};

static GPtrArray *
check (const GraftModel *model)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  return graft_check_graphs (model, shapes);
}

static void
assert_ops (const GraftModel *model, const char *want)
{
  g_autofree char *ops = test_list_ops (model->graph);

  g_assert_cmpstr (ops, ==, want);
}

static void
fix_all (GraftModel **model)
{
  g_assert_true (test_apply_transform (&graft_fix, "", model, NULL, NULL));
}

static void
test_fix (gconstpointer data)
{
  const FixCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GPtrArray) before = check (model);
  g_autoptr (GPtrArray) after = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *type = NULL;
  const GraftEntry *output;

  g_assert_cmpuint (before->len, >, 0);
  test_apply_transform (&graft_fix, "", &model, NULL, &error);
  g_assert_no_error (error);
  after = check (model);
  g_assert_cmpstr (after->len > 0 ? ((GraftFinding *) after->pdata[0])->message : NULL, ==, NULL);
  if (c->ops != NULL)
    assert_ops (model, c->ops);
  output = graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, 0);
  type = graft_info_to_string (output->type);
  g_assert_cmpstr (output->value->name, ==, "y");
  g_assert_cmpstr (type, ==, c->output);
}

static void
test_one_place (void)
{
  g_autoptr (GraftModel) model = test_model ("ir 99;" X "a = Neg(x); b = Abs(x); output x");

  g_assert_true (test_apply_transform (&graft_fix, "dead-node --node a", &model, NULL, NULL));
  assert_ops (model, "Abs");
  g_assert_cmpint (model->ir_version, ==, 99);
}

/* Returns: (transfer full): what the model's one output is when its one input is @literal */
static GraftTensor *
run (const GraftModel *model, const char *literal)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftRun) result = NULL;

  g_hash_table_insert (feeds, g_strdup ("x"), test_info (literal));
  result = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, &error);
  g_assert_no_error (error);
  return graft_tensor_ref (graft_run_get (result, test_value (model, "y"))->tensor);
}

static void
test_small_epsilon_survives (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float16[2,2]; init e float32[]=1e-12; n = ReduceL2(x) axes=[1]; m = Max(n, e);"
                  "s = Shape(x); wide = Expand(m, s); y = Div(x, wide); output y float16[2,2]");
  g_autoptr (GraftTensor) y = NULL;

  fix_all (&model);
  y = run (model, "float16[2,2]=0,0,0,3");
  test_assert_tensor (y, "float16[2,2]=0,0,0,1");
}

static void
test_training_mode_is_kept_unless_asked (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[2,1]; init s float32[1]=1; init m "
                                             "float32[1]=2; init v float32[1]=4; init on bool[]=true;"
                                             "a, b, c = BatchNormalization(x, s, s, m, v) training_mode=1 "
                                             "epsilon=0.0; y = Dropout(a, '', on); output y float32[2,1]");
  g_autoptr (GraftTensor) y = NULL;

  fix_all (&model);
  g_assert_cmpint (graft_node_get_int (test_node (model, "a"), "training_mode", 0), ==, 1);
  g_assert_true (test_apply_transform (&graft_fix, "training-mode", &model, NULL, NULL));
  y = run (model, "float32[2,1]=4,8");
  test_assert_tensor (y, "float32[2,1]=2,4");
}

static void
test_hopeless_fix_is_not_offered (void)
{
  g_autoptr (GraftModel) model = test_model ("opset 11;" X "input a int64[1]; y = Unsqueeze(x, a); output y");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftFixAdvisor) advisor = graft_fix_advisor_new (model, shapes);
  g_autoptr (GPtrArray) findings = check (model);

  g_assert_cmpint (((GraftFinding *) findings->pdata[0])->code, ==, GRAFT_FINDING_BAD_ARITY);
  g_assert_cmpint (graft_fix_advisor_describe (advisor, findings->pdata[0], NULL), ==, GRAFT_FIX_NONE);
}

static void
test_fraction_is_no_index (void)
{
  g_autoptr (GraftModel) model = test_model (X "init k float32[]=0.5; y = Gather(x, k); output y");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftFixAdvisor) advisor = graft_fix_advisor_new (model, shapes);
  g_autoptr (GPtrArray) findings = check (model);

  g_assert_cmpint (graft_fix_advisor_describe (advisor, findings->pdata[0], NULL), ==, GRAFT_FIX_NONE);
}

static void
test_underflow_is_counted (void)
{
  g_autoptr (GraftTensor) before = test_tensor ("float32[4]=0,1e-12,1e-4,1e6");
  g_autoptr (GraftTensor) after = graft_tensor_convert (before, GRAFT_DTYPE_FLOAT16, NULL);

  g_assert_cmpint (graft_tensor_count_overflows (before, after), ==, 2);
}

/* Which of the two the reader meant is for the user to say. */
static void
test_renamed_value_is_not_removed (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "a = Neg(x) name=left; a = Abs(x) name=right; y = Add(a, a); output y");

  g_assert_true (test_apply_transform (&graft_fix, "", &model, NULL, NULL));
  assert_ops (model, "Neg Abs Add");
}

static void
test_future_opset_keeps_its_ir_version (void)
{
  g_autoptr (GraftModel) model = test_model ("ir 14; opset 99;" X "y = Relu(x); output y");

  g_assert_true (test_apply_transform (&graft_fix, "", &model, NULL, NULL));
  g_assert_cmpint (model->ir_version, ==, 14);
}

static void
test_many_namesakes_count_up (void)
{
  g_autoptr (GString) text = g_string_new (X);
  g_autoptr (GraftModel) model = NULL;
  guint count = 0;

  for (int i = 0; i < 300; i++)
    g_string_append_printf (text, "v%d = Neg(x) name=n; output v%d;", i, i);
  model = test_model (text->str);
  g_assert_true (test_apply_transform (&graft_fix, "duplicate-name", &model, NULL, NULL));
  for (const GraftNode *node = model->graph->first_node->next; node != NULL; node = node->next)
    {
      g_autofree char *want = g_strdup_printf ("n_%u", ++count);

      g_assert_cmpstr (node->name, ==, want);
    }
  g_assert_cmpuint (count, ==, 299);
}

static void
test_refusals (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1,n]; init s int64[2]=2,3; y = Reshape(x, s); output y");
  g_autoptr (GError) error = NULL;

  g_assert_false (test_apply_transform (&graft_fix, "frozen-dim", &model, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_clear_error (&error);
  g_assert_false (test_apply_transform (&graft_fix, "frozen", &model, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_fix);
  g_test_add_func ("/fix/one-place", test_one_place);
  g_test_add_func ("/fix/small-epsilon-survives", test_small_epsilon_survives);
  g_test_add_func ("/fix/training-mode-is-kept-unless-asked", test_training_mode_is_kept_unless_asked);
  g_test_add_func ("/fix/hopeless-fix-is-not-offered", test_hopeless_fix_is_not_offered);
  g_test_add_func ("/fix/fraction-is-no-index", test_fraction_is_no_index);
  g_test_add_func ("/fix/underflow-is-counted", test_underflow_is_counted);
  g_test_add_func ("/fix/renamed-value-is-not-removed", test_renamed_value_is_not_removed);
  g_test_add_func ("/fix/future-opset-keeps-its-ir-version", test_future_opset_keeps_its_ir_version);
  g_test_add_func ("/fix/many-namesakes-count-up", test_many_namesakes_count_up);
  g_test_add_func ("/fix/refusals", test_refusals);
  return g_test_run ();
}
