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
