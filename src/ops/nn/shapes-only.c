/* ONNX Runtime's operators whose shapes Graft knows but which it does not compute. Most run only on a GPU. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/linear/matmul.h"
#include "ops/operands.h"

#define END (-1)

static GraftDim
attr_dim (const GraftOpContext *ctx, const char *name)
{
  return graft_dim_int (graft_op_int (ctx, name, 0));
}

/* The row's data lists, for each output, the input that it is like. */
static gboolean
like_inputs (GraftOpContext *ctx)
{
  const int *sources = ctx->op->data;

  for (guint i = 0; sources[i] != END; i++)
    if (graft_op_input (ctx, sources[i]) != NULL
        && !graft_op_set_shape_like (ctx, i, sources[i], graft_op_input_dtype (ctx, sources[i])))
      return FALSE;
  return TRUE;
}

/* Output @index is like input 0, with another last size. */
static gboolean
set_width (GraftOpContext *ctx, guint index, GraftDim width)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  dims[MAX (rank - 1, 0)] = width;
  return graft_op_set_shape (ctx, index, graft_op_input_dtype (ctx, 0), rank, dims);
}

static gboolean
stated_width (GraftOpContext *ctx)
{
  return like_inputs (ctx) && set_width (ctx, 0, attr_dim (ctx, "N"));
}

static gboolean
width_of_weights (GraftOpContext *ctx)
{
  return set_width (ctx, 0, graft_op_input_dim (ctx, 1, 0));
}

static gboolean
three_projections (GraftOpContext *ctx)
{
  return like_inputs (ctx) && set_width (ctx, 0, attr_dim (ctx, "Nq"))
         && set_width (ctx, 1, attr_dim (ctx, "Nkv")) && set_width (ctx, 2, attr_dim (ctx, "Nkv"));
}

static gboolean
product (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, 0);

  if (graft_schema_find_attr (ctx->schema, "dtype") != NULL)
    dtype = graft_dtype_from_code (graft_op_int (ctx, "dtype", GRAFT_DTYPE_FLOAT32));
  return graft_matmul_rule (ctx, graft_op_find_input (ctx->op, GRAFT_INPUT_WEIGHTS), dtype);
}

static gboolean
gated_unit (GraftOpContext *ctx)
{
  return set_width (ctx, 0,
                    graft_dim_floor_div (graft_op_input_dim (ctx, 0, -1),
                                         graft_dim_int (graft_op_input (ctx, 1) != NULL ? 1 : 2)));
}

static gboolean
reordered (GraftOpContext *ctx)
{
  return graft_op_set_shape_like (ctx, 0, 0,
                                  graft_dtype_from_code (graft_op_int (ctx, "to", GRAFT_DTYPE_INT8)));
}

/* Without keys of their own, input 0 holds the heads of the queries, keys and values side by side. */
static gboolean
grouped_attention (GraftOpContext *ctx)
{
  GraftDim heads = attr_dim (ctx, "num_heads"), key_heads = attr_dim (ctx, "kv_num_heads");
  GraftDim all =
      graft_op_input (ctx, 1) != NULL ? heads : graft_dim_add (heads, graft_dim_add (key_heads, key_heads));
  GraftDim size = graft_op_int (ctx, "v_head_size", 0) > 0
                      ? attr_dim (ctx, "v_head_size")
                      : graft_dim_floor_div (graft_op_input_dim (ctx, 0, -1), all);

  return like_inputs (ctx) && set_width (ctx, 0, graft_dim_mul (heads, size));
}

static gboolean
projecting_attention (GraftOpContext *ctx)
{
  guint count;
  const gint64 *widths = graft_op_ints (ctx, "qkv_hidden_sizes", &count);

  return like_inputs (ctx)
         && set_width (ctx, 0,
                       count == 3 ? graft_dim_int (widths[2])
                                  : graft_dim_floor_div (graft_op_input_dim (ctx, 1, 1), graft_dim_int (3)));
}

static gboolean
packed_multi_head (GraftOpContext *ctx)
{
  GraftDim width = graft_op_input (ctx, 2) != NULL
                       ? graft_op_input_dim (ctx, 2, 1)
                       : graft_dim_mul (graft_op_input_dim (ctx, 0, 1), graft_op_input_dim (ctx, 0, 3));

  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                             GRAFT_DIMS (graft_op_input_dim (ctx, 0, 0), width));
}

static gboolean
masked_multi_head (GraftOpContext *ctx)
{
  GraftDim width = graft_op_input_dim (ctx, 2, -1);

  if (graft_op_input_rank (ctx, 2) == 4)
    width = graft_dim_mul (width, graft_op_input_dim (ctx, 2, 1));
  else if (graft_op_input (ctx, 2) == NULL)
    width = graft_dim_floor_div (graft_op_input_dim (ctx, 0, -1), graft_dim_int (3));
  return (graft_op_int (ctx, "past_present_share_buffer", 0) == 0 || like_inputs (ctx))
         && set_width (ctx, 0, width);
}

static gboolean
remove_padding (GraftOpContext *ctx)
{
  GraftDim batch = graft_op_input_dim (ctx, 0, 0), one = graft_dim_int (1), tokens = graft_op_fresh_dim (ctx);

  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                             GRAFT_DIMS (tokens, graft_op_input_dim (ctx, 0, 2)))
         && graft_op_set_shape (ctx, 1, GRAFT_DTYPE_INT32, GRAFT_DIMS (batch, graft_op_input_dim (ctx, 0, 1)))
         && graft_op_set_shape (ctx, 2, GRAFT_DTYPE_INT32, GRAFT_DIMS (graft_dim_add (batch, one)))
         && graft_op_set_shape (ctx, 3, GRAFT_DTYPE_INT32, 1, &one);
}

