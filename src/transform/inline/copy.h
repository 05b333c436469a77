/* Puts a copy of an inner graph or a function's body in the place of a node. */
#pragma once

#include "model/model.h"

/** How many nodes a copy of @graph takes, with those of its inner graphs. */
gint64 graft_inline_count_nodes (const GraftGraph *graph);

/**
 * Copies the nodes and initializers of @body in front of @place.
 *
 * @bound: (nullable): of GraftAttr, the attributes of the call if @body is a function's
 * @inputs: a value, or %NULL, for each input of @body
 * @outputs: receives a value for each output; it may be @inputs
 */
void graft_inline_copy_body (const GraftGraph *body, GraftNode *place, const GArray *bound,
                             GraftValue *const *inputs, GraftValue **outputs);

/** Removes @node and gives each of its outputs the value in @results, through an Identity. */
void graft_inline_replace_node (GraftNode *node, GraftValue *const *results);
