/* The part that each node plays in a picture. */
#pragma once

#include "infer/infer.h"
#include "ops/schema/schema.h"

typedef enum
{
  GRAFT_NODE_CONSTANT = 1 << 0,   /* shows as a row of its readers */
  GRAFT_NODE_DATA = 1 << 1,       /* depends on the contents of an input, not just on its shape */
  GRAFT_NODE_STATIC = 1 << 2,     /* depends on constants alone */
  GRAFT_NODE_ARITHMETIC = 1 << 3, /* works out sizes, indices or a mask from shapes */
  GRAFT_NODE_QUANTISER = 1 << 4,  /* of a quantise and dequantise pair, or dequantises a constant */
  GRAFT_NODE_HIDDEN = 1 << 5,     /* see graft_roles_hide() */

  GRAFT_NODE_PLUMBING = GRAFT_NODE_CONSTANT | GRAFT_NODE_ARITHMETIC | GRAFT_NODE_QUANTISER,
} GraftNodeRoles;

/**
 * @order: every node of @graph, each after those it reads
 * Returns: (transfer full): GraftNodeRoles by node id
 */
guint8 *graft_roles_new (const GraftGraph *graph, const GraftId *order, const GraftShapes *shapes);

/**
 * Marks the nodes that have one of the roles @kinds as hidden, if a reader can stand for them.
 *
 * @spared: (nullable): of GraftId; these stay in sight, with the plumbing that they read and feed
 */
void graft_roles_hide (guint8 *roles, const GraftGraph *graph, const GraftId *order, GraftNodeRoles kinds,
                       const GArray *spared);

/** Returns: those of @value's producer, or none if that is not a node of @graph. @value: (nullable) */
GraftNodeRoles graft_roles_of_value (const guint8 *roles, const GraftGraph *graph, const GraftValue *value);
/** Whether @value is stored data, which the nodes of @graph show as a row and not as an edge. */
gboolean graft_roles_is_constant (const guint8 *roles, const GraftGraph *graph, const GraftValue *value);

GraftCategory graft_node_get_category (const GraftNode *node);
/** Whether it reads sizes and no element. */
gboolean graft_node_measures (const GraftNode *node);
