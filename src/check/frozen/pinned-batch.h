/* Tells a frozen batch from other frozen sizes, by inference alone. */
#pragma once

#include "infer/infer.h"

/** Whether @node pins the batch, which is taken to be the first axis of the model's first input. */
gboolean graft_node_pins_batch (const GraftShapes *shapes, const GraftNode *node);
/** Returns: (nullable): an earlier Reshape whose -1 let a pinned first axis spill into the size that @node
 * pins */
GraftNode *graft_node_find_batch_spill (const GraftShapes *shapes, const GraftNode *node);
