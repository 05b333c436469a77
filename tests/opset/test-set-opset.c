#include "support/model-text.h"
#include "support/transform.h"
#include "transform/opset/set-opset.h"

typedef struct
{
  const char *path;
  const char *model; /* without its output, `y` */
  int opset;
  const char *want; /* the operators afterwards, or else part of the message */
} OpsetCase;

#define X "input x float32[batch,4,6,6]; "
#define NORM(shape)                                                                                          \
  "init s float32[" shape "]=random:1; init b float32[" shape "]=random:2; init v float32[" shape "]=ones; "

/* Each of these is also run before and after. */
static const OpsetCase raised[] = {
  { "/opset/unchanged", "opset 7; " X "y = Relu(x)", 26, "Relu" },
  { "/opset/slice", "opset 9; " X "y = Slice(x) starts=[1] ends=[3] axes=[2]", 10, "Slice" },
  { "/opset/top-k", "opset 9; " X "y, i = TopK(x) k=2", 11, "TopK" },
  { "/opset/clip-half", "opset 9; input x float16[9]; y = Clip(x) max=0.25", 13, "Clip" },
  { "/opset/pad", "opset 9; " X "y = Pad(x) pads=[0,0,1,0,0,0,0,2] value=1.5", 18, "Pad" },
  { "/opset/dropout-mask", "opset 7; " X "d, m = Dropout(x) ratio=0.2; y = Mul(d, m)", 13,
    "Dropout Cast Mul" },
  { "/opset/axes",
    "opset 11; " X "a = ReduceSum(x) axes=[1]; b = Squeeze(a) axes=[1]; c = Unsqueeze(b) axes=[0];"
    "y = ReduceMax(c) axes=[-1]",
    18, "ReduceSum Squeeze Unsqueeze ReduceMax" },
  { "/opset/split-even", "opset 11; " X "a, y = Split(x) axis=1", 18, "Split" },
  { "/opset/split-no-sizes", "opset 11; " X "a, y = Split(x) axis=1 split=[]", 18, "Split" },
  { "/opset/split-sizes", "opset 11; " X "a, y = Split(x) axis=1 split=[1,3]", 18, "Split" },
  { "/opset/softmax-last", "opset 11; " X "y = Softmax(x) axis=3", 13, "Softmax" },
  { "/opset/softmax-before-ones", "opset 11; input x float32[2,5,1,1]; y = LogSoftmax(x)", 13, "LogSoftmax" },
  { "/opset/softmax-inner", "opset 11; " X "y = Softmax(x) axis=2", 14, "Flatten Shape Softmax Reshape" },
  { "/opset/hardmax-default", "opset 9; " X "y = Hardmax(x)", 13, "Flatten Shape Hardmax Reshape" },
  { "/opset/norm-spatial", "opset 7; " X NORM ("4") "y = BatchNormalization(x, s, b, b, v) spatial=1", 15,
    "BatchNormalization" },
  { "/opset/norm-per-position",
    "opset 7; " X NORM ("4,6,6") "y = BatchNormalization(x, s, b, b, v) spatial=0", 9,
    "Flatten Shape Reshape Reshape Reshape Reshape BatchNormalization Reshape" },
  { "/opset/upsample", "opset 7; " X "y = Upsample(x) scales=[1.0,1.0,1.5,3.0]", 11, "Resize" },
  { "/opset/upsample-linear", "opset 7; " X "y = Upsample(x) scales=[1.0,1.0,2.0,2.0] mode=linear", 19,
    "Resize" },
  { "/opset/resize-shrinks", "opset 10; " X "init s float32[4]=1,1,0.7,0.7; y = Resize(x, s)", 13, "Resize" },
  { "/opset/resize-both-ways", "opset 10; " X "init s float32[4]=1,1,0.7,1.7; y = Resize(x, s)", 13,
    "Max Min Resize Resize" },
  { "/opset/resize-tf",
    "opset 11; " X "init e float32[0]=; init s float32[4]=1,1,0.5,1.5; y = Resize(x, e, s)"
    " coordinate_transformation_mode=tf_half_pixel_for_nn nearest_mode=floor",
    13, "Resize" },
  { "/opset/scatter",
    "opset 9; input x float32[3]; init i int64[1]=2; init u float32[1]=9; y = Scatter(x, i, u)", 11,
    "ScatterElements" },
  { "/opset/roi-align",
    "opset 10; " X "init r float32[1,4]=1,1,4,5; init i int64[1]=0; y = RoiAlign(x, r, i)", 16, "RoiAlign" },
  { "/opset/dft", "opset 17; input x float32[1,4,3,1]; y = DFT(x)", 20, "DFT" },
  { "/opset/grid-sample",
    "opset 16; input x float32[1,1,4,4]; input g float32[1,2,2,2];"
    "y = GridSample(x, g) mode=bicubic",
    20, "GridSample" },
  { "/opset/group-norm", "opset 18; " X NORM ("2") "y = GroupNormalization(x, s, b) num_groups=2", 21,
    "Reshape Expand Reshape Reshape Expand Reshape GroupNormalization" },
  { "/opset/inner-graph",
    "opset 11; " X "input c bool[]; y = If(c) then_branch={ t = ReduceSum(x) axes=[1]; output t }"
    " else_branch={ e = ReduceMean(x) axes=[1]; output e }",
    18, "If" },
  { "/opset/function-references",
    "opset 11; " X "function local:F axes=[1] axis=2 { input a; b = ReduceSum(a) axes=@axes;"
    " c = Softmax(b) axis=@axis; output c }; y = local:F(x) axes=[0]",
    13, "F" },
  { "/opset/too-new-operator", "opset 11; " X "h = HardSwish(x); y = Squeeze(h) axes=[]", 14,
    "HardSwish Squeeze" },
  { "/opset/too-new-form", "opset 11; " X "init a int64[1]=0; u = Unsqueeze(x, a); y = Softmax(u) axis=4", 13,
    "Unsqueeze Softmax" },
  { "/opset/retired-operator", "opset 11; " X "init s float32[4]=1,1,2,2; y = Upsample(x, s)", 11, "Resize" },
};

