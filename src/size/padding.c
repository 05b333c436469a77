/* Pads that a converter worked out from TensorFlow's SAME, for one size. */
#include "size/retracer.h"
#include "size/sliding-window.h"

/* Whether @node pads a strided window as SAME would. @uneven: (out): and as little else would */
static gboolean
pads_as_same (const GraftRetracer *self, const GraftNode *node, gboolean *uneven)
{
  const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (node, 0));
  gboolean strided = FALSE, pads = graft_node_is (node, "Pad");
  GraftSlidingWindow window;

  *uneven = FALSE;
  if (!graft_sliding_window_read_padding (self->frozen, node, &window)
      || !graft_info_get_fixed_shape (data, NULL) || graft_node_get_int (node, "ceil_mode", 0) != 0)
    return FALSE;
  for (int i = 0; i < window.count; i++)
    {
      gint64 total = graft_sliding_window_count_same_padding (&window, i, data->dims[i + 2]).value;

      if (window.before[i] != total / 2 || window.after[i] != total - total / 2)
        return FALSE;
      strided |= window.stride[i] > 1;
      pads |= total > 0;
      *uneven |= window.stride[i] > 1 && total % 2 != 0;
    }
  return strided && pads;
}

/* At an odd size SAME pads evenly, so one layer with uneven pads speaks for the others. */
void
graft_retracer_find_same_padding (GraftRetracer *self)
{
  static const GraftSizeAnswer same = { "same", N_ ("TensorFlow’s SAME, which follows the size") };
  static const GraftSizeAnswer fixed = { "fixed", N_ ("The same at every size") };
  const GraftNode *witness = NULL;
  gboolean uneven;

  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    if (pads_as_same (self, node, &uneven))
      {
        g_hash_table_add (self->same_padded, node);
        witness = witness == NULL && uneven ? node : witness;
      }
  if (witness == NULL
      || graft_retracer_choose (self, witness, "padding", _ ("Uneven padding before strided layers"),
                                (const GraftSizeAnswer *[]){ &same, &fixed }, 2, 0)
             != 0)
    g_hash_table_remove_all (self->same_padded);
}

gboolean
graft_retrace_same_padding (GraftRetracer *self, const GraftVisit *visit)
{
  gboolean is_pad = graft_node_is (visit->node, "Pad");
  const GraftInfo *frozen = graft_retracer_get_frozen (self, visit->node->outputs[0]);
  GraftExtent *axes[GRAFT_MAX_RANK];
  GraftSizeMend *mend;
  GraftSlidingWindow window;

  if (!g_hash_table_contains (self->same_padded, visit->node)
      || !graft_sliding_window_read_padding (self->frozen, visit->node, &window)
      || (is_pad && visit->inputs->len > 1 && ((GraftInfo *) visit->inputs->pdata[1])->tensor == NULL))
    return FALSE;
  graft_retracer_apply_rule (self, visit);
  for (int axis = 0; axis < 2; axis++)
    axes[axis] =
        graft_extents_look_up (self->extents, self->values[visit->node->outputs[0]->id].info->dims[axis]);
  mend = graft_retracer_get_mend (self, visit->node, GRAFT_SIZE_MEND_PADDING, 1);
  mend->attr = is_pad && visit->inputs->len > 1 ? NULL : "pads";
  for (int i = 0; i < window.count; i++)
    {
      GraftDim size = graft_extent_get_handle (graft_retracer_get_axis (self, visit, 0, i + 2));
      GraftDim total = graft_sliding_window_count_same_padding (&window, i, size),
               before = graft_dim_floor_div (total, graft_dim_int (2));
      guint first = (guint) (is_pad ? i + 2 : i), count = (guint) (is_pad ? frozen->rank : window.count);
      GraftSizeEntry entries[] = { { first, window.before[i], before },
                                   { first + count, window.after[i], graft_dim_sub (total, before) } };

      g_array_append_vals (mend->entries, entries, 2);
      axes[i + 2] = graft_extents_look_up (
          self->extents,
          is_pad ? graft_dim_add (size, total) : graft_dim_ceil_div (size, graft_dim_int (window.stride[i])));
    }
  for (guint i = 0; i < visit->node->n_outputs; i++)
    graft_retracer_set_axes (self, visit, i, axes);
  return TRUE;
}
