#include "size/sliding-window.h"

#include "ops/op.h"

static gint64
get_item (const GraftNode *node, const char *name, int index, gint64 usual)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);

  return attr != NULL && attr->type == GRAFT_ATTR_INTS && (guint) index < attr->count ? attr->ints[index]
                                                                                      : usual;
}

gboolean
graft_sliding_window_read (const GraftShapes *shapes, const GraftNode *node, GraftSlidingWindow *window)
{
  const GraftOp *op = graft_op_for_node (node);
  const GraftSchema *schema = op != NULL ? graft_schema_for_node (node) : NULL;
  int weights = graft_op_find_input (op, GRAFT_INPUT_WEIGHTS);
  const GraftInfo *filter =
      graft_shapes_get (shapes, weights > 0 ? graft_node_get_input (node, (guint) weights) : NULL);
  const GraftInfo *data = graft_shapes_get (shapes, graft_node_get_input (node, 0));

  if (schema == NULL || graft_schema_find_attr (schema, "auto_pad") == NULL
      || graft_schema_find_attr (schema, "output_padding") != NULL || data->rank < 3
      || g_str_has_prefix (graft_node_get_string (node, "auto_pad", ""), "SAME"))
    return FALSE;
  window->count = data->rank - 2;
  for (int i = 0; i < window->count; i++)
    {
      gint64 taps =
          get_item (node, "kernel_shape", i, filter->rank == data->rank ? filter->dims[i + 2].value : 1);

      window->kernel[i] = (taps - 1) * get_item (node, "dilations", i, 1) + 1;
      window->stride[i] = get_item (node, "strides", i, 1);
      window->before[i] = get_item (node, "pads", i, 0);
      window->after[i] = get_item (node, "pads", i + window->count, 0);
      if (taps < 1 || window->stride[i] < 1)
        return FALSE;
    }
  return TRUE;
}

GraftDim
graft_sliding_window_count_same_padding (const GraftSlidingWindow *window, int axis, GraftDim size)
{
  GraftDim stride = graft_dim_int (window->stride[axis]);
  GraftDim reach = graft_dim_add (graft_dim_mul (graft_dim_ceil_div (size, stride), stride),
                                  graft_dim_int (window->kernel[axis] - window->stride[axis]));

  return window->kernel[axis] >= window->stride[axis]
             ? graft_dim_sub (reach, size)
             : graft_dim_max (graft_dim_sub (reach, size), graft_dim_int (0));
}

/* Reads a Pad as the pads of the one window that reads it. */
static gboolean
read_padded_window (const GraftShapes *shapes, const GraftNode *pad, GraftSlidingWindow *window)
{
  const GraftValue *padded = graft_node_get_output (pad, 0);
  const GraftAttr *attr = graft_node_find_attr (pad, "pads");
  const GraftInfo *pads = graft_shapes_get (shapes, graft_node_get_input (pad, 1));
  int rank = graft_shapes_get (shapes, padded)->rank;

  if (padded == NULL || padded->n_uses != 1 || padded->uses[0].index != 0
      || graft_node_get_input (pad, 3) != NULL || (attr == NULL && pads->tensor == NULL)
      || !graft_sliding_window_read (shapes, padded->uses[0].node, window))
    return FALSE;
  for (int i = 0; i < 2 * rank; i++)
    {
      gint64 number = attr != NULL ? get_item (pad, "pads", i, 0) : graft_info_get_element (pads, i).value;
      gint64 *own = i % rank < 2 ? NULL : i < rank ? &window->before[i - 2] : &window->after[i - rank - 2];

      if (own == NULL ? number != 0 : *own != 0)
        return FALSE;
      if (own != NULL)
        *own = number;
    }
  return TRUE;
}

gboolean
graft_sliding_window_read_padding (const GraftShapes *shapes, const GraftNode *node,
                                   GraftSlidingWindow *window)
{
  return graft_node_is (node, "Pad") ? read_padded_window (shapes, node, window)
                                     : graft_sliding_window_read (shapes, node, window);
}
