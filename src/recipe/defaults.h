/* What the inputs and attributes of a new node start out as, so that it works on the value it reads. */
#pragma once

#include "ops/schema/schema.h"

/**
 * @input: the type of the first input
 * @width: of the result, for a layer; unknown if that of the input is
 * @uses_width: (inout): set if @width went into the result
 * Returns: (transfer full) (nullable): a tensor literal, or plain text for what is always an attribute
 */
char *graft_defaults_dup (const GraftSchema *schema, const char *parameter, const GraftInfo *input,
                          GraftDim width, gboolean *uses_width);

/** The size along which a layer mixes its input. */
GraftDim graft_defaults_get_width (const GraftSchema *schema, const GraftInfo *input);

/** Whether the operator can read a tensor of @rank axes as its first input. An unknown rank may do. */
gboolean graft_defaults_takes_rank (const GraftSchema *schema, int rank);
/** Returns: (transfer full): a type for a new input of the model that the operator can read first */
GraftInfo *graft_defaults_dup_input_type (const GraftSchema *schema);
