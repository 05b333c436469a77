#include "app/preview/tensor-saving.h"

#include "app/shell/window-job.h"
#include "tensor/numpy/npy.h"

static void
save_worker (GTask *task, gpointer source, gpointer tensor, GCancellable *cancellable)
{
  GError *error = NULL;

  if (graft_npy_write (g_object_get_data (G_OBJECT (task), "path"), tensor, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
save_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GraftWindowJob) window_job = user_data;
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    graft_workspace_toast (window_job->workspace, _ ("Saved the tensor"));
  else
    graft_workspace_show_error (window_job->workspace, _ ("Could Not Save the Tensor"), error);
}

static void
save_to_path (GraftWorkspace *workspace, const char *path, gpointer tensor)
{
  g_autoptr (GTask) task =
      g_task_new (NULL, NULL, save_done, graft_window_job_new (workspace, _ ("Saving the Tensor")));

  g_object_set_data_full (G_OBJECT (task), "path", g_strdup (path), g_free);
  g_task_set_task_data (task, graft_tensor_ref (tensor), (GDestroyNotify) graft_tensor_unref);
  g_task_run_in_thread (task, save_worker);
}

void
graft_save_tensor_as (GraftWorkspace *workspace, const GraftTensor *tensor, const char *name)
{
  g_autofree char *file_name =
      g_strdelimit (g_strconcat (name + strspn (name, "/."), ".npy", NULL), "/:\\", '_');

  graft_workspace_choose_file (workspace, _ ("Save the Tensor"), file_name, "*.npy", save_to_path,
                               graft_tensor_ref (tensor), (GDestroyNotify) graft_tensor_unref);
}
