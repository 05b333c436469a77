/* Operators that merge axes and cut them again: Reshape and its kin, Concat and Split. */
#include "size/retracer.h"

static gboolean
is_traced (const GPtrArray *axes)
{
  for (guint i = 0; i < axes->len; i++)
    if (((GraftExtent *) axes->pdata[i])->frozen <= 0)
      return FALSE;
  return TRUE;
}

/* Where data decides a size, the axes on either side of it are matched one by one. */
static void
align_ends (GraftExtents *extents, const GPtrArray *before, const GPtrArray *after)
{
  for (int from_end = 0; from_end < 2; from_end++)
    for (guint i = 0; i < MIN (before->len, after->len); i++)
      {
        GraftExtent *a = before->pdata[from_end ? before->len - 1 - i : i];
        GraftExtent *b = after->pdata[from_end ? after->len - 1 - i : i];

        if (a->frozen <= 0 || a->frozen != b->frozen)
          break;
        graft_extents_merge (extents, a, b);
      }
}

/* `[1, 1, 7, 1, 7, C]` cuts a 7×7 map into windows of 7×7, and does not tell that from no cut at all. */
static gboolean
check_windows (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const GraftInfo *result = self->values[visit->node->outputs[0]->id].info;
  GraftExtent *axes[GRAFT_MAX_RANK];

  for (int i = 0; i < result->rank; i++)
    axes[i] = graft_extents_look_up (self->extents, result->dims[i]);
  for (int i = 1; i + 3 < result->rank; i++)
    if (graft_dim_is (axes[i]->size, 1) && graft_extents_changes (self->extents, axes[i + 1])
        && graft_dim_is (axes[i + 2]->size, 1) && graft_extents_changes (self->extents, axes[i + 3]))
      graft_retracer_refuse (
          self, visit->node,
          _ ("It cuts its input into windows, and at the old size one window covers all of "
             "it. Export the model at a size that has several."));
  return TRUE;
}

static GraftExtent *
read_target_entry (GraftRetracer *self, const GraftVisit *visit, const GraftSizeList *target, int axis)
{
  GraftDim frozen = graft_retracer_get_frozen (self, visit->node->outputs[0])->dims[axis];
  GraftDim entry = graft_size_list_get (target, (guint) axis);
  GraftExtent *extent;

  if (!graft_dim_is_int (frozen))
    return graft_extents_look_up (self->extents, graft_dim_unknown ());
  if (graft_dim_is (entry, 0) && frozen.value != 0)
    return graft_retracer_get_axis (self, visit, 0, axis);
  if (!graft_retracer_is_constant (self, entry)
      && graft_dim_same (graft_extents_freeze (self->extents, entry), frozen))
    return graft_extents_look_up (self->extents, entry);
  extent = graft_extents_add_open (self->extents, frozen.value, GRAFT_EXTENT_LOOSE);
  graft_retracer_mend_entry (self, visit, target, (guint) axis, graft_extent_get_handle (extent));
  return extent;
}

/* The rule would leave the rank open, since a handle may or may not be 1. */
static gboolean
squeeze (GraftRetracer *self, const GraftVisit *visit)
{
  int rank = ((GraftInfo *) visit->inputs->pdata[0])->rank, n_kept = 0;
  GraftExtent *kept[GRAFT_MAX_RANK];
  g_auto (GraftSizeList) axes = { 0 };

  if (!graft_size_list_read (visit, "axes", 1, &axes))
    return FALSE;
  for (int axis = 0; axis < rank; axis++)
    {
      GraftExtent *extent = graft_retracer_get_axis (self, visit, 0, axis);
      gboolean dropped = axes.dims->len == 0 && extent->frozen == 1;

      for (guint i = 0; i < axes.dims->len; i++)
        dropped |= (graft_size_list_get (&axes, i).value + rank) % rank == axis;
      if (dropped)
        graft_extents_fix (self->extents, extent);
      else
        kept[n_kept++] = extent;
    }
  if (n_kept != graft_retracer_get_frozen (self, visit->node->outputs[0])->rank)
    return FALSE;
  graft_retracer_set_axes (self, visit, 0, kept);
  return TRUE;
}

