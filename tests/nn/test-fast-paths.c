/* Each model runs in float64, which takes the plain loops and fuses nothing, and then in float32 with
 * each set of kernels and several numbers of threads. */
#include "ops/call.h"
#include "ops/nn/fusion.h"
#include "run/session.h"
#include "support/model-text.h"
#include "tensor/convert.h"
#include "tensor/instruction-set.h"

#include <math.h>

typedef struct
{
  const char *path;
  const char *model; /* `T` stands for the type */
} Case;

#define CONV(image, weights, rest) "input x T" image "; init w T" weights "=random:1; " rest
#define PRODUCT(left, right, rest) "input x T" left "; init w T" right "=random:1; " rest

static const Case cases[] = {
  { "/conv/pointwise", CONV ("[2,40,7,7]", "[29,40,1,1]", "init b T[29]=random; y = Conv(x, w, b)") },
  { "/conv/deep", CONV ("[1,70,5,9]", "[9,70,3,3]", "y = Conv(x, w) pads=[1,1,1,1]") },
  { "/conv/strided", CONV ("[1,3,37,45]", "[8,3,7,7]", "y = Conv(x, w) strides=[2,2] pads=[3,3,3,3]") },
  { "/conv/strided-in-place", CONV ("[1,5,32,32]", "[7,5,1,1]", "y = Conv(x, w) strides=[2,2]") },
  { "/conv/strided-to-the-edge", CONV ("[1,5,31,31]", "[7,5,1,1]", "y = Conv(x, w) strides=[2,2]") },
  { "/conv/grouped", CONV ("[2,6,4,5,19]", "[10,3,2,2,3]", "y = Conv(x, w) group=2 dilations=[1,2,2]") },
  { "/conv/winograd",
    CONV ("[2,19,13,30]", "[50,19,3,3]", "init b T[50]=random; y = Conv(x, w, b) pads=[1,0,1,1]") },
  { "/conv/winograd-chunks", CONV ("[1,64,50,50]", "[16,64,3,3]", "y = Conv(x, w) pads=[1,1,1,1]") },
  { "/conv/depthwise",
    CONV ("[2,5,7,7]", "[5,1,3,3]", "init b T[5]=random; y = Conv(x, w, b) group=5 pads=[1,1,1,1]") },
  { "/conv/depthwise-wide", CONV ("[1,3,21,45]", "[3,1,3,3]", "y = Conv(x, w) group=3 pads=[1,1,1,1]") },
  { "/conv/depthwise-one-past-a-vector",
    CONV ("[1,3,5,17]", "[3,1,3,3]", "y = Conv(x, w) group=3 pads=[1,1,1,1]") },
  { "/conv/depthwise-rows-strided",
    CONV ("[2,3,12,35]", "[3,1,3,3]", "y = Conv(x, w) group=3 strides=[2,1] dilations=[1,2]") },
  { "/conv/depthwise-rows-dilated",
    CONV ("[1,3,12,35]", "[3,1,3,3]", "y = Conv(x, w) group=3 strides=[1,2] dilations=[2,1]") },
  { "/conv/depthwise-strided",
    CONV ("[1,3,21,37]", "[6,1,3,3]", "y = Conv(x, w) group=3 strides=[2,2] pads=[1,1,1,1]") },
  { "/conv/depthwise-line",
    CONV ("[1,3,50]", "[3,1,5]", "y = Conv(x, w) group=3 strides=[3] dilations=[2] pads=[4,1]") },
  { "/conv/transposed",
    CONV ("[2,6,9,11]", "[6,5,4,3]", "y = ConvTranspose(x, w) group=2 strides=[2,3] pads=[1,0,1,1]") },

  { "/fused/residual", CONV ("[2,20,9,9]", "[20,20,1,1]", "c = Conv(x, w); s = Add(x, c); y = Relu(s)") },
  { "/fused/winograd",
    CONV ("[2,16,15,18]", "[16,16,3,3]", "c = Conv(x, w) pads=[1,1,1,1]; s = Add(c, x); y = Relu(s)") },
  { "/fused/depthwise", CONV ("[1,4,9,11]", "[4,1,3,3]",
                              "init low T[]=-0.5; init high T[]=0.25; c = Conv(x, w) group=4 pads=[1,1,1,1];"
                              "s = Add(c, x); y = Clip(s, low, high)") },
  { "/fused/add-after-relu", CONV ("[1,4,9,11]", "[4,4,1,1]", "c = Conv(x, w); r = Relu(c); y = Add(r, x)") },
  { "/fused/add-that-broadcasts",
    CONV ("[1,4,4,4]", "[4,4,1,1]", "init b T[4]=random; c = Conv(x, w); y = Add(c, b)") },
  { "/fused/add-to-itself", CONV ("[1,4,4,4]", "[4,4,1,1]", "c = Conv(x, w); y = Add(c, c)") },
  { "/fused/bias-and-residual",
    PRODUCT ("[2,13,37]", "[37,37]", "init b T[37]=random; p = MatMul(x, w); s = Add(b, p); y = Add(s, x)") },
  { "/fused/vector", PRODUCT ("[5,5]", "[5]", "p = MatMul(x, w); y = Add(p, w)") },
  { "/fused/gemm", PRODUCT ("[7,33]", "[20,33]",
                            "init b T[20]=random; p = Gemm(x, w, b) transB=1; s = Add(p, b); y = Relu(s)") },

  { "/matmul/blocks", PRODUCT ("[23,1100]", "[1100,203]", "y = MatMul(x, w)") },
  { "/matmul/dotted-columns", PRODUCT ("[15,150]", "[150,82]", "y = MatMul(x, w)") },
  { "/matmul/tall", PRODUCT ("[2100,9]", "[9,5]", "y = MatMul(x, w)") },
  { "/matmul/one-row", PRODUCT ("[1,70]", "[70,601]", "y = MatMul(x, w)") },
  { "/matmul/stacks", PRODUCT ("[2,1,8,33]", "[3,33,17]", "y = MatMul(x, w)") },
  { "/gemm/few-rows", PRODUCT ("[3,77]", "[40,77]", "y = Gemm(x, w) transB=1 alpha=0.5") },
  { "/gemm/transposed",
    PRODUCT ("[45,19]", "[41,45]", "init c T[19,1]=random; y = Gemm(x, w, c) transA=1 transB=1 beta=2.0") },

  { "/pool/max",
    "input x T[1,3,20,35]; y = MaxPool(x) kernel_shape=[3,3] strides=[2,2] pads=[1,1,1,1] ceil_mode=1" },
  { "/pool/average", "input x T[1,3,9,20]; y = AveragePool(x) kernel_shape=[2,3] pads=[1,2,0,1]" },
  { "/pool/global", "input x T[2,3,41,37]; y = GlobalAveragePool(x)" },
  { "/softmax/long", "input x T[3,2051]; y = Softmax(x)" },
  { "/softmax/logarithm", "input x T[3,21,5]; y = LogSoftmax(x) axis=1" },
  { "/norm/layer", "input x T[5,1061]; init s T[1061]=random; y = LayerNormalization(x, s, s)" },
  { "/norm/instance", "input x T[2,3,45]; init s T[3]=random; y = InstanceNormalization(x, s, s)" },
};

