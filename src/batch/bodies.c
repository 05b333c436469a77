/* The batch through If, Loop and Scan. All samples must take the same branch and as many turns. */
#include "batch/tracker.h"

static const GraftPlace nowhere = { GRAFT_PLACE_NONE };

static GraftPlace
place_of (const GraftTracker *tracker, const GraftValue *value)
{
  return graft_batch_plan_get_place (tracker->plan, value);
}

static const GraftGraph *
get_body (const GraftNode *node, const char *name)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);

  return attr != NULL && attr->type == GRAFT_ATTR_GRAPH && attr->count == 1 ? attr->graphs[0] : NULL;
}

static GraftEntry *
get_output (const GraftGraph *body, guint index)
{
  return graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, index);
}

static GraftValue *
get_input (const GraftGraph *body, guint index)
{
  return graft_graph_get_entry (body, GRAFT_ROLE_INPUT, index)->value;
}

static gboolean
refuse_bodies (GraftTracker *tracker, const GraftNode *node)
{
  return graft_tracker_refuse (
      tracker, node,
      _ ("its inner graphs do not agree on where the batch is. Simplify the model first, or "
         "export it again with a dynamic batch."));
}

static gboolean
refuse_control (GraftTracker *tracker, const GraftNode *node)
{
  return graft_tracker_refuse (
      tracker, node,
      _ ("each sample would choose its own branch or number of turns. Cut the model before "
         "it, and run the rest on each sample."));
}

gboolean
graft_tracker_settle_output (GraftTracker *tracker, GraftEntry *output, GraftPlace to)
{
  if (tracker->follows[output->value->id])
    graft_tracker_add_output_mend (tracker, GRAFT_MEND_PIN, output);
  if (to.kind == GRAFT_PLACE_NONE
      || graft_tracker_plan_arrival (tracker,
                                     graft_tracker_add_output_mend (tracker, GRAFT_MEND_MOVE, output), to))
    return TRUE;
  if (output->graph->owner != NULL)
    return refuse_bodies (tracker, output->graph->owner);
  return graft_fail (&tracker->error, GRAFT_ERROR_REFUSED, _ ("The output “%s” cannot be given a batch axis"),
                     output->value->name);
}

static gboolean
pass_if (GraftTracker *tracker, GraftNode *node)
{
  const GraftGraph *branches[] = { get_body (node, "then_branch"), get_body (node, "else_branch") };

  if (graft_tracker_is_batched (tracker, graft_node_get_input (node, 0)))
    return refuse_control (tracker, node);
  graft_tracker_pin_inputs (tracker, node, 0);
  for (int b = 0; b < 2; b++)
    if (branches[b] == NULL || graft_graph_count (branches[b], GRAFT_ROLE_OUTPUT) != node->n_outputs
        || !graft_tracker_walk (tracker, branches[b]))
      return refuse_bodies (tracker, node);
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftPlace place = place_of (tracker, get_output (branches[0], i)->value);

      if (place.kind == GRAFT_PLACE_NONE)
        place = place_of (tracker, get_output (branches[1], i)->value);
      if (!graft_tracker_settle_output (tracker, get_output (branches[0], i), place)
          || !graft_tracker_settle_output (tracker, get_output (branches[1], i), place))
        return FALSE;
      graft_tracker_set_place (tracker, node->outputs[i], place);
    }
  return TRUE;
}

/* Where the carried values start in each list. */
typedef struct
{
  GraftNode *node;
  const GraftGraph *body;
  guint n_carried;
  guint first_input; /* of the node and of the body alike */
  guint first_body_output;
} Loop;

/* A state that starts out shared, such as zeros, holds the batch once a turn has mixed data into it. */
static gboolean
walk_until_stable (GraftTracker *tracker, const Loop *loop, GraftPlace *carried)
{
  guint first_mend = tracker->plan->mends->len;
  gboolean stable = FALSE;

  while (!stable)
    {
      g_array_set_size (tracker->plan->mends, first_mend);
      for (guint i = 0; i < loop->n_carried; i++)
        graft_tracker_set_place (tracker, get_input (loop->body, loop->first_input + i), carried[i]);
      if (!graft_tracker_walk (tracker, loop->body))
        return FALSE;
      stable = TRUE;
      for (guint i = 0; i < loop->n_carried; i++)
        if (carried[i].kind == GRAFT_PLACE_NONE)
          {
            carried[i] = place_of (tracker, get_output (loop->body, loop->first_body_output + i)->value);
            stable &= carried[i].kind == GRAFT_PLACE_NONE;
          }
    }
  return TRUE;
}

static gboolean
is_sequence (const GraftTracker *tracker, const GraftValue *value)
{
  return graft_shapes_get (tracker->plan->frozen, value)->kind == GRAFT_KIND_SEQUENCE;
}

