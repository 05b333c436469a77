/* Statistics and the search for what is not finite, on each instruction set. */
#include "tensor/convert.h"
#include "tensor/instruction-set.h"
#include "tensor/stats.h"

#include <math.h>

/* Long enough for whole vectors and a remainder. */
#define LENGTH 203

static void
test_every_code (gconstpointer data)
{
  GraftDType dtype = GPOINTER_TO_INT (data);
  g_autoptr (GraftTensor) tensor = graft_tensor_new_zeros (dtype, 1, &(gint64){ LENGTH }, NULL);
  gsize size = graft_dtype_size (dtype);
  float values[LENGTH];

  for (guint set = 0; graft_instruction_set_select (set); set++)
    for (guint code = 0; code < 1U << graft_dtype_bits (dtype); code++)
      {
        guint8 *element = (guint8 *) tensor->data + code % LENGTH * size;
        float want = graft_narrow_decode (dtype, code);

        memcpy (element, &(guint16){ GUINT16_TO_LE (code) }, size);
        g_assert_cmpint (graft_tensor_is_finite (tensor), ==, isfinite (want) != 0);
        if (size == 1)
          {
            graft_narrow_decode_floats (dtype, tensor->data, LENGTH, values);
            g_assert_true (isnan (want) ? isnan (values[code % LENGTH])
                                        : values[code % LENGTH] == want
                                              && !signbit (values[code % LENGTH]) == !signbit (want));
          }
        memset (element, 0, size);
      }
}

static void
test_wide_floats (gconstpointer data)
{
  GraftDType dtype = GPOINTER_TO_INT (data);
  const double values[] = { NAN,       -NAN, INFINITY,
                            -INFINITY, -1,   dtype == GRAFT_DTYPE_FLOAT32 ? -G_MAXFLOAT : -G_MAXDOUBLE };
  g_autoptr (GraftTensor) tensor = graft_tensor_new_zeros (dtype, 1, &(gint64){ LENGTH }, NULL);

  for (guint set = 0; graft_instruction_set_select (set); set++)
    for (gsize i = 0; i < LENGTH * G_N_ELEMENTS (values); i++)
      {
        graft_tensor_set_double (tensor, (gint64) i % LENGTH, values[i / LENGTH]);
        g_assert_cmpint (graft_tensor_is_finite (tensor), ==, isfinite (values[i / LENGTH]) != 0);
        graft_tensor_set_double (tensor, (gint64) i % LENGTH, 0);
      }
}

/* The numbers from -1000 to 2000, between an infinity and two NaN, each of which is in a block of its own. */
static void
test_statistics (void)
{
  g_autoptr (GraftTensor) tensor = graft_tensor_new (GRAFT_DTYPE_FLOAT32, 1, &(gint64){ 3004 }, NULL);
  float *values = tensor->data;

  for (int i = 0, next = -1000; i < tensor->count; i++)
    values[i] = i == 7 ? -INFINITY : i > 3001 ? NAN : (float) next++;
  for (guint set = 0; graft_instruction_set_select (set); set++)
    {
      GraftStats stats = graft_tensor_get_stats (tensor);

      g_assert_cmpint (stats.n_finite, ==, 3001);
      g_assert_cmpint (stats.n_zeros, ==, 1);
      g_assert_cmpint (stats.n_nan, ==, 2);
      g_assert_cmpint (stats.n_inf, ==, 1);
      g_assert_cmpint (stats.first_non_finite, ==, 7);
      g_assert_cmpfloat (stats.min, ==, -1000);
      g_assert_cmpfloat (stats.max, ==, 2000);
      g_assert_cmpfloat_with_epsilon (stats.mean, 500, 1e-9);
      g_assert_cmpfloat_with_epsilon (stats.deviation, sqrt ((3001.0 * 3001 - 1) / 12), 1e-9);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (int dtype = 0; dtype < GRAFT_N_DTYPES; dtype++)
    if (graft_dtype_is_float (dtype))
      {
        g_autofree char *path = g_strconcat ("/stats/finite/", graft_dtype_name (dtype), NULL);

        g_test_add_data_func (path, GINT_TO_POINTER (dtype),
                              graft_dtype_is_narrow_float (dtype) ? test_every_code : test_wide_floats);
      }
  g_test_add_func ("/stats/blocks", test_statistics);
  return g_test_run ();
}
