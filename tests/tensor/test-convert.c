#include "support/model-text.h"
#include "tensor/convert.h"
#include "tensor/vector-math.h"

typedef struct
{
  const char *path, *from;
  GraftDType dtype;
  const char *want; /* %NULL if it is refused */
} ConvertCase;

static const ConvertCase cases[] = {
  { "/convert/truncates", "float32[3]=1.9,-1.9,nan", GRAFT_DTYPE_INT32, "int32[3]=1,-1,0" },
  { "/convert/clamps-wide", "float32[2]=1e30,-inf", GRAFT_DTYPE_INT32, "int32[2]=2147483647,-2147483648" },
  { "/convert/wraps-narrow", "int32[2]=200,-129", GRAFT_DTYPE_INT8, "int8[2]=-56,127" },
  { "/convert/wraps-nibbles", "int32[3]=7,8,-9", GRAFT_DTYPE_INT4, "int4[3]=7,-8,7" },
  { "/convert/keeps-64-bits", "int64[1]=9007199254740993", GRAFT_DTYPE_UINT64, "uint64[1]=9007199254740993" },
  { "/convert/large-unsigned", "float64[1]=1e19", GRAFT_DTYPE_UINT64, "uint64[1]=10000000000000000000" },
  { "/convert/to-bool", "float32[3]=0,0.1,nan", GRAFT_DTYPE_BOOL, "bool[3]=0,1,1" },
  { "/convert/half-ties-to-even", "float32[3]=2049,2051,65520", GRAFT_DTYPE_FLOAT16,
    "float16[3]=2048,2052,inf" },
  { "/convert/rounds-once", "float64[1]=2049.00000001", GRAFT_DTYPE_FLOAT16, "float16[1]=2050" },
  { "/convert/saturates", "float32[2]=1000,-inf", GRAFT_DTYPE_FLOAT8_E4M3FN, "float8_e4m3fn[2]=448,-448" },
  { "/convert/powers-round-up", "float32[2]=4,4.5", GRAFT_DTYPE_FLOAT8_E8M0, "float8_e8m0fnu[2]=4,8" },
  { "/convert/to-strings", "float32[3]=0.5,-inf,nan", GRAFT_DTYPE_STRING, "string[3]=0.5,-INF,NaN" },
  { "/convert/from-strings", "string[2]=1e3,INF", GRAFT_DTYPE_FLOAT32, "float32[2]=1000,inf" },
  { "/convert/not-a-number", "string[1]=seven", GRAFT_DTYPE_INT64, NULL },
};

static void
test_convert (gconstpointer data)
{
  const ConvertCase *c = data;
  g_autoptr (GraftTensor) from = test_tensor (c->from);
  g_autoptr (GraftTensor) want = c->want != NULL ? test_tensor (c->want) : NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) got = graft_tensor_convert (from, c->dtype, &error);

  if (want == NULL)
    g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX);
  else
    g_assert_true (graft_tensor_equal (got, want));
}

static void
test_every_code (gconstpointer data)
{
  GraftDType dtype = GPOINTER_TO_INT (data);
  const GraftRounding rounding = { .overflow = TRUE, .power = GRAFT_ROUND_NEAREST };
  g_autoptr (GraftTensor) one = graft_tensor_new (dtype, 0, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint code = 0; code < 1U << graft_dtype_bits (dtype); code++)
    {
      float value = graft_narrow_decode (dtype, code);

      if (isnan (value))
        {
          g_assert_true (isnan (graft_narrow_decode (dtype, graft_narrow_encode (dtype, value, rounding))));
          continue;
        }
      g_assert_cmpuint (graft_narrow_encode (dtype, value, rounding), ==, code);
      if (isinf (value))
        continue;

      graft_tensor_set_double (one, 0, value);
      g_assert_cmpfloat (graft_tensor_get_double (one, 0), ==, value);
      graft_tensor_append_element (one, 0, g_string_truncate (text, 0));
      g_assert_true (graft_tensor_parse_element (one, 0, text->str, NULL));
      g_assert_cmpfloat (graft_tensor_get_double (one, 0), ==, value);
    }
}

/* The step is odd, and every tenth value is moved onto a tie. */
static void
test_blocks_match_single (gconstpointer data)
{
  GraftDType dtype = GPOINTER_TO_INT (data);
  const guint count = 200000;
  g_autofree float *values = g_new (float, count);
  g_autofree guint16 *codes = g_new (guint16, count);

  for (guint i = 0; i < count; i++)
    values[i] = graft_float_from_bits (i * 21473U & (i % 10 == 0 ? ~0xfffU : ~0U));
  graft_narrow_encode_floats (dtype, values, count, (GraftRounding){ 0 }, codes);
  for (guint i = 0; i < count; i++)
    g_assert_cmpuint (codes[i], ==, graft_narrow_encode (dtype, values[i], (GraftRounding){ 0 }));
}

static void
test_shortest_text (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[4]=0.1,100,1e-10,0.33333334");
  g_autoptr (GString) text = g_string_new (NULL);

  for (gint64 i = 0; i < tensor->count; i++)
    graft_tensor_append_element (tensor, i, g_string_append_c (text, ' '));
  g_assert_cmpstr (text->str, ==, " 0.1 100 1e-10 0.33333334");
}

static void
test_excerpt_ends_on_a_character (void)
{
  g_autofree char *start = g_strnfill (199, 'a');
  g_autofree char *string = g_strconcat (start, "批大小", NULL);
  g_autofree char *want = g_strconcat (start, "…short", NULL);
  g_autoptr (GraftTensor) tensor = graft_tensor_new_from_data (GRAFT_DTYPE_STRING, 1, (gint64[]){ 2 },
                                                               (const char *[]){ string, "short" });
  g_autoptr (GString) text = g_string_new (NULL);

  graft_tensor_append_excerpt (tensor, 0, text);
  graft_tensor_append_excerpt (tensor, 1, text);
  g_assert_cmpstr (text->str, ==, want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_convert);
  for (int dtype = 0; dtype < GRAFT_N_DTYPES; dtype++)
    if (graft_dtype_is_narrow_float (dtype))
      {
        g_autofree char *codes = g_strconcat ("/convert/every-code/", graft_dtype_name (dtype), NULL);
        g_autofree char *blocks = g_strconcat ("/convert/blocks/", graft_dtype_name (dtype), NULL);

        g_test_add_data_func (codes, GINT_TO_POINTER (dtype), test_every_code);
        if (graft_dtype_bits (dtype) == 16)
          g_test_add_data_func (blocks, GINT_TO_POINTER (dtype), test_blocks_match_single);
      }
  g_test_add_func ("/convert/shortest-text", test_shortest_text);
  g_test_add_func ("/text/excerpt-ends-on-a-character", test_excerpt_ends_on_a_character);
  return g_test_run ();
}
