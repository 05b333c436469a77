/* Slice, with the clamping of its bounds kept exact under symbolic sizes. */
#include "ops/movement/movement.h"

/* Exporters write "to the end" as anything from a billion to the largest integer. */
#define ENDLESS 1000000000

typedef struct
{
  GraftOpList starts, ends, axes, steps;
} Bounds;

typedef struct
{
  GraftDim start, length;
  gint64 step;
} Range;

/* The size of the axis cannot be negative either, whatever its expression allows. */
static gboolean
is_nonnegative (GraftOpContext *ctx, GraftDim dim, GraftDim size)
{
  return graft_op_is_nonnegative (ctx, dim) || graft_dim_less (dim, size) == GRAFT_NO;
}

static GraftDim
choose (GraftOpContext *ctx, gboolean least, GraftDim a, GraftDim b, GraftDim size)
{
  if (is_nonnegative (ctx, graft_dim_sub (b, a), size))
    return least ? a : b;
  if (is_nonnegative (ctx, graft_dim_sub (a, b), size))
    return least ? b : a;
  return least ? graft_dim_min (a, b) : graft_dim_max (a, b);
}

/* Brings @index to between 0 and @size, or, going backwards, between -1 and @size - 1. */
static GraftDim
clamp_index (GraftOpContext *ctx, GraftDim index, GraftDim size, gboolean backwards)
{
  GraftDim zero = graft_dim_int (0), low = graft_dim_int (-backwards), high = graft_dim_add (size, low);
  GraftDim is_negative;

  if (graft_dim_is_int (index) && !graft_dim_is_int (size)
      && (index.value >= ENDLESS || index.value <= -ENDLESS))
    return index.value > 0 ? high : low;
  if (graft_dim_is (index, 0) && !backwards)
    return zero;
  if (is_nonnegative (ctx, index, size))
    return choose (ctx, TRUE, index, high, size);
  if (graft_op_is_nonnegative (ctx, graft_dim_sub (graft_dim_int (-1), index)) || index.value < 0)
    return choose (ctx, FALSE, graft_dim_add (index, size), low, size);
  is_negative = graft_dim_min (graft_dim_max (graft_dim_negate (index), zero), graft_dim_int (1));
  return graft_dim_min (graft_dim_max (graft_dim_add (index, graft_dim_mul (is_negative, size)), low), high);
}

static Range
resolve_range (GraftOpContext *ctx, GraftDim start, GraftDim end, gint64 step, GraftDim size)
{
  Range range = { clamp_index (ctx, start, size, step < 0),
                  .step = CLAMP (step, -GRAFT_MAX_ELEMENTS, GRAFT_MAX_ELEMENTS) };
  GraftDim last = graft_dim_sub (size, graft_dim_int (1)), span;

  /* Going backwards, a start before the first element still takes it, if there is one. */
  if (step < 0 && !graft_dim_same (range.start, last))
    range.start = graft_dim_min (graft_dim_max (range.start, graft_dim_int (0)), last);
  /* ONNX Runtime reads these as "to the end" in either direction. By the standard they would take nothing. */
  if (step < 0 && (graft_dim_is (end, G_MAXINT32) || graft_dim_is (end, G_MAXINT64)))
    end = graft_dim_int (G_MININT64);
  end = clamp_index (ctx, end, size, step < 0);
  span = step > 0 ? graft_dim_sub (end, range.start) : graft_dim_sub (range.start, end);
  if (!(step > 0 && graft_dim_is (range.start, 0)) && !is_nonnegative (ctx, span, size))
    span = graft_dim_max (span, graft_dim_int (0));
  range.length = graft_dim_ceil_div (span, graft_dim_int (ABS (range.step)));
  return range;
}

