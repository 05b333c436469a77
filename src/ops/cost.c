#include "ops/cost.h"

static int
weights_of (const GraftOpContext *ctx)
{
  return graft_op_find_input (ctx->op, GRAFT_INPUT_WEIGHTS);
}

/* The elements of one slice of the weights along their first axis, such as one filter. */
static GraftDim
filter_size (const GraftOpContext *ctx)
{
  const GraftInfo *weights = graft_op_input (ctx, weights_of (ctx));

  return weights->rank > 0 ? graft_dim_product (weights->dims + 1, weights->rank - 1) : graft_dim_unknown ();
}

static GraftDim
conv_macs (GraftOpContext *ctx)
{
  return graft_dim_mul (graft_info_count (ctx->outputs[0]), filter_size (ctx));
}

static GraftDim
conv_transpose_macs (GraftOpContext *ctx)
{
  return graft_dim_mul (graft_info_count (ctx->inputs[0]), filter_size (ctx));
}

static GraftDim
product_macs (GraftOpContext *ctx)
{
  int row_axis = graft_op_int (ctx, "transBatchA", 0) != 0 ? 0 : -2;
  int summed_axis = graft_op_int (ctx, "transA", 0) != 0 && graft_op_input_rank (ctx, 0) > 1 ? row_axis : -1;

  return graft_dim_mul (graft_info_count (ctx->outputs[0]), graft_op_input_dim (ctx, 0, summed_axis));
}

static GraftDim
recurrent_macs (GraftOpContext *ctx)
{
  GraftDim steps = graft_dim_mul (graft_op_input_dim (ctx, 0, 0), graft_op_input_dim (ctx, 0, 1));

  return graft_dim_mul (steps,
                        graft_dim_add (graft_info_count (ctx->inputs[1]), graft_info_count (ctx->inputs[2])));
}

static GraftDim
projecting_attention_macs (GraftOpContext *ctx)
{
  int past = graft_op_find_input (ctx->op, GRAFT_INPUT_CACHE);
  GraftDim keys = graft_op_input_dim (ctx, 0, 1), width = graft_op_input_dim (ctx, 1, 1);
  GraftDim tokens = graft_dim_mul (graft_op_input_dim (ctx, 0, 0), keys),
           results = graft_info_count (ctx->outputs[0]);
  GraftDim queries =
      graft_dim_floor_div (graft_dim_sub (graft_dim_mul (tokens, width), results), graft_dim_int (2));

  if (graft_op_input (ctx, past) != NULL)
    keys = graft_dim_add (keys, graft_op_input_dim (ctx, past, 3));
  return graft_dim_add (graft_dim_mul (graft_info_count (ctx->inputs[0]), width),
                        graft_dim_mul (graft_dim_add (queries, results), keys));
}

static GraftDim
predictor_macs (GraftOpContext *ctx)
{
  GraftDim rows = graft_op_input_rank (ctx, 0) == 1 ? graft_dim_int (1) : graft_op_input_dim (ctx, 0, 0);
  guint count;

  graft_op_floats (ctx, "support_vectors", &count);
  if (count == 0)
    graft_op_floats (ctx, "coefficients", &count);
  return graft_dim_mul (rows, graft_dim_int (count));
}

static GraftDim
unknown_macs (GraftOpContext *ctx)
{
  return graft_dim_unknown ();
}

const GraftOpCost graft_conv_cost = { conv_macs };
const GraftOpCost graft_conv_transpose_cost = { conv_transpose_macs };
const GraftOpCost graft_product_cost = { product_macs };
const GraftOpCost graft_recurrent_cost = { recurrent_macs };
const GraftOpCost graft_projecting_attention_cost = { projecting_attention_macs };
const GraftOpCost graft_predictor_cost = { predictor_macs };
const GraftOpCost graft_unknown_cost = { unknown_macs };

GraftDim
graft_count_stated_weights (GraftOpContext *ctx, guint index)
{
  if ((int) index != weights_of (ctx))
    return graft_dim_unknown ();
  return graft_dim_mul (graft_dim_int (graft_op_int (ctx, "K", 0)),
                        graft_dim_int (graft_op_int (ctx, "N", 0)));
}

GraftDim
graft_count_unpacked (GraftOpContext *ctx, guint index)
{
  return index == 0 ? graft_info_count (ctx->outputs[0]) : graft_dim_unknown ();
}

GraftDim
graft_count_nibbles (GraftOpContext *ctx, guint index)
{
  return (int) index == weights_of (ctx)
             ? graft_dim_mul (graft_info_count (ctx->inputs[index]), graft_dim_int (2))
             : graft_dim_unknown ();
}
