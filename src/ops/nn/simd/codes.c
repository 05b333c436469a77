/* Exact products of 8-bit codes. Several codes along the depth share a word, and words are packed and
 * multiplied as floats are. The zero points are taken off the finished sums:
 *
 *   sum (a - za) (b - zb)  =  sum a b  -  za sum b  -  zb sum (a - za) */
#include "ops/nn/simd/panels.h"

#if WORD_CODES == 4
typedef guint8 Code;
#else
typedef guint16 __attribute__ ((may_alias)) Code;
#endif

/** The words of @count columns, at most LANES, from the first @rows of the rows at @bytes. */
SPECIALIZED WordVec
load_words (const guint8 *bytes, gint64 step, gint64 rows, gint64 count, guint8 flip)
{
  WordVec words = { 0 };
  guint32 flips = 0;

  for (int i = 0; i < WORD_CODES; i++)
    if (i < rows)
      {
        words |= words_load_some_bytes (bytes + i * step, count) << i * CODE_BITS;
        flips |= (guint32) flip << i * CODE_BITS;
      }
  return words ^ flips;
}

void
VARIANT (pack_codes) (const guint8 *restrict bytes, gint64 planes, gint64 size, guint8 flip,
                      guint32 *restrict words)
{
  if (size == 1)
    {
      if (planes % WORD_CODES != 0)
        words[planes / WORD_CODES] = 0;
      for (gint64 i = 0; i < planes; i++)
        ((Code *) words)[i] = bytes[i] ^ flip;
      return;
    }
  for (gint64 plane = 0; plane < planes; plane += WORD_CODES, words += size)
    for (gint64 i = 0; i < size; i += LANES)
      vec_store_some ((float *) words + i, size - i,
                      (Vec) load_words (bytes + plane * size + i, size, planes - plane, size - i, flip));
}

guint32
VARIANT (sum_codes) (const guint32 *words, gint64 count)
{
  WordVec sums = { 0 };
  guint32 total = 0;

  for (gint64 i = 0; i < count; i += LANES)
    sums = words_dot (sums, (WordVec) vec_load_some ((const float *) words + i, count - i, 0),
                      words_splat (WORD_OF_ONES));
  for (int i = 0; i < LANES; i++)
    total += sums[i];
  return total;
}

static void
pack_bytes (const Pass *pass, gint64 column, gint64 columns, float *panels)
{
  const GraftProduct *p = pass->product;
  gint64 step = p->b.row_step, depth = pass->depth, rows = p->codes.byte_rows - pass->start * WORD_CODES;
  const guint8 *b = (const guint8 *) p->b.data + pass->start * WORD_CODES * step + column;
  guint8 flip = p->codes.byte_flip;

  for (gint64 k = 0; k < depth; k++, b += WORD_CODES * step, rows -= WORD_CODES)
    {
      for (int i = 16; i < 16 + WORD_CODES && i < rows; i++)
        for (gint64 c = 0; c < columns + 63; c += 64)
          __builtin_prefetch (b + i * step + c, 0, 2);
      for (gint64 c = 0; c < columns; c += PANEL)
        {
          float *to = panels + c * depth + k * PANEL;

          if (rows >= WORD_CODES && c + PANEL <= columns)
            for (int i = 0; i < PANEL; i += LANES)
              vec_store (to + i, (Vec) load_words (b + c + i, step, WORD_CODES, LANES, flip));
          else
            for (int i = 0; i < PANEL && c + i < columns; i += LANES)
              vec_store (to + i, (Vec) load_words (b + c + i, step, rows, columns - c - i, flip));
        }
    }
}

static void
sum_columns (const float *panels, gint64 depth, gint64 columns, float *sums)
{
  for (gint64 c = 0; c < columns; c += LANES)
    {
      const float *b = panels + c / PANEL * PANEL * depth + c % PANEL;
      WordVec total = { 0 };

      for (gint64 k = 0; k < depth; k++)
        total += words_dot (words_splat (0), words_splat (WORD_OF_ONES), (WordVec) vec_load (b + k * PANEL));
      vec_store (sums + c, (Vec) total);
    }
}

typedef struct
{
  Pass pass;
  const float *column_sums; /* of this pass, from column @first_column on */
  gint64 first_column;
} CodePass;

SPECIALIZED WordVec
load_some_words (gconstpointer from, gint64 at, gint64 count)
{
  return (WordVec) vec_load_some ((const float *) from + at, count, 0);
}

/* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. A NaN becomes the lowest code. */
SPECIALIZED void
store_codes (Vec steps, GraftCodeRange range, gint64 count, guint8 *out)
{
  steps = vec_min (vec_max (steps, vec_splat (range.low - range.zero)), vec_splat (range.high - range.zero));
  words_store_some_bytes (out, count, (WordVec) (steps + 12582912.0F) + (guint32) (gint32) range.zero);
}

SPECIALIZED void
requantize_lanes (WordVec sums, gint64 count, Vec factors, Vec offsets, GraftCodeRange range, guint8 *out)
{
  store_codes (__builtin_convertvector((IntVec) sums, Vec) * factors + offsets, range, count, out);
}

