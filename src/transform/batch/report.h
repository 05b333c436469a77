/* Puts a plan and its mends into words. */
#pragma once

#include "transform/batch/mender.h"
#include "transform/report.h"

/** Offers the other axes of each input. */
void graft_batch_report_add_inputs (GraftReport *report, const GraftBatchPlan *plan);

/**
 * Notes why @mend is needed and what is there before it. The mends of one @node (nullable) make one change.
 *
 * Returns: (transfer none)
 */
GraftNodeChange *graft_batch_report_begin_mend (GraftReport *report, const GraftBatchPlan *plan,
                                                const GraftMend *mend, const GraftNode *node, gboolean kept);
/** Notes what is there afterwards. */
void graft_batch_report_end_mend (GraftNodeChange *blocker, const GraftMender *mender, const GraftMend *mend);
