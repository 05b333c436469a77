/* Matrix products. A block of the right matrix is packed into panels that stay in the second-level
 * cache; the left one is read where it lies, a few rows at a time. So weights need no preparation on
 * either side. */
#include "ops/nn/simd/panels.h"

#define ROWS TILE_ROWS

/* Up to so many columns left over after the last whole vector are cheaper as dot products. */
#define MAX_DOT_COLUMNS MIN (LANES - 2, 6)
#define MIN_DOT_DEPTH (LANES * LANES / 2)

typedef Vec Tile[ROWS][TILE_VECTORS];

/* Storing. In these, each vector has @lanes lanes that count. */

SPECIALIZED void
add_tile (Tile sums, int rows, int vectors, gint64 lanes, const float *from, gint64 step)
{
  FOR_TILE (r, v, rows, vectors)
    sums[r][v] += vec_load_reals (from, FALSE, r * step + v * LANES, lanes);
}

SPECIALIZED void
finish_tile (const Pass *pass, gint64 row, gint64 column, Tile sums, int rows, int vectors, gint64 lanes)
{
  const GraftProduct *p = pass->product;
  gint64 step = p->out_step, at = row * step + column;
  float *out = (float *) p->out + at;

  if (p->alpha != 1)
    FOR_TILE (r, v, rows, vectors)
      sums[r][v] *= (float) p->alpha;
  if (!pass->first || p->accumulates)
    add_tile (sums, rows, vectors, lanes, out, step);
  if (pass->last)
    {
      Vec low = vec_splat (p->epilogue.low), high = vec_splat (p->epilogue.high);
      const float *row_bias = p->row_bias;

      if (row_bias != NULL)
        FOR_TILE (r, v, rows, vectors)
          sums[r][v] += row_bias[row + r];
      if (p->epilogue.column_bias != NULL)
        add_tile (sums, rows, vectors, lanes, p->epilogue.column_bias + column, 0);
      if (p->epilogue.addend != NULL)
        add_tile (sums, rows, vectors, lanes, p->epilogue.addend + at, step);
      FOR_TILE (r, v, rows, vectors)
        sums[r][v] = vec_clamp (sums[r][v], low, high);
    }
  FOR_TILE (r, v, rows, vectors)
    vec_store_some (out + r * step + v * LANES, lanes, sums[r][v]);
}

static void
finish_row (const Pass *pass, gint64 row, gint64 column, gint64 columns, const float *sums)
{
  for (gint64 c = 0; c < columns; c += LANES)
    {
      Tile one;

      one[0][0] = vec_load_some (sums + c, columns - c, 0);
      finish_tile (pass, row, column + c, one, 1, 1, columns - c);
    }
}

/* Multiplying */

/* With @reads_ahead, the rows are dense and those after them are fetched meanwhile: weights come from main
 * memory, in rows too short for the processor to see them coming. */
SPECIALIZED void
sum_tile (const Strip *strip, gint64 depth, const float *b, Tile sums, int rows, int vectors,
          gboolean reads_ahead)
{
  const float *a = strip->a;
  gint64 step = strip->step;

  FOR_TILE (r, v, rows, vectors)
    sums[r][v] = vec_splat (0);

#pragma GCC unroll 2
  for (gint64 k = 0; k < depth; k++, b += PANEL)
    {
      if (reads_ahead)
        __builtin_prefetch (a + (2 * depth + k) * ROWS, 0, 2);
      FOR_TILE (r, v, rows, vectors)
        sums[r][v] += a[r * step + k] * vec_load (b + v * LANES);
    }
}

SPECIALIZED void
multiply_tile (const TileJob *job, int rows, int vectors)
{
  const Pass *pass = job->pass;
  const Strip *strip = &job->strip;
  Tile sums;
  float spilled[ROWS][PANEL];

  if (job->is_first && rows == ROWS && strip->step == pass->depth)
    sum_tile (strip, pass->depth, job->panel, sums, rows, vectors, TRUE);
  else
    sum_tile (strip, pass->depth, job->panel, sums, rows, vectors, FALSE);
  if (job->columns == vectors * LANES)
    {
      finish_tile (pass, strip->row, job->column, sums, rows, vectors, LANES);
      return;
    }
  FOR_TILE (r, v, rows, vectors)
    vec_store (spilled[r] + v * LANES, sums[r][v]);
  for (gint64 r = 0; r < strip->rows; r++)
    finish_row (pass, strip->row + r, job->column, job->columns, spilled[r]);
}

DEFINE_TILES (tiles, multiply_tile);

/* The dot product of @vector with each of @count rows, at most ROWS, from element @first of @matrix on. */
SPECIALIZED void
dot_rows (gconstpointer matrix, gboolean halves, gint64 first, gint64 step, gint64 count, const float *vector,
          gint64 depth, float *results, int result_step)
{
  gint64 at[ROWS], k = 0;
  Vec sums[ROWS];

  for (int r = 0; r < ROWS; r++)
    {
      at[r] = first + MIN (r, count - 1) * step;
      sums[r] = vec_splat (0);
    }
  for (; k + LANES <= depth; k += LANES)
    for (int r = 0; r < ROWS; r++)
      sums[r] += vec_load_reals (matrix, halves, at[r] + k, LANES) * vec_load (vector + k);
  if (k < depth)
    FOR_TILE (r, v, ROWS, 1)
      sums[r] +=
          vec_load_reals (matrix, halves, at[r] + k, depth - k) * vec_load_some (vector + k, depth - k, 0);
  FOR_TILE (r, v, ROWS, 1)
    results[r * result_step] = vec_sum (sums[r]);
}

