/* The mouse, the touchpad and the touch screen. */
#include "app/canvas/canvas-private.h"

#include <math.h>

#define PICK_TOLERANCE 4.0
#define DRAG_THRESHOLD 4.0
#define MIN_ZOOM_FOR_PORTS 0.58
/* How far one notch of a wheel pans, in pixels, and zooms. */
#define WHEEL_STEP 72.0
#define WHEEL_ZOOM 1.2

static gboolean
extends_selection (gpointer controller)
{
  return (gtk_event_controller_get_current_event_state (controller) & (GDK_SHIFT_MASK | GDK_CONTROL_MASK))
         != 0;
}

/* Events on the floating children come by here too. */
static gboolean
is_on_picture (GraftCanvas *self, double x, double y)
{
  return self->scene != NULL
         && gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) == GTK_WIDGET (self);
}

GraftPick
graft_canvas_pick (GraftCanvas *self, double x, double y)
{
  GraftPoint point = graft_canvas_to_scene (self, x, y);

  if (!is_on_picture (self, x, y))
    return (GraftPick){ 0 };
  return graft_scene_pick (self->scene, point.x, point.y, PICK_TOLERANCE / self->zoom,
                           self->zoom >= MIN_ZOOM_FOR_PORTS);
}

static gboolean
is_port (GraftPickKind kind)
{
  return kind == GRAFT_PICK_INPUT_PORT || kind == GRAFT_PICK_OUTPUT_PORT;
}

static void
set_hover (GraftCanvas *self, GraftPick pick)
{
  const char *cursor = NULL;

  if (self->drag.kind == GRAFT_DRAG_PAN)
    cursor = "grabbing";
  else if (is_port (pick.kind) || self->drag.kind == GRAFT_DRAG_WIRE)
    cursor = "crosshair";
  else if (pick.kind == GRAFT_PICK_EXPANDER)
    cursor = "pointer";
  if (cursor != self->cursor)
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self), cursor);
  self->cursor = cursor;
  if (pick.box != self->hover.box || pick.outlet != self->hover.outlet || pick.edge != self->hover.edge)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hover = pick;
}

static void
on_motion (GraftCanvas *self, double x, double y)
{
  gboolean busy = self->drag.kind == GRAFT_DRAG_PAN || self->drag.kind == GRAFT_DRAG_BAND;

  /* GTK repeats the last position whenever a frame is drawn. */
  if (x == self->pointer.x && y == self->pointer.y)
    return;
  self->pointer = (GraftPoint){ x, y };
  self->just_clicked = FALSE;
  set_hover (self, busy ? (GraftPick){ 0 } : graft_canvas_pick (self, x, y));
}

static void
on_leave (GraftCanvas *self)
{
  set_hover (self, (GraftPick){ 0 });
}

static void
open_context_menu (GraftCanvas *self, const GraftPick *pick, double x, double y)
{
  GraftCanvasTarget target = graft_canvas_get_target (self, pick);

  if (target.value != 0 || target.node == 0 || !graft_document_is_node_selected (self->document, target.node))
    graft_canvas_select_pick (self, pick);
  g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_CONTEXT_MENU], 0, &target, x, y);
}

static void
on_pressed (GraftCanvas *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  GraftPick pick = graft_canvas_pick (self, x, y);

  if (!is_on_picture (self, x, y))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drag.happened = FALSE;
  self->just_clicked = TRUE;
  if (gdk_event_triggers_context_menu (
          gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture))))
    {
      open_context_menu (self, &pick, x, y);
      gtk_event_controller_reset (GTK_EVENT_CONTROLLER (gesture));
    }
}

static void
extend_selection (GraftCanvas *self, const GraftPick *pick)
{
  if (pick->box != NULL
      && graft_model_get_node (graft_document_get_model (self->document), pick->box->node) != NULL)
    graft_document_toggle_node (self->document, pick->box->node);
  else if (pick->box != NULL)
    graft_canvas_select_area (self, pick->box->rect);
}

static void
on_released (GraftCanvas *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  GraftPick pick = graft_canvas_pick (self, x, y);

  if (self->drag.happened || self->scene == NULL
      || gtk_gesture_single_get_current_button (gesture) != GDK_BUTTON_PRIMARY)
    return;
  if (self->goal.kind == GRAFT_GOAL_OPENING)
    self->goal.kind = GRAFT_GOAL_NONE;
  if (extends_selection (gesture))
    extend_selection (self, &pick);
  else if (pick.kind == GRAFT_PICK_EXPANDER ? n_presses != 2 : n_presses == 2)
    graft_canvas_activate_pick (self, &pick);
  else if (n_presses == 1)
    graft_canvas_select_pick (self, &pick);
}

static void
on_drag_begin (GraftCanvas *self, double x, double y, GtkGestureSingle *gesture)
{
  GraftPick pick = graft_canvas_pick (self, x, y);
  guint button = gtk_gesture_single_get_current_button (gesture);

  if (!is_on_picture (self, x, y) || button > GDK_BUTTON_MIDDLE)
    {
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_DENIED);
      return;
    }
  self->drag = (GraftDrag){ GRAFT_DRAG_UNDECIDED,
                            FALSE,
                            graft_canvas_to_scene (self, x, y),
                            { x, y },
                            button == GDK_BUTTON_PRIMARY ? pick.kind : GRAFT_PICK_NOTHING,
                            graft_canvas_get_target (self, &pick) };
}

