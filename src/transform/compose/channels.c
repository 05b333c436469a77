/* Which axis of an input holds its channels. */
#include "ops/op.h"
#include "transform/compose/compose.h"

#define MAX_STEPS_TO_LAYER 8

static gboolean
is_channel_count (GraftDim size)
{
  return graft_dim_is (size, 1) || graft_dim_is (size, 3) || graft_dim_is (size, 4);
}

/* Returns: the axis of @value that the first convolution reads as its channels, or -1 */
static int
follow_to_convolution (const GraftValue *value, guint steps)
{
  for (guint i = 0; steps > 0 && i < value->n_uses; i++)
    {
      const GraftNode *node = value->uses[i].node;
      const GraftAttr *order = graft_node_is (node, "Transpose") ? graft_node_find_attr (node, "perm") : NULL;
      int axis;

      if (graft_node_is (node, "Conv") && value->uses[i].index == 0)
        return 1;
      if (graft_node_get_output (node, 0) == NULL
          || (order == NULL && !graft_op_is_elementwise (graft_op_for_node (node))))
        continue;
      axis = follow_to_convolution (node->outputs[0], steps - 1);
      if (order != NULL)
        return order->type == GRAFT_ATTR_INTS && axis >= 0 && (guint) axis < order->count
                   ? (int) order->ints[axis]
                   : -1;
      return axis;
    }
  return -1;
}

int
graft_input_follow_to_convolution (const GraftValue *input)
{
  return follow_to_convolution (input, MAX_STEPS_TO_LAYER);
}

int
graft_input_find_channel_axis (const GraftValue *input, const GraftInfo *type)
{
  int last = type->rank - 1, read = graft_input_follow_to_convolution (input);
  gboolean first_fits, last_fits;

  if (type->rank <= 2)
    return MAX (last, -1);
  if (read >= 0 && read <= last)
    return read;

  first_fits = type->rank == 3 ? graft_dim_is (type->dims[0], 3) : is_channel_count (type->dims[1]);
  last_fits = is_channel_count (type->dims[last]);
  if (first_fits == last_fits)
    return -1;
  return last_fits ? last : type->rank > 3;
}
