/* Starts a plan: at what size the model is frozen, and which inputs hold the batch. */
#include "batch/tracker.h"

#include "model/mutate.h"

/* Larger batches are not searched for inside a model that claims to be dynamic. */
#define MAX_GUESSED_SIZE 4096
#define MAX_GUESSES 24
/* A prime beyond any frozen size. */
#define HUGE_BATCH 100003

GraftPlace
graft_batch_plan_get_place (const GraftBatchPlan *plan, const GraftValue *value)
{
  return value != NULL && value->id < plan->n_values ? plan->places[value->id]
                                                     : (GraftPlace){ GRAFT_PLACE_NONE };
}

GraftDims
graft_batch_plan_get_dims (const GraftBatchPlan *plan, const GraftValue *value, GraftPlace place)
{
  GraftDims frozen = graft_dims_of (plan->frozen, value, place.padding);

  return graft_place_resize (place, &frozen, plan->frozen_size, plan->batch);
}

typedef struct
{
  GraftDim symbol;
  gint64 size;
} Binding;

static GraftDim
look_up (GraftDim symbol, gpointer user_data)
{
  const Binding *binding = user_data;

  return graft_dim_same (symbol, binding->symbol) ? graft_dim_int (binding->size) : symbol;
}

GraftDim
graft_batch_plan_bind (const GraftBatchPlan *plan, GraftDim dim, gint64 size)
{
  return graft_dim_substitute (dim, look_up, &(Binding){ plan->batch, size });
}

static gboolean
departs (const GraftBatchPlan *plan, const GraftShapes *shapes, const GraftValue *value)
{
  GraftPlace place = graft_batch_plan_get_place (plan, value);
  GraftDims planned = graft_batch_plan_get_dims (plan, value, place),
            inferred = graft_dims_of (shapes, value, 0);

  return place.kind != GRAFT_PLACE_NONE && planned.rank == inferred.rank && place.axis < planned.rank
         && graft_dim_equal (graft_batch_plan_bind (plan, planned.dims[place.axis], HUGE_BATCH),
                             graft_batch_plan_bind (plan, inferred.dims[place.axis], HUGE_BATCH))
                == GRAFT_NO;
}

const GraftNode *
graft_batch_plan_find_departure (const GraftBatchPlan *plan, const GraftShapes *shapes)
{
  GRAFT_FOR_EACH_NODE (node, plan->model->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      if (departs (plan, shapes, node->outputs[i]))
        return node;
  return NULL;
}

static GraftEntry *
get_declaration (const GraftValue *input)
{
  return graft_value_find_entry (input, GRAFT_ROLE_INPUT);
}

GraftModel *
graft_batch_plan_dup_frozen_model (const GraftBatchPlan *plan)
{
  GraftModel *copy = graft_model_copy (plan->model);

  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *type = g_hash_table_lookup (plan->frozen_types, input->name);

      if (type != NULL)
        graft_entry_set_type (get_declaration (graft_model_get_value (copy, input->id)), type);
    }
  return copy;
}

static gboolean
is_open (GraftDim declared)
{
  return !graft_dim_is_int (declared) || declared.value < 0;
}

/* Returns: (transfer full): the shapes with the batch of each input that has one set to @size */
static GraftShapes *
infer_at (GraftBatchPlan *plan, GraftDim size, const GraftJob *job, GError **error)
{
  g_hash_table_remove_all (plan->frozen_types);
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *declared = get_declaration (input)->type;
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

/* An operator that Graft does not know stops only the verification. */
const GraftFault *
graft_batch_find_fault (const GraftShapes *shapes, gboolean frozen_too)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);
      int code = fault->error->code;

      if (code != GRAFT_ERROR_UNKNOWN_OP && code != GRAFT_ERROR_UNSUPPORTED
          && code != GRAFT_ERROR_MISSING_DATA && (frozen_too || code != GRAFT_ERROR_FROZEN_DIM))
        return fault;
    }
  return NULL;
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
        const GraftInfo *info = value != NULL ? graft_shapes_get (symbolic, value) : graft_info_unknown ();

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
      const GraftInfo *expected = value != NULL ? graft_shapes_get (symbolic, value) : graft_info_unknown ();
      const GraftInfo *got = value != NULL ? graft_shapes_get (concrete, value) : graft_info_unknown ();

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
      if (graft_batch_find_fault (concrete, FALSE) != NULL)
        continue;
      runnable = runnable > 0 ? runnable : size;
      if (agrees_with (plan, symbolic, concrete, size))
        plan->frozen_size = size;
    }
  if (plan->frozen_size == 0)
    plan->frozen_size = MAX (runnable, 1);
  return TRUE;
}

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
      if (GPOINTER_TO_INT (axis) >= MAX (get_declaration (input)->type->rank, 0))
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
        const GraftInfo *type = get_declaration (plan->inputs->pdata[i])->type;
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
  return is_open (declared) ? is_open (size) && axis == 0 : graft_dim_same (size, declared);
}

