/* Which part of the picture is in sight. */
#include "app/canvas/canvas-private.h"
#include "app/canvas/minimap.h"
#include "app/document/text.h"

#include <math.h>

#define MIN_ZOOM 0.02
#define MAX_ZOOM 4.0
/* This much of the picture cannot be panned out of sight. */
#define KEPT_IN_SIGHT 80.0
#define REVEAL_MARGIN 32.0

GraftPoint
graft_canvas_to_scene (GraftCanvas *self, double x, double y)
{
  return (GraftPoint){ (x + self->origin.x) / self->zoom, (y + self->origin.y) / self->zoom };
}

GraftPoint
graft_canvas_to_widget (GraftCanvas *self, double x, double y)
{
  return (GraftPoint){ x * self->zoom - self->origin.x, y * self->zoom - self->origin.y };
}

GraftRect
graft_canvas_get_visible_rect (GraftCanvas *self)
{
  return (GraftRect){ self->origin.x / self->zoom, self->origin.y / self->zoom, self->width / self->zoom,
                      self->height / self->zoom };
}

static GraftPoint
widget_centre (GraftCanvas *self)
{
  return (GraftPoint){ self->width / 2.0, self->height / 2.0 };
}

static double
limit_origin (double origin, double picture, double window)
{
  double kept = fmin (KEPT_IN_SIGHT, picture);

  return fmax (kept - window, fmin (origin, picture - kept));
}

/* Names the large frames around the centre of the view, whose own titles are out of sight. */
static void
show_place (GraftCanvas *self)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) place = g_string_new (NULL);
  GraftPoint centre = graft_canvas_to_scene (self, self->width / 2.0, self->height / 2.0);
  GraftRect area = graft_canvas_get_visible_rect (self);

  graft_scene_query (self->scene, GRAFT_PART_FRAME, &(GraftRect){ centre.x, centre.y }, frames);
  for (guint i = 0; i < frames->len; i++)
    {
      const GraftFrame *frame = &self->scene->frames[g_array_index (frames, guint, i)];
      g_autofree char *name = graft_display_name (frame->group->name);
      GraftRect title = graft_frame_get_title_rect (frame);

      if (frame->group->kind != GRAFT_GROUP_SERIES && !graft_rect_touches (&title, &area)
          && graft_scene_turn_rect (self->scene, frame->rect).height
                 > graft_scene_turn_rect (self->scene, area).height)
        g_string_append_printf (place, "%s%s", place->len > 0 ? " › " : "", name);
    }
  if (strcmp (place->str, gtk_label_get_text (self->place_label)) != 0)
    gtk_label_set_text (self->place_label, place->str);
  gtk_widget_set_child_visible (GTK_WIDGET (self->place_label), place->len > 0);
}

static void
move_view (GraftCanvas *self, double x, double y)
{
  if (self->scene == NULL)
    return;
  self->origin.x = limit_origin (x, self->scene->width * self->zoom, self->width);
  self->origin.y = limit_origin (y, self->scene->height * self->zoom, self->height);
  show_place (self);
  graft_minimap_follow_view (GRAFT_MINIMAP (self->minimap));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (!self->aligning)
    g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_VIEW_CHANGED], 0);
}

void
graft_canvas_place_view (GraftCanvas *self, double zoom, GraftPoint point, GraftPoint at)
{
  g_autofree char *percent = NULL;

  self->zoom = CLAMP (zoom, MIN_ZOOM, MAX_ZOOM);
  percent = g_strdup_printf (_ ("%.0f%%"), 100 * self->zoom);
  if (strcmp (percent, gtk_label_get_text (self->zoom_label)) != 0)
    gtk_label_set_text (self->zoom_label, percent);
  move_view (self, point.x * self->zoom - at.x, point.y * self->zoom - at.y);
}

double
graft_canvas_zoom_for (GraftCanvas *self, GraftRect rect, double most)
{
  return fmax (MIN_ZOOM, fmin (most, fmin (self->width / rect.width, self->height / rect.height)));
}

void
graft_canvas_pan (GraftCanvas *self, double dx, double dy)
{
  self->goal.kind = GRAFT_GOAL_NONE;
  move_view (self, self->origin.x + dx, self->origin.y + dy);
}

void
graft_canvas_zoom_about (GraftCanvas *self, double zoom, GraftPoint point)
{
  self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_place_view (self, zoom, graft_canvas_to_scene (self, point.x, point.y), point);
}

double
graft_canvas_get_zoom (GraftCanvas *self)
{
  return self->zoom;
}

void
graft_canvas_set_zoom (GraftCanvas *self, double zoom)
{
  graft_canvas_zoom_about (self, zoom, widget_centre (self));
}

/* If the stretch is longer than the window, its start wins. */
static double
shift_into (double start, double length, double window)
{
  double margin = fmin (REVEAL_MARGIN, fmax (0, (window - length) / 2));

  return fmin (start - margin, fmax (0, start + length + margin - window));
}

void
graft_canvas_scroll_to (GraftCanvas *self, GraftRect rect)
{
  GraftPoint corner = graft_canvas_to_widget (self, rect.x, rect.y);

  graft_canvas_pan (self, shift_into (corner.x, rect.width * self->zoom, self->width),
                    shift_into (corner.y, rect.height * self->zoom, self->height));
}

