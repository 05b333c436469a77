/* Each row also passes the verification, which runs it before and after at several sizes. */
#include "support/model-text.h"
#include "support/transform.h"
#include "transform/simplify/simplify.h"

#define X "input x float32[batch,4];"
#define IMAGE "input x float32[batch,2,h,w]; init k float32[3,2,3,3]=random;"
#define NORM                                                                                                 \
  "init g float32[3]=1,2,3; init b float32[3]=4,5,6; init m float32[3]=0,1,0; init v float32[3]=1,4,9;"
#define INDICES                                                                                              \
  "init i0 int64[]=0; init i1 int64[]=1; init a0 int64[1]=0; init a1 int64[1]=1; init a2 int64[1]=2; init "  \
  "a4 int64[1]=4; init rest int64[1]=-1;"
#define LAYER_NORM                                                                                           \
  X "init two float32[]=2; init eps float32[]=1e-5; init g float32[4]=1,2,3,4;"                              \
    "m = ReduceMean(x) axes=[-1]; d = Sub(x, m); p = Pow(d, two); v = ReduceMean(p) axes=[-1];"              \
    "e = Add(v, eps); r = Sqrt(e); n = Div(d, r); s = Mul(n, g); y = Add(s, g)"
#define GELU(half)                                                                                           \
  X "init root float32[]=1.4142135; init one float32[]=1; init half float32[]=" half ";"                     \
    "d = Div(x, root); e = Erf(d); s = Add(e, one); p = Mul(x, s); y = Mul(p, half)"

typedef struct
{
  const char *path;
  const char *model; /* its output is `y` */
  const char *want;  /* the operators that remain */
} Case;

