/* Folds, merges and fuses a model's nodes, and proves the result by running it. */
#pragma once

#include "base/job.h"
#include "model/model.h"

typedef struct
{
  gboolean allow_unverified;
} GraftSimplifyOptions;

typedef struct
{
  char *op_type; /* with its domain, unless that is ONNX's own */
  guint before, after;
} GraftSimplifyCount;

/* Constant nodes are not counted: they merely become initializers. */
typedef struct
{
  guint before, after;
  GArray *counts;   /* of GraftSimplifyCount, for each operator; the largest drop first */
  gboolean changed; /* beyond the stored shapes */
  gboolean verified;
  char *verdict; /* a sentence on the verification */
} GraftSimplifyReport;

/**
 * Edits @model in place and stores every inferred shape; after a failure, drop it. Inputs, outputs and
 * symbols stay. A model that cannot be run fails with GRAFT_ERROR_UNVERIFIED unless that is allowed.
 *
 * @options: (nullable). @report: (out) (optional) (transfer full): set on success
 */
gboolean graft_simplify (GraftModel *model, const GraftSimplifyOptions *options, GraftSimplifyReport **report,
                         const GraftJob *job, GError **error);

/** Returns: (transfer full): the counts of two versions of a model, without a verdict */
GraftSimplifyReport *graft_simplify_report_new (const GraftModel *before, const GraftModel *after);
void graft_simplify_report_free (GraftSimplifyReport *report);
/** Returns: (transfer full): a table of the counts that changed, and the verdict */
char *graft_simplify_report_to_string (const GraftSimplifyReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSimplifyReport, graft_simplify_report_free)
