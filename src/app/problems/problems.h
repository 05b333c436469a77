/* The Problems page, the marks on the canvas, and the actions that step through and fix findings. */
#pragma once

#include "app/shell/workspace.h"

void graft_problems_attach (GraftWorkspace *workspace);
