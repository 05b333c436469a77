/* Quantisers, shape arithmetic and written-out functions, and what only looks like them. */
#include "layout/fixture.h"

#define FOLDED (DRAW_FOLDED | DRAW_WITHOUT_ARITHMETIC | DRAW_OVERVIEW)
#define NUMBERS                                                                                              \
  "input x float32[n,4,4]; init w float32[4]=random; init half float32[]=0.5; init one float32[]=1\n"        \
  "init two float32[]=2; init three float32[]=3; init six float32[]=6; init zero float32[]=0\n"              \
  "init root float32[]=1.4142135; init eps float32[]=0.00001; init s float32[]=0.1; init z int8[]=0\n"
#define PAIR(from, to) "q" to " = QuantizeLinear(" from ", s, z); " to " = DequantizeLinear(q" to ", s, z)\n"
#define CENTRED "m = ReduceMean(x) axes=[-1]; d = Sub(x, m); p = Pow(d, two)\n"
#define SCALED "e = Add(v, eps); r = Sqrt(e); u = Div(d, r); t = Mul(u, w); y = Add(t, w)"

#define ROTATED(first, second)                                                                               \
  "init i0 int64[1]=0; init i2 int64[1]=2; init i4 int64[1]=4; lo = Slice(x, i0, i2, i2); hi = Slice(x, "    \
  "i2, i4, i2)\n"                                                                                            \
  "m = Neg(" first "); t = Concat(m, " second ") axis=-1; a = Mul(x, w); b = Mul(t, w); y = Add(a, b)"

typedef struct
{
  const char *path, *nodes, *titles;
  const char *rows; /* nullable: of `y` */
} FoldCase;

static const FoldCase cases[] = {
  { "/folding/silu", "g = Sigmoid(x); y = Mul(x, g)", "SiLU" },
  { "/folding/gate-is-no-silu", "h = Relu(x); g = Sigmoid(h); y = Mul(x, g)", "Relu Sigmoid Mul" },
  { "/folding/silu-in-a-gate", "g = Sigmoid(x); a = Mul(g, x); y = Mul(a, x)", "SiLU Mul" },
  { "/folding/read-within", "g = Sigmoid(x); a = Mul(x, g); y = Sub(a, g)", "Sigmoid Mul Sub" },
  { "/folding/gelu", "a = Div(x, root); b = Erf(a); c = Add(b, one); d = Mul(x, c); y = Mul(d, half)",
    "GELU" },
  { "/folding/gelu-with-tanh",
    "init k float32[]=0.044715; init f float32[]=0.7978846; h = Mul(x, half); p = Pow(x, three); a = Mul(p, "
    "k)\n"
    "b = Add(x, a); c = Mul(b, f); t = Tanh(c); d = Add(t, one); y = Mul(h, d)",
    "GELU" },
  { "/folding/gelu-with-wrong-constant",
    "a = Div(x, two); b = Erf(a); c = Add(b, one); d = Mul(x, c); y = Mul(d, half)", "Div Erf Add Mul Mul" },
  { "/folding/quick-gelu", "init k float32[]=1.702; a = Mul(x, k); g = Sigmoid(a); y = Mul(x, g)",
    "QuickGELU" },
  { "/folding/hard-swish", "a = Add(x, three); c = Clip(a, zero, six); m = Mul(x, c); y = Div(m, six)",
    "HardSwish" },
  { "/folding/other-slope-is-no-hard-swish", "g = HardSigmoid(x); y = Mul(x, g)", "HardSigmoid Mul" },
  { "/folding/mish", "a = Softplus(x); t = Tanh(a); y = Mul(x, t)", "Mish" },
  { "/folding/layer-norm", CENTRED "v = ReduceMean(p) axes=[-1]\n" SCALED, "LayerNorm" },
  { "/folding/two-axes-are-no-layer-norm", CENTRED "v = ReduceMean(p) axes=[1]\n" SCALED,
    "ReduceMean Sub RMSNorm" },
  { "/folding/rms-norm",
    "c = Cast(x) to=1; p = Mul(c, c); v = ReduceMean(p) axes=[-1]; e = Add(v, eps); r = Sqrt(e); i = "
    "Div(one, r)\n"
    "u = Mul(c, i); b = Cast(u) to=1; y = Mul(w, b)",
    "RMSNorm" },
  { "/folding/attention",
    "input mask float32[4,4]; k = Transpose(x) perm=[0,2,1]; a = MatMul(x, k); b = Mul(a, half); c = "
    "Add(mask, b)\n"
    "p = Softmax(c); bad = IsNaN(p); g = Where(bad, zero, p); y = MatMul(g, x)",
    "Transpose Attention" },
  { "/folding/classifier-is-no-attention",
    "init m float32[4,4]=random; a = MatMul(x, m); p = Softmax(a); y = MatMul(p, x)",
    "MatMul Softmax MatMul" },
  { "/folding/rotary", ROTATED ("hi", "lo"), "Rotary" },
  { "/folding/unswapped-is-no-rotary", ROTATED ("lo", "hi"), "Slice Slice Neg Concat Mul Mul Add" },
  { "/folding/quantiser-pair", PAIR ("x", "a") "y = Relu(a)", "Relu" },
  { "/folding/pair-before-output", "a = Relu(x)\n" PAIR ("a", "y") "", "Relu" },
  { "/folding/returned-weight-stays", PAIR ("w", "y") "", "QuantizeLinear DequantizeLinear" },
  { "/folding/quantised-silu", PAIR ("x", "a") "g = Sigmoid(a)\n" PAIR ("g", "b") "y = Mul(a, b)", "SiLU" },
  { "/folding/quantised-weight",
    "init i int8[4,2]=1,2,3,4,5,6,7,8; d = DequantizeLinear(i, s, z); y = MatMul(x, d)", "MatMul",
    "B int8 [4×2]" },
  { "/folding/weight-quantised-in-the-graph", PAIR ("w", "d") "y = Add(x, d)", "Add", "B int8 [4]" },
  { "/folding/scales-of-a-layer",
    "input u int8[2,4]; init i int8[4,2]=1,2,3,4,5,6,7,8; y = QLinearMatMul(u, s, z, i, s, z, s, z)",
    "QLinearMatMul", "b int8 [4×2]" },
  { "/folding/two-scales-are-no-pair",
    "q = QuantizeLinear(x, s, z); a = DequantizeLinear(q, half, z); y = Relu(a)",
    "QuantizeLinear DequantizeLinear Relu" },
  { "/folding/pair-on-one-branch", PAIR ("x", "a") "y = Add(a, x)", "QuantizeLinear DequantizeLinear Add" },
  { "/folding/pair-in-a-cycle", PAIR ("a", "a") "y = Add(a, x)", "DequantizeLinear QuantizeLinear Add" },
  { "/folding/mask-from-shapes", "h = Shape(x); f = ConstantOfShape(h); t = Trilu(f); y = Add(x, t)", "Add",
    "B [n×4×4] computed" },
  { "/folding/work-on-weights-stays", "t = Neg(w); y = Add(x, t)", "Neg Add" },
  { "/folding/noise-stays", "h = Shape(x); f = ConstantOfShape(h); t = RandomNormalLike(f); y = Add(x, t)",
    "RandomNormalLike Add" },
};

