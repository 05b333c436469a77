#include "tensor/stats.h"

#include "tensor/convert.h"
#include "tensor/instruction-set.h"

#include <math.h>
#include <string.h>

#define BLOCK 1024
/* Partial results kept side by side, so that the loops vectorise. */
#define LANES 16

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

typedef struct
{
  double mean, squares; /* the latter of deviations from the former */
  double min, max, zeros;
} Block;

GRAFT_VECTORIZED (Block, measure_block, (const double *values, gint64 count), (values, count))
{
  double sums[LANES] = { 0 }, squares[LANES] = { 0 }, zeros[LANES] = { 0 }, lows[LANES], highs[LANES];
  gint64 whole = count - count % LANES;
  Block block = { .min = INFINITY, .max = -INFINITY };

  GRAFT_FOR_EACH_LANE (j, LANES)
    lows[j] = highs[j] = values[0];
  for (gint64 at = 0; at < whole; at += LANES)
    GRAFT_FOR_EACH_LANE (j, LANES)
      {
        double value = values[at + j];

        sums[j] += value;
        zeros[j] += value == 0 ? 1 : 0;
        lows[j] = MIN (value, lows[j]);
        highs[j] = MAX (value, highs[j]);
      }
  for (gint64 i = whole; i < count; i++)
    {
      sums[0] += values[i];
      zeros[0] += values[i] == 0;
      lows[0] = MIN (values[i], lows[0]);
      highs[0] = MAX (values[i], highs[0]);
    }
  for (int j = 0; j < LANES; j++)
    {
      block.mean += sums[j];
      block.zeros += zeros[j];
      block.min = MIN (lows[j], block.min);
      block.max = MAX (highs[j], block.max);
    }
  block.mean /= (double) count;
  for (gint64 at = 0; at < whole; at += LANES)
    GRAFT_FOR_EACH_LANE (j, LANES)
      squares[j] += (values[at + j] - block.mean) * (values[at + j] - block.mean);
  for (gint64 i = whole; i < count; i++)
    squares[0] += (values[i] - block.mean) * (values[i] - block.mean);
  for (int j = 0; j < LANES; j++)
    block.squares += squares[j];
  return block;
}

/* Blocks are merged by their means and squared deviations, which keeps a large offset from cancelling. */
static void
add_block (double *values, gint64 start, gint64 count, GraftStats *stats, double *squares)
{
  Block block = measure_block (values, count);
  double shift, total;

  if (!isfinite (block.mean))
    {
      count = sift_block (values, start, count, stats);
      if (count == 0)
        return;
      block = measure_block (values, count);
    }
  shift = block.mean - stats->mean;
  total = (double) (stats->n_finite + count);
  *squares += block.squares + (stats->n_finite > 0 ? shift * shift * stats->n_finite * count / total : 0);
  stats->mean += shift * (count / total);
  stats->n_finite += count;
  stats->n_zeros += (gint64) block.zeros;
  stats->min = MIN (block.min, stats->min);
  stats->max = MAX (block.max, stats->max);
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
      add_block (values, start, count, &stats, &squares);
    }
  if (stats.n_finite == 0)
    stats.min = stats.max = stats.mean = stats.deviation = NAN;
  else
    stats.deviation = sqrt (squares / stats.n_finite);
  return stats;
}

#define DEFINE_FIND_LARGEST(name, Bits)                                                                      \
  GRAFT_VECTORIZED (Bits, name, (const Bits *codes, gint64 count, Bits flip, Bits mask),                     \
                    (codes, count, flip, mask))                                                              \
  {                                                                                                          \
    Bits largest = 0;                                                                                        \
                                                                                                             \
    for (gint64 i = 0; i < count; i++)                                                                       \
      largest = MAX (largest, (Bits) ((codes[i] ^ flip) & mask));                                            \
    return largest;                                                                                          \
  }

DEFINE_FIND_LARGEST (find_largest_8, guint8)
DEFINE_FIND_LARGEST (find_largest_16, guint16)
DEFINE_FIND_LARGEST (find_largest_32, guint32)
DEFINE_FIND_LARGEST (find_largest_64, guint64)

/* Without its sign, every code from that of infinity up is not finite. Some 8-bit types have only a NaN. */
gboolean
graft_tensor_is_finite (const GraftTensor *tensor)
{
  switch (tensor->dtype)
    {
    case GRAFT_DTYPE_FLOAT64:
      return find_largest_64 (tensor->data, tensor->count, 0, G_MAXINT64) < 0x7ff0000000000000;
    case GRAFT_DTYPE_FLOAT32:
      return find_largest_32 (tensor->data, tensor->count, 0, G_MAXINT32) < 0x7f800000;
    case GRAFT_DTYPE_FLOAT16:
      return find_largest_16 (tensor->data, tensor->count, 0, G_MAXINT16) < 0x7c00;
    case GRAFT_DTYPE_BFLOAT16:
      return find_largest_16 (tensor->data, tensor->count, 0, G_MAXINT16) < 0x7f80;
    case GRAFT_DTYPE_FLOAT8_E5M2:
      return find_largest_8 (tensor->data, tensor->count, 0, G_MAXINT8) < 0x7c;
    case GRAFT_DTYPE_FLOAT8_E4M3FN:
      return find_largest_8 (tensor->data, tensor->count, 0, G_MAXINT8) < 0x7f;
    case GRAFT_DTYPE_FLOAT8_E4M3FNUZ:
    case GRAFT_DTYPE_FLOAT8_E5M2FNUZ:
      /* Their NaN, 0x80, is flipped to the top. */
      return find_largest_8 (tensor->data, tensor->count, 0x7f, G_MAXUINT8) < 0xff;
    case GRAFT_DTYPE_FLOAT8_E8M0:
      return find_largest_8 (tensor->data, tensor->count, 0, G_MAXUINT8) < 0xff;
    default:
      return TRUE;
    }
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
