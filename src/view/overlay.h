/* A tensor read as boxes, keypoints or masks on an image. A model does not say what its numbers mean, so
 * there are several readings, and the user sees which one is in use. */
#pragma once

#include "tensor/tensor.h"

typedef enum
{
  GRAFT_READ_CORNERS,         /* rows of x1, y1, x2, y2; then perhaps a score, a class and keypoints */
  GRAFT_READ_CORNERS_Y_FIRST, /* the same as y1, x1, y2, x2 */
  GRAFT_READ_DETECTIONS,      /* rows of image, x1, y1, x2, y2, score, class, as `postprocess nms` gives */
  GRAFT_READ_CENTRES,         /* rows or columns of x, y, width, height; then perhaps each class's score */
  GRAFT_READ_CENTRES_OBJECT,  /* the same, with a score for there being an object before the classes' */
  GRAFT_READ_CENTRES_POSE,    /* the same, with one score and then keypoints */
  GRAFT_READ_POINTS,          /* rows of x, y and perhaps a score */
  GRAFT_READ_POINTS_Y_FIRST,
  GRAFT_READ_CLASS_MAP, /* the best channel of each pixel, or its number */
  GRAFT_READ_MASKS,     /* a plane for each object */
  GRAFT_READ_PEAKS,     /* a plane for each keypoint */
  GRAFT_N_READINGS
} GraftReading;

typedef struct
{
  const GraftTensor *tensor;
  const GPtrArray *others; /* nullable: tensors that may hold a score or a class for each row */
  gint64 width, height;    /* of the image */
  double least_score;
} GraftOverlayRequest;

/* In the image's pixels. */
typedef struct
{
  gboolean is_point; /* then it is at @left and @top */
  double left, top, right, bottom;
  gint64 label; /* a class, or -1 */
  double score; /* NaN if there is none */
} GraftFigure;

typedef struct
{
  GArray *figures;  /* of GraftFigure */
  GraftTensor *map; /* nullable: int32 [height, width] over the whole image; 0 is the background */
  gint64 n_classes; /* that the scores are for, or 0 if unknown */
} GraftOverlay;

/** Returns: how many of @readings, which has room for all, suit the tensor; the likeliest comes first */
guint graft_list_readings (const GraftOverlayRequest *request, GraftReading *readings);
/** Returns: translated */
const char *graft_reading_get_title (GraftReading reading);

/** @reading: one that suits. Takes the first sample. Returns: (transfer full) */
GraftOverlay *graft_overlay_new (const GraftOverlayRequest *request, GraftReading reading);
void graft_overlay_free (GraftOverlay *overlay);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftOverlay, graft_overlay_free)
