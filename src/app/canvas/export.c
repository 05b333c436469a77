/* Saves the picture on show as a file. */
#include "render/export.h"
#include "app/canvas/canvas-private.h"
#include "app/shell/window-job.h"

/* A PNG is sharp on a dense screen too. */
#define PNG_SCALE 2.0

typedef struct
{
  GraftScene *scene;
  const GraftTheme *theme;
  char *path;
  GraftWindowJob *window_job;
} Export;

static void
free_export (gpointer data)
{
  Export *job = data;

  graft_scene_unref (job->scene);
  g_free (job->path);
  g_free (job);
}

static void
export_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Export *job = data;
  GError *error = NULL;

  if (graft_picture_export (job->scene, job->theme, PNG_SCALE, job->path, job->window_job->job, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Export *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (GraftWindowJob) window_job = job->window_job;
  GraftWorkspace *workspace = window_job->workspace;
  double scale = graft_picture_fit_scale (job->scene, PNG_SCALE);
  g_autofree char *name = g_filename_display_basename (job->path);
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      graft_workspace_show_error (workspace, _ ("Could Not Export the Picture"), error);
      return;
    }
  if (graft_picture_format_of (job->path) == GRAFT_PICTURE_PNG && scale < 1)
    text =
        g_strdup_printf (_ ("Exported at %.3g%% to fit a PNG. SVG and PDF keep it readable."), 100 * scale);
  else
    text = g_strdup_printf (_ ("Exported “%s”"), name);
  graft_workspace_toast (workspace, text);
}

static void
export_to (GraftWorkspace *workspace, const char *path, gpointer user_data)
{
  GraftCanvas *self = graft_workspace_get_canvas (workspace);
  g_autoptr (GTask) task = NULL;
  Export *job;

  if (!graft_canvas_is_settled (self))
    {
      graft_workspace_toast (workspace, _ ("The graph is not laid out yet, so nothing was exported."));
      return;
    }
  job = g_new (Export, 1);
  *job = (Export){ graft_scene_ref (self->scene), graft_canvas_get_theme (), g_strdup (path),
                   graft_window_job_new (workspace, _ ("Exporting the picture")) };
  task = g_task_new (NULL, NULL, on_exported, NULL);
  g_task_set_task_data (task, job, free_export);
  g_task_run_in_thread (task, export_worker);
}

void
graft_canvas_ask_to_export (GraftCanvas *self, const char *ending)
{
  g_autofree char *stem = graft_document_dup_name (self->document);
  g_autofree char *name = NULL;
  char *dot = strrchr (stem, '.');

  if (dot != NULL)
    *dot = '\0';
  name = g_strconcat (stem, ".", ending, NULL);
  graft_workspace_choose_file (self->workspace, _ ("Export Picture"), name, "*.svg;*.png;*.pdf", export_to,
                               NULL, NULL);
}
