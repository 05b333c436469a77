/* How the work of a layer is counted. A row points at one of these; a row without one multiplies nothing. */
#pragma once

#include "ops/op.h"

struct _GraftOpCost
{
  /* Multiply-accumulates, from the shapes of ctx->inputs and ctx->outputs. It may be unknown. */
  GraftDim (*count_macs) (GraftOpContext *ctx);
};

/* Of input 0 and the input of role WEIGHTS. */
extern const GraftOpCost graft_conv_cost;
extern const GraftOpCost graft_conv_transpose_cost;
extern const GraftOpCost graft_product_cost;
extern const GraftOpCost graft_recurrent_cost;
/* Attention that makes its own queries, keys and values, and has one cache for the last two. */
extern const GraftOpCost graft_projecting_attention_cost;
/* Each row of input 0 meets every number of the attribute support_vectors, or else coefficients. */
extern const GraftOpCost graft_predictor_cost;
/* For a layer whose work Graft cannot tell. */
extern const GraftOpCost graft_unknown_cost;

/* For GraftOp.count_packed. */

/** The attributes K and N are the sizes of the input of role WEIGHTS. */
GraftDim graft_count_stated_weights (GraftOpContext *ctx, guint index);
/** The result is input 0, unpacked. */
GraftDim graft_count_unpacked (GraftOpContext *ctx, guint index);
/** The input of role WEIGHTS has two numbers in each byte. */
GraftDim graft_count_nibbles (GraftOpContext *ctx, guint index);
