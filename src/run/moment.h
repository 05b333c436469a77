/* When in a run a value was computed, which for an inner value is one time of many. */
#pragma once

#include "run/session.h"

#define GRAFT_MAX_LOOP_DEPTH GRAFT_MAX_NESTING

typedef struct
{
  guint64 visit; /* GraftVisit.number; 0 in the main graph */
  GraftId call;  /* the innermost node that called a function, or 0 */
  guint n_loops;
  guint64 iteration[GRAFT_MAX_LOOP_DEPTH]; /* of each enclosing loop, the outermost first */
} GraftMoment;

/** @visit: (nullable) */
void graft_moment_init (GraftMoment *moment, const GraftVisit *visit);
/** Returns: (transfer full) (nullable): such as "iteration 2"; %NULL outside loops and functions */
char *graft_moment_to_string (const GraftMoment *moment, const GraftModel *model);
/** Returns: (transfer full): graft_describe_place(), with the moment if there is one */
char *graft_describe_place_at (const GraftValue *value, const GraftMoment *moment);

/** Whether @node may enter its graph more than once. */
gboolean graft_node_is_loop (const GraftNode *node);
/** Whether @node has inner graphs or calls a function. */
gboolean graft_node_has_inside (const GraftNode *node);
/** Returns: (transfer container): those graphs, or that function's body */
GPtrArray *graft_node_list_inside (const GraftNode *node);
