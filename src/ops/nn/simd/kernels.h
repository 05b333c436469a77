/* The inner loops. Their source is compiled once for each instruction set, and one set is
 * chosen at run time. They know nothing of nodes, threads or errors. */
#pragma once

#include <glib.h>

/* What is left to do to each element of a result, in this order. */
typedef struct
{
  const float *column_bias; /* nullable: added along the last axis */
  const float *addend;      /* nullable: laid out as the result is */
  float low, high;
} GraftEpilogue;

#define GRAFT_NO_EPILOGUE ((GraftEpilogue){ NULL, NULL, -__builtin_inff (), __builtin_inff () })

/* Matrix products */

typedef struct
{
  gconstpointer data;
  gint64 row_step, column_step; /* in elements */
} GraftMatrix;

/* A rounded result has @zero added, and is held between @low and @high. */
typedef struct
{
  float zero, low, high;
} GraftCodeRange;

/* For a product of 8-bit codes. Its matrices hold words, from pack_codes, and its depth counts words. The
 * result and the row bias are 32-bit integers that wrap; alpha and the epilogue are not used. */
typedef struct
{
  gboolean are_used;
  const guint32 *left_zeros;  /* nullable: one for each row */
  const guint32 *right_zeros; /* nullable: one for each column */
  const guint32 *left_sums;   /* with @right_zeros: of each row's codes less their zero point */

  /* Above 0, the right matrix is so many dense rows of bytes, which are packed with @byte_flip. */
  gint64 byte_rows;
  guint8 byte_flip;

  /* Nullable: gets round (sum * factor + offset), with one of each for a row. The result then holds scratch.
   */
  guint8 *requantized;
  const float *factors, *offsets;
  GraftCodeRange range;
} GraftCodeTerms;

/* out = alpha * a * b + row_bias, then the epilogue. */
typedef struct
{
  gint64 rows, depth, columns;
  GraftMatrix a, b;

  /* Nullable: in place of its steps, b[k][n] is b.data[b_rows[k] + b_columns[n]], which is how a
   * convolution reads its image. A vector may be read past any such element. */
  const gint64 *b_rows, *b_columns;

  gpointer out;
  gint64 out_step;
  gboolean accumulates; /* adds to what @out holds */
  double alpha;
  gconstpointer row_bias; /* nullable */
  GraftEpilogue epilogue;

  gboolean b_is_float16; /* only where its rows are dense, or graft_product_is_dots() */
  GraftCodeTerms codes;
} GraftProduct;

/* The part of a product that one call computes. */
typedef struct
{
  gint64 row, rows;
  gint64 column, columns;
  gint64 depth_step; /* so much of the depth is packed at a time */
} GraftBlock;

/** Whether the columns of the right matrix are read where they lie, for a few rows. */
static inline gboolean
graft_product_is_dots (const GraftProduct *p)
{
  return p->b_rows == NULL && p->a.column_step == 1 && p->rows <= 4 && p->b.row_step == 1 && p->depth >= 32;
}

/** Whether its rows are, for a single row. */
static inline gboolean
graft_product_is_one_row (const GraftProduct *p)
{
  return p->b_rows == NULL && p->a.column_step == 1 && p->rows == 1 && p->b.column_step == 1
         && !p->codes.are_used;
}

/* Floats that a kernel may touch past the end of its scratch or a padded image. */
#define GRAFT_VECTOR_SLACK 64

/* The numbers ((byte ^ flip) - zero) * scale. */
typedef struct
{
  const guint8 *bytes;
  guint8 flip;
  float zero, scale;
} GraftScaledCodes;

/* A column of 4-bit weights. Kernels take the depth in runs, each with its even places before its odd ones.
 */

#define GRAFT_NIBBLE_RUN 32

typedef struct
{
  gint64 blocks, block_size; /* a block is whole runs */
  const guint8 *codes;
  const guint8 *zeros; /* 4 bits for each block, or %NULL for 8 */
  const float *scales;
} GraftNibbles;

/* Windows over one plane */

/* Scratch holds the padded plane with the columns of each row sorted by their remainder modulo the
 * stride, so that every tap reads consecutive floats. */
typedef struct
{
  gint64 height, width, out_height, out_width;
  gint64 top, left; /* padding */
  gint64 row_stride, column_stride;
  gint64 phase_width; /* a scratch row is @column_stride runs of so many floats */
  gint64 n_taps;
  const gint64 *taps; /* offsets in scratch */
} GraftPlaneWindow;

