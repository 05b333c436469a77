#include "run/step.h"

#include "ops/nn/fusion.h"
#include "run/describe.h"
#include "run/piecewise.h"

/* Functions that each call the next one twice multiply without ever nesting deeply. */
#define MAX_EXPANDED_NODES 1000000
/* An empty plan takes the memory of this many nodes. */
#define PLAN_COST 16
/* Reading a small weight again on each trip would take longer than the trip. */
#define FRUGAL_LOOP_BYTES ((gsize) 8 << 20)
#define FRUGAL_PIECE_ELEMENTS (1 << 24)

typedef struct
{
  GraftPlanStep *step;
  GraftMachine *machine;
  guint64 n_trips;
} Caller;

static GraftOutcome compute (GraftPlanStep *step, GraftMachine *machine, GError **error);

/* Slots */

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

/* A frugal session passes a weight into an inner graph unread, for the node that needs it to read. */
static gboolean
passes_unread (const GraftPlanSlot *slot, const GraftMachine *machine)
{
  return machine->frugal && slot->weight != NULL && !slot->given;
}

/* Watchers */

/* Returns: %FALSE once a watcher has stopped the run */
static gboolean
show (GraftPlanSlot *const *slots, guint count, GraftMachine *machine)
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

/* Inner plans */

static guint64 count_expansion (const GraftGraph *graph, GraftMachine *machine, guint depth);

static guint64
count_node_expansion (const GraftNode *node, GraftMachine *machine, guint depth)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  guint64 count = 1;

  if (function != NULL && depth < GRAFT_MAX_CALL_DEPTH)
    count += count_expansion (function->body, machine, depth + 1);
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      count += count_expansion (node->attrs[i].graphs[k], machine, depth);
  return count;
}

/* Counts ahead, so that a model past the limit is refused before its plans fill the memory. */
static guint64
count_expansion (const GraftGraph *graph, GraftMachine *machine, guint depth)
{
  guint64 count = PLAN_COST;

  if (g_hash_table_contains (machine->expansions, graph))
    return GPOINTER_TO_UINT (g_hash_table_lookup (machine->expansions, graph));
  g_hash_table_insert (machine->expansions, (gpointer) graph, NULL);
  GRAFT_FOR_EACH_NODE (node, graph)
    count += count_node_expansion (node, machine, depth);
  count = MIN (count, MAX_EXPANDED_NODES + 1);
  g_hash_table_insert (machine->expansions, (gpointer) graph, GUINT_TO_POINTER (count));
  return count;
}

/* By names, which stay the same when the model is saved and opened again. */
static guint32
hash_call_site (const GraftPlanStep *step)
{
  guint32 hash = step->plan->call_site;

  for (guint i = 0; i < step->node->n_outputs; i++)
    if (step->node->outputs[i] != NULL)
      hash = (hash + g_str_hash (step->node->outputs[i]->name)) * 2654435761U;
  return hash;
}

static GraftPlan *
get_inner_plan (GraftPlanStep *step, const GraftGraph *graph, GraftMachine *machine, GError **error)
{
  GArray *outer_attrs = step->plan->bound;
  GraftPlan *plan;

  if (step->inner_plans == NULL)
    step->inner_plans = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_plan_free);
  for (guint i = 0; i < step->inner_plans->len; i++)
    if (((GraftPlan *) step->inner_plans->pdata[i])->graph == graph)
      return step->inner_plans->pdata[i];

  if (graph->function != NULL && step->plan->call_depth >= GRAFT_MAX_CALL_DEPTH)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Functions call each other more than %d deep"),
                  GRAFT_MAX_CALL_DEPTH);
      return NULL;
    }
  machine->n_expanded += graph->n_nodes + PLAN_COST;
  if (MAX (machine->n_expanded, count_expansion (graph, machine, 0)) > MAX_EXPANDED_NODES)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The model’s function calls expand to too many nodes to run"));
      return NULL;
    }

  if (graph->function != NULL)
    plan = graft_plan_new (graph, step->plan, graft_op_bind_attrs (step->node, step->function, outer_attrs));
  else
    plan = graft_plan_new (graph, step->plan, outer_attrs != NULL ? g_array_ref (outer_attrs) : NULL);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    plan->outputs[i]->wanted |= graph->function == NULL || graft_node_get_output (step->node, i) != NULL;
  plan->call_site = hash_call_site (step);
  g_ptr_array_add (step->inner_plans, plan);
  return plan;
}

