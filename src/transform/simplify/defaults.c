#include "transform/simplify/defaults.h"

#include "edit/build.h"
#include "infer/probe.h"

/* Whether the sizes or the elements that @use's node gives were inferred from that input's numbers. */
static gboolean
informs_inference (const GraftShapes *shapes, GraftUse use)
{
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, use.node);
  g_autoptr (GraftInfo) known = inputs->pdata[use.index];
  g_autoptr (GPtrArray) outputs = NULL;

  inputs->pdata[use.index] = graft_info_dup_type (known);
  if (known->tensor == NULL)
    return FALSE;
  outputs = graft_infer_probe (shapes, use.node, inputs, NULL);
  for (guint i = 0; outputs != NULL && i < use.node->n_outputs; i++)
    {
      const GraftInfo *output = graft_shapes_get (shapes, use.node->outputs[i]);

      if (use.node->outputs[i] != NULL
          && (output->tensor != NULL || output->elements != NULL
              || !graft_info_same_type (output, outputs->pdata[i])))
        return TRUE;
    }
  return outputs == NULL;
}

/* @was: @value in the model before, of which @shapes are */
static gboolean
was_relied_on (const GraftValue *was, const GraftValue *value, const GraftShapes *shapes)
{
  for (guint i = 0; i < was->n_uses; i++)
    {
      const GraftNode *reader = graft_model_get_node (value->graph->model, was->uses[i].node->id);

      if (reader == NULL || graft_node_get_input (reader, was->uses[i].index) != value
          || informs_inference (shapes, was->uses[i]))
        return TRUE;
    }
  return value->n_uses != was->n_uses;
}

gboolean
graft_simplify_fix_defaults (const GraftModel *before, GraftModel *model, guint *n_fixed, const GraftJob *job,
                             GError **error)
{
  g_autoptr (GraftShapes) shapes = NULL;

  *n_fixed = 0;
  if (model->ir_version < GRAFT_IR_FREE_INITIALIZERS)
    return TRUE;

  for (guint i = 0; i < graft_graph_count (before->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftValue *was = graft_graph_get_entry (before->graph, GRAFT_ROLE_INPUT, i)->value;
      GraftValue *value = graft_model_get_value (model, was->id);

      if (value == NULL || graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) == NULL)
        continue;
      if (shapes == NULL && (shapes = graft_infer (before, NULL, job, error)) == NULL)
        return FALSE;
      if (was_relied_on (was, value, shapes))
        graft_build_remove_entries (value, GRAFT_ROLE_INPUT);
    }
  *n_fixed = graft_graph_count (before->graph, GRAFT_ROLE_INPUT)
             - graft_graph_count (model->graph, GRAFT_ROLE_INPUT);
  return TRUE;
}
