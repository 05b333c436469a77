#include "check/check.h"
#include "size/traced.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/fix.h"
#include "transform/size/change-size.h"

#define IMAGE "input x float32[1,8,<h>,<w>];"
#define TOKENS "input x float32[1,<h>,8];"
#define HALVE "init k float32[8,8,3,3]=random; half = Conv(x, k) pads=[1,1,1,1] strides=[2,2];"
#define COUNT(name, size)                                                                                    \
  "init " name "_0 float32[]=0; init " name "_1 float32[]=1; init " name "_n float32[]=<" size ">;" name     \
  " = Range(" name "_0, " name "_n, " name "_1);"
/* `rows` is a column of 0, 1, 2... and `columns` a row. */
#define PLACES(h, w)                                                                                         \
  "init one int64[1]=1;" COUNT ("down", h) COUNT ("columns", w) "rows = Unsqueeze(down, one);"
#define SCORES TOKENS "keys = Transpose(x) perm=[0,2,1]; scores = MatMul(x, keys);" PLACES ("h", "h")
#define FREQUENCIES                                                                                          \
  "init speeds float32[4]=1,0.1,0.003,0.00001; angles = Mul(rows, speeds); s = Sin(angles); c = "            \
  "Cos(angles);"

/* Each is traced at 8×8, where channels, rows and columns look alike, and has to work at 6×10 and 12×16. */
typedef struct
{
  const char *path;
  const char *text;
  const char *report; /* nullable: a part of it */
  const char *options;
  gboolean stops_when_larger;
} Case;

