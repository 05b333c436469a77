/* The batch through a node that has a signature: picks a choice and lists what it takes. */
#include "batch/tracker.h"

gboolean
graft_tracker_deliver (GraftTracker *tracker, GraftNode *node, guint input, GraftPlace to,
                       gboolean broadcasts)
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
      else if (!graft_tracker_deliver (tracker, node, i, to, operand->role == GRAFT_OPERAND_BROADCAST)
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
  const GraftValue *batched = graft_tracker_find_batched_input (tracker, node);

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
      if (signature->has_flat_indices)
        graft_tracker_pass_flat_indices (tracker, (GraftNode *) node);
      return TRUE;
    }
  return refuse_choices (tracker, signature, stuck);
}

gboolean
graft_tracker_pass_signature (GraftTracker *tracker, const GraftSignature *signature)
{
  g_autoptr (GArray) choices = graft_choice_list (tracker, signature);

  prefer_best (tracker, signature, choices);
  return pass_choices (tracker, signature, choices);
}

gboolean
graft_tracker_pass_repetition (GraftTracker *tracker, GraftNode *node, GraftPlace place)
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