static guint
list_input_places (const GraftValue *input, GraftDim declared, GraftPlace *places)
{
  const GraftInfo *type = get_declaration (input)->type;
  guint count = 0;

  /* By custom it is first, but second in a recurrent state. */
  for (int axis = 0;
       axis < MIN (type->rank, type->rank == 3 || is_open (declared) ? 2 : 1) && type->rank <= GRAFT_MAX_RANK;
       axis++)
    if (may_be_batch (type->dims[axis], declared, axis)
        && !(is_open (declared) && count > 0 && !graft_dim_same (type->dims[axis], declared)))
      places[count++] = graft_place_on_axis (axis, graft_dim_int (1));
  /* Of two open axes, the one with the batch's own name is it. */
  if (count == 2 && is_open (declared) && !graft_dim_same (type->dims[0], declared))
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
      GraftDim size = axis >= 0 ? get_declaration (input)->type->dims[axis] : declared;

      if (!is_open (size) && !is_open (declared) && (size.value == 0 || size.value % declared.value != 0))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("Axis %d of “%s” has the size %lld, but the batch is %lld"), axis, input->name,
                           (long long) size.value, (long long) declared.value);
      if (axis >= 0)
        plan->places[input->id] = graft_place_on_axis (
            axis, graft_dim_int (is_open (size) || is_open (declared) ? 1 : size.value / declared.value));
    }
  return TRUE;
}

/* A recurrent state of [1, 1, n], or a setting of [1], shows what it is only in how it is read. */
static void
reconsider_inputs (GraftBatchPlan *plan, GHashTable *axes, GraftDim declared)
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
      if (!leader_seen && get_declaration (input)->type->rank > 1)
        count = 1;
      leader_seen |= get_declaration (input)->type->rank > 1;
      *place = places[graft_lookahead_pick (&tracker, input, places, count)];
      if (n_batched > 1 && graft_lookahead_cost (&tracker, input, *place) >= GRAFT_COST_IMPOSSIBLE)
        {
          *place = (GraftPlace){ GRAFT_PLACE_NONE };
          g_hash_table_remove (plan->frozen_types, input->name);
          n_batched--;
        }
    }
}

static gboolean
check_symbol_is_free (const GraftBatchPlan *plan, GError **error)
{
  const char *symbol = graft_dim_get_symbol (plan->batch);

  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *type = graft_shapes_get (plan->frozen, input);

      for (int axis = 0; axis < type->rank; axis++)
        if (graft_dim_has_symbol (type->dims[axis], symbol))
          return graft_fail (
              error, GRAFT_ERROR_REFUSED,
              _ ("Axis %d of “%s” is called “%s” already. Choose another name, or say that it is the batch."),
              axis, input->name, symbol);
    }
  return TRUE;
}

static gboolean
check_soundness (const GraftBatchPlan *plan, GError **error)
{
  const GraftFault *fault = graft_batch_find_fault (plan->frozen, FALSE);

  return fault == NULL
         || graft_fail (error, GRAFT_ERROR_REFUSED,
                        _ ("The model does not work at a batch of %lld. Mend “%s” first: %s"),
                        (long long) plan->frozen_size,
                        graft_node_get_label (graft_model_get_node (plan->model, fault->node)),
                        fault->error->message);
}