/* Fills `x` with a fixed pattern, but for its middle element, which is @planted unless that is 0. */
static GHashTable *
make_feeds (const GraftModel *model, double planted)
{
  const GraftInfo *type = graft_value_find_entry (test_value (model, "x"), GRAFT_ROLE_INPUT)->type;
  GHashTable *feeds = graft_feeds_new ();
  g_autoptr (GraftTensor) x = NULL;
  gint64 shape[GRAFT_MAX_RANK];

  graft_info_get_fixed_shape (type, shape);
  x = graft_tensor_new (type->dtype, type->rank, shape, NULL);
  for (gint64 i = 0; i < x->count; i++)
    graft_tensor_set_double (x, i,
                             planted != 0 && i == x->count / 2 ? planted : (float) sin ((double) (i * i)));
  g_hash_table_insert (feeds, g_strdup ("x"), graft_info_new_for_tensor (x));
  return feeds;
}

/* Returns: (transfer full): `y` from a second run, which uses whatever the first one prepared */
static GraftTensor *
run_as (const char *text, const char *dtype, guint threads, double planted)
{
  g_autoptr (GString) typed = g_string_new (text);
  g_autofree char *declaration = g_strdup_printf (" %s[", dtype);
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftSession) session = NULL;
  g_autoptr (GHashTable) feeds = NULL;
  g_autoptr (GraftRun) run = NULL;
  g_autoptr (GError) error = NULL;

  g_string_replace (g_string_append (typed, "; output y"), " T[", declaration, 0);
  model = test_model (typed->str);
  session = graft_session_new (model, threads);
  feeds = make_feeds (model, planted);
  for (int i = 0; i < 2; i++)
    {
      g_clear_pointer (&run, graft_run_free);
      run = graft_session_run (session, &(GraftRunRequest){ .feeds = feeds }, NULL, &error);
      g_assert_no_error (error);
      graft_run_check (run, NULL, &error);
      g_assert_no_error (error);
    }
  return graft_tensor_ref (graft_run_get (run, test_value (model, "y"))->tensor);
}

