/* Shape arithmetic. Sizes read off a batched value follow the batch by themselves, and may go on doing so as
 * long as each element stays known. Past that they are pinned to what they were. */
#include "batch/tracker.h"

gboolean
graft_tracker_follows (const GraftTracker *tracker, const GraftValue *value)
{
  return value != NULL && tracker->follows[value->id];
}

static gboolean
is_pinned (const GraftTracker *tracker, const GraftNode *node, guint input)
{
  const GArray *mends = tracker->plan->mends;

  for (guint i = mends->len; i-- > 0 && g_array_index (mends, GraftMend, i).node == node;)
    if (g_array_index (mends, GraftMend, i).input == input
        && g_array_index (mends, GraftMend, i).kind == GRAFT_MEND_PIN)
      return TRUE;
  return FALSE;
}

void
graft_tracker_pin_inputs (GraftTracker *tracker, GraftNode *node, guint32 except)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_tracker_follows (tracker, node->inputs[i]) && !(i < 32 && (except & (1u << i)))
        && !is_pinned (tracker, node, i))
      graft_tracker_add_mend (tracker, GRAFT_MEND_PIN, node, i);
}

/* Returns: whether the results kept their shape, with contents that can still be told apart from the frozen
 * ones */
static gboolean
follow_elements (GraftTracker *tracker, const GraftNode *node)
{
  GraftBatchPlan *plan = tracker->plan;
  gboolean inputs_known = TRUE;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_tracker_is_batched (tracker, node->inputs[i]))
      {
        const GraftInfo *info = graft_shapes_get (plan->freed, node->inputs[i]);

        inputs_known &= info->tensor != NULL || info->elements != NULL;
      }
  if (!inputs_known || !graft_shapes_update_node (plan->freed, node, NULL))
    return FALSE;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        const GraftInfo *was = graft_shapes_get (plan->frozen, node->outputs[i]);
        const GraftInfo *is = graft_shapes_get (plan->freed, node->outputs[i]);
        gint64 count = graft_info_count (is).value;

        if (!graft_info_same_type (was, is) || (is->tensor == NULL && is->elements == NULL))
          return FALSE;
        if (is->tensor != NULL && was->tensor != NULL)
          tracker->follows[node->outputs[i]->id] = !graft_tensor_equal (is->tensor, was->tensor);
        else
          for (gint64 k = 0; k < count; k++)
            {
              GraftDim before = graft_info_get_element (was, k), after = graft_info_get_element (is, k);

              if (graft_dim_is_unknown (after) && !graft_dim_is_unknown (before))
                return FALSE;
              tracker->follows[node->outputs[i]->id] |=
                  !graft_dim_matches (before, after) || is->denominator != 1;
            }
      }
  return TRUE;
}

void
graft_tracker_pass_arithmetic (GraftTracker *tracker, GraftNode *node)
{
  gboolean changes = FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    changes |= graft_tracker_follows (tracker, node->inputs[i])
               || (graft_tracker_is_batched (tracker, node->inputs[i])
                   && (graft_node_is (node, "Shape") || graft_node_is (node, "Size")));
  if (!changes || follow_elements (tracker, node))
    return;
  graft_tracker_pin_inputs (tracker, node, 0);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        tracker->follows[node->outputs[i]->id] = FALSE;
        graft_shapes_set (tracker->plan->freed, node->outputs[i],
                          graft_shapes_get (tracker->plan->frozen, node->outputs[i]));
      }
}
