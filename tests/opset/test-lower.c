/* Each lowered model must be proved the same. tests/reference/lowering.py asks ONNX Runtime too. */
#include "support/feeds.h"
#include "support/model-text.h"
#include "support/transform.h"
#include "transform/opset/set-opset.h"

typedef struct
{
  const char *path;
  const char *model; /* without its output, `y` */
  int opset;
  const char *want; /* part of the operators afterwards, or else of the message */
} LowerCase;

#define X "input x float32[batch,4,6,6]; "
#define LIST(name, size) "init " name " float32[" size "]=random:" size "; "

static const LowerCase lowered[] = {
  { "/lower/axes", "opset 18; " X "init a int64[1]=-1; y = ReduceMean(x, a)", 9, "ReduceMean" },
  { "/lower/no-axes", "opset 18; " X "y = ReduceSum(x) noop_with_empty_axes=1", 11, "Unsqueeze ReduceSum" },
  { "/lower/layer-norm", "opset 17; " X LIST ("g", "6") "y = LayerNormalization(x, g, g)", 9,
    "Pow ReduceMean" },
  { "/lower/rms-norm", "opset 23; " X LIST ("g", "6") "y = RMSNormalization(x, g)", 13, "Sqrt Div Mul" },
  { "/lower/group-norm", "opset 21; " X LIST ("g", "4") "y = GroupNormalization(x, g, g) num_groups=2", 11,
    "Sqrt" },
  { "/lower/gelu", "opset 20; " X "y = Gelu(x)", 9, "Div Erf Add Mul Mul" },
  { "/lower/function-body", "opset 24; " X "m = Mish(x); y = Swish(m) alpha=2.0", 11,
    "Softplus Tanh Mul Mul Sigmoid Mul" },
  { "/lower/attention", "opset 23; " X "y = Attention(x, x, x) is_causal=1 softcap=2.0", 11, "Softmax" },
  { "/lower/triangle", "opset 14; input x float32[n,m]; y = Trilu(x) upper=0", 9, "Where" },
  { "/lower/einsum", "opset 12; " X "y = Einsum(x, x) equation=bhii,bhjk->bkh", 11, "MatMul" },
  { "/lower/grid",
    "opset 20; input x float32[1,2,4,4]; input g float32[1,3,3,2]; y = GridSample(x, g) padding_mode=border",
    11, "GatherElements" },
  { "/lower/stft",
    "opset 17; input x float32[1,32,1]; init s int64[]=4; " LIST ("w", "8") "y = STFT(x, s, w)", 11, "Conv" },
  { "/lower/shape-past-the-last-axis",
    "opset 15; input x float32[n,m]; s = Squeeze(x); t = Shape(s) start=2 end=3; u = Shape(x);"
    " y = Concat(t, u) axis=0",
    13, "Shape Slice" },
  { "/lower/shape-far-past-the-last-axis",
    "opset 15; input x float32[n,m]; s = Squeeze(x); t = Shape(s) start=2147483647; u = Shape(x);"
    " y = Concat(t, u) axis=0",
    13, "Shape Slice" },
  { "/lower/shape", "opset 15; " X "y = Shape(x) end=-2", 13, "Shape Slice" },
  { "/lower/allow-zero",
    "opset 14; input x float32[0,3]; init s int64[3]=3,0,0; r = Reshape(x, s) allowzero=1; y = Shape(r)", 13,
    "Reshape" },
  { "/lower/allow-zero-of-shared-names",
    "opset 14; input x float32[n,m]; input b float32[n,m]; s = Shape(b); y = Reshape(x, s) allowzero=1", 13,
    "Expand" },
  { "/lower/einsum-that-broadcasts",
    "opset 12; input x float32[2,1]; input w float32[3,4]; y = Einsum(x, w) equation=ij,kj->ik", 11,
    "Expand" },
  { "/lower/short-mask-of-shared-name",
    "opset 24; input q float32[1,2,3,4]; input k float32[1,2,n,4]; input m float32[3,n]; y = Attention(q, k, "
    "k, m)",
    17, "Concat" },
  { "/lower/uneven-split", "opset 18; input x float32[7]; a, y = Split(x) num_outputs=2", 11, "Split" },
  { "/lower/softmax", "opset 13; " X "y = Softmax(x) axis=1", 11, "Transpose Softmax Transpose" },
  { "/lower/cubic", "opset 19; " X "init s float32[4]=1,1,1,1.5; y = Resize(x, '', s) mode=cubic", 9,
    "Gather Mul Add" },
  { "/lower/integers", "opset 14; input x int32[5]; r = Relu(x); y = Max(r, x)", 11, "Where" },
  { "/lower/branch",
    "opset 20; " X
    "input c bool[]; y = If(c) then_branch={ t = Gelu(x); output t } else_branch={ e = Neg(x); output e }",
    13, "If" },
  { "/lower/function", "opset 20; " X "function local:F { input a; b = Gelu(a); output b }; y = local:F(x)",
    13, "Erf" },
};

static const LowerCase refused[] = {
  { "/lower/refused/operator", "opset 20; input x float32[2,2]; g = Gelu(x); y = Det(g)", 9,
    "“y” (Det): It cannot be written in opset 9. Graft cannot write it in other operators. The lowest opset "
    "that works is 11." },
  { "/lower/refused/computed-axes", "opset 18; " X "input a int64[1]; y = ReduceMax(x, a)", 13,
    "that works is 18" },
  { "/lower/refused/type", "opset 21; input x int4[2]; y = Cast(x) to=1", 13, "that works is 21" },
};

static gboolean
lower (const LowerCase *c, GraftModel **model, GraftReport **report, GError **error)
{
  g_autofree char *text = g_strconcat (c->model, "; output y", NULL);
  g_autofree char *words = g_strdup_printf ("%d", c->opset);

  *model = test_model (text);
  return test_apply_transform (&graft_set_opset, words, model, report, error);
}

static void
test_lowered (gconstpointer data)
{
  const LowerCase *c = data;
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *ops = NULL;

  lower (c, &model, &report, &error);
  g_assert_no_error (error);
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_VERIFIED);
  g_assert_cmpint (graft_graph_get_opset (model->graph, ""), ==, c->opset);
  g_assert_cmpint (model->ir_version, ==, graft_opset_get_ir_version (c->opset));
  g_assert_cmpuint (model->functions->len, ==, 0);
  test_assert_contains (ops = test_list_ops (model->graph), c->want);
}

static void
test_refused (gconstpointer data)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_false (lower (data, &model, NULL, &error));
  test_assert_contains (error->message, ((const LowerCase *) data)->want);
}

static void
test_warns_of_lost_kernel (void)
{
  static const LowerCase noise = { NULL, "opset 17; " X "n = RandomNormalLike(x); y = Add(x, n)", 23 };
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftReport) report = NULL;
  g_autofree char *text = NULL;

  g_assert_true (lower (&noise, &model, &report, NULL));
  test_assert_contains (text = graft_report_to_string (report), "has RandomNormalLike only up to opset 21");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (lowered, test_lowered);
  TEST_ADD_CASES (refused, test_refused);
  g_test_add_func ("/raise/warns-of-lost-kernel", test_warns_of_lost_kernel);
  return g_test_run ();
}
