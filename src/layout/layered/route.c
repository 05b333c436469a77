/* Gives the ranks their heights and draws the edges. An edge moves sideways only in the gap between
 * two ranks, so it cannot run through a box or a label. */
#include "layout/layered/solver.h"

#include <math.h>
#include <stdlib.h>

#define MIN_GAP 14.0
#define MIN_BORDER_GAP 6.0
#define MAX_GAP 72.0
#define ARROW_ROOM 5.0
#define TURN_ROOM 18.0
#define INLET_SPACING 18.0
#define MIN_INLET_SPACING 8.0
#define INLET_INSET 8.0

typedef struct
{
  GraftSolver *solver;
  double *top, *bottom; /* by rank */
  guint *trunk_end;     /* by item: the piece that the trunk has been drawn up to */
} Routing;

typedef struct
{
  guint target;
  double from;
  guint bond;
} Inlet;

static int
compare_inlets (const void *a, const void *b)
{
  const Inlet *x = a, *y = b;

  if (x->target != y->target)
    return x->target < y->target ? -1 : 1;
  return (x->from > y->from) - (x->from < y->from);
}

static void
spread_inlets (GraftSolver *solver, const Inlet *inlets, guint count)
{
  double half = solver->vertices[inlets->target].width / 2, centre = (count - 1) / 2.0, spacing;

  for (guint i = 0; i < count; i++)
    if (solver->bonds[inlets[i].bond].main
        && MAX (i, count - 1 - i) * MIN_INLET_SPACING <= half - INLET_INSET)
      centre = i;
  spacing = fmin (INLET_SPACING, (half - INLET_INSET) / fmax (1, fmax (centre, count - 1 - centre)));
  for (guint i = 0; i < count; i++)
    {
      GraftBond *bond = &solver->bonds[inlets[i].bond];

      bond->lower_x = half + round (spacing * (i - centre));
    }
}

/* Edges reach a vertex with unordered inputs in the order they come, with the main path at its centre. */
static void
untangle_inputs (GraftSolver *solver)
{
  Inlet *inlets = graft_arena_new0 (solver->arena, Inlet, solver->n_bonds);
  guint count = 0;

  for (guint i = 0; i < solver->n_bonds; i++)
    {
      const GraftBond *bond = &solver->bonds[i];

      if (bond->link != GRAFT_NONE && solver->vertices[bond->lower].unordered_inputs)
        inlets[count++] = (Inlet){ bond->lower, solver->items[bond->upper].x + bond->upper_x, i };
    }
  if (count > 1)
    qsort (inlets, count, sizeof (Inlet), compare_inlets);
  for (guint first = 0, end = 0; first < count; first = end)
    {
      while (end < count && inlets[end].target == inlets[first].target)
        end++;
      spread_inlets (solver, inlets + first, end - first);
    }
}

/* A gap grows with the furthest step across it, which keeps curves from lying flat. */
static double
gap_below (const GraftSolver *solver, guint rank)
{
  double furthest = 0, least = MIN_BORDER_GAP;

  GRAFT_FOR_EACH_IN_BUCKET (i, solver->bonds_by_rank, rank)
  {
    const GraftBond *bond = &solver->bonds[i];
    const GraftItem *upper = &solver->items[bond->upper], *lower = &solver->items[bond->lower];

    furthest = fmax (furthest, fabs (lower->x + bond->lower_x - upper->x - bond->upper_x));
    if (!lower->is_line && !(upper->is_line && bond->upper < solver->n_vertices))
      least = MIN_GAP;
  }
  return round (fmin (MAX_GAP, fmax (least, MIN_BORDER_GAP + 2.4 * sqrt (furthest))));
}

static void
stack_ranks (Routing *routing)
{
  GraftSolver *solver = routing->solver;
  double *height = graft_arena_new0 (solver->arena, double, solver->n_ranks);
  double *turn_above = graft_arena_new0 (solver->arena, double, solver->n_ranks + 1);
  double y;

  for (guint v = 0; v < solver->n_vertices; v++)
    height[solver->rank[v]] =
        fmax (height[solver->rank[v]], solver->vertices[v].height + solver->vertices[v].room_below);
  for (guint i = solver->n_vertices; i < solver->n_items; i++)
    if (solver->items[i].returns)
      turn_above[solver->items[i].top] = turn_above[solver->items[i].bottom + 1] = TURN_ROOM + ARROW_ROOM;

  y = turn_above[0];
  for (guint rank = 0; rank < solver->n_ranks; rank++)
    {
      routing->top[rank] = y;
      routing->bottom[rank] = y += height[rank];
      y += fmax (turn_above[rank + 1], rank + 1 < solver->n_ranks ? gap_below (solver, rank) : 0);
    }
  solver->graph->height = y;

  for (guint v = 0; v < solver->n_vertices; v++)
    {
      GraftVertex *vertex = &solver->vertices[v];
      guint rank = solver->rank[v];

      vertex->x = solver->items[v].x;
      vertex->y =
          solver->sunk[v] ? routing->bottom[rank] - vertex->height - vertex->room_below : routing->top[rank];
    }
}

