/* Saves the picture on show as a file. */
#include "render/export.h"
#include "app/canvas/canvas-private.h"
#include "app/shell/worker.h"

/* A PNG is sharp on a dense screen too. */
#define PNG_SCALE 2.0

typedef struct
{
  GraftScene *scene;
  const GraftTheme *theme;
  char *path;
} Export;

static void
free_export (gpointer data)
{
  Export *export = data;

  graft_scene_unref (export->scene);
  g_free (export->path);
  g_free (export);
}

static gboolean
write_picture (gpointer data, const GraftJob *job, GError **error)
{
  const Export *export = data;

  return graft_picture_export (export->scene, export->theme, PNG_SCALE, export->path, job, error);
}

static void
on_exported (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  const Export *export = data;
  GraftWorkspace *workspace = window_job->workspace;
  double scale = graft_picture_fit_scale (export->scene, PNG_SCALE);
  g_autofree char *name = g_filename_display_basename (export->path);
  g_autofree char *text = NULL;

  if (error != NULL)
    {
      graft_workspace_show_error (workspace, _ ("Could Not Export the Picture"), error);
      return;
    }
  if (graft_picture_format_of (export->path) == GRAFT_PICTURE_PNG && scale < 1)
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
  Export *export;

  if (!graft_canvas_is_settled (self))
    {
      graft_workspace_toast (workspace, _ ("The graph is not laid out yet, so nothing was exported."));
      return;
    }
  export = g_new (Export, 1);
  *export = (Export){ graft_scene_ref (self->scene), graft_canvas_get_theme (), g_strdup (path) };
  graft_workspace_start_job (workspace, _ ("Exporting the picture"), write_picture, on_exported, export,
                             free_export);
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
