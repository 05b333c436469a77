/* Transforms in the window. Other features open the panel through app/shell/transforming.h. */
#pragma once

#include "app/shell/workspace.h"

void graft_transform_attach (GraftWorkspace *workspace);
