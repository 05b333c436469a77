/* Takes a model down to an older version of ONNX's own operator set. */
#pragma once

#include "transform/transform.h"

#define GRAFT_LOWEST_OPSET 9

/**
 * Lowers each graph that has a later opset, and then the IR version. A refusal names the lowest opset that
 * works.
 */
gboolean graft_lower_opset (GraftRewrite *rewrite, int opset, GError **error);
