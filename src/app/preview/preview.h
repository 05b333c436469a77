/* Running the model, looking inside its tensors, and comparing them with references. */
#pragma once

#include "app/shell/workspace.h"

void graft_preview_attach (GraftWorkspace *workspace);
