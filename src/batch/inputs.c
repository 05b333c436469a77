/* Which inputs hold the batch, and on which axis. */
#include "batch/start.h"

#include "batch/tracker.h"

/* Returns: the axis that the user gave for @input: -1 for none, and @fallback if they did not say */
static int
get_given_axis (GHashTable *axes, const GraftValue *input, int fallback)
{
  gpointer axis;

  return axes != NULL && g_hash_table_lookup_extended (axes, input->name, NULL, &axis)
             ? MAX (GPOINTER_TO_INT (axis), -1)
             : fallback;
}

static gboolean
check_given_axes (const GraftBatchPlan *plan, GHashTable *axes, GError **error)
{
  GHashTableIter iter;
  gpointer name, axis;

  g_hash_table_iter_init (&iter, axes);
  while (g_hash_table_iter_next (&iter, &name, &axis))
    {
      GraftValue *input = graft_graph_find_local (plan->model->graph, name);

      if (input == NULL || !g_ptr_array_find (plan->inputs, input, NULL))
        return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The model has no input “%s”"), (char *) name);
      if (GPOINTER_TO_INT (axis) >= MAX (graft_batch_get_declaration (input)->type->rank, 0))
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The input “%s” has no axis %d"), (char *) name,
                           GPOINTER_TO_INT (axis));
    }
  return TRUE;
}

/* The size of the batch as declared: where the user points, else on the first axis of the first input of rank
 * 2 up. */
static gboolean
find_declared_batch (const GraftBatchPlan *plan, GHashTable *axes, GraftDim *declared, GError **error)
{
  for (int pass = 0; pass < 3; pass++)
    for (guint i = 0; i < plan->inputs->len; i++)
      {
        const GraftInfo *type = graft_batch_get_declaration (plan->inputs->pdata[i])->type;
        int axis = get_given_axis (axes, plan->inputs->pdata[i], pass > 0 && type->rank > 2 - pass ? 0 : -1);

        if (axis >= 0 && type->rank <= GRAFT_MAX_RANK && !graft_dim_is (type->dims[axis], 0))
          {
            *declared = type->dims[axis];
            return TRUE;
          }
      }
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     _ ("No input has an axis that could be the batch. Give the inputs their shapes first."));
}

static gboolean
may_be_batch (GraftDim size, GraftDim declared, int axis)
{
  if (graft_dim_get_symbol (declared) != NULL && graft_dim_same (size, declared))
    return TRUE;
  /* Converters name each open size apart, though all inputs share the first. */
  return graft_batch_is_open (declared) ? graft_batch_is_open (size) && axis == 0
                                        : graft_dim_same (size, declared);
}

static guint
list_input_places (const GraftValue *input, GraftDim declared, GraftPlace *places)
{
  const GraftInfo *type = graft_batch_get_declaration (input)->type;
  guint count = 0;

  /* By custom it is first, but second in a recurrent state. */
  for (int axis = 0; axis < MIN (type->rank, type->rank == 3 || graft_batch_is_open (declared) ? 2 : 1)
                     && type->rank <= GRAFT_MAX_RANK;
       axis++)
    if (may_be_batch (type->dims[axis], declared, axis)
        && !(graft_batch_is_open (declared) && count > 0 && !graft_dim_same (type->dims[axis], declared)))
      places[count++] = graft_place_on_axis (axis, graft_dim_int (1));
  /* Of two open axes, the one with the batch's own name is it. */
  if (count == 2 && graft_batch_is_open (declared) && !graft_dim_same (type->dims[0], declared))
    places[0] = places[--count];
  return count;
}

static gboolean
place_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim declared, GError **error)
{
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      GraftPlace places[2];
      int axis =
          get_given_axis (axes, input, list_input_places (input, declared, places) > 0 ? places[0].axis : -1);
      GraftDim size = axis >= 0 ? graft_batch_get_declaration (input)->type->dims[axis] : declared;

      if (!graft_batch_is_open (size) && !graft_batch_is_open (declared)
          && (size.value == 0 || size.value % declared.value != 0))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("Axis %d of “%s” has the size %lld, but the batch is %lld"), axis, input->name,
                           (long long) size.value, (long long) declared.value);
      if (axis >= 0)
        plan->places[input->id] = graft_place_on_axis (
            axis, graft_dim_int (graft_batch_is_open (size) || graft_batch_is_open (declared)
                                     ? 1
                                     : size.value / declared.value));
    }
  return TRUE;
}

gboolean
graft_batch_place_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim *declared, GError **error)
{
  return (axes == NULL || check_given_axes (plan, axes, error))
         && find_declared_batch (plan, axes, declared, error) && place_inputs (plan, axes, *declared, error);
}

/* A recurrent state of [1, 1, n], or a setting of [1], shows what it is only in how it is read. */
void
graft_batch_reconsider_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim declared)
{
  g_auto (GraftTracker) tracker = { NULL };
  gboolean leader_seen = FALSE;
  guint n_batched = 0;

  graft_tracker_init (&tracker, plan, NULL);
  for (guint i = 0; i < plan->inputs->len; i++)
    n_batched += graft_tracker_is_batched (&tracker, plan->inputs->pdata[i]);
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      GraftPlace places[2], *place = &plan->places[input->id];
      guint count = list_input_places (input, declared, places);

      if (count == 0 || get_given_axis (axes, input, G_MAXINT) != G_MAXINT)
        continue;
      /* The input that gave the size keeps its first axis, or a model that mixes samples could slip through.
       */
      if (!leader_seen && graft_batch_get_declaration (input)->type->rank > 1)
        count = 1;
      leader_seen |= graft_batch_get_declaration (input)->type->rank > 1;
      *place = places[graft_lookahead_pick (&tracker, input, places, count)];
      if (n_batched > 1 && graft_lookahead_cost (&tracker, input, *place) >= GRAFT_COST_IMPOSSIBLE)
        {
          *place = (GraftPlace){ GRAFT_PLACE_NONE };
          g_hash_table_remove (plan->frozen_types, input->name);
          n_batched--;
        }
    }
}
