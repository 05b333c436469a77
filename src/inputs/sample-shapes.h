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
 * Finds the sizes that are easily overlooked, as far as the model takes them: those that choose another
 * branch, unequal axes of one name, empty axes, and all axes at 1.
 *
 * @is_complete: (out): whether every open axis could be tried
 * Returns: (transfer full): tables for GraftSampleOptions.types
 */
GPtrArray *graft_sample_list_edge_shapes (const GraftModel *model, const GraftSampleOptions *options,
                                          gboolean *is_complete, const GraftJob *job);
/** The same for unequal axes alone. */
GPtrArray *graft_sample_list_unequal_shapes (const GraftModel *model, const GraftJob *job);
