/* Operators that are told how large to make an axis: Expand, Tile, Range and Resize. Mostly the axis later
 * meets one of known size. Where it does not, its number is compared with the sizes that the model has. */
#include "size/retracer.h"

/* A smaller number that equals a size of an input does so by chance. */
#define LEAST_TELLING_SIZE 4
#define SIZES_INPUT 3

static const GraftSizeAnswer like_input = { "input", N_ ("The size of the input") };
static const GraftSizeAnswer like_value = { "value", N_ ("The size of an earlier value") };
static const GraftSizeAnswer by_ratio = { "ratio", N_ ("The same ratio to its own input") };
static const GraftSizeAnswer rounded = { "rounded", N_ ("Its own input, rounded up to whole patches") };
static const GraftSizeAnswer fixed = { "fixed", N_ ("The same at every size") };

/* The axes of one node that were given as numbers. */
typedef struct
{
  int count;
  GraftExtent *made[GRAFT_MAX_RANK];
  GraftExtent *from[GRAFT_MAX_RANK]; /* of a Resize */
} Stretch;

static GraftExtent *
add_axis (GraftRetracer *self, Stretch *stretch, gint64 frozen, GraftExtent *from)
{
  stretch->from[stretch->count] = from;
  return stretch->made[stretch->count++] =
             graft_extents_add_open (self->extents, frozen, GRAFT_EXTENT_DERIVED);
}

/* The @nth side of the input that was @frozen, or the last of fewer; else any root that was. */
static GraftExtent *
find_side (const GraftRetracer *self, gint64 frozen, int nth)
{
  GraftExtent *found = NULL;

  for (guint i = 0; i < self->sides->len && nth >= 0; i++)
    if (((GraftExtent *) self->sides->pdata[i])->frozen == frozen)
      {
        found = self->sides->pdata[i];
        nth--;
      }
  for (guint i = 0; i < self->roots->len && found == NULL; i++)
    found = ((GraftExtent *) self->roots->pdata[i])->frozen == frozen ? self->roots->pdata[i] : NULL;
  return found;
}

static gboolean
guess_repeats (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const Stretch *stretch = data;
  int nth = 0;

  for (int i = 0; i < stretch->count; i++)
    {
      GraftExtent *made = stretch->made[i];
      GraftExtent *root = made->frozen >= LEAST_TELLING_SIZE ? find_side (self, made->frozen, nth) : NULL;
      g_autofree char *title = NULL;

      if (!graft_extent_is_open (made))
        continue;
      title = g_strdup_printf (_ ("The size %lld"), (long long) made->frozen);
      nth += root != NULL;
      if (root != NULL && graft_extents_changes (self->extents, root)
          && graft_retracer_choose (self, visit->node, NULL, title,
                                    (const GraftSizeAnswer *[]){ &like_input, &fixed }, 2, 0)
                 == 0)
        graft_extents_merge (self->extents, made, root);
      else
        graft_extents_fix (self->extents, made);
    }
  return TRUE;
}

/* It has the last word, when nothing else is left that the axes could meet. */
static void
guess_repeats_later (GraftRetracer *self, const GraftVisit *visit, const Stretch *stretch)
{
  if (stretch->count > 0)
    graft_retracer_guess_last (self, visit, guess_repeats, g_memdup2 (stretch, sizeof *stretch));
}

