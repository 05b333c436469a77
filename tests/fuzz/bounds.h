/* A valid model may rightly take long or loop for ever. Large ones are not run, and the rest are
 * cancelled, so that a timeout means work that cannot be. */
#pragma once

#include "infer/infer.h"

typedef struct
{
  GraftJob job;
  GAsyncQueue *done;
  GThread *watcher;
} Deadline;

/** Returns: a job that is cancelled unless end_deadline() comes within half a second */
const GraftJob *start_deadline (Deadline *deadline);
void end_deadline (Deadline *deadline);

/** Whether every value of @model is small enough to compute. */
gboolean is_small (const GraftModel *model, const GraftShapes *shapes);
