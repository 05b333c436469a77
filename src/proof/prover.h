/* A proof under way. Private to this folder. */
#pragma once

#include "compare/agreement.h"
#include "inputs/sample.h"
#include "proof/proof.h"
#include "run/session.h"

typedef struct
{
  const GraftModel *before, *after;
  const GraftClaim *claim;
  const GraftJob *job;
  GraftJob quiet; /* the same without progress, for the runs */
  double tolerance;
  GraftVerdict *verdict;

  guint n_agreed;
  guint n_tipped;      /* of those, the ones that agreed only once each sort or threshold fell the same way */
  GError *obstacle;    /* why the first sample that proved nothing did not */
  GHashTable *entered; /* the ids of the inner graphs that a sample went through */
} GraftProver;

typedef enum
{
  GRAFT_TRIAL_AGREES,
  GRAFT_TRIAL_SILENT, /* the old model cannot run it, or gives nothing to go by */
  GRAFT_TRIAL_ENDS,   /* the verdict is set, or the job is cancelled */
} GraftTrialResult;

/** Runs both models on @feeds. @uneven: they are so loud or quiet that the old model may be unstable there */
GraftTrialResult graft_prover_try (GraftProver *prover, GHashTable *feeds, gboolean uneven);
/** The same for GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE, at several batch sizes. @given: (nullable): the user's */
GraftTrialResult graft_prover_try_batches (GraftProver *prover, GHashTable *given);
/** Tries made-up samples: ordinary ones, the edges of what the model takes, and other branches. */
void graft_prover_try_samples (GraftProver *prover);
/** Holds the new model's outputs for @feeds against @references, by name or as `output_N`. */
GraftTrialResult graft_prover_try_references (GraftProver *prover, GHashTable *feeds, GHashTable *references,
                                              GError **error);
/** Runs the new model in @runtime too. @given: (nullable). Returns: %FALSE if that cannot be started */
gboolean graft_prover_ask_runtime (GraftProver *prover, const GraftRuntime *runtime, GHashTable *given,
                                   GError **error);

gboolean graft_prover_fits (GHashTable *feeds, const GraftModel *model);
/** Returns: (transfer full): @feeds in the float types that @model takes */
GHashTable *graft_prover_adapt_feeds (GHashTable *feeds, const GraftModel *model);
/** Returns: (transfer full): the symbols of @before that are plain sizes in @after */
GHashTable *graft_prover_list_pinned_symbols (const GraftModel *before, const GraftModel *after);

/** As graft_proof_run(), noting the branches that the old model takes. */
GraftRun *graft_prover_run (GraftProver *prover, const GraftModel *model, GraftRunRequest request,
                            GError **error);
/** Judges by the claim, and notes the error of an output that agrees. */
GraftDifference graft_prover_judge (GraftProver *prover, const GraftValue *value, const GraftInfo *got,
                                    const GraftInfo *want);
/** Returns: (transfer full): where and how the two differ */
char *graft_prover_describe (const GraftValue *value, const GraftInfo *got, const GraftInfo *want,
                             const GraftDifference *difference);

/** Each returns the result that goes with it. @value: (nullable): the first that differs */
GraftTrialResult graft_prover_refute (GraftProver *prover, const GraftValue *value, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
GraftTrialResult graft_prover_give_up_sample (GraftProver *prover, const GError *reason);
/** @phrase: (transfer full): what the sample was */
GraftTrialResult graft_prover_count_sample (GraftProver *prover, char *phrase);

/** Whether a branch or a body of the old model has yet to be entered. @tell: says so in the verdict */
gboolean graft_prover_find_unreached (GraftProver *prover, gboolean tell);
