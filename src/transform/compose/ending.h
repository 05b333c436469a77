/* What the steps of `postprocess` share. Private to this folder. */
#pragma once

#include "edit/builder.h"
#include "transform/transform.h"

/** Refuses a value that is no output of floats. */
gboolean graft_ending_check_output (const GraftRewrite *rewrite, const GraftValue *value, GError **error);
/** Returns: the data of the output @value in float32 or float64, for new nodes to read; its name is now free
 */
GraftValue *graft_ending_begin (GraftBuilder *b, GraftValue *value);
/** Makes @result an output named after @wish, at @position. Returns: it, under that name */
GraftValue *graft_ending_add_output (GraftBuilder *b, GraftValue *result, const char *wish, guint position);
/** Returns: where @value is among the model's outputs */
guint graft_ending_get_position (const GraftValue *value);

/** The `nms` step on @boxes. */
gboolean graft_postprocess_detections (GraftRewrite *rewrite, GraftValue *boxes, GError **error);
