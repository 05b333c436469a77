/* Plausible sizes for a model's open axes, from their names and places: where the solver starts. */
#pragma once

#include "inputs/sample.h"

/**
 * @feeds: the inputs that have data already, whose sizes are kept
 * @nth: from 0; later guesses are less likely
 * Returns: (transfer full) (nullable): each input's name to a GraftInfo with plain sizes; %NULL past the last
 */
GHashTable *graft_sample_guess_shapes (const GraftModel *model, const GraftSampleOptions *options,
                                       GHashTable *feeds, guint nth);

/** Returns: (transfer full) (nullable): what an open axis of a declared @type shares with others of its name
 */
char *graft_sample_dup_axis_key (const GraftInfo *type, int axis);
