/* Frees a frozen batch, or fixes it at another size, and proves the result by running it. */
#pragma once

#include "base/job.h"
#include "model/model.h"

#define GRAFT_BATCH_NO_AXIS (-1)

typedef struct
{
  const char *symbol; /* nullable: keeps the model's own name for the batch, else `batch` */
  gint64 size;        /* above 0 fixes the batch at that size, instead of freeing it */

  /* Nullable: input names to GINT_TO_POINTER (axis), or GRAFT_BATCH_NO_AXIS. The rest are guessed. */
  GHashTable *axes;
  /* Nullable: the GraftNode that must not be changed. */
  const GPtrArray *kept;
  gboolean allow_unverified;
} GraftBatchOptions;

/* A node that freezes the batch. */
typedef struct
{
  GraftId node;
  char *label;
  char *op_type;
  char *reason;
  char *before;
  char *after;
  gboolean kept; /* left out on request */
} GraftBatchBlocker;

typedef struct
{
  char *name;
  int axis; /* or GRAFT_BATCH_NO_AXIS */
} GraftBatchInput;

typedef struct
{
  gint64 frozen_size;
  GArray *inputs;   /* of GraftBatchInput */
  GArray *blockers; /* of GraftBatchBlocker, in graph order */
  guint n_inlined;  /* function calls and constant branches that had to be opened up */

  gboolean only_declared; /* a sound dynamic model was given a size, which changes no node */
  gboolean verified;
  GArray *verified_sizes; /* of gint64 */
  double max_error;
  char *unverified_reason; /* nullable */
  GraftId culprit;         /* the node that a failure names, or 0 */
} GraftBatchReport;

/**
 * Edits @model in place; after a failure, drop it. A model that cannot be run fails with
 * GRAFT_ERROR_UNVERIFIED unless that is allowed.
 *
 * @report: (out) (optional) (transfer full): set on failure too, as far as the work got
 */
gboolean graft_make_batch_dynamic (GraftModel *model, const GraftBatchOptions *options,
                                   GraftBatchReport **report, const GraftJob *job, GError **error);

void graft_batch_report_free (GraftBatchReport *report);
/** Returns: (transfer full): one sentence on the verification */
char *graft_batch_report_dup_verdict (const GraftBatchReport *report);
/** Returns: (transfer full): the inputs, each blocker with its change, and the verdict, as lines of text */
char *graft_batch_report_to_string (const GraftBatchReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftBatchReport, graft_batch_report_free)
