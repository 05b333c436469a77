/* The transforms that build a model from parts: another model, or the steps before and after it. */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_merge, graft_preprocess, graft_postprocess;

/** Whether a value of type @given may go into an input declared as @wanted. */
gboolean graft_merge_types_fit (const GraftInfo *given, const GraftInfo *wanted);

/** Returns: the axis of @input that a convolution soon reads as its channels, or -1 */
int graft_input_follow_to_convolution (const GraftValue *input);
/** Returns: the axis of an input that holds a picture's channels, or else its features; -1 if unclear */
int graft_input_find_channel_axis (const GraftValue *input, const GraftInfo *type);

/* The words of `postprocess` for its steps, and of its `--layout` for detectors. Each ends with %NULL. */
extern const char *const graft_postprocess_steps[];
extern const char *const graft_detector_layouts[];
