/* Where some nodes of one graph meet the rest of it. Each result is (transfer container), of GraftValue. */
#pragma once

#include "model/model.h"

/** What @nodes read from other nodes and from inputs, apart from constants. */
GPtrArray *graft_selection_list_inputs (const GPtrArray *nodes);
/** What @nodes give to other nodes or to the graph's outputs, and the results that nothing reads. */
GPtrArray *graft_selection_list_outputs (const GPtrArray *nodes);
