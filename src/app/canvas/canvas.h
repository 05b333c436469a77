/* The picture of the document's graph. It follows the model, shapes, graph on show and selection by
 * itself, answers the document's `reveal`, and lays out on a worker.
 *
 * Signals:
 *   layout-changed  void (GraftCanvas *)  a new picture, and perhaps new groups, are on show
 *   view-changed    void (GraftCanvas *)  the picture was panned or zoomed
 *   group-selected  void (GraftCanvas *)  graft_canvas_get_selected_group() changed
 *   context-menu    void (GraftCanvas *, const GraftCanvasTarget *, double x, double y)
 *                   after the selection has followed the click, or on the Menu key; perhaps out of sight
 *   activate        void (GraftCanvas *, const GraftCanvasTarget *)
 *                   a double click or Enter; the canvas itself opens groups, bodies and functions
 *   rewire          void (GraftCanvas *, guint value, guint reader, int input)
 *                   a drag between a value's port and an input's; @input is -1 on the node's body */
#pragma once

#include "app/shell/workspace.h"
#include "layout/groups.h"
#include "render/theme.h"

#define GRAFT_TYPE_CANVAS (graft_canvas_get_type ())
G_DECLARE_FINAL_TYPE (GraftCanvas, graft_canvas, GRAFT, CANVAS, GtkWidget)

/* What is under the pointer. An edge or a constant's row has a value, and a node and input if it has
 * one reader there; a node's box has only the node; the background has nothing. */
typedef struct
{
  GraftId node;  /* or 0 */
  GraftId value; /* or 0 */
  int input;     /* or -1 */
} GraftCanvasTarget;

/** Creates the canvas with its actions, and gives it to @workspace. */
void graft_canvas_attach (GraftWorkspace *workspace);

/** Returns: (transfer floating): a second picture, of another @document, that follows the View menu's
 * switches */
GraftCanvas *graft_canvas_new_companion (GraftWorkspace *workspace, GraftDocument *document);

/** Returns: the node that stands for @node in the other picture, or 0 */
typedef GraftId (*GraftTwinFunc) (GraftId node, gpointer user_data);
/**
 * Opens and closes groups as @leader has them, takes its zoom, and puts the twin of the box at its centre in
 * the same place. It emits no view-changed; after a layout-changed of either canvas, call it again.
 *
 * Returns: whether a box in sight had a twin
 */
gboolean graft_canvas_align (GraftCanvas *self, GraftCanvas *leader, GraftTwinFunc twin, gpointer user_data);

/** Light or dark, as the application is. */
const GraftTheme *graft_canvas_get_theme (void);

/** Whether the picture on show is that of the document as it is now. */
gboolean graft_canvas_is_settled (GraftCanvas *self);

/* The view. Revealing opens the groups in the way, and waits for the layout if need be. */

void graft_canvas_reveal_node (GraftCanvas *self, GraftId node);
void graft_canvas_fit (GraftCanvas *self);
void graft_canvas_zoom_to_selection (GraftCanvas *self);
/** 1 is the natural size. Setting it keeps the centre in place. */
double graft_canvas_get_zoom (GraftCanvas *self);
void graft_canvas_set_zoom (GraftCanvas *self, double zoom);

/* A place to come back to. It is tied to a box, so it outlasts edits and the opening of groups. */
typedef struct
{
  GraftId graph;
  GraftId node, value; /* the box, by one of these; neither for the picture's corner */
  double x, y;         /* the centre of the view, from that box */
  double zoom;
} GraftCanvasView;

GraftCanvasView graft_canvas_get_view (GraftCanvas *self);
/** Shows the view's graph too, which clears the selection if it is another. */
void graft_canvas_set_view (GraftCanvas *self, const GraftCanvasView *view);

/* Positions in the widget's coordinates, perhaps out of sight. %FALSE if the thing is not drawn. */

