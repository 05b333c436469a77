/* Results and weights that nothing needs. */
#pragma once

#include "model/model.h"

/** Returns: (transfer container): the values of @graph's unused initializers and Constant nodes */
GPtrArray *graft_graph_list_unused_constants (const GraftGraph *graph);
