#include "ops/elementwise/families.h"

#include "ops/registry.h"

const GraftOpFamily *const graft_elementwise_families[] = {
  &graft_activation_ops,
  &graft_arithmetic_ops,
  &graft_cast_ops,
  &graft_cumulative_ops,
  &graft_logic_ops,
  &graft_quantize_ops,
  &graft_random_ops,
  &graft_ranking_ops,
  &graft_reduce_ops,
  &graft_unary_ops,
  NULL,
};
