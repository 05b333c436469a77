/* Finds where the result of a PyTorch module or a Keras layer leaves its nodes, from the paths that
 * exporters write into node names and metadata. Private to this folder. */
#pragma once

#include "model/model.h"

/**
 * @paths: such as `layer1.0.conv1`
 * Returns: (transfer full): each of @paths that has nodes, to a GPtrArray of the values that are computed
 * in it and read outside it, in the order of the run
 */
GHashTable *graft_model_find_module_results (const GraftModel *model, const GPtrArray *paths);
