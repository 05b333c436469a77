/* Exporters write an adaptive pool as the plain one that gives the same bins at the old size. */
#include "size/retracer.h"
#include "size/sliding-window.h"

typedef struct
{
  GraftSlidingWindow window;
  GraftExtent *sliding[GRAFT_MAX_WINDOW_AXES], *made[GRAFT_MAX_WINDOW_AXES];
  gboolean is_whole; /* along each axis it covers everything, or one element */
} Pool;

static gboolean
is_tiling (const GraftSlidingWindow *window, const GraftInfo *data)
{
  if (!graft_info_get_fixed_shape (data, NULL))
    return FALSE;
  for (int i = 0; i < window->count; i++)
    if (window->before[i] != 0 || window->after[i] != 0 || data->dims[i + 2].value % window->kernel[i] != 0
        || (window->stride[i] != window->kernel[i] && window->kernel[i] != data->dims[i + 2].value))
      return FALSE;
  return TRUE;
}

static gboolean
is_single (const GraftSlidingWindow *window)
{
  for (int i = 0; i < window->count; i++)
    if (window->kernel[i] != 1)
      return FALSE;
  return TRUE;
}

/* What the model's other pools say: whether one slides the same window, or bins the same input. */
static gboolean
is_likely_adaptive (GraftRetracer *self, const GraftNode *node, const Pool *pool)
{
  const GraftInfo *result = graft_retracer_get_frozen (self, node->outputs[0]);
  gboolean has_kin = FALSE;
  GraftSlidingWindow window;

  GRAFT_FOR_EACH_NODE (other, node->graph)
    {
      const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (other, 0));
      const GraftInfo *binned = graft_retracer_get_frozen (self, graft_node_get_output (other, 0));

      if (other == node || !g_str_equal (other->op_type, node->op_type)
          || !graft_sliding_window_read (self->frozen, other, &window) || window.count != pool->window.count
          || binned->rank != result->rank)
        continue;
      if (memcmp (window.kernel, pool->window.kernel, (gsize) window.count * sizeof (gint64)) != 0)
        has_kin |=
            is_tiling (&window, data)
            && (other->inputs[0] == node->inputs[0]
                || (is_single (&window)
                    && graft_dim_same (binned->dims[binned->rank - 1], result->dims[result->rank - 1])));
      else if (pool->is_whole && graft_dim_product (binned->dims + 2, window.count).value > 1
               && graft_dim_product (result->dims + 2, window.count).value == 1)
        return FALSE;
    }
  return pool->is_whole || has_kin || is_single (&pool->window);
}

static gboolean
guess_pool (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  static const GraftSizeAnswer whole = { "whole", N_ ("The whole input") };
  static const GraftSizeAnswer bins = { "bins", N_ ("A fixed number of bins") };
  static const GraftSizeAnswer sliding = { "window", N_ ("A window of fixed size") };
  const Pool *pool = data;
  gboolean changes = FALSE, adaptive = is_likely_adaptive (self, visit->node, pool), is_forced = FALSE;

  for (int i = 0; i < pool->window.count; i++)
    if (pool->made[i] != NULL)
      {
        if (graft_extent_is_open (pool->sliding[i]))
          return FALSE;
        changes |= graft_extents_changes (self->extents, pool->sliding[i]);
        adaptive &= !graft_extents_changes (self->extents, pool->made[i]);
        is_forced |= !graft_extent_is_open (pool->made[i]);
      }
  if (changes && !is_forced)
    adaptive = graft_retracer_choose (
        self, visit->node, NULL, _ ("What it pools"),
        (const GraftSizeAnswer *[]){ &sliding, pool->is_whole ? &whole : &bins }, 2, adaptive);
  for (int i = 0; i < pool->window.count; i++)
    if (pool->made[i] != NULL && changes && adaptive)
      {
        GraftSizeEntry entry = { (guint) i + 2, pool->made[i]->frozen,
                                 graft_extent_get_handle (graft_retracer_get_axis (self, visit, 0, i + 2)) };

        g_array_append_val (graft_retracer_get_mend (self, visit->node, GRAFT_SIZE_MEND_POOL, 0)->entries,
                            entry);
        graft_extents_fix (self->extents, pool->made[i]);
      }
    else if (pool->made[i] != NULL)
      graft_extents_merge (self->extents, pool->made[i], pool->sliding[i]);
  return TRUE;
}

gboolean
graft_retrace_pool (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftNode *node = visit->node;
  const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (node, 0));
  gboolean is_average = graft_node_is (node, "AveragePool");
  GraftExtent *axes[GRAFT_MAX_RANK];
  Pool pool = { .is_whole = TRUE };
  gint64 largest = 0;

  if ((!is_average && !graft_node_is (node, "MaxPool")) || graft_node_get_output (node, 1) != NULL
      || !graft_sliding_window_read (self->frozen, node, &pool.window) || !is_tiling (&pool.window, data))
    return FALSE;
  for (int i = 0; i < pool.window.count; i++)
    {
      pool.is_whole &= pool.window.kernel[i] == data->dims[i + 2].value || pool.window.kernel[i] == 1;
      largest = MAX (largest, pool.window.kernel[i]);
    }
  pool.is_whole &= largest > 1;
  /* A pool of 2 halves its input, unless others like it say otherwise. */
  if (!pool.is_whole && (!is_average || (largest == 2 && !is_likely_adaptive (self, node, &pool))))
    return FALSE;
  graft_retracer_apply_rule (self, visit);
  for (int axis = 0; axis < data->rank; axis++)
    {
      axes[axis] = graft_extents_look_up (self->extents, self->values[node->outputs[0]->id].info->dims[axis]);
      if (axis < 2 || (pool.is_whole && pool.window.kernel[axis - 2] < data->dims[axis].value))
        continue;
      pool.sliding[axis - 2] = axes[axis];
      axes[axis] = pool.made[axis - 2] =
          graft_extents_add_open (self->extents, axes[axis]->frozen, GRAFT_EXTENT_DERIVED);
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  graft_retracer_guess_later (self, visit, guess_pool, g_memdup2 (&pool, sizeof pool));
  return TRUE;
}
