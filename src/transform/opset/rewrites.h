/* Operators whose meaning or defaults changed from one opset to the next. */
#pragma once

#include "infer/infer.h"

/**
 * Rewrites @node, which has the form of opset @from, to compute the same in opset @to.
 *
 * @shapes: of the model before any rewriting
 * @changed: (out)
 */
gboolean graft_node_raise (GraftNode *node, int from, int to, const GraftShapes *shapes, gboolean *changed,
                           GError **error);

/* From this opset on, the weights of a HammingWindow are attributes, whose defaults are rounded. */
#define GRAFT_OPSET_ROUNDED_HAMMING 29
void graft_node_state_hamming_weights (GraftNode *node);
