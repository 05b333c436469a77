/* Tools > Make Batch Dynamic. */
#pragma once

#include "app/shell/workspace.h"

void graft_batch_attach (GraftWorkspace *workspace);
