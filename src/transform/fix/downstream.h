/* Keeps shapes in step with a model that is being fixed. A fault hides what lies past it, so a chain of
 * faults would otherwise take a whole inference for each link. */
#pragma once

#include "infer/infer.h"

/**
 * Infers @node and the new nodes again, and then whatever reads a value that comes out differently.
 * The faults on the way are appended to those of @shapes.
 *
 * @node: (nullable)
 * @first_new: the lowest id of the nodes that @shapes has not seen
 * @budget: (inout): how many reads of values may still be visited, which also ends a walk round a cycle
 */
void graft_fix_infer_downstream (const GraftModel *model, GraftShapes *shapes, const GraftNode *node,
                                 GraftId first_new, gint64 *budget);
