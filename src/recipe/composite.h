/* Operators that ONNX lacks and that recipes offer anyway, built from several standard nodes. */
#pragma once

#include "line/request.h"
#include "ops/schema/schema.h"

/* Ends with a %NULL name. */
extern const GraftSchema graft_composite_schemas[];

/** Returns: (nullable): the operator that holds the place of @op_type until it is expanded */
const char *graft_composite_get_stand_in (const char *op_type);

/**
 * Turns @stand_in into the nodes of @op_type, with the attributes from operand @first on.
 *
 * @type: that of the first input
 * Returns: (nullable): the last node, which has the name and output of @stand_in
 */
GraftNode *graft_composite_expand (GraftRequest *request, GraftNode *stand_in, const char *op_type,
                                   const GraftInfo *type, guint first, GError **error);
