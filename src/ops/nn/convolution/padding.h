/* Images copied with their padding, so that kernels need no checks at the edges. */
#pragma once

#include "ops/nn/convolution/window.h"
#include "ops/nn/simd/kernels.h"
#include "ops/nn/workspace.h"

/* Padded planes, in which tap t at position p is element tap_offsets[t] + position_offsets[p]. */
typedef struct
{
  const GraftWindow *window;
  gint64 shape[GRAFT_MAX_RANK];
  gint64 size;
  guint8 fill; /* each byte of the padding; 0 at first */
} GraftPadding;

/** Pads as far as the window reaches, and the image too; @round_positions makes that many positions whole. */
gboolean graft_padding_init (GraftWorkspace *work, const GraftWindow *window, gint64 round_positions,
                             GraftPadding *padding);
/** The offsets of each tap in each of @planes planes in a row. */
const gint64 *graft_padding_list_taps (GraftWorkspace *work, const GraftPadding *padding, gint64 planes);
const gint64 *graft_padding_list_positions (GraftWorkspace *work, const GraftPadding *padding);
/** Returns: a copy of @image with the fill around each plane, and GRAFT_VECTOR_SLACK more at the end */
gconstpointer graft_padding_add (GraftWorkspace *work, const GraftPadding *padding, GraftDType dtype,
                                 gconstpointer image, gint64 planes);
/** Copies the image out of one @padded plane. */
void graft_padding_remove (const GraftPadding *padding, GraftDType dtype, gconstpointer padded,
                           gpointer image);

/* A window of one or two axes, prepared for the plane kernels. */
typedef struct
{
  GraftPlaneWindow window;
  float *scratch; /* for each thread, filled with the padding */
  gint64 scratch_size;
} GraftPlaneSlider;

/** Returns: %FALSE if the plane kernels do not suit @window, or the workspace has failed */
gboolean graft_plane_slider_init (GraftWorkspace *work, const GraftWindow *window, float fill,
                                  GraftPlaneSlider *slider);
/** Returns: the scratch of @worker, holding plane number @plane of @image */
const float *graft_plane_slider_load (const GraftPlaneSlider *slider, guint worker, const float *image,
                                      gint64 plane);
