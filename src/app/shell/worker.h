/* Runs a window's job on a worker thread. */
#pragma once

#include "app/shell/window-job.h"

/** Called on the worker, which alone may touch @data until it returns. */
typedef gboolean (*GraftJobFunc) (gpointer data, const GraftJob *job, GError **error);
/**
 * Called on the main thread, unless the window has closed. A job that was cancelled late has no @error.
 *
 * @error: (nullable): why the worker failed
 */
typedef void (*GraftJobDoneFunc) (const GraftWindowJob *window_job, gpointer data, const GError *error);

/**
 * @data: (transfer full): freed with @destroy on the main thread, so it may hold a widget
 *
 * Returns: (transfer none): what cancels the job
 */
GCancellable *graft_workspace_start_job (GraftWorkspace *self, const char *title, GraftJobFunc work,
                                         GraftJobDoneFunc done, gpointer data, GDestroyNotify destroy);

/**
 * Ends a job at once if its worker is through within @patience, which spares quick work a frame of waiting.
 *
 * @job: as from graft_workspace_start_job()
 * Returns: whether it has ended
 */
gboolean graft_job_await (GCancellable *job, GTimeSpan patience);
