#include "layout/roles.h"

#define MAX_ARITHMETIC_ELEMENTS 32

static gboolean
is_initializer (const GraftValue *value)
{
  return value != NULL && value->producer == NULL
         && graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL
         && (value->graph->owner == NULL || graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL);
}

static gboolean
is_plain_constant (const GraftNode *node)
{
  return graft_node_is (node, "Constant") && node->n_inputs == 0 && node->n_attrs == 1
         && node->attrs[0].reference == NULL;
}

/* Exporters share equal weights through Identity nodes, which say nothing about the computation. */
static gboolean
can_fold (const GraftNode *node)
{
  const GraftValue *value = node->n_outputs == 1 ? node->outputs[0] : NULL;

  if (value == NULL || value->n_uses == 0)
    return FALSE;
  if (!is_plain_constant (node)
      && !(node->n_inputs == 1 && is_initializer (node->inputs[0]) && graft_node_is (node, "Identity")))
    return FALSE;
  for (guint i = 0; i < value->n_uses; i++)
    if (value->uses[i].node->graph != node->graph)
      return FALSE;
  return !graft_value_is_output (value);
}

gboolean
graft_roles_is_constant (const guint8 *roles, const GraftGraph *graph, const GraftValue *value)
{
  if (value->producer == NULL)
    return is_initializer (value);
  if (value->producer->graph != graph)
    return is_plain_constant (value->producer);
  return (roles[value->producer->id] & GRAFT_NODE_FOLDED) != 0;
}

static gboolean
gives_few_numbers (const GraftNode *node, const GraftShapes *shapes, gboolean floats_too)
{
  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftInfo *info = node->outputs[i] != NULL ? graft_shapes_get (shapes, node->outputs[i]) : NULL;
      GraftDim count;

      if (info == NULL || info->kind != GRAFT_KIND_TENSOR || info->rank < 0 || info->rank > 2)
        return FALSE;
      count = graft_info_count (info);
      if (!graft_dim_is_int (count) || count.value > MAX_ARITHMETIC_ELEMENTS)
        return FALSE;
      if (graft_dtype_is_float (info->dtype) && !floats_too)
        return FALSE;
    }
  return node->n_outputs > 0;
}

static GraftNodeRoles
find_roles (const GraftNode *node, const GPtrArray *reads, const guint8 *roles, const GraftShapes *shapes)
{
  gboolean only_numbers = node->n_inputs > 0 && !graft_node_has_graphs (node), reads_arithmetic = FALSE;

  if (can_fold (node))
    return GRAFT_NODE_FOLDED;
  if (graft_node_is (node, "Shape") || graft_node_is (node, "Size"))
    return shapes != NULL && gives_few_numbers (node, shapes, FALSE) ? GRAFT_NODE_ARITHMETIC : 0;
  for (guint i = 0; i < reads->len; i++)
    {
      const GraftValue *value = reads->pdata[i];

      if (graft_roles_is_constant (roles, node->graph, value))
        continue;
      if (value->producer == NULL || value->producer->graph != node->graph
          || (roles[value->producer->id] & GRAFT_NODE_DATA))
        return GRAFT_NODE_DATA;
      if (roles[value->producer->id] & GRAFT_NODE_ARITHMETIC)
        reads_arithmetic = TRUE;
      else
        only_numbers = FALSE;
    }
  return only_numbers && shapes != NULL && gives_few_numbers (node, shapes, reads_arithmetic)
             ? GRAFT_NODE_ARITHMETIC
             : 0;
}

guint8 *
graft_roles_new (const GraftGraph *graph, const GraftId *order, const GraftShapes *shapes)
{
  guint8 *roles = g_new0 (guint8, graft_model_node_id_limit (graph->model));
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (graph->model, order[i]);

      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (node, reads);
      roles[node->id] = find_roles (node, reads, roles, shapes);
    }
  return roles;
}
