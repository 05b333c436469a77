/* The part that each node plays in a picture. */
#pragma once

#include "infer/infer.h"

typedef enum
{
  GRAFT_NODE_FOLDED = 1 << 0,     /* a constant that shows as a row of its readers */
  GRAFT_NODE_DATA = 1 << 1,       /* depends on the contents of an input, not just on its shape */
  GRAFT_NODE_ARITHMETIC = 1 << 2, /* works out a few numbers from shapes */
} GraftNodeRoles;

/**
 * @order: every node of @graph, each after those it reads
 * @shapes: (nullable): without them nothing counts as arithmetic
 * Returns: (transfer full): GraftNodeRoles by node id
 */
guint8 *graft_roles_new (const GraftGraph *graph, const GraftId *order, const GraftShapes *shapes);

/** Whether @value is stored data, which the nodes of @graph show as a row and not as an edge. */
gboolean graft_roles_is_constant (const guint8 *roles, const GraftGraph *graph, const GraftValue *value);
