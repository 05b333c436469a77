#include "tensor/stats.h"

#include "tensor/convert.h"

#include <math.h>
#include <string.h>

#define BLOCK 1024

static gint64
count_numbers (const GraftTensor *tensor)
{
  return tensor->dtype == GRAFT_DTYPE_STRING ? 0 : tensor->count;
}

/* Moves the finite values of a block to its front. Returns: their number */
static gint64
sift_block (double *values, gint64 start, gint64 count, GraftStats *stats)
{
  gint64 kept = 0;

  for (gint64 i = 0; i < count; i++)
    {
      if (isfinite (values[i]))
        {
          values[kept++] = values[i];
          continue;
        }
      stats->n_nan += isnan (values[i]) != 0;
      stats->n_inf += isinf (values[i]) != 0;
      if (stats->first_non_finite < 0)
        stats->first_non_finite = start + i;
    }
  return kept;
}

/* Blocks are merged by their means and squared deviations, which keeps a large offset from cancelling. */
static void
add_block (const double *values, gint64 count, GraftStats *stats, double *squares)
{
  double sum = 0, block_squares = 0, min = stats->min, max = stats->max, mean, shift, total;
  gint64 zeros = 0;

  for (gint64 i = 0; i < count; i++)
    {
      sum += values[i];
      min = MIN (values[i], min);
      max = MAX (values[i], max);
      zeros += values[i] == 0;
    }
  mean = sum / count;
  for (gint64 i = 0; i < count; i++)
    block_squares += (values[i] - mean) * (values[i] - mean);

  shift = mean - stats->mean;
  total = (double) (stats->n_finite + count);
  *squares += block_squares + (stats->n_finite > 0 ? shift * shift * stats->n_finite * count / total : 0);
  stats->mean += shift * (count / total);
  stats->n_finite += count;
  stats->n_zeros += zeros;
  stats->min = min;
  stats->max = max;
}

GraftStats
graft_tensor_get_stats (const GraftTensor *tensor)
{
  GraftStats stats = { .first_non_finite = -1, .min = INFINITY, .max = -INFINITY };
  double values[BLOCK], squares = 0;

  for (gint64 start = 0; start < count_numbers (tensor); start += BLOCK)
    {
      gint64 count = MIN (BLOCK, tensor->count - start);

      graft_tensor_read_doubles (tensor, start, count, values);
      count = sift_block (values, start, count, &stats);
      if (count > 0)
        add_block (values, count, &stats, &squares);
    }
  if (stats.n_finite == 0)
    stats.min = stats.max = stats.mean = stats.deviation = NAN;
  else
    stats.deviation = sqrt (squares / stats.n_finite);
  return stats;
}

void
graft_tensor_fill_histogram (const GraftTensor *tensor, double min, double max, guint n_bins, gint64 *bins)
{
  /* Halved, so that the widest range of doubles does not overflow. */
  double half_range = max / 2 - min / 2;
  double values[BLOCK];

  memset (bins, 0, n_bins * sizeof *bins);
  for (gint64 start = 0; start < count_numbers (tensor); start += BLOCK)
    {
      gint64 count = MIN (BLOCK, tensor->count - start);

      graft_tensor_read_doubles (tensor, start, count, values);
      for (gint64 i = 0; i < count; i++)
        if (isfinite (values[i]))
          {
            double place = half_range > 0 ? (values[i] / 2 - min / 2) / half_range * n_bins : n_bins / 2.0;

            bins[(guint) CLAMP (place, 0, n_bins - 1)]++;
          }
    }
}

guint
graft_tensor_find_top (const GraftTensor *tensor, guint k, gint64 *indices)
{
  g_autofree double *best = g_new (double, k + 1);
  guint found = 0;

  for (gint64 i = 0; k > 0 && i < count_numbers (tensor); i++)
    {
      double value = graft_tensor_get_double (tensor, i);
      guint place;

      if (isnan (value) || (found == k && value <= best[k - 1]))
        continue;
      found = MIN (found + 1, k);
      for (place = found - 1; place > 0 && best[place - 1] < value; place--)
        {
          best[place] = best[place - 1];
          indices[place] = indices[place - 1];
        }
      best[place] = value;
      indices[place] = i;
    }
  return found;
}
