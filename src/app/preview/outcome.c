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
static void
go_to (GraftWorkspace *workspace, GraftId node, GraftId value_id)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftValue *value = graft_model_get_value (graft_document_get_model (document), value_id);

  if (value != NULL && value->producer != NULL && value->producer_index == 0)
    graft_document_select_node (document, value->producer->id);
  else if (value != NULL)
    graft_document_select_value (document, value_id);
  else if (graft_model_get_node (graft_document_get_model (document), node) != NULL)
    graft_document_select_node (document, node);
  reveal_selection (workspace);
}

gboolean
graft_show_run_fault (GraftWorkspace *workspace)
{
  const GraftResults *results = graft_runner_get_results (graft_runner_of (workspace));
  const GArray *faults = results != NULL ? graft_results_get_faults (results) : NULL;

  if (faults == NULL || faults->len == 0)
    return FALSE;
  go_to (workspace, g_array_index (faults, GraftRunFault, 0).node, 0);
  graft_panel_show_tensor (show_panel (workspace));
  return TRUE;
}

static void
go_to_non_finite (GraftWorkspace *workspace, const GraftResults *results)
{
  const GraftNonFinite *found = graft_results_get_non_finite (results);
  const GraftValue *origin =
      found != NULL ? graft_model_get_value (graft_results_get_model (results), found->value) : NULL;
  g_autofree char *text = NULL;

  if (origin == NULL)
    {
      graft_workspace_toast (workspace, graft_results_get_faults (results)->len > 0
                                            ? _ ("No NaN or infinity as far as the model runs")
                                            : _ ("No value holds NaN or infinity on these inputs"));
      return;
    }
  if (origin->producer != NULL && !graft_value_is_stored (origin))
    text =
        g_strdup_printf (_ ("NaN or infinity first arises in “%s”"), graft_node_get_label (origin->producer));
  else
    text = g_strdup_printf (_ ("NaN or infinity comes in with “%s”"), origin->name);
  go_to (workspace, 0, origin->id);
  graft_panel_show_tensor (show_panel (workspace));
  graft_workspace_toast (workspace, text);
}

static void
go_to_difference (GraftWorkspace *workspace, const GraftReference *reference)
{
  const GraftMatch *first = reference->comparison != NULL ? reference->comparison->first_mismatch : NULL;

  if (first != NULL)
    {
      go_to (workspace, 0, first->value);
      g_action_group_change_action_state (G_ACTION_GROUP (workspace), "colour-nodes",
                                          g_variant_new_string ("error"));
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
