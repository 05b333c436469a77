/* Folds, merges and fuses a model's nodes, and stores every inferred shape. Inputs, outputs and symbols stay.
 */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_simplify;
