/* Initializers that are listed as inputs too. The rules take them as constants, but a caller may replace
 * them, and would be heard only by the nodes that are left. */
#pragma once

#include "base/job.h"
#include "model/model.h"

/**
 * Takes those whose numbers went into simplifying @before to @model off the list of inputs.
 *
 * @n_fixed: (out): how many inputs @model has lost, with those that nothing reads any more
 * Returns: %FALSE if cancelled
 */
gboolean graft_simplify_fix_defaults (const GraftModel *before, GraftModel *model, guint *n_fixed,
                                      const GraftJob *job, GError **error);
