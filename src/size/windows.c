/* Sliding windows that were fitted to their input: TensorFlow's SAME padding, and pools over all of it. */
#include "size/retracer.h"

#define MAX_WINDOW_AXES (GRAFT_MAX_RANK - 2)

typedef struct
{
  int count;
  gint64 kernel[MAX_WINDOW_AXES]; /* with its dilation */
  gint64 stride[MAX_WINDOW_AXES];
  gint64 before[MAX_WINDOW_AXES], after[MAX_WINDOW_AXES];
} Window;

static gint64
get_item (const GraftNode *node, const char *name, int index, gint64 usual)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);

  return attr != NULL && attr->type == GRAFT_ATTR_INTS && (guint) index < attr->count ? attr->ints[index]
                                                                                      : usual;
}

/* Returns: %FALSE unless @node slides a window with pads that it lists itself */
static gboolean
read_window (const GraftRetracer *self, const GraftNode *node, Window *window)
{
  const GraftOp *op = graft_op_for_node (node);
  const GraftSchema *schema = op != NULL ? graft_schema_for_node (node) : NULL;
  int weights = graft_op_find_input (op, GRAFT_INPUT_WEIGHTS);
  const GraftInfo *filter =
      graft_retracer_get_frozen (self, weights > 0 ? graft_node_get_input (node, (guint) weights) : NULL);
  const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (node, 0));

  if (schema == NULL || graft_schema_find_attr (schema, "auto_pad") == NULL
      || graft_schema_find_attr (schema, "output_padding") != NULL || data->rank < 3
      || !graft_info_get_fixed_shape (data, NULL)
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
    }
  return TRUE;
}

static GraftDim
count_same_padding (const Window *window, int axis, GraftDim size)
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
read_padded_window (const GraftRetracer *self, const GraftNode *pad, Window *window)
{
  const GraftValue *padded = graft_node_get_output (pad, 0);
  const GraftAttr *attr = graft_node_find_attr (pad, "pads");
  const GraftInfo *pads = graft_retracer_get_frozen (self, graft_node_get_input (pad, 1));
  int rank = graft_retracer_get_frozen (self, padded)->rank;

  if (padded == NULL || padded->n_uses != 1 || padded->uses[0].index != 0
      || graft_node_get_input (pad, 3) != NULL || (attr == NULL && pads->tensor == NULL)
      || !read_window (self, padded->uses[0].node, window))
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

static gboolean
read_padding (const GraftRetracer *self, const GraftNode *node, Window *window)
{
  return graft_node_is (node, "Pad") ? read_padded_window (self, node, window)
                                     : read_window (self, node, window);
}

/* Whether @node pads a strided window as SAME would. @uneven: (out): and as little else would */
static gboolean
pads_as_same (const GraftRetracer *self, const GraftNode *node, gboolean *uneven)
{
  const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (node, 0));
  gboolean strided = FALSE, pads = graft_node_is (node, "Pad");
  Window window;

  *uneven = FALSE;
  if (!read_padding (self, node, &window) || graft_node_get_int (node, "ceil_mode", 0) != 0)
    return FALSE;
  for (int i = 0; i < window.count; i++)
    {
      gint64 total = count_same_padding (&window, i, data->dims[i + 2]).value;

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
  Window window;

  if (!g_hash_table_contains (self->same_padded, visit->node) || !read_padding (self, visit->node, &window)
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
      GraftDim total = count_same_padding (&window, i, size),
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

/* Pools. Exporters write an adaptive pool as the plain one that gives the same bins at the old size. */

typedef struct
{
  Window window;
  GraftExtent *sliding[MAX_WINDOW_AXES], *made[MAX_WINDOW_AXES];
  gboolean is_whole; /* along each axis it covers everything, or one element */
} Pool;

static gboolean
is_tiling (const Window *window, const GraftInfo *data)
{
  for (int i = 0; i < window->count; i++)
    if (window->before[i] != 0 || window->after[i] != 0 || data->dims[i + 2].value % window->kernel[i] != 0
        || (window->stride[i] != window->kernel[i] && window->kernel[i] != data->dims[i + 2].value))
      return FALSE;
  return TRUE;
}

static gboolean
is_single (const Window *window)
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
  Window window;

  GRAFT_FOR_EACH_NODE (other, node->graph)
    {
      const GraftInfo *data = graft_retracer_get_frozen (self, graft_node_get_input (other, 0));
      const GraftInfo *binned = graft_retracer_get_frozen (self, graft_node_get_output (other, 0));

      if (other == node || !g_str_equal (other->op_type, node->op_type) || !read_window (self, other, &window)
          || window.count != pool->window.count || binned->rank != result->rank)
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
      || !read_window (self, node, &pool.window) || !is_tiling (&pool.window, data))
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
