/* The right matrix of a product, packed into panels of PANEL columns that are read from top to bottom. */
#pragma once

#include "ops/nn/simd/narrow.h"
#include "ops/nn/simd/variant.h"

/* One pass over part of the depth. */
typedef struct
{
  const GraftProduct *product;
  gint64 start, depth;
  gboolean first, last;
} Pass;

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

/** How many of @left rows to take next, so that there is a kernel for them. */
static inline gint64
count_tile_rows (gint64 left)
{
  return left >= TILE_ROWS ? TILE_ROWS : left >= 4 ? 4 : MIN (left, 2);
}

/* Up to TILE_ROWS rows of the left matrix. */
typedef struct
{
  const float *a;
  gint64 step;
  gint64 row, rows;
} Strip;

/* A strip times one panel. */
typedef struct
{
  const Pass *pass;
  Strip strip;
  const float *panel;
  gint64 column, columns;
  gboolean is_first; /* of the strip's tiles */
} TileJob;

typedef void (*TileFunc) (const TileJob *job);

/* Makes a table of the SPECIALIZED @function for each number of rows and vectors. As separate functions they
 * keep their pointers in registers. */
#define DEFINE_TILES(table, function)                                                                        \
  DEFINE_TILE_WIDTHS (function, TILE_ROWS, all)                                                              \
  DEFINE_TILE_WIDTHS (function, 4, four)                                                                     \
  DEFINE_TILE_WIDTHS (function, 2, two)                                                                      \
  DEFINE_TILE_WIDTHS (function, 1, one)                                                                      \
  static const TileFunc table[][3] = {                                                                       \
    { one_1, one_2, one_3 }, { two_1, two_2, two_3 }, { four_1, four_2, four_3 }, { all_1, all_2, all_3 }    \
  }
#define DEFINE_TILE_WIDTHS(function, rows, name)                                                             \
  DEFINE_TILE (function, rows, name, 1)                                                                      \
  DEFINE_TILE (function, rows, name, 2) DEFINE_TILE (function, rows, name, 3)
#define DEFINE_TILE(function, rows, name, vectors)                                                           \
  static void name##_##vectors (const TileJob *job) { function (job, rows, MIN (vectors, TILE_VECTORS)); }

static inline void
multiply_strip (const TileFunc table[][3], const Pass *pass, Strip strip, const float *panels, gint64 column,
                gint64 columns)
{
  const TileFunc *widths = table[MIN (strip.rows / 2, 3)];
  TileJob job = { pass, strip, panels, column, .is_first = TRUE };

  for (; columns > 0; columns -= PANEL, job.column += PANEL, job.panel += PANEL * pass->depth)
    {
      job.columns = MIN (columns, PANEL);
      widths[(job.columns - 1) / LANES](&job);
      job.is_first = FALSE;
    }
}

/** The last panel is filled to a whole vector. */
void VARIANT (pack_panels) (const Pass *pass, gint64 column, gint64 columns, float *panels);
