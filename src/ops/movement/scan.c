/* Scan. In opset 8 it has a list of lengths before its other inputs, and a batch axis before every other. */
#include "ops/movement/body.h"

typedef struct
{
  GraftOpContext *ctx;
  const GraftGraph *body;
  gboolean batched;
  guint n_states, n_inputs; /* the states come first, then what is scanned */
  GraftInfo *const *inputs;
} Scan;

static gboolean
scan_init (Scan *self, GraftOpContext *ctx)
{
  gint64 n_scanned = graft_op_int (ctx, "num_scan_inputs", 0);
  gboolean batched = ctx->opset < 9;

  *self =
      (Scan){ ctx, .batched = batched, .n_inputs = ctx->n_inputs - batched, .inputs = ctx->inputs + batched };
  if (n_scanned < 1 || n_scanned > self->n_inputs || self->n_inputs - n_scanned > ctx->n_outputs)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("“num_scan_inputs” is %lld, which does not fit %u inputs and %u outputs"),
                          (long long) n_scanned, self->n_inputs, ctx->n_outputs);
  self->n_states = self->n_inputs - (guint) n_scanned;
  for (guint i = 0; i < self->n_inputs; i++)
    if (self->inputs[i] == NULL)
      return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Input %u is omitted, but the body reads it"),
                            i + batched);
    else if (!graft_op_require_rank (ctx, i + batched, batched + (i >= self->n_states), GRAFT_MAX_RANK))
      return FALSE;
  self->body = graft_body_get (ctx, "body", self->n_inputs, ctx->n_outputs);
  return self->body != NULL;
}

/* @index counts inputs or outputs, of which the attribute lists those after the states. */
static gint64
get_setting (const Scan *self, const char *name, guint index)
{
  guint count;
  const gint64 *values = graft_op_ints (self->ctx, name, &count);

  return index - self->n_states < count ? values[index - self->n_states] : 0;
}

/* Finds the scanned axis of input @index, and merges its size into @length. */
static gboolean
measure (const Scan *self, guint index, const GraftInfo *input, int *axis, GraftDim *length)
{
  if (!graft_op_resolve_axis (self->ctx, get_setting (self, "scan_input_axes", index), input->rank, axis))
    return FALSE;
  return graft_op_unify_dim (self->ctx, length, input->dims[*axis], (int) index + self->batched)
         || graft_op_fail_input (self->ctx, (int) index + self->batched, GRAFT_ERROR_SHAPE,
                                 _ ("The scanned inputs differ in length"));
}

static GraftInfo *
drop_axis (const GraftInfo *info, int axis)
{
  GraftInfo *result = graft_info_new (info->dtype, MAX (info->rank - 1, -1), NULL);

  for (int i = 0; i < result->rank; i++)
    result->dims[i] = info->dims[i + (i >= axis)];
  return result;
}

static gboolean
scan_rule (GraftOpContext *ctx)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_autoptr (GPtrArray) results = NULL;
  GraftDim length = graft_dim_unknown ();
  Scan self;

  if (!scan_init (&self, ctx))
    return FALSE;
  for (guint i = 0; i < self.n_inputs; i++)
    {
      g_autoptr (GraftInfo) input =
          self.batched ? drop_axis (self.inputs[i], 0) : graft_info_ref (self.inputs[i]);
      int axis = 0;

      if (i >= self.n_states && input->rank >= 0 && !measure (&self, i, input, &axis, &length))
        return FALSE;
      g_ptr_array_add (inputs, i < self.n_states ? graft_info_ref (input) : drop_axis (input, axis));
    }
  results = graft_body_settle (ctx, self.body, inputs, 0, 0, self.n_states);
  for (guint i = 0; results != NULL && i < ctx->n_outputs; i++)
    if (!(i < self.n_states ? graft_body_set_output (ctx, i, inputs->pdata[i])
                            : graft_body_describe_stack (ctx, i, results->pdata[i], length,
                                                         get_setting (&self, "scan_output_axes", i)))
        || (self.batched
            && !graft_body_describe_stack (ctx, i, ctx->outputs[i],
                                           graft_op_input_dim (ctx, self.n_inputs, 0), 0)))
      return FALSE;
  return results != NULL;
}

