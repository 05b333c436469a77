#include "edit/delete.h"

#include "ops/schema/schema.h"

/* Enough for a weight that is dequantized, cast and transposed. */
#define CONSTANT_DEPTH 4

/* Adds to @sources what @value is computed from. Returns: %FALSE if it cannot be a constant */
static gboolean
add_sources (const GraftValue *value, GHashTable *sources)
{
  const GraftNode *node = value->producer;

  if (node == NULL)
    return graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;
  if (graft_node_is (node, "Constant"))
    return TRUE;
  if (node->n_inputs == 0 || graft_node_has_graphs (node))
    return FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL)
      g_hash_table_add (sources, node->inputs[i]);
  return TRUE;
}

/* Step by step with a set, since the paths through nodes of many inputs would multiply. */
gboolean
graft_edit_is_constant (const GraftValue *value)
{
  g_autoptr (GHashTable) sources = g_hash_table_new (NULL, NULL);

  g_hash_table_add (sources, (gpointer) value);
  for (int depth = 0; depth <= CONSTANT_DEPTH; depth++)
    {
      guint count;
      g_autofree gpointer *values = g_hash_table_get_keys_as_array (sources, &count);

      g_hash_table_remove_all (sources);
      for (guint i = 0; i < count; i++)
        if (!add_sources (values[i], sources))
          return FALSE;
    }
  return g_hash_table_size (sources) == 0;
}

void
graft_edit_prune_constants (const GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++)
    if (graft_edit_is_constant (values->pdata[i]))
      graft_build_prune (values->pdata[i]);
}

static GraftDType
get_dtype (const GraftShapes *shapes, const GraftValue *value)
{
  return value != NULL ? graft_shapes_get (shapes, value)->dtype : GRAFT_DTYPE_UNKNOWN;
}

/* The input that flows through @node, as opposed to weights, conditions and target shapes. */
static GraftValue *
find_data_input (const GraftNode *node, const GraftShapes *shapes)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  GraftDType result = get_dtype (shapes, graft_node_get_output (node, 0));
  GraftValue *best = NULL;
  int best_score = -1;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, i) : NULL;
      GraftValue *input = node->inputs[i];
      int score;

      if (input == NULL || (i > 0 && param != NULL && g_str_equal (param->name, "shape")))
        continue;

      score = 2 * !graft_edit_is_constant (input) + (get_dtype (shapes, input) == result);
      if (score > best_score)
        {
          best = input;
          best_score = score;
        }
    }
  return best;
}

static gboolean
check_bypass (const GraftNode *node, guint index, const GraftValue *source, const GraftShapes *shapes,
              GError **error)
{
  const GraftValue *output = node->outputs[index];

  if (source == NULL || source->producer == node)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” has no input that could take the place of “%s”. Rewire its readers first, or "
                          "delete them with it."),
                       graft_node_get_label (node), output->name);

  /* Such as a dropout's mask or the indices of a maximum. */
  if (index > 0 && get_dtype (shapes, output) != get_dtype (shapes, node->outputs[0])
      && get_dtype (shapes, output) != get_dtype (shapes, source))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("“%s” also gives “%s”, which its input cannot stand for. Rewire the readers of that "
           "first, or delete them with it."),
        graft_node_get_label (node), output->name);

  if (graft_node_is (node, "Identity") && graft_value_is_output (output)
      && (source->producer == NULL || source->graph != node->graph || graft_value_is_output (source)))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is what gives “%s” the name of the output “%s”. Remove the output instead."),
                       graft_node_get_label (node), source->name, output->name);

  for (guint i = 0; i < output->n_uses; i++)
    if (output->uses[i].node->graph != node->graph
        && !graft_edit_check_visible (output->uses[i].node->graph, source, error))
      return FALSE;
  return TRUE;
}

/* Returns: the value that holds @source's data afterwards */
static GraftValue *
bypass (GraftNode *node, GraftValue *output, GraftValue *source)
{
  g_autofree char *name = NULL;
  GraftNode *identity;

  if (!graft_value_is_output (output))
    {
      graft_value_replace_uses (output, source);
      return source;
    }

  /* The output keeps its name, by taking over the source where it can. */
  if (source->producer != NULL && source->graph == node->graph && !graft_value_is_output (source))
    {
      graft_node_set_output (source->producer, source->producer_index, output);
      graft_value_replace_uses (source, output);
      graft_build_remove_entries (source, GRAFT_ROLE_VALUE_INFO);
      return output;
    }

  name = graft_model_dup_unique_node_name (node->graph->model, output->name);
  identity = graft_graph_add_node (node->graph, node, "", "Identity", name);
  graft_value_replace_uses (output, source);
  graft_node_set_input (identity, 0, source);
  graft_node_set_output (identity, 0, output);
  return source;
}

