/* Every value of one run, inner ones too: statistics for all, and data for as many as a budget allows. The
 * rest is computed again when asked for. Immutable, and safe to share between threads. */
#pragma once

#include "run/non-finite.h"
#include "tensor/stats.h"

#define GRAFT_DEFAULT_RESULTS_BUDGET ((gsize) 1 << 30)

typedef struct _GraftResults GraftResults;

/* Of an inner value, over all the times that it was computed. */
typedef struct
{
  GraftStats stats; /* of a container, only the counts of NaN and infinity */
  gsize size;       /* in bytes; the largest */
  gint64 count;     /* of a tensor's elements, the last time */
  gboolean is_container;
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
/** Returns: (transfer none) (nullable): the data, if it was kept; of an inner value, the last */
GraftInfo *graft_results_peek (const GraftResults *results, GraftId value);
gsize graft_results_get_kept_size (const GraftResults *results);

/** Returns: milliseconds; negative if the node did not run */
double graft_results_get_node_time (const GraftResults *results, GraftId node);
/** How many nodes ran for these results, as against being reused from the previous ones. */
guint graft_results_count_run (const GraftResults *results);
guint graft_results_count_reused (const GraftResults *results);
/** Returns: (transfer none): of GraftRunFault */
const GArray *graft_results_get_faults (const GraftResults *results);

/** See graft_run_count_entries(). */
guint64 graft_results_count_entries (const GraftResults *results, GraftId graph);
/** See graft_non_finite_finder_get(). Returns: (nullable) */
const GraftNonFinite *graft_results_get_non_finite (const GraftResults *results);

/**
 * Computes @values again, which are of the results' own model and have a summary.
 *
 * Returns: (transfer full): each GraftValue to its data, as it last was
 */
GHashTable *graft_results_fetch (const GraftResults *results, const GPtrArray *values, const GraftJob *job,
                                 GError **error);
/** Gets one value that has a summary or is stored, computing it if it was not kept. Returns: (transfer full)
 */
GraftInfo *graft_results_fetch_one (const GraftResults *results, GraftId id, const GraftJob *job,
                                    GError **error);
/**
 * The same at one entry into the value's graph.
 *
 * @visit: counted from 0; the last if there were fewer
 * @moment: (out)
 */
GraftInfo *graft_results_fetch_visit (const GraftResults *results, GraftId id, guint64 visit,
                                      GraftMoment *moment, const GraftJob *job, GError **error);
/** Runs all inner graphs once more, for @watch to see. Returns: %FALSE if cancelled */
gboolean graft_results_replay (const GraftResults *results, GraftWatchInsideFunc watch, gpointer user_data,
                               const GraftJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftResults, graft_results_unref)
