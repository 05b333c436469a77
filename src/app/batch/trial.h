/* A batch change tried on a copy of the model, on a worker, so that it can be shown before it is made. */
#pragma once

#include "app/shell/workspace.h"
#include "transform/batch/dynamic-batch.h"

/* What the user has chosen. */
typedef struct
{
  char *symbol; /* %NULL if @size is set */
  gint64 size;
  GHashTable *axes; /* input names to GINT_TO_POINTER (axis) */
  GHashTable *kept; /* GUINT_TO_POINTER (node id) */
} GraftBatchChoices;

void graft_batch_choices_init (GraftBatchChoices *choices);
void graft_batch_choices_clear (GraftBatchChoices *choices);
/** Returns: (transfer full): the recipe line that makes the change */
char *graft_batch_choices_dup_line (const GraftBatchChoices *choices, const GraftModel *model,
                                    gboolean unverified);

/**
 * @callback gets @source, and must call graft_batch_trial_finish().
 *
 * Returns: (transfer none): cancels the trial, whose progress the window shows
 */
GCancellable *graft_batch_trial_start (GraftWorkspace *workspace, const GraftBatchChoices *choices,
                                       gpointer source, GAsyncReadyCallback callback);
/** @report: (out) (transfer full): set on failure too */
gboolean graft_batch_trial_finish (GAsyncResult *result, GraftBatchReport **report, GError **error);
