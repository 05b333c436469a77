#include "ops/nn/norm/moments.h"

#include "ops/nn/simd/kernels.h"

#include <math.h>

double
graft_reals_sum (GraftDType dtype, gconstpointer in, gint64 count)
{
  double sum = 0;

  if (dtype == GRAFT_DTYPE_FLOAT32)
    return graft_kernels_get ()->sum (in, count);
  for (gint64 i = 0; i < count; i++)
    sum += ((const double *) in)[i];
  return sum;
}

double
graft_reals_sum_squares (GraftDType dtype, gconstpointer in, gint64 count, double centre)
{
  const double *values = in;
  double sum = 0;

  if (dtype == GRAFT_DTYPE_FLOAT32)
    return graft_kernels_get ()->sum_squares (in, count, (float) centre);
  for (gint64 i = 0; i < count; i++)
    sum += (values[i] - centre) * (values[i] - centre);
  return sum;
}

void
graft_reals_rescale (GraftDType dtype, gconstpointer in, gint64 count, double centre, double factor,
                     double offset, gpointer out)
{
  if (dtype == GRAFT_DTYPE_FLOAT32)
    graft_kernels_get ()->rescale (in, count, (float) centre, (float) factor, (float) offset, out);
  else
    for (gint64 i = 0; i < count; i++)
      ((double *) out)[i] = (((const double *) in)[i] - centre) * factor + offset;
}

static void
normalize_rows (gint64 start, gint64 end, guint worker, gpointer data)
{
  const GraftRowNorm *norm = data;
  GraftDType dtype = norm->dtype;
  gint64 length = norm->length;

  for (gint64 row = start; row < end; row++)
    {
      gconstpointer in = graft_element_at (dtype, norm->in, row * length);
      gconstpointer scale = graft_element_at (dtype, norm->scale, row * norm->scale_step);
      gconstpointer bias = graft_element_at (dtype, norm->bias, row * norm->bias_step);
      gpointer out = graft_element_at (dtype, norm->out, row * length);
      double mean = norm->centred ? graft_reals_sum (dtype, in, length) / (double) length : 0;
      double factor =
          1 / sqrt (graft_reals_sum_squares (dtype, in, length, mean) / (double) length + norm->epsilon);

      if (dtype == GRAFT_DTYPE_FLOAT32)
        graft_kernels_get ()->rescale_each (in, length, (float) mean, (float) factor, scale, bias, out);
      else
        for (gint64 i = 0; i < length; i++)
          ((double *) out)[i] = (((const double *) in)[i] - mean) * factor * ((const double *) scale)[i]
                                + (bias != NULL ? ((const double *) bias)[i] : 0);
      if (norm->means != NULL)
        graft_real_set (dtype, norm->means, row, mean);
      if (norm->inverse_spreads != NULL)
        graft_real_set (dtype, norm->inverse_spreads, row, factor);
    }
}

gboolean
graft_normalize_rows (GraftWorkspace *work, const GraftRowNorm *norm, gint64 rows)
{
  if (norm->length == 0 && norm->means == NULL && norm->inverse_spreads == NULL)
    rows = 0;
  return graft_workspace_for (work, rows, 2.0 * norm->length, normalize_rows, (gpointer) norm);
}

void
graft_reals_softmax (GraftDType dtype, gconstpointer in, gint64 count, gboolean logarithm, gpointer out)
{
  const double *x = in;
  double *y = out, largest = -INFINITY, total = 0;

  if (dtype == GRAFT_DTYPE_FLOAT32)
    {
      graft_kernels_get ()->softmax (in, count, logarithm, out);
      return;
    }
  for (gint64 i = 0; i < count; i++)
    largest = fmax (largest, x[i]);
  for (gint64 i = 0; i < count; i++)
    total += exp (x[i] - largest);
  for (gint64 i = 0; i < count; i++)
    y[i] = logarithm ? x[i] - largest - log (total) : exp (x[i] - largest) / total;
}
