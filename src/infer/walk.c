/* Visits nodes in order, entering bodies and functions. It recurses only where graphs nest. */
#include "infer/state.h"

#include <string.h>

/* Nodes visited in bodies and calls, on top of so many for each node of the model. Past that the
 * remaining calls are unknown, which keeps nested loops and doubling functions from taking for ever. */
#define BASE_BUDGET 200000
#define BUDGET_PER_NODE 32

typedef enum
{
  REACH_SURELY,
  REACH_MAYBE, /* in a branch that depends on data or sizes, and that may exist for just those */
  REACH_NEVER, /* in a graph that nothing enters, where shapes need not fit */
} Reach;

typedef struct
{
  GraftShapes *shapes;
  const GraftJob *job;
  GHashTable *orders; /* graphs visited, to their nodes in order */
  GPtrArray *joined;  /* the values whose slots have a join */
  GPtrArray *calls;   /* the functions being visited */
  const GArray *bound;
  guint depth;
  Reach reach;
  gint64 budget;
  GError *cancelled;
  gboolean used_context; /* more than the present node and its inputs had a say in its outputs */
} Walk;

static gboolean visit_graph (Walk *self, const GraftGraph *graph, GraftInfo *const *inputs,
                             GraftInfo **outputs);

/* @info: (transfer full) */
static void
store (Walk *self, const GraftValue *value, GraftInfo *info)
{
  GraftSlot *slot = graft_shapes_get_slot (self->shapes, value);
  g_autoptr (GraftInfo) earlier = g_steal_pointer (&slot->joined);

  if (self->depth > 0)
    {
      /* A function has other callers, which an earlier walk has visited. */
      if (earlier == NULL && slot->current != NULL && graft_graph_get_function (value->graph) != NULL)
        slot->joined = graft_info_join (slot->current, info);
      else
        slot->joined = earlier != NULL ? graft_info_join (earlier, info) : graft_info_ref (info);
      if (earlier == NULL)
        g_ptr_array_add (self->joined, (gpointer) value);
    }
  graft_info_unref (slot->current);
  slot->current = info;
}

static gboolean
load_constant (Walk *self, const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);

  if (weight != NULL)
    store (self, value, graft_infer_describe_weight (weight));
  return weight != NULL;
}

static GraftInfo *
fetch (Walk *self, const GraftValue *value)
{
  if (graft_shapes_get_slot (self->shapes, value)->current == NULL)
    load_constant (self, value);
  return graft_shapes_get (self->shapes, value);
}

/* Whether the fault may be just what a branch's condition guards against. */
static gboolean
is_excused (const Walk *self, const GError *error)
{
  if (error->code == GRAFT_ERROR_RUNTIME || error->code == GRAFT_ERROR_FROZEN_DIM)
    return self->reach != REACH_SURELY;
  return self->reach == REACH_NEVER && (error->code == GRAFT_ERROR_SHAPE || error->code == GRAFT_ERROR_LIMIT);
}

/* A node is blamed once; a real fault outranks a frozen size. */
static void
blame (Walk *self, const GraftNode *node, int input, const GError *error)
{
  GArray *faults = self->shapes->faults;
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (self->shapes->blamed, GUINT_TO_POINTER (node->id)));
  GraftFault *fault;

  if ((self->budget < 0 && self->depth > 0) || self->cancelled != NULL || error->domain != GRAFT_ERROR
      || is_excused (self, error))
    return;
  if (position == 0)
    {
      position = g_array_set_size (faults, faults->len + 1)->len;
      g_hash_table_insert (self->shapes->blamed, GUINT_TO_POINTER (node->id), GUINT_TO_POINTER (position));
    }
  fault = &g_array_index (faults, GraftFault, position - 1);
  if (fault->error != NULL
      && (fault->error->code != GRAFT_ERROR_FROZEN_DIM || error->code == GRAFT_ERROR_FROZEN_DIM))
    return;
  g_clear_error (&fault->error);
  *fault = (GraftFault){ node->id, input, g_error_copy (error) };
}

static gboolean
fail_for_budget (GError **error)
{
  return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The inner graphs and calls are too much work to follow"));
}

/* What operators may ask for */

static gboolean
run_body (GraftOpContext *ctx, const GraftGraph *body, GraftInfo *const *inputs, GraftInfo **outputs)
{
  Walk *self = ctx->driver_data;
  Reach reach = self->reach;
  gboolean done;

  self->used_context = TRUE;
  if (graft_node_is (ctx->node, "If") && ctx->inputs[0]->tensor == NULL)
    self->reach = MAX (reach, REACH_MAYBE);
  done = visit_graph (self, body, inputs, outputs);
  self->reach = reach;
  return done || fail_for_budget (&ctx->error);
}

