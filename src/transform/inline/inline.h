/* Opens up function calls and branches into the graph around them. */
#pragma once

#include "infer/infer.h"

/**
 * Replaces every call of a local function by its body, and removes the functions that are left unused.
 * A call stays if its function is recursive, faulty or too large, or needs another opset than the model's.
 *
 * Returns: the number of calls replaced
 */
guint graft_inline_functions (GraftModel *model);

/**
 * Replaces each If whose condition @shapes knows by the branch that it takes. Moved nodes keep their ids.
 *
 * Returns: their number
 */
guint graft_inline_known_branches (GraftModel *model, const GraftShapes *shapes);
/** The same for one node. Returns: whether it was replaced */
gboolean graft_inline_known_branch (GraftNode *node, const GraftShapes *shapes);
