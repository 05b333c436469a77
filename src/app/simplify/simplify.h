/* Simplify and Change Opset, in the Tools menu. */
#pragma once

#include "app/shell/workspace.h"

void graft_simplify_attach (GraftWorkspace *workspace);
