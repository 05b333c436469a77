/* The page of several nodes, or of a group. */
#include "app/inspector/page.h"

static int
compare_counts (gconstpointer a, gconstpointer b)
{
  const GraftOpCount *first = a, *second = b;

  return first->count != second->count ? (first->count < second->count ? 1 : -1)
                                       : strcmp (first->op_type, second->op_type);
}

static GArray *
count_operators (const GraftNode *const *nodes, guint n_nodes)
{
  GArray *counts = g_array_new (FALSE, FALSE, sizeof (GraftOpCount));
  g_autoptr (GHashTable) positions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < n_nodes; i++)
    {
      GraftOpCount count = { graft_node_get_domain (nodes[i]), nodes[i]->op_type, 1 };
      g_autofree char *key = g_strconcat (count.domain, "\n", count.op_type, NULL);
      gpointer position;

      if (g_hash_table_lookup_extended (positions, key, NULL, &position))
        g_array_index (counts, GraftOpCount, GPOINTER_TO_UINT (position)).count++;
      else
        {
          g_hash_table_insert (positions, g_steal_pointer (&key), GUINT_TO_POINTER (counts->len));
          g_array_append_val (counts, count);
        }
    }
  g_array_sort (counts, compare_counts);
  return counts;
}

static void
add_new (GPtrArray *values, GHashTable *seen, GraftValue *value)
{
  if (g_hash_table_add (seen, value))
    g_ptr_array_add (values, value);
}

static gboolean
leaves (const GraftValue *value, GHashTable *members)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (!g_hash_table_contains (members, graft_node_get_ancestor_in (value->uses[i].node, value->graph)))
      return TRUE;
  return graft_value_is_output (value);
}

static gboolean
enters (const GraftValue *value, GHashTable *members)
{
  g_autoptr (GraftWeight) constant = graft_value_dup_constant (value);

  return constant == NULL && !g_hash_table_contains (members, value->producer);
}

/* The values that cross into and out of the nodes, other than constants. */
static void
add_boundary (GraftPage *page, const GraftNode *const *nodes, guint count)
{
  g_autoptr (GHashTable) members = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();

  for (guint i = 0; i < count; i++)
    g_hash_table_add (members, (gpointer) nodes[i]);
  for (guint i = 0; i < count; i++)
    {
      g_autoptr (GPtrArray) read = g_ptr_array_new ();

      for (guint k = 0; k < nodes[i]->n_inputs; k++)
        g_ptr_array_add (read, nodes[i]->inputs[k]);
      if (graft_node_has_graphs (nodes[i]))
        graft_node_collect_captures (nodes[i], read);
      for (guint k = 0; k < read->len; k++)
        if (read->pdata[k] != NULL && enters (read->pdata[k], members))
          add_new (inputs, seen, read->pdata[k]);
      for (guint k = 0; k < nodes[i]->n_outputs; k++)
        if (nodes[i]->outputs[k] != NULL && leaves (nodes[i]->outputs[k], members))
          add_new (outputs, seen, nodes[i]->outputs[k]);
    }
  graft_page_add_values (page, "inputs", _ ("Inputs"), inputs);
  graft_page_add_values (page, "outputs", _ ("Outputs"), outputs);
}

void
graft_page_describe_nodes (GraftPage *page, const GraftId *ids, guint count, const char *group_name)
{
  g_autofree const GraftNode **nodes = g_new (const GraftNode *, count);

  for (guint i = 0; i < count; i++)
    nodes[i] = graft_model_get_node (page->model, ids[i]);
  page->title = g_strdup (group_name != NULL ? group_name : _ ("Selection"));
  page->subtitle = graft_format_node_count (count);

  g_autoptr (GArray) counts = count_operators (nodes, count);

  graft_page_add_cost (page, graft_cost_of_nodes (page->shapes, nodes, count));
  add_boundary (page, nodes, count);
  graft_page_add_operators (page, counts);
  graft_form_add_section (page->form, "commands", NULL);
  graft_form_add_command (page->form, _ ("Extract as a New Model"), "win.extract-selection", NULL);
  graft_form_add_command (page->form, _ ("Delete Nodes"), "win.delete", NULL);
}
