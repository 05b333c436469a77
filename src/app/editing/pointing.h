/* What the canvas asks for: context menus, double clicks and dragged connections. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_canvas (GraftWorkspace *workspace);
