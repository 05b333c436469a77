#include "layout/trace.h"

typedef struct
{
  GraftTrace *trace;
  const GraftGraph *graph;
  gboolean downstream;
  GPtrArray *queue;
} Tracing;

static void
reach_node (Tracing *tracing, GraftNode *node)
{
  if (node == NULL || node->graph != tracing->graph || tracing->trace->nodes[node->id])
    return;
  tracing->trace->nodes[node->id] = TRUE;
  g_ptr_array_add (tracing->queue, node);
}

static void
reach_value (Tracing *tracing, const GraftValue *value)
{
  if (value == NULL || tracing->trace->values[value->id])
    return;
  tracing->trace->values[value->id] = TRUE;
  if (!tracing->downstream)
    reach_node (tracing, value->producer);
  for (guint i = 0; tracing->downstream && i < value->n_uses; i++)
    reach_node (tracing, graft_node_get_ancestor_in (value->uses[i].node, tracing->graph));
  for (const GraftEntry *entry = value->entries; tracing->downstream && entry != NULL;
       entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_OUTPUT && entry->graph != tracing->graph && entry->graph->owner != NULL)
      reach_node (tracing, graft_node_get_ancestor_in (entry->graph->owner, tracing->graph));
}

GraftTrace *
graft_trace_new (const GraftGraph *graph, const GraftId *nodes, guint n_nodes, const GraftValue *value,
                 gboolean downstream)
{
  GraftTrace *trace = g_new0 (GraftTrace, 1);
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  Tracing tracing = { trace, graph, downstream, queue };
  guint n_starts;

  trace->node_limit = graft_model_node_id_limit (graph->model);
  trace->value_limit = graft_model_value_id_limit (graph->model);
  trace->nodes = g_new0 (guint8, trace->node_limit);
  trace->values = g_new0 (guint8, trace->value_limit);
  for (guint i = 0; i < n_nodes; i++)
    reach_node (&tracing, graft_model_get_node (graph->model, nodes[i]));
  n_starts = queue->len;
  reach_value (&tracing, value);
  for (guint next = 0; next < queue->len; next++)
    {
      const GraftNode *node = queue->pdata[next];

      g_ptr_array_set_size (reads, 0);
      if (!downstream)
        graft_node_collect_reads (node, reads);
      for (guint i = 0; i < (downstream ? node->n_outputs : reads->len); i++)
        reach_value (&tracing, downstream ? node->outputs[i] : reads->pdata[i]);
    }
  trace->n_nodes = queue->len - n_starts;
  return trace;
}

void
graft_trace_free (GraftTrace *trace)
{
  g_free (trace->nodes);
  g_free (trace->values);
  g_free (trace);
}
