/* Proves a change by running the model before and after it, on samples that look for trouble and on the
 * user's own. Every claim is judged by compare/agreement.h. */
#pragma once

#include "batch/plan.h"
#include "inputs/inputs.h"
#include "proof/verdict.h"
#include "run/session.h"
#include "runtime/runtime.h"

typedef enum
{
  /* Every output is as before. Sizes that only the new model fixes are used for both. */
  GRAFT_CLAIM_SAME_OUTPUTS,
  /* Each sample of a batch gives what the old model gives for it alone. */
  GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE,
  /* The outputs are as before at the old size, and the new model runs at other sizes. */
  GRAFT_CLAIM_SAME_AT_OLD_SIZE,
  /* Each output is off by no more than a share of its length. Its element type may change. */
  GRAFT_CLAIM_WITHIN_ERROR,
  /* The outputs are what a function gives for the new model's inputs. */
  GRAFT_CLAIM_SAME_AS_FUNCTION,
  /* A repair or another deliberate change: the old model is no standard, so only the user's references are
     compared. */
  GRAFT_CLAIM_NONE,
  /* No node or weight changed. */
  GRAFT_CLAIM_UNCHANGED,
} GraftClaimKind;

/** Adds to @outputs, by name, what a model should give for @feeds. A failure skips the sample. */
typedef gboolean (*GraftExpectFunc) (GHashTable *feeds, GHashTable *outputs, gpointer user_data,
                                     const GraftJob *job, GError **error);

/* All is borrowed. */
typedef struct
{
  GraftClaimKind kind;
  const GraftModel *original; /* nullable: what the old model means, to be run in its place */
  double tolerance;           /* 0 for the one that suits the narrowest floats of either model */

  gboolean takes_sizes_as_equal; /* so the new model may stop with an error where one open axis broadcasts */

  /* GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE */
  const GraftBatchPlan *plan;
  gint64 fixed_batch; /* above 0 if the new model takes only that many samples */

  /* GRAFT_CLAIM_SAME_AT_OLD_SIZE */
  const GraftModel *general; /* nullable: the new model with open sizes, if it is fixed at others */
  const GPtrArray *sizes;    /* nullable: tables from symbols to a `gint64 *`, at which it must run */

  /* GRAFT_CLAIM_WITHIN_ERROR */
  double allowed_error;

  /* GRAFT_CLAIM_SAME_AS_FUNCTION */
  GraftExpectFunc expect;
  gpointer expect_data;
  const char *expect_title; /* translated, such as "the two models run in turn" */
} GraftClaim;

/* What the user brings to a proof. All is borrowed. */
typedef struct _GraftEvidence
{
  const GraftInputs *inputs; /* nullable: data or sizes for one more sample */
  const char *references;    /* nullable: a file of the outputs for it, which may hold the inputs too */
  double tolerance;          /* 0 leaves it to the claim */
  GraftRuntime runtime;      /* gives a second opinion, unless its name is %NULL */
  gboolean is_optional;      /* a sample that does not fit is left out, as for a step that others follow */
} GraftEvidence;

/** @evidence: (nullable) */
gboolean graft_evidence_has_sample (const GraftEvidence *evidence);

/**
 * Reads the user's sample for @model, and makes up the inputs that it lacks.
 *
 * Returns: (transfer full): for GraftRunRequest.feeds
 */
GHashTable *graft_evidence_load_feeds (const GraftEvidence *evidence, const GraftModel *model,
                                       GError **error);

/**
 * The ordinary samples of a proof within an error, for a transform that measures the model first.
 *
 * Returns: (transfer full): tables of feeds, with the user's last
 */
GPtrArray *graft_proof_list_samples (const GraftModel *model, const GraftEvidence *evidence, GError **error);

/**
 * Holds few weights in memory at a time.
 *
 * @evidence: (nullable)
 * Returns: (transfer full): %NULL if cancelled, or if the user's data cannot be used
 */
GraftVerdict *graft_prove (const GraftModel *before, const GraftModel *after, const GraftClaim *claim,
                           const GraftEvidence *evidence, const GraftJob *job, GError **error);

/**
 * Runs @model with few weights in memory. @request's feeds may hold more than it takes.
 *
 * Returns: (transfer full): a run that may have faults
 */
GraftRun *graft_proof_run (const GraftModel *model, GraftRunRequest request, const GraftJob *job,
                           GError **error);
/** Adds the outputs of @run, which has no fault, to @outputs by name. */
void graft_run_collect_outputs (const GraftRun *run, const GraftModel *model, GHashTable *outputs);
/** Both in one. A fault is an error. */
gboolean graft_proof_run_model (const GraftModel *model, GHashTable *feeds, GHashTable *outputs,
                                const GraftJob *job, GError **error);
