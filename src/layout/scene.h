/* One graph as boxes, frames and wires with their places, ready to paint.
 *
 * Immutable, and safe to share between threads. It holds ids and its own texts, nothing of the model.
 * It is laid out with the data flowing down. A sideways scene is then mirrored at the diagonal, except for
 * its curves and the `x` of its ports, which stay in those flow coordinates.
 * Units are pixels at 100%, from the picture's top left corner; indices may be GRAFT_NONE where noted. */
#pragma once

#include "infer/infer.h"
#include "layout/groups.h"
#include "layout/layered/layered.h"
#include "layout/text.h"
#include "ops/schema/schema.h"

#define GRAFT_ROW_HEIGHT 16.0
#define GRAFT_LABEL_HEIGHT 15.0
#define GRAFT_FRAME_TITLE_HEIGHT 24.0
#define GRAFT_BOX_PADDING 9.0
/* Left of a group's name, for the triangle that opens and closes it. */
#define GRAFT_EXPANDER_WIDTH 22.0
/* How far the cards of a closed series show below it. */
#define GRAFT_STACK_DEPTH 6.0

typedef struct
{
  double x, y, width, height;
} GraftRect;

typedef enum
{
  GRAFT_BOX_OPERATOR,
  GRAFT_BOX_GROUP, /* a closed one */
  GRAFT_BOX_INPUT,
  GRAFT_BOX_OUTPUT,
  GRAFT_BOX_CAPTURE,   /* a value of an enclosing graph */
  GRAFT_BOX_STORED,    /* a constant that the graph returns as it is */
  GRAFT_BOX_UNDEFINED, /* a name that is read but never given */
} GraftBoxKind;

typedef struct
{
  GraftRect rect;
  double title_height;
  double fan_height; /* how far below it the labels of its outlets start */
  GraftBoxKind kind;
  GraftId node, value;     /* an operator has a node, a group neither, and the others a value */
  const GraftGroup *group; /* the one that it stands for, else its innermost */
  GraftCategory category;
  guint quiet : 1;  /* shape arithmetic */
  guint helper : 1; /* does not depend on the inputs' contents */
  guint opens : 1;  /* has a body, or calls a function */
  guint leads : 1;  /* an input that stands at the top */
  const GraftText *title;
  const GraftText *badge; /* nullable: a series' count */
  guint first_row, n_rows;
  guint first_edge, n_edges; /* those that arrive */
  guint first_outlet;        /* or none */
} GraftBox;

/* A line under a box's title: a constant, hidden arithmetic, or a note with no value. */
typedef struct
{
  const GraftText *text;
  GraftId value;
  int input;
} GraftRow;

/* Where a value leaves a box. */
typedef struct
{
  GraftId value;
  GraftId quantised; /* the value between a folded pair of quantisers on its way, or 0 */
  guint box;
  guint next;       /* of the same box, or none */
  guint first_edge; /* or none */
  double x;
  const GraftText *label; /* nullable: where the next outlet's says the same */
  double label_x, label_y;
} GraftOutlet;

typedef struct
{
  guint outlet, to;
  guint next;    /* of the same outlet, or none */
  GraftId value; /* what is read: the outlet's value, or its copy behind folded quantisers */
  int input;     /* -1 unless it is an operator's input */
  double x;      /* where it arrives */
  guint last_wire;
  guint main : 1;     /* on the path that the data mostly takes */
  guint backward : 1; /* closes a cycle */
} GraftEdge;

/* A piece of the tree that a value's edges form. */
typedef struct
{
  GraftCurve curve;
  guint outlet;
  guint previous; /* or none */
  guint edge;     /* the one that it completes, or none */
} GraftWire;

/* An open group. */
typedef struct
{
  GraftRect rect;
  const GraftGroup *group;
  const GraftText *title;
  const GraftText *badge; /* nullable */
} GraftFrame;

typedef enum
{
  GRAFT_PART_FRAME, /* outer ones first */
  GRAFT_PART_WIRE,
  GRAFT_PART_OUTLET,
  GRAFT_PART_BOX,
  GRAFT_N_PARTS
} GraftPart;

typedef struct
{
  GraftId graph;
  GraftGroups *groups;
  gboolean sideways;
  double width, height;
  GraftBox *boxes;
  GraftRow *rows;
  GraftOutlet *outlets;
  GraftEdge *edges;
  GraftWire *wires;
  GraftFrame *frames;
  guint n_boxes, n_rows, n_outlets, n_edges, n_wires, n_frames;

  /*< private >*/
  GraftTypesetter *setter;
  GraftId node_limit, value_limit;
  guint8 *roles;
  guint *box_of_node, *outlet_of_value, *box_of_group, *frame_of_group;
  struct _GraftBands *bands;
} GraftScene;

