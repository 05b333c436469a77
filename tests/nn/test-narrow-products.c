/* Each model computes `y` with the kernels for narrow numbers, and `want` with plain float64 loops. */
#include "ops/nn/simd/kernels.h"
#include "run/session.h"
#include "support/model-text.h"
#include "tensor/convert.h"
#include "tensor/instruction-set.h"

#include <math.h>

typedef struct
{
  const char *path;
  const char *model;
  double tolerance; /* a part of the largest result */
} Case;

#define WIDEN(name) "wide_" #name " = Cast(" #name ") to=11;"

#define HALVES(left, right, op, attributes)                                                                  \
  "input a float16" left "; input b float16" right "; y = " op "(a, b) " attributes ";" WIDEN (a)            \
      WIDEN (b) "want = " op "(wide_a, wide_b) " attributes,                                                 \
      1e-3

/* The zero points are given in the shapes in which they broadcast. */
#define CODES(left, left_zero, right, right_zero)                                                            \
  "input a " left "; input za " left_zero "; input b " right "; input zb " right_zero ";" WIDEN (a)          \
      WIDEN (za) WIDEN (b) WIDEN (zb) "ca = Sub(wide_a, wide_za);"
#define PRODUCT(...)                                                                                         \
  CODES (__VA_ARGS__) "cb = Sub(wide_b, wide_zb); y = MatMulInteger(a, b, za, zb); want = MatMul(ca, cb)", 0
#define CENTRED_FILTERS                                                                                      \
  "init axes int64[3]=1,2,3; column = Unsqueeze(wide_zb, axes); cb = Sub(wide_b, column);"
#define CONV(left, left_zero, right, right_zero, attributes)                                                 \
  CODES (left, left_zero, right, right_zero)                                                                 \
  CENTRED_FILTERS "y = ConvInteger(a, b, za, zb) " attributes "; want = Conv(ca, cb) " attributes, 0
/* Scales that are powers of two make float32 exact, and ties common. */
#define REQUANTIZED(type)                                                                                    \
  "init sa float32[]=0.5; init sy float32[]=16; input zy " type                                              \
  "[]; narrow = Cast(real) to=1; want = QuantizeLinear(narrow, sy, zy);"

/* Naming the block of each row takes the plain loop. */
#define NIBBLES(rows, block, blocks, bytes, zeros, inputs)                                                   \
  "opset com.microsoft 1; input a float32[" #rows ",192]; input b uint8[53," #blocks "," #bytes              \
  "]; input s float32[53," #blocks "];"                                                                      \
  "input c float32[53];" zeros                                                                               \
  "init from int32[]=0; init to int32[]=192; init one int32[]=1; init size int32[]=" #block ";"              \
  "places = Range(from, to, one); g = Div(places, size);"                                                    \
  "y = com.microsoft:MatMulNBits(a, b, s, " inputs ", '', c) K=192 N=53 block_size=" #block ";"              \
  "want = com.microsoft:MatMulNBits(a, b, s, " inputs ", g, c) K=192 N=53 block_size=" #block,               \
      1e-5

/* The same layer twice. An Identity keeps the second one in floats. */
#define LAYER(type, shape, rest, dequantize, op, arguments, then, scale)                                     \
  "opset 21; input a " type shape "; input za " type "[]; init sa float32[]=0.25; init sy float32[]=" #scale \
  "; input zy int8[];" rest "; da = DequantizeLinear(a, sa, za); db = DequantizeLinear" dequantize           \
  "; p = " op "(da, db" arguments "; " then ("p") "y = QuantizeLinear(" then##_RESULT (                      \
      "p") ", sy, zy);"                                                                                      \
           "ea = DequantizeLinear(a, sa, za); eb = DequantizeLinear" dequantize "; q = " op                  \
           "(ea, eb" arguments                                                                               \
           "; i = Identity(q);" then ("i") "want = QuantizeLinear(" then##_RESULT ("i") ", sy, zy)",         \
      0
#define PLAIN(value) ""
#define PLAIN_RESULT(value) value
#define RELU(value) value "_positive = Relu(" value ");"
#define RELU_RESULT(value) value "_positive"

