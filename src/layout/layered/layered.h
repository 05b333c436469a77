/* A top-down drawing of one flat graph: boxes in ranks, edges as trunks and curves between them.
 *
 * All readers of a net share one trunk, which is a single item however many ranks it passes. The work
 * is linear in the graph, plus one array slot per trunk and rank. Offsets are from a vertex's top left
 * corner. */
#pragma once

#include "layout/buckets.h"

typedef enum
{
  GRAFT_VERTEX_BOX,
  GRAFT_VERTEX_FRAME, /* lines up by its ports, where a box lines up by its centre */
  GRAFT_VERTEX_ENTRY, /* a point on the top side of the drawing */
  GRAFT_VERTEX_EXIT,  /* a point on its bottom side */
} GraftVertexKind;

typedef struct
{
  GraftVertexKind kind;
  double width, height;
  double room_right, room_below; /* kept free beyond the box, for labels */
  guint weight;                  /* 0 for a helper, which stays next to its readers */
  gboolean unordered_inputs;     /* its links' offsets are the layout's to choose */
  gboolean stays_on_top;         /* however far down its readers are */
  double x, y;                   /* result */
} GraftVertex;

typedef struct
{
  guint source;
  double x, y; /* where it starts */
} GraftNet;

typedef struct
{
  guint net, target;
  double x;
  gboolean backward; /* closes a cycle; the other links must form none */
  gboolean main;     /* to be kept straight */
} GraftLink;

/* Runs vertically from (x0, y0) to y_bend0, curves to y_bend1 and runs on to (x1, y1). */
typedef struct
{
  double x0, y0, x1, y1;
  double y_bend0, y_bend1;
  double y_pull0, y_pull1; /* the curve's control points, above or below its ends */
} GraftCurve;

typedef struct
{
  GraftCurve curve;
  guint net;
  guint previous; /* the piece that it continues, or GRAFT_NONE at the net's start */
  guint link;     /* the link that it completes, or GRAFT_NONE */
} GraftPiece;

typedef struct
{
  GArray *vertices, *nets, *links;

  /* Results; the drawing starts at y = 0. */
  GArray *pieces;
  double left, right, height;
} GraftLayered;

GraftLayered *graft_layered_new (void);
void graft_layered_free (GraftLayered *layered);
void graft_layered_solve (GraftLayered *layered);

/** Returns: (transfer full): an empty set of solved drawings, which borrows its members */
GHashTable *graft_layered_new_memory (void);
/** Shares the solution of an equal graph in @memory, or else solves @layered and adds it. */
void graft_layered_solve_or_recall (GraftLayered *layered, GHashTable *memory);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftLayered, graft_layered_free)
