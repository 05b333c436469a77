/* A GraftPicture beside its colour scale. The wheel zooms and dragging pans.
 *
 * Signals, both `void (GraftPictureView *, gint64 element)`:
 *   pointed    under the pointer; -1 for none
 *   activated  on a double click */
#pragma once

#include "view/picture.h"

#include <gtk/gtk.h>

#define GRAFT_TYPE_PICTURE_VIEW (graft_picture_view_get_type ())
G_DECLARE_FINAL_TYPE (GraftPictureView, graft_picture_view, GRAFT, PICTURE_VIEW, GtkDrawingArea)

/** Draws the picture on a worker and then shows it. @tensor: (nullable): %NULL shows nothing */
void graft_picture_view_show (GraftPictureView *self, GraftPictureKind kind, const GraftTensor *tensor,
                              const GraftSlice *slice);

/** Finds @element in the widget's coordinates. Returns: %FALSE if it is not drawn */
gboolean graft_picture_view_locate (GraftPictureView *self, gint64 element, double *x, double *y);
