/* The sizes that a line asks for, beside those that the inputs have. */
#pragma once

#include "transform/transform.h"

typedef struct
{
  GraftId input;
  gboolean is_named; /* in the line */

  /* Owned. @old has a number wherever the model works at that one only. */
  GraftInfo *declared, *old, *wanted;
} GraftSizeWish;

/** Returns: (transfer full): a GraftSizeWish for each input that is a tensor */
GArray *graft_size_read_wishes (GraftRewrite *rewrite, GError **error);

/** Whether axis 0 is to change, and holds samples. */
gboolean graft_size_wish_changes_batch (const GraftSizeWish *wish);

/** Returns: (transfer full): the keys of `--explain` to their answers */
GHashTable *graft_size_read_answers (const GraftRequest *request, GError **error);
