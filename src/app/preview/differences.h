/* The changes between two models, gathered by node, for walking and for marking. */
#pragma once

#include "app/canvas/canvas.h"
#include "compare/diff/diff.h"

typedef struct
{
  GraftChangeKind kind; /* of the node as a whole */
  GraftId node, other;  /* in this model and in the other; either may be 0 */
  GraftId value;        /* of this model, or 0 */
  char *message;
} GraftDifferenceStop;

/** @diff: from @other to @model. Returns: (transfer full): of GraftDifferenceStop */
GArray *graft_list_differences (const GraftDiff *diff, const GraftModel *other, const GraftModel *model);
/** @other_name: (nullable): given if @canvas shows the other model */
void graft_mark_differences (GraftCanvas *canvas, const GArray *stops, const char *other_name);
/** Returns: (transfer full): how many were added, removed and changed */
char *graft_count_differences (const GArray *stops);
