#include "render/paint-boxes.h"

#include "render/chips.h"

#include <math.h>

#define BOX_RADIUS 6.0
#define GROUP_RADIUS 8.0
#define FRAME_RADIUS 10.0
#define BADGE_RADIUS 7.0
#define MAX_TITLE_GROWTH 2.0
#define DISTANT_TITLE_HEIGHT 18.0
#define DISTANT_TITLE_SIZE 0.88

double
graft_box_get_radius (const GraftBox *box)
{
  if (box->kind == GRAFT_BOX_OPERATOR || graft_box_is_idiom (box))
    return box->quiet ? BOX_RADIUS - 1 : BOX_RADIUS;
  return box->kind == GRAFT_BOX_GROUP ? GROUP_RADIUS : fmin (box->rect.height, box->rect.width) / 2;
}

static GraftTitleColors
choose_colors (const GraftBrush *brush, const GraftBox *box, GraftMark mark)
{
  const GraftTheme *theme = brush->theme;
  GraftTitleColors plain = { theme->body, theme->border, theme->text };
  GraftTitleColors quiet = { theme->frame[0], theme->quiet_wire, theme->faint_text };

  if (mark & GRAFT_MARK_ALARM)
    return graft_theme_get_solid (theme, graft_theme_get (FALSE)->error);
  if (mark & GRAFT_MARK_CHANGED)
    return graft_theme_get_solid (theme, graft_theme_get (TRUE)->warning);
  if (mark & (GRAFT_MARK_ADDED | GRAFT_MARK_REMOVED))
    return graft_theme_get_solid (theme, mark & GRAFT_MARK_ADDED ? graft_theme_get (FALSE)->success
                                                                 : graft_theme_get (FALSE)->error);
  if (mark & GRAFT_MARK_LEVEL)
    return graft_theme_get_solid (theme,
                                  graft_theme_get_level (brush->marks->levels[box - brush->scene->boxes]));
  if (mark & GRAFT_MARK_STALE)
    return (GraftTitleColors){ theme->frame_border, theme->border, theme->faint_text };
  switch (graft_box_is_idiom (box) ? GRAFT_BOX_OPERATOR : box->kind)
    {
    case GRAFT_BOX_OPERATOR:
      if (box->quiet)
        return quiet;
      return brush->marks != NULL && brush->marks->tinting ? plain
                                                           : graft_theme_get_category (theme, box->category);
    case GRAFT_BOX_GROUP:
      if (box->helper)
        return quiet;
      return (GraftTitleColors){ graft_color_mix (theme->body, theme->accent, 0.08),
                                 graft_color_mix (theme->border, theme->accent, 0.35), theme->text };
    case GRAFT_BOX_UNDEFINED:
      return graft_theme_get_pale (theme, theme->error);
    case GRAFT_BOX_CAPTURE:
      return graft_theme_get_pale (theme, theme->symbol);
    default:
      return (GraftTitleColors){ theme->body, theme->wire, theme->text };
    }
}

static void
paint_rows (const GraftBrush *brush, const GraftBox *box, double indent, GraftColor color)
{
  for (guint i = box->first_row; i < box->first_row + box->n_rows; i++)
    {
      const GraftRow *row = &brush->scene->rows[i];
      GraftRect rect = graft_scene_get_row_rect (brush->scene, box, row);
      GraftMark mark = graft_brush_get_value_mark (brush, row->value);

      if (mark & (GRAFT_MARK_SELECTED | GRAFT_MARK_ERROR | GRAFT_MARK_WARNING))
        {
          GraftColor hue = mark & GRAFT_MARK_SELECTED ? brush->theme->accent
                           : mark & GRAFT_MARK_ERROR  ? brush->theme->error
                                                      : brush->theme->warning;

          graft_brush_card (brush, (GraftRect){ rect.x + 3, rect.y, rect.width - 6, rect.height }, 4,
                            graft_color_mix (brush->theme->body, hue, 0.18),
                            graft_color_mix (brush->theme->body, hue, 0.7));
        }
      graft_brush_text (brush, row->text, rect.x + indent, rect.y + rect.height / 2, color);
    }
}

