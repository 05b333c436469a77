#include "layout/roles.h"
#include "layout/scene-private.h"

#include <math.h>

#define CURVE_STEPS 8

static void
clear_scene (gpointer data)
{
  GraftScene *scene = data;

  g_clear_pointer (&scene->bands, graft_bands_free);
  graft_groups_unref (scene->groups);
  graft_typesetter_free (scene->setter);
  g_free (scene->boxes);
  g_free (scene->rows);
  g_free (scene->outlets);
  g_free (scene->edges);
  g_free (scene->wires);
  g_free (scene->frames);
  g_free (scene->roles);
  g_free (scene->box_of_node);
  g_free (scene->outlet_of_value);
  g_free (scene->box_of_group);
  g_free (scene->frame_of_group);
}

static void
turn_sideways (GraftScene *scene)
{
  GraftPoint size = graft_scene_turn_point (scene, scene->width, scene->height);

  scene->width = size.x;
  scene->height = size.y;
  for (guint i = 0; i < scene->n_boxes; i++)
    scene->boxes[i].rect = graft_scene_turn_rect (scene, scene->boxes[i].rect);
  for (guint i = 0; i < scene->n_frames; i++)
    scene->frames[i].rect = graft_scene_turn_rect (scene, scene->frames[i].rect);
  for (GraftOutlet *outlet = scene->outlets; outlet < scene->outlets + scene->n_outlets; outlet++)
    {
      GraftPoint corner = graft_scene_turn_point (scene, outlet->label_x, outlet->label_y);

      outlet->label_x = corner.x;
      outlet->label_y = corner.y;
    }
}

GraftScene *
graft_scene_new (const GraftGraph *graph, const GraftShapes *shapes, const GraftGroups *groups,
                 const GraftSceneOptions *options, const GraftJob *job, GError **error)
{
  g_autoptr (GraftScene) scene = g_atomic_rc_box_new0 (GraftScene);

  scene->graph = graph->id;
  scene->groups = graft_groups_ref (groups);
  scene->setter = graft_typesetter_new (options->measure, graft_model_choose_initials (graph->model, shapes));
  scene->sideways = (options->look & GRAFT_LOOK_SIDEWAYS) != 0;
  scene->node_limit = graft_model_node_id_limit (graph->model);
  scene->value_limit = graft_model_value_id_limit (graph->model);
  graft_scene_populate (scene, graph, shapes, options);
  graft_scene_size_boxes (scene);
  if (!graft_scene_arrange (scene, job, error))
    return NULL;
  if (scene->sideways)
    turn_sideways (scene);
  scene->bands = graft_bands_new (scene);
  return g_steal_pointer (&scene);
}

GraftScene *
graft_scene_ref (const GraftScene *scene)
{
  return g_atomic_rc_box_acquire ((GraftScene *) scene);
}

void
graft_scene_unref (GraftScene *scene)
{
  g_atomic_rc_box_release_full (scene, clear_scene);
}

gboolean
graft_scene_is_folded (const GraftScene *scene, GraftId node)
{
  return node < scene->node_limit && (scene->roles[node] & (GRAFT_NODE_CONSTANT | GRAFT_NODE_HIDDEN)) != 0;
}

const GraftBox *
graft_scene_find_node (const GraftScene *scene, GraftId node)
{
  guint index = node < scene->node_limit ? scene->box_of_node[node] : GRAFT_NONE;

  return index != GRAFT_NONE ? &scene->boxes[index] : NULL;
}

const GraftOutlet *
graft_scene_find_outlet (const GraftScene *scene, GraftId value)
{
  guint index = value < scene->value_limit ? scene->outlet_of_value[value] : GRAFT_NONE;

  return index != GRAFT_NONE ? &scene->outlets[index] : NULL;
}

const GraftBox *
graft_scene_find_value_box (const GraftScene *scene, GraftId value)
{
  const GraftOutlet *outlet = graft_scene_find_outlet (scene, value);

  if (outlet == NULL)
    return NULL;
  if (scene->boxes[outlet->box].value == value)
    return &scene->boxes[outlet->box];
  for (guint e = outlet->first_edge; e != GRAFT_NONE; e = scene->edges[e].next)
    if (scene->boxes[scene->edges[e].to].value == value)
      return &scene->boxes[scene->edges[e].to];
  return NULL;
}

const GraftRow *
graft_scene_find_row (const GraftScene *scene, GraftId value, const GraftBox **box)
{
  for (guint index = 0; index < scene->n_boxes; index++)
    {
      *box = &scene->boxes[index];
      for (guint i = (*box)->first_row; i < (*box)->first_row + (*box)->n_rows; i++)
        if (scene->rows[i].value == value)
          return &scene->rows[i];
    }
  *box = NULL;
  return NULL;
}

const GraftFrame *
graft_scene_find_frame (const GraftScene *scene, const GraftGroup *group)
{
  guint index = scene->frame_of_group[group->index];

  return index != GRAFT_NONE ? &scene->frames[index] : NULL;
}

