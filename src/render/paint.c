#include "render/paint.h"

#include "render/paint-boxes.h"

#include <math.h>

#define ARROW_LENGTH 5.5
#define ARROW_HALF_WIDTH 3.0
#define PORT_RADIUS 3.5
/* In logical pixels: how far left of the picture a frame's name can start. */
#define DISTANT_TITLE_REACH 480.0

/* In the order of painting. */
typedef enum
{
  WIRE_FADED,
  WIRE_QUIET,
  WIRE_PLAIN,
  WIRE_TRACED,
  WIRE_WARNING,
  WIRE_ERROR,
  WIRE_SELECTED,
  N_WIRE_STYLES
} WireStyle;

GraftMarks *
graft_marks_new (const GraftScene *scene)
{
  GraftMarks *marks = g_new0 (GraftMarks, 1);

  marks->boxes = g_new0 (guint16, scene->n_boxes);
  marks->values = g_new0 (guint8, scene->value_limit);
  marks->levels = g_new0 (float, scene->n_boxes);
  marks->notes = g_new0 (const GraftText *, scene->n_boxes);
  return marks;
}

void
graft_marks_free (GraftMarks *marks)
{
  g_free (marks->boxes);
  g_free (marks->values);
  g_free (marks->levels);
  g_free ((gpointer) marks->notes);
  g_free (marks);
}

static WireStyle
style_of_outlet (const GraftBrush *brush, const GraftOutlet *outlet)
{
  const GraftBox *box = &brush->scene->boxes[outlet->box];
  GraftMark mark = graft_brush_get_value_mark (brush, outlet->value);

  if (mark & GRAFT_MARK_SELECTED)
    return WIRE_SELECTED;
  if (brush->marks != NULL && brush->marks->tracing)
    return mark & GRAFT_MARK_TRACED ? WIRE_TRACED : WIRE_FADED;
  if ((mark & GRAFT_MARK_ERROR) || box->kind == GRAFT_BOX_UNDEFINED)
    return WIRE_ERROR;
  if (mark & GRAFT_MARK_WARNING)
    return WIRE_WARNING;
  return box->quiet ? WIRE_QUIET : WIRE_PLAIN;
}

static WireStyle
style_of_wire (const GraftBrush *brush, const GraftWire *wire)
{
  WireStyle style = style_of_outlet (brush, &brush->scene->outlets[wire->outlet]);
  const GraftBox *target =
      wire->edge != GRAFT_NONE ? &brush->scene->boxes[brush->scene->edges[wire->edge].to] : NULL;

  if (style == WIRE_TRACED && target != NULL
      && !(graft_brush_get_box_mark (brush, target) & GRAFT_MARK_TRACED))
    return WIRE_FADED;
  return style == WIRE_PLAIN && target != NULL && target->quiet ? WIRE_QUIET : style;
}

static GraftColor
color_of_style (const GraftBrush *brush, WireStyle style)
{
  const GraftTheme *theme = brush->theme;
  const GraftColor colors[N_WIRE_STYLES] = { theme->frame_border, theme->quiet_wire, theme->wire,
                                             theme->accent,       theme->warning,    theme->error,
                                             theme->accent };

  /* A line cannot get thinner than a pixel, so from afar it gets paler. */
  if (style == WIRE_PLAIN && brush->scale < 1)
    return graft_color_mix (theme->wire, theme->quiet_wire, fmin (0.7, 1 - brush->scale));
  return colors[style];
}

static double
clamp_y (const GraftBrush *brush, double y)
{
  return graft_brush_y (brush, CLAMP (y, brush->reach.y - 128, brush->reach.y + brush->reach.height + 128));
}

static void
fill_upright (const GraftBrush *brush, double x, double from, double to, double width)
{
  double top = floor (clamp_y (brush, MIN (from, to))), bottom = ceil (clamp_y (brush, MAX (from, to)));

  if (from == to)
    return;
  cairo_rectangle (brush->cr, x - width / 2, top, width, bottom - top);
  cairo_fill (brush->cr);
}

