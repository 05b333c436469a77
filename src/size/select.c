/* Operators that pick places along an axis by number: Slice, Gather and their kin. */
#include "size/retracer.h"
#include "tensor/convert.h"

static const GraftSizeAnswer from_start = { "start", N_ ("Counted from the start") };
static const GraftSizeAnswer from_end = { "end", N_ ("Counted from the end") };
static const GraftSizeAnswer like_value = { "value", N_ ("The size of an earlier value") };
static const GraftSizeAnswer at_half = { "half", N_ ("Half of the axis") };

/* The terms of @axis before @place, as a size. Unknown if no term ends there. */
static GraftDim
find_boundary (GraftRetracer *self, GraftExtent *axis, gint64 place, GPtrArray *terms, guint *n_before)
{
  GraftDim size = graft_dim_int (0);
  gint64 reached = 0;

  g_ptr_array_set_size (terms, 0);
  graft_extent_collect_parts (axis, GRAFT_EXTENT_TERMS, terms);
  for (*n_before = 0; reached < place && *n_before < terms->len; ++*n_before)
    {
      reached += ((GraftExtent *) terms->pdata[*n_before])->frozen;
      size = graft_dim_add (size, graft_extent_get_handle (terms->pdata[*n_before]));
    }
  return reached == place ? size : graft_dim_unknown ();
}

/* Where the constant @number lies at other sizes of @axis, counted from its start. */
static GraftDim
explain_place (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis, gint64 number,
               gboolean is_bound)
{
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  gint64 frozen = axis->frozen, place = CLAMP (number < 0 ? number + frozen : number, 0, frozen);
  guint n_before;
  GraftDim size = graft_extent_get_handle (axis),
           boundary = find_boundary (self, axis, place, terms, &n_before);
  GraftDim places[] = { graft_dim_int (place), graft_dim_sub (size, graft_dim_int (frozen - place)),
                        graft_dim_floor_div (size, graft_dim_int (2)), graft_dim_unknown () };
  GraftExtent *like;
  g_autofree char *title = NULL;
  g_autofree char *key = NULL;
  int usual;

  if (!graft_dim_is_unknown (boundary) || !graft_extents_changes (self->extents, axis))
    return graft_dim_is_unknown (boundary) ? places[0] : boundary;
  /* Exporters keep a negative number as it was written, so it has no other reading. */
  if (number < 0 || (number == 1 && frozen > 2))
    return places[number < 0];
  like =
      graft_retracer_find_like (self, graft_retracer_find_root (self, graft_extent_find (axis)->size), place);
  like = is_bound && 2 * place > frozen ? like : NULL;
  places[3] = like != NULL ? like->size : places[3];
  usual = like != NULL ? 3 : 2 * place == frozen && frozen > 4 ? 2 : 2 * place > frozen;
  title = g_strdup_printf (_ ("Place %lld of %lld"), (long long) place, (long long) frozen);
  key = g_strdup_printf ("%s:%lld", graft_node_get_label (visit->node), (long long) place);
  return places[graft_retracer_choose (self, visit->node, key, title,
                                       (const GraftSizeAnswer *[]){ &from_start, &from_end,
                                                                    2 * place == frozen ? &at_half : NULL,
                                                                    like != NULL ? &like_value : NULL },
                                       4, usual)];
}

/* A place at a fixed distance from the end stays a constant. */
static void
mend_place (GraftRetracer *self, const GraftVisit *visit, const char *attr, guint input, guint position,
            GraftExtent *axis, GraftDim place)
{
  GraftDim size = graft_extents_expand (self->extents, graft_extent_get_handle (axis));
  GraftDim margin = graft_dim_sub (place = graft_extents_expand (self->extents, place), size);
  g_auto (GraftSizeList) list = { 0 };
  gint64 number;

  graft_size_list_read (visit, attr, input, &list);
  number = graft_size_list_get (&list, position).value;
  if (graft_dim_is_int (place) && (graft_dim_is_int (size) || number >= 0 || place.value == 0))
    return;
  if (graft_dim_is (margin, 0) && number > axis->frozen)
    return;
  if (graft_dim_is_int (margin))
    place = margin.value < 0 ? margin : graft_dim_int (G_MAXINT32);
  graft_retracer_mend_entry (self, visit, &list, position, place);
}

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
  return explain_place (self, visit, cut->axis, MAX (cut->bounds[which].value, -cut->axis->frozen), TRUE);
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
  mend_place (self, visit, "starts", 1, cut->position, cut->axis, places[0]);
  mend_place (self, visit, "ends", 2, cut->position, cut->axis, places[1]);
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
      || graft_dim_is_unknown (find_boundary (self, cut->axis, get_place (cut, 0), terms, &first))
      || graft_dim_is_unknown (find_boundary (self, cut->axis, get_place (cut, 1), terms, &end))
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

