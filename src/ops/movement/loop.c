/* Loop: run trip by trip, and inferred by unrolling it or by letting its shapes settle. */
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

/* Gives member @index of @inputs, which has one element, that value. */
static void
set_element (GPtrArray *inputs, guint index, GraftDim value)
{
  const GraftInfo *type = inputs->pdata[index];
  gint64 shape[GRAFT_MAX_RANK];

  graft_info_get_fixed_shape (type, shape);
  graft_body_replace (inputs, index, graft_info_new_for_elements (type->dtype, type->rank, shape, &value));
}

/* Some exporters declare the iteration and the condition as lists of one. */
static void
add_control (Loop *self, GraftDType dtype)
{
  int rank = graft_graph_get_entry (self->body, GRAFT_ROLE_INPUT, self->inputs->len)->type->rank == 1;

  g_ptr_array_add (self->inputs, graft_info_new_fixed (dtype, rank, &(gint64){ 1 }));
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
  if (self->body == NULL || !graft_op_require_single (ctx, 0) || !graft_op_require_single (ctx, 1))
    return FALSE;
  self->max_trips = trips != NULL ? graft_info_get_element (trips, 0) : graft_dim_int (G_MAXINT64);
  self->condition = condition != NULL ? graft_info_get_element (condition, 0) : graft_dim_int (1);
  self->stacks = graft_body_new_lists (self->n_stacked);
  self->inputs = graft_info_array_new ();
  add_control (self, GRAFT_DTYPE_INT64);
  add_control (self, GRAFT_DTYPE_BOOL);
  set_element (self->inputs, 1, graft_dim_int (1));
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

      set_element (self->inputs, 0, graft_dim_int (trip));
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

/* Whether carried value @index is one integer that starts out known and changes. */
static gboolean
may_count (const Loop *self, guint index)
{
  const GraftInfo *state = self->inputs->pdata[2 + index];

  return graft_dtype_is_integer (state->dtype) && graft_dim_is (graft_info_count (state), 1)
         && graft_dim_is_unknown (graft_info_get_element (state, 0))
         && !graft_dim_is_unknown (graft_info_get_element (self->ctx->inputs[2 + index], 0));
}

/* Infers iteration @trip on the assumption that each of @counters has risen by 1 in every one before.
 * Those that do not rise again are taken off the list. Returns: the condition, if all of them did */
static GraftDim
try_counters (Loop *self, GraftDim trip, gboolean *counters)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_autoptr (GPtrArray) results = NULL;
  gboolean proved = TRUE;

  for (guint i = 0; i < self->inputs->len; i++)
    g_ptr_array_add (inputs, graft_info_ref (self->inputs->pdata[i]));
  set_element (inputs, 0, trip);
  for (guint i = 0; i < self->n_carried; i++)
    if (counters[i])
      set_element (inputs, 2 + i, graft_dim_add (graft_info_get_element (self->ctx->inputs[2 + i], 0), trip));
  results = graft_body_run (self->ctx, self->body, inputs);
  for (guint i = 0; results != NULL && i < self->n_carried; i++)
    if (counters[i]
        && !graft_dim_is (graft_dim_sub (graft_info_get_element (results->pdata[1 + i], 0),
                                         graft_info_get_element (inputs->pdata[2 + i], 0)),
                          1))
      counters[i] = proved = FALSE;
  return results != NULL && proved ? graft_info_get_element (results->pdata[0], 0) : graft_dim_unknown ();
}

/* How often the condition lets the body run, as in TensorFlow's `while i < n`. The inputs have settled. */
static GraftDim
count_allowed_trips (Loop *self)
{
  g_autofree gboolean *counters = g_new (gboolean, self->n_carried + 1);
  GraftDim trip = graft_op_fresh_dim (self->ctx), condition = graft_dim_unknown (), repeats;

  for (guint i = 0; i < self->n_carried; i++)
    counters[i] = may_count (self, i);
  for (int attempt = 0; attempt < 2 && graft_dim_is_unknown (condition); attempt++)
    condition = try_counters (self, trip, counters);
  repeats = graft_dim_count_while_positive (condition, trip);
  return graft_dim_is (repeats, G_MAXINT64) ? repeats : graft_dim_add (repeats, graft_dim_int (1));
}

/* @always: whether the body's condition is true whatever the iteration */
static GraftDim
count_trips (Loop *self, gboolean always)
{
  GraftDim trips = self->max_trips;

  if (!graft_dim_is (self->condition, 1))
    return graft_dim_is (self->condition, 0) ? self->condition : graft_dim_unknown ();
  if (!graft_op_is_nonnegative (self->ctx, trips))
    trips = graft_dim_max (trips, graft_dim_int (0));
  if (!always)
    trips = graft_dim_min (trips, count_allowed_trips (self));
  return graft_dim_is (trips, G_MAXINT64) ? graft_dim_unknown () : trips;
}

/* Returns: %FALSE, and starts afresh, unless it got to the end or to a fault */
static gboolean
try_unrolling (Loop *self, GraftDim trips)
{
  if (!graft_dim_is (self->condition, 1) || trips.value < 1 || trips.value > MAX_UNROLLED_TRIPS)
    return FALSE;
  self->max_trips = trips;
  if (!iterate (self) || graft_dim_is_int (self->condition))
    return TRUE;
  loop_init (self, self->ctx);
  return FALSE;
}

static gboolean
loop_rule (GraftOpContext *ctx)
{
  g_auto (Loop) self = { 0 };
  g_auto (Loop) counted = { 0 };
  g_autoptr (GPtrArray) results = NULL;
  GraftDim trips;

  if (!loop_init (&self, ctx))
    return FALSE;
  if (try_unrolling (&self, self.max_trips))
    return ctx->error == NULL && describe_unrolled (&self);
  results = graft_body_settle (ctx, self.body, self.inputs, 2, 1, self.n_carried);
  if (results == NULL)
    return FALSE;
  trips = count_trips (&self, graft_dim_is (graft_info_get_element (results->pdata[0], 0), 1));
  if (ctx->error != NULL || (loop_init (&counted, ctx) && try_unrolling (&counted, trips)))
    return ctx->error == NULL && describe_unrolled (&counted);

  graft_move_name_open_dims (ctx, self.n_stacked > 0, &trips);
  for (guint i = self.n_carried; i < ctx->n_outputs; i++)
    if (!graft_body_describe_stack (ctx, i, results->pdata[1 + i], trips, 0))
      return FALSE;
  return output_carried (&self);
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
                              graft_graph_get_entry (self.body, GRAFT_ROLE_OUTPUT, 1 + i), 0)))
      return FALSE;
  return output_carried (&self);
}

static const GraftOp ops[] = {
  { "Loop", loop_rule, loop_kernel, .flags = GRAFT_OP_KERNEL_ONLY, .axes = GRAFT_AXES_BODY,
    GRAFT_INPUTS ({ GRAFT_INPUT_COUNT }, { GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_loop_ops, "", ops);
