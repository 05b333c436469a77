/* Changes to graphs and their lists of inputs, outputs, shapes and initializers. */
#include "model/private.h"

GraftGraph *
graft_graph_alloc (GraftModel *model, GraftId id)
{
  GraftGraph *graph = graft_arena_new0 (model->arena, GraftGraph, 1);

  graph->id = id;
  graph->model = model;
  graph->name = graph->doc = "";
  graph->names = g_hash_table_new (g_str_hash, g_str_equal);
  for (int role = 0; role < GRAFT_N_ROLES; role++)
    graph->entries[role] = g_ptr_array_new ();
  graft_id_table_set (model->graphs_by_id, id, graph);
  return graph;
}

GraftGraph *
graft_model_add_graph (GraftModel *model, const char *name)
{
  GraftGraph *graph;

  g_return_val_if_fail (!model->frozen, NULL);

  graph = graft_graph_alloc (model, graft_store_next_id (model->store, GRAFT_COUNTER_GRAPHS));
  graph->name = graft_model_intern (model, name);
  return graph;
}

void
graft_graph_drop (GraftGraph *graph)
{
  while (graph->last_node != NULL)
    graft_node_remove (graph->last_node);
  for (GraftRole role = 0; role < GRAFT_N_ROLES; role++)
    while (graft_graph_count (graph, role) > 0)
      graft_entry_remove (graft_graph_get_entry (graph, role, graft_graph_count (graph, role) - 1));
  graph->dropped = TRUE;
}

GraftValue *
graft_graph_add_value (GraftGraph *graph, const char *name)
{
  GraftModel *model = graph->model;
  GraftValue *value;

  g_return_val_if_fail (!model->frozen, NULL);

  value = graft_arena_new0 (model->arena, GraftValue, 1);
  value->id = graft_store_next_id (model->store, GRAFT_COUNTER_VALUES);
  value->name = graft_model_intern (model, name);
  value->graph = graph;
  graft_id_table_set (model->values_by_id, value->id, value);
  graft_value_register (value);
  return value;
}

void
graft_entry_link (GraftEntry *entry)
{
  GraftEntry **link = &entry->value->entries;

  while (*link != NULL)
    link = &(*link)->next_of_value;
  *link = entry;
  entry->next_of_value = NULL;
}

static void
unlink_entry (GraftEntry *entry)
{
  GraftEntry **link = &entry->value->entries;

  while (*link != entry)
    link = &(*link)->next_of_value;
  *link = entry->next_of_value;
}

static void
attach_entry (GraftEntry *entry, GraftValue *value)
{
  entry->value = value;
  graft_entry_link (entry);
  if (entry->role == GRAFT_ROLE_INPUT || entry->role == GRAFT_ROLE_INITIALIZER)
    graft_value_set_graph (value, entry->graph);
}

static GraftEntry *
append_entry (GraftGraph *graph, GraftRole role, GraftValue *value)
{
  GraftEntry *entry = graft_arena_new0 (graph->model->arena, GraftEntry, 1);

  entry->role = role;
  entry->graph = graph;
  attach_entry (entry, value);
  g_ptr_array_add (graph->entries[role], entry);
  return entry;
}

static GraftInfo *
hold_type_alone (GraftModel *model, const GraftInfo *type)
{
  g_autoptr (GraftInfo) bare = graft_info_dup_type (type != NULL ? type : graft_info_unknown ());

  return graft_model_hold_type (model, bare);
}

GraftEntry *
graft_graph_add_entry (GraftGraph *graph, GraftRole role, GraftValue *value, const GraftInfo *type)
{
  GraftEntry *entry;

  g_return_val_if_fail (!graph->model->frozen && role != GRAFT_ROLE_INITIALIZER, NULL);

  entry = append_entry (graph, role, value);
  entry->type = hold_type_alone (graph->model, type);
  return entry;
}

GraftEntry *
graft_graph_add_initializer (GraftGraph *graph, GraftValue *value, GraftWeight *weight)
{
  GraftEntry *entry;

  g_return_val_if_fail (!graph->model->frozen, NULL);

  entry = append_entry (graph, GRAFT_ROLE_INITIALIZER, value);
  entry->weight = graft_model_hold_weight (graph->model, weight);
  entry->type = graft_weight_get_info (weight);
  return entry;
}

/* Searches from both ends, since passes remove entries in either order. */
static void
take_from_list (GraftEntry *entry)
{
  GPtrArray *list = entry->graph->entries[entry->role];

  for (guint i = 0; i < list->len; i++)
    if (list->pdata[i] == entry || list->pdata[list->len - 1 - i] == entry)
      {
        g_ptr_array_remove_index (list, list->pdata[i] == entry ? i : list->len - 1 - i);
        return;
      }
}

void
graft_entry_remove (GraftEntry *entry)
{
  g_return_if_fail (!entry->graph->model->frozen);

  take_from_list (entry);
  unlink_entry (entry);
}

void
graft_entry_move (GraftEntry *entry, guint position)
{
  GPtrArray *list = entry->graph->entries[entry->role];

  g_return_if_fail (!entry->graph->model->frozen && position < list->len);

  take_from_list (entry);
  g_ptr_array_insert (list, (int) position, entry);
}

void
graft_entry_set_value (GraftEntry *entry, GraftValue *value)
{
  g_return_if_fail (!entry->graph->model->frozen);

  unlink_entry (entry);
  attach_entry (entry, value);
}

void
graft_entry_set_type (GraftEntry *entry, const GraftInfo *type)
{
  g_return_if_fail (!entry->graph->model->frozen && entry->role != GRAFT_ROLE_INITIALIZER);

  if (graft_info_same_type (entry->type, type))
    return;
  entry->type = hold_type_alone (entry->graph->model, type);
}

void
graft_entry_set_weight (GraftEntry *entry, GraftWeight *weight)
{
  g_return_if_fail (!entry->graph->model->frozen && entry->role == GRAFT_ROLE_INITIALIZER);

  entry->weight = graft_model_hold_weight (entry->graph->model, weight);
  entry->type = graft_weight_get_info (weight);
}
