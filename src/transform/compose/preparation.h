/* What a `preprocess` line asks for. Private to this folder. */
#pragma once

#include "transform/transform.h"

typedef struct
{
  const GraftModel *model; /* as it was; %NULL to expect only the prepared input, as @prepared_name */
  const char *name;        /* of the input */
  const GraftInfo *taken;  /* what the model takes */
  GraftInfo *sent;         /* what the caller will send */

  int channel_axis;             /* of @taken; -1 if all channels are treated alike, and stay in place */
  gint64 order[GRAFT_MAX_RANK]; /* the axis of @sent for each axis of @taken */
  int resized[2];               /* axes of @taken, or -1 */
  gboolean swaps;               /* the first and third channel */

  double scale;
  guint n_channels;         /* 1 if all are treated alike */
  double *mean, *deviation; /* in the model's order */
  const char *prepared_name;
} GraftPreparation;

/** Returns: (transfer full) */
GraftPreparation *graft_preparation_read (GraftRewrite *rewrite, const GraftValue *input, GError **error);
void graft_preparation_free (GraftPreparation *self);

/** Returns: the caller's channel that is the model's @channel, and the other way round */
static inline gint64
graft_preparation_swap (const GraftPreparation *self, gint64 channel)
{
  return self->swaps && channel < 3 ? 2 - channel : channel;
}

/** A GraftExpectFunc, which prepares the input in plain loops and runs the old model. */
gboolean graft_preparation_expect (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job,
                                   GError **error);

typedef enum
{
  GRAFT_FOLDED_NOTHING,
  GRAFT_FOLDED_FACTORS, /* and the order of the channels */
  GRAFT_FOLDED_ALL,
} GraftFolded;

/** Moves what it can, exactly, into the weights of the layer that reads @input. @into: (out): it, if so */
gboolean graft_preparation_fold (const GraftPreparation *self, GraftRewrite *rewrite, const GraftValue *input,
                                 GraftFolded *folded, const GraftNode **into, GError **error);
