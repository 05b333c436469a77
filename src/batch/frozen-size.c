/* The size at which a model is frozen, which one that claims a dynamic batch does not say. */
#include "batch/start.h"

/* Larger batches are not searched for inside such a model. */
#define MAX_GUESSED_SIZE 4096
#define MAX_GUESSES 24

/* Returns: (transfer full): the shapes with the batch of each input that has one set to @size */
static GraftShapes *
infer_at (GraftBatchPlan *plan, GraftDim size, const GraftJob *job, GError **error)
{
  g_hash_table_remove_all (plan->frozen_types);
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *declared = graft_batch_get_declaration (input)->type;
      GraftPlace place = plan->places[input->id];
      GraftInfo *type;

      if (place.kind == GRAFT_PLACE_NONE)
        continue;
      type = graft_info_new (declared->dtype, declared->rank, declared->dims);
      type->dims[place.axis] = graft_dim_mul (size, place.inner);
      g_hash_table_insert (plan->frozen_types, (gpointer) input->name, type);
    }
  return graft_infer (plan->model, &(GraftInferOptions){ plan->frozen_types }, job, error);
}

static void
add_guess (GArray *guesses, GraftDim size)
{
  for (guint i = 0; i < guesses->len; i++)
    if (g_array_index (guesses, gint64, i) == size.value)
      return;
  if (size.value > 0 && size.value <= MAX_GUESSED_SIZE && guesses->len < MAX_GUESSES)
    g_array_append_val (guesses, size.value);
}

/* The size is likely written in the constants that pin it. */
static GArray *
list_guesses (const GraftBatchPlan *plan, const GraftShapes *symbolic)
{
  const GArray *faults = graft_shapes_get_faults (symbolic);
  GArray *guesses = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (int position = 0; position < 3; position++)
    for (guint i = 0; i < faults->len; i++)
      {
        const GraftFault *fault = &g_array_index (faults, GraftFault, i);
        const GraftValue *value =
            graft_node_get_input (graft_model_get_node (plan->model, fault->node), (guint) fault->input);
        const GraftInfo *info = graft_shapes_get (symbolic, value);

        if (info->dtype == GRAFT_DTYPE_INT64 && info->rank == 1)
          add_guess (guesses, graft_info_get_element (info, position));
        else if (position < info->rank)
          add_guess (guesses, info->dims[position]);
      }
  /* Not before those: a batch of 1 also runs by broadcasting against constants made for more. */
  add_guess (guesses, graft_dim_int (1));
  GRAFT_FOR_EACH_NODE (node, plan->model->graph)
    if (graft_node_is (node, "Reshape") && graft_node_get_input (node, 1) != NULL)
      add_guess (guesses, graft_info_get_element (graft_shapes_get (symbolic, node->inputs[1]), 0));
  for (gint64 size = 2; size <= 8; size++)
    add_guess (guesses, graft_dim_int (size));
  return guesses;
}

/* At the true frozen size, the shapes are those that inference finds by taking the batch as mended. */
static gboolean
agrees_with (const GraftBatchPlan *plan, const GraftShapes *symbolic, const GraftShapes *concrete,
             gint64 size)
{
  for (GraftId id = 0; id < plan->n_values; id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);
      const GraftInfo *expected = graft_shapes_get (symbolic, value);
      const GraftInfo *got = graft_shapes_get (concrete, value);

      for (int axis = 0; axis < expected->rank && expected->rank == got->rank; axis++)
        if (graft_dim_equal (graft_batch_plan_bind (plan, expected->dims[axis], size), got->dims[axis])
            == GRAFT_NO)
          return FALSE;
    }
  return TRUE;
}

static gboolean
guess_frozen_size (GraftBatchPlan *plan, const GraftJob *job, GError **error)
{
  const GraftShapes *symbolic = plan->claimed = infer_at (plan, plan->batch, job, error);
  g_autoptr (GArray) guesses = symbolic != NULL ? list_guesses (plan, symbolic) : NULL;
  gint64 runnable = 0;

  if (symbolic == NULL)
    return FALSE;
  for (guint i = 0; i < guesses->len && plan->frozen_size == 0; i++)
    {
      gint64 size = g_array_index (guesses, gint64, i);
      g_autoptr (GraftShapes) concrete = infer_at (plan, graft_dim_int (size), job, error);

      if (concrete == NULL)
        return FALSE;
      if (graft_batch_find_fault (concrete, NULL) != NULL)
        continue;
      runnable = runnable > 0 ? runnable : size;
      if (agrees_with (plan, symbolic, concrete, size))
        plan->frozen_size = size;
    }
  if (plan->frozen_size == 0)
    plan->frozen_size = MAX (runnable, 1);
  return TRUE;
}

/* An input that was left fixed gives the size away, even if others claim to be dynamic. */
static gint64
find_fixed_size (const GraftBatchPlan *plan)
{
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      GraftPlace place = plan->places[input->id];

      if (place.kind != GRAFT_PLACE_NONE
          && !graft_batch_is_open (graft_batch_get_declaration (input)->type->dims[place.axis]))
        return graft_batch_get_declaration (input)->type->dims[place.axis].value / place.inner.value;
    }
  return 0;
}

gboolean
graft_batch_find_frozen_size (GraftBatchPlan *plan, const GraftJob *job, GError **error)
{
  plan->frozen_size = find_fixed_size (plan);
  if (plan->frozen_size == 0 && !guess_frozen_size (plan, job, error))
    return FALSE;
  /* The walk changes one of the two. */
  plan->freed = infer_at (plan, graft_dim_int (plan->frozen_size), job, error);
  plan->frozen = plan->freed != NULL ? infer_at (plan, graft_dim_int (plan->frozen_size), job, error) : NULL;
  return plan->frozen != NULL;
}
