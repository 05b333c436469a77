#include "transform/simplify/reshapes.h"

#include "transform/simplify/rules.h"

#define MAX_CHAIN 8

static gboolean
moves_only_ones (const GraftRewriter *self, const GraftNode *node)
{
  const GraftInfo *input = graft_rewriter_info (self, node->inputs[0]);
  gint64 order[2 * GRAFT_MAX_RANK];
  gint64 last = -1;

  if (input->rank < 0 || graft_rewriter_read_permutation (self, node, order) != input->rank)
    return FALSE;
  for (int i = 0; i < input->rank; i++)
    if (!graft_dim_is (input->dims[order[i]], 1))
      {
        if (order[i] < last)
          return FALSE;
        last = order[i];
      }
  return TRUE;
}

static gboolean
steps_forwards (const GraftRewriter *self, const GraftNode *slice)
{
  gint64 steps[2 * GRAFT_MAX_RANK];
  int count = graft_rewriter_read_ints (self, slice, NULL, 4, steps);

  for (int i = 0; i < count; i++)
    if (steps[i] < 1)
      return FALSE;
  return count >= 0;
}

gboolean
graft_node_only_reshapes (const GraftRewriter *self, const GraftNode *node)
{
  const GraftInfo *input;

  if (node == NULL || node->n_outputs != 1 || !graft_rewriter_is_sound (self, node)
      || g_hash_table_contains (self->patterns, node))
    return FALSE;
  if (graft_node_has_axes (node, GRAFT_AXES_RESHAPE))
    return TRUE;
  if (graft_node_is (node, "Transpose"))
    return moves_only_ones (self, node);
  if (!graft_node_is_any (node, GRAFT_OPS ("Slice", "Gather", "Expand", "Tile", "ReduceSum", "ReduceMean",
                                           "ReduceMax", "ReduceMin", "ReduceProd")))
    return FALSE;

  /* These keep the order of elements, so they change nothing else if they keep their number. */
  input = graft_rewriter_info (self, node->inputs[0]);
  if (!graft_dim_same (graft_info_count (input),
                       graft_info_count (graft_rewriter_info (self, node->outputs[0]))))
    return FALSE;
  if (graft_node_is (node, "Gather"))
    return input->rank > 0 && graft_value_is_stored (node->inputs[1])
           && graft_dim_is (input->dims[(graft_node_get_int (node, "axis", 0) + input->rank) % input->rank],
                            1);
  return !graft_node_is (node, "Slice") || steps_forwards (self, node);
}

GraftNode *
graft_sole_reshaper (const GraftRewriter *self, const GraftValue *value)
{
  GraftNode *node = graft_rewriter_sole_producer (self, value, NULL);

  return graft_node_only_reshapes (self, node) ? node : NULL;
}

static gboolean
is_positive (GraftDim dim)
{
  return graft_dim_less (graft_dim_int (0), dim) == GRAFT_YES;
}

gboolean
graft_find_reshape_target (const GraftInfo *from, const GraftInfo *to, GraftReshapeTarget *target)
{
  int n_open = 0;
  gboolean rest_is_positive = TRUE;

  target->rank = to->rank;
  for (int axis = 0; axis < to->rank; axis++)
    {
      GraftDim size = to->dims[axis];

      if (graft_dim_is_int (size) && size.value > 0)
        target->sizes[axis] = size.value;
      else if (axis < from->rank && graft_dim_same (size, from->dims[axis]))
        target->sizes[axis] = 0;
      else
        target->sizes[axis] = -1;
      n_open += target->sizes[axis] < 0;
      rest_is_positive &= target->sizes[axis] < 0 || is_positive (size);
    }
  /* Beside a size of 0, a -1 could be anything. */
  return to->rank >= 0 && (n_open == 0 || (n_open == 1 && rest_is_positive));
}

/* Whether @node is a Reshape whose target copies no size from its input. */
static gboolean
has_absolute_target (const GraftRewriter *self, const GraftNode *node)
{
  const GraftInfo *target;
  GraftDim count;

  if (!graft_node_is (node, "Reshape"))
    return FALSE;
  if (graft_node_get_int (node, "allowzero", 0) != 0)
    return TRUE;
  target = graft_rewriter_info (self, node->inputs[1]);
  count = graft_info_count (target);
  for (gint64 i = 0; i < count.value; i++)
    if (graft_dim_equal (graft_info_get_element (target, i), graft_dim_int (0)) != GRAFT_NO)
      return FALSE;
  return graft_dim_is_int (count);
}

gboolean
graft_can_reshape_from (const GraftRewriter *self, const GraftNode *node, const GraftInfo *from)
{
  GraftReshapeTarget target;

  return has_absolute_target (self, node)
         || graft_find_reshape_target (from, graft_rewriter_info (self, node->outputs[0]), &target);
}