static guint
add_piece (Routing *routing, GraftCurve curve, guint net, guint previous, guint link)
{
  GArray *pieces = routing->solver->graph->pieces;
  GraftPiece piece = { curve, net, previous, link };

  g_array_append_val (pieces, piece);
  return pieces->len - 1;
}

static GraftCurve
vertical_line (double x, double from, double to)
{
  return (GraftCurve){ x, from, x, to, from, to, from, to };
}

/* Draws @trunk down to @y, where a branch leaves it. Returns: its last piece */
static guint
extend_trunk (Routing *routing, guint trunk, guint net, double y)
{
  guint last = routing->trunk_end[trunk];
  GraftCurve end = g_array_index (routing->solver->graph->pieces, GraftPiece, last).curve;

  if (end.y1 < y)
    routing->trunk_end[trunk] = add_piece (routing, vertical_line (end.x1, end.y1, y), net, last, GRAFT_NONE);
  return routing->trunk_end[trunk];
}

static void
route_bond (Routing *routing, const GraftBond *bond)
{
  GraftSolver *solver = routing->solver;
  const GraftItem *lower = &solver->items[bond->lower];
  guint previous = GRAFT_NONE, piece;
  GraftCurve curve = {
    .x0 = solver->items[bond->upper].x + bond->upper_x,
    .x1 = lower->x + bond->lower_x,
    .y0 = routing->bottom[bond->rank],
    .y1 = bond->link != GRAFT_NONE ? solver->vertices[bond->lower].y : routing->top[bond->rank + 1],
    .y_bend0 = routing->bottom[bond->rank],
    .y_bend1 = routing->top[bond->rank + 1] - (lower->is_line ? 0 : ARROW_ROOM),
  };

  curve.y_pull0 = curve.y_bend0 + 0.7 * (curve.y_bend1 - curve.y_bend0);
  curve.y_pull1 = curve.y_bend1 - 0.7 * (curve.y_bend1 - curve.y_bend0);
  if (bond->upper < solver->n_vertices)
    curve.y0 = solver->vertices[bond->upper].y + solver->nets[bond->net].y;
  else
    previous = extend_trunk (routing, bond->upper, bond->net, curve.y0);
  piece = add_piece (routing, curve, bond->net, previous, bond->link);
  if (bond->link == GRAFT_NONE)
    routing->trunk_end[bond->lower] = piece;
}

/* Turns under the source, climbs its trunk, and turns again above the target. */
static void
route_return (Routing *routing, guint index)
{
  GraftSolver *solver = routing->solver;
  const GraftLink *link = &solver->links[index];
  const GraftNet *net = &solver->nets[link->net];
  const GraftVertex *source = &solver->vertices[net->source], *target = &solver->vertices[link->target];
  const GraftItem *trunk = &solver->items[solver->return_trunk[index]];
  double low = routing->bottom[trunk->bottom], high = routing->top[trunk->top] - ARROW_ROOM;
  GraftCurve under = { source->x + net->x, source->y + net->y, trunk->x, high, low, low,
                       low + TURN_ROOM,    low + TURN_ROOM };
  GraftCurve over = { trunk->x, high, target->x + link->x, target->y,
                      high,     high, high - TURN_ROOM,    high - TURN_ROOM };

  add_piece (routing, over, link->net, add_piece (routing, under, link->net, GRAFT_NONE, GRAFT_NONE), index);
}

void
graft_solver_route (GraftSolver *solver)
{
  Routing routing = {
    .solver = solver,
    .top = graft_arena_new0 (solver->arena, double, solver->n_ranks),
    .bottom = graft_arena_new0 (solver->arena, double, solver->n_ranks),
    .trunk_end = graft_arena_new0 (solver->arena, guint, solver->n_items),
  };

  untangle_inputs (solver);
  stack_ranks (&routing);
  for (guint i = 0; i < solver->n_bonds; i++)
    route_bond (&routing, &solver->bonds[solver->bonds_by_rank.members[i]]);
  for (guint i = 0; i < solver->n_links; i++)
    if (solver->return_trunk[i] != 0)
      route_return (&routing, i);
}
