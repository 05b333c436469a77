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
#define NOISE X "r = RandomNormalLike(x);"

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
    X "init k float32[]=0.9999999; a = Abs(x); b = Div(a, a); c = Mul(b, k); y = Floor(c); output y", HOLDS,
    "On 5" },
  { "/verify/other-step", X "c = Neg(x); y = Floor(c); output y", X "c = Neg(x); y = Ceil(c); output y",
    GRAFT_VERDICT_REFUTED, "“y”" },
  { "/verify/mask-matters", X "input mask float32[n,8]; y = Mul(x, mask); output y",
    X "y = Identity(x); output y", GRAFT_VERDICT_REFUTED, "“y”" },
};

static void
test_verify (gconstpointer data)
{
  const VerifyCase *c = data;
  g_autoptr (GraftModel) before = test_model (c->before), after = test_model (c->after);
  g_autoptr (GraftVerdict) verdict = graft_prove (before, after, &(GraftClaim){ 0 }, NULL, NULL, NULL);

  test_assert_contains (verdict->summary, c->message);
  g_assert_cmpint (verdict->kind, ==, c->kind);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_verify);
  return g_test_run ();
}