static const Case cases[] = {
  { "/fold/chain", X "init c float32[4]=1,2,3,4; n = Neg(c); e = Exp(n); y = Add(x, e)", "Add" },
  { "/fold/large-weight",
    "input x float32[1,64]; init w float32[64,64]=random; t = Transpose(w); y = MatMul(x, t)", "MatMul" },
  { "/fold/no-ballooning",
    "input x float32[1]; init s int64[2]=512,512; c = ConstantOfShape(s); y = Max(x, c)",
    "ConstantOfShape Max" },
  { "/fold/not-random",
    X "r = RandomNormal() shape=[4]; s = RandomNormal() shape=[4]; i = Identity(x); y = Sum(i, r, s)",
    "RandomNormal RandomNormal Sum" },
  { "/fold/not-quantization",
    X "init q int8[1,4]=1,2,3,4; init s float32[]=2; d = DequantizeLinear(q, s); t = Transpose(d); y = "
      "MatMul(x, t)",
    "DequantizeLinear Transpose MatMul" },
  { "/fold/an-output", X "y = Shape(x) start=1", "Constant" },

  { "/sizes/constant-target",
    X INDICES
    "s = Shape(x); n = Gather(s, i0); u = Unsqueeze(n, a0); t = Concat(u, a2, a2) axis=0; y = Reshape(x, t)",
    "Reshape" },
  { "/sizes/two-open",
    "input x float32[a,b];" INDICES "s = Shape(x); n = Gather(s, i0); u = Unsqueeze(n, a0); m = Gather(s, "
    "a1); t = Concat(m, u) axis=0; y = Reshape(x, t)",
    "Shape Shape Concat Reshape" },
  { "/sizes/slice-to-the-end", X INDICES "n = Shape(x) end=1; y = Slice(x, a1, n, a0)", "Slice" },
  { "/sizes/cache-may-be-empty",
    "input past float32[n,4];" X INDICES
    "c = Concat(past, x) axis=0; s = Shape(past); n = Gather(s, i0); e = Equal(n, i0); y = Where(e, c, c)",
    "Concat Shape Gather Equal Where" },

  { "/no-op/many",
    X "init z float32[]=0; init o float32[1,4]=ones; a = Identity(x); b = Dropout(a); c = Add(z, b); d = "
      "Mul(c, o); e = Cast(d) to=1; f = Concat(e) axis=0; y = Relu(f)",
    "Relu" },
  { "/no-op/zero-that-broadcasts", X "init z float32[2,1,4]=zeros; y = Add(x, z)", "Add" },
  { "/no-op/input-to-output", X "a = Neg(x); y = Neg(a)", "Identity" },
  { "/no-op/reversal", X INDICES "init far int64[1]=-99; y = Slice(x, rest, far, a1, rest)", "Slice" },
  { "/no-op/expand", X "m = ReduceMax(x) axes=[1]; s = Shape(x); e = Expand(m, s); y = Div(x, e)",
    "ReduceMax Div" },
  { "/no-op/zero-state",
    "input x float32[3,batch,2]; init w float32[1,2,2]=random; init one int64[1]=1; s = Shape(x) start=1; t "
    "= Concat(one, s) axis=0; h = ConstantOfShape(t); y = RNN(x, w, w, '', '', h) hidden_size=2",
    "RNN" },
  { "/dead/node", X "d = Exp(x); y = Relu(x)", "Relu" },
  { "/duplicates/nodes",
    X "init c float32[]=3; init d float32[]=3; a = Add(x, c); b = Add(d, x); y = Div(a, b)", "Add Div" },
  { "/duplicates/other-attribute", X "a = Elu(x) alpha=1.0; b = Elu(x) alpha=2.0; y = Add(a, b)",
    "Elu Elu Add" },

  { "/control/known-branch",
    X INDICES "s = Shape(x); n = Gather(s, i1); c = Greater(n, i1); y = If(c) then_branch={ t = Relu(x); "
              "output t } else_branch={ t = Neg(x); output t }",
    "Relu" },
  { "/control/open-branch",
    X INDICES "s = Shape(x); n = Gather(s, i0); c = Greater(n, i1); y = If(c) then_branch={ i = Identity(x); "
              "t = Relu(i); output t } else_branch={ t = Neg(x); output t }",
    "Shape Gather Greater If" },
  { "/control/index-loop",
    X
    "init n int64[]=3; init go bool[]=1; init s float32[]=2; p = Loop(n, go, s) body={ input i int64[]; "
    "input c bool[]; input v float32[]; d = Identity(c); w = Mul(v, s); output d; output w }; y = Add(x, p)",
    "Add" },
  { "/control/function",
    "opset 17; opset local 1; function local:Scale { input a; k = Constant() value_float=@factor; b = Mul(a, "
    "k); output b };" X "t = local:Scale(x) factor=2.0; y = local:Scale(t) factor=4.0",
    "Mul" },
  { "/control/sequence",
    X INDICES "init two int64[]=2; s = SplitToSequence(x, two) axis=1; a = SequenceAt(s, i0); b = "
              "SequenceAt(s, i1); y = Mul(a, b)",
    "Split Mul" },
  { "/control/sequence-that-runtimes-read-differently",
    X INDICES "s = SplitToSequence(x, i1) axis=1 keepdims=0; y = SequenceAt(s, i0)",
    "SplitToSequence SequenceAt" },

  { "/chain/reshapes",
    X INDICES "u = Unsqueeze(x, a1); f = Flatten(u); init t int64[3]=-1,2,2; y = Reshape(f, t)", "Reshape" },
  { "/chain/transposes",
    "input x float32[a,b,c]; t = Transpose(x) perm=[1,2,0]; y = Transpose(t) perm=[0,2,1]", "Transpose" },
  { "/chain/transposes-undone", "input x float32[a,b]; t = Transpose(x); r = Relu(t); y = Transpose(r)",
    "Relu" },
  { "/chain/reshape-between",
    "input x float32[2,3,4,5]; init s int64[3]=8,3,5; t = Transpose(x) perm=[0,2,1,3]; r = Reshape(t, s); y "
    "= Transpose(r) perm=[0,2,1]",
    "Transpose Reshape" },
  { "/chain/casts", "input x int32[4]; a = Cast(x) to=7; y = Cast(a) to=1", "Cast" },
  { "/chain/lossy-cast", X "a = Cast(x) to=7; y = Cast(a) to=1", "Cast Cast" },
  { "/chain/slices", X INDICES "a = Slice(x, a1, a4, a1); b = Slice(a, a0, a1, a0); y = Slice(b, a1, a2, a1)",
    "Slice" },
  { "/chain/old-slices",
    "opset 9;" X "a = Slice(x) starts=[1] ends=[9] axes=[1]; y = Slice(a) starts=[1] ends=[2] axes=[1]",
    "Slice" },
  { "/chain/concats", X "a = Concat(x, x) axis=1; y = Concat(a, x) axis=-1", "Concat" },
  { "/chain/squeezed-mean", "input x float32[batch,3,h]; m = ReduceMean(x) axes=[2]; y = Flatten(m)",
    "ReduceMean" },

  { "/fuse/batch-norm", IMAGE NORM "c = Conv(x, k); y = BatchNormalization(c, g, b, m, v)", "Conv" },
  { "/fuse/transposed-conv",
    "input x float32[1,2,4,4]; init k float32[2,3,2,2]=random;" NORM
    "c = ConvTranspose(x, k); y = BatchNormalization(c, g, b, m, v)",
    "ConvTranspose" },
  { "/fuse/shared-result", IMAGE NORM "c = Conv(x, k); n = BatchNormalization(c, g, b, m, v); y = Add(c, n)",
    "Conv BatchNormalization Add" },
  { "/fuse/mul-add", IMAGE "init s float32[3,1,1]=1,2,3; c = Conv(x, k); m = Mul(s, c); y = Sub(m, s)",
    "Conv" },
  { "/fuse/other-axis",
    "input x float32[1,2,5,5]; init k float32[3,2,3,3]=random; init s float32[3]=1,2,3; c = Conv(x, k); y = "
    "Mul(c, s)",
    "Conv Mul" },
  { "/fuse/pad", IMAGE "init p int64[8]=0,0,1,2,0,0,0,1; a = Pad(x, p); y = Conv(a, k) pads=[1,0,1,0]",
    "Conv" },
  { "/fuse/reflecting-pad",
    IMAGE "init p int64[8]=0,0,1,1,0,0,1,1; a = Pad(x, p) mode=reflect; y = Conv(a, k)", "Pad Conv" },
  { "/fuse/not-if-the-answer-changes",
    "input x float32[256]; init a float32[]=0.1; init b float32[]=10; i = Identity(x); s = Mul(i, a); t = "
    "Mul(s, b); y = Equal(t, x)",
    "Mul Mul Equal" },
  { "/fuse/gemm", X "init w float32[4,3]=random; init b float32[3]=1,2,3; m = MatMul(x, w); y = Add(b, m)",
    "Gemm" },
  { "/fuse/attention-scale",
    "input x float32[batch,3,4]; init w float32[4,4]=random; init s float32[]=8; q = MatMul(x, w); k = "
    "Transpose(x) perm=[0,2,1]; p = MatMul(q, k); y = Div(p, s)",
    "MatMul Transpose MatMul" },
  { "/fuse/wrapped-gemm",
    "input x float32[2,3,4]; init w float32[5,4]=random; init b float32[5]=random; init s int64[3]=2,3,5; f "
    "= Flatten(x) axis=2; g = Gemm(f, w, b) transB=1; y = Reshape(g, s)",
    "MatMul Add" },

  { "/reshape/zero-copies-by-accident",
    "input x float32[n,2,1,n]; s = Shape(x); init i int64[3]=0,1,3; t = Gather(s, i); r = Reshape(x, t); y = "
    "Squeeze(r)",
    "Shape Gather Reshape Squeeze" },
  { "/runtime/untrained-gain", X "init o float32[4]=ones; r = Relu(x); y = Mul(r, o)", "Relu Mul" },
  { "/runtime/quantiser-pairs",
    X "init s float32[]=0.1; p = QuantizeLinear(x, s); q = QuantizeLinear(x, s); a = DequantizeLinear(p, s); "
      "b = DequantizeLinear(q, s); y = Add(a, b)",
    "QuantizeLinear QuantizeLinear DequantizeLinear DequantizeLinear Add" },
  { "/runtime/attention",
    "input x float32[2,3,4]; input m int64[2,3]; init w float32[4,4]=random; init d float32[]=2; init a1 "
    "int64[1]=1; init big float32[]=-100;"
    "q = MatMul(x, w); k = Transpose(x) perm=[0,2,1]; p = MatMul(q, k); s = Div(p, d); u = Unsqueeze(m, a1); "
    "f = Cast(u) to=1; n = Mul(f, big);"
    "t = Add(s, n); y = Softmax(t)",
    "MatMul Transpose MatMul Div Unsqueeze Cast Mul Add Softmax" },
  { "/runtime/skip-connection",
    "input x float32[1,3,4]; input r float32[3,4]; init a0 int64[1]=0; init g float32[4]=random; u = "
    "Unsqueeze(r, a0); s = Add(x, u); y = LayerNormalization(s, g)",
    "Unsqueeze Add LayerNormalization" },

  { "/formula/layer-norm", LAYER_NORM, "LayerNormalization" },
  { "/formula/layer-norm-too-new", "opset 13;" LAYER_NORM,
    "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add" },
  { "/formula/gelu", "opset 20;" GELU ("0.5"), "Gelu" },
  { "/formula/not-quite-gelu", "opset 20;" GELU ("0.51"), "Div Erf Add Mul Mul" },
  { "/formula/hard-swish", X "g = HardSigmoid(x) alpha=0.16666667; y = Mul(x, g)", "HardSwish" },
  { "/formula/division", X "e = Exp(x); r = Reciprocal(e); y = Mul(x, r)", "Exp Div" },
};