static gboolean
pass_carried (GraftTracker *tracker, const Loop *loop)
{
  GraftNode *node = loop->node;
  g_autofree GraftPlace *carried = g_new (GraftPlace, loop->n_carried + 1);

  for (guint i = 0; i < loop->n_carried; i++)
    carried[i] = place_of (tracker, node->inputs[loop->first_input + i]);
  if (!walk_until_stable (tracker, loop, carried))
    return FALSE;
  for (guint i = 0; i < loop->n_carried; i++)
    if (!graft_tracker_settle_output (tracker, get_output (loop->body, loop->first_body_output + i),
                                      carried[i]))
      return FALSE;
  graft_tracker_pin_inputs (tracker, node, 0);
  for (guint i = 0; i < loop->n_carried; i++)
    {
      const GraftValue *start = node->inputs[loop->first_input + i];

      if (carried[i].kind != GRAFT_PLACE_NONE && start != NULL && !is_sequence (tracker, start)
          && !graft_tracker_plan_arrival (
              tracker, graft_tracker_add_mend (tracker, GRAFT_MEND_MOVE, node, loop->first_input + i),
              carried[i]))
        return refuse_bodies (tracker, node);
      graft_tracker_set_place (tracker, graft_node_get_output (node, i), carried[i]);
    }
  return TRUE;
}

static int
get_scan_axis (const GraftNode *node, const char *name, guint index, int rank)
{
  const GraftAttr *axes = graft_node_find_attr (node, name);
  gint64 axis = axes != NULL && axes->type == GRAFT_ATTR_INTS && index < axes->count ? axes->ints[index] : 0;

  return (int) (axis < 0 ? axis + rank : axis);
}

/* Results stacked turn by turn gain an axis. */
static gboolean
pass_stacked (GraftTracker *tracker, const Loop *loop)
{
  for (guint i = loop->n_carried; i < loop->node->n_outputs; i++)
    {
      GraftEntry *output = get_output (loop->body, loop->first_body_output + i);
      GraftPlace place = place_of (tracker, output->value);
      GraftDims dims = graft_dims_of (tracker->plan->frozen, output->value, 0);

      if (place.kind == GRAFT_PLACE_EXTRA && dims.rank <= 0)
        return refuse_bodies (tracker, loop->node);
      if (place.kind == GRAFT_PLACE_EXTRA)
        place = graft_place_on_axis (0, dims.dims[0]);
      if (!graft_tracker_settle_output (tracker, output, place))
        return FALSE;
      place.axis +=
          place.axis >= get_scan_axis (loop->node, "scan_output_axes", i - loop->n_carried, dims.rank + 1);
      graft_tracker_set_place (tracker, loop->node->outputs[i],
                               place.kind != GRAFT_PLACE_NONE ? place : nowhere);
    }
  return TRUE;
}

static gboolean
is_well_formed (const Loop *loop)
{
  return loop->body != NULL && loop->node->n_inputs >= loop->first_input + loop->n_carried
         && graft_graph_count (loop->body, GRAFT_ROLE_INPUT) == loop->node->n_inputs
         && graft_graph_count (loop->body, GRAFT_ROLE_OUTPUT)
                >= loop->first_body_output + MAX (loop->n_carried, loop->node->n_outputs);
}

static gboolean
pass_loop (GraftTracker *tracker, GraftNode *node)
{
  Loop loop = { node, get_body (node, "body"), MAX (node->n_inputs, 2) - 2, 2, 1 };

  if (!is_well_formed (&loop))
    return refuse_bodies (tracker, node);
  if (!pass_carried (tracker, &loop))
    return FALSE;
  if (graft_tracker_is_batched (tracker, node->inputs[0])
      || graft_tracker_is_batched (tracker, node->inputs[1])
      || graft_tracker_is_batched (tracker, get_output (loop.body, 0)->value))
    return refuse_control (tracker, node);
  return graft_tracker_settle_output (tracker, get_output (loop.body, 0), nowhere)
         && pass_stacked (tracker, &loop);
}

static gboolean
pass_scan (GraftTracker *tracker, GraftNode *node)
{
  gint64 n_scanned = CLAMP (graft_node_get_int (node, "num_scan_inputs", 0), 0, node->n_inputs);
  Loop loop = { node, get_body (node, "body"), node->n_inputs - (guint) n_scanned, 0, 0 };

  if (!is_well_formed (&loop))
    return refuse_bodies (tracker, node);
  for (guint i = loop.n_carried; i < node->n_inputs; i++)
    {
      GraftPlace place = place_of (tracker, node->inputs[i]);
      int axis = get_scan_axis (node, "scan_input_axes", i - loop.n_carried,
                                graft_dims_of (tracker->plan->frozen, node->inputs[i], 0).rank);

      if (place.kind == GRAFT_PLACE_EXTRA || (place.kind == GRAFT_PLACE_AXIS && place.axis == axis))
        return refuse_control (tracker, node);
      place.axis -= place.axis > axis;
      graft_tracker_set_place (tracker, get_input (loop.body, i), place);
    }
  return pass_carried (tracker, &loop) && pass_stacked (tracker, &loop);
}

gboolean
graft_tracker_pass_bodies (GraftTracker *tracker, GraftNode *node)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  gboolean is_affected = FALSE;

  graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    is_affected |= graft_tracker_is_batched (tracker, reads->pdata[i])
                   || graft_tracker_follows (tracker, reads->pdata[i]);
  if (!is_affected)
    return TRUE;
  if (graft_node_is (node, "If"))
    return pass_if (tracker, node);
  if (graft_node_is (node, "Loop"))
    return pass_loop (tracker, node);
  return graft_node_is (node, "Scan") ? pass_scan (tracker, node) : refuse_bodies (tracker, node);
}
