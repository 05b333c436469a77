/* Matrix products. A block of the right matrix is packed into panels that stay in the second-level
 * cache; the left one is read where it lies, a few rows at a time. So weights need no preparation on
 * either side. */
#include "ops/nn/simd/variant.h"
#include "ops/nn/simd/vector.h"

#define ROWS GRAFT_TILE_ROWS
#define PANEL (2 * LANES)

/* Up to so many columns left over after the panels are cheaper as dot products. */
#define MAX_DOT_COLUMNS (LANES - 2)
#define MIN_DOT_DEPTH 32

/* One pass over part of the depth. */
typedef struct
{
  const GraftProduct *product;
  gint64 start, depth;
  gboolean first, last;
} Pass;

/* Up to ROWS rows of the left matrix. */
typedef struct
{
  const float *a;
  gint64 step;
  gint64 row, rows;
} Strip;

/* Storing */

static inline void
finish_element (const Pass *pass, gint64 row, gint64 column, float sum)
{
  const GraftProduct *p = pass->product;
  const GraftEpilogue *epilogue = &p->epilogue;
  gint64 at = row * p->out_step + column;
  float *out = p->out, value = sum * (float) p->alpha;

  if (!pass->first || p->accumulates)
    value += out[at];
  if (pass->last)
    {
      if (p->row_bias != NULL)
        value += ((const float *) p->row_bias)[row];
      if (epilogue->column_bias != NULL)
        value += epilogue->column_bias[column];
      if (epilogue->addend != NULL)
        value += epilogue->addend[at];
      value = epilogue->low > value ? epilogue->low : value;
      value = epilogue->high < value ? epilogue->high : value;
    }
  out[at] = value;
}

SPECIALIZED void
add_tile (Vec sums[][2], int rows, const float *from, gint64 step)
{
  for (int r = 0; r < rows; r++)
    {
      sums[r][0] += vec_load (from + r * step);
      sums[r][1] += vec_load (from + r * step + LANES);
    }
}

SPECIALIZED void
store_tile (Vec sums[][2], int rows, float *to, gint64 step)
{
  for (int r = 0; r < rows; r++)
    {
      vec_store (to + r * step, sums[r][0]);
      vec_store (to + r * step + LANES, sums[r][1]);
    }
}

SPECIALIZED void
finish_tile (const Pass *pass, gint64 row, gint64 column, Vec sums[][2], int rows)
{
  const GraftProduct *p = pass->product;
  gint64 step = p->out_step, at = row * step + column;
  float *out = (float *) p->out + at;

  if (p->alpha != 1)
    for (int i = 0; i < 2 * rows; i++)
      sums[i / 2][i % 2] *= (float) p->alpha;
  if (!pass->first || p->accumulates)
    add_tile (sums, rows, out, step);
  if (pass->last)
    {
      Vec low = vec_splat (p->epilogue.low), high = vec_splat (p->epilogue.high);
      const float *row_bias = p->row_bias;

      if (row_bias != NULL)
        for (int i = 0; i < 2 * rows; i++)
          sums[i / 2][i % 2] += row_bias[row + i / 2];
      if (p->epilogue.column_bias != NULL)
        add_tile (sums, rows, p->epilogue.column_bias + column, 0);
      if (p->epilogue.addend != NULL)
        add_tile (sums, rows, p->epilogue.addend + at, step);
      for (int i = 0; i < 2 * rows; i++)
        sums[i / 2][i % 2] = vec_clamp (sums[i / 2][i % 2], low, high);
    }
  store_tile (sums, rows, out, step);
}

/* Multiplying */

/* With @reads_ahead, the rows are dense and those after them are fetched meanwhile: weights come from main
 * memory, in rows too short for the processor to see them coming. */
SPECIALIZED void
multiply_tile (const float *a, gint64 a_step, gint64 depth, const float *b, gint64 b_step, Vec sums[][2],
               int rows, gboolean reads_ahead)
{
  for (int r = 0; r < rows; r++)
    sums[r][0] = sums[r][1] = vec_splat (0);

#pragma GCC unroll 4
  for (gint64 k = 0; k < depth; k++, b += b_step)
    {
      Vec left = vec_load (b), right = vec_load (b + LANES);

      if (reads_ahead)
        __builtin_prefetch (a + (2 * depth + k) * ROWS, 0, 2);
      for (int r = 0; r < rows; r++)
        {
          Vec factor = vec_splat (a[r * a_step + k]);

          sums[r][0] += factor * left;
          sums[r][1] += factor * right;
        }
    }
}

static void
finish_narrow_tile (const Pass *pass, const Strip *strip, gint64 column, gint64 columns, const float *sums)
{
  for (gint64 r = 0; r < strip->rows; r++)
    for (gint64 c = 0; c < columns; c++)
      finish_element (pass, strip->row + r, column + c, sums[r * PANEL + c]);
}

