#include "app/canvas/minimap.h"

#include "app/canvas/canvas-private.h"

#include <math.h>

/* In flow coordinates, as all that follows: beside a sideways picture it lies on its side. */
#define WIDTH 104
#define HEIGHT 180
/* In a canvas lower than this it would take too much away. */
#define MIN_CANVAS_HEIGHT 420
/* Its distance from the canvas's corner, with some to spare. */
#define CORNER_X 20
#define CORNER_Y 58
#define MAX_SCALE 0.13
/* A tall graph is not shrunk further than this to fit, or nothing of it could be told. */
#define TALL_SCALE 0.045
#define MIN_MARKER 6.0
/* The picture's empty margin may be out of sight without calling for a minimap. */
#define SLACK 24.0

struct _GraftMinimap
{
  GtkWidget parent_instance;
  GraftTiles *tiles;
  GraftPoint dragged;
  gboolean held;
};

G_DEFINE_FINAL_TYPE (GraftMinimap, graft_minimap, GTK_TYPE_WIDGET)

/* Where the scene's points show: at their place times @scale, less @origin. */
typedef struct
{
  double scale;
  GraftPoint origin;
  double travel; /* the scene's units for each pixel that the marker moves down */
} Mapping;

static GraftCanvas *
canvas_of (GraftMinimap *self)
{
  return GRAFT_CANVAS (gtk_widget_get_parent (GTK_WIDGET (self)));
}

static GraftRect
get_own_rect (const GraftScene *scene)
{
  return graft_scene_turn_rect (scene, (GraftRect){ 0, 0, WIDTH, HEIGHT });
}

static GraftRect
get_flow_view (GraftCanvas *canvas)
{
  return graft_scene_turn_rect (canvas->scene, graft_canvas_get_visible_rect (canvas));
}

static Mapping
get_mapping (GraftCanvas *canvas)
{
  GraftPoint size = graft_scene_turn_point (canvas->scene, canvas->scene->width, canvas->scene->height);
  GraftRect view = get_flow_view (canvas);
  double across = fmin (MAX_SCALE, WIDTH / size.x);
  double scale = fmin (across, fmax (HEIGHT / size.y, fmin (TALL_SCALE, HEIGHT / 4.0 / view.height)));
  double beyond = size.y * scale - HEIGHT, range = size.y - view.height;
  Mapping mapping = { scale, { round ((size.x * scale - WIDTH) / 2), round (beyond / 2) }, 1 / scale };

  if (beyond > 1)
    {
      mapping.origin.y = round (beyond * CLAMP (view.y / range, 0, 1));
      mapping.travel = range / (HEIGHT - view.height * scale);
    }
  return mapping;
}

static graphene_rect_t
to_graphene (GraftRect rect)
{
  return GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height);
}

static void
snapshot_marker (GtkSnapshot *snapshot, GraftCanvas *canvas, const Mapping *mapping, GraftColor color)
{
  GdkRGBA fill = graft_color_to_rgba (color, 0.12F), line = graft_color_to_rgba (color, 0.9F);
  GraftRect view = get_flow_view (canvas);
  GraftRect marker = { round (view.x * mapping->scale - mapping->origin.x),
                       round (view.y * mapping->scale - mapping->origin.y),
                       fmax (MIN_MARKER, round (view.width * mapping->scale)),
                       fmax (MIN_MARKER, round (view.height * mapping->scale)) };
  GskRoundedRect outline = { to_graphene (graft_scene_turn_rect (canvas->scene, marker)) };
  graphene_rect_t whole = to_graphene (get_own_rect (canvas->scene));

  if (!graphene_rect_intersection (&outline.bounds, &whole, &outline.bounds))
    return;
  gtk_snapshot_append_color (snapshot, &fill, &outline.bounds);
  gtk_snapshot_append_border (snapshot, &outline, (float[]){ 1, 1, 1, 1 },
                              (GdkRGBA[]){ line, line, line, line });
}

static void
graft_minimap_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  GraftCanvas *canvas = canvas_of (GRAFT_MINIMAP (widget));
  GraftPainting painting;
  graphene_rect_t whole;
  Mapping mapping;

  if (canvas->scene == NULL)
    return;
  mapping = get_mapping (canvas);
  painting = graft_canvas_get_painting (
      canvas, mapping.scale,
      graft_scene_turn_rect (canvas->scene,
                             (GraftRect){ mapping.origin.x, mapping.origin.y, WIDTH, HEIGHT }));
  whole = to_graphene (get_own_rect (canvas->scene));
  gtk_snapshot_push_clip (snapshot, &whole);
  graft_tiles_snapshot (GRAFT_MINIMAP (widget)->tiles, &painting, widget, snapshot);
  gtk_snapshot_pop (snapshot);
  snapshot_marker (snapshot, canvas, &mapping, painting.theme->accent);
}

