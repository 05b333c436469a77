/* A window slid over one plane: depthwise convolution and max pooling. */
#include "ops/nn/simd/variant.h"
#include "ops/nn/simd/vector.h"

static inline void
copy_row (const float *from, gint64 count, float *to)
{
  if (count >= LANES)
    {
      for (gint64 x = 0; x < count - LANES; x += LANES)
        vec_store (to + x, vec_load (from + x));
      vec_store (to + count - LANES, vec_load (from + count - LANES));
    }
  else if (LANES > 8)
    vec_store_some (to, count, vec_load_some (from, count, 0));
  else if (count >= 4)
    {
      *(LooseQuad *) to = *(const LooseQuad *) from;
      *(LooseQuad *) (to + count - 4) = *(const LooseQuad *) (from + count - 4);
    }
  else
    memcpy (to, from, count * sizeof (float));
}

static inline void
split_row (const float *from, gint64 count, float *evens, float *odds)
{
  gint64 pairs = count / 2;

  for (gint64 i = 0; pairs >= LANES && i < pairs; i += LANES)
    {
      gint64 at = MIN (i, pairs - LANES);

      vec_store (evens + at, vec_load_evens (from + 2 * at));
      vec_store (odds + at, vec_load_odds (from + 2 * at));
    }
  for (gint64 i = 0; pairs >= 4 && pairs < LANES && i < pairs; i += 4)
    {
      gint64 at = MIN (i, pairs - 4);
      Quad first = *(const LooseQuad *) (from + 2 * at), second = *(const LooseQuad *) (from + 2 * at + 4);

      *(LooseQuad *) (evens + at) = __builtin_shufflevector (first, second, 0, 2, 4, 6);
      *(LooseQuad *) (odds + at) = __builtin_shufflevector (first, second, 1, 3, 5, 7);
    }
  for (gint64 x = pairs >= 4 ? 2 * pairs : 0; x < count; x++)
    (x % 2 == 0 ? evens : odds)[x / 2] = from[x];
}

static inline gint64
place_of (const GraftPlaneWindow *window, gint64 x)
{
  x += window->left;
  return x % window->column_stride * window->phase_width + x / window->column_stride;
}

void
VARIANT (load_plane) (const GraftPlaneWindow *window, const float *plane, float *scratch)
{
  gint64 pitch = window->column_stride * window->phase_width, width = window->width;
  gint64 first = place_of (window, 0), second = place_of (window, 1);
  float *row = scratch + window->top * pitch;

  for (gint64 y = 0; y < window->height; y++, row += pitch, plane += width)
    if (window->column_stride == 1)
      copy_row (plane, width, row + first);
    else if (window->column_stride == 2)
      split_row (plane, width, row + first, row + second);
    else
      for (gint64 x = 0; x < width; x++)
        row[place_of (window, x)] = plane[x];
}

/* A vector that overhangs its row is stored whole where the next row will overwrite the excess. */
static void
convolve_rows (const GraftPlaneWindow *window, const float *scratch, const float *weights, float bias,
               const GraftEpilogue *epilogue, float *restrict out)
{
  gint64 width = window->out_width, size = window->out_height * width;
  gint64 row_step = window->row_stride * window->column_stride * window->phase_width;
  Vec low = vec_splat (epilogue->low), high = vec_splat (epilogue->high);
  const float *addend = epilogue->addend;
  const gint64 *taps = window->taps, n_taps = window->n_taps;

  for (gint64 row = 0; row < size; row += width, scratch += row_step)
    for (gint64 x = 0; x < width; x += LANES)
      {
        Vec sums[3] = { vec_splat (bias) }, value;
        gint64 t = 0, at = row + x;

        for (; t + 3 <= n_taps; t += 3)
          for (int i = 0; i < 3; i++)
            sums[i] += weights[t + i] * vec_load (scratch + x + taps[t + i]);
        for (; t < n_taps; t++)
          sums[0] += weights[t] * vec_load (scratch + x + taps[t]);
        value = sums[0] + sums[1] + sums[2];
        if (addend != NULL)
          value += vec_load_some (addend + at, size - at, 0);
        vec_store_some (out + at, size - at, vec_clamp (value, low, high));
      }
}

/* Goes down a strip with a 3x3 window in registers, and loads only the rows that enter it. The strips go from
 * right to left, so that the first overwrites what the last stored beyond its rows. */
SPECIALIZED void
convolve_strips (const GraftPlaneWindow *window, const float *scratch, const float *weights, float bias,
                 const GraftEpilogue *epilogue, float *restrict out, int row_stride)
{
  gint64 width = window->out_width, size = window->out_height * width;
  gint64 pitch = window->column_stride * window->phase_width;
  const gint64 taps[3] = { window->taps[0], window->taps[1], window->taps[2] };
  Vec low = vec_splat (epilogue->low), high = vec_splat (epilogue->high), factors[3][3], seen[3][3] = { 0 };
  const float *addend = epilogue->addend;

  FOR_TILE (r, c, 3, 3)
    factors[r][c] = vec_splat (weights[3 * r + c]);
  for (gint64 x = (width - 1) / LANES * LANES; x >= 0; x -= LANES)
    {
      const float *top = scratch + x;

      FOR_TILE (r, c, 3 - row_stride, 3)
        seen[r + row_stride][c] = vec_load (top + r * pitch + taps[c]);
      for (gint64 at = x; at < size; at += width, top += row_stride * pitch)
        {
          Vec sums[3] = { vec_splat (bias) }, value;

          FOR_TILE (r, c, 3, 3)
            {
              seen[r][c] =
                  r + row_stride < 3 ? seen[r + row_stride][c] : vec_load (top + r * pitch + taps[c]);
              sums[c] += factors[r][c] * seen[r][c];
            }
          value = sums[0] + sums[1] + sums[2];
          if (addend != NULL)
            value += vec_load_some (addend + at, size - at, 0);
          vec_store_some (out + at, size - at, vec_clamp (value, low, high));
        }
    }
}

static gboolean
has_three_rows_of_three (const GraftPlaneWindow *window)
{
  gboolean has = window->n_taps == 9;

  for (int t = 0; has && t < 6; t++)
    has = window->taps[t + 3] - window->taps[t] == window->column_stride * window->phase_width;
  return has;
}

void
VARIANT (convolve_plane) (const GraftPlaneWindow *window, const float *scratch, const float *weights,
                          float bias, const GraftEpilogue *epilogue, float *out)
{
  if (window->row_stride > 2 || !has_three_rows_of_three (window))
    convolve_rows (window, scratch, weights, bias, epilogue, out);
  else if (window->row_stride == 1)
    convolve_strips (window, scratch, weights, bias, epilogue, out, 1);
  else
    convolve_strips (window, scratch, weights, bias, epilogue, out, 2);
}

void
VARIANT (max_pool_plane) (const GraftPlaneWindow *window, const float *scratch, float *out)
{
  gint64 width = window->out_width, size = window->out_height * width;
  gint64 row_step = window->row_stride * window->column_stride * window->phase_width;

  for (gint64 row = 0; row < size; row += width, scratch += row_step)
    for (gint64 x = 0; x < width; x += LANES)
      {
        Vec largest = vec_splat (-INFINITY);
        IntVec has_nan = { 0 };

        for (gint64 t = 0; t < window->n_taps; t++)
          {
            Vec value = vec_load (scratch + x + window->taps[t]);

            largest = vec_max (value, largest);
            has_nan |= ~(value <= INFINITY);
          }
        vec_store_some (out + row + x, size - row - x, vec_select (has_nan, vec_splat (NAN), largest));
      }
}
