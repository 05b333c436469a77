/* Columns of 4-bit weights, read where they lie. */
#include "ops/nn/simd/narrow.h"
#include "ops/nn/simd/variant.h"

#define RUN GRAFT_NIBBLE_RUN

/* Either returns the dot product with @inputs, or stores the @weights. */
SPECIALIZED float
read_column (const GraftNibbles *column, gint64 block_size, gboolean has_zeros, gboolean expands,
             const float *inputs, float *weights)
{
  static const float as_float[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
  const guint8 *codes = column->codes, *zeros = column->zeros;
  const float *scales = column->scales;
  Vec even_sums = { 0 }, odd_sums = { 0 };

  for (gint64 block = 0, blocks = column->blocks, k = 0; block < blocks; block++)
    {
      float zero = has_zeros ? as_float[zeros[block >> 1] >> (block & 1) * 4 & 15] : 8, scale = scales[block];

      for (gint64 run = 0; run < block_size / RUN; run++, k += RUN, codes += RUN / 2)
        {
          __builtin_prefetch (codes + 2048);
          for (int i = 0; i < RUN / 2; i += LANES)
            {
              WordVec pairs = words_load_bytes (codes + i);
              Vec evens = vec_from_nibbles (pairs, zero, scale),
                  odds = vec_from_nibbles (pairs >> 4, zero, scale);

              if (expands)
                {
                  vec_store (weights + k + i, evens);
                  vec_store (weights + k + RUN / 2 + i, odds);
                }
              else
                {
                  even_sums += evens * vec_load (inputs + k + i);
                  odd_sums += odds * vec_load (inputs + k + RUN / 2 + i);
                }
            }
        }
    }
  return vec_sum (even_sums + odd_sums);
}

float
VARIANT (dot_nibbles) (const GraftNibbles *column, const float *inputs)
{
  if (column->block_size != RUN)
    return read_column (column, column->block_size, column->zeros != NULL, FALSE, inputs, NULL);
  return column->zeros != NULL ? read_column (column, RUN, TRUE, FALSE, inputs, NULL)
                               : read_column (column, RUN, FALSE, FALSE, inputs, NULL);
}

void
VARIANT (expand_nibbles) (const GraftNibbles *column, float *weights)
{
  read_column (column, column->block_size, column->zeros != NULL, TRUE, NULL, weights);
}
