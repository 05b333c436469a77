/* Sizes for made-up inputs, solved for by inference: what the model forces holds, and the rest can vary. */
#pragma once

#include "infer/infer.h"
#include "inputs/sample.h"

/**
 * @feeds: the inputs that have data already, whose sizes are kept
 * @shapes: (out) (transfer full): what the model's values come to at these shapes
 * Returns: (transfer full): each input's name to a GraftInfo with plain sizes, and with data for a setting
 */
GHashTable *graft_sample_choose_shapes (const GraftModel *model, const GraftSampleOptions *options,
                                        GHashTable *feeds, GraftShapes **shapes);

/**
 * Gives each open axis of the inputs a symbol of its own, which may be 0.
 *
 * Returns: (transfer full): for GraftInferOptions.input_types; empty if all sizes are fixed
 */
GHashTable *graft_model_dup_sizes_apart (const GraftModel *model);

/**
 * Finds the sizes that are easily overlooked, as far as the model takes them: those that choose another
 * branch, all axes at 1, empty axes, and each axis larger than its namesakes, or at 1 or 0 beside them.
 *
 * @is_complete: (out): whether every open axis could be tried
 * Returns: (transfer full): tables for GraftSampleOptions.types
 */
GPtrArray *graft_sample_list_edge_shapes (const GraftModel *model, const GraftSampleOptions *options,
                                          gboolean *is_complete, const GraftJob *job);
/** The same for axes that are larger than their namesakes, alone. */
GPtrArray *graft_sample_list_unequal_shapes (const GraftModel *model, const GraftJob *job);
