/* Nested Concats, empty parts, and a Concat that undoes a Split. */
#include "transform/simplify/rules.h"

static int
get_axis (const GraftNode *node, int rank)
{
  return (int) ((graft_node_get_int (node, "axis", 0) + rank) % rank);
}

static gboolean
rejoins_split (const GraftRewriter *self, const GraftNode *concat, const GraftNode *split, int rank)
{
  return graft_node_is (split, "Split") && graft_rewriter_is_sound (self, split)
         && get_axis (split, rank) == get_axis (concat, rank) && split->n_outputs == concat->n_inputs
         && memcmp (split->outputs, concat->inputs, split->n_outputs * sizeof *split->outputs) == 0;
}

/* Takes in the inputs of Concats along the same axis, and leaves out empty ones. */
gboolean
graft_merge_concats (GraftRewriter *self, GraftNode *node)
{
  int rank = graft_rewriter_info (self, node->outputs[0])->rank;
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  gboolean modified = FALSE;
  int axis;

  if (rank < 1)
    return FALSE;
  if (rejoins_split (self, node, node->inputs[0]->producer, rank))
    return graft_rewriter_replace (self, node->outputs[0], node->inputs[0]->producer->inputs[0]);

  axis = get_axis (node, rank);
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftNode *inner = graft_rewriter_sole_producer (self, node->inputs[i], GRAFT_OPS ("Concat"));
      const GraftInfo *info = graft_rewriter_info (self, node->inputs[i]);

      if (inner != NULL && get_axis (inner, rank) == axis)
        for (guint j = 0; j < inner->n_inputs; j++)
          g_ptr_array_add (parts, inner->inputs[j]);
      else if (info->rank != rank || !graft_dim_is (info->dims[axis], 0))
        {
          g_ptr_array_add (parts, node->inputs[i]);
          continue;
        }
      modified = TRUE;
    }
  if (!modified || parts->len == 0)
    return FALSE;
  graft_rewriter_become (node, "Concat", parts->len, (GraftValue *const *) parts->pdata);
  graft_node_set_int (node, "axis", axis);
  return TRUE;
}