static void
test_case (gconstpointer data)
{
  const FoldCase *c = data;
  g_autofree char *text = g_strconcat (NUMBERS, c->nodes, "; output y", NULL);
  g_autoptr (Drawn) drawn = draw_text (text, FOLDED);
  g_autofree char *titles = drawn_titles (drawn), *rows = c->rows != NULL ? drawn_rows (drawn, "y") : NULL;

  g_assert_cmpstr (titles, ==, c->titles);
  g_assert_cmpstr (rows, ==, c->rows);
  drawn_show (drawn, drawn->model->graph, DRAW_EXPANDED);
  GRAFT_FOR_EACH_NODE (node, drawn->model->graph)
    g_assert_cmpuint (graft_scene_find_node (drawn->scene, node->id)->node, ==, node->id);
}

static void
test_pair_in_its_edge (void)
{
  g_autoptr (Drawn) drawn = draw_text (NUMBERS PAIR ("x", "a") "y = Relu(a); output y", FOLDED);
  const GraftEdge *edge = &drawn->scene->edges[drawn_box (drawn, "y")->first_edge];
  const GraftOutlet *outlet = &drawn->scene->outlets[edge->outlet];
  g_autofree char *label = graft_text_to_string (outlet->label);

  g_assert_cmpstr (label, ==, "n×4×4 via int8");
  g_assert_cmpuint (edge->value, ==, test_value (drawn->model, "a")->id);
  g_assert_true (graft_scene_find_outlet (drawn->scene, edge->value) == outlet);
}

static void
test_unfold (void)
{
  g_autoptr (Drawn) drawn =
      draw_text (NUMBERS PAIR ("x", "a") "b = Relu(a)\n" PAIR ("b", "c") "y = Neg(c); output y", FOLDED);
  g_autoptr (GArray) unfolded = g_array_new (FALSE, FALSE, sizeof (GraftId));
  GraftSceneOptions options = { measure_evenly, NULL, GRAFT_LOOK_FOLD_QUANTISERS, unfolded };
  g_autofree char *titles = NULL;

  g_array_append_val (unfolded, test_node (drawn->model, "c")->id);
  graft_scene_unref (drawn->scene);
  drawn->scene = graft_scene_new (drawn->model->graph, drawn->shapes, drawn->groups, &options, NULL, NULL);
  titles = drawn_titles (drawn);
  g_assert_cmpstr (titles, ==, "Relu QuantizeLinear DequantizeLinear Neg");
}

void
add_folding_tests (void)
{
  TEST_ADD_CASES (cases, test_case);
  g_test_add_func ("/folding/pair-in-its-edge", test_pair_in_its_edge);
  g_test_add_func ("/folding/unfold", test_unfold);
}
