#include "app/document/document-private.h"
#include "app/document/task.h"
#include "model/io.h"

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

  GraftFileStamp now = graft_file_stamp (self->path);
  const GraftModel *model = graft_document_get_model (self);
  gboolean stale = !graft_model_check_source (model, NULL);
  /* After Save As, the file that the model was read from matters only for its weights. */
  gboolean superseded =
      g_strcmp0 (graft_model_get_path (model), self->path) == 0 && graft_model_is_superseded (model);
  gboolean changed = stale || (now.exists && (superseded || !graft_file_stamp_equal (&now, &self->stamp)));

  if (changed != self->changed_on_disk || stale != self->stale)
    {
      self->changed_on_disk = changed;
      self->stale = stale;
      g_signal_emit_by_name (self, "state-changed");
    }
  return changed;
}

static void
on_file_event (GraftDocument *self)
{
  graft_document_check_file (self);
}

void
graft_document_set_file (GraftDocument *self, const char *path, const GraftFileStamp *stamp)
{
  G_GNUC_UNUSED g_autofree char *previous = self->path;

  self->path = g_strdup (path);
  if (self->monitor != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->monitor, self);
      g_file_monitor_cancel (self->monitor);
      g_clear_object (&self->monitor);
    }
  if (path == NULL)
    return;

  g_autoptr (GFile) file = g_file_new_for_path (path);

  self->stamp = *stamp;
  self->changed_on_disk = FALSE;
  self->stale = FALSE;
  self->monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor != NULL)
    g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (on_file_event), self);
}

void
graft_document_set_stamp (GraftDocument *self, const GraftFileStamp *stamp)
{
  self->stamp = *stamp;
  graft_document_check_file (self);
}

typedef struct
{
  char *path;
  GraftJob job;
  GraftModel *model; /* to save */
  GStrv steps;       /* to reapply */
  GraftFileStamp stamp;
} FileRequest;

static void
file_request_free (gpointer data)
{
  FileRequest *request = data;

  g_clear_pointer (&request->model, graft_model_unref);
  g_strfreev (request->steps);
  g_free (request->path);
  g_free (request);
}

static FileRequest *
add_file_request (GTask *task, const char *path, const GraftJob *job)
{
  FileRequest *request = g_new0 (FileRequest, 1);

  request->path = g_strdup (path);
  if (job != NULL)
    request->job = *job;
  g_task_set_task_data (task, request, file_request_free);
  return request;
}

static void
save_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FileRequest *request = data;
  GError *error = NULL;

  if (!graft_model_save (request->model, request->path, &request->job, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  request->stamp = graft_file_stamp (request->path);
  g_task_return_pointer (task, request, NULL);
}

void
graft_document_save_async (GraftDocument *self, const char *path, const GraftJob *job,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = graft_document_begin_work (self, callback, user_data);

  if (task == NULL)
    return;
  add_file_request (task, path, job)->model = graft_model_ref (graft_document_get_model (self));
  graft_task_run_in_thread (task, save_worker);
}

gboolean
graft_document_save_finish (GraftDocument *self, GAsyncResult *result, GError **error)
{
  const FileRequest *request = graft_document_end_work (self, result, error);

  if (request != NULL)
    {
      graft_document_set_file (self, request->path, &request->stamp);
      graft_history_mark_saved (self->history, graft_history_get_version (self->history));
      g_signal_emit_by_name (self, "state-changed");
    }
  graft_document_check_file (self);
  return request != NULL;
}

static void
reload_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FileRequest *request = data;
  GError *error = NULL;
  GraftHistory *history = NULL;

  request->stamp = graft_file_stamp (request->path);

  g_autoptr (GraftModel) model = graft_model_load (request->path, &request->job, &error);

  if (model != NULL)
    history =
        graft_history_new_replayed (model, NULL, (const char *const *) request->steps, &request->job, &error);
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
  graft_task_run_in_thread (task, reload_worker);
}

gboolean
graft_document_reload_finish (GraftDocument *self, GAsyncResult *result, GError **error)
{
  GraftHistory *history = graft_document_end_work (self, result, error);

  if (history != NULL)
    {
      const FileRequest *request = g_task_get_task_data (G_TASK (result));

      graft_document_set_file (self, request->path, &request->stamp);
      graft_document_replace_history (self, history);
    }
  graft_document_check_file (self);
  return history != NULL;
}
