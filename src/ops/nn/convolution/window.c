#include "ops/nn/convolution/window.h"

typedef enum
{
  PAD_EXPLICIT,
  PAD_VALID,
  PAD_SAME_UPPER,
  PAD_SAME_LOWER,
} PadMode;

static gboolean
read_pad_mode (GraftOpContext *ctx, int *mode)
{
  static const char *const names[] = { "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL };

  *mode = PAD_EXPLICIT;
  return *graft_op_string (ctx, "auto_pad", "") == '\0' || graft_read_choice (ctx, "auto_pad", names, mode);
}

/* An absent or empty list is @count times @least. */
static gboolean
read_axis_list (GraftOpContext *ctx, const char *name, int count, gint64 least, gint64 *values)
{
  guint given;
  const gint64 *ints = graft_op_ints (ctx, name, &given);

  if (given != 0 && given != (guint) count)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute %s has a length of %u, but the input's axes need %d"), name,
                          given, count);
  for (int i = 0; i < count; i++)
    {
      values[i] = given != 0 ? ints[i] : least;
      if (values[i] < least || values[i] > GRAFT_MAX_SETTING)
        return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                              _ ("The attribute %s holds %lld, but each item must be from %lld to %d"), name,
                              (long long) values[i], (long long) least, GRAFT_MAX_SETTING);
    }
  return TRUE;
}

static gboolean
read_steps (GraftOpContext *ctx, GraftWindow *window, int *mode)
{
  gint64 strides[GRAFT_MAX_RANK], dilations[GRAFT_MAX_RANK], pads[2 * GRAFT_MAX_RANK];
  int n_axes = window->n_axes;

  if (!read_pad_mode (ctx, mode) || !read_axis_list (ctx, "strides", n_axes, 1, strides)
      || !read_axis_list (ctx, "dilations", n_axes, 1, dilations)
      || !read_axis_list (ctx, "pads", 2 * n_axes, 0, pads))
    return FALSE;
  for (int i = 0; i < n_axes; i++)
    {
      GraftDim taps = window->kernel[i];

      if (graft_dim_is_int (taps) && (taps.value < 1 || taps.value > GRAFT_MAX_SETTING))
        return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("The kernel cannot have a size of %lld"),
                              (long long) taps.value);
      window->axes[i] = (GraftWindowAxis){
        .taps = taps.value,
        .stride = strides[i],
        .dilation = dilations[i],
        .before = *mode == PAD_EXPLICIT ? pads[i] : 0,
        .after = *mode == PAD_EXPLICIT ? pads[n_axes + i] : 0,
      };
    }
  return TRUE;
}

static gboolean
read_kernel (GraftOpContext *ctx, int weights, GraftWindow *window)
{
  int rank = graft_op_input_rank (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK];
  gint64 sizes[GRAFT_MAX_RANK];
  guint given;

  graft_op_ints (ctx, "kernel_shape", &given);
  if (!graft_op_require_rank (ctx, 0, 3, GRAFT_MAX_RANK)
      || (weights >= 0 && !graft_op_require_rank (ctx, weights, 3, GRAFT_MAX_RANK)))
    return FALSE;
  if (weights >= 0 && graft_op_input_rank (ctx, weights) >= 0)
    rank = graft_op_input_rank (ctx, weights);
  else if (rank < 0 && given > 0 && given <= GRAFT_MAX_RANK - 2)
    rank = (int) given + 2;
  window->n_axes = MAX (rank - 2, -1);
  if (rank < 0)
    return TRUE;
  if (weights < 0 && given == 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute %s is needed here"), "kernel_shape");
  if (!graft_op_require_rank (ctx, 0, rank, rank)
      || !read_axis_list (ctx, "kernel_shape", rank - 2, 1, sizes))
    return FALSE;

  for (int i = 0; i < rank; i++)
    dims[i] = i >= 2 && given > 0 ? graft_dim_int (sizes[i - 2]) : graft_dim_unknown ();
  if (weights >= 0 && !graft_expect_shape (ctx, weights, rank, dims))
    return FALSE;
  for (int i = 2; i < rank; i++)
    window->kernel[i - 2] = dims[i];
  return TRUE;
}

static GraftDim
plus (GraftDim dim, gint64 amount)
{
  return graft_dim_add (dim, graft_dim_int (amount));
}

/* From the first tap to the last, inclusive. */
static GraftDim
reach_of (const GraftWindow *window, int i)
{
  return plus (graft_dim_mul (plus (window->kernel[i], -1), graft_dim_int (window->axes[i].dilation)), 1);
}

static void
split_padding (GraftWindowAxis *axis, gint64 total, gboolean more_after)
{
  axis->before = more_after ? total / 2 : total - total / 2;
  axis->after = total - axis->before;
}

static gboolean
count_positions (GraftOpContext *ctx, GraftWindow *window, int i, GraftDim size, int mode, gboolean clips)
{
  GraftWindowAxis *axis = &window->axes[i];
  GraftDim stride = graft_dim_int (axis->stride), reach = reach_of (window, i), positions;
  GraftDim margin = graft_dim_sub (graft_dim_int (axis->before + axis->after + axis->stride), reach);

  if (mode == PAD_SAME_UPPER || mode == PAD_SAME_LOWER)
    {
      GraftDim covered;

      positions = graft_dim_ceil_div (size, stride);
      covered = graft_dim_add (graft_dim_mul (plus (positions, -1), stride), reach);
      split_padding (axis, MAX (graft_dim_sub (covered, size).value, 0), mode == PAD_SAME_UPPER);
    }
  else
    {
      /* Rounding up adds a last window unless that would start in the padding. */
      if (graft_op_int (ctx, "ceil_mode", 0) != 0)
        margin = plus (graft_dim_min (margin, graft_dim_int (axis->before)), axis->stride - 1);
      positions = graft_dim_floor_div (graft_dim_add (size, margin), stride);
    }
  /* ONNX's formula rounds towards 0, so a pool that is too large still gives one clipped window, or none. */
  if (clips && graft_dim_is_int (positions) && positions.value < 1 && !graft_dim_is (size, 0))
    positions.value = (size.value + axis->before + axis->after - reach.value) / axis->stride + 1;
  if (graft_dim_is_int (positions) && positions.value < (clips || graft_dim_is (size, 0) ? 0 : 1))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("The window spans %lld along axis %d, but the padded input has only %lld"),
                                (long long) reach.value, i + 2,
                                (long long) plus (size, axis->before + axis->after).value);
  axis->size = size.value;
  axis->positions = positions.value;
  window->result[i] = positions;
  return TRUE;
}

