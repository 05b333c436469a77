#include "cost/cost.h"

#include "cost/macs.h"

typedef struct
{
  const GraftShapes *shapes;
  GHashTable *seen; /* constants and function bodies */
  GraftCost cost;
  guint depth; /* of bodies, whose number of runs is not known */
} Tally;

static void
add_constant (Tally *tally, const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
  const GraftInfo *info;
  GraftDim count;

  if (weight == NULL || !g_hash_table_add (tally->seen, (gpointer) value))
    return;
  info = graft_weight_get_info (weight);
  count = graft_info_count (info);
  tally->cost.bytes += graft_weight_get_byte_size (weight);
  if (info->dtype != GRAFT_DTYPE_INT64 && info->dtype != GRAFT_DTYPE_BOOL && count.value > 0
      && count.value <= GRAFT_MAX_ELEMENTS && tally->cost.parameters < G_MAXINT64 / 2)
    tally->cost.parameters += count.value;
}

static void add_node (Tally *tally, const GraftNode *node);

static void
add_body (Tally *tally, const GraftGraph *body)
{
  if (tally->depth >= GRAFT_MAX_CALL_DEPTH || !g_hash_table_add (tally->seen, (gpointer) body))
    return;
  tally->depth++;
  GRAFT_FOR_EACH_NODE (node, body)
    add_node (tally, node);
  tally->depth--;
}

static void
add_node (Tally *tally, const GraftNode *node)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  GraftDim macs;

  for (guint i = 0; i < node->n_inputs; i++)
    add_constant (tally, node->inputs[i]);
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      add_body (tally, node->attrs[i].graphs[k]);
  if (function != NULL)
    add_body (tally, function->body);

  else if (graft_node_count_macs (tally->shapes, node, &macs))
    tally->cost.macs = tally->depth > 0 ? graft_dim_unknown () : graft_dim_add (tally->cost.macs, macs);
}

GraftCost
graft_cost_of_nodes (const GraftShapes *shapes, const GraftNode *const *nodes, guint count)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Tally tally = { shapes, seen };

  for (guint i = 0; i < count; i++)
    add_node (&tally, nodes[i]);
  return tally.cost;
}

GraftCost
graft_cost_of_model (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Tally tally = { shapes, seen };

  GRAFT_FOR_EACH_NODE (node, model->graph)
    add_node (&tally, node);
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER); i++)
    add_constant (&tally, graft_graph_get_entry (model->graph, GRAFT_ROLE_INITIALIZER, i)->value);
  return tally.cost;
}
