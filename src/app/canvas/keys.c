/* The keys that work while the picture has the focus. */
#include "app/canvas/canvas-private.h"

#define PAN_STEP 60.0
#define PAGE_SHARE 0.85

static const GraftBox *
step_from (GraftCanvas *self, const GraftPick *from, GraftDirection step)
{
  const GraftScene *scene = self->scene;

  if (from->box != NULL)
    return graft_scene_step (scene, from->box, step);
  if (from->outlet != NULL && step == GRAFT_DIRECTION_DOWN && from->outlet->first_edge != GRAFT_NONE)
    return &scene->boxes[scene->edges[from->outlet->first_edge].to];
  if (from->outlet != NULL)
    return &scene->boxes[from->outlet->box];
  for (guint i = 0; i < from->group->n_nodes; i++)
    {
      const GraftBox *first =
          graft_scene_find_node (scene, graft_groups_get_order (scene->groups)[from->group->first + i]);

      if (first != NULL)
        return first;
    }
  return NULL;
}

static void
go_to_box (GraftCanvas *self, const GraftBox *box)
{
  if (box == NULL)
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }
  graft_canvas_select_pick (
      self, &(GraftPick){ GRAFT_PICK_BOX, box, .group = box->kind == GRAFT_BOX_GROUP ? box->group : NULL });
  graft_canvas_scroll_to (self, box->rect);
}

/* With nothing selected, the arrows pan. */
static void
press_arrow (GraftCanvas *self, const GraftPick *selection, GraftDirection step)
{
  static const GraftPoint directions[] = { { 0, -1 }, { 0, 1 }, { -1, 0 }, { 1, 0 } };
  static const GraftDirection turned[] = { GRAFT_DIRECTION_LEFT, GRAFT_DIRECTION_RIGHT, GRAFT_DIRECTION_UP,
                                           GRAFT_DIRECTION_DOWN };

  if (selection->kind == GRAFT_PICK_NOTHING)
    graft_canvas_pan (self, directions[step].x * PAN_STEP, directions[step].y * PAN_STEP);
  else
    go_to_box (self, step_from (self, selection, self->scene->sideways ? turned[step] : step));
}

static void
turn_page (GraftCanvas *self, double share)
{
  if (self->scene->sideways)
    graft_canvas_pan (self, share * self->width, 0);
  else
    graft_canvas_pan (self, 0, share * self->height);
}

static const GraftBox *
find_end (const GraftScene *scene)
{
  for (guint e = scene->n_edges; e-- > 0;)
    if (scene->edges[e].main)
      return &scene->boxes[scene->edges[e].to];
  return graft_scene_get_start (scene);
}

static void
open_menu (GraftCanvas *self, const GraftPick *selection)
{
  GraftCanvasTarget target = graft_canvas_get_target (self, selection);
  GraftPoint at = { self->width / 2.0, self->height / 2.0 };
  GraftRect rect;

  if (graft_canvas_find_selection_rect (self, &rect))
    at = graft_canvas_to_widget (self, rect.x + rect.width / 2, rect.y + rect.height / 2);
  g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_CONTEXT_MENU], 0, &target, at.x, at.y);
}

/* Undoes one thing at a time: a drag, a trace, the selection. */
static gboolean
press_escape (GraftCanvas *self)
{
  if (self->drag.kind != GRAFT_DRAG_NONE)
    self->drag.kind = GRAFT_DRAG_NONE;
  else if (self->trace != NULL)
    graft_canvas_end_trace (self);
  else if (graft_document_has_selection (self->document))
    graft_document_clear_selection (self->document);
  else
    return GDK_EVENT_PROPAGATE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  return GDK_EVENT_STOP;
}

static gboolean
on_key (GraftCanvas *self, guint key, guint code, GdkModifierType state)
{
  GraftPick selection;

  if (self->scene == NULL || !gtk_widget_is_focus (GTK_WIDGET (self))
      || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return GDK_EVENT_PROPAGATE;
  selection = graft_canvas_pick_selection (self);
  if (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK))
    key = GDK_KEY_Menu;
  switch (key)
    {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      press_arrow (self, &selection, key == GDK_KEY_Up ? GRAFT_DIRECTION_UP : GRAFT_DIRECTION_DOWN);
      break;
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      press_arrow (self, &selection, key == GDK_KEY_Left ? GRAFT_DIRECTION_LEFT : GRAFT_DIRECTION_RIGHT);
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      turn_page (self, key == GDK_KEY_Page_Up ? -PAGE_SHARE : PAGE_SHARE);
      break;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      go_to_box (self, key == GDK_KEY_Home ? graft_scene_get_start (self->scene) : find_end (self->scene));
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      graft_canvas_activate_pick (self, &selection);
      break;
    case GDK_KEY_Menu:
      open_menu (self, &selection);
      break;
    case GDK_KEY_Escape:
      return press_escape (self);
    default:
      return GDK_EVENT_PROPAGATE;
    }
  return GDK_EVENT_STOP;
}

void
graft_canvas_add_key_controller (GraftCanvas *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}
