#include "app/editing/recipe-files.h"

#include "app/editing/announce.h"
#include "app/shell/window-job.h"
#include "base/file/output-file.h"

#define RECIPE_SUFFIX ".graft"

static void
export_to (GraftWorkspace *workspace, const char *path, gpointer data)
{
  g_autofree char *text =
      graft_history_dup_recipe (graft_document_get_history (graft_workspace_get_document (workspace)));
  g_autoptr (GError) error = NULL;

  if (graft_write_text_file (path, text, &error))
    graft_workspace_toast (workspace, _ ("Recipe exported"));
  else
    graft_workspace_show_error (workspace, _ ("The Recipe Was Not Exported"), error);
}

static void
export_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autofree char *model_name = graft_document_dup_name (graft_workspace_get_document (workspace));
  g_autofree char *name = NULL;

  if (g_str_has_suffix (model_name, ".onnx"))
    *strrchr (model_name, '.') = '\0';
  name = g_strconcat (model_name, RECIPE_SUFFIX, NULL);
  graft_workspace_choose_file (workspace, _ ("Export Recipe"), name, "*" RECIPE_SUFFIX, export_to, NULL,
                               NULL);
}

static void
on_applied (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    graft_editing_announce (window_job->workspace);
  else
    graft_workspace_show_error (window_job->workspace, _ ("The Recipe Was Not Applied"), error);
}

static void
apply_from (GraftWorkspace *workspace, const char *path, gpointer data)
{
  g_autoptr (GraftRecipe) recipe = graft_recipe_new ();
  g_autoptr (GError) error = NULL;
  GraftWindowJob *window_job;

  if (!graft_recipe_add_file (recipe, path, &error))
    graft_workspace_show_error (workspace, _ ("The Recipe Was Not Applied"), error);
  else if (graft_recipe_is_empty (recipe))
    graft_workspace_toast (workspace, _ ("The recipe has no edits"));
  else
    {
      window_job = graft_window_job_new (workspace, _ ("Applying the Recipe"));
      graft_document_apply_recipe_async (graft_workspace_get_document (workspace), g_steal_pointer (&recipe),
                                         window_job->job, on_applied, window_job);
    }
}

static void
apply_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Apply Recipe"), NULL, "*" RECIPE_SUFFIX ";*.txt", apply_from,
                               NULL, NULL);
}

static void
update_actions (GraftWorkspace *workspace)
{
  const GraftHistory *history = graft_document_get_history (graft_workspace_get_document (workspace));

  graft_workspace_enable_action (workspace, "export-recipe", graft_history_get_position (history) > 0);
}

void
graft_editing_attach_recipe_files (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "export-recipe", export_action },
                                          { "apply-recipe", apply_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  g_signal_connect_object (graft_workspace_get_document (workspace), "state-changed",
                           G_CALLBACK (update_actions), workspace, G_CONNECT_SWAPPED);
  update_actions (workspace);
}
