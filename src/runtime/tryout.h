/* Tries a model in a real runtime, holds its outputs against Graft's, and finds the node at which it goes
 * wrong. That is done by running ever shorter beginnings of the model, so it works for any runtime and any
 * message. */
#pragma once

#include "runtime/runtime.h"

typedef enum
{
  GRAFT_TRYOUT_AGREES,
  GRAFT_TRYOUT_UNCOMPARED, /* it runs, but not every output could be compared */
  GRAFT_TRYOUT_DIFFERS,
  GRAFT_TRYOUT_FAILS,
} GraftTryoutOutcome;

typedef struct
{
  GraftTryoutOutcome outcome;
  char *title;   /* of the runtime */
  char *summary; /* whole sentences */
  GraftId node;  /* the first that goes wrong, or 0 */
  char *detail;  /* nullable: sentences on that node */
  double max_error;

  /*< private >*/
  struct _GraftTrier *trier;
} GraftTryout;

/**
 * @model: frozen. @path: (nullable): as for graft_runtime_run()
 * Returns: (transfer full): %NULL if cancelled, or if the runtime cannot be started
 */
GraftTryout *graft_tryout_new (const GraftRuntime *runtime, const GraftModel *model, const char *path,
                               GHashTable *feeds, double tolerance, const GraftJob *job, GError **error);
GraftTryout *graft_tryout_ref (const GraftTryout *tryout);
void graft_tryout_unref (GraftTryout *tryout);

const char *graft_tryout_outcome_get_name (GraftTryoutOutcome outcome);

/**
 * Saves the shortest run of nodes up to @tryout's node that still goes wrong, and its inputs in an .npz file
 * of the same name.
 *
 * Returns: (transfer full): a sentence on what was saved
 */
char *graft_tryout_save_failing_part (const GraftTryout *tryout, const char *path, const GraftJob *job,
                                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTryout, graft_tryout_unref)
