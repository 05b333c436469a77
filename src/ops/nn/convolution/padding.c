#include "ops/nn/convolution/padding.h"

#include <string.h>

/* The plane kernels cannot be cancelled within a plane, so they are not given more than this. */
#define MAX_PLANE_OPERATIONS 1e9

static gint64
padded_length (const GraftWindowAxis *axis, gint64 positions)
{
  return MAX (axis->before + axis->size,
              (positions - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1);
}

gboolean
graft_padding_init (GraftWorkspace *work, const GraftWindow *window, gint64 round_positions,
                    GraftPadding *padding)
{
  padding->window = window;
  padding->fill = 0;
  for (int i = 0; i < window->n_axes; i++)
    {
      const GraftWindowAxis *axis = &window->axes[i];

      padding->shape[i] =
          padded_length (axis, graft_ceil_div (axis->positions, round_positions) * round_positions);
    }
  return !graft_workspace_failed (work)
         && graft_shape_count (window->n_axes, padding->shape, &padding->size, &work->ctx->error);
}

/* Repeats the first @length offsets @count times, each time @step further on. */
static gint64
repeat_offsets (gint64 *offsets, gint64 length, gint64 count, gint64 step)
{
  for (gint64 i = 1; i < count; i++)
    for (gint64 j = 0; j < length; j++)
      offsets[i * length + j] = offsets[j] + i * step;
  return length * count;
}

static const gint64 *
list_offsets (GraftWorkspace *work, const GraftPadding *padding, gboolean of_taps, gint64 planes)
{
  const GraftWindow *window = padding->window;
  gint64 count = of_taps ? graft_window_count_taps (window) : graft_window_count_positions (window);
  gint64 *offsets = graft_workspace_alloc (work, GRAFT_DTYPE_INT64, planes, count);
  gint64 length = 1, pitch = 1;

  if (offsets == NULL || planes == 0 || count == 0)
    return offsets;
  offsets[0] = 0;
  for (int i = window->n_axes - 1; i >= 0; pitch *= padding->shape[i--])
    {
      const GraftWindowAxis *axis = &window->axes[i];
      gint64 repeats = of_taps ? axis->taps : axis->positions;

      if (repeats > 1)
        length = repeat_offsets (offsets, length, repeats, pitch * (of_taps ? axis->dilation : axis->stride));
    }
  repeat_offsets (offsets, length, planes, padding->size);
  return offsets;
}

const gint64 *
graft_padding_list_taps (GraftWorkspace *work, const GraftPadding *padding, gint64 planes)
{
  return list_offsets (work, padding, TRUE, planes);
}

const gint64 *
graft_padding_list_positions (GraftWorkspace *work, const GraftPadding *padding)
{
  return list_offsets (work, padding, FALSE, 1);
}

/* Copies, into or out of the padding, the part of one plane from @axis_index on. Sizes are in bytes. */
static void
copy_lines (const GraftPadding *padding, int axis_index, guint8 *padded, gsize padded_size, guint8 *image,
            gsize image_size, gboolean into_padding)
{
  const GraftWindowAxis *axis = &padding->window->axes[axis_index];
  gsize padded_step, image_step;

  if (image_size == 0)
    return;
  padded_step = padded_size / padding->shape[axis_index];
  image_step = image_size / axis->size;
  padded += axis->before * padded_step;
  if (axis_index == padding->window->n_axes - 1)
    memcpy (into_padding ? padded : image, into_padding ? image : padded, image_size);
  else
    for (gint64 i = 0; i < axis->size; i++)
      copy_lines (padding, axis_index + 1, padded + i * padded_step, padded_step, image + i * image_step,
                  image_step, into_padding);
}

typedef struct
{
  const GraftPadding *padding;
  guint8 *padded, *image;
  gsize padded_size, image_size;
} Planes;

static void
pad_planes (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Planes *planes = data;

  for (gint64 i = start; i < end; i++)
    copy_lines (planes->padding, 0,
                memset (planes->padded + i * planes->padded_size, planes->padding->fill, planes->padded_size),
                planes->padded_size, planes->image + i * planes->image_size, planes->image_size, TRUE);
}

gconstpointer
graft_padding_add (GraftWorkspace *work, const GraftPadding *padding, GraftDType dtype, gconstpointer image,
                   gint64 planes)
{
  gsize element = graft_dtype_size (dtype);
  gint64 spare_planes = graft_ceil_div (GRAFT_VECTOR_SLACK, MAX (padding->size, 1));
  Planes job = {
    padding,
    graft_workspace_alloc (work, dtype, planes + spare_planes, MAX (padding->size, 1)),
    (guint8 *) image,
    padding->size * element,
    graft_window_count_pixels (padding->window) * element,
  };

  if (!graft_workspace_for (work, planes, (double) padding->size, pad_planes, &job))
    return NULL;
  memset (job.padded + planes * job.padded_size, 0, GRAFT_VECTOR_SLACK * element);
  return job.padded;
}

void
graft_padding_remove (const GraftPadding *padding, GraftDType dtype, gconstpointer padded, gpointer image)
{
  gsize element = graft_dtype_size (dtype);

  copy_lines (padding, 0, (guint8 *) padded, padding->size * element, image,
              graft_window_count_pixels (padding->window) * element, FALSE);
}

gboolean
graft_plane_slider_init (GraftWorkspace *work, const GraftWindow *window, float fill,
                         GraftPlaneSlider *slider)
{
  static const GraftWindowAxis flat = { .size = 1, .taps = 1, .positions = 1, .stride = 1, .dilation = 1 };
  const GraftWindowAxis *down = window->n_axes == 1 ? &flat : &window->axes[0];
  const GraftWindowAxis *across = &window->axes[window->n_axes - 1];
  gint64 phase_width = graft_ceil_div (padded_length (across, across->positions), across->stride);
  gint64 pitch = phase_width * across->stride, height = padded_length (down, down->positions);
  gint64 n_taps = graft_window_count_taps (window), *taps;

  if (window->n_axes > 2 || (double) pitch * height > 16.0 * graft_window_count_pixels (window) + 4096
      || (double) n_taps * graft_window_count_positions (window) > MAX_PLANE_OPERATIONS)
    return FALSE;
  slider->scratch_size = pitch * height + GRAFT_VECTOR_SLACK;
  slider->scratch = graft_workspace_per_thread (work, GRAFT_DTYPE_FLOAT32, slider->scratch_size);
  taps = graft_workspace_alloc (work, GRAFT_DTYPE_INT64, 1, n_taps);
  if (graft_workspace_failed (work))
    return FALSE;

  for (gint64 i = 0, count = slider->scratch_size * graft_pool_get_size (work->ctx->pool); i < count; i++)
    slider->scratch[i] = fill;
  for (gint64 t = 0; t < n_taps; t++)
    {
      gint64 y = t / across->taps * down->dilation, x = t % across->taps * across->dilation;

      taps[t] = y * pitch + x % across->stride * phase_width + x / across->stride;
    }
  slider->window = (GraftPlaneWindow){
    down->size,     across->size, down->positions, across->positions, down->before,
    across->before, down->stride, across->stride,  phase_width,       n_taps,
    taps,
  };
  return TRUE;
}

const float *
graft_plane_slider_load (const GraftPlaneSlider *slider, guint worker, const float *image, gint64 plane)
{
  const GraftPlaneWindow *window = &slider->window;
  float *scratch = slider->scratch + worker * slider->scratch_size;

  graft_kernels_get ()->load_plane (window, image + plane * window->height * window->width, scratch);
  return scratch;
}
