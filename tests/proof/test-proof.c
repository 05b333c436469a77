#include "proof/proof.h"

#include "support/feeds.h"

typedef struct
{
  const char *path, *before, *after;
  GraftVerdictKind kind;
  const char *message;
} VerifyCase;

#define HOLDS GRAFT_VERDICT_VERIFIED
#define X "input x float32[n,8];"
#define TWINS "input x float32[n,m]; input b float32[n,m];"
#define NOISE X "r = RandomNormalLike(x);"
#define SIZE "n = Shape(x) end=1;"
#define MODE "input mode int64[]; init k int64[]=5; c = Equal(mode, k);"
#define OUTLIER "init k float32[]=1e9; m = ReduceMax(x); c = Greater(m, k);"
#define BRANCH(op)                                                                                           \
  "y = If(c) then_branch={ t = " op "(x); output t } else_branch={ e = Relu(x); output e }; output y"
#define DECODER                                                                                              \
  "input new float32[a,4]; input old float32[b,d]; input weights float32[c,1]; all = Concat(old, new) "      \
  "axis=0;"                                                                                                  \
  "t = Transpose(weights); y = MatMul(t, all); output y"
#define LOOKUP                                                                                               \
  "input ids int64[a]; input old float32[b]; input flags int64[c]; init zero int64[]=0; init one int64[]=1;" \
  "init many int64[]=20; i = Size(ids); j = Size(old); n = Add(i, j); m = Mul(n, many); places = "           \
  "Range(zero, m, one);"                                                                                     \
  "y = Gather(flags, places); output y"
#define SETTINGS                                                                                             \
  "input x float32[1,7,1]; input parts int64[2]; input axes int64[1]; a, b = Split(x, parts) axis=1;"        \
  "y = Squeeze(a, axes); output y; output b"
#define WINDOW                                                                                               \
  "input x float32[1,1,samples]; input sr int64[]; init wide int64[]=16000; c = Equal(sr, wide);"            \
  "init w float32[1,1,600]=random; init v float32[1,1,300]=random; y = If(c) then_branch={ t = Conv(x, w); " \
  "output t }"                                                                                               \
  " else_branch={ e = Conv(x, v); output e }; output y"

