/* Back and Forward, over the places that the view has jumped from. */
#include "app/document/text.h"
#include "app/navigation/parts.h"

#define MAX_STOPS 200
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

typedef struct
{
  GraftCanvasView view;
  GraftId node, value; /* the selection, if it was one of these */
} Stop;

typedef struct
{
  GraftWorkspace *workspace;
  GraftDocument *document;
  GArray *back, *forward;
  Stop current; /* its view is not kept up */
  Stop left;    /* where the user was before the last change of selection */
  gboolean left_is_new;
  gboolean graph_changed;
  gboolean travelling;
  gboolean reloading; /* its change of graph is no jump */
} Trail;

static void
trail_free (gpointer data)
{
  Trail *trail = data;

  g_signal_handlers_disconnect_by_data (trail->document, trail);
  g_object_unref (trail->document);
  g_array_unref (trail->back);
  g_array_unref (trail->forward);
  g_free (trail);
}

static void
update_actions (Trail *trail)
{
  graft_workspace_enable_action (trail->workspace, "go-back", trail->back->len > 0);
  graft_workspace_enable_action (trail->workspace, "go-forward", trail->forward->len > 0);
}

static Stop
get_stop (Trail *trail)
{
  Stop stop = trail->current;

  stop.view = graft_canvas_get_view (graft_workspace_get_canvas (trail->workspace));
  return stop;
}

static void
note_jump (Trail *trail)
{
  if (!trail->left_is_new)
    return;
  if (trail->back->len == MAX_STOPS)
    g_array_remove_index (trail->back, 0);
  g_array_append_val (trail->back, trail->left);
  g_array_set_size (trail->forward, 0);
  trail->left_is_new = FALSE;
  update_actions (trail);
}

/* The view has not moved yet: a `reveal` comes after this, and another graph's picture later still. */
static void
on_selection_changed (Trail *trail)
{
  const GraftNode *node = graft_document_get_selected_node (trail->document);
  const GraftValue *value = graft_document_get_selected_value (trail->document);

  trail->left = get_stop (trail);
  trail->left_is_new = !trail->travelling && !trail->reloading;
  trail->reloading = FALSE;
  trail->current = (Stop){ .node = node != NULL ? node->id : 0, .value = value != NULL ? value->id : 0 };
  if (trail->graph_changed)
    note_jump (trail);
  trail->graph_changed = FALSE;
}

static void
on_graph_changed (Trail *trail)
{
  trail->graph_changed = TRUE;
}

static void
on_reloaded (Trail *trail)
{
  trail->reloading = TRUE;
  g_array_set_size (trail->back, 0);
  g_array_set_size (trail->forward, 0);
  update_actions (trail);
}

static void
go_to (Trail *trail, const Stop *stop)
{
  trail->travelling = TRUE;
  graft_document_show_graph (trail->document, stop->view.graph);
  if (stop->node != 0)
    graft_document_select_node (trail->document, stop->node);
  else if (stop->value != 0)
    graft_document_select_value (trail->document, stop->value);
  graft_canvas_set_view (graft_workspace_get_canvas (trail->workspace), &stop->view);
  trail->travelling = FALSE;
}

static void
travel (Trail *trail, GArray *from, GArray *to)
{
  Stop here = get_stop (trail);

  while (from->len > 0)
    {
      Stop stop = g_array_index (from, Stop, from->len - 1);

      g_array_set_size (from, from->len - 1);
      if (graft_model_get_graph (graft_document_get_model (trail->document), stop.view.graph) != NULL)
        {
          g_array_append_val (to, here);
          go_to (trail, &stop);
          break;
        }
    }
  update_actions (trail);
}

static void
back_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  Trail *trail = data;

  travel (trail, trail->back, trail->forward);
}

static void
forward_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  Trail *trail = data;

  travel (trail, trail->forward, trail->back);
}

static void
on_side_button (GtkGestureSingle *gesture, int n_presses, double x, double y, GActionGroup *workspace)
{
  g_action_group_activate_action (
      workspace, gtk_gesture_single_get_button (gesture) == BUTTON_BACK ? "go-back" : "go-forward", NULL);
}

static void
add_controls (GraftWorkspace *workspace, const char *title, const char *icon, const char *action,
              const char *keys, guint mouse_button)
{
  GtkGesture *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", mouse_button, "propagation-phase",
                                    GTK_PHASE_CAPTURE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "has-frame", FALSE, "tooltip-text",
                                    title, "focus-on-click", FALSE, "action-name", action, NULL);

  g_signal_connect (click, "pressed", G_CALLBACK (on_side_button), workspace);
  gtk_widget_add_controller (GTK_WIDGET (workspace), GTK_EVENT_CONTROLLER (click));
  graft_set_accessible_name (button, title);
  graft_workspace_add_widget (workspace, GRAFT_SLOT_PATH_START, button);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, title, keys, action);
}

void
graft_trail_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "go-back", back_action }, { "go-forward", forward_action } };
  Trail *trail = g_new0 (Trail, 1);

  trail->workspace = workspace;
  trail->document = g_object_ref (graft_workspace_get_document (workspace));
  trail->back = g_array_new (FALSE, FALSE, sizeof (Stop));
  trail->forward = g_array_new (FALSE, FALSE, sizeof (Stop));
  g_object_set_data_full (G_OBJECT (graft_workspace_get_canvas (workspace)), "graft-trail", trail,
                          trail_free);

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), trail);
  add_controls (workspace, _ ("Back"), "go-previous-symbolic", "win.go-back", "<Alt>Left", BUTTON_BACK);
  add_controls (workspace, _ ("Forward"), "go-next-symbolic", "win.go-forward", "<Alt>Right", BUTTON_FORWARD);
  g_signal_connect_swapped (trail->document, "selection-changed", G_CALLBACK (on_selection_changed), trail);
  g_signal_connect_swapped (trail->document, "graph-changed", G_CALLBACK (on_graph_changed), trail);
  g_signal_connect_swapped (trail->document, "reveal", G_CALLBACK (note_jump), trail);
  g_signal_connect_swapped (trail->document, "reloaded", G_CALLBACK (on_reloaded), trail);
  update_actions (trail);
}
