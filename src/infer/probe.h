/* Asks one node what it would make of other inputs, to find out why it behaves as it does. */
#pragma once

#include "infer/infer.h"
#include "ops/op.h"

/** Returns: (transfer full): what @shapes holds for each of @node's inputs; %NULL for an omitted one */
GPtrArray *graft_infer_list_inputs (const GraftShapes *shapes, const GraftNode *node);

/**
 * A size that the node would pin counts as a fault, GRAFT_ERROR_FROZEN_DIM. Inner graphs and
 * functions are not entered, and fail with GRAFT_ERROR_UNSUPPORTED.
 *
 * Returns: (transfer full): an info for each output, or %NULL with @error set
 */
GPtrArray *graft_infer_probe (const GraftShapes *shapes, const GraftNode *node, const GPtrArray *inputs,
                              GError **error);

/** The same with a driver of the caller's own, which hears of whatever it has a function for. */
GPtrArray *graft_infer_apply (const GraftNode *node, const GPtrArray *inputs, const GraftOpDriver *driver,
                              gpointer driver_data, GError **error);

/** Returns: (transfer full): shapes that know the inputs of @model, and nothing else */
GraftShapes *graft_infer_inputs (const GraftModel *model);
