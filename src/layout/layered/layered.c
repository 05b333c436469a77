#include "layout/layered/solver.h"

#define MAX_DETOUR 240.0

enum
{
  WEIGHT_HELPER = 1,
  WEIGHT_TRUNK = 3,
  WEIGHT_DATA = 4,
  WEIGHT_MAIN = 16,
};

GraftLayered *
graft_layered_new (void)
{
  GraftLayered *layered = g_new0 (GraftLayered, 1);

  layered->vertices = g_array_new (FALSE, FALSE, sizeof (GraftVertex));
  layered->nets = g_array_new (FALSE, FALSE, sizeof (GraftNet));
  layered->links = g_array_new (FALSE, FALSE, sizeof (GraftLink));
  layered->pieces = g_array_new (FALSE, FALSE, sizeof (GraftPiece));
  return layered;
}

void
graft_layered_free (GraftLayered *layered)
{
  if (layered == NULL)
    return;
  g_array_unref (layered->vertices);
  g_array_unref (layered->nets);
  g_array_unref (layered->links);
  g_array_unref (layered->pieces);
  g_free (layered);
}

static guint
add_trunk (GraftSolver *solver, guint top, guint bottom)
{
  solver->items[solver->n_items] = (GraftItem){ .top = top, .bottom = bottom, .is_line = TRUE };
  return solver->n_items++;
}

static void
add_bond (GraftSolver *solver, GraftBond bond)
{
  guint source = solver->nets[bond.net].source;
  gboolean to_helper = bond.link != GRAFT_NONE && solver->vertices[bond.lower].weight == 0;

  if (bond.main)
    bond.weight = WEIGHT_MAIN;
  else if (to_helper || solver->vertices[source].weight == 0)
    bond.weight = WEIGHT_HELPER;
  else
    bond.weight = MAX (bond.upper, bond.lower) >= solver->n_vertices ? WEIGHT_TRUNK : WEIGHT_DATA;
  solver->items[bond.upper].n_below++;
  solver->items[bond.upper].main |= bond.main;
  solver->items[bond.lower].main |= bond.main;
  solver->bonds[solver->n_bonds++] = bond;
}

/* A net's trunk ends where the main path leaves it, so that the path can run on straight, and a second
 * one serves the readers further down. */
typedef struct
{
  guint main_reader, last_reader; /* ranks; 0 if there is none */
  guint to_main, beyond;          /* items */
} Trunks;

/* Returns: the trunk that takes @net from @upper in @rank on to just above @reader, or @upper if none is
 * needed */
static guint
extend_net (GraftSolver *solver, guint net, guint upper, guint rank, guint reader, gboolean main)
{
  double x = upper < solver->n_vertices ? solver->nets[net].x : 0;
  guint trunk;

  if (reader <= rank + 1)
    return upper;
  trunk = add_trunk (solver, rank + 1, reader - 1);
  add_bond (solver, (GraftBond){ upper, trunk, x, 0, rank, net, GRAFT_NONE, .main = main });
  return trunk;
}

static Trunks *
add_trunks (GraftSolver *solver)
{
  Trunks *all = graft_arena_new0 (solver->arena, Trunks, solver->n_nets);

  for (guint i = 0; i < solver->n_links; i++)
    {
      Trunks *trunks = &all[solver->links[i].net];
      guint rank = solver->rank[solver->links[i].target];

      trunks->last_reader = MAX (trunks->last_reader, rank);
      if (solver->on_path[i])
        trunks->main_reader = rank;
    }
  for (guint i = 0; i < solver->n_nets; i++)
    {
      guint source = solver->nets[i].source;
      Trunks *trunks = &all[i];

      trunks->to_main = extend_net (solver, i, source, solver->rank[source], trunks->main_reader, TRUE);
      trunks->beyond = extend_net (solver, i, trunks->to_main, solver->items[trunks->to_main].bottom,
                                   trunks->last_reader, FALSE);
    }
  return all;
}

