/* Operators that pick places along an axis by constant indices: Gather and its kin. */
#include "size/places.h"
#include "tensor/convert.h"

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
                             (const GraftSizeAnswer *[]){ &refuse, &graft_size_from_start }, 2,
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
      GraftDim place =
          graft_retracer_explain_place (self, visit, axis, graft_tensor_get_int (indices, 0), FALSE);

      graft_extents_require (self->extents, graft_extent_get_handle (axis),
                             graft_dim_add (place, graft_dim_int (1)));
      graft_extents_require (self->extents, place, graft_dim_int (0));
      graft_retracer_mend_place (self, visit, NULL, 1, 0, axis, place);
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
