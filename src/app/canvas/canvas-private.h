/* The state of the canvas, shared by the files that each do one of its jobs. */
#pragma once

#include "app/canvas/canvas.h"
#include "app/canvas/tiles.h"
#include "layout/pick.h"
#include "layout/trace.h"

/* What the canvas remembers of each graph it has shown. */
typedef struct
{
  GraftGroups *groups;
  gboolean *open;
  GraftCanvasView view; /* as it was left; its zoom is 0 until then */
} GraftGraphState;

/* Where the view is to go once the picture is ready. */
typedef enum
{
  GRAFT_GOAL_NONE,
  GRAFT_GOAL_OPENING, /* stays, and follows the widget's size, until the view is moved */
  GRAFT_GOAL_FIT,
  GRAFT_GOAL_VIEW,
  GRAFT_GOAL_NODE,
  GRAFT_GOAL_VALUE,
  GRAFT_GOAL_GROUP,
} GraftGoalKind;

typedef struct
{
  GraftGoalKind kind;
  GraftId id;
  GraftCanvasView view;
} GraftGoal;

typedef enum
{
  GRAFT_DRAG_NONE,
  GRAFT_DRAG_UNDECIDED,
  GRAFT_DRAG_PAN,
  GRAFT_DRAG_BAND,
  GRAFT_DRAG_WIRE,
} GraftDragKind;

typedef struct
{
  GraftDragKind kind;
  gboolean happened;  /* so its release is no click */
  GraftPoint start;   /* in the scene */
  GraftPoint pointer; /* in the widget */
  GraftPickKind origin;
  GraftCanvasTarget port;
} GraftDrag;

typedef enum
{
  GRAFT_CANVAS_LAYOUT_CHANGED,
  GRAFT_CANVAS_VIEW_CHANGED,
  GRAFT_CANVAS_GROUP_SELECTED,
  GRAFT_CANVAS_CONTEXT_MENU,
  GRAFT_CANVAS_ACTIVATE,
  GRAFT_CANVAS_REWIRE,
  GRAFT_CANVAS_N_SIGNALS
} GraftCanvasSignal;

extern guint graft_canvas_signals[GRAFT_CANVAS_N_SIGNALS];

struct _GraftCanvas
{
  GtkWidget parent_instance;
  GraftWorkspace *workspace; /* %NULL once disposed */
  GraftDocument *document;

  /* Children */
  GtkWidget *minimap, *legend, *notice, *zoom_box;
  gboolean is_companion;
  GtkLabel *zoom_label, *place_label, *notice_label;
  GtkButton *notice_button;

  /* The picture */
  GraftScene *scene;        /* nullable */
  GHashTable *states;       /* graph ids to GraftGraphState */
  GCancellable *laying_out; /* nullable */
  gboolean groups_outdated;
  GArray *unfolded;    /* the ids of nodes that were asked for, and so show although their kind is folded */
  char *toggled_group; /* its title stays in place in the next picture */

  /* The view: a point of the scene shows at its place times @zoom, less @origin. */
  double zoom;
  GraftPoint origin;
  int width, height;
  GraftGoal goal;
  gboolean aligning; /* the view moves after another canvas */

  /* Marks */
  GraftMarks *marks; /* nullable: made when needed */
  GArray *problems, *tints, *badges;
  GraftTypesetter *badge_setter; /* nullable */
  gboolean tinting, keeps_colours;
  GraftTrace *trace; /* nullable */
  gboolean trace_downstream;
  char *selected_group;
  gboolean selecting_group;

  /* Input */
  GraftPick hover;
  const char *cursor;
  GraftPoint pointer;
  gboolean just_clicked; /* and not moved since: no tooltip then */
  GraftDrag drag;
  double zoom_at_pinch;

  GraftTiles *tiles;
  GraftLettering *lettering;
};

/* canvas.c */
/** The notice above the picture tells of a cancelled layout, a trace or an empty graph. */
void graft_canvas_update_notice (GraftCanvas *self);

/* switches.c */
/** Adds the remembered switches of the View menu to @workspace. */
void graft_canvas_add_switches (GraftWorkspace *workspace);
void graft_canvas_follow_switches (GraftCanvas *self);
gboolean graft_canvas_get_switch (GraftCanvas *self, const char *name);
GraftLook graft_canvas_get_look (GraftCanvas *self);
GraftGroupsFlags graft_canvas_get_groups_flags (GraftCanvas *self);

/* painting.c */
/** Of @area, in pixels, of the picture at @zoom. There must be a scene. */
GraftPainting graft_canvas_get_painting (GraftCanvas *self, double zoom, GraftRect area);
void graft_canvas_paint (GraftCanvas *self, GtkSnapshot *snapshot);

