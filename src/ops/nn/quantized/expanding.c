#include "ops/nn/quantized/expanding.h"

#include "ops/nn/expect.h"
#include "ops/nn/product.h"

/* The weights that are expanded at one time. */
#define CHUNK_FLOATS (1 << 19)

/* Up to so many rows, reading the packed weights once for each is cheaper than expanding them. */
#define MAX_DOT_ROWS 8

typedef struct
{
  const GraftPackedMatrix *matrix;
  const float *in;
  gint64 rows;
  float *out;
} Dots;

static void
dot_columns (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Dots *dots = data;
  const GraftPackedMatrix *matrix = dots->matrix;

  for (gint64 column = start; column < end; column++)
    for (gint64 row = 0; row < dots->rows; row++)
      dots->out[row * matrix->columns + column] =
          matrix->dot (matrix->data, column, dots->in + row * matrix->depth)
          + (matrix->bias != NULL ? matrix->bias[column] : 0);
}

typedef struct
{
  const GraftPackedMatrix *matrix;
  gint64 first_column;
  float *weights;
} Chunk;

static void
expand_columns (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Chunk *chunk = data;

  for (gint64 i = start; i < end; i++)
    chunk->matrix->expand (chunk->matrix->data, chunk->first_column + i,
                           chunk->weights + i * chunk->matrix->depth);
}

gboolean
graft_multiply_packed (GraftWorkspace *work, const float *in, gint64 rows, const GraftPackedMatrix *matrix,
                       float *out)
{
  g_auto (GraftWorkspace) scratch = { work->ctx };
  gint64 depth = matrix->depth, columns = matrix->columns;
  gint64 panel = graft_kernels_get ()->panel_columns;
  gint64 step = MIN (graft_ceil_div (CHUNK_FLOATS / panel, MAX (depth, 1)) * panel, columns);
  Chunk chunk = { matrix };

  if (matrix->dot != NULL && rows <= MAX_DOT_ROWS)
    return graft_workspace_for (work, columns, (double) rows * depth / 4, dot_columns,
                                &(Dots){ matrix, in, rows, out });
  chunk.weights = graft_workspace_alloc (&scratch, GRAFT_DTYPE_FLOAT32, step, depth);
  for (; chunk.first_column < columns && !graft_workspace_failed (work); chunk.first_column += step)
    {
      g_auto (GraftWorkspace) panels = { work->ctx };
      GraftProduct product =
          graft_product (rows, depth, MIN (step, columns - chunk.first_column), (GraftMatrix){ in, depth, 1 },
                         (GraftMatrix){ chunk.weights, 1, depth }, out + chunk.first_column);

      product.out_step = columns;
      product.epilogue.column_bias = graft_element_at (GRAFT_DTYPE_FLOAT32, matrix->bias, chunk.first_column);
      graft_workspace_for (work, product.columns, 2.0 * depth, expand_columns, &chunk);
      graft_multiply (&panels, GRAFT_DTYPE_FLOAT32, &product);
    }
  return !graft_workspace_failed (work);
}

gboolean
graft_packed_product_rule (GraftOpContext *ctx, GraftDim depth, GraftDim columns)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims), last = MAX (rank - 1, 0);

  dims[last] = depth;
  if (!graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK) || !graft_expect_shape (ctx, 0, rank, dims))
    return FALSE;
  dims[last] = columns;
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

gboolean
graft_packed_product_run (GraftWorkspace *work, const GraftPackedMatrix *matrix)
{
  const float *in = graft_workspace_input (work, 0, GRAFT_DTYPE_FLOAT32);
  float *out = graft_workspace_output (work, 0, GRAFT_DTYPE_FLOAT32);

  return out != NULL
         && graft_multiply_packed (work, in, graft_op_tensor (work->ctx, 0)->count / matrix->depth, matrix,
                                   out)
         && graft_workspace_finish (work);
}
