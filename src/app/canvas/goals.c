/* Takes the view somewhere, opening groups and waiting for the layout on the way. */
#include "app/canvas/canvas-private.h"

#include <math.h>

/* Below this, labels cannot be read. */
#define READABLE_ZOOM 0.6
#define LEAST_OPENING_ZOOM 0.4
#define LEAST_OVERVIEW_ZOOM 0.7
#define LONG_OVERVIEW_ZOOM 0.8
#define MINIMAP_ROOM 120.0
#define OPENING_MARGIN 12.0
#define SELECTION_MARGIN 48.0
#define MAX_SELECTION_ZOOM 1.5

static GraftRect
whole_picture (GraftCanvas *self)
{
  return (GraftRect){ 0, 0, self->scene->width, self->scene->height };
}

static void
centre_on (GraftCanvas *self, double zoom, GraftRect rect)
{
  double width = self->scene->sideways ? fmin (rect.width, self->width / zoom) : rect.width;
  double height = fmin (rect.height, self->height / zoom);

  graft_canvas_place_view (self, zoom, (GraftPoint){ rect.x + width / 2, rect.y + height / 2 },
                           (GraftPoint){ self->width / 2.0, self->height / 2.0 });
}

/* In flow coordinates: the inputs at the top, and the start of the main path as far as a window shows it. */
static GraftRect
find_beginning (const GraftScene *scene, double depth)
{
  GraftRect rect = graft_scene_turn_rect (scene, graft_scene_get_start (scene)->rect);
  double limit = rect.y + depth;

  for (const GraftBox *box = scene->boxes;
       box < scene->boxes + scene->n_boxes && box->kind == GRAFT_BOX_INPUT; box++)
    if (box->leads)
      {
        rect = graft_rect_union (rect, graft_scene_turn_rect (scene, box->rect));
        rect = graft_rect_union (
            rect,
            graft_scene_turn_rect (scene, graft_outlet_get_label_rect (&scene->outlets[box->first_outlet])));
      }
  for (const GraftEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
    if (edge->main && graft_scene_turn_rect (scene, scene->boxes[edge->to].rect).y < limit)
      rect = graft_rect_union (rect, graft_scene_turn_rect (scene, scene->boxes[edge->to].rect));
  return graft_rect_grow (rect, OPENING_MARGIN);
}

/* An overview fits the window. Anything else starts at its inputs, as large as they fit side by side. */
static void
show_opening (GraftCanvas *self)
{
  const GraftScene *scene = self->scene;
  double zoom = graft_canvas_zoom_for (self, whole_picture (self), 1), middle;

  if (scene->n_boxes == 0 || zoom == 1
      || (zoom >= LEAST_OVERVIEW_ZOOM && graft_groups_is_large (scene->groups)))
    {
      centre_on (self, zoom, whole_picture (self));
      return;
    }

  GraftPoint window = graft_scene_turn_point (scene, self->width, self->height);
  GraftRect whole = graft_scene_turn_rect (scene, whole_picture (self)),
            first = find_beginning (scene, window.y);

  zoom = CLAMP (window.x / first.width, LEAST_OPENING_ZOOM,
                graft_groups_is_large (scene->groups) ? LONG_OVERVIEW_ZOOM : 1);
  if (first.width * zoom > window.x + 1)
    first = graft_scene_turn_rect (scene, graft_scene_get_start (scene)->rect);
  middle = whole.width * zoom <= window.x - 2 * MINIMAP_ROOM ? whole.width / 2 : first.x + first.width / 2;
  graft_canvas_place_view (
      self, zoom, graft_scene_turn_point (scene, middle, first.y * zoom > window.y / 2 ? first.y : 0),
      graft_scene_turn_point (scene, window.x / 2, fmax (0, window.y - whole.height * zoom) / 2));
}

static void
restore_view (GraftCanvas *self, const GraftCanvasView *view)
{
  const GraftBox *anchor = view->node != 0 ? graft_scene_find_node (self->scene, view->node)
                                           : graft_scene_find_value_box (self->scene, view->value);

  if (view->zoom <= 0 || (anchor == NULL && (view->node != 0 || view->value != 0)))
    show_opening (self);
  else
    centre_on (self, view->zoom,
               (GraftRect){ view->x + (anchor != NULL ? anchor->rect.x : 0),
                            view->y + (anchor != NULL ? anchor->rect.y : 0) });
}

/* What is in sight and readable stays where it is. */
static void
bring_into_sight (GraftCanvas *self, GraftRect rect)
{
  GraftRect area = graft_canvas_get_visible_rect (self), joined = graft_rect_union (area, rect);

  if (self->zoom < READABLE_ZOOM)
    centre_on (self, 1, rect);
  else if (joined.width > area.width + 1 || joined.height > area.height + 1)
    centre_on (self, self->zoom, rect);
}

static gboolean
open_around (GraftCanvas *self, const GraftNode *node)
{
  if (node != NULL)
    node = graft_node_get_ancestor_in (node, graft_document_get_graph (self->document));
  return node != NULL && graft_canvas_open_up_to (self, graft_groups_of_node (self->scene->groups, node->id));
}

/* Each returns %FALSE if it must wait for another picture. */

static gboolean
reach_value (GraftCanvas *self, GraftId id)
{
  const GraftValue *value = graft_model_get_value (graft_document_get_model (self->document), id);
  GraftRect rect;

  if (value == NULL)
    return TRUE;
  if (graft_canvas_find_value_rect (self, id, &rect))
    {
      bring_into_sight (self, rect);
      return TRUE;
    }
  if (open_around (self, value->producer))
    return FALSE;
  for (guint i = 0; i < value->n_uses; i++)
    if (open_around (self, value->uses[i].node))
      return FALSE;
  if (value->producer != NULL && graft_canvas_unfold (self, value->producer))
    return FALSE;
  if (value->n_uses > 0 && graft_canvas_unfold (self, value->uses[0].node))
    return FALSE;
  if (value->n_uses > 0 && graft_canvas_find_node_rect (self, value->uses[0].node->id, &rect))
    bring_into_sight (self, rect);
  return TRUE;
}

static gboolean
reach_node (GraftCanvas *self, GraftId id)
{
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self->document), id);
  const GraftValue *output = node != NULL ? graft_node_get_output (node, 0) : NULL;
  GraftRect rect;

  if (node == NULL || node->graph->id != self->scene->graph)
    return TRUE;
  if (open_around (self, node) || (!graft_node_is (node, "Constant") && graft_canvas_unfold (self, node)))
    return FALSE;
  if (!graft_canvas_find_node_rect (self, id, &rect))
    return output == NULL || reach_value (self, output->id);
  bring_into_sight (self, rect);
  return TRUE;
}

