/* Which sizes of a node's inputs make it behave as it does.
 *
 * No operator is asked. Instead those sizes are forgotten one by one, and the ones without which its rule
 * would answer otherwise are the causes. */
#pragma once

#include "check/trace.h"

/** Returns: (transfer full): of GraftTraceStep, in the order of the inputs; empty if @node does not fail with
 * @code */
GArray *graft_causes_of_fault (const GraftShapes *shapes, const GraftNode *node, GraftError code);

/** Replaces @step by its most telling cause. Returns: %FALSE if it has none */
gboolean graft_causes_step_back (const GraftModel *model, const GraftShapes *shapes, GraftTraceStep *step);

/** Whether an initializer or a Constant gives @value. */
gboolean graft_causes_is_stored (const GraftValue *value);
