#include "edit/selection.h"

#include "edit/delete.h"

static GHashTable *
make_set (const GPtrArray *nodes)
{
  GHashTable *set = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_add (set, nodes->pdata[i]);
  return set;
}

/* An outer graph's nodes cannot come along, so only what it stores counts as constant. */
static gboolean
comes_along (const GraftValue *value, const GraftGraph *graph)
{
  return graft_value_is_stored (value) || (value->graph == graph && graft_edit_is_constant (value));
}

GPtrArray *
graft_selection_list_inputs (const GPtrArray *nodes)
{
  g_autoptr (GHashTable) seen = make_set (nodes);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  GPtrArray *inputs = g_ptr_array_new ();

  for (guint i = 0; i < nodes->len; i++)
    graft_node_collect_reads (nodes->pdata[i], reads);

  for (guint i = 0; i < reads->len; i++)
    {
      GraftValue *value = reads->pdata[i];

      if (!g_hash_table_contains (seen, value->producer) && g_hash_table_add (seen, value)
          && !comes_along (value, ((GraftNode *) nodes->pdata[0])->graph))
        g_ptr_array_add (inputs, value);
    }
  return inputs;
}

static gboolean
leaves (const GraftValue *value, GHashTable *selected)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (!g_hash_table_contains (selected, graft_node_get_ancestor_in (value->uses[i].node, value->graph)))
      return !graft_node_is (value->producer, "Constant");
  return graft_value_is_output (value) || (value->n_uses == 0 && value->producer_index == 0);
}

GPtrArray *
graft_selection_list_outputs (const GPtrArray *nodes)
{
  g_autoptr (GHashTable) selected = make_set (nodes);
  GPtrArray *outputs = g_ptr_array_new ();

  GRAFT_FOR_EACH_NODE (node, ((GraftNode *) nodes->pdata[0])->graph)
    for (guint i = 0; g_hash_table_contains (selected, node) && i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && leaves (node->outputs[i], selected))
        g_ptr_array_add (outputs, node->outputs[i]);
  return outputs;
}
