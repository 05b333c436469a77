#include "tensor/convert.h"
#include "tensor/image/pixels.h"

#include <math.h>

double
graft_image_get_white (GraftDType dtype)
{
  double least, most = 1;

  if (graft_dtype_is_integer (dtype))
    graft_dtype_get_range (dtype, &least, &most);
  return most;
}

/* ITU-R BT.601's luma, with the weights in 16 bits as imaging libraries have them. */
static double
get_grey (const double *rgb, gboolean is_integer)
{
  double grey = (rgb[0] * 19595 + rgb[1] * 38470 + rgb[2] * 7471) / 65536;

  return is_integer ? floor (grey + 0.5) : grey;
}

GraftTensor *
graft_image_convert_channels (const GraftTensor *image, int n_channels, gboolean bgr, GError **error)
{
  gint64 width = image->shape[1], n_own = image->shape[2];
  gboolean has_colour = n_own >= 3, is_integer = graft_dtype_is_integer (image->dtype);
  double white = graft_image_get_white (image->dtype);
  g_autofree double *in = g_new (double, width *n_own), *out = g_new (double, width *n_channels);
  GraftTensor *result;

  if (n_channels == n_own && !(bgr && has_colour))
    return graft_tensor_ref (image);
  result = graft_tensor_new (image->dtype, 3, (gint64[]){ image->shape[0], width, n_channels }, error);
  for (gint64 y = 0; result != NULL && y < image->shape[0]; y++)
    {
      graft_tensor_read_doubles (image, y * width * n_own, width * n_own, in);
      for (gint64 x = 0; x < width; x++)
        for (int channel = 0; channel < n_channels; channel++)
          {
            const double *pixel = in + x * n_own;
            double *value = out + x * n_channels + channel;

            if (channel == 3)
              *value = n_own % 2 == 0 ? pixel[n_own - 1] : white;
            else if (!has_colour)
              *value = pixel[0];
            else
              *value = n_channels == 1 ? get_grey (pixel, is_integer) : pixel[bgr ? 2 - channel : channel];
          }
      graft_tensor_write_doubles (result, y * width * n_channels, width * n_channels, out);
    }
  return result;
}
