/* Paints the part of the picture that is in sight, and over it what follows the pointer. */
#include "app/canvas/canvas-private.h"

#include <math.h>

#define HIGHLIGHT_REACH 72.0

const GraftTheme *
graft_canvas_get_theme (void)
{
  return graft_theme_get (adw_style_manager_get_dark (adw_style_manager_get_default ()));
}

GraftPainting
graft_canvas_get_painting (GraftCanvas *self, double zoom, GraftRect area)
{
  double density = gtk_widget_get_scale_factor (GTK_WIDGET (self));

  return (GraftPainting){
    self->scene,
    graft_canvas_get_theme (),
    graft_canvas_get_marks (self),
    self->lettering,
    zoom,
    density,
    { round (area.x * density), round (area.y * density), area.width * density, area.height * density },
  };
}

static void
paint_hover (GraftCanvas *self, const GraftPainting *painting, cairo_t *cr)
{
  const GraftPick *hover = &self->hover;

  if (hover->outlet != NULL && self->drag.kind != GRAFT_DRAG_WIRE)
    graft_paint_edge_highlight (painting, cr, hover->outlet, hover->edge);
  if (hover->box != NULL)
    graft_paint_box_highlight (painting, cr, hover->box);
}

static void
paint_drag (GraftCanvas *self, GraftColor color, cairo_t *cr)
{
  GraftPoint from = graft_canvas_to_widget (self, self->drag.start.x, self->drag.start.y),
             to = self->drag.pointer;
  double pull = (self->drag.origin == GRAFT_PICK_OUTPUT_PORT ? 1 : -1) * fmax (24, fabs (to.y - from.y) / 2);
  GraftPoint bend = graft_scene_turn_point (self->scene, 0, pull);

  if (self->drag.kind == GRAFT_DRAG_BAND)
    {
      cairo_rectangle (cr, round (from.x) + 0.5, round (from.y) + 0.5, round (to.x - from.x),
                       round (to.y - from.y));
      graft_set_color (cr, color, 0.12);
      cairo_fill_preserve (cr);
      cairo_set_line_width (cr, 1);
    }
  else
    {
      cairo_move_to (cr, from.x, from.y);
      cairo_curve_to (cr, from.x + bend.x, from.y + bend.y, to.x - bend.x, to.y - bend.y, to.x, to.y);
      cairo_set_line_width (cr, 2);
    }
  graft_set_color (cr, color, 1);
  cairo_stroke (cr);
}

/* What follows the pointer is painted over the tiles, which then need not change. */
static void
snapshot_feedback (GraftCanvas *self, const GraftPainting *painting, GtkSnapshot *snapshot)
{
  gboolean dragging = self->drag.kind == GRAFT_DRAG_BAND || self->drag.kind == GRAFT_DRAG_WIRE;
  graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, self->width, self->height);
  cairo_t *cr;

  if (!dragging && self->hover.box == NULL && self->hover.outlet == NULL)
    return;
  if (!dragging && self->hover.outlet == NULL)
    {
      GraftRect near = graft_rect_grow (self->hover.box->rect, HIGHLIGHT_REACH / fmin (1, self->zoom));
      GraftPoint corner = graft_canvas_to_widget (self, near.x, near.y);

      graphene_rect_init (&bounds, floor (corner.x), floor (corner.y), ceil (near.width * self->zoom),
                          ceil (near.height * self->zoom));
    }
  cr = gtk_snapshot_append_cairo (snapshot, &bounds);
  if (dragging)
    paint_drag (self, painting->theme->accent, cr);
  cairo_scale (cr, 1 / painting->density, 1 / painting->density);
  paint_hover (self, painting, cr);
  cairo_destroy (cr);
}

void
graft_canvas_paint (GraftCanvas *self, GtkSnapshot *snapshot)
{
  if (self->scene == NULL)
    return;

  GraftPainting painting = graft_canvas_get_painting (
      self, self->zoom, (GraftRect){ self->origin.x, self->origin.y, self->width, self->height });

  painting.names_frames = TRUE;
  graft_tiles_snapshot (self->tiles, &painting, GTK_WIDGET (self), snapshot);
  snapshot_feedback (self, &painting, snapshot);
}
