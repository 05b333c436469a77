#include "ops/movement/body.h"

/* Inference follows a loop of up to this many trips one by one, so that its contents stay known. */
#define MAX_UNROLLED_TRIPS 64

/* The body's inputs are the iteration, the condition and the carried values. Its outputs are the
 * condition, the carried values and the values to stack. */
typedef struct
{
  GraftOpContext *ctx;
  const GraftGraph *body;
  guint n_carried, n_stacked;
  GraftDim max_trips, condition;
  GPtrArray *inputs;
  GPtrArray *stacks;
} Loop;

static void
loop_clear (Loop *self)
{
  g_clear_pointer (&self->inputs, g_ptr_array_unref);
  g_clear_pointer (&self->stacks, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loop, loop_clear)

/* Some exporters declare the iteration and the condition as lists of one. */
static void
set_control (Loop *self, guint index, GraftDType dtype, GraftDim value)
{
  int rank = graft_graph_get_entry (self->body, GRAFT_ROLE_INPUT, index)->type->rank == 1;

  graft_body_replace (self->inputs, index, graft_info_new_for_elements (dtype, rank, &(gint64){ 1 }, &value));
}

static gboolean
loop_init (Loop *self, GraftOpContext *ctx)
{
  const GraftInfo *trips = graft_op_input (ctx, 0), *condition = graft_op_input (ctx, 1);

  loop_clear (self);
  self->ctx = ctx;
  self->n_carried = MAX (ctx->n_inputs, 2) - 2;
  if (ctx->n_outputs < self->n_carried)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("The loop carries %u values, but has only %u outputs"),
                          self->n_carried, ctx->n_outputs);
  self->n_stacked = ctx->n_outputs - self->n_carried;
  self->body = graft_body_get (ctx, "body", 2 + self->n_carried, 1 + ctx->n_outputs);
  if (self->body == NULL || !graft_move_require_scalar (ctx, 0) || !graft_move_require_scalar (ctx, 1))
    return FALSE;
  self->max_trips = trips != NULL ? graft_info_get_element (trips, 0) : graft_dim_int (G_MAXINT64);
  self->condition = condition != NULL ? graft_info_get_element (condition, 0) : graft_dim_int (1);
  self->stacks = graft_body_new_lists (self->n_stacked);
  self->inputs = graft_info_array_new ();
  g_ptr_array_set_size (self->inputs, 2);
  set_control (self, 0, GRAFT_DTYPE_INT64, graft_dim_unknown ());
  set_control (self, 1, GRAFT_DTYPE_BOOL, graft_dim_int (1));
  for (guint i = 2; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] == NULL)
      return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Input %u is omitted, but the loop carries it"), i);
    else
      g_ptr_array_add (self->inputs, graft_info_ref (ctx->inputs[i]));
  return TRUE;
}

/* Stops early, with the condition unknown, if inference cannot tell whether to go on. */
static gboolean
iterate (Loop *self)
{
  for (gint64 trip = 0; trip < self->max_trips.value && graft_dim_is (self->condition, 1); trip++)
    {
      g_autoptr (GPtrArray) results = NULL;

      set_control (self, 0, GRAFT_DTYPE_INT64, graft_dim_int (trip));
      results = graft_body_run (self->ctx, self->body, self->inputs);
      if (results == NULL)
        return FALSE;
      self->condition = graft_info_get_element (results->pdata[0], 0);
      for (guint i = 0; i < self->n_carried; i++)
        graft_body_replace (self->inputs, 2 + i, graft_info_ref (results->pdata[1 + i]));
      graft_body_collect (self->stacks, results, 1 + self->n_carried);
    }
  return TRUE;
}

static gboolean
output_carried (Loop *self)
{
  for (guint i = 0; i < self->n_carried; i++)
    if (!graft_body_set_output (self->ctx, i, self->inputs->pdata[2 + i]))
      return FALSE;
  return TRUE;
}

static gboolean
describe_unrolled (Loop *self)
{
  for (guint i = 0; i < self->n_stacked; i++)
    {
      GPtrArray *items = self->stacks->pdata[i];
      g_autoptr (GraftInfo) all =
          graft_info_new_container (GRAFT_KIND_SEQUENCE, NULL, g_ptr_array_ref (items));
      g_autoptr (GraftInfo) type = graft_info_dup_type (all);

      if (!graft_body_describe_stack (self->ctx, self->n_carried + i, type->item, graft_dim_int (items->len),
                                      0))
        return FALSE;
    }
  return output_carried (self);
}

static gboolean
describe_any_trips (Loop *self)
{
  g_autoptr (GPtrArray) results =
      graft_body_settle (self->ctx, self->body, self->inputs, 2, 1, self->n_carried);
  GraftDim trips = graft_dim_unknown ();

  if (results == NULL)
    return FALSE;
  if (graft_dim_is (self->condition, 0))
    trips = graft_dim_int (0);
  else if (graft_dim_is (self->condition, 1)
           && graft_dim_is (graft_info_get_element (results->pdata[0], 0), 1)
           && graft_op_input (self->ctx, 0) != NULL)
    trips = graft_move_is_nonnegative (self->ctx, self->max_trips)
                ? self->max_trips
                : graft_dim_max (self->max_trips, graft_dim_int (0));
  graft_move_name_open_dims (self->ctx, self->n_stacked > 0, &trips);
  for (guint i = self->n_carried; i < self->ctx->n_outputs; i++)
    if (!graft_body_describe_stack (self->ctx, i, results->pdata[1 + i], trips, 0))
      return FALSE;
  return output_carried (self);
}

static gboolean
loop_rule (GraftOpContext *ctx)
{
  g_auto (Loop) self = { 0 };

  if (!loop_init (&self, ctx))
    return FALSE;
  if (graft_dim_is (self.condition, 1) && self.max_trips.value > 0
      && self.max_trips.value <= MAX_UNROLLED_TRIPS)
    {
      if (!iterate (&self))
        return FALSE;
      if (graft_dim_is_int (self.condition))
        return describe_unrolled (&self);
      loop_init (&self, ctx);
    }
  return describe_any_trips (&self);
}

static gboolean
loop_kernel (GraftOpContext *ctx)
{
  g_auto (Loop) self = { 0 };

  if (!loop_init (&self, ctx) || !iterate (&self))
    return FALSE;
  if (!graft_dim_is_int (self.condition))
    return graft_op_fail (ctx, GRAFT_ERROR_TYPE, _ ("The body's first output must be one boolean"));
  for (guint i = self.n_carried; i < ctx->n_outputs; i++)
    if (graft_op_wants_output (ctx, i)
        && !graft_op_set_tensor (
            ctx, i,
            graft_body_stack (ctx, self.stacks->pdata[i - self.n_carried],
                              graft_graph_get_entry (self.body, GRAFT_ROLE_OUTPUT, 1 + i)->type, 0)))
      return FALSE;
  return output_carried (&self);
}

static const GraftOp ops[] = {
  { "Loop", loop_rule, loop_kernel, .flags = GRAFT_OP_KERNEL_ONLY },
};

GRAFT_DEFINE_OP_FAMILY (graft_loop_ops, "", ops);
