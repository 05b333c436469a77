/* A slice of a tensor as pixels, each of which remembers the element that it shows. */
#pragma once

#include "base/job.h"
#include "view/slice.h"

/* 0xAARRGGBB, here and below. */
#define GRAFT_NON_FINITE_COLOUR 0xffff2fd0U

typedef enum
{
  GRAFT_PICTURE_HEAT_MAP,
  GRAFT_PICTURE_CHANNELS,
  GRAFT_PICTURE_RGB,
} GraftPictureKind;

typedef struct
{
  int width, height;
  guint32 *pixels;
  gint64 *elements; /* -1 in the gaps of a grid; the first of three channels in an RGB picture */

  /* Above 1, a pixel stands for a square of that many elements a side, and shows the most extreme. */
  gint64 step;
  double low, high; /* the ends of the colour scale; NaN if nothing is finite */
  gboolean has_non_finite;
  gint64 peak; /* the pixel of the largest finite magnitude */
} GraftPicture;

gboolean graft_picture_suits (GraftPictureKind kind, const GraftSlice *slice, const GraftTensor *tensor);

/**
 * @aspect: the width over the height of the room for it, by which a grid or a vector is wrapped
 * Returns: (transfer full): %NULL only if cancelled
 */
GraftPicture *graft_picture_new (GraftPictureKind kind, const GraftSlice *slice, const GraftTensor *tensor,
                                 double aspect, const GraftJob *job, GError **error);
void graft_picture_free (GraftPicture *picture);

/** The colour at @level, from 0 to 1, of the picture's scale: blue to red if that spans zero. */
guint32 graft_picture_get_colour (const GraftPicture *picture, double level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftPicture, graft_picture_free)
