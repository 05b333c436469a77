/* An export with a dynamic batch needs no mends, though a plan would restate its shape arithmetic. Samples
 * alone cannot tell that from a model that mixes them only now and then, so the mends are read too. */
#pragma once

#include "batch/plan.h"

/** Whether the inputs claim a dynamic batch, and inference has nothing against that. */
gboolean graft_batch_seems_dynamic (const GraftBatchPlan *plan);

/**
 * At a frozen size of 1 a node that works along the batch is made to work on each sample; in a model that
 * runs at any size, it is what the author meant.
 *
 * Returns: (nullable): the first such node
 */
const GraftNode *graft_batch_find_mixing_node (const GraftBatchPlan *plan);

/** Whether every value grows with the batch as planned, and the batch size serves only sizes and indices. */
gboolean graft_batch_mends_only_restate (const GraftBatchPlan *plan);

/** Has the proof pass over the values that are laid out otherwise without the mends. */
void graft_batch_excuse_unmended_values (GraftBatchPlan *plan);
