#include "support/feeds.h"
#include "support/model-text.h"
#include "support/transform.h"
#include "transform/retarget/retarget.h"

typedef struct
{
  const char *path;
  const char *target;  /* the text of its file */
  const char *model;   /* without its output, `y` */
  const char *finding; /* part of the first one */
  const char *after;   /* part of the operators once it fits; %NULL if it cannot be made to */
} TargetCase;

#define X "input x float32[2,4,6,6]; "
#define FIVE X "init s int64[5]=2,2,2,6,6; init t int64[2]=2,-1; f = Reshape(x, s); "
#define SIX X "init s int64[6]=2,2,2,2,3,6; init t int64[2]=2,-1; f = Reshape(x, s); "
#define BACKWARDS                                                                                            \
  "init a int64[1]=1; init last int64[1]=-1; init e int64[1]=-9; y = Slice(x, last, e, a, last)"
#define FLAT "; y = Reshape(r, t)"
#define ORT "from onnxruntime-1.17"

static const TargetCase cases[] = {
  { "/target/ir", ORT, "ir 10; " X "y = Relu(x)", "IR version 10", "Relu" },
  { "/target/opset", ORT, "opset 23; " X "init g float32[6]=ones; y = RMSNormalization(x, g)", "opset 23",
    "Sqrt" },
  { "/target/low-opset", "opset 11-13", "opset 9; " X "y = Relu(x)", "from 11 on", "Relu" },
  { "/target/type", ORT, "input x float64[1,1,3,3]; init w float64[1,1,2,2]=random; y = Conv(x, w)",
    "no Conv for float64", "Cast Conv Cast" },
  { "/target/int32", "types float32, int32", "input x int64[3]; a = Add(x, x); y = Mul(a, a)",
    "no Add for int64", "Add Mul Cast" },
  { "/target/too-large", "types int32", "input x int64[3]; init c int64[]=5000000000; y = Add(x, c)",
    "no Add for int64", NULL },
  { "/target/late-kernel", "from onnxruntime-1.32", "opset 23; " X "y = RandomNormalLike(x)",
    "up to opset 21", "RandomNormalLike" },
  { "/target/microsoft", "from tensorrt-10", "opset com.microsoft 1; " X "y = com.microsoft:QuickGelu(x)",
    "no QuickGelu", "Mul Sigmoid Mul" },
  { "/target/only", "only Mul Add Div\nonly Erf", "opset 20; " X "y = Gelu(x)", "no Gelu", "Erf" },
  { "/target/no-formula", "without Erf", X "y = Erf(x)", "no Erf", NULL },
  { "/target/fold", "without Erf", X "init c float32[6]=random; e = Erf(c); y = Add(x, e)", "no Erf", "Add" },
  { "/target/required", "attribute Conv kernel_shape required",
    X "init w float32[1,4,2,3]=random; y = Conv(x, w)", "state its kernel_shape", "Conv" },
  { "/target/value", "attribute MaxPool auto_pad NOTSET",
    X "y = MaxPool(x) kernel_shape=[3,2] strides=[2,1] auto_pad=SAME_LOWER", "auto_pad=SAME_LOWER",
    "MaxPool" },
  { "/target/constant", "constant Reshape shape", X "s = Shape(x); n = Neg(x); y = Reshape(n, s)",
    "wants a constant", "Neg Reshape" },
  { "/target/broadcast", "broadcast same-shape Add", X "input b float32[6]; y = Add(x, b)",
    "cannot broadcast “b”", "Expand Add" },
  { "/target/pad", "without Pad",
    X "init p int64[8]=0,0,1,2,0,0,3,0; a = Pad(x, p) mode=reflect; y = Pad(a, p)", "no Pad",
    "Concat Gather" },
  { "/target/backward-slice", "from opencv-4.12", X BACKWARDS, "above zero", "Gather" },
  { "/target/setting-as-input", "attribute Slice steps 1 2", X BACKWARDS, "other numbers", "Gather" },
  { "/target/open-size", "sizes fixed", "input x float32[n]; y = Relu(x)", "fixed sizes only", NULL },
  { "/target/data-size", "sizes from-inputs", X "y = NonZero(x)", "depends on the data", NULL },
  { "/target/branches", "branches same-rank",
    X
    "input c bool[]; y = If(c) then_branch={ t = Flatten(x); output t } else_branch={ e = Neg(x); output e }",
    "give 2 axes and 4", NULL },
  { "/target/typed-by-hand", "\xef\xbb\xbf# Ours\r\n\twithout  Mish，HardSwish # for now\r\n",
    X "y = HardSwish(x)", "no HardSwish", "HardSigmoid" },
  { "/rank/transpose", "rank 3",
    "input x float32[2,720]; init s int64[6]=2,3,4,5,6,2; init t int64[2]=2,-1; f = Reshape(x, s); r = "
    "Transpose(f) perm=[5,3,1,4,2,0]" FLAT,
    "6 axes", "Transpose" },
  { "/rank/broadcast", "rank 4", SIX "init c float32[2,1,2,1,3,1]=random; r = Mul(f, c)" FLAT, "6 axes",
    "Mul" },
  { "/rank/product", "rank 4", SIX "init c float32[2,1,2,6,5]=random; r = MatMul(f, c)" FLAT, "6 axes",
    "MatMul" },
  { "/rank/slice", "rank 4",
    FIVE "init a int64[2]=1,3; init b int64[2]=1,2; init e int64[2]=9,5; r = Slice(f, b, e, a)" FLAT,
    "5 axes", "Slice" },
  { "/rank/split-concat", "rank 4",
    FIVE "a, b = Split(f) axis=3; s2 = Softmax(b) axis=2; r = Concat(s2, a) axis=1" FLAT, "5 axes",
    "Concat" },
  { "/rank/reduce-expand", "rank 4", FIVE "m = ReduceL2(f) axes=[1,4]; h = Shape(f); r = Expand(m, h)" FLAT,
    "5 axes", "Expand" },
  { "/rank/gather-pad", "rank 4",
    FIVE
    "init i int64[]=1; init p int64[10]=0,0,0,1,0,0,1,0,0,2; d = Pad(f, p); r = Gather(d, i) axis=2" FLAT,
    "5 axes", "Gather" },
  { "/rank/open-sizes", "rank 4",
    "input x float32[n,4,m]; init s int64[5]=0,2,2,1,-1; init t int64[2]=0,-1; f = Reshape(x, s); r = "
    "Transpose(f) perm=[0,4,2,1,3]" FLAT,
    "5 axes", "Transpose" },
  { "/rank/namesakes-that-broadcast", "rank 4",
    "input x float32[n,m]; input b float32[n,m]; init s int64[3]=0,1,2; f = Unsqueeze(x, s); g = "
    "Unsqueeze(b, s); "
    "r = Add(f, g); y = Squeeze(r, s)",
    "5 axes", "Add" },
  { "/rank/output", "rank 4", FIVE "y = Relu(f)", "5 axes", NULL },
};

