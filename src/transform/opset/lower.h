/* Takes a model down to an older version of ONNX's own operator set. */
#pragma once

#include "transform/transform.h"

#define GRAFT_LOWEST_OPSET 9

/**
 * Lowers each graph that has a later opset, and then the IR version. A refusal names the lowest opset that
 * works.
 */
gboolean graft_lower_opset (GraftRewrite *rewrite, int opset, GError **error);

/** Sets the lowest IR version that the model's opsets and contents allow. */
void graft_model_fit_ir_version (GraftModel *model, const GraftShapes *shapes);
/** Brings the opset that the model and each function declare within those bounds. No node changes. */
void graft_model_bound_opsets (GraftModel *model, int lowest, int highest);
/** Lists in @report which operators now do the work of @node. @added: nodes */
void graft_report_add_rewriting (GraftReport *report, const GraftNode *node, const char *reason,
                                 const GPtrArray *added);
