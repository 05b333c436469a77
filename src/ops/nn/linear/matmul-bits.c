/* MatMulNBits: a product with weights of a few bits each, scaled in blocks. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/product.h"

/* The weights that are expanded to float32 at one time. */
#define CHUNK_FLOATS (1 << 19)

enum
{
  INPUT,
  CODES,
  SCALES,
  ZERO_POINTS,
  BLOCK_INDICES,
  BIAS,
};

typedef struct
{
  gint64 depth, columns, bits, block_size, blocks;
  gint64 code_bytes, zero_bytes; /* in a column */

  const guint8 *codes, *packed_zeros;
  const float *scales, *zeros;
  const gint32 *block_indices;
  gint64 first_column;
  float *expanded;
} Weights;

static gboolean
read_layout (GraftOpContext *ctx, Weights *w)
{
  *w = (Weights){ 0 };
  if (!graft_read_setting (ctx, "K", 0, 1, &w->depth) || !graft_read_setting (ctx, "N", 0, 1, &w->columns)
      || !graft_read_setting (ctx, "bits", 4, 1, &w->bits)
      || !graft_read_setting (ctx, "block_size", 0, 8, &w->block_size))
    return FALSE;
  if ((w->bits != 2 && w->bits != 4 && w->bits != 8) || w->block_size % 8 != 0)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                          _ ("Graft reads weights of 2, 4 or 8 bits, in blocks of a multiple of 8"));
  w->blocks = graft_ceil_div (w->depth, w->block_size);
  w->code_bytes = w->blocks * w->block_size * w->bits / 8;
  w->zero_bytes = graft_ceil_div (w->blocks * w->bits, 8);
  return TRUE;
}

static gboolean
expect_per_column (GraftOpContext *ctx, guint index, const Weights *w, gint64 count)
{
  return graft_expect_count (ctx, index, graft_dim_int (w->columns * count));
}

static gboolean
matmul_bits_rule (GraftOpContext *ctx)
{
  GraftDType zero_dtype = graft_op_input_dtype (ctx, ZERO_POINTS);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, INPUT, dims), last = MAX (rank - 1, 0);
  Weights w;

  if (!read_layout (ctx, &w) || !graft_op_require_rank (ctx, INPUT, 1, GRAFT_MAX_RANK))
    return FALSE;
  dims[last] = graft_dim_int (w.depth);
  if (!graft_expect_shape (ctx, INPUT, rank, dims) || !expect_per_column (ctx, CODES, &w, w.code_bytes)
      || !expect_per_column (ctx, SCALES, &w, w.blocks) || !expect_per_column (ctx, BIAS, &w, 1)
      || (zero_dtype != GRAFT_DTYPE_UNKNOWN
          && !expect_per_column (ctx, ZERO_POINTS, &w,
                                 zero_dtype == GRAFT_DTYPE_UINT8 ? w.zero_bytes : w.blocks)))
    return FALSE;
  dims[last] = graft_dim_int (w.columns);
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, INPUT), rank, dims);
}

static inline float
unpack (const guint8 *bytes, gint64 index, gint64 bits)
{
  return (float) (bytes[index * bits >> 3] >> (index * bits & 7) & ((1 << bits) - 1));
}

static float
zero_point (const Weights *w, gint64 column, gint64 block)
{
  if (w->packed_zeros != NULL)
    return unpack (w->packed_zeros + column * w->zero_bytes, block, w->bits);
  return w->zeros != NULL ? w->zeros[column * w->blocks + block] : (float) (1 << (w->bits - 1));
}

static void
expand_columns (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Weights *w = data;
  gint64 run = w->block_indices != NULL ? 1 : w->block_size;

  for (gint64 i = start, column = w->first_column + start; i < end; i++, column++)
    for (gint64 first = 0; first < w->depth; first += run)
      {
        gint64 block = w->block_indices != NULL ? w->block_indices[first] : first / run;
        float zero = zero_point (w, column, block), scale = w->scales[column * w->blocks + block];

        for (gint64 k = first; k < MIN (first + run, w->depth); k++)
          w->expanded[i * w->depth + k] =
              (unpack (w->codes + column * w->code_bytes, k, w->bits) - zero) * scale;
      }
}

static gboolean
read_weights (GraftWorkspace *work, Weights *w)
{
  GraftOpContext *ctx = work->ctx;

  if (!read_layout (ctx, w))
    return FALSE;
  if (graft_op_input_dtype (ctx, CODES) != GRAFT_DTYPE_UINT8)
    return graft_op_fail_input (ctx, CODES, GRAFT_ERROR_UNSUPPORTED,
                                _ ("Graft reads packed weights only as uint8"));
  w->codes = graft_workspace_input (work, CODES, GRAFT_DTYPE_UINT8);
  w->scales = graft_workspace_input (work, SCALES, GRAFT_DTYPE_FLOAT32);
  if (graft_op_input_dtype (ctx, ZERO_POINTS) == GRAFT_DTYPE_UINT8)
    w->packed_zeros = graft_workspace_input (work, ZERO_POINTS, GRAFT_DTYPE_UINT8);
  else
    w->zeros = graft_workspace_input (work, ZERO_POINTS, GRAFT_DTYPE_FLOAT32);
  w->block_indices = graft_workspace_input (work, BLOCK_INDICES, GRAFT_DTYPE_INT32);
  for (gint64 k = 0; w->block_indices != NULL && k < w->depth; k++)
    if (k >= graft_op_tensor (ctx, BLOCK_INDICES)->count || w->block_indices[k] < 0
        || w->block_indices[k] >= w->blocks)
      return graft_op_fail_input (ctx, BLOCK_INDICES, GRAFT_ERROR_RUNTIME,
                                  _ ("g_idx names no block for row %lld"), (long long) k);
  return !graft_workspace_failed (work);
}

static gboolean
matmul_bits_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const float *in = graft_workspace_input (&work, INPUT, GRAFT_DTYPE_FLOAT32);
  const float *bias = graft_workspace_input (&work, BIAS, GRAFT_DTYPE_FLOAT32);
  float *out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  gint64 chunk;
  Weights w;

  if (out == NULL || !read_weights (&work, &w))
    return FALSE;
  chunk = MIN (graft_ceil_div (CHUNK_FLOATS / GRAFT_PANEL_COLUMNS, w.depth) * GRAFT_PANEL_COLUMNS, w.columns);
  w.expanded = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT32, chunk, w.depth);
  for (; w.first_column < w.columns; w.first_column += chunk)
    {
      GraftProduct product = graft_product (
          graft_op_tensor (ctx, INPUT)->count / w.depth, w.depth, MIN (chunk, w.columns - w.first_column),
          (GraftMatrix){ in, w.depth, 1 }, (GraftMatrix){ w.expanded, 1, w.depth }, out + w.first_column);

      product.out_step = w.columns;
      product.epilogue.column_bias = graft_element_at (GRAFT_DTYPE_FLOAT32, bias, w.first_column);
      if (!graft_workspace_for (&work, product.columns, 2.0 * w.depth, expand_columns, &w)
          || !graft_multiply (&work, GRAFT_DTYPE_FLOAT32, &product))
        return FALSE;
    }
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "MatMulNBits", matmul_bits_rule, matmul_bits_kernel, .axes = GRAFT_AXES_BUT_LAST,
    .cost = &graft_product_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT },
                  { GRAFT_INPUT_INDEX, .table = 1, .axis = 1 }, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_matmul_bits_family, GRAFT_MICROSOFT_DOMAIN, ops);
