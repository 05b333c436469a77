/* A picture as cached squares, so that panning paints only what comes into sight. */
#pragma once

#include "render/paint.h"

#include <gtk/gtk.h>

typedef struct _GraftTiles GraftTiles;

GraftTiles *graft_tiles_new (void);
void graft_tiles_free (GraftTiles *tiles);

/** Call when the scene or its marks change; a new zoom, density or theme is noticed. */
void graft_tiles_clear (GraftTiles *tiles);

/** Fills @painting's area, which must start on whole pixels, from the origin of @snapshot. */
void graft_tiles_snapshot (GraftTiles *tiles, const GraftPainting *painting, GtkWidget *widget,
                           GtkSnapshot *snapshot);

GdkRGBA graft_color_to_rgba (GraftColor color, float alpha);