static const Case cases[] = {
  { "/size/reshape/channel-shuffle",
    IMAGE "init a int64[5]=1,2,4,<h>,<w>; init b int64[4]=1,8,<h>,<w>; g = Reshape(x, a);"
          "t = Transpose(g) perm=[0,2,1,3,4]; y = Reshape(t, b) allowzero=1; output y" },
  { "/size/reshape/tokens-and-back", IMAGE "init a int64[3]=1,8,<h*w>; init b int64[4]=1,<h>,<w>,8; f = "
                                           "Reshape(x, a); t = Transpose(f) perm=[0,2,1];"
                                           "y = Reshape(t, b); output y" },
  { "/size/reshape/patches",
    IMAGE "init a int64[6]=1,8,<h//2>,2,<w//2>,2; init b int64[4]=1,32,<h//2>,<w//2>; g = Reshape(x, a);"
          "t = Transpose(g) perm=[0,1,3,5,2,4]; y = Reshape(t, b); output y",
    "“h” must be a multiple of 2." },
  { "/size/reshape/other-part-grows", TOKENS "init a int64[4]=1,2,<h//2>,8; y = Reshape(x, a); output y",
    "The last part grows", "--explain y=last" },
  { "/size/reshape/in-a-branch", IMAGE
    "total = ReduceSum(x) keepdims=0; init zero float32[]=0; c = Less(total, zero); init a int64[2]=8,<h*w>;"
    "y = If(c) then_branch={ p = Reshape(x, a); output p } else_branch={ n = Neg(x); q = Reshape(n, a); "
    "output q };"
    "output y" },
  { "/size/reshape/in-a-function",
    "opset local 1;" IMAGE
    "function local:Rows { input a; s = Constant() value=int64[2]=<8*h>,<w>; b = Reshape(a, s);"
    "output b }; y = local:Rows(x); output y",
    "Functions were written out" },
  { "/size/resize/meets-a-skip", IMAGE HALVE
    "init s int64[4]=1,8,<h>,<w>; up = Resize(half, '', '', s) mode=linear; y = Add(up, x); output y" },
  { "/size/resize/to-the-input",
    IMAGE HALVE "init s int64[4]=1,8,<h>,<w>; y = Resize(half, '', '', s); output y",
    "The size of the input" },
  { "/size/resize/chosen-to-stay",
    IMAGE HALVE "init s int64[4]=1,8,8,8; y = Resize(half, '', '', s); output y", NULL, "--explain y=fixed" },
  { "/size/resize/scales-of-a-pooled-map",
    IMAGE "p = GlobalAveragePool(x); init s float32[4]=1,1,<h>,<w>; up = Resize(p, '', s); y = Concat(x, up) "
          "axis=1; output y" },
  { "/size/slice/to-the-end",
    TOKENS "init a int64[1]=1; init b int64[1]=<h>; y = Slice(x, a, b, a); output y" },
  { "/size/slice/channels-stay",
    TOKENS "init a int64[1]=4; init b int64[1]=8; init c int64[1]=2; y = Slice(x, a, b, c); output y" },
  { "/size/slice/centre-crop",
    IMAGE "init k float32[8,8,5,5]=random; c = Conv(x, k); init a int64[2]=2,2; init b int64[2]=<h-2>,<w-2>;"
          "init axes int64[2]=2,3; cropped = Slice(x, a, b, axes); y = Add(cropped, c); output y" },
  { "/size/slice/rows-of-a-table",
    TOKENS
    "init table float32[1,10,8]=random; init a int64[1]=0; init b int64[1]=<min(h,10)>; init one int64[1]=1;"
    "places = Slice(table, a, b, one); y = Add(x, places); output y",
    "between 1 and 10", .stops_when_larger = TRUE },
  { "/size/slice/attributes", "opset 9;" TOKENS "y = Slice(x) starts=[<h-1>] ends=[<h>] axes=[1]; output y" },
  { "/size/gather/last-token", TOKENS "init last int64[]=<h-1>; y = Gather(x, last) axis=1; output y",
    "Counted from the end" },
  { "/size/split/joined-axes",
    IMAGE "r = ReduceMean(x) axes=[3] keepdims=0; c = ReduceMean(x) axes=[2] keepdims=0; both = Concat(r, c) "
          "axis=2;"
          "init parts int64[2]=<h>,<w>; y, z = Split(both, parts) axis=2; output y; output z" },
  { "/size/split/attribute",
    "opset 11;" TOKENS "y, z = Split(x) split=[1,<h-1>] axis=1; output y; output z" },
  { "/size/expand", IMAGE "m = ReduceMax(x) axes=[2,3]; init s int64[4]=1,8,<h>,<w>; e = Expand(m, s); y = "
                          "Concat(x, e) axis=1; output y" },
  { "/size/tile", IMAGE "m = ReduceMax(x) axes=[2]; init s int64[4]=1,1,<h>,1; e = Tile(m, s); y = Concat(x, "
                        "e) axis=1; output y" },
  { "/size/sort", TOKENS "init k int64[1]=<h>; y, i = TopK(x, k) axis=1; output y" },
  { "/size/pool/whole", IMAGE "y = AveragePool(x) kernel_shape=[<h>,<w>]; output y",
    "pools its whole input" },
  { "/size/pool/whole-rows", IMAGE "y = MaxPool(x) kernel_shape=[1,<w>]; output y" },
  { "/size/pool/bins",
    IMAGE "y = AveragePool(x) kernel_shape=[<h//2>,<w//2>] strides=[<h//2>,<w//2>]; z = AveragePool(x) "
          "kernel_shape=[<h>,<w>];"
          "output y; output z",
    "fixed number of bins" },
  { "/size/pool/window-stays", IMAGE "y = AveragePool(x) kernel_shape=[2,2] strides=[2,2]; output y" },
  { "/size/number/mean",
    TOKENS "init one int64[1]=1; s = ReduceSum(x, one); init n float32[]=<h>; y = Div(s, n); output y" },
  { "/size/number/scale-stays", SCORES "init root float32[]=8; y = Div(scores, root); output y",
    "The same at every size" },
  { "/size/table/grid", IMAGE PLACES ("h", "w") "a = Add(rows, columns); y = Mul(x, a); output y" },
  { "/size/table/shares", IMAGE PLACES ("h", "w") "init half float32[]=0.5; mid = Add(columns, half); share "
                                                  "= Div(mid, columns_n); y = Add(x, share); output y" },
  { "/size/table/shares-of-a-grid",
    IMAGE PLACES ("h", "w") "init s int64[2]=<h>,<w>; xs = Expand(columns, s); ys = Expand(rows, s); u = "
                            "Div(xs, columns_n); v = Div(ys, down_n);"
                            "moved = Add(x, u); y = Mul(moved, v); output y" },
  { "/size/table/counted-from-the-end",
    TOKENS PLACES ("h",
                   "h") "init last float32[]=<h-1>; back = Sub(last, rows); y = Mul(x, back); output y" },
  { "/size/table/anchors-of-two-scales", IMAGE HALVE
    "init a int64[3]=1,8,<h*w>; init b int64[3]=1,8,<h*w//4>; p = Reshape(x, a); q = Reshape(half, b);"
    "cells = Concat(p, q) axis=2;" COUNT ("fine", "w")
        COUNT ("coarse", "w//2") "init c int64[1]=<h>; init d int64[1]=<h//2>; f = Tile(fine, c); g = "
                                 "Tile(coarse, d); anchors = Concat(f, g) axis=0;"
                                 "y = Add(cells, anchors); output y" },
  { "/size/table/causal-mask", SCORES "seen = LessOrEqual(columns, rows); init low float32[]=-1e30; m = "
                                      "Where(seen, scores, low); y = Softmax(m); output y" },
  { "/size/table/sliding-mask",
    SCORES "d = Sub(columns, rows); far = Abs(d); init reach float32[]=3; near = Less(far, reach); init low "
           "float32[]=-inf;"
           "mask = Where(near, down_0, low); m = Add(scores, mask); y = Softmax(m); output y" },
  { "/size/table/distance-bias",
    SCORES "d = Sub(columns, rows); far = Abs(d); y = Sub(scores, far); output y" },
  { "/size/table/sines",
    TOKENS PLACES ("h", "h") FREQUENCIES "both = Concat(s, c) axis=1; y = Add(x, both); output y" },
  { "/size/table/rotary", TOKENS PLACES ("h", "h") FREQUENCIES
    "a, b = Split(x) axis=2; p = Mul(a, c); q = Mul(b, s); y = Sub(p, q); output y" },
  { "/size/table/learned-positions",
    TOKENS
    "init table float32[8,8]=random; init zero int64[]=0; init n int64[]=<min(h,8)>; init step int64[]=1;"
    "ids = Range(zero, n, step); places = Gather(table, ids); y = Add(x, places); output y",
    .stops_when_larger = TRUE },
  { "/size/another-input-follows", TOKENS "input mask float32[1,<h>,1]; y = Mul(x, mask); output y",
    "Axis 1 of “mask” has to change too" },
};

