/* How much a value resembles a reference that may be laid out otherwise. Private to this folder. */
#pragma once

#include "dim/info.h"

#define GRAFT_SKETCH_SIZE 256

typedef enum
{
  GRAFT_LAYOUT_SAME, /* the elements are in the same order, whatever the shape */
  GRAFT_LAYOUT_CHANNELS_FIRST,
  GRAFT_LAYOUT_CHANNELS_LAST,
  GRAFT_LAYOUT_FIRST_AXES_SWAPPED,
  GRAFT_N_LAYOUTS
} GraftLayoutChange;

/* A few elements, from the same places in every tensor of one size. */
typedef struct
{
  int rank;
  gint64 shape[GRAFT_MAX_RANK];
  gint64 count;
  gboolean is_float;
  float samples[GRAFT_SKETCH_SIZE];
} GraftSketch;

/** Returns: %FALSE if @data is no tensor of numbers, or @change does not apply to it */
gboolean graft_sketch_init (GraftSketch *sketch, const GraftInfo *data, GraftLayoutChange change);
gboolean graft_sketch_same_shape (const GraftSketch *a, const GraftSketch *b);
/** The length of the difference as a share of the length of @want. */
double graft_sketch_get_distance (const GraftSketch *got, const GraftSketch *want);
/** From -1 to 1; 0 if either is constant. */
double graft_sketch_get_correlation (const GraftSketch *a, const GraftSketch *b);

/** Returns: (transfer full): @want after @change, in the shape of @got if it has as many elements */
GraftInfo *graft_info_lay_out_like (const GraftInfo *want, GraftLayoutChange change, const GraftInfo *got,
                                    GError **error);