static const Case cases[] = {
  { "/layer/conv", LAYER ("uint8", "[2,5,9,11]",
                          "input b int8[3,5,3,3]; input zb int8[3]; init sb float32[3]=0.5,0.125,1; init c "
                          "float32[3]=100,-900.5,3",
                          "(b, sb, zb) axis=0", "Conv", ", c) pads=[1,1,1,1]", PLAIN, 256) },
  { "/layer/deep-groups",
    LAYER ("int8", "[2,500,3,3]",
           "init b int8[18,250,3,3]=random; init sb float32[]=0.5; init c float32[18]=ones", "(b, sb)",
           "Conv", ", c) group=2 pads=[1,1,1,1]", PLAIN, 2048) },
  { "/layer/kept-weights", LAYER ("int8", "[1,6,5,5]", "init b int8[4,6,1,1]=random; init sb float32[]=0.5",
                                  "(b, sb)", "Conv", ")", RELU, 4) },
  { "/layer/depthwise", LAYER ("int8", "[1,2,5,5]", "input b uint8[2,1,3,3]; init sb float32[2]=0.5,2",
                               "(b, sb) axis=-4", "Conv", ") group=2", PLAIN, 512) },
  { "/layer/matmul",
    LAYER ("uint8", "[2,9,30]", "input b int8[30,3]; input zb int8[3]; init sb float32[3]=0.5,0.125,1",
           "(b, sb, zb) axis=1", "MatMul", ")", RELU, 256) },
  { "/layer/gemm",
    LAYER ("uint8", "[9,30]", "input b int8[30,3]; init sb float32[]=0.5; init c float32[1,3]=100,-900.5,3",
           "(b, sb)", "Gemm", ", c)", RELU, 256) },
  { "/layer/gemm-transposed", LAYER ("uint8", "[2,30]",
                                     "init b int8[3,30]=random; input zb int8[3]; init sb "
                                     "float32[3]=0.5,0.125,1; init c float32[3]=100,-900.5,3",
                                     "(b, sb, zb) axis=0", "Gemm", ", c) transB=1", PLAIN, 256) },
  { "/layer/gemm-wide",
    LAYER ("int8", "[3,7]",
           "input b int8[1100,7]; init sb float32[]=0.5; init ic int8[1100]=random; c = Cast(ic) to=1",
           "(b, sb)", "Gemm", ", c) transB=1", PLAIN, 32) },
  { "/layer/floats/gemm-bias-by-row",
    LAYER ("uint8", "[3,5]", "input b int8[5,3]; init sb float32[]=0.5; init c float32[3,1]=1000,-900,3",
           "(b, sb)", "Gemm", ", c)", PLAIN, 64) },
  { "/layer/floats/gemm-scaled", LAYER ("uint8", "[3,3]", "input b int8[3,3]; init sb float32[]=0.5",
                                        "(b, sb)", "Gemm", ") alpha=2.0", PLAIN, 64) },
  { "/layer/floats/gemm-left-transposed", LAYER ("uint8", "[3,3]", "input b int8[3,3]; init sb float32[]=0.5",
                                                 "(b, sb)", "Gemm", ") transA=1", PLAIN, 64) },
  { "/layer/floats/gemm-scales-along-the-depth",
    LAYER ("uint8", "[9,3]", "input b int8[3,3]; init sb float32[3]=0.5,0.125,1", "(b, sb) axis=1", "Gemm",
           ") transB=1", PLAIN, 64) },
  { "/layer/add", LAYER ("uint8", "[3,9001]", "input b int8[3,9001]; input zb int8[]; init sb float32[]=0.3",
                         "(b, sb, zb)", "Add", ")", PLAIN, 0.7) },
  { "/layer/add-and-relu", LAYER ("int8", "[3,901]", "input b uint8[3,901]; init sb float32[]=0.1", "(b, sb)",
                                  "Add", ")", RELU, 0.2) },
  { "/layer/floats/broadcast",
    LAYER ("uint8", "[3,9]", "input b int8[9]; init sb float32[]=0.5", "(b, sb)", "Add", ")", PLAIN, 1) },
  { "/layer/floats/scales-along-the-depth",
    LAYER ("uint8", "[9,3]", "init b int8[3,3]=random; init sb float32[3]=0.5,0.125,1", "(b, sb) axis=0",
           "MatMul", ")", PLAIN, 8) },
  { "/layer/floats/wide-codes",
    LAYER ("uint8", "[9,3]", "init b int16[3,2]=300,-400,5,6,7,8; init sb float32[]=0.5", "(b, sb)", "MatMul",
           ")", PLAIN, 128) },
  { "/layer/floats/negative-scale", LAYER ("uint8", "[9,3]", "input b int8[3,5]; init sb float32[]=0.5",
                                           "(b, sb)", "MatMul", ")", RELU, -64) },

  { "/nibbles/one-row", NIBBLES (1, 32, 6, 16, "", "''") },
  { "/nibbles/zero-points", NIBBLES (3, 32, 6, 16, "input z uint8[53,3];", "z") },
  { "/nibbles/odd-blocks", NIBBLES (2, 64, 3, 32, "input z uint8[53,2];", "z") },
  { "/nibbles/many-rows", NIBBLES (19, 32, 6, 16, "", "''") },
  { "/nibbles/many-rows-with-zero-points", NIBBLES (19, 64, 3, 32, "input z uint8[53,2];", "z") },

  { "/codes/blocks", PRODUCT ("uint8[23,2103]", "uint8[]", "int8[2103,131]", "int8[131]") },
  { "/codes/signed-by-unsigned", PRODUCT ("int8[15,70]", "int8[15,1]", "uint8[70,49]", "uint8[]") },
  { "/codes/signed", PRODUCT ("int8[1,33]", "int8[]", "int8[33,1201]", "int8[1201]") },
  { "/codes/shallow", PRODUCT ("uint8[9,1]", "uint8[]", "uint8[1,700]", "uint8[700]") },
  { "/codes/stacks", PRODUCT ("uint8[2,1,5,9]", "uint8[2,1,5,1]", "int8[3,9,20]", "int8[3,1,20]") },
  { "/codes/tall", PRODUCT ("uint8[3,5,9]", "uint8[3,5,1]", "int8[9,20]", "int8[20]") },
  { "/codes/left-vector", PRODUCT ("uint8[9]", "uint8[]", "int8[3,9,20]", "int8[]") },
  { "/codes/right-vector", PRODUCT ("uint8[2,4,9]", "uint8[]", "int8[9]", "int8[]") },
  { "/codes/pointwise", CONV ("uint8[2,40,7,7]", "uint8[]", "int8[29,40,1,1]", "int8[29]", "") },
  { "/codes/deep", CONV ("int8[1,262,5,9]", "int8[]", "uint8[9,262,3,3]", "uint8[1]", "pads=[1,0,1,2]") },
  { "/codes/strided",
    CONV ("uint8[1,3,37,45]", "uint8[]", "int8[8,3,7,7]", "int8[8]", "strides=[2,2] pads=[3,3,3,3]") },
  { "/codes/strided-to-the-edge",
    CONV ("uint8[1,8,31,31]", "uint8[]", "int8[7,8,1,1]", "int8[1]", "strides=[2,2]") },
  { "/codes/padded-point", CONV ("uint8[1,8,1,1]", "uint8[]", "int8[7,8,1,1]", "int8[1]", "pads=[1,1,1,1]") },
  { "/codes/grouped",
    CONV ("int8[2,10,6,19]", "int8[]", "int8[6,5,2,3]", "int8[6]", "group=2 dilations=[2,2]") },
  { "/codes/depthwise",
    CONV ("int8[2,5,9,20]", "int8[]", "uint8[10,1,3,3]", "uint8[10]", "group=5 pads=[1,1,1,1]") },
  { "/codes/wide-depthwise",
    CONV ("uint8[1,2,20,20]", "uint8[]", "uint8[2,1,17,17]", "uint8[2]", "group=2") },
  { "/codes/kept-weights",
    "input a uint8[1,6,5,5]; input za uint8[]; init b int8[5,6,3,3]=random;" WIDEN (a) WIDEN (za)
        WIDEN (b) "ca = Sub(wide_a, wide_za); y = ConvInteger(a, b, za); want = Conv(ca, wide_b)",
    0 },
  { "/codes/requantized-product",
    CODES ("uint8[90,2]", "uint8[]", "int8[2,3]",
           "int8[3]") "cb = Sub(wide_b, wide_zb); sums = MatMul(ca, cb);"
                      "init sb float32[3]=0.25,16,1; init factor float64[3]=0.125,8,0.5; real = Mul(sums, "
                      "factor);" REQUANTIZED ("int8") "y = QLinearMatMul(a, sa, za, b, sb, zb, sy, zy)",
    0 },
  { "/codes/requantized-conv",
    CODES ("uint8[2,2,7,9]", "uint8[]", "int8[3,2,1,1]", "int8[3]") CENTRED_FILTERS
    "input c int32[3];" WIDEN (c) "sums = Conv(ca, cb, wide_c); init sb float32[3]=0.0625,16,1; init factor "
                                  "float64[3,1,1]=0.03125,8,0.5;"
                                  "real = Mul(sums, factor);" REQUANTIZED (
                                      "uint8") "y = QLinearConv(a, sa, za, b, sb, zb, sy, zy, c)",
    0 },

  { "/float16/blocks", HALVES ("[2,7,600]", "[600,131]", "MatMul", "") },
  { "/float16/one-row", HALVES ("[1,75]", "[75,2309]", "MatMul", "") },
  { "/float16/vector", HALVES ("[9,40]", "[40]", "MatMul", "") },
  { "/float16/stacks", HALVES ("[3,5,40]", "[3,40,7]", "MatMul", "") },
  { "/float16/few-rows", HALVES ("[3,77]", "[43,77]", "Gemm", "transB=1") },
  { "/float16/transposed", HALVES ("[9,77]", "[43,77]", "Gemm", "transB=1") },
};

