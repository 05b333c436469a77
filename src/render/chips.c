#include "render/chips.h"

#include "render/brush.h"

#include <math.h>

/* Both are for a title of its natural size. */
#define TITLE_HEIGHT 16.0
#define TITLE_PADDING 5.0
#define CLEARANCE 4.0
/* Of its natural size on screen: a smaller title is a smudge. */
#define LEAST_READABLE 0.48
/* Sizes come in steps, so that equal titles share their pixels. */
#define SIZE_STEP 0.04

static double
get_half_width (const GraftBox *box)
{
  return box->title->width / 2 + TITLE_PADDING;
}

/* How far both can grow before they meet each other, or the other's box, in both directions. */
static double
get_room_beside (const GraftBox *box, const GraftBox *other)
{
  double dx = fabs (graft_rect_get_centre (box->rect).x - graft_rect_get_centre (other->rect).x) - CLEARANCE;
  double dy = fabs (graft_rect_get_centre (box->rect).y - graft_rect_get_centre (other->rect).y) - CLEARANCE;

  return fmin (fmax (dx / (get_half_width (box) + get_half_width (other)), dy / TITLE_HEIGHT),
               fmax ((dx - other->rect.width / 2) / get_half_width (box),
                     (2 * dy - other->rect.height) / TITLE_HEIGHT));
}

static GraftRect
get_title_rect (const GraftBox *box, double factor)
{
  GraftPoint centre = graft_rect_get_centre (box->rect);
  double half = get_half_width (box) * factor;

  return (GraftRect){ centre.x - half, centre.y - TITLE_HEIGHT * factor / 2, 2 * half,
                      TITLE_HEIGHT * factor };
}

GraftChip
graft_chip_fit (const GraftScene *scene, const GraftBox *box, double zoom)
{
  g_autoptr (GArray) near = g_array_new (FALSE, FALSE, sizeof (guint));
  double reach = (GRAFT_CHIP_OVERHANG - CLEARANCE) / zoom;
  double factor = fmin (GRAFT_CHIP_ZOOM / zoom, (box->rect.width / 2 + reach) / get_half_width (box));
  GraftRect around = get_title_rect (box, factor);

  around = (GraftRect){ around.x - reach, around.y - around.height / 2, around.width + 2 * reach,
                        2 * around.height };
  graft_scene_query (scene, GRAFT_PART_BOX, &around, near);
  for (guint i = 0; i < near->len; i++)
    if (&scene->boxes[g_array_index (near, guint, i)] != box)
      factor = fmin (factor, get_room_beside (box, &scene->boxes[g_array_index (near, guint, i)]));
  factor = floor (factor * zoom / SIZE_STEP + 1e-6) * SIZE_STEP / zoom;
  if (factor * zoom < LEAST_READABLE - 1e-6)
    return (GraftChip){ box->rect, 0 };
  return (GraftChip){ graft_rect_union (box->rect, get_title_rect (box, factor)), factor };
}
