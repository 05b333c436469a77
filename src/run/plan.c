#include "run/plan.h"

#include "ops/nn/fusion.h"
#include "run/order.h"

static GraftPlanSlot *
find_outer_slot (const GraftPlan *plan, const GraftValue *value)
{
  for (const GraftPlan *outer = plan->parent; outer != NULL; outer = outer->parent)
    {
      GraftPlanSlot *slot = g_hash_table_lookup (outer->slots_by_value, value);

      if (slot != NULL)
        return slot;
    }
  return NULL;
}

GraftPlanSlot *
graft_plan_get_slot (GraftPlan *plan, const GraftValue *value)
{
  GraftPlanSlot *slot;

  if (value == NULL)
    return NULL;
  slot = g_hash_table_lookup (plan->slots_by_value, value);
  if (slot != NULL)
    return slot;

  slot = graft_arena_new0 (plan->arena, GraftPlanSlot, 1);
  slot->value = value;
  if (value->graph == plan->graph)
    {
      const GraftEntry *initializer = graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER);

      if (initializer != NULL && value->producer == NULL)
        slot->weight = initializer->weight;
    }
  else if ((slot->outer = find_outer_slot (plan, value)) != NULL)
    g_ptr_array_add (plan->captures, slot);
  g_ptr_array_add (plan->slots, slot);
  g_hash_table_insert (plan->slots_by_value, (gpointer) value, slot);
  return slot;
}

static void
connect_step (GraftPlan *plan, GraftPlanStep *step, GPtrArray *captures)
{
  const GraftNode *node = step->node;

  step->reads = graft_arena_new0 (plan->arena, GraftPlanSlot *, node->n_inputs + captures->len);
  step->writes = graft_arena_new0 (plan->arena, GraftPlanSlot *, node->n_outputs);
  step->inputs = graft_arena_new0 (plan->arena, GraftInfo *, node->n_inputs);
  for (guint i = 0; i < node->n_inputs; i++)
    step->reads[step->n_reads++] = graft_plan_get_slot (plan, node->inputs[i]);

  /* An undefined value is blamed on the inner node that reads it, should that ever run. */
  for (guint i = 0; i < captures->len; i++)
    if (graft_value_is_defined (captures->pdata[i]))
      step->reads[step->n_reads++] = graft_plan_get_slot (plan, captures->pdata[i]);

  for (guint i = 0; i < node->n_outputs; i++)
    if ((step->writes[i] = graft_plan_get_slot (plan, node->outputs[i])) != NULL)
      step->writes[i]->producer = step;
}

static void
add_step (GraftPlan *plan, const GraftNode *node, GPtrArray *scratch)
{
  GraftPlanStep *step = &plan->steps[plan->n_steps++];
  const GraftOp *op = graft_op_find (graft_node_get_domain (node), node->op_type);
  gboolean has_graphs = graft_node_has_graphs (node);

  step->node = node;
  step->plan = plan;
  step->function = graft_model_find_function (plan->graph->model, node);
  step->repeatable = step->function == NULL && op != NULL && !has_graphs
                     && !(op->flags & (GRAFT_OP_RANDOM | GRAFT_OP_KERNEL_ONLY));
  step->can_lead = step->repeatable && graft_fusion_can_lead (node);
  step->can_follow = step->repeatable && graft_fusion_can_follow (node);
  g_ptr_array_set_size (scratch, 0);
  if (has_graphs)
    graft_node_collect_captures (node, scratch);
  connect_step (plan, step, scratch);
}

static GraftPlanSlot **
list_entry_slots (GraftPlan *plan, GraftRole role)
{
  guint count = graft_graph_count (plan->graph, role);
  GraftPlanSlot **slots = graft_arena_new0 (plan->arena, GraftPlanSlot *, count);

  for (guint i = 0; i < count; i++)
    slots[i] = graft_plan_get_slot (plan, graft_graph_get_entry (plan->graph, role, i)->value);
  return slots;
}

GraftPlan *
graft_plan_new (const GraftGraph *graph, GraftPlan *parent, GArray *bound)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_for_running (graph);
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  GraftPlan *plan = g_new0 (GraftPlan, 1);

  plan->graph = graph;
  plan->parent = parent;
  plan->bound = bound;
  plan->call_depth = (parent != NULL ? parent->call_depth : 0) + (graph->function != NULL);
  plan->arena = graft_arena_new ();
  plan->slots = g_ptr_array_new ();
  plan->captures = g_ptr_array_new ();
  plan->slots_by_value = g_hash_table_new (NULL, NULL);
  plan->steps = g_new0 (GraftPlanStep, MAX (nodes->len, 1));
  plan->inputs = list_entry_slots (plan, GRAFT_ROLE_INPUT);
  for (guint i = 0; i < nodes->len; i++)
    add_step (plan, nodes->pdata[i], scratch);
  plan->outputs = list_entry_slots (plan, GRAFT_ROLE_OUTPUT);
  return plan;
}

static void
drop_cache (GraftOpCache *cache)
{
  if (cache->data != NULL && cache->destroy != NULL)
    cache->destroy (cache->data);
  *cache = (GraftOpCache){ 0 };
}

static void
drop_caches (GraftPlanStep *step)
{
  drop_cache (&step->cache);
  drop_cache (&step->code_cache);
}

void
graft_plan_slot_empty (GraftPlanSlot *slot)
{
  g_clear_pointer (&slot->data, graft_info_unref);
  for (gsize i = 0; i < G_N_ELEMENTS (slot->codes); i++)
    g_clear_pointer (&slot->codes[i], graft_info_unref);
}

