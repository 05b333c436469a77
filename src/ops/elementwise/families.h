/* The operator families of this folder. */
#pragma once

#include "ops/op.h"

extern const GraftOpFamily graft_activation_ops;
extern const GraftOpFamily graft_arithmetic_ops;
extern const GraftOpFamily graft_cast_ops;
extern const GraftOpFamily graft_cumulative_ops;
extern const GraftOpFamily graft_logic_ops;
extern const GraftOpFamily graft_quantize_ops;
extern const GraftOpFamily graft_random_ops;
extern const GraftOpFamily graft_ranking_ops;
extern const GraftOpFamily graft_reduce_ops;
extern const GraftOpFamily graft_unary_ops;
