/* Proves a freed batch: each sample of a batch must give what the original gives for it alone. */
#pragma once

#include "batch/plan.h"
#include "transform/batch/dynamic-batch.h"

typedef struct
{
  const GraftBatchPlan *plan;
  const GraftModel *original; /* at the frozen size */
  gint64 size;                /* above 0 if the plan's model has a fixed batch */
  gboolean outputs_only;      /* inner values need not be where the plan has them */
} GraftBatchProof;

/**
 * Runs the plan's model at other batch sizes, and notes the result in @report.
 *
 * Fails with GRAFT_ERROR_REFUSED, naming the first node where the two part, or with
 * GRAFT_ERROR_UNVERIFIED if the original cannot be run.
 */
gboolean graft_batch_verify (const GraftBatchProof *proof, GraftBatchReport *report, const GraftJob *job,
                             GError **error);
