#include "run/step.h"

#include "ops/nn/fusion.h"
#include "run/describe.h"
#include "run/piecewise.h"

#define FRUGAL_PIECE_ELEMENTS (1 << 24)

static GraftOutcome compute (GraftPlanStep *step, GraftMachine *machine, GError **error);

/* Which of two writers a reader means is anyone's guess. */
static gboolean
check_single_writer (const GraftNode *node, GError **error)
{
  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftValue *value = node->outputs[i];
      const GraftValue *first = value != NULL ? graft_graph_find_local (node->graph, value->name) : NULL;

      if (first != NULL && first != value && graft_value_is_defined (first))
        return graft_fail (error, GRAFT_ERROR_UNDEFINED,
                           _ ("The value “%s” is defined twice; rename one of the two"), value->name);
    }
  return TRUE;
}

/* The schema saw a name at each input, but the call of the function may have given nothing for it. */
static gboolean
check_omitted_arguments (const GraftPlanStep *step, GError **error)
{
  for (guint i = 0; i < step->node->n_inputs; i++)
    {
      const GraftParamSchema *parameter;

      if (step->reads[i] == NULL || !step->reads[i]->omitted)
        continue;
      parameter = graft_schema_get_input (step->context.schema, i);
      if (parameter == NULL || parameter->option != GRAFT_PARAM_OPTIONAL)
        return graft_fail (error, GRAFT_ERROR_ARITY, _ ("The call leaves out “%s”, which is required here"),
                           step->reads[i]->value->name);
    }
  return TRUE;
}

static gboolean
prepare_kernel (GraftPlanStep *step, GError **error)
{
  if (!graft_op_context_init (&step->context, step->node, step->plan->bound))
    {
      g_propagate_error (error, g_steal_pointer (&step->context.error));
      graft_op_context_clear (&step->context);
      return FALSE;
    }
  if (!check_omitted_arguments (step, error) || !check_single_writer (step->node, error))
    {
      graft_op_context_clear (&step->context);
      return FALSE;
    }
  step->prepared = TRUE;
  return TRUE;
}

/* Exporters put a Clip's bounds just before it, which is after the kernel that could apply them. */
static gboolean
fill_early (GraftPlanSlot *slot, const GraftPlanStep *reader, GraftMachine *machine)
{
  GraftPlanStep *producer = slot->producer;

  if (slot->data == NULL && slot->resident == NULL && producer != NULL && producer->constant
      && producer->n_reads == 0)
    producer->absorbed = compute (producer, machine, NULL) == GRAFT_OUTCOME_DONE;
  return graft_plan_slot_fill (slot, reader, machine, NULL) == GRAFT_OUTCOME_DONE;
}

/* Whatever is wrong with @follower is reported when its own turn comes. */
static gboolean
ready_follower (GraftPlanStep *follower, const GraftPlanSlot *link, GraftMachine *machine)
{
  if (!follower->prepared && !prepare_kernel (follower, NULL))
    return FALSE;
  for (guint i = 0; i < follower->node->n_inputs; i++)
    {
      GraftPlanSlot *slot = follower->reads[i];

      if (slot != NULL && slot != link && !fill_early (slot, follower, machine))
        return FALSE;
      follower->inputs[i] = slot != NULL ? slot->data : NULL;
    }
  follower->context.inputs = follower->inputs;
  return TRUE;
}

static guint
offer_followers (const GraftPlanStep *step, GraftOpContext **followers, GraftMachine *machine)
{
  guint count = 0;

  for (; count < GRAFT_MAX_FOLLOWERS && step->follower != NULL; step = step->follower)
    {
      if (!ready_follower (step->follower, step->writes[0], machine))
        break;
      followers[count++] = &step->follower->context;
    }
  return count;
}

static void
store_results (GraftPlanStep *step, GraftMachine *machine)
{
  const GraftOpContext *ctx = &step->context;

  for (guint i = 0; i < ctx->n_fused; i++)
    {
      step = step->follower;
      step->absorbed = TRUE;
    }
  for (guint i = 0; i < ctx->n_outputs; i++)
    graft_plan_step_store (step, i, ctx->outputs[i], machine);
}

gboolean
graft_plan_step_call_kernel (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  GraftOpContext *ctx = &step->context;
  gboolean runs_once = step->constant || machine->frugal;
  GraftOpContext *followers[GRAFT_MAX_FOLLOWERS];
  GraftCaller caller = { step, machine };
  gboolean done;

  if (!step->prepared && !prepare_kernel (step, error))
    return FALSE;
  ctx->inputs = step->inputs;
  ctx->driver = &graft_plan_driver;
  ctx->driver_data = &caller;
  ctx->pool = machine->pool;
  ctx->cancellable = graft_job_get_cancellable (machine->job);
  ctx->cache = runs_once ? NULL : &step->cache;
  ctx->constant_inputs = runs_once ? 0 : step->constant_inputs;
  ctx->call_site = step->plan->call_site;
  ctx->n_earlier_calls = step->last_run == machine->n_runs ? ctx->n_earlier_calls + 1 : 0;
  step->last_run = machine->n_runs;
  ctx->followers = followers;
  ctx->n_followers = step->can_lead || step->reads_codes ? offer_followers (step, followers, machine) : 0;

  if (graft_plan_step_pass_codes_on (step))
    done = TRUE;
  else if ((done = (step->reads_codes && graft_plan_step_run_as_integers (step))
                   || (graft_plan_step_dequantize_inputs (step, machine) && graft_op_run (ctx))))
    store_results (step, machine);
  else
    g_propagate_error (error, g_steal_pointer (&ctx->error));
  graft_op_context_release (ctx);
  ctx->driver_data = NULL;
  ctx->followers = NULL;
  return done;
}