/* Constant indices */

static gboolean
has_changing_axis (GraftRetracer *self, const GraftVisit *visit, guint input)
{
  for (int axis = 0; axis < ((GraftInfo *) visit->inputs->pdata[input])->rank; axis++)
    if (graft_extents_changes (self->extents, graft_retracer_get_axis (self, visit, input, axis)))
      return TRUE;
  return FALSE;
}

/* An input such as a mask, of which there is one index for each element, has to grow with the indices. */
static void
follow_indices (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis)
{
  g_autoptr (GPtrArray) factors = g_ptr_array_new ();

  graft_extent_collect_parts (axis, GRAFT_EXTENT_FACTORS, factors);
  axis = factors->len > 0 ? factors->pdata[factors->len - 1] : axis;
  for (int i = 0; i < ((GraftInfo *) visit->inputs->pdata[1])->rank; i++)
    {
      GraftExtent *indexed = graft_retracer_get_axis (self, visit, 1, i);

      if (axis->is_input && graft_extent_is_open (axis) && indexed->frozen == axis->frozen
          && graft_extents_changes (self->extents, indexed))
        graft_extents_merge (self->extents, axis, indexed);
    }
}

/* Whether the indices are the same for every input of every size. */
static gboolean
has_constant_indices (GraftRetracer *self, const GraftVisit *visit)
{
  return !self->values[visit->node->inputs[1]->id].from_data && !has_changing_axis (self, visit, 1)
         && ((GraftInfo *) visit->inputs->pdata[1])->elements == NULL;
}

/* Returns: the largest of every @stride-th index from @first on; G_MAXINT64 if they cannot be read */
static gint64
find_largest (const GraftTensor *indices, gint64 first, gint64 stride)
{
  gint64 largest = indices != NULL ? 0 : G_MAXINT64;

  for (gint64 i = first; indices != NULL && i < indices->count; i += stride)
    largest = MAX (largest, graft_tensor_get_int (indices, i));
  return largest;
}

/* Indices near the start may well be meant to stay there. */
static void
check_reach (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis, gint64 largest)
{
  static const GraftSizeAnswer refuse = { "refuse", N_ ("Made for the old size") };

  if (!graft_extents_changes (self->extents, axis) || largest == 0)
    return;
  if (graft_retracer_choose (self, visit->node, NULL, _ ("Its constant indices"),
                             (const GraftSizeAnswer *[]){ &refuse, &from_start }, 2,
                             largest < axis->frozen / 2)
      == 0)
    graft_retracer_refuse (
        self, visit->node,
        _ ("The indices in “%s” were made for a size of %lld, by no rule that Graft knows. "
           "Export the model again at the size that you need."),
        visit->node->inputs[1]->name, (long long) axis->frozen);
  else if (largest < G_MAXINT64)
    graft_extents_require (self->extents, graft_extent_get_handle (axis), graft_dim_int (largest + 1));
}

