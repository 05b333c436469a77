/* The right pane: everything about the selection, or about the model, with its fields editable. */
#pragma once

#include "app/shell/workspace.h"

void graft_inspector_attach (GraftWorkspace *workspace);
