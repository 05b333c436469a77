/* A small picture of the graph, floating in its canvas, that shows the part in sight and moves it.
 * A graph too tall for it scrolls by, and the marker then works like a scroll bar's. */
#pragma once

#include <gtk/gtk.h>

#define GRAFT_TYPE_MINIMAP (graft_minimap_get_type ())
G_DECLARE_FINAL_TYPE (GraftMinimap, graft_minimap, GRAFT, MINIMAP, GtkWidget)

/** The scene or its marks changed. */
void graft_minimap_invalidate (GraftMinimap *self);
/** The view moved. The minimap shows only while part of the picture is out of sight. */
void graft_minimap_follow_view (GraftMinimap *self);
