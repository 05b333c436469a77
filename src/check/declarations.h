/* The shapes that a file declares, held against the inferred ones. */
#pragma once

#include "infer/infer.h"

typedef struct
{
  GraftEntry *entry;
  const GraftValue *root; /* the stale value that this one follows from, or its own */
} GraftStaleEntry;

/** Returns: (transfer full): of GraftStaleEntry. What lies past a frozen size is not judged. */
GArray *graft_list_stale_entries (const GraftModel *model, const GraftShapes *shapes);

/** Returns: the first axis with a negative size, or -1 */
int graft_info_find_negative_axis (const GraftInfo *type);
