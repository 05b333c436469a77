/* The dialog that inserts, adds or replaces a node, and tries the edit out while it is being set up. */
#pragma once

#include "app/shell/workspace.h"
#include "recipe/proposal.h"

/** @others: (nullable): more nodes to replace in the same way */
void graft_palette_present (GraftWorkspace *workspace, const GraftPlacement *placement, GPtrArray *others);
