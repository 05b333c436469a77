#include "check/frozen/pinned-batch.h"

#include "check/causes.h"
#include "infer/probe.h"

#define MAX_SPILL_STEPS 16

/* No size that depends on data counts as pinned, so this hides the batch alone from a rule. */
static GraftDim
disguise_batch (GraftDim symbol, gpointer batch)
{
  return g_str_equal (graft_dim_get_symbol (symbol), batch) ? graft_dim_data_symbol (batch) : symbol;
}

static const char *
get_batch_symbol (const GraftShapes *shapes, const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  const GraftInfo *first = graft_shapes_get (shapes, inputs->len > 0 ? inputs->pdata[0] : NULL);

  return first->rank > 0 ? graft_dim_get_symbol (first->dims[0]) : NULL;
}

/* Whether @node is a Reshape to a constant `[N, ..., -1, ...]` that moves the batch off the first axis. */
static gboolean
spills_batch (const GraftShapes *shapes, const GraftNode *node, const char *batch)
{
  const GraftInfo *data, *target;

  if (batch == NULL || !graft_node_is (node, "Reshape"))
    return FALSE;
  data = graft_shapes_get (shapes, graft_node_get_input (node, 0));
  target = graft_shapes_get (shapes, graft_node_get_input (node, 1));
  return data->rank > 0 && graft_dim_has_symbol (data->dims[0], batch)
         && graft_info_get_element (target, 0).value > 0;
}

static gboolean
carries_batch (const GPtrArray *infos, const char *batch)
{
  for (guint i = 0; i < infos->len; i++)
    for (int axis = 0; infos->pdata[i] != NULL && axis < ((GraftInfo *) infos->pdata[i])->rank; axis++)
      if (graft_dim_has_symbol (((GraftInfo *) infos->pdata[i])->dims[axis], batch))
        return TRUE;
  return FALSE;
}

gboolean
graft_node_pins_batch (const GraftShapes *shapes, const GraftNode *node)
{
  const char *batch = get_batch_symbol (shapes, node->graph->model);
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, node);
  g_autoptr (GPtrArray) outputs = NULL;
  g_autoptr (GError) before = NULL;
  g_autoptr (GError) after = NULL;

  if (batch == NULL)
    return FALSE;
  outputs = graft_infer_probe (shapes, node, inputs, &before);
  /* In a body the shapes are those of all iterations, among which the conflict may be lost. */
  if (outputs != NULL)
    return node->graph != node->graph->model->graph ? carries_batch (inputs, batch)
                                                    : spills_batch (shapes, node, batch);
  for (guint i = 0; i < inputs->len; i++)
    {
      g_autoptr (GraftInfo) known = inputs->pdata[i];

      inputs->pdata[i] =
          known != NULL ? graft_info_substitute (known, disguise_batch, (gpointer) batch) : NULL;
    }
  outputs = graft_infer_probe (shapes, node, inputs, &after);
  return after == NULL || !g_str_equal (before->message, after->message);
}

GraftNode *
graft_node_find_batch_spill (const GraftShapes *shapes, const GraftNode *node)
{
  const GraftModel *model = node->graph->model;
  const char *batch = get_batch_symbol (shapes, model);
  g_autoptr (GArray) causes =
      batch != NULL ? graft_causes_of_fault (shapes, node, GRAFT_ERROR_FROZEN_DIM) : NULL;

  for (guint i = 0; causes != NULL && i < causes->len; i++)
    {
      GraftTraceStep step = g_array_index (causes, GraftTraceStep, i);

      for (int count = 0; count < MAX_SPILL_STEPS && graft_dim_has_symbol (step.size, batch); count++)
        {
          GraftNode *producer = graft_model_get_value (model, step.value)->producer;

          if (step.axis > 0 && spills_batch (shapes, producer, batch)
              && graft_dim_is (graft_info_get_element (
                                   graft_shapes_get (shapes, graft_node_get_input (producer, 1)), step.axis),
                               -1))
            return producer;
          if (!graft_causes_step_back (model, shapes, &step))
            break;
        }
    }
  return NULL;
}
