/* Images as tensors of [height, width, channels]: grey, grey and alpha, RGB, or RGBA. */
#pragma once

#include "tensor/tensor.h"

/**
 * Decodes PNG, JPEG, TIFF, WebP, GIF, BMP, PNM or JPEG 2000. The numbers are those stored, in their own type.
 *
 * @upright: turns it as its EXIF data says
 * Returns: (transfer full): %NULL with GRAFT_ERROR_FORMAT if it is no image, or damaged
 */
GraftTensor *graft_image_decode (GBytes *bytes, gboolean upright, GError **error);

/** The number that stands for white in an image of @dtype. */
double graft_image_get_white (GraftDType dtype);

/**
 * Alpha is left out without blending, or added as opaque.
 *
 * @n_channels: 1, 3 or 4
 * Returns: (transfer full)
 */
GraftTensor *graft_image_convert_channels (const GraftTensor *image, int n_channels, gboolean bgr,
                                           GError **error);

/* Each gives that library's numbers, for 8 bits exactly. */
typedef enum
{
  GRAFT_RESAMPLE_PILLOW,         /* Image.BILINEAR, which averages when it shrinks */
  GRAFT_RESAMPLE_PILLOW_BICUBIC, /* Image.BICUBIC */
  GRAFT_RESAMPLE_OPENCV,         /* INTER_LINEAR, which does not */
} GraftResampling;

/** Returns: (transfer full): of @image's type; each channel is resized by itself */
GraftTensor *graft_image_resample (const GraftTensor *image, gint64 height, gint64 width,
                                   GraftResampling method, GError **error);
