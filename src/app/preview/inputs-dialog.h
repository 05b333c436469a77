/* Chooses the data that the model runs on, and runs it. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_INPUTS_DIALOG (graft_inputs_dialog_get_type ())
G_DECLARE_FINAL_TYPE (GraftInputsDialog, graft_inputs_dialog, GRAFT, INPUTS_DIALOG, AdwWindow)

/** Returns: (transfer none) */
GtkWindow *graft_inputs_dialog_new (GraftWorkspace *workspace);
