/* The table of nodes, groups or operators, with their time, work and memory. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_NODE_PAGE (graft_node_page_get_type ())
G_DECLARE_FINAL_TYPE (GraftNodePage, graft_node_page, GRAFT, NODE_PAGE, AdwBin)

/** Returns: (transfer floating) */
GtkWidget *graft_node_page_new (GraftWorkspace *workspace);