static const struct
{
  const char *path, *text, *message;
} mistakes[] = {
  { "/target/mistake/keyword", "ir 8\nopsets 13", "line 2: No line of a target begins with “opsets”" },
  { "/target/mistake/operator", "without Gelo", "line 1: ONNX has no operator “Gelo”" },
  { "/target/mistake/attribute", "attribute Conv stride 1", "Conv has nothing called “stride”" },
  { "/target/mistake/no-value", "attribute Pad mode not", "must be followed by a value" },
  { "/target/mistake/type", "operator Conv flaot32", "“flaot32” is not an element type" },
  { "/target/mistake/words", "rank", "must read: rank N" },
  { "/target/mistake/late-from", "ir 8\nfrom tensorrt-10", "must be the first line" },
  { "/target/mistake/circle", "from npu.target", "leads back to itself" },
  { "/target/mistake/empty", "# nothing", "says nothing" },
};

static char *
write_target (const char *text)
{
  char *path = test_path ("npu.target");

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static GPtrArray *
check (const GraftTarget *target, const GraftModel *model)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  return graft_check_target (target, model, shapes);
}

static void
test_case (gconstpointer data)
{
  const TargetCase *c = data;
  g_autofree char *path = write_target (c->target);
  g_autofree char *text = g_strconcat (c->model, "; output y", NULL);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTarget) target = graft_target_load (path, &error);
  g_autoptr (GPtrArray) before = NULL, after = NULL;
  g_autoptr (GraftReport) report = NULL;
  g_autofree char *ops = NULL;

  g_assert_no_error (error);
  before = check (target, model);
  g_assert_cmpuint (graft_findings_count (before, GRAFT_SEVERITY_ERROR), >, 0);
  test_assert_contains (((GraftFinding *) before->pdata[0])->message, c->finding);
  test_apply_transform (&graft_retarget, path, &model, &report, &error);
  if (c->after == NULL)
    {
      g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
      return;
    }
  g_assert_no_error (error);
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_VERIFIED);
  after = check (target, model);
  g_assert_cmpuint (graft_findings_count (after, GRAFT_SEVERITY_ERROR), ==, 0);
  test_assert_contains (ops = test_list_ops (model->graph), c->after);
}

