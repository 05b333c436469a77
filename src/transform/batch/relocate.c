#include "transform/batch/relocate.h"

/* One sample's sizes, as the reader sees them, with the batch nowhere yet. */
static GraftDims
get_sample_dims (const GraftMender *mender, const GraftMend *mend, GraftPlace place)
{
  GraftDims dims = graft_dims_of (mender->plan->frozen, mend->value, place.padding);
  int axis = mend->to.axis - mend->to.padding + place.padding;

  if (mender->plan->frozen_size > 1)
    dims.dims[axis] = graft_dim_floor_div (dims.dims[axis], graft_dim_int (mender->plan->frozen_size));
  return dims;
}

static GraftDims
get_dims (const GraftMender *mender, const GraftMend *mend, GraftPlace place)
{
  GraftDims sample = get_sample_dims (mender, mend, place);

  return graft_place_resize (place, &sample, 1, mender->plan->batch);
}

static GraftValue *
swap_axes (GraftMender *mender, GraftValue *value, int rank, int a, int b)
{
  gint64 perm[GRAFT_MAX_RANK + 1];

  for (int i = 0; i < rank; i++)
    perm[i] = i == a ? b : i == b ? a : i;
  return graft_add_transpose (mender->b, value, (guint) rank, perm);
}

/* Splits the batch out, swaps it with the elements between its two places, and folds it back in. */
static GraftValue *
move (GraftMender *mender, const GraftMend *mend, GraftValue *value, GraftPlace from, GraftPlace to)
{
  GraftDims from_sample = get_sample_dims (mender, mend, from),
            to_sample = get_sample_dims (mender, mend, to);
  GraftDims in = get_dims (mender, mend, from), out = get_dims (mender, mend, to), split, swapped;
  GraftDim from_stride = graft_place_stride (from, &from_sample),
           to_stride = graft_place_stride (to, &to_sample);
  gboolean inwards = graft_dim_is_multiple (from_stride, to_stride);
  GraftDim wide = inwards ? from_stride : to_stride, narrow = inwards ? to_stride : from_stride;
  GraftDim outer = graft_dim_floor_div (graft_dims_product (&from_sample, 0), wide);
  GraftDim between = graft_dim_floor_div (wide, narrow), batch = mender->plan->batch;

  if (graft_dim_matches (from_stride, to_stride))
    return graft_mender_reshape (mender, value, &in, &out);
  if (in.rank == out.rank && from.kind == to.kind && graft_place_is_whole_axis (from, &from_sample, 1)
      && graft_place_is_whole_axis (to, &to_sample, 1))
    return swap_axes (mender, value, in.rank, from.axis, to.axis);
  if (!graft_dim_is_multiple (wide, narrow))
    {
      GraftPlace front = graft_place_on_extra_axis (0);

      if (from.kind != GRAFT_PLACE_EXTRA && to.kind != GRAFT_PLACE_EXTRA)
        return move (mender, mend, move (mender, mend, value, from, front), front, to);
      graft_mender_give_up (mender);
      return value;
    }
  split = (GraftDims){ 4, { outer, inwards ? batch : between, inwards ? between : batch, narrow } };
  swapped = (GraftDims){ 4, { outer, split.dims[2], split.dims[1], narrow } };
  value = swap_axes (mender, graft_mender_reshape (mender, value, &in, &split), 4, 1, 2);
  return graft_mender_reshape (mender, value, &swapped, &out);
}

GraftValue *
graft_relocate_move (GraftMender *mender, const GraftMend *mend, GraftValue *value)
{
  return move (mender, mend, value, mend->from, mend->to);
}

/* Returns: @to if the batch has an axis to itself there, else an extra axis from which to move it */
static GraftPlace
get_working_place (const GraftMender *mender, const GraftMend *mend)
{
  GraftDims sample = get_sample_dims (mender, mend, mend->to);

  return graft_place_is_whole_axis (mend->to, &sample, 1) ? mend->to : graft_place_on_extra_axis (0);
}

