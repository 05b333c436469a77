/* Finds the parts within an area. Pictures are tall, so the index is a list for each band across the flow. */
#include "layout/scene-private.h"

#define BAND_HEIGHT 512.0
/* Each tier has bands this much higher, and holds the parts too tall for the one below. */
#define TIER_FACTOR 8
#define N_TIERS 7

struct _GraftBands
{
  guint first_band[N_TIERS + 1];
  GraftArena *arena;
  GraftBuckets lists[GRAFT_N_PARTS]; /* by band, of all tiers in turn */
};

static double
band_height (int tier)
{
  double height = BAND_HEIGHT;

  while (tier-- > 0)
    height *= TIER_FACTOR;
  return height;
}

static guint
band_at (const GraftBands *bands, int tier, double y)
{
  double last = bands->first_band[tier + 1] - bands->first_band[tier] - 1, band = y / band_height (tier);

  return bands->first_band[tier] + (guint) CLAMP (band, 0, last);
}

/* A part is listed once, where it starts, in the lowest tier whose bands are as high as it is. */
static GraftBuckets
list_parts (const GraftBands *bands, const GraftScene *scene, GraftPart part, guint count)
{
  g_autofree guint *band = g_new (guint, count);

  for (guint i = 0; i < count; i++)
    {
      GraftRect bounds = graft_scene_turn_rect (scene, graft_scene_get_bounds (scene, part, i));
      int tier = 0;

      while (tier + 1 < N_TIERS && bounds.height > band_height (tier))
        tier++;
      band[i] = band_at (bands, tier, bounds.y);
    }
  return graft_buckets_new (bands->arena, band, count, bands->first_band[N_TIERS]);
}

GraftBands *
graft_bands_new (const GraftScene *scene)
{
  const guint counts[GRAFT_N_PARTS] = { scene->n_frames, scene->n_wires, scene->n_outlets, scene->n_boxes };
  GraftBands *bands = g_new0 (GraftBands, 1);
  double length = scene->sideways ? scene->width : scene->height;

  bands->arena = graft_arena_new ();
  for (int tier = 0; tier < N_TIERS; tier++)
    bands->first_band[tier + 1] = bands->first_band[tier] + (guint) (length / band_height (tier)) + 1;
  for (int part = 0; part < GRAFT_N_PARTS; part++)
    bands->lists[part] = list_parts (bands, scene, part, counts[part]);
  return bands;
}

void
graft_bands_free (GraftBands *bands)
{
  graft_arena_free (bands->arena);
  g_free (bands);
}

static int
compare_indices (const void *a, const void *b)
{
  guint x = *(const guint *) a, y = *(const guint *) b;

  return (x > y) - (x < y);
}

void
graft_scene_query (const GraftScene *scene, GraftPart part, const GraftRect *area, GArray *indices)
{
  const GraftBuckets *lists = &scene->bands->lists[part];
  GraftRect along = graft_scene_turn_rect (scene, *area);

  g_array_set_size (indices, 0);
  for (int tier = 0; tier < N_TIERS; tier++)
    {
      guint first = band_at (scene->bands, tier, along.y - band_height (tier));
      guint last = band_at (scene->bands, tier, along.y + along.height);

      for (guint at = lists->start[first]; at < lists->start[last + 1]; at++)
        {
          GraftRect bounds = graft_scene_get_bounds (scene, part, lists->members[at]);

          if (graft_rect_touches (&bounds, area))
            g_array_append_val (indices, lists->members[at]);
        }
    }
  g_array_sort (indices, compare_indices);
}
