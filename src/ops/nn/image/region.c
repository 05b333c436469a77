/* Pooling regions of an image into a fixed grid of bins. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/image/sampling.h"
#include "ops/nn/workspace.h"

#include <math.h>

/* Along one axis of one bin. A larger region is a fault in the data, and could not be cancelled in time. */
#define MAX_SAMPLES 1024

/* Arrays of two hold the height and then the width. */
typedef struct
{
  const gint64 *sizes;
  gint64 channels, bins[2];
  double scale;
  const double *image, *boxes;
  double *out;

  const gint64 *samples; /* the image of each box; the rest is RoiAlign's too */
  gint64 sampling_ratio;
  int takes_largest, ignores_half_pixel;
} Regions;

static gboolean
set_shape (GraftOpContext *ctx, GraftDim boxes, const gint64 *bins)
{
  return graft_op_require_rank (ctx, 0, 4, 4)
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                                GRAFT_DIMS (boxes, graft_op_input_dim (ctx, 0, 1), graft_dim_int (bins[0]),
                                            graft_dim_int (bins[1])));
}

static gboolean
read_tensors (GraftWorkspace *work, Regions *regions)
{
  const GraftTensor *image = graft_op_tensor (work->ctx, 0);

  regions->sizes = image->shape + 2;
  regions->channels = image->shape[1];
  regions->scale = graft_op_float (work->ctx, "spatial_scale", 1);
  regions->image = graft_workspace_input (work, 0, GRAFT_DTYPE_FLOAT64);
  regions->boxes = graft_workspace_input (work, 1, GRAFT_DTYPE_FLOAT64);
  regions->out = graft_workspace_output (work, 0, GRAFT_DTYPE_FLOAT64);
  return regions->out != NULL;
}

static gboolean
check_sample (GraftOpContext *ctx, guint index, gint64 box, double sample)
{
  if (sample >= 0 && sample < (double) graft_op_tensor (ctx, 0)->shape[0])
    return TRUE;
  return graft_op_fail_input (ctx, index, GRAFT_ERROR_RUNTIME,
                              _ ("Region %lld is in image %g, which the batch does not have"),
                              (long long) box, sample);
}

/* RoiAlign */

static gboolean
read_align_settings (GraftOpContext *ctx, Regions *regions)
{
  static const char *const modes[] = { "avg", "max", NULL };
  static const char *const mappings[] = { "half_pixel", "output_half_pixel", NULL };

  if (!graft_read_setting (ctx, "output_height", 1, 1, &regions->bins[0])
      || !graft_read_setting (ctx, "output_width", 1, 1, &regions->bins[1])
      || !graft_read_choice (ctx, "mode", modes, &regions->takes_largest)
      || !graft_read_choice (ctx, "coordinate_transformation_mode", mappings, &regions->ignores_half_pixel))
    return FALSE;
  regions->sampling_ratio = graft_op_int (ctx, "sampling_ratio", 0);
  regions->ignores_half_pixel |= ctx->opset < 16;
  return TRUE;
}

static gboolean
roi_align_rule (GraftOpContext *ctx)
{
  GraftDim boxes[] = { graft_dim_unknown (), graft_dim_int (4) };
  Regions regions;

  return read_align_settings (ctx, &regions) && graft_expect_shape (ctx, 1, 2, boxes)
         && graft_expect_shape (ctx, 2, 1, boxes) && set_shape (ctx, boxes[0], regions.bins);
}

/* Where the samples of a box lie along one axis. */
typedef struct
{
  double start, bin, samples;
} Span;

/* In float32, as the number of samples turns on the last bit. */
static Span
find_span (const Regions *regions, gint64 box, int axis)
{
  float shift = regions->ignores_half_pixel ? 0 : 0.5F;
  float start = (float) (regions->boxes[box * 4 + 1 - axis] * regions->scale) - shift;
  float length = (float) (regions->boxes[box * 4 + 3 - axis] * regions->scale) - shift - start;
  float bin = (regions->ignores_half_pixel && length < 1 ? 1 : length) / (float) regions->bins[axis];

  return (Span){ start, bin, regions->sampling_ratio > 0 ? (double) regions->sampling_ratio : ceilf (bin) };
}

static GraftTaps
find_taps (const Span *span, gint64 bin, gint64 sample, gint64 size)
{
  double at = span->start + span->bin * ((double) bin + ((double) sample + 0.5) / span->samples);
  GraftTaps taps = { 0 };

  if (at < -1 || at > (double) size)
    return taps;
  at = CLAMP (at, 0, (double) size - 1);
  graft_taps_add (&taps, floor (at), 1 - (at - floor (at)), size);
  graft_taps_add (&taps, MIN (floor (at) + 1, (double) size - 1), at - floor (at), size);
  return taps;
}

/* ONNX takes the largest of the four weighted pixels, not their sum. */
static double
largest_term (const GraftTaps *taps, const gint64 *sizes, const double *plane)
{
  double largest = taps[0].count > 0 && taps[1].count > 0 ? -INFINITY : 0;

  for (int y = 0; y < taps[0].count; y++)
    for (int x = 0; x < taps[1].count; x++)
      largest = fmax (largest, taps[0].weights[y] * taps[1].weights[x]
                                   * plane[taps[0].indices[y] * sizes[1] + taps[1].indices[x]]);
  return largest;
}

