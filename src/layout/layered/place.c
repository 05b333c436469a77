/* Gives each item its x. As in Brandes and Köpf's method, bonds that do not cross join items into
 * vertical blocks; the blocks are then packed outwards from the main path and eased towards those
 * they are bound to. */
#include "layout/layered/solver.h"

#include <math.h>
#include <stdlib.h>

#define BOX_SPACING 20.0
#define LINE_SPACING 12.0
/* Boxes line up by their centres rather than by ports that are this near to them. */
#define NEAR_CENTRE 20.0
#define N_EASINGS 6

typedef struct
{
  guint weight, offside, upper, lower, bond;
} Candidate;

typedef struct
{
  double shift;
  guint weight;
} Pull;

typedef struct
{
  GraftSolver *solver;
  Pull *pulls;
  guint *block; /* by item: the topmost item of its block */
  double *offset;

  /* By block */
  double *x;
  gboolean *main;
  GraftBuckets to_left, to_right, pulled_down, pulled_up;
  guint *sorted, n_blocks;
} Placing;

static int
compare_candidates (const void *a, const void *b)
{
  const Candidate *x = a, *y = b;

  if (x->weight != y->weight)
    return x->weight > y->weight ? -1 : 1;
  if (x->offside != y->offside)
    return x->offside < y->offside ? -1 : 1;
  return x->bond < y->bond ? -1 : 1;
}

static gboolean
is_box (const GraftSolver *solver, guint item)
{
  return item < solver->n_vertices && solver->vertices[item].kind == GRAFT_VERTEX_BOX;
}

/* The point of @item that stands on its block's line. Centres keep a long path from drifting sideways. */
static double
axis_of (const GraftSolver *solver, const GraftBond *bond, guint item, double port)
{
  double centre = solver->items[item].width / 2;
  gboolean between_boxes = is_box (solver, bond->upper) && is_box (solver, bond->lower);

  if (is_box (solver, item) && (bond->main || (between_boxes && fabs (port - centre) <= NEAR_CENTRE)))
    return centre;
  return port;
}

/* Adds @candidate to @accepted, which is sorted from left to right, unless it crosses one of them. */
static gboolean
accept_candidate (GArray *accepted, const Candidate *candidate)
{
  const Candidate *all = (const Candidate *) accepted->data;
  guint low = 0, high = accepted->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (all[middle].upper < candidate->upper)
        low = middle + 1;
      else
        high = middle;
    }
  if (low > 0 && all[low - 1].lower >= candidate->lower)
    return FALSE;
  if (low < accepted->len && (all[low].upper == candidate->upper || all[low].lower <= candidate->lower))
    return FALSE;
  g_array_insert_val (accepted, low, *candidate);
  return TRUE;
}

/* A side branch may bend where it meets a trunk, or it would hold its distance all along that. Data that
 * goes nowhere else drops straight, though. */
static gboolean
may_bend (const GraftSolver *solver, const GraftBond *bond)
{
  if (bond->main || MAX (bond->upper, bond->lower) < solver->n_vertices)
    return FALSE;
  return is_box (solver, bond->lower)
         || (is_box (solver, bond->upper)
             && (solver->items[bond->upper].n_below > 1 || solver->vertices[bond->upper].weight == 0));
}

static guint
list_candidates (const GraftSolver *solver, guint gap, Candidate *candidates)
{
  guint count = 0;

  GRAFT_FOR_EACH_IN_BUCKET (i, solver->bonds_by_rank, gap)
  {
    const GraftBond *bond = &solver->bonds[i];
    const GraftBondPlace *place = &solver->places[i];
    guint offside = fabs (bond->lower_x - solver->items[bond->lower].width / 2);

    if (may_bend (solver, bond))
      continue;
    if (place->trunks_crossed == 0 && solver->items[bond->upper].bottom == gap)
      candidates[count++] = (Candidate){ bond->weight, offside, place->upper, place->lower, i };
  }
  if (count > 1)
    qsort (candidates, count, sizeof (Candidate), compare_candidates);
  return count;
}

