#include "cost/macs.h"

#include "ops/call.h"
#include "ops/cost.h"

gboolean
graft_node_count_macs (const GraftShapes *shapes, const GraftNode *node, GraftDim *macs)
{
  const GraftOp *op = graft_op_for_node (node);
  g_auto (GraftOpContext) ctx = { 0 };
  g_autofree GraftInfo **inputs = NULL;

  if (op == NULL || op->cost == NULL)
    return FALSE;
  *macs = graft_dim_unknown ();
  if (node->n_outputs == 0 || !graft_op_context_init (&ctx, node, NULL))
    return TRUE;
  ctx.inputs = inputs = g_new0 (GraftInfo *, node->n_inputs);
  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = node->inputs[i] != NULL ? (GraftInfo *) graft_shapes_get (shapes, node->inputs[i]) : NULL;
  for (guint i = 0; i < node->n_outputs; i++)
    graft_op_set_info (&ctx, i, graft_info_ref (graft_shapes_get (shapes, node->outputs[i])));
  *macs = op->cost->count_macs (&ctx);
  return TRUE;
}
