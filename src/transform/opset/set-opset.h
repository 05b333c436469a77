/* Converts a model to another version of ONNX's own operator set, keeping what it computes. */
#pragma once

#include "transform/opset/versions.h"
#include "transform/transform.h"

/* Converts every graph and function. A node that is too new for the present opset is taken to be in the
 * first form that its operator has. */
extern const GraftTransform graft_set_opset;
