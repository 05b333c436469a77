/* Holds each function, on each instruction set, against the C library's. */
#include "tensor/vector-math.h"

#define COUNT 500000

typedef void (*Loop) (const float *in, float *out);

#define LOOP(name)                                                                                           \
  GRAFT_VECTORIZED (void, vectorized_##name, (const float *in, float *out), (in, out))                       \
  {                                                                                                          \
    for (int i = 0; i < COUNT; i++)                                                                          \
      out[i] = graft_##name##f (in[i]);                                                                      \
  }

LOOP (exp)
LOOP (log)
LOOP (tanh)
LOOP (erf)
LOOP (sigmoid)
LOOP (softplus)

static double
sigmoid (double x)
{
  return 1 / (1 + exp (-x));
}

static double
softplus (double x)
{
  return x > 100 ? x : log1p (exp (x));
}

typedef struct
{
  const char *path;
  Loop loop;
  double (*exact) (double);
} Case;

#define CASE(name)                                                                                           \
  {                                                                                                          \
    "/vector-math/" #name, vectorized_##name, name                                                           \
  }

static const Case cases[] = {
  CASE (exp), CASE (log), CASE (tanh), CASE (erf), CASE (sigmoid), CASE (softplus)
};

static void
test_accuracy (gconstpointer data)
{
  static const float special[] = { 0, INFINITY, -INFINITY, NAN, 1, 88.7F, 88.8F, -87, -104 };
  const Case *c = data;
  g_autofree float *in = g_new (float, COUNT);
  g_autofree float *out = g_new (float, COUNT);

  /* Half of the values cover every exponent, and half the range where the curves bend. */
  for (guint i = 0; i < COUNT; i++)
    in[i] = i % 2 == 0 ? graft_float_from_bits (i * 8589U) : (float) i * 24 / COUNT - 12;
  memcpy (in, special, sizeof special);

  for (guint set = 0; graft_instruction_set_select (set); set++)
    {
      c->loop (in, out);
      for (int i = 0; i < COUNT; i++)
        {
          double want = c->exact (in[i]);

          if (isnan (want))
            g_assert_true (isnan (out[i]));
          else if (isinf ((float) want))
            g_assert_cmpfloat (out[i], ==, (float) want);
          else
            g_assert_cmpfloat_with_epsilon (out[i], want, 4e-7 * fabs (want) + 1e-38);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_accuracy);
  return g_test_run ();
}