static void
assert_ops (const GraftGraph *graph, const char *want)
{
  g_autofree char *got = test_list_ops (graph);

  g_assert_cmpstr (got, ==, want);
}

static void
assert_declared (const GraftModel *model, const char *name, GraftRole role, const char *want)
{
  g_autofree char *got = graft_info_to_string (graft_value_find_entry (test_value (model, name), role)->type);

  g_assert_cmpstr (got, ==, want);
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *text = g_strconcat (c->model, "; output y", NULL);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GraftReport) again = NULL;
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_simplify, "", &model, NULL, &error);
  g_assert_no_error (error);
  assert_ops (model->graph, c->want);
  g_assert_cmpstr (graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, 0)->value->name, ==, "y");

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, &again, NULL));
  g_assert_cmpint (again->verdict->kind, ==, GRAFT_VERDICT_UNCHANGED);
}

static void
test_report_and_shapes (void)
{
  g_autoptr (GraftModel) model = test_model (X "input unused int64[2]; i = Identity(x); r = Relu(i); y = "
                                               "Flatten(r) axis=0; z = Identity(y); output y; output z");
  g_autoptr (GraftReport) report = NULL;
  g_autofree char *text = NULL;

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, &report, NULL));
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_VERIFIED);
  text = graft_report_to_string (report);
  g_assert_true (g_str_has_prefix (text, " Before   After\n      2       1  Identity\n      4       3  All "
                                         "nodes\nRewrites that applied: no-ops.\nVerified."));
  assert_declared (model, "unused", GRAFT_ROLE_INPUT, "int64[2]");
  assert_declared (model, "r", GRAFT_ROLE_VALUE_INFO, "float32[batch, 4]");
  assert_declared (model, "z", GRAFT_ROLE_OUTPUT, "float32[1, 4*batch]");
}

