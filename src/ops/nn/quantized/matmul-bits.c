/* MatMulNBits: a product with weights of a few bits each, scaled in blocks. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/codes.h"
#include "ops/nn/quantized/expanding.h"
#include "ops/nn/simd/kernels.h"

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
  Weights w;

  return read_layout (ctx, &w)
         && graft_packed_product_rule (ctx, graft_dim_int (w.depth), graft_dim_int (w.columns))
         && expect_per_column (ctx, CODES, &w, w.code_bytes) && expect_per_column (ctx, SCALES, &w, w.blocks)
         && expect_per_column (ctx, BIAS, &w, 1)
         && (zero_dtype == GRAFT_DTYPE_UNKNOWN
             || expect_per_column (ctx, ZERO_POINTS, &w,
                                   zero_dtype == GRAFT_DTYPE_UINT8 ? w.zero_bytes : w.blocks));
}

static float
zero_point (const Weights *w, gint64 column, gint64 block)
{
  if (w->packed_zeros != NULL)
    return (float) graft_code_at (w->packed_zeros + column * w->zero_bytes, block, w->bits);
  return w->zeros != NULL ? w->zeros[column * w->blocks + block] : (float) (1 << (w->bits - 1));
}

static void
expand_column (gconstpointer data, gint64 column, float *weights)
{
  const Weights *w = data;
  const guint8 *codes = w->codes + column * w->code_bytes;
  gint64 run = w->block_indices != NULL ? 1 : w->block_size;

  for (gint64 first = 0; first < w->depth; first += run)
    {
      gint64 block = w->block_indices != NULL ? w->block_indices[first] : first / run;
      float zero = zero_point (w, column, block), scale = w->scales[column * w->blocks + block];

      for (gint64 k = first; k < MIN (first + run, w->depth); k++)
        weights[k] = ((float) graft_code_at (codes, k, w->bits) - zero) * scale;
    }
}

static gboolean
read_weights (GraftWorkspace *work, Weights *w)
{
  GraftOpContext *ctx = work->ctx;

  if (!read_layout (ctx, w) || !graft_require_default (ctx, "weight_prepacked", 0))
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

/* The usual layout has kernels of its own. */

static gboolean
has_nibble_layout (const Weights *w)
{
  return w->bits == 4 && w->block_size % GRAFT_NIBBLE_RUN == 0 && w->depth % w->block_size == 0
         && w->zeros == NULL && w->block_indices == NULL;
}

static GraftNibbles
get_nibbles (const Weights *w, gint64 column)
{
  return (GraftNibbles){ w->blocks, w->block_size, w->codes + column * w->code_bytes,
                         w->packed_zeros != NULL ? w->packed_zeros + column * w->zero_bytes : NULL,
                         w->scales + column * w->blocks };
}

static void
expand_nibbles (gconstpointer data, gint64 column, float *weights)
{
  GraftNibbles nibbles = get_nibbles (data, column);

  graft_kernels_get ()->expand_nibbles (&nibbles, weights);
}

static float
dot_nibbles (gconstpointer data, gint64 column, const float *inputs)
{
  GraftNibbles nibbles = get_nibbles (data, column);

  return graft_kernels_get ()->dot_nibbles (&nibbles, inputs);
}

static gboolean
multiply_nibbles (GraftWorkspace *work, const Weights *w, const float *bias)
{
  gint64 count = graft_op_tensor (work->ctx, INPUT)->count;
  const float *in = graft_workspace_input (work, INPUT, GRAFT_DTYPE_FLOAT32);
  float *sorted = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, 1, count);
  float *out = graft_workspace_output (work, 0, GRAFT_DTYPE_FLOAT32);

  if (out == NULL)
    return FALSE;
  for (gint64 run = 0; run < count; run += GRAFT_NIBBLE_RUN)
    for (int i = 0; i < GRAFT_NIBBLE_RUN / 2; i++)
      {
        sorted[run + i] = in[run + 2 * i];
        sorted[run + GRAFT_NIBBLE_RUN / 2 + i] = in[run + 2 * i + 1];
      }
  return graft_multiply_packed (
             work, sorted, count / w->depth,
             &(GraftPackedMatrix){ w->depth, w->columns, expand_nibbles, w, bias, dot_nibbles }, out)
         && graft_workspace_finish (work);
}

static gboolean
matmul_bits_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const float *bias = graft_workspace_input (&work, BIAS, GRAFT_DTYPE_FLOAT32);
  Weights w;

  if (!read_weights (&work, &w))
    return FALSE;
  if (has_nibble_layout (&w))
    return multiply_nibbles (&work, &w, bias);
  return graft_packed_product_run (&work,
                                   &(GraftPackedMatrix){ w.depth, w.columns, expand_column, &w, bias });
}

static const GraftOp ops[] = {
  { "MatMulNBits", matmul_bits_rule, matmul_bits_kernel, .axes = GRAFT_AXES_BUT_LAST,
    .cost = &graft_product_cost, .count_packed = graft_count_stated_weights,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT },
                  { GRAFT_INPUT_INDEX, .table = 1, .axis = 1 }, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_matmul_bits_family, GRAFT_MICROSOFT_DOMAIN, ops);
