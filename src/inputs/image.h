/* Pictures as input tensors. */
#pragma once

#include "dim/info.h"

typedef enum
{
  GRAFT_CHANNELS_DETECT,
  GRAFT_CHANNELS_FIRST, /* NCHW */
  GRAFT_CHANNELS_LAST,  /* NHWC */
} GraftChannelPlace;

/* An element is (pixel * scale - mean) / deviation, where a pixel is 0 to 255. */
typedef struct
{
  GraftChannelPlace channels;
  gboolean bgr;
  gboolean crop;                /* keeps the proportions and cuts off the edges, instead of stretching */
  double scale;                 /* 0 gives 1/255 for floats and 1 for integers */
  double mean[3], deviation[3]; /* in the order of the tensor's channels */
} GraftImageOptions;

#define GRAFT_IMAGE_OPTIONS_INIT                                                                             \
  {                                                                                                          \
    .deviation = { 1, 1, 1 }                                                                                 \
  }

/** Reads a number or a fraction such as `1/255`, or with @count 3 also one for each channel. */
gboolean graft_parse_factors (const char *text, guint count, double *factors, GError **error);

/**
 * Resizes the picture to @type's height and width, where they are plain numbers, and repeats it along
 * the batch.
 *
 * @summary: (out) (transfer full): what was done, such as `NCHW, RGB, 224 × 224, from 0 to 1`
 * Returns: (transfer full)
 */
GraftTensor *graft_image_load (const char *path, const GraftInfo *type, const GraftImageOptions *options,
                               char **summary, GError **error);
