/* Where the sizes in a conflict came from. */
#pragma once

#include "check/check.h"

/* A size, as it is in one value. */
typedef struct
{
  GraftId value;
  int axis;       /* or -1 if it is an element, as of a Reshape's target */
  gint64 element; /* if so */
  GraftDim size;
} GraftTraceStep;

/**
 * Finds the sizes that cannot all hold at the node of a `shape-mismatch` or `frozen-dim`, and follows each
 * back to an input, a constant or a node that cannot be seen through.
 *
 * Returns: (transfer full): for each a GArray of GraftTraceStep, from its origin to the node's input,
 *   with only the steps in between at which it changes
 */
GPtrArray *graft_trace_conflict (const GraftModel *model, const GraftShapes *shapes,
                                 const GraftFinding *finding);

/** Returns: (transfer full): such as `Axis 2 of “skip” is 9` */
char *graft_trace_dup_heading (const GraftModel *model, const GArray *path);
/** Returns: (transfer full): what gives the step's value, such as `MaxPool pool1` or `input image` */
char *graft_trace_dup_source (const GraftModel *model, const GraftTraceStep *step);