/* In flow coordinates. Upright parts are rectangles, which cost a fraction of a stroke. */
static void
paint_curve (const GraftBrush *brush, const GraftWire *wire, double width)
{
  const GraftCurve *curve = &wire->curve;
  gboolean arrow = wire->edge != GRAFT_NONE && brush->zoom >= GRAFT_ZOOM_TITLES;
  double x0 = graft_brush_line_x (brush, curve->x0, width), x1 = graft_brush_line_x (brush, curve->x1, width);
  double end = curve->y1 - (arrow ? ARROW_LENGTH - 1 : 0);
  cairo_t *cr = brush->cr;

  if (x0 == x1)
    fill_upright (brush, x0, curve->y0, end, width);
  else
    {
      fill_upright (brush, x0, curve->y0, curve->y_bend0, width);
      fill_upright (brush, x1, curve->y_bend1, end, width);
      cairo_move_to (cr, x0, clamp_y (brush, curve->y_bend0));
      if (brush->zoom < GRAFT_ZOOM_CURVES)
        cairo_line_to (cr, x1, clamp_y (brush, curve->y_bend1));
      else
        cairo_curve_to (cr, x0, clamp_y (brush, curve->y_pull0), x1, clamp_y (brush, curve->y_pull1), x1,
                        clamp_y (brush, curve->y_bend1));
      cairo_set_line_width (cr, width * 1.1);
      cairo_stroke (cr);
    }
  if (arrow)
    {
      double half = ARROW_HALF_WIDTH * brush->scale + (width - brush->hairline) / 2;

      cairo_move_to (cr, x1, clamp_y (brush, curve->y1) + 0.5);
      cairo_rel_line_to (cr, -half, -(ARROW_LENGTH + 0.5) * brush->scale);
      cairo_rel_line_to (cr, 2 * half, 0);
      cairo_fill (cr);
    }
}

static void
paint_wire (const GraftBrush *brush, const GraftWire *wire, double width)
{
  if (!brush->scene->sideways)
    {
      paint_curve (brush, wire, width);
      return;
    }

  GraftPainting painting = *brush->painting;
  GraftBrush turned = *brush;

  painting.area = graft_scene_turn_rect (brush->scene, painting.area);
  turned.reach = graft_scene_turn_rect (brush->scene, turned.reach);
  turned.painting = &painting;
  cairo_save (brush->cr);
  cairo_transform (brush->cr, &(cairo_matrix_t){ .xy = 1, .yx = 1 });
  paint_curve (&turned, wire, width);
  cairo_restore (brush->cr);
}

static double
bold_width (const GraftBrush *brush)
{
  return fmax (graft_brush_line_width (brush, 2), brush->zoom < GRAFT_ZOOM_CURVES ? 1 : 2);
}

static void
paint_wires (const GraftBrush *brush, const GArray *visible)
{
  g_autofree guint8 *styles = g_new (guint8, visible->len);

  for (guint i = 0; i < visible->len; i++)
    styles[i] = style_of_wire (brush, &brush->scene->wires[g_array_index (visible, guint, i)]);
  for (WireStyle style = brush->zoom < GRAFT_ZOOM_QUIET_WIRES ? WIRE_PLAIN : 0; style < N_WIRE_STYLES;
       style++)
    {
      graft_brush_set_color (brush, color_of_style (brush, style));
      for (guint i = 0; i < visible->len; i++)
        if (styles[i] == style)
          paint_wire (brush, &brush->scene->wires[g_array_index (visible, guint, i)],
                      style > WIRE_TRACED ? bold_width (brush) : brush->hairline);
    }
}

static void
paint_label (GraftBrush *brush, const GraftOutlet *outlet)
{
  WireStyle style = style_of_outlet (brush, outlet);
  GraftColor color = style == WIRE_QUIET ? brush->theme->faint_text : brush->theme->text;

  if (outlet->label == NULL)
    return;
  brush->faded = style == WIRE_FADED;
  graft_brush_text (brush, outlet->label, outlet->label_x, outlet->label_y + GRAFT_LABEL_HEIGHT / 2 + 1,
                    style > WIRE_TRACED ? color_of_style (brush, style) : color);
  brush->faded = FALSE;
}

static void
paint_distant_titles (GraftBrush *brush, GArray *visible)
{
  GraftRect reach = brush->reach;

  reach.x = 0;
  reach.width = brush->scene->width;
  graft_scene_query (brush->scene, GRAFT_PART_FRAME, &reach, visible);
  for (guint i = 0; i < visible->len; i++)
    {
      const GraftFrame *frame = &brush->scene->frames[g_array_index (visible, guint, i)];

      if (frame->rect.y >= reach.y - 8 / brush->zoom)
        graft_paint_distant_title (brush, frame);
    }
}

GraftRect
graft_painting_get_inked_area (const GraftPainting *painting)
{
  double scale = painting->zoom * painting->density;
  double left = painting->names_frames && painting->zoom < GRAFT_ZOOM_TITLES
                    ? DISTANT_TITLE_REACH * painting->density
                    : 0;

  return graft_rect_grow (
      (GraftRect){ -left, 0, painting->scene->width * scale + left, painting->scene->height * scale },
      GRAFT_CHIP_OVERHANG * painting->density);
}