static gboolean
restore_padding (GraftOpContext *ctx)
{
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                             GRAFT_DIMS (graft_op_input_dim (ctx, 1, 0), graft_op_input_dim (ctx, 1, 1),
                                         graft_op_input_dim (ctx, 0, 1)));
}

static gboolean
position_bias (GraftOpContext *ctx)
{
  GraftDim any = graft_dim_unknown ();

  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                             GRAFT_DIMS (graft_dim_int (1), graft_op_input_dim (ctx, 0, 1),
                                         graft_op_single_dim (ctx, 1, any),
                                         graft_op_single_dim (ctx, 2, any)));
}

static gboolean
gated_position_bias (GraftOpContext *ctx)
{
  guint source = graft_op_input (ctx, 6) != NULL ? 6 : 0;
  GraftDim tokens = graft_op_input_dim (ctx, source, 1);

  return graft_op_set_shape (
      ctx, 0, graft_op_input_dtype (ctx, 0),
      GRAFT_DIMS (graft_op_input_dim (ctx, source, 0), attr_dim (ctx, "num_heads"), tokens, tokens));
}

#define LIKE(...) ((const int[]){ __VA_ARGS__, END })
#define ROW(name, rule, data) name, rule, NULL, data, GRAFT_OP_SHAPES_ONLY, .axes = GRAFT_AXES_MIXED
#define PRODUCT(weights) .cost = &graft_product_cost, GRAFT_INPUTS ([weights] = { GRAFT_INPUT_WEIGHTS })
#define UNCOUNTED .cost = &graft_unknown_cost

static const GraftOp ops[] = {
  { ROW ("BiasSoftmax", like_inputs, LIKE (0)) },
  { ROW ("GemmaRotaryEmbedding", like_inputs, LIKE (1, 3)) },
  { ROW ("NGramRepeatBlock", like_inputs, LIKE (1)) },
  { ROW ("SwiGLU", gated_unit, NULL) },
  { ROW ("VarlenCausalConvWithState", like_inputs, LIKE (0, 4)), .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }) },

  { ROW ("FusedMatMulActivation", product, NULL), PRODUCT (1) },
  { ROW ("GemmFloat8", product, NULL), PRODUCT (1) },
  { ROW ("MatMulBlockQuantizedFp4Weight", width_of_weights, NULL), PRODUCT (1),
    .count_packed = graft_count_nibbles },
  { ROW ("MatMulBlockQuantizedFp8Weight", width_of_weights, NULL), PRODUCT (1) },
  { ROW ("MatMulPacked", stated_width, LIKE (0)), PRODUCT (1), .count_packed = graft_count_stated_weights },
  { ROW ("MatMulNBitsQLoRA", stated_width, LIKE (0)), UNCOUNTED },
  { ROW ("MatMulNBitsMlp", stated_width, LIKE (0, 0)), UNCOUNTED },
  { ROW ("MatMulNBitsQkv", three_projections, LIKE (0, 0, 0, 0)), UNCOUNTED },
  { ROW ("MoEPacked", like_inputs, LIKE (0)), UNCOUNTED },

  { ROW ("PagedAttention", grouped_attention, LIKE (0, 3, 4)), UNCOUNTED },
  { ROW ("SparsePagedAttention", grouped_attention, LIKE (0, 3, 4)), UNCOUNTED },
  { ROW ("SparseAttention", grouped_attention, LIKE (0, 3, 4)), UNCOUNTED },
  { ROW ("PackedAttention", projecting_attention, LIKE (0)), UNCOUNTED },
  { ROW ("DecoderMaskedSelfAttention", projecting_attention, LIKE (0, 4)), UNCOUNTED },
  { ROW ("PackedMultiHeadAttention", packed_multi_head, NULL), UNCOUNTED },
  { ROW ("DecoderMaskedMultiHeadAttention", masked_multi_head, LIKE (0, 5, 6)), UNCOUNTED },
  { ROW ("DecoderAttention", like_inputs, LIKE (0)), UNCOUNTED },
  { ROW ("LongformerAttention", like_inputs, LIKE (0)), UNCOUNTED },
  { ROW ("RemovePadding", remove_padding, NULL) },
  { ROW ("RestorePadding", restore_padding, NULL) },
  { ROW ("RelativePositionBias", position_bias, NULL) },
  { ROW ("GatedRelativePositionBias", gated_position_bias, NULL), UNCOUNTED },

  { ROW ("QuantizeWithOrder", reordered, NULL) },
  { ROW ("DequantizeWithOrder", reordered, NULL) },
  { ROW ("QOrderedGelu", like_inputs, LIKE (0)) },
  { ROW ("QOrderedLayerNormalization", like_inputs, LIKE (0)) },
  { ROW ("QOrderedMatMul", product, NULL), PRODUCT (2) },
  { ROW ("QOrderedAttention", like_inputs, LIKE (0)), UNCOUNTED },
  { ROW ("QOrderedLongformerAttention", like_inputs, LIKE (0)), UNCOUNTED },
};

GRAFT_DEFINE_OP_FAMILY (graft_shapes_only_family, GRAFT_MICROSOFT_DOMAIN, ops);
