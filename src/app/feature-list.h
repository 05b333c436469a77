#pragma once

#include "app/shell/workspace.h"

/** Adds every feature to a window that has just been given its document. */
void graft_features_attach (GraftWorkspace *workspace);
