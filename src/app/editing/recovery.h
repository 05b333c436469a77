/* Offers back the edits that a crash left unsaved. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_recovery (GraftWorkspace *workspace);
/** For a window that has no model yet. */
void graft_editing_offer_recovery (GraftWorkspace *workspace);