static GraftOutcome
gather_inputs (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  /* A blocked step is not worth reading weights for, and is not to be blamed. */
  for (guint i = 0; i < step->n_reads; i++)
    {
      GraftPlanSlot *slot = step->reads[i];

      if (slot != NULL && slot->data == NULL && slot->producer != NULL && slot->producer < step
          && graft_plan_slot_fill (slot, step, machine, NULL) == GRAFT_OUTCOME_BLOCKED)
        return GRAFT_OUTCOME_BLOCKED;
    }
  for (guint i = 0; i < step->n_reads; i++)
    {
      GraftPlanSlot *slot = step->reads[i];
      gboolean is_passed_in = i >= step->node->n_inputs || step->function != NULL;

      if (slot != NULL && !(is_passed_in && graft_plan_slot_passes_unread (slot, machine))
          && graft_plan_slot_fill (slot, step, machine, error) != GRAFT_OUTCOME_DONE)
        return GRAFT_OUTCOME_FAILED;
      if (i < step->node->n_inputs)
        step->inputs[i] = slot != NULL ? slot->data : NULL;
    }
  return GRAFT_OUTCOME_DONE;
}

static void
name_the_node (const GraftPlanStep *step, GError *error)
{
  const GraftNode *node = step->node;
  g_autoptr (GString) text = g_string_new (NULL);

  /* Every level of a runaway recursion would add the same words. */
  if (step->plan->call_depth > 1 && g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT)
      && step->inner_plans != NULL)
    return;
  g_string_printf (text, _ ("Node “%s” (%s) cannot run: %s"), graft_node_get_label (node), node->op_type,
                   error->message);
  for (guint i = 0; i < node->n_inputs; i++)
    if (step->reads[i] != NULL && step->reads[i]->data != NULL)
      {
        g_autofree char *data = graft_describe_data (step->reads[i]->data);

        g_string_append (text, "\n  ");
        g_string_append_printf (text, _ ("Input %u of “%s”, “%s”, is %s"), i, graft_node_get_label (node),
                                node->inputs[i]->name, data);
      }
  g_free (error->message);
  error->message = g_string_free (g_steal_pointer (&text), FALSE);
}

static void
note_culprit (const GraftPlanStep *step, GraftMachine *machine)
{
  if (machine->fault.inputs != NULL)
    return;
  machine->fault.culprit = step->node->id;
  machine->fault.inputs = graft_info_array_new ();
  for (guint i = 0; i < step->node->n_inputs; i++)
    {
      const GraftPlanSlot *slot = step->reads[i];

      g_ptr_array_add (machine->fault.inputs,
                       slot != NULL && slot->data != NULL ? graft_info_ref (slot->data) : NULL);
    }
}

static gboolean
compute_in_pieces (GraftPlanStep *step, GraftMachine *machine)
{
  int index = machine->frugal && step->function == NULL ? graft_piecewise_find_input (step->node) : -1;
  g_autoptr (GraftInfo) result = NULL;

  if (index < 0 || !graft_plan_slot_passes_unread (step->reads[index], machine)
      || step->reads[index]->data != NULL
      || graft_plan_slot_fill (step->reads[1 - index], step, machine, NULL) != GRAFT_OUTCOME_DONE)
    return FALSE;
  result = graft_piecewise_run (step->node, step->reads[index]->weight, step->reads[1 - index]->data,
                                FRUGAL_PIECE_ELEMENTS, machine->pool);
  if (result != NULL)
    graft_plan_step_store (step, 0, result, machine);
  return result != NULL;
}

static GraftOutcome
compute (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  GError *fault = NULL;
  GraftOutcome result;

  if (step->absorbed)
    return GRAFT_OUTCOME_DONE;
  if (!graft_job_check (machine->job, error))
    return GRAFT_OUTCOME_FAILED;
  if (compute_in_pieces (step, machine))
    return GRAFT_OUTCOME_DONE;
  result = gather_inputs (step, machine, &fault);
  if (result == GRAFT_OUTCOME_BLOCKED)
    return result;
  if (result == GRAFT_OUTCOME_DONE
      && (step->function != NULL
              ? check_single_writer (step->node, &fault) && graft_plan_step_call (step, machine, &fault)
              : graft_plan_step_call_kernel (step, machine, &fault)))
    return GRAFT_OUTCOME_DONE;

  if (fault == NULL)
    graft_fail (&fault, GRAFT_ERROR_INTERNAL, _ ("The operator failed without giving a reason"));
  if (!g_error_matches (fault, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    name_the_node (step, fault);
  g_propagate_error (error, fault);
  return GRAFT_OUTCOME_FAILED;
}

GraftOutcome
graft_plan_step_run (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  gboolean watched = machine->visit == NULL || machine->request->watch_inside != NULL;
  gint64 start = watched ? g_get_monotonic_time () - machine->watching_time : 0;
  GraftOutcome result = compute (step, machine, error);
  float *time = &machine->node_times[step->node->id];

  if (result == GRAFT_OUTCOME_FAILED)
    note_culprit (step, machine);
  if (result == GRAFT_OUTCOME_DONE && watched)
    {
      *time = MAX (*time, 0) + (float) (g_get_monotonic_time () - machine->watching_time - start) / 1000;
      graft_plan_slots_show (step->writes, step->node->n_outputs, machine);
    }
  return result;
}
