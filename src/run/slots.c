/* Fills, shows and empties the slots of a plan. */
#include "run/step.h"

/* Reading a small weight again on each trip would take longer than the trip. */
#define FRUGAL_LOOP_BYTES ((gsize) 8 << 20)

static gboolean
may_keep (const GraftInfo *constant, GraftMachine *machine)
{
  const GraftVisit *visit = machine->visit;

  if (!machine->frugal)
    return TRUE;
  while (visit != NULL && visit->trip == 0)
    visit = visit->outer;
  if (visit == NULL || constant->tensor == NULL
      || machine->loop_bytes + graft_tensor_byte_size (constant->tensor) > FRUGAL_LOOP_BYTES)
    return FALSE;
  machine->loop_bytes += graft_tensor_byte_size (constant->tensor);
  return TRUE;
}

static void
store (GraftPlanSlot *slot, GraftInfo *data, GraftPlan *plan, GraftMachine *machine)
{
  g_clear_pointer (&slot->data, graft_info_unref);
  slot->data = graft_info_ref (slot->constant && slot->resident != NULL ? slot->resident : data);
  if (slot->worth_keeping && slot->resident == NULL && may_keep (data, machine))
    {
      slot->resident = graft_info_ref (data);
      plan->scheduled = FALSE;
    }
}

gboolean
graft_plan_slot_passes_unread (const GraftPlanSlot *slot, const GraftMachine *machine)
{
  return machine->frugal && slot->weight != NULL && !slot->given;
}

void
graft_plan_step_store (GraftPlanStep *step, guint index, GraftInfo *data, GraftMachine *machine)
{
  GraftPlanSlot *slot = step->writes[index];

  if (slot != NULL && !slot->given)
    store (slot, data, step->plan, machine);
}

static gboolean
load_weight (GraftPlanSlot *slot, const GraftPlanStep *reader, GraftMachine *machine, GError **error)
{
  g_autoptr (GraftTensor) tensor = graft_weight_load (slot->weight, error);
  g_autoptr (GraftInfo) data = NULL;

  if (tensor == NULL)
    {
      g_prefix_error (error, _ ("The weight “%s” cannot be read: "), slot->value->name);
      return FALSE;
    }
  data = graft_info_new_for_tensor (tensor);
  if (reader != NULL)
    store (slot, data, reader->plan, machine);
  else
    slot->data = g_steal_pointer (&data);
  return TRUE;
}

GraftOutcome
graft_plan_slot_fill (GraftPlanSlot *slot, const GraftPlanStep *reader, GraftMachine *machine, GError **error)
{
  if (slot->data != NULL || slot->omitted)
    return GRAFT_OUTCOME_DONE;
  if (slot->constant && slot->resident != NULL)
    {
      slot->data = graft_info_ref (slot->resident);
      return GRAFT_OUTCOME_DONE;
    }
  if (slot->weight != NULL)
    return load_weight (slot, reader, machine, error) ? GRAFT_OUTCOME_DONE : GRAFT_OUTCOME_FAILED;

  if (slot->producer == NULL)
    graft_fail (error, GRAFT_ERROR_UNDEFINED, _ ("Nothing defines the value “%s”"), slot->value->name);
  else if (reader != NULL && slot->producer >= reader)
    graft_fail (error, GRAFT_ERROR_UNDEFINED, _ ("The value “%s” depends on itself through a cycle"),
                slot->value->name);
  else
    return GRAFT_OUTCOME_BLOCKED;
  return GRAFT_OUTCOME_FAILED;
}

gboolean
graft_plan_slots_show (GraftPlanSlot *const *slots, guint count, GraftMachine *machine)
{
  const GraftRunRequest *request = machine->request;
  gint64 start = g_get_monotonic_time ();

  for (guint i = 0; i < count && !machine->stopped; i++)
    {
      const GraftPlanSlot *slot = slots[i];

      if (slot == NULL || slot->data == NULL)
        continue;
      if (machine->visit != NULL)
        machine->stopped =
            !request->watch_inside (slot->value, slot->data, machine->visit, request->watch_data);
      else if (request->watch != NULL && !slot->given)
        machine->stopped = !request->watch (slot->value, slot->data, request->watch_data);
    }
  machine->watching_time += g_get_monotonic_time () - start;
  return !machine->stopped;
}

static gboolean
is_result (const GraftPlanSlot *slot)
{
  return slot->wanted && !slot->transient;
}

void
graft_plan_step_finish (GraftPlanStep *step, GraftMachine *machine)
{
  if (machine->frugal && machine->visit == NULL && step->inner_plans != NULL)
    {
      g_clear_pointer (&step->inner_plans, g_ptr_array_unref);
      machine->loop_bytes = 0;
    }
  for (guint i = 0; i < step->n_reads; i++)
    if (step->reads[i] != NULL && !is_result (step->reads[i])
        && (step->reads[i]->last_reader == step || graft_plan_slot_passes_unread (step->reads[i], machine)))
      graft_plan_slot_empty (step->reads[i]);
  for (guint i = 0; i < step->node->n_outputs; i++)
    if (step->writes[i] != NULL && step->writes[i]->last_reader == NULL && !is_result (step->writes[i]))
      g_clear_pointer (&step->writes[i]->data, graft_info_unref);
}
