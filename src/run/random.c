#include "run/random.h"

#include "ops/op.h"
#include "tensor/convert.h"

static gboolean
may_be_training (const GraftNode *dropout)
{
  const GraftValue *mode = graft_node_get_input (dropout, 2);
  g_autoptr (GraftWeight) weight = mode != NULL ? graft_value_dup_constant (mode) : NULL;
  g_autoptr (GraftTensor) flag = weight != NULL ? graft_weight_load (weight, NULL) : NULL;

  return mode != NULL && (flag == NULL || flag->count != 1 || graft_tensor_get_int (flag, 0) != 0);
}

gboolean
graft_node_is_random (const GraftNode *node)
{
  const GraftOp *op;

  if (graft_node_is (node, "Dropout"))
    return may_be_training (node);
  op = graft_op_find (graft_node_get_domain (node), node->op_type);
  return op != NULL && (op->flags & GRAFT_OP_RANDOM);
}

const GraftNode *
graft_model_find_inner_random (const GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (node->graph != model->graph && graft_node_is_random (node))
        return node;
  return NULL;
}

void
graft_model_collect_draws (const GraftModel *model, GPtrArray *values)
{
  GRAFT_FOR_EACH_NODE (node, model->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && graft_node_is_random (node))
        g_ptr_array_add (values, node->outputs[i]);
}
