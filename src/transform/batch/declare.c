#include "transform/batch/declare.h"

#include "edit/build.h"

static void
declare_entry (const GraftBatchPlan *plan, GraftEntry *entry, GraftPlace place, GraftDim batch)
{
  const GraftInfo *declared = entry->type;
  GraftDims frozen = graft_dims_of (plan->frozen, entry->value, 0), dims = { declared->rank };
  g_autoptr (GraftInfo) type = NULL;

  if (declared->rank < 0 || declared->rank >= GRAFT_MAX_RANK
      || (place.kind == GRAFT_PLACE_AXIS && place.axis >= declared->rank))
    return;
  for (int i = 0; i < dims.rank; i++)
    dims.dims[i] = i == place.axis && place.kind == GRAFT_PLACE_AXIS && frozen.rank == dims.rank
                           && !graft_dim_is_unknown (frozen.dims[i])
                       ? frozen.dims[i]
                       : declared->dims[i];
  /* Where nothing but the declaration is known, a name there stands for the batch itself. */
  if (place.kind == GRAFT_PLACE_AXIS && !graft_dim_is_int (dims.dims[place.axis]) && plan->is_guesswork)
    dims.dims[place.axis] = graft_dim_mul (place.inner, graft_dim_int (plan->frozen_size));
  dims = graft_place_resize (place, &dims, plan->frozen_size, batch);
  dims.dims[place.axis] = graft_build_declared_dim (dims.dims[place.axis]);
  type = graft_info_new (declared->dtype, dims.rank, dims.dims);
  graft_entry_set_type (entry, type);
}

void
graft_batch_declare_value (const GraftBatchPlan *plan, const GraftValue *value, gint64 size)
{
  GraftPlace place = graft_batch_plan_get_place (plan, value);

  for (GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (place.kind != GRAFT_PLACE_NONE && entry->role != GRAFT_ROLE_INITIALIZER)
      declare_entry (plan, entry, place, size > 0 ? graft_dim_int (size) : plan->batch);
}