typedef enum
{
  GRAFT_LOOK_FOLD_ARITHMETIC = 1 << 0,
  GRAFT_LOOK_FOLD_QUANTISERS = 1 << 1,
  GRAFT_LOOK_ALL_ATTRIBUTES = 1 << 2,
  GRAFT_LOOK_NODE_NAMES = 1 << 3,
  GRAFT_LOOK_SIDEWAYS = 1 << 4, /* from left to right */
} GraftLook;

typedef struct
{
  GraftMeasureFunc measure;
  const gboolean *open; /* nullable: by group index; %NULL opens all */
  GraftLook look;
  const GArray *unfolded; /* nullable: the ids of nodes to show whatever @look folds */
} GraftSceneOptions;

/**
 * Works on any graph, however broken. @groups must be those of @graph and @shapes.
 *
 * Returns: (transfer full): %NULL only if cancelled
 */
GraftScene *graft_scene_new (const GraftGraph *graph, const GraftShapes *shapes, const GraftGroups *groups,
                             const GraftSceneOptions *options, const GraftJob *job, GError **error);
GraftScene *graft_scene_ref (const GraftScene *scene);
void graft_scene_unref (GraftScene *scene);

/** Whether @node shows only in a row or an edge of its readers, or would if its group were open. */
gboolean graft_scene_is_folded (const GraftScene *scene, GraftId node);

/* Each of these returns %NULL for what is not drawn. */

/** The node's own box, or that of the closed group around it. */
const GraftBox *graft_scene_find_node (const GraftScene *scene, GraftId node);
/** Also for the values of the quantisers that are folded into its edges. */
const GraftOutlet *graft_scene_find_outlet (const GraftScene *scene, GraftId value);
/** The box of a graph's input or output, or of a captured or undefined value. */
const GraftBox *graft_scene_find_value_box (const GraftScene *scene, GraftId value);
/** The first row that shows @value. @box: (out) */
const GraftRow *graft_scene_find_row (const GraftScene *scene, GraftId value, const GraftBox **box);
const GraftFrame *graft_scene_find_frame (const GraftScene *scene, const GraftGroup *group);
/** The box of the group, or of the closed group around it. */
const GraftBox *graft_scene_find_group_box (const GraftScene *scene, const GraftGroup *group);

GraftRect graft_scene_get_row_rect (const GraftScene *scene, const GraftBox *box, const GraftRow *row);
GraftRect graft_outlet_get_label_rect (const GraftOutlet *outlet);
/** The part of a frame that holds its name. */
GraftRect graft_frame_get_title_rect (const GraftFrame *frame);
GraftRect graft_scene_get_bounds (const GraftScene *scene, GraftPart part, guint index);

/** Replaces @indices, an array of guint, by the parts of that kind that touch @area, in their own order. */
void graft_scene_query (const GraftScene *scene, GraftPart part, const GraftRect *area, GArray *indices);

typedef struct
{
  double x, y;
} GraftPoint;

/** Each turns flow coordinates into the picture's, or back. */
static inline GraftPoint
graft_scene_turn_point (const GraftScene *scene, double x, double y)
{
  return scene->sideways ? (GraftPoint){ y, x } : (GraftPoint){ x, y };
}

static inline GraftRect
graft_scene_turn_rect (const GraftScene *scene, GraftRect rect)
{
  return scene->sideways ? (GraftRect){ rect.y, rect.x, rect.height, rect.width } : rect;
}

/** Where an edge meets its reader, and where an outlet leaves its box. */
GraftPoint graft_scene_get_arrival (const GraftScene *scene, const GraftEdge *edge);
GraftPoint graft_scene_get_departure (const GraftScene *scene, const GraftOutlet *outlet);

/** Returns: (transfer full): of GraftPoint, the whole way of @edge from box to box */
GArray *graft_scene_trace_edge (const GraftScene *scene, const GraftEdge *edge);
/** Appends the points of @curve to an array of GraftPoint. */
void graft_curve_flatten (const GraftCurve *curve, GArray *points);

static inline gboolean
graft_rect_touches (const GraftRect *a, const GraftRect *b)
{
  return a->x <= b->x + b->width && b->x <= a->x + a->width && a->y <= b->y + b->height
         && b->y <= a->y + a->height;
}

static inline GraftRect
graft_rect_grow (GraftRect rect, double by)
{
  return (GraftRect){ rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by };
}

static inline GraftPoint
graft_rect_get_centre (GraftRect rect)
{
  return (GraftPoint){ rect.x + rect.width / 2, rect.y + rect.height / 2 };
}

GraftRect graft_rect_union (GraftRect a, GraftRect b);

static inline gboolean
graft_box_is_idiom (const GraftBox *box)
{
  return box->kind == GRAFT_BOX_GROUP && box->group->kind == GRAFT_GROUP_IDIOM;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftScene, graft_scene_unref)
