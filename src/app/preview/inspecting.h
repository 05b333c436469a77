/* The inspector's sections on what a run found of a node, and on the numbers in a weight. */
#pragma once

#include "app/shell/workspace.h"

void graft_preview_attach_inspecting (GraftWorkspace *workspace);