/* @data: (nullable): %NULL leaves the slot to its default, if it has one */
static void
give (GraftPlan *plan, GraftPlanSlot *slot, GraftInfo *data, gboolean constant)
{
  gboolean given = data != NULL || slot->weight == NULL;

  if (slot->given != given || slot->given_constant != constant)
    plan->scheduled = FALSE;
  slot->given = given;
  slot->given_constant = constant;
  slot->omitted = given && data == NULL;
  g_clear_pointer (&slot->data, graft_info_unref);
  slot->data = data != NULL ? graft_info_ref (data) : NULL;
}

/* @outer: (nullable) */
static void
pass_in (GraftPlan *plan, GraftPlanSlot *slot, const GraftPlanSlot *outer, const GraftMachine *machine)
{
  gboolean unread = outer != NULL && passes_unread (outer, machine);

  if (slot->weight != (unread ? outer->weight : NULL))
    plan->scheduled = FALSE;
  slot->weight = unread ? outer->weight : NULL;
  give (plan, slot, outer != NULL && !unread ? outer->data : NULL, outer != NULL && outer->constant);
}

static gboolean
run_inner_steps (GraftPlan *plan, GraftMachine *machine, GError **error)
{
  gboolean watched = machine->request->watch_inside != NULL;

  for (guint i = 0; i < plan->captures->len; i++)
    {
      GraftPlanSlot *slot = plan->captures->pdata[i];

      if (slot->outer->data != NULL || slot->outer->omitted || passes_unread (slot->outer, machine))
        pass_in (plan, slot, slot->outer, machine);
    }
  if (!plan->scheduled)
    graft_plan_schedule (plan, watched);
  if (!graft_job_check (machine->job, error))
    return FALSE;
  if (watched)
    show (plan->inputs, graft_graph_count (plan->graph, GRAFT_ROLE_INPUT), machine);

  /* The first fault ends a body, so no step of it is ever blocked. */
  for (GraftPlanStep *step = plan->steps; step < plan->steps + plan->n_steps && !machine->stopped; step++)
    {
      if (!step->needed)
        continue;
      if (graft_plan_step_run (step, machine, error) != GRAFT_OUTCOME_DONE)
        return FALSE;
      graft_plan_step_finish (step, machine);
    }
  return !machine->stopped || graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The run was stopped"));
}

static gboolean
fill_inner_outputs (GraftPlan *plan, GraftMachine *machine, GError **error)
{
  for (guint i = 0; i < graft_graph_count (plan->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      GraftPlanSlot *slot = plan->outputs[i];

      if (!slot->wanted)
        continue;
      if (graft_plan_slot_fill (slot, NULL, machine, error) == GRAFT_OUTCOME_FAILED)
        return FALSE;
      if (slot->data == NULL)
        return graft_fail (error, GRAFT_ERROR_UNDEFINED, _ ("Nothing defines the value “%s”"),
                           slot->value->name);
    }
  return TRUE;
}

static guint64
count_entry (const GraftGraph *graph, GraftMachine *machine)
{
  guint64 *count = g_hash_table_lookup (machine->entries, GUINT_TO_POINTER (graph->id));

  if (count == NULL)
    g_hash_table_insert (machine->entries, GUINT_TO_POINTER (graph->id), count = g_new0 (guint64, 1));
  return (*count)++;
}

/* Runs @plan, which has its inputs, for the node of @step. */
static gboolean
enter (GraftPlan *plan, const GraftPlanStep *step, guint64 trip, GraftMachine *machine, GError **error)
{
  GraftVisit visit = { machine->visit, step->node, plan->graph, trip, count_entry (plan->graph, machine) };
  gboolean done;

  machine->visit = &visit;
  done = run_inner_steps (plan, machine, error) && fill_inner_outputs (plan, machine, error);
  machine->visit = visit.outer;
  return done;
}

static gboolean
run_body (GraftOpContext *ctx, const GraftGraph *body, GraftInfo *const *inputs, GraftInfo **outputs)
{
  Caller *caller = ctx->driver_data;
  GraftPlan *plan = get_inner_plan (caller->step, body, caller->machine, &ctx->error);
  gboolean done;

  if (plan == NULL)
    return FALSE;
  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_INPUT); i++)
    give (plan, plan->inputs[i], inputs[i], FALSE);
  done = enter (plan, caller->step, caller->n_trips++, caller->machine, &ctx->error);
  for (guint i = 0; done && i < graft_graph_count (body, GRAFT_ROLE_OUTPUT); i++)
    outputs[i] = graft_info_ref (plan->outputs[i]->data);
  graft_plan_empty_slots (plan);
  return done;
}

