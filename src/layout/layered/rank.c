/* Gives each vertex its rank, and finds the path to keep straight. */
#include "layout/layered/solver.h"

#define MAIN_LINK_BONUS ((guint64) 1 << 32)

typedef struct
{
  GraftSolver *solver;
  GraftBuckets outgoing;
  guint *sorted;

} Ranking;

static guint
source_of (const GraftSolver *solver, guint link)
{
  return solver->nets[solver->links[link].net].source;
}

/* Sorts the vertices and puts each as high as it can stand. */
static void
rank_from_top (Ranking *ranking)
{
  GraftSolver *solver = ranking->solver;
  guint *waiting = graft_arena_new0 (solver->arena, guint, solver->n_vertices);
  guint n_sorted = 0, first_rank = 0;

  for (guint i = 0; i < solver->n_links; i++)
    waiting[solver->links[i].target] += !solver->links[i].backward;
  for (guint v = 0; v < solver->n_vertices; v++)
    first_rank |= solver->vertices[v].kind == GRAFT_VERTEX_ENTRY;
  for (guint v = 0; v < solver->n_vertices; v++)
    {
      solver->rank[v] = solver->vertices[v].kind == GRAFT_VERTEX_ENTRY ? 0 : first_rank;

      if (waiting[v] == 0)
        ranking->sorted[n_sorted++] = v;
    }
  for (guint next = 0; next < n_sorted; next++)
    {
      guint v = ranking->sorted[next];

      GRAFT_FOR_EACH_IN_BUCKET (link, ranking->outgoing, v)
      {
        guint target = solver->links[link].target;

        solver->rank[target] = MAX (solver->rank[target], solver->rank[v] + 1);
        if (--waiting[target] == 0)
          ranking->sorted[n_sorted++] = target;
      }
    }
  g_assert (n_sorted == solver->n_vertices);
}

static void
pin_exits (GraftSolver *solver)
{
  guint last = 0;

  for (guint v = 0; v < solver->n_vertices; v++)
    if (solver->vertices[v].kind != GRAFT_VERTEX_EXIT)
      last = MAX (last, solver->rank[v]);
  solver->n_ranks = last + 1;
  for (guint v = 0; v < solver->n_vertices; v++)
    if (solver->vertices[v].kind == GRAFT_VERTEX_EXIT)
      {
        solver->rank[v] = last + 1;
        solver->n_ranks = last + 2;
      }
}

/* Returns: by vertex, whether the main path leads to it without passing a helper */
static gboolean *
find_branches (const Ranking *ranking)
{
  GraftSolver *solver = ranking->solver;
  gboolean *branches = graft_arena_new0 (solver->arena, gboolean, solver->n_vertices);

  for (guint i = 0; i < solver->n_vertices; i++)
    {
      guint v = ranking->sorted[i];
      gboolean feeds = branches[v];

      GRAFT_FOR_EACH_IN_BUCKET (link, ranking->outgoing, v)
      feeds |= solver->on_path[link];
      GRAFT_FOR_EACH_IN_BUCKET (link, ranking->outgoing, v)
      branches[solver->links[link].target] |=
          feeds && solver->vertices[solver->links[link].target].weight > 0;
    }
  return branches;
}

/* Branches of the main path start where they part from it. All else stands just above its first reader. */
static void
sink_to_readers (Ranking *ranking)
{
  GraftSolver *solver = ranking->solver;
  const gboolean *branches = find_branches (ranking);

  for (guint i = solver->n_vertices; i-- > 0;)
    {
      guint v = ranking->sorted[i];
      guint lowest = GRAFT_NONE;

      GRAFT_FOR_EACH_IN_BUCKET (link, ranking->outgoing, v)
      lowest = MIN (lowest, solver->rank[solver->links[link].target] - 1);
      if (lowest == GRAFT_NONE || solver->vertices[v].kind == GRAFT_VERTEX_ENTRY
          || solver->vertices[v].stays_on_top)
        continue;
      if (!branches[v])
        {
          solver->rank[v] = lowest;
          solver->sunk[v] = TRUE;
        }
    }
}

static void
mark_heaviest_path (Ranking *ranking)
{
  GraftSolver *solver = ranking->solver;
  guint64 *weight = graft_arena_new0 (solver->arena, guint64, solver->n_vertices);
  guint *step = graft_arena_new0 (solver->arena, guint, solver->n_vertices);
  guint start = ranking->sorted[0];

  for (guint i = solver->n_vertices; i-- > 0;)
    {
      guint v = ranking->sorted[i];

      step[v] = GRAFT_NONE;
      GRAFT_FOR_EACH_IN_BUCKET (link, ranking->outgoing, v)
      {
        guint64 onward =
            weight[solver->links[link].target] + (solver->links[link].main ? MAIN_LINK_BONUS : 0);

        if (onward > weight[v])
          {
            weight[v] = onward;
            step[v] = link;
          }
      }
      weight[v] += 1 + 16 * (guint64) solver->vertices[v].weight;
      if (weight[v] >= weight[start])
        start = v;
    }
  for (guint link = step[start]; link != GRAFT_NONE; link = step[solver->links[link].target])
    solver->on_path[link] = TRUE;
}

void
graft_solver_rank (GraftSolver *solver)
{
  guint *sources = graft_arena_new0 (solver->arena, guint, solver->n_links);
  Ranking ranking = {
    .solver = solver,
    .sorted = graft_arena_new0 (solver->arena, guint, solver->n_vertices),

  };

  solver->rank = graft_arena_new0 (solver->arena, guint, solver->n_vertices);
  solver->sunk = graft_arena_new0 (solver->arena, gboolean, solver->n_vertices);
  solver->on_path = graft_arena_new0 (solver->arena, gboolean, solver->n_links);
  for (guint i = 0; i < solver->n_links; i++)
    sources[i] = solver->links[i].backward ? GRAFT_NONE : source_of (solver, i);
  ranking.outgoing = graft_buckets_new (solver->arena, sources, solver->n_links, solver->n_vertices);

  rank_from_top (&ranking);
  pin_exits (solver);
  mark_heaviest_path (&ranking);
  sink_to_readers (&ranking);
}
