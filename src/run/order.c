#include "run/order.h"

#include "run/moment.h"

#define LARGE_WEIGHT_BYTES 16384

/* What a value is computed from. A node takes the greatest of its inputs. */
typedef enum
{
  FROM_NOTHING_YET,
  FROM_SMALL_WEIGHTS,
  FROM_LARGE_WEIGHTS,
  FROM_INPUTS,
} Source;

static Source
find_value_source (const GraftValue *value, GHashTable *sources)
{
  Source source = GPOINTER_TO_UINT (g_hash_table_lookup (sources, value->producer));
  g_autoptr (GraftWeight) weight = source == FROM_NOTHING_YET ? graft_value_dup_constant (value) : NULL;

  if (weight != NULL)
    return graft_weight_get_byte_size (weight) < LARGE_WEIGHT_BYTES ? FROM_SMALL_WEIGHTS : FROM_LARGE_WEIGHTS;
  return source != FROM_NOTHING_YET ? source : FROM_INPUTS;
}

static Source
find_node_source (const GraftNode *node, GHashTable *sources)
{
  Source source = graft_node_has_graphs (node) ? FROM_INPUTS : FROM_SMALL_WEIGHTS;

  if (node->n_inputs == 0 && graft_node_get_output (node, 0) != NULL)
    return find_value_source (node->outputs[0], sources);
  for (guint i = 0; i < node->n_inputs && source != FROM_INPUTS; i++)
    if (node->inputs[i] != NULL)
      {
        Source of_input = find_value_source (node->inputs[i], sources);

        source = MAX (source, of_input);
      }
  return source;
}

/* Appends @last to @order, after the nodes of @waiting that it needs. */
static void
emit (GraftNode *last, GHashTable *waiting, GPtrArray *order)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new (), reads = g_ptr_array_new ();

  for (g_ptr_array_add (stack, last); stack->len > 0;)
    {
      guint height = stack->len;

      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (stack->pdata[height - 1], reads);
      for (guint i = 0; i < reads->len && stack->len == height; i++)
        if (g_hash_table_remove (waiting, ((GraftValue *) reads->pdata[i])->producer))
          g_ptr_array_add (stack, ((GraftValue *) reads->pdata[i])->producer);
      if (stack->len == height)
        g_ptr_array_add (order, g_ptr_array_steal_index (stack, height - 1));
    }
}

GPtrArray *
graft_graph_list_for_running (const GraftGraph *graph)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);
  g_autoptr (GHashTable) sources = g_hash_table_new (NULL, NULL), waiting = g_hash_table_new (NULL, NULL);
  GPtrArray *order = g_ptr_array_sized_new (sorted->len);

  for (guint i = 0; i < sorted->len; i++)
    {
      GraftNode *node = sorted->pdata[i];
      Source source = find_node_source (node, sources);

      g_hash_table_insert (sources, node, GUINT_TO_POINTER (source));
      if (source == FROM_LARGE_WEIGHTS)
        g_hash_table_add (waiting, node);
      else if (g_hash_table_size (waiting) > 0)
        emit (node, waiting, order);
      else
        g_ptr_array_add (order, node);
    }
  for (guint i = 0; i < sorted->len; i++)
    if (g_hash_table_remove (waiting, sorted->pdata[i]))
      emit (sorted->pdata[i], waiting, order);
  return order;
}

static void
collect_computed (const GraftGraph *graph, guint depth, GHashTable *listed, GPtrArray *values)
{
  g_autoptr (GPtrArray) nodes = NULL;

  if (depth > GRAFT_MAX_CALL_DEPTH * GRAFT_MAX_NESTING || !g_hash_table_add (listed, (gpointer) graph))
    return;
  nodes = graft_graph_list_for_running (graph);
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];
      g_autoptr (GPtrArray) inside = graft_node_list_inside (node);

      for (guint k = 0; k < inside->len; k++)
        collect_computed (inside->pdata[k], depth + 1, listed, values);
      for (guint k = 0; k < node->n_outputs; k++)
        if (node->outputs[k] != NULL)
          g_ptr_array_add (values, node->outputs[k]);
    }
}

GPtrArray *
graft_model_list_computed (const GraftModel *model)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  GPtrArray *values = g_ptr_array_new ();

  collect_computed (model->graph, 0, listed, values);
  return values;
}
