/* Additions and activations that a kernel applies to its result before storing it.
 *
 * The driver offers a leader the chain of nodes after it, in ctx->followers. It offers a node only if
 * that node is the single reader of the value before it, nobody else wants that value, and the node's
 * other inputs have their data. Each is an initialised context whose `inputs` are set, with anything
 * in the place of the value before it. After graft_op_run(), the leader's output 0 is the output of
 * follower number ctx->n_fused, counted from 1; the followers after that one run as usual. */
#pragma once

#include "ops/nn/simd/kernels.h"
#include "ops/op.h"

#define GRAFT_MAX_FOLLOWERS 3

/** Whether followers are worth offering to @node. */
gboolean graft_fusion_can_lead (const GraftNode *node);
/** Whether @node is worth offering. */
gboolean graft_fusion_can_follow (const GraftNode *node);

/** For kernels: takes over as many followers as fit @result, and counts them in ctx->n_fused. */
GraftEpilogue graft_fusion_absorb (GraftOpContext *ctx, const GraftTensor *result,
                                   gboolean takes_column_bias);
