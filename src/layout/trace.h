/* Everything that some values depend on, or that depends on them. */
#pragma once

#include "model/model.h"

typedef struct
{
  guint8 *nodes, *values; /* by id: whether it is reached */
  GraftId node_limit, value_limit;
  guint n_nodes; /* without those it started from */
} GraftTrace;

/**
 * Follows the edges of @graph, where a node also reads what its bodies capture.
 *
 * @value: (nullable): a further start
 * Returns: (transfer full)
 */
GraftTrace *graft_trace_new (const GraftGraph *graph, const GraftId *nodes, guint n_nodes,
                             const GraftValue *value, gboolean downstream);
void graft_trace_free (GraftTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTrace, graft_trace_free)
