/* The opsets and the IR version that a model declares. No node changes here. */
#pragma once

#include "infer/infer.h"

/** Returns: the lowest IR version of a file that imports @opset */
gint64 graft_opset_get_ir_version (int opset);
/** Keeps initializers from becoming inputs that a caller may override. */
void graft_model_raise_ir_version (GraftModel *model, gint64 version);
/** Sets the lowest IR version that the model's opsets and contents allow. */
void graft_model_fit_ir_version (GraftModel *model, const GraftShapes *shapes);

/** Brings the opset that the model and each function declare within those bounds. */
void graft_model_bound_opsets (GraftModel *model, int lowest, int highest);
/** Returns: (nullable): a node of @model in @domain that would mean something else at @version */
const GraftNode *graft_model_find_misfit (const GraftModel *model, const char *domain, int version);