/* Bytes cover their whole range, and half of them are at its ends, where a product might saturate. */
static double
draw (GRand *random, GraftDType dtype)
{
  double least, most;

  if (graft_dtype_is_float (dtype))
    return g_rand_double_range (random, -1, 1);
  if (graft_dtype_size (dtype) > 1)
    return g_rand_int_range (random, -50000, 50000);
  graft_dtype_get_range (dtype, &least, &most);
  if (g_rand_boolean (random))
    return g_rand_boolean (random) ? least : most;
  return g_rand_int_range (random, (gint32) least, (gint32) most + 1);
}

static GHashTable *
make_feeds (const GraftModel *model, GRand *random)
{
  GHashTable *feeds = graft_feeds_new ();

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftEntry *input = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i);
      g_autoptr (GraftTensor) data = NULL;
      gint64 shape[GRAFT_MAX_RANK];

      graft_info_get_fixed_shape (input->type, shape);
      data = graft_tensor_new (input->type->dtype, input->type->rank, shape, NULL);
      for (gint64 j = 0; j < data->count; j++)
        graft_tensor_set_double (data, j, draw (random, data->dtype));
      g_hash_table_insert (feeds, g_strdup (input->value->name), graft_info_new_for_tensor (data));
    }
  return feeds;
}

