#include "app/document/document-private.h"
#include "app/document/job-thread.h"
#include "model/io.h"

/* How much of a model's files is read to know them by their contents: at once, and in the background. */
#define REMEMBERED_AT_ONCE ((guint64) 1 << 20)
#define REMEMBERED_LATER ((guint64) 4 << 30)

const char *
graft_document_get_path (GraftDocument *self)
{
  return self->path;
}

gboolean
graft_document_is_stale (GraftDocument *self)
{
  return self->stale;
}

gboolean
graft_document_is_changed_on_disk (GraftDocument *self)
{
  return self->changed_on_disk;
}

gboolean
graft_document_check_file (GraftDocument *self)
{
  /* A worker of ours may be the writer; the file is looked at again when it is done. */
  if (self->path == NULL || self->busy)
    return self->changed_on_disk;

  gboolean stale = !graft_model_check_source (graft_document_get_model (self), NULL);
  gboolean changed = graft_model_is_superseded (self->on_disk);

  if (changed != self->changed_on_disk || stale != self->stale)
    {
      self->changed_on_disk = changed;
      self->stale = stale;
      g_signal_emit_by_name (self, "state-changed");
    }
  return changed;
}

static void
look_worker (GTask *task, gpointer source, gpointer on_disk, GCancellable *cancellable)
{
  g_task_return_boolean (task, graft_model_is_superseded (on_disk));
}

/* The files keep what the worker found out, so the check here is quick. */
static void
on_looked (GObject *source, GAsyncResult *result, gpointer data)
{
  GraftDocument *self = GRAFT_DOCUMENT (source);
  gboolean again = self->n_looks_due > 1;

  self->n_looks_due = 0;
  if (again)
    graft_document_check_file_soon (self);
  else
    graft_document_check_file (self);
}

void
graft_document_check_file_soon (GraftDocument *self)
{
  if (self->path == NULL || self->n_looks_due++ > 0)
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, on_looked, NULL);

  g_task_set_task_data (task, graft_model_ref (self->on_disk), (GDestroyNotify) graft_model_unref);
  graft_job_run_in_thread (task, look_worker);
}

void
graft_document_prepare_file (const GraftModel *model, const GraftJob *job)
{
  graft_model_remember_files (model, REMEMBERED_AT_ONCE, job);
}

static void
remember_worker (GTask *task, gpointer source, gpointer on_disk, GCancellable *cancellable)
{
  graft_model_remember_files (on_disk, REMEMBERED_LATER, &(GraftJob){ cancellable });
  g_task_return_boolean (task, TRUE);
}

static gboolean
start_remembering (gpointer task)
{
  g_task_run_in_thread (task, remember_worker);
  return G_SOURCE_REMOVE;
}

static void
forget_file (GraftDocument *self)
{
  g_cancellable_cancel (self->remembering);
  g_clear_object (&self->remembering);
  g_clear_pointer (&self->on_disk, graft_model_unref);
  g_clear_pointer (&self->path, g_free);
  if (self->monitor == NULL)
    return;
  g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_file_monitor_cancel (self->monitor);
  g_clear_object (&self->monitor);
}

void
graft_document_set_file (GraftDocument *self, const char *path, const GraftModel *on_disk)
{
  forget_file (self);
  if (path == NULL)
    return;

  g_autoptr (GFile) file = g_file_new_for_path (path);

  self->path = g_strdup (path);
  self->on_disk = graft_model_ref (on_disk);
  self->changed_on_disk = FALSE;
  self->stale = FALSE;
  self->monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor != NULL)
    g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (graft_document_check_file_soon), self);
  self->remembering = g_cancellable_new ();

  GTask *task = g_task_new (NULL, self->remembering, NULL, NULL);

  g_task_set_task_data (task, graft_model_ref (on_disk), (GDestroyNotify) graft_model_unref);
  g_idle_add_full (G_PRIORITY_LOW, start_remembering, task, g_object_unref);
}

typedef struct
{
  char *path;
  GraftJob job;
  GraftModel *model, *former, *saved; /* of a save */
  GString *report;
  GStrv steps; /* to reapply */
} FileRequest;

static void
file_request_free (gpointer data)
{
  FileRequest *request = data;

  g_clear_pointer (&request->model, graft_model_unref);
  g_clear_pointer (&request->former, graft_model_unref);
  g_clear_pointer (&request->saved, graft_model_unref);
  g_string_free (request->report, TRUE);
  g_strfreev (request->steps);
  g_free (request->path);
  g_free (request);
}

static FileRequest *
add_file_request (GTask *task, const char *path, const GraftJob *job)
{
  FileRequest *request = g_new0 (FileRequest, 1);

  request->path = g_strdup (path);
  request->report = g_string_new (NULL);
  if (job != NULL)
    request->job = *job;
  g_task_set_task_data (task, request, file_request_free);
  return request;
}

static void
save_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FileRequest *request = data;
  GraftSaveOptions options = { .former = request->former,
                               .report = request->report,
                               .saved = &request->saved };
  GError *error = NULL;

  if (!graft_model_save_with (request->model, request->path, &options, &request->job, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  graft_document_prepare_file (request->saved, NULL);
  graft_model_follow_save (request->model, request->saved);
  g_task_return_pointer (task, request, NULL);
}

void
graft_document_save_async (GraftDocument *self, const char *path, const GraftJob *job,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = graft_document_begin_work (self, callback, user_data);

  if (task == NULL)
    return;

  FileRequest *request = add_file_request (task, path, job);

  request->model = graft_model_ref (graft_document_get_model (self));
  request->former = self->on_disk != NULL ? graft_model_ref (self->on_disk) : NULL;
  graft_job_run_in_thread (task, save_worker);
}

char *
graft_document_save_finish (GraftDocument *self, GAsyncResult *result, GError **error)
{
  const FileRequest *request = graft_document_end_work (self, result, error);

  if (request != NULL)
    {
      graft_document_set_file (self, request->path, request->saved);
      graft_history_mark_saved (self->history, graft_history_get_version (self->history));
      g_signal_emit_by_name (self, "state-changed");
    }
  graft_document_check_file (self);
  return request != NULL ? g_strdup (request->report->str) : NULL;
}

static void
reload_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FileRequest *request = data;
  GError *error = NULL;
  GraftHistory *history = NULL;
  g_autoptr (GraftModel) model = graft_model_load (request->path, &request->job, &error);

  if (model != NULL)
    {
      graft_document_prepare_file (model, &request->job);
      history = graft_history_new_replayed (model, NULL, (const char *const *) request->steps, &request->job,
                                            &error);
    }
  if (history == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, history, (GDestroyNotify) graft_history_free);
}

void
graft_document_reload_async (GraftDocument *self, guint from, const GraftJob *job,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (self->path != NULL);

  g_autoptr (GTask) task = graft_document_begin_work (self, callback, user_data);

  if (task == NULL)
    return;
  add_file_request (task, self->path, job)->steps = graft_history_dup_steps (self->history, from);
  graft_job_run_in_thread (task, reload_worker);
}

gboolean
graft_document_reload_finish (GraftDocument *self, GAsyncResult *result, GError **error)
{
  GraftHistory *history = graft_document_end_work (self, result, error);

  if (history != NULL)
    {
      const FileRequest *request = g_task_get_task_data (G_TASK (result));

      graft_document_set_file (self, request->path, graft_history_get_first_model (history));
      graft_document_replace_history (self, history);
    }
  graft_document_check_file (self);
  return history != NULL;
}
