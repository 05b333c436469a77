#include "check/error-text.h"
#include "check/trace.h"
#include "support/model-text.h"

#include <math.h>
#include <string.h>

#define X "input x float32[batch,4];"

#define LOOP(condition, counter_type, condition_type)                                                        \
  X "init n int64[]=3; y = Loop(n, " condition ", x) body={ input i " counter_type                           \
    "; input c " condition_type "; input s; d = Identity(c); t = Neg(s); output d; output t }; output y"
#define STRIDED(sizes, pads)                                                                                 \
  "input x float32[1,1," sizes "]; init k float32[1,1,3,3]=ones; y = Conv(x, k) strides=[2,2] pads=" pads    \
  "; output y"

typedef struct
{
  const char *path, *model;
  const char *findings; /* each as `code@node`, with `!` after an error */
  const char *words;    /* nullable: in the first one's message */
} FindingCase;

static const FindingCase cases[] = {
  { "/check/sound", X "y = Relu(x); output y float32[batch,4]", "" },
  { "/check/loop/condition-is-a-list", "init on bool[1]=true;" LOOP ("on", "int64[]", "bool[]"),
    "shape-mismatch@y!", "needs a single number" },
  { "/check/loop/condition-is-no-list", "init on bool[]=true;" LOOP ("on", "int64[]", "bool[1]"),
    "shape-mismatch@y!", "needs a list" },
  { "/check/loop/lists-inside-and-out", "init on bool[1]=true;" LOOP ("on", "int64[1]", "bool[1]"), "" },
  { "/check/loop/counter-without-a-shape", LOOP ("''", "int64", "bool[]"), "missing-type@y! missing-type@y",
    "“i” is declared without a shape" },
  { "/check/padding/same-at-one-size", STRIDED ("h,w", "[0,0,1,1]"), "frozen-dim@y", "Axis 2 has any size" },
  { "/check/padding/in-a-pad",
    "input x float32[1,1,8,w]; init p int64[8]=0,0,0,0,0,0,1,1; wide = Pad(x, p); y = MaxPool(wide) "
    "kernel_shape=[3,3] strides=[2,2]; output y",
    "frozen-dim@wide", "Axis 3 has any size" },
  { "/check/padding/even", STRIDED ("h,w", "[1,1,1,1]"), "" },
  { "/check/padding/causal", STRIDED ("h,w", "[1,1,0,0]"), "" },
  { "/check/padding/fixed-size", STRIDED ("8,8", "[0,0,1,1]"), "" },
  { "/check/frozen-size-excuses-no-flaw",
    X "init k int64[]=2; a, i = TopK(x, k); init s int64[1]=2; y = Reshape(a, s); output y",
    "shape-mismatch@a! frozen-dim@y" },
  { "/check/undefined", X "features = Relu(x); y = Add(feature, feature); output y", "undefined-value@y!",
    "Perhaps “features” was meant" },
  { "/check/undefined-output", X "output y", "undefined-value@!", "listed as an output" },
  { "/check/value-written-twice", X "y = Relu(x) name=a; y = Neg(x) name=b; output y", "duplicate-name@b!",
    "“a” and “b” both write" },
  { "/check/inner-value-shadows",
    X "input c bool[]; a = Neg(x); y = If(c) then_branch={ a = Abs(x) name=inner; output a } else_branch={ "
      "e = Neg(a); output e }; output y",
    "duplicate-name@inner!" },
  { "/check/branch-may-use-the-result-name",
    X "input c bool[]; y = If(c) then_branch={ y = Abs(x); output y } else_branch={ e = Neg(x); output e }; "
      "output y",
    "" },
  { "/check/cycle", X "a = Add(x, b); b = Relu(a); output b", "cycle@a!", "a → b → a" },
  { "/check/reads-itself", "a = Relu(a); output a", "cycle@a!" },
  { "/check/unsorted", X "y = Relu(a); a = Neg(x); output y", "unsorted-nodes@y" },
  { "/check/misspelled-operator", X "y = Rellu(x); output y", "unknown-op@y!" },
  { "/check/custom-operators-warn-once", "opset vendor 1;" X "a = vendor:Op(x); y = vendor:Op(a); output y",
    "unknown-op@a", "1 more node" },
  { "/check/fallback", "opset org.pytorch.aten 1;" X "y = org.pytorch.aten:ATen(x) operator=fancy; output y",
    "unknown-op@y!", "fancy" },
  { "/check/too-new", "opset 11;" X "y = HardSwish(x); output y", "op-not-in-opset@y!", "opset 14" },
  { "/check/function-domain",
    "function local:F { input a; b = Neg(a); output b }; opset local 0;" X "y = local:F(x); output y",
    "missing-opset@y!" },
  { "/check/independent-faults",
    X "init i int64[]=1; init w float32[5,2]=zeros; a = Add(x, i); b = MatMul(x, w); y = Add(a, b); output y",
    "type-mismatch@a! shape-mismatch@b!" },
  { "/check/constant-index", X "init i int64[]=4; y = Gather(x, i) axis=1; output y", "bad-value@y!",
    "Index 4" },
  { "/check/stale-once",
    X "a = Relu(x); b = Relu(a); y = Relu(b); shape a float32[batch,9]; shape b float32[batch,9]; output y",
    "stale-shape@a", "1 stored shape after" },
  { "/check/stale-type", X "y = Relu(x); output y int64[batch,4]", "stale-shape@y!" },
  { "/check/every-frozen-place",
    X "init s int64[3]=2,2,2; init g float32[2,2,2]=zeros; a = Reshape(x, s); y = Add(a, g); output y "
      "float32[2,2,2]",
    "frozen-dim@a frozen-dim@y", "only while batch is 2" },
  { "/check/frozen-indices",
    X "init s int64[3]=1,2,2; a = Reshape(x, s); init i int64[1,2,2]=0,3,0,1; y = GatherND(x, i); output a; "
      "output y",
    "frozen-dim@a frozen-dim@y" },
  { "/check/spilled-batch",
    X "init s int64[2]=1,-1; init w float32[4,2]=zeros; flat = Reshape(x, s); r = Relu(flat); y = MatMul(r, "
      "w); "
      "output y",
    "frozen-dim@flat", "[1, 4*batch]" },
  { "/check/shuffled-samples",
    "input x float32[batch,3,8]; init s int64[4]=1,3,-1,2; y = Reshape(x, s); output y", "frozen-dim@y",
    "unless batch is 1" },
  { "/check/dead-branch-once", X "a = Relu(x); b = Relu(a); init u float32[]=1; init v float32[]=1; output x",
    "dead-node@b dead-node@" },
  { "/check/no-output", X "y = Relu(x)", "no-output@" },
  { "/check/nan", X "init w float32[4]=1,nan,inf,1; y = Mul(x, w); output y", "non-finite@y",
    "1 NaN and 1 infinite" },
  { "/check/mask-may-be-infinite", X "init w float32[4]=0,0,-inf,0; y = Add(x, w); output y", "" },
  { "/check/old-ir", "ir 3;" X "init w float32[]=1; y = Add(x, w); output y", "ir-version@" },
  { "/check/newest-ir", "ir 14;" X "y = Relu(x); output y", "" },
  { "/check/future-ir", "ir 15;" X "y = Relu(x); output y", "ir-version@!" },
  { "/check/future-operator", "opset 99;" X "y = Novel(x); output y", "unknown-op@y not-checked@",
    "newer than Graft" },
  { "/check/retired", "opset 11;" X "init s float32[2]=1,2; y = Upsample(x, s); output y",
    "op-not-in-opset@y!", "from opset 10" },
  { "/check/corrected-later",
    "opset 18;" X "init s float32[2]=1,1; y = GroupNormalization(x, s, s) num_groups=2; output y",
    "op-not-in-opset@y" },
  { "/check/surplus-input", X "y = Relu(x, ''); output y", "bad-arity@y!", "at most 1" },
  { "/check/unnamed-output", X "init k int64[1]=1; '', y = TopK(x, k) name=top; output y", "bad-arity@top!",
    "“Values”" },
  { "/check/scalar-for-list", X "init k int64[]=1; y, i = TopK(x, k); output y", "shape-mismatch@y!",
    "needs a list" },
  { "/check/list-for-scalar", "init k int64[1]=1; y = Range(k, k, k); output y",
    "shape-mismatch@y! shape-mismatch@y! shape-mismatch@y!" },
  { "/check/computed-range-bound", X "init k int64[]=1; n = Shape(x) end=1; y = Range(k, n, k); output y",
    "" },
  { "/check/negative-perm", X "y = Transpose(x) perm=[-1,0]; output y", "bad-attribute@y!" },
  { "/check/repeated-perm", X "y = Transpose(x) perm=[0,0]; output y", "bad-attribute@y!" },
  { "/check/axis-out-of-range", X "y = Concat(x, x) axis=2; output y", "bad-attribute@y!" },
  { "/check/ranks-differ", X "init k float32[4]=zeros; y = Concat(x, k) axis=1; output y",
    "shape-mismatch@y!" },
  { "/check/split-twice-over",
    "opset 18;" X "init s int64[2]=2,2; a, y = Split(x, s) axis=1 num_outputs=2; output y",
    "bad-attribute@a!" },
  { "/check/later-choice", "opset 18;" X "init p int64[4]=0,1,0,1; y = Pad(x, p) mode=wrap; output y",
    "bad-attribute@y", "lets it pass" },
  { "/check/no-such-choice", "opset 18;" X "init p int64[4]=0,1,0,1; y = Pad(x, p) mode=mirror; output y",
    "bad-attribute@y!" },
  { "/check/odd-flag", X "y = ReduceMax(x) axes=[1] keepdims=2; output y", "bad-attribute@y" },
  { "/check/odd-flag-hides-nothing", X "y = ReduceMax(x) keepdims=2 other=1; output y", "bad-attribute@y!" },
  { "/check/new-vendor-attribute", "opset com.microsoft 1;" X "y = com.microsoft:Gelu(x) novel=1; output y",
    "not-checked@y", "later ONNX Runtime" },
  { "/check/new-vendor-input", "opset com.microsoft 1;" X "y = com.microsoft:Gelu(x, x); output y",
    "not-checked@y" },
  { "/check/returns-outer",
    X "input c bool[]; y = If(c) then_branch={ t = Neg(x); output t } else_branch={ output x }; output y",
    "bad-graph@y!" },
  { "/check/untyped-input", "input x; y = Relu(x); output y float32[2]", "missing-type@!" },
  { "/check/shapeless-output", X "y = Relu(x); output y float32", "missing-type@y", "without a shape" },
  { "/check/default-of-another-shape", "input w float32[1]; init w float32[3]=zeros; y = Relu(w); output y",
    "stale-shape@!" },
  { "/check/output-twice", X "y = Relu(x); output y; output y; output y", "duplicate-output@y" },
  { "/check/weights-as-inputs",
    X "input w float32[4,4]; input b float32[4]; init w float32[4,4]=zeros; init b float32[4]=zeros; m = "
      "MatMul(x, w); y = Add(m, b); output y",
    "weights-as-inputs@", "2 initializers" },
  { "/check/default-is-no-weight", X "input t float32[]; init t float32[]=0.5; y = Greater(x, t); output y",
    "" },
  { "/check/training-norm",
    X "init s float32[4]=ones; y, m, v = BatchNormalization(x, s, s, s, s) training_mode=1; output y",
    "training-mode@y" },
  { "/check/training-dropout", X "init on bool[]=true; y = Dropout(x, '', on); output y", "training-mode@y" },
  { "/check/dropout-of-nothing", X "init on bool[]=true; init r float32[]=0; y = Dropout(x, r, on); output y",
    "" },
  { "/check/first-sample-only", X "init i int64[]=0; y = Gather(x, i); output y", "partial-batch@y" },
  { "/check/first-two-samples", X "init a int64[1]=0; init b int64[1]=2; y = Slice(x, a, b); output y",
    "partial-batch@y" },
  { "/check/first-sample-for-its-shape",
    X "init i int64[]=0; f = Gather(x, i); s = Shape(f); y = Expand(x, s); output y", "" },
  { "/check/no-columns", X "init a int64[1]=4; init axis int64[1]=1; y = Slice(x, a, a, axis); output y",
    "" },
  { "/check/first-column", X "init i int64[]=0; y = Gather(x, i) axis=1; output y", "" },
  { "/check/mixed-samples", X "y = Softmax(x) axis=0; output y", "mixed-samples@y" },
  { "/check/points-may-be-mixed", "input x float32[points,3]; y = ReduceMax(x) axes=[0]; output y", "" },
  { "/check/future-opset", "opset 99;" X "y = Relu(x); output y", "not-checked@" },
};