/** The node's title, without its rows. */
gboolean graft_canvas_locate_node (GraftCanvas *self, GraftId node, graphene_rect_t *bounds);
/** The value's box if it is a graph's input or output, else its row, else the label of its edge. */
gboolean graft_canvas_locate_value (GraftCanvas *self, GraftId value, graphene_rect_t *bounds);
/** The label of the value's edge. */
gboolean graft_canvas_locate_edge (GraftCanvas *self, GraftId value, graphene_rect_t *bounds);
/** The port of that input, or the row of a constant. */
gboolean graft_canvas_locate_input (GraftCanvas *self, GraftId node, guint input, graphene_point_t *point);
/** The port where the value leaves its producer or its graph input's box. */
gboolean graft_canvas_locate_output (GraftCanvas *self, GraftId value, graphene_point_t *point);
/** The group's title. */
gboolean graft_canvas_locate_group (GraftCanvas *self, const char *key, graphene_rect_t *bounds);
/** Returns: (transfer full) (nullable): the text beside the value's edge, as drawn */
char *graft_canvas_dup_edge_label (GraftCanvas *self, GraftId value);

/* Groups, named by GraftGroup's key */

/** Returns: (transfer none) (nullable): those of the picture on show; replaced at layout-changed */
GraftGroups *graft_canvas_get_groups (GraftCanvas *self);
/** Whether the node shows only in a row or an edge of its readers. */
gboolean graft_canvas_is_folded (GraftCanvas *self, GraftId node);
void graft_canvas_set_expanded (GraftCanvas *self, const char *key, gboolean expanded);
/** Selects the group, which selects its nodes in the document, and brings it into sight. */
void graft_canvas_reveal_group (GraftCanvas *self, const char *key);
/** Returns: (nullable): the group whose nodes are the selection, if it was selected as a group */
const GraftGroup *graft_canvas_get_selected_group (GraftCanvas *self);

/* Marks are by id, in any graph, and stay until replaced. A closed group shows the worst within it. */

typedef struct
{
  GraftId node;        /* gets a badge, or 0 */
  GraftId value;       /* its edges turn red or amber, or 0 */
  gboolean is_error;   /* otherwise a warning */
  const char *message; /* nullable: for the tooltip */
} GraftCanvasProblem;

/** Copies @problems. */
void graft_canvas_set_problems (GraftCanvas *self, const GraftCanvasProblem *problems, guint n_problems);

typedef enum
{
  GRAFT_TINT_LEVEL, /* a colour on the legend's scale */
  GRAFT_TINT_ALARM, /* off the scale: NaN, a failure, the first mismatch */
  GRAFT_TINT_STALE, /* out of date, or not run */
  GRAFT_TINT_ADDED,
  GRAFT_TINT_REMOVED,
  GRAFT_TINT_CHANGED, /* also shown for whatever holds a node of these three kinds */
} GraftTintKind;

typedef struct
{
  GraftId node;
  GraftTintKind kind;
  double level;     /* 0 to 1 */
  const char *note; /* nullable: for the tooltip, such as "3.2 ms" */
} GraftCanvasTint;

typedef struct
{
  const char *title;
  const char *low, *high;                /* the ends of the scale */
  const char *alarm, *stale;             /* nullable: what those colours mean */
  const char *added, *removed, *changed; /* nullable too */
  gboolean keeps_colours;                /* nodes without a tint do not turn plain */
} GraftCanvasLegend;

/** Copies both. @legend: (nullable): %NULL ends the tinting */
void graft_canvas_set_tints (GraftCanvas *self, const GraftCanvasLegend *legend, const GraftCanvasTint *tints,
                             guint n_tints);

typedef struct
{
  GraftId node;
  const char *text; /* a word or two */
} GraftCanvasBadge;

/** Copies @badges. Each is a pill at the corner of its node's own box. */
void graft_canvas_set_badges (GraftCanvas *self, const GraftCanvasBadge *badges, guint n_badges);
