/* Runs a model. */
#pragma once

#include "base/job.h"
#include "model/model.h"

/* Keeps loaded weights and prepared kernels between runs. One run at a time. */
typedef struct _GraftSession GraftSession;
typedef struct _GraftRun GraftRun;

/** Sees each value of the main graph as it is computed, on the running thread. Returns: %FALSE to stop the
 * run */
typedef gboolean (*GraftWatchFunc) (const GraftValue *value, GraftInfo *data, gpointer user_data);

/* One entry into a branch, a loop's body or a function. It lasts as long as that does. */
typedef struct _GraftVisit GraftVisit;

struct _GraftVisit
{
  const GraftVisit *outer; /* %NULL if @node is in the main graph */
  const GraftNode *node;   /* the If, the loop or the call */
  const GraftGraph *graph;
  guint64 trip;   /* how often @node has entered a graph since it started */
  guint64 number; /* how often the run has entered @graph before */
};

/** Like GraftWatchFunc, for the inputs of an inner graph and what it computes. */
typedef gboolean (*GraftWatchInsideFunc) (const GraftValue *value, GraftInfo *data, const GraftVisit *visit,
                                          gpointer user_data);

typedef struct
{
  /* Value names to a GraftInfo with data. Any value of the main graph may be given, not only inputs. */
  GHashTable *feeds;
  /* Nullable: the GraftValue to compute and keep; the graph's outputs by default. */
  const GPtrArray *wanted;
  GraftWatchFunc watch; /* nullable */
  gpointer watch_data;
  /* Nullable: value names to data that replaces the computed data, once the watcher has seen that. */
  GHashTable *overrides;
  gboolean watch_only;               /* the wanted values are computed for the watcher, and not kept */
  GraftWatchInsideFunc watch_inside; /* nullable; also gets @watch_data */
} GraftRunRequest;

typedef struct
{
  GraftId node;      /* of the main graph; 0 if a wanted value has no node to blame */
  GError *error;     /* names the node and its actual inputs */
  GPtrArray *inputs; /* the GraftInfo that each input of @culprit had, or %NULL where it had none */
  GraftId culprit;   /* the innermost node that failed: @node, or one inside it */
} GraftRunFault;

/** Returns: (transfer full): an empty table for GraftRunRequest.feeds that owns its keys and values */
GHashTable *graft_feeds_new (void);

/** @model: must not change while the session lives. @threads: 0 for one on each core */
GraftSession *graft_session_new (const GraftModel *model, guint threads);
void graft_session_free (GraftSession *session);

/** Holds only the weights of the step at hand, in inner graphs too: less memory, slower later runs. */
void graft_session_set_frugal (GraftSession *session, gboolean frugal);
/** Lets unwatched runs compute quantised layers of the main graph from their codes. That is faster, and may
 * round a tie otherwise than every other session does. */
void graft_session_allow_integer_layers (GraftSession *session);

/**
 * Computes only what the wanted values need. Past a fault it still computes all that does not depend
 * on it; see graft_run_check().
 *
 * Returns: (transfer full): %NULL if cancelled, or if the feeds do not fit the model
 */
GraftRun *graft_session_run (GraftSession *session, const GraftRunRequest *request, const GraftJob *job,
                             GError **error);
void graft_run_free (GraftRun *run);

/** Returns: (transfer none) (nullable): the data of a wanted value, if it could be computed */
GraftInfo *graft_run_get (const GraftRun *run, const GraftValue *value);

/**
 * @node: (out) (optional): the id of the first node at fault
 * Returns: %FALSE if a node failed, with a message that names it and its actual inputs
 */
gboolean graft_run_check (const GraftRun *run, GraftId *node, GError **error);

/** Returns: (transfer none): of GraftRunFault, in the order they arose */
const GArray *graft_run_get_faults (const GraftRun *run);

/** Returns: the milliseconds that a node took, with all that is inside it and over all trips and calls;
 * negative if it did not run. Inner nodes are timed only while they are watched. */
double graft_run_get_node_time (const GraftRun *run, GraftId node);

/** How often the run entered a branch, a loop's body or a function; 1 for the main graph. */
guint64 graft_run_count_entries (const GraftRun *run, const GraftGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSession, graft_session_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftRun, graft_run_free)
