#include "transform/dequantize/dequantize.h"

#include "transform/dequantize/parts.h"

typedef struct
{
  GraftRewrite *rewrite;
  GraftBuilder *builder;
  guint n_changed;
} Work;

static gboolean
finish_step (Work *work, const GraftNode *node, GError **error)
{
  g_autoptr (GError) reason = NULL;

  if (graft_builder_done (work->builder, &reason))
    return graft_job_check (work->rewrite->job, error);
  return graft_rewrite_refuse (work->rewrite, node, error, "%s", reason->message);
}

static void
note_change (Work *work, const GraftNode *node, const char *reason)
{
  /* What only an earlier step added is no news. */
  if (graft_model_get_node (work->rewrite->before, node->id) != NULL)
    graft_report_add_change (work->rewrite->report, node, "%s", reason);
  work->n_changed++;
}

/* @float_node: (out) (optional) */
static gboolean
spell_out (Work *work, GraftNode *layer, GraftNode **float_node, GError **error)
{
  GraftNode *made;

  note_change (work, layer, _ ("Computes in floats"));
  made = graft_spell_out_layer (work->builder, layer);
  if (float_node != NULL)
    *float_node = made;
  return finish_step (work, layer, error);
}

/* The layers that read a quantiser can only take floats once they compute in floats. */
static gboolean
remove_quantizer (Work *work, GraftNode *quantizer, GError **error)
{
  g_autoptr (GPtrArray) layers = g_ptr_array_new ();
  const GraftNode *obstacle;

  graft_value_collect_integer_layers (graft_node_get_output (quantizer, 0), layers);
  for (guint i = 0; i < layers->len; i++)
    if (((GraftNode *) layers->pdata[i])->graph != NULL && !spell_out (work, layers->pdata[i], NULL, error))
      return FALSE;
  if (quantizer->graph == NULL || !graft_node_quantizes (quantizer))
    return TRUE;

  obstacle = graft_bypass_quantizer (work->builder, quantizer);
  if (obstacle == NULL)
    note_change (work, quantizer, _ ("No longer rounds"));
  else if (obstacle == quantizer)
    graft_report_add_note (work->rewrite->report, _ ("“%s” stays, because its integers are an output."),
                           graft_node_get_label (quantizer));
  else
    graft_report_add_note (work->rewrite->report, _ ("“%s” stays, because “%s” needs its integers."),
                           graft_node_get_label (quantizer), graft_node_get_label (obstacle));
  return finish_step (work, quantizer, error);
}

static gboolean
remove_dequantizer (Work *work, GraftNode *node, GError **error)
{
  const GraftValue *codes = graft_node_get_input (node, 0);

  if (codes != NULL && graft_node_quantizes (codes->producer))
    return remove_quantizer (work, codes->producer, error);
  if (graft_fold_dequantizer (work->builder, node))
    note_change (work, node, _ ("Its weight is stored as floats"));
  return finish_step (work, node, error);
}

/* Frees a float layer of the quantisers on both of its sides. */
static gboolean
free_layer (Work *work, GraftNode *layer, GError **error)
{
  g_autoptr (GPtrArray) quantizers = g_ptr_array_new ();

  for (guint i = 0; i < layer->n_inputs; i++)
    if (layer->inputs[i] != NULL && graft_node_dequantizes (layer->inputs[i]->producer))
      {
        const GraftValue *was = layer->inputs[i];

        graft_bypass_for_reader (work->builder, layer, i);
        work->n_changed += layer->inputs[i] != was || graft_value_is_stored (was);
      }
  for (guint i = 0; i < layer->n_outputs; i++)
    for (guint k = 0; layer->outputs[i] != NULL && k < layer->outputs[i]->n_uses; k++)
      if (layer->outputs[i]->uses[k].index == 0 && graft_node_quantizes (layer->outputs[i]->uses[k].node))
        g_ptr_array_add (quantizers, layer->outputs[i]->uses[k].node);
  if (!finish_step (work, layer, error))
    return FALSE;
  for (guint i = 0; i < quantizers->len; i++)
    if (!remove_quantizer (work, quantizers->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
dequantize_node (Work *work, GraftNode *node, GError **error)
{
  if (graft_node_quantizes (node) || graft_node_is (node, "DynamicQuantizeLinear"))
    return remove_quantizer (work, node, error);
  if (graft_node_dequantizes (node))
    return remove_dequantizer (work, node, error);
  if (graft_node_is_integer_layer (node) && !spell_out (work, node, &node, error))
    return FALSE;
  return node->graph == NULL || free_layer (work, node, error);
}

static gboolean
dequantize_named (Work *work, GError **error)
{
  const GraftRequest *request = work->rewrite->request;
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; i < request->operands->len; i++)
    {
      const GraftNode *node = graft_request_get_node (request, i, error);

      if (node == NULL)
        return FALSE;
      g_ptr_array_add (nodes, graft_model_get_node (work->rewrite->model, node->id));
    }
  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];
      guint n_changed = work->n_changed;

      /* An earlier one may have taken it along. */
      if (node->graph == NULL)
        continue;
      if (!dequantize_node (work, node, error))
        return FALSE;
      if (work->n_changed == n_changed && i == 0)
        return graft_rewrite_refuse (
            work->rewrite, node, error, "%s",
            _ ("It has no rounding that can be taken out. Name a quantiser, or a layer beside one."));
    }
  return TRUE;
}

/* Layers come first, since they bring out quantisers, which have higher ids than any before them. */
static gboolean
dequantize_all (Work *work, GError **error)
{
  const GraftModel *model = work->rewrite->model;

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL && graft_node_is_integer_layer (node) && !spell_out (work, node, NULL, error))
        return FALSE;
    }
  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      GraftNode *node = graft_model_get_node (model, id);
      const GraftValue *codes = graft_node_dequantizes (node) ? graft_node_get_input (node, 0) : NULL;

      if ((graft_node_quantizes (node) || (codes != NULL && graft_value_is_stored (codes)))
          && !dequantize_node (work, node, error))
        return FALSE;
    }
  return work->n_changed > 0
         || graft_rewrite_refuse (work->rewrite, NULL, error, "%s", _ ("The model has no quantised layer."));
}

static gboolean
dequantize (GraftRewrite *rewrite, GError **error)
{
  g_autoptr (GraftBuilder) builder = graft_builder_new (rewrite->model, NULL);
  Work work = { rewrite, builder };
  guint count = rewrite->request->operands->len;

  if (count == 0)
    graft_request_describe (rewrite->request, "%s", _ ("Dequantise the model"));
  else
    graft_request_describe (rewrite->request, ngettext ("Dequantise %u node", "Dequantise %u nodes", count),
                            count);
  graft_report_add_note (rewrite->report, "%s",
                         _ ("The outputs change on purpose: values are no longer rounded or held to a range. "
                            "Weights keep their rounding."));
  return count > 0 ? dequantize_named (&work, error) : dequantize_all (&work, error);
}

const GraftTransform graft_dequantize = { "dequantize", "[NODE...]", dequantize, GRAFT_CLAIM_NONE };
