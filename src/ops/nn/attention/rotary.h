/* Rotary position embedding: pairs of elements are turned by angles that depend on their position. */
#pragma once

#include "ops/nn/attention/attend.h"

typedef struct
{
  const float *cosines, *sines; /* a row for each position */
  gint64 positions, row_length;
  gint64 pairs;
  gboolean interleaved;
} GraftRotation;

/** Reads the tables from input @cosines and the one after it, and turns as many pairs as a row holds. */
GraftRotation graft_rotation_read (GraftWorkspace *work, guint cosines, gboolean interleaved);

/** Writes the @heads vectors of one token to @to, turned. Fails if the tables lack @position. */
gboolean graft_rotate_token (GraftOpContext *ctx, const GraftRotation *rotation, gint64 position,
                             gint64 heads, gint64 size, const float *from, gint64 from_step, float *to,
                             gint64 to_step);
