/* The changes of a previewed step, a row for each. Signals, `void (GraftChangeList *, GraftNodeChange *)`:
 *   picked   its row was activated
 *   toggled  its check box was */
#pragma once

#include <adwaita.h>

#include "recipe/recipe.h"
#include "transform/report.h"

#define GRAFT_TYPE_CHANGE_LIST (graft_change_list_get_type ())
G_DECLARE_FINAL_TYPE (GraftChangeList, graft_change_list, GRAFT, CHANGE_LIST, AdwBin)

/** @reports: (nullable): of GraftReport */
void graft_change_list_show (GraftChangeList *self, GPtrArray *reports);