static GraftDim
fresh_dim (GraftOpContext *ctx)
{
  Walk *self = ctx->driver_data;

  self->used_context = TRUE;
  return graft_infer_fresh_dim (self->shapes, ctx->node->op_type);
}

static void
note_frozen (GraftOpContext *ctx, int index, const char *message)
{
  Walk *self = ctx->driver_data;

  self->used_context = TRUE;
  blame (self, ctx->node, index, &(GError){ GRAFT_ERROR, GRAFT_ERROR_FROZEN_DIM, (char *) message });
}

static gboolean
is_nonnegative (GraftOpContext *ctx, GraftDim dim)
{
  Walk *self = ctx->driver_data;
  gboolean proved = graft_infer_is_nonnegative (self->shapes, dim);

  self->used_context = TRUE;
  self->shapes->doubted |= !proved;
  return proved;
}

static const GraftOpDriver driver = { run_body, fresh_dim, note_frozen, is_nonnegative };

/* Nodes */

/* @info: (nullable). Stored shapes are only claims, and count where an unknown operator left a gap. */
static void
store_output (Walk *self, const GraftValue *value, const GraftInfo *info, gboolean may_use_stored)
{
  g_autoptr (GraftInfo) stored = NULL;

  if (value == NULL)
    return;
  info = info != NULL ? info : graft_info_unknown ();
  may_use_stored &= info->rank < 0 && info->kind <= GRAFT_KIND_TENSOR;
  self->used_context |= may_use_stored;
  if (may_use_stored && self->shapes->met_unknown_op)
    {
      stored = graft_infer_describe_stored (self->shapes, value);
      if (stored->kind != GRAFT_KIND_UNKNOWN
          && (info->dtype == GRAFT_DTYPE_UNKNOWN || info->dtype == stored->dtype))
        info = stored;
    }
  store (self, value, graft_info_ref (info));
}

static gboolean
has_unbound_references (const Walk *self, const GraftNode *node)
{
  for (guint i = 0; self->bound == NULL && i < node->n_attrs; i++)
    if (node->attrs[i].reference != NULL)
      return graft_graph_get_function (node->graph) != NULL;
  return FALSE;
}

static gboolean
apply_operator (Walk *self, const GraftNode *node, GraftInfo *const *inputs, GError **error)
{
  g_auto (GraftOpContext) ctx = { 0 };
  gboolean holds = graft_op_context_init (&ctx, node, self->bound), foreign;

  ctx.inputs = inputs;
  ctx.driver = &driver;
  ctx.driver_data = self;
  holds = holds && graft_op_infer (&ctx) && graft_infer_contents (&ctx);
  if (holds && self->reach == REACH_SURELY)
    self->used_context |= graft_infer_learn (self->shapes, &ctx);

  foreign =
      !holds && (ctx.error->code == GRAFT_ERROR_UNKNOWN_OP || ctx.error->code == GRAFT_ERROR_UNSUPPORTED);
  self->shapes->met_unknown_op |= foreign;
  for (guint i = 0; i < node->n_outputs; i++)
    store_output (self, node->outputs[i], holds ? ctx.outputs[i] : NULL, holds || foreign);
  if (!holds)
    {
      blame (self, node, ctx.culprit, ctx.error);
      g_propagate_error (error, g_steal_pointer (&ctx.error));
    }
  return holds;
}

static gboolean
check_call (const Walk *self, const GraftNode *node, const GraftFunction *function, GError **error)
{
  guint n_inputs = graft_graph_count (function->body, GRAFT_ROLE_INPUT);
  guint n_outputs = graft_graph_count (function->body, GRAFT_ROLE_OUTPUT);

  if (g_ptr_array_find (self->calls, function, NULL))
    return graft_fail (error, GRAFT_ERROR_UNDEFINED, _ ("The function %s calls itself"), function->name);
  if (self->calls->len >= GRAFT_MAX_CALL_DEPTH)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Functions call each other more than %d deep"),
                       GRAFT_MAX_CALL_DEPTH);
  if (node->n_inputs > n_inputs || node->n_outputs > n_outputs)
    return graft_fail (error, GRAFT_ERROR_ARITY,
                       _ ("The node has %u inputs and %u outputs, but the function %s has only %u and %u"),
                       node->n_inputs, node->n_outputs, function->name, n_inputs, n_outputs);
  return TRUE;
}

