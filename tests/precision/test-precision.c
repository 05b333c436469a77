#include "compose/line-case.h"
#include "inputs/inputs.h"
#include "model/converted.h"
#include "model/io.h"
#include "support/transform.h"
#include "transform/precision/precision.h"

#define HALF "set-precision float16"
#define LAYER                                                                                                \
  "input x float32[n,8]; init w float32[8,8]=random; init v float32[8,8]=random:2; h = MatMul(x, w);"
#define LAST "; y = MatMul(r, v); output y float32[n,8]"
#define PLAIN LAYER "r = Relu(h)" LAST
#define NORM                                                                                                 \
  LAYER "init two float32[]=2; init eps float32[]=1e-12; s = Pow(h, two); m = ReduceMean(s) axes=[1];"       \
        "e = Add(m, eps); d = Sqrt(e); r = Div(h, d)" LAST
#define LOUD_HALF                                                                                            \
  "input x float16[1,4]; init k float16[]=1000; init v float16[4,4]=ones;"                                   \
  "h = MatMul(x, v); big = Mul(h, k); bigger = Mul(big, k); back = Div(bigger, k); r = Div(back, k);"        \
  "y = MatMul(r, v); output y float16[1,4]"
/* The difference of two large, nearly equal numbers. */
#define CANCELLING LAYER "init k float32[]=3000; up = Add(h, k); r = Sub(up, k)" LAST

static const LineCase cases[] = {
  { "/precision/plain", PLAIN, HALF,
    "in x:float32[n,8]; init w:float16[8,8]; init v:float16[8,8]; x_float16=Cast(x) to=10; "
    "h=MatMul(x_float16,w); "
    "r=Relu(h); y_float16=MatMul(r,v); y=Cast(y_float16) to=1; out y:float32[n,8]" },
  { "/precision/interface", PLAIN, HALF " --interface",
    "in x:float16[n,8]|; h=MatMul(x,w); r=Relu(h); y=MatMul(r,v); out y:float16" },
  { "/precision/bfloat16", PLAIN, "set-precision bfloat16", "init w:bfloat16[8,8]" },
  { "/precision/there-and-back", PLAIN, HALF "\nset-precision float32",
    "init v:float32[8,8]; h=MatMul(x,w); r=Relu(h); y=MatMul(r,v); out y:float32" },
  { "/precision/twice", NORM, HALF "\n" HALF,
    "h_float32=Cast(h) to=1; s=Pow(h_float32,two)|r_float16=Cast(r) to=10; y_float16=" },
  { "/precision/doubles", "input x float64[2]; init k float64[2]=1,2; y = Add(x, k); output y float64[2]",
    "set-precision float32 --interface", "in x:float32[2]; init k:float32[2]" },
  { "/precision/squares", NORM, HALF, "init eps:float32|s=Pow(h_float32,two)|r=Div(h_float32,d)",
    "with 4 more nodes: a sum of squares", .feeds = "x=float32[1,8]=zeros", "float32[1,8]=zeros" },
  { "/precision/epsilon", LAYER "init eps float32[]=1e-9; a = Abs(h); e = Add(a, eps); r = Log(e)" LAST, HALF,
    "init eps:float32|r=Log(e)", "tiny constant" },
  { "/precision/mask",
    LAYER "input keep bool[n,8]; init low float32[]=-3.4e38; m = Where(keep, h, low); r = Softmax(m)" LAST,
    HALF, "init low:float32|r=Softmax(m); r_float16=Cast(r)", "a mask" },
  { "/precision/filled-mask",
    LAYER "input keep bool[n,8]; s = Shape(h); low = ConstantOfShape(s) value=float32[1]=-1e30; m = "
          "Where(keep, h, low);"
          "r = Softmax(m)" LAST,
    HALF, "s=Shape(h)|value=float32[1]", "a mask" },
  { "/precision/fill", LAYER "s = Shape(h); z = ConstantOfShape(s); r = Max(h, z)" LAST, HALF,
    "value=float16[1]" },
  { "/precision/angles",
    LAYER "input at int64[n,1]; init f float32[8]=random; p = Cast(at) to=1; a = Mul(p, f); c = Cos(a); r = "
          "Mul(h, c)" LAST,
    HALF, "init f:float32|p=Cast(at) to=1|c=Cos(a)", "angles" },
  { "/precision/sizes",
    LAYER "init half float32[]=0.5; s = Shape(h); f = Cast(s) to=1; g = Mul(f, half); t = Cast(g) to=7; r = "
          "Relu(h)" LAST "; output t int64[2]",
    HALF, "f=Cast(s) to=1; g=Mul(f,half); t=Cast(g) to=7", "must stay exact" },
  { "/precision/scales",
    "input x float32[1,2,4,4]; init w float32[2,2,1,1]=random; init s float32[4]=1,1,2,2; h = Conv(x, w);"
    "r = Resize(h, '', s); y = Conv(r, w); output y float32[1,2,8,8]",
    HALF, "init s:float32[4]|r=Resize(h,,s)" },
  { "/precision/choice", LAYER "y = ArgMax(h) axis=1; output y int64[n,1]", HALF,
    "h=Cast(h_float16) to=1; y=ArgMax(h)", "near ties" },
  { "/precision/branches",
    LAYER "input c bool[]; r = If(c) then_branch={ t = MatMul(h, w); output t float32[n,8] } "
          "else_branch={ e = Neg(h); output e float32[n,8] }" LAST,
    HALF, "{t=MatMul(h,w); out t:float16[n,8]}|y_float16=MatMul(r,v)" },
  { "/precision/loop",
    LAYER "init trips int64[]=3; r = Loop(trips, '', h) body={ input i int64[]; input c bool[]; input s "
          "float32[n,8];"
          "p = MatMul(s, w); go = Identity(c); output go bool[]; output p float32[n,8] }" LAST,
    HALF, "in s:float32[n,8]; s_float16=Cast(s) to=10; p_float16=MatMul(s_float16,w)", "state of a loop" },
  { "/precision/function",
    "opset 17; opset local 1; function local:Twice { input a; b = Add(a, a); output b };" LAYER
    "r = local:Twice(h)" LAST,
    HALF, "=Add(h,h)", "replaced by its nodes" },
  { "/precision/cast-like", LAYER "init two int64[]=2; k = CastLike(two, h); r = Mul(h, k)" LAST, HALF,
    "k=Cast(two) to=10" },
  { "/precision/shared-constant", PLAIN, HALF " --keep h", "init w:float32|init v:float16|h=MatMul(x,w)" },
  { "/precision/overflow-in-half", LOUD_HALF, HALF, "h=MatMul(x,v)|bigger=Mul(big|init v:float16",
    "too close to the largest", .feeds = "x=float16[1,4]=ones", "float16[1,4]=16,16,16,16" },
  { "/precision/widen-what-overflows", LOUD_HALF, "set-precision float32 --interface", "in x:float32",
    .feeds = "x=float32[1,4]=ones", "float32[1,4]=16,16,16,16" },
  { "/precision/pixels",
    "input x float32[1,3,4,4]; init w float32[8,3,1,1]=random; init k float32[]=500; a = Mul(x, k); b = "
    "Div(a, k); y = Conv(b, w); output y float32[1,8,4,4]",
    HALF, "a=Mul(x,k); b=Div(a,k); b_float16=Cast(b)", "up to ±255" },
  { "/precision/cancelling", CANCELLING, HALF, "init w:float16|init v:float16|init k:float32",
    "would change the outputs too much" },
  { "/precision/release", NORM, HALF " --release s --unverified", "s=Pow(h,two)" },
  { "/precision/release-is-proved", CANCELLING, HALF " --release up --release r",
    .refusal = "other results" },
  { "/precision/loud-output",
    "input x float16[4]; init k float16[]=9000; a = Mul(x, k); y = Mul(a, k); output y float16[4]", HALF,
    .refusal = "which float16 cannot hold" },
  { "/precision/too-strict", PLAIN, HALF " --error 0.00001%", .refusal = "Allow a larger error" },
  { "/precision/nothing-to-gain", "input x float32[2]; y = Relu(x); output y float32[2]", HALF,
    .refusal = "would cost more" },
  { "/precision/bad-error", PLAIN, HALF " --error 2", .refusal = "such as 0.5%" },
  { "/precision/bad-type", PLAIN, "set-precision int8", .refusal = "not “int8”" },
  { "/precision/keep-in-float32", PLAIN, "set-precision float32 --keep h", .refusal = "every node is wide" },
  { "/precision/bits", "opset 26;" LAYER "b = BitCast(h) to=6; r = BitCast(b) to=1" LAST,
    HALF " --unverified", "b=BitCast(h_float32) to=6|r=BitCast(b) to=1" },
  { "/precision/bad-node", PLAIN, HALF " --keep nothing", .refusal = "no node called" },
  { "/precision/old-opset", "opset 11;" PLAIN, "set-precision bfloat16", .refusal = "needs opset 13" },
};

