#include "transform/batch/already-dynamic.h"

#include "ops/op.h"

gboolean
graft_batch_seems_dynamic (const GraftBatchPlan *plan)
{
  return plan->claimed != NULL && graft_batch_find_fault (plan->claimed, plan->frozen) == NULL;
}

static gboolean
is_integer (const GraftBatchPlan *plan, const GraftValue *value)
{
  return graft_dtype_is_integer (graft_shapes_get (plan->frozen, value)->dtype);
}

/* Indices that count the samples are moved about by any model that gathers from its batch. */
static gboolean
mixes (const GraftBatchPlan *plan, const GraftMend *mend)
{
  if (mend->kind == GRAFT_MEND_AXES)
    return !graft_node_is (mend->node, "Squeeze");
  return mend->kind == GRAFT_MEND_LOOP
         || (mend->kind == GRAFT_MEND_MOVE && mend->node != NULL && !is_integer (plan, mend->value));
}

const GraftNode *
graft_batch_find_mixing_node (const GraftBatchPlan *plan)
{
  for (guint i = 0; i < plan->mends->len; i++)
    if (mixes (plan, &g_array_index (plan->mends, GraftMend, i)))
      return g_array_index (plan->mends, GraftMend, i).node;
  return NULL;
}

static gboolean
ends_as_a_size (GraftInputRole role)
{
  return role == GRAFT_INPUT_INDEX || role == GRAFT_INPUT_SIZES || role == GRAFT_INPUT_TARGET_SHAPE
         || role == GRAFT_INPUT_PARTS || role == GRAFT_INPUT_SHAPE_ONLY || role == GRAFT_INPUT_TYPE_ONLY;
}

static gboolean gives_only_sizes (const GraftNode *node, GHashTable *seen);

/* Whether what @node reads at @index becomes nothing but sizes and indices. @seen: nodes */
static gboolean
reads_as_size (const GraftNode *node, guint index, GHashTable *seen)
{
  const GraftOp *op = graft_op_for_node (node);
  GraftInputRole role = graft_op_get_input_trait (op, index)->role;

  return ends_as_a_size (role)
         || (graft_op_moves_data (op) && (role == GRAFT_INPUT_COUNT || role == GRAFT_INPUT_OFFSETS))
         || gives_only_sizes (node, seen);
}

/* @node: %NULL for the model's caller */
static gboolean
gives_only_sizes (const GraftNode *node, GHashTable *seen)
{
  if (node == NULL || !g_hash_table_add (seen, (gpointer) node))
    return node != NULL;
  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftValue *result = node->outputs[i];

      if (result != NULL && graft_value_is_output (result) && !gives_only_sizes (node->graph->owner, seen))
        return FALSE;
      for (guint k = 0; result != NULL && k < result->n_uses; k++)
        if (!reads_as_size (result->uses[k].node, result->uses[k].index, seen))
          return FALSE;
    }
  return TRUE;
}

gboolean
graft_batch_mends_only_restate (const GraftBatchPlan *plan)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < plan->mends->len; i++)
    {
      const GraftMend *mend = &g_array_index (plan->mends, GraftMend, i);

      if (mend->kind == GRAFT_MEND_PIN
          && !(mend->node != NULL ? reads_as_size (mend->node, mend->input, seen)
                                  : gives_only_sizes (mend->output->graph->owner, seen)))
        return FALSE;
    }
  return graft_batch_plan_find_departure (plan, plan->claimed) == NULL;
}

void
graft_batch_excuse_unmended_values (GraftBatchPlan *plan)
{
  for (GraftId id = 1; plan->mends->len > 0 && id < plan->n_values; id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);

      if (value != NULL
          && (is_integer (plan, value)
              || !graft_info_same_type (graft_shapes_get (plan->claimed, value),
                                        graft_shapes_get (plan->freed, value))))
        plan->counting[id] = TRUE;
    }
}