SPECIALIZED void
multiply_tile (const TileJob *job, int rows, int vectors)
{
  const CodePass *pass = (const CodePass *) job->pass;
  const GraftProduct *p = job->pass->product;
  const GraftCodeTerms *terms = &p->codes;
  const guint32 *a = (const guint32 *) job->strip.a, *bias = p->row_bias;
  const float *b = job->panel;
  gint64 step = job->strip.step, depth = job->pass->depth, row = job->strip.row, out_step = p->out_step;
  gint64 lanes[] = { vectors > 1 ? LANES : job->columns, vectors > 2 ? LANES : job->columns - LANES,
                     job->columns - 2 * LANES };
  float *out = (float *) p->out + row * out_step + job->column;
  WordVec sums[TILE_ROWS][TILE_VECTORS];

  FOR_TILE (r, v, rows, vectors)
    sums[r][v] = words_splat (bias != NULL && job->pass->first ? bias[row + r] : 0);
  for (gint64 k = 0; k < depth; k++, b += PANEL)
    {
      __builtin_prefetch (a + (step + k) * TILE_ROWS, 0, 2);
      FOR_TILE (r, v, rows, vectors)
        sums[r][v] =
            words_dot (sums[r][v], words_splat (a[r * step + k]), (WordVec) vec_load (b + v * LANES));
    }
  if (terms->left_zeros != NULL)
    FOR_TILE (r, v, rows, vectors)
      sums[r][v] -= terms->left_zeros[row + r]
                    * (WordVec) vec_load (pass->column_sums + (job->column - pass->first_column) + v * LANES);
  if (!job->pass->first)
    FOR_TILE (r, v, rows, vectors)
      sums[r][v] += load_some_words (out, r * out_step + v * LANES, lanes[v]);
  else if (terms->right_zeros != NULL)
    FOR_TILE (r, v, rows, vectors)
      sums[r][v] -=
          terms->left_sums[row + r] * load_some_words (terms->right_zeros, job->column + v * LANES, lanes[v]);
  if (terms->requantized != NULL && job->pass->last)
    {
      /* Local copies, which the stores cannot alias. */
      guint8 *bytes = terms->requantized + row * out_step + job->column;
      const float *factors = terms->factors + row, *offsets = terms->offsets + row;
      GraftCodeRange range = terms->range;

      FOR_TILE (r, v, rows, vectors)
        requantize_lanes (sums[r][v], lanes[v], vec_splat (factors[r]), vec_splat (offsets[r]), range,
                          bytes + r * out_step + v * LANES);
      return;
    }
  FOR_TILE (r, v, rows, vectors)
    vec_store_some (out + r * out_step + v * LANES, lanes[v], (Vec) sums[r][v]);
}

DEFINE_TILES (tiles, multiply_tile);

void
VARIANT (multiply_codes) (const GraftProduct *product, const GraftBlock *block, float *scratch)
{
  float *column_sums = scratch + (block->columns + PANEL) * block->depth_step;
  gint64 end = block->row + block->rows;

  for (gint64 start = 0; start == 0 || start < product->depth; start += block->depth_step)
    {
      gint64 depth = MIN (block->depth_step, product->depth - start);
      CodePass pass = { { product, start, depth, start == 0, start + depth == product->depth },
                        column_sums,
                        block->column };

      if (product->codes.byte_rows > 0)
        pack_bytes (&pass.pass, block->column, block->columns, scratch);
      else
        VARIANT (pack_panels) (&pass.pass, block->column, block->columns, scratch);
      if (product->codes.left_zeros != NULL)
        sum_columns (scratch, depth, block->columns, column_sums);
      for (gint64 row = block->row; row < end; row += count_tile_rows (end - row))
        multiply_strip (tiles, &pass.pass,
                        (Strip){ (const float *) product->a.data + row * product->a.row_step + start,
                                 product->a.row_step, row, count_tile_rows (end - row) },
                        scratch, block->column, block->columns);
    }
}

void
VARIANT (requantize) (const gint32 *sums, gint64 count, const float *factors, const float *offsets,
                      gboolean one_each, GraftCodeRange range, guint8 *out)
{
  Vec factor = vec_splat (factors[0]), offset = vec_splat (offsets[0]);
  gint64 i = 0;

  for (; i + LANES <= count; i += LANES)
    requantize_lanes (load_some_words (sums, i, LANES), LANES, one_each ? vec_load (factors + i) : factor,
                      one_each ? vec_load (offsets + i) : offset, range, out + i);
  if (i < count)
    requantize_lanes (load_some_words (sums, i, count - i), count - i,
                      one_each ? vec_load_some (factors + i, count - i, 0) : factor,
                      one_each ? vec_load_some (offsets + i, count - i, 0) : offset, range, out + i);
}

/* Adding 0 has the product rounded by itself, as DequantizeLinear rounds it, and not fused with the sum. */
SPECIALIZED Vec
load_scaled (GraftScaledCodes from, gint64 at, gint64 count)
{
  IntVec codes = (IntVec) (words_load_some_bytes (from.bytes + at, count) ^ from.flip);

  return (__builtin_convertvector(codes, Vec) - from.zero) * from.scale + 0.0F;
}

void
VARIANT (add_codes) (GraftScaledCodes a, GraftScaledCodes b, gint64 count, float scale, GraftCodeRange range,
                     guint8 *out)
{
  gint64 i = 0;

  for (; i + LANES <= count; i += LANES)
    store_codes ((load_scaled (a, i, LANES) + load_scaled (b, i, LANES)) / scale, range, LANES, out + i);
  if (i < count)
    store_codes ((load_scaled (a, i, count - i) + load_scaled (b, i, count - i)) / scale, range, count - i,
                 out + i);
}
