/* Tells a shape that only has to be declared from one that the rest of the model has to follow. */
#pragma once

#include "infer/infer.h"

/**
 * Whether giving @input the sizes of @type concerns other inputs, or constants that hold its old sizes. Not
 * so for the batch alone, nor in a model whose shapes clash already, where the declaration may be the repair.
 */
gboolean graft_size_needs_mending (const GraftModel *model, const GraftShapes *shapes,
                                   const GraftValue *input, const GraftInfo *type);