static gboolean
call_function (Walk *self, const GraftNode *node, const GraftFunction *function, GraftInfo *const *given,
               GError **error)
{
  g_autofree GraftInfo **inputs =
      g_new0 (GraftInfo *, graft_graph_count (function->body, GRAFT_ROLE_INPUT) + 1);
  g_autoptr (GPtrArray) outputs = graft_info_array_new ();
  g_autoptr (GArray) bound = graft_op_bind_attrs (node, function, self->bound);
  g_autoptr (GError) fault = NULL;
  const GArray *outer = self->bound;

  self->used_context = TRUE;
  g_ptr_array_set_size (outputs,
                        (int) MAX (node->n_outputs, graft_graph_count (function->body, GRAFT_ROLE_OUTPUT)));
  if (check_call (self, node, function, &fault))
    {
      memcpy (inputs, given, node->n_inputs * sizeof *inputs);
      g_ptr_array_add (self->calls, (gpointer) function);
      self->bound = bound;
      if (!visit_graph (self, function->body, inputs, (GraftInfo **) outputs->pdata))
        fail_for_budget (&fault);
      self->bound = outer;
      g_ptr_array_set_size (self->calls, (int) self->calls->len - 1);
    }
  for (guint i = 0; i < node->n_outputs; i++)
    store_output (self, node->outputs[i], outputs->pdata[i], fault == NULL);
  if (fault == NULL)
    return TRUE;
  blame (self, node, -1, fault);
  g_propagate_error (error, g_steal_pointer (&fault));
  return FALSE;
}

/* An input that a call leaves out is omitted wherever the body reads it, if it may be. */
static gboolean
is_left_out (const Walk *self, const GraftNode *node, guint index)
{
  const GraftSchema *schema;
  const GraftParamSchema *param;

  if (self->calls->len == 0
      || !g_array_index (self->shapes->slots, GraftSlot, node->inputs[index]->id).left_out)
    return FALSE;
  schema = graft_schema_for_node (node);
  param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  return param == NULL || param->option == GRAFT_PARAM_OPTIONAL;
}

/* A third of the nodes of some exports, with nothing for a schema to object to. */
static gboolean
is_plain_constant (const GraftNode *node)
{
  return node->n_inputs == 0 && node->n_outputs == 1 && node->outputs[0] != NULL && node->n_attrs == 1
         && node->attrs[0].type == GRAFT_ATTR_TENSOR && g_str_equal (node->attrs[0].name, "value")
         && graft_node_is (node, "Constant");
}

static gboolean
visit_node (Walk *self, const GraftNode *node, GError **error)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  GraftInfo *few[8];
  g_autofree GraftInfo **many =
      node->n_inputs > G_N_ELEMENTS (few) ? g_new (GraftInfo *, node->n_inputs) : NULL;
  GraftInfo **inputs = many != NULL ? many : few;
  gboolean holds;

  if (is_plain_constant (node) && load_constant (self, node->outputs[0]))
    return TRUE;
  if (has_unbound_references (self, node))
    {
      for (guint i = 0; i < node->n_outputs; i++)
        store_output (self, node->outputs[i], NULL, FALSE);
      return TRUE;
    }
  /* References are held because a cycle through a body can overwrite the slots meanwhile. */
  for (guint i = 0; i < node->n_inputs; i++)
    {
      inputs[i] = node->inputs[i] != NULL ? fetch (self, node->inputs[i]) : NULL;
      inputs[i] = inputs[i] != NULL && !is_left_out (self, node, i) ? graft_info_ref (inputs[i]) : NULL;
    }
  holds = function != NULL ? call_function (self, node, function, inputs, error)
                           : apply_operator (self, node, inputs, error);
  for (guint i = 0; i < node->n_inputs; i++)
    graft_info_unref (inputs[i]);
  return holds;
}

/* Graphs */

static void
load_initializers (Walk *self, const GraftGraph *graph)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    {
      const GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value;

      if (self->depth > 0 || graft_shapes_get_slot (self->shapes, value)->current == NULL)
        load_constant (self, value);
    }
}

static gboolean
goes_on (Walk *self, guint n_visited)
{
  return self->cancelled == NULL && (n_visited % 256 != 0 || graft_job_check (self->job, &self->cancelled));
}

static gboolean
visit_nodes (Walk *self, const GraftGraph *graph)
{
  GPtrArray *order = g_hash_table_lookup (self->orders, graph);

  if (order == NULL)
    g_hash_table_insert (self->orders, (gpointer) graph, order = graft_graph_list_sorted (graph, NULL));
  load_initializers (self, graph);
  for (guint i = 0; i < order->len && goes_on (self, i); i++)
    visit_node (self, order->pdata[i], NULL);
  return self->cancelled == NULL;
}