static void
assert_close (const GraftTensor *got, const GraftTensor *want, double tolerance)
{
  double largest = 0;

  g_assert_cmpmem (got->shape, got->rank * sizeof (gint64), want->shape, want->rank * sizeof (gint64));
  for (gint64 i = 0; i < want->count; i++)
    largest = MAX (largest, fabs (graft_tensor_get_double (want, i)));
  for (gint64 i = 0; i < want->count; i++)
    g_assert_cmpfloat (fabs (graft_tensor_get_double (got, i) - graft_tensor_get_double (want, i)), <=,
                       tolerance * largest);
}

static void
test_against_plain (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *text = g_strconcat (c->model, "; output y; output want", NULL);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint set = 0; graft_instruction_set_select (set); set++)
    {
      g_autoptr (GraftSession) session = graft_session_new (model, 1 + set % 3);

      graft_session_allow_integer_layers (session);
      /* The second run uses whatever the first one prepared. */
      for (int i = 0; i < 2; i++)
        {
          g_autoptr (GHashTable) feeds = make_feeds (model, random);
          g_autoptr (GError) error = NULL;
          g_autoptr (GraftRun) run =
              graft_session_run (session, &(GraftRunRequest){ .feeds = feeds }, NULL, &error);

          g_assert_no_error (error);
          graft_run_check (run, NULL, &error);
          g_assert_no_error (error);
          assert_close (graft_run_get (run, test_value (model, "y"))->tensor,
                        graft_run_get (run, test_value (model, "want"))->tensor, c->tolerance);
        }
    }
}

