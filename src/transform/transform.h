/* A transform only rewrites, and says what it claims. The runner copies the model, reads the line, proves
 * the claim, sees to consent, and reports. */
#pragma once

#include "line/request.h"
#include "proof/proof.h"
#include "transform/report.h"

typedef struct
{
  GraftModel *model;         /* to edit, with its declared shapes; the runner sorts the nodes afterwards */
  const GraftModel *before;  /* frozen, with the same ids */
  const GraftShapes *shapes; /* of @before */
  GraftRequest *request;     /* the operands and options; graft_request_describe() names the step */
  const GraftEvidence *evidence; /* never %NULL; for a transform that measures the model */
  const GraftJob *job;
  GraftReport *report;
  GraftClaim claim; /* starts as the transform's own, and may be filled in or changed */

  gboolean is_inner; /* another transform runs it */

  /* With @can_retry set, a result that is refuted is dropped and the transform is called again. */
  gboolean can_retry;
  guint attempt;               /* from 0 */
  const GraftVerdict *refuted; /* nullable: the last attempt's */
  gpointer state;              /* left alone between attempts; see graft_rewrite_keep() */
  gboolean can_count_on_proof; /* %FALSE if no proof will follow, so that no attempt may be a gamble */

  gboolean takes_sizes_as_equal; /* see graft_rewrite_infer() */

  /*< private >*/
  struct _GraftRunner *runner;
} GraftRewrite;

typedef struct
{
  const char *name;
  const char *usage; /* as for a GraftVerb */
  gboolean (*rewrite) (GraftRewrite *rewrite, GError **error);
  GraftClaimKind claim;
} GraftTransform;

/* For transforms */

/** Fails with a message that begins with @node (nullable), and blames it. Returns: %FALSE */
gboolean graft_rewrite_refuse (GraftRewrite *rewrite, const GraftNode *node, GError **error,
                               const char *format, ...) G_GNUC_PRINTF (4, 5);

/** Keeps @data, such as what the claim points to, until the last proof is over. Returns: @data */
gpointer graft_rewrite_keep (GraftRewrite *rewrite, gpointer data, GDestroyNotify destroy);

/**
 * Infers @model without trust in the names of its inputs' axes: no runtime holds namesakes to one size, or
 * keeps them from being empty. If the transform then refuses, it is called again with @takes_sizes_as_equal,
 * which makes names count and becomes a condition in the report.
 *
 * @declared: (nullable): @model as plainly inferred, to be used again where that is the same
 * Returns: (transfer full): %NULL only if cancelled
 */
GraftShapes *graft_rewrite_infer (GraftRewrite *rewrite, const GraftModel *model, const GraftShapes *declared,
                                  GError **error);

/**
 * Runs and proves another transform on the model as it stands, and takes in its report. On success
 * @rewrite has a new model, before and shapes, so nodes must be looked up again by id; on failure nothing
 * has changed. The claim of @rewrite covers only what it edits after this.
 *
 * @words: (nullable): the operands and options, escaped
 */
gboolean graft_rewrite_run (GraftRewrite *rewrite, const GraftTransform *transform, const char *const *words,
                            GError **error);

/* For recipes */

typedef struct
{
  const GraftShapes *shapes;     /* nullable: of the model */
  const char *folder;            /* nullable: what files are relative to */
  const GraftEvidence *evidence; /* nullable */
  const GraftJob *job;
} GraftTransformOptions;

/**
 * @words: the operands and options
 * @result: (out) (transfer full): frozen; %NULL if the report has a refusal other than a lack of consent
 * @shapes: (out) (optional) (transfer full): of @result
 * Returns: (transfer full): never %NULL
 */
GraftReport *graft_transform_run (const GraftTransform *transform, const char *const *words,
                                  const GraftModel *model, const GraftTransformOptions *options,
                                  GraftModel **result, GraftShapes **shapes);

/** Returns: (transfer full): the operands and options of its line, with those of the runner */
char *graft_transform_dup_usage (const GraftTransform *transform);
