#pragma once

#include <gio/gio.h>

/**
 * Instead of g_task_run_in_thread() for a task with a source object. The worker may be the last to let go
 * of its task, and would then finalize that object, a widget perhaps, away from the main thread.
 */
void graft_job_run_in_thread (GTask *task, GTaskThreadFunc worker);
