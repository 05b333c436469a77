/* Another model's picture beside the canvas, moving with it, and with what differs marked on both.
 * The widget itself is the bar above the two. The marks on the canvas itself are the `changes` state of the
 * action `win.colour-nodes`. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_SIDE_BY_SIDE (graft_side_by_side_get_type ())
G_DECLARE_FINAL_TYPE (GraftSideBySide, graft_side_by_side, GRAFT, SIDE_BY_SIDE, GtkBox)

/** Adds the actions that open, walk and close it. */
void graft_side_by_side_attach (GraftWorkspace *workspace);

/** Returns: (nullable): the one on show */
GraftSideBySide *graft_side_by_side_of (GraftWorkspace *workspace);
GraftCanvas *graft_side_by_side_get_canvas (GraftSideBySide *self);
GraftDocument *graft_side_by_side_get_document (GraftSideBySide *self);
/** Marks the changes on the window's own canvas. */
void graft_side_by_side_tint (GraftSideBySide *self);
