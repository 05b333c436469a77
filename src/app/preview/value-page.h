/* Follows the selection and shows its data, or why there is none. */
#pragma once

#include "app/shell/workspace.h"
#include "view/probe.h"

#define GRAFT_TYPE_VALUE_PAGE (graft_value_page_get_type ())
G_DECLARE_FINAL_TYPE (GraftValuePage, graft_value_page, GRAFT, VALUE_PAGE, AdwBin)

/** Returns: (transfer floating) */
GtkWidget *graft_value_page_new (GraftWorkspace *workspace);

/** Chooses what to show of a value that has a reference; a difference comes as a heat map. */
void graft_value_page_show_side (GraftValuePage *self, GraftSide side);
/** Shows the values of the graph on show as they were at @visit; see graft_results_fetch_visit(). */
void graft_value_page_show_visit (GraftValuePage *self, guint64 visit);