static const VerifyCase cases[] = {
  { "/verify/same", X "a = Neg(x); y = Neg(a); output y", X "y = Identity(x); output y", HOLDS,
    "exactly as before" },
  { "/verify/first-differing-value", X "a = Relu(x); y = Neg(a); output y",
    X "a = Abs(x); y = Neg(a); output y", GRAFT_VERDICT_REFUTED, "first at “a”" },
  { "/verify/right-at-one-size-only", X "y = Neg(x); output y",
    X "init s int64[2]=1,-1; a = Reshape(x, s); y = Neg(a); output y", GRAFT_VERDICT_REFUTED,
    "float32[1, 16] instead of float32[2, 8]" },
  { "/verify/pinned-symbol", X "y = Neg(x); output y", "input x float32[5,8]; y = Neg(x); output y", HOLDS,
    "exactly" },
  { "/verify/small-outputs", X "init k float32[]=1e-5; y = Mul(x, k); output y",
    X "init k float32[]=2e-5; y = Mul(x, k); output y", GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/other-type", X "y = Identity(x); output y", X "y = Cast(x) to=11; output y",
    GRAFT_VERDICT_REFUTED, "float64" },
  { "/verify/lost-output", X "y = Neg(x); output y", X "z = Neg(x); output z", GRAFT_VERDICT_REFUTED,
    "lacks the output “y”" },
  { "/verify/no-longer-runs", X "y = Neg(x); output y", X "y = Add(x, gone); output y", GRAFT_VERDICT_REFUTED,
    "no longer runs" },
  { "/verify/never-ran", X "y = custom:Op(x); output y", X "y = custom:Op(x); output y",
    GRAFT_VERDICT_UNVERIFIED, "Node “y”" },
  { "/verify/too-large", "init s int64[2]=4000000,4000000; y = ConstantOfShape(s); output y",
    X "y = Neg(x); output y", GRAFT_VERDICT_UNVERIFIED, "memory" },
  { "/verify/only-nan", X "init k float32[]=nan; y = Mul(x, k); output y",
    X "init k float32[]=nan; y = Add(x, k); output y", GRAFT_VERDICT_UNVERIFIED, "only NaN" },
  { "/verify/float16-rounding",
    "input x float16[64]; init k float16[]=3; a = Div(x, k); y = Mul(a, k); output y",
    "input x float16[64]; y = Identity(x); output y", HOLDS, "differ by at most" },
  { "/verify/random/pinned", NOISE "y = Add(x, r); output y", NOISE "y = Add(r, x); output y", HOLDS,
    "exactly" },
  { "/verify/random/still-compared", NOISE "y = Add(x, r); output y", NOISE "y = Sub(x, r); output y",
    GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/random/renamed", NOISE "y = Add(x, r); output y",
    X "q = RandomNormalLike(x); y = Add(x, q); output y", GRAFT_VERDICT_UNVERIFIED, "random numbers" },
  { "/verify/rounding-flips-a-step",
    X "init k float32[]=1; a = Abs(x); b = Div(a, a); c = Mul(b, k); y = Floor(c); output y",
    X "init k float32[]=0.9999999; a = Abs(x); b = Div(a, a); c = Mul(b, k); y = Floor(c); output y",
    GRAFT_VERDICT_PARTIAL, "tips a sort" },
  { "/verify/other-step", X "c = Neg(x); y = Floor(c); output y", X "c = Neg(x); y = Ceil(c); output y",
    GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/mask-matters", X "input mask float32[n,8]; y = Mul(x, mask); output y",
    X "y = Identity(x); output y", GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/one-name-for-two-axes", "input x float32[n,n]; y = Shape(x) start=1; output y",
    "input x float32[n,n]; y = Shape(x) end=1; output y", GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/namesakes/empty-apart", TWINS "s = Shape(b); y = Reshape(x, s) allowzero=1; output y",
    TWINS "s = Shape(b); y = Reshape(x, s); output y", GRAFT_VERDICT_REFUTED, "b [0, 0]" },
  { "/verify/namesakes/broadcast", TWINS "a = Add(x, b); y = Shape(a); output y",
    TWINS "y = Shape(x); output y", GRAFT_VERDICT_REFUTED, "x [3, 1]" },
  { "/verify/empty-input", X SIZE "init k int64[1]=1; y = Max(n, k); output y",
    X SIZE "y = Identity(n); output y", GRAFT_VERDICT_REFUTED, "x [0, 8]" },
  { "/verify/loud-input", X "init k float32[]=20; y = Min(x, k); output y", X "y = Identity(x); output y",
    GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/branch-by-size", X SIZE "init k int64[1]=700; c = Greater(n, k);" BRANCH ("Neg"),
    X SIZE "init k int64[1]=700; c = Greater(n, k);" BRANCH ("Abs"), GRAFT_VERDICT_REFUTED, "x [701, 8]" },
  { "/verify/branch-by-setting", X MODE BRANCH ("Neg"), X MODE BRANCH ("Abs"), GRAFT_VERDICT_REFUTED,
    "mode = 5" },
  { "/verify/branch-by-data", X OUTLIER BRANCH ("Neg"), X OUTLIER BRANCH ("Abs"), HOLDS,
    "No sample went through the then_branch of “y”" },
  { "/verify/solved/mask-of-past-and-new", DECODER, DECODER, HOLDS, "new [0, 4]" },
  { "/verify/solved/index-in-range", LOOKUP, LOOKUP, HOLDS, "exactly" },
  { "/verify/solved/parts-and-axes", SETTINGS, SETTINGS, HOLDS, "exactly" },
  { "/verify/solved/window-in-a-branch", WINDOW, WINDOW, HOLDS, "sr = 8000" },
};

static void
test_verify (gconstpointer data)
{
  const VerifyCase *c = data;
  g_autoptr (GraftModel) before = test_model (c->before), after = test_model (c->after);
  g_autoptr (GraftVerdict) verdict = graft_prove (before, after, &(GraftClaim){ 0 }, NULL, NULL, NULL);
  g_autoptr (GString) text = g_string_new (verdict->summary);

  for (guint i = 0; i < verdict->tried->len; i++)
    g_string_append_printf (text, " %s;", (const char *) verdict->tried->pdata[i]);
  for (guint i = 0; i < verdict->unreached->len; i++)
    g_string_append_printf (text, " %s", (const char *) verdict->unreached->pdata[i]);
  test_assert_contains (text->str, c->message);
  g_assert_cmpint (verdict->kind, ==, c->kind);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_verify);
  return g_test_run ();
}
