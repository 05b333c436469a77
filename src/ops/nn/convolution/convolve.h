/* Convolution, by whichever method suits its sizes. */
#pragma once

#include "ops/nn/convolution/padding.h"

typedef struct
{
  GraftWindow window;
  gint64 batch, groups;
  gint64 channels, filters; /* in one group */

  GraftDType dtype; /* float32 or float64 */
  gconstpointer image, weights;
  gconstpointer bias; /* nullable */
  gpointer out;
  GraftEpilogue epilogue;
  GraftOpCache *cache; /* nullable: for a prepared form of the weights */
} GraftConvolution;

/** The rule of a convolution of input 0; @bias is -1 where there is no such input. */
gboolean graft_convolution_rule (GraftOpContext *ctx, int weights, int bias, GraftDType dtype);
/** Sets the sizes of @conv in a kernel, leaving its data to the caller. */
gboolean graft_convolution_init (GraftOpContext *ctx, int weights, GraftDType dtype, GraftConvolution *conv);
gboolean graft_convolve (GraftWorkspace *work, const GraftConvolution *conv);

/** Returns: %FALSE if Winograd's method does not suit @conv or its data, or the workspace has failed */
gboolean graft_convolve_by_winograd (GraftWorkspace *work, const GraftConvolution *conv);
