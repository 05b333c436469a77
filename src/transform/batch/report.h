/* Puts a plan and its mends into words. */
#pragma once

#include "transform/batch/builder.h"
#include "transform/batch/dynamic-batch.h"

GraftBatchReport *graft_batch_report_new (void);
void graft_batch_report_set_inputs (GraftBatchReport *report, const GraftBatchPlan *plan);

/**
 * Notes why @mend is needed and what is there before it. The mends of one @node (nullable) make one blocker.
 *
 * Returns: (transfer none): valid until the next call
 */
GraftBatchBlocker *graft_batch_report_begin_mend (GraftBatchReport *report, const GraftBatchPlan *plan,
                                                  const GraftMend *mend, const GraftNode *node,
                                                  gboolean kept);
/** Notes what is there afterwards. */
void graft_batch_report_end_mend (GraftBatchBlocker *blocker, const GraftBuilder *builder,
                                  const GraftMend *mend);
