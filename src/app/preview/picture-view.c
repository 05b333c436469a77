#include "app/preview/picture-view.h"

#include "app/preview/ink.h"
#include "app/shell/worker.h"

#include <math.h>

#define MARGIN 8
#define SCALE_ROOM 92
#define BAR_WIDTH 10
#define MARK_SIZE 3
#define MAX_MARKS 500
#define LARGEST_PIXEL 64.0
/* Below this the next picture comes so soon that clearing the last would only flicker. */
#define QUICK_ELEMENTS 1000000

struct _GraftPictureView
{
  GtkDrawingArea parent_instance;

  GraftPicture *picture;
  GraftPictureKind kind;
  GCancellable *drawing; /* nullable: set until the picture on show is the one asked for */

  double zoom;                 /* 1 fits the room */
  double centre_x, centre_y;   /* the part in the middle, from 0 to 1 */
  double dragged_x, dragged_y; /* the same when a drag began */
  double pointer_x, pointer_y;
  gboolean has_pointer;
};

G_DEFINE_FINAL_TYPE (GraftPictureView, graft_picture_view, GTK_TYPE_DRAWING_AREA)

static guint pointed_signal, activated_signal;

typedef struct
{
  double room_width, room_height;
  double left, top, scale;
} Placement;

static double
place_side (double room, double size, double *centre)
{
  double half = MIN (room / size / 2, 0.5);

  *centre = CLAMP (*centre, half, 1 - half);
  return MARGIN + round (room / 2 - *centre * size);
}

static Placement
place (GraftPictureView *self)
{
  Placement at = { MAX (gtk_widget_get_width (GTK_WIDGET (self)) - SCALE_ROOM - 2 * MARGIN, 1),
                   MAX (gtk_widget_get_height (GTK_WIDGET (self)) - 2 * MARGIN, 1) };
  double fit =
      MIN (MIN (at.room_width / self->picture->width, at.room_height / self->picture->height), LARGEST_PIXEL);

  self->zoom = CLAMP (self->zoom, 1, LARGEST_PIXEL / fit);
  at.scale = fit * self->zoom;
  at.left = place_side (at.room_width, at.scale * self->picture->width, &self->centre_x);
  at.top = place_side (at.room_height, at.scale * self->picture->height, &self->centre_y);
  return at;
}

static gint64
find_pixel (GraftPictureView *self)
{
  Placement at;
  double x, y;

  if (self->picture == NULL || self->drawing != NULL || !self->has_pointer)
    return -1;
  at = place (self);
  x = floor ((self->pointer_x - at.left) / at.scale);
  y = floor ((self->pointer_y - at.top) / at.scale);
  if (x < 0 || y < 0 || x >= self->picture->width || y >= self->picture->height
      || self->pointer_x > MARGIN + at.room_width)
    return -1;
  return (gint64) (y * self->picture->width + x);
}

static gint64
find_element (GraftPictureView *self)
{
  gint64 pixel = find_pixel (self);

  return pixel >= 0 ? self->picture->elements[pixel] : -1;
}

static void
locate_pixel (GraftPictureView *self, gint64 pixel, double *x, double *y)
{
  Placement at = place (self);
  gint64 row = pixel / self->picture->width, column = pixel % self->picture->width;

  *x = at.left + (column + 0.5) * at.scale;
  *y = at.top + (row + 0.5) * at.scale;
}

gboolean
graft_picture_view_locate (GraftPictureView *self, gint64 element, double *x, double *y)
{
  for (gint64 i = 0; self->picture != NULL && self->drawing == NULL
                     && i < (gint64) self->picture->width * self->picture->height;
       i++)
    if (self->picture->elements[i] == element)
      {
        locate_pixel (self, i, x, y);
        return TRUE;
      }
  return FALSE;
}

/* Drawing */

