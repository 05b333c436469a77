/* The order in which a graph's nodes run. */
#pragma once

#include "model/model.h"

/**
 * As graft_graph_list_sorted(), but what is computed from large weights alone waits for its first reader.
 * Quantisers list the dequantising of every weight first, which would hold them all in memory at once.
 *
 * Returns: (transfer container): every node of @graph
 */
GPtrArray *graft_graph_list_for_running (const GraftGraph *graph);

/** Returns: (transfer container): the outputs of all nodes, those inside a node before its own */
GPtrArray *graft_model_list_computed (const GraftModel *model);
