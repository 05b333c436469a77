/* Pictures as input tensors. */
#pragma once

#include "dim/info.h"

typedef enum
{
  GRAFT_CHANNELS_DETECT,
  GRAFT_CHANNELS_FIRST, /* NCHW */
  GRAFT_CHANNELS_LAST,  /* NHWC */
} GraftChannelPlace;

/* How an image comes to the input's height and width. */
typedef enum
{
  GRAFT_FIT_STRETCH,
  GRAFT_FIT_CROP,      /* torchvision's Resize to the shorter side, then CenterCrop */
  GRAFT_FIT_IMAGENET,  /* the same, keeping 224 of 256 pixels */
  GRAFT_FIT_LETTERBOX, /* whole, between grey bars, as Ultralytics does */
} GraftImageFit;

typedef enum
{
  GRAFT_RESIZER_USUAL, /* OpenCV for a letterbox, and otherwise Pillow */
  GRAFT_RESIZER_PILLOW,
  GRAFT_RESIZER_PILLOW_BICUBIC,
  GRAFT_RESIZER_OPENCV,
} GraftImageResizer;

/* An element is (pixel * scale - mean) / deviation, where a pixel is as the file stores it. */
typedef struct
{
  GraftChannelPlace channels;
  gboolean bgr;
  GraftImageFit fit;
  GraftImageResizer resizer;
  double scale;                 /* 0 takes white to 1 for floats, and is 1 for integers */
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

/**
 * The part of the picture that an input of @type gets, in its proportions and at most @side pixels a side.
 *
 * @summary: (out) (transfer full): the file's size and depth
 * Returns: (transfer full): uint8 [height, width, 3]
 */
GraftTensor *graft_image_load_thumbnail (const char *path, const GraftInfo *type,
                                         const GraftImageOptions *options, int side, char **summary,
                                         GError **error);
