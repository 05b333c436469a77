/* The multiply-accumulates of one layer. Private to cost/. */
#pragma once

#include "infer/infer.h"

/** Returns: %FALSE, leaving @macs alone, if @node's operator is none whose work is counted */
gboolean graft_node_count_macs (const GraftShapes *shapes, const GraftNode *node, GraftDim *macs);
