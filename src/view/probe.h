/* One value made ready for looking at: its data, statistics and histogram. */
#pragma once

#include "compare/reference.h"

#define GRAFT_PROBE_BINS 48

typedef enum
{
  GRAFT_SIDE_DIFFERENCE,
  GRAFT_SIDE_MODEL,
  GRAFT_SIDE_REFERENCE,
} GraftSide;

typedef struct
{
  GraftId value;
  const GraftWeight *weight;       /* nullable: read in place of a result */
  const GraftResults *results;     /* must have a summary of the value, unless there is a weight */
  const GraftReference *reference; /* nullable */
  GraftSide side;                  /* with a reference */
  guint item;                      /* of a container's tensors */
  guint64 visit;                   /* see graft_results_fetch_visit() */
} GraftProbeRequest;

typedef struct
{
  GraftInfo *data;
  GraftSide side; /* the model's own, if a difference was asked for and cannot be had */
  GraftMoment moment;
  gboolean is_compared, is_at_fault; /* with a reference, at that moment */
  GraftDifference difference;
  guint n_items, item;
  GraftTensor *tensor; /* nullable: for an empty container */
  GraftStats stats;
  gint64 bins[GRAFT_PROBE_BINS];
  gint64 focus; /* the first NaN or infinity, else the largest difference, else -1 */
} GraftProbe;

/** Returns: (transfer full) */
GraftProbe *graft_probe_new (const GraftProbeRequest *request, const GraftJob *job, GError **error);
void graft_probe_free (GraftProbe *probe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftProbe, graft_probe_free)
