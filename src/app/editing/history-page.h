/* The sidebar's list of edits. Activating a row undoes or redoes up to it. */
#pragma once

#include "app/shell/workspace.h"

/** Returns: (transfer floating) */
GtkWidget *graft_history_page_new (GraftWorkspace *workspace);