static void
test_frozen_size_is_not_stored_as_mended (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[batch,1,2,2]; init s int64[4]=2,1,4,4; r = "
                                             "Resize(x, '', '', s); y = Relu(r); output y");

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  assert_declared (model, "r", GRAFT_ROLE_VALUE_INFO, "float32[?, ?, ?, ?]");
}

static void
test_skip (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "i = Identity(x); e = Exp(i); r = Reciprocal(e); y = Mul(x, r); output y");
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;
  const GraftNodeChange *offer;

  g_assert_false (test_apply_transform (&graft_simplify, "--skip divisions", &model, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX);
  g_assert_true (test_apply_transform (&graft_simplify, "--skip division", &model, &report, NULL));
  assert_ops (model->graph, "Exp Reciprocal Mul");
  offer = report->changes->pdata[1];
  g_assert_cmpstr (offer->skip, ==, "--skip division");
  g_assert_true (offer->skipped);
}

static void
test_newer_opset (void)
{
  g_autoptr (GraftModel) model = test_model ("opset 13;" LAYER_NORM "; output y");
  g_autoptr (GraftReport) report = NULL;

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, &report, NULL));
  g_assert_cmpstr (report->notes->pdata[report->notes->len - 1], ==,
                   "From opset 17 on, 1 more formula would become one LayerNormalization.");
}