static void
test_findings (gconstpointer data)
{
  const FindingCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);
  g_autoptr (GString) got = g_string_new (NULL);
  const GraftFinding *first = NULL;

  graft_check_frozen_batch (model, shapes, findings, NULL);
  g_ptr_array_extend_and_steal (findings, graft_check_weights (model, NULL, NULL, NULL));
  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];
      const GraftNode *node = graft_model_get_node (model, finding->node);

      /* Most cases leave their outputs without a type, for brevity. */
      if (finding->code == GRAFT_FINDING_MISSING_TYPE && strstr (c->findings, "missing-type") == NULL)
        continue;
      first = first != NULL ? first : finding;
      g_string_append_printf (got, "%s%s@%s%s", got->len > 0 ? " " : "",
                              graft_finding_code_get_name (finding->code), node != NULL ? node->name : "",
                              finding->severity == GRAFT_SEVERITY_ERROR ? "!" : "");
    }
  g_assert_cmpstr (got->str, ==, c->findings);
  if (c->words != NULL && strstr (first->message, c->words) == NULL)
    g_assert_cmpstr (first->message, ==, c->words);
}

static void
test_nan_in_a_later_part (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[1,2000]; y = MatMul(x, w); output y");
  g_autoptr (GraftTensor) data =
      graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT32, 2, (gint64[]){ 2000, 1000 }, NULL);
  g_autoptr (GraftWeight) weight = graft_weight_new (data);
  g_autoptr (GPtrArray) findings = NULL;

  ((float *) data->data)[1200007] = ((float *) data->data)[1999999] = NAN;
  graft_graph_add_initializer (model->graph, test_value (model, "w"), weight);
  findings = graft_check_weights (model, NULL, NULL, NULL);
  g_assert_cmpstr (((GraftFinding *) findings->pdata[0])->message, ==,
                   "“w”: 2 NaN and 0 infinite among 2000000 elements, the first at [1200, 7].");
}

