/* Shape arithmetic that symbolic sizes keep from being folded. */
#include "transform/simplify/rules.h"

#define MAX_MEASURED 64
#define SHAPE_RANGE_OPSET 15

/* Returns: the axis of @tensor from which its sizes are the elements of @list, or -1 */
static int
find_sizes (const GraftInfo *tensor, const GraftInfo *list)
{
  gint64 count = list->dims[0].value;

  for (int start = 0; start + count <= tensor->rank; start++)
    {
      int matched = 0;

      while (matched < count && graft_dim_same (tensor->dims[start + matched], list->elements[matched]))
        matched++;
      if (matched == count)
        return start;
    }
  return -1;
}

static gboolean
become_shape (GraftNode *node, GraftValue *tensor, int start, gint64 end, int rank)
{
  graft_rewriter_become (node, "Shape", GRAFT_VALUES (tensor));
  if (start > 0)
    graft_node_set_int (node, "start", start);
  if (end < rank)
    graft_node_set_int (node, "end", end);
  return TRUE;
}

/* However a list of sizes was computed, one Shape of the earliest tensor that has them gives it too. */
gboolean
graft_read_sizes_directly (GraftRewriter *self, GraftNode *node)
{
  const GraftInfo *list = graft_rewriter_info (self, graft_node_get_output (node, 0));
  gboolean is_shape = graft_node_is (node, "Shape");

  if (node->n_outputs != 1 || list->elements == NULL || list->rank != 1 || list->dtype != GRAFT_DTYPE_INT64)
    return FALSE;
  for (guint i = 0; i < self->measured->len; i++)
    {
      GraftValue *value = self->measured->pdata[i];
      const GraftInfo *tensor = graft_rewriter_info (self, value);
      int start =
          graft_value_is_defined (value) && value != node->outputs[0] ? find_sizes (tensor, list) : -1;

      if (is_shape && value == node->inputs[0])
        return FALSE;
      if (start >= 0 && (self->opset >= SHAPE_RANGE_OPSET || list->dims[0].value == tensor->rank))
        return become_shape (node, value, start, start + list->dims[0].value, tensor->rank);
    }
  if (is_shape && self->measured->len < MAX_MEASURED)
    g_ptr_array_add (self->measured, node->inputs[0]);
  return FALSE;
}

/* A size that the input has already can be asked for as 1. */
gboolean
graft_fix_expand_target (GraftRewriter *self, GraftNode *node)
{
  const GraftInfo *from = graft_rewriter_info (self, node->inputs[0]);
  const GraftInfo *to = graft_rewriter_info (self, node->outputs[0]);
  gint64 target[GRAFT_MAX_RANK];

  if (from->rank < 0 || to->rank < 0 || graft_value_is_stored (node->inputs[1]))
    return FALSE;
  for (int axis = 0, own = from->rank - to->rank; axis < to->rank; axis++, own++)
    if (graft_dim_is_int (to->dims[axis]))
      target[axis] = to->dims[axis].value;
    else if (own >= 0 && graft_dim_same (from->dims[own], to->dims[axis]))
      target[axis] = 1;
    else
      return FALSE;
  graft_rewriter_set_input (node, 1, graft_add_ints (self->b, to->rank, target));
  return TRUE;
}

/* A bound at a fixed distance from the end of its axis can be counted from there. */
static gboolean
fix_bounds (GraftRewriter *self, GraftNode *node, guint index, int count, const gint64 *axes)
{
  const GraftInfo *data = graft_rewriter_info (self, node->inputs[0]);
  const GraftInfo *given = graft_rewriter_info (self, node->inputs[index]);
  gint64 bounds[2 * GRAFT_MAX_RANK];

  if (given->elements == NULL || given->dtype != GRAFT_DTYPE_INT64
      || !graft_dim_is (graft_info_count (given), count))
    return FALSE;
  for (int i = 0; i < count; i++)
    {
      GraftDim bound = given->elements[i];
      GraftDim past_end = graft_dim_sub (bound, data->dims[(axes[i] + data->rank) % data->rank]);

      if (graft_dim_is_int (bound))
        bounds[i] = bound.value;
      else if (graft_dim_is_int (past_end) && graft_dim_less (bound, graft_dim_int (0)) == GRAFT_NO)
        bounds[i] = past_end.value < 0 ? past_end.value : G_MAXINT64;
      else
        return FALSE;
    }
  graft_rewriter_set_input (node, index, graft_add_ints (self->b, count, bounds));
  return TRUE;
}

gboolean
graft_fix_slice_ends (GraftRewriter *self, GraftNode *node)
{
  gint64 axes[2 * GRAFT_MAX_RANK], steps[2 * GRAFT_MAX_RANK];
  int count = graft_rewriter_read_ints (self, node, NULL, 3, axes);
  int n_steps = graft_rewriter_read_ints (self, node, NULL, 4, steps);

  for (int i = 0; i < n_steps; i++)
    if (steps[i] < 1)
      return FALSE;
  return count > 0 && n_steps >= 0 && graft_rewriter_info (self, node->inputs[0])->rank > 0
         && (fix_bounds (self, node, 1, count, axes) || fix_bounds (self, node, 2, count, axes));
}
