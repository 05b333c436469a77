/* What the stages of the layered layout hand to each other. */
#pragma once

#include "layout/layered/layered.h"

/* A vertex, with the same index, or a trunk. It takes up the ranks @top to @bottom. */
typedef struct
{
  guint top, bottom;
  double width, reach; /* of its box, and of its box and labels */
  guint n_below;       /* bonds that leave it */
  gboolean is_line;
  gboolean returns; /* carries a backward link up */
  gboolean main;
  gboolean keeps_left; /* of the main path, around which it is a shortcut */
  double x;
} GraftItem;

/* One step of an edge, from rank @rank to the next. */
typedef struct
{
  guint upper, lower;
  double upper_x, lower_x;
  guint rank;
  guint net;
  guint link; /* GRAFT_NONE if it feeds a trunk */
  guint weight;
  gboolean main;
} GraftBond;

/* Where a bond's ends stand in their ranks. */
typedef struct
{
  guint upper, lower;
  guint trunks_crossed;
} GraftBondPlace;

typedef struct
{
  guint left, right;
} GraftNeighbours;

typedef struct
{
  GraftArena *arena;
  GraftLayered *graph;
  GraftVertex *vertices;
  GraftNet *nets;
  GraftLink *links;
  guint n_vertices, n_nets, n_links;

  /* Ranking */
  guint n_ranks;
  guint *rank;
  gboolean *sunk;    /* by vertex: moved down to its readers */
  gboolean *on_path; /* by link: on the heaviest path */

  GraftItem *items;
  GraftBond *bonds;
  guint n_items, n_bonds;
  guint *return_trunk; /* by link: its item if it runs upwards, else 0 */
  GraftBuckets bonds_by_rank;

  /* Ordering */
  GraftBondPlace *places;
  GArray *neighbours; /* every pair of items that stand side by side in some rank */
} GraftSolver;

void graft_solver_rank (GraftSolver *solver);
void graft_solver_order (GraftSolver *solver);
void graft_solver_place (GraftSolver *solver);
void graft_solver_route (GraftSolver *solver);
