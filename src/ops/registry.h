/* The operator families of each folder, as %NULL-terminated lists. */
#pragma once

#include "ops/op.h"

extern const GraftOpFamily *const graft_elementwise_families[];
extern const GraftOpFamily *const graft_movement_families[];
extern const GraftOpFamily *const graft_nn_families[];
