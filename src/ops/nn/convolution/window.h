/* The geometry of a window that slides over an image: kernel, strides, dilations and padding. */
#pragma once

#include "ops/nn/expect.h"

typedef struct
{
  gint64 size;      /* of the image, unpadded */
  gint64 taps;      /* of the kernel */
  gint64 positions; /* that the window takes */
  gint64 stride, dilation;
  gint64 before, after; /* padding */
} GraftWindowAxis;

typedef struct
{
  int n_axes;                           /* -1 if unknown */
  GraftWindowAxis axes[GRAFT_MAX_RANK]; /* whole only when every size is a number, as in a kernel */
  GraftDim kernel[GRAFT_MAX_RANK];      /* the rest is for rules */
  GraftDim result[GRAFT_MAX_RANK];      /* the spatial sizes of the output */
} GraftWindow;

/** Reads the window of a convolution or pool over input 0. @weights: the input that gives the kernel, or -1
 */
gboolean graft_window_read (GraftOpContext *ctx, int weights, GraftWindow *window);
/** The same where input 0 has the positions and the output is the image. */
gboolean graft_window_read_transposed (GraftOpContext *ctx, int weights, GraftWindow *window);
/** The same for a given image and kernel. */
gboolean graft_window_read_for (GraftOpContext *ctx, int n_axes, const GraftDim *image,
                                const GraftDim *kernel, GraftWindow *window);

/** Gives output @index the shape [batch, channels, window->result...]. */
gboolean graft_window_set_shape (GraftOpContext *ctx, guint index, GraftDType dtype,
                                 const GraftWindow *window, GraftDim batch, GraftDim channels);

/* Products over the axes. */
gint64 graft_window_count_pixels (const GraftWindow *window);
gint64 graft_window_count_taps (const GraftWindow *window);
gint64 graft_window_count_positions (const GraftWindow *window);