static const GraftInfo *
infer_value (GraftOpContext *ctx, const GraftValue *value)
{
  GraftMachine *machine = ((const Caller *) ctx->driver_data)->machine;

  if (machine->shapes == NULL)
    machine->shapes = graft_infer (value->graph->model, NULL, NULL, NULL);
  return graft_shapes_get (machine->shapes, value);
}

static const GraftOpDriver driver = { .run_body = run_body, .infer_value = infer_value };

/* Steps */

static void
store_output (GraftPlanStep *step, guint index, GraftInfo *data, GraftMachine *machine)
{
  GraftPlanSlot *slot = step->writes[index];

  if (slot != NULL && !slot->given)
    store (slot, data, step->plan, machine);
}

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

static gboolean
call_function (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  const GraftNode *node = step->node;
  const GraftGraph *body = step->function->body;
  guint n_inputs = graft_graph_count (body, GRAFT_ROLE_INPUT);
  GraftPlan *plan;
  gboolean done;

  if (node->n_inputs > n_inputs || node->n_outputs > graft_graph_count (body, GRAFT_ROLE_OUTPUT))
    return graft_fail (error, GRAFT_ERROR_ARITY,
                       _ ("The call has more inputs or outputs than the function “%s”"),
                       step->function->name);
  plan = check_single_writer (node, error) ? get_inner_plan (step, body, machine, error) : NULL;
  if (plan == NULL)
    return FALSE;

  for (guint i = 0; i < n_inputs; i++)
    pass_in (plan, plan->inputs[i], i < node->n_inputs ? step->reads[i] : NULL, machine);
  done = enter (plan, step, 0, machine, error);
  for (guint i = 0; done && i < node->n_outputs; i++)
    store_output (step, i, plan->outputs[i]->data, machine);
  graft_plan_empty_slots (plan);
  return done;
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
    store_output (step, i, ctx->outputs[i], machine);
}

static gboolean
call_kernel (GraftPlanStep *step, GraftMachine *machine, GError **error)
{
  GraftOpContext *ctx = &step->context;
  gboolean runs_once = step->constant || machine->frugal;
  GraftOpContext *followers[GRAFT_MAX_FOLLOWERS];
  Caller caller = { step, machine };
  gboolean done;

  if (!step->prepared && !prepare_kernel (step, error))
    return FALSE;
  ctx->inputs = step->inputs;
  ctx->driver = &driver;
  ctx->driver_data = &caller;
  ctx->pool = machine->pool;
  ctx->cancellable = graft_job_get_cancellable (machine->job);
  ctx->cache = runs_once ? NULL : &step->cache;
  ctx->constant_inputs = runs_once ? 0 : step->constant_inputs;
  ctx->call_site = step->plan->call_site;
  ctx->n_earlier_calls = step->last_run == machine->n_runs ? ctx->n_earlier_calls + 1 : 0;
  step->last_run = machine->n_runs;
  ctx->followers = followers;
  ctx->n_followers = step->can_lead ? offer_followers (step, followers, machine) : 0;

  done = graft_op_run (ctx);
  if (done)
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

      if (slot != NULL && !(is_passed_in && passes_unread (slot, machine))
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

  if (index < 0 || !passes_unread (step->reads[index], machine) || step->reads[index]->data != NULL
      || graft_plan_slot_fill (step->reads[1 - index], step, machine, NULL) != GRAFT_OUTCOME_DONE)
    return FALSE;
  result = graft_piecewise_run (step->node, step->reads[index]->weight, step->reads[1 - index]->data,
                                FRUGAL_PIECE_ELEMENTS, machine->pool);
  if (result != NULL)
    store_output (step, 0, result, machine);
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
      && (step->function != NULL ? call_function : call_kernel) (step, machine, &fault))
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
      show (step->writes, step->node->n_outputs, machine);
    }
  return result;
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
        && (step->reads[i]->last_reader == step || passes_unread (step->reads[i], machine)))
      g_clear_pointer (&step->reads[i]->data, graft_info_unref);
  for (guint i = 0; i < step->node->n_outputs; i++)
    if (step->writes[i] != NULL && step->writes[i]->last_reader == NULL && !is_result (step->writes[i]))
      g_clear_pointer (&step->writes[i]->data, graft_info_unref);
}