/* A panel that opens must not cover what it is about. */
void
graft_canvas_resize_view (GraftCanvas *self, int width, int height)
{
  GraftRect before = graft_canvas_get_visible_rect (self), selection;
  GraftPoint origin = { self->origin.x - (width - self->width) / 2.0, self->origin.y };

  if (width == self->width && height == self->height)
    return;
  self->width = width;
  self->height = height;
  if (self->scene != NULL && graft_canvas_find_selection_rect (self, &selection)
      && graft_rect_touches (&selection, &before) && selection.height * self->zoom < height
      && selection.width * self->zoom < width)
    {
      origin.x += shift_into (selection.x * self->zoom - origin.x, selection.width * self->zoom, width);
      origin.y += shift_into (selection.y * self->zoom - origin.y, selection.height * self->zoom, height);
    }
  move_view (self, origin.x, origin.y);
  graft_canvas_pursue_goal (self);
}

static GraftPoint
top_centre (GraftRect rect)
{
  return (GraftPoint){ rect.x + rect.width / 2, rect.y };
}

/* Finds what @box of another scene has become. */
static gboolean
find_counterpart (const GraftScene *scene, const GraftBox *box, GraftRect *rect)
{
  const GraftBox *found;

  if (box->kind == GRAFT_BOX_GROUP)
    return graft_scene_find_group_rect (scene, box->group->key, rect);
  found = box->node != 0 ? graft_scene_find_node (scene, box->node)
                         : graft_scene_find_value_box (scene, box->value);
  if (found != NULL)
    *rect = found->rect;
  return found != NULL;
}

/* Returns: (nullable): the box in sight that best stands for the view and is in @lasting too: a
 * selected one, else the one nearest to the centre */
static const GraftBox *
choose_anchor (GraftCanvas *self, const GraftScene *scene, const GraftScene *lasting)
{
  g_autoptr (GArray) visible = g_array_new (FALSE, FALSE, sizeof (guint));
  GraftRect area = graft_canvas_get_visible_rect (self), rect;
  const GraftBox *best = NULL;
  double nearest = INFINITY;

  graft_scene_query (scene, GRAFT_PART_BOX, &area, visible);
  for (guint i = 0; i < visible->len; i++)
    {
      const GraftBox *box = &scene->boxes[g_array_index (visible, guint, i)];
      GraftPoint at = top_centre (box->rect);
      double distance = box->node != 0 && graft_document_is_node_selected (self->document, box->node)
                            ? 0
                            : hypot (at.x - area.x - area.width / 2, at.y - area.y - area.height / 2);

      if (distance < nearest
          && (lasting != NULL ? find_counterpart (lasting, box, &rect) : box->kind != GRAFT_BOX_GROUP))
        {
          best = box;
          nearest = distance;
        }
    }
  return best;
}

/* The triangle stays under the pointer, unless the group would then stick out at a side. */
static gboolean
carry_toggled_group (GraftCanvas *self, const GraftScene *old)
{
  GraftRect before, after, area = graft_canvas_get_visible_rect (self);
  GraftPoint at;

  if (self->toggled_group == NULL || !graft_scene_find_group_rect (old, self->toggled_group, &before)
      || !graft_scene_find_group_rect (self->scene, self->toggled_group, &after)
      || !graft_rect_touches (&before, &area))
    return FALSE;
  at = graft_canvas_to_widget (self, before.x, before.y);
  at.x -= shift_into (at.x, after.width * self->zoom, self->width);
  at.y = fmax (at.y, fmin (REVEAL_MARGIN, at.y + before.height * self->zoom));
  graft_canvas_place_view (self, self->zoom, (GraftPoint){ after.x, after.y }, at);
  return TRUE;
}

void
graft_canvas_carry_view_over (GraftCanvas *self, const GraftScene *old)
{
  gboolean was_whole = self->origin.x <= 0 && old->width * self->zoom - self->origin.x <= self->width;
  double width = self->scene->width * self->zoom;
  const GraftBox *anchor;
  GraftRect after;

  if (carry_toggled_group (self, old))
    return;
  was_whole &= !self->scene->sideways;
  anchor = choose_anchor (self, old, self->scene);
  if (anchor != NULL && find_counterpart (self->scene, anchor, &after))
    graft_canvas_place_view (self, self->zoom, top_centre (after),
                             graft_canvas_to_widget (self, top_centre (anchor->rect).x, anchor->rect.y));
  else
    move_view (self, self->origin.x, self->origin.y);

  /* When branches change places, holding one node still could push the others out of sight. */
  if (was_whole && width <= self->width)
    move_view (self, CLAMP (self->origin.x, width - self->width, 0), self->origin.y);
}

GraftCanvasView
graft_canvas_get_view (GraftCanvas *self)
{
  GraftPoint centre = graft_canvas_to_scene (self, self->width / 2.0, self->height / 2.0);
  GraftCanvasView view = { graft_document_get_graph (self->document)->id, .x = centre.x, .y = centre.y };
  const GraftBox *anchor;

  if (self->scene == NULL || self->width == 0)
    return view;
  view.graph = self->scene->graph;
  view.zoom = self->zoom;
  anchor = choose_anchor (self, self->scene, NULL);
  if (anchor != NULL)
    {
      view.node = anchor->node;
      view.value = anchor->value;
      view.x -= anchor->rect.x;
      view.y -= anchor->rect.y;
    }
  return view;
}
