/* The size of each box, and where its ports and labels sit. */
#include "layout/scene-private.h"

#include <math.h>

#define TITLE_HEIGHT 24.0
#define QUIET_TITLE_HEIGHT 18.0
#define GROUP_TITLE_HEIGHT 26.0
#define MIN_WIDTH 44.0
#define OPENER_WIDTH 14.0
#define BADGE_PADDING 20.0
#define ROWS_PADDING 4.0
#define PORT_SPACING 16.0
#define PORT_INSET 8.0
#define MIN_PORT_SPACING 8.0
#define LABEL_INDENT 5.0
#define LABEL_MARGIN 12.0
#define FAN_HEIGHT 18.0
/* The main path starts at the first input, unless another leads through clearly more. */
#define FIRST_INPUT_WEIGHT 100

const GraftText *
graft_scene_set_badge (GraftScene *scene, const GraftGroup *group)
{
  g_autofree char *count = NULL;

  if (group->n_repeats == 0)
    return NULL;
  count = g_strdup_printf (
      group->alike ? "×%u" : g_dngettext (GETTEXT_PACKAGE, "%u block", "%u blocks", group->n_repeats),
      group->n_repeats);
  graft_typesetter_add (scene->setter, GRAFT_INK_PLAIN, count);
  return graft_typesetter_finish (scene->setter, GRAFT_FONT_SMALL);
}

double
graft_group_title_width (const GraftText *title, const GraftText *badge)
{
  return GRAFT_EXPANDER_WIDTH + title->width + (badge != NULL ? badge->width + BADGE_PADDING : 0)
         + GRAFT_BOX_PADDING;
}

double
graft_outlet_get_lane (const GraftOutlet *outlet)
{
  return outlet->label_x - LABEL_INDENT;
}

GraftRect
graft_scene_get_label_room (const GraftScene *scene, const GraftOutlet *outlet)
{
  GraftPoint size = graft_scene_turn_point (
      scene, outlet->label->width + (scene->sideways ? LABEL_INDENT : 0), GRAFT_LABEL_HEIGHT);

  return (GraftRect){ outlet->label_x, outlet->label_y, size.x, ceil (size.y) };
}

/* Boxes come in the order of the flow, so a box's own index tells which edges run against it. Boxes of
 * values have either no inputs or no outputs, and stand anywhere. */
static void
mark_backward_edges (GraftScene *scene)
{
  for (guint i = 0; i < scene->n_edges; i++)
    {
      GraftEdge *edge = &scene->edges[i];
      guint from = scene->outlets[edge->outlet].box;

      edge->backward = from >= edge->to && scene->boxes[from].value == 0;
    }
}

static void
mark_main_path (GraftScene *scene)
{
  g_autofree guint64 *weight = g_new0 (guint64, scene->n_boxes);
  g_autofree guint *arrival = g_new (guint, scene->n_boxes);
  guint end = 0;

  memset (arrival, 0xff, scene->n_boxes * sizeof (guint));
  for (guint i = 0; i < scene->n_boxes; i++)
    {
      const GraftBox *box = &scene->boxes[i];

      for (guint e = box->first_edge; e < box->first_edge + box->n_edges && !box->helper; e++)
        {
          guint64 before = weight[scene->outlets[scene->edges[e].outlet].box] + 1;

          if (!scene->edges[e].backward && before > weight[i])
            {
              weight[i] = before;
              arrival[i] = e;
            }
        }
      weight[i] += (guint64) (graft_box_get_weight (box) + (i == 0 && box->leads ? FIRST_INPUT_WEIGHT : 0))
                   << 12;
      if (weight[i] > weight[end])
        end = i;
    }
  for (guint e = arrival[end]; e != GRAFT_NONE; e = arrival[scene->outlets[scene->edges[e].outlet].box])
    scene->edges[e].main = TRUE;
}

guint
graft_box_get_weight (const GraftBox *box)
{
  if (box->helper)
    return 0;
  if (box->kind == GRAFT_BOX_GROUP && !graft_box_is_idiom (box))
    return box->group->kind == GRAFT_GROUP_LOOSE ? 4 : 4 * box->group->n_boxes;
  return box->category == GRAFT_CATEGORY_LAYER || box->category == GRAFT_CATEGORY_ATTENTION ? 12 : 1;
}

static double
content_width (const GraftScene *scene, const GraftBox *box)
{
  double width = box->title->width + 2 * GRAFT_BOX_PADDING + (box->opens ? OPENER_WIDTH : 0);
  double indent = GRAFT_BOX_PADDING;

  if (box->kind == GRAFT_BOX_GROUP)
    {
      width = graft_group_title_width (box->title, box->badge);
      indent = GRAFT_EXPANDER_WIDTH;
    }
  else if (box->kind != GRAFT_BOX_OPERATOR)
    width += GRAFT_BOX_PADDING;
  for (guint i = 0; i < box->n_rows; i++)
    width = fmax (width, indent + scene->rows[box->first_row + i].text->width + GRAFT_BOX_PADDING);
  return width;
}

