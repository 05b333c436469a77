#include "compare/agreement.h"
#include "support/feeds.h"
#include "support/transform.h"
#include "transform/dequantize/dequantize.h"

#define FEEDS "x=float32[1,2,2,2]=0.3,-1.1,2.2,0.7,-0.4,1.6,-2.1,1.2"
#define X                                                                                                    \
  "opset com.microsoft 1; input x float32[1,2,2,2]; init s float32[]=0.5; init z uint8[]=128; init low "     \
  "uint8[]=0;"
#define Q X "q = QuantizeLinear(x, s, z);"
#define END "y = DequantizeLinear(r, s, z); output y"
#define MATRIX "init w int8[2,2]=3,-1,2,5; init ws float32[2]=0.5,0.25; init wz int8[2]=1,0;"
#define PRODUCT X "init w float32[2,2]=1,-0.25,0.5,1.25; y = MatMul(x, w); output y"

typedef struct
{
  const char *path, *model, *words;
  const char *ops;  /* of the result; %NULL for a refusal */
  const char *want; /* a model that gives the same outputs, or a part of the refusal */
} Case;

static const Case cases[] = {
  { "/dequantize/pair", Q "d = DequantizeLinear(q, s, z); y = Sin(d); output y", "", "Sin",
    X "y = Sin(x); output y" },
  { "/dequantize/one-of-two", Q "d = DequantizeLinear(q, s, z); a = Sin(d); r = QuantizeLinear(a, s, z);" END,
    "q", "Sin QuantizeLinear DequantizeLinear", X "a = Sin(x); r = QuantizeLinear(a, s, z);" END },
  { "/dequantize/stands-in-for-relu",
    X "q = QuantizeLinear(x, s, low); y = DequantizeLinear(q, s, low); output y", "", "Relu",
    X "y = Relu(x); output y" },
  { "/dequantize/through-moves", Q "r = Transpose(q);" END, "", "Transpose", X "y = Transpose(x); output y" },
  { "/dequantize/another-scale", Q "init t float32[]=2; y = DequantizeLinear(q, t, z); output y", "q", NULL,
    "no rounding" },
  { "/dequantize/float-layer",
    Q MATRIX "d = DequantizeLinear(q, s, z); v = DequantizeLinear(w, ws, wz); p = MatMul(d, v); r = "
             "QuantizeLinear(p, s, z);" END,
    "p", "MatMul", PRODUCT },
  { "/dequantize/matmul", Q MATRIX "r = QLinearMatMul(q, s, z, w, ws, wz, s, z);" END, "r", "MatMul",
    PRODUCT },
  { "/dequantize/conv",
    Q "init w int8[2,2,1,1]=3,-1,2,5; init ws float32[2]=0.5,0.25; init wz int8[2]=0,0; init b int32[2]=4,-8;"
      "r = QLinearConv(q, s, z, w, ws, wz, s, z, b) pads=[1,0,0,0];" END,
    "", "Conv",
    X "init w float32[2,2,1,1]=1.5,-0.5,0.5,1.25; init b float32[2]=1,-1; y = Conv(x, w, b) pads=[1,0,0,0]; "
      "output y" },
  { "/dequantize/reader-follows", Q "r = com.microsoft:QLinearAdd(q, s, z, q, s, z, s, z);" END, "q",
    "Add QuantizeLinear DequantizeLinear", X "a = Add(x, x); r = QuantizeLinear(a, s, z);" END },
  { "/dequantize/dynamic",
    X MATRIX "q, qs, qz = DynamicQuantizeLinear(x); both = Mul(qs, ws); i = MatMulInteger(q, w, qz, wz); f = "
             "Cast(i) to=1;"
             "y = Mul(f, both); output y",
    "q", "MatMul", PRODUCT },
  { "/dequantize/fused-dynamic", X MATRIX "y = com.microsoft:DynamicQuantizeMatMul(x, w, ws, wz); output y",
    "", "MatMul", PRODUCT },
  { "/dequantize/packed",
    X "init w uint8[1,1,8]=169,0,0,0,0,0,0,0; init ws float32[1]=0.5;"
      "y = com.microsoft:MatMulNBits(x, w, ws) K=2 N=1 bits=4 block_size=16; output y",
    "", "MatMul", X "init w float32[2,1]=0.5,1; y = MatMul(x, w); output y" },
  { "/dequantize/bare-sums", Q MATRIX "y = MatMulInteger(q, w, z, wz); output y", "", NULL, "no float form" },
  { "/dequantize/not-quantized", PRODUCT, "", NULL, "no quantised layer" },
};

static GraftInfo *
run (const GraftModel *model)
{
  g_autoptr (GHashTable) feeds = test_feeds (FEEDS);

  return test_run_for_y (model, feeds);
}

static void
test_dequantize (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftModel) model = test_model (c->model),
                         result = test_transform (&graft_dequantize, c->words, model, &error);
  g_autoptr (GraftModel) wanted = c->ops != NULL ? test_model (c->want) : NULL;
  g_autoptr (GraftInfo) got = NULL, want = NULL;
  g_autofree char *ops = NULL;

  if (c->ops == NULL)
    {
      g_assert_null (result);
      test_assert_contains (error->message, c->want);
      return;
    }
  g_assert_no_error (error);
  g_assert_cmpstr (ops = test_list_ops (result->graph), ==, c->ops);
  g_assert_true (graft_compare (got = run (result), want = run (wanted), 1e-6).agrees);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_dequantize);
  return g_test_run ();
}
