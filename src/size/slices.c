/* The bounds of a Slice. */
#include "size/places.h"

typedef struct
{
  guint position;
  GraftExtent *axis, *kept;
  GraftDim bounds[2]; /* as the node has them */
  gint64 step;
} Cut;

static gint64
get_place (const Cut *cut, int which)
{
  gint64 number = cut->bounds[which].value;

  return CLAMP (number < 0 ? MAX (number, -cut->axis->frozen) + cut->axis->frozen : number, 0,
                cut->axis->frozen);
}

/* Whether the bound may be a size that was frozen: any number but 0, 1, -1 and "to the end". */
static gboolean
is_doubtful (const Cut *cut, int which)
{
  gint64 number = cut->bounds[which].value;

  return number >= -cut->axis->frozen && number <= cut->axis->frozen
         && (ABS (number) > 1 || number == cut->axis->frozen);
}

static GraftDim
explain_bound (GraftRetracer *self, const GraftVisit *visit, const Cut *cut, int which)
{
  if (!graft_dim_is_int (cut->bounds[which]))
    return cut->bounds[which];
  return graft_retracer_explain_place (self, visit, cut->axis,
                                       MAX (cut->bounds[which].value, -cut->axis->frozen), TRUE);
}

/* What the cut later meets has given its length, so only one of its ends is left to explain. */
static void
place_known_length (GraftRetracer *self, const GraftVisit *visit, const Cut *cut, GraftDim *places)
{
  GraftDim length = graft_extent_get_handle (cut->kept), size = graft_extent_get_handle (cut->axis);
  gint64 before = get_place (cut, 0), after = cut->axis->frozen - get_place (cut, 1);
  gboolean is_table = !graft_extents_changes (self->extents, cut->axis);
  gboolean start_is_firm = !is_doubtful (cut, 0), end_is_firm = !is_doubtful (cut, 1);

  if (!start_is_firm && !end_is_firm && ABS (before - after) <= 1 && (before > 2 || !is_table))
    places[0] = graft_dim_floor_div (
        graft_dim_add (graft_dim_sub (size, length), graft_dim_int (MAX (before - after, 0))),
        graft_dim_int (2));
  else if (!start_is_firm && (is_table ? cut->bounds[0].value < 0 : end_is_firm || after == 0))
    places[0] = graft_dim_sub (explain_bound (self, visit, cut, 1), length);
  else
    places[0] = explain_bound (self, visit, cut, 0);
  places[1] = graft_dim_add (places[0], length);
  /* Only a bound that was written out shows that the model crops this table to the size of its input. */
  if (is_table && end_is_firm && cut->bounds[0].value >= 0)
    graft_extents_equate (self->extents, cut->kept, graft_dim_int (cut->kept->frozen));
}

static void
settle_bounds (GraftRetracer *self, const GraftVisit *visit, const Cut *cut, const GraftDim *places)
{
  graft_extents_equate (self->extents, cut->kept,
                        graft_dim_ceil_div (graft_dim_sub (places[1], places[0]), graft_dim_int (cut->step)));
  graft_extents_require (self->extents, places[0], graft_dim_int (0));
  graft_extents_require (self->extents, graft_extent_get_handle (cut->axis), places[1]);
  graft_retracer_mend_place (self, visit, "starts", 1, cut->position, cut->axis, places[0]);
  graft_retracer_mend_place (self, visit, "ends", 2, cut->position, cut->axis, places[1]);
}

static gboolean
guess_cut (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const Cut *cut = data;
  GraftDim places[2];

  if (graft_extent_is_open (cut->axis))
    return FALSE;
  /* The rows of a table wait for what they meet. */
  if (graft_extent_is_fixed (cut->axis) && graft_extent_is_open (cut->kept) && !self->is_closing
      && !self->values[visit->node->inputs[0]->id].from_data)
    return FALSE;
  if (graft_extent_is_open (cut->kept) || cut->step != 1)
    for (int which = 0; which < 2; which++)
      places[which] = explain_bound (self, visit, cut, which);
  else
    place_known_length (self, visit, cut, places);
  settle_bounds (self, visit, cut, places);
  return TRUE;
}

