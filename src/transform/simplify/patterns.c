#include "transform/simplify/patterns.h"

#define MAX_STEPS 8

static void
keep_all (GraftRewriter *self, const GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_add (self->patterns, nodes->pdata[i]);
}

/* Returns: (nullable): the one input of @node that is not a constant */
static GraftValue *
find_only_variable (const GraftNode *node)
{
  GraftValue *variable = NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_value_is_stored (node->inputs[i]))
      {
        if (variable != NULL)
          return NULL;
        variable = node->inputs[i];
      }
  return variable;
}

/* A padding mask is found by the very steps that lead to it from the model's input. */
static void
keep_mask (GraftRewriter *self, const GraftValue *value)
{
  g_autoptr (GPtrArray) steps = g_ptr_array_new ();

  while (value != NULL && value->producer != NULL && steps->len < MAX_STEPS
         && graft_node_is_any (value->producer, GRAFT_OPS ("Mul", "Sub", "Cast", "Unsqueeze")))
    {
      g_ptr_array_add (steps, value->producer);
      value = find_only_variable (value->producer);
    }
  if (value != NULL && value->producer == NULL && !graft_value_is_stored (value))
    keep_all (self, steps);
}

static gboolean
scales (const GraftRewriter *self, const GraftNode *node)
{
  return node != NULL && graft_node_is_any (node, GRAFT_OPS ("Mul", "Div")) && node->n_inputs == 2
         && graft_dim_is (graft_info_count (graft_rewriter_info (self, node->inputs[1])), 1);
}

/* Returns: whether @value comes from a product of two activations, through scaling and masking */
static gboolean
keep_scores (GraftRewriter *self, const GraftValue *value, int depth)
{
  GraftNode *node = value != NULL && depth < MAX_STEPS ? value->producer : NULL;

  if (graft_node_is (node, "MatMul") && node->n_inputs == 2 && find_only_variable (node) == NULL)
    {
      for (guint side = 0; side < 2; side++)
        if (node->inputs[side] != NULL && scales (self, node->inputs[side]->producer))
          g_hash_table_add (self->patterns, node->inputs[side]->producer);
      return TRUE;
    }
  if (node == NULL || node->n_inputs > 3 || !graft_op_is_elementwise (graft_op_for_node (node)))
    return FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    if (keep_scores (self, node->inputs[i], depth + 1))
      {
        if (scales (self, node))
          g_hash_table_add (self->patterns, node);
        else if (graft_node_is (node, "Add") && node->n_inputs == 2)
          keep_mask (self, node->inputs[1 - i]);
        return TRUE;
      }
  return FALSE;
}

void
graft_rewriter_find_patterns (GraftRewriter *self)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (self->model);

  g_hash_table_remove_all (self->patterns);
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_node_is (node, "Softmax"))
        keep_scores (self, graft_node_get_input (node, 0), 0);
}
