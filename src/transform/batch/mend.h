/* Carries out a plan. */
#pragma once

#include "batch/plan.h"
#include "transform/batch/dynamic-batch.h"

/** Mends every node but those to be kept, and lists each in @report. */
gboolean graft_batch_apply_mends (GraftBatchPlan *plan, const GraftBatchOptions *options,
                                  GraftBatchReport *report, GError **error);
