/* Which names are in use, and what they stand for. */
#include "model/node-names.h"
#include "model/private.h"

#define N_COUNTED_NUMBERS 64

gboolean
graft_value_is_live (const GraftValue *value)
{
  return value->producer != NULL || value->n_uses > 0 || value->entries != NULL;
}

/* The oldest value of a name heads its chain. */
static GraftValue *
find_oldest (const GraftGraph *graph, const char *name)
{
  gpointer id = NULL;

  if (!g_hash_table_lookup_extended (graph->names, name, NULL, &id) && graph->inherited_names != NULL)
    id = g_hash_table_lookup (graph->inherited_names, name);
  return id != NULL ? graph->model->values_by_id->pdata[GPOINTER_TO_UINT (id)] : NULL;
}

/* @value: (nullable) */
static void
set_oldest (GraftGraph *graph, const char *name, const GraftValue *value)
{
  if (value == NULL
      && (graph->inherited_names == NULL || !g_hash_table_contains (graph->inherited_names, name)))
    g_hash_table_remove (graph->names, name);
  else
    g_hash_table_replace (graph->names, (gpointer) name, GUINT_TO_POINTER (value != NULL ? value->id : 0));
}

void
graft_value_register (GraftValue *value)
{
  GraftValue *head = find_oldest (value->graph, value->name);

  if (head != NULL && head->id < value->id)
    {
      value->next_namesake = head->next_namesake;
      head->next_namesake = value;
      return;
    }
  value->next_namesake = head;
  set_oldest (value->graph, value->name, value);
}

static void
unregister_value (GraftValue *value)
{
  GraftValue *earlier = find_oldest (value->graph, value->name);

  if (earlier != value)
    {
      while (earlier->next_namesake != value)
        earlier = earlier->next_namesake;
      earlier->next_namesake = value->next_namesake;
    }
  else
    set_oldest (value->graph, value->name, value->next_namesake);
}

static void
add_names (GHashTable *table, GHashTable *names)
{
  GHashTableIter iter;
  gpointer name, id;

  g_hash_table_iter_init (&iter, names);
  while (g_hash_table_iter_next (&iter, &name, &id))
    g_hash_table_replace (table, name, id);
}

/* Hashing every name again would be a third of the cost of a copy. */
static void
inherit_names (GraftGraph *graph, const GraftGraph *from)
{
  if (from->inherited_names == NULL && from->model->frozen)
    {
      graph->inherited_names = g_hash_table_ref (from->names);
      return;
    }
  if (from->inherited_names != NULL)
    graph->inherited_names = g_hash_table_ref (from->inherited_names);
  add_names (graph->names, from->names);
}

void
graft_model_copy_names (GraftModel *copy, const GraftModel *model)
{
  g_autofree guint8 *is_unlisted = g_new0 (guint8, model->values_by_id->len);

  for (GraftId id = 0; id < model->graphs_by_id->len; id++)
    if (graft_model_get_graph (model, id) != NULL)
      inherit_names (graft_model_get_graph (copy, id), graft_model_get_graph (model, id));

  /* A name is entered afresh unless one value has it, which the copy keeps in the same graph. */
  for (GraftId id = 0; id < model->values_by_id->len; id++)
    {
      const GraftValue *value = model->values_by_id->pdata[id];

      if (value == NULL
          || (value->next_namesake == NULL && copy->values_by_id->pdata[id] != NULL
              && !value->graph->dropped))
        continue;
      is_unlisted[id] = TRUE;
      if (value->next_namesake != NULL)
        is_unlisted[value->next_namesake->id] = TRUE;
      if (!value->graph->dropped)
        set_oldest (graft_model_get_graph (copy, value->graph->id), value->name, NULL);
    }
  for (GraftId id = 0; id < model->values_by_id->len; id++)
    if (is_unlisted[id] && copy->values_by_id->pdata[id] != NULL)
      graft_value_register (copy->values_by_id->pdata[id]);
}

void
graft_value_set_name (GraftValue *value, const char *name)
{
  g_return_if_fail (!value->graph->model->frozen);

  unregister_value (value);
  value->name = graft_model_intern (value->graph->model, name);
  graft_value_register (value);
}

void
graft_value_set_graph (GraftValue *value, GraftGraph *graph)
{
  if (value->graph == graph)
    return;
  unregister_value (value);
  value->graph = graph;
  graft_value_register (value);
}

GraftValue *
graft_graph_find_local (const GraftGraph *graph, const char *name)
{
  GraftValue *value = find_oldest (graph, name);

  while (value != NULL && !graft_value_is_live (value))
    value = value->next_namesake;
  return value;
}

GraftValue *
graft_graph_find_value (const GraftGraph *graph, const char *name)
{
  GraftValue *value = NULL;

  for (; graph != NULL && value == NULL; graph = graft_graph_get_parent (graph))
    value = graft_graph_find_local (graph, name);
  return value;
}