SPECIALIZED void
multiply_strip_of (const Pass *pass, const Strip *strip, const float *panels, gint64 column, gint64 columns,
                   int rows)
{
  for (gint64 c = 0; c < columns; c += PANEL)
    {
      Vec sums[ROWS][2];
      float spilled[ROWS * PANEL];

      if (c == 0 && rows == ROWS && strip->step == pass->depth)
        multiply_tile (strip->a, strip->step, pass->depth, panels, PANEL, sums, rows, TRUE);
      else
        multiply_tile (strip->a, strip->step, pass->depth, panels + c * pass->depth, PANEL, sums, rows,
                       FALSE);
      if (c + PANEL <= columns)
        finish_tile (pass, strip->row, column + c, sums, rows);
      else
        {
          store_tile (sums, rows, spilled, PANEL);
          finish_narrow_tile (pass, strip, column + c, columns - c, spilled);
        }
    }
}

static void
multiply_strip (const Pass *pass, const Strip *strip, const float *panels, gint64 column, gint64 columns)
{
  if (strip->rows == ROWS)
    multiply_strip_of (pass, strip, panels, column, columns, ROWS);
  else if (strip->rows == 4)
    multiply_strip_of (pass, strip, panels, column, columns, 4);
  else if (strip->rows == 2)
    multiply_strip_of (pass, strip, panels, column, columns, 2);
  else
    multiply_strip_of (pass, strip, panels, column, columns, 1);
}

/* The dot product of @vector with each of @count rows, at most ROWS. */
static inline void
dot_rows (const float *rows, gint64 step, gint64 count, const float *vector, gint64 depth, float *results)
{
  const float *row[ROWS];
  Vec sums[ROWS];
  gint64 k = 0;

  for (int r = 0; r < ROWS; r++)
    {
      row[r] = rows + MIN (r, count - 1) * step;
      sums[r] = vec_splat (0);
    }
  for (; k + LANES <= depth; k += LANES)
    for (int r = 0; r < ROWS; r++)
      sums[r] += vec_load (row[r] + k) * vec_load (vector + k);
  for (int r = 0; r < ROWS; r++)
    results[r] = vec_sum (sums[r]);
  for (; k < depth; k++)
    for (int r = 0; r < ROWS; r++)
      results[r] += row[r][k] * vector[k];
}

static void
dot_strip (const Pass *pass, const Strip *strip, const float *vectors, gint64 column, gint64 columns)
{
  for (gint64 c = 0; c < columns; c++)
    {
      float sums[ROWS];

      dot_rows (strip->a, strip->step, strip->rows, vectors + c * pass->depth, pass->depth, sums);
      for (gint64 r = 0; r < strip->rows; r++)
        finish_element (pass, strip->row + r, column + c, sums[r]);
    }
}

/* Packing */

static inline gint64
row_offset (const GraftProduct *p, gint64 row)
{
  return p->b_rows != NULL ? p->b_rows[row] : row * p->b.row_step;
}

static inline gint64
column_offset (const GraftProduct *p, gint64 column)
{
  return p->b_columns != NULL ? p->b_columns[column] : column * p->b.column_step;
}

/* Packs half a panel. Lanes past @columns repeat the last column. */
static void
pack_lanes (const Pass *pass, gint64 column, gint64 columns, float *to)
{
  const GraftProduct *p = pass->product;
  const float *b = p->b.data;
  gint64 at[LANES], step, k = pass->start, end = k + pass->depth;

  for (int i = 0; i < LANES; i++)
    at[i] = column_offset (p, column + MIN (i, columns - 1));
  step = at[1] - at[0];
  for (int i = 2; i < LANES; i++)
    if (at[i] - at[i - 1] != step)
      step = 0;

  if (step == 1)
    for (; k < end; k++, to += PANEL)
      vec_store (to, vec_load (b + row_offset (p, k) + at[0]));
  else if (step == 2 && p->b_rows != NULL)
    for (; k < end; k++, to += PANEL)
      vec_store (to, vec_load_evens (b + p->b_rows[k] + at[0]));
  else if (p->b_rows == NULL && p->b.row_step == 1)
    for (; k + 4 <= end; k += 4, to += 4 * PANEL)
      {
        Vec block[4];

        for (int i = 0; i < 4; i++)
          block[i] = vec_load_quads (b + k, at + i);
        vec_transpose_quads (block);
        for (int i = 0; i < 4; i++)
          vec_store (to + i * PANEL, block[i]);
      }
  for (; k < end; k++, to += PANEL)
    vec_store (to, vec_gather (b + row_offset (p, k), at));
}

/* Reads several rows side by side, each in order, which is what the processor's prefetcher follows. */
static void
pack_dense (const Pass *pass, gint64 column, gint64 columns, float *panels)
{
  const GraftProduct *p = pass->product;
  gint64 step = p->b.row_step, depth = pass->depth;
  const float *b = (const float *) p->b.data + pass->start * step + column;

  for (gint64 first = 0; first < depth; first += 8)
    for (gint64 c = 0; c < columns; c += PANEL)
      for (gint64 k = first; k < MIN (first + 8, depth); k++)
        {
          float *to = panels + c * depth + k * PANEL;

          __builtin_prefetch (b + MIN (k + 8, depth - 1) * step + c, 0, 2);
          vec_store (to, vec_load (b + k * step + c));
          vec_store (to + LANES, vec_load (b + k * step + c + LANES));
        }
}