static void
align_bins (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Regions *r = data;
  gint64 n_bins = r->bins[0] * r->bins[1];

  for (gint64 item = start; item < end; item++)
    {
      gint64 box = item / n_bins, bin = item % n_bins;
      Span down = find_span (r, box, 0), across = find_span (r, box, 1);
      gint64 rows = (gint64) MAX (down.samples, 0), columns = (gint64) MAX (across.samples, 0);
      double *out = r->out + box * r->channels * n_bins + bin;

      for (gint64 channel = 0; channel < r->channels; channel++)
        out[channel * n_bins] = r->takes_largest && rows * columns > 0 ? -INFINITY : 0;
      for (gint64 sample = 0; sample < rows * columns; sample++)
        {
          GraftTaps taps[] = { find_taps (&down, bin / r->bins[1], sample / columns, r->sizes[0]),
                               find_taps (&across, bin % r->bins[1], sample % columns, r->sizes[1]) };

          for (gint64 channel = 0, plane = r->samples[box] * r->channels; channel < r->channels;
               channel++, plane++)
            if (r->takes_largest)
              out[channel * n_bins] =
                  fmax (out[channel * n_bins],
                        largest_term (taps, r->sizes, r->image + plane * r->sizes[0] * r->sizes[1]));
            else
              out[channel * n_bins] +=
                  graft_taps_blend (taps, 2, r->sizes, r->image, plane) / (double) (rows * columns);
        }
    }
}

static gboolean
roi_align_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  gint64 boxes = graft_op_tensor (ctx, 2)->count;
  Regions regions = { .samples = graft_op_tensor (ctx, 2)->data };
  double most_samples = 1;

  if (!read_align_settings (ctx, &regions) || !read_tensors (&work, &regions))
    return FALSE;
  for (gint64 box = 0; box < boxes; box++)
    {
      Span down = find_span (&regions, box, 0), across = find_span (&regions, box, 1);

      if (!check_sample (ctx, 2, box, (double) regions.samples[box]))
        return FALSE;
      if (!isfinite (down.bin + across.bin) || MAX (down.samples, across.samples) > MAX_SAMPLES)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                    _ ("Region %lld is not finite, or too large to sample"), (long long) box);
      most_samples = MAX (most_samples, down.samples * across.samples);
    }
  graft_workspace_for (&work, work.outputs[0]->count / MAX (regions.channels, 1),
                       16 * most_samples * (double) regions.channels, align_bins, &regions);
  return graft_workspace_finish (&work);
}

/* MaxRoiPool */

static gboolean
read_pooled_shape (GraftOpContext *ctx, gint64 *bins)
{
  guint count;
  const gint64 *shape = graft_op_ints (ctx, "pooled_shape", &count);

  for (guint i = 0; i < 2; i++)
    bins[i] = count == 2 ? shape[i] : 0;
  return MIN (bins[0], bins[1]) > 0
         || graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                           _ ("The attribute pooled_shape must hold two sizes above 0"));
}

static gboolean
max_roi_pool_rule (GraftOpContext *ctx)
{
  GraftDim boxes[] = { graft_dim_unknown (), graft_dim_int (5) };
  gint64 bins[2];

  return read_pooled_shape (ctx, bins) && graft_expect_shape (ctx, 1, 2, boxes)
         && set_shape (ctx, boxes[0], bins);
}

/* Gives the first pixel of a bin, and the one after its last. */
static void
find_range (const Regions *regions, const double *box, int axis, gint64 bin, gint64 *range)
{
  float start = roundf ((float) (box[2 - axis] * regions->scale)),
        end = roundf ((float) (box[4 - axis] * regions->scale));
  float length = fmaxf (end - start + 1, 1) / (float) regions->bins[axis];
  double edges[] = { start + floorf ((float) bin * length), start + ceilf ((float) (bin + 1) * length) };

  for (int i = 0; i < 2; i++)
    range[i] = (gint64) fmin (fmax (edges[i], 0), (double) regions->sizes[axis]);
}

static void
pool_bins (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Regions *r = data;

  for (gint64 item = start; item < end; item++)
    {
      gint64 plane = item / r->bins[1] / r->bins[0], rows[2], columns[2];
      const double *box = r->boxes + plane / r->channels * 5;
      const double *image =
          r->image + ((gint64) box[0] * r->channels + plane % r->channels) * r->sizes[0] * r->sizes[1];

      find_range (r, box, 0, item / r->bins[1] % r->bins[0], rows);
      find_range (r, box, 1, item % r->bins[1], columns);
      r->out[item] = rows[0] < rows[1] && columns[0] < columns[1] ? -INFINITY : 0;
      for (gint64 y = rows[0]; y < rows[1]; y++)
        for (gint64 x = columns[0]; x < columns[1]; x++)
          r->out[item] = fmax (r->out[item], image[y * r->sizes[1] + x]);
    }
}

static gboolean
max_roi_pool_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Regions regions = { 0 };

  if (!read_pooled_shape (ctx, regions.bins) || !read_tensors (&work, &regions))
    return FALSE;
  for (gint64 box = 0; box < work.outputs[0]->shape[0]; box++)
    if (!check_sample (ctx, 1, box, regions.boxes[box * 5]))
      return FALSE;
  graft_workspace_for (&work, work.outputs[0]->count,
                       50.0 + (double) regions.sizes[0] * (double) regions.sizes[1], pool_bins, &regions);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "RoiAlign", roi_align_rule, roi_align_kernel, .axes = GRAFT_AXES_REGIONS,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_INDEX, .table = 0, .axis = 0 }) },
  { "MaxRoiPool", max_roi_pool_rule, max_roi_pool_kernel, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_REGIONS },
};

GRAFT_DEFINE_OP_FAMILY (graft_region_family, "", ops);
