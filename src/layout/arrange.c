/* Lays out each open group by itself, from the innermost out; to its parent it is one large vertex.
 * A value crosses a frame at one gate, however many readers it has beyond. */
#include "layout/scene-private.h"

#include <math.h>

#define FRAME_PADDING 12.0
#define PICTURE_MARGIN 24.0

/* Where a value crosses the top or the bottom of a frame. */
typedef struct
{
  guint group, vertex; /* the entry or exit inside */
  guint arriving_wire;
} Gate;

/* Each end of a net or link is a gate, or else an outlet or an edge. */
typedef struct
{
  guint outlet, gate;
} NetStart;

typedef struct
{
  guint edge, gate;
} LinkEnd;

typedef struct
{
  GraftLayered *layered;
  GArray *starts, *ends;
  guint vertex; /* in its parent */

  /* The frame in the level's own coordinates, and their origin in the picture. */
  GraftRect rect;
  double x, y;
  const GraftText *title, *badge;

  /* For the outlet being threaded: its net here, and the link that feeds it from outside or leads it out. */
  guint outlet, net, outer_link, exit_link;
} Level;

typedef struct
{
  GraftScene *scene;
  Level *levels; /* by group; without a layout if it is not open */
  guint n_levels;
  guint *vertex_of_box;
  GArray *gates, *wires;
  GArray *gate_before_wire;
} Arranging;

#define VERTEX(level, index) (&g_array_index ((level)->layered->vertices, GraftVertex, (index)))
#define NET(level, index) (&g_array_index ((level)->layered->nets, GraftNet, (index)))
#define LINK(level, index) (&g_array_index ((level)->layered->links, GraftLink, (index)))
#define GATE(a, index) (&g_array_index ((a)->gates, Gate, (index)))

static const GraftGroup *
container_of (const GraftBox *box)
{
  return box->kind == GRAFT_BOX_GROUP ? box->group->parent : box->group;
}

static guint
add_vertex (Level *level, GraftVertex vertex)
{
  g_array_append_val (level->layered->vertices, vertex);
  return level->layered->vertices->len - 1;
}

static Level *
open_level (Arranging *a, const GraftGroup *group)
{
  Level *level = &a->levels[group->index];

  if (level->layered != NULL)
    return level;
  level->layered = graft_layered_new ();
  level->starts = g_array_new (FALSE, FALSE, sizeof (NetStart));
  level->ends = g_array_new (FALSE, FALSE, sizeof (LinkEnd));
  level->outlet = GRAFT_NONE;
  if (group->parent != NULL)
    level->vertex = add_vertex (open_level (a, group->parent), (GraftVertex){ GRAFT_VERTEX_FRAME });
  return level;
}

static void
add_box_vertex (Arranging *a, guint index)
{
  const GraftScene *scene = a->scene;
  const GraftBox *box = &scene->boxes[index];
  GraftVertex vertex = { GRAFT_VERTEX_BOX,
                         box->rect.width,
                         box->rect.height,
                         .weight = graft_box_get_weight (box),
                         .unordered_inputs = box->kind == GRAFT_BOX_GROUP,
                         .stays_on_top = box->leads };

  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    if (scene->outlets[i].label != NULL)
      {
        GraftRect label = graft_scene_get_label_room (scene, &scene->outlets[i]);

        vertex.room_right = fmax (0, ceil (label.x + label.width - vertex.width));
        vertex.room_below = fmax (vertex.room_below, label.y + label.height - vertex.height);
      }
  a->vertex_of_box[index] = add_vertex (open_level (a, container_of (box)), vertex);
}

static void
start_net (Level *level, GraftNet net, guint outlet, guint gate)
{
  NetStart start = { outlet, gate };

  level->outlet = outlet;
  level->net = level->layered->nets->len;
  level->outer_link = level->exit_link = GRAFT_NONE;
  g_array_append_val (level->layered->nets, net);
  g_array_append_val (level->starts, start);
}

static guint
add_link (Level *level, GraftLink link, guint edge, guint gate)
{
  LinkEnd end = { edge, gate };

  link.net = level->net;
  g_array_append_val (level->layered->links, link);
  g_array_append_val (level->ends, end);
  return level->ends->len - 1;
}

static guint
add_gate (Arranging *a, const GraftGroup *group, GraftVertexKind kind, guint outlet)
{
  GraftVertex vertex = { kind, .weight = !a->scene->boxes[a->scene->outlets[outlet].box].helper };
  Gate gate = { group->index, add_vertex (&a->levels[group->index], vertex), GRAFT_NONE };

  g_array_append_val (a->gates, gate);
  return a->gates->len - 1;
}

