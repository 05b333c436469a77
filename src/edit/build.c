#include "edit/build.h"

GraftGraph *
graft_build_get_constant_home (GraftGraph *graph)
{
  /* An inner graph's inputs are fixed by its operator, so it cannot take an initializer that needs one. */
  if (graft_graph_get_function (graph) == NULL && graph->model->ir_version < GRAFT_IR_FREE_INITIALIZERS)
    return graph->model->graph;
  return graph;
}

void
graft_build_define_constant (GraftValue *value, GraftWeight *weight)
{
  GraftGraph *graph = value->graph;

  if (graft_graph_get_function (graph) != NULL)
    {
      g_autofree char *name = graft_model_dup_unique_node_name (graph->model, value->name);
      GraftNode *node = graft_graph_add_node (graph, graph->first_node, "", "Constant", name);

      graft_node_set_weight (node, "value", weight);
      graft_node_set_output (node, 0, value);
      return;
    }

  graft_graph_add_initializer (graph, value, weight);
  if (graph->model->ir_version < GRAFT_IR_FREE_INITIALIZERS
      && graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL)
    graft_graph_add_entry (graph, GRAFT_ROLE_INPUT, value, graft_weight_get_info (weight));
}

GraftValue *
graft_build_value (GraftGraph *graph, const char *wish)
{
  g_autofree char *name = graft_model_dup_unique_value_name (graph->model, wish);

  return graft_graph_add_value (graph, name);
}

GraftValue *
graft_build_constant (GraftGraph *graph, const char *wish, const GraftTensor *tensor)
{
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);
  GraftValue *value = graft_build_value (graft_build_get_constant_home (graph), wish);

  graft_build_define_constant (value, weight);
  return value;
}

GraftValue *
graft_build_ints (GraftGraph *graph, const char *wish, guint count, const gint64 *values)
{
  g_autoptr (GraftTensor) tensor = graft_tensor_new_ints (count, values);

  return graft_build_constant (graph, wish, tensor);
}

GraftNode *
graft_build_node (GraftGraph *graph, GraftNode *before, const char *op_type, const char *wish, guint n_inputs,
                  GraftValue *const *inputs)
{
  g_autofree char *name = graft_model_dup_unique_node_name (graph->model, wish);
  GraftNode *node = graft_graph_add_node (graph, before, "", op_type, name);

  for (guint i = 0; i < n_inputs; i++)
    graft_node_set_input (node, i, inputs[i]);
  graft_node_set_output (node, 0, graft_build_value (graph, wish));
  return node;
}

static void
replace_constant_node (GraftNode *node, GraftWeight *weight)
{
  for (guint i = node->n_attrs; i > 0; i--)
    if (!g_str_equal (node->attrs[i - 1].name, "value"))
      graft_node_remove_attr (node, node->attrs[i - 1].name);
  graft_node_set_weight (node, "value", weight);
}

void
graft_build_replace_constant (GraftValue *value, const GraftTensor *tensor)
{
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

  if (graft_node_is (value->producer, "Constant"))
    replace_constant_node (value->producer, weight);

  for (GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_INITIALIZER)
      graft_entry_set_weight (entry, weight);
    else if (entry->type->kind != GRAFT_KIND_UNKNOWN)
      graft_entry_set_type (entry, graft_weight_get_info (weight));
}

GraftValue *
graft_build_set_constant_input (GraftNode *node, guint index, const GraftTensor *tensor)
{
  GraftValue *value = graft_node_get_input (node, index);
  gboolean is_stored = value != NULL && graft_value_is_stored (value);
  g_autofree char *wish = NULL;

  if (is_stored && value->n_uses == 1 && !graft_value_is_output (value))
    {
      graft_build_replace_constant (value, tensor);
      return value;
    }

  if (is_stored)
    wish = g_strdup (value->name);
  else
    wish = g_strdup_printf ("%s_input_%u", graft_node_get_label (node), index);
  value = graft_build_constant (node->graph, wish, tensor);
  graft_node_set_input (node, index, value);
  return value;
}