typedef struct
{
  const char *path, *model, *paths;
} TraceCase;

static const TraceCase traces[] = {
  { "/trace/skip-connection",
    "input x float32[1,2,9,9]; a = Relu(x); p = MaxPool(a) kernel_shape=[2,2] strides=[2,2]; r = Relu(p);"
    "init k float32[4]=1,1,2,2; u = Resize(r, '', k); y = Add(a, u); output y",
    "x=9 a=9 | x=9 p=4 u=8" },
  { "/trace/through-shape-arithmetic",
    "input x float32[6,5]; input b float32[4]; s = Shape(x) end=1; init two int64[1]=2; h = Div(s, two);"
    "z = ConstantOfShape(h); y = Add(z, b); output y",
    "x=6 h=3 z=3 | b=4" },
  { "/trace/weights",
    "input x float32[3,5]; t = Transpose(x); init w float32[4,2]=zeros; y = MatMul(t, w); output y",
    "x=3 t=3 | w=4" },
};

static void
test_trace (gconstpointer data)
{
  const TraceCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);
  g_autoptr (GPtrArray) paths = graft_trace_conflict (model, shapes, findings->pdata[0]);
  g_autoptr (GString) got = g_string_new (NULL);

  for (guint i = 0; i < paths->len; i++)
    for (guint k = 0; k < ((GArray *) paths->pdata[i])->len; k++)
      {
        const GraftTraceStep *step = &g_array_index ((GArray *) paths->pdata[i], GraftTraceStep, k);

        g_string_append_printf (got, "%s%s=%d",
                                k > 0   ? " "
                                : i > 0 ? " | "
                                        : "",
                                graft_model_get_value (model, step->value)->name, (int) step->size.value);
      }
  g_assert_cmpstr (got->str, ==, c->paths);
}