static void
paint_titled_box (const GraftBrush *brush, const GraftBox *box, GraftTitleColors colors)
{
  GraftRect title = { box->rect.x, box->rect.y, box->rect.width, box->title_height };
  double radius = graft_box_get_radius (box), middle = title.y + title.height / 2;
  double spare = title.width - box->title->width - (box->opens ? 12 : 0);

  if (box->n_rows == 0 || box->quiet)
    graft_brush_card (brush, box->rect, radius, colors.fill, colors.border);
  else
    {
      graft_brush_card (brush, box->rect, radius, brush->theme->body,
                        graft_color_mix (brush->theme->border, colors.border, 0.45));
      graft_brush_add_rect (brush, title, 0, radius, 0);
      graft_brush_set_color (brush, colors.fill);
      cairo_fill (brush->cr);
      graft_brush_add_rect (brush, title, brush->hairline / 2, radius, 0);
      graft_brush_set_color (brush, colors.border);
      cairo_set_line_width (brush->cr, brush->hairline);
      cairo_stroke (brush->cr);
    }
  graft_brush_text (brush, box->title, title.x + (box->n_rows > 0 ? GRAFT_BOX_PADDING : spare / 2), middle,
                    colors.text);
  if (box->opens)
    graft_brush_triangle (brush, title.x + title.width - 11, middle, FALSE, colors.text);
  paint_rows (brush, box, GRAFT_BOX_PADDING, box->quiet ? colors.text : brush->theme->text);
}

static void
paint_group_title (const GraftBrush *brush, GraftRect rect, const GraftText *title, const GraftText *badge,
                   gboolean open, GraftColor color)
{
  double factor = CLAMP (GRAFT_CHIP_ZOOM / brush->zoom, 1, MAX_TITLE_GROWTH);
  double middle = rect.y + rect.height / 2 + 0.5, x = rect.x + GRAFT_EXPANDER_WIDTH;
  GraftTitleColors colors = graft_theme_get_solid (brush->theme, graft_theme_get (FALSE)->accent);

  if (brush->zoom < GRAFT_ZOOM_TITLES)
    return;
  graft_brush_triangle (brush, rect.x + GRAFT_EXPANDER_WIDTH / 2 + 1, middle, open, color);
  graft_brush_scaled_text (brush, title, x, middle, graft_zoom_has_chips (brush->zoom) ? factor : 1, color);
  if (badge == NULL || graft_zoom_has_chips (brush->zoom))
    return;
  x += title->width + 8;
  graft_brush_card (brush, (GraftRect){ x, middle - 8, badge->width + 12, 16 }, 8, colors.fill, colors.fill);
  graft_brush_text (brush, badge, x + 6, middle, colors.text);
}

/* A series is a stack of cards. */
static void
paint_closed_group (const GraftBrush *brush, const GraftBox *box, GraftTitleColors colors)
{
  GraftRect card = box->rect;

  if (box->badge != NULL)
    {
      card.height -= GRAFT_STACK_DEPTH;
      for (int depth = 2; depth > 0; depth--)
        graft_brush_card (brush,
                          (GraftRect){ card.x + 4 * depth, card.y + GRAFT_STACK_DEPTH * depth / 2,
                                       card.width - 8 * depth, card.height },
                          GROUP_RADIUS, colors.fill, colors.border);
    }
  graft_brush_card (brush, card, graft_box_get_radius (box), colors.fill, colors.border);
  card.height = box->title_height;
  paint_group_title (brush, card, box->title, box->badge, FALSE, colors.text);
  paint_rows (brush, box, GRAFT_EXPANDER_WIDTH, colors.text);
}

/* An exclamation mark on a disc, which stays large enough to find from afar. */
static void
paint_problem_badge (const GraftBrush *brush, GraftRect box, GraftColor color)
{
  double x = box.x, y = box.y + 1, radius = fmax (BADGE_RADIUS, 4 / brush->zoom);

  graft_brush_disc (brush, x, y, radius * 1.2, brush->theme->background);
  graft_brush_disc (brush, x, y, radius, color);
  if (brush->zoom < GRAFT_ZOOM_SMALL_TEXT)
    return;
  graft_brush_disc (brush, x, y + 3.4, 1.2, brush->theme->background);
  cairo_move_to (brush->cr, graft_brush_line_x (brush, x, brush->hairline), graft_brush_y (brush, y - 4.4));
  cairo_rel_line_to (brush->cr, 0, 5.4 * brush->scale);
  cairo_set_line_width (brush->cr, 2 * brush->scale);
  cairo_stroke (brush->cr);
}

static void
paint_note (const GraftBrush *brush, const GraftBox *box, const GraftText *note)
{
  GraftTitleColors colors = graft_theme_get_solid (brush->theme, graft_theme_get (FALSE)->accent);
  GraftRect pill = { box->rect.x + box->rect.width - note->width - 2, box->rect.y - 11, note->width + 12,
                     16 };

  graft_brush_card (brush, pill, 8, colors.fill, brush->theme->background);
  graft_brush_text (brush, note, pill.x + 6, pill.y + pill.height / 2, colors.text);
}

