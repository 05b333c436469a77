#include "size/declaring.h"

#include "edit/interface.h"
#include "size/frozen.h"
#include "size/plan.h"

static gboolean
is_shared (const GraftModel *model, const GraftShapes *shapes, const GraftValue *input, GraftDim size)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *other = graft_shapes_get (shapes, inputs->pdata[i]);

      for (int axis = 0; inputs->pdata[i] != input && axis < other->rank; axis++)
        if (graft_dim_same (other->dims[axis], size))
          return TRUE;
    }
  return FALSE;
}

static gboolean
is_empty (const GraftSizePlan *plan)
{
  for (guint i = 0; i < plan->conditions->len; i++)
    if (!g_array_index (plan->conditions, GraftSizeCondition, i).is_bound)
      return FALSE;
  return plan->refusal == NULL && plan->mends->len == 0 && plan->followers->len == 0;
}

gboolean
graft_size_needs_mending (const GraftModel *model, const GraftShapes *shapes, const GraftValue *input,
                          const GraftInfo *type)
{
  const GraftInfo *old = graft_shapes_get (shapes, input);
  g_autoptr (GHashTable) frozen = graft_size_table_new ();
  g_autoptr (GraftModel) copy = NULL;
  g_autoptr (GraftInfo) opened = NULL;
  g_autoptr (GraftSizePlan) plan = NULL;

  if (input->graph != model->graph || graft_value_find_entry (input, GRAFT_ROLE_INPUT) == NULL
      || graft_value_is_stored (input) || old->rank != type->rank
      || graft_size_find_conflict (shapes) != NULL)
    return FALSE;
  opened = graft_info_new (old->dtype, old->rank, old->dims);
  for (int axis = 0; axis < old->rank; axis++)
    if (graft_dim_same (old->dims[axis], type->dims[axis]))
      continue;
    else if (!graft_dim_is_int (old->dims[axis]) && is_shared (model, shapes, input, old->dims[axis]))
      return TRUE;
    else if (axis > 0 && old->dims[axis].value > 1)
      {
        opened->dims[axis] = graft_edit_fresh_symbol (model, input->name, axis);
        graft_size_table_set (frozen, graft_dim_get_symbol (opened->dims[axis]), old->dims[axis].value);
      }
  if (g_hash_table_size (frozen) == 0)
    return FALSE;
  copy = graft_model_copy (model);
  graft_edit_declare (graft_model_get_value (copy, input->id), opened, NULL);
  plan = graft_size_plan_new (copy, frozen, NULL, NULL, NULL);
  return !is_empty (plan);
}