static void
test_no_paths_among_very_many_inputs (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[2,3]; input z float32[2,4]; y = Concat(x, z) axis=0; output y");
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GPtrArray) findings = NULL;
  g_autoptr (GPtrArray) paths = NULL;

  for (guint i = 2; i < 1000; i++)
    graft_node_set_input (test_node (model, "y"), i, test_value (model, "x"));
  shapes = graft_infer (model, NULL, NULL, NULL);
  findings = graft_check_graphs (model, shapes);
  g_assert_cmpint (((GraftFinding *) findings->pdata[0])->code, ==, GRAFT_FINDING_SHAPE_MISMATCH);
  paths = graft_trace_conflict (model, shapes, findings->pdata[0]);
  g_assert_cmpuint (paths->len, ==, 0);
}

typedef struct
{
  const char *path, *text, *output; /* the first output of the node that is found, or NULL */
} MessageCase;

static const MessageCase messages[] = {
  { "/message/runtime",
    "[ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running Reshape node. "
    "Name:'/head/Reshape_1' Status Message: x",
    "b" },
  { "/message/not-a-longer-name",
    "running Reshape node. Name:'/head/Reshape' Status Message: /onnxruntime_src/reshape_helper.h:45", "a" },
  { "/message/innermost",
    "running If node. Name:'gate' Status Message: Non-zero status code returned while running Neg node. "
    "Name:'inner'",
    "t" },
  { "/message/optimised", "running FusedConv node. Name:'/head/Reshape_1_token_7' Status", "b" },
  { "/message/load",
    "Load model from m.onnx failed:Node (gate) Op (If) [ShapeInferenceError] Incompatible dimensions", "g" },
  { "/message/checker",
    "[ShapeInferenceError] (op_type:Reshape, node name: /head/Reshape): Invalid Target shape", "a" },
  { "/message/tensorrt-layer", "[E] Error[4]: /head/Reshape_1: IShuffleLayer: reshape changes volume", "b" },
  { "/message/tensorrt-output",
    "[E] [TRT] ModelImporter.cpp:771: While parsing node number 3 [Relu -> \"417\"]:", "417" },
  { "/message/tensorrt-fused",
    "Could not find any implementation for node {ForeignNode[/head/Reshape...gate]}.", "a" },
  { "/message/nameless",
    "Non-zero status code returned while running Relu node. Name:'' Status Message: failed", "417" },
  { "/message/first-of-several",
    "Inference error(s): (op_type:Reshape, node name: /head/Reshape): [ShapeInferenceError] "
    "x\n(op_type:Reshape, node name: /head/Reshape_1): y",
    "a" },
  { "/message/fused", "running FusedGemm node. Name:'fused /head/Reshape_1/MatMulAddFusion' Status", "b" },
  { "/message/fused-plain-name", "running FusedMatMul node. Name:'gate/MatMulScaleFusion/' Status", "g" },
  { "/message/named-after-a-value", "running Conv node. Name:'417_nchwc' Status Message: x", "417" },
  { "/message/inserted-cast", "running Cast node. Name:'InsertedPrecisionFreeCast_417' Status", "417" },
  { "/message/nameless-on-loading", "FAIL : Node () Op (Relu) [ShapeInferenceError] Incompatible dimensions",
    "417" },
  { "/message/nameless-in-checker", "Inference error(s): (op_type:Relu): [ShapeInferenceError] x", "417" },
  { "/message/nameless-kernel", "Could not find an implementation for Relu(14) node with name ''", "417" },
  { "/message/unregistered", "Fatal error: ai.onnx:Neg(-1) is not a registered function/op", "t" },
  { "/message/ordinary-words", "a gate with 417 errors, b", NULL },
};

