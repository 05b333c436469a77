/* Times Graft's matrix product beside OpenBLAS's on one thread, for the table in docs/run-speed.md.
 * OpenBLAS is loaded at run time, so that building Graft does not need it. */
#include "ops/nn/product.h"

#include <dlfcn.h>

#define REPEATS 40

/* The values of CblasRowMajor and CblasNoTrans. */
#define ROW_MAJOR 101
#define AS_GIVEN 111

typedef void (*Sgemm) (int order, int a_form, int b_form, int rows, int columns, int depth, float alpha,
                       const float *a, int a_step, const float *b, int b_step, float beta, float *out,
                       int out_step);

typedef struct
{
  const char *source;
  int rows, depth, columns;
} Shape;

static const Shape shapes[] = {
  { "MobileNetV2, first expansion", 96, 16, 12544 }, { "MobileNetV2, last expansion", 960, 160, 49 },
  { "ResNet-50, first stage", 256, 64, 3136 },       { "ResNet-50, last stage", 512, 2048, 49 },
  { "MiniLM, feed-forward", 128, 384, 1536 },        { "large and square", 1024, 1024, 1024 },
};

static float *
new_matrix (GraftWorkspace *work, int rows, int columns)
{
  float *values = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, rows, columns);

  for (int i = 0; i < rows * columns; i++)
    values[i] = (float) (i % 7);
  return values;
}

static void
compare (const Shape *s, Sgemm sgemm)
{
  GraftOpContext ctx = { 0 };
  g_auto (GraftWorkspace) work = { &ctx };
  float *a = new_matrix (&work, s->rows, s->depth), *b = new_matrix (&work, s->depth, s->columns);
  float *ours = new_matrix (&work, s->rows, s->columns), *theirs = new_matrix (&work, s->rows, s->columns);
  GraftProduct product = graft_product (s->rows, s->depth, s->columns, (GraftMatrix){ a, s->depth, 1 },
                                        (GraftMatrix){ b, s->columns, 1 }, ours);
  gint64 our_time = G_MAXINT64, their_time = G_MAXINT64;
  gsize size = sizeof (float) * s->rows * s->columns;

  for (int i = 0; i < REPEATS; i++)
    {
      gint64 start = g_get_monotonic_time (), middle, end;

      graft_multiply (&work, GRAFT_DTYPE_FLOAT32, &product);
      middle = g_get_monotonic_time ();
      sgemm (ROW_MAJOR, AS_GIVEN, AS_GIVEN, s->rows, s->columns, s->depth, 1, a, s->depth, b, s->columns, 0,
             theirs, s->columns);
      end = g_get_monotonic_time ();
      our_time = MIN (our_time, middle - start);
      their_time = MIN (their_time, end - middle);
    }
  g_assert_cmpmem (ours, size, theirs, size);
  g_print ("| %s | %d x %d x %d | %.2f |\n", s->source, s->rows, s->depth, s->columns,
           (double) our_time / (double) their_time);
}

int
main (void)
{
  gint64 start = g_get_monotonic_time ();
  gpointer library;

  g_setenv ("OPENBLAS_NUM_THREADS", "1", TRUE);
  library = dlopen ("libopenblas.so.0", RTLD_LAZY);
  if (library == NULL)
    {
      g_printerr ("This benchmark needs OpenBLAS: %s\n", dlerror ());
      return 1;
    }
  g_print ("Loading OpenBLAS took %.1f ms.\n\n", (double) (g_get_monotonic_time () - start) / 1000);
  g_print ("| product | rows x depth x columns | time, Graft / OpenBLAS |\n|---|---|---|\n");
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    compare (&shapes[i], (Sgemm) dlsym (library, "cblas_sgemm"));
  return 0;
}