static gboolean
flatten (GraftRetracer *self, const GraftVisit *visit, const GPtrArray *before)
{
  gint64 axis = graft_node_get_int (visit->node, "axis", 1);
  GraftExtent **axes = (GraftExtent **) before->pdata;
  guint cut = (guint) (axis < 0 ? axis + before->len : axis);

  graft_retracer_set_axes (
      self, visit, 0,
      (GraftExtent *[]){
          graft_extents_add_joined (self->extents, GRAFT_EXTENT_FACTORS, cut, axes),
          graft_extents_add_joined (self->extents, GRAFT_EXTENT_FACTORS, before->len - cut, axes + cut),
      });
  return TRUE;
}

gboolean
graft_retrace_reshape (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftInfo *data = visit->inputs->pdata[0];
  int rank = graft_retracer_get_frozen (self, visit->node->outputs[0])->rank;
  g_autoptr (GPtrArray) before = g_ptr_array_new ();
  g_autoptr (GPtrArray) after = g_ptr_array_new ();
  g_auto (GraftSizeList) target = { 0 };

  if (data->tensor != NULL || data->elements != NULL || data->rank == 0)
    return FALSE;
  for (int axis = 0; axis < data->rank; axis++)
    g_ptr_array_add (before, graft_retracer_get_axis (self, visit, 0, axis));
  if (graft_node_is (visit->node, "Squeeze"))
    return squeeze (self, visit);
  if (graft_node_is (visit->node, "Flatten"))
    return flatten (self, visit, before);
  if (!graft_node_is (visit->node, "Reshape") || !graft_size_list_read (visit, "shape", 1, &target))
    return FALSE;
  for (int axis = 0; axis < rank; axis++)
    g_ptr_array_add (after, read_target_entry (self, visit, &target, axis));
  if (is_traced (before) && is_traced (after))
    graft_extents_align (self->extents, GRAFT_EXTENT_FACTORS, before, after);
  else
    align_ends (self->extents, before, after);
  for (int axis = 0; axis < rank; axis++)
    {
      GraftExtent *extent = graft_extent_find (after->pdata[axis]);

      if (extent->frozen == 1 && graft_extent_is_open (extent) && extent->origin == GRAFT_EXTENT_LOOSE)
        graft_extents_fix (self->extents, extent);
    }
  /* Late, since an earlier cut may have left it open whether the map changes. */
  if (rank >= 6)
    graft_retracer_guess_last (self, visit, check_windows, NULL);

  graft_retracer_set_axes (self, visit, 0, (GraftExtent **) after->pdata);
  return TRUE;
}

static int
read_axis (const GraftVisit *visit, int rank, int usual)
{
  return (int) ((graft_node_get_int (visit->node, "axis", usual) + rank) % rank);
}

gboolean
graft_retrace_concat (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftInfo *frozen = graft_retracer_get_frozen (self, visit->node->outputs[0]);
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  GraftExtent *axes[GRAFT_MAX_RANK] = { NULL };
  int joined = read_axis (visit, frozen->rank, 1);

  /* A list of sizes keeps its elements. */
  if (frozen->tensor != NULL && ((GraftInfo *) visit->inputs->pdata[0])->elements != NULL)
    return FALSE;
  for (guint i = 0; i < visit->inputs->len; i++)
    for (int axis = 0; ((GraftInfo *) visit->inputs->pdata[i])->rank == frozen->rank && axis < frozen->rank;
         axis++)
      {
        GraftExtent *extent = graft_retracer_get_axis (self, visit, i, axis);

        if (axis == joined)
          g_ptr_array_add (terms, extent);
        else if (axes[axis] == NULL || axes[axis]->frozen < 0)
          axes[axis] = extent;
        else
          graft_extents_merge (self->extents, axes[axis], extent);
      }
  axes[joined] =
      graft_extents_add_joined (self->extents, GRAFT_EXTENT_TERMS, terms->len, (GraftExtent **) terms->pdata);
  graft_retracer_set_axes (self, visit, 0, axes);
  return TRUE;
}

typedef struct
{
  GraftExtent *whole;
  guint count;
  GraftExtent *parts[];
} EvenSplit;

static gboolean
guess_even_split (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const EvenSplit *split = data;

  if (graft_extent_is_open (split->whole))
    return FALSE;
  for (guint i = 0; i < split->count; i++)
    if (graft_extent_is_open (split->parts[i]))
      graft_extents_equate (
          self->extents, split->parts[i],
          graft_dim_ceil_div (graft_extent_get_handle (split->whole), graft_dim_int (split->count)));
  return TRUE;
}