static gboolean
read_bounds (GraftOpContext *ctx, Bounds *bounds)
{
  const GraftOpList *lists[] = { &bounds->starts, &bounds->ends, &bounds->axes, &bounds->steps };
  int count = -1;

  if (!graft_op_read_list (ctx, "starts", 1, &bounds->starts)
      || !graft_op_read_list (ctx, "ends", 2, &bounds->ends)
      || !graft_op_read_list (ctx, "axes", 3, &bounds->axes)
      || !graft_op_read_list (ctx, NULL, 4, &bounds->steps))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (lists[i]->given && lists[i]->count >= 0)
      {
        if (count >= 0 && lists[i]->count != count)
          return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                                _ ("The starts, ends, axes and steps must be equally many, not %d and %d"),
                                count, lists[i]->count);
        count = lists[i]->count;
      }
  if (!bounds->axes.given)
    {
      bounds->axes.count = count;
      bounds->axes.constant = count >= 0;
      for (int i = 0; i < count; i++)
        bounds->axes.ints[i] = i;
    }
  return TRUE;
}

static GraftDim
get_item (const GraftOpList *list, int index)
{
  return list->count < 0 ? graft_dim_unknown () : list->dims[index];
}

/* One range for each axis of the input. */
static gboolean
read_ranges (GraftOpContext *ctx, Range *ranges)
{
  const GraftInfo *data = ctx->inputs[0];
  int axes[2 * GRAFT_MAX_RANK];
  Bounds bounds;

  if (!read_bounds (ctx, &bounds))
    return FALSE;
  for (int i = 0; i < data->rank; i++)
    ranges[i] =
        (Range){ graft_dim_int (0), bounds.axes.constant ? data->dims[i] : graft_op_fresh_dim (ctx), 1 };
  if (!bounds.axes.constant)
    return TRUE;
  if (!graft_op_resolve_axes (ctx, bounds.axes.ints, bounds.axes.count, data->rank, axes))
    return FALSE;
  for (int i = 0; i < bounds.axes.count; i++)
    {
      GraftDim step = bounds.steps.given ? get_item (&bounds.steps, i) : graft_dim_int (1);
      Range *range = &ranges[axes[i]];

      if (graft_dim_is (step, 0))
        return graft_op_fail_input (ctx, 4, GRAFT_ERROR_SHAPE, _ ("The step on axis %d is 0"), axes[i]);
      range->length = graft_dim_unknown ();
      if (graft_dim_is_int (step))
        *range = resolve_range (ctx, get_item (&bounds.starts, i), get_item (&bounds.ends, i), step.value,
                                data->dims[axes[i]]);
      graft_move_name_open_dims (ctx, 1, &range->length);
    }
  return TRUE;
}

static gboolean
slice_rule (GraftOpContext *ctx)
{
  int rank = ctx->inputs[0]->rank;
  GraftDim dims[GRAFT_MAX_RANK];
  Range ranges[GRAFT_MAX_RANK];

  if (rank >= 0 && !read_ranges (ctx, ranges))
    return FALSE;
  for (int i = 0; i < rank; i++)
    dims[i] = ranges[i].length;
  return graft_move_set_shape (ctx, rank, dims);
}

static gboolean
slice_kernel (GraftOpContext *ctx)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  GraftWalk walk = graft_walk_dense (data->rank, data->shape);
  Range ranges[GRAFT_MAX_RANK];

  if (!read_ranges (ctx, ranges))
    return FALSE;
  for (int i = 0; i < data->rank; i++)
    {
      walk.offset += ranges[i].start.value * walk.strides[i];
      walk.sizes[i] = ranges[i].length.value;
      walk.strides[i] *= walk.sizes[i] > 1 ? ranges[i].step : 1;
    }
  return graft_move_walk (ctx, &walk);
}

static const GraftOp ops[] = {
  { "Slice", slice_rule, slice_kernel, .axes = GRAFT_AXES_SLICE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_OFFSETS }, { GRAFT_INPUT_OFFSETS },
                  { GRAFT_INPUT_AXES }, { GRAFT_INPUT_COUNT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_slice_ops, "", ops);
