/* One node that freezes the batch: why, and its change. */
#pragma once

#include <adwaita.h>

#include "transform/batch/dynamic-batch.h"

#define GRAFT_TYPE_BLOCKER_ROW (graft_blocker_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftBlockerRow, graft_blocker_row, GRAFT, BLOCKER_ROW, AdwBin)

/** Its check box activates `batch.toggle` with the node's id. @optional: whether it may be left out */
void graft_blocker_row_show (GraftBlockerRow *self, const GraftBatchBlocker *blocker, gboolean optional);
