/* Softmax and the steps of normalisation, along one row. */
#include "ops/nn/simd/variant.h"
#include "ops/nn/simd/vector.h"
#include "tensor/vector-math.h"

/* Float sums are added to a double this often, so that their error does not grow with the row. */
#define SUM_BLOCK 1024

SPECIALIZED double
sum_powers (const float *in, gint64 count, float centre, gboolean squares)
{
  double total = 0;

  for (gint64 start = 0; start < count; start += SUM_BLOCK)
    {
      gint64 end = MIN (count, start + SUM_BLOCK), i = start;
      Vec sums[4] = { 0 };

      for (; i + 4 * LANES <= end; i += 4 * LANES)
        for (int j = 0; j < 4; j++)
          {
            Vec value = vec_load (in + i + j * LANES) - centre;

            sums[j] += squares ? value * value : value;
          }
      for (; i < end; i += LANES)
        {
          Vec value = vec_load_some (in + i, end - i, centre) - centre;

          sums[0] += squares ? value * value : value;
        }
      total += vec_sum ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
  return total;
}

double
VARIANT (sum) (const float *in, gint64 count)
{
  return sum_powers (in, count, 0, FALSE);
}

double
VARIANT (sum_squares) (const float *in, gint64 count, float centre)
{
  return sum_powers (in, count, centre, TRUE);
}

void
VARIANT (rescale) (const float *in, gint64 count, float centre, float factor, float offset, float *out)
{
  for (gint64 i = 0; i < count; i++)
    out[i] = (in[i] - centre) * factor + offset;
}

void
VARIANT (rescale_each) (const float *in, gint64 count, float centre, float factor, const float *scale,
                        const float *bias, float *out)
{
  for (gint64 i = 0; i < count; i++)
    out[i] = (in[i] - centre) * factor * scale[i] + (bias != NULL ? bias[i] : 0);
}

static float
find_largest (const float *in, gint64 count)
{
  Vec lanes = vec_splat (-INFINITY);
  float largest = -INFINITY;

  for (gint64 i = 0; i < count; i += LANES)
    lanes = vec_max (vec_load_some (in + i, count - i, -INFINITY), lanes);
  for (int i = 0; i < LANES; i++)
    largest = MAX (largest, lanes[i]);
  return largest;
}

void
VARIANT (softmax) (const float *in, gint64 count, gboolean logarithm, float *out)
{
  float largest = find_largest (in, count);
  double total = 0;

  for (gint64 start = 0; start < count; start += SUM_BLOCK)
    {
      gint64 length = MIN (count - start, SUM_BLOCK);
      float discarded[SUM_BLOCK], *powers = logarithm ? discarded : out + start;

      for (gint64 i = 0; i < length; i++)
        powers[i] = graft_exp_nonpositivef (in[start + i] - largest);
      total += VARIANT (sum) (powers, length);
    }
  if (logarithm)
    VARIANT (rescale) (in, count, largest, 1, (float) -log (total), out);
  else
    VARIANT (rescale) (out, count, 0, (float) (1 / total), 0, out);
}
