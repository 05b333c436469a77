/* Shows on the canvas which branch of each If ran, and how many trips each loop made. */
#pragma once

#include "app/preview/runner.h"

void graft_badge_canvas (GraftWorkspace *workspace);
/** Returns: (transfer full) (nullable): that text for one node */
char *graft_describe_entries (const GraftResults *results, const GraftNode *node);
