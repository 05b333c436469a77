/* The steps that start a plan: which inputs hold the batch, and at what size it is frozen.
 *
 * @axes is as for graft_batch_plan_new(), and @declared is the batch's size as an input declares it. */
#pragma once

#include "batch/plan.h"

static inline GraftEntry *
graft_batch_get_declaration (const GraftValue *input)
{
  return graft_value_find_entry (input, GRAFT_ROLE_INPUT);
}

static inline gboolean
graft_batch_is_open (GraftDim declared)
{
  return !graft_dim_is_int (declared) || declared.value < 0;
}

/* inputs.c */

/** Places the batch in the inputs by their shapes. @declared: (out) */
gboolean graft_batch_place_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim *declared,
                                   GError **error);
/** Corrects those places by how the inputs are read, once the frozen shapes are known. */
void graft_batch_reconsider_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim declared);

/* frozen-size.c */

/** Sets the plan's frozen size and its shapes. Returns: %FALSE if cancelled */
gboolean graft_batch_find_frozen_size (GraftBatchPlan *plan, const GraftJob *job, GError **error);
