#include "ops/nn/families.h"

#include "ops/registry.h"

const GraftOpFamily *const graft_nn_families[] = {
  &graft_attention_family,
  &graft_channel_norm_family,
  &graft_conv_family,
  &graft_conv_transpose_family,
  &graft_deform_conv_family,
  &graft_determinant_family,
  &graft_einsum_family,
  &graft_fused_conv_family,
  &graft_fused_layer_norm_family,
  &graft_fused_matmul_family,
  &graft_gelu_family,
  &graft_grid_family,
  &graft_group_query_family,
  &graft_image_decoder_family,
  &graft_layer_norm_family,
  &graft_matmul_bits_family,
  &graft_matmul_family,
  &graft_microsoft_rotary_family,
  &graft_multi_head_family,
  &graft_pooling_family,
  &graft_quantized_family,
  &graft_recurrent_family,
  &graft_region_family,
  &graft_resize_family,
  &graft_rotary_family,
  &graft_softmax_family,
  &graft_suppression_family,
  NULL,
};