void
graft_plan_empty_slots (GraftPlan *plan)
{
  for (guint i = 0; i < plan->slots->len; i++)
    graft_plan_slot_empty (plan->slots->pdata[i]);
  for (guint i = 0; i < plan->n_steps; i++)
    plan->steps[i].absorbed = FALSE;
}

void
graft_plan_free (GraftPlan *plan)
{
  for (guint i = 0; i < plan->n_steps; i++)
    {
      GraftPlanStep *step = &plan->steps[i];

      g_clear_pointer (&step->inner_plans, g_ptr_array_unref);
      drop_caches (step);
      if (step->prepared)
        graft_op_context_clear (&step->context);
    }
  graft_plan_empty_slots (plan);
  for (guint i = 0; i < plan->slots->len; i++)
    g_clear_pointer (&((GraftPlanSlot *) plan->slots->pdata[i])->resident, graft_info_unref);
  g_clear_pointer (&plan->bound, g_array_unref);
  g_hash_table_unref (plan->slots_by_value);
  g_ptr_array_unref (plan->captures);
  g_ptr_array_unref (plan->slots);
  graft_arena_free (plan->arena);
  g_free (plan->steps);
  g_free (plan);
}

static void
mark_constant_step (GraftPlanStep *step)
{
  guint32 constant_inputs = 0;

  step->constant = step->repeatable;
  for (guint i = 0; i < step->n_reads; i++)
    {
      const GraftPlanSlot *slot = step->reads[i];

      if (slot == NULL || slot->omitted)
        continue;
      if (!slot->constant)
        step->constant = FALSE;
      else if (i < MIN (step->node->n_inputs, 32))
        constant_inputs |= 1U << i;
    }
  if (constant_inputs != step->constant_inputs)
    drop_caches (step);
  step->constant_inputs = constant_inputs;
  for (guint i = 0; i < step->node->n_outputs; i++)
    if (step->writes[i] != NULL && !step->writes[i]->given)
      step->writes[i]->constant = step->constant;
}

static gboolean
must_be_computed (const GraftPlanSlot *slot, gboolean watched)
{
  return slot != NULL && slot->needed && !slot->given
         && (watched || !slot->constant || slot->resident == NULL || slot->n_code_reads > 0);
}

static GraftPlanStep *
find_follower (const GraftPlanStep *step)
{
  const GraftPlanSlot *result = step->node->n_outputs == 1 ? step->writes[0] : NULL;

  if (result == NULL || step->constant || result->wanted || result->n_reads != 1)
    return NULL;
  return result->last_reader->can_follow ? result->last_reader : NULL;
}

static gboolean
is_dequantized (const GraftPlanSlot *slot)
{
  return slot != NULL && !slot->given && slot->producer != NULL && slot->producer->repeatable
         && graft_node_is (slot->producer->node, "DequantizeLinear");
}

static gboolean
is_integer_layer (const GraftPlanStep *step)
{
  const GraftPlanStep *next = step->follower;

  if (next != NULL && graft_node_is (next->node, "Relu"))
    next = next->follower;
  return step->can_read_codes && next != NULL && graft_node_is (next->node, "QuantizeLinear")
         && is_dequantized (step->reads[0]) && is_dequantized (step->reads[1]);
}

static void
mark_needed_step (GraftPlanStep *step, gboolean watched)
{
  gboolean runs_each_time = !step->constant;

  step->needed = FALSE;
  for (guint i = 0; i < step->node->n_outputs; i++)
    {
      step->needed |= must_be_computed (step->writes[i], watched);
      runs_each_time |= step->writes[i] != NULL && step->writes[i]->n_code_reads > 0;
    }
  if (!step->needed)
    return;

  step->plan->n_needed++;
  step->follower = watched ? NULL : find_follower (step);
  step->reads_codes = is_integer_layer (step);
  for (guint i = 0; i < step->n_reads; i++)
    {
      GraftPlanSlot *slot = step->reads[i];

      if (slot == NULL)
        continue;
      slot->needed = TRUE;
      slot->n_reads++;
      slot->n_code_reads += step->reads_codes && i < 2;
      slot->worth_keeping |= slot->constant && !slot->given && runs_each_time;
      if (slot->last_reader == NULL)
        slot->last_reader = step;
    }
}

void
graft_plan_schedule (GraftPlan *plan, gboolean watched)
{
  for (guint i = 0; i < plan->slots->len; i++)
    {
      GraftPlanSlot *slot = plan->slots->pdata[i];

      slot->constant = slot->given ? slot->given_constant : slot->weight != NULL;
      slot->needed = slot->wanted;
      slot->worth_keeping = FALSE;
      slot->n_reads = slot->n_code_reads = 0;
      slot->last_reader = NULL;
    }
  for (guint i = 0; i < plan->n_steps; i++)
    mark_constant_step (&plan->steps[i]);

  /* A body may be run many times over. */
  for (guint i = 0; plan->parent != NULL && i < graft_graph_count (plan->graph, GRAFT_ROLE_OUTPUT); i++)
    plan->outputs[i]->worth_keeping = plan->outputs[i]->constant && !plan->outputs[i]->given;

  plan->n_needed = 0;
  for (guint i = plan->n_steps; i > 0; i--)
    mark_needed_step (&plan->steps[i - 1], watched);
  plan->scheduled = TRUE;
}
