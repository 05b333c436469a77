/* Pads that TensorFlow's SAME gives at one size run at any other, so no shape gives them away. */
#include "check/frozen/size.h"
#include "size/sliding-window.h"

/* Returns: an axis of @node's data that has any size, and that is padded unevenly as SAME pads some; or -1 */
static int
find_frozen_axis (const GraftShapes *shapes, const GraftNode *node)
{
  const GraftInfo *data = graft_shapes_get (shapes, graft_node_get_input (node, 0));
  GraftSlidingWindow window;
  int found = -1;

  if (graft_node_get_int (node, "ceil_mode", 0) != 0
      || !graft_sliding_window_read_padding (shapes, node, &window) || data->rank != window.count + 2)
    return -1;
  for (int i = window.count; i-- > 0;)
    {
      gint64 total = window.before[i] + window.after[i];
      GraftDim same = graft_sliding_window_count_same_padding (&window, i, data->dims[i + 2]);

      if (window.before[i] != total / 2 || total >= window.kernel[i]
          || total < window.kernel[i] - window.stride[i])
        return -1;
      if (total % 2 != 0 && !graft_dim_is_int (same) && !graft_dim_is_unknown (same))
        found = i + 2;
    }
  return found;
}

void
graft_check_frozen_padding (GraftChecker *self)
{
  GraftFinding *finding = NULL;
  guint n_others = 0;

  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    {
      int axis = find_frozen_axis (self->shapes, node);

      if (axis >= 0 && finding != NULL)
        n_others++;
      else if (axis >= 0)
        finding = graft_checker_add (
            self, GRAFT_FINDING_FROZEN_DIM, node, NULL,
            _ ("Unless that is meant, give the input the size that it was exported with, and change the size "
               "from there."),
            _ ("Axis %d has any size, but its uneven pads are TensorFlow’s SAME at some sizes only."), axis);
    }
  if (n_others > 0)
    graft_finding_extend_to_others (finding, n_others);
}
