#include "app/preview/tensor-saving.h"

#include "app/shell/worker.h"
#include "tensor/numpy/npy.h"

typedef struct
{
  GraftTensor *tensor;
  char *path;
} SaveJob;

static void
save_job_free (gpointer data)
{
  SaveJob *saving = data;

  graft_tensor_unref (saving->tensor);
  g_free (saving->path);
  g_free (saving);
}

static gboolean
save_worker (gpointer data, const GraftJob *job, GError **error)
{
  const SaveJob *saving = data;

  return graft_npy_write (saving->path, saving->tensor, error);
}

static void
save_done (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  if (error == NULL)
    graft_workspace_toast (window_job->workspace, _ ("Saved the tensor"));
  else
    graft_workspace_show_error (window_job->workspace, _ ("Could Not Save the Tensor"), error);
}

static void
save_to_path (GraftWorkspace *workspace, const char *path, gpointer tensor)
{
  SaveJob saving = { graft_tensor_ref (tensor), g_strdup (path) };

  graft_workspace_start_job (workspace, _ ("Saving the Tensor"), save_worker, save_done,
                             g_memdup2 (&saving, sizeof saving), save_job_free);
}

void
graft_save_tensor_as (GraftWorkspace *workspace, const GraftTensor *tensor, const char *name)
{
  g_autofree char *file_name =
      g_strdelimit (g_strconcat (name + strspn (name, "/."), ".npy", NULL), "/:\\", '_');

  graft_workspace_choose_file (workspace, _ ("Save the Tensor"), file_name, "*.npy", save_to_path,
                               graft_tensor_ref (tensor), (GDestroyNotify) graft_tensor_unref);
}
