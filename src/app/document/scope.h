/* Graphs and values as the window presents them. */
#pragma once

#include "model/model.h"

/** Returns: (transfer full): the attribute that holds @graph, its function's name, or "Main Graph" */
char *graft_dup_graph_title (const GraftGraph *graph);
/** Whether @graph, or a graph within it, reads or lists @value. */
gboolean graft_value_is_used_within (const GraftValue *value, const GraftGraph *graph);
/** Returns: (nullable): @node's then-branch or first graph, or the body of the function that it calls */
GraftGraph *graft_node_get_first_graph (const GraftNode *node);
/** Returns: "Input", "Output", "Initializer", "Constant" or "Value", translated */
const char *graft_value_get_role_title (const GraftValue *value);
