/* Removes nodes and initializers that nothing needs. */
#include "edit/build.h"

void
graft_build_remove_entries (GraftValue *value, GraftRole role)
{
  GraftEntry *entry;

  while ((entry = graft_value_find_entry (value, role)) != NULL)
    graft_entry_remove (entry);
}

void
graft_build_remove_node (GraftNode *node)
{
  g_autofree GraftValue **outputs = g_memdup2 (node->outputs, node->n_outputs * sizeof *outputs);
  guint n_outputs = node->n_outputs;

  graft_node_remove (node);
  for (guint i = 0; i < n_outputs; i++)
    if (outputs[i] != NULL && !graft_value_is_used (outputs[i]))
      graft_build_remove_entries (outputs[i], GRAFT_ROLE_VALUE_INFO);
}

static gboolean
remove_initializer (GraftValue *value)
{
  if (graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) == NULL)
    return FALSE;

  /* An inner graph's inputs are matched by position, so each of them stays. */
  if (value->graph != value->graph->model->graph && graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL)
    return FALSE;

  graft_build_remove_entries (value, GRAFT_ROLE_INITIALIZER);
  graft_build_remove_entries (value, GRAFT_ROLE_INPUT);
  graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  return TRUE;
}

static gboolean
has_used_output (const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      return TRUE;
  return FALSE;
}

void
graft_build_prune (GraftValue *value)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_add (pending, value);
  while (pending->len > 0)
    {
      GraftValue *next = g_ptr_array_steal_index (pending, pending->len - 1);

      if (next == NULL || graft_value_is_used (next))
        continue;

      if (next->producer == NULL)
        remove_initializer (next);
      else if (!has_used_output (next->producer))
        {
          graft_node_collect_reads (next->producer, pending);
          graft_build_remove_node (next->producer);
        }
    }
}

static void
add_outputs (const GraftGraph *graph, GPtrArray *values)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (values, graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value);
}

/* Returns: (transfer full): a flag for each node id */
static guint8 *
mark_needed_nodes (const GraftModel *model, const GPtrArray *graphs)
{
  guint8 *needed = g_new0 (guint8, graft_model_node_id_limit (model));
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  for (guint i = 0; i < graphs->len; i++)
    if (((GraftGraph *) graphs->pdata[i])->owner == NULL)
      add_outputs (graphs->pdata[i], pending);

  while (pending->len > 0)
    {
      const GraftValue *value = g_ptr_array_steal_index (pending, pending->len - 1);
      const GraftNode *node = value != NULL ? value->producer : NULL;

      if (node == NULL || needed[node->id])
        continue;

      needed[node->id] = TRUE;
      for (guint i = 0; i < node->n_inputs; i++)
        g_ptr_array_add (pending, node->inputs[i]);
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          add_outputs (node->attrs[i].graphs[j], pending);
    }
  return needed;
}

static guint
prune_initializers (GraftGraph *graph)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();
  guint removed = 0;

  for (guint i = graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i > 0; i--)
    {
      GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i - 1)->value;

      if (!graft_value_is_used (value))
        g_ptr_array_add (unused, value);
    }
  for (guint i = 0; i < unused->len; i++)
    removed += remove_initializer (unused->pdata[i]);
  return removed;
}

static void
prune_stored_shapes (GraftGraph *graph)
{
  for (guint i = graft_graph_count (graph, GRAFT_ROLE_VALUE_INFO); i > 0; i--)
    {
      GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_VALUE_INFO, i - 1);

      if (!graft_value_is_defined (entry->value) && !graft_value_is_used (entry->value))
        graft_entry_remove (entry);
    }
}

guint
graft_build_prune_model (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autofree guint8 *needed = mark_needed_nodes (model, graphs);
  guint removed = 0;

  /* Inner graphs come first, so none is visited after its owner has gone. */
  for (guint i = graphs->len; i > 0; i--)
    {
      GraftGraph *graph = graphs->pdata[i - 1];

      GRAFT_FOR_EACH_NODE (node, graph)
        if (!needed[node->id])
          {
            graft_node_remove (node);
            removed++;
          }
      removed += prune_initializers (graph);
      prune_stored_shapes (graph);
    }
  return removed;
}
