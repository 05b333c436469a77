#include "compare/agreement.h"

#include "support/feeds.h"
#include "tensor/stats.h"

#include <math.h>

typedef struct
{
  const char *path, *got, *want;
  double error;
  gint64 worst;
  gboolean within;
} CompareCase;

static const CompareCase cases[] = {
  { "/compare/equal", "float32[2]=1,nan", "float32[2]=1,nan", 0, -1, TRUE },
  { "/compare/relative-to-the-rest", "float32[2]=0.0625,1000", "float32[2]=0,1000", 0.0625, 0, TRUE },
  { "/compare/off", "float32[3]=1,2.5,3", "float64[3]=1,2,3", 0.5, 1, FALSE },
  { "/compare/one-nan", "float32[2]=1,nan", "float32[2]=1,2", INFINITY, 1, FALSE },
  { "/compare/opposite-infinities", "float32[1]=inf", "float32[1]=-inf", INFINITY, 0, FALSE },
  { "/compare/infinity-sets-no-scale", "float32[2]=inf,2", "float32[2]=inf,1", 1, 1, FALSE },
  { "/compare/shape", "float32[2,1]=1,2", "float32[2]=1,2", INFINITY, -1, FALSE },
  { "/compare/strings", "string[2]=a,b", "string[2]=a,c", INFINITY, 1, FALSE },
  { "/compare/wide-integers", "int64[1]=9007199254740993", "int64[1]=9007199254740992", 1, 0, FALSE },
  { "/compare/token-id", "int64[2]=128000,17", "int64[2]=128000,5", 12, 1, FALSE },
  { "/compare/beside-lowest-float", "float32[3]=1,2,-3e38", "float32[3]=900,2,-3e38", 899, 0, FALSE },
  { "/compare/beside-small-mask", "float32[3]=1,2.25,-10000", "float32[3]=1,2,-10000", 0.25, 1, FALSE },
  { "/compare/mask-may-round", "float32[2]=1,-10000.5", "float32[2]=1,-10000", 0.5, 1, TRUE },
  { "/compare/large-is-no-mask", "float32[4]=1,3000,20000,-1e5", "float32[4]=0,3000,20000,-1e5", 1, 0, TRUE },
  { "/compare/small-values", "float64[2]=0,0", "float64[2]=9e-5,-5e-5", 9e-5, 0, FALSE },
  { "/compare/worst-is-an-offender", "float32[2]=1000.125,0.09375", "float32[2]=1000,0", 0.125, 1, FALSE },
};

static void
test_compare (gconstpointer data)
{
  const CompareCase *c = data;
  g_autoptr (GraftInfo) got = test_info (c->got), want = test_info (c->want);
  GraftDifference difference = graft_compare (got, want, GRAFT_DEFAULT_TOLERANCE);

  g_assert_cmpfloat (difference.max_error, ==, c->error);
  g_assert_cmpint (difference.worst, ==, c->worst);
  g_assert_cmpint (difference.agrees, ==, c->within);
}

static void
test_cosine (void)
{
  g_autoptr (GraftInfo) got = test_info ("float32[2]=3,4"), want = test_info ("float32[2]=4,3");
  GraftDifference difference = graft_compare (got, want, GRAFT_DEFAULT_TOLERANCE);

  g_assert_cmpfloat_with_epsilon (difference.cosine, 0.96, 1e-12);
  g_assert_cmpfloat (difference.max_relative_error, ==, 0.25);
  g_assert_cmpfloat_with_epsilon (difference.sqnr_db, 10 * log10 (25.0 / 2), 1e-12);
}

static void
test_stats (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float16[7]=0,4,nan,-inf,0,4,inf");
  GraftStats stats = graft_tensor_get_stats (tensor);
  const gint64 counts[] = { stats.n_finite, stats.n_zeros, stats.n_nan, stats.n_inf, stats.first_non_finite };
  const double figures[] = { stats.min, stats.max, stats.mean, stats.deviation };
  gint64 bins[3], top[3];

  g_assert_cmpmem (counts, sizeof counts, ((gint64[]){ 4, 2, 1, 2, 2 }), sizeof counts);
  g_assert_cmpmem (figures, sizeof figures, ((double[]){ 0, 4, 2, 2 }), sizeof figures);
  graft_tensor_fill_histogram (tensor, 0, 4, 3, bins);
  g_assert_cmpmem (bins, sizeof bins, ((gint64[]){ 2, 0, 2 }), sizeof bins);
  g_assert_cmpuint (graft_tensor_find_top (tensor, 3, top), ==, 3);
  g_assert_cmpmem (top, sizeof top, ((gint64[]){ 6, 1, 5 }), sizeof top);
}

static void
test_stats_far_from_zero (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float64[5000]=zeros");

  for (gint64 i = 0; i < tensor->count; i++)
    ((double *) tensor->data)[i] = 1e12 + (i < 2500 ? -1 : 1);
  g_assert_cmpfloat_with_epsilon (graft_tensor_get_stats (tensor).deviation, 1, 1e-3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_compare);
  g_test_add_func ("/compare/cosine", test_cosine);
  g_test_add_func ("/stats/basic", test_stats);
  g_test_add_func ("/stats/far-from-zero", test_stats_far_from_zero);
  return g_test_run ();
}
