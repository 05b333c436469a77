/* A whole scene as a picture file. */
#pragma once

#include "render/paint.h"

typedef enum
{
  GRAFT_PICTURE_UNKNOWN,
  GRAFT_PICTURE_SVG,
  GRAFT_PICTURE_PNG,
  GRAFT_PICTURE_PDF,
} GraftPictureFormat;

/** Tells the format from the name's ending, in any case. */
GraftPictureFormat graft_picture_format_of (const char *path);

/** The pixels for each unit of @scene that a PNG gets: @wanted, or fewer if the image would be too large. */
double graft_picture_fit_scale (const GraftScene *scene, double wanted);

/**
 * Writes all or nothing. A PDF too tall for one page continues on the next.
 *
 * @scale: for a PNG; see graft_picture_fit_scale()
 */
gboolean graft_picture_export (const GraftScene *scene, const GraftTheme *theme, double scale,
                               const char *path, const GraftJob *job, GError **error);