/* @report: (out) (optional) */
static GraftModel *
change (const GraftModel *model, const char *sizes, const char *options, char **report)
{
  g_autofree char *words = g_strdup_printf ("x=%s %s", sizes, options != NULL ? options : "");
  g_autoptr (GraftReport) outcome = NULL;
  g_autoptr (GError) error = NULL;
  GraftModel *changed = graft_model_copy (model);

  test_apply_transform (&graft_change_size, words, &changed, &outcome, &error);
  g_assert_no_error (error);
  if (report != NULL)
    *report = graft_report_to_string (outcome);
  return changed;
}

static void
assert_nothing_frozen (const GraftModel *model)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);

  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];

      /* Not every case reads both halves of PLACES. */
      if (finding->code != GRAFT_FINDING_MISSING_TYPE && !strstr (finding->message, "“rows”")
          && !strstr (finding->message, "“columns”"))
        g_assert_cmpstr (finding->message, ==, NULL);
    }
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  gboolean is_image = strstr (c->text, IMAGE) != NULL;

  for (int folded = 0; folded < 1 + (strstr (c->path, "/table/") != NULL); folded++)
    {
      g_autofree char *report = NULL;
      g_autoptr (GraftModel) frozen = trace_model (c->text, 8, 8, folded);
      g_autoptr (GraftModel) smaller = trace_model (c->text, 6, 10, FALSE);
      g_autoptr (GraftModel) larger = trace_model (c->text, c->stops_when_larger ? 8 : 12, 16, FALSE);
      g_autoptr (GraftModel) freed = change (frozen, is_image ? "1,8,h,w" : "1,h,8", c->options, &report);
      g_autoptr (GraftModel) fixed = change (frozen, is_image ? "1,8,6,10" : "1,6,8", c->options, NULL);
      g_autoptr (GraftModel) lower = trace_model (c->text, 6, 8, FALSE);
      g_autoptr (GraftModel) lowered = change (frozen, is_image ? "1,8,h,8" : "1,h,8", c->options, NULL);
      g_autoptr (GraftModel) too_long = test_model ("input x float32[1,12,8]; y = Relu(x); output y");

      if (c->report != NULL)
        test_assert_contains (report, c->report);
      assert_nothing_frozen (freed);
      assert_nothing_frozen (fixed);
      g_assert_true (assert_same_unless_stopped (freed, smaller));
      g_assert_true (assert_same_unless_stopped (fixed, smaller));
      g_assert_true (assert_same_unless_stopped (freed, larger));
      g_assert_true (assert_same_unless_stopped (lowered, lower));
      if (c->stops_when_larger)
        g_assert_false (assert_same_unless_stopped (freed, too_long));
    }
}

