/* Tells the user what an edit did: in a toast, or in a dialog if there is much to report. */
#pragma once

#include "app/shell/workspace.h"

/** Applies @recipe, which it frees, and announces it or shows why it was refused. */
void graft_editing_apply (GraftWorkspace *workspace, char *recipe);
/** The same for an edit whose effect is in plain sight. */
void graft_editing_apply_in_sight (GraftWorkspace *workspace, const char *recipe);
/** For the edit that was just applied. */
void graft_editing_announce (GraftWorkspace *workspace);
/** The same for an edit whose effect is in plain sight: nothing, unless it has something to report. */
void graft_editing_announce_report (GraftWorkspace *workspace);
