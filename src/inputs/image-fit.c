#include "inputs/image-fit.h"

#include "tensor/convert.h"
#include "tensor/image/pixels.h"

#include <math.h>

#define IMAGENET_SHARE 0.875
#define BAR_GREY (114 / 255.0)

static GraftImageResizer
get_resizer (const GraftImageOptions *options)
{
  if (options->resizer != GRAFT_RESIZER_USUAL)
    return options->resizer;
  return options->fit == GRAFT_FIT_LETTERBOX ? GRAFT_RESIZER_OPENCV : GRAFT_RESIZER_PILLOW;
}

static const struct
{
  GraftResampling method;
  const char *name;
} resizers[] = {
  [GRAFT_RESIZER_PILLOW] = { GRAFT_RESAMPLE_PILLOW, N_ ("Pillow’s bilinear") },
  [GRAFT_RESIZER_PILLOW_BICUBIC] = { GRAFT_RESAMPLE_PILLOW_BICUBIC, N_ ("Pillow’s bicubic") },
  [GRAFT_RESIZER_OPENCV] = { GRAFT_RESAMPLE_OPENCV, N_ ("OpenCV’s linear") },
};

/* Turns @size, the wanted height and width, into those that the whole of @image is resized to. */
static void
find_resized_size (const GraftTensor *image, GraftImageFit fit, gint64 *size)
{
  const gint64 *own = image->shape;
  double zoom = MIN ((double) size[0] / (double) own[0], (double) size[1] / (double) own[1]);
  int tight;

  for (int axis = 0; axis < 2; axis++)
    if (fit == GRAFT_FIT_LETTERBOX)
      size[axis] = MAX ((gint64) rint ((double) own[axis] * zoom), 1);
    else if (fit == GRAFT_FIT_IMAGENET)
      size[axis] = (gint64) ((double) size[axis] / IMAGENET_SHARE);
  if (fit != GRAFT_FIT_CROP && fit != GRAFT_FIT_IMAGENET)
    return;
  tight = size[0] * own[1] >= size[1] * own[0] ? 0 : 1;
  size[1 - tight] = size[tight] * own[1 - tight] / own[tight];
}

/* Of an odd excess, a crop cuts the even share first, and the first bar is the thinner. */
static gint64
find_start (gint64 own, gint64 wanted)
{
  return own >= wanted ? (gint64) rint ((double) (own - wanted) / 2) : -((wanted - own) / 2);
}

static GraftTensor *
centre (const GraftTensor *image, gint64 height, gint64 width, GError **error)
{
  gint64 top = find_start (image->shape[0], height), left = find_start (image->shape[1], width);
  gint64 n_channels = image->shape[2];
  double grey = BAR_GREY * graft_image_get_white (image->dtype);
  GraftTensor *result = graft_tensor_new (image->dtype, 3, (gint64[]){ height, width, n_channels }, error);

  for (gint64 i = 0; result != NULL && i < result->count; i++)
    graft_tensor_set_double (result, i, graft_dtype_is_integer (image->dtype) ? round (grey) : grey);
  for (gint64 y = MAX (-top, 0); result != NULL && y < MIN (height, image->shape[0] - top); y++)
    graft_tensor_copy_elements (result, (y * width + MAX (-left, 0)) * n_channels, image,
                                ((y + top) * image->shape[1] + MAX (left, 0)) * n_channels,
                                MIN (width, image->shape[1]) * n_channels);
  return result;
}

const char *
graft_image_name_resizer (const GraftImageOptions *options)
{
  return _ (resizers[get_resizer (options)].name);
}

GraftTensor *
graft_image_fit (const GraftTensor *stored, gint64 height, gint64 width, int n_channels,
                 const GraftImageOptions *options, GError **error)
{
  g_autoptr (GraftTensor) coloured = NULL, resized = NULL;
  gint64 size[] = { height, width };

  if (height < 1 || height > GRAFT_MAX_IMAGE_SIDE || width < 1 || width > GRAFT_MAX_IMAGE_SIDE)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("An image must be 1 to %d pixels high and wide"),
                  GRAFT_MAX_IMAGE_SIDE);
      return NULL;
    }
  find_resized_size (stored, options->fit, size);
  coloured = graft_image_convert_channels (stored, n_channels, options->bgr, error);
  if (coloured != NULL)
    resized =
        graft_image_resample (coloured, size[0], size[1], resizers[get_resizer (options)].method, error);
  if (resized == NULL || (size[0] == height && size[1] == width))
    return g_steal_pointer (&resized);
  return centre (resized, height, width, error);
}
