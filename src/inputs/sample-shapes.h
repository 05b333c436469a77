/* Shapes for made-up inputs, chosen so that the model works at them. */
#pragma once

#include "infer/infer.h"
#include "inputs/sample.h"

/**
 * @feeds: the inputs that have data already, whose sizes are kept
 * @shapes: (out) (transfer full): what the model's values come to at these shapes
 * Returns: (transfer full): each input's name to a GraftInfo with plain sizes
 */
GHashTable *graft_sample_choose_shapes (const GraftModel *model, const GraftSampleOptions *options,
                                        GHashTable *feeds, GraftShapes **shapes);