static gboolean
slide_over (GraftOpContext *ctx, const GraftDim *image, gboolean clips, GraftWindow *window)
{
  int mode;

  if (window->n_axes < 0)
    return TRUE;
  if (!read_steps (ctx, window, &mode))
    return FALSE;
  for (int i = 0; i < window->n_axes; i++)
    if (!count_positions (ctx, window, i, image[i], mode, clips))
      return FALSE;
  return TRUE;
}

gboolean
graft_window_read_for (GraftOpContext *ctx, int n_axes, const GraftDim *image, const GraftDim *kernel,
                       GraftWindow *window)
{
  window->n_axes = n_axes;
  for (int i = 0; i < n_axes; i++)
    window->kernel[i] = kernel[i];
  return slide_over (ctx, image, FALSE, window);
}

gboolean
graft_window_read (GraftOpContext *ctx, int weights, GraftWindow *window)
{
  GraftDim image[GRAFT_MAX_RANK];

  if (!read_kernel (ctx, weights, window))
    return FALSE;
  for (int i = 0; i < window->n_axes; i++)
    image[i] = graft_op_input_dim (ctx, 0, i + 2);
  return slide_over (ctx, image, weights < 0, window);
}

/* Exporters write output_shape with or without the batch and channels. */
static gboolean
read_output_shape (GraftOpContext *ctx, int n_axes, gint64 *storage, const gint64 **sizes)
{
  guint given;
  int skipped;

  graft_op_ints (ctx, "output_shape", &given);
  skipped = given == (guint) n_axes + 2 ? 2 : 0;
  *sizes = given > 0 ? storage + skipped : NULL;
  return read_axis_list (ctx, "output_shape", n_axes + skipped, 0, storage);
}

gboolean
graft_window_read_transposed (GraftOpContext *ctx, int weights, GraftWindow *window)
{
  gint64 extra[GRAFT_MAX_RANK], storage[GRAFT_MAX_RANK];
  const gint64 *given;
  int mode;

  if (!read_kernel (ctx, weights, window))
    return FALSE;
  if (window->n_axes < 0)
    return TRUE;
  if (!read_steps (ctx, window, &mode) || !read_axis_list (ctx, "output_padding", window->n_axes, 0, extra)
      || !read_output_shape (ctx, window->n_axes, storage, &given))
    return FALSE;
  for (int i = 0; i < window->n_axes; i++)
    {
      GraftWindowAxis *axis = &window->axes[i];
      GraftDim positions = graft_op_input_dim (ctx, 0, i + 2), stride = graft_dim_int (axis->stride);
      GraftDim full =
          graft_dim_add (graft_dim_mul (plus (positions, -1), stride), plus (reach_of (window, i), extra[i]));
      GraftDim size = plus (full, -axis->before - axis->after);

      if (given != NULL || mode == PAD_SAME_UPPER || mode == PAD_SAME_LOWER)
        {
          size = given != NULL ? graft_dim_int (given[i])
                               : graft_dim_min (full, graft_dim_mul (positions, stride));
          split_padding (axis, MAX (graft_dim_sub (full, size).value, 0), mode == PAD_SAME_UPPER);
        }
      if (MAX (extra[i], extra[i] + graft_dim_sub (size, full).value) >= MAX (axis->stride, axis->dilation))
        return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                              _ ("output_padding or output_shape adds a whole stride or more along axis %d"),
                              i + 2);
      axis->size = size.value;
      axis->positions = positions.value;
      window->result[i] = size;
    }
  return TRUE;
}

gboolean
graft_window_set_shape (GraftOpContext *ctx, guint index, GraftDType dtype, const GraftWindow *window,
                        GraftDim batch, GraftDim channels)
{
  GraftDim dims[GRAFT_MAX_RANK] = { batch, channels };

  for (int i = 0; i < window->n_axes; i++)
    dims[i + 2] = window->result[i];
  return graft_op_set_shape (ctx, index, dtype, window->n_axes < 0 ? -1 : window->n_axes + 2, dims);
}

/* Saturates, so that an absurd window fails where its memory is asked for. */
static gint64
multiply_field (const GraftWindow *window, glong field)
{
  double count = 1;

  for (int i = 0; i < window->n_axes; i++)
    count *= (double) G_STRUCT_MEMBER (gint64, &window->axes[i], field);
  return (gint64) MIN (count, 2.0 * GRAFT_MAX_ELEMENTS);
}

gint64
graft_window_count_pixels (const GraftWindow *window)
{
  return multiply_field (window, G_STRUCT_OFFSET (GraftWindowAxis, size));
}

gint64
graft_window_count_taps (const GraftWindow *window)
{
  return multiply_field (window, G_STRUCT_OFFSET (GraftWindowAxis, taps));
}

gint64
graft_window_count_positions (const GraftWindow *window)
{
  return multiply_field (window, G_STRUCT_OFFSET (GraftWindowAxis, positions));
}
