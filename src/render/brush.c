#include "render/brush.h"

#include <math.h>

#define OVERHANG 14.0
#define FADED_SHARE 0.78
/* Of the font's size: how far the baseline lies below the middle of the letters. */
#define BASELINE_DROP 0.35

GraftBrush
graft_brush_new (const GraftPainting *painting, cairo_t *cr)
{
  double scale = painting->zoom * painting->density;
  GraftRect area = { painting->area.x / scale, painting->area.y / scale, painting->area.width / scale,
                     painting->area.height / scale };

  return (GraftBrush){
    painting,
    painting->scene,
    painting->theme,
    painting->marks,
    cr,
    painting->zoom,
    scale,
    .hairline = painting->lettering != NULL ? fmax (1, floor (scale)) : scale,
    .reach = graft_rect_grow (area, (graft_zoom_has_chips (painting->zoom) ? GRAFT_CHIP_OVERHANG : OVERHANG)
                                        / fmin (1, painting->zoom)),
  };
}

void
graft_brush_set_color (const GraftBrush *brush, GraftColor color)
{
  graft_set_color (brush->cr,
                   brush->faded ? graft_color_mix (color, brush->theme->background, FADED_SHARE) : color, 1);
}

GraftMark
graft_brush_get_box_mark (const GraftBrush *brush, const GraftBox *box)
{
  return brush->marks != NULL ? brush->marks->boxes[box - brush->scene->boxes] : 0;
}

GraftMark
graft_brush_get_value_mark (const GraftBrush *brush, GraftId value)
{
  return brush->marks != NULL ? brush->marks->values[value] : 0;
}

static double
device_x (const GraftBrush *brush, double x)
{
  return x * brush->scale - brush->painting->area.x;
}

double
graft_brush_y (const GraftBrush *brush, double y)
{
  return y * brush->scale - brush->painting->area.y;
}

static double
snap (const GraftBrush *brush, double pixels)
{
  return brush->painting->lettering != NULL ? floor (pixels + 0.5) : pixels;
}

double
graft_brush_line_x (const GraftBrush *brush, double x, double width)
{
  return snap (brush, device_x (brush, x) - width / 2) + width / 2;
}

double
graft_brush_line_width (const GraftBrush *brush, double width)
{
  return fmax (brush->hairline, snap (brush, width * brush->scale));
}

static void
add_corner (cairo_t *cr, double x, double y, double radius, int quarter)
{
  static const int across[] = { 1, 0, -1, 0, 1 }, down[] = { 0, 1, 0, -1, 0 };
  double inner = radius * 0.448;

  cairo_line_to (cr, x - radius * across[quarter], y - radius * down[quarter]);
  if (radius > 0)
    cairo_curve_to (cr, x - inner * across[quarter], y - inner * down[quarter],
                    x + inner * across[quarter + 1], y + inner * down[quarter + 1],
                    x + radius * across[quarter + 1], y + radius * down[quarter + 1]);
}

void
graft_brush_add_rect (const GraftBrush *brush, GraftRect rect, double inset, double top, double bottom)
{
  const GraftRect *area = &brush->painting->area;
  double far = 24 * fmax (1, brush->scale);
  double x0 = fmax (-far, snap (brush, device_x (brush, rect.x)));
  double y0 = fmax (-far, snap (brush, graft_brush_y (brush, rect.y)));
  double x1 = fmin (area->width + far, fmax (x0 + 1, snap (brush, device_x (brush, rect.x + rect.width))));
  double y1 =
      fmin (area->height + far, fmax (y0 + 1, snap (brush, graft_brush_y (brush, rect.y + rect.height))));

  gboolean square;

  if (x1 <= x0 || y1 <= y0)
    return;
  /* Square corners are much cheaper, and do when the round ones would be out of sight. */
  square = brush->zoom < GRAFT_ZOOM_CURVES || (x0 == -far && x1 == area->width + far);
  top = square || y0 == -far ? 0 : fmax (0, top * brush->scale - inset);
  bottom = square || y1 == area->height + far ? 0 : fmax (0, bottom * brush->scale - inset);
  cairo_new_sub_path (brush->cr);
  add_corner (brush->cr, x1 - inset, y0 + inset, top, 0);
  add_corner (brush->cr, x1 - inset, y1 - inset, bottom, 1);
  add_corner (brush->cr, x0 + inset, y1 - inset, bottom, 2);
  add_corner (brush->cr, x0 + inset, y0 + inset, top, 3);
  cairo_close_path (brush->cr);
}

