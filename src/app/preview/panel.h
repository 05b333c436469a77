/* The panel under the canvas: the selected value and the tables, and above them what a run has found. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_PANEL (graft_panel_get_type ())
G_DECLARE_FINAL_TYPE (GraftPanel, graft_panel, GRAFT, PANEL, AdwBin)

/** Returns: (transfer floating) */
GtkWidget *graft_panel_new (GraftWorkspace *workspace);

/** Turns to the selected value's own numbers. */
void graft_panel_show_tensor (GraftPanel *self);
/** Shows inner values as they were at that entry into the graph on show. */
void graft_panel_show_visit (GraftPanel *self, guint64 visit);
void graft_panel_show_nodes (GraftPanel *self);
/** Turns to what tells most: the heat map of a difference, the ranking of nodes, or else the changes or the
 * list of values. */
void graft_panel_show_comparison (GraftPanel *self);