static void
test_inner_graph (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "input c bool[]; y = If(c) then_branch={ i = Identity(x); t = Relu(i); output t } "
                    "else_branch={ e = Identity(x); output e }; output y");

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  assert_ops (test_node (model, "t")->graph, "Relu");
  assert_ops (test_node (model, "e")->graph, "Identity");
}

/* Inference goes on as if the Resize kept the batch, but the model really gives 2 rows. */
static void
test_frozen_size (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[batch,1,2,2]; init s int64[4]=2,1,4,4; r = "
                                             "Resize(x, '', '', s); y = Shape(r) end=1; output y");

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  g_assert_false (graft_node_get_input (test_value (model, "y")->producer, 0) == test_value (model, "x"));
}

/* The body's own `x` must not catch the read that merging the transposes makes of the outer one. */
static void
test_shadowed_name (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[2,2,2]; input n int64[]; t = Transpose(x) "
                                             "perm=[1,0,2]; y = Loop(n, '', t) body={ input i int64[]; "
                                             "input c bool[]; input x float32[2,2,2]; u = Transpose(t) "
                                             "perm=[0,2,1]; o = Add(u, x); output c; output o }; output y");
  const GraftNode *reader;

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  reader = test_node (model, "u");
  g_assert_true (reader->inputs[0]->graph == model->graph);
  g_assert_cmpstr (reader->inputs[0]->name, ==, "x");
  g_assert_null (graft_graph_find_local (reader->graph, "x"));
}

/* As an initializer, the constant is in scope before the branch that uses its name. */
static void
test_later_namesake (void)
{
  g_autoptr (GraftModel) model = test_model (X "input c bool[]; a = If(c) then_branch={ k = Neg(x) "
                                               "name=inner; output k } else_branch={ p = Abs(x); output p };"
                                               "k = Constant() value=float32[]=1; y = Max(a, k); output y");

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  g_assert_null (graft_graph_find_local (model->graph, test_node (model, "inner")->outputs[0]->name));
}

static void
test_defaults (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "input folded float32[]; input twin float32[]; input merged "
                    "float32[]; input target int64[2]; input limit float32[];"
                    "init folded float32[]=2; init twin float32[]=3; init merged "
                    "float32[]=3; init target int64[2]=-1,2; init limit float32[]=5;"
                    "e = Exp(folded); m = Max(x, e, folded, twin, merged); r = "
                    "Reshape(m, target); y = Min(r, limit); output y");
  g_autoptr (GraftReport) report = NULL;

  g_assert_true (test_apply_transform (&graft_simplify, "", &model, &report, NULL));
  g_assert_cmpuint (graft_graph_count (model->graph, GRAFT_ROLE_INPUT), ==, 2);
  assert_declared (model, "limit", GRAFT_ROLE_INPUT, "float32[]");
  g_assert_nonnull (strstr (report->notes->pdata[0], "4 inputs with defaults"));
}

/* Simplifies a call of the first of @count functions. In @body and @last, `NEXT` is the next function. */
static void
assert_call_stays (guint count, const char *body, const char *last)
{
  g_autoptr (GString) text = g_string_new ("opset 17; opset local 1;" X "y = local:F0(x); output y");
  g_autoptr (GraftModel) model = NULL;

  for (guint i = 0; i < count; i++)
    {
      g_autofree char *next = g_strdup_printf ("local:F%u", (i + 1) % count);

      g_string_append_printf (text, "; function local:F%u { input a; %s; output b }", i,
                              i + 1 < count ? body : last);
      g_string_replace (text, "NEXT", next, 0);
    }
  model = test_model (text->str);
  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  assert_ops (model->graph, "F0");
  g_assert_cmpuint (model->functions->len, ==, count);
}

