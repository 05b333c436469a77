#include "app/problems/problems.h"

#include "app/canvas/canvas.h"
#include "app/problems/problems-private.h"
#include "check/trace.h"

#define PAGE "problems"
#define SET_KEY "graft-problem-set"

GraftProblemSet *
graft_problems_of (GraftWorkspace *workspace)
{
  return g_object_get_data (G_OBJECT (workspace), SET_KEY);
}

/* A conflict has two edges or more at fault. */
static void
add_marks (GArray *marks, const GraftProblem *problem)
{
  const GraftFinding *finding = problem->finding;
  GraftCanvasProblem mark = { finding->node, finding->value, finding->severity == GRAFT_SEVERITY_ERROR,
                              finding->message };

  g_array_append_val (marks, mark);
  mark.node = 0;
  for (guint i = 0; mark.is_error && i < problem->paths->len; i++)
    {
      const GArray *path = problem->paths->pdata[i];

      mark.value = g_array_index (path, GraftTraceStep, path->len - 1).value;
      if (mark.value != finding->value)
        g_array_append_val (marks, mark);
    }
}

static void
show_problems (GraftWorkspace *workspace, GraftProblemSet *set)
{
  const GPtrArray *findings = graft_problem_set_get_findings (set);
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (GraftCanvasProblem));

  for (guint i = 0; i < findings->len; i++)
    add_marks (marks, graft_problem_set_get (set, (int) i));
  graft_canvas_set_problems (graft_workspace_get_canvas (workspace), (GraftCanvasProblem *) marks->data,
                             marks->len);
  graft_workspace_set_sidebar_badge (workspace, PAGE, findings->len,
                                     graft_findings_count (findings, GRAFT_SEVERITY_ERROR) > 0);
  graft_workspace_enable_action (workspace, "next-problem", findings->len > 0);
  graft_workspace_enable_action (workspace, "previous-problem", findings->len > 0);
  graft_workspace_enable_action (workspace, "fix-all",
                                 graft_problem_set_count_fixable (set, GRAFT_N_FINDING_CODES) > 0);
}

/* A model that cannot run is most likely opened to find out why. */
static void
offer_page (GraftWorkspace *workspace, GraftProblemSet *set)
{
  g_signal_handlers_disconnect_by_func (set, offer_page, workspace);
  if (graft_findings_count (graft_problem_set_get_findings (set), GRAFT_SEVERITY_ERROR) > 0)
    graft_workspace_show_sidebar_page (workspace, PAGE);
}

static void
go_to_problem (GraftWorkspace *workspace, int index)
{
  GraftProblemSet *set = graft_problems_of (workspace);
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftModel *model = graft_document_get_model (document);
  const GraftProblem *problem = graft_problem_set_get (set, index);

  if (problem == NULL)
    return;
  graft_problem_set_set_current (set, index);
  if (graft_model_get_node (model, problem->finding->node) != NULL)
    graft_document_select_node (document, problem->finding->node);
  else if (graft_model_get_value (model, problem->finding->value) != NULL)
    graft_document_select_value (document, problem->finding->value);
  else
    graft_document_clear_selection (document);
  graft_document_reveal_selection (document);
}

int
graft_problems_show_tryout (GraftWorkspace *workspace, const GraftModel *model, const GraftTryout *tryout)
{
  int index = graft_problem_set_set_tryout (
      graft_problems_of (workspace), model,
      graft_document_get_model_shapes (graft_workspace_get_document (workspace)), tryout);

  if (index >= 0)
    graft_workspace_show_sidebar_page (workspace, PAGE);
  go_to_problem (workspace, index);
  return index;
}

/* Selecting a marked node on the canvas opens its problem in the list. */
static void
follow_selection (GraftProblemSet *set, GraftDocument *document)
{
  const GraftNode *node = graft_document_get_selected_node (document);
  const GraftProblem *problem = graft_problem_set_get (set, graft_problem_set_get_current (set));

  if (node == NULL || (problem != NULL && problem->finding->node == node->id))
    return;
  for (int i = 0; (problem = graft_problem_set_get (set, i)) != NULL; i++)
    if (problem->finding->node == node->id)
      {
        graft_problem_set_set_current (set, i);
        return;
      }
}

static void
step (GraftWorkspace *workspace, int direction)
{
  GraftProblemSet *set = graft_problems_of (workspace);
  int count = (int) graft_problem_set_get_findings (set)->len, current = graft_problem_set_get_current (set);

  graft_workspace_show_sidebar_page (workspace, PAGE);
  if (count > 0)
    go_to_problem (workspace,
                   current < 0 && direction < 0 ? count - 1 : (current + direction + count) % count);
}

static void
next_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  step (workspace, 1);
}

static void
previous_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  step (workspace, -1);
}

static void
show_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  go_to_problem (workspace, g_variant_get_int32 (parameter));
}

static void
close_set (gpointer set)
{
  g_object_run_dispose (set);
  g_object_unref (set);
}

void
graft_problems_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "next-problem", next_action },
    { "previous-problem", previous_action },
    { "show-problem", show_action, "i" },
  };
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftProblemSet *set = graft_problem_set_new (document);

  g_object_set_data_full (G_OBJECT (workspace), SET_KEY, set, close_set);
  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_problems_add_fix_actions (workspace);
  graft_problems_add_target_actions (workspace);
  graft_problems_add_tryout_actions (workspace);
  graft_workspace_add_sidebar_page (workspace, PAGE, _ ("Problems"), graft_problems_page_new);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Next problem"), "F4",
                                "win.next-problem");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Previous problem"), "<Shift>F4",
                                "win.previous-problem");

  g_signal_connect_object (workspace, "unrealize", G_CALLBACK (g_object_run_dispose), set, G_CONNECT_SWAPPED);
  g_signal_connect_object (set, "changed", G_CALLBACK (show_problems), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (set, "changed", G_CALLBACK (offer_page), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (follow_selection), set,
                           G_CONNECT_SWAPPED);
  show_problems (workspace, set);
}
