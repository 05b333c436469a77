/* Where things of the model are in the picture. */
#include "app/canvas/canvas-private.h"

static gboolean
to_bounds (GraftCanvas *self, GraftRect rect, graphene_rect_t *bounds)
{
  GraftPoint corner = graft_canvas_to_widget (self, rect.x, rect.y);

  graphene_rect_init (bounds, corner.x, corner.y, rect.width * self->zoom, rect.height * self->zoom);
  return TRUE;
}

static gboolean
to_point (GraftCanvas *self, GraftPoint place, graphene_point_t *point)
{
  GraftPoint at = graft_canvas_to_widget (self, place.x, place.y);

  graphene_point_init (point, at.x, at.y);
  return TRUE;
}

static const GraftBox *
find_operator (GraftCanvas *self, GraftId node)
{
  const GraftBox *box = self->scene != NULL ? graft_scene_find_node (self->scene, node) : NULL;

  return box != NULL && box->kind == GRAFT_BOX_OPERATOR ? box : NULL;
}

static const GraftOutlet *
find_outlet (GraftCanvas *self, GraftId value)
{
  return self->scene != NULL ? graft_scene_find_outlet (self->scene, value) : NULL;
}

/* An outlet that shares a later one's label has just its stretch of edge. */
static GraftRect
edge_rect (const GraftScene *scene, const GraftOutlet *outlet)
{
  double along = graft_scene_turn_point (scene, outlet->label_x, outlet->label_y).y;

  return outlet->label != NULL ? graft_outlet_get_label_rect (outlet)
                               : graft_scene_turn_rect (
                                   scene, (GraftRect){ outlet->x - 2, along + 4, 4, GRAFT_LABEL_HEIGHT - 4 });
}

gboolean
graft_canvas_find_value_rect (GraftCanvas *self, GraftId value, GraftRect *rect)
{
  const GraftOutlet *outlet = find_outlet (self, value);
  const GraftRow *row;
  const GraftBox *box;

  if (outlet != NULL)
    {
      box = graft_scene_find_value_box (self->scene, value);
      *rect = box != NULL ? box->rect : edge_rect (self->scene, outlet);
      return TRUE;
    }
  row = self->scene != NULL ? graft_scene_find_row (self->scene, value, &box) : NULL;
  if (row != NULL)
    *rect = graft_scene_get_row_rect (self->scene, box, row);
  return row != NULL;
}

gboolean
graft_canvas_find_node_rect (GraftCanvas *self, GraftId id, GraftRect *rect)
{
  const GraftBox *box = graft_scene_find_node (self->scene, id);
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self->document), id);
  const GraftValue *output = node != NULL ? graft_node_get_output (node, 0) : NULL;

  if (box != NULL)
    *rect = box->rect;
  return box != NULL || (output != NULL && graft_canvas_find_value_rect (self, output->id, rect));
}

gboolean
graft_scene_find_group_rect (const GraftScene *scene, const char *key, GraftRect *rect)
{
  const GraftGroup *group = graft_groups_find (scene->groups, key);
  const GraftFrame *frame = group != NULL ? graft_scene_find_frame (scene, group) : NULL;
  const GraftBox *box = graft_scene_find_group_box (scene, group);

  if (frame != NULL || box != NULL)
    *rect = frame != NULL ? frame->rect : box->rect;
  return frame != NULL || box != NULL;
}

gboolean
graft_canvas_find_selection_rect (GraftCanvas *self, GraftRect *rect)
{
  const GraftValue *value = graft_document_get_selected_value (self->document);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);
  gboolean found = FALSE;

  if (self->selected_group != NULL)
    return graft_scene_find_group_rect (self->scene, self->selected_group, rect);
  if (value != NULL)
    return graft_canvas_find_value_rect (self, value->id, rect);
  if (n_nodes == 1)
    return graft_canvas_find_node_rect (self, nodes[0], rect);
  for (guint i = 0; i < n_nodes; i++)
    {
      const GraftBox *box = graft_scene_find_node (self->scene, nodes[i]);

      if (box == NULL)
        continue;
      *rect = found ? graft_rect_union (*rect, box->rect) : box->rect;
      found = TRUE;
    }
  return found;
}

gboolean
graft_canvas_locate_node (GraftCanvas *self, GraftId node, graphene_rect_t *bounds)
{
  const GraftBox *box = find_operator (self, node);

  return box != NULL
         && to_bounds (self, (GraftRect){ box->rect.x, box->rect.y, box->rect.width, box->title_height },
                       bounds);
}

gboolean
graft_canvas_locate_value (GraftCanvas *self, GraftId value, graphene_rect_t *bounds)
{
  GraftRect rect;

  return graft_canvas_find_value_rect (self, value, &rect) && to_bounds (self, rect, bounds);
}

gboolean
graft_canvas_locate_edge (GraftCanvas *self, GraftId value, graphene_rect_t *bounds)
{
  const GraftOutlet *outlet = find_outlet (self, value);

  return outlet != NULL && to_bounds (self, edge_rect (self->scene, outlet), bounds);
}

gboolean
graft_canvas_locate_input (GraftCanvas *self, GraftId node, guint input, graphene_point_t *point)
{
  const GraftBox *box = find_operator (self, node);

  for (guint i = 0; box != NULL && i < box->n_edges; i++)
    if (self->scene->edges[box->first_edge + i].input == (int) input)
      return to_point (self, graft_scene_get_arrival (self->scene, &self->scene->edges[box->first_edge + i]),
                       point);
  for (guint i = 0; box != NULL && i < box->n_rows; i++)
    if (self->scene->rows[box->first_row + i].input == (int) input)
      {
        GraftRect rect = graft_scene_get_row_rect (self->scene, box, &self->scene->rows[box->first_row + i]);

        return to_point (self, (GraftPoint){ rect.x + rect.width / 4, rect.y + rect.height / 2 }, point);
      }
  return FALSE;
}

gboolean
graft_canvas_locate_output (GraftCanvas *self, GraftId value, graphene_point_t *point)
{
  const GraftOutlet *outlet = find_outlet (self, value);

  return outlet != NULL && to_point (self, graft_scene_get_departure (self->scene, outlet), point);
}

gboolean
graft_canvas_locate_group (GraftCanvas *self, const char *key, graphene_rect_t *bounds)
{
  const GraftGroup *group = self->scene != NULL ? graft_groups_find (self->scene->groups, key) : NULL;
  const GraftFrame *frame = group != NULL ? graft_scene_find_frame (self->scene, group) : NULL;
  const GraftBox *box = graft_scene_find_group_box (self->scene, group);

  if (frame != NULL)
    return to_bounds (self, graft_frame_get_title_rect (frame), bounds);
  return box != NULL && box->group == group
         && to_bounds (self, (GraftRect){ box->rect.x, box->rect.y, box->rect.width, box->title_height },
                       bounds);
}

char *
graft_canvas_dup_edge_label (GraftCanvas *self, GraftId value)
{
  const GraftOutlet *outlet = find_outlet (self, value);

  while (outlet != NULL && outlet->label == NULL)
    outlet = &self->scene->outlets[outlet->next];
  return outlet != NULL ? graft_text_to_string (outlet->label) : NULL;
}
