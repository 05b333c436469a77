#include "ops/movement/body.h"

/* Each pass forgets something, so real loops settle in two or three. */
#define MAX_PASSES 8

const GraftGraph *
graft_body_get (GraftOpContext *ctx, const char *name, guint n_inputs, guint n_outputs)
{
  const GraftGraph *body = graft_op_attr (ctx, name)->graphs[0];
  guint inputs = graft_graph_count (body, GRAFT_ROLE_INPUT),
        outputs = graft_graph_count (body, GRAFT_ROLE_OUTPUT);

  if (inputs == n_inputs && outputs == n_outputs)
    return body;
  graft_op_fail (ctx, GRAFT_ERROR_ARITY,
                 _ ("The graph “%s” has %u inputs and %u outputs, but the node needs %u and %u"), name,
                 inputs, outputs, n_inputs, n_outputs);
  return NULL;
}

GPtrArray *
graft_body_run (GraftOpContext *ctx, const GraftGraph *body, const GPtrArray *inputs)
{
  g_autoptr (GPtrArray) outputs = graft_info_array_new ();

  for (guint i = 0; inputs != NULL && i < inputs->len; i++)
    if (inputs->pdata[i] == NULL)
      {
        graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("An input that the inner graph needs is omitted"));
        return NULL;
      }
  g_ptr_array_set_size (outputs, (int) graft_graph_count (body, GRAFT_ROLE_OUTPUT));
  if (!graft_op_keep_going (ctx)
      || !ctx->driver->run_body (ctx, body, inputs != NULL ? (GraftInfo *const *) inputs->pdata : NULL,
                                 (GraftInfo **) outputs->pdata))
    return NULL;
  return g_steal_pointer (&outputs);
}

void
graft_body_replace (GPtrArray *infos, guint index, GraftInfo *info)
{
  graft_info_unref (infos->pdata[index]);
  infos->pdata[index] = info;
}

static gboolean
has_contents (const GraftInfo *info)
{
  return info->tensor != NULL || info->elements != NULL || info->items != NULL;
}

/* Returns: whether @inputs[@index] had to be widened to cover @next */
static gboolean
widen (GPtrArray *inputs, guint index, const GraftInfo *next, gboolean give_up)
{
  const GraftInfo *state = inputs->pdata[index];
  g_autoptr (GraftInfo) joined =
      give_up ? graft_info_ref (graft_info_unknown ()) : graft_info_join (state, next);

  if (joined == state || (!has_contents (state) && graft_info_same_type (joined, state)))
    return FALSE;
  graft_body_replace (inputs, index, graft_info_dup_type (joined));
  return TRUE;
}

GPtrArray *
graft_body_settle (GraftOpContext *ctx, const GraftGraph *body, GPtrArray *inputs, guint first_input,
                   guint first_output, guint count)
{
  for (int pass = 0;; pass++)
    {
      g_autoptr (GPtrArray) outputs = graft_body_run (ctx, body, inputs);
      gboolean changed = FALSE;

      for (guint i = 0; outputs != NULL && i < count; i++)
        changed |= widen (inputs, first_input + i, outputs->pdata[first_output + i], pass >= MAX_PASSES);
      /* A size named in the body stands for one iteration only, which a second pass brings out. */
      if (outputs == NULL || (!changed && pass > 0))
        return g_steal_pointer (&outputs);
    }
}

gboolean
graft_body_set_output (GraftOpContext *ctx, guint index, const GraftInfo *info)
{
  GraftDim dims[GRAFT_MAX_RANK];

  if (info->rank <= 0 || has_contents (info))
    return graft_op_set_info (ctx, index, graft_info_ref (info));
  memcpy (dims, info->dims, (gsize) info->rank * sizeof *dims);
  graft_move_name_open_dims (ctx, info->rank, dims);
  return graft_op_set_shape (ctx, index, info->dtype, info->rank, dims);
}

gboolean
graft_body_describe_stack (GraftOpContext *ctx, guint index, const GraftInfo *item, GraftDim count,
                           gint64 axis)
{
  GraftDim dims[GRAFT_MAX_RANK + 1];
  int resolved;

  if (item->rank < 0)
    return graft_op_set_shape (ctx, index, item->dtype, -1, NULL);
  if (!graft_op_resolve_axis (ctx, axis, item->rank + 1, &resolved))
    return FALSE;
  for (int i = 0; i < item->rank; i++)
    dims[i + (i >= resolved)] = item->dims[i];
  dims[resolved] = count;
  return graft_op_set_shape (ctx, index, item->dtype, item->rank + 1, dims);
}

/* @output: (nullable) */
static GraftTensor *
stack_nothing (GraftOpContext *ctx, const GraftEntry *output, gint64 axis)
{
  const GraftInfo *item = output != NULL ? output->type : graft_info_unknown ();
  gint64 shape[GRAFT_MAX_RANK + 1] = { 0 };
  int resolved = 0;

  if (output != NULL && (item->dtype == GRAFT_DTYPE_UNKNOWN || item->rank < 0))
    {
      const GraftInfo *inferred = ctx->driver->infer_value (ctx, output->value);

      item = inferred->dtype != GRAFT_DTYPE_UNKNOWN ? inferred : item;
    }
  if (item->rank >= 0 && !graft_op_resolve_axis (ctx, axis, item->rank + 1, &resolved))
    return NULL;
  for (int i = 0; i < item->rank; i++)
    shape[i + (i >= resolved)] = MAX (item->dims[i].value, 0);
  return graft_tensor_new (item->dtype, MAX (item->rank, 0) + 1, shape, &ctx->error);
}

GraftTensor *
graft_body_stack (GraftOpContext *ctx, const GPtrArray *items, const GraftEntry *output, gint64 axis)
{
  return items->len > 0 ? graft_move_concat (ctx, items, axis, TRUE) : stack_nothing (ctx, output, axis);
}

GPtrArray *
graft_body_new_lists (guint count)
{
  GPtrArray *lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (lists, graft_info_array_new ());
  return lists;
}

void
graft_body_collect (GPtrArray *lists, const GPtrArray *results, guint first)
{
  for (guint i = 0; i < lists->len; i++)
    g_ptr_array_add (lists->pdata[i], graft_info_ref (results->pdata[first + i]));
}
