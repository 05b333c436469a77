#include "layout/layered/solver.h"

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

GraftBuckets
graft_buckets_new (GraftArena *arena, const guint *keys, guint count, guint n_keys)
{
  GraftBuckets buckets = { graft_arena_new0 (arena, guint, n_keys + 2),
                           graft_arena_new0 (arena, guint, count) };

  for (guint i = 0; i < count; i++)
    if (keys[i] != GRAFT_NONE)
      buckets.start[keys[i] + 2]++;
  for (guint key = 0; key < n_keys; key++)
    buckets.start[key + 2] += buckets.start[key + 1];
  for (guint i = 0; i < count; i++)
    if (keys[i] != GRAFT_NONE)
      buckets.members[buckets.start[keys[i] + 1]++] = i;
  return buckets;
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
  solver->items[bond.upper].main |= bond.main;
  solver->items[bond.lower].main |= bond.main;
  solver->bonds[solver->n_bonds++] = bond;
}

/* Returns: by net, its trunk, or 0 if all its readers are in the next rank */
static guint *
add_trunks (GraftSolver *solver)
{
  guint *last_reader = graft_arena_new0 (solver->arena, guint, solver->n_nets);
  guint *trunk = graft_arena_new0 (solver->arena, guint, solver->n_nets);
  gboolean *main = graft_arena_new0 (solver->arena, gboolean, solver->n_nets);

  for (guint i = 0; i < solver->n_links; i++)
    {
      const GraftLink *link = &solver->links[i];
      guint rank = solver->rank[link->target];

      last_reader[link->net] = MAX (last_reader[link->net], rank);
      main[link->net] |= solver->on_path[i] && rank > solver->rank[solver->nets[link->net].source] + 1;
    }
  for (guint i = 0; i < solver->n_nets; i++)
    {
      const GraftNet *net = &solver->nets[i];
      guint rank = solver->rank[net->source];

      if (last_reader[i] <= rank + 1)
        continue;
      trunk[i] = add_trunk (solver, rank + 1, last_reader[i] - 1);
      add_bond (solver,
                (GraftBond){ net->source, trunk[i], net->x, 0, rank, i, GRAFT_NONE, .main = main[i] });
    }
  return trunk;
}

static void
add_link_bonds (GraftSolver *solver, const guint *trunk)
{
  for (guint i = 0; i < solver->n_links; i++)
    {
      const GraftLink *link = &solver->links[i];
      const GraftNet *net = &solver->nets[link->net];
      guint from = solver->rank[net->source], to = solver->rank[link->target];
      gboolean direct = to == from + 1;

      if (to <= from)
        {
          solver->return_trunk[i] = add_trunk (solver, to, from);
          solver->items[solver->return_trunk[i]].returns = TRUE;
          continue;
        }
      add_bond (solver,
                (GraftBond){ direct ? net->source : trunk[link->net], link->target, direct ? net->x : 0,
                             link->x, to - 1, link->net, i, .main = solver->on_path[i] });
    }
}

static void
build_items (GraftSolver *solver)
{
  guint most_bonds = solver->n_nets + solver->n_links;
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
