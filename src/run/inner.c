/* Runs the branches, bodies and functions inside a step. */
#include "run/step.h"

/* Functions that each call the next one twice multiply without ever nesting deeply. */
#define MAX_EXPANDED_NODES 1000000
/* An empty plan takes the memory of this many nodes. */
#define PLAN_COST 16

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
  gboolean unread = outer != NULL && graft_plan_slot_passes_unread (outer, machine);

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

      if (slot->outer->data != NULL || slot->outer->omitted
          || graft_plan_slot_passes_unread (slot->outer, machine))
        pass_in (plan, slot, slot->outer, machine);
    }
  if (!plan->scheduled)
    graft_plan_schedule (plan, watched);
  if (!graft_job_check (machine->job, error))
    return FALSE;
  if (watched)
    graft_plan_slots_show (plan->inputs, graft_graph_count (plan->graph, GRAFT_ROLE_INPUT), machine);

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
  GraftCaller *caller = ctx->driver_data;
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
  GraftMachine *machine = ((const GraftCaller *) ctx->driver_data)->machine;

  if (machine->shapes == NULL)
    machine->shapes = graft_infer (value->graph->model, NULL, NULL, NULL);
  return graft_shapes_get (machine->shapes, value);
}

const GraftOpDriver graft_plan_driver = { .run_body = run_body, .infer_value = infer_value };

gboolean
graft_plan_step_call (GraftPlanStep *step, GraftMachine *machine, GError **error)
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
  plan = get_inner_plan (step, body, machine, error);
  if (plan == NULL)
    return FALSE;

  for (guint i = 0; i < n_inputs; i++)
    pass_in (plan, plan->inputs[i], i < node->n_inputs ? step->reads[i] : NULL, machine);
  done = enter (plan, step, 0, machine, error);
  for (guint i = 0; done && i < node->n_outputs; i++)
    graft_plan_step_store (step, i, plan->outputs[i]->data, machine);
  graft_plan_empty_slots (plan);
  return done;
}