/* Leads the edge's value out of @group, into its parent. */
static void
lead_out (Arranging *a, const GraftGroup *group, const GraftEdge *edge)
{
  Level *level = &a->levels[group->index];

  if (level->exit_link == GRAFT_NONE)
    {
      guint gate = add_gate (a, group, GRAFT_VERTEX_EXIT, edge->outlet);

      level->exit_link = add_link (level, (GraftLink){ .target = GATE (a, gate)->vertex }, GRAFT_NONE, gate);
      start_net (&a->levels[group->parent->index], (GraftNet){ level->vertex }, edge->outlet, gate);
    }
  LINK (level, level->exit_link)->main |= edge->main;
}

/* Leads it from @common, where it is already, into @group. */
static void
lead_in (Arranging *a, const GraftGroup *common, const GraftGroup *group, const GraftEdge *edge)
{
  Level *level = &a->levels[group->index], *outer;

  if (group == common)
    return;
  lead_in (a, common, group->parent, edge);
  outer = &a->levels[group->parent->index];
  if (level->outlet != edge->outlet)
    {
      guint gate = add_gate (a, group, GRAFT_VERTEX_ENTRY, edge->outlet);
      GraftLink link = { .target = level->vertex, .backward = edge->backward && group->parent == common };

      start_net (level, (GraftNet){ GATE (a, gate)->vertex }, edge->outlet, gate);
      level->outer_link = add_link (outer, link, GRAFT_NONE, gate);
    }
  LINK (outer, level->outer_link)->main |= edge->main;
}

static void
thread_outlet (Arranging *a, guint index)
{
  const GraftScene *scene = a->scene;
  const GraftOutlet *outlet = &scene->outlets[index];
  const GraftBox *box = &scene->boxes[outlet->box];
  GraftNet net = { a->vertex_of_box[outlet->box], graft_outlet_get_lane (outlet),
                   box->rect.height + box->fan_height };

  start_net (&a->levels[container_of (box)->index], net, index, GRAFT_NONE);
  for (guint e = outlet->first_edge; e != GRAFT_NONE; e = scene->edges[e].next)
    {
      const GraftEdge *edge = &scene->edges[e];
      const GraftGroup *common = container_of (box), *target = container_of (&scene->boxes[edge->to]);

      for (; !graft_group_contains (common, target); common = common->parent)
        lead_out (a, common, edge);
      lead_in (a, common, target, edge);
      add_link (&a->levels[target->index],
                (GraftLink){ 0, a->vertex_of_box[edge->to], edge->x, edge->backward && target == common,
                             edge->main },
                e, GRAFT_NONE);
    }
}

static double
gate_offset (const Arranging *a, guint index)
{
  const Level *level = &a->levels[GATE (a, index)->group];

  return VERTEX (level, GATE (a, index)->vertex)->x - level->rect.x;
}

/* The frames inside are known by now, and with them the places of their gates. */
static void
take_inner_gates (Arranging *a, Level *level)
{
  for (guint i = 0; i < level->starts->len; i++)
    {
      GraftNet *net = NET (level, i);

      if (VERTEX (level, net->source)->kind == GRAFT_VERTEX_FRAME)
        {
          net->x = gate_offset (a, g_array_index (level->starts, NetStart, i).gate);
          net->y = VERTEX (level, net->source)->height;
        }
    }
  for (guint i = 0; i < level->ends->len; i++)
    if (VERTEX (level, LINK (level, i)->target)->kind == GRAFT_VERTEX_FRAME)
      LINK (level, i)->x = gate_offset (a, g_array_index (level->ends, LinkEnd, i).gate);
}

