/* A small tensor as one list and as a table of cells, which stay in step. Emits `changed` on typing. */
#pragma once

#include "tensor/tensor.h"

#include <gtk/gtk.h>

#define GRAFT_TYPE_CELLS (graft_cells_get_type ())
G_DECLARE_FINAL_TYPE (GraftCells, graft_cells, GRAFT, CELLS, GtkBox)

/** Returns: (nullable): why fields cannot hold @tensor faithfully, and what to do instead */
const char *graft_cells_find_obstacle (const GraftTensor *tensor);
/** @tensor: without an obstacle */
void graft_cells_set_tensor (GraftCells *self, const GraftTensor *tensor);
/** Returns: (transfer none): %NULL, with the reason, while something typed does not parse */
GraftTensor *graft_cells_get_tensor (GraftCells *self, GError **error);
void graft_cells_focus_list (GraftCells *self);
