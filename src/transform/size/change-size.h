/* Gives inputs other sizes, as numbers or symbols, and mends all that held the old ones. Without operands it
 * frees the sizes that the inputs declare as symbols and that the model has frozen. */
#pragma once

#include "transform/transform.h"

extern const GraftTransform graft_change_size;
