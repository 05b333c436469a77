/* Finding one's way: the outline, search, the breadcrumb, back and forward, and preview sizes.
 *
 * Actions: win.search, search-for (with the words), go-back, go-forward, go-up and preview-sizes. */
#pragma once

#include "app/shell/workspace.h"

void graft_navigation_attach (GraftWorkspace *workspace);
