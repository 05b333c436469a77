#include "app/canvas/minimap.h"

#include "app/canvas/canvas-private.h"

#include <math.h>

#define WIDTH 116
#define HEIGHT 200
#define MAX_SCALE 0.15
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

static Mapping
get_mapping (GraftCanvas *canvas)
{
  const GraftScene *scene = canvas->scene;
  GraftRect view = graft_canvas_get_visible_rect (canvas);
  double across = fmin (MAX_SCALE, WIDTH / scene->width);
  double scale = fmin (across, fmax (HEIGHT / scene->height, fmin (TALL_SCALE, HEIGHT / 4.0 / view.height)));
  double beyond = scene->height * scale - HEIGHT, range = scene->height - view.height;
  Mapping mapping = { scale, { round ((scene->width * scale - WIDTH) / 2), round (beyond / 2) }, 1 / scale };

  if (beyond > 1)
    {
      mapping.origin.y = round (beyond * CLAMP (view.y / range, 0, 1));
      mapping.travel = range / (HEIGHT - view.height * scale);
    }
  return mapping;
}

static void
snapshot_marker (GtkSnapshot *snapshot, GraftRect view, const Mapping *mapping, GraftColor color)
{
  GdkRGBA fill = graft_color_to_rgba (color, 0.12F), line = graft_color_to_rgba (color, 0.9F);
  GskRoundedRect outline = { GRAPHENE_RECT_INIT (round (view.x * mapping->scale - mapping->origin.x),
                                                 round (view.y * mapping->scale - mapping->origin.y),
                                                 fmax (MIN_MARKER, round (view.width * mapping->scale)),
                                                 fmax (MIN_MARKER, round (view.height * mapping->scale))) };

  if (!graphene_rect_intersection (&outline.bounds, &GRAPHENE_RECT_INIT (0, 0, WIDTH, HEIGHT),
                                   &outline.bounds))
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
  Mapping mapping;

  if (canvas->scene == NULL)
    return;
  mapping = get_mapping (canvas);
  painting = graft_canvas_get_painting (canvas, mapping.scale,
                                        (GraftRect){ mapping.origin.x, mapping.origin.y, WIDTH, HEIGHT });
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, 0, WIDTH, HEIGHT));
  graft_tiles_snapshot (GRAFT_MINIMAP (widget)->tiles, &painting, widget, snapshot);
  gtk_snapshot_pop (snapshot);
  snapshot_marker (snapshot, graft_canvas_get_visible_rect (canvas), &mapping, painting.theme->accent);
}

/* A press outside the marker centres the view there. */
static void
on_drag_begin (GraftMinimap *self, double x, double y, GtkGesture *gesture)
{
  GraftCanvas *canvas = canvas_of (self);
  Mapping mapping = get_mapping (canvas);
  GraftRect view = graft_canvas_get_visible_rect (canvas);
  GraftRect spot = { (x + mapping.origin.x) / mapping.scale, (y + mapping.origin.y) / mapping.scale };
  GraftPoint at = graft_canvas_to_widget (canvas, spot.x, spot.y);

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  self->dragged = (GraftPoint){ 0, 0 };
  if (!graft_rect_touches (&spot, &view))
    graft_canvas_pan (canvas, at.x - canvas->width / 2.0, at.y - canvas->height / 2.0);
}

static void
on_drag_update (GraftMinimap *self, double dx, double dy)
{
  GraftCanvas *canvas = canvas_of (self);
  GraftRect view = graft_canvas_get_visible_rect (canvas);
  Mapping mapping;
  double down;

  if (canvas->scene == NULL)
    return;
  mapping = get_mapping (canvas);
  down = CLAMP ((dy - self->dragged.y) * mapping.travel, fmin (0, -view.y),
                fmax (0, canvas->scene->height - view.height - view.y));
  graft_canvas_pan (canvas, (dx - self->dragged.x) / mapping.scale * canvas->zoom, down * canvas->zoom);
  self->dragged = (GraftPoint){ dx, dy };
}

void
graft_minimap_follow_view (GraftMinimap *self)
{
  GraftCanvas *canvas = canvas_of (self);
  const GraftScene *scene = canvas->scene;
  gboolean useful = scene != NULL && canvas->width > 3 * WIDTH && canvas->height > HEIGHT + 80
                    && ((scene->width - 2 * SLACK) * canvas->zoom > canvas->width
                        || (scene->height - 2 * SLACK) * canvas->zoom > canvas->height);

  gtk_widget_set_child_visible (GTK_WIDGET (self), useful && canvas->show_minimap);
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
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? WIDTH : HEIGHT;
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
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
}
