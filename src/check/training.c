/* Layers that were exported in training mode. */
#include "check/checker.h"
#include "tensor/convert.h"

static gboolean
normalises_by_the_batch (const GraftNode *node)
{
  return graft_node_is (node, "BatchNormalization")
         && (graft_graph_get_opset (node->graph, "") >= 14
                 ? graft_node_get_int (node, "training_mode", 0) != 0
                 : graft_node_get_output (node, 1) != NULL);
}

static gboolean
is_nonzero (const GraftChecker *self, const GraftValue *value)
{
  const GraftTensor *data = graft_shapes_get (self->shapes, value)->tensor;

  return data != NULL && data->count == 1 && graft_tensor_get_double (data, 0) != 0;
}

static gboolean
drops_at_random (const GraftChecker *self, const GraftNode *node)
{
  return graft_node_is (node, "Dropout") && is_nonzero (self, graft_node_get_input (node, 2))
         && (node->inputs[1] == NULL || is_nonzero (self, node->inputs[1]));
}

void
graft_check_training (GraftChecker *self)
{
  const char *advice = _ ("Export the model in evaluation mode, unless this is meant.");

  for (guint g = 0; g < self->graphs->len; g++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) self->graphs->pdata[g])
      if (normalises_by_the_batch (node))
        graft_checker_add (self, GRAFT_FINDING_TRAINING_MODE, node, NULL, advice,
                           _ ("“%s” is in training mode: it normalises by the statistics of each batch, and "
                              "not by the stored ones."),
                           graft_node_get_label (node));
      else if (drops_at_random (self, node))
        graft_checker_add (self, GRAFT_FINDING_TRAINING_MODE, node, NULL, advice,
                           _ ("“%s” is in training mode: it drops other elements in each run."),
                           graft_node_get_label (node));
}