gboolean
graft_value_has_namesake (const GraftValue *value)
{
  for (const GraftValue *other = find_oldest (value->graph, value->name); other != NULL;
       other = other->next_namesake)
    if (other != value && graft_value_is_defined (other))
      return TRUE;
  return FALSE;
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (int) (*(GraftValue *const *) a)->id - (int) (*(GraftValue *const *) b)->id;
}

GPtrArray *
graft_graph_list_definitions (const GraftGraph *graph, const char *name)
{
  GPtrArray *values = g_ptr_array_new ();

  for (GraftValue *value = find_oldest (graph, name); value != NULL; value = value->next_namesake)
    if (graft_value_is_defined (value))
      g_ptr_array_add (values, value);
  g_ptr_array_sort (values, compare_ids);
  return values;
}

GPtrArray *
graft_model_list_values_named (const GraftModel *model, const char *name)
{
  GPtrArray *values = g_ptr_array_new ();

  for (guint id = 0; id < model->graphs_by_id->len; id++)
    {
      const GraftGraph *graph = model->graphs_by_id->pdata[id];

      for (GraftValue *value = graph != NULL ? find_oldest (graph, name) : NULL; value != NULL;
           value = value->next_namesake)
        if (graft_value_is_live (value))
          g_ptr_array_add (values, value);
    }
  g_ptr_array_sort (values, compare_ids);
  return values;
}

static gboolean
value_name_is_taken (GraftModel *model, const char *name)
{
  for (guint id = 0; id < model->graphs_by_id->len; id++)
    {
      const GraftGraph *graph = graft_model_get_graph (model, id);

      if (graph != NULL && graft_graph_find_local (graph, name) != NULL)
        return TRUE;
    }
  return FALSE;
}

void
graft_model_count_node_name (GraftModel *model, const char *name, int change)
{
  GHashTable *counts = model->node_name_counts;

  if (counts != NULL)
    g_hash_table_replace (counts, (gpointer) name,
                          GINT_TO_POINTER (GPOINTER_TO_INT (g_hash_table_lookup (counts, name)) + change));
}

static gboolean
node_name_is_taken (GraftModel *model, const char *name)
{
  return g_hash_table_lookup (model->node_name_counts, name) != NULL;
}

typedef gboolean (*IsTaken) (GraftModel *model, const char *name);

static gboolean
number_is_taken (GraftModel *model, const char *wish, guint64 number, IsTaken is_taken)
{
  g_autofree char *name = g_strdup_printf ("%s_%" G_GUINT64_FORMAT, wish, number);

  return is_taken (model, name);
}

/* Past the first numbers it doubles and then halves its way to a free one, which is still the first unless
 * the row has gaps. */
static char *
dup_unique_name (GraftModel *model, const char *wish, IsTaken is_taken)
{
  guint64 taken = 0, number = 1;

  if (*wish != '\0' && !is_taken (model, wish))
    return g_strdup (wish);

  for (; number_is_taken (model, wish, number, is_taken);
       number += number < N_COUNTED_NUMBERS || number > G_MAXUINT32 ? 1 : number)
    taken = number;
  while (number - taken > 1)
    {
      guint64 middle = taken + (number - taken) / 2;

      *(number_is_taken (model, wish, middle, is_taken) ? &taken : &number) = middle;
    }
  return g_strdup_printf ("%s_%" G_GUINT64_FORMAT, wish, number);
}

char *
graft_model_dup_unique_value_name (GraftModel *model, const char *wish)
{
  return dup_unique_name (model, wish, value_name_is_taken);
}

/* Returns: (transfer full). Other threads may be reading a frozen model, so it cannot keep the counts. */
static GHashTable *
dup_node_name_counts (GraftModel *model)
{
  GraftModel counted;

  if (model->node_name_counts != NULL)
    return g_hash_table_ref (model->node_name_counts);
  counted = (GraftModel){ .node_name_counts = g_hash_table_new (g_str_hash, g_str_equal) };
  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL)
      graft_model_count_node_name (&counted, graft_model_get_node (model, id)->name, 1);
  if (!model->frozen)
    model->node_name_counts = g_hash_table_ref (counted.node_name_counts);
  return counted.node_name_counts;
}

char *
graft_model_dup_unique_node_name (GraftModel *model, const char *wish)
{
  g_autoptr (GHashTable) counts = dup_node_name_counts (model);

  return dup_unique_name (&(GraftModel){ .node_name_counts = counts }, wish, node_name_is_taken);
}

guint
graft_model_count_nodes_named (GraftModel *model, const char *name)
{
  g_autoptr (GHashTable) counts = !model->frozen ? dup_node_name_counts (model) : NULL;

  return counts != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) : G_MAXUINT;
}