/* @earlier: (nullable) */
static void
visit_main_graph (Walk *self, const GraftGraph *graph, const GraftShapes *earlier)
{
  g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();
  GPtrArray *order = graft_graph_list_sorted (graph, cyclic);

  g_hash_table_insert (self->orders, (gpointer) graph, order);
  /* In a cycle a node reads what is not final, so its outputs cannot be told from its inputs afterwards. */
  if (cyclic->len > 0)
    {
      visit_nodes (self, graph);
      return;
    }

  g_array_set_size (self->shapes->settled, graft_model_node_id_limit (graph->model));
  load_initializers (self, graph);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    graft_infer_reuse_info (self->shapes, earlier, graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    graft_infer_reuse_info (self->shapes, earlier,
                            graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value);
  for (guint i = 0; i < order->len && goes_on (self, i); i++)
    {
      const GraftNode *node = order->pdata[i];

      if (graft_infer_reuse_node (self->shapes, earlier, node))
        continue;
      self->used_context = FALSE;
      if (visit_node (self, node, NULL) && !self->used_context)
        graft_infer_settle_node (self->shapes, node);
      for (guint k = 0; k < node->n_outputs; k++)
        graft_infer_reuse_info (self->shapes, earlier, node->outputs[k]);
    }
}

/* @inputs: (nullable): %NULL takes the declared ones. @outputs: (nullable) */
static gboolean
visit_graph (Walk *self, const GraftGraph *graph, GraftInfo *const *inputs, GraftInfo **outputs)
{
  gboolean done;

  self->budget -= 1 + graph->n_nodes;
  if (self->budget < 0)
    return FALSE;
  self->depth++;
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value;

      store (self, value,
             inputs == NULL ? graft_infer_describe_stored (self->shapes, value)
                            : graft_info_ref (inputs[i] != NULL ? inputs[i] : graft_info_unknown ()));
      graft_shapes_get_slot (self->shapes, value)->left_out = inputs != NULL && inputs[i] == NULL;
    }
  done = visit_nodes (self, graph) && self->budget >= 0;
  for (guint i = 0; done && outputs != NULL && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    outputs[i] = graft_info_ref (fetch (self, graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value));
  self->depth--;
  return done;
}

static void
walk_init (Walk *self, GraftShapes *shapes, const GraftModel *model, const GraftJob *job)
{
  *self = (Walk){
    .shapes = shapes,
    .job = job,
    .orders = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref),
    .joined = g_ptr_array_new (),
    .calls = g_ptr_array_new (),
    .budget = BASE_BUDGET + (gint64) BUDGET_PER_NODE * graft_model_node_id_limit (model),
  };
}

/* Makes the joins the result. Those of a walk that ran out of budget miss calls, and prove nothing. */
static void
publish_joins (Walk *self)
{
  for (guint i = 0; i < self->joined->len; i++)
    {
      GraftSlot *slot = graft_shapes_get_slot (self->shapes, self->joined->pdata[i]);

      graft_info_unref (slot->current);
      slot->current = g_steal_pointer (&slot->joined);
      if (self->budget < 0)
        g_clear_pointer (&slot->current, graft_info_unref);
    }
  g_ptr_array_set_size (self->joined, 0);
}

static void
walk_finish (Walk *self)
{
  publish_joins (self);
  g_hash_table_unref (self->orders);
  g_ptr_array_unref (self->joined);
  g_ptr_array_unref (self->calls);
  g_clear_error (&self->cancelled);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_finish)

gboolean
graft_infer_walk_model (GraftShapes *shapes, const GraftModel *model, const GraftShapes *earlier,
                        const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_auto (Walk) self;

  walk_init (&self, shapes, model, job);
  visit_main_graph (&self, model->graph, earlier);
  self.reach = REACH_NEVER;
  for (guint i = 0; i < graphs->len && self.cancelled == NULL; i++)
    if (!g_hash_table_contains (self.orders, graphs->pdata[i]))
      {
        publish_joins (&self);
        visit_graph (&self, graphs->pdata[i], NULL, NULL);
      }
  if (self.cancelled == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self.cancelled));
  return FALSE;
}

gboolean
graft_shapes_update_node (GraftShapes *shapes, const GraftNode *node, GError **error)
{
  g_autoptr (GPtrArray) read = g_ptr_array_new ();
  g_auto (Walk) self;

  walk_init (&self, shapes, node->graph->model, NULL);
  g_array_set_size (shapes->settled, 0);
  g_hash_table_remove (shapes->blamed, GUINT_TO_POINTER (node->id));
  graft_node_collect_reads (node, read);
  for (guint i = 0; i < read->len; i++)
    load_constant (&self, read->pdata[i]);
  return visit_node (&self, node, error);
}
