/* Copy and paste. What is copied is a model of its own, whose inputs and outputs are the cut edges. */
#pragma once

#include "line/request.h"

/**
 * @nodes: of one graph
 * Returns: (transfer full): an ONNX file of @nodes and their constants, which needs no other file
 */
GBytes *graft_copy_nodes (const GPtrArray *nodes, const GraftShapes *shapes, GError **error);

/** The `paste` line. */
gboolean graft_paste (GraftRequest *request, GError **error);
