/* The rows of the table of nodes. */
#pragma once

#include "app/preview/listing.h"
#include "app/preview/runner.h"

typedef enum
{
  GRAFT_ROWS_OF_NODES,
  GRAFT_ROWS_OF_GROUPS,
  GRAFT_ROWS_OF_OPERATORS,
} GraftRowsKind;

/** @totals: (out) (transfer full): a line on the whole model. Returns: (transfer floating): a listing */
GtkWidget *graft_node_listing_new (GraftWorkspace *workspace, GraftRowsKind kind, char **totals);
