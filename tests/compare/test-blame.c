#include "compare/reference.h"
#include "inputs/value-files.h"
#include "support/feeds.h"

#include <math.h>

#define FEEDS "x=float32[1,2,2,2]=0.5,-1,2,3,-0.25,1.5,-2,1"
#define X "input x float32[1,2,2,2];"

static GraftReference *
compare (const GraftModel *model, const GraftReferenceRequest *request)
{
  g_autoptr (GHashTable) feeds = test_feeds (FEEDS);
  g_autoptr (GraftResults) results =
      graft_results_compute (model, &(GraftResultsRequest){ feeds, NULL, request->budget }, NULL, NULL);

  return graft_reference_new (results, request, NULL, NULL);
}

static const char *
get_first_blamed (const GraftReference *reference)
{
  const GraftMatch *first = reference->comparison->first_mismatch;

  return first != NULL ? graft_model_get_value (reference->comparison->model, first->value)->name : NULL;
}

/* Arrays from hooks */

/* What the hooks saw: a layer, its norm, an activation that is called twice, and a head. */
#define ORIGINAL                                                                                             \
  X "init w float32[]=3; init n float32[]=2; conv = Mul(x, w); norm = Add(conv, n); early = Tanh(norm);"     \
    "sum = Add(early, x); late = Tanh(sum); head = Exp(late); moved = Transpose(late) perm=[0,2,3,1];"       \
    "output head"
#define HOOKS "block.0.conv=conv block.0.norm=norm block.0.act=late block.0=late head=head"

/* The exporter has folded the norm into the layer. */
#define EXPORTED(slope, head)                                                                                \
  X "init n float32[]=2; a = Sum(x, x, x, n) name=/net/block/block.0/conv/Conv;"                             \
    "b = Tanh(a) name=/net/block/block.0/act/Tanh; c = " slope "(b, x) name=/net/block/block.0/Add;"         \
    "d = Tanh(c) name=/net/block/block.0/act_1/Tanh; y = " head "(d) name=/net/head/Exp; output y"
#define NAMELESS(middle, head)                                                                               \
  X "init n float32[]=2; a = Sum(x, x, x, n); b = " middle "(a); c = Add(b, x); d = Tanh(c); y = " head      \
    "(d);"                                                                                                   \
    "output y"

typedef struct
{
  const char *path, *model;
  const char *hooks; /* the name of an array, and the value of ORIGINAL that it holds */
  const char *blamed, *says;
} HookCase;

static const HookCase hook_cases[] = {
  { "/blame/hooks/sound", EXPORTED ("Add", "Exp"), HOOKS, NULL, "The output agrees" },
  { "/blame/hooks/second-call", EXPORTED ("Sub", "Exp"), HOOKS, "d", "one of the 2 nodes before it" },
  { "/blame/hooks/head", EXPORTED ("Add", "Sin"), HOOKS, "y", "against “head”" },
  { "/blame/hooks/norm-not-hooked", EXPORTED ("Add", "Sin"), "block.0.conv=conv block.0=late head=head", "y",
    "differs" },
  { "/blame/hooks/key-is-another-value", EXPORTED ("Add", "Exp"), HOOKS " b=conv y=head", NULL,
    "The output agrees" },
  { "/blame/values/sound", NAMELESS ("Tanh", "Exp"), "p=conv q=norm r=moved y=head", NULL, "3 values agree" },
  { "/blame/values/other-layout", NAMELESS ("Softsign", "Exp"), "q=norm r=moved s=head", "d",
    "most like “r”" },
  { "/blame/values/inconclusive", NAMELESS ("Tanh", "Cos"), "q=norm s=head", NULL, "may hide a fault" },
  { "/blame/values/last-step-missing", NAMELESS ("Tanh", "Identity"), "r=late s=head", NULL,
    "“s” has the shape of the output" },
  { "/blame/names/output-beside-modules", EXPORTED ("Add", "Identity"),
    "block.0=late block.0.conv=conv y=head", "y", "The output differs" },
  { "/blame/names/hold", NAMELESS ("Tanh", "Exp"), "b=conv y=head", "b",
    "The output agrees. The first difference" },
};