static gboolean
check_wiring (const GraftModel *model, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();

  for (guint i = 0; i < graphs->len; i++)
    g_ptr_array_unref (graft_graph_list_sorted (graphs->pdata[i], cyclic));
  if (cyclic->len > 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” depends on its own result. Mend that first."),
                       graft_node_get_label (cyclic->pdata[0]));
  for (GraftId id = 0; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);

      if (value != NULL && value->n_uses > 0 && !graft_value_is_defined (value))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("“%s” reads “%s”, which nothing defines. Mend that first."),
                           graft_node_get_label (value->uses[0].node), value->name);
    }
  return TRUE;
}

static void
clear_mend (gpointer data)
{
  GraftMend *mend = data;

  g_clear_pointer (&mend->sizes, g_array_unref);
  g_clear_pointer (&mend->wrap, g_array_unref);
  g_clear_pointer (&mend->sample, graft_tensor_unref);
  g_clear_pointer (&mend->step, graft_tensor_unref);
}

static GraftBatchPlan *
plan_alloc (GraftModel *model)
{
  GraftBatchPlan *plan = g_new0 (GraftBatchPlan, 1);

  plan->model = model;
  plan->inputs = graft_model_list_inputs (model);
  plan->frozen_types =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) graft_info_unref);
  plan->n_values = graft_model_value_id_limit (model);
  plan->places = g_new0 (GraftPlace, plan->n_values);
  plan->counting = g_new0 (guint8, plan->n_values);
  plan->mends = g_array_new (FALSE, TRUE, sizeof (GraftMend));
  g_array_set_clear_func (plan->mends, clear_mend);
  return plan;
}

/* An input that was left fixed gives the size away, even if others claim to be dynamic. */
static gint64
find_fixed_size (const GraftBatchPlan *plan)
{
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      GraftPlace place = plan->places[input->id];

      if (place.kind != GRAFT_PLACE_NONE && !is_open (get_declaration (input)->type->dims[place.axis]))
        return get_declaration (input)->type->dims[place.axis].value / place.inner.value;
    }
  return 0;
}

GraftBatchPlan *
graft_batch_plan_new (GraftModel *model, const char *symbol, GHashTable *axes, const GraftJob *job,
                      GError **error)
{
  g_autoptr (GraftBatchPlan) plan = plan_alloc (model);
  GraftDim declared = graft_dim_unknown ();

  if (!check_wiring (model, error) || (axes != NULL && !check_given_axes (plan, axes, error))
      || !find_declared_batch (plan, axes, &declared, error) || !place_inputs (plan, axes, declared, error))
    return NULL;
  if (symbol == NULL)
    symbol = graft_dim_get_symbol (declared) != NULL ? graft_dim_get_symbol (declared) : "batch";
  plan->batch = graft_dim_symbol (symbol);
  plan->frozen_size = find_fixed_size (plan);
  if (plan->frozen_size == 0 && !guess_frozen_size (plan, job, error))
    return NULL;

  plan->freed = infer_at (plan, graft_dim_int (plan->frozen_size), job, error);
  plan->frozen = plan->freed != NULL ? infer_at (plan, graft_dim_int (plan->frozen_size), job, error) : NULL;
  if (plan->frozen == NULL || !check_soundness (plan, error) || !check_symbol_is_free (plan, error))
    return NULL;
  if (!is_open (declared))
    reconsider_inputs (plan, axes, declared);
  return g_steal_pointer (&plan);
}

void
graft_batch_plan_free (GraftBatchPlan *plan)
{
  g_ptr_array_unref (plan->inputs);
  g_hash_table_unref (plan->frozen_types);
  g_clear_pointer (&plan->frozen, graft_shapes_unref);
  g_clear_pointer (&plan->claimed, graft_shapes_unref);
  g_clear_pointer (&plan->freed, graft_shapes_unref);
  g_free (plan->places);
  g_free (plan->counting);
  g_array_unref (plan->mends);
  g_free (plan);
}