/* Two fills cost less than a fill and a stroke. */
void
graft_brush_card (const GraftBrush *brush, GraftRect rect, double radius, GraftColor fill, GraftColor border)
{
  graft_brush_add_rect (brush, rect, 0, radius, radius);
  graft_brush_set_color (brush, border);
  cairo_fill (brush->cr);
  if (fill == border || fmin (rect.width, rect.height) * brush->scale <= 2 * brush->hairline)
    return;
  graft_brush_add_rect (brush, rect, brush->hairline, radius, radius);
  graft_brush_set_color (brush, fill);
  cairo_fill (brush->cr);
}

void
graft_brush_ring (const GraftBrush *brush, GraftRect rect, double radius, double width, GraftColor color)
{
  double line = snap (brush, width * brush->painting->density * fmax (1, brush->zoom));

  graft_brush_add_rect (brush, rect, -(graft_brush_line_width (brush, 2) + line / 2), radius, radius);
  graft_set_color (brush->cr, color, 1);
  cairo_set_line_width (brush->cr, line);
  cairo_stroke (brush->cr);
}

void
graft_brush_disc (const GraftBrush *brush, double x, double y, double radius, GraftColor color)
{
  cairo_new_sub_path (brush->cr);
  cairo_arc (brush->cr, graft_brush_line_x (brush, x, brush->hairline), graft_brush_y (brush, y),
             radius * brush->scale, 0, 2 * G_PI);
  graft_brush_set_color (brush, color);
  cairo_fill (brush->cr);
}

void
graft_brush_triangle (const GraftBrush *brush, double x, double y, gboolean down, GraftColor color)
{
  static const double corners[3][2] = { { -2.5, -4 }, { 3, 0 }, { -2.5, 4 } };

  for (int i = 0; i < 3; i++)
    cairo_line_to (brush->cr, device_x (brush, x + corners[i][down]),
                   graft_brush_y (brush, y + corners[i][!down]));
  graft_brush_set_color (brush, color);
  cairo_fill (brush->cr);
}

void
graft_brush_scaled_text (const GraftBrush *brush, const GraftText *text, double x, double y, double factor,
                         GraftColor color)
{
  const GraftTheme *theme = brush->theme;
  const GraftColor inks[GRAFT_N_INKS] = { color,
                                          theme->faint_text,
                                          theme->symbol,
                                          theme->same_text,
                                          graft_color_mix (theme->same_text, theme->symbol, 0.35),
                                          theme->quantised };
  double scale = brush->scale * factor;
  double baseline = graft_brush_y (brush, y) + BASELINE_DROP * graft_fonts_get_size (text->font) * scale;

  for (guint i = 0; i < text->n_runs; i++)
    {
      const GraftTextRun *run = &text->runs[i];
      double left = device_x (brush, x) + run->x * scale;
      double width = (i + 1 < text->n_runs ? run[1].x : text->width) - run->x;

      graft_brush_set_color (brush, brush->one_ink ? color : inks[run->ink]);
      if (brush->painting->lettering != NULL)
        {
          graft_lettering_stamp (brush->painting->lettering, brush->cr, text->font, run->text, width, scale,
                                 left, baseline);
          continue;
        }
      cairo_save (brush->cr);
      cairo_move_to (brush->cr, left, baseline);
      cairo_scale (brush->cr, scale, scale);
      graft_fonts_draw (brush->cr, text->font, run->text, FALSE);
      cairo_restore (brush->cr);
    }
}

void
graft_brush_text (const GraftBrush *brush, const GraftText *text, double x, double y, GraftColor color)
{
  graft_brush_scaled_text (brush, text, x, y, 1, color);
}
