/* What results.c records and results-fetch.c reads. */
#pragma once

#include "run/results.h"

typedef struct
{
  gboolean known;
  gboolean fed;
  gboolean pinned; /* it could not be computed again, so it is kept whatever the budget */
  GraftSummary summary;
  guint64 last_visit;
  GraftInfo *data; /* owned, nullable: of that visit */
} GraftRecord;

struct _GraftResults
{
  const GraftModel *model;
  GraftRecord *records;     /* by value id */
  float *times;             /* by node id */
  GHashTable *last_moments; /* ids of the inner graphs that were entered, to a GraftMoment */
  GraftRun *run;            /* for its faults */
  GraftNonFiniteFinder *finder;
  gsize budget, kept_size;
  gboolean has_inner_random;
  guint n_run, n_reused;
};

/** Runs with all that was kept as feeds, but for the values of @again (nullable). */
GraftRun *graft_results_run_from_kept (const GraftResults *results, GraftRunRequest request,
                                       const GPtrArray *again, const GraftJob *job, GError **error);
