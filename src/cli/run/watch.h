/* What `graft-cli run` notices while the model runs. */
#pragma once

#include "compare/quantizers.h"

typedef struct
{
  GraftNonFiniteFinder *finder;
  GArray *quantizer_faults; /* of GraftQuantizerFault */

  /*< private >*/
  GHashTable *picks; /* inner values that are asked for, to their data or %NULL */
  GArray *iteration; /* of guint64; empty for the last */
} GraftRunWatch;

/** @iteration: (nullable): as given to --iteration. Returns: (transfer full): %NULL if that is malformed */
GraftRunWatch *graft_run_watch_new (const GraftModel *model, const char *iteration, GError **error);
void graft_run_watch_free (GraftRunWatch *watch);

/** Asks for the inner values called @name. Returns: whether there are any */
gboolean graft_run_watch_pick (GraftRunWatch *watch, const GraftModel *model, const char *name);
gboolean graft_run_watch_has_picks (const GraftRunWatch *watch);
/** Makes @request, which has its feeds, report to @watch. */
void graft_run_watch_attach (GraftRunWatch *watch, const GraftModel *model, GraftRunRequest *request);

/**
 * @value: (out): the one of that name that was computed
 * Returns: (transfer none): its data; %NULL if none was, or several were
 */
GraftInfo *graft_run_watch_get_pick (const GraftRunWatch *watch, const char *name, const GraftValue **value,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftRunWatch, graft_run_watch_free)
