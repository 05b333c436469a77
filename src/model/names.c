/* Which names are in use, and what they stand for. */
#include "model/private.h"

#define N_COUNTED_NUMBERS 64

gboolean
graft_value_is_live (const GraftValue *value)
{
  return value->producer != NULL || value->n_uses > 0 || value->entries != NULL;
}

/* The oldest value of a name heads its chain. */
void
graft_value_register (GraftValue *value)
{
  GraftValue *head = g_hash_table_lookup (value->graph->names, value->name);

  if (head != NULL && head->id < value->id)
    {
      value->next_namesake = head->next_namesake;
      head->next_namesake = value;
      return;
    }
  value->next_namesake = head;
  g_hash_table_replace (value->graph->names, (gpointer) value->name, value);
}

static void
unregister_value (GraftValue *value)
{
  GraftValue *earlier = g_hash_table_lookup (value->graph->names, value->name);

  if (earlier != value)
    {
      while (earlier->next_namesake != value)
        earlier = earlier->next_namesake;
      earlier->next_namesake = value->next_namesake;
    }
  else if (value->next_namesake != NULL)
    g_hash_table_replace (value->graph->names, (gpointer) value->name, value->next_namesake);
  else
    g_hash_table_remove (value->graph->names, value->name);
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
  GraftValue *value = g_hash_table_lookup (graph->names, name);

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
  for (const GraftValue *other = g_hash_table_lookup (value->graph->names, value->name); other != NULL;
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

  for (GraftValue *value = g_hash_table_lookup (graph->names, name); value != NULL;
       value = value->next_namesake)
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

      for (GraftValue *value = graph != NULL ? g_hash_table_lookup (graph->names, name) : NULL; value != NULL;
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

char *
graft_model_dup_unique_node_name (GraftModel *model, const char *wish)
{
  g_autoptr (GHashTable) taken = NULL;
  GraftModel counted;

  if (model->node_name_counts != NULL)
    return dup_unique_name (model, wish, node_name_is_taken);

  /* Other threads may be reading a frozen model, so it cannot keep the counts. */
  counted = (GraftModel){ .node_name_counts = taken = g_hash_table_new (g_str_hash, g_str_equal) };
  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL)
      graft_model_count_node_name (&counted, graft_model_get_node (model, id)->name, 1);
  if (!model->frozen)
    model->node_name_counts = g_hash_table_ref (taken);
  return dup_unique_name (&counted, wish, node_name_is_taken);
}