static void
join_blocks (Placing *placing)
{
  GraftSolver *solver = placing->solver;
  Candidate *candidates = graft_arena_new0 (solver->arena, Candidate, solver->n_bonds);
  g_autoptr (GArray) accepted = g_array_new (FALSE, FALSE, sizeof (Candidate));

  for (guint i = 0; i < solver->n_items; i++)
    placing->block[i] = i;
  for (guint gap = 0; gap + 1 < solver->n_ranks; gap++)
    {
      guint count = list_candidates (solver, gap, candidates);

      g_array_set_size (accepted, 0);
      for (guint i = 0; i < count; i++)
        {
          const GraftBond *bond = &solver->bonds[candidates[i].bond];

          if (!accept_candidate (accepted, &candidates[i]))
            continue;
          placing->block[bond->lower] = placing->block[bond->upper];
          placing->offset[bond->lower] = placing->offset[bond->upper]
                                         + axis_of (solver, bond, bond->upper, bond->upper_x)
                                         - axis_of (solver, bond, bond->lower, bond->lower_x);
        }
    }
  for (guint i = 0; i < solver->n_items; i++)
    placing->main[placing->block[i]] |= solver->items[i].main;
}

static const GraftNeighbours *
get_pair (const Placing *placing, guint index)
{
  return &g_array_index (placing->solver->neighbours, GraftNeighbours, index);
}

static void
index_blocks (Placing *placing)
{
  GraftSolver *solver = placing->solver;
  guint n_pairs = solver->neighbours->len;
  guint *keys = graft_arena_new0 (solver->arena, guint, MAX (n_pairs, solver->n_bonds));

  for (int side = 0; side < 2; side++)
    {
      for (guint i = 0; i < n_pairs; i++)
        keys[i] = placing->block[side ? get_pair (placing, i)->left : get_pair (placing, i)->right];
      *(side ? &placing->to_right : &placing->to_left) =
          graft_buckets_new (solver->arena, keys, n_pairs, solver->n_items);

      for (guint i = 0; i < solver->n_bonds; i++)
        {
          guint upper = placing->block[solver->bonds[i].upper],
                lower = placing->block[solver->bonds[i].lower];

          keys[i] = upper == lower ? GRAFT_NONE : side ? upper : lower;
        }
      *(side ? &placing->pulled_down : &placing->pulled_up) =
          graft_buckets_new (solver->arena, keys, solver->n_bonds, solver->n_items);
    }
}

static void
sort_blocks (Placing *placing)
{
  guint n_items = placing->solver->n_items;
  guint *waiting = graft_arena_new0 (placing->solver->arena, guint, n_items);

  for (guint block = 0; block < n_items; block++)
    {
      waiting[block] = placing->to_left.start[block + 1] - placing->to_left.start[block];
      if (placing->block[block] == block && waiting[block] == 0)
        placing->sorted[placing->n_blocks++] = block;
    }
  for (guint next = 0; next < placing->n_blocks; next++)
    GRAFT_FOR_EACH_IN_BUCKET (pair, placing->to_right, placing->sorted[next])
    {
      guint block = placing->block[get_pair (placing, pair)->right];

      if (--waiting[block] == 0)
        placing->sorted[placing->n_blocks++] = block;
    }
}

/* The least distance between the blocks of two neighbours. */
static double
separation (const Placing *placing, const GraftNeighbours *pair)
{
  const GraftItem *left = &placing->solver->items[pair->left], *right = &placing->solver->items[pair->right];

  return placing->offset[pair->left] + left->reach - placing->offset[pair->right]
         + (left->is_line && right->is_line ? LINE_SPACING : BOX_SPACING);
}

static double
leftmost (const Placing *placing, guint block)
{
  double x = -INFINITY;

  GRAFT_FOR_EACH_IN_BUCKET (i, placing->to_left, block)
  {
    const GraftNeighbours *pair = get_pair (placing, i);
    double limit = placing->x[placing->block[pair->left]] + separation (placing, pair);

    x = MAX (x, limit);
  }
  return x;
}

static double
rightmost (const Placing *placing, guint block)
{
  double x = INFINITY;

  GRAFT_FOR_EACH_IN_BUCKET (i, placing->to_right, block)
  {
    const GraftNeighbours *pair = get_pair (placing, i);
    double limit = placing->x[placing->block[pair->right]] - separation (placing, pair);

    x = MIN (x, limit);
  }
  return x;
}

