#include "ops/compose.h"

#include "ops/call.h"

typedef struct
{
  GraftInfo *info;
  int origin; /* the node's input that it comes from, to blame for its faults; or -1 */
} Made;

/* The driver knows only the real node, so all that a called operator says is passed on as that node's. */
typedef struct
{
  GraftOpContext *outer;
  const int *origins;
} Caller;

static GraftOpContext *
outer_of (const GraftOpContext *ctx)
{
  return ((const Caller *) ctx->driver_data)->outer;
}

static int
origin_of_argument (const GraftOpContext *ctx, int index)
{
  return index >= 0 && (guint) index < ctx->n_inputs ? ((const Caller *) ctx->driver_data)->origins[index]
                                                     : -1;
}

static GraftDim
pass_fresh_dim (GraftOpContext *ctx)
{
  return graft_op_fresh_dim (outer_of (ctx));
}

static void
pass_frozen (GraftOpContext *ctx, int index, const char *message)
{
  outer_of (ctx)->driver->note_frozen (outer_of (ctx), MAX (origin_of_argument (ctx, index), 0), message);
}

static gboolean
pass_nonnegative (GraftOpContext *ctx, GraftDim dim)
{
  return outer_of (ctx)->driver->is_nonnegative (outer_of (ctx), dim);
}

static void
pass_equate (GraftOpContext *ctx, GraftDim a, GraftDim b)
{
  outer_of (ctx)->driver->equate (outer_of (ctx), a, b);
}

static GraftOpDriver
pass_driver (const GraftOpDriver *outer)
{
  return (GraftOpDriver){
    .fresh_dim = pass_fresh_dim,
    .note_frozen = outer != NULL && outer->note_frozen != NULL ? pass_frozen : NULL,
    .is_nonnegative = outer != NULL && outer->is_nonnegative != NULL ? pass_nonnegative : NULL,
    .equate = outer != NULL && outer->equate != NULL ? pass_equate : NULL,
  };
}

static int
find_origin (const GraftComposer *c, const GraftInfo *value)
{
  for (guint i = 0; value != NULL && i < c->ctx->n_inputs; i++)
    if (c->ctx->inputs[i] == value)
      return (int) i;
  for (guint i = 0; i < c->made->len; i++)
    if (g_array_index (c->made, Made, i).info == value)
      return g_array_index (c->made, Made, i).origin;
  return -1;
}

/* @info: (transfer full) */
static const GraftInfo *
keep (GraftComposer *c, GraftInfo *info, int origin)
{
  g_array_append_vals (c->made, &(Made){ info, origin }, 1);
  return info;
}

static const GraftInfo *
keep_tensor (GraftComposer *c, GraftTensor *tensor, int origin)
{
  g_autoptr (GraftTensor) owned = tensor;

  return keep (c, graft_info_new_for_tensor (owned), origin);
}

static void
apply (GraftComposer *c, const GraftCall *call, GraftInfo **results)
{
  GraftOpContext *outer = c->ctx;
  const char *domain = call->domain != NULL ? call->domain : "";
  int opset = call->opset > 0 ? call->opset : graft_schema_newest_opset (domain);
  g_autofree int *origins = g_new (int, call->n_inputs);
  g_autofree GraftValue **values = g_new (GraftValue *, call->n_inputs);
  GraftOpDriver driver = pass_driver (outer->driver);
  GraftNode node = *outer->node;
  GraftOpContext ctx = {
    .node = &node,
    .op = call->op != NULL ? call->op : graft_op_find (domain, call->op_type),
    .schema = graft_schema_find (domain, call->op_type, opset),
    .opset = opset,
    .n_inputs = call->n_inputs,
    .n_outputs = 1 + call->n_more_outputs,
    .n_attrs = call->attrs.count,
    .attrs = call->attrs.items,
    .inputs = (GraftInfo *const *) call->inputs,
    .driver = &driver,
    .driver_data = &(Caller){ outer, origins },
    .pool = outer->pool,
    .cancellable = outer->cancellable,
    .allowance = outer->allowance,
    .outputs = results,
    .promised = results + 1 + call->n_more_outputs,
    .borrowed = TRUE,
  };

  node.inputs = values;
  node.n_inputs = call->n_inputs;
  for (guint i = 0; i < call->n_inputs; i++)
    {
      origins[i] = find_origin (c, call->inputs[i]);
      values[i] = graft_node_get_input (outer->node, (guint) origins[i]);
    }
  if (c->computes ? graft_op_run (&ctx) : graft_op_infer (&ctx))
    return;
  outer->error = ctx.error;
  outer->culprit = origin_of_argument (&ctx, ctx.culprit);
}

