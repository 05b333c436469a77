/* Orders each rank from left to right, by sweeps that put an item near those it is bound to.
 *
 * Trunks keep their order for as long as they run, so they never cross each other. */
#include "layout/layered/solver.h"

#include <stdlib.h>

#define N_SWEEPS 4
/* Crossings are counted among bonds this close in a rank's list, which keeps wide ranks linear. */
#define CROSSING_WINDOW 48
#define FAR 1e12

enum
{
  TOP,
  BOTTOM
};

typedef struct
{
  guint position; /* in the rank last built */
  guint lane;     /* how many items to its left run on through the current gap */
  double wish, pull;
  gboolean follows_main;

  /* From the latest sweep, at each of its ends. */
  guint last_position[2];
  guint last_left[2];
} Standing;

typedef struct
{
  double wish;
  guint last_position, item;
} Arrival;

typedef struct
{
  GraftSolver *solver;
  gboolean down, first;
  GraftBuckets by_end[2];
  Standing *standings;
  guint *row, *next_row, row_length;
  guint main_position;
  Arrival *arrivals;
  guint *right_neighbour;

  GraftBondPlace *places;
  GArray *neighbours;
  guint64 crossings;
} Sweep;

static gboolean
passes_into (const Sweep *sweep, guint item, guint rank)
{
  const GraftItem *it = &sweep->solver->items[item];

  return sweep->down ? it->top < rank && rank <= it->bottom : it->top <= rank && rank < it->bottom;
}

static int
compare_arrivals (const void *a, const void *b)
{
  const Arrival *x = a, *y = b;

  if (x->wish != y->wish)
    return x->wish < y->wish ? -1 : 1;
  if (x->last_position != y->last_position)
    return x->last_position < y->last_position ? -1 : 1;
  return x->item < y->item ? -1 : 1;
}

/* The spot in the previous rank that a bond comes from. A branch leaves a trunk towards the main path. */
static double
origin_of (const Sweep *sweep, guint item, double offset, guint rank)
{
  double width = sweep->solver->items[item].reach;
  guint position = sweep->standings[item].position;

  if (passes_into (sweep, item, rank))
    return position + (sweep->main_position < position ? -0.25 : 0.25);
  return position + (width > 0 ? 0.8 * (offset / width - 0.5) : 0);
}

static void
gather_wishes (Sweep *sweep, guint gap, guint rank)
{
  GRAFT_FOR_EACH_IN_BUCKET (i, sweep->solver->bonds_by_rank, gap)
  {
    const GraftBond *bond = &sweep->solver->bonds[i];
    guint item = sweep->down ? bond->lower : bond->upper;
    Standing *standing = &sweep->standings[item];

    if (passes_into (sweep, item, rank) || standing->follows_main)
      continue;
    if (bond->main)
      {
        standing->wish = standing->pull = 0;
        standing->follows_main = TRUE;
      }
    standing->wish += bond->weight
                      * (sweep->down ? origin_of (sweep, bond->upper, bond->upper_x, rank)
                                     : origin_of (sweep, bond->lower, bond->lower_x, rank));
    standing->pull += bond->weight;
  }
}

/* An item that nothing pulls stays beside the neighbour it had in the sweep before. */
static double
wish_of_loose_item (const Sweep *sweep, guint item, guint rank)
{
  guint left = sweep->standings[item].last_left[sweep->down ? TOP : BOTTOM];

  if (sweep->first || sweep->solver->items[item].returns)
    return FAR;
  if (left == GRAFT_NONE)
    return -FAR;
  return passes_into (sweep, left, rank) ? sweep->standings[left].position : sweep->standings[left].wish;
}