gboolean
graft_retrace_split (GraftRetracer *self, const GraftVisit *visit)
{
  int rank = ((GraftInfo *) visit->inputs->pdata[0])->rank, cut = read_axis (visit, rank, 0);
  g_autoptr (GPtrArray) whole = g_ptr_array_new ();
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  GraftExtent *axes[GRAFT_MAX_RANK];
  g_auto (GraftSizeList) lengths = { 0 };
  gboolean even = TRUE;
  EvenSplit *split;

  for (int axis = 0; axis < rank; axis++)
    axes[axis] = graft_retracer_get_axis (self, visit, 0, axis);
  g_ptr_array_add (whole, axes[cut]);
  if (graft_extent_is_fixed (axes[cut]) || axes[cut]->frozen < 0
      || !graft_size_list_read (visit, "split", 1, &lengths) || lengths.dims->len != visit->node->n_outputs)
    return FALSE;
  for (guint i = 0; i < lengths.dims->len; i++)
    {
      GraftDim length = graft_size_list_get (&lengths, i);

      axes[cut] = graft_dim_is_int (length)
                      ? graft_extents_add_open (self->extents, length.value, GRAFT_EXTENT_LOOSE)
                      : graft_extents_look_up (self->extents, length);
      even &= graft_dim_same (length, graft_size_list_get (&lengths, 0));
      g_ptr_array_add (parts, axes[cut]);
      graft_retracer_mend_entry (self, visit, &lengths, i, graft_extent_get_handle (axes[cut]));
      graft_retracer_set_axes (self, visit, i, axes);
    }
  if (is_traced (parts))
    graft_extents_align (self->extents, GRAFT_EXTENT_TERMS, whole, parts);
  if (!even)
    return TRUE;
  split = g_malloc (sizeof *split + parts->len * sizeof (GraftExtent *));
  split->whole = whole->pdata[0];
  split->count = parts->len;
  memcpy (split->parts, parts->pdata, parts->len * sizeof (GraftExtent *));
  graft_retracer_guess_later (self, visit, guess_even_split, split);
  return TRUE;
}

/* Windows, patches and frames keep their size, and there are more of them. Of two terms, the smaller is taken
 * for a fixed margin. */
static void
settle_cut (GraftRetracer *self, const GraftExtentCut *cut)
{
  static const GraftSizeAnswer first = { "first", N_ ("The first part grows") };
  static const GraftSizeAnswer last = { "last", N_ ("The last part grows") };
  int grows = cut->join == GRAFT_EXTENT_TERMS && cut->inner->frozen > cut->outer->frozen;

  if (graft_extents_changes (self->extents, cut->whole))
    {
      g_autofree char *title = g_strdup_printf (
          cut->join == GRAFT_EXTENT_TERMS ? _ ("Cutting %lld into %lld + %lld")
                                          : _ ("Cutting %lld into %lld × %lld"),
          (long long) cut->whole->frozen, (long long) cut->outer->frozen, (long long) cut->inner->frozen);

      grows = graft_retracer_choose (self, cut->node, NULL, title,
                                     (const GraftSizeAnswer *[]){ &first, &last }, 2, grows);
    }
  self->extents->node = cut->node;
  graft_extents_fix (self->extents, grows == 0 ? cut->inner : cut->outer);
}

gboolean
graft_retracer_settle_cut (GraftRetracer *self, guint *first)
{
  for (guint i = *first; i < self->extents->cuts->len; i++)
    {
      GraftExtentCut cut = g_array_index (self->extents->cuts, GraftExtentCut, i);

      if (!graft_extent_is_open (cut.outer) || !graft_extent_is_open (cut.inner))
        *first += i == *first;
      else if (!graft_extent_is_open (cut.whole))
        {
          settle_cut (self, &cut);
          return TRUE;
        }
    }
  return FALSE;
}

static guint
count_axes (GraftRetracer *self, const GPtrArray *axes, gboolean open)
{
  guint count = 0;

  for (guint i = 0; i < axes->len; i++)
    count +=
        open ? graft_extent_is_open (axes->pdata[i]) : graft_extents_changes (self->extents, axes->pdata[i]);
  return count;
}

void
graft_retracer_check_tangles (GraftRetracer *self)
{
  for (guint i = 0; i < self->extents->tangles->len; i++)
    {
      const GraftExtentTangle *tangle = &g_array_index (self->extents->tangles, GraftExtentTangle, i);

      if (count_axes (self, tangle->before, FALSE) > 0 && count_axes (self, tangle->after, TRUE) > 1)
        graft_retracer_refuse (self, tangle->node,
                               _ ("It mixes an axis that changes with others, so that nothing tells which of "
                                  "its sizes should follow. Compute its target from the input first."));
    }
}
