/* The operator families of this folder. */
#pragma once

#include "ops/op.h"

#define GRAFT_MICROSOFT_DOMAIN "com.microsoft"

/* Within GRAFT_INPUTS(): plain numbers whose first axis is that of input 0. */
#define GRAFT_EACH_SAMPLE                                                                                    \
  {                                                                                                          \
    GRAFT_INPUT_PLAIN, .per_sample = TRUE                                                                    \
  }

extern const GraftOpFamily graft_attention_family;
extern const GraftOpFamily graft_blocked_channels_family;
extern const GraftOpFamily graft_causal_conv_family;
extern const GraftOpFamily graft_channel_norm_family;
extern const GraftOpFamily graft_channels_last_family;
extern const GraftOpFamily graft_conv_family;
extern const GraftOpFamily graft_conv_transpose_family;
extern const GraftOpFamily graft_deform_conv_family;
extern const GraftOpFamily graft_delta_net_family;
extern const GraftOpFamily graft_determinant_family;
extern const GraftOpFamily graft_distance_family;
extern const GraftOpFamily graft_einsum_family;
extern const GraftOpFamily graft_embed_norm_family;
extern const GraftOpFamily graft_experts_family;
extern const GraftOpFamily graft_flex_attention_family;
extern const GraftOpFamily graft_fused_conv_family;
extern const GraftOpFamily graft_fused_layer_norm_family;
extern const GraftOpFamily graft_fused_matmul_family;
extern const GraftOpFamily graft_fused_steps_family;
extern const GraftOpFamily graft_gather_blocks_family;
extern const GraftOpFamily graft_gelu_family;
extern const GraftOpFamily graft_gguf_family;
extern const GraftOpFamily graft_grid_family;
extern const GraftOpFamily graft_group_query_family;
extern const GraftOpFamily graft_grouped_matmul_family;
extern const GraftOpFamily graft_image_decoder_family;
extern const GraftOpFamily graft_layer_norm_family;
extern const GraftOpFamily graft_linear_attention_family;
extern const GraftOpFamily graft_matmul_bits_family;
extern const GraftOpFamily graft_matmul_bnb_family;
extern const GraftOpFamily graft_matmul_family;
extern const GraftOpFamily graft_microsoft_causal_conv_family;
extern const GraftOpFamily graft_microsoft_linear_attention_family;
extern const GraftOpFamily graft_microsoft_rotary_family;
extern const GraftOpFamily graft_multi_head_family;
extern const GraftOpFamily graft_pack_family;
extern const GraftOpFamily graft_pooling_family;
extern const GraftOpFamily graft_qlinear_family;
extern const GraftOpFamily graft_quantized_family;
extern const GraftOpFamily graft_quantized_layer_family;
extern const GraftOpFamily graft_recurrent_family;
extern const GraftOpFamily graft_region_family;
extern const GraftOpFamily graft_resize_family;
extern const GraftOpFamily graft_rotary_family;
extern const GraftOpFamily graft_shapes_only_family;
extern const GraftOpFamily graft_softmax_family;
extern const GraftOpFamily graft_suppression_family;
extern const GraftOpFamily graft_unpooling_family;
