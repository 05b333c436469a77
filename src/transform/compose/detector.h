/* What an `nms` step asks for, and its plain computation for the proof. Private to this folder. */
#pragma once

#include "model/model.h"

typedef enum
{
  GRAFT_BOXES_YOLOV8,  /* centre and size, then a score for each class */
  GRAFT_BOXES_YOLOV5,  /* the same with a score for "any object" in between */
  GRAFT_BOXES_CORNERS, /* x1, y1, x2, y2 */
} GraftBoxLayout;

/* An output of three axes: images, and then candidates and their numbers in either order. */
typedef struct
{
  const char *name;
  gboolean numbers_first;
} GraftCandidates;

typedef struct
{
  const GraftModel *model; /* as it was */
  GraftBoxLayout layout;
  GraftCandidates boxes, scores;
  gint64 first_class, n_classes; /* among the numbers of @scores */
  double overlap, threshold, most;
} GraftDetector;

float graft_candidates_get_number (const GraftTensor *tensor, const GraftCandidates *source, gint64 image,
                                   gint64 candidate, gint64 number);
/** @values: names to data. Returns: (transfer full): rows of image, x1, y1, x2, y2, score and class */
GraftInfo *graft_detector_detect (const GraftDetector *self, GHashTable *values);