static guint
sort_arrivals (Sweep *sweep, guint gap, guint rank)
{
  int end = sweep->down ? TOP : BOTTOM;
  guint count = 0;

  GRAFT_FOR_EACH_IN_BUCKET (item, sweep->by_end[end], rank)
  {
    Standing *standing = &sweep->standings[item];

    standing->wish = standing->pull = 0;
    standing->follows_main = FALSE;
    sweep->arrivals[count++] = (Arrival){ 0, standing->last_position[end], item };
  }
  if (gap != GRAFT_NONE)
    gather_wishes (sweep, gap, rank);
  if (count > 1)
    qsort (sweep->arrivals, count, sizeof (Arrival), compare_arrivals);
  for (guint i = 0; i < count; i++)
    {
      guint item = sweep->arrivals[i].item;
      Standing *standing = &sweep->standings[item];

      standing->wish =
          standing->pull > 0 ? standing->wish / standing->pull : wish_of_loose_item (sweep, item, rank);
      if (sweep->solver->items[item].keeps_left)
        standing->wish = sweep->main_position - 0.45;
      sweep->arrivals[i].wish = standing->wish;
    }
  if (count > 1)
    qsort (sweep->arrivals, count, sizeof (Arrival), compare_arrivals);
  return count;
}

static void
merge_arrivals (Sweep *sweep, guint rank, guint n_arrivals)
{
  guint *merged = sweep->next_row;
  guint length = 0, next = 0, lane = 0;

  for (guint i = 0; i <= sweep->row_length; i++)
    {
      for (; next < n_arrivals && (i == sweep->row_length || sweep->arrivals[next].wish < i); next++)
        {
          merged[length++] = sweep->arrivals[next].item;
          sweep->standings[sweep->arrivals[next].item].lane = lane;
        }
      if (i == sweep->row_length)
        break;
      sweep->standings[sweep->row[i]].lane = lane;
      if (passes_into (sweep, sweep->row[i], rank))
        {
          merged[length++] = sweep->row[i];
          lane++;
        }
    }
  sweep->next_row = sweep->row;
  sweep->row = merged;
  sweep->row_length = length;
}

static void
record_row (Sweep *sweep, guint rank)
{
  for (guint i = 0; i < sweep->row_length; i++)
    {
      guint item = sweep->row[i], left = i > 0 ? sweep->row[i - 1] : GRAFT_NONE;
      const GraftItem *it = &sweep->solver->items[item];
      Standing *standing = &sweep->standings[item];

      standing->position = i;
      if (it->main)
        sweep->main_position = i;
      for (int end = TOP; end <= BOTTOM; end++)
        if ((end == TOP ? it->top : it->bottom) == rank)
          {
            standing->last_position[end] = i;
            standing->last_left[end] = left;
          }
      if (i > 0 && sweep->right_neighbour[left] != item)
        {
          GraftNeighbours pair = { left, item };

          sweep->right_neighbour[left] = item;
          g_array_append_val (sweep->neighbours, pair);
        }
    }
}

static void
record_bond_ends (Sweep *sweep, guint gap, gboolean upper)
{
  GRAFT_FOR_EACH_IN_BUCKET (i, sweep->solver->bonds_by_rank, gap)
  {
    if (upper)
      sweep->places[i].upper = sweep->standings[sweep->solver->bonds[i].upper].position;
    else
      sweep->places[i].lower = sweep->standings[sweep->solver->bonds[i].lower].position;
  }
}

static int
compare_ends (guint position_a, double x_a, guint position_b, double x_b)
{
  if (position_a != position_b)
    return position_a < position_b ? -1 : 1;
  return (x_a > x_b) - (x_a < x_b);
}