/* relayout.c */
void graft_graph_state_free (gpointer data);
void graft_canvas_relayout (GraftCanvas *self);
void graft_canvas_cancel_layout (GraftCanvas *self);
/** Returns: (nullable): that of the picture on show */
GraftGraphState *graft_canvas_get_state (GraftCanvas *self);

/* groups.c */
/** Opens @group and those around it. Returns: whether any was closed, so that a new picture is coming */
gboolean graft_canvas_open_up_to (GraftCanvas *self, const GraftGroup *group);
void graft_canvas_set_all_expanded (GraftCanvas *self, gboolean expanded);
/** Shows a folded node. @node: (nullable). Returns: whether a new picture is coming */
gboolean graft_canvas_unfold (GraftCanvas *self, const GraftNode *node);
/** Returns: (nullable): the folded node that the row or edge stands for */
const GraftNode *graft_canvas_find_folded (GraftCanvas *self, const GraftPick *pick);

/* view.c */
GraftPoint graft_canvas_to_scene (GraftCanvas *self, double x, double y);
GraftPoint graft_canvas_to_widget (GraftCanvas *self, double x, double y);
GraftRect graft_canvas_get_visible_rect (GraftCanvas *self);
/** Moves the view on the user's behalf, which ends any goal. */
void graft_canvas_pan (GraftCanvas *self, double dx, double dy);
void graft_canvas_zoom_about (GraftCanvas *self, double zoom, GraftPoint point);
/** Moves as little as will bring @rect into sight. */
void graft_canvas_scroll_to (GraftCanvas *self, GraftRect rect);
void graft_canvas_resize_view (GraftCanvas *self, int width, int height);
/** Shifts the view so that what was in sight in @old stays where it was. */
void graft_canvas_carry_view_over (GraftCanvas *self, const GraftScene *old);
/** Puts @point of the scene at @at in the widget, within the limits of the view. */
void graft_canvas_place_view (GraftCanvas *self, double zoom, GraftPoint point, GraftPoint at);
/** The zoom, at most @most, at which all of @rect is in sight. */
double graft_canvas_zoom_for (GraftCanvas *self, GraftRect rect, double most);

/* goals.c */
void graft_canvas_pursue_goal (GraftCanvas *self);
void graft_canvas_reveal_selection (GraftCanvas *self);

/* locate.c */
/** Each gives the rectangle in the scene that stands for the thing. */
gboolean graft_canvas_find_node_rect (GraftCanvas *self, GraftId id, GraftRect *rect);
gboolean graft_canvas_find_value_rect (GraftCanvas *self, GraftId value, GraftRect *rect);
gboolean graft_scene_find_group_rect (const GraftScene *scene, const char *key, GraftRect *rect);
gboolean graft_canvas_find_selection_rect (GraftCanvas *self, GraftRect *rect);

/* marks.c */
void graft_canvas_init_marks (GraftCanvas *self);
const GraftMarks *graft_canvas_get_marks (GraftCanvas *self);
void graft_canvas_invalidate_marks (GraftCanvas *self);
void graft_canvas_start_trace (GraftCanvas *self, gboolean downstream);
void graft_canvas_end_trace (GraftCanvas *self);
/** Returns: (nullable): the box that shows what is said of a node, which may be in a body or have no box */
const GraftBox *graft_canvas_box_for_mark (GraftCanvas *self, GraftId id);

/* selection.c */
GraftCanvasTarget graft_canvas_get_target (GraftCanvas *self, const GraftPick *pick);
void graft_canvas_select_group (GraftCanvas *self, const GraftGroup *group);
void graft_canvas_select_pick (GraftCanvas *self, const GraftPick *pick);
/** Adds the nodes of the boxes that touch @rect to the selection. */
void graft_canvas_select_area (GraftCanvas *self, GraftRect rect);
void graft_canvas_activate_pick (GraftCanvas *self, const GraftPick *pick);
/** The selection as if it had been pointed at; of several nodes, the last. */
GraftPick graft_canvas_pick_selection (GraftCanvas *self);
void graft_canvas_follow_selection (GraftCanvas *self);
/** In a new picture the selected group may be gone, or hold other nodes; its nodes then stay selected alone.
 */
void graft_canvas_check_selected_group (GraftCanvas *self);

/* pointer.c, keys.c, tooltip.c */
void graft_canvas_add_pointer_controllers (GraftCanvas *self);
GraftPick graft_canvas_pick (GraftCanvas *self, double x, double y);
void graft_canvas_add_key_controller (GraftCanvas *self);
gboolean graft_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip);

/* export.c */
void graft_canvas_ask_to_export (GraftCanvas *self, const char *ending);
