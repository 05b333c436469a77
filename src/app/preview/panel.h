/* The panel under the canvas: the selected value, and above it the verdict of a comparison. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_PANEL (graft_panel_get_type ())
G_DECLARE_FINAL_TYPE (GraftPanel, graft_panel, GRAFT, PANEL, AdwBin)

/** Returns: (transfer floating) */
GtkWidget *graft_panel_new (GraftWorkspace *workspace);

/** Turns to the selected value's own numbers. */
void graft_panel_show_tensor (GraftPanel *self);
/** Turns to what tells most: the heat map of a difference, or else the changes or the list of values. */
void graft_panel_show_comparison (GraftPanel *self);
