/* A Conv, MatMul, Gemm or Add between DequantizeLinear and QuantizeLinear, computed from codes to codes.
 *
 * The sums are exact where those of floats are rounded, so a result within rounding of halfway between two
 * codes may become the other one. */
#pragma once

#include "ops/op.h"

gboolean graft_integer_layer_can_be (const GraftNode *node);

/**
 * Like graft_op_run() with followers (see ops/nn/fusion.h), which must be a QuantizeLinear, or a Relu and
 * then one.
 *
 * @sources: the DequantizeLinear of inputs 0 and 1, whose rules hold and whose inputs are set
 * Returns: %FALSE, with no error, if the layer has to be computed in floats
 */
gboolean graft_integer_layer_run (GraftOpContext *ctx, const GraftOpContext *const *sources);
