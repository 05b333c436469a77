/* The transforms of Winograd's F(4x4, 3x3) at the points 0, 1, -1, 2, -2 and infinity (Lavin and Gray,
 * 2016). Each lane of a vector is another tile, or for the weights another filter. */
#include "ops/nn/simd/variant.h"
#include "ops/nn/simd/vector.h"

#define POINTS GRAFT_WINOGRAD_POINTS
#define GROUP GRAFT_WINOGRAD_GROUP
#define TILES GRAFT_WINOGRAD_TILES

/* Each transform reads consecutive vectors and writes every @step-th, so two of them transpose twice. */

SPECIALIZED void
transform_weights (const Vec *g, Vec *out, int step)
{
  Vec ends = (g[0] + g[2]) * (-1.0F / 6), weighted = g[0] * (1.0F / 24) + g[2] * (1.0F / 6);

  out[0] = g[0] * 0.25F;
  out[step] = ends - g[1] * (1.0F / 6);
  out[2 * step] = ends + g[1] * (1.0F / 6);
  out[3 * step] = weighted + g[1] * (1.0F / 12);
  out[4 * step] = weighted - g[1] * (1.0F / 12);
  out[5 * step] = g[2];
}

SPECIALIZED void
transform_input (const Vec *d, Vec *out, int step)
{
  Vec even = d[4] - 4 * d[2], odd = d[3] - 4 * d[1];
  Vec near_even = d[4] - d[2], near_odd = d[3] - d[1];

  out[0] = 4 * d[0] - 5 * d[2] + d[4];
  out[step] = even + odd;
  out[2 * step] = even - odd;
  out[3 * step] = near_even + 2 * near_odd;
  out[4 * step] = near_even - 2 * near_odd;
  out[5 * step] = 4 * d[1] - 5 * d[3] + d[5];
}

SPECIALIZED void
transform_output (const Vec *m, Vec *out, int step)
{
  Vec sum_one = m[1] + m[2], difference_one = m[1] - m[2];
  Vec sum_two = m[3] + m[4], difference_two = m[3] - m[4];

  out[0] = m[0] + sum_one + sum_two;
  out[step] = difference_one + 2 * difference_two;
  out[2 * step] = sum_one + 4 * sum_two;
  out[3 * step] = difference_one + 8 * difference_two + m[5];
}

/* The result is laid out as [point][channel][filter], with a spare channel as in a panel. Filters past the
 * last repeat it. */
void
VARIANT (winograd_weights) (const GraftWinograd *conv, const float *weights, gint64 group, float *transformed)
{
  gint64 channels = conv->channels, at[GROUP + LANES];

  for (int i = 0; i < GROUP + LANES; i++)
    at[i] = MIN (group * GROUP + MIN (i, GROUP - 1), conv->filters - 1) * channels * 9;
  for (gint64 channel = 0; channel < channels; channel++, weights += 9)
    for (int row = 0; row < GROUP; row += LANES)
      {
        float *to = transformed + channel * GROUP + row;
        Vec taps[9], half[18], points[POINTS];

        /* Taps 0 to 3, 4 to 7, and then 5 to 8, which stays within the filter. */
#pragma GCC unroll 3
        for (int part = 0; part < 3; part++)
          {
            int first = MIN (4 * part, 5);

            for (int i = 0; i < 4; i++)
              taps[first + i] = vec_load_quads (weights + first, at + row + i);
            vec_transpose_quads (taps + first);
          }
        for (int y = 0; y < 3; y++)
          transform_weights (taps + 3 * y, half + y, 3);
        for (int x = 0; x < 6; x++)
          transform_weights (half + 3 * x, points + x, 6);
#pragma GCC unroll 36
        for (int point = 0; point < POINTS; point++)
          vec_store_some (to + point * GROUP * (channels + 1), GROUP - row, points[point]);
      }
}

/* A panel is laid out as [point][channel][tile], with one spare channel so that the points do not all
 * fall in one set of the cache. */
static inline gint64
point_step (gint64 channels)
{
  return (channels + 1) * TILES;
}

void
VARIANT (winograd_input) (const GraftWinograd *conv, gint64 tile, gint64 first, gint64 end, float *panel)
{
  gint64 at[TILES], step = point_step (conv->channels);

  for (int i = 0; i < TILES; i++)
    {
      gint64 index = MIN (tile + i, conv->tiles - 1);

      at[i] = 4 * (index / conv->tiles_across * conv->padded_width + index % conv->tiles_across);
    }
  for (gint64 channel = first; channel < end; channel++)
    for (int lane = 0; lane < TILES; lane += LANES)
      {
        const float *row = conv->image + channel * conv->padded_size;
        Vec half[POINTS];

        for (int y = 0; y < 6; y++, row += conv->padded_width)
          {
            Vec pixels[8];

            for (int i = 0; i < 8; i++)
              pixels[i] = vec_load_quads (row + i / 4 * 4, at + lane + i % 4);
            vec_transpose_quads (pixels);
            vec_transpose_quads (pixels + 4);
            transform_input (pixels, half + y, 6);
          }
        for (int x = 0; x < 6; x++)
          {
            Vec points[6];

            transform_input (half + 6 * x, points, 1);
            for (int y = 0; y < 6; y++)
              vec_store (panel + (6 * y + x) * step + channel * TILES + lane, points[y]);
          }
      }
}