typedef struct
{
  const char *path;
  const char *text; /* traced at 8×8 */
  const char *words;
  const char *message;
} Refusal;

#define DENSE                                                                                                \
  IMAGE "flat = Flatten(x); init weights float32[512,2]=random; dense = MatMul(flat, weights); output dense"
#define SKIP                                                                                                 \
  IMAGE HALVE                                                                                                \
      "init s float32[4]=1,1,2,2; up = Resize(half, '', s); joined = Concat(up, x) axis=1; output joined"

static const Refusal refusals[] = {
  { "/size/refused/dense-layer", DENSE, "x=1,8,h,w",
    "“dense” (MatMul): Its weights “weights” were learned for 512 values" },
  { "/size/refused/dense-layer-at-a-number", DENSE, "x=1,8,4,4", "it would get 128" },
  { "/size/refused/learned-grid", IMAGE "init places float32[8,8,8]=random; y = Add(x, places); output y",
    "x=1,8,8,w", "“y” (Add): “places” [8, 8, 8] follows no formula" },
  { "/size/refused/grid-that-is-looked-up",
    IMAGE "init a int64[3]=1,8,64; f = Reshape(x, a); init table float32[8,64]=random; init zero int64[]=0; "
          "init n int64[]=64;"
          "init step int64[]=1; ids = Range(zero, n, step); places = Gather(table, ids) axis=1; y = Add(f, "
          "places); output y",
    "x=1,8,4,4", "“places” (Gather): “table” holds a learned position" },
  { "/size/refused/weights-along-the-sequence",
    TOKENS "init mixer float32[8,8]=random; y = MatMul(mixer, x); output y", "x=1,6,8",
    "“mixer” [8, 8] follows no formula" },
  { "/size/refused/norm-over-the-map",
    IMAGE "init g float32[8,8]=random; y = LayerNormalization(x, g) axis=2; output y", "x=1,8,h,w",
    "“y” (LayerNormalization): Its weights" },
  { "/size/refused/longer-than-the-table",
    TOKENS "init places float32[8,8]=random; y = Add(x, places); output y", "x=1,9,8",
    "must lie between 1 and 8" },
  { "/size/refused/no-multiple", SKIP, "x=1,8,9,8", "The size that was 8 must be a multiple of 2." },
  { "/size/refused/single-window", IMAGE "init a int64[6]=1,8,1,8,1,8; y = Reshape(x, a); output y",
    "x=1,8,h,w", "one window covers all" },
  { "/size/refused/single-window-after-a-cut",
    IMAGE "init a int64[6]=1,8,2,4,2,4; g = Reshape(x, a); m = ReduceMean(g) axes=[3,5] keepdims=0;"
          "init b int64[6]=1,8,1,2,1,2; y = Reshape(m, b); output y",
    "x=1,8,h,w", "one window covers all" },
  { "/size/refused/scrambling",
    "input x float32[1,10,6]; init a int64[3]=1,4,15; y = Reshape(x, a); output y", "x=1,n,6",
    "nothing tells" },
  { "/size/refused/indices", TOKENS "init picks int64[3]=6,0,3; y = Gather(x, picks) axis=1; output y",
    "x=1,n,8", "made for a size of 8" },
  { "/size/refused/either-side", "input x float32[1,1,64,64]; init n float32[]=64; y = Div(x, n); output y",
    "x=1,1,h,w", "from the height or from the width" },
  { "/size/refused/trip-count",
    TOKENS "init n int64[]=8; y = Loop(n, '', x) body={ input i int64[]; input c bool[]; input v float32; d "
           "= Identity(c);"
           "u = Neg(v); output d; output u }; output y",
    "x=1,n,8", "“n” seems to hold the old size" },
  { "/size/refused/unknown-operator", "opset acme 1;" TOKENS "y = acme:Secret(x); output y float32[1,8,8]",
    "x=1,n,8", "does not know" },
  { "/size/refused/constant-output",
    TOKENS "init priors float32[8,4]=random; y = Relu(x); output y; output priors", "x=1,n,8",
    "The output “priors” is a constant" },
  { "/size/refused/size-of-one", "input x float32[1,1,8]; y = Relu(x); output y", "x=1,n,8",
    "leaves no trace" },
  { "/size/refused/one-name-for-two-sizes", "input x float32[1,4,8]; y = Relu(x); output y", "x=1,n,n",
    "a name of its own" },
  { "/size/refused/rank", TOKENS "output x", "x=1,n", "has 3 axes, and 2 sizes" },
  { "/size/refused/no-input", TOKENS "y = Relu(x); output y", "y=1,n,8",
    "not a tensor that the model takes" },
  { "/size/refused/no-sizes", TOKENS "output x", "x", "INPUT=DIMS" },
  { "/size/refused/no-such-choice", SKIP, "x=1,8,h,w --explain up=fixed", "There is no choice “up”" },
  { "/size/refused/pinned-to-a-bad-size", "input x float32[1,n]; y, z = Split(x) axis=1; output y; output z",
    "x=1,7", "It cannot take that size" },
};

