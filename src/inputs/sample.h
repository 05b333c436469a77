/* Made-up input data that suits its use: valid token ids, masks, sizes at which the model works. */
#pragma once

#include "model/model.h"

/* How many times as large as usual the numbers of a loud sample are, and those of a quiet one smaller. */
#define GRAFT_SAMPLE_LOUD 100.0

typedef struct
{
  guint32 seed;        /* also picks the settings, such as a flag that chooses a branch */
  GHashTable *symbols; /* nullable: symbol names to a `gint64 *`; the rest are solved for */
  gboolean vary_masks; /* masks end in a different number of zeros in each row, instead of being all ones */
  guint variant;     /* 0 gives a batch of one; 1 and 2 give other sizes, unlike each other where they can */
  guint series;      /* gives other numbers for the same sizes and settings */
  gboolean uneven;   /* along the first axis, plain floats are loud and quiet in turn */
  double loudness;   /* 0, or a factor for all plain floats */
  GHashTable *types; /* nullable: from graft_sample_list_edge_shapes(), instead of solving for sizes */
} GraftSampleOptions;

/** Adds to @feeds each input of @model that it lacks, at sizes that agree with those it has. */
gboolean graft_sample_inputs (const GraftModel *model, const GraftSampleOptions *options, GHashTable *feeds,
                              GError **error);

/** Whether another seed may give other settings. */
gboolean graft_sample_has_settings (const GraftModel *model);
/** Whether any input is of floats, which can be loud or quiet. */
gboolean graft_sample_has_floats (const GraftModel *model);

/** Whether @feeds has an open axis at 0 or 1 while another of its name is larger. */
gboolean graft_sample_has_lone_axis (const GraftModel *model, GHashTable *feeds);

/** Returns: (transfer full): a phrase with the open sizes and the settings of @feeds */
char *graft_sample_describe (const GraftModel *model, GHashTable *feeds);
