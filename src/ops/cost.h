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
extern const GraftOpCost graft_attention_cost;