/* Adds @step times each sample's number; broadcasting repeats a shared @value. */
static GraftValue *
add_steps (GraftMender *mender, const GraftMend *mend, GraftValue *value, GraftValue *step)
{
  GraftPlace place = get_working_place (mender, mend);
  GraftValue *offsets = graft_mender_sample_numbers (mender, place.axis, get_dims (mender, mend, place).rank);

  offsets = graft_add_cast (mender->b, offsets, graft_shapes_get (mender->plan->frozen, mend->value)->dtype);
  value = GRAFT_OP (mender->b, "Add", value, GRAFT_OP (mender->b, "Mul", offsets, step));
  return move (mender, mend, value, place, mend->to);
}

static GraftValue *
add_size_list (GraftMender *mender, const GraftMend *mend, const GArray *sizes)
{
  return graft_add_cast (mender->b,
                         graft_mender_sizes (mender, (const GraftDim *) sizes->data, (int) sizes->len, NULL),
                         graft_shapes_get (mender->plan->frozen, mend->value)->dtype);
}

GraftValue *
graft_relocate_offset (GraftMender *mender, const GraftMend *mend, GraftValue *value)
{
  if (mend->from.kind != GRAFT_PLACE_NONE)
    value = move (mender, mend, value, mend->from, get_working_place (mender, mend));
  /* An index that counts from the end would land in the sample before. */
  if (mend->wrap != NULL)
    value = GRAFT_OP (mender->b, "Mod", value, add_size_list (mender, mend, mend->wrap));
  return add_steps (mender, mend, value, add_size_list (mender, mend, mend->sizes));
}

/* The part of a computed value that belongs to sample @index of the frozen batch. */
static GraftValue *
slice_sample (GraftMender *mender, const GraftMend *mend, GraftValue *value, gint64 index)
{
  GraftDim start = graft_dim_mul (mend->to.inner, graft_dim_int (index)),
           end = graft_dim_add (start, mend->to.inner);

  return GRAFT_OP (mender->b, "Slice", value, graft_mender_sizes (mender, &start, 1, NULL),
                   graft_mender_sizes (mender, &end, 1, NULL), GRAFT_INTS (mender->b, mend->to.axis));
}

/* Expands or tiles one sample's worth of data to the batch. */
static GraftValue *
repeat (GraftMender *mender, const GraftMend *mend, GraftValue *value)
{
  GraftDims sample = get_sample_dims (mender, mend, mend->to), counts;
  GraftPlace place = get_working_place (mender, mend);
  gboolean tiles = mend->to.kind == GRAFT_PLACE_AXIS && mend->to.padding == 0
                   && graft_dim_matches (mend->to.inner, sample.dims[mend->to.axis])
                   && (place.kind == GRAFT_PLACE_EXTRA || mender->b->opset < 8);

  if (tiles)
    place = mend->to;
  counts = get_dims (mender, mend, place);
  for (int i = 0; i < counts.rank; i++)
    counts.dims[i] = i == place.axis ? mender->plan->batch : graft_dim_int (1);
  value = GRAFT_OP (mender->b, tiles ? "Tile" : "Expand", value,
                    graft_mender_sizes (mender, counts.dims, counts.rank, NULL));
  return move (mender, mend, value, place, mend->to);
}

GraftValue *
graft_relocate_repeat (GraftMender *mender, const GraftMend *mend, GraftValue *value)
{
  GraftDims sample = get_sample_dims (mender, mend, mend->to);
  GraftValue *first = value;

  if (mend->sample != NULL)
    first = graft_mender_change_constant (mender, value, mend->sample);
  else if (mender->plan->frozen_size > 1)
    first = slice_sample (mender, mend, value, 0);

  if (mend->counts)
    return add_steps (mender, mend, first,
                      mend->step != NULL
                          ? graft_add_tensor (mender->b, mend->step)
                          : GRAFT_OP (mender->b, "Sub", slice_sample (mender, mend, value, 1), first));
  if ((mend->broadcasts && graft_place_is_whole_axis (mend->to, &sample, 1))
      || (mender->size == 1 && mend->to.kind == GRAFT_PLACE_AXIS && mend->to.padding == 0))
    return first;
  return repeat (mender, mend, first);
}
