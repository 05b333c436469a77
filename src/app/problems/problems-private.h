/* What the files of this feature share. */
#pragma once

#include "app/problems/problem-set.h"
#include "app/shell/workspace.h"

GraftProblemSet *graft_problems_of (GraftWorkspace *workspace);

/** Adds `win.fix-problem`, which takes an index, `win.fix-code`, which takes a code, and `win.fix-all`. */
void graft_problems_add_fix_actions (GraftWorkspace *workspace);

GtkWidget *graft_problems_page_new (GraftWorkspace *workspace);

/** The brief form of problem @index, for a list. */
GtkWidget *graft_problem_row_new (GraftProblemSet *set, int index);
/** An open row shows the whole message, the paths of a conflict, the advice and the fixes. */
void graft_problem_row_set_open (GtkWidget *row, gboolean open);