static gboolean
delete_one (GraftNode *node, const GraftShapes *shapes, GError **error)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  GraftValue *source = find_data_input (node, shapes);

  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i])
        && !check_bypass (node, i, source, shapes, error))
      return FALSE;

  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      source = bypass (node, node->outputs[i], source);

  graft_node_collect_reads (node, reads);
  graft_build_remove_node (node);
  graft_edit_prune_constants (reads);
  return TRUE;
}

/* Returns: (transfer full): a flag for each node id */
static guint8 *
mark_nodes (const GPtrArray *nodes, const GraftModel *model)
{
  guint8 *marked = g_new0 (guint8, graft_model_node_id_limit (model));

  for (guint i = 0; i < nodes->len; i++)
    marked[((GraftNode *) nodes->pdata[i])->id] = TRUE;
  return marked;
}

gboolean
graft_edit_delete (const GPtrArray *nodes, const GraftShapes *shapes, GError **error)
{
  GraftGraph *graph = ((GraftNode *) nodes->pdata[0])->graph;
  g_autofree guint8 *doomed = mark_nodes (nodes, graph->model);
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);

  /* Readers go first, so that a node read only by the others needs no input to stand for it. */
  for (guint i = sorted->len; i > 0; i--)
    {
      GraftNode *node = sorted->pdata[i - 1];

      /* A constant among several nodes stays for the readers that are left. */
      if (nodes->len > 1 && graft_node_is (node, "Constant") && node->n_outputs == 1
          && node->outputs[0] != NULL && graft_value_is_used (node->outputs[0]))
        continue;
      if (doomed[node->id] && node->graph != NULL && !delete_one (node, shapes, error))
        return FALSE;
    }
  return TRUE;
}

static void
doom (GraftNode *node, GPtrArray *nodes, guint8 *doomed)
{
  if (node != NULL && !doomed[node->id])
    {
      doomed[node->id] = TRUE;
      g_ptr_array_add (nodes, node);
    }
}

static gboolean
doom_readers (GraftValue *value, GPtrArray *nodes, guint8 *doomed, GError **error)
{
  GraftEntry *next;

  for (guint i = 0; i < value->n_uses; i++)
    doom (graft_node_get_ancestor_in (value->uses[i].node, value->graph), nodes, doomed);

  for (GraftEntry *entry = value->entries; entry != NULL; entry = next)
    {
      next = entry->next_of_value;
      if (entry->role == GRAFT_ROLE_OUTPUT && entry->graph != value->graph)
        doom (graft_node_get_ancestor_in (entry->graph->owner, value->graph), nodes, doomed);
      else if (entry->role == GRAFT_ROLE_OUTPUT && value->graph != value->graph->model->graph)
        return graft_fail (
            error, GRAFT_ERROR_REFUSED,
            _ ("That would remove “%s”, which this inner graph has to return. Delete the nodes "
               "without what is downstream, or remove that output first."),
            value->name);
      else if (entry->graph == value->graph)
        graft_entry_remove (entry);
    }
  return TRUE;
}

guint
graft_edit_delete_downstream (const GPtrArray *nodes, GError **error)
{
  const GraftModel *model = ((GraftNode *) nodes->pdata[0])->graph->model;
  g_autofree guint8 *doomed = g_new0 (guint8, graft_model_node_id_limit (model));
  g_autoptr (GPtrArray) all = g_ptr_array_new ();
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint i = 0; i < nodes->len; i++)
    doom (nodes->pdata[i], all, doomed);

  for (guint i = 0; i < all->len; i++)
    {
      GraftNode *node = all->pdata[i];

      for (guint j = 0; j < node->n_outputs; j++)
        if (node->outputs[j] != NULL && !doom_readers (node->outputs[j], all, doomed, error))
          return 0;
      graft_node_collect_reads (node, reads);
    }

  for (guint i = 0; i < all->len; i++)
    graft_node_remove (all->pdata[i]);
  graft_edit_prune_constants (reads);
  return all->len;
}
