/* What can be done about each obstacle at a node. */
#pragma once

#include "target/obstacles.h"
#include "transform/opset/patch.h"

/** Changes or replaces the node, or refuses. */
void graft_mend_obstacle (GraftPatch *p, const GraftObstacle *obstacle);

/**
 * Computes ahead of time what follows from constants and fixed sizes, where one of @obstacles needs that.
 *
 * @folded: (out): whether anything was
 */
gboolean graft_fold_obstacles (GraftModel *model, GraftShapes *shapes, const GArray *obstacles,
                               GraftReport *report, gboolean *folded, const GraftJob *job, GError **error);