static void
test_refusal (gconstpointer data)
{
  const Refusal *c = data;
  g_autoptr (GraftModel) model = trace_model (c->text, 8, 8, FALSE);
  g_autoptr (GError) error = NULL;

  g_assert_null (test_transform (&graft_change_size, c->words, model, &error));
  test_assert_contains (error->message, c->message);
}

static void
assert_ops (const GraftModel *model, const char *want)
{
  g_autofree char *ops = test_list_ops (model->graph);

  g_assert_cmpstr (ops, ==, want);
}

static void
assert_constant (const GraftModel *model, const char *name, const char *want)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (test_value (model, name));
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, NULL);

  test_assert_tensor (tensor, want);
}

static void
test_mends_in_place (void)
{
  g_autoptr (GraftModel) frozen =
      test_model ("input x float32[1,4,8]; init heads int64[4]=1,4,-1,2; h = Reshape(x, heads);"
                  "init ids float32[4,1,1]=0,1,2,3; y = Add(h, ids); output y");
  g_autoptr (GraftModel) fixed = change (frozen, "1,3,8", NULL, NULL);
  g_autoptr (GraftModel) freed = change (frozen, "1,n,8", NULL, NULL);

  assert_ops (fixed, "Reshape Add");
  assert_constant (fixed, "heads", "int64[4]=1,3,4,2");
  assert_constant (fixed, "ids", "float32[3,1,1]=0,1,2");
  assert_constant (freed, "heads", "int64[4]=1,0,4,2");
  g_assert_true (test_node (freed, "y")->inputs[1] == test_value (freed, "ids"));
}

static void
test_same_padding (void)
{
  static const char *const padded[] = {
    IMAGE "init k float32[2,8,3,3]=random; y = Conv(x, k) pads=[0,0,1,1] strides=[2,2]; output y",
    IMAGE "init k float32[2,8,3,3]=random; init p int64[8]=0,0,0,0,0,0,1,1; wide = Pad(x, p); y = Conv(wide, "
          "k) strides=[2,2]; output y",
  };
  g_autoptr (GraftModel) truth = trace_model (
      IMAGE "init k float32[2,8,3,3]=random; y = Conv(x, k) auto_pad=SAME_UPPER strides=[2,2]; output y", 7,
      10, FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (padded); i++)
    {
      g_autoptr (GraftModel) frozen = trace_model (padded[i], 8, 8, FALSE);
      g_autoptr (GraftModel) plain = trace_model (padded[i], 7, 10, FALSE);
      g_autoptr (GraftModel) freed = change (frozen, "1,8,h,w", NULL, NULL);
      g_autoptr (GraftModel) fixed = change (frozen, "1,8,7,10", NULL, NULL);
      g_autoptr (GraftModel) kept = change (frozen, "1,8,h,w", "--explain padding=fixed", NULL);

      assert_ops (freed, "Conv");
      g_assert_true (assert_same_unless_stopped (freed, truth));
      g_assert_true (assert_same_unless_stopped (fixed, truth));
      g_assert_true (assert_same_unless_stopped (kept, plain));
    }
}