gboolean
graft_reshape_from (GraftRewriter *self, GraftNode *node, GraftValue *from)
{
  GraftReshapeTarget target;

  if (graft_find_reshape_target (graft_builder_info (self->b, from),
                                 graft_rewriter_info (self, node->outputs[0]), &target))
    return graft_rewriter_become (node, "Reshape",
                                  GRAFT_VALUES (from, graft_add_ints (self->b, target.rank, target.sizes)));
  graft_rewriter_set_input (node, 0, from);
  return TRUE;
}

gboolean
graft_merge_reshapes (GraftRewriter *self, GraftNode *node)
{
  GraftValue *farthest = NULL;
  const GraftNode *link = node;

  for (int depth = 0; depth < MAX_CHAIN && graft_node_only_reshapes (self, link); depth++)
    {
      GraftValue *source = link->inputs[0];

      if (graft_rewriter_same_shape (self, source, node->outputs[0]))
        return graft_rewriter_replace (self, node->outputs[0], source);
      if (depth > 0 && graft_can_reshape_from (self, node, graft_rewriter_info (self, source)))
        farthest = source;
      link = source->producer;
    }
  return farthest != NULL && graft_reshape_from (self, node, farthest);
}

gboolean
graft_fix_reshape_target (GraftRewriter *self, GraftNode *node)
{
  GraftReshapeTarget target;

  return !graft_value_is_stored (node->inputs[1])
         && graft_find_reshape_target (graft_rewriter_info (self, node->inputs[0]),
                                       graft_rewriter_info (self, node->outputs[0]), &target)
         && graft_reshape_from (self, node, node->inputs[0]);
}

/* A reduction that keeps its axes, only for the next node to drop them. */
gboolean
graft_squeeze_in_reduction (GraftRewriter *self, GraftNode *node)
{
  GraftNode *reduction = graft_rewriter_sole_producer (self, node->inputs[0], NULL);
  const GraftInfo *kept = graft_rewriter_info (self, node->inputs[0]);
  const GraftInfo *squeezed = graft_rewriter_info (self, node->outputs[0]);
  guint32 axes =
      graft_node_has_axes (reduction, GRAFT_AXES_REDUCE) ? graft_rewriter_reduced_axes (self, reduction) : 0;
  int rank = 0;

  if (axes == 0 || graft_node_get_int (reduction, "keepdims", 1) == 0)
    return FALSE;
  for (int axis = 0; axis < kept->rank; axis++)
    if ((axes >> axis & 1) == 0
        && (rank >= squeezed->rank || !graft_dim_same (kept->dims[axis], squeezed->dims[rank++])))
      return FALSE;
  if (rank != squeezed->rank)
    return FALSE;

  graft_node_set_int (reduction, "keepdims", 0);
  graft_rewriter_hand_over (node, node->inputs[0]);
  return TRUE;
}

static gboolean
is_pointwise (const GraftRewriter *self, const GraftNode *node)
{
  if (!graft_op_is_elementwise (graft_op_for_node (node)) || node->n_outputs != 1
      || graft_rewriter_info (self, node->inputs[0])->dtype
             != graft_rewriter_info (self, node->outputs[0])->dtype)
    return FALSE;
  for (guint i = 1; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && graft_rewriter_info (self, node->inputs[i])->rank != 0)
      return FALSE;
  return TRUE;
}

/* Moves a reshape or transpose past the function that stands between it and the next one. */
gboolean
graft_join_across_pointwise (GraftRewriter *self, GraftNode *node)
{
  GraftNode *function = graft_rewriter_sole_producer (self, node->inputs[0], NULL);
  gboolean transposes = graft_node_is (node, "Transpose");
  GraftNode *earlier;
  GraftValue *moved;

  if (function == NULL || !is_pointwise (self, function))
    return FALSE;
  earlier = graft_rewriter_sole_producer (self, function->inputs[0], NULL);
  if (!graft_node_has_axes (earlier, transposes ? GRAFT_AXES_TRANSPOSE : GRAFT_AXES_RESHAPE)
      || (!transposes
          && !graft_can_reshape_from (self, node, graft_rewriter_info (self, earlier->inputs[0]))))
    return FALSE;

  moved = graft_build_value (node->graph, node->inputs[0]->name);
  graft_node_set_input (function, 0, earlier->inputs[0]);
  graft_node_set_output (function, 0, moved);
  graft_node_move (earlier, node->graph, node);
  graft_node_set_input (earlier, 0, moved);
  graft_node_set_output (earlier, 0, node->inputs[0]);
  graft_shapes_update_node (self->shapes, function, NULL);
  return TRUE;
}
