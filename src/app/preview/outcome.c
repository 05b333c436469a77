#include "app/preview/outcome.h"

#include "app/preview/panel.h"

static GraftPanel *
show_panel (GraftWorkspace *workspace)
{
  return GRAFT_PANEL (graft_workspace_show_panel (workspace));
}

/* The panel may be about to take half of the canvas, which the next frame settles. */
static gboolean
reveal_after_layout (GtkWidget *workspace, GdkFrameClock *clock, gpointer asked_in_frame)
{
  if (gdk_frame_clock_get_frame_counter (clock) <= *(gint64 *) asked_in_frame + 1)
    return G_SOURCE_CONTINUE;
  graft_document_reveal_selection (graft_workspace_get_document (GRAFT_WORKSPACE (workspace)));
  return G_SOURCE_REMOVE;
}

static void
reveal_selection (GraftWorkspace *workspace)
{
  gint64 frame = gdk_frame_clock_get_frame_counter (gtk_widget_get_frame_clock (GTK_WIDGET (workspace)));

  gtk_widget_add_tick_callback (GTK_WIDGET (workspace), reveal_after_layout, g_memdup2 (&frame, sizeof frame),
                                g_free);
}

/* Selects the node if @value is its first output, which the panel then shows. */
void
graft_go_to_result (GraftWorkspace *workspace, GraftId node, GraftId value_id, guint64 visit)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftValue *value = graft_model_get_value (graft_document_get_model (document), value_id);

  if (value != NULL && value->producer != NULL && value->producer_index == 0)
    graft_document_select_node (document, value->producer->id);
  else if (value != NULL)
    graft_document_select_value (document, value_id);
  else if (graft_model_get_node (graft_document_get_model (document), node) != NULL)
    graft_document_select_node (document, node);
  graft_panel_show_visit (show_panel (workspace), visit);
  reveal_selection (workspace);
}

gboolean
graft_show_run_fault (GraftWorkspace *workspace)
{
  const GraftResults *results = graft_runner_get_results (graft_runner_of (workspace));
  const GArray *faults = results != NULL ? graft_results_get_faults (results) : NULL;

  if (faults == NULL || faults->len == 0)
    return FALSE;
  graft_go_to_result (workspace, g_array_index (faults, GraftRunFault, 0).culprit, 0, G_MAXUINT64);
  graft_panel_show_tensor (show_panel (workspace));
  return TRUE;
}

static void
go_to_non_finite (GraftWorkspace *workspace, const GraftResults *results)
{
  const GraftNonFinite *origin = graft_results_get_non_finite (results);

  if (origin == NULL)
    {
      graft_workspace_toast (workspace, graft_results_get_faults (results)->len > 0
                                            ? _ ("No NaN or infinity as far as the model runs")
                                            : _ ("No value holds NaN or infinity on these inputs"));
      return;
    }
  graft_go_to_result (workspace, 0, origin->value, origin->moment.visit);
  graft_panel_show_tensor (show_panel (workspace));
  if (origin->is_meant)
    graft_workspace_toast (workspace, _ ("No NaN or overflow. This infinity is stored in the model."));
}

static void
colour_by (GraftWorkspace *workspace, const char *measure)
{
  g_action_group_change_action_state (G_ACTION_GROUP (workspace), "colour-nodes",
                                      g_variant_new_string (measure));
}

static void
go_to_difference (GraftWorkspace *workspace, const GraftReference *reference)
{
  const GraftMatch *first = reference->comparison != NULL ? reference->comparison->first_mismatch : NULL;

  if (reference->is_meant_to_differ && reference->worst->len > 0)
    {
      graft_go_to_result (workspace, g_array_index (reference->worst, GraftBlame, 0).node, 0, G_MAXUINT64);
      colour_by (workspace, "added");
    }
  else if (first != NULL)
    {
      graft_go_to_result (workspace, 0, first->value, first->visit);
      colour_by (workspace, "error");
    }
  graft_panel_show_comparison (show_panel (workspace));
}

void
graft_show_run_outcome (GraftWorkspace *workspace, GraftRunAim aim)
{
  GraftRunner *runner = graft_runner_of (workspace);
  const GraftReference *reference = graft_runner_get_reference (runner);
  gboolean differs =
      reference != NULL && reference->comparison != NULL && reference->comparison->first_mismatch != NULL;

  if (aim == GRAFT_AIM_NON_FINITE)
    go_to_non_finite (workspace, graft_runner_get_results (runner));
  if (aim != GRAFT_AIM_RESULTS || (!differs && graft_show_run_fault (workspace)))
    return;
  if (reference != NULL)
    go_to_difference (workspace, reference);
  else
    show_panel (workspace);
}
