/* Keeps a journal of a window's unsaved edits. */
#pragma once

#include "app/shell/workspace.h"
#include "recipe/journal.h"

void graft_editing_attach_journal (GraftWorkspace *workspace);
/** Goes on in @journal instead of the window's own. @journal: (transfer full) */
void graft_editing_adopt_journal (GraftWorkspace *workspace, GraftJournal *journal);
