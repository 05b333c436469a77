/* Frees a frozen batch, or fixes it at another size. */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_dynamic_batch, graft_static_batch;
