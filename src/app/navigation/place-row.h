/* How one row of a GraftPlaceList looks and sounds. */
#pragma once

#include "app/navigation/place-list.h"

/** Returns: (transfer floating): a box whose first child is the arrow of a group, or the dot of a node */
GtkWidget *graft_place_row_new (gboolean with_name);
void graft_place_row_show (GtkWidget *row, const GraftPlace *place, GraftDocument *document);
/** Drops the text attributes, which GTK 4.8 leaks when it frees the row. */
void graft_place_row_clear (GtkWidget *row);
