#include "batch/plan.h"

#include "batch/start.h"
#include "model/mutate.h"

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

GraftDim
graft_batch_plan_bind (const GraftBatchPlan *plan, GraftDim dim, gint64 size)
{
  return graft_dim_bind (dim, plan->batch, size);
}

static gboolean
departs (const GraftBatchPlan *plan, const GraftShapes *shapes, const GraftValue *value)
{
  GraftPlace place = graft_batch_plan_get_place (plan, value);
  GraftDims planned = graft_batch_plan_get_dims (plan, value, place),
            inferred = graft_dims_of (shapes, value, 0);

  for (int axis = 0; place.kind != GRAFT_PLACE_NONE && planned.rank == inferred.rank && axis < planned.rank;
       axis++)
    if (graft_dim_equal (graft_batch_plan_bind (plan, planned.dims[axis], HUGE_BATCH),
                         graft_batch_plan_bind (plan, inferred.dims[axis], HUGE_BATCH))
        == GRAFT_NO)
      return TRUE;
  return FALSE;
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

GraftModel *
graft_batch_plan_dup_frozen_model (const GraftBatchPlan *plan)
{
  GraftModel *copy = graft_model_copy (plan->model);

  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *type = g_hash_table_lookup (plan->frozen_types, input->name);

      if (type != NULL)
        graft_entry_set_type (graft_batch_get_declaration (graft_model_get_value (copy, input->id)), type);
    }
  return copy;
}

static gboolean
is_blamed (const GraftShapes *shapes, GraftId node)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    if (g_array_index (faults, GraftFault, i).node == node)
      return TRUE;
  return FALSE;
}

/* An operator that Graft does not know stops only the verification. */
const GraftFault *
graft_batch_find_fault (const GraftShapes *shapes, const GraftShapes *frozen)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);
      int code = fault->error->code;

      if (code != GRAFT_ERROR_UNKNOWN_OP && code != GRAFT_ERROR_UNSUPPORTED
          && code != GRAFT_ERROR_MISSING_DATA
          && (code != GRAFT_ERROR_FROZEN_DIM || (frozen != NULL && !is_blamed (frozen, fault->node))))
        return fault;
    }
  return NULL;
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
  const GraftFault *fault = graft_batch_find_fault (plan->frozen, NULL);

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
  g_clear_pointer (&mend->nodes, g_ptr_array_unref);
  g_clear_pointer (&mend->crossing, g_ptr_array_unref);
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

GraftBatchPlan *
graft_batch_plan_new (GraftModel *model, const char *symbol, GHashTable *axes, const GraftJob *job,
                      GError **error)
{
  g_autoptr (GraftBatchPlan) plan = plan_alloc (model);
  GraftDim declared = graft_dim_unknown ();

  if (!check_wiring (model, error) || !graft_batch_place_inputs (plan, axes, &declared, error))
    return NULL;
  if (symbol == NULL)
    symbol = graft_dim_get_symbol (declared) != NULL ? graft_dim_get_symbol (declared) : "batch";
  plan->batch = graft_dim_symbol (symbol);
  if (!graft_batch_find_frozen_size (plan, job, error) || !check_soundness (plan, error)
      || !check_symbol_is_free (plan, error))
    return NULL;
  if (!graft_batch_is_open (declared))
    graft_batch_reconsider_inputs (plan, axes, declared);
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