/* Gives @state the slices of @inputs for one step. */
static gboolean
cut_step (const Scan *self, GraftInfo *const *inputs, gint64 step, gint64 length, GPtrArray *state)
{
  for (guint i = self->n_states; i < self->n_inputs; i++)
    {
      gboolean backwards = get_setting (self, self->batched ? "directions" : "scan_input_directions", i) != 0;
      gint64 axis = get_setting (self, "scan_input_axes", i);

      graft_body_replace (state, i,
                          graft_move_wrap (graft_tensor_cut (
                              inputs[i]->tensor, (int) (axis < 0 ? axis + inputs[i]->rank : axis),
                              backwards ? length - 1 - step : step, -1, NULL, &self->ctx->error)));
      if (state->pdata[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

/* Turns @state into the node's outputs. */
static gboolean
stack_steps (const Scan *self, const GPtrArray *stacks, GPtrArray *state)
{
  g_ptr_array_set_size (state, (int) self->n_states);
  for (guint i = self->n_states; i < self->ctx->n_outputs; i++)
    {
      GPtrArray *items = stacks->pdata[i - self->n_states];

      for (guint k = 0; get_setting (self, "scan_output_directions", i) != 0 && k < items->len / 2; k++)
        {
          gpointer early = items->pdata[k];

          items->pdata[k] = items->pdata[items->len - 1 - k];
          items->pdata[items->len - 1 - k] = early;
        }
      g_ptr_array_add (state, graft_move_wrap (graft_body_stack (
                                  self->ctx, items, graft_graph_get_entry (self->body, GRAFT_ROLE_OUTPUT, i),
                                  get_setting (self, "scan_output_axes", i))));
      if (state->pdata[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

/* Returns: (transfer full) (nullable): the outputs for @inputs, which have no batch axis */
static GPtrArray *
scan_sample (const Scan *self, GraftInfo *const *inputs)
{
  g_autoptr (GPtrArray) state = graft_info_array_new ();
  g_autoptr (GPtrArray) stacks = graft_body_new_lists (self->ctx->n_outputs - self->n_states);
  GraftDim length = graft_dim_unknown ();
  int axis;

  for (guint i = 0; i < self->n_inputs; i++)
    {
      if (i >= self->n_states && !measure (self, i, inputs[i], &axis, &length))
        return NULL;
      g_ptr_array_add (state, graft_info_ref (inputs[i]));
    }
  for (gint64 step = 0; step < length.value; step++)
    {
      g_autoptr (GPtrArray) results = NULL;

      if (!cut_step (self, inputs, step, length.value, state)
          || (results = graft_body_run (self->ctx, self->body, state)) == NULL)
        return NULL;
      for (guint i = 0; i < self->n_states; i++)
        graft_body_replace (state, i, graft_info_ref (results->pdata[i]));
      graft_body_collect (stacks, results, self->n_states);
    }
  return stack_steps (self, stacks, state) ? g_steal_pointer (&state) : NULL;
}

static GPtrArray *
scan_from_batch (const Scan *self, gint64 sample)
{
  const GraftTensor *lengths = graft_op_tensor (self->ctx, 0),
                    *last = self->inputs[self->n_inputs - 1]->tensor;
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();

  if (lengths != NULL
      && (sample >= lengths->count || graft_tensor_get_int (lengths, sample) != last->shape[1]))
    {
      graft_op_fail (self->ctx, GRAFT_ERROR_UNSUPPORTED,
                     _ ("Graft cannot scan samples of different lengths"));
      return NULL;
    }
  for (guint i = 0; i < self->n_inputs; i++)
    {
      if (self->inputs[i]->tensor->shape[0] != last->shape[0])
        {
          graft_op_fail_input (self->ctx, (int) i + 1, GRAFT_ERROR_SHAPE,
                               _ ("The inputs differ in batch size"));
          return NULL;
        }
      g_ptr_array_add (
          inputs, graft_move_wrap (graft_tensor_cut (self->inputs[i]->tensor, 0, sample, -1, NULL, NULL)));
    }
  return scan_sample (self, (GraftInfo *const *) inputs->pdata);
}

static gboolean
scan_batch (const Scan *self)
{
  GraftOpContext *ctx = self->ctx;
  g_autoptr (GPtrArray) samples = graft_body_new_lists (ctx->n_outputs);

  for (gint64 sample = 0; sample < self->inputs[self->n_inputs - 1]->tensor->shape[0]; sample++)
    {
      g_autoptr (GPtrArray) results = scan_from_batch (self, sample);

      if (results == NULL)
        return FALSE;
      graft_body_collect (samples, results, 0);
    }
  for (guint i = 0; i < ctx->n_outputs; i++)
    if (!graft_op_set_tensor (ctx, i, graft_body_stack (ctx, samples->pdata[i], NULL, 0)))
      return FALSE;
  return TRUE;
}

static gboolean
scan_kernel (GraftOpContext *ctx)
{
  g_autoptr (GPtrArray) results = NULL;
  Scan self;

  if (!scan_init (&self, ctx))
    return FALSE;
  if (self.batched)
    return scan_batch (&self);
  results = scan_sample (&self, self.inputs);
  for (guint i = 0; results != NULL && i < ctx->n_outputs; i++)
    graft_op_set_info (ctx, i, graft_info_ref (results->pdata[i]));
  return results != NULL;
}

static const GraftOp ops[] = {
  { "Scan", scan_rule, scan_kernel, .flags = GRAFT_OP_KERNEL_ONLY, .axes = GRAFT_AXES_BODY },
};

GRAFT_DEFINE_OP_FAMILY (graft_scan_ops, "", ops);
