#include "ops/nn/convolution/convolve.h"

#include "ops/nn/product.h"

static gboolean
check_channels (GraftOpContext *ctx, int weights, gint64 groups)
{
  GraftDim has = graft_op_input_dim (ctx, 0, 1);
  GraftDim needs = graft_dim_mul (graft_op_input_dim (ctx, weights, 1), graft_dim_int (groups));
  g_autofree char *has_text = NULL;
  g_autofree char *needs_text = NULL;

  if (graft_dim_equal (has, needs) != GRAFT_NO)
    return TRUE;
  has_text = graft_dim_to_string (has);
  needs_text = graft_dim_to_string (needs);
  return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                              _ ("The input has a channel count of %s, but the weights are made for %s"),
                              has_text, needs_text);
}

gboolean
graft_convolution_rule (GraftOpContext *ctx, int weights, int bias, GraftDType dtype)
{
  GraftDim filters = graft_op_input_dim (ctx, weights, 0);
  GraftWindow window;
  gint64 groups;

  return graft_read_setting (ctx, "group", 1, 1, &groups) && graft_window_read (ctx, weights, &window)
         && check_channels (ctx, weights, groups) && graft_expect_multiple (ctx, weights, filters, groups)
         && (bias < 0 || graft_expect_shape (ctx, bias, 1, &filters))
         && graft_window_set_shape (ctx, 0, dtype, &window, graft_op_input_dim (ctx, 0, 0), filters);
}

gboolean
graft_convolution_init (GraftOpContext *ctx, int weights, GraftDType dtype, GraftConvolution *conv)
{
  const GraftTensor *kernel = graft_op_tensor (ctx, weights);
  gint64 groups = graft_op_int (ctx, "group", 1);

  *conv = (GraftConvolution){
    .batch = graft_op_tensor (ctx, 0)->shape[0],
    .groups = groups,
    .channels = kernel->shape[1],
    .filters = kernel->shape[0] / groups,
    .dtype = dtype,
    .epilogue = GRAFT_NO_EPILOGUE,
  };
  return graft_window_read (ctx, weights, &conv->window);
}

/* Depthwise: each filter reads one channel. */

typedef struct
{
  const GraftConvolution *conv;
  GraftPlaneSlider slider;
} Depthwise;

static void
convolve_planes (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Depthwise *job = data;
  const GraftConvolution *conv = job->conv;
  const GraftPlaneWindow *window = &job->slider.window;
  const float *weights = conv->weights, *bias = conv->bias;

  for (gint64 plane = start; plane < end; plane++)
    {
      const float *padded = graft_plane_slider_load (&job->slider, worker, conv->image, plane);

      for (gint64 i = 0; i < conv->filters; i++)
        {
          gint64 filter = plane % conv->groups * conv->filters + i;
          gint64 at = (plane * conv->filters + i) * window->out_height * window->out_width;
          GraftEpilogue epilogue = conv->epilogue;

          epilogue.addend = graft_element_at (GRAFT_DTYPE_FLOAT32, epilogue.addend, at);
          graft_kernels_get ()->convolve_plane (window, padded, weights + filter * window->n_taps,
                                                bias != NULL ? bias[filter] : 0, &epilogue,
                                                (float *) conv->out + at);
        }
    }
}

static gboolean
convolve_depthwise (GraftWorkspace *work, const GraftConvolution *conv)
{
  Depthwise job = { conv };

  return conv->channels == 1 && conv->filters <= 4
         && graft_plane_slider_init (work, &conv->window, 0, &job.slider)
         && graft_workspace_for (work, conv->batch * conv->groups,
                                 (double) job.slider.window.n_taps
                                     * graft_window_count_positions (&conv->window) / 4,
                                 convolve_planes, &job);
}

/* In general: the weights times a matrix of the image's patches, which is never stored whole. */

typedef struct
{
  const GraftConvolution *conv;
  gint64 plane_size;
} Groups;

static void
select_group (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Groups *groups = data;
  const GraftConvolution *conv = groups->conv;
  gint64 filter = index % conv->groups * conv->filters;

  graft_product_advance (product, conv->dtype, filter * product->depth,
                         index * conv->channels * groups->plane_size,
                         index * product->rows * product->columns);
  product->row_bias = graft_element_at (conv->dtype, conv->bias, filter);
}

/* Whether the patches can be read from the image as it is: kernels read a little past a strided patch. */
static gboolean
reads_in_place (const GraftPadding *padding)
{
  const GraftWindow *window = padding->window;
  const GraftWindowAxis *last = &window->axes[window->n_axes - 1];

  return padding->size == graft_window_count_pixels (window)
         && (last->positions - 1) * last->stride + (last->taps - 1) * last->dilation + 1 < last->size;
}

static gboolean
convolve_by_product (GraftWorkspace *work, const GraftConvolution *conv)
{
  gint64 pixels = graft_window_count_pixels (&conv->window),
         positions = graft_window_count_positions (&conv->window);
  gint64 taps = graft_window_count_taps (&conv->window), depth = conv->channels * taps;
  GraftProduct product =
      graft_product (conv->filters, depth, positions, (GraftMatrix){ conv->weights, depth, 1 },
                     (GraftMatrix){ conv->image, pixels, 1 }, conv->out);
  GraftPadding padding;

  if (!graft_padding_init (work, &conv->window, 1, &padding))
    return FALSE;
  if (taps > 1 || positions != pixels || padding.size != pixels)
    {
      product.b_rows = graft_padding_list_taps (work, &padding, conv->channels);
      product.b_columns = graft_padding_list_positions (work, &padding);
      if (!reads_in_place (&padding))
        product.b.data = graft_padding_add (work, &padding, conv->dtype, conv->image,
                                            conv->batch * conv->groups * conv->channels);
    }
  product.epilogue = conv->epilogue;
  return graft_multiply_batch (work, conv->dtype, &product, conv->batch * conv->groups, select_group,
                               &(Groups){ conv, padding.size });
}

gboolean
graft_convolve (GraftWorkspace *work, const GraftConvolution *conv)
{
  if (graft_workspace_failed (work))
    return FALSE;
  if (conv->batch == 0 || conv->filters == 0 || graft_window_count_positions (&conv->window) == 0)
    return TRUE;
  if (conv->dtype == GRAFT_DTYPE_FLOAT32
      && (convolve_depthwise (work, conv) || graft_convolve_by_winograd (work, conv)))
    return TRUE;
  return convolve_by_product (work, conv);
}