static void
pack_panels (const Pass *pass, gint64 column, gint64 columns, float *panels)
{
  const GraftProduct *p = pass->product;
  gint64 c = 0;

  if (p->b_rows == NULL && p->b.column_step == 1)
    {
      c = columns / PANEL * PANEL;
      pack_dense (pass, column, c, panels);
    }
  for (; c < columns; c += PANEL)
    {
      gint64 second = MIN (c + LANES, columns - 1);

      pack_lanes (pass, column + c, columns - c, panels + c * pass->depth);
      pack_lanes (pass, column + second, columns - second, panels + c * pass->depth + LANES);
    }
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
  gint64 rows = left == 8 ? 4 : MIN (left == 1 ? 1 : left / 2 * 2, ROWS);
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
  gint64 left_over = block->columns % PANEL, end = block->row + block->rows;
  gint64 dotted = left_over <= MAX_DOT_COLUMNS && pass->depth >= MIN_DOT_DEPTH ? left_over : 0;
  gint64 packed = block->columns - dotted;
  float *vectors = scratch + packed * pass->depth;
  float *strip_scratch = scratch + (block->columns + PANEL) * pass->depth;

  pack_panels (pass, block->column, packed, scratch);
  pack_vectors (pass, block->column + packed, dotted, vectors);
  for (gint64 row = block->row; row < end;)
    {
      Strip strip = take_strip (pass, row, end - row, strip_scratch);

      multiply_strip (pass, &strip, scratch, block->column, packed);
      dot_strip (pass, &strip, vectors, block->column + packed, dotted);
      row += strip.rows;
    }
}

/* With very few rows, packing would cost more than the product. */

static void
multiply_by_transposed (const GraftProduct *p, const GraftBlock *block)
{
  const Pass pass = { p, 0, p->depth, TRUE, TRUE };
  const float *a = p->a.data, *b = p->b.data;
  gint64 end = block->column + block->columns;

  for (gint64 c = block->column; c < end; c += ROWS)
    for (gint64 r = block->row; r < block->row + block->rows; r++)
      {
        gint64 count = MIN (ROWS, end - c);
        float sums[ROWS];

        dot_rows (b + c * p->b.column_step, p->b.column_step, count, a + r * p->a.row_step, p->depth, sums);
        for (gint64 i = 0; i < count; i++)
          finish_element (&pass, r, c + i, sums[i]);
      }
}

static void
multiply_one_row (const GraftProduct *p, const GraftBlock *block, float *restrict sums)
{
  const Pass pass = { p, 0, p->depth, TRUE, TRUE };
  const float *a = p->a.data, *b = (const float *) p->b.data + block->column;
  gint64 step = p->b.row_step, k = 0;

  memset (sums, 0, block->columns * sizeof (float));
  for (; k + 4 <= p->depth; k += 4, b += 4 * step)
    for (gint64 c = 0; c < block->columns; c++)
      sums[c] +=
          a[k] * b[c] + a[k + 1] * b[step + c] + a[k + 2] * b[2 * step + c] + a[k + 3] * b[3 * step + c];
  for (; k < p->depth; k++, b += step)
    for (gint64 c = 0; c < block->columns; c++)
      sums[c] += a[k] * b[c];
  for (gint64 c = 0; c < block->columns; c++)
    finish_element (&pass, 0, block->column + c, sums[c]);
}

void
VARIANT (multiply) (const GraftProduct *product, const GraftBlock *block, float *scratch)
{
  gboolean in_place = product->b_rows == NULL && product->a.column_step == 1;

  if (in_place && product->rows <= 4 && product->b.row_step == 1 && product->depth >= MIN_DOT_DEPTH)
    multiply_by_transposed (product, block);
  else if (in_place && product->rows == 1 && product->b.column_step == 1)
    multiply_one_row (product, block, scratch);
  else
    for (gint64 start = 0; start == 0 || start < product->depth; start += block->depth_step)
      {
        gint64 depth = MIN (block->depth_step, product->depth - start);

        run_pass (&(Pass){ product, start, depth, start == 0, start + depth == product->depth }, block,
                  scratch);
      }
}

void
VARIANT (multiply_panel) (const float *a, gint64 rows, gint64 depth, const float *panel, float *out)
{
  for (gint64 row = 0; row < rows; row += ROWS)
    for (gint64 c = 0; c < GRAFT_PANEL_COLUMNS; c += PANEL)
      {
        Vec sums[ROWS][2];

        multiply_tile (a + row * depth, depth, depth, panel + c, GRAFT_PANEL_COLUMNS, sums, ROWS, TRUE);
        store_tile (sums, ROWS, out + row * GRAFT_PANEL_COLUMNS + c, GRAFT_PANEL_COLUMNS);
      }
}
