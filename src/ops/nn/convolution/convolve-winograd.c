/* 3x3 convolution with a quarter of the multiplications, for four times the weights' memory. */
#include "ops/nn/convolution/convolve.h"

#include <stdatomic.h>

/* With fewer channels the transforms cost more than is saved; with fewer tiles, the larger weights do. */
#define MIN_CHANNELS 16
#define MIN_TILES 12

/* The transformed tiles held at one time, in floats. */
#define CHUNK_FLOATS (1 << 18)

/* Channels that one item of the input transform covers. */
#define CHANNEL_STEP 16

typedef struct
{
  GraftWinograd conv;
  const float *given_weights;
  float *weights;        /* transformed: every group, or with @weights_pass one for each thread */
  gboolean weights_pass; /* each group is used once, so it need not leave the processor's cache */
  gint64 groups, group_size;

  gint64 first_tile; /* of the chunk */
  float *panels;
  float *scratch;
  atomic_bool met_non_finite;
} Job;

static gboolean
suits (const GraftConvolution *conv)
{
  const GraftWindowAxis *axes = conv->window.axes;

  if (conv->window.n_axes != 2 || conv->groups != 1 || MIN (conv->channels, conv->filters) < MIN_CHANNELS)
    return FALSE;
  for (int i = 0; i < 2; i++)
    if (axes[i].taps != 3 || axes[i].stride != 1 || axes[i].dilation != 1 || axes[i].positions < 4)
      return FALSE;
  return graft_ceil_div (axes[0].positions, 4) * graft_ceil_div (axes[1].positions, 4) >= MIN_TILES;
}

static void
transform_weights (gint64 start, gint64 end, guint worker, gpointer data)
{
  Job *job = data;

  for (gint64 group = start; group < end; group++)
    graft_kernels_get ()->winograd_weights (&job->conv, job->given_weights, group,
                                            job->weights + group * job->group_size);
}

/* @cache: (nullable). Returns: %FALSE also if there is no room, where the direct method may still fit */
static gboolean
prepare_weights (GraftWorkspace *work, Job *job, GraftOpCache *cache)
{
  gint64 shape[] = { job->weights_pass ? graft_pool_get_size (work->ctx->pool) : job->groups,
                     job->group_size };
  gboolean is_kept = cache != NULL && cache->data != NULL;
  GraftTensor *prepared =
      is_kept ? graft_tensor_ref (cache->data) : graft_tensor_new (GRAFT_DTYPE_FLOAT32, 2, shape, NULL);

  job->weights = graft_workspace_hold (work, prepared);
  if (prepared == NULL || is_kept || job->weights_pass)
    return prepared != NULL;
  if (!graft_workspace_for (work, job->groups, (double) job->group_size, transform_weights, job))
    return FALSE;
  graft_op_cache_keep (cache, prepared);
  return TRUE;
}

static void
transform_tiles (gint64 start, gint64 end, guint worker, gpointer data)
{
  Job *job = data;
  gint64 channels = job->conv.channels, steps = graft_ceil_div (channels, CHANNEL_STEP);

  for (gint64 item = start; item < end; item++)
    {
      gint64 panel = item / steps, first = item % steps * CHANNEL_STEP;

      graft_kernels_get ()->winograd_input (&job->conv, job->first_tile + panel * GRAFT_WINOGRAD_TILES, first,
                                            MIN (first + CHANNEL_STEP, channels),
                                            job->panels + panel * GRAFT_WINOGRAD_PANEL_SIZE (channels));
    }
}

static void
multiply_tiles (gint64 start, gint64 end, guint worker, gpointer data)
{
  Job *job = data;
  float *scratch = job->scratch + (gsize) worker * GRAFT_WINOGRAD_PANEL_SIZE (GRAFT_WINOGRAD_GROUP);

  for (gint64 item = start; item < end; item++)
    {
      gint64 panel = item / job->groups, group = item % job->groups;
      float *weights = job->weights + (job->weights_pass ? worker : group) * job->group_size;

      if (job->weights_pass)
        graft_kernels_get ()->winograd_weights (&job->conv, job->given_weights, group, weights);
      if (!graft_kernels_get ()->winograd_output (
              &job->conv, job->first_tile + panel * GRAFT_WINOGRAD_TILES, group, weights,
              job->panels + panel * GRAFT_WINOGRAD_PANEL_SIZE (job->conv.channels), scratch))
        job->met_non_finite = TRUE;
    }
}

