/* The walk through a graph, node by node. */
#include "batch/tracker.h"

#include "edit/build.h"
#include "ops/schema/schema.h"

static gboolean
reads_only_the_shape (const GraftNode *node)
{
  return graft_node_is (node, "Shape") || graft_node_is (node, "Size")
         || graft_node_is (node, "SequenceLength");
}

static void
mark_per_sample (GraftTracker *tracker, const GraftGraph *graph, guint *position)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint n = 0; n < nodes->len; n++)
    {
      const GraftNode *node = nodes->pdata[n];
      gboolean per_sample = FALSE;

      g_ptr_array_set_size (reads, 0);
      graft_build_collect_reads (node, reads);
      for (guint i = 0; i < reads->len && !reads_only_the_shape (node); i++)
        per_sample |= reads->pdata[i] != NULL && tracker->per_sample[((GraftValue *) reads->pdata[i])->id];
      tracker->positions[node->id] = *position;
      *position += per_sample;
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
          mark_per_sample (tracker, node->attrs[i].graphs[k], position);
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          tracker->per_sample[node->outputs[i]->id] = (guint8) per_sample;
    }
}

void
graft_tracker_init (GraftTracker *tracker, GraftBatchPlan *plan, const GraftJob *job)
{
  guint position = 0;

  *tracker = (GraftTracker){
    .plan = plan,
    .job = job,
    .per_sample = g_new0 (guint8, plan->n_values),
    .follows = g_new0 (guint8, plan->n_values),
    .positions = g_new0 (guint, graft_model_node_id_limit (plan->model)),
    .signatures = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_signature_free),
  };
  g_ptr_array_set_size (tracker->signatures, (int) graft_model_node_id_limit (plan->model));
  for (guint i = 0; i < plan->inputs->len; i++)
    tracker->per_sample[((GraftValue *) plan->inputs->pdata[i])->id] =
        (guint8) graft_tracker_is_batched (tracker, plan->inputs->pdata[i]);
  mark_per_sample (tracker, plan->model->graph, &position);
}

void
graft_tracker_clear (GraftTracker *tracker)
{
  g_clear_error (&tracker->error);
  g_clear_pointer (&tracker->per_sample, g_free);
  g_clear_pointer (&tracker->follows, g_free);
  g_clear_pointer (&tracker->positions, g_free);
  g_clear_pointer (&tracker->signatures, g_ptr_array_unref);
  g_clear_pointer (&tracker->session, graft_session_free);
  g_clear_pointer (&tracker->feeds, g_hash_table_unref);
}

gboolean
graft_tracker_is_batched (const GraftTracker *tracker, const GraftValue *value)
{
  return graft_batch_plan_get_place (tracker->plan, value).kind != GRAFT_PLACE_NONE;
}

const GraftSignature *
graft_tracker_get_signature (GraftTracker *tracker, const GraftNode *node)
{
  if (tracker->signatures->pdata[node->id] == NULL)
    tracker->signatures->pdata[node->id] = graft_signature_new (node, tracker->plan->frozen);
  return tracker->signatures->pdata[node->id];
}

void
graft_tracker_set_place (GraftTracker *tracker, const GraftValue *value, GraftPlace place)
{
  GraftBatchPlan *plan = tracker->plan;
  g_autoptr (GraftInfo) info = NULL;
  const GraftInfo *frozen;
  GraftDims dims;

  if (value == NULL)
    return;
  plan->places[value->id] = place;
  frozen = graft_shapes_get (plan->frozen, value);
  dims = graft_batch_plan_get_dims (plan, value, place);
  if (place.kind != GRAFT_PLACE_NONE && frozen->kind == GRAFT_KIND_TENSOR)
    info = graft_info_new (frozen->dtype, dims.rank, dims.dims);
  graft_shapes_set (plan->freed, value, info != NULL ? info : frozen);
}

static GraftMend *
append_mend (GraftTracker *tracker, const GraftMend *mend)
{
  GArray *mends = g_array_append_vals (tracker->plan->mends, mend, 1);

  return &g_array_index (mends, GraftMend, mends->len - 1);
}

