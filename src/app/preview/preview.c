#include "app/preview/preview.h"

#include "app/preview/badges.h"
#include "app/preview/findings.h"
#include "app/preview/inputs-dialog.h"
#include "app/preview/inspecting.h"
#include "app/preview/outcome.h"
#include "app/preview/panel.h"
#include "app/preview/path-entry.h"
#include "app/preview/side-by-side.h"
#include "app/preview/tints.h"
#include "view/labels.h"

static GVariant *
get_state (GraftWorkspace *workspace, const char *action)
{
  return g_action_group_get_action_state (G_ACTION_GROUP (workspace), action);
}

static gboolean
is_on (GraftWorkspace *workspace, const char *action)
{
  g_autoptr (GVariant) state = get_state (workspace, action);

  return state != NULL && g_variant_get_boolean (state);
}

static gboolean
is_coloured_by (GraftWorkspace *workspace, const char *measure)
{
  g_autoptr (GVariant) state = get_state (workspace, "colour-nodes");

  return g_str_equal (g_variant_get_string (state, NULL), measure);
}

static void
update_tints (GraftWorkspace *workspace)
{
  g_autoptr (GVariant) measure = get_state (workspace, "colour-nodes");

  if (is_coloured_by (workspace, "changes"))
    graft_side_by_side_tint (graft_side_by_side_of (workspace));
  else
    graft_tint_canvas (workspace, g_variant_get_string (measure, NULL), is_on (workspace, "show-panel"));
}

/* Returns: (nullable): what has to be done before the nodes can be coloured so */
static const char *
find_lack (GraftWorkspace *workspace, const char *measure)
{
  const GraftReference *reference = graft_runner_get_reference (graft_runner_of (workspace));

  if (g_str_equal (measure, "changes") && graft_side_by_side_of (workspace) == NULL)
    return _ ("Changes are marked while another model is shown; see Tools › Compare");
  if (g_str_equal (measure, "added") && (reference == NULL || reference->model == NULL))
    return _ ("This takes a comparison with another model; see Tools › Compare");
  if ((g_str_equal (measure, "error") || g_str_equal (measure, "noise")) && reference == NULL)
    return _ ("Errors are known only after a comparison; see Tools › Compare");
  return NULL;
}

static void
runner_changed (GraftWorkspace *workspace, GraftRunner *runner)
{
  g_autoptr (GVariant) measure = get_state (workspace, "colour-nodes");

  graft_workspace_enable_action (workspace, "stop-comparing", graft_runner_get_reference (runner) != NULL);
  if (find_lack (workspace, g_variant_get_string (measure, NULL)) != NULL)
    g_action_group_change_action_state (G_ACTION_GROUP (workspace), "colour-nodes",
                                        g_variant_new_string ("none"));
  update_tints (workspace);
  graft_badge_canvas (workspace);
}

static void
rerun_if_asked (GraftWorkspace *workspace)
{
  GraftRunner *runner = graft_runner_of (workspace);

  if (is_on (workspace, "run-after-edits") && graft_runner_is_outdated (runner))
    graft_runner_run (runner, GRAFT_AIM_NOTHING);
}

/* Actions */

static void
run_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_runner_run (graft_runner_of (workspace), GRAFT_AIM_RESULTS);
}

static void
run_quietly_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_runner_run (graft_runner_of (workspace), GRAFT_AIM_NOTHING);
}

static void
show_nodes_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_panel_show_nodes (GRAFT_PANEL (graft_workspace_show_panel (workspace)));
}

static void
read_labels (GraftWorkspace *workspace, const char *path, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) labels = graft_labels_read (path, &error);

  if (labels != NULL)
    graft_runner_set_labels (graft_runner_of (workspace), labels);
  else
    graft_workspace_show_error (workspace, _ ("Could Not Read the Class Names"), error);
}

static void
choose_labels_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Choose a File of Class Names"), NULL,
                               "*.txt;*.json;*.names;*.labels", read_labels, NULL, NULL);
}

static void
inputs_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  gtk_window_present (graft_inputs_dialog_new (workspace));
}

