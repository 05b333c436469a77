#include "ops/op.h"

const GraftOp *
graft_op_for_node (const GraftNode *node)
{
  if (graft_model_find_function (node->graph->model, node) != NULL)
    return NULL;
  return graft_op_find (graft_node_get_domain (node), node->op_type);
}

const GraftInputTrait *
graft_op_get_input_trait (const GraftOp *op, guint index)
{
  static const GraftInputTrait plain = { GRAFT_INPUT_PLAIN };

  if (op == NULL || (index >= op->n_inputs && op->n_repeated == 0))
    return &plain;
  if (index >= op->n_inputs)
    index = op->n_inputs - op->n_repeated + (index - op->n_inputs) % op->n_repeated;
  return &op->inputs[index];
}

int
graft_op_find_input (const GraftOp *op, GraftInputRole role)
{
  for (guint i = 0; op != NULL && i < op->n_inputs; i++)
    if (op->inputs[i].role == role)
      return (int) i;
  return -1;
}

gboolean
graft_op_has_flag (const GraftOp *op, GraftOpFlags flag)
{
  return op != NULL && (op->flags & flag) != 0;
}

gboolean
graft_op_is_elementwise (const GraftOp *op)
{
  return op != NULL && (op->axes == GRAFT_AXES_POINTWISE || op->axes == GRAFT_AXES_BROADCAST)
         && !graft_op_has_flag (op, GRAFT_OP_RANDOM);
}

gboolean
graft_op_moves_data (const GraftOp *op)
{
  return graft_op_find_input (op, GRAFT_INPUT_MOVED) >= 0;
}

gboolean
graft_op_can_run (const GraftOp *op)
{
  return op != NULL && !graft_op_has_flag (op, GRAFT_OP_SHAPES_ONLY);
}