GraftMend *
graft_tracker_add_mend (GraftTracker *tracker, GraftMendKind kind, GraftNode *node, guint input)
{
  return append_mend (tracker, &(GraftMend){ kind, node, NULL, input, graft_node_get_input (node, input) });
}

GraftMend *
graft_tracker_add_output_mend (GraftTracker *tracker, GraftMendKind kind, GraftEntry *output)
{
  return append_mend (tracker, &(GraftMend){ kind, NULL, output, 0, output->value });
}

gboolean
graft_tracker_refuse (GraftTracker *tracker, const GraftNode *node, const char *format, ...)
{
  g_autofree char *reason = NULL;
  va_list args;

  if (tracker->error != NULL)
    return FALSE;
  va_start (args, format);
  reason = g_strdup_vprintf (format, args);
  va_end (args);
  tracker->culprit = node->id;
  return graft_fail (&tracker->error, GRAFT_ERROR_REFUSED, _ ("The batch cannot pass “%s” (%s): %s"),
                     graft_node_get_label (node), node->op_type, reason);
}

static const GraftValue *
find_batched_input (const GraftTracker *tracker, const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_tracker_is_batched (tracker, node->inputs[i]))
      return node->inputs[i];
  return NULL;
}

/* Brings the batch in an input to @to, adding a mend only if something must change. */
static gboolean
deliver (GraftTracker *tracker, GraftNode *node, guint input, GraftPlace to, gboolean broadcasts)
{
  GraftMend *mend = graft_tracker_add_mend (tracker, GRAFT_MEND_MOVE, node, input);

  mend->broadcasts = broadcasts;
  return graft_tracker_plan_arrival (tracker, mend, to);
}

static GArray *
new_size_list (void)
{
  return g_array_new (FALSE, TRUE, sizeof (GraftDim));
}

/* Indices made for one sample must reach each sample's part of the data. */
static void
add_offsets (GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice)
{
  GraftNode *node = (GraftNode *) signature->node;
  const GraftOperand *data = signature->inputs;
  gboolean may_wrap = graft_graph_get_opset (node->graph, "") >= 11
                      && !graft_tracker_is_nonnegative (tracker, node->inputs[1]);
  GraftMend *mend = graft_tracker_add_mend (tracker, GRAFT_MEND_OFFSET, node, 1);

  mend->from = graft_batch_plan_get_place (tracker->plan, node->inputs[1]);
  mend->to = graft_choice_get_place (choice, &signature->inputs[1]);
  mend->sizes = new_size_list ();
  mend->wrap = may_wrap ? new_size_list () : NULL;
  for (int axis = 0; axis < data->frozen.rank; axis++)
    if (data->labels[axis] == GRAFT_AXIS_INDEXED)
      {
        GraftDim step = axis == choice->indexed.axis ? choice->indexed.inner : graft_dim_int (0);

        g_array_append_val (mend->sizes, step);
        if (may_wrap)
          g_array_append_vals (mend->wrap, &data->frozen.dims[axis], 1);
      }
}

static gboolean
is_counting (const GraftTracker *tracker, const GraftNode *node, guint input, guint first_mend)
{
  const GArray *mends = tracker->plan->mends;

  for (guint i = first_mend; i < mends->len; i++)
    if (g_array_index (mends, GraftMend, i).input == input && g_array_index (mends, GraftMend, i).counts)
      return TRUE;
  return node->inputs[input] != NULL && tracker->plan->counting[node->inputs[input]->id];
}

