/* The page of several nodes, or of a group. */
#include "app/inspector/page.h"
#include "edit/selection.h"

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

void
graft_page_describe_nodes (GraftPage *page, const GraftId *ids, guint count, const char *group_name)
{
  g_autoptr (GPtrArray) selected = g_ptr_array_new ();

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (selected, graft_model_get_node (page->model, ids[i]));
  page->title = g_strdup (group_name != NULL ? group_name : _ ("Selection"));
  page->subtitle = graft_format_node_count (count);

  const GraftNode *const *nodes = (const GraftNode *const *) selected->pdata;
  g_autoptr (GArray) counts = count_operators (nodes, count);
  g_autoptr (GPtrArray) inputs = graft_selection_list_inputs (selected);
  g_autoptr (GPtrArray) outputs = graft_selection_list_outputs (selected);

  graft_page_add_cost (page, graft_cost_of_nodes (page->shapes, nodes, count));
  graft_page_add_values (page, "inputs", _ ("Inputs"), inputs);
  graft_page_add_values (page, "outputs", _ ("Outputs"), outputs);
  graft_page_add_operators (page, counts);
  graft_form_add_section (page->form, "commands", NULL);
  graft_form_add_command (page->form, _ ("Extract as a New Model"), "win.extract-selection", NULL);
  graft_form_add_command (page->form, _ ("Delete Nodes"), "win.delete", NULL);
}
