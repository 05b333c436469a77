/* Brings a decoded image to the height, width and channels of an input. */
#pragma once

#include "inputs/image.h"

#define GRAFT_MAX_IMAGE_SIDE 16384

/** Returns: (transfer full): [@height, @width, @n_channels], in the type of @stored */
GraftTensor *graft_image_fit (const GraftTensor *stored, gint64 height, gint64 width, int n_channels,
                              const GraftImageOptions *options, GError **error);

/** Returns: the method that @options come to, such as "Pillow’s bilinear" */
const char *graft_image_name_resizer (const GraftImageOptions *options);
