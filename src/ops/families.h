/* The operator families outside movement and nn, which list their own. */
#pragma once

#include "ops/op.h"

extern const GraftOpFamily graft_activation_ops;
extern const GraftOpFamily graft_arithmetic_ops;
extern const GraftOpFamily graft_cast_ops;
extern const GraftOpFamily graft_cumulative_ops;
extern const GraftOpFamily graft_logic_ops;
extern const GraftOpFamily graft_ml_category_ops;
extern const GraftOpFamily graft_ml_feature_ops;
extern const GraftOpFamily graft_ml_linear_ops;
extern const GraftOpFamily graft_ml_map_ops;
extern const GraftOpFamily graft_ml_svm_ops;
extern const GraftOpFamily graft_ml_tree_ops;
extern const GraftOpFamily graft_quantize_ops;
extern const GraftOpFamily graft_microsoft_quantize_ops;
extern const GraftOpFamily graft_random_ops;
extern const GraftOpFamily graft_ranking_ops;
extern const GraftOpFamily graft_reduce_ops;
extern const GraftOpFamily graft_spectrum_ops;
extern const GraftOpFamily graft_signal_weight_ops;
extern const GraftOpFamily graft_string_ops;
extern const GraftOpFamily graft_tf_idf_ops;
extern const GraftOpFamily graft_loss_ops;
extern const GraftOpFamily graft_optimizer_ops;
extern const GraftOpFamily graft_unary_ops;
