/* The actions that apply fixes, as recipe lines. */
#include "app/problems/problems-private.h"
#include "app/shell/transforming.h"
#include "app/shell/window-job.h"
#include "line/line.h"
#include "transform/report.h"

/* A single change says more than the step's name. */
static void
announce (GraftWorkspace *workspace, const GraftStep *step)
{
  const GPtrArray *changes =
      step->reports->len > 0 ? ((GraftReport *) step->reports->pdata[0])->changes : NULL;

  graft_workspace_toast_undo (workspace, changes != NULL && changes->len == 1
                                             ? ((GraftNodeChange *) changes->pdata[0])->reason
                                             : step->description);
}

static void
on_fixed (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    announce (window_job->workspace, graft_document_get_last_step (GRAFT_DOCUMENT (document)));
  else
    graft_workspace_show_error (window_job->workspace, _ ("Cannot Fix This"), error);
}

/* For one small repair, which needs no preview. */
static void
attempt_fix (GraftWorkspace *workspace, const char *line)
{
  GraftWindowJob *window_job = graft_window_job_new (workspace, _ ("Fixing"));

  graft_document_apply_async (graft_workspace_get_document (workspace), line, window_job->job, on_fixed,
                              window_job);
}

static void
on_file_chosen (GraftWorkspace *workspace, const char *path, gpointer location)
{
  g_autofree char *word = graft_word_escape (path);
  g_autofree char *line = graft_line_for_graph ("locate-data", NULL, location, word, NULL);

  attempt_fix (workspace, line);
}

static void
fix_problem_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftProblemSet *set = graft_problems_of (workspace);
  const GraftModel *model = graft_problem_set_get_model (set);
  const GraftProblem *problem = graft_problem_set_get (set, g_variant_get_int32 (parameter));
  g_autofree char *line = NULL;

  /* For a moment after an edit the list is that of the version before. */
  if (problem == NULL || problem->fix == GRAFT_FIX_NONE
      || model != graft_document_get_model (graft_workspace_get_document (workspace)))
    return;
  if (problem->fix == GRAFT_FIX_NEEDS_FILE)
    graft_workspace_choose_file (workspace, _ ("Locate the Data File"), NULL, NULL, on_file_chosen,
                                 graft_word_escape (graft_fix_get_missing_location (model, problem->finding)),
                                 g_free);
  else if (problem->fix == GRAFT_FIX_SLOW)
    graft_workspace_preview_lines (workspace, _ ("Fix the Problem"),
                                   line = graft_line_fix (model, problem->finding));
  else
    attempt_fix (workspace, line = graft_line_fix (model, problem->finding));
}

static void
fix_many_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autofree char *line = graft_line_for_graph (
      "fix", NULL, parameter != NULL ? g_variant_get_string (parameter, NULL) : NULL, NULL);

  graft_workspace_preview_lines (workspace, _ ("Fix the Problems"), line);
}

void
graft_problems_add_fix_actions (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "fix-problem", fix_problem_action, "i" },
    { "fix-code", fix_many_action, "s" },
    { "fix-all", fix_many_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
}
