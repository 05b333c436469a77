/* The actions that apply fixes, as recipe lines. */
#include "app/problems/problems-private.h"
#include "app/shell/errand.h"
#include "line/line.h"

#include <string.h>

typedef struct
{
  GraftErrand *errand;
  char *line;
} Attempt;

static void attempt_fix (GraftWorkspace *workspace, const char *line);

static void
on_consent (GtkWidget *dialog, const char *response, GraftWorkspace *workspace)
{
  attempt_fix (workspace, g_object_get_data (G_OBJECT (dialog), "line"));
}

static void
ask_for_consent (GraftWorkspace *workspace, const char *line, const GError *error)
{
  if (graft_workspace_is_closed (workspace))
    return;

  AdwMessageDialog *dialog =
      graft_question_new (GTK_WINDOW (workspace), _ ("Fix Without Verifying?"), error->message);

  adw_message_dialog_add_response (dialog, "fix", _ ("_Fix Anyway"));
  adw_message_dialog_set_response_appearance (dialog, "fix", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full (G_OBJECT (dialog), "line", g_strconcat (line, " --unverified", NULL), g_free);
  g_signal_connect_object (dialog, "response::fix", G_CALLBACK (on_consent), workspace, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* A report of one line says more than the step's name. */
static void
announce (GraftWorkspace *workspace, const GraftStep *step)
{
  g_autofree char *report = g_strchomp (g_strdup (step->report != NULL ? step->report : ""));

  graft_workspace_toast_undo (workspace,
                              *report != '\0' && strchr (report, '\n') == NULL ? report : step->description);
}

static void
on_fixed (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autofree Attempt *attempt = data;
  g_autoptr (GraftErrand) errand = attempt->errand;
  g_autofree char *line = attempt->line;
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    announce (errand->workspace, graft_document_get_last_step (GRAFT_DOCUMENT (document)));
  else if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED))
    ask_for_consent (errand->workspace, line, error);
  else
    graft_workspace_show_error (errand->workspace, _ ("Cannot Fix This"), error);
}

static void
attempt_fix (GraftWorkspace *workspace, const char *line)
{
  Attempt *attempt = g_new (Attempt, 1);

  *attempt = (Attempt){ graft_errand_new (workspace, _ ("Fixing")), g_strdup (line) };
  graft_document_apply_async (graft_workspace_get_document (workspace), line, attempt->errand->job, on_fixed,
                              attempt);
}

static void
on_file_chosen (GraftWorkspace *workspace, const char *path, gpointer location)
{
  g_autofree char *word = graft_line_escape (path);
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
                                 graft_line_escape (graft_fix_get_missing_location (model, problem->finding)),
                                 g_free);
  else
    attempt_fix (workspace, line = graft_line_fix (model, problem->finding));
}

static void
fix_many_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autofree char *line = graft_line_for_graph (
      "fix", NULL, parameter != NULL ? g_variant_get_string (parameter, NULL) : NULL, NULL);

  attempt_fix (workspace, line);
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
