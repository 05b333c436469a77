/* Where a run leads: the canvas and the panel go to a failure, a NaN or the first difference. */
#pragma once

#include "app/preview/runner.h"

void graft_show_run_outcome (GraftWorkspace *workspace, GraftRunAim aim);
/** Returns: whether a node failed in the last run */
gboolean graft_show_run_fault (GraftWorkspace *workspace);
/** Selects @value, or else @node, and shows it as it was at @visit; see graft_results_fetch_visit(). */
void graft_go_to_result (GraftWorkspace *workspace, GraftId node, GraftId value, guint64 visit);