static void
test_message (gconstpointer data)
{
  const MessageCase *c = data;
  g_autoptr (GraftModel) model =
      test_model (X "a = Reshape(x, x) name=/head/Reshape; b = Reshape(a, x) name=/head/Reshape_1;"
                    "g = If(x) name=gate then_branch={ t = Neg(b) name=inner; output t } else_branch={ "
                    "output b }; 417 = Relu(g)");
  const GraftNode *node;

  graft_node_set_name (test_node (model, "417"), "");
  node = graft_find_node_in_error (model, c->text, NULL);
  g_assert_cmpstr (node != NULL ? node->outputs[0]->name : NULL, ==, c->output);
}

static void
test_nameless_among_several (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "init w float32[5]=zeros; a = Add(x, x); y = Add(a, w); output y");

  GRAFT_FOR_EACH_NODE (node, model->graph)
    graft_node_set_name (node, "");
  g_assert_true (graft_find_node_in_error (model, "Node () Op (Add) Incompatible dimensions", NULL)
                 == model->graph->last_node);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_findings);
  for (gsize i = 0; i < G_N_ELEMENTS (traces); i++)
    g_test_add_data_func (traces[i].path, &traces[i], test_trace);
  for (gsize i = 0; i < G_N_ELEMENTS (messages); i++)
    g_test_add_data_func (messages[i].path, &messages[i], test_message);
  g_test_add_func ("/message/nameless-among-several", test_nameless_among_several);
  g_test_add_func ("/check/nan-in-a-later-part", test_nan_in_a_later_part);
  g_test_add_func ("/trace/no-paths-among-very-many-inputs", test_no_paths_among_very_many_inputs);
  return g_test_run ();
}