/* At 7 rows the Resize is to 8, and at 11 it has to be to 12. */
static void
test_rounds_up_to_patches (void)
{
  static const char text[] =
      IMAGE "init k float32[8,8,2,2]=random; c = Conv(x, k); init s int64[4]=1,8,<h//2*2>,<w//2*2>;"
            "even = Resize(c, '', '', s) mode=linear; init a int64[6]=1,8,<h//2>,2,<w//2>,2; y = "
            "Reshape(even, a); output y";
  g_autoptr (GraftModel) frozen = trace_model (text, 8, 8, FALSE);
  g_autoptr (GraftModel) truth = trace_model (text, 12, 7, FALSE);
  g_autoptr (GraftModel) freed = change (frozen, "1,8,h,w", NULL, NULL);

  g_assert_true (assert_same_unless_stopped (freed, truth));
}

/* Each layer adds to the equations that are still open. */
static void
test_many_open_cuts (void)
{
  g_autoptr (GString) text = g_string_new (
      "input x float32[1,8,<h>,<w>]; init a int64[6]=1,8,<h//2>,2,<w//2>,2; init b int64[4]=1,8,<h>,<w>;"
      "init from int64[1]=<w-2>; init to int64[1]=<w-1>; init axis int64[1]=3; v0 = Neg(x);");
  g_autoptr (GraftModel) frozen = NULL;
  g_autoptr (GraftModel) truth = NULL;
  g_autoptr (GraftModel) freed = NULL;

  for (int i = 0; i < 60; i++)
    g_string_append_printf (text,
                            "c%d = Reshape(v%d, a); j%d = Reshape(c%d, b); s%d = Slice(v%d, from, to, axis);"
                            "p%d = AveragePool(v%d) kernel_shape=[<h>,<w>]; v%d = Mean(j%d, s%d, p%d);",
                            i, i, i, i, i, i, i, i, i + 1, i, i, i);
  g_string_append (text, "y = Neg(v60); output y");
  frozen = trace_model (text->str, 6, 6, FALSE);
  truth = trace_model (text->str, 8, 10, FALSE);
  freed = change (frozen, "1,8,h,w", NULL, NULL);
  g_assert_true (assert_same_unless_stopped (freed, truth));
}

static void
test_interpolates_on_request (void)
{
  static const char text[] =
      "input x float32[1,2,<h>,<w>]; init places float32[1,2,4,4]=random; init s int64[4]=1,2,<h>,<w>;"
      "grid = Resize(places, '', '', s) mode=cubic; y = Add(x, grid); output y";
  g_autoptr (GraftModel) frozen = test_model (
      "input x float32[1,2,4,4]; init places float32[1,2,4,4]=random; y = Add(x, places); output y");
  g_autoptr (GraftModel) truth = trace_model (text, 6, 9, FALSE);
  g_autofree char *report = NULL;
  g_autoptr (GraftModel) freed = change (frozen, "1,2,h,w", "--explain places=interpolate", &report);

  test_assert_contains (report, "measure its accuracy");
  g_assert_true (assert_same_unless_stopped (freed, truth));
}