static void
test_endless_calls (void)
{
  assert_call_stays (100, "b = NEXT(a)", "b = NEXT(a)");
  assert_call_stays (40, "c = NEXT(a); b = NEXT(c)", "b = Sin(a)");
}

static void
test_long_body_stays_a_loop (void)
{
  g_autoptr (GString) text = g_string_new (
      X "init n int64[]=2; init go bool[]=1; b = Shape(x) end=1; s = Cast(b) to=1;"
        "p = Loop(n, go, s) body={ input i int64[]; input c bool[]; input v0 float32[1]; d = Identity(c);");
  g_autoptr (GraftModel) model = NULL;

  for (guint i = 0; i < 1100; i++)
    g_string_append_printf (text, "v%u = Sin(v%u);", i + 1, i);
  model = test_model (g_string_append (text, "output d; output v1100 }; y = Add(x, p); output y")->str);
  g_assert_true (test_apply_transform (&graft_simplify, "", &model, NULL, NULL));
  assert_ops (model->graph, "Shape Cast Loop Add");
}

static void
test_other_version_of_a_custom_domain (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset 17; opset local 1; opset vendor 1; function local:F { input a; b = vendor:Magic(a); "
                  "output b };" X "y = local:F(x); output y");

  g_array_prepend_vals (((GraftFunction *) model->functions->pdata[0])->opsets, &(GraftOpset){ "vendor", 2 },
                        1);
  g_assert_true (test_apply_transform (&graft_simplify, "--unverified", &model, NULL, NULL));
  assert_ops (model->graph, "F");
}

static void
assert_refused (const char *text, const GraftJob *job, GQuark domain, int code)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GError) error = NULL;

  g_assert_false (test_apply_transform_with (&graft_simplify, "", &(GraftTransformOptions){ .job = job },
                                             &model, NULL, &error));
  g_assert_error (error, domain, code);
}

static void
test_refusals (void)
{
  const char *foreign = "opset 17; opset vendor 1;" X "i = Identity(x); y = vendor:Magic(i); output y";
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GraftModel) model = test_model (foreign);
  g_autoptr (GraftReport) report = NULL;

  g_cancellable_cancel (cancellable);
  assert_refused (X "y = Relu(x); output y", &(GraftJob){ cancellable }, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_refused (X "a = Add(x, y); y = Relu(a); output y", NULL, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  assert_refused (foreign, NULL, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED);

  g_assert_true (test_apply_transform (&graft_simplify, "--unverified", &model, &report, NULL));
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_NOT_RUN);
  assert_ops (model->graph, "Magic");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_case);
  g_test_add_func ("/simplify/report-and-shapes", test_report_and_shapes);
  g_test_add_func ("/simplify/inner-graph", test_inner_graph);
  g_test_add_func ("/simplify/frozen-size", test_frozen_size);
  g_test_add_func ("/simplify/shadowed-name", test_shadowed_name);
  g_test_add_func ("/simplify/later-namesake", test_later_namesake);
  g_test_add_func ("/simplify/defaults", test_defaults);
  g_test_add_func ("/simplify/endless-calls", test_endless_calls);
  g_test_add_func ("/simplify/long-body-stays-a-loop", test_long_body_stays_a_loop);
  g_test_add_func ("/simplify/other-version-of-a-custom-domain", test_other_version_of_a_custom_domain);
  g_test_add_func ("/simplify/refusals", test_refusals);
  g_test_add_func ("/simplify/frozen-size-is-not-stored-as-mended", test_frozen_size_is_not_stored_as_mended);
  g_test_add_func ("/simplify/skip", test_skip);
  g_test_add_func ("/simplify/newer-opset", test_newer_opset);
  return g_test_run ();
}
