/* A job that a window shows after a moment, with its progress and a Cancel button. */
#pragma once

#include "app/shell/workspace.h"

typedef struct
{
  GraftWorkspace *workspace; /* kept alive for the worker's callback */
  const GraftJob *job;       /* for the worker */
} GraftWindowJob;

/**
 * The program does not exit while a window has a job, so a cancelled save can clean up.
 *
 * @workspace: (nullable): %NULL for one that no window shows yet
 * Returns: (transfer full): free it on the main thread once the worker is done, window closed or not
 */
GraftWindowJob *graft_window_job_new (GraftWorkspace *workspace, const char *title);
void graft_window_job_free (GraftWindowJob *window_job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftWindowJob, graft_window_job_free)
