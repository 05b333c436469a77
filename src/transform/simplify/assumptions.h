/* What the stored shapes may take the open sizes of the inputs to be. A name promises nothing: exporters give
 * one name to axes that differ. */
#pragma once

#include "infer/infer.h"

/**
 * An axis keeps its name, unless the model runs with it unlike its namesakes.
 *
 * Returns: (transfer full): for GraftInferOptions.input_types
 */
GHashTable *graft_simplify_dup_named_types (const GraftModel *model, const GraftJob *job);
