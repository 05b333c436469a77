#include "tensor/literal.h"
#include "graph/graph-tests.h"
#include "support/cases.h"

/* @want: %NULL for a syntax error */
typedef struct
{
  const char *path, *text, *want;
} TextCase;

static const TextCase lists[] = {
  { "/list/plain", "1,3,224", "1|3|224" },
  { "/list/square", " [1, 3, 224] ", "1|3|224" },
  { "/list/tuple-of-one", "(4,)", "4" },
  { "/list/times", "1x3x224", "1|3|224" },
  { "/list/times-sign", "batch × 3 × 8", "batch|3|8" },
  { "/list/times-after-a-letter", "Nx3x8", "N|3|8" },
  { "/list/spaces", "1 3 -1", "1|3|-1" },
  { "/list/full-width", "（１，3，224）", "1|3|224" },
  { "/list/name-with-an-x", "box2x2,max", "box2x2|max" },
  { "/list/expressions", "(h+1)//2,min(a,b)", "(h+1)//2|min(a,b)" },
  { "/list/empty", "[]", "" },
  { "/list/gap", "1,,2" },
  { "/list/unclosed", "[1,2" },
};

static const TextCase tensors[] = {
  { "/literal/floats", "float32[2] = 0.5, -1", "float32[2]=0.5,-1" },
  { "/literal/scalar", "int64[]=9223372036854775807", "int64[]=9223372036854775807" },
  { "/literal/empty", "float[0]=", "float32[0]=" },
  { "/literal/ones", "int8[1,2]=ones", "int8[1,2]=1,1" },
  { "/literal/strings", "string[2]=a\\,b,", "string[2]=a\\,b," },
  { "/literal/too-few", "float32[3]=1,2" },
  { "/literal/no-such-type", "real[1]=1" },
  { "/literal/fraction-in-an-integer", "int64[1]=1.5" },
  { "/literal/too-large", "uint8[1]=300" },
  { "/literal/just-past-int64", "int64[1]=9223372036854775808" },
  { "/literal/negative-unsigned", "uint8[1]=-1" },
  { "/literal/overflowing-half", "float16[]=1e9" },
  { "/literal/just-past-uint64", "uint64[1]=18446744073709551616" },
  { "/literal/largest-uint64", "uint64[1]=18446744073709551615", "uint64[1]=18446744073709551615" },
  { "/literal/saturating-byte", "float8_e4m3fn[]=600" },
  { "/literal/largest-byte", "float8_e4m3fn[]=448", "float8_e4m3fn[]=448" },
  { "/literal/infinite-byte", "float8_e5m2[2]=-inf,2", "float8_e5m2[2]=-inf,2" },
  { "/literal/absent-nan", "float4_e2m1fn[]=nan" },
  { "/literal/negative-power", "float8_e8m0fnu[]=-2" },
  { "/literal/bad-seed", "float32[1]=random:x" },
};

static void
assert_outcome (const TextCase *c, const char *got, const GError *error)
{
  if (c->want == NULL)
    g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX);
  g_assert_cmpstr (got, ==, c->want);
}

static void
test_list (gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) items = graft_split_list (((const TextCase *) data)->text, &error);
  g_autofree char *got = items != NULL ? g_strjoinv ("|", items) : NULL;

  assert_outcome (data, got, error);
}

static void
test_tensor (gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) tensor = graft_tensor_parse (((const TextCase *) data)->text, &error);
  g_autofree char *got = tensor != NULL ? graft_tensor_to_literal (tensor) : NULL;

  assert_outcome (data, got, error);
}

static void
test_seeds (void)
{
  g_autoptr (GraftTensor) first = graft_tensor_parse ("float32[8]=random", NULL);
  g_autoptr (GraftTensor) again = graft_tensor_parse ("float32[8]=random", NULL);
  g_autoptr (GraftTensor) other = graft_tensor_parse ("float32[8]=random:1", NULL);

  g_assert_true (graft_tensor_equal (first, again));
  g_assert_false (graft_tensor_equal (first, other));
}

void
add_literal_tests (void)
{
  TEST_ADD_CASES (lists, test_list);
  TEST_ADD_CASES (tensors, test_tensor);
  g_test_add_func ("/literal/seeds", test_seeds);
}
