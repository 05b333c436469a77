/* Made-up input data that suits its use: valid token ids, masks, plausible sizes. */
#pragma once

#include "model/model.h"

typedef struct
{
  guint32 seed;
  GHashTable
      *symbols; /* nullable: symbol names to a `gint64 *`; the rest get sizes at which the model works */
  gboolean vary_masks; /* masks end in a different number of zeros in each row, instead of being all ones */
  guint variant; /* 0 gives a batch of one; 1 and 2 give other sizes, unlike each other where they can */
} GraftSampleOptions;

/** Adds to @feeds each input of @model that it lacks, at sizes that agree with those it has. */
gboolean graft_sample_inputs (const GraftModel *model, const GraftSampleOptions *options, GHashTable *feeds,
                              GError **error);
