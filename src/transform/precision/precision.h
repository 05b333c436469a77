/* Converts a model's floats to another type, leaving in float32 what needs it. */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_set_precision;

/** Returns: the float type that most of @model's layers compute in; unknown if it has no floats */
GraftDType graft_model_get_precision (const GraftModel *model, const GraftShapes *shapes);
/** Returns: the share of an output by which it may be off in @dtype, unless the line says otherwise */
double graft_precision_get_allowed_error (GraftDType dtype);
