/* Parameters, bytes and multiply-accumulates of a node, a group of nodes or a model. */
#pragma once

#include "infer/infer.h"

typedef struct
{
  /* The numbers in constants, with packed weights unpacked. The scales and zero points of quantisation are
   * left out, as are the int64 and bool constants that steer shapes. */
  gint64 parameters;
  guint64 bytes; /* of all constants */

  /* Of convolutions, matrix products, recurrent layers and attention. Unknown if any share of it is: that of
   * an operator that Graft does not know, or of a layer inside a loop, a branch or a function. */
  GraftDim macs;
  const GraftNode *uncounted; /* nullable: the first node whose share is unknown */
} GraftCost;

/** A constant that several of @nodes read counts once. */
GraftCost graft_cost_of_nodes (const GraftShapes *shapes, const GraftNode *const *nodes, guint count);
GraftCost graft_cost_of_model (const GraftModel *model, const GraftShapes *shapes);

typedef struct
{
  const char *domain;
  const char *op_type;
  guint count;
} GraftOpCount;

/** Returns: (transfer full): a GraftOpCount for each operator in any graph, most frequent first */
GArray *graft_count_operators (const GraftModel *model);
/** The same for @nodes alone, without their inner graphs. */
GArray *graft_count_node_operators (const GraftNode *const *nodes, guint count);