static const OpsetCase refused[] = {
  { "/opset/refused/too-low", "opset 13; " X "y = Relu(x)", 8, "as far as opset 9" },
  { "/opset/refused/too-old", "opset 6; " X "y = Relu(x)", 11, "from 7 on" },
  { "/opset/refused/unknown-opset", "opset 13; " X "y = Relu(x)", 999, "newest opset" },
  { "/opset/refused/still-too-new", "opset 11; " X "y = HardSwish(x)", 13, "“y” (HardSwish) needs opset 14" },
  { "/opset/refused/saved-statistics",
    "opset 9; " X NORM ("4") "o, m, r, y = BatchNormalization(x, s, b, b, v)", 14, "saved mean" },
};

static GraftModel *
build (const char *statements)
{
  g_autofree char *text = g_strconcat (statements, "; output y", NULL);

  return test_model (text);
}

static void
test_raised (gconstpointer data)
{
  const OpsetCase *c = data;
  g_autoptr (GraftModel) model = build (c->model);
  g_autoptr (GError) error = NULL;
  g_autofree char *ops = NULL;
  g_autofree char *words = g_strdup_printf ("%d", c->opset);
  g_autoptr (GraftReport) report = NULL;

  test_apply_transform (&graft_set_opset, words, &model, &report, &error);
  g_assert_no_error (error);
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_VERIFIED);
  g_assert_cmpint (graft_graph_get_opset (model->graph, ""), ==, c->opset);
  ops = test_list_ops (model->graph);
  g_assert_cmpstr (ops, ==, c->want);
}

static void
test_refused (gconstpointer data)
{
  const OpsetCase *c = data;
  g_autoptr (GraftModel) model = build (c->model);
  g_autoptr (GError) error = NULL;
  g_autofree char *words = g_strdup_printf ("%d --unverified", c->opset);

  g_assert_false (test_apply_transform (&graft_set_opset, words, &model, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_nonnull (strstr (error->message, c->want));
}

static void
test_needs_consent (void)
{
  g_autoptr (GraftModel) model =
      build ("opset 11; opset custom 1; " X "c = custom:Op(x); y = Squeeze(c) axes=[0]");
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftReport) report = NULL;

  g_assert_false (test_apply_transform (&graft_set_opset, "13", &copy, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED);
  g_assert_true (test_apply_transform (&graft_set_opset, "13 --unverified", &model, &report, NULL));
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_NOT_RUN);
  g_assert_cmpuint (report->changes->len, ==, 1);
}

static void
test_ir_version (void)
{
  g_autoptr (GraftModel) model =
      build ("ir 3; opset 7; " X "input w float32[1]; init w float32[1]=2; y = Mul(x, w)");

  g_assert_true (test_apply_transform (&graft_set_opset, "21", &model, NULL, NULL));
  g_assert_cmpint (model->ir_version, ==, 10);
  g_assert_cmpuint (graft_graph_count (model->graph, GRAFT_ROLE_INPUT), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (raised); i++)
    g_test_add_data_func (raised[i].path, &raised[i], test_raised);
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    g_test_add_data_func (refused[i].path, &refused[i], test_refused);
  g_test_add_func ("/opset/needs-consent", test_needs_consent);
  g_test_add_func ("/opset/ir-version", test_ir_version);
  return g_test_run ();
}
