/* The operator families, as %NULL-terminated lists. */
#pragma once

#include "ops/op.h"

extern const GraftOpFamily *const graft_other_families[];
extern const GraftOpFamily *const graft_movement_families[];
extern const GraftOpFamily *const graft_nn_families[];