/* Returns: the input that cannot be given the batch, or -1 */
static int
deliver_inputs (GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice,
                gboolean *counting)
{
  GraftNode *node = (GraftNode *) signature->node;
  gboolean addresses_batch = choice->indexed.kind != GRAFT_PLACE_NONE;
  gboolean single = tracker->plan->frozen_size == 1;
  guint first_mend = tracker->plan->mends->len;

  *counting = FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftOperand *operand = &signature->inputs[i];
      GraftPlace to = graft_choice_get_place (choice, operand);
      gboolean gets_offsets = addresses_batch && operand->role == GRAFT_OPERAND_INDICES;

      if (node->inputs[i] == NULL || to.kind == GRAFT_PLACE_NONE)
        continue;
      if (!graft_tracker_is_batched (tracker, node->inputs[i]) && tracker->follows[node->inputs[i]->id])
        graft_tracker_add_mend (tracker, GRAFT_MEND_PIN, node, i);
      if (gets_offsets && single)
        add_offsets (tracker, signature, choice);
      else if (!deliver (tracker, node, i, to, operand->role == GRAFT_OPERAND_BROADCAST)
               || (gets_offsets && !is_counting (tracker, node, i, first_mend)))
        return (int) i;
      *counting |= !gets_offsets && is_counting (tracker, node, i, first_mend);
    }
  return -1;
}

static void
shift_axes (GraftTracker *tracker, const GraftSignature *signature)
{
  GraftMend *mend = graft_tracker_add_mend (tracker, GRAFT_MEND_AXES, (GraftNode *) signature->node, 0);

  mend->axes_rule = signature->extra;
  mend->sizes = new_size_list ();
  for (int i = signature->extra == GRAFT_EXTRA_PERM ? -1 : 0; i < signature->n_axes; i++)
    {
      GraftDim axis = graft_dim_int (i < 0 ? 0 : signature->axes[i] + 1);

      g_array_append_val (mend->sizes, axis);
    }
}

static guint
count_moves (const GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice)
{
  guint moves = 0;

  for (guint i = 0; i < signature->node->n_inputs; i++)
    {
      GraftPlace own = graft_batch_plan_get_place (tracker->plan, signature->node->inputs[i]);

      moves += own.kind != GRAFT_PLACE_NONE && signature->inputs[i].role != GRAFT_OPERAND_IGNORED
               && !graft_place_equal (own, graft_choice_get_place (choice, &signature->inputs[i]));
    }
  return moves;
}

/* Puts first the choice with the fewest moves, and of those the one that suits the readers best. */
static void
prefer_best (GraftTracker *tracker, const GraftSignature *signature, GArray *choices)
{
  const GraftValue *output = signature->node->outputs[0];
  guint best = 0;
  guint64 best_cost = G_MAXUINT64;
  GraftChoice first;

  for (guint i = 0; choices->len > 1 && output != NULL && i < choices->len && best_cost > 0; i++)
    {
      const GraftChoice *choice = &g_array_index (choices, GraftChoice, i);
      guint64 cost = (guint64) count_moves (tracker, signature, choice) << 32;

      if (i == 0 && cost == 0 && choice->indexed.kind == GRAFT_PLACE_NONE)
        return;
      if (cost < best_cost)
        cost += graft_lookahead_cost (tracker, output, graft_choice_get_place (choice, signature->outputs));
      if (cost < best_cost)
        {
          best = i;
          best_cost = cost;
        }
    }
  if (best > 0)
    {
      first = g_array_index (choices, GraftChoice, best);
      g_array_prepend_val (g_array_remove_index (choices, best), first);
    }
}

static gboolean
refuse_choices (GraftTracker *tracker, const GraftSignature *signature, int stuck)
{
  const GraftNode *node = signature->node;
  const GraftValue *batched = find_batched_input (tracker, node);

  for (guint i = 0; i < node->n_inputs; i++)
    if (signature->inputs[i].role == GRAFT_OPERAND_SETTING
        && graft_tracker_is_batched (tracker, node->inputs[i]))
      return graft_tracker_refuse (
          tracker, node,
          _ ("it takes one “%s” for all samples, but each sample has its own. If an input "
             "is not per sample, say that it has no batch axis."),
          node->inputs[i]->name);
  if (stuck >= 0 && !graft_tracker_is_batched (tracker, node->inputs[stuck]))
    return graft_tracker_refuse (
        tracker, node,
        _ ("“%s” treats the %lld positions in the batch differently, so it cannot be "
           "continued to other sizes. Export the model again with a dynamic batch."),
        node->inputs[stuck]->name, (long long) tracker->plan->frozen_size);
  if (tracker->plan->frozen_size == 1 || batched == NULL)
    return graft_tracker_refuse (
        tracker, node,
        _ ("it has no axis left on which to keep samples apart. Cut the model before it, or "
           "export the model again with a dynamic batch."));
  return graft_tracker_refuse (
      tracker, node,
      _ ("it mixes the samples, which lie on axis %d of “%s”, so a sample's result depends "
         "on the others. If the batch is on another axis of the inputs, say which."),
      graft_batch_plan_get_place (tracker->plan, batched).axis, batched->name);
}

