/* What the files of this feature share. */
#pragma once

#include "app/problems/problem-set.h"
#include "app/shell/workspace.h"

GraftProblemSet *graft_problems_of (GraftWorkspace *workspace);

/** Adds `win.fix-problem`, which takes an index, `win.fix-code`, which takes a code, and `win.fix-all`. */
void graft_problems_add_fix_actions (GraftWorkspace *workspace);

/** Adds `win.set-target`, which takes a name, `win.open-target` and `win.retarget`, and recalls the last
 * target. */
void graft_problems_add_target_actions (GraftWorkspace *workspace);
/** Returns: (transfer full) */
GMenuModel *graft_target_menu_new (void);

/** Adds `win.try-runtime` and `win.extract-failing-part`. */
void graft_problems_add_tryout_actions (GraftWorkspace *workspace);
/** Goes to what went wrong in a runtime. Returns: the index of that problem, or -1 if there is none */
int graft_problems_show_tryout (GraftWorkspace *workspace, const GraftModel *model,
                                const GraftTryout *tryout);

GtkWidget *graft_problems_page_new (GraftWorkspace *workspace);

/** The brief form of problem @index, for a list. */
GtkWidget *graft_problem_row_new (GraftProblemSet *set, int index);
/** An open row shows the whole message, the paths of a conflict, the advice and the fixes. */
void graft_problem_row_set_open (GtkWidget *row, gboolean open);