static char *
write_hooks (const char *hooks)
{
  g_autoptr (GraftModel) model = test_model (ORIGINAL);
  g_autoptr (GHashTable) feeds = test_feeds (FEEDS);
  g_autoptr (GraftResults) results =
      graft_results_compute (model, &(GraftResultsRequest){ feeds, NULL, 10000 }, NULL, NULL);
  g_autoptr (GPtrArray) data = g_ptr_array_new ();
  g_auto (GStrv) names = g_strsplit (hooks, " ", -1);
  char *path = test_path ("hooks.npz");

  for (guint i = 0; names[i] != NULL; i++)
    {
      char *equals = strchr (names[i], '=');

      *equals = '\0';
      g_ptr_array_add (data, graft_results_peek (results, test_value (model, equals + 1)->id));
    }
  g_assert_true (graft_values_write (path, data->len, (const char *const *) names,
                                     (GraftInfo *const *) data->pdata, NULL));
  return path;
}

static void
test_hooks (gconstpointer data)
{
  const HookCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autofree char *path = write_hooks (c->hooks);

  for (gsize budget = 0; budget <= 10000; budget += 10000)
    {
      g_autoptr (GraftReference) reference =
          compare (model, &(GraftReferenceRequest){ path, NULL, 1e-4, budget });
      g_autofree char *verdict = graft_reference_to_string (reference);

      g_assert_cmpstr (get_first_blamed (reference), ==, c->blamed);
      test_assert_contains (verdict, c->says);
    }
}

/* Other models */

#define FLOATS X "init k float32[]=2; a = Mul(x, k); b = Sin(a); c = Add(b, x); y = Mul(c, k); output y"
#define QUANTIZED(first, second)                                                                             \
  X "init k float32[]=2; init z uint8[]=128; init s float32[]=" first "; init t float32[]=" second ";"       \
    "a = Mul(x, k); qa = QuantizeLinear(a, s, z); da = DequantizeLinear(qa, s, z); b = Sin(da);"             \
    "c = Add(b, x); qc = QuantizeLinear(c, t, z); dc = DequantizeLinear(qc, t, z); y = Mul(dc, k); output y"
#define LOOP(step)                                                                                           \
  X "init n int64[]=4; init top float32[]=" step                                                             \
    "; y = Loop(n, '', x) body={ input i int64[]; input go bool[];"                                          \
    "input v; twice = Add(v, v); w = Min(twice, top); output go; output w }; output y"

typedef struct
{
  const char *path, *other, *model;
  const char *worst, *says;
} ModelCase;

static const ModelCase model_cases[] = {
  { "/blame/models/same", FLOATS, FLOATS, NULL, "The output agrees" },
  { "/blame/models/renamed", FLOATS,
    X "init w float32[]=3; p = Mul(x, w); q = Sin(p); r = Add(q, x); s = Mul(r, w); output s", "p", "“p”" },
  { "/blame/models/regrouped", X "init k float32[]=2; a = Mul(x, k); y = Add(a, k); output y",
    X "init one float32[]=1; init k float32[]=2; a = Add(x, one); y = Mul(a, k); output y", NULL,
    "1 value agrees" },
  { "/blame/models/input-as-output", X "y = Neg(x); output y", X "output x", NULL, "The output differs" },
  { "/blame/models/draw-as-output", X "r = RandomNormalLike(x); y = Neg(r); output y",
    X "y = RandomNormalLike(x); output y", NULL, "The output differs" },
  { "/blame/models/same-draw", X "r = RandomNormalLike(x); output r", X "y = RandomNormalLike(x); output y",
    NULL, "The output agrees" },
  { "/blame/models/in-a-late-trip", LOOP ("100"), LOOP ("20"), "w", "in iteration 2" },
  { "/blame/quantizer/first", FLOATS, QUANTIZED ("5", "0.03"), "qa", "swallows its input “a”" },
  { "/blame/quantizer/second", FLOATS, QUANTIZED ("0.05", "4"), "qc", "swallows its input “c”" },
  { "/blame/quantizer/clips", FLOATS, QUANTIZED ("0.05", "0.005"), "qc", "clips its input “c”" },
  { "/blame/quantizer/repeated", X "a = Transpose(x); y = Neg(a); output y",
    X "init s float32[]=4; init z int8[]=0; p = QuantizeLinear(x, s, z); d = DequantizeLinear(p, s, z); a = "
      "Transpose(d);"
      "q = QuantizeLinear(a, s, z); e = DequantizeLinear(q, s, z); y = Neg(e); output y",
    "p", "swallows its input “x”" },
  { "/blame/quantizer/weight", FLOATS,
    X "init q int8[]=3; init s float32[]=0.75; init k float32[]=2; w = DequantizeLinear(q, s); a = Mul(x, w);"
      "b = Sin(a); c = Add(b, x); y = Mul(c, k); output y",
    "w", "(DequantizeLinear)" },
  { "/blame/quantizer/stands-in-for-relu", X "a = Neg(x) name=layer; r = Relu(a); y = Sin(r); output y",
    X "init s float32[]=0.011; r = Neg(x) name=layer; q = QuantizeLinear(r, s); d = DequantizeLinear(q, s);"
      "y = Sin(d); output y",
    "q", "leaves 5" },
  { "/blame/quantizer/part",
    X "init k float32[]=100; b = Mul(x, k); p = Sigmoid(x); y = Concat(b, p) axis=1; output y",
    X "init k float32[]=100; init s float32[]=2.5; init z int8[]=0; b = Mul(x, k); p = Sigmoid(x);"
      "j = Concat(b, p) axis=1; q = QuantizeLinear(j, s, z); y = DequantizeLinear(q, s, z); output y",
    "q", "swallows the part “p”" },
  { "/blame/float16/overflow", X "init k float32[]=4; a = Mul(x, k); e = Exp(a); y = Tanh(e); output y",
    X "init k float16[]=4; h = Cast(x) to=10; a = Mul(h, k); e = Exp(a); t = Tanh(e); y = Cast(t) to=1; "
      "output y",
    "e", "(Exp)" },
};

