/* Finds the nodes that draw random numbers, which two models must be made to agree on. */
#pragma once

#include "model/model.h"

/** Not true of a Dropout outside training, or of a node that only has such nodes inside it. */
gboolean graft_node_is_random (const GraftNode *node);

/** Returns: (nullable): a random node in a body or a function, where no run can be made to repeat it */
const GraftNode *graft_model_find_inner_random (const GraftModel *model);

/** Appends the outputs of the main graph's random nodes. */
void graft_model_collect_draws (const GraftModel *model, GPtrArray *values);
