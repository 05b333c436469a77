/* The page of several nodes, or of a group. */
#include "app/inspector/page.h"
#include "edit/selection.h"

void
graft_page_describe_nodes (GraftPage *page, const GraftId *ids, guint count, const char *group_name)
{
  g_autoptr (GPtrArray) selected = g_ptr_array_new ();

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (selected, graft_model_get_node (page->model, ids[i]));
  page->title = g_strdup (group_name != NULL ? group_name : _ ("Selection"));
  page->subtitle = graft_format_node_count (count);

  const GraftNode *const *nodes = (const GraftNode *const *) selected->pdata;
  g_autoptr (GArray) counts = graft_count_node_operators (nodes, count);
  g_autoptr (GPtrArray) inputs = graft_selection_list_inputs (selected);
  g_autoptr (GPtrArray) outputs = graft_selection_list_outputs (selected);

  graft_page_add_cost (page, graft_cost_of_nodes (page->shapes, nodes, count));
  graft_page_add_values (page, "inputs", _ ("Inputs"), inputs);
  graft_page_add_values (page, "outputs", _ ("Outputs"), outputs);
  graft_page_add_operators (page, counts);
  graft_form_add_section (page->form, "commands", NULL);
  graft_form_add_command (page->form, _ ("Set an Attribute…"), "win.set-attribute", NULL);
  graft_form_add_command (page->form, _ ("Replace the Operator…"), "win.replace-node", NULL);
  graft_form_add_command (page->form, _ ("Rename by Pattern…"), "win.rename-nodes", NULL);
  graft_form_add_command (page->form, _ ("Extract as a New Model"), "win.extract-selection", NULL);
  graft_form_add_command (page->form, _ ("Delete Nodes"), "win.delete", NULL);
}
