#include "ops/call.h"

#include "ops/text-budget.h"
#include "tensor/convert.h"

static const GraftAttr *
find_bound (const GArray *bound, const char *name)
{
  for (guint i = 0; bound != NULL && i < bound->len; i++)
    if (g_str_equal (g_array_index (bound, GraftAttr, i).name, name))
      return &g_array_index (bound, GraftAttr, i);
  return NULL;
}

/* A reference to an attribute that the caller did not give counts as an absent attribute. */
static GArray *
resolve_attrs (const GraftNode *node, const GArray *bound)
{
  GArray *attrs = g_array_sized_new (FALSE, FALSE, sizeof (GraftAttr), node->n_attrs);

  for (guint i = 0; i < node->n_attrs; i++)
    {
      const GraftAttr *attr = &node->attrs[i];
      const GraftAttr *source = attr->reference != NULL ? find_bound (bound, attr->reference) : attr;

      if (source != NULL)
        {
          g_array_append_vals (attrs, source, 1);
          g_array_index (attrs, GraftAttr, attrs->len - 1).name = attr->name;
        }
    }
  return attrs;
}

GArray *
graft_op_bind_attrs (const GraftNode *call, const GraftFunction *function, const GArray *outer)
{
  GArray *attrs = resolve_attrs (call, outer);

  for (guint i = 0; i < function->n_attrs; i++)
    if (function->attrs[i].type != GRAFT_ATTR_UNDEFINED
        && find_bound (attrs, function->attrs[i].name) == NULL)
      g_array_append_val (attrs, function->attrs[i]);
  return attrs;
}

