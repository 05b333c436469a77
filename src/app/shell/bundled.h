/* What is installed with the window: the samples and the manual. */
#pragma once

#include "app/shell/workspace.h"

/** Adds `win.open-sample`, `win.open-named-sample` and `win.help`. */
void graft_workspace_init_bundled (GraftWorkspace *self);