/* Where the tiles of a panel lie in a plane of the output, and how much of each is inside it. */
typedef struct
{
  gint64 at[TILES];
  int height[TILES], width[TILES];
} Places;

static void
locate_tiles (const GraftWinograd *conv, gint64 tile, Places *places)
{
  for (int i = 0; i < TILES; i++)
    {
      gint64 y = (tile + i) / conv->tiles_across * 4, x = (tile + i) % conv->tiles_across * 4;

      places->at[i] = y * conv->out_width + x;
      places->height[i] = CLAMP (conv->out_height - y, 0, 4);
      places->width[i] = MIN (conv->out_width - x, 4);
    }
}

/* Stores row @y of the LANES tiles from @lane on, in the plane that starts at @plane. */
SPECIALIZED void
store_tile_rows (const GraftWinograd *conv, const Places *places, int lane, int y, gint64 plane, Vec *pixels)
{
  Vec low = vec_splat (conv->epilogue.low), high = vec_splat (conv->epilogue.high);
  const float *addend = conv->epilogue.addend;
  gint64 row = plane + y * conv->out_width;

  vec_transpose_quads (pixels);
  for (int i = 0; addend != NULL && i < LANES; i++)
    for (int x = 0; y < places->height[lane + i] && x < places->width[lane + i]; x++)
      pixels[i % 4][i / 4 * 4 + x] += addend[row + places->at[lane + i] + x];
#pragma GCC unroll 16
  for (int i = 0; i < LANES; i++)
    if (y < places->height[lane + i])
      {
        Quad value = vec_quad (vec_clamp (pixels[i % 4], low, high), i / 4);
        float *to = conv->out + row + places->at[lane + i];

        if (places->width[lane + i] == 4)
          *(LooseQuad *) to = value;
        else
          for (int x = 0; x < 3; x++)
            if (x < places->width[lane + i])
              to[x] = value[x];
      }
}

#define VECTORS MIN (TILES / LANES, 2)
#define FILTERS (TILE_ROWS * TILE_VECTORS / VECTORS)

SPECIALIZED void
multiply_filters (const float *weights, int filters, gint64 channels, const float *panel, float *out)
{
  Vec sums[FILTERS][VECTORS];

  FOR_TILE (f, v, filters, VECTORS)
    sums[f][v] = vec_splat (0);
  for (gint64 k = 0; k < channels; k++, weights += GROUP, panel += TILES)
    {
      __builtin_prefetch (weights + 64 * GROUP, 0, 2);
      __builtin_prefetch (weights + 64 * GROUP + 16, 0, 2);
      FOR_TILE (f, v, filters, VECTORS)
        sums[f][v] += weights[f] * vec_load (panel + v * LANES);
    }
  FOR_TILE (f, v, filters, VECTORS)
    vec_store (out + f * TILES + v * LANES, sums[f][v]);
}

static void
multiply_point (const float *weights, gint64 filters, gint64 channels, const float *panel, float *out)
{
  for (gint64 f = 0; f < filters; f += FILTERS)
    for (int lane = 0; lane < TILES; lane += VECTORS * LANES)
      if (filters - f <= FILTERS * 2 / 3)
        multiply_filters (weights + f, FILTERS * 2 / 3, channels, panel + lane, out + f * TILES + lane);
      else
        multiply_filters (weights + f, FILTERS, channels, panel + lane, out + f * TILES + lane);
}

gboolean
VARIANT (winograd_output) (const GraftWinograd *conv, gint64 tile, gint64 group, const float *weights,
                           const float *panel, float *scratch)
{
  gint64 channels = conv->channels, filters = MIN (GROUP, conv->filters - group * GROUP);
  Vec poison = vec_splat (0); /* becomes NaN on meeting NaN or an infinity */
  Places places;

  for (int point = 0; point < POINTS; point++)
    multiply_point (weights + point * GROUP * (channels + 1), filters, channels,
                    panel + point * point_step (channels), scratch + point * point_step (GROUP));
  locate_tiles (conv, tile, &places);
  for (gint64 row = 0; row < filters; row++)
    for (int lane = 0; lane < TILES; lane += LANES)
      {
        gint64 filter = group * GROUP + row;
        float bias = conv->bias != NULL ? conv->bias[filter] : 0;
        Vec half[24];

        for (int x = 0; x < 6; x++)
          {
            Vec points[6];

            for (int y = 0; y < 6; y++)
              points[y] = vec_load (scratch + (6 * y + x) * point_step (GROUP) + row * TILES + lane);
            transform_output (points, half + x, 6);
          }
        for (int y = 0; y < 4; y++)
          {
            Vec pixels[4];

            transform_output (half + 6 * y, pixels, 1);
            poison += 0 * ((pixels[0] + pixels[1]) + (pixels[2] + pixels[3]));
            for (int x = 0; x < 4; x++)
              pixels[x] += bias;
            store_tile_rows (conv, &places, lane, y, filter * conv->out_height * conv->out_width, pixels);
          }
      }
  return !isnan (vec_sum (poison));
}
