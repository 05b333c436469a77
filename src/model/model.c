/* A model's lifetime, and lookups over the whole of it. */
#include "model/private.h"

#include <string.h>

GraftModel *
graft_model_alloc (GraftStore *store)
{
  GraftModel *model = g_new0 (GraftModel, 1);

  g_atomic_ref_count_init (&model->ref_count);
  model->store = store;
  model->arena = graft_arena_new ();
  model->functions = g_ptr_array_new ();
  model->producer_name = model->producer_version = model->domain = model->doc = "";
  model->opsets = g_array_new (FALSE, TRUE, sizeof (GraftOpset));
  model->metadata = g_array_new (FALSE, TRUE, sizeof (GraftProperty));
  model->nodes_by_id = g_ptr_array_new ();
  model->values_by_id = g_ptr_array_new ();
  model->graphs_by_id = g_ptr_array_new ();
  /* No id is 0, but with its slot there no array by id is empty, and so %NULL. */
  g_ptr_array_add (model->nodes_by_id, NULL);
  g_ptr_array_add (model->values_by_id, NULL);
  model->held_weights = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_weight_unref);
  model->held_types = graft_info_array_new ();
  return model;
}

GraftModel *
graft_model_new (void)
{
  GraftModel *model = graft_model_alloc (graft_store_new ());

  model->graph = graft_model_add_graph (model, "");
  return model;
}

void
graft_model_freeze (GraftModel *model)
{
  model->frozen = TRUE;
  g_clear_pointer (&model->node_name_counts, g_hash_table_unref);
}

GraftModel *
graft_model_ref (const GraftModel *model)
{
  GraftModel *shared = (GraftModel *) model;

  g_atomic_ref_count_inc (&shared->ref_count);
  return shared;
}

void
graft_model_unref (GraftModel *model)
{
  if (!g_atomic_ref_count_dec (&model->ref_count))
    return;
  for (guint i = 0; i < model->graphs_by_id->len; i++)
    {
      GraftGraph *graph = g_ptr_array_index (model->graphs_by_id, i);

      if (graph == NULL)
        continue;
      for (int role = 0; role < GRAFT_N_ROLES; role++)
        g_ptr_array_unref (graph->entries[role]);
      g_hash_table_unref (graph->names);
      g_clear_pointer (&graph->inherited_names, g_hash_table_unref);
      if (graph->function != NULL)
        g_array_unref (graph->function->opsets);
    }
  g_clear_pointer (&model->node_name_counts, g_hash_table_unref);
  g_clear_pointer (&model->function_index, g_hash_table_unref);
  g_ptr_array_unref (model->functions);
  g_array_unref (model->opsets);
  g_array_unref (model->metadata);
  g_ptr_array_unref (model->nodes_by_id);
  g_ptr_array_unref (model->values_by_id);
  g_ptr_array_unref (model->graphs_by_id);
  g_ptr_array_unref (model->held_weights);
  g_ptr_array_unref (model->held_types);
  graft_arena_free (model->arena);
  graft_store_unref (model->store);
  g_free (model);
}

void
graft_model_set_source (GraftModel *model, gpointer data, GDestroyNotify destroy)
{
  graft_store_set_source (model->store, data, destroy);
}

gpointer
graft_model_get_source (const GraftModel *model)
{
  return graft_store_get_source (model->store);
}

const char *
graft_model_intern (GraftModel *model, const char *text)
{
  return text == NULL || *text == '\0' ? "" : graft_store_copy (model->store, text, strlen (text) + 1);
}

GraftWeight *
graft_model_hold_weight (GraftModel *model, const GraftWeight *weight)
{
  g_ptr_array_add (model->held_weights, graft_weight_ref (weight));
  return (GraftWeight *) weight;
}

GraftInfo *
graft_model_hold_type (GraftModel *model, const GraftInfo *type)
{
  g_ptr_array_add (model->held_types, graft_info_ref (type));
  return (GraftInfo *) type;
}

void
graft_id_table_set (GPtrArray *table, GraftId id, gpointer object)
{
  if (id >= table->len)
    g_ptr_array_set_size (table, (int) id + 1);
  table->pdata[id] = object;
}

static gpointer
id_table_get (const GPtrArray *table, GraftId id)
{
  return id < table->len ? table->pdata[id] : NULL;
}

GraftNode *
graft_model_get_node (const GraftModel *model, GraftId id)
{
  return id_table_get (model->nodes_by_id, id);
}

GraftValue *
graft_model_get_value (const GraftModel *model, GraftId id)
{
  GraftValue *value = id_table_get (model->values_by_id, id);

  return value != NULL && graft_value_is_live (value) ? value : NULL;
}

GraftGraph *
graft_model_get_graph (const GraftModel *model, GraftId id)
{
  GraftGraph *graph = id_table_get (model->graphs_by_id, id);

  return graph != NULL && !graph->dropped ? graph : NULL;
}

GraftId
graft_model_node_id_limit (const GraftModel *model)
{
  return model->nodes_by_id->len;
}

GraftId
graft_model_value_id_limit (const GraftModel *model)
{
  return model->values_by_id->len;
}

void
graft_graph_collect (GraftGraph *graph, GPtrArray *graphs)
{
  g_ptr_array_add (graphs, graph);
  /* Most models have never had a second graph. */
  if (graph->model->graphs_by_id->len <= 2)
    return;
  GRAFT_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_attrs; i++)
      if (graft_attr_has_graphs (&node->attrs[i]))
        for (guint k = 0; k < node->attrs[i].count; k++)
          graft_graph_collect (node->attrs[i].graphs[k], graphs);
}

GPtrArray *
graft_model_list_graphs (const GraftModel *model)
{
  GPtrArray *graphs = g_ptr_array_new ();

  graft_graph_collect (model->graph, graphs);
  for (guint i = 0; i < model->functions->len; i++)
    graft_graph_collect (((GraftFunction *) g_ptr_array_index (model->functions, i))->body, graphs);
  return graphs;
}

GPtrArray *
graft_model_list_inputs (const GraftModel *model)
{
  GPtrArray *inputs = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT); i++)
    {
      GraftValue *value = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i)->value;

      if (graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) == NULL)
        g_ptr_array_add (inputs, value);
    }
  return inputs;
}

GraftGraph *
graft_graph_get_parent (const GraftGraph *graph)
{
  return graph->owner != NULL ? graph->owner->graph : NULL;
}

GraftFunction *
graft_graph_get_function (const GraftGraph *graph)
{
  while (graft_graph_get_parent (graph) != NULL)
    graph = graft_graph_get_parent (graph);
  return graph->function;
}