const GraftBox *
graft_scene_find_group_box (const GraftScene *scene, const GraftGroup *group)
{
  for (; group != NULL; group = group->parent)
    if (scene->box_of_group[group->index] != GRAFT_NONE)
      return &scene->boxes[scene->box_of_group[group->index]];
  return NULL;
}

GraftRect
graft_scene_get_row_rect (const GraftScene *scene, const GraftBox *box, const GraftRow *row)
{
  double y = box->title_height + (box->kind == GRAFT_BOX_GROUP ? -3 : 2)
             + (row - &scene->rows[box->first_row]) * GRAFT_ROW_HEIGHT;

  return (GraftRect){ box->rect.x, box->rect.y + y, box->rect.width, GRAFT_ROW_HEIGHT };
}

GraftRect
graft_outlet_get_label_rect (const GraftOutlet *outlet)
{
  return (GraftRect){ outlet->label_x, outlet->label_y, outlet->label != NULL ? outlet->label->width : 0,
                      GRAFT_LABEL_HEIGHT };
}

GraftRect
graft_frame_get_title_rect (const GraftFrame *frame)
{
  return (GraftRect){ frame->rect.x, frame->rect.y, graft_group_title_width (frame->title, frame->badge),
                      GRAFT_FRAME_TITLE_HEIGHT };
}

GraftPoint
graft_scene_get_arrival (const GraftScene *scene, const GraftEdge *edge)
{
  return graft_scene_turn_point (scene, edge->x,
                                 graft_scene_turn_rect (scene, scene->boxes[edge->to].rect).y);
}

GraftPoint
graft_scene_get_departure (const GraftScene *scene, const GraftOutlet *outlet)
{
  GraftRect box = graft_scene_turn_rect (scene, scene->boxes[outlet->box].rect);

  return graft_scene_turn_point (scene, outlet->x, box.y + box.height);
}

static GraftRect
curve_bounds (const GraftCurve *curve)
{
  double top = MIN (MIN (curve->y0, curve->y1), curve->y_pull0);
  double bottom = MAX (MAX (curve->y0, curve->y1), curve->y_pull0);

  return (GraftRect){ MIN (curve->x0, curve->x1), top, fabs (curve->x1 - curve->x0), bottom - top };
}

GraftRect
graft_scene_get_bounds (const GraftScene *scene, GraftPart part, guint index)
{
  switch (part)
    {
    case GRAFT_PART_FRAME:
      return scene->frames[index].rect;
    case GRAFT_PART_WIRE:
      return graft_scene_turn_rect (scene, curve_bounds (&scene->wires[index].curve));
    case GRAFT_PART_OUTLET:
      return graft_outlet_get_label_rect (&scene->outlets[index]);
    default:
      return scene->boxes[index].rect;
    }
}

GraftRect
graft_rect_union (GraftRect a, GraftRect b)
{
  double x = MIN (a.x, b.x), y = MIN (a.y, b.y);

  return (GraftRect){ x, y, MAX (a.x + a.width, b.x + b.width) - x,
                      MAX (a.y + a.height, b.y + b.height) - y };
}

/* Drops a point that repeats the last one or lies within a vertical run. */
static void
append_point (GArray *points, double x, double y)
{
  GraftPoint point = { x, y },
             *last = points->len > 0 ? &g_array_index (points, GraftPoint, points->len - 1) : NULL;

  if (last != NULL && last->x == x && (last->y == y || (points->len > 1 && last[-1].x == x)))
    *last = point;
  else
    g_array_append_val (points, point);
}

void
graft_curve_flatten (const GraftCurve *curve, GArray *points)
{
  append_point (points, curve->x0, curve->y0);
  for (int step = 0; step <= CURVE_STEPS && curve->x0 != curve->x1; step++)
    {
      double t = (double) step / CURVE_STEPS, u = 1 - t;

      append_point (
          points, step == CURVE_STEPS ? curve->x1 : curve->x0 + (curve->x1 - curve->x0) * t * t * (3 - 2 * t),
          u * u * u * curve->y_bend0 + 3 * u * t * (u * curve->y_pull0 + t * curve->y_pull1)
              + t * t * t * curve->y_bend1);
    }
  append_point (points, curve->x1, curve->y1);
}

GArray *
graft_scene_trace_edge (const GraftScene *scene, const GraftEdge *edge)
{
  g_autoptr (GPtrArray) curves = g_ptr_array_new ();
  GArray *points = g_array_new (FALSE, FALSE, sizeof (GraftPoint));

  for (guint i = edge->last_wire; i != GRAFT_NONE; i = scene->wires[i].previous)
    g_ptr_array_add (curves, &scene->wires[i].curve);
  for (guint i = curves->len; i-- > 0;)
    graft_curve_flatten (curves->pdata[i], points);
  for (GraftPoint *point = (GraftPoint *) points->data; point < (GraftPoint *) points->data + points->len;
       point++)
    *point = graft_scene_turn_point (scene, point->x, point->y);
  return points;
}
