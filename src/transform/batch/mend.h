/* Carries out a plan. */
#pragma once

#include "batch/plan.h"
#include "transform/batch/dynamic-batch.h"

/** Mends every node but those to be kept, and lists each in @report. */
gboolean graft_batch_apply_mends (GraftBatchPlan *plan, const GraftBatchOptions *options,
                                  GraftBatchReport *report, GError **error);

/** Declares the batch in the inputs, outputs and stored shapes. @size: above 0 for a fixed batch */
void graft_batch_declare (const GraftBatchPlan *plan, gint64 size);
