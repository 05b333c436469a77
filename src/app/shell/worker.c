#include "app/shell/worker.h"

typedef struct
{
  GraftWindowJob *window_job;
  GraftJobFunc work;
  GraftJobDoneFunc done;
  gpointer data;
  GDestroyNotify destroy;
} Started;

static void
run_on_worker (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Started *started = task_data;
  GError *error = NULL;

  if (started->work (started->data, started->window_job->job, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Started *started = user_data;
  g_autoptr (GraftWindowJob) window_job = started->window_job;
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (!graft_workspace_is_closed (window_job->workspace))
    started->done (window_job, started->data, error);
  started->destroy (started->data);
}

GCancellable *
graft_workspace_start_job (GraftWorkspace *self, const char *title, GraftJobFunc work, GraftJobDoneFunc done,
                           gpointer data, GDestroyNotify destroy)
{
  Started *started = g_new (Started, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, started);

  *started = (Started){ graft_window_job_new (self, title), work, done, data, destroy };
  g_task_set_task_data (task, started, NULL);
  g_task_run_in_thread (task, run_on_worker);
  return started->window_job->job->cancellable;
}
