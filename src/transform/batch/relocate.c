#include "transform/batch/relocate.h"

#include "model/mutate.h"

/* One sample's sizes, as the reader sees them, with the batch nowhere yet. */
static GraftDims
get_sample_dims (const GraftBuilder *builder, const GraftMend *mend, GraftPlace place)
{
  GraftDims dims = graft_dims_of (builder->plan->frozen, mend->value, place.padding);
  int axis = mend->to.axis - mend->to.padding + place.padding;

  if (builder->plan->frozen_size > 1)
    dims.dims[axis] = graft_dim_floor_div (dims.dims[axis], graft_dim_int (builder->plan->frozen_size));
  return dims;
}

static GraftDims
get_dims (const GraftBuilder *builder, const GraftMend *mend, GraftPlace place)
{
  GraftDims sample = get_sample_dims (builder, mend, place);

  return graft_place_resize (place, &sample, 1, builder->plan->batch);
}

static GraftValue *
swap_axes (GraftBuilder *builder, GraftValue *value, int rank, int a, int b)
{
  gint64 perm[GRAFT_MAX_RANK + 1];

  for (int i = 0; i < rank; i++)
    perm[i] = i == a ? b : i == b ? a : i;
  value = graft_builder_add (builder, "Transpose", value, NULL);
  graft_node_set_ints (value->producer, "perm", (guint) rank, perm);
  return value;
}

/* Splits the batch out, swaps it with the elements between its two places, and folds it back in. */
static GraftValue *
move (GraftBuilder *builder, const GraftMend *mend, GraftValue *value, GraftPlace from, GraftPlace to)
{
  GraftDims from_sample = get_sample_dims (builder, mend, from),
            to_sample = get_sample_dims (builder, mend, to);
  GraftDims in = get_dims (builder, mend, from), out = get_dims (builder, mend, to), split, swapped;
  GraftDim from_stride = graft_place_stride (from, &from_sample),
           to_stride = graft_place_stride (to, &to_sample);
  gboolean inwards = graft_dim_is_multiple (from_stride, to_stride);
  GraftDim wide = inwards ? from_stride : to_stride, narrow = inwards ? to_stride : from_stride;
  GraftDim outer = graft_dim_floor_div (graft_dims_product (&from_sample, 0), wide);
  GraftDim between = graft_dim_floor_div (wide, narrow), batch = builder->plan->batch;

  if (graft_dim_matches (from_stride, to_stride))
    return graft_builder_reshape (builder, value, &in, &out);
  if (in.rank == out.rank && from.kind == to.kind && graft_place_is_whole_axis (from, &from_sample, 1)
      && graft_place_is_whole_axis (to, &to_sample, 1))
    return swap_axes (builder, value, in.rank, from.axis, to.axis);
  if (!graft_dim_is_multiple (wide, narrow))
    {
      GraftPlace front = graft_place_on_extra_axis (0);

      builder->stuck |= from.kind == GRAFT_PLACE_EXTRA || to.kind == GRAFT_PLACE_EXTRA;
      return builder->stuck ? value
                            : move (builder, mend, move (builder, mend, value, from, front), front, to);
    }
  split = (GraftDims){ 4, { outer, inwards ? batch : between, inwards ? between : batch, narrow } };
  swapped = (GraftDims){ 4, { outer, split.dims[2], split.dims[1], narrow } };
  value = swap_axes (builder, graft_builder_reshape (builder, value, &in, &split), 4, 1, 2);
  return graft_builder_reshape (builder, value, &swapped, &out);
}

GraftValue *
graft_relocate_move (GraftBuilder *builder, const GraftMend *mend, GraftValue *value)
{
  return move (builder, mend, value, mend->from, mend->to);
}

/* Returns: @to if the batch has an axis to itself there, else an extra axis from which to move it */
static GraftPlace
get_working_place (const GraftBuilder *builder, const GraftMend *mend)
{
  GraftDims sample = get_sample_dims (builder, mend, mend->to);

  return graft_place_is_whole_axis (mend->to, &sample, 1) ? mend->to : graft_place_on_extra_axis (0);
}

/* Adds @step times each sample's number; broadcasting repeats a shared @value. */
static GraftValue *
add_steps (GraftBuilder *builder, const GraftMend *mend, GraftValue *value, GraftValue *step)
{
  GraftPlace place = get_working_place (builder, mend);
  GraftValue *offsets =
      graft_builder_sample_numbers (builder, place.axis, get_dims (builder, mend, place).rank);

  offsets = graft_builder_cast (builder, offsets, GRAFT_DTYPE_INT64,
                                graft_shapes_get (builder->plan->frozen, mend->value)->dtype);
  value = graft_builder_add (builder, "Add", value, graft_builder_add (builder, "Mul", offsets, step));
  return move (builder, mend, value, place, mend->to);
}

