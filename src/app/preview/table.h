/* The numbers of a slice in rows and columns. Only what is in sight is ever formatted.
 *
 * Signals:
 *   pointed  void (GraftTable *, gint64 element)  under the pointer or else the cursor; -1 for none */
#pragma once

#include "view/slice.h"

#include <gtk/gtk.h>

#define GRAFT_TYPE_TABLE (graft_table_get_type ())
G_DECLARE_FINAL_TYPE (GraftTable, graft_table, GRAFT, TABLE, GtkDrawingArea)

/** Keeps its place if the plane is of the same size. @tensor: (nullable) */
void graft_table_show (GraftTable *self, const GraftTensor *tensor, const GraftSlice *slice);
/** Puts the cursor on a cell and scrolls to it. */
void graft_table_go_to (GraftTable *self, gint64 row, gint64 column);
