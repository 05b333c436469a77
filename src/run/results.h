/* Every value of one run: statistics for all, and data for as many as a budget allows. The rest is
 * computed again when asked for. Immutable, and safe to share between threads. */
#pragma once

#include "run/session.h"
#include "tensor/stats.h"

#define GRAFT_DEFAULT_RESULTS_BUDGET ((gsize) 1 << 30)

typedef struct _GraftResults GraftResults;

typedef struct
{
  GraftStats stats; /* of a container, only the counts of NaN and infinity */
  gsize size;       /* in bytes */
} GraftSummary;

typedef struct
{
  GHashTable *feeds;
  const GraftResults *previous; /* nullable: of another version of the model; what still holds is reused */
  gsize budget;                 /* bytes of data to keep, besides the feeds and random draws */
} GraftResultsRequest;

/** Returns: (transfer full): %NULL if cancelled, or if the feeds do not fit */
GraftResults *graft_results_compute (const GraftModel *model, const GraftResultsRequest *request,
                                     const GraftJob *job, GError **error);
GraftResults *graft_results_ref (const GraftResults *results);
void graft_results_unref (GraftResults *results);

const GraftModel *graft_results_get_model (const GraftResults *results);
/** Returns: (nullable): %NULL for a weight, or a value that could not be computed */
const GraftSummary *graft_results_get_summary (const GraftResults *results, GraftId value);
/** Returns: (transfer none) (nullable): the data, if it was kept */
GraftInfo *graft_results_peek (const GraftResults *results, GraftId value);
gsize graft_results_get_kept_size (const GraftResults *results);

/** Returns: milliseconds; negative if the node did not run */
double graft_results_get_node_time (const GraftResults *results, GraftId node);
/** How many nodes ran for these results, as against being reused from the previous ones. */
guint graft_results_count_run (const GraftResults *results);
guint graft_results_count_reused (const GraftResults *results);
/** Returns: (transfer none): of GraftRunFault */
const GArray *graft_results_get_faults (const GraftResults *results);

/**
 * Follows the first NaN, or failing that the first infinity, back to where it arises.
 *
 * Returns: a node's output, a weight or an input; 0 if every number is finite
 */
GraftId graft_results_get_non_finite_origin (const GraftResults *results);

/** Gets @values of the results' own model, computing those that were not kept. Returns: (transfer full) */
GraftRun *graft_results_fetch (const GraftResults *results, const GPtrArray *values, const GraftJob *job,
                               GError **error);

/** The same for one value that has a summary. Returns: (transfer full) */
GraftInfo *graft_results_fetch_one (const GraftResults *results, GraftId id, const GraftJob *job,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftResults, graft_results_unref)
