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

static void
renaming_clear (gpointer data)
{
  g_free (((GraftRenaming *) data)->new_name);
}

static void
add_value (GArray *renamings, GraftValue *value, GHashTable *seen)
{
  if (value != NULL && g_hash_table_add (seen, value))
    g_array_append_vals (renamings, &(GraftRenaming){ NULL, value, value->name }, 1);
}

static GArray *
list_names (const GraftGraph *graph, const GPtrArray *nodes, gboolean of_values)
{
  g_autoptr (GHashTable) selected = nodes != NULL ? make_set (nodes) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GArray *renamings = g_array_new (FALSE, FALSE, sizeof (GraftRenaming));

  for (guint i = 0; of_values && nodes == NULL && i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    add_value (renamings, graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value, seen);

  GRAFT_FOR_EACH_NODE (node, graph)
    {
      if (selected != NULL && !g_hash_table_contains (selected, node))
        continue;
      if (!of_values)
        g_array_append_vals (renamings, &(GraftRenaming){ node, NULL, node->name }, 1);
      for (guint i = 0; of_values && i < node->n_inputs; i++)
        if (node->inputs[i] != NULL && graft_value_is_stored (node->inputs[i]))
          add_value (renamings, node->inputs[i], seen);
      for (guint i = 0; of_values && i < node->n_outputs; i++)
        add_value (renamings, node->outputs[i], seen);
    }
  return renamings;
}

GArray *
graft_selection_plan_renaming (const GraftGraph *graph, const GPtrArray *nodes, gboolean of_values,
                               const char *pattern, const char *replacement, GError **error)
{
  g_autoptr (GArray) names = list_names (graph, nodes, of_values);
  g_autoptr (GArray) renamings = g_array_new (FALSE, FALSE, sizeof (GraftRenaming));
  g_autoptr (GError) cause = NULL;
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, &cause);

  g_array_set_clear_func (renamings, renaming_clear);
  for (guint i = 0; cause == NULL && i < names->len; i++)
    {
      GraftRenaming renaming = g_array_index (names, GraftRenaming, i);

      if (!g_utf8_validate (renaming.old_name, -1, NULL))
        continue;
      renaming.new_name = g_regex_replace (regex, renaming.old_name, -1, 0, replacement, 0, &cause);
      if (renaming.new_name != NULL && !g_str_equal (renaming.new_name, renaming.old_name))
        g_array_append_val (renamings, renaming);
      else
        g_free (renaming.new_name);
    }

  if (cause != NULL)
    graft_fail (error, GRAFT_ERROR_SYNTAX, "%s", cause->message);
  else if (renamings->len == 0)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The pattern “%s” changes no name."), pattern);
  else
    return g_steal_pointer (&renamings);
  return NULL;
}

gboolean
graft_selection_rename (const GArray *renamings, GError **error)
{
  for (guint i = 0; i < renamings->len; i++)
    {
      const GraftRenaming *renaming = &g_array_index (renamings, GraftRenaming, i);
      g_autofree char *passing = g_uuid_string_random ();

      if (renaming->node != NULL)
        graft_node_set_name (renaming->node, passing);
      else
        graft_value_set_name (renaming->value, passing);
    }

  for (guint i = 0; i < renamings->len; i++)
    {
      const GraftRenaming *renaming = &g_array_index (renamings, GraftRenaming, i);

      if (renaming->node != NULL ? !graft_edit_rename_node (renaming->node, renaming->new_name, error)
                                 : !graft_edit_rename_value (renaming->value, renaming->new_name, error))
        return FALSE;
    }
  return TRUE;
}