static gboolean
reach_group (GraftCanvas *self)
{
  const GraftGroup *group = graft_canvas_get_selected_group (self);
  GraftRect rect;

  if (group != NULL && graft_canvas_open_up_to (self, group->parent))
    return FALSE;
  if (group != NULL && graft_scene_find_group_rect (self->scene, group->key, &rect))
    bring_into_sight (self, graft_rect_grow (rect, 8));
  return TRUE;
}

void
graft_canvas_pursue_goal (GraftCanvas *self)
{
  gboolean reached = TRUE;

  if (!graft_canvas_is_settled (self) || self->workspace == NULL)
    return;
  switch (self->goal.kind)
    {
    case GRAFT_GOAL_NONE:
      return;
    case GRAFT_GOAL_OPENING:
      show_opening (self);
      return;
    case GRAFT_GOAL_FIT:
      centre_on (self, graft_canvas_zoom_for (self, whole_picture (self), 1), whole_picture (self));
      break;
    case GRAFT_GOAL_VIEW:
      restore_view (self, &self->goal.view);
      break;
    case GRAFT_GOAL_NODE:
      reached = reach_node (self, self->goal.id);
      break;
    case GRAFT_GOAL_VALUE:
      reached = reach_value (self, self->goal.id);
      break;
    case GRAFT_GOAL_GROUP:
      reached = reach_group (self);
      break;
    }
  if (reached)
    self->goal.kind = GRAFT_GOAL_NONE;
}

static void
set_goal (GraftCanvas *self, GraftGoal goal)
{
  self->goal = goal;
  graft_canvas_pursue_goal (self);
}

void
graft_canvas_reveal_node (GraftCanvas *self, GraftId node)
{
  set_goal (self, (GraftGoal){ GRAFT_GOAL_NODE, node });
}

void
graft_canvas_reveal_group (GraftCanvas *self, const char *key)
{
  const GraftGroup *group = self->scene != NULL ? graft_groups_find (self->scene->groups, key) : NULL;

  if (group == NULL)
    return;
  graft_canvas_select_group (self, group);
  set_goal (self, (GraftGoal){ GRAFT_GOAL_GROUP });
}

void
graft_canvas_reveal_selection (GraftCanvas *self)
{
  const GraftValue *value = graft_document_get_selected_value (self->document);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);

  if (self->selected_group != NULL)
    set_goal (self, (GraftGoal){ GRAFT_GOAL_GROUP });
  else if (value != NULL)
    set_goal (self, (GraftGoal){ GRAFT_GOAL_VALUE, value->id });
  else if (n_nodes > 0)
    graft_canvas_reveal_node (self, nodes[0]);
}

void
graft_canvas_fit (GraftCanvas *self)
{
  set_goal (self, (GraftGoal){ GRAFT_GOAL_FIT });
}

void
graft_canvas_zoom_to_selection (GraftCanvas *self)
{
  GraftRect rect;

  if (!graft_canvas_is_settled (self) || !graft_canvas_find_selection_rect (self, &rect))
    {
      graft_canvas_reveal_selection (self);
      return;
    }
  rect = graft_rect_grow (rect, SELECTION_MARGIN);
  self->goal.kind = GRAFT_GOAL_NONE;
  centre_on (self, graft_canvas_zoom_for (self, rect, MAX_SELECTION_ZOOM), rect);
}

void
graft_canvas_set_view (GraftCanvas *self, const GraftCanvasView *view)
{
  if (graft_model_get_graph (graft_document_get_model (self->document), view->graph) == NULL)
    return;
  if (view->graph != graft_document_get_graph (self->document)->id)
    graft_document_show_graph (self->document, view->graph);
  set_goal (self, (GraftGoal){ GRAFT_GOAL_VIEW, .view = *view });
}