/* Subnormal numbers, infinities and NaN among them. */
static void
test_every_float16 (void)
{
  g_autoptr (GraftTensor) halves = graft_tensor_new (GRAFT_DTYPE_FLOAT16, 1, &(gint64){ 1 << 16 }, NULL);
  g_autofree float *out = g_new (float, halves->count);
  g_autofree float *scratch = g_new (float, halves->count + GRAFT_VECTOR_SLACK);
  GraftProduct product = {
    1,
    1,
    halves->count,
    { &(float){ 1 }, 1, 1 },
    { halves->data, halves->count, 1 },
    .out = out,
    .alpha = 1,
    .epilogue = GRAFT_NO_EPILOGUE,
    .b_is_float16 = TRUE,
  };

  for (gint64 i = 0; i < halves->count; i++)
    ((guint16 *) halves->data)[i] = (guint16) i;
  for (guint set = 0; graft_instruction_set_select (set); set++)
    {
      graft_kernels_get ()->multiply (&product, &(GraftBlock){ 0, 1, 0, halves->count, 1 }, scratch);
      for (gint64 i = 0; i < halves->count; i++)
        if (isnan (graft_tensor_get_double (halves, i)))
          g_assert_true (isnan (out[i]));
        else
          g_assert_cmpfloat (out[i], ==, graft_tensor_get_double (halves, i));
    }
}

static gboolean
look_on (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  return TRUE;
}

/* 9 * 121 - 11 * 99 is 0, but in floats the scaled factors are rounded first, which shows the way that was
 * taken. */
static void
test_layer_is_taken_unless_watched (gconstpointer layer)
{
  g_autofree char *text = g_strdup_printf (
      "input x float32[1,2]; init s float32[]=0.1; init fine float32[]=1e-10; init z int8[]=0; %s;"
      "a = QuantizeLinear(x, s, z); da = DequantizeLinear(a, s, z); dw = DequantizeLinear(w, s, z);"
      "y = QuantizeLinear(p, fine, z); output y",
      (const char *) layer);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();

  g_hash_table_insert (feeds, g_strdup ("x"), test_info ("float32[1,2]=0.9,1.1"));
  for (int i = 0; i < 5; i++)
    {
      gboolean allowed = i > 0, watched = i > 0 && i % 2 == 0;
      g_autoptr (GraftRun) run = NULL;

      if (i == 1)
        graft_session_allow_integer_layers (session);
      run = graft_session_run (session, &(GraftRunRequest){ feeds, NULL, watched ? look_on : NULL }, NULL,
                               NULL);
      g_assert_cmpint (graft_tensor_get_int (graft_run_get (run, test_value (model, "y"))->tensor, 0) != 0,
                       ==, watched || !allowed);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_against_plain);
  g_test_add_func ("/float16/every-value", test_every_float16);
  g_test_add_data_func ("/layer/taken-unless-watched/matmul", "init w int8[2,1]=121,-99; p = MatMul(da, dw)",
                        test_layer_is_taken_unless_watched);
  g_test_add_data_func ("/layer/taken-unless-watched/gemm",
                        "init w int8[1,2]=121,-99; init c float32[1]=0; p = Gemm(da, dw, c) transB=1",
                        test_layer_is_taken_unless_watched);
  return g_test_run ();
}