/* A press outside the marker centres the view there. */
static void
on_drag_begin (GraftMinimap *self, double x, double y, GtkGesture *gesture)
{
  GraftCanvas *canvas = canvas_of (self);
  Mapping mapping = get_mapping (canvas);
  GraftRect view = graft_canvas_get_visible_rect (canvas);
  GraftPoint origin = graft_scene_turn_point (canvas->scene, mapping.origin.x, mapping.origin.y);
  GraftRect spot = { (x + origin.x) / mapping.scale, (y + origin.y) / mapping.scale };
  GraftPoint at = graft_canvas_to_widget (canvas, spot.x, spot.y);

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  self->dragged = (GraftPoint){ 0, 0 };
  self->held = TRUE;
  if (!graft_rect_touches (&spot, &view))
    graft_canvas_pan (canvas, at.x - canvas->width / 2.0, at.y - canvas->height / 2.0);
}

static void
on_drag_update (GraftMinimap *self, double dx, double dy)
{
  GraftCanvas *canvas = canvas_of (self);
  const GraftScene *scene = canvas->scene;

  if (scene == NULL)
    return;

  GraftPoint step = graft_scene_turn_point (scene, dx - self->dragged.x, dy - self->dragged.y);
  double length = scene->sideways ? scene->width : scene->height;
  GraftRect view = get_flow_view (canvas);
  Mapping mapping = get_mapping (canvas);

  step = graft_scene_turn_point (
      scene, step.x / mapping.scale,
      CLAMP (step.y * mapping.travel, fmin (0, -view.y), fmax (0, length - view.height - view.y)));
  graft_canvas_pan (canvas, step.x * canvas->zoom, step.y * canvas->zoom);
  self->dragged = (GraftPoint){ dx, dy };
}

static void
on_drag_end (GraftMinimap *self)
{
  self->held = FALSE;
}

static gboolean
would_cover_selection (GraftCanvas *canvas)
{
  GraftRect own = get_own_rect (canvas->scene), selection, covered;
  GraftPoint corner = graft_canvas_to_scene (canvas, canvas->width - own.width - CORNER_X,
                                             canvas->height - own.height - CORNER_Y);

  covered =
      (GraftRect){ corner.x, corner.y, (own.width + CORNER_X) / canvas->zoom, own.height / canvas->zoom };
  return graft_document_get_selected_node (canvas->document) != NULL
         && graft_canvas_find_selection_rect (canvas, &selection)
         && graft_rect_touches (&selection, &covered);
}

void
graft_minimap_follow_view (GraftMinimap *self)
{
  GraftCanvas *canvas = canvas_of (self);
  const GraftScene *scene = canvas->scene;
  gboolean useful = scene != NULL && canvas->workspace != NULL && canvas->width > 4 * WIDTH
                    && canvas->height > MIN_CANVAS_HEIGHT
                    && ((scene->width - 2 * SLACK) * canvas->zoom > canvas->width
                        || (scene->height - 2 * SLACK) * canvas->zoom > canvas->height);

  gtk_widget_set_child_visible (GTK_WIDGET (self), useful && graft_canvas_get_switch (canvas, "show-minimap")
                                                       && (self->held || !would_cover_selection (canvas)));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
graft_minimap_invalidate (GraftMinimap *self)
{
  graft_tiles_clear (self->tiles);
  graft_minimap_follow_view (self);
}

static void
graft_minimap_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                       int *natural, int *minimum_baseline, int *natural_baseline)
{
  const GraftScene *scene = canvas_of (GRAFT_MINIMAP (widget))->scene;

  *minimum = *natural =
      (orientation == GTK_ORIENTATION_HORIZONTAL) != (scene != NULL && scene->sideways) ? WIDTH : HEIGHT;
}

static void
graft_minimap_finalize (GObject *object)
{
  graft_tiles_free (GRAFT_MINIMAP (object)->tiles);
  G_OBJECT_CLASS (graft_minimap_parent_class)->finalize (object);
}

static void
graft_minimap_class_init (GraftMinimapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_minimap_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = graft_minimap_snapshot;
  GTK_WIDGET_CLASS (klass)->measure = graft_minimap_measure;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "minimap");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
graft_minimap_init (GraftMinimap *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  self->tiles = graft_tiles_new ();
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
}
