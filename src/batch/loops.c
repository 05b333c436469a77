/* Nodes that no axis can keep samples apart in, and that run once for each sample instead.
 *
 * One whose results have the same size for every sample loops by itself. Past one whose results do not, as
 * in non-maximum suppression, everything that depends on it loops together: the tail. */
#include "batch/tracker.h"

#include "ops/op.h"

/* Scan has a batch axis of its own before this. */
#define OPSET_PLAIN_SCAN 9

static gboolean
has_steady_size (const GraftInfo *info)
{
  if (info->kind != GRAFT_KIND_TENSOR || info->rank < 0 || info->rank >= GRAFT_MAX_RANK)
    return FALSE;
  for (int axis = 0; axis < info->rank; axis++)
    if (graft_dim_is_unknown (info->dims[axis]) || graft_dim_depends_on_data (info->dims[axis]))
      return FALSE;
  return TRUE;
}

static gboolean
has_steady_results (const GraftTracker *tracker, const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL
        && !has_steady_size (graft_shapes_get (tracker->plan->frozen, node->outputs[i])))
      return FALSE;
  return TRUE;
}

/* These take a scale or a list of boxes for the whole batch, where each sample has its own. */
static gboolean
needs_own_loop (const GraftTracker *tracker, const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_tracker_is_batched (tracker, node->inputs[i]) && graft_batch_is_quantization_setting (node, i))
      return TRUE;
  return graft_op_has_flag (op, GRAFT_OP_SHARES_RANGE) || (op != NULL && op->axes == GRAFT_AXES_REGIONS);
}

static gboolean
is_in_tail (const GraftTracker *tracker, const GraftValue *value)
{
  return value->producer != NULL && g_hash_table_contains (tracker->tail_members, value->producer);
}

static void
add_to_tail (GraftTracker *tracker, GraftNode *node)
{
  g_hash_table_add (tracker->tail_members, node);
  g_ptr_array_add (tracker->tail, node);
}

gboolean
graft_tracker_join_tail (GraftTracker *tracker, GraftNode *node)
{
  g_autoptr (GPtrArray) reads = NULL;

  if (tracker->tail->len == 0 || node->graph->owner != NULL)
    return FALSE;
  graft_node_collect_reads (node, reads = g_ptr_array_new ());
  for (guint i = 0; i < reads->len; i++)
    if (is_in_tail (tracker, reads->pdata[i]))
      {
        add_to_tail (tracker, node);
        return TRUE;
      }
  return FALSE;
}

static gboolean
add_loop (GraftTracker *tracker, GraftNode *const *nodes, guint count)
{
  GraftMend *mend = graft_tracker_add_mend (tracker, GRAFT_MEND_LOOP, nodes[0], 0);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  mend->nodes = g_ptr_array_new ();
  mend->crossing = g_ptr_array_new ();
  for (guint i = 0; i < count; i++)
    {
      g_ptr_array_add (mend->nodes, nodes[i]);
      graft_node_collect_reads (nodes[i], reads);
    }
  for (guint i = 0; i < reads->len; i++)
    {
      const GraftValue *value = reads->pdata[i];
      gboolean batched = graft_tracker_is_batched (tracker, value);

      if (batched && !has_steady_size (graft_shapes_get (tracker->plan->frozen, value)))
        return graft_tracker_refuse (
            tracker, nodes[0],
            _ ("it must run on each sample, but “%s” cannot be cut into samples. Cut "
               "the model before it."),
            value->name);
      if ((batched || graft_tracker_follows (tracker, value)) && g_hash_table_add (seen, (gpointer) value))
        g_ptr_array_add (mend->crossing, (gpointer) value);
    }
  return TRUE;
}

gboolean
graft_tracker_pass_in_loop (GraftTracker *tracker, GraftNode *node, guint first_mend)
{
  gboolean steady = has_steady_results (tracker, node);

  if (tracker->plan->frozen_size != 1 || node->graph->owner != NULL
      || graft_graph_get_opset (node->graph, "") < OPSET_PLAIN_SCAN
      || !g_error_matches (tracker->error, GRAFT_ERROR, GRAFT_ERROR_REFUSED)
      || graft_tracker_find_batched_input (tracker, node) == NULL
      || (steady && !needs_own_loop (tracker, node)))
    return FALSE;
  g_clear_error (&tracker->error);
  tracker->culprit = 0;
  g_array_set_size (tracker->plan->mends, first_mend);
  for (guint i = 0; i < node->n_outputs; i++)
    graft_tracker_set_place (tracker, node->outputs[i], (GraftPlace){ GRAFT_PLACE_NONE });
  if (!steady)
    {
      add_to_tail (tracker, node);
      return TRUE;
    }
  if (!add_loop (tracker, &node, 1))
    return FALSE;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      graft_tracker_set_place (tracker, node->outputs[i], graft_place_on_extra_axis (0));
  return TRUE;
}

gboolean
graft_tracker_close_tail (GraftTracker *tracker)
{
  const GraftGraph *graph = tracker->plan->model->graph;
  gboolean reaches_output = FALSE;

  if (tracker->tail->len == 0)
    return TRUE;
  if (!add_loop (tracker, (GraftNode **) tracker->tail->pdata, tracker->tail->len))
    return FALSE;
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftEntry *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i);

      if (!is_in_tail (tracker, output->value))
        continue;
      /* Padding to a fixed length is often more than inference can follow. The loop fails on a sample
       * that breaks the declaration. */
      if (!has_steady_size (graft_shapes_get (tracker->plan->frozen, output->value))
          && graft_info_get_fixed_shape (output->type, NULL))
        graft_shapes_set (tracker->plan->frozen, output->value, output->type);
      if (!has_steady_size (graft_shapes_get (tracker->plan->frozen, output->value)))
        return graft_tracker_refuse (
            tracker, tracker->tail->pdata[0],
            _ ("from here on each sample has its own sizes, up to the output “%s”. Pad "
               "that to a fixed size, or cut the model before this node."),
            output->value->name);
      graft_tracker_set_place (tracker, output->value, graft_place_on_extra_axis (0));
      reaches_output = TRUE;
    }
  return reaches_output
         || graft_tracker_refuse (tracker, tracker->tail->pdata[0],
                                  _ ("no output needs it. Remove it first."));
}