/* Indices that step along the whole of @axis, as those of frames do, get more steps when it grows. */
static gboolean
follow_steps (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis, const GraftTensor *indices)
{
  gint64 left = axis->frozen - 1 - find_largest (indices, 0, 1), stride = 1, step = 0;
  int longest = -1;

  for (int i = indices->rank; i-- > 0; stride *= indices->shape[i])
    if (indices->shape[i] > 1)
      {
        gint64 own = graft_tensor_get_int (indices, stride) - graft_tensor_get_int (indices, 0);

        if (longest < 0 || ABS (own) * indices->shape[i] > step * indices->shape[longest])
          {
            longest = i;
            step = ABS (own);
          }
      }
  if (left >= step || graft_tensor_get_int (indices, indices->count - 1) != axis->frozen - 1 - left
      || !graft_extent_is_open (graft_retracer_get_axis (self, visit, 1, longest)))
    return FALSE;
  graft_extents_equate (
      self->extents, graft_retracer_get_axis (self, visit, 1, longest),
      graft_dim_add (graft_dim_floor_div (
                         graft_dim_add (graft_extent_get_handle (axis), graft_dim_int (left - axis->frozen)),
                         graft_dim_int (step)),
                     graft_dim_int (indices->shape[longest])));
  return TRUE;
}

static gboolean
is_grid (GraftRetracer *self, GraftExtent *axis)
{
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  GraftExtent *root = graft_retracer_find_root (self, graft_extent_find (axis)->size);

  graft_extent_collect_parts (axis, GRAFT_EXTENT_TERMS, terms);
  for (guint i = 0; i < terms->len; i++)
    {
      g_autoptr (GPtrArray) factors = g_ptr_array_new ();

      graft_extent_collect_parts (terms->pdata[i], GRAFT_EXTENT_FACTORS, factors);
      if (factors->len > 1 && graft_extents_changes (self->extents, terms->pdata[i]))
        return root == NULL || graft_retracer_is_spatial (self, root);
    }
  return FALSE;
}

/* Positions that pick the rows of a learned table. Those of a sequence go on as far as there are rows. */
static void
check_look_up (GraftRetracer *self, const GraftVisit *visit, gint64 n_rows)
{
  g_autoptr (GraftTensor) indices = graft_retracer_dup_data (self, visit->node->inputs[1]);
  gint64 largest = find_largest (indices, 0, 1);

  for (int axis = 0; axis < ((GraftInfo *) visit->inputs->pdata[1])->rank; axis++)
    {
      GraftExtent *along = graft_retracer_get_axis (self, visit, 1, axis);

      if (is_grid (self, along))
        graft_retracer_refuse (
            self, visit->node,
            _ ("“%s” holds a learned position for each place of a grid of one size. Export the model at the "
               "size that you need, or simplify it and then choose to interpolate the table."),
            visit->node->inputs[0]->name);
      else if (graft_extents_changes (self->extents, along) && indices != NULL
               && largest == graft_tensor_get_int (indices, indices->count - 1)
               && largest == graft_tensor_get_int (indices, 0) + along->frozen - 1)
        graft_extents_require (self->extents, graft_dim_int (n_rows - 1 - largest + along->frozen),
                               graft_extent_get_handle (along));
    }
}

static gboolean
guess_gathered (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  GraftExtent *axis =
      graft_retracer_get_axis (self, visit, 0, (int) graft_node_get_int (visit->node, "axis", 0));
  g_autoptr (GraftTensor) indices = NULL;

  follow_indices (self, visit, axis);
  if (graft_extent_is_open (axis))
    return FALSE;
  if (graft_extent_is_fixed (axis) && !self->values[visit->node->inputs[1]->id].from_data)
    {
      if (!self->is_closing)
        return FALSE;
      check_look_up (self, visit, axis->frozen);
    }
  if (!graft_extents_changes (self->extents, axis) || !has_constant_indices (self, visit))
    return TRUE;
  indices = graft_retracer_dup_data (self, visit->node->inputs[1]);
  if (indices != NULL && indices->count == 1)
    {
      GraftDim place = explain_place (self, visit, axis, graft_tensor_get_int (indices, 0), FALSE);

      graft_extents_require (self->extents, graft_extent_get_handle (axis),
                             graft_dim_add (place, graft_dim_int (1)));
      graft_extents_require (self->extents, place, graft_dim_int (0));
      mend_place (self, visit, NULL, 1, 0, axis, place);
    }
  else if (indices == NULL || indices->count == 0 || !follow_steps (self, visit, axis, indices))
    check_reach (self, visit, axis, find_largest (indices, 0, 1));
  return TRUE;
}