static void
add_link_bonds (GraftSolver *solver, const Trunks *all)
{
  for (guint i = 0; i < solver->n_links; i++)
    {
      const GraftLink *link = &solver->links[i];
      const GraftNet *net = &solver->nets[link->net];
      const Trunks *trunks = &all[link->net];
      guint from = solver->rank[net->source], to = solver->rank[link->target];
      guint upper = to == from + 1              ? net->source
                    : to <= trunks->main_reader ? trunks->to_main
                                                : trunks->beyond;

      if (to <= from)
        {
          solver->return_trunk[i] = add_trunk (solver, to, from);
          solver->items[solver->return_trunk[i]].returns = TRUE;
          continue;
        }
      add_bond (solver, (GraftBond){ upper, link->target, upper == net->source ? net->x : 0, link->x, to - 1,
                                     link->net, i, .main = solver->on_path[i] });
    }
}

/* A shortcut from the main path back to it passes a wide frame on the side where that is much nearer. */
static void
choose_sides (GraftSolver *solver)
{
  double *lean = graft_arena_new0 (solver->arena, double, solver->n_ranks);
  guint *main_ends = graft_arena_new0 (solver->arena, guint, solver->n_items);

  for (guint i = 0; i < solver->n_bonds; i++)
    {
      const GraftBond *bond = &solver->bonds[i];

      if (bond->main)
        lean[bond->rank + 1] = solver->items[bond->lower].reach - 2 * bond->lower_x;
      main_ends[bond->lower] += bond->link == GRAFT_NONE && solver->items[bond->upper].main;
      main_ends[bond->upper] +=
          solver->items[bond->lower].main && solver->items[bond->upper].bottom == bond->rank;
    }
  for (guint i = solver->n_vertices; i < solver->n_items; i++)
    {
      GraftItem *trunk = &solver->items[i];

      for (guint rank = trunk->top; rank <= trunk->bottom && !trunk->main && main_ends[i] >= 2; rank++)
        trunk->keeps_left |= lean[rank] > MAX_DETOUR;
    }
}

static void
build_items (GraftSolver *solver)
{
  guint most_bonds = 2 * solver->n_nets + solver->n_links;
  guint *ranks = graft_arena_new0 (solver->arena, guint, most_bonds);

  solver->items = graft_arena_new0 (solver->arena, GraftItem, solver->n_vertices + most_bonds);
  solver->bonds = graft_arena_new0 (solver->arena, GraftBond, most_bonds);
  solver->return_trunk = graft_arena_new0 (solver->arena, guint, solver->n_links);
  for (guint i = 0; i < solver->n_vertices; i++)
    {
      const GraftVertex *vertex = &solver->vertices[i];

      solver->items[solver->n_items++] =
          (GraftItem){ solver->rank[i], solver->rank[i], vertex->width, vertex->width + vertex->room_right,
                       .is_line = vertex->kind == GRAFT_VERTEX_ENTRY || vertex->kind == GRAFT_VERTEX_EXIT };
    }
  add_link_bonds (solver, add_trunks (solver));
  choose_sides (solver);
  for (guint i = 0; i < solver->n_bonds; i++)
    ranks[i] = solver->bonds[i].rank;
  solver->bonds_by_rank = graft_buckets_new (solver->arena, ranks, solver->n_bonds, solver->n_ranks);
}

void
graft_layered_solve (GraftLayered *layered)
{
  g_autoptr (GraftArena) arena = graft_arena_new ();
  GraftSolver solver = {
    .arena = arena,
    .graph = layered,
    .vertices = (GraftVertex *) layered->vertices->data,
    .nets = (GraftNet *) layered->nets->data,
    .links = (GraftLink *) layered->links->data,
    .n_vertices = layered->vertices->len,
    .n_nets = layered->nets->len,
    .n_links = layered->links->len,
  };

  if (solver.n_vertices == 0)
    return;
  graft_solver_rank (&solver);
  build_items (&solver);
  graft_solver_order (&solver);
  graft_solver_place (&solver);
  graft_solver_route (&solver);
  g_array_unref (solver.neighbours);
}
