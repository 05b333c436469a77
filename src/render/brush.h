/* Shapes and text in a scene's units, drawn in device pixels. cairo's own coordinates overflow on a
 * tall picture, so everything is moved and cut to the area in doubles first. */
#pragma once

#include "render/paint.h"

/* Below each zoom, that much is left out. */
#define GRAFT_ZOOM_SMALL_TEXT 0.58
#define GRAFT_ZOOM_TITLES 0.32
#define GRAFT_ZOOM_CURVES 0.2
#define GRAFT_ZOOM_QUIET_WIRES 0.14

/* Between overview and detail a box is a chip: only its title, kept at the size that it has at this zoom. */
#define GRAFT_CHIP_ZOOM 0.8
/* In logical pixels: how far a chip can stick out of its box. */
#define GRAFT_CHIP_OVERHANG 64.0

static inline gboolean
graft_zoom_has_chips (double zoom)
{
  return zoom >= GRAFT_ZOOM_QUIET_WIRES && zoom < GRAFT_ZOOM_SMALL_TEXT;
}

typedef struct
{
  const GraftPainting *painting;
  const GraftScene *scene;
  const GraftTheme *theme;
  const GraftMarks *marks;
  cairo_t *cr;
  double zoom, scale;
  double hairline; /* in device pixels */
  GraftRect reach; /* in the scene: the area, and as far around it as anything sticks out */
  gboolean faded;
  gboolean one_ink; /* for text on a strong colour */
} GraftBrush;

GraftBrush graft_brush_new (const GraftPainting *painting, cairo_t *cr);
void graft_brush_set_color (const GraftBrush *brush, GraftColor color);
GraftMark graft_brush_get_box_mark (const GraftBrush *brush, const GraftBox *box);
GraftMark graft_brush_get_value_mark (const GraftBrush *brush, GraftId value);

/** A height in the scene, in device pixels. */
double graft_brush_y (const GraftBrush *brush, double y);
/** Where a vertical line of @width pixels lies on whole pixels. */
double graft_brush_line_x (const GraftBrush *brush, double x, double width);
/** A width in the scene, as whole pixels and at least a hairline. */
double graft_brush_line_width (const GraftBrush *brush, double width);

/** Adds the outline, @inset pixels inside @rect, with those radii at the top and the bottom. */
void graft_brush_add_rect (const GraftBrush *brush, GraftRect rect, double inset, double top, double bottom);
/** A rounded rectangle with a hairline border. */
void graft_brush_card (const GraftBrush *brush, GraftRect rect, double radius, GraftColor fill,
                       GraftColor border);
/** A line of @width around @rect, clear of its border. */
void graft_brush_ring (const GraftBrush *brush, GraftRect rect, double radius, double width,
                       GraftColor color);
void graft_brush_disc (const GraftBrush *brush, double x, double y, double radius, GraftColor color);
/** Fills a triangle that points right or down. */
void graft_brush_triangle (const GraftBrush *brush, double x, double y, gboolean down, GraftColor color);

/** Draws @text from @x, centred on @y, with @color for its plain ink. */
void graft_brush_text (const GraftBrush *brush, const GraftText *text, double x, double y, GraftColor color);
/** The same at a multiple of its size in the scene. */
void graft_brush_scaled_text (const GraftBrush *brush, const GraftText *text, double x, double y,
                              double factor, GraftColor color);
