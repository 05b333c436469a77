/* Computes a node from a weight that is read a piece at a time. A vocabulary's table alone can take
 * gigabytes. */
#pragma once

#include "base/pool.h"
#include "model/model.h"

/** Returns: which of @node's two inputs could be read in pieces, or -1 */
int graft_piecewise_find_input (const GraftNode *node);

/**
 * @other: the data of the other input
 * @pool: (nullable)
 * Returns: (transfer full): %NULL if @weight is no larger than a piece, or for any fault, which running the
 *   node as a whole then reports
 */
GraftInfo *graft_piecewise_run (const GraftNode *node, const GraftWeight *weight, const GraftInfo *other,
                                gint64 piece_elements, GraftPool *pool);
