#include "infer/probe.h"

#include "infer/state.h"

GPtrArray *
graft_infer_list_inputs (const GraftShapes *shapes, const GraftNode *node)
{
  GPtrArray *inputs = graft_info_array_new ();

  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (
        inputs, node->inputs[i] != NULL ? graft_info_ref (graft_shapes_get (shapes, node->inputs[i])) : NULL);
  return inputs;
}

typedef struct
{
  const GraftShapes *shapes;
  GError **frozen;
} Probe;

static gboolean
refuse_body (GraftOpContext *ctx, const GraftGraph *body, GraftInfo *const *inputs, GraftInfo **outputs)
{
  return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Inner graphs are not entered"));
}

static void
note_frozen (GraftOpContext *ctx, int index, const char *message)
{
  GError **frozen = ((Probe *) ctx->driver_data)->frozen;

  if (*frozen == NULL)
    g_set_error_literal (frozen, GRAFT_ERROR, GRAFT_ERROR_FROZEN_DIM, message);
}

static gboolean
is_nonnegative (GraftOpContext *ctx, GraftDim dim)
{
  return graft_infer_is_nonnegative (((Probe *) ctx->driver_data)->shapes, dim);
}

GPtrArray *
graft_infer_apply (const GraftNode *node, const GPtrArray *inputs, const GraftOpDriver *driver,
                   gpointer driver_data, GError **error)
{
  g_auto (GraftOpContext) ctx = { 0 };
  gboolean holds = graft_op_context_init (&ctx, node, NULL);

  ctx.inputs = (GraftInfo *const *) inputs->pdata;
  ctx.driver = driver;
  ctx.driver_data = driver_data;
  if (holds && graft_op_infer (&ctx) && graft_infer_contents (&ctx))
    return graft_infer_dup_outputs (&ctx);
  g_propagate_error (error, g_steal_pointer (&ctx.error));
  return NULL;
}

GPtrArray *
graft_infer_probe (const GraftShapes *shapes, const GraftNode *node, const GPtrArray *inputs, GError **error)
{
  static const GraftOpDriver driver = { refuse_body, NULL, note_frozen, is_nonnegative };
  g_autoptr (GError) frozen = NULL;
  g_autoptr (GPtrArray) outputs =
      graft_infer_apply (node, inputs, &driver, &(Probe){ shapes, &frozen }, error);

  if (outputs == NULL || frozen == NULL)
    return g_steal_pointer (&outputs);
  g_propagate_error (error, g_steal_pointer (&frozen));
  return NULL;
}