gboolean
graft_retrace_gather (GraftRetracer *self, const GraftVisit *visit)
{
  graft_retracer_guess_later (self, visit, guess_gathered, NULL);
  return FALSE;
}

static gboolean
guess_indexed (GraftRetracer *self, const GraftVisit *visit, gpointer data)
{
  g_autoptr (GraftTensor) indices = NULL;
  gint64 first = graft_node_get_int (visit->node, "batch_dims", 0), depth;

  for (int axis = 0; axis < ((GraftInfo *) visit->inputs->pdata[0])->rank; axis++)
    follow_indices (self, visit, graft_retracer_get_axis (self, visit, 0, axis));
  if (!has_changing_axis (self, visit, 0) || !has_constant_indices (self, visit))
    return TRUE;
  indices = graft_retracer_dup_data (self, visit->node->inputs[1]);
  depth = graft_retracer_get_axis (self, visit, 1, -1)->frozen;
  if (visit->op->axes == GRAFT_AXES_INDEX_ELEMENTS)
    {
      first = graft_node_get_int (visit->node, "axis", 0);
      depth = 1;
    }
  for (gint64 i = 0; i < depth; i++)
    check_reach (self, visit, graft_retracer_get_axis (self, visit, 0, (int) (first + i)),
                 find_largest (indices, i, depth));
  return TRUE;
}

gboolean
graft_retrace_indexing (GraftRetracer *self, const GraftVisit *visit)
{
  int rank = ((GraftInfo *) visit->inputs->pdata[0])->rank;

  /* The rule needs the number of coordinates. */
  if (visit->op->axes != GRAFT_AXES_INDEX_ELEMENTS && ((GraftInfo *) visit->inputs->pdata[1])->rank > 0)
    {
      GraftInfo *indices = visit->inputs->pdata[1];

      graft_extents_fix (self->extents, graft_retracer_get_axis (self, visit, 1, -1));
      visit->inputs->pdata[1] = graft_extents_refresh (self->extents, indices);
      graft_info_unref (indices);
    }
  /* Indices may be fewer than the elements along the other axes, but seldom are. */
  for (int axis = 0; visit->op->axes == GRAFT_AXES_INDEX_ELEMENTS && axis < rank; axis++)
    {
      GraftExtent *own = graft_retracer_get_axis (self, visit, 0, axis);
      GraftExtent *indexed = graft_retracer_get_axis (self, visit, 1, axis);

      if (axis != (graft_node_get_int (visit->node, "axis", 0) + rank) % rank
          && own->frozen == indexed->frozen)
        graft_extents_merge (self->extents, own, indexed);
    }
  graft_retracer_guess_last (self, visit, guess_indexed, NULL);
  return FALSE;
}

/* Taking all is a sort. */
gboolean
graft_retrace_top_k (GraftRetracer *self, const GraftVisit *visit)
{
  int input = graft_op_find_input (visit->op, GRAFT_INPUT_PICKS), rank;
  GraftExtent *axes[GRAFT_MAX_RANK], *along;
  g_auto (GraftSizeList) count = { 0 };

  if (input < 0 || !graft_size_list_read (visit, "k", (guint) input, &count) || count.dims->len != 1
      || !graft_dim_is_int (graft_size_list_get (&count, 0)))
    return FALSE;
  rank = ((GraftInfo *) visit->inputs->pdata[0])->rank;
  along = graft_retracer_get_axis (self, visit, 0, (int) graft_node_get_int (visit->node, "axis", -1));
  if (!graft_dim_is (graft_size_list_get (&count, 0), along->frozen))
    {
      graft_extents_require (self->extents, graft_extent_get_handle (along), graft_size_list_get (&count, 0));
      return FALSE;
    }
  for (int axis = 0; axis < rank; axis++)
    axes[axis] = graft_retracer_get_axis (self, visit, 0, axis);
  graft_retracer_mend_entry (self, visit, &count, 0, graft_extent_get_handle (along));
  graft_retracer_set_axes (self, visit, 0, axes);
  graft_retracer_set_axes (self, visit, 1, axes);
  return TRUE;
}
