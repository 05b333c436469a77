/* The window that a convolution or a pool slides over its input. */
#pragma once

#include "infer/infer.h"

#define GRAFT_MAX_WINDOW_AXES (GRAFT_MAX_RANK - 2)

typedef struct
{
  int count;
  gint64 kernel[GRAFT_MAX_WINDOW_AXES]; /* with its dilation */
  gint64 stride[GRAFT_MAX_WINDOW_AXES];
  gint64 before[GRAFT_MAX_WINDOW_AXES], after[GRAFT_MAX_WINDOW_AXES];
} GraftSlidingWindow;

/** Returns: %FALSE unless @node slides a window with pads that it lists itself */
gboolean graft_sliding_window_read (const GraftShapes *shapes, const GraftNode *node,
                                    GraftSlidingWindow *window);
/** The same, but a Pad is read as the pads of the one window that reads it. */
gboolean graft_sliding_window_read_padding (const GraftShapes *shapes, const GraftNode *node,
                                            GraftSlidingWindow *window);

/** What TensorFlow's SAME adds to an @axis of @size, before and after it together. */
GraftDim graft_sliding_window_count_same_padding (const GraftSlidingWindow *window, int axis, GraftDim size);