gboolean
graft_retrace_expand (GraftRetracer *self, const GraftVisit *visit)
{
  guint input = (guint) graft_op_find_input (visit->op, GRAFT_INPUT_SIZES);
  int rank = graft_retracer_get_frozen (self, visit->node->outputs[0])->rank;
  int data_rank = input > 0 ? ((GraftInfo *) visit->inputs->pdata[0])->rank : 0;
  GraftExtent *axes[GRAFT_MAX_RANK];
  g_auto (GraftSizeList) sizes = { 0 };
  Stretch stretch = { 0 };

  if (!graft_size_list_read (visit, NULL, input, &sizes))
    return FALSE;
  for (int from_end = rank; from_end > 0; from_end--)
    {
      GraftExtent *own = from_end <= data_rank ? graft_retracer_get_axis (self, visit, 0, -from_end) : NULL;
      GraftExtent **made = &axes[rank - from_end];
      int position = (int) sizes.dims->len - from_end;
      GraftDim entry = position >= 0 ? graft_size_list_get (&sizes, (guint) position) : graft_dim_int (1);

      if (own != NULL && (graft_dim_is (entry, 1) || graft_dim_is (entry, own->frozen)))
        *made = own;
      else if (!graft_dim_is_int (entry) || entry.value <= 1)
        *made = graft_extents_look_up (self->extents, entry);
      else
        *made = add_axis (self, &stretch, entry.value, NULL);
      if (own != NULL && own->frozen != 1 && (*made)->frozen < 2)
        *made = own;
      else if (own != NULL && !graft_dim_is (graft_extent_get_handle (own), 1))
        graft_extents_merge (self->extents, *made, own);
      if (entry.value > 1)
        graft_retracer_mend_entry (self, visit, &sizes, (guint) position, graft_extent_get_handle (*made));
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  guess_repeats_later (self, visit, &stretch);
  return TRUE;
}

gboolean
graft_retrace_tile (GraftRetracer *self, const GraftVisit *visit)
{
  int rank = ((GraftInfo *) visit->inputs->pdata[0])->rank;
  GraftExtent *axes[GRAFT_MAX_RANK];
  g_auto (GraftSizeList) repeats = { 0 };
  Stretch stretch = { 0 };

  if (!graft_size_list_read (visit, NULL, 1, &repeats) || (int) repeats.dims->len != rank)
    return FALSE;
  for (int axis = 0; axis < rank; axis++)
    {
      GraftDim entry = graft_size_list_get (&repeats, (guint) axis);
      GraftExtent *own = graft_retracer_get_axis (self, visit, 0, axis);
      GraftExtent *times = entry.value > 1 ? add_axis (self, &stretch, entry.value, NULL)
                                           : graft_extents_look_up (self->extents, entry);

      graft_retracer_mend_entry (self, visit, &repeats, (guint) axis, graft_extent_get_handle (times));
      if (graft_dim_is (entry, 1) || graft_dim_is (graft_extent_get_handle (own), 1))
        axes[axis] = graft_dim_is (entry, 1) ? own : times;
      else
        axes[axis] = graft_extents_add_joined (self->extents, GRAFT_EXTENT_FACTORS, 2,
                                               (GraftExtent *[]){ times, own });
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  guess_repeats_later (self, visit, &stretch);
  return TRUE;
}

/* A range keeps the end that lies at zero, or else its middle, or else its start. */
gboolean
graft_retrace_range (GraftRetracer *self, const GraftVisit *visit)
{
  g_auto (GraftSizeList) start = { 0 };
  g_auto (GraftSizeList) limit = { 0 };
  GraftDim first, step, count, gained, before;
  Stretch stretch = { 0 };
  gint64 last;

  if (!graft_node_is (visit->node, "Range") || !graft_size_list_read (visit, NULL, 0, &start)
      || !graft_size_list_read (visit, NULL, 1, &limit))
    return FALSE;
  first = graft_size_list_get (&start, 0);
  step = graft_info_get_element (visit->inputs->pdata[2], 0);
  count = graft_retracer_get_frozen (self, visit->node->outputs[0])->dims[0];
  if (!graft_dim_is_int (first) || !graft_dim_is_int (graft_size_list_get (&limit, 0))
      || !graft_dim_is_int (step) || count.value < 2)
    return FALSE;
  gained = graft_dim_mul (
      graft_dim_sub (graft_extent_get_handle (add_axis (self, &stretch, count.value, NULL)), count), step);
  last = first.value + (count.value - 1) * step.value;
  before = last == 0              ? gained
           : last == -first.value ? graft_dim_floor_div (gained, graft_dim_int (2))
                                  : graft_dim_int (0);
  graft_retracer_mend_entry (self, visit, &start, 0, graft_dim_sub (first, before));
  graft_retracer_mend_entry (self, visit, &limit, 0,
                             graft_dim_add (graft_size_list_get (&limit, 0), graft_dim_sub (gained, before)));
  graft_retracer_set_axes (self, visit, 0, stretch.made);
  guess_repeats_later (self, visit, &stretch);
  return TRUE;
}

static gboolean
has_whole_ratio (const GraftExtent *made, const GraftExtent *from)
{
  return made->frozen % from->frozen == 0 || from->frozen % made->frozen == 0;
}

/* Returns: the size of the patches that @made is cut into, if it is @from rounded up to them; or 0 */
static gint64
find_patch (const GraftRetracer *self, GraftExtent *made, const GraftExtent *from)
{
  for (guint i = 0; from->frozen < made->frozen && i < self->extents->cuts->len; i++)
    {
      const GraftExtentCut *cut = &g_array_index (self->extents->cuts, GraftExtentCut, i);

      if (cut->join == GRAFT_EXTENT_FACTORS && graft_extent_find (cut->whole) == graft_extent_find (made)
          && made->frozen - from->frozen < cut->inner->frozen)
        return cut->inner->frozen;
    }
  return 0;
}

/* Exporters write a ratio as scales, so sizes were most likely taken from some value. */
static void
guess_resized_axis (GraftRetracer *self, const GraftVisit *visit, const Stretch *stretch, int index)
{
  GraftExtent *made = stretch->made[index], *from = graft_extent_find (stretch->from[index]);
  gboolean follows = graft_extents_changes (self->extents, from);
  GraftExtent *root = follows ? graft_retracer_find_root (self, from->size)
                      : self->sides->len == (guint) stretch->count ? self->sides->pdata[index]
                                                                   : NULL;
  GraftExtent *like = graft_retracer_find_like (self, root, made->frozen);
  GraftDim ratio = graft_dim_floor_div (graft_dim_mul (from->size, graft_dim_int (made->frozen)),
                                        graft_dim_int (from->frozen));
  GraftDim patch = graft_dim_int (follows ? find_patch (self, made, from) : 0);
  g_autofree char *title =
      g_strdup_printf (_ ("Resizing %lld to %lld"), (long long) from->frozen, (long long) made->frozen);
  const GraftSizeAnswer *answers[] = {
    like == NULL   ? NULL
    : like == root ? &like_input
                   : &like_value,
    follows && (like == NULL || !graft_dim_same (like->size, ratio)) ? &by_ratio : NULL,
    &fixed,
    patch.value > 0 ? &rounded : NULL,
  };
  gboolean is_enlarged = from != root || made->frozen > from->frozen;
  int usual = like != NULL ? 0 : follows && has_whole_ratio (made, from) && is_enlarged ? 1 : 2;

  /* An image that is resized may as well be brought to the network's own size. */
  if (patch.value > 0 && from != root && !has_whole_ratio (made, from))
    usual = 3;

  switch (graft_retracer_choose (self, visit->node, NULL, title, answers, G_N_ELEMENTS (answers), usual))
    {
    case 0:
      graft_extents_merge (self->extents, made, like);
      break;
    case 1:
      graft_extents_equate (self->extents, made, ratio);
      break;
    case 3:
      graft_extents_equate (self->extents, made,
                            graft_dim_mul (graft_dim_ceil_div (from->size, patch), patch));
      break;
    default:
      graft_extents_fix (self->extents, made);
    }
}

static gboolean
guess_resize (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const Stretch *stretch = data;

  for (int i = 0; i < stretch->count; i++)
    if (graft_extent_is_open (stretch->made[i]) && graft_extent_is_open (stretch->from[i]))
      return FALSE;
  for (int i = 0; i < stretch->count; i++)
    if (graft_extent_is_open (stretch->made[i]))
      guess_resized_axis (self, visit, stretch, i);
  return TRUE;
}

/* Scales follow a size that changes. What they make of one that does not may have to, as a pooled map that is
 * spread over the image again. */
static gboolean
guess_scaled (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const Stretch *stretch = data;
  const GraftInfo *result = self->values[visit->node->outputs[0]->id].info;
  gboolean needs_sizes = FALSE;

  for (int i = 0; i < stretch->count; i++)
    if (graft_extent_is_open (stretch->from[i])
        || (graft_extent_is_fixed (stretch->from[i]) && graft_extent_is_open (stretch->made[i])
            && !self->is_closing))
      return FALSE;
  for (int i = 0; i < stretch->count; i++)
    if (graft_extent_is_fixed (stretch->from[i]) && graft_extents_changes (self->extents, stretch->made[i]))
      needs_sizes = TRUE;
    else
      graft_extents_merge (self->extents, stretch->made[i], stretch->from[i]);
  for (int axis = 0; needs_sizes && axis < result->rank; axis++)
    g_array_append_vals (
        graft_retracer_get_mend (self, visit->node, GRAFT_SIZE_MEND_LIST, SIZES_INPUT)->entries,
        &(GraftSizeEntry){ (guint) axis, 0, result->dims[axis] }, 1);
  return TRUE;
}

static gboolean
retrace_scales (GraftRetracer *self, const GraftVisit *visit, int rank)
{
  GraftExtent *axes[GRAFT_MAX_RANK];
  Stretch stretch = { 0 };

  if (!graft_node_is (visit->node, "Resize") || visit->inputs->len < SIZES_INPUT
      || graft_node_find_attr (visit->node, "axes") != NULL)
    return FALSE;
  graft_retracer_apply_rule (self, visit);
  for (int axis = 0; axis < rank; axis++)
    {
      GraftExtent *scaled = axes[axis] =
          graft_extents_look_up (self->extents, self->values[visit->node->outputs[0]->id].info->dims[axis]);

      if (scaled->frozen > graft_retracer_get_axis (self, visit, 0, axis)->frozen
          && !graft_extents_changes (self->extents, scaled))
        axes[axis] = add_axis (self, &stretch, scaled->frozen, scaled);
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  graft_retracer_guess_later (self, visit, guess_scaled, g_memdup2 (&stretch, sizeof stretch));
  return TRUE;
}

/* Also CenterCropPad and AffineGrid, whose sizes are those of an image. */
gboolean
graft_retrace_resize (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftInfo *frozen = graft_retracer_get_frozen (self, visit->node->outputs[0]);
  const GraftAttr *chosen = graft_node_find_attr (visit->node, "axes");
  int input = graft_op_find_input (visit->op, GRAFT_INPUT_SIZES);
  gboolean is_grid = visit->op->axes == GRAFT_AXES_AFFINE_GRID;
  GraftExtent *axes[GRAFT_MAX_RANK];
  g_auto (GraftSizeList) sizes = { 0 };
  Stretch stretch = { 0 };

  if (input < 0 || !graft_size_list_read (visit, NULL, (guint) input, &sizes)
      || !graft_info_get_fixed_shape (frozen, NULL)
      || !g_str_equal (graft_node_get_string (visit->node, "keep_aspect_ratio_policy", "stretch"), "stretch"))
    return FALSE;
  if (sizes.dims->len == 0)
    return retrace_scales (self, visit, frozen->rank);
  for (int axis = 0; axis < frozen->rank; axis++)
    axes[axis] = is_grid && axis > 0 ? graft_extents_look_up (self->extents, graft_dim_int (1))
                                     : graft_retracer_get_axis (self, visit, 0, axis);
  if (is_grid)
    axes[frozen->rank - 1] = graft_extents_look_up (self->extents, frozen->dims[frozen->rank - 1]);
  for (guint i = is_grid ? 2 : 0; i < sizes.dims->len; i++)
    {
      int axis = chosen != NULL ? (int) (chosen->ints[i] + frozen->rank) % frozen->rank : (int) i - is_grid;
      GraftDim entry = graft_size_list_get (&sizes, i);

      if (!graft_dim_is_int (entry))
        axes[axis] = graft_extents_look_up (self->extents, entry);
      else if (entry.value != axes[axis]->frozen
               || (axis > 0 && graft_extents_changes (self->extents, axes[axis]))
               || (axis > 1 && graft_extent_is_open (axes[axis])))
        axes[axis] = add_axis (self, &stretch, entry.value, axes[axis]);
      graft_retracer_mend_entry (self, visit, &sizes, i, graft_extent_get_handle (axes[axis]));
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  graft_retracer_guess_later (self, visit, guess_resize, g_memdup2 (&stretch, sizeof stretch));
  return TRUE;
}
