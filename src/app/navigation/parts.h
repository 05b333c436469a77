/* The parts of this feature. */
#pragma once

#include "app/canvas/canvas.h"

/** Returns: (transfer floating): a widget that follows the window's document. */
GtkWidget *graft_outline_new (GraftWorkspace *workspace);
void graft_outline_focus (GtkWidget *outline);

void graft_search_attach (GraftWorkspace *workspace);
void graft_trail_attach (GraftWorkspace *workspace);
void graft_breadcrumb_attach (GraftWorkspace *workspace);
void graft_preview_sizes_attach (GraftWorkspace *workspace);