static gboolean
pass_choices (GraftTracker *tracker, const GraftSignature *signature, GArray *choices)
{
  const GraftNode *node = signature->node;
  guint first_mend = tracker->plan->mends->len;
  int stuck = -1;

  for (guint c = 0; c < choices->len && tracker->error == NULL; c++)
    {
      const GraftChoice *choice = &g_array_index (choices, GraftChoice, c);
      gboolean counting;

      stuck = deliver_inputs (tracker, signature, choice, &counting);
      if (stuck >= 0)
        {
          g_array_set_size (tracker->plan->mends, first_mend);
          continue;
        }
      if (!graft_tracker_mend_sizes (tracker, signature, choice))
        return FALSE;
      if (choice->label == GRAFT_CHOICE_EXTRA && signature->extra != GRAFT_EXTRA_FREE)
        shift_axes (tracker, signature);
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          {
            graft_tracker_set_place (tracker, node->outputs[i],
                                     graft_choice_get_place (choice, &signature->outputs[i]));
            tracker->plan->counting[node->outputs[i]->id] = (guint8) counting;
          }
      return TRUE;
    }
  return refuse_choices (tracker, signature, stuck);
}

static gboolean
pass_signature (GraftTracker *tracker, const GraftSignature *signature)
{
  g_autoptr (GArray) choices = graft_choice_list (tracker, signature);

  prefer_best (tracker, signature, choices);
  return pass_choices (tracker, signature, choices);
}

/* Shared data that is repeated once for each sample holds the batch from here on. */
static gboolean
pass_repetition (GraftTracker *tracker, GraftNode *node, GraftPlace place)
{
  const GraftSignature *signature = graft_tracker_get_signature (tracker, node);
  g_autoptr (GArray) choices = g_array_new (FALSE, FALSE, sizeof (GraftChoice));

  if (signature != NULL && graft_node_is (node, "Expand"))
    return pass_choices (tracker, signature,
                         g_array_append_vals (choices, &(GraftChoice){ place.axis, place.inner }, 1));
  graft_tracker_pin_inputs (tracker, node, 1u << (node->n_inputs - 1));
  graft_tracker_set_place (tracker, node->outputs[0], place);
  return TRUE;
}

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
      deliver (tracker, node, 0, from, FALSE);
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
  const GraftValue *source = find_batched_input (tracker, node);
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
  const GraftValue *batched = find_batched_input (tracker, node);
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
  if (batched != NULL && reads_only_the_shape (node))
    {
      pass_shape_reader (tracker, node);
      return TRUE;
    }
  if (batched == NULL && graft_tracker_find_repetition (tracker, node, &place))
    return pass_repetition (tracker, node, place);
  if (batched == NULL
      || (graft_node_is (node, "CastLike") && !graft_tracker_is_batched (tracker, node->inputs[0])))
    {
      graft_tracker_pass_arithmetic (tracker, node);
      return TRUE;
    }
  signature = graft_tracker_get_signature (tracker, node);
  if (graft_schema_for_node (node) == NULL || has_vague_shapes (tracker, node)
      || (signature == NULL && *graft_node_get_domain (node) != '\0'))
    {
      pass_blindly (tracker, node);
      return tracker->error == NULL;
    }
  if (graft_batch_is_reshape (node))
    return pass_reshape (tracker, node);
  if (signature != NULL)
    return pass_signature (tracker, signature);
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
      if (graph->owner == NULL && i % 64 == 0)
        graft_job_report (tracker->job, (double) i / nodes->len, _ ("Following the batch"));
      if (!graft_job_check (tracker->job, &tracker->error) || !pass_node (tracker, nodes->pdata[i]))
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
  done = graft_tracker_walk (&tracker, graph);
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