const GraftInfo *
graft_composer_call (GraftComposer *c, const GraftCall *call)
{
  guint count = 1 + call->n_more_outputs;
  g_autofree GraftInfo **results = g_new0 (GraftInfo *, 2 * (gsize) count);
  int origin = find_origin (c, call->inputs[0]);

  if (c->ctx->error == NULL)
    apply (c, call, results);
  for (guint i = 0; i < 2 * count; i++)
    if (results[i] != NULL)
      keep (c, results[i], origin);
  for (guint i = 1; i < count; i++)
    call->more_outputs[i - 1] = c->ctx->error == NULL ? results[i] : graft_info_unknown ();
  return c->ctx->error == NULL ? results[0] : graft_info_unknown ();
}

const GraftInfo *
graft_composer_input (const GraftComposer *c, guint index)
{
  return graft_op_input (c->ctx, index);
}

const GraftInfo *
graft_composer_keep (GraftComposer *c, const GraftInfo *value)
{
  return keep (c, graft_info_ref (value), -1);
}

const GraftInfo *
graft_composer_float (GraftComposer *c, float value)
{
  return keep_tensor (c, graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &value), -1);
}

const GraftInfo *
graft_composer_ints (GraftComposer *c, int count, const gint64 *values)
{
  return keep_tensor (c, graft_tensor_new_ints (count, values), -1);
}

const GraftInfo *
graft_composer_cast (GraftComposer *c, const GraftInfo *value, GraftDType dtype)
{
  if (value == NULL || value->dtype == dtype)
    return value;
  if (dtype == GRAFT_DTYPE_UNKNOWN)
    return keep (c, graft_info_new (dtype, value->rank, value->dims), find_origin (c, value));
  return graft_compose_with (c, "Cast", GRAFT_ATTRS (GRAFT_INT_ATTR ("to", dtype)), value);
}

const GraftInfo *
graft_composer_view (GraftComposer *c, const GraftInfo *value, int rank, const GraftDim *dims)
{
  const GraftInfo *view;
  GraftTruth fits;
  gint64 shape[GRAFT_MAX_RANK];

  if (c->ctx->error != NULL)
    return graft_info_unknown ();
  view = keep (c, graft_info_new (value->dtype, rank, dims), find_origin (c, value));
  fits = graft_dim_equal (graft_info_count (view), graft_info_count (value));
  if (fits == GRAFT_NO || (c->computes && fits != GRAFT_YES))
    {
      g_autofree char *has = graft_info_shape_to_string (value);
      g_autofree char *needs = graft_info_shape_to_string (view);
      int origin = find_origin (c, value);

      graft_op_fail_input (c->ctx, origin, GRAFT_ERROR_SHAPE,
                           _ ("Input %s has the shape %s, but needs as many elements as %s"),
                           graft_op_input_name (c->ctx, (guint) origin), has, needs);
      return graft_info_unknown ();
    }
  if (value->tensor == NULL || fits != GRAFT_YES || !graft_info_get_fixed_shape (view, shape))
    return view;
  return keep_tensor (c, graft_tensor_new_view (value->tensor, 0, rank, shape), find_origin (c, value));
}

const GraftInfo *
graft_composer_move_axis (GraftComposer *c, const GraftInfo *value, int from, int to)
{
  gint64 order[GRAFT_MAX_RANK];
  GraftAttr perm = { "perm", GRAFT_ATTR_INTS, MAX (value->rank, 0), .ints = order };

  if (value->rank < 0 || !graft_op_resolve_axis (c->ctx, from, value->rank, &from)
      || !graft_op_resolve_axis (c->ctx, to, value->rank, &to))
    return value;
  for (int axis = 0, next = 0; axis < value->rank; axis++)
    {
      next += axis != to && next == from;
      order[axis] = axis == to ? from : next++;
    }
  return graft_compose_with (c, "Transpose", ((GraftAttrs){ &perm, 1 }), value);
}

const GraftInfo *
graft_composer_add (GraftComposer *c, const GraftInfo *a, const GraftInfo *b)
{
  return b != NULL ? graft_compose (c, "Add", a, b) : a;
}

void
graft_composer_set_output (GraftComposer *c, guint index, const GraftInfo *value)
{
  graft_op_set_info (c->ctx, index, c->computes ? graft_info_ref (value) : graft_info_dup_type (value));
}

static gboolean
compose (GraftOpContext *ctx, gboolean computes)
{
  const GraftComposition *composition = ctx->op->data;
  g_autoptr (GArray) made = g_array_new (FALSE, FALSE, sizeof (Made));
  GraftComposer c = { ctx, composition->data, computes, made };

  graft_composer_set_output (&c, 0, composition->compose (&c));
  for (guint i = 0; i < made->len; i++)
    graft_info_unref (g_array_index (made, Made, i).info);
  return ctx->error == NULL;
}

gboolean
graft_composed_rule (GraftOpContext *ctx)
{
  return compose (ctx, FALSE);
}

gboolean
graft_composed_kernel (GraftOpContext *ctx)
{
  return compose (ctx, TRUE);
}
