/* Holds the blocked, threaded drivers against one plain loop, on random shapes. */
#include "ops/elementwise/kernels.h"
#include "ops/reduce/reducer.h"

#define ROUNDS 300
#define MOST_ELEMENTS 100000

static const GraftDType dtypes[] = { GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_FLOAT64, GRAFT_DTYPE_INT64,
                                     GRAFT_DTYPE_FLOAT16, GRAFT_DTYPE_INT8 };

FLOAT_KERNELS (mix, x + 2 * y - z)

static int
random_shape (gint64 *shape)
{
  static const int sizes[] = { 1, 2, 3, 7, 33, 50, 300, 1500 };
  int rank = g_test_rand_int_range (0, 6);
  gint64 count = 1;

  for (int axis = 0; axis < rank; count *= shape[axis++])
    do
      shape[axis] = sizes[g_test_rand_int_range (0, G_N_ELEMENTS (sizes))];
    while (count * shape[axis] > MOST_ELEMENTS);
  return rank;
}

static GraftTensor *
random_tensor (GraftDType dtype, int rank, const gint64 *shape)
{
  GraftTensor *tensor = graft_tensor_new (dtype, rank, shape, NULL);

  for (gint64 i = 0; i < tensor->count; i++)
    graft_tensor_set_int (tensor, i, g_test_rand_int_range (-20, 20));
  return tensor;
}

/* Returns: the element of @small that is repeated at @index of @large */
static gint64
locate (const GraftTensor *small, const GraftTensor *large, gint64 index)
{
  gint64 place = 0;

  for (gint64 distance = 1, stride = 1; distance <= small->rank; distance++)
    {
      gint64 size = small->shape[small->rank - distance];

      place += index % large->shape[large->rank - distance] % size * stride;
      index /= large->shape[large->rank - distance];
      stride *= size;
    }
  return place;
}

static GraftTensor *
random_operand (const GraftTensor *output)
{
  int skipped = g_test_rand_int_range (0, output->rank / 2 + 1);
  gint64 shape[GRAFT_MAX_RANK];

  for (int axis = 0; axis < output->rank; axis++)
    shape[axis] = g_test_rand_bit () ? output->shape[axis] : 1;
  return random_tensor (output->dtype, output->rank - skipped, shape + skipped);
}

static void
test_map (void)
{
  g_autoptr (GraftPool) pool = graft_pool_new (3);
  GraftOpContext ctx = { .pool = pool };

  for (int round = 0; round < ROUNDS; round++)
    {
      gint64 shape[GRAFT_MAX_RANK];
      int rank = random_shape (shape);
      g_autoptr (GraftTensor) output =
          graft_tensor_new (dtypes[round % G_N_ELEMENTS (dtypes)], rank, shape, NULL);
      g_autoptr (GraftTensor) x = random_operand (output);
      g_autoptr (GraftTensor) y = random_operand (output);
      g_autoptr (GraftTensor) z = random_operand (output);

      g_assert_true (
          graft_map_apply (&ctx, GRAFT_MAP_OP (FLOATS (mix)), (const GraftTensor *[]){ x, y, z }, output));
      for (gint64 i = 0; i < output->count; i++)
        g_assert_cmpint (graft_tensor_get_int (output, i), ==,
                         graft_tensor_get_int (x, locate (x, output, i))
                             + 2 * graft_tensor_get_int (y, locate (y, output, i))
                             - graft_tensor_get_int (z, locate (z, output, i)));
    }
}

static void
test_reduce (void)
{
  g_autoptr (GraftPool) pool = graft_pool_new (3);
  GraftOpContext ctx = { .pool = pool };

  for (int round = 0; round < ROUNDS; round++)
    {
      gint64 shape[GRAFT_MAX_RANK];
      int rank = random_shape (shape);
      guint32 axes = g_test_rand_int_range (0, 1 << rank);
      g_autoptr (GraftTensor) input = random_tensor (dtypes[round % 3], rank, shape);
      g_autoptr (GraftTensor) sizes = graft_reduce (&ctx, GRAFT_REDUCER_SUM_OF_SIZES, input, axes);
      g_autoptr (GraftTensor) peaks = graft_reduce (&ctx, GRAFT_REDUCER_MAX, input, axes);
      g_autofree gint64 *want_sizes = g_new0 (gint64, sizes->count);
      g_autofree gint64 *want_peaks = g_new (gint64, sizes->count);

      for (gint64 i = 0; i < sizes->count; i++)
        want_peaks[i] = G_MININT64;
      for (gint64 i = 0; i < input->count; i++)
        {
          gint64 at = locate (sizes, input, i), value = graft_tensor_get_int (input, i);

          want_sizes[at] += ABS (value);
          want_peaks[at] = MAX (want_peaks[at], value);
        }
      for (gint64 i = 0; i < sizes->count; i++)
        {
          g_assert_cmpint (graft_tensor_get_int (sizes, i), ==, want_sizes[i]);
          g_assert_cmpint (graft_tensor_get_int (peaks, i), ==, want_peaks[i]);
        }
    }
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GraftTensor) tensor = random_tensor (GRAFT_DTYPE_FLOAT32, 1, &(gint64){ 10 });
  GraftOpContext ctx = { .cancellable = cancellable };

  g_cancellable_cancel (cancellable);
  g_assert_false (
      graft_map_apply (&ctx, GRAFT_MAP_OP (FLOATS (mix)), (const GraftTensor *[]){ tensor, NULL }, tensor));
  g_assert_error (ctx.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_error_free (ctx.error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/broadcasting/map", test_map);
  g_test_add_func ("/broadcasting/reduce", test_reduce);
  g_test_add_func ("/broadcasting/cancel", test_cancel);
  return g_test_run ();
}
