/* The walk through a graph, node by node. */
#include "batch/tracker.h"

#include "ops/op.h"

static GraftPlace
outermost_place (const GraftTracker *tracker, const GraftValue *value)
{
  GraftDims dims = graft_dims_of (tracker->plan->frozen, value, 0);

  return dims.rank > 0 ? graft_place_on_axis (0, dims.dims[0]) : graft_place_on_extra_axis (0);
}

static gboolean
pass_reshape (GraftTracker *tracker, GraftNode *node)
{
  GraftPlace from = graft_batch_plan_get_place (tracker->plan, node->inputs[0]), places[GRAFT_MAX_RANK + 1],
             to;
  guint count;

  if (from.kind == GRAFT_PLACE_NONE || graft_tracker_is_batched (tracker, graft_node_get_input (node, 1)))
    return graft_tracker_refuse (tracker, node,
                                 _ ("each sample would get a shape of its own. Cut the model before it."));
  count = graft_choice_list_reshaped (tracker, node, from, places);
  if (count == 0 && tracker->plan->frozen_size == 1)
    {
      from = outermost_place (tracker, node->inputs[0]);
      graft_tracker_deliver (tracker, node, 0, from, FALSE);
      count = graft_choice_list_reshaped (tracker, node, from, places);
    }
  if (count == 0)
    return graft_tracker_refuse (
        tracker, node,
        _ ("its new shape spreads the batch over several axes, so it holds only at this size. "
           "Export the model again with a dynamic batch, or with a batch of 1."));
  to = places[graft_lookahead_pick (tracker, node->outputs[0], places, count)];
  graft_tracker_set_place (tracker, node->outputs[0], to);
  tracker->plan->counting[node->outputs[0]->id] = tracker->plan->counting[node->inputs[0]->id];
  return graft_tracker_mend_reshape (tracker, node, from, to);
}

/* With nothing to go by, the batch is taken to stay where it is. Only a run can confirm that. */
static void
pass_blindly (GraftTracker *tracker, GraftNode *node)
{
  const GraftValue *source = graft_tracker_find_batched_input (tracker, node);
  GraftPlace place = graft_batch_plan_get_place (tracker->plan, source);
  GraftDim size = graft_dim_int (tracker->plan->frozen_size);

  tracker->plan->is_guesswork = TRUE;
  graft_tracker_pin_inputs (tracker, node, 0);
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftDims dims = graft_dims_of (tracker->plan->frozen, node->outputs[i], 0);
      int axis = dims.rank >= 0 && dims.rank != graft_dims_of (tracker->plan->frozen, source, 0).rank
                     ? 0
                     : place.axis;

      /* A name here comes from a stored shape, and can only be the batch's. */
      if (dims.rank < 0
          || (dims.rank > axis
              && (graft_dim_is_unknown (dims.dims[axis]) || graft_dim_get_symbol (dims.dims[axis]) != NULL)))
        graft_tracker_set_place (tracker, node->outputs[i], graft_place_on_axis (axis, graft_dim_int (1)));
      else if (dims.rank > axis && graft_dim_is_multiple (dims.dims[axis], size))
        graft_tracker_set_place (tracker, node->outputs[i],
                                 graft_place_on_axis (axis, graft_dim_floor_div (dims.dims[axis], size)));
    }
  if (graft_node_is (node, "Reshape") && graft_tracker_is_batched (tracker, node->outputs[0])
      && graft_dims_of (tracker->plan->frozen, node->outputs[0], 0).rank > 0)
    graft_tracker_mend_reshape (tracker, node, place,
                                graft_batch_plan_get_place (tracker->plan, node->outputs[0]));
}

/* Whether too little is known of the value to say where in it the batch lies. */
static gboolean
is_vague (const GraftTracker *tracker, const GraftValue *value)
{
  GraftDims dims = graft_dims_of (tracker->plan->frozen, value, 0);
  GraftPlace place = graft_batch_plan_get_place (tracker->plan, value);

  return dims.rank < 0
         || (place.kind == GRAFT_PLACE_AXIS
             && (graft_dim_is_unknown (dims.dims[place.axis])
                 || (tracker->plan->is_guesswork && !graft_dim_is_int (dims.dims[place.axis])
                     && graft_dim_is_int (place.inner))));
}

static gboolean
has_vague_shapes (const GraftTracker *tracker, const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_tracker_is_batched (tracker, node->inputs[i]) && is_vague (tracker, node->inputs[i]))
      return TRUE;
  return graft_node_get_output (node, 0) != NULL && is_vague (tracker, node->outputs[0]);
}