static void
assert_close (const GraftTensor *got, const GraftTensor *want)
{
  const double *expected = want->data;
  double largest = 0;

  g_assert_cmpmem (got->shape, got->rank * sizeof (gint64), want->shape, want->rank * sizeof (gint64));
  for (gint64 i = 0; i < want->count; i++)
    largest = isfinite (expected[i]) ? MAX (largest, fabs (expected[i])) : largest;
  for (gint64 i = 0; i < want->count; i++)
    if (isnan (expected[i]))
      g_assert_true (isnan (graft_tensor_get_double (got, i)));
    else if (isinf (expected[i]))
      g_assert_cmpfloat (graft_tensor_get_double (got, i), ==, expected[i]);
    else
      g_assert_cmpfloat (fabs (graft_tensor_get_double (got, i) - expected[i]), <=, 2e-5 * largest);
}

/* A NaN or an infinity has to reach the same elements, or the search for its source would mislead. */
static void
test_against_plain (gconstpointer data)
{
  const Case *c = data;
  const double planted[] = { 0, NAN, INFINITY };

  for (gsize i = 0; i < G_N_ELEMENTS (planted); i++)
    {
      g_autoptr (GraftTensor) want = run_as (c->model, "float64", 1, planted[i]);

      for (guint set = 0; graft_instruction_set_select (set); set++)
        {
          g_autoptr (GraftTensor) got = NULL;

          got = run_as (c->model, "float32", 1 + (set + i) % 4, planted[i]);
          assert_close (got, want);
        }
    }
}

static void
start_call (GraftOpContext *ctx, const GraftModel *model, const char *node, GraftInfo *const *inputs)
{
  g_assert_true (graft_op_context_init (ctx, test_node (model, node), NULL));
  ctx->inputs = inputs;
}

static void
test_followers_are_absorbed (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input a float32; input b float32; p = MatMul(a, a); s = Add(p, b); y = Relu(s)");
  g_autoptr (GraftInfo) a = test_info ("float32[2,2]=1,2,3,4");
  g_autoptr (GraftInfo) b = test_info ("float32[2]=-10,1");
  g_auto (GraftOpContext) product = { 0 }, sum = { 0 }, relu = { 0 };
  GraftOpContext *followers[] = { &sum, &relu };
  GraftInfo *inputs[] = { a, a, b };

  start_call (&product, model, "p", inputs);
  start_call (&sum, model, "s", inputs + 1);
  start_call (&relu, model, "y", inputs);
  product.followers = followers;
  product.n_followers = G_N_ELEMENTS (followers);
  g_assert_true (graft_op_run (&product));
  g_assert_cmpuint (product.n_fused, ==, 2);
  test_assert_tensor (product.outputs[0]->tensor, "float32[2,2]=0,11,5,23");
}

static void
test_kernels_heed_cancellation (void)
{
  static const char *const nodes[] = { "product", "conv", "pooled", "soft", "sum", "range" };
  g_autoptr (GraftModel) model =
      test_model ("input a float32; product = MatMul(a, a); conv = Conv(a, a); soft = Softmax(a);"
                  "pooled = MaxPool(a) kernel_shape=[2]; sum = Einsum(a, a) equation=abc,abc;"
                  "range = Range(a, a, a)");
  g_autoptr (GraftInfo) a = test_info ("float32[4,4,4]=ones");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GraftInfo) one = test_info ("float32[]=1"), nine = test_info ("float32[]=9");
  GraftInfo *inputs[] = { a, a }, *bounds[] = { one, nine, one };

  g_cancellable_cancel (cancellable);
  for (gsize i = 0; i < G_N_ELEMENTS (nodes); i++)
    {
      g_auto (GraftOpContext) ctx = { 0 };

      start_call (&ctx, model, nodes[i], g_str_equal (nodes[i], "range") ? bounds : inputs);
      ctx.cancellable = cancellable;
      g_assert_false (graft_op_run (&ctx));
      g_assert_error (ctx.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_against_plain);
  g_test_add_func ("/fused/absorbed", test_followers_are_absorbed);
  g_test_add_func ("/cancel", test_kernels_heed_cancellation);
  return g_test_run ();
}