static void
draw_scale (GraftPictureView *self, cairo_t *cr, double x, double height)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  const GraftPicture *picture = self->picture;
  int length = (int) height - (picture->has_non_finite ? 24 : 0);

  for (int y = 0; !isnan (picture->low) && y < length; y++)
    {
      double level = 1 - (double) y / length;

      graft_ink_use_colour (cr,
                            self->kind == GRAFT_PICTURE_RGB ? 0x010101 * (guint32) (255 * level)
                                                            : graft_picture_get_colour (picture, level),
                            1);
      cairo_rectangle (cr, x, MARGIN + y, BAR_WIDTH, 1);
      cairo_fill (cr);
    }
  if (picture->has_non_finite)
    {
      graft_ink_use_colour (cr, GRAFT_NON_FINITE_COLOUR, 1);
      cairo_rectangle (cr, x, MARGIN + height - BAR_WIDTH, BAR_WIDTH, BAR_WIDTH);
      cairo_fill (cr);
    }

  graft_ink_use_text (GTK_WIDGET (self), cr, 0.8);
  if (picture->has_non_finite)
    graft_ink_write (cr, layout, _ ("NaN, Inf"), x + BAR_WIDTH + 5, MARGIN + height - BAR_WIDTH / 2.0, 0);
  for (int tick = 0; !isnan (picture->low) && tick <= 2; tick++)
    {
      g_autofree char *text =
          g_strdup_printf ("%.3g", picture->high / 2 * (2 - tick) + picture->low / 2 * tick);

      graft_ink_write (cr, layout, text, x + BAR_WIDTH + 5, MARGIN + 6 + (length - 12) * tick / 2.0, 0);
    }
}

/* Shrinking to fit would blur away a lone NaN or peak. */
static void
enlarge_outliers (GraftPictureView *self, cairo_t *cr, const Placement *at)
{
  const GraftPicture *picture = self->picture;
  int n_marked = 0;

  for (gint64 i = 0; n_marked < MAX_MARKS && i < (gint64) picture->width * picture->height; i++)
    if (picture->pixels[i] == GRAFT_NON_FINITE_COLOUR
        || (i == picture->peak && self->kind != GRAFT_PICTURE_RGB))
      {
        gint64 row = i / picture->width, column = i % picture->width;

        graft_ink_use_colour (cr, picture->pixels[i], 1);
        cairo_rectangle (cr, floor (at->left + column * at->scale), floor (at->top + row * at->scale),
                         MARK_SIZE, MARK_SIZE);
        cairo_fill (cr);
        n_marked++;
      }
}

static void
outline_pointed (GraftPictureView *self, cairo_t *cr, double size)
{
  double x, y;

  if (find_element (self) < 0 || size < 5)
    return;
  locate_pixel (self, find_pixel (self), &x, &y);
  cairo_rectangle (cr, x - size / 2, y - size / 2, size, size);
  cairo_set_source_rgb (cr, 0, 0, 0);
  cairo_set_line_width (cr, 3);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  GraftPictureView *self = GRAFT_PICTURE_VIEW (area);
  const GraftPicture *picture = self->picture;
  cairo_surface_t *surface;
  Placement at;

  if (picture == NULL)
    return;
  at = place (self);
  draw_scale (self, cr, round (MIN (at.left + at.scale * picture->width, MARGIN + at.room_width)) + 14,
              at.room_height);
  cairo_rectangle (cr, MARGIN, MARGIN, at.room_width, at.room_height);
  cairo_clip (cr);

  /* A copy, since GTK replays the drawing after the picture may be gone. */
  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, picture->width, picture->height);
  memcpy (cairo_image_surface_get_data (surface), picture->pixels,
          sizeof (guint32) * picture->width * picture->height);
  cairo_surface_mark_dirty (surface);
  cairo_save (cr);
  cairo_translate (cr, at.left, at.top);
  cairo_scale (cr, at.scale, at.scale);
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), at.scale < 1 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
  cairo_paint (cr);
  cairo_restore (cr);
  cairo_surface_destroy (surface);
  if (at.scale < 1)
    enlarge_outliers (self, cr, &at);
  outline_pointed (self, cr, at.scale);
}

/* The pointer */