static void
count_crossings (Sweep *sweep, guint gap)
{
  const GraftSolver *solver = sweep->solver;
  const guint *members = solver->bonds_by_rank.members;
  guint end = solver->bonds_by_rank.start[gap + 1];

  for (guint i = solver->bonds_by_rank.start[gap]; i < end; i++)
    {
      const GraftBond *a = &solver->bonds[members[i]];
      GraftBondPlace *at = &sweep->places[members[i]];
      guint from = sweep->standings[a->upper].lane, to = sweep->standings[a->lower].lane;
      gboolean passes_own_trunk = solver->items[a->upper].bottom > gap && to > from;

      at->trunks_crossed = MAX (from, to) - MIN (from, to) - passes_own_trunk;
      sweep->crossings += at->trunks_crossed;
      for (guint j = i + 1; j < MIN (end, i + CROSSING_WINDOW); j++)
        {
          const GraftBond *b = &solver->bonds[members[j]];
          const GraftBondPlace *other = &sweep->places[members[j]];

          sweep->crossings += compare_ends (at->upper, a->upper_x, other->upper, b->upper_x)
                                  * compare_ends (at->lower, a->lower_x, other->lower, b->lower_x)
                              < 0;
        }
    }
}

static void
run_sweep (Sweep *sweep)
{
  guint n_ranks = sweep->solver->n_ranks;

  sweep->row_length = 0;
  sweep->crossings = 0;
  g_array_set_size (sweep->neighbours, 0);
  memset (sweep->right_neighbour, 0xff, sweep->solver->n_items * sizeof (guint));
  for (guint step = 0; step < n_ranks; step++)
    {
      guint rank = sweep->down ? step : n_ranks - 1 - step;
      guint gap = step == 0 ? GRAFT_NONE : rank - sweep->down;

      if (step > 0)
        record_bond_ends (sweep, gap, sweep->down);
      merge_arrivals (sweep, rank, sort_arrivals (sweep, gap, rank));
      record_row (sweep, rank);
      if (step > 0)
        {
          record_bond_ends (sweep, gap, !sweep->down);
          count_crossings (sweep, gap);
        }
    }
}

static void
keep_result (Sweep *sweep)
{
  GraftBondPlace *places = sweep->solver->places;
  GArray *neighbours = sweep->solver->neighbours;

  sweep->solver->places = sweep->places;
  sweep->solver->neighbours = sweep->neighbours;
  sweep->places = places;
  sweep->neighbours = neighbours;
}

void
graft_solver_order (GraftSolver *solver)
{
  GraftArena *arena = solver->arena;
  guint *ends = graft_arena_new0 (arena, guint, solver->n_items);
  guint64 fewest = G_MAXUINT64;
  Sweep sweep = {
    .solver = solver,
    .standings = graft_arena_new0 (arena, Standing, solver->n_items),
    .row = graft_arena_new0 (arena, guint, solver->n_items),
    .next_row = graft_arena_new0 (arena, guint, solver->n_items),
    .arrivals = graft_arena_new0 (arena, Arrival, solver->n_items),
    .right_neighbour = graft_arena_new0 (arena, guint, solver->n_items),
    .places = graft_arena_new0 (arena, GraftBondPlace, solver->n_bonds),
    .neighbours = g_array_new (FALSE, FALSE, sizeof (GraftNeighbours)),
  };

  solver->places = graft_arena_new0 (arena, GraftBondPlace, solver->n_bonds);
  solver->neighbours = g_array_new (FALSE, FALSE, sizeof (GraftNeighbours));
  for (int end = TOP; end <= BOTTOM; end++)
    {
      for (guint i = 0; i < solver->n_items; i++)
        ends[i] = end == TOP ? solver->items[i].top : solver->items[i].bottom;
      sweep.by_end[end] = graft_buckets_new (arena, ends, solver->n_items, solver->n_ranks);
    }

  /* Upwards first: the order of a node's inputs is the one order that the graph itself gives. */
  for (int i = 0; i < N_SWEEPS && fewest > 0; i++)
    {
      sweep.first = i == 0;
      sweep.down = i % 2 == 1;
      run_sweep (&sweep);
      if (sweep.crossings < fewest)
        {
          fewest = sweep.crossings;
          keep_result (&sweep);
        }
    }
  g_array_unref (sweep.neighbours);
}
