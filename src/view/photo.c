#include "view/photo.h"

#include "tensor/convert.h"
#include "tensor/stats.h"

#include <math.h>

#define SMALLEST_SIDE 8
#define LARGEST_SIDE 16384

static gboolean
is_image (gint64 channels, gint64 height, gint64 width)
{
  return (channels == 1 || channels == 3) && MIN (height, width) >= SMALLEST_SIDE
         && MAX (height, width) <= LARGEST_SIDE;
}

/* The options that would have made these numbers of some image. */
static GraftImageOptions
guess_options (const GraftTensor *input, const GraftImageOptions *given)
{
  GraftImageOptions options = given != NULL ? *given : (GraftImageOptions) GRAFT_IMAGE_OPTIONS_INIT;
  GraftStats stats = graft_tensor_get_stats (input);

  if (options.scale == 0)
    options.scale = graft_dtype_is_float (input->dtype) ? 1.0 / G_MAXUINT8 : 1;
  if (given == NULL ? stats.min < 0 || stats.max > G_MAXUINT8 * options.scale
                    : input->dtype == GRAFT_DTYPE_UINT16)
    {
      options.scale = (stats.max - stats.min) / G_MAXUINT8;
      options.mean[0] = options.mean[1] = options.mean[2] = -stats.min;
    }
  return options;
}

GraftTensor *
graft_tensor_restore_photo (const GraftTensor *input, const GraftImageOptions *options)
{
  const gint64 *last = input->shape + MAX (input->rank - 3, 0);
  gboolean first =
      is_image (last[0], last[1], last[2]) && (options == NULL || options->channels != GRAFT_CHANNELS_LAST);
  gint64 channels = first ? last[0] : last[2], area = first ? last[1] * last[2] : last[0] * last[1];
  GraftImageOptions made;
  GraftTensor *photo;

  /* Without a batch axis, one channel is more likely a batch of one sequence. */
  if (input->rank < 3 || input->rank > 4 || input->count == 0 || input->dtype == GRAFT_DTYPE_STRING
      || !(first || is_image (last[2], last[0], last[1]))
      || (input->rank == 3 && channels == 1 && options == NULL))
    return NULL;
  made = guess_options (input, options);
  photo = graft_tensor_new (GRAFT_DTYPE_UINT8, 3, (gint64[]){ last[first], last[first + 1], 3 }, NULL);
  for (gint64 i = 0; photo != NULL && i < photo->count; i++)
    {
      gint64 channel = (made.bgr ? 2 - i % 3 : i % 3) % channels;
      double element =
          graft_tensor_get_double (input, first ? channel * area + i / 3 : i / 3 * channels + channel);

      ((guint8 *) photo->data)[i] = (guint8) fmin (
          fmax (rint ((element * made.deviation[channel] + made.mean[channel]) / made.scale), 0), G_MAXUINT8);
    }
  return photo;
}
