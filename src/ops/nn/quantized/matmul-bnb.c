/* MatMulBnb4: a product with the 4-bit weights of bitsandbytes, where each code names one of 16 levels. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/expanding.h"

enum
{
  CODES = 1,
  SCALES,
};

/* By quant_type: FP4, and NF4, whose levels are quantiles of the normal distribution. */
static const float levels[2][16] = {
  { 0, 1 / 192.0F, 2 / 3.0F, 1, 1 / 3.0F, 0.5F, 1 / 6.0F, 0.25F, -0.0F, -1 / 192.0F, -2 / 3.0F, -1, -1 / 3.0F,
    -0.5F, -1 / 6.0F, -0.25F },
  { -1, -0.6961928F, -0.52507305F, -0.39491749F, -0.28444138F, -0.18477343F, -0.091050036F, 0, 0.0795803F,
    0.1609302F, 0.2461123F, 0.33791524F, 0.44070983F, 0.562617F, 0.72295684F, 1 },
};

typedef struct
{
  GraftPackedMatrix matrix;
  gint64 block_size, kind;
  const guint8 *codes;
  const float *scales;
} Weights;

/* The first of two codes is in the upper half of its byte. */
static void
expand_column (gconstpointer data, gint64 column, float *weights)
{
  const Weights *w = data;

  for (gint64 k = 0, at = column * w->matrix.depth; k < w->matrix.depth; k++, at++)
    weights[k] =
        levels[w->kind][w->codes[at / 2] >> (at % 2 == 0 ? 4 : 0) & 0xf] * w->scales[at / w->block_size];
}

static gboolean
read_layout (GraftOpContext *ctx, Weights *w)
{
  *w = (Weights){ { .expand = expand_column, .data = w } };
  return graft_require_default (ctx, "transB", 1) && graft_read_setting (ctx, "K", 0, 1, &w->matrix.depth)
         && graft_read_setting (ctx, "N", 0, 1, &w->matrix.columns)
         && graft_read_setting (ctx, "block_size", 0, 1, &w->block_size)
         && graft_read_setting (ctx, "quant_type", 0, 0, &w->kind)
         && (w->kind < (gint64) G_N_ELEMENTS (levels) || graft_refuse_feature (ctx, "quant_type"));
}

static gboolean
bnb_rule (GraftOpContext *ctx)
{
  Weights w;

  return read_layout (ctx, &w)
         && graft_expect_count (ctx, CODES,
                                graft_dim_int (graft_ceil_div (w.matrix.depth * w.matrix.columns, 2)))
         && graft_expect_count (
             ctx, SCALES, graft_dim_int (graft_ceil_div (w.matrix.depth * w.matrix.columns, w.block_size)))
         && graft_packed_product_rule (ctx, graft_dim_int (w.matrix.depth), graft_dim_int (w.matrix.columns));
}

static gboolean
bnb_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Weights w;

  if (!read_layout (ctx, &w))
    return FALSE;
  w.codes = graft_workspace_input (&work, CODES, GRAFT_DTYPE_UINT8);
  w.scales = graft_workspace_input (&work, SCALES, GRAFT_DTYPE_FLOAT32);
  return graft_packed_product_run (&work, &w.matrix);
}

static const GraftOp ops[] = {
  { "MatMulBnb4", bnb_rule, bnb_kernel, .axes = GRAFT_AXES_BUT_LAST, .cost = &graft_product_cost,
    .count_packed = graft_count_stated_weights,
    GRAFT_INPUTS ([CODES] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_SCALE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_matmul_bnb_family, GRAFT_MICROSOFT_DOMAIN, ops);
