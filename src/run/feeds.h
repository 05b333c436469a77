/* Data for a model's inputs: whether it fits, and making it fit. */
#pragma once

#include "model/model.h"

/** Checks @data against what the model declares for @value, if that is an input. */
gboolean graft_feed_check (const GraftValue *value, const GraftInfo *data, GError **error);

/**
 * Converts @data to the element type that the input @value declares, unless that would change what
 * it means (fractions to integers, numbers out of range, text), and checks the result.
 *
 * @notices: (nullable): receives an owned sentence for a conversion
 * Returns: (transfer full)
 */
GraftInfo *graft_feed_adapt (const GraftValue *value, const GraftInfo *data, GPtrArray *notices,
                             GError **error);

/** Returns: (transfer none): what the model declares for @value as an input; unknown if it is none */
const GraftInfo *graft_feed_get_declared_type (const GraftValue *value);