/* The title stands left of every edge that enters, or in a sideways scene above all. */
static void
draw_frame_around (Arranging *a, const GraftGroup *group)
{
  Level *level = &a->levels[group->index];
  GraftVertex *frame = VERTEX (&a->levels[group->parent->index], level->vertex);
  double left = level->layered->left - FRAME_PADDING, right = level->layered->right + FRAME_PADDING;
  gboolean sideways = a->scene->sideways;
  double title_width, below = FRAME_PADDING;

  graft_typesetter_add_name (a->scene->setter, GRAFT_INK_PLAIN, group->name);
  level->title = graft_typesetter_finish (a->scene->setter, GRAFT_FONT_TITLE);
  level->badge = graft_scene_set_badge (a->scene, group);
  title_width = ceil (graft_group_title_width (level->title, level->badge));
  for (guint i = 0; i < level->layered->vertices->len; i++)
    {
      const GraftVertex *vertex = VERTEX (level, i);

      if (vertex->kind == GRAFT_VERTEX_ENTRY)
        left = fmin (left, vertex->x - (sideways ? 0 : title_width));
      else if (vertex->kind == GRAFT_VERTEX_EXIT)
        below = 2;
      else
        frame->weight += vertex->weight;
    }
  if (sideways)
    {
      left -= GRAFT_FRAME_TITLE_HEIGHT - FRAME_PADDING / 2;
      level->rect = (GraftRect){ left, -FRAME_PADDING / 2, right - left,
                                 fmax (FRAME_PADDING / 2 + level->layered->height + below, title_width) };
    }
  else
    level->rect = (GraftRect){ left, -GRAFT_FRAME_TITLE_HEIGHT, fmax (right - left, title_width),
                               GRAFT_FRAME_TITLE_HEIGHT + level->layered->height + below };
  frame->width = level->rect.width;
  frame->height = level->rect.height;
}

static guint
add_wire (Arranging *a, GraftWire wire, guint gate_before)
{
  g_array_append_val (a->wires, wire);
  g_array_append_val (a->gate_before_wire, gate_before);
  return a->wires->len - 1;
}

static GraftCurve
move_curve (GraftCurve c, double x, double y)
{
  return (GraftCurve){ c.x0 + x,      c.y0 + y,      c.x1 + x,      c.y1 + y,
                       c.y_bend0 + y, c.y_bend1 + y, c.y_pull0 + y, c.y_pull1 + y };
}

/* Moves a box with its ports and labels into the picture, and draws the fans and loose ends under it.
 * @fans: by outlet, receives its wire or GRAFT_NONE */
static void
settle_box (Arranging *a, guint index, guint *fans)
{
  GraftScene *scene = a->scene;
  GraftBox *box = &scene->boxes[index];
  const Level *level = &a->levels[container_of (box)->index];
  double fan_height = box->fan_height, top, middle;

  box->rect.x = level->x + VERTEX (level, a->vertex_of_box[index])->x;
  box->rect.y = level->y + VERTEX (level, a->vertex_of_box[index])->y;
  top = box->rect.y + box->rect.height;
  middle = top + 0.7 * fan_height;
  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    {
      GraftOutlet *outlet = &scene->outlets[i];
      double end = top + fan_height + (outlet->first_edge == GRAFT_NONE ? GRAFT_LABEL_HEIGHT - 4 : 0);
      GraftCurve fan;

      outlet->x += box->rect.x;
      outlet->label_x += box->rect.x;
      outlet->label_y += box->rect.y;
      fan = (GraftCurve){ outlet->x,        top,    graft_outlet_get_lane (outlet), end, top,
                          top + fan_height, middle, 2 * top + fan_height - middle };
      fans[i] =
          end > top ? add_wire (a, (GraftWire){ fan, i, GRAFT_NONE, GRAFT_NONE }, GRAFT_NONE) : GRAFT_NONE;
    }
}

static void
settle_wires (Arranging *a, const Level *level, const guint *fans)
{
  guint first = a->wires->len;

  for (guint i = 0; i < level->layered->pieces->len; i++)
    {
      const GraftPiece *piece = &g_array_index (level->layered->pieces, GraftPiece, i);
      const NetStart *start = &g_array_index (level->starts, NetStart, piece->net);
      LinkEnd end = piece->link != GRAFT_NONE ? g_array_index (level->ends, LinkEnd, piece->link)
                                              : (LinkEnd){ GRAFT_NONE, GRAFT_NONE };
      GraftWire wire = { move_curve (piece->curve, level->x, level->y), start->outlet, fans[start->outlet],
                         end.edge };

      if (piece->previous != GRAFT_NONE)
        wire.previous = first + piece->previous;
      else if (VERTEX (level, NET (level, piece->net)->source)->kind == GRAFT_VERTEX_ENTRY)
        wire.curve.y0 = level->y + level->rect.y;
      if (end.gate != GRAFT_NONE)
        {
          GATE (a, end.gate)->arriving_wire = first + i;
          if (VERTEX (level, LINK (level, piece->link)->target)->kind == GRAFT_VERTEX_EXIT)
            wire.curve.y1 = level->y + level->rect.y + level->rect.height;
        }
      if (end.edge != GRAFT_NONE)
        {
          a->scene->edges[end.edge].last_wire = first + i;
          a->scene->edges[end.edge].x = wire.curve.x1;
        }
      add_wire (a, wire, piece->previous == GRAFT_NONE ? start->gate : GRAFT_NONE);
    }
}

