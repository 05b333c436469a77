/* Each model computes `y` with the kernels for narrow numbers, and `want` with plain float64 loops. */
#include "ops/nn/simd/kernels.h"
#include "run/session.h"
#include "support/model-text.h"
#include "tensor/convert.h"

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

static const Case cases[] = {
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

  for (guint set = 0; graft_kernels_list (set) != NULL; set++)
    {
      g_autoptr (GraftSession) session = graft_session_new (model, 1 + set % 3);

      graft_kernels_select (graft_kernels_list (set));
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
  for (guint set = 0; graft_kernels_list (set) != NULL; set++)
    {
      graft_kernels_list (set)->multiply (&product, &(GraftBlock){ 0, 1, 0, halves->count, 1 }, scratch);
      for (gint64 i = 0; i < halves->count; i++)
        if (isnan (graft_tensor_get_double (halves, i)))
          g_assert_true (isnan (out[i]));
        else
          g_assert_cmpfloat (out[i], ==, graft_tensor_get_double (halves, i));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_against_plain);
  g_test_add_func ("/float16/every-value", test_every_float16);
  return g_test_run ();
}
