/* Resizing along the rows and then the columns. On 8 bits both libraries work in fixed point, which doubles
 * follow exactly by rounding the weights and the sums at the same places. */
#include "tensor/convert.h"
#include "tensor/image/pixels.h"

#include <math.h>

#define PILLOW_ONE 4194304.0
#define OPENCV_ONE 2048.0

/* Each place along an axis of the result is a weighted sum of a run of places in the image. */
typedef struct
{
  gint64 *first, *count;
  double *weights; /* @stride for each place */
  gint64 stride;
} Taps;

static void
taps_clear (Taps *taps)
{
  g_free (taps->first);
  g_free (taps->count);
  g_free (taps->weights);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Taps, taps_clear)

static Taps
new_taps (gint64 size, gint64 stride)
{
  return (Taps){ g_new (gint64, size), g_new (gint64, size), g_new0 (double, size *stride), stride };
}

static double
get_cubic_weight (double x)
{
  if (x < 1)
    return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

static Taps
find_pillow_taps (gint64 from, gint64 to, gboolean is_cubic, gboolean is_fixed)
{
  double scale = (double) from / (double) to, spread = MAX (scale, 1);
  double reach = (is_cubic ? 2 : 1) * spread;
  Taps taps = new_taps (to, 2 * (gint64) ceil (reach) + 1);

  for (gint64 i = 0; i < to; i++)
    {
      double centre = ((double) i + 0.5) * scale, sum = 0;
      double *weights = taps.weights + i * taps.stride;

      taps.first[i] = MAX ((gint64) (centre - reach + 0.5), 0);
      taps.count[i] = MIN ((gint64) (centre + reach + 0.5), from) - taps.first[i];
      for (gint64 k = 0; k < taps.count[i]; k++)
        {
          double distance = fabs ((double) (taps.first[i] + k) + 0.5 - centre) / spread;

          sum += weights[k] = is_cubic ? get_cubic_weight (distance) : MAX (1 - distance, 0);
        }
      for (gint64 k = 0; k < taps.count[i]; k++)
        weights[k] = is_fixed ? round (weights[k] / sum * PILLOW_ONE) / PILLOW_ONE : weights[k] / sum;
    }
  return taps;
}

/* Past an edge both taps fall on the last place. They are kept apart, since each is rounded by itself. */
static Taps
find_opencv_taps (gint64 from, gint64 to, gboolean is_fixed)
{
  Taps taps = new_taps (to, 2);

  for (gint64 i = 0; i < to; i++)
    {
      float place = (float) (((double) i + 0.5) * ((double) from / (double) to) - 0.5);
      float share = place - floorf (place);

      taps.first[i] = (gint64) floorf (place);
      taps.count[i] = 2;
      taps.weights[2 * i] = is_fixed ? rint ((1 - share) * OPENCV_ONE) / OPENCV_ONE : 1 - share;
      taps.weights[2 * i + 1] = is_fixed ? rint (share * OPENCV_ONE) / OPENCV_ONE : share;
    }
  return taps;
}

static Taps
find_taps (const GraftTensor *image, int axis, gint64 size, GraftResampling method)
{
  gboolean is_fixed = image->dtype == GRAFT_DTYPE_UINT8;

  if (method == GRAFT_RESAMPLE_OPENCV)
    return find_opencv_taps (image->shape[axis], size, is_fixed);
  return find_pillow_taps (image->shape[axis], size, method == GRAFT_RESAMPLE_PILLOW_BICUBIC, is_fixed);
}

static void
round_to_type (GraftDType dtype, gint64 count, double *values)
{
  double least, most;

  if (!graft_dtype_is_integer (dtype))
    return;
  graft_dtype_get_range (dtype, &least, &most);
  for (gint64 i = 0; i < count; i++)
    values[i] = CLAMP (floor (values[i] + 0.5), least, most);
}

/* @narrow: float64, as high as @image and as wide as the result */
static void
resample_rows (const GraftTensor *image, GraftResampling method, GraftTensor *narrow)
{
  gint64 n_channels = image->shape[2], n_in = image->shape[1] * n_channels;
  gint64 width = narrow->shape[1], n_out = width * n_channels;
  g_auto (Taps) taps = find_taps (image, 1, width, method);
  g_autofree double *in = g_new (double, n_in);

  for (gint64 y = 0; y < image->shape[0]; y++)
    {
      double *out = (double *) narrow->data + y * n_out;

      graft_tensor_read_doubles (image, y * n_in, n_in, in);
      for (gint64 x = 0; x < width; x++)
        for (gint64 k = 0; k < taps.count[x]; k++)
          {
            const double *pixel = in + CLAMP (taps.first[x] + k, 0, image->shape[1] - 1) * n_channels;

            for (gint64 channel = 0; channel < n_channels; channel++)
              out[x * n_channels + channel] += taps.weights[x * taps.stride + k] * pixel[channel];
          }
      if (method != GRAFT_RESAMPLE_OPENCV)
        round_to_type (image->dtype, n_out, out);
    }
}

static void
resample_columns (const GraftTensor *image, const GraftTensor *narrow, GraftResampling method,
                  GraftTensor *result)
{
  gboolean in_quarters = method == GRAFT_RESAMPLE_OPENCV && image->dtype == GRAFT_DTYPE_UINT8;
  gint64 n_out = result->shape[1] * result->shape[2];
  g_auto (Taps) taps = find_taps (image, 0, result->shape[0], method);
  g_autofree double *out = g_new (double, n_out);

  for (gint64 y = 0; y < result->shape[0]; y++)
    {
      memset (out, 0, n_out * sizeof *out);
      for (gint64 k = 0; k < taps.count[y]; k++)
        {
          const double *in =
              (double *) narrow->data + CLAMP (taps.first[y] + k, 0, image->shape[0] - 1) * n_out;
          double weight = taps.weights[y * taps.stride + k];

          for (gint64 i = 0; i < n_out; i++)
            out[i] += in_quarters ? floor (weight * floor (in[i] * 128) / 32) / 4 : weight * in[i];
        }
      round_to_type (image->dtype, n_out, out);
      graft_tensor_write_doubles (result, y * n_out, n_out, out);
    }
}

GraftTensor *
graft_image_resample (const GraftTensor *image, gint64 height, gint64 width, GraftResampling method,
                      GError **error)
{
  g_autoptr (GraftTensor) narrow = NULL;
  GraftTensor *result;

  if (height == image->shape[0] && width == image->shape[1])
    return graft_tensor_ref (image);
  narrow = graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT64, 3,
                                   (gint64[]){ image->shape[0], width, image->shape[2] }, error);
  result = narrow != NULL
               ? graft_tensor_new (image->dtype, 3, (gint64[]){ height, width, image->shape[2] }, error)
               : NULL;
  if (result == NULL)
    return NULL;
  resample_rows (image, method, narrow);
  resample_columns (image, narrow, method, result);
  return result;
}
