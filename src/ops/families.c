#include "ops/families.h"

#include "ops/registry.h"

const GraftOpFamily *const graft_other_families[] = {
  &graft_activation_ops,
  &graft_arithmetic_ops,
  &graft_cast_ops,
  &graft_cumulative_ops,
  &graft_logic_ops,
  &graft_ml_category_ops,
  &graft_ml_feature_ops,
  &graft_ml_linear_ops,
  &graft_ml_map_ops,
  &graft_ml_svm_ops,
  &graft_ml_tree_ops,
  &graft_quantize_ops,
  &graft_microsoft_quantize_ops,
  &graft_random_ops,
  &graft_ranking_ops,
  &graft_reduce_ops,
  &graft_spectrum_ops,
  &graft_signal_weight_ops,
  &graft_string_ops,
  &graft_tf_idf_ops,
  &graft_loss_ops,
  &graft_optimizer_ops,
  &graft_unary_ops,
  NULL,
};
