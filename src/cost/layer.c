#include "cost/layer.h"

#include "ops/call.h"
#include "ops/cost.h"

/* Sets @ctx up as inference left it. Returns: (transfer container) (nullable): its inputs */
static GraftInfo **
restore_context (GraftOpContext *ctx, const GraftShapes *shapes, const GraftNode *node)
{
  GraftInfo **inputs;

  if (node->n_outputs == 0 || node->n_inputs == 0 || !graft_op_context_init (ctx, node, NULL))
    return NULL;
  ctx->inputs = inputs = g_new0 (GraftInfo *, node->n_inputs);
  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = node->inputs[i] != NULL ? (GraftInfo *) graft_shapes_get (shapes, node->inputs[i]) : NULL;
  for (guint i = 0; i < node->n_outputs; i++)
    graft_op_set_info (ctx, i, graft_info_ref (graft_shapes_get (shapes, node->outputs[i])));
  return inputs;
}

GraftDim
graft_node_count_macs (const GraftShapes *shapes, const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);
  g_auto (GraftOpContext) ctx = { 0 };
  g_autofree GraftInfo **inputs = NULL;

  if (op != NULL && op->cost == NULL)
    return graft_dim_int (0);
  if (op == NULL || (inputs = restore_context (&ctx, shapes, node)) == NULL)
    return graft_dim_unknown ();
  return op->cost->count_macs (&ctx);
}

GraftDim
graft_node_count_packed (const GraftShapes *shapes, const GraftNode *node, guint index)
{
  const GraftOp *op = graft_op_for_node (node);
  g_auto (GraftOpContext) ctx = { 0 };
  g_autofree GraftInfo **inputs = NULL;

  if (op == NULL || op->count_packed == NULL || (inputs = restore_context (&ctx, shapes, node)) == NULL)
    return graft_dim_unknown ();
  return op->count_packed (&ctx, index);
}
