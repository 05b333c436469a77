/* Dequantising bytes with one scale for each long run of them, as activations and most weights have. */
#pragma once

#include "ops/op.h"

/**
 * The kernel of DequantizeLinear, given a scale and a zero point that fit the data.
 *
 * Returns: %FALSE, with no error, if the node is not of that kind
 */
gboolean graft_dequantize_byte_runs (GraftOpContext *ctx, const GraftTensor *scale, const GraftTensor *zero);
