/* Runs a transform as a recipe line does. @words: its operands and options, as they would be typed. */
#pragma once

#include "transform/transform.h"

/** Returns: (transfer full): the result, which is not frozen; %NULL if it is refused or lacks consent */
GraftModel *test_transform (const GraftTransform *transform, const char *words, const GraftModel *model,
                            GError **error);

/** The same, replacing @model on success. @report: (out) (optional) (transfer full): set either way */
gboolean test_apply_transform (const GraftTransform *transform, const char *words, GraftModel **model,
                               GraftReport **report, GError **error);

/** The general form. @options: (nullable) */
gboolean test_apply_transform_with (const GraftTransform *transform, const char *words,
                                    const GraftTransformOptions *options, GraftModel **model,
                                    GraftReport **report, GError **error);
