#include "layout/pick.h"

#include <math.h>

#define PORT_REACH 5.0
/* A step sideways would rather go far than change height. */
#define LEVEL_PREFERENCE 8

static gboolean
holds (GraftRect rect, GraftPoint point)
{
  return graft_rect_touches (&rect, &(GraftRect){ point.x, point.y, 0, 0 });
}

static double
distance_between (GraftPoint a, GraftPoint b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static const GraftEdge *
only_edge (const GraftScene *scene, const GraftOutlet *outlet)
{
  const GraftEdge *first = outlet->first_edge != GRAFT_NONE ? &scene->edges[outlet->first_edge] : NULL;

  return first != NULL && first->next == GRAFT_NONE ? first : NULL;
}

static GraftPick
pick_port (const GraftScene *scene, const GraftBox *box, GraftPoint point)
{
  GraftPick pick = { 0 };
  double nearest = PORT_REACH, distance;

  for (guint i = box->first_edge; i < box->first_edge + box->n_edges; i++)
    if (scene->edges[i].input >= 0
        && (distance = distance_between (graft_scene_get_arrival (scene, &scene->edges[i]), point)) < nearest)
      {
        pick = (GraftPick){ GRAFT_PICK_INPUT_PORT, box, NULL, &scene->outlets[scene->edges[i].outlet],
                            &scene->edges[i] };
        nearest = distance;
      }
  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    if ((distance = distance_between (graft_scene_get_departure (scene, &scene->outlets[i]), point))
        < nearest)
      {
        pick = (GraftPick){ GRAFT_PICK_OUTPUT_PORT, box, NULL, &scene->outlets[i],
                            only_edge (scene, &scene->outlets[i]) };
        nearest = distance;
      }
  return pick;
}

static GraftPick
pick_within_box (const GraftScene *scene, const GraftBox *box, GraftPoint point)
{
  if (box->kind == GRAFT_BOX_GROUP)
    return (GraftPick){ point.x < box->rect.x + GRAFT_EXPANDER_WIDTH ? GRAFT_PICK_EXPANDER : GRAFT_PICK_BOX,
                        box, .group = box->group };
  for (guint i = box->first_row; i < box->first_row + box->n_rows; i++)
    if (scene->rows[i].value != 0 && holds (graft_scene_get_row_rect (scene, box, &scene->rows[i]), point))
      return (GraftPick){ GRAFT_PICK_ROW, box, &scene->rows[i] };
  return (GraftPick){ GRAFT_PICK_BOX, box };
}

static double
distance_to_curve (const GraftCurve *curve, GraftPoint point, GArray *scratch)
{
  double nearest = INFINITY;

  g_array_set_size (scratch, 0);
  graft_curve_flatten (curve, scratch);
  for (guint i = 1; i < scratch->len; i++)
    {
      GraftPoint a = g_array_index (scratch, GraftPoint, i - 1), b = g_array_index (scratch, GraftPoint, i);
      double dx = b.x - a.x, dy = b.y - a.y;
      double along = fmax (0, fmin (1, ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy)));

      nearest = fmin (nearest, hypot (a.x + along * dx - point.x, a.y + along * dy - point.y));
    }
  return nearest;
}

static GraftPick
pick_edge (const GraftScene *scene, GraftPoint point, double tolerance, GArray *found)
{
  g_autoptr (GArray) scratch = g_array_new (FALSE, FALSE, sizeof (GraftPoint));
  GraftRect spot = { point.x, point.y, 0, 0 }, around = graft_rect_grow (spot, tolerance);
  GraftPick pick = { 0 };
  double nearest = tolerance;

  graft_scene_query (scene, GRAFT_PART_OUTLET, &spot, found);
  if (found->len > 0)
    pick.outlet = &scene->outlets[g_array_index (found, guint, 0)];
  graft_scene_query (scene, GRAFT_PART_WIRE, &around, found);
  point = graft_scene_turn_point (scene, point.x, point.y);
  for (guint i = 0; i < found->len; i++)
    {
      const GraftWire *wire = &scene->wires[g_array_index (found, guint, i)];
      double distance = distance_to_curve (&wire->curve, point, scratch);

      if (distance > nearest)
        continue;
      /* Where two edges of one value still run together, neither is meant. */
      pick.edge = wire->edge != GRAFT_NONE && (point.y > wire->curve.y_bend0 || wire->previous != GRAFT_NONE)
                      ? &scene->edges[wire->edge]
                      : NULL;
      pick.outlet = &scene->outlets[wire->outlet];
      nearest = distance;
    }
  if (pick.outlet != NULL)
    pick.kind = GRAFT_PICK_EDGE;
  if (pick.outlet != NULL && pick.edge == NULL)
    pick.edge = only_edge (scene, pick.outlet);
  return pick;
}