static void
settle_frames (Arranging *a)
{
  GraftScene *scene = a->scene;
  const GraftLayered *root = a->levels[0].layered;

  a->levels[0].x = PICTURE_MARGIN - root->left;
  a->levels[0].y = PICTURE_MARGIN;
  scene->width = root->right - root->left + 2 * PICTURE_MARGIN;
  scene->height = root->height + 2 * PICTURE_MARGIN;
  scene->frames = g_new (GraftFrame, a->n_levels);
  for (guint i = 1; i < a->n_levels; i++)
    {
      const GraftGroup *group = graft_groups_get (scene->groups, i);
      const Level *outer = &a->levels[group->parent->index];
      Level *level = &a->levels[i];
      GraftRect rect = level->rect;

      if (level->layered == NULL)
        continue;
      rect.x = outer->x + VERTEX (outer, level->vertex)->x;
      rect.y = outer->y + VERTEX (outer, level->vertex)->y;
      level->x = rect.x - level->rect.x;
      level->y = rect.y - level->rect.y;
      scene->frame_of_group[i] = scene->n_frames;
      scene->frames[scene->n_frames++] = (GraftFrame){ rect, group, level->title, level->badge };
    }
}

static void
settle (Arranging *a)
{
  g_autofree guint *fans = g_new (guint, a->scene->n_outlets);

  settle_frames (a);
  for (guint i = 0; i < a->scene->n_boxes; i++)
    settle_box (a, i, fans);
  for (guint i = 0; i < a->n_levels; i++)
    if (a->levels[i].layered != NULL)
      settle_wires (a, &a->levels[i], fans);
  for (guint i = 0; i < a->wires->len; i++)
    {
      guint gate = g_array_index (a->gate_before_wire, guint, i);

      if (gate != GRAFT_NONE)
        g_array_index (a->wires, GraftWire, i).previous = GATE (a, gate)->arriving_wire;
    }
}

static gboolean
solve_levels (Arranging *a, const GraftJob *job, GError **error)
{
  g_autoptr (GHashTable) solved = graft_layered_new_memory ();

  for (guint i = a->n_levels; i-- > 0;)
    {
      if (a->levels[i].layered == NULL)
        continue;
      if (!graft_job_check (job, error))
        return FALSE;
      take_inner_gates (a, &a->levels[i]);
      graft_layered_solve_or_recall (a->levels[i].layered, solved);
      if (i > 0)
        draw_frame_around (a, graft_groups_get (a->scene->groups, i));
      if (i % 64 == 0)
        graft_job_report (job, 1 - (double) i / a->n_levels, _ ("Laying out the graph"));
    }
  return TRUE;
}

gboolean
graft_scene_arrange (GraftScene *scene, const GraftJob *job, GError **error)
{
  guint n_levels = graft_groups_count (scene->groups);
  g_autofree Level *levels = g_new0 (Level, n_levels);
  g_autofree guint *vertex_of_box = g_new (guint, scene->n_boxes);
  g_autoptr (GArray) gates = g_array_new (FALSE, FALSE, sizeof (Gate));
  g_autoptr (GArray) gate_before_wire = g_array_new (FALSE, FALSE, sizeof (guint));
  Arranging a = { scene,           levels, n_levels,
                  vertex_of_box,   gates,  g_array_new (FALSE, FALSE, sizeof (GraftWire)),
                  gate_before_wire };
  gboolean solved;

  open_level (&a, graft_groups_get (scene->groups, 0));
  for (guint i = 0; i < scene->n_boxes; i++)
    add_box_vertex (&a, i);
  for (guint i = 0; i < scene->n_outlets; i++)
    thread_outlet (&a, i);
  solved = solve_levels (&a, job, error);
  if (solved)
    settle (&a);
  scene->n_wires = a.wires->len;
  scene->wires = (GraftWire *) g_array_free (a.wires, FALSE);

  for (guint i = 0; i < n_levels; i++)
    if (levels[i].layered != NULL)
      {
        graft_layered_free (levels[i].layered);
        g_array_unref (levels[i].starts);
        g_array_unref (levels[i].ends);
      }
  return solved;
}
