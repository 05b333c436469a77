/* Takes quantised layers back to floats. */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_dequantize;