/* The main path gets the centre, so that it runs straight, unless that would crowd the others.
 * @main: its index, or GRAFT_NONE */
static double
port_offset (const GraftBox *box, guint index, guint count, guint main)
{
  double half = box->rect.width / 2 - PORT_INSET, centre = (count - 1) / 2.0;

  if (main != GRAFT_NONE && MAX (main, count - 1 - main) * MIN_PORT_SPACING <= half)
    centre = main;
  return box->rect.width / 2
         + round (fmin (PORT_SPACING, half / fmax (1, fmax (centre, count - 1 - centre))) * (index - centre));
}

static gboolean
carries_main_path (const GraftScene *scene, const GraftOutlet *outlet)
{
  for (guint e = outlet->first_edge; e != GRAFT_NONE; e = scene->edges[e].next)
    if (scene->edges[e].main)
      return TRUE;
  return FALSE;
}

/* A group's outputs have no order of their own, and only the first can run straight down. */
static void
put_main_outlet_first (GraftScene *scene, GraftBox *box)
{
  for (guint *slot = &box->first_outlet; *slot != GRAFT_NONE; slot = &scene->outlets[*slot].next)
    if (carries_main_path (scene, &scene->outlets[*slot]))
      {
        guint found = *slot;

        *slot = scene->outlets[found].next;
        scene->outlets[found].next = box->first_outlet;
        box->first_outlet = found;
        return;
      }
}

/* Outputs that all have one shape share a label. Otherwise their edges fan out to make room for each. */
static void
place_outlets (GraftScene *scene, GraftBox *box, guint count)
{
  gboolean alike = TRUE, leads = count > 0 && carries_main_path (scene, &scene->outlets[box->first_outlet]);
  double free_from = 0;
  guint index = 0;

  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    alike &= scene->outlets[i].label == scene->outlets[box->first_outlet].label;
  box->fan_height = alike ? 0 : FAN_HEIGHT;
  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    {
      GraftOutlet *outlet = &scene->outlets[i];

      outlet->x = port_offset (box, index++, count, leads ? 0 : GRAFT_NONE);
      outlet->label_x = fmax (outlet->x, free_from) + LABEL_INDENT;
      outlet->label_y = box->rect.height + box->fan_height + (scene->sideways ? LABEL_INDENT : 1);
      if (alike && outlet->next != GRAFT_NONE)
        outlet->label = NULL;
      else
        free_from = ceil (outlet->label_x + graft_scene_get_label_room (scene, outlet).width + LABEL_MARGIN);
    }
}

/* Returns: the input that the main path takes, else the only one with data, else GRAFT_NONE */
static guint
find_leading_input (const GraftScene *scene, const GraftBox *box)
{
  guint with_data = GRAFT_NONE, count = 0;

  for (guint i = 0; i < box->n_edges; i++)
    {
      const GraftEdge *edge = &scene->edges[box->first_edge + i];

      if (edge->main)
        return i;
      if (!scene->boxes[scene->outlets[edge->outlet].box].helper && count++ == 0)
        with_data = i;
    }
  return count == 1 ? with_data : GRAFT_NONE;
}

static void
size_box (GraftScene *scene, GraftBox *box)
{
  guint n_outlets = 0, main = find_leading_input (scene, box);
  double for_ports;

  for (guint i = box->first_outlet; i != GRAFT_NONE; i = scene->outlets[i].next)
    n_outlets++;
  for_ports = MAX (n_outlets, box->n_edges) * MIN_PORT_SPACING + PORT_INSET;
  box->rect.width = 2 * ceil (fmax (content_width (scene, box), MIN_WIDTH) / 2);
  box->title_height = box->kind == GRAFT_BOX_GROUP && !graft_box_is_idiom (box) ? GROUP_TITLE_HEIGHT
                      : box->quiet                                              ? QUIET_TITLE_HEIGHT
                                                                                : TITLE_HEIGHT;
  box->rect.height = box->title_height + (box->n_rows > 0 ? box->n_rows * GRAFT_ROW_HEIGHT + ROWS_PADDING : 0)
                     + (box->badge != NULL ? GRAFT_STACK_DEPTH : 0);
  box->rect = graft_scene_turn_rect (scene, box->rect);
  box->rect.width = fmax (box->rect.width, for_ports);
  if (scene->sideways && box->n_rows == 0)
    box->title_height = box->rect.width;
  for (guint i = 0; i < box->n_edges; i++)
    scene->edges[box->first_edge + i].x =
        box->kind == GRAFT_BOX_GROUP ? box->rect.width / 2 : port_offset (box, i, box->n_edges, main);
  if (box->kind == GRAFT_BOX_GROUP)
    put_main_outlet_first (scene, box);
  place_outlets (scene, box, n_outlets);
}

void
graft_scene_size_boxes (GraftScene *scene)
{
  if (scene->n_boxes == 0)
    return;
  mark_backward_edges (scene);
  mark_main_path (scene);
  for (guint i = 0; i < scene->n_boxes; i++)
    size_box (scene, &scene->boxes[i]);
}