/* Winograd's F(4x4, 3x3) */

#define GRAFT_WINOGRAD_POINTS 36
#define GRAFT_WINOGRAD_TILES 16 /* in a panel */
#define GRAFT_WINOGRAD_GROUP 24 /* filters that are multiplied together */
#define GRAFT_WINOGRAD_PANEL_SIZE(channels) (GRAFT_WINOGRAD_POINTS * ((channels) + 1) * GRAFT_WINOGRAD_TILES)

typedef struct
{
  gint64 channels, filters;
  gint64 out_height, out_width;
  gint64 tiles_across, tiles;
  gint64 padded_width, padded_size; /* of a plane of @image, which covers whole tiles */
  const float *image;
  const float *bias; /* nullable */
  float *out;
  GraftEpilogue epilogue;
} GraftWinograd;

typedef struct
{
  gint64 tile_rows, panel_columns; /* blocks are best split at multiples of these */
  gint64 block_floats;             /* so much of the right matrix stays in the second-level cache */

  /* @scratch: depth_step * (columns + 2 * panel_columns) floats */
  void (*multiply) (const GraftProduct *product, const GraftBlock *block, float *scratch);

  /* Codes on the right are unsigned, and those on the left are as @left_is_signed says. */
  gint64 word_codes;
  gboolean left_is_signed;
  /* Joins each @word_codes planes of @size bytes, XORed with @flip, into one of words. Missing planes are 0.
   */
  void (*pack_codes) (const guint8 *bytes, gint64 planes, gint64 size, guint8 flip, guint32 *words);
  guint32 (*sum_codes) (const guint32 *left_words, gint64 count);
  /* @scratch: (depth_step + 1) * (columns + panel_columns) floats */
  void (*multiply_codes) (const GraftProduct *product, const GraftBlock *block, float *scratch);
  /* round (sum * factor + offset) */
  void (*requantize) (const gint32 *sums, gint64 count, const float *factors, const float *offsets,
                      gboolean one_each, GraftCodeRange range, guint8 *out);
  /* round ((a + b) / scale) */
  void (*add_codes) (GraftScaledCodes a, GraftScaledCodes b, gint64 count, float scale, GraftCodeRange range,
                     guint8 *out);

  float (*dot_nibbles) (const GraftNibbles *column, const float *inputs);
  void (*expand_nibbles) (const GraftNibbles *column, float *weights);

  /* @scratch must hold the padding already. */
  void (*load_plane) (const GraftPlaneWindow *window, const float *plane, float *scratch);
  void (*convolve_plane) (const GraftPlaneWindow *window, const float *scratch, const float *weights,
                          float bias, const GraftEpilogue *epilogue, float *out);
  void (*max_pool_plane) (const GraftPlaneWindow *window, const float *scratch, float *out);

  /* Transforms one group of the filters in @weights. */
  void (*winograd_weights) (const GraftWinograd *conv, const float *weights, gint64 group,
                            float *transformed);
  /* Transforms channels @first to @end - 1 of the GRAFT_WINOGRAD_TILES tiles from @tile on. */
  void (*winograd_input) (const GraftWinograd *conv, gint64 tile, gint64 first, gint64 end, float *panel);
  /* @weights: the group's, transformed. @scratch: a panel of one group's worth of channels.
   * Returns: %FALSE if a result is not finite */
  gboolean (*winograd_output) (const GraftWinograd *conv, gint64 tile, gint64 group, const float *weights,
                               const float *panel, float *scratch);

  /* Rows; @out may be @in. */
  void (*softmax) (const float *in, gint64 count, gboolean logarithm, float *out);
  double (*sum) (const float *in, gint64 count);
  double (*sum_squares) (const float *in, gint64 count, float centre);
  /* (in - centre) * factor + offset */
  void (*rescale) (const float *in, gint64 count, float centre, float factor, float offset, float *out);
  /* (in - centre) * factor * scale[i] + bias[i], where @bias is nullable */
  void (*rescale_each) (const float *in, gint64 count, float centre, float factor, const float *scale,
                        const float *bias, float *out);
} GraftKernels;

/** Those of graft_instruction_set_get(). */
const GraftKernels *graft_kernels_get (void);
