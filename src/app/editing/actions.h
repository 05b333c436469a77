/* The actions that edit what is selected. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_actions (GraftWorkspace *workspace);

/** Returns: (nullable): the selected value, or the first output of the one selected node */
GraftValue *graft_editing_get_subject (GraftDocument *document);
/** Returns: (transfer container): in the order they were selected */
GPtrArray *graft_editing_list_selected_nodes (GraftDocument *document);
/** @nodes: at least one. Returns: (transfer full): the line that deletes @nodes */
char *graft_editing_write_deletion (const GPtrArray *nodes, gboolean downstream);
