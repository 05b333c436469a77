#include "app/canvas/tiles.h"

#include <math.h>

#define TILE_SIZE 256
/* Tiles this far out of sight are kept, for a pan that turns back. */
#define KEPT_MARGIN (1.0 * TILE_SIZE)

typedef struct
{
  GraftRect area;
  GskRenderNode *node;
} Tile;

struct _GraftTiles
{
  GArray *tiles;
  double zoom, density;
  const GraftTheme *theme;
};

static void
clear_tile (gpointer data)
{
  gsk_render_node_unref (((Tile *) data)->node);
}

GraftTiles *
graft_tiles_new (void)
{
  GraftTiles *tiles = g_new0 (GraftTiles, 1);

  tiles->tiles = g_array_new (FALSE, FALSE, sizeof (Tile));
  g_array_set_clear_func (tiles->tiles, clear_tile);
  return tiles;
}

void
graft_tiles_free (GraftTiles *tiles)
{
  g_array_unref (tiles->tiles);
  g_free (tiles);
}

void
graft_tiles_clear (GraftTiles *tiles)
{
  g_array_set_size (tiles->tiles, 0);
}

GdkRGBA
graft_color_to_rgba (GraftColor color, float alpha)
{
  return (GdkRGBA){ (color >> 16) / 255.0F, ((color >> 8) & 0xff) / 255.0F, (color & 0xff) / 255.0F, alpha };
}

/* GTK's software renderer converts a texture pixel by pixel on every frame, but copies a cairo surface. */
static GskRenderNode *
wrap_surface (cairo_surface_t *surface, double density, gboolean software)
{
  graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, TILE_SIZE / density, TILE_SIZE / density);
  gsize stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (software)
    {
      GskRenderNode *node = gsk_cairo_node_new (&bounds);
      cairo_t *cr = gsk_cairo_node_get_draw_context (node);

      cairo_surface_set_device_scale (surface, density, density);
      cairo_set_source_surface (cr, surface, 0, 0);
      cairo_paint (cr);
      cairo_destroy (cr);
      return node;
    }
  cairo_surface_flush (surface);
  bytes = g_bytes_new (cairo_image_surface_get_data (surface), stride * TILE_SIZE);
  texture = gdk_memory_texture_new (TILE_SIZE, TILE_SIZE, GDK_MEMORY_DEFAULT, bytes, stride);
  return gsk_texture_node_new (texture, &bounds);
}

static GskRenderNode *
get_tile (GraftTiles *tiles, const GraftPainting *painting, GtkWidget *widget)
{
  Tile tile = { painting->area };
  cairo_surface_t *surface;
  cairo_t *cr;

  for (guint i = 0; i < tiles->tiles->len; i++)
    {
      const Tile *kept = &g_array_index (tiles->tiles, Tile, i);

      if (kept->area.x == tile.area.x && kept->area.y == tile.area.y)
        return kept->node;
    }
  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, TILE_SIZE, TILE_SIZE);
  cr = cairo_create (surface);
  graft_paint_scene (painting, cr);
  cairo_destroy (cr);
  tile.node = wrap_surface (surface, painting->density,
                            GSK_IS_CAIRO_RENDERER (gtk_native_get_renderer (gtk_widget_get_native (widget))));
  cairo_surface_destroy (surface);
  g_array_append_val (tiles->tiles, tile);
  return tile.node;
}

static void
drop_useless_tiles (GraftTiles *tiles, const GraftPainting *painting)
{
  GraftRect kept = graft_rect_grow (painting->area, KEPT_MARGIN);

  if (tiles->zoom != painting->zoom || tiles->density != painting->density || tiles->theme != painting->theme)
    graft_tiles_clear (tiles);
  tiles->zoom = painting->zoom;
  tiles->density = painting->density;
  tiles->theme = painting->theme;
  for (guint i = tiles->tiles->len; i-- > 0;)
    if (!graft_rect_touches (&g_array_index (tiles->tiles, Tile, i).area, &kept))
      g_array_remove_index_fast (tiles->tiles, i);
}

void
graft_tiles_snapshot (GraftTiles *tiles, const GraftPainting *painting, GtkWidget *widget,
                      GtkSnapshot *snapshot)
{
  const GraftRect *area = &painting->area;
  double density = painting->density;
  GraftRect inked = graft_painting_get_inked_area (painting);
  GdkRGBA background = graft_color_to_rgba (painting->theme->background, 1);
  GraftPainting part = *painting;

  drop_useless_tiles (tiles, painting);
  gtk_snapshot_append_color (snapshot, &background,
                             &GRAPHENE_RECT_INIT (0, 0, area->width / density, area->height / density));
  for (gint64 row = floor (area->y / TILE_SIZE); row * TILE_SIZE < area->y + area->height; row++)
    for (gint64 column = floor (area->x / TILE_SIZE); column * TILE_SIZE < area->x + area->width; column++)
      {
        part.area = (GraftRect){ column * TILE_SIZE, row * TILE_SIZE, TILE_SIZE, TILE_SIZE };
        if (!graft_rect_touches (&part.area, &inked))
          continue;
        gtk_snapshot_save (snapshot);
        gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((part.area.x - area->x) / density,
                                                                (part.area.y - area->y) / density));
        gtk_snapshot_append_node (snapshot, get_tile (tiles, &part, widget));
        gtk_snapshot_restore (snapshot);
      }
}