static gboolean
has_references (const GraftNode *node)
{
  for (guint i = 0; i < node->n_attrs; i++)
    if (node->attrs[i].reference != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
fail_for_lack_of_schema (GraftOpContext *ctx, const char *domain)
{
  const char *op_type = ctx->node->op_type;
  const char *shown_domain = graft_domain_get_shown (domain);
  int first = graft_schema_first_opset (domain, op_type);

  if (ctx->opset == 0 && (first > 0 || graft_schema_newest_opset (domain) == 0))
    return graft_op_fail (ctx, GRAFT_ERROR_NO_OPSET,
                          _ ("%s belongs to the domain %s, which the model does not import"), op_type,
                          shown_domain);
  if (first == 0)
    return graft_op_fail (ctx, GRAFT_ERROR_UNKNOWN_OP, _ ("%s is not a known operator of the domain %s"),
                          op_type, shown_domain);
  return graft_op_fail (ctx, GRAFT_ERROR_NOT_IN_OPSET,
                        _ ("%s exists only from opset %d, but the model imports opset %d"), op_type, first,
                        ctx->opset);
}

/* A node that breaks the rules of the last form that Graft knows may keep those of a later one. */
static void
excuse_later_form (GraftOpContext *ctx)
{
  int newest = graft_schema_newest_opset (ctx->schema->domain), code = ctx->error->code;

  if (ctx->opset <= newest || ctx->error->domain != GRAFT_ERROR
      || (code != GRAFT_ERROR_ARITY && code != GRAFT_ERROR_ATTRIBUTE && code != GRAFT_ERROR_TYPE
          && code != GRAFT_ERROR_SHAPE))
    return;
  g_clear_error (&ctx->error);
  graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                 _ ("Graft knows %s up to opset %d, and this node does not fit that form. "
                    "To run it, export the model with an earlier opset."),
                 ctx->node->op_type, newest);
}

gboolean
graft_op_context_init (GraftOpContext *ctx, const GraftNode *node, const GArray *bound)
{
  const char *domain = graft_node_get_domain (node);

  *ctx = (GraftOpContext){
    .node = node,
    .opset = graft_graph_get_opset (node->graph, domain),
    .n_inputs = node->n_inputs,
    .n_outputs = node->n_outputs,
    .n_attrs = node->n_attrs,
    .attrs = node->attrs,
    .outputs = g_new0 (GraftInfo *, 2 * (gsize) node->n_outputs + 1),

    .culprit = -1,
  };
  ctx->promised = ctx->outputs + node->n_outputs;
  if (has_references (node))
    {
      ctx->resolved_attrs = resolve_attrs (node, bound);
      ctx->n_attrs = ctx->resolved_attrs->len;
      ctx->attrs = (const GraftAttr *) ctx->resolved_attrs->data;
    }

  ctx->schema = ctx->opset > 0 ? graft_schema_find (domain, node->op_type, ctx->opset) : NULL;
  if (ctx->schema == NULL)
    return fail_for_lack_of_schema (ctx, domain);
  if (!graft_schema_check_node (ctx->schema, node, ctx->n_attrs, ctx->attrs, &ctx->error))
    {
      excuse_later_form (ctx);
      return FALSE;
    }
  ctx->op = graft_op_find (domain, node->op_type);
  if (ctx->op == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft cannot compute the operator %s"),
                          node->op_type);
  return TRUE;
}

static void
drop_outputs (GraftOpContext *ctx)
{
  for (guint i = 0; i < 2 * ctx->n_outputs; i++)
    g_clear_pointer (&ctx->outputs[i], graft_info_unref);
}

void
graft_op_context_release (GraftOpContext *ctx)
{
  drop_outputs (ctx);
  g_clear_error (&ctx->error);
  ctx->culprit = -1;
  ctx->n_fused = 0;
  ctx->spent = 0;
}

void
graft_op_context_clear (GraftOpContext *ctx)
{
  graft_op_context_release (ctx);
  g_clear_pointer (&ctx->resolved_attrs, g_array_unref);
  g_clear_pointer (&ctx->outputs, g_free);
  ctx->n_outputs = 0;
}

static gboolean
call (GraftOpContext *ctx, GraftOpFunc func)
{
  if (func (ctx) && ctx->error == NULL)
    return TRUE;
  return graft_op_fail (ctx, GRAFT_ERROR_INTERNAL, _ ("%s failed without giving a reason"),
                        ctx->node->op_type);
}

static gboolean
apply_rule (GraftOpContext *ctx, gboolean running)
{
  gboolean holds;

  graft_op_context_release (ctx);
  ctx->running = running;
  holds = (ctx->borrowed
           || graft_schema_check_types (ctx->schema, ctx->node, ctx->inputs, &ctx->culprit, &ctx->error))
          && ((running && (ctx->op->flags & GRAFT_OP_KERNEL_ONLY)) || call (ctx, ctx->op->rule));
  if (!holds)
    {
      excuse_later_form (ctx);
      drop_outputs (ctx);
    }
  for (guint i = 0; i < ctx->n_outputs; i++)
    if (ctx->outputs[i] == NULL)
      ctx->outputs[i] = graft_info_ref (graft_info_unknown ());
  return holds;
}

gboolean
graft_op_infer (GraftOpContext *ctx)
{
  return apply_rule (ctx, FALSE);
}

static gboolean
is_narrow (const GraftInfo *info)
{
  return info != NULL && info->tensor != NULL && graft_dtype_is_narrow_float (info->dtype);
}

static gboolean
call_kernel_widened (GraftOpContext *ctx)
{
  GraftInfo *const *inputs = ctx->inputs;
  g_autoptr (GPtrArray) widened = NULL;
  gboolean any_narrow = FALSE, done;

  for (guint i = 0; i < ctx->n_inputs; i++)
    any_narrow |= is_narrow (inputs[i]);
  if (!any_narrow)
    return call (ctx, ctx->op->kernel);

  widened = graft_info_array_new ();
  for (guint i = 0; i < ctx->n_inputs; i++)
    if (is_narrow (inputs[i]))
      {
        g_autoptr (GraftTensor) wide =
            graft_tensor_convert (inputs[i]->tensor, GRAFT_DTYPE_FLOAT32, &ctx->error);

        if (wide == NULL)
          return FALSE;
        g_ptr_array_add (widened, graft_info_new_for_tensor (wide));
      }
    else
      g_ptr_array_add (widened, inputs[i] != NULL ? graft_info_ref (inputs[i]) : NULL);
  ctx->inputs = (GraftInfo *const *) widened->pdata;
  /* Fusing would skip the rounding between the nodes. */
  ctx->n_followers = 0;
  done = call (ctx, ctx->op->kernel);
  ctx->inputs = inputs;
  return done;
}

static gboolean
narrow_outputs (GraftOpContext *ctx)
{
  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      GraftDType dtype = ctx->promised[i]->dtype;
      const GraftTensor *wide = ctx->outputs[i]->tensor;

      if (wide != NULL && wide->dtype == GRAFT_DTYPE_FLOAT32 && graft_dtype_is_narrow_float (dtype)
          && !graft_op_set_tensor (ctx, i, graft_tensor_convert (wide, dtype, &ctx->error)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
keeps_promise (const GraftInfo *result, const GraftInfo *promise)
{
  if (promise->kind != GRAFT_KIND_TENSOR)
    return TRUE;
  if ((promise->dtype != GRAFT_DTYPE_UNKNOWN && promise->dtype != result->dtype)
      || (promise->rank >= 0 && promise->rank != result->rank))
    return FALSE;
  for (int i = 0; i < promise->rank; i++)
    if (graft_dim_is_int (promise->dims[i]) && !graft_dim_is (result->dims[i], promise->dims[i].value))
      return FALSE;
  return TRUE;
}

/* Holding every kernel to its rule makes each run a test of the shapes that the window shows. */
static gboolean
check_outputs (GraftOpContext *ctx)
{
  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      const GraftInfo *result = ctx->outputs[i];

      if (!graft_op_wants_output (ctx, i))
        continue;
      /* A container made from items with data has data, and may be long. */
      if (result->tensor == NULL && result->items == NULL)
        return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft cannot compute output %u of %s"), i,
                              ctx->node->op_type);
      if (!keeps_promise (result, ctx->promised[i]))
        {
          g_autofree char *got = graft_info_to_string (result);
          g_autofree char *want = graft_info_to_string (ctx->promised[i]);

          return graft_op_fail (ctx, GRAFT_ERROR_INTERNAL,
                                _ ("Output %u came out as %s, but was inferred to be %s"), i, got, want);
        }
    }
  return TRUE;
}

gboolean
graft_op_run (GraftOpContext *ctx)
{
  GraftOpFlags flags = ctx->op->flags;

  if (!apply_rule (ctx, TRUE))
    return FALSE;
  for (guint i = 0; i < ctx->n_outputs; i++)
    ctx->promised[i] = graft_info_ref (ctx->outputs[i]);
  if (flags & GRAFT_OP_RULE_ONLY)
    return check_outputs (ctx);
  if (ctx->op->kernel == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                          _ ("Graft knows the shapes of %s, but cannot compute it. Export the model for the "
                             "CPU to run it here."),
                          ctx->node->op_type);
  if (!graft_op_check_text_fits (ctx)
      || !(flags & GRAFT_OP_WIDEN ? call_kernel_widened (ctx) && narrow_outputs (ctx)
                                  : call (ctx, ctx->op->kernel)))
    return FALSE;
  graft_op_count_text (ctx);
  return check_outputs (ctx);
}