static GraftValue *
add_size_list (GraftBuilder *builder, const GraftMend *mend, const GArray *sizes)
{
  return graft_builder_cast (
      builder, graft_builder_sizes (builder, (const GraftDim *) sizes->data, (int) sizes->len, NULL),
      GRAFT_DTYPE_INT64, graft_shapes_get (builder->plan->frozen, mend->value)->dtype);
}

GraftValue *
graft_relocate_offset (GraftBuilder *builder, const GraftMend *mend, GraftValue *value)
{
  if (mend->from.kind != GRAFT_PLACE_NONE)
    value = move (builder, mend, value, mend->from, get_working_place (builder, mend));
  /* An index that counts from the end would land in the sample before. */
  if (mend->wrap != NULL)
    value = graft_builder_add (builder, "Mod", value, add_size_list (builder, mend, mend->wrap));
  return add_steps (builder, mend, value, add_size_list (builder, mend, mend->sizes));
}

/* The part of a computed value that belongs to sample @index of the frozen batch. */
static GraftValue *
slice_sample (GraftBuilder *builder, const GraftMend *mend, GraftValue *value, gint64 index)
{
  GraftDim bounds[] = {
    graft_dim_mul (mend->to.inner, graft_dim_int (index)),
    graft_dim_mul (mend->to.inner, graft_dim_int (index + 1)),
    graft_dim_int (mend->to.axis),
  };
  static const char *const names[] = { "starts", "ends", "axes" };
  GraftValue *lists[3] = { NULL }, *slice;
  gboolean as_inputs = graft_builder_get_opset (builder) >= 10;

  for (int i = 0; i < 3 && as_inputs; i++)
    lists[i] = graft_builder_sizes (builder, &bounds[i], 1, NULL);
  slice = graft_builder_add (builder, "Slice", value, NULL);
  for (guint i = 0; i < 3; i++)
    if (as_inputs)
      graft_node_set_input (slice->producer, i + 1, lists[i]);
    else
      graft_node_set_ints (slice->producer, names[i], 1, &bounds[i].value);
  builder->stuck |= !as_inputs && !graft_dim_is_int (mend->to.inner);
  return slice;
}

/* Expands or tiles one sample's worth of data to the batch. */
static GraftValue *
repeat (GraftBuilder *builder, const GraftMend *mend, GraftValue *value)
{
  GraftDims sample = get_sample_dims (builder, mend, mend->to), counts;
  GraftPlace place = get_working_place (builder, mend);
  gboolean tiles = mend->to.kind == GRAFT_PLACE_AXIS && mend->to.padding == 0
                   && graft_dim_matches (mend->to.inner, sample.dims[mend->to.axis])
                   && (place.kind == GRAFT_PLACE_EXTRA || graft_builder_get_opset (builder) < 8);

  if (tiles)
    place = mend->to;
  counts = get_dims (builder, mend, place);
  for (int i = 0; i < counts.rank; i++)
    counts.dims[i] = i == place.axis ? builder->plan->batch : graft_dim_int (1);
  value = graft_builder_add (builder, tiles ? "Tile" : "Expand", value,
                             graft_builder_sizes (builder, counts.dims, counts.rank, NULL));
  return move (builder, mend, value, place, mend->to);
}

GraftValue *
graft_relocate_repeat (GraftBuilder *builder, const GraftMend *mend, GraftValue *value)
{
  GraftDims sample = get_sample_dims (builder, mend, mend->to);
  GraftValue *first = value;

  if (mend->sample != NULL)
    first = graft_builder_change_constant (builder, value, mend->sample);
  else if (builder->plan->frozen_size > 1)
    first = slice_sample (builder, mend, value, 0);

  if (mend->counts)
    return add_steps (builder, mend, first,
                      mend->step != NULL ? graft_builder_constant (builder, mend->step)
                                         : graft_builder_add (builder, "Sub",
                                                              slice_sample (builder, mend, value, 1), first));
  if ((mend->broadcasts && graft_place_is_whole_axis (mend->to, &sample, 1))
      || (builder->size == 1 && mend->to.kind == GRAFT_PLACE_AXIS && mend->to.padding == 0))
    return first;
  return repeat (builder, mend, first);
}