/* Freeing the batch adds an offset of 8 for each sample, which holds the length too. */
static void
test_with_the_batch_in_either_order (void)
{
  static const char text[] =
      "input x float32[<w>,<h>]; init all int64[1]=-1; flat = Reshape(x, all); init zero int64[]=0;"
      "init n int64[]=<w*h>; init step int64[]=1; ids = Range(zero, n, step); init s int64[2]=<w>,<h>;"
      "rows = Reshape(ids, s); picked = Gather(flat, rows); y = Mul(picked, x); output y";
  g_autoptr (GraftModel) frozen = trace_model (text, 8, 1, TRUE);
  g_autoptr (GraftModel) truth = trace_model (text, 5, 3, FALSE);
  g_autoptr (GraftModel) batched = test_transform (&graft_dynamic_batch, "", frozen, NULL);
  g_autoptr (GraftModel) batch_first = change (batched, "batch,n", NULL, NULL);
  g_autoptr (GraftModel) together = change (frozen, "batch,n", NULL, NULL);
  g_autoptr (GraftModel) fixed = change (frozen, "3,5", NULL, NULL);

  g_assert_true (assert_same_unless_stopped (batch_first, truth));
  g_assert_true (assert_same_unless_stopped (together, truth));
  g_assert_true (assert_same_unless_stopped (fixed, truth));
}

static void
test_ties_a_mask_to_the_cache (void)
{
  g_autoptr (GraftModel) frozen =
      test_model ("input x float32[1,4,2]; input past float32[1,6,2]; input mask float32[1,10,1];"
                  "all = Concat(past, x) axis=1; y = Mul(all, mask); output y");
  g_autofree char *report = NULL;
  g_autoptr (GraftModel) freed = change (frozen, "1,new,2", "past=1,old,2 mask=1,total,1", &report);

  g_assert_nonnull (freed);
  test_assert_contains (report, "“total” must equal new+old.");
}

/* What `check` makes of sizes that are declared as symbols. Each finding is `code@node`, with `!` for an
 * error. */
typedef struct
{
  const char *path;
  const char *text;
  const char *findings;
  const char *shape; /* nullable: of `y` */
  gboolean has_fix;
} Verdict;

#define OPEN_IMAGE "input x float32[1,8,h,w];"

static const Verdict verdicts[] = {
  { "/size/check/pixels-stay-in-their-place",
    "input x float32[batch,16,h,w]; init s int64[5]=1,2,8,8,8; y = Reshape(x, s); output y", "frozen-dim@y",
    "[batch, 2, 8, h, w]", TRUE },
  { "/size/check/swallowed",
    "input x float32[1,4,h,w]; init s int64[6]=-1,1,2,2,6,4; y = Reshape(x, s); output y", "frozen-dim@y",
    "[1, 1, 2, 2, h, w]", TRUE },
  { "/size/check/swallowed-length",
    "input x float32[1,n,32]; init s int64[4]=1,4,-1,8; y = Reshape(x, s); output y", "frozen-dim@y",
    "[1, n, 4, 8]", TRUE },
  { "/size/check/frames-are-sound",
    "input x float32[1,n]; init s int64[2]=-1,160; y = Reshape(x, s); output y", "" },
  { "/size/check/flattening-is-sound", OPEN_IMAGE "init s int64[3]=1,2,-1; y = Reshape(x, s); output y", "" },
  { "/size/check/computed-size",
    OPEN_IMAGE
    "p = GlobalAveragePool(x); init s int64[4]=1,8,6,4; e = Expand(p, s); y = Concat(x, e) axis=1; output y",
    "frozen-dim@y", "[1, 16, h, w]", TRUE },
  { "/size/check/constant-resize",
    OPEN_IMAGE HALVE "init s int64[4]=1,8,6,4; y = Resize(half, '', '', s); output y", "frozen-dim@y", NULL,
    TRUE },
  { "/size/check/resized-input-is-sound",
    OPEN_IMAGE "init s int64[4]=1,8,6,4; y = Resize(x, '', '', s); output y", "" },
  { "/size/check/anchors-tell-the-sides",
    "input x float32[1,1,h,w]; c = MaxPool(x) kernel_shape=[32,32] strides=[32,32]; f = Flatten(c); init a "
    "float32[6]=0,1,2,0,1,2; y = Add(f, a); output y",
    "frozen-dim@y", NULL, TRUE },
  { "/size/check/an-area-alone-has-no-fix",
    "input x float32[1,1,h,w]; c = MaxPool(x) kernel_shape=[32,32] strides=[32,32]; f = Flatten(c); init a "
    "float32[6]=ones; y = Add(f, a); output y",
    "frozen-dim@y" },
  { "/size/check/learned-has-no-fix",
    OPEN_IMAGE "init places float32[6,4]=random; y = Add(x, places); output y", "frozen-dim@y" },
  { "/size/check/guessed-shapes-are-no-error",
    "input x float32[batch,3,4]; init s int64[2]=4,3; a = Reshape(x, s); init w float32[3,2]=random; m = "
    "MatMul(a, w);"
    "init t int64[1]=8; f = Reshape(m, t); init u int64[3]=2,1,4; g = Reshape(f, u); y = Neg(g); output y",
    "frozen-dim@a frozen-dim@f frozen-dim@g" },
  { "/size/check/a-true-error-stays",
    OPEN_IMAGE
    "init s int64[4]=1,8,6,4; a = Reshape(x, s); init k float32[2,5,1,1]=random; y = Conv(a, k); output y",
    "shape-mismatch@y! frozen-dim@a" },
};

