/* What one node's operator says of its own cost. Private to cost/. */
#pragma once

#include "infer/infer.h"

/** Returns: 0 for an operator that multiplies nothing; unknown also for one that Graft does not know */
GraftDim graft_node_count_macs (const GraftShapes *shapes, const GraftNode *node);
/** Returns: how many numbers the node unpacks from input @index; unknown if it reads them as they are */
GraftDim graft_node_count_packed (const GraftShapes *shapes, const GraftNode *node, guint index);