/* First the main path and all that is to its right, then the rest against those. */
static void
pack_blocks (Placing *placing)
{
  for (guint i = 0; i < placing->n_blocks; i++)
    {
      guint block = placing->sorted[i];
      double x = leftmost (placing, block);

      placing->x[block] = placing->main[block] ? fmax (x, 0) : x;
    }
  for (guint i = placing->n_blocks; i-- > 0;)
    {
      guint block = placing->sorted[i];

      if (isinf (placing->x[block]))
        {
          double x = rightmost (placing, block);

          placing->x[block] = isinf (x) ? 0 : x;
        }
    }
}

static double
x_of (const Placing *placing, guint item)
{
  return placing->x[placing->block[item]] + placing->offset[item];
}

static double
slant_of (const Placing *placing, const GraftBond *bond)
{
  return x_of (placing, bond->lower) + axis_of (placing->solver, bond, bond->lower, bond->lower_x)
         - x_of (placing, bond->upper) - axis_of (placing->solver, bond, bond->upper, bond->upper_x);
}

/* Other things being equal, a trunk drops straight from its source and bends at its reader. */
static guint
strength_of (const GraftBond *bond)
{
  return 2 * bond->weight + (bond->link == GRAFT_NONE);
}

static int
compare_pulls (const void *a, const void *b)
{
  double x = ((const Pull *) a)->shift, y = ((const Pull *) b)->shift;

  return (x > y) - (x < y);
}

/* Moves to the weighted median of its pulls, which makes one edge straight where the mean would bend all.
 * A tie goes to the side of the main path. */
static void
ease_block (Placing *placing, guint block)
{
  const GraftBond *bonds = placing->solver->bonds;
  Pull *pulls = placing->pulls;
  guint count = 0, total = 0, passed = 0, median = 0;

  GRAFT_FOR_EACH_IN_BUCKET (i, placing->pulled_down, block)
  pulls[count++] = (Pull){ slant_of (placing, &bonds[i]), strength_of (&bonds[i]) };
  GRAFT_FOR_EACH_IN_BUCKET (i, placing->pulled_up, block)
  pulls[count++] = (Pull){ -slant_of (placing, &bonds[i]), strength_of (&bonds[i]) };
  if (count == 0 || placing->main[block])
    return;
  qsort (pulls, count, sizeof (Pull), compare_pulls);
  for (guint i = 0; i < count; i++)
    total += pulls[i].weight;
  while ((passed += 2 * pulls[median].weight) < total + (placing->x[block] < 0))
    median++;
  placing->x[block] = fmin (fmax (placing->x[block] + pulls[median].shift, leftmost (placing, block)),
                            rightmost (placing, block));
}

void
graft_solver_place (GraftSolver *solver)
{
  Placing placing = {
    .solver = solver,
    .pulls = graft_arena_new0 (solver->arena, Pull, solver->n_bonds),
    .block = graft_arena_new0 (solver->arena, guint, solver->n_items),
    .offset = graft_arena_new0 (solver->arena, double, solver->n_items),
    .x = graft_arena_new0 (solver->arena, double, solver->n_items),
    .main = graft_arena_new0 (solver->arena, gboolean, solver->n_items),
    .sorted = graft_arena_new0 (solver->arena, guint, solver->n_items),
  };

  join_blocks (&placing);
  index_blocks (&placing);
  sort_blocks (&placing);
  pack_blocks (&placing);
  for (int pass = 0; pass < N_EASINGS; pass++)
    for (guint i = 0; i < placing.n_blocks; i++)
      ease_block (&placing, placing.sorted[pass % 2 ? placing.n_blocks - 1 - i : i]);

  solver->graph->left = INFINITY;
  solver->graph->right = -INFINITY;
  for (guint i = 0; i < solver->n_items; i++)
    {
      GraftItem *item = &solver->items[i];

      item->x = x_of (&placing, i);
      solver->graph->left = MIN (solver->graph->left, item->x);
      solver->graph->right = MAX (solver->graph->right, item->x + item->reach);
    }
}
