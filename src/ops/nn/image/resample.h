/* Resampling a tensor one axis at a time, for Resize. */
#pragma once

#include "ops/op.h"

/* Each enumeration is in the order of its attribute's choices in resize.c. */

typedef enum
{
  GRAFT_FILTER_NEAREST,
  GRAFT_FILTER_LINEAR,
  GRAFT_FILTER_CUBIC,
} GraftFilter;

typedef enum
{
  GRAFT_MAPPING_HALF_PIXEL,
  GRAFT_MAPPING_HALF_PIXEL_SYMMETRIC,
  GRAFT_MAPPING_PYTORCH_HALF_PIXEL,
  GRAFT_MAPPING_ALIGN_CORNERS,
  GRAFT_MAPPING_ASYMMETRIC,
  GRAFT_MAPPING_HALF_PIXEL_FOR_NEAREST,
  GRAFT_MAPPING_CROP,
} GraftMapping;

typedef enum
{
  GRAFT_ROUNDING_HALF_DOWN,
  GRAFT_ROUNDING_HALF_UP,
  GRAFT_ROUNDING_DOWN,
  GRAFT_ROUNDING_UP,
  GRAFT_ROUNDING_BY_SCALE, /* before opset 11: down when enlarging, up when shrinking */
} GraftNearestRule;

typedef struct
{
  gint64 size;
  float scale;
  float crop_start, crop_end;
} GraftResampledAxis;

typedef struct
{
  int filter, mapping, rounding;
  gboolean antialias, excludes_outside;
  double cubic_a, outside_value;
  GraftResampledAxis axes[GRAFT_MAX_RANK];
} GraftResizing;

/** Resamples input 0, which is not empty, into output 0. */
gboolean graft_resample (GraftOpContext *ctx, const GraftResizing *resampling);

/** Keys's cubic convolution kernel. */
double graft_cubic_weight (double distance, double a);
