/* Carries results over from the shapes of an earlier version, so that an edit infers only what it touches.
 *
 * A node is settled if its outputs follow from itself and its inputs alone. An info that comes out as before
 * is replaced by the earlier one, so that comparing pointers tells which inputs have changed. */
#include "infer/state.h"

#include <string.h>

char *
graft_infer_dup_versions (const GraftModel *model)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GINT64_FORMAT, model->ir_version);
  for (guint i = 0; i < model->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (model->opsets, GraftOpset, i);

      g_string_append_printf (text, " %s=%" G_GINT64_FORMAT, opset->domain, opset->version);
    }
  return g_string_free (text, FALSE);
}

static gboolean
have_same_elements (const GraftInfo *a, const GraftInfo *b)
{
  if (a->elements == NULL || b->elements == NULL)
    return a->elements == b->elements;
  return a->denominator == b->denominator
         && memcmp (a->elements, b->elements, (gsize) graft_info_count (a).value * sizeof (GraftDim)) == 0;
}

static gboolean
say_the_same (const GraftInfo *a, const GraftInfo *b)
{
  return a->kind == GRAFT_KIND_TENSOR && graft_info_same_type (a, b) && have_same_elements (a, b)
         && (a->tensor != NULL && b->tensor != NULL ? graft_tensor_equal (a->tensor, b->tensor)
                                                    : a->tensor == b->tensor);
}

void
graft_infer_reuse_info (GraftShapes *shapes, const GraftShapes *earlier, const GraftValue *value)
{
  GraftSlot *slot = value != NULL && earlier != NULL ? graft_shapes_get_slot (shapes, value) : NULL;

  if (slot != NULL && slot->current != NULL
      && say_the_same (slot->current, graft_shapes_get (earlier, value)))
    {
      graft_info_unref (slot->current);
      slot->current = graft_info_ref (graft_shapes_get (earlier, value));
    }
}

gboolean
graft_infer_reuse_node (GraftShapes *shapes, const GraftShapes *earlier, const GraftNode *node)
{
  if (earlier == NULL || node->id >= earlier->settled->len
      || g_array_index (earlier->settled, gsize, node->id) != node->revision
      || graft_model_find_function (node->graph->model, node) != NULL)
    return FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_shapes_get (shapes, node->inputs[i]) != graft_shapes_get (earlier, node->inputs[i]))
      return FALSE;

  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        GraftSlot *slot = graft_shapes_get_slot (shapes, node->outputs[i]);

        graft_info_unref (slot->current);
        slot->current = graft_info_ref (graft_shapes_get (earlier, node->outputs[i]));
      }
  graft_infer_settle_node (shapes, node);
  return TRUE;
}

void
graft_infer_settle_node (GraftShapes *shapes, const GraftNode *node)
{
  /* What is held for a value of an inner graph changes after it is read. */
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && node->inputs[i]->graph != node->graph)
      return;
  g_array_index (shapes->settled, gsize, node->id) = node->revision;
}