static void
update (GraftPictureView *self)
{
  g_signal_emit (self, pointed_signal, 0, find_element (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
moved (GraftPictureView *self, double x, double y)
{
  self->pointer_x = x;
  self->pointer_y = y;
  self->has_pointer = TRUE;
  update (self);
}

static void
left (GraftPictureView *self)
{
  self->has_pointer = FALSE;
  update (self);
}

static gboolean
scrolled (GraftPictureView *self, double dx, double dy)
{
  Placement before, after;

  if (self->picture == NULL)
    return GDK_EVENT_PROPAGATE;
  before = place (self);
  self->zoom *= pow (1.3, -CLAMP (dy, -3, 3));
  after = place (self);
  self->centre_x +=
      ((self->pointer_x - before.left) / before.scale - (self->pointer_x - after.left) / after.scale)
      / self->picture->width;
  self->centre_y +=
      ((self->pointer_y - before.top) / before.scale - (self->pointer_y - after.top) / after.scale)
      / self->picture->height;
  update (self);
  return GDK_EVENT_STOP;
}

static void
pressed (GraftPictureView *self, int n_press, double x, double y)
{
  self->dragged_x = self->centre_x;
  self->dragged_y = self->centre_y;
  moved (self, x, y);
  if (n_press == 2 && find_element (self) >= 0)
    g_signal_emit (self, activated_signal, 0, find_element (self));
}

static void
dragged (GraftPictureView *self, double dx, double dy)
{
  if (self->picture == NULL)
    return;
  self->centre_x = self->dragged_x - dx / (place (self).scale * self->picture->width);
  self->centre_y = self->dragged_y - dy / (place (self).scale * self->picture->height);
  update (self);
}

/* Making the picture */

typedef struct
{
  GraftPictureView *view;
  GraftPictureKind kind;
  GraftTensor *tensor;
  GraftSlice slice;
  double aspect;
  GraftPicture *picture;
} DrawJob;

static void
draw_job_free (gpointer data)
{
  DrawJob *drawing = data;

  g_object_unref (drawing->view);
  graft_tensor_unref (drawing->tensor);
  g_clear_pointer (&drawing->picture, graft_picture_free);
  g_free (drawing);
}

static gboolean
draw_worker (gpointer data, const GraftJob *job, GError **error)
{
  DrawJob *drawing = data;

  drawing->picture =
      graft_picture_new (drawing->kind, &drawing->slice, drawing->tensor, drawing->aspect, job, error);
  return drawing->picture != NULL;
}

static void
take_picture (GraftPictureView *self, GraftPicture *picture, GraftPictureKind kind)
{
  g_autofree char *hint = NULL;

  if (picture == NULL || self->picture == NULL || picture->width != self->picture->width
      || picture->height != self->picture->height)
    self->zoom = 1;
  g_clear_pointer (&self->picture, graft_picture_free);
  self->picture = picture;
  self->kind = kind;
  if (picture != NULL && picture->step > 1)
    hint = g_strdup_printf (_ ("Each pixel shows the most extreme of %d × %d elements"), (int) picture->step,
                            (int) picture->step);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), hint);
  update (self);
}

static void
draw_done (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  DrawJob *drawing = data;

  if (drawing->view->drawing != window_job->job->cancellable)
    return;
  g_clear_object (&drawing->view->drawing);
  take_picture (drawing->view, g_steal_pointer (&drawing->picture), drawing->kind);
}

void
graft_picture_view_show (GraftPictureView *self, GraftPictureKind kind, const GraftTensor *tensor,
                         const GraftSlice *slice)
{
  GtkWidget *room = gtk_widget_get_parent (GTK_WIDGET (self));
  double width = gtk_widget_get_width (room) - SCALE_ROOM, height = gtk_widget_get_height (room);
  DrawJob *drawing;

  g_cancellable_cancel (self->drawing);
  g_clear_object (&self->drawing);
  if (tensor == NULL || tensor->count > QUICK_ELEMENTS)
    take_picture (self, NULL, kind);
  if (tensor == NULL)
    return;

  drawing = g_new (DrawJob, 1);
  *drawing = (DrawJob){ g_object_ref (self), kind, graft_tensor_ref (tensor), *slice,
                        width > 0 && height > 0 ? width / height : 2 };
  self->drawing = g_object_ref (graft_workspace_start_job (graft_workspace_of (GTK_WIDGET (self)),
                                                           _ ("Drawing the Tensor"), draw_worker, draw_done,
                                                           drawing, draw_job_free));
}

static void
graft_picture_view_finalize (GObject *object)
{
  GraftPictureView *self = GRAFT_PICTURE_VIEW (object);

  g_clear_pointer (&self->picture, graft_picture_free);
  g_clear_object (&self->drawing);
  G_OBJECT_CLASS (graft_picture_view_parent_class)->finalize (object);
}

static guint
add_element_signal (const char *name)
{
  return g_signal_new (name, GRAFT_TYPE_PICTURE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                       G_TYPE_INT64);
}

static void
graft_picture_view_class_init (GraftPictureViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_picture_view_finalize;
  pointed_signal = add_element_signal ("pointed");
  activated_signal = add_element_signal ("activated");
}

static void
add_controller (GraftPictureView *self, gpointer controller, const char *signal, GCallback handler)
{
  g_signal_connect_swapped (controller, signal, handler, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

static void
graft_picture_view_init (GraftPictureView *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (left), self);
  add_controller (self, motion, "motion", G_CALLBACK (moved));
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
                  G_CALLBACK (scrolled));
  add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (pressed));
  add_controller (self, gtk_gesture_drag_new (), "drag-update", G_CALLBACK (dragged));
}