static gboolean
convolve_sample (GraftWorkspace *work, Job *job, gint64 chunk_panels)
{
  const GraftWinograd *conv = &job->conv;
  gint64 steps = graft_ceil_div (conv->channels, CHANNEL_STEP);

  for (job->first_tile = 0; job->first_tile < conv->tiles;
       job->first_tile += chunk_panels * GRAFT_WINOGRAD_TILES)
    {
      gint64 panels =
          MIN (chunk_panels, graft_ceil_div (conv->tiles - job->first_tile, GRAFT_WINOGRAD_TILES));

      graft_workspace_for (work, panels * steps, GRAFT_WINOGRAD_PANEL_SIZE (CHANNEL_STEP), transform_tiles,
                           job);
      if (!graft_workspace_for (work, panels * job->groups, 3.0 * GRAFT_WINOGRAD_PANEL_SIZE (conv->channels),
                                multiply_tiles, job))
        return FALSE;
      /* The transforms smear one NaN or infinity over its whole tile, so such data needs the direct method.
       */
      if (job->met_non_finite)
        return FALSE;
    }
  return TRUE;
}

gboolean
graft_convolve_by_winograd (GraftWorkspace *work, const GraftConvolution *conv)
{
  g_auto (GraftWorkspace) local = { work->ctx };
  const GraftWindowAxis *axes = conv->window.axes;
  gint64 panel_size = GRAFT_WINOGRAD_PANEL_SIZE (conv->channels), chunk_panels;
  Job job = { .given_weights = conv->weights,
              .groups = graft_ceil_div (conv->filters, GRAFT_WINOGRAD_GROUP),
              .group_size = GRAFT_WINOGRAD_POINTS * GRAFT_WINOGRAD_GROUP * (conv->channels + 1) };
  GraftPadding padding;

  if (!suits (conv) || !graft_padding_init (&local, &conv->window, 4, &padding))
    return FALSE;
  job.conv = (GraftWinograd){
    .channels = conv->channels,
    .filters = conv->filters,
    .out_height = axes[0].positions,
    .out_width = axes[1].positions,
    .tiles_across = graft_ceil_div (axes[1].positions, 4),
    .tiles = graft_ceil_div (axes[0].positions, 4) * graft_ceil_div (axes[1].positions, 4),
    .padded_width = padding.shape[1],
    .padded_size = padding.size,
    .bias = conv->bias,
    .epilogue = conv->epilogue,
  };
  job.weights_pass = conv->cache == NULL && conv->batch == 1 && job.conv.tiles <= GRAFT_WINOGRAD_TILES;
  if (!prepare_weights (&local, &job, conv->cache))
    return FALSE;
  chunk_panels =
      MIN (graft_ceil_div (CHUNK_FLOATS, panel_size), graft_ceil_div (job.conv.tiles, GRAFT_WINOGRAD_TILES));
  job.panels = graft_workspace_alloc (&local, GRAFT_DTYPE_FLOAT32, chunk_panels, panel_size);
  job.scratch = graft_workspace_per_thread (&local, GRAFT_DTYPE_FLOAT32,
                                            GRAFT_WINOGRAD_PANEL_SIZE (GRAFT_WINOGRAD_GROUP));
  if (graft_workspace_failed (&local))
    return FALSE;

  for (gint64 n = 0; n < conv->batch; n++)
    {
      g_auto (GraftWorkspace) sample = { work->ctx };
      const float *image =
          (const float *) conv->image + n * conv->channels * graft_window_count_pixels (&conv->window);
      gint64 at = n * conv->filters * graft_window_count_positions (&conv->window);

      job.conv.image = graft_padding_add (&sample, &padding, GRAFT_DTYPE_FLOAT32, image, conv->channels);
      job.conv.out = (float *) conv->out + at;
      job.conv.epilogue.addend = graft_element_at (GRAFT_DTYPE_FLOAT32, conv->epilogue.addend, at);
      if (!convolve_sample (&sample, &job, chunk_panels))
        return FALSE;
    }
  return TRUE;
}