static void
on_drag_update (GraftCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  GraftDrag *drag = &self->drag;
  GraftPoint now;

  if (drag->kind == GRAFT_DRAG_NONE
      || (drag->kind == GRAFT_DRAG_UNDECIDED && hypot (dx, dy) < DRAG_THRESHOLD))
    return;
  if (drag->kind == GRAFT_DRAG_UNDECIDED)
    drag->kind = extends_selection (gesture) ? GRAFT_DRAG_BAND
                 : is_port (drag->origin)    ? GRAFT_DRAG_WIRE
                                             : GRAFT_DRAG_PAN;
  drag->happened = TRUE;
  gtk_gesture_drag_get_start_point (gesture, &now.x, &now.y);
  now = (GraftPoint){ now.x + dx, now.y + dy };
  if (drag->kind == GRAFT_DRAG_PAN)
    graft_canvas_pan (self, drag->pointer.x - now.x, drag->pointer.y - now.y);
  drag->pointer = now;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
drop_wire (GraftCanvas *self, const GraftDrag *drag)
{
  GraftPick pick = graft_canvas_pick (self, drag->pointer.x, drag->pointer.y);
  GraftCanvasTarget there = graft_canvas_get_target (self, &pick), wire = drag->port;

  if (drag->origin == GRAFT_PICK_OUTPUT_PORT)
    {
      wire.node = pick.box != NULL ? pick.box->node : 0;
      wire.input = pick.kind == GRAFT_PICK_OUTPUT_PORT ? -1 : there.input;
      /* Letting go on the box that it came from is a change of mind. */
      if (pick.box != NULL && graft_scene_find_outlet (self->scene, wire.value) != NULL
          && &self->scene->boxes[graft_scene_find_outlet (self->scene, wire.value)->box] == pick.box)
        return;
    }
  else if (pick.kind == GRAFT_PICK_BOX && there.node != 0)
    wire.value = there.node != wire.node && pick.box->first_outlet != GRAFT_NONE
                     ? self->scene->outlets[pick.box->first_outlet].value
                     : 0;
  else
    wire.value = there.value != wire.value ? there.value : 0;
  if (wire.node != 0 && wire.value != 0 && graft_canvas_is_settled (self))
    g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_REWIRE], 0, wire.value, wire.node, wire.input);
}

static void
on_drag_cancel (GraftCanvas *self)
{
  self->drag.kind = GRAFT_DRAG_NONE;
}

static void
on_drag_end (GraftCanvas *self)
{
  GraftDrag drag = self->drag;
  GraftPoint end = graft_canvas_to_scene (self, drag.pointer.x, drag.pointer.y);

  self->drag.kind = GRAFT_DRAG_NONE;
  if (!drag.happened || self->scene == NULL)
    return;
  set_hover (self, (GraftPick){ 0 });
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (drag.kind == GRAFT_DRAG_BAND)
    graft_canvas_select_area (
        self, graft_rect_union ((GraftRect){ drag.start.x, drag.start.y }, (GraftRect){ end.x, end.y }));
  else if (drag.kind == GRAFT_DRAG_WIRE)
    drop_wire (self, &drag);
}

static gboolean
on_scroll (GraftCanvas *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType state = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double step = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_STEP : 1.5;
  /* A wheel has one direction, which follows the data. */
  gboolean wheel_turns = step == WHEEL_STEP && self->scene != NULL && self->scene->sideways;

  if (state & GDK_CONTROL_MASK)
    graft_canvas_zoom_about (self, self->zoom * pow (WHEEL_ZOOM, -dy * step / WHEEL_STEP), self->pointer);
  else if (((state & GDK_SHIFT_MASK) != 0) != wheel_turns)
    graft_canvas_pan (self, dy * step, dx * step);
  else
    graft_canvas_pan (self, dx * step, dy * step);
  set_hover (self, (GraftPick){ 0 });
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (GraftCanvas *self)
{
  self->zoom_at_pinch = self->zoom;
  self->drag = (GraftDrag){ .happened = TRUE };
}

static void
on_pinch (GraftCanvas *self, double scale, GtkGesture *gesture)
{
  GraftPoint centre;

  if (!gtk_gesture_get_bounding_box_center (gesture, &centre.x, &centre.y))
    centre = self->pointer;
  graft_canvas_zoom_about (self, self->zoom_at_pinch * scale, centre);
}

void
graft_canvas_add_pointer_controllers (GraftCanvas *self)
{
  gpointer motion = gtk_event_controller_motion_new (), click = gtk_gesture_click_new ();
  gpointer drag = gtk_gesture_drag_new (), pinch = gtk_gesture_zoom_new ();
  gpointer scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  gpointer all[] = { motion, click, drag, pinch, scroll };

  gtk_gesture_single_set_button (click, 0);
  gtk_gesture_single_set_button (drag, 0);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "cancel", G_CALLBACK (on_drag_cancel), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    gtk_widget_add_controller (GTK_WIDGET (self), all[i]);
}
