/* A model's lifetime, and lookups over the whole of it. */
#include "model/private.h"

#include <string.h>

static const char *
plain_domain (const char *domain)
{
  return g_str_equal (domain, "ai.onnx") ? "" : domain;
}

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
      if (graph->function != NULL)
        g_array_unref (graph->function->opsets);
    }
  g_clear_pointer (&model->node_name_counts, g_hash_table_unref);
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

static void
collect_graphs (GraftGraph *graph, GPtrArray *graphs)
{
  g_ptr_array_add (graphs, graph);
  GRAFT_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_attrs; i++)
      if (graft_attr_has_graphs (&node->attrs[i]))
        for (guint k = 0; k < node->attrs[i].count; k++)
          collect_graphs (node->attrs[i].graphs[k], graphs);
}

GPtrArray *
graft_model_list_graphs (const GraftModel *model)
{
  GPtrArray *graphs = g_ptr_array_new ();

  collect_graphs (model->graph, graphs);
  for (guint i = 0; i < model->functions->len; i++)
    collect_graphs (((GraftFunction *) g_ptr_array_index (model->functions, i))->body, graphs);
  return graphs;
}

GraftFunction *
graft_model_find_function (const GraftModel *model, const GraftNode *node)
{
  for (guint i = 0; i < model->functions->len; i++)
    {
      GraftFunction *function = g_ptr_array_index (model->functions, i);

      if (g_str_equal (function->name, node->op_type) && g_str_equal (function->overload, node->overload)
          && g_str_equal (plain_domain (function->domain), plain_domain (node->domain)))
        return function;
    }
  return NULL;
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

const char *
graft_node_get_domain (const GraftNode *node)
{
  return plain_domain (node->domain);
}

/* A domain imported twice counts at its higher version. */
static GraftOpset *
find_opset (const GArray *opsets, const char *domain)
{
  GraftOpset *found = NULL;

  for (guint i = 0; i < opsets->len; i++)
    {
      GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);

      if (g_str_equal (plain_domain (opset->domain), plain_domain (domain))
          && (found == NULL || opset->version > found->version))
        found = opset;
    }
  return found;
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

int
graft_graph_get_opset (const GraftGraph *graph, const char *domain)
{
  const GraftFunction *function = graft_graph_get_function (graph);
  const GraftOpset *opset = function != NULL ? find_opset (function->opsets, domain) : NULL;

  if (opset == NULL)
    opset = find_opset (graph->model->opsets, domain);
  return opset != NULL ? (int) CLAMP (opset->version, 0, G_MAXINT) : 0;
}

void
graft_model_set_opset (GraftModel *model, const char *domain, gint64 version)
{
  gboolean found = FALSE;

  g_return_if_fail (!model->frozen);

  for (guint i = 0; i < model->opsets->len; i++)
    {
      GraftOpset *opset = &g_array_index (model->opsets, GraftOpset, i);

      if (g_str_equal (plain_domain (opset->domain), plain_domain (domain)))
        {
          opset->version = version;
          found = TRUE;
        }
    }
  if (!found)
    {
      GraftOpset opset = { graft_model_intern (model, domain), version, NULL };

      g_array_append_val (model->opsets, opset);
    }
}
