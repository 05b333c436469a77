#pragma once

#include "app/shell/workspace.h"

/** Adds every feature to a window that has just been given its document. */
void graft_features_attach (GraftWorkspace *workspace);
/** Lets features speak up in a window that shows the welcome page. */
void graft_features_greet (GraftWorkspace *workspace);