static void
dot_strip (const Pass *pass, const Strip *strip, const float *vectors, gint64 column, gint64 columns)
{
  float sums[ROWS * LANES];

  for (gint64 c = 0; c < columns; c++)
    dot_rows (strip->a, FALSE, 0, strip->step, strip->rows, vectors + c * pass->depth, pass->depth, sums + c,
              LANES);
  for (gint64 r = 0; r < strip->rows; r++)
    finish_row (pass, strip->row + r, column, columns, sums + r * LANES);
}

static void
pack_vectors (const Pass *pass, gint64 column, gint64 columns, float *to)
{
  const GraftProduct *p = pass->product;

  for (gint64 c = 0; c < columns; c++)
    {
      const float *b = (const float *) p->b.data + column_offset (p, column + c);

      for (gint64 k = 0; k < pass->depth; k++)
        *to++ = b[row_offset (p, pass->start + k)];
    }
}

/* Takes the next rows in a number that has a kernel, copying them if their elements lie apart. */
static Strip
take_strip (const Pass *pass, gint64 row, gint64 left, float *scratch)
{
  const GraftMatrix *a = &pass->product->a;
  gint64 rows = count_tile_rows (left);
  const float *from = (const float *) a->data + row * a->row_step + pass->start * a->column_step;

  if (a->column_step == 1)
    return (Strip){ from, a->row_step, row, rows };
  for (gint64 k = 0; k < pass->depth; k++)
    for (gint64 r = 0; r < rows; r++)
      scratch[r * pass->depth + k] = from[r * a->row_step + k * a->column_step];
  return (Strip){ scratch, pass->depth, row, rows };
}

static void
run_pass (const Pass *pass, const GraftBlock *block, float *scratch)
{
  gint64 left_over = block->columns % LANES, end = block->row + block->rows;
  gboolean dots =
      left_over <= MAX_DOT_COLUMNS && pass->depth >= MIN_DOT_DEPTH && !pass->product->b_is_float16;
  gint64 dotted = dots ? left_over : 0, packed = block->columns - dotted;
  float *vectors = scratch + (packed + PANEL - 1) / PANEL * PANEL * pass->depth;
  float *strip_scratch = vectors + dotted * pass->depth;

  VARIANT (pack_panels) (pass, block->column, packed, scratch);
  pack_vectors (pass, block->column + packed, dotted, vectors);
  for (gint64 row = block->row; row < end;)
    {
      Strip strip = take_strip (pass, row, end - row, strip_scratch);

      multiply_strip (tiles, pass, strip, scratch, block->column, packed);
      if (dotted > 0)
        dot_strip (pass, &strip, vectors, block->column + packed, dotted);
      row += strip.rows;
    }
}

/* With very few rows, packing would cost more than the product. */

SPECIALIZED void
multiply_by_transposed (const GraftProduct *p, const GraftBlock *block, gboolean halves)
{
  const Pass pass = { p, 0, p->depth, TRUE, TRUE };
  const float *a = p->a.data;
  gint64 end = block->column + block->columns, step = p->b.column_step;

  for (gint64 c = block->column; c < end; c += ROWS)
    for (gint64 r = block->row; r < block->row + block->rows; r++)
      {
        gint64 count = MIN (ROWS, end - c);
        float sums[ROWS + LANES];

        dot_rows (p->b.data, halves, c * step, step, count, a + r * p->a.row_step, p->depth, sums, 1);
        finish_row (&pass, r, c, count, sums);
      }
}

/* Adds @count rows of the right matrix from row @k on, each times its factor, to @sums. */
SPECIALIZED void
add_rows (const GraftProduct *p, const GraftBlock *block, gint64 k, int count, float *restrict sums,
          gboolean halves)
{
  const float *a = (const float *) p->a.data + k;
  gconstpointer b = p->b.data;
  gint64 step = p->b.row_step, at = k * step + block->column, columns = block->columns;

  for (gint64 c = 0; c < columns; c += LANES)
    {
      Vec sum = vec_splat (0);

      for (int i = 0; i < count; i++)
        sum += a[i] * vec_load_reals (b, halves, at + i * step + c, columns - c);
      vec_store (sums + c, vec_load (sums + c) + sum);
    }
}

SPECIALIZED void
multiply_one_row (const GraftProduct *p, const GraftBlock *block, float *sums, gboolean halves)
{
  gint64 k = 0;

  memset (sums, 0, (block->columns + LANES) * sizeof (float));
  for (; k + 8 <= p->depth; k += 8)
    add_rows (p, block, k, 8, sums, halves);
  for (; k < p->depth; k++)
    add_rows (p, block, k, 1, sums, halves);
  finish_row (&(Pass){ p, 0, p->depth, TRUE, TRUE }, 0, block->column, block->columns, sums);
}

void
VARIANT (multiply) (const GraftProduct *product, const GraftBlock *block, float *scratch)
{
  gboolean halves = product->b_is_float16;

  if (graft_product_is_dots (product))
    halves ? multiply_by_transposed (product, block, TRUE) : multiply_by_transposed (product, block, FALSE);
  else if (graft_product_is_one_row (product))
    halves ? multiply_one_row (product, block, scratch, TRUE)
           : multiply_one_row (product, block, scratch, FALSE);
  else
    for (gint64 start = 0; start == 0 || start < product->depth; start += block->depth_step)
      {
        gint64 depth = MIN (block->depth_step, product->depth - start);

        run_pass (&(Pass){ product, start, depth, start == 0, start + depth == product->depth }, block,
                  scratch);
      }
}
