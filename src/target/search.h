/* One search for obstacles, shared by the files that carry it out. */
#pragma once

#include "ops/schema/schema.h"
#include "target/obstacles.h"

typedef struct
{
  const GraftTarget *target;
  const GraftShapes *shapes;
  GArray *found;
  GHashTable *said; /* the domains and operators of what is said only once */
} GraftSearch;

/** Returns: (transfer none): for the caller to fill in */
GraftObstacle *graft_search_add (GraftSearch *self, GraftObstacleKind kind, const GraftNode *node,
                                 const char *format, ...) G_GNUC_PRINTF (4, 5);
/** Looks for a kernel, and holds the node to the limits on its operator. */
void graft_search_operator (GraftSearch *search, const GraftNode *node);