static GraftPick
pick_frame_title (const GraftScene *scene, GraftPoint point, GArray *found)
{
  graft_scene_query (scene, GRAFT_PART_FRAME, &(GraftRect){ point.x, point.y, 0, 0 }, found);
  for (guint i = 0; i < found->len; i++)
    {
      const GraftFrame *frame = &scene->frames[g_array_index (found, guint, i)];

      if (holds (graft_frame_get_title_rect (frame), point))
        return (GraftPick){ point.x < frame->rect.x + GRAFT_EXPANDER_WIDTH ? GRAFT_PICK_EXPANDER
                                                                           : GRAFT_PICK_FRAME_TITLE,
                            .group = frame->group };
    }
  return (GraftPick){ 0 };
}

GraftPick
graft_scene_pick (const GraftScene *scene, double x, double y, double tolerance, gboolean ports)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (guint));
  GraftRect around = graft_rect_grow ((GraftRect){ x, y, 0, 0 }, PORT_REACH);
  GraftPoint point = { x, y };
  GraftPick pick;

  graft_scene_query (scene, GRAFT_PART_BOX, &around, found);
  for (guint i = 0; i < found->len; i++)
    {
      const GraftBox *box = &scene->boxes[g_array_index (found, guint, i)];

      if (ports && box->kind != GRAFT_BOX_GROUP
          && (pick = pick_port (scene, box, point)).kind != GRAFT_PICK_NOTHING)
        return pick;
      if (holds (box->rect, point))
        return pick_within_box (scene, box, point);
    }
  pick = pick_frame_title (scene, point, found);
  return pick.kind != GRAFT_PICK_NOTHING ? pick : pick_edge (scene, point, tolerance, found);
}

typedef struct
{
  const GraftBox *box;
  gboolean main;
} Neighbour;

static void
list_neighbours (const GraftScene *scene, const GraftBox *box, gboolean below, GArray *neighbours)
{
  for (guint e = box->first_edge; !below && e < box->first_edge + box->n_edges; e++)
    {
      Neighbour producer = { &scene->boxes[scene->outlets[scene->edges[e].outlet].box],
                             scene->edges[e].main };

      g_array_append_val (neighbours, producer);
    }
  for (guint i = box->first_outlet; below && i != GRAFT_NONE; i = scene->outlets[i].next)
    for (guint e = scene->outlets[i].first_edge; e != GRAFT_NONE; e = scene->edges[e].next)
      {
        Neighbour reader = { &scene->boxes[scene->edges[e].to], scene->edges[e].main };

        g_array_append_val (neighbours, reader);
      }
}

static void
list_siblings (const GraftScene *scene, const GraftBox *box, GArray *siblings)
{
  g_autoptr (GArray) shared = g_array_new (FALSE, FALSE, sizeof (Neighbour));

  for (int below = FALSE; below <= TRUE; below++)
    {
      g_array_set_size (shared, 0);
      list_neighbours (scene, box, below, shared);
      for (guint i = 0; i < shared->len; i++)
        list_neighbours (scene, g_array_index (shared, Neighbour, i).box, !below, siblings);
    }
}

const GraftBox *
graft_scene_step (const GraftScene *scene, const GraftBox *box, GraftDirection step)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Neighbour));
  gboolean sideways = step == GRAFT_DIRECTION_LEFT || step == GRAFT_DIRECTION_RIGHT;
  GraftRect from = graft_scene_turn_rect (scene, box->rect);
  const GraftBox *best = NULL;
  double nearest = INFINITY;

  if (sideways)
    list_siblings (scene, box, candidates);
  else
    list_neighbours (scene, box, step == GRAFT_DIRECTION_DOWN, candidates);
  for (guint i = 0; i < candidates->len; i++)
    {
      const Neighbour *other = &g_array_index (candidates, Neighbour, i);
      GraftRect to = graft_scene_turn_rect (scene, other->box->rect);
      double dx = to.x + to.width / 2 - from.x - from.width / 2;
      double distance =
          other->main && !sideways ? 0 : hypot (dx, (sideways ? LEVEL_PREFERENCE : 1) * (to.y - from.y));

      if (distance < nearest && (!sideways || (step == GRAFT_DIRECTION_LEFT ? dx < -1 : dx > 1)))
        {
          best = other->box;
          nearest = distance;
        }
    }
  return best;
}

const GraftBox *
graft_scene_get_start (const GraftScene *scene)
{
  for (guint e = 0; e < scene->n_edges; e++)
    if (scene->edges[e].main)
      return &scene->boxes[scene->outlets[scene->edges[e].outlet].box];
  return scene->n_boxes > 0 ? scene->boxes : NULL;
}