static void
find_non_finite_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_runner_run (graft_runner_of (workspace), GRAFT_AIM_NON_FINITE);
}

static void
show_fault_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_show_run_fault (workspace);
}

static void
compare_with_references (GraftWorkspace *workspace, const char *path, gpointer data)
{
  g_autofree char *set = graft_dup_value_set_path (path);

  graft_runner_compare (graft_runner_of (workspace), GRAFT_COMPARE_ARRAYS, set);
}

static void
compare_with_model (GraftWorkspace *workspace, const char *path, gpointer data)
{
  graft_runner_compare (graft_runner_of (workspace), GRAFT_COMPARE_MODEL_FILE, path);
}

static void
compare_references_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Choose the References"), NULL,
                               "*.npz;*.safetensors;*.npy;*.pb;*.bin;*.raw", compare_with_references, NULL,
                               NULL);
}

static void
compare_model_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Choose a Model to Compare With"), NULL, "*.onnx",
                               compare_with_model, NULL, NULL);
}

static void
compare_opened_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_runner_compare (graft_runner_of (workspace), GRAFT_COMPARE_AS_OPENED, NULL);
}

static void
stop_comparing_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_runner_compare (graft_runner_of (workspace), GRAFT_COMPARE_NOTHING, NULL);
}

static void
colour_nodes_action (GSimpleAction *action, GVariant *state, gpointer workspace)
{
  GraftRunner *runner = graft_runner_of (workspace);
  const char *lack = find_lack (workspace, g_variant_get_string (state, NULL));

  if (lack != NULL)
    {
      graft_workspace_toast (workspace, lack);
      return;
    }
  g_simple_action_set_state (action, state);
  if (graft_runner_get_results (runner) == NULL && !is_coloured_by (workspace, "none")
      && !is_coloured_by (workspace, "changes"))
    graft_runner_run (runner, GRAFT_AIM_NOTHING);
  update_tints (workspace);
}

static void
add_controls (GraftWorkspace *workspace)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/run-button.ui");

  graft_workspace_add_widget (workspace, GRAFT_SLOT_HEADER,
                              GTK_WIDGET (gtk_builder_get_object (builder, "run_button")));
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_GENERAL, _ ("Run"), "<Control>Return|F5",
                                "win.run");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_GENERAL, _ ("Choose inputs"), "<Shift>F5",
                                "win.choose-inputs");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Find the first NaN or infinity"),
                                "<Control>F5", "win.find-non-finite");
  graft_workspace_set_panel (workspace, graft_panel_new);
}

void
graft_preview_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "run", run_action },
    { "run-quietly", run_quietly_action },
    { "show-node-table", show_nodes_action },
    { "choose-labels", choose_labels_action },
    { "choose-inputs", inputs_action },
    { "run-after-edits", NULL, NULL, "false" },
    { "find-non-finite", find_non_finite_action },
    { "show-run-fault", show_fault_action },
    { "compare-references", compare_references_action },
    { "compare-opened", compare_opened_action },
    { "compare-model", compare_model_action },
    { "stop-comparing", stop_comparing_action },
    { "colour-nodes", NULL, "s", "'none'", colour_nodes_action },
  };
  GraftRunner *runner = graft_runner_of (workspace);

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_enable_action (workspace, "stop-comparing", FALSE);
  add_controls (workspace);
  graft_findings_attach (workspace);
  graft_side_by_side_attach (workspace);
  graft_preview_attach_inspecting (workspace);
  g_signal_connect_object (runner, "changed", G_CALLBACK (runner_changed), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (runner, "finished", G_CALLBACK (graft_show_run_outcome), workspace,
                           G_CONNECT_SWAPPED);
  /* An edit may have come during the run. */
  g_signal_connect_object (runner, "finished", G_CALLBACK (rerun_if_asked), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_document (workspace), "shapes-changed",
                           G_CALLBACK (rerun_if_asked), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_document (workspace), "graph-changed",
                           G_CALLBACK (update_tints), workspace, G_CONNECT_SWAPPED);
  g_signal_connect (workspace, "action-state-changed::show-panel", G_CALLBACK (update_tints), NULL);
}
