/* Reading an image between its pixels. */
#pragma once

#include <glib.h>

/* The pixels that one axis contributes to a sample. */
typedef struct
{
  int count;
  gint64 indices[4];
  double weights[4];
} GraftTaps;

/** Adds a pixel, unless it is outside an axis of @size, where the image counts as zero. */
static inline void
graft_taps_add (GraftTaps *taps, double index, double weight, gint64 size)
{
  if (index >= 0 && index < (double) size)
    {
      taps->indices[taps->count] = (gint64) index;
      taps->weights[taps->count++] = weight;
    }
}

/** The weighted sum over every combination of the taps of @n_axes axes, in plane number @plane. */
static inline double
graft_taps_blend (const GraftTaps *taps, int n_axes, const gint64 *sizes, const double *image, gint64 plane)
{
  double sum = 0;

  for (int i = 0; i < taps->count; i++)
    {
      gint64 at = plane * sizes[0] + taps->indices[i];

      sum += taps->weights[i]
             * (n_axes == 1 ? image[at] : graft_taps_blend (taps + 1, n_axes - 1, sizes + 1, image, at));
    }
  return sum;
}
