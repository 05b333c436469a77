/* MaxPool's indices, which MaxUnpool reads, count through all elements of the batch. At a frozen size of 1
 * the model knows them only as they are for a first sample. */
#include "batch/tracker.h"

#include "ops/op.h"

static GraftDim
count_frozen (const GraftTracker *tracker, const GraftValue *value)
{
  return graft_info_count (graft_shapes_get (tracker->plan->frozen, value));
}

static gboolean
is_unpool (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  return op != NULL && op->axes == GRAFT_AXES_UNPOOL;
}

/* Then the indices are right as they come. */
static gboolean
is_only_unpooled_again (const GraftTracker *tracker, const GraftNode *pool)
{
  const GraftValue *indices = pool->outputs[1];

  for (guint i = 0; i < indices->n_uses; i++)
    if (!is_unpool (indices->uses[i].node) || indices->uses[i].index != 1
        || !graft_dim_same (count_frozen (tracker, indices->uses[i].node->outputs[0]),
                            count_frozen (tracker, pool->inputs[0])))
      return FALSE;
  return !graft_value_is_output (indices);
}

static void
add_step (GraftTracker *tracker, GraftMendKind kind, GraftNode *node, GraftValue *indices, GraftDim step)
{
  GraftMend *mend = graft_tracker_add_mend (tracker, kind, node, 1);

  mend->value = indices;
  mend->from = mend->to = graft_batch_plan_get_place (tracker->plan, node->outputs[0]);
  mend->sizes = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GraftDim)), &step, 1);
}

void
graft_tracker_pass_flat_indices (GraftTracker *tracker, GraftNode *node)
{
  GraftBatchPlan *plan = tracker->plan;

  if (is_unpool (node))
    {
      if (plan->frozen_size == 1 && !plan->counting[node->inputs[1]->id])
        add_step (tracker, GRAFT_MEND_OFFSET, node, node->inputs[1],
                  count_frozen (tracker, node->outputs[0]));
      plan->counting[node->outputs[0]->id] = FALSE;
    }
  else if (plan->frozen_size > 1 || is_only_unpooled_again (tracker, node))
    plan->counting[node->outputs[1]->id] = TRUE;
  else
    add_step (tracker, GRAFT_MEND_REBASE, node, node->outputs[1],
              graft_dim_negate (count_frozen (tracker, node->inputs[0])));
}