void
graft_paint_scene (const GraftPainting *painting, cairo_t *cr)
{
  GraftBrush brush = graft_brush_new (painting, cr);
  const GraftScene *scene = painting->scene;
  g_autoptr (GArray) visible = g_array_new (FALSE, FALSE, sizeof (guint));

  graft_brush_set_color (&brush, painting->theme->background);
  cairo_paint (cr);

  graft_scene_query (scene, GRAFT_PART_FRAME, &brush.reach, visible);
  for (guint i = 0; i < visible->len; i++)
    graft_paint_frame (&brush, &scene->frames[g_array_index (visible, guint, i)]);

  graft_scene_query (scene, GRAFT_PART_WIRE, &brush.reach, visible);
  paint_wires (&brush, visible);

  graft_scene_query (scene, GRAFT_PART_BOX, &brush.reach, visible);
  for (guint i = 0; i < visible->len; i++)
    graft_paint_box (&brush, &scene->boxes[g_array_index (visible, guint, i)]);

  if (brush.zoom >= GRAFT_ZOOM_SMALL_TEXT)
    {
      graft_scene_query (scene, GRAFT_PART_OUTLET, &brush.reach, visible);
      for (guint i = 0; i < visible->len; i++)
        paint_label (&brush, &scene->outlets[g_array_index (visible, guint, i)]);
    }
  if (brush.zoom < GRAFT_ZOOM_TITLES && painting->names_frames && !scene->sideways)
    paint_distant_titles (&brush, visible);
}

static void
ring_box (const GraftBrush *brush, const GraftBox *box)
{
  if (graft_rect_touches (&box->rect, &brush->reach)
      && !(graft_brush_get_box_mark (brush, box) & GRAFT_MARK_SELECTED))
    graft_brush_ring (brush, graft_box_get_outline (brush, box), graft_box_get_radius (box), 1,
                      brush->theme->accent);
}

static void
highlight_wire (const GraftBrush *brush, guint index)
{
  GraftRect bounds = graft_scene_get_bounds (brush->scene, GRAFT_PART_WIRE, index);

  if (graft_rect_touches (&bounds, &brush->reach))
    paint_wire (brush, &brush->scene->wires[index], bold_width (brush));
}

void
graft_paint_edge_highlight (const GraftPainting *painting, cairo_t *cr, const GraftOutlet *outlet,
                            const GraftEdge *edge)
{
  GraftBrush brush = graft_brush_new (painting, cr);
  const GraftScene *scene = painting->scene;
  g_autoptr (GArray) visible = g_array_new (FALSE, FALSE, sizeof (guint));

  graft_brush_set_color (&brush, painting->theme->accent);
  if (edge != NULL)
    for (guint wire = edge->last_wire; wire != GRAFT_NONE; wire = scene->wires[wire].previous)
      highlight_wire (&brush, wire);
  else
    graft_scene_query (scene, GRAFT_PART_WIRE, &brush.reach, visible);
  for (guint i = 0; i < visible->len; i++)
    if (&scene->outlets[scene->wires[g_array_index (visible, guint, i)].outlet] == outlet)
      highlight_wire (&brush, g_array_index (visible, guint, i));

  ring_box (&brush, &scene->boxes[outlet->box]);
  for (guint e = outlet->first_edge; e != GRAFT_NONE; e = scene->edges[e].next)
    if (edge == NULL || edge == &scene->edges[e])
      ring_box (&brush, &scene->boxes[scene->edges[e].to]);
}

static void
paint_port (const GraftBrush *brush, GraftPoint at)
{
  graft_brush_disc (brush, at.x, at.y, PORT_RADIUS, brush->theme->accent);
  graft_brush_disc (brush, at.x, at.y, PORT_RADIUS - 1.5, brush->theme->body);
}

void
graft_paint_box_highlight (const GraftPainting *painting, cairo_t *cr, const GraftBox *box)
{
  GraftBrush brush = graft_brush_new (painting, cr);
  const GraftScene *scene = painting->scene;

  ring_box (&brush, box);
  if (brush.zoom < GRAFT_ZOOM_SMALL_TEXT || box->kind == GRAFT_BOX_GROUP)
    return;
  for (guint i = box->first_edge; i < box->first_edge + box->n_edges; i++)
    if (scene->edges[i].input >= 0)
      paint_port (&brush, graft_scene_get_arrival (scene, &scene->edges[i]));
  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    paint_port (&brush, graft_scene_get_departure (scene, &scene->outlets[i]));
}