/* What only the user's data showed is in the line, so a replay without that data gives the same model. */
static void
test_own_inputs (void)
{
  g_autoptr (GraftModel) original =
      load_text (LAYER "init k float32[]=500; a = Mul(h, k); r = Div(a, k)" LAST);
  g_autoptr (GraftModel) model = graft_model_ref (original);
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GraftStep) replay = NULL;
  g_autoptr (GError) error = NULL;

  graft_inputs_set_source (inputs, "x", &(GraftSource){ GRAFT_SOURCE_CONSTANT, (char *) "255" });
  test_apply_transform_with (&graft_set_precision, "float16",
                             &(GraftTransformOptions){ .evidence = &(GraftEvidence){ inputs } }, &model,
                             &report, &error);
  g_assert_no_error (error);
  test_assert_contains (report->line, "--keep a --keep r");
  replay = graft_recipe_apply_text (report->line, original, NULL, NULL, &error);
  g_assert_no_error (error);
  assert_same_bytes (replay->model, model);
}

static void
test_weights_stay_on_disk (void)
{
  g_autoptr (GraftModel) built = load_text (
      "input x float32[1,512]; init w float32[512,512]=random; y = MatMul(x, w); output y float32[1,512]");
  g_autofree char *path = test_path ("model.onnx");
  g_autoptr (GraftModel) model =
      graft_model_save (built, path, NULL, NULL) ? graft_model_load (path, NULL, NULL) : NULL;
  g_autoptr (GraftWeight) weight = NULL;

  g_assert_true (test_apply_transform (&graft_set_precision, "float16", &model, NULL, NULL));
  weight = graft_value_dup_constant (test_value (model, "w"));
  g_assert_cmpuint (graft_weight_get_byte_size (weight), ==, sizeof (guint16) * 512 * 512);
  g_assert_cmpuint (graft_weight_get_memory_size (weight), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_line_case);
  g_test_add_func ("/precision/own-inputs", test_own_inputs);
  g_test_add_func ("/precision/weights-stay-on-disk", test_weights_stay_on_disk);
  return g_test_run ();
}
