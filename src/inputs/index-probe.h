/* Finds an index that is out of range at some sizes, which inference cannot see, without running a layer. */
#pragma once

#include "infer/infer.h"
#include "inputs/sample.h"
#include "run/session.h"

/**
 * Runs the lookups that depend only on sizes, masks and other small integers.
 *
 * @types: plain sizes for every input. @shapes: inferred from those. @feeds: inputs that have data
 * @session: (inout) (nullable): made on first use, for the caller to keep
 * Returns: (nullable): the first node that fails
 */
const GraftNode *graft_probe_indices (const GraftModel *model, GHashTable *types, const GraftShapes *shapes,
                                      const GraftSampleOptions *options, GHashTable *feeds,
                                      GraftSession **session);