static void
test_mistake (gconstpointer data)
{
  const typeof (mistakes[0]) *c = data;
  g_autofree char *path = write_target (c->text);
  g_autoptr (GError) error = NULL;

  g_assert_null (graft_target_load (path, &error));
  test_assert_contains (error->message, c->message);
}

static void
test_built_in (void)
{
  g_auto (GStrv) names = graft_target_list_names ();
  g_autoptr (GraftModel) model = test_model ("opset 13; ir 7; " X "y = Relu(x); output y");

  g_assert_cmpuint (g_strv_length (names), >=, 22);
  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autoptr (GraftTarget) target = graft_target_load (names[i], NULL);
      g_autoptr (GPtrArray) findings = check (target, model);

      g_assert_true (target->lists_operators);
      g_assert_nonnull (target->source);
      g_assert_cmpuint (graft_findings_count (findings, GRAFT_SEVERITY_ERROR), ==, 0);
    }
}

static void
test_interns_nothing (void)
{
  g_autofree char *path = write_target ("opset our.domain 1\noperator our.domain:Op OurType=float32\n"
                                        "constant our.domain:Op our_input");
  g_autoptr (GraftTarget) target = graft_target_load (path, NULL);

  g_assert_cmpint (graft_target_find_opsets (target, "our.domain")->highest, ==, 1);
  g_assert_cmpuint (g_quark_try_string ("our.domain"), ==, 0);
  g_assert_cmpuint (g_quark_try_string ("OurType"), ==, 0);
  g_assert_cmpuint (g_quark_try_string ("our_input"), ==, 0);
}

static void
test_without_target (void)
{
  g_autoptr (GraftModel) model = test_model ("opset 29; ir 14; " X "y = Relu(x); output y");
  g_autoptr (GPtrArray) findings = check (NULL, model);
  g_autofree char *line = graft_retarget_dup_line (NULL);

  g_assert_cmpuint (graft_findings_count (findings, GRAFT_SEVERITY_WARNING), ==, 1);
  g_assert_cmpstr (line, ==, "set-opset 28");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_case);
  TEST_ADD_CASES (mistakes, test_mistake);
  g_test_add_func ("/target/built-in", test_built_in);
  g_test_add_func ("/target/interns-nothing", test_interns_nothing);
  g_test_add_func ("/target/none", test_without_target);
  return g_test_run ();
}