static gboolean
guess_terms (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  const Cut *cut = data;

  if (graft_extent_is_open (cut->axis))
    return FALSE;
  settle_bounds (self, visit, cut,
                 (GraftDim[]){ explain_bound (self, visit, cut, 0), explain_bound (self, visit, cut, 1) });
  return TRUE;
}

/* Returns: (nullable): what is kept, if that is some of the terms that the axis was joined from */
static GraftExtent *
take_terms (GraftRetracer *self, const Cut *cut)
{
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  guint first, end;

  if (cut->step != 1 || !graft_dim_is_int (cut->bounds[0]) || !graft_dim_is_int (cut->bounds[1])
      || graft_dim_is_unknown (graft_size_find_boundary (cut->axis, get_place (cut, 0), terms, &first))
      || graft_dim_is_unknown (graft_size_find_boundary (cut->axis, get_place (cut, 1), terms, &end))
      || end <= first)
    return NULL;
  if (end - first == terms->len)
    return graft_extent_is_fixed (cut->axis) ? NULL : cut->axis;
  return graft_extents_add_joined (self->extents, GRAFT_EXTENT_TERMS, end - first,
                                   (GraftExtent **) terms->pdata + first);
}

/* Returns: (nullable): the extent of the result, unless the shape rule gives it */
static GraftExtent *
retrace_cut (GraftRetracer *self, const GraftVisit *visit, Cut *cut, gint64 frozen)
{
  if (cut->step <= 0 || cut->axis->frozen < 2 || frozen < 1
      || (graft_extent_is_fixed (cut->axis) && self->values[visit->node->inputs[0]->id].from_data)
      || graft_dim_is_unknown (cut->bounds[0]) || graft_dim_is_unknown (cut->bounds[1]))
    return NULL;
  if ((cut->kept = take_terms (self, cut)) != NULL)
    graft_retracer_guess_later (self, visit, guess_terms, g_memdup2 (cut, sizeof *cut));
  else if (is_doubtful (cut, 0) || is_doubtful (cut, 1))
    {
      cut->kept = graft_extents_add_open (self->extents, frozen, GRAFT_EXTENT_DERIVED);
      graft_retracer_guess_later (self, visit, guess_cut, g_memdup2 (cut, sizeof *cut));
    }
  return cut->kept;
}

gboolean
graft_retrace_slice (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftValue *output = visit->node->outputs[0];
  const GraftInfo *frozen = graft_retracer_get_frozen (self, output), *data = visit->inputs->pdata[0];
  g_auto (GraftSizeList) starts = { 0 };
  g_auto (GraftSizeList) ends = { 0 };
  g_auto (GraftSizeList) chosen = { 0 };
  g_auto (GraftSizeList) steps = { 0 };
  GraftExtent *axes[GRAFT_MAX_RANK];

  if (data->elements != NULL || data->tensor != NULL || !graft_size_list_read (visit, "starts", 1, &starts)
      || !graft_size_list_read (visit, "ends", 2, &ends) || !graft_size_list_read (visit, "axes", 3, &chosen)
      || !graft_size_list_read (visit, NULL, 4, &steps))
    return FALSE;
  graft_retracer_apply_rule (self, visit);
  for (int axis = 0; axis < frozen->rank; axis++)
    axes[axis] = graft_extents_look_up (self->extents, self->values[output->id].info->dims[axis]);
  for (guint i = 0; i < starts.dims->len; i++)
    {
      gint64 named = chosen.dims->len > 0 ? graft_size_list_get (&chosen, i).value : i;
      int axis = (int) (named + frozen->rank) % frozen->rank;
      Cut cut = { i,
                  graft_retracer_get_axis (self, visit, 0, axis),
                  NULL,
                  { graft_size_list_get (&starts, i), graft_size_list_get (&ends, i) },
                  steps.dims->len > 0 ? graft_size_list_get (&steps, i).value : 1 };

      if (retrace_cut (self, visit, &cut, frozen->dims[axis].value) != NULL)
        axes[axis] = cut.kept;
      else if (cut.step < 0 && (is_doubtful (&cut, 0) || is_doubtful (&cut, 1))
               && graft_extents_changes (self->extents, cut.axis))
        graft_extents_fix (self->extents, cut.axis);
    }
  graft_retracer_set_axes (self, visit, 0, axes);
  return TRUE;
}
