/* DeformConv: a convolution whose taps are moved by learned offsets. */
#include "ops/cost.h"
#include "ops/nn/convolution/convolve.h"
#include "ops/nn/families.h"
#include "ops/nn/image/sampling.h"
#include "ops/nn/product.h"

#include <math.h>

enum
{
  IMAGE,
  WEIGHTS,
  OFFSETS,
  BIAS,
  MASK,
};

typedef struct
{
  GraftConvolution conv;
  const gint64 *sizes;
  gint64 taps, positions, offset_groups;
  const double *image, *offsets, *mask;
  gint64 sample;
  gpointer patches; /* [channel][tap][position] of one sample */
} Deformation;

static gboolean
deform_conv_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK] = { graft_op_input_dim (ctx, IMAGE, 0) }, points;
  GraftWindow window;
  gint64 groups;

  if (!graft_convolution_rule (ctx, WEIGHTS, BIAS, graft_op_input_dtype (ctx, IMAGE))
      || !graft_window_read (ctx, WEIGHTS, &window)
      || !graft_read_setting (ctx, "offset_group", 1, 1, &groups)
      || !graft_expect_multiple (ctx, IMAGE, graft_op_input_dim (ctx, IMAGE, 1), groups))
    return FALSE;
  if (window.n_axes < 0)
    return TRUE;
  memcpy (dims + 2, window.result, window.n_axes * sizeof (GraftDim));
  dims[1] = points = graft_dim_mul (graft_dim_product (window.kernel, window.n_axes), graft_dim_int (groups));
  if (!graft_expect_batched_shape (ctx, MASK, 0, window.n_axes + 2, dims))
    return FALSE;
  dims[1] = graft_dim_mul (points, graft_dim_int (window.n_axes));
  return graft_expect_batched_shape (ctx, OFFSETS, 0, window.n_axes + 2, dims);
}

/* @point counts the taps of every offset group of every sample. */
static void
find_taps (const Deformation *job, gint64 point, gint64 position, GraftTaps *taps)
{
  const GraftWindow *window = &job->conv.window;
  gint64 tap = point % job->taps, rest = position;

  for (int i = window->n_axes - 1; i >= 0; i--)
    {
      const GraftWindowAxis *axis = &window->axes[i];
      double at =
          (double) (rest % axis->positions * axis->stride + tap % axis->taps * axis->dilation - axis->before)
          + job->offsets[(point * window->n_axes + i) * job->positions + position];

      taps[i].count = 0;
      graft_taps_add (&taps[i], isnan (at) ? 0 : floor (at), 1 - (at - floor (at)), axis->size);
      graft_taps_add (&taps[i], floor (at) + 1, at - floor (at), axis->size);
      rest /= axis->positions;
      tap /= axis->taps;
    }
}

static void
gather_patches (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Deformation *job = data;
  gint64 channels = job->conv.channels * job->conv.groups, shared = channels / job->offset_groups;

  for (gint64 item = start; item < end; item++)
    {
      gint64 position = item % job->positions, tap = item / job->positions % job->taps;
      gint64 group = item / job->positions / job->taps,
             point = (job->sample * job->offset_groups + group) * job->taps + tap;
      double factor = job->mask != NULL ? job->mask[point * job->positions + position] : 1;
      GraftTaps taps[GRAFT_MAX_RANK];

      find_taps (job, point, position, taps);
      for (gint64 channel = group * shared; channel < (group + 1) * shared; channel++)
        graft_real_set (job->conv.dtype, job->patches,
                        (channel * job->taps + tap) * job->positions + position,
                        factor
                            * graft_taps_blend (taps, job->conv.window.n_axes, job->sizes, job->image,
                                                job->sample * channels + channel));
    }
}

static void
select_group (GraftProduct *product, gint64 group, gconstpointer data)
{
  const Deformation *job = data;

  graft_product_advance (product, job->conv.dtype, group * product->rows * product->depth,
                         group * product->depth * product->columns,
                         (job->sample * job->conv.groups + group) * product->rows * product->columns);
  product->row_bias = graft_element_at (job->conv.dtype, job->conv.bias, group * product->rows);
}

static gboolean
deform_conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *image = graft_op_tensor (ctx, IMAGE), *weights = graft_op_tensor (ctx, WEIGHTS);
  Deformation job = { .sizes = image->shape + 2, .offset_groups = graft_op_int (ctx, "offset_group", 1) };
  GraftDType dtype = graft_real_dtype (ctx);
  gint64 depth = graft_span_count (weights, 1, weights->rank);
  gpointer out = graft_workspace_output (&work, 0, dtype);
  GraftProduct product;

  if (out == NULL || work.outputs[0]->count == 0 || !graft_convolution_init (ctx, WEIGHTS, dtype, &job.conv))
    return graft_workspace_finish (&work);
  job.taps = graft_window_count_taps (&job.conv.window);
  job.positions = graft_window_count_positions (&job.conv.window);
  job.image = graft_workspace_input (&work, IMAGE, GRAFT_DTYPE_FLOAT64);
  job.offsets = graft_workspace_input (&work, OFFSETS, GRAFT_DTYPE_FLOAT64);
  job.mask = graft_workspace_input (&work, MASK, GRAFT_DTYPE_FLOAT64);
  job.conv.bias = graft_workspace_input (&work, BIAS, dtype);
  job.patches = graft_workspace_alloc (&work, dtype, job.conv.groups * depth, job.positions);
  product = graft_product (job.conv.filters, depth, job.positions,
                           (GraftMatrix){ graft_workspace_input (&work, WEIGHTS, dtype), depth, 1 },
                           (GraftMatrix){ job.patches, job.positions, 1 }, out);
  for (; job.sample < job.conv.batch && !graft_workspace_failed (&work); job.sample++)
    {
      graft_workspace_for (&work, job.offset_groups * job.taps * job.positions, 50 + 16.0 * image->shape[1],
                           gather_patches, &job);
      graft_multiply_batch (&work, dtype, &product, job.conv.groups, select_group, &job);
    }
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "DeformConv", deform_conv_rule, deform_conv_kernel, .axes = GRAFT_AXES_LEADING, .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_BIAS },
                  GRAFT_EACH_SAMPLE) },
};

GRAFT_DEFINE_OP_FAMILY (graft_deform_conv_family, "", ops);