static void
pass_shape_reader (GraftTracker *tracker, GraftNode *node)
{
  const GraftValue *output = graft_node_get_output (node, 0);
  g_autoptr (GraftInfo) vague = NULL;

  if (output == NULL || !graft_node_is (node, "Shape")
      || graft_batch_plan_get_place (tracker->plan, node->inputs[0]).kind != GRAFT_PLACE_EXTRA)
    {
      graft_tracker_pass_arithmetic (tracker, node);
      return;
    }
  /* An extra axis lengthens the shape. With its elements unknown, every reader gets the frozen ones. */
  vague = graft_info_dup_type (graft_shapes_get (tracker->plan->frozen, output));
  graft_shapes_set (tracker->plan->freed, output, vague);
  tracker->follows[output->id] = TRUE;
}

static gboolean
pass_node (GraftTracker *tracker, GraftNode *node)
{
  const GraftValue *batched = graft_tracker_find_batched_input (tracker, node);
  const GraftSignature *signature;
  GraftPlace place;

  /* A loop's body may be walked more than once. */
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL
        && (graft_tracker_is_batched (tracker, node->outputs[i]) || tracker->follows[node->outputs[i]->id]))
      {
        graft_tracker_set_place (tracker, node->outputs[i], (GraftPlace){ GRAFT_PLACE_NONE });
        tracker->follows[node->outputs[i]->id] = FALSE;
      }
  if (graft_node_has_graphs (node))
    return graft_tracker_pass_bodies (tracker, node);
  if (batched != NULL && graft_batch_reads_only_the_shape (node))
    {
      pass_shape_reader (tracker, node);
      return TRUE;
    }
  if (batched == NULL && graft_tracker_find_repetition (tracker, node, &place))
    return graft_tracker_pass_repetition (tracker, node, place);
  if (batched == NULL
      || (graft_node_is (node, "CastLike") && !graft_tracker_is_batched (tracker, node->inputs[0])))
    {
      graft_tracker_pass_arithmetic (tracker, node);
      return TRUE;
    }
  signature = graft_tracker_get_signature (tracker, node);
  if (graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_SHARES_RANGE))
    return graft_tracker_refuse (
        tracker, node,
        _ ("it quantises all samples by one range, so a sample's result depends on "
           "the others. Free the batch before quantising, or start from a batch of 1."));
  if (!graft_batch_knows_operator (node) || has_vague_shapes (tracker, node))
    {
      pass_blindly (tracker, node);
      return tracker->error == NULL;
    }
  if (graft_batch_is_reshape (node))
    return pass_reshape (tracker, node);
  if (signature != NULL)
    return graft_tracker_pass_signature (tracker, signature);
  return graft_tracker_refuse (
      tracker, node,
      _ ("it cannot keep the samples of a batch apart. Cut the model before it, and run the "
         "rest on each sample."));
}

gboolean
graft_tracker_walk (GraftTracker *tracker, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);

  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];
      guint first_mend = tracker->plan->mends->len;

      if (graph->owner == NULL && i % 64 == 0)
        graft_job_report (tracker->job, (double) i / nodes->len, _ ("Following the batch"));
      if (!graft_job_check (tracker->job, &tracker->error))
        return FALSE;
      if (!graft_tracker_join_tail (tracker, node) && !pass_node (tracker, node)
          && !graft_tracker_pass_in_loop (tracker, node, first_mend))
        return FALSE;
    }
  return TRUE;
}

/* Callers want each sample's result in one piece, on the first axis if the frozen model had one for it. */
static GraftPlace
choose_output_place (const GraftTracker *tracker, const GraftValue *value)
{
  GraftPlace place = graft_batch_plan_get_place (tracker->plan, value);
  GraftDims dims = graft_dims_of (tracker->plan->frozen, value, 0);

  if (place.kind == GRAFT_PLACE_NONE || tracker->plan->frozen_size > 1 || dims.rank <= 0
      || is_vague (tracker, value)
      || graft_shapes_get (tracker->plan->frozen, value)->kind != GRAFT_KIND_TENSOR)
    return place;
  if (place.kind == GRAFT_PLACE_EXTRA)
    return graft_dim_is (dims.dims[0], 1) ? outermost_place (tracker, value) : place;
  return graft_place_is_whole_axis (place, &dims, 1) ? place : outermost_place (tracker, value);
}

gboolean
graft_batch_plan_track (GraftBatchPlan *plan, GraftId *culprit, const GraftJob *job, GError **error)
{
  const GraftGraph *graph = plan->model->graph;
  g_auto (GraftTracker) tracker = { NULL };
  gboolean done;

  graft_tracker_init (&tracker, plan, job);
  for (guint i = 0; i < plan->inputs->len; i++)
    graft_tracker_set_place (&tracker, plan->inputs->pdata[i],
                             graft_batch_plan_get_place (plan, plan->inputs->pdata[i]));
  done = graft_tracker_walk (&tracker, graph) && graft_tracker_close_tail (&tracker);
  for (guint i = 0; done && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      GraftEntry *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i);

      done = graft_tracker_settle_output (&tracker, output, choose_output_place (&tracker, output->value));
    }
  *culprit = tracker.culprit;
  if (!done)
    g_propagate_error (error, g_steal_pointer (&tracker.error));
  return done;
}
