#include "app/shell/worker.h"

#define STARTED_KEY "graft-started"

typedef struct
{
  GraftWindowJob *window_job; /* %NULL once the job is over */
  GraftJobFunc work;
  GraftJobDoneFunc done;
  gpointer data;
  GDestroyNotify destroy;
  GError *error;
  GAsyncQueue *ended; /* gets an item when the worker is through with the fields above */
} Started;

static void
run_on_worker (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Started *started = task_data;

  started->work (started->data, started->window_job->job, &started->error);
  g_async_queue_push (started->ended, started);
  g_task_return_boolean (task, TRUE);
}

static void
conclude (Started *started)
{
  g_autoptr (GraftWindowJob) window_job = g_steal_pointer (&started->window_job);
  g_autoptr (GError) error = g_steal_pointer (&started->error);
  GDestroyNotify destroy = started->destroy;
  gpointer data = started->data;

  g_object_set_data (G_OBJECT (window_job->job->cancellable), STARTED_KEY, NULL);
  if (!graft_workspace_is_closed (window_job->workspace))
    started->done (window_job, data, error);
  destroy (data);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Started *started = user_data;

  g_task_propagate_boolean (G_TASK (result), NULL);
  if (started->window_job != NULL)
    conclude (started);
  g_async_queue_unref (started->ended);
}

GCancellable *
graft_workspace_start_job (GraftWorkspace *self, const char *title, GraftJobFunc work, GraftJobDoneFunc done,
                           gpointer data, GDestroyNotify destroy)
{
  Started *started = g_new (Started, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, started);

  *started = (Started){ graft_window_job_new (self, title), work, done, data, destroy,
                        .ended = g_async_queue_new () };
  g_object_set_data (G_OBJECT (started->window_job->job->cancellable), STARTED_KEY, started);
  g_task_set_task_data (task, started, NULL);
  g_task_run_in_thread (task, run_on_worker);
  return started->window_job->job->cancellable;
}

gboolean
graft_job_await (GCancellable *job, GTimeSpan patience)
{
  Started *started = g_object_get_data (G_OBJECT (job), STARTED_KEY);

  if (started == NULL)
    return TRUE;
  if (g_async_queue_timeout_pop (started->ended, (guint64) patience) == NULL)
    return FALSE;
  conclude (started);
  return TRUE;
}