GraftRect
graft_box_get_outline (const GraftBrush *brush, const GraftBox *box)
{
  return graft_zoom_has_chips (brush->zoom) ? graft_chip_fit (brush->scene, box, brush->zoom).rect
                                            : box->rect;
}

/* Returns: its outline */
static GraftRect
paint_chip (const GraftBrush *brush, const GraftBox *box, GraftTitleColors colors)
{
  GraftChip chip = graft_chip_fit (brush->scene, box, brush->zoom);

  graft_brush_card (brush, chip.rect, graft_box_get_radius (box), colors.fill, colors.border);
  if (chip.factor > 0)
    graft_brush_scaled_text (brush, box->title,
                             chip.rect.x + (chip.rect.width - box->title->width * chip.factor) / 2,
                             chip.rect.y + chip.rect.height / 2, chip.factor, colors.text);
  return chip.rect;
}

void
graft_paint_box (GraftBrush *brush, const GraftBox *box)
{
  const GraftMark strong =
      GRAFT_MARK_LEVEL | GRAFT_MARK_ALARM | GRAFT_MARK_ADDED | GRAFT_MARK_REMOVED | GRAFT_MARK_CHANGED;
  GraftMark mark = graft_brush_get_box_mark (brush, box) | graft_brush_get_value_mark (brush, box->value);
  const GraftText *note = brush->marks != NULL ? brush->marks->notes[box - brush->scene->boxes] : NULL;
  GraftTitleColors colors = choose_colors (brush, box, mark);
  GraftRect outline = box->rect;

  brush->faded = brush->marks != NULL && brush->marks->tracing && !(mark & GRAFT_MARK_TRACED);
  brush->one_ink = (mark & strong) && (box->kind == GRAFT_BOX_GROUP || box->quiet);
  if (graft_zoom_has_chips (brush->zoom))
    outline = paint_chip (brush, box, colors);
  else if (brush->zoom < GRAFT_ZOOM_CURVES)
    graft_brush_card (brush, box->rect, 0, colors.border, colors.border);
  else if (box->kind == GRAFT_BOX_GROUP)
    paint_closed_group (brush, box, colors);
  else
    paint_titled_box (brush, box, colors);
  if (mark & GRAFT_MARK_SELECTED)
    graft_brush_ring (brush, outline, graft_box_get_radius (box), 2, brush->theme->accent);
  if (mark & (GRAFT_MARK_ERROR | GRAFT_MARK_WARNING))
    paint_problem_badge (brush, outline,
                         mark & GRAFT_MARK_ERROR ? brush->theme->error : brush->theme->warning);
  if (note != NULL && brush->zoom >= GRAFT_ZOOM_SMALL_TEXT)
    paint_note (brush, box, note);
  brush->faded = brush->one_ink = FALSE;
}

void
graft_paint_frame (GraftBrush *brush, const GraftFrame *frame)
{
  const GraftTheme *theme = brush->theme;
  gboolean selected = brush->marks != NULL && brush->marks->selected_group == frame->group;

  graft_brush_card (brush, frame->rect, FRAME_RADIUS, theme->frame[frame->group->depth % 2],
                    selected ? theme->accent : theme->frame_border);
  if (frame->rect.y + GRAFT_FRAME_TITLE_HEIGHT >= brush->reach.y)
    paint_group_title (brush, graft_frame_get_title_rect (frame), frame->title, frame->badge, TRUE,
                       selected ? theme->accent : theme->faint_text);
}

/* The name stands outside, to the left, level with the frame's top. Of frames that start at about the
 * same height only the outermost is named, unless that is a series, whose members say more. */
void
graft_paint_distant_title (GraftBrush *brush, const GraftFrame *frame)
{
  const GraftFrame *outermost = frame, *outer;
  double factor = DISTANT_TITLE_SIZE / brush->zoom, line = DISTANT_TITLE_HEIGHT / brush->zoom;

  if (frame->rect.height < line || frame->group->kind == GRAFT_GROUP_SERIES)
    return;
  for (; (outer = graft_scene_find_frame (brush->scene, outermost->group->parent)) != NULL; outermost = outer)
    if (outer->group->kind != GRAFT_GROUP_SERIES
        && (frame->rect.y - outer->rect.y < line
            || outer->rect.y + outer->rect.height - frame->rect.y < line))
      return;
  graft_brush_scaled_text (brush, frame->title, outermost->rect.x - (frame->title->width + 8) * factor,
                           frame->rect.y + line / 2, factor,
                           frame->group->n_children > 0 ? brush->theme->text : brush->theme->faint_text);
}
