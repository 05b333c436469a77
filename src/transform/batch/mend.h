/* Carries out a plan. */
#pragma once

#include "batch/plan.h"
#include "transform/transform.h"

/** Mends every node but the @kept ones, and lists each in the report. @size: above 0 fixes the batch */
gboolean graft_batch_apply_mends (GraftRewrite *rewrite, GraftBatchPlan *plan, gint64 size,
                                  const GPtrArray *kept, GError **error);
