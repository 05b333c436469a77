/* Calls of local functions give way to their bodies, level by level. */
#include "transform/inline/inline.h"

#include "model/mutate.h"
#include "ops/call.h"
#include "transform/inline/copy.h"

/* Functions that each call the next twice would otherwise fill the memory. */
#define MAX_COPIED_NODES 500000
#define TOO_MANY (MAX_COPIED_NODES + 1)

/* Nothing is known of how an operator without a schema changes from one version to the next. */
static gboolean
means_the_same_in (const GraftNode *node, int opset)
{
  const char *domain = graft_node_get_domain (node);
  const GraftSchema *schema = graft_schema_for_node (node);

  if (opset == graft_graph_get_opset (node->graph, domain)
      || graft_model_find_function (node->graph->model, node) != NULL)
    return TRUE;
  return schema != NULL && schema == graft_schema_find (domain, node->op_type, opset);
}

/* Whether @graph's nodes are whole, and would mean the same under the model's opsets. */
static gboolean
can_move_out (const GraftGraph *graph)
{
  const GraftGraph *main_graph = graph->model->graph;

  GRAFT_FOR_EACH_NODE (node, graph)
    {
      int opset = graft_graph_get_opset (main_graph, graft_node_get_domain (node));

      if (opset != 0 && !means_the_same_in (node, opset))
        return FALSE;
      for (guint i = 0; i < node->n_inputs; i++)
        if (node->inputs[i] != NULL && !graft_value_is_defined (node->inputs[i]))
          return FALSE;
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          if (!can_move_out (node->attrs[i].graphs[j]))
            return FALSE;
    }
  return TRUE;
}

static gboolean
can_inline (const GraftNode *call, const GraftFunction *function)
{
  const GraftGraph *body = function->body;

  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_OUTPUT); i++)
    if (!graft_value_is_defined (graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, i)->value))
      return FALSE;
  return call->n_inputs <= graft_graph_count (body, GRAFT_ROLE_INPUT)
         && call->n_outputs <= graft_graph_count (body, GRAFT_ROLE_OUTPUT) && can_move_out (body);
}

static void
inline_call (GraftNode *call, const GraftFunction *function)
{
  GraftModel *model = call->graph->model;
  g_autoptr (GArray) bound = graft_op_bind_attrs (call, function, NULL);
  g_autofree GraftValue **inputs =
      g_new0 (GraftValue *, graft_graph_count (function->body, GRAFT_ROLE_INPUT));
  g_autofree GraftValue **outputs =
      g_new0 (GraftValue *, graft_graph_count (function->body, GRAFT_ROLE_OUTPUT));

  for (guint i = 0; i < function->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (function->opsets, GraftOpset, i);
      const char *domain = graft_domain_get_plain (opset->domain);

      if (graft_graph_get_opset (model->graph, domain) == 0)
        graft_model_set_opset (model, domain, opset->version);
    }
  for (guint i = 0; i < call->n_inputs; i++)
    inputs[i] = call->inputs[i];
  graft_inline_copy_body (function->body, call, bound, inputs, outputs);
  graft_inline_replace_node (call, outputs);
}

/* Appends the function of each call in @graph and its inner graphs. */
static void
collect_callees (const GraftGraph *graph, GPtrArray *callees)
{
  GRAFT_FOR_EACH_NODE (node, graph)
    {
      GraftFunction *function = graft_model_find_function (graph->model, node);

      if (function != NULL)
        g_ptr_array_add (callees, function);
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          collect_callees (node->attrs[i].graphs[j], callees);
    }
}

/* The nodes that a call turns into in the end. @sizes: what is known so far, by function
 * Returns: at most TOO_MANY, which is also the answer where the calls have no end */
static gsize
measure (const GraftFunction *function, GHashTable *sizes, guint depth)
{
  g_autoptr (GPtrArray) callees = NULL;
  gpointer known;
  gsize size;

  if (g_hash_table_lookup_extended (sizes, function, NULL, &known))
    return GPOINTER_TO_SIZE (known);
  if (depth == GRAFT_MAX_CALL_DEPTH)
    return TOO_MANY;

  g_hash_table_insert (sizes, (gpointer) function, GSIZE_TO_POINTER (TOO_MANY));
  callees = g_ptr_array_new ();
  collect_callees (function->body, callees);
  size = graft_inline_count_nodes (function->body) + graft_graph_count (function->body, GRAFT_ROLE_OUTPUT);
  for (guint i = 0; i < callees->len && size < TOO_MANY; i++)
    size += measure (callees->pdata[i], sizes, depth + 1);
  size = MIN (size, TOO_MANY);
  g_hash_table_insert (sizes, (gpointer) function, GSIZE_TO_POINTER (size));
  return size;
}

/* Inner graphs come first, so that none is visited after its owner has gone.
 * @last_id: the highest that a new node may get */
static guint
inline_one_level (GraftModel *model, GHashTable *sizes, gsize last_id)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  guint count = 0;

  for (guint i = graphs->len; i-- > 0;)
    if (graft_graph_get_function (graphs->pdata[i]) == NULL)
      GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
        {
          const GraftFunction *function = graft_model_find_function (model, node);

          if (function == NULL || graft_model_node_id_limit (model) + measure (function, sizes, 0) > last_id
              || !can_inline (node, function))
            continue;
          inline_call (node, function);
          count++;
        }
  return count;
}

guint
graft_inline_functions (GraftModel *model)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new (NULL, NULL);
  gsize last_id = (gsize) graft_model_node_id_limit (model) + MAX_COPIED_NODES;
  guint count = model->functions->len, total = 0;

  for (int level = 0; count > 0 && level < GRAFT_MAX_CALL_DEPTH; level++)
    {
      count = inline_one_level (model, sizes, last_id);
      total += count;
    }
  if (total > 0)
    graft_model_remove_uncalled_functions (model);
  return total;
}
