/* Some nodes of one graph, taken together. */
#pragma once

#include "model/model.h"

/* Each of these two is (transfer container), of GraftValue. */

/** What @nodes read from other nodes and from inputs, apart from constants. */
GPtrArray *graft_selection_list_inputs (const GPtrArray *nodes);
/** What @nodes give to other nodes or to the graph's outputs, and the results that nothing reads. */
GPtrArray *graft_selection_list_outputs (const GPtrArray *nodes);

/* One of @node and @value is set. */
typedef struct
{
  GraftNode *node;
  GraftValue *value;
  const char *old_name;
  char *new_name;
} GraftRenaming;

/**
 * Works out new names, in which @replacement stands for each match of the regular expression @pattern.
 *
 * @nodes: (nullable): all of @graph's by default
 * @of_values: for the nodes' outputs and constants, and by default the inputs, instead of the nodes
 * Returns: (transfer full): of GraftRenaming; %NULL if no name would change
 */
GArray *graft_selection_plan_renaming (const GraftGraph *graph, const GPtrArray *nodes, gboolean of_values,
                                       const char *pattern, const char *replacement, GError **error);
/** Renames all at once, so that one may take the name that another gives up. */
gboolean graft_selection_rename (const GArray *renamings, GError **error);
