#include "app/document/scope.h"

char *
graft_dup_graph_title (const GraftGraph *graph)
{
  if (graph->function != NULL)
    return g_strdup (graph->function->name);
  for (guint i = 0; graph->owner != NULL && i < graph->owner->n_attrs; i++)
    {
      const GraftAttr *attr = &graph->owner->attrs[i];

      for (guint k = 0; graft_attr_has_graphs (attr) && k < attr->count; k++)
        if (attr->graphs[k] == graph)
          return g_strdup_printf (attr->count > 1 ? "%s %u" : "%s", attr->name, k);
    }
  return g_strdup (_ ("Main Graph"));
}

gboolean
graft_value_is_used_within (const GraftValue *value, const GraftGraph *graph)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (graft_node_get_ancestor_in (value->uses[i].node, graph) != NULL)
      return TRUE;
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    for (const GraftGraph *inner = entry->graph; inner != NULL; inner = graft_graph_get_parent (inner))
      if (inner == graph)
        return TRUE;
  return FALSE;
}

GraftGraph *
graft_node_get_first_graph (const GraftNode *node)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  const GraftAttr *preferred = graft_node_find_attr (node, "then_branch");

  if (preferred != NULL && graft_attr_has_graphs (preferred) && preferred->count > 0)
    return preferred->graphs[0];
  for (guint i = 0; i < node->n_attrs; i++)
    if (graft_attr_has_graphs (&node->attrs[i]) && node->attrs[i].count > 0)
      return node->attrs[i].graphs[0];
  return function != NULL ? function->body : NULL;
}

const char *
graft_value_get_role_title (const GraftValue *value)
{
  if (graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL)
    return _ ("Initializer");
  if (graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL)
    return _ ("Input");
  if (graft_value_is_output (value))
    return _ ("Output");
  return graft_node_is (value->producer, "Constant") ? _ ("Constant") : _ ("Value");
}
