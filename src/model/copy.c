/* Copies a model. Ids are kept, so each pointer is translated by looking its id up in the copy. */
#include "model/private.h"

static GraftValue *
value_in (const GraftModel *copy, const GraftValue *value)
{
  return value != NULL ? copy->values_by_id->pdata[value->id] : NULL;
}

static GraftNode *
node_in (const GraftModel *copy, const GraftNode *node)
{
  return node != NULL ? copy->nodes_by_id->pdata[node->id] : NULL;
}

static GraftGraph *
graph_in (const GraftModel *copy, const GraftGraph *graph)
{
  return copy->graphs_by_id->pdata[graph->id];
}

static GraftValue **
copy_values (GraftModel *copy, GraftValue *const *values, guint count)
{
  GraftValue **list = graft_arena_new0 (copy->arena, GraftValue *, count);

  for (guint i = 0; i < count; i++)
    list[i] = value_in (copy, values[i]);
  return list;
}

static GraftAttr *
copy_attrs (GraftModel *copy, const GraftAttr *attrs, guint count)
{
  GraftAttr *list = count > 0 ? graft_arena_copy (copy->arena, attrs, count * sizeof (GraftAttr)) : NULL;

  for (guint i = 0; i < count; i++)
    {
      graft_model_hold_attr (copy, &list[i]);
      if (graft_attr_has_graphs (&list[i]))
        {
          GraftGraph **graphs = graft_arena_new0 (copy->arena, GraftGraph *, list[i].count);

          for (guint k = 0; k < list[i].count; k++)
            graphs[k] = graph_in (copy, list[i].graphs[k]);
          list[i].graphs = graphs;
        }
    }
  return list;
}

static void
relink_node (GraftModel *copy, GraftNode *node)
{
  node->graph = graph_in (copy, node->graph);
  node->previous = node_in (copy, node->previous);
  node->next = node_in (copy, node->next);
  node->inputs = copy_values (copy, node->inputs, node->n_inputs);
  node->outputs = copy_values (copy, node->outputs, node->n_outputs);
  node->attrs = copy_attrs (copy, node->attrs, node->n_attrs);
  node->attrs_capacity = node->n_attrs;
}

static void
relink_value (GraftModel *copy, GraftValue *value)
{
  /* An undefined value can outlast the inner graph that once defined it. */
  value->graph = value->graph->dropped ? copy->graph : graph_in (copy, value->graph);
  value->producer = node_in (copy, value->producer);
  value->uses = graft_arena_copy (copy->arena, value->uses, value->n_uses * sizeof (GraftUse));
  value->uses_capacity = value->n_uses;
  for (guint i = 0; i < value->n_uses; i++)
    value->uses[i].node = node_in (copy, value->uses[i].node);
  value->entries = NULL;
  value->next_namesake = NULL;
}

static void
fill_graph (GraftModel *copy, const GraftGraph *from)
{
  GraftGraph *graph = graph_in (copy, from);

  graph->owner = node_in (copy, from->owner);
  graph->name = from->name;
  graph->doc = from->doc;
  graph->first_node = node_in (copy, from->first_node);
  graph->last_node = node_in (copy, from->last_node);
  graph->n_nodes = from->n_nodes;
  graph->origin = from->origin;
  for (GraftRole role = 0; role < GRAFT_N_ROLES; role++)
    for (guint i = 0; i < graft_graph_count (from, role); i++)
      {
        GraftEntry *entry =
            graft_arena_copy (copy->arena, graft_graph_get_entry (from, role, i), sizeof *entry);

        entry->graph = graph;
        entry->value = value_in (copy, entry->value);
        if (entry->weight != NULL)
          graft_model_hold_weight (copy, entry->weight);
        else
          graft_model_hold_type (copy, entry->type);
        graft_entry_link (entry);
        g_ptr_array_add (graph->entries[role], entry);
      }
}

static void
copy_function (GraftModel *copy, const GraftFunction *from)
{
  GraftFunction *function = graft_arena_copy (copy->arena, from, sizeof *from);

  function->body = graph_in (copy, from->body);
  function->body->function = function;
  function->opsets = g_array_copy (from->opsets);
  function->attrs = copy_attrs (copy, from->attrs, from->n_attrs);
  function->attrs_capacity = from->n_attrs;
  graft_model_list_function (copy, function);
}

static void
copy_header (GraftModel *copy, const GraftModel *model)
{
  copy->ir_version = model->ir_version;
  copy->model_version = model->model_version;
  copy->producer_name = model->producer_name;
  copy->producer_version = model->producer_version;
  copy->domain = model->domain;
  copy->doc = model->doc;
  copy->origin = model->origin;
  g_array_append_vals (copy->opsets, model->opsets->data, model->opsets->len);
  g_array_append_vals (copy->metadata, model->metadata->data, model->metadata->len);
}

GraftModel *
graft_model_copy (const GraftModel *model)
{
  GraftModel *copy = graft_model_alloc (graft_store_ref (model->store));
  guint n_nodes = model->nodes_by_id->len, n_values = model->values_by_id->len;

  graft_arena_reserve_like (copy->arena, model->arena);
  copy_header (copy, model);
  g_ptr_array_set_size (copy->nodes_by_id, (int) n_nodes);
  g_ptr_array_set_size (copy->values_by_id, (int) n_values);
  for (GraftId id = 0; id < model->graphs_by_id->len; id++)
    if (graft_model_get_graph (model, id) != NULL)
      graft_graph_alloc (copy, id);
  for (GraftId id = 0; id < n_nodes; id++)
    if (graft_model_get_node (model, id) != NULL)
      copy->nodes_by_id->pdata[id] =
          graft_arena_copy (copy->arena, model->nodes_by_id->pdata[id], sizeof (GraftNode));
  for (GraftId id = 0; id < n_values; id++)
    if (graft_model_get_value (model, id) != NULL)
      copy->values_by_id->pdata[id] =
          graft_arena_copy (copy->arena, model->values_by_id->pdata[id], sizeof (GraftValue));
  copy->graph = graph_in (copy, model->graph);

  for (GraftId id = 0; id < n_nodes; id++)
    if (copy->nodes_by_id->pdata[id] != NULL)
      relink_node (copy, copy->nodes_by_id->pdata[id]);
  for (GraftId id = 0; id < n_values; id++)
    if (copy->values_by_id->pdata[id] != NULL)
      relink_value (copy, copy->values_by_id->pdata[id]);
  graft_model_copy_names (copy, model);
  for (GraftId id = 0; id < model->graphs_by_id->len; id++)
    if (graft_model_get_graph (model, id) != NULL)
      fill_graph (copy, graft_model_get_graph (model, id));
  for (guint i = 0; i < model->functions->len; i++)
    copy_function (copy, g_ptr_array_index (model->functions, i));
  return copy;
}