static void
test_models (gconstpointer data)
{
  const ModelCase *c = data;
  g_autoptr (GraftModel) other = test_model (c->other), model = test_model (c->model);

  for (gsize budget = 0; budget <= 100000; budget += 100000)
    {
      g_autoptr (GraftReference) reference =
          compare (model, &(GraftReferenceRequest){ NULL, other, 1e-4, budget });
      g_autofree char *verdict = graft_reference_to_string (reference);
      g_autofree char *fault =
          reference->quantizer_faults->len == 0
              ? NULL
              : graft_quantizer_fault_to_string (
                  &g_array_index (reference->quantizer_faults, GraftQuantizerFault, 0), model);

      g_assert_no_error (reference->obstacle);
      g_assert_cmpuint (reference->worst->len > 0 ? g_array_index (reference->worst, GraftBlame, 0).node : 0,
                        ==, c->worst != NULL ? test_node (model, c->worst)->id : 0);
      test_assert_contains (fault != NULL ? fault : verdict, c->says);
    }
}

static void
test_fetch_dequantizes (void)
{
  g_autoptr (GraftModel) other = test_model (FLOATS), model = test_model (QUANTIZED ("4", "0.03"));
  g_autoptr (GraftReference) reference = compare (model, &(GraftReferenceRequest){ NULL, other, 1e-4, 0 });
  g_autoptr (GraftInfo) got = NULL, want = NULL;
  GraftMoment moment;

  g_assert_true (
      graft_reference_fetch (reference, test_value (model, "qa")->id, 0, &got, &want, &moment, NULL, NULL));
  test_assert_tensor (got->tensor, "float32[1,2,2,2]=0,0,4,8,0,4,-4,0");
  test_assert_tensor (want->tensor, "float32[1,2,2,2]=1,-2,4,6,-0.5,3,-4,2");
  g_assert_cmpfloat_with_epsilon (graft_reference_find_blame (reference, test_node (model, "qa")->id)->own_db,
                                  10 * log10 (86.25 / 14.25), 1e-6);
}

static void
test_other_inputs (void)
{
  g_autoptr (GraftModel) model = test_model (FLOATS),
                         other = test_model ("input x float32[3]; y = Neg(x); output y");
  g_autoptr (GraftReference) reference = compare (model, &(GraftReferenceRequest){ NULL, other, 1e-4, 100 });

  g_assert_null (reference->comparison);
  test_assert_contains (reference->obstacle->message, "takes float32[3]");
  g_assert_cmpuint (reference->diff->changes->len, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (hook_cases, test_hooks);
  TEST_ADD_CASES (model_cases, test_models);
  g_test_add_func ("/blame/quantizer/fetch", test_fetch_dequantizes);
  g_test_add_func ("/blame/models/other-inputs", test_other_inputs);
  return g_test_run ();
}