static void
test_verdict (gconstpointer data)
{
  const Verdict *c = data;
  g_autoptr (GraftModel) model = test_model (c->text);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);
  g_autoptr (GString) listed = g_string_new (NULL);
  g_autofree char *shape = graft_info_shape_to_string (graft_shapes_get (shapes, test_value (model, "y")));
  g_autoptr (GraftModel) mended = NULL;
  gboolean has_fix = FALSE;

  graft_check_frozen_batch (model, shapes, findings, NULL);
  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];

      has_fix |= finding->can_retrace;
      if (finding->code != GRAFT_FINDING_MISSING_TYPE)
        g_string_append_printf (listed, "%s%s@%s%s", listed->len > 0 ? " " : "",
                                graft_finding_code_get_name (finding->code),
                                graft_model_get_node (model, finding->node)->name,
                                finding->severity == GRAFT_SEVERITY_ERROR ? "!" : "");
    }
  g_assert_cmpstr (listed->str, ==, c->findings);
  g_assert_cmpint (has_fix, ==, c->has_fix);
  if (c->shape != NULL)
    g_assert_cmpstr (shape, ==, c->shape);
  if (has_fix)
    assert_nothing_frozen (mended = test_transform (&graft_fix, "frozen-dim", model, NULL));
}

static void
test_fix_keeps_output_names (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1,4,h,w]; init a int64[6]=-1,1,2,2,6,4; g = Reshape(x, a);"
                  "t = Transpose(g) perm=[0,1,4,2,5,3]; init b int64[4]=-1,1,12,8; y = Reshape(t, b);"
                  "output y float32[1,1,rows,columns]");
  g_autoptr (GraftModel) mended = test_transform (&graft_fix, "", model, NULL);
  g_autoptr (GraftShapes) shapes = graft_infer (mended, NULL, NULL, NULL);
  g_autofree char *declared =
      graft_info_shape_to_string (graft_graph_get_entry (mended->graph, GRAFT_ROLE_OUTPUT, 0)->type);
  g_autofree char *inferred =
      graft_info_shape_to_string (graft_shapes_get (shapes, test_value (mended, "y")));

  g_assert_cmpstr (declared, ==, "[1, 1, rows, columns]");
  g_assert_cmpstr (inferred, ==, "[1, 1, 2*h, 2*w]");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_case);
  TEST_ADD_CASES (refusals, test_refusal);
  TEST_ADD_CASES (verdicts, test_verdict);
  g_test_add_func ("/size/mends-in-place", test_mends_in_place);
  g_test_add_func ("/size/same-padding", test_same_padding);
  g_test_add_func ("/size/rounds-up-to-patches", test_rounds_up_to_patches);
  g_test_add_func ("/size/many-open-cuts", test_many_open_cuts);
  g_test_add_func ("/size/interpolates-on-request", test_interpolates_on_request);
  g_test_add_func ("/size/with-the-batch-in-either-order", test_with_the_batch_in_either_order);
  g_test_add_func ("/size/ties-a-mask-to-the-cache", test_ties_a_mask_to_the_cache);
  g_test_add_func ("/size/fix-keeps-output-names", test_fix_keeps_output_names);
  return g_test_run ();
}
