/* The layers of language and diffusion models, with what ONNX Runtime's CPU build cannot be asked. */
#include "support/op-case.h"

#define MICROSOFT "opset 21; opset com.microsoft 1; "
#define GROUP_QUERY(inputs) "com.microsoft:GroupQueryAttention(" inputs ") num_heads=1 kv_num_heads=1 "
/* The fourth token, with a query that weighs all keys alike. */
#define STEP                                                                                                 \
  MICROSOFT "init q float32[1,1,1]=0; init v float32[1,1,1]=4; init last int32[1]=3; init total int32[]=4;"
#define EXPERTS                                                                                              \
  MICROSOFT "init x float32[2,1]=1,2; init r float32[2,2]=0,0,9,0; init up float32[2,1,1]=1,10; init down "  \
            "float32[2,1,1]=2,3;"
#define NHWC MICROSOFT "init x float32[1,1,2,2]=1,10,3,30; init g float32[2]=1,2; init b float32[2]=0,5;"

static const OpCase cases[] = {
  { "/group-query/slides",
    STEP "init p float32[1,1,2,1]=2,3; y = " GROUP_QUERY (
        "q, v, v, p, p, last, total") "sliding_window_cache=1 local_window_size=2",
    "float32[1,1,1]=3.5" },
  { "/group-query/evicts",
    STEP "init p float32[1,1,3,1]=1,2,3; o, k, y = " GROUP_QUERY (
        "q, v, v, p, p, last, total") "sliding_window_cache=1 local_window_size=2",
    "float32[1,1,3,1]=3,4,0" },
  { "/group-query/window-exceeds-cache",
    STEP "init p float32[1,1,1,1]=1; y = " GROUP_QUERY (
        "q, v, v, p, p, last, total") "sliding_window_cache=1 local_window_size=2",
    NULL, GRAFT_ERROR_SHAPE },
  { "/group-query/cache-too-short",
    STEP "init p float32[1,1,2,1]=1,2; y = " GROUP_QUERY ("q, v, v, p, p, last, total"), NULL,
    GRAFT_ERROR_RUNTIME },
  { "/group-query/quantized-cache",
    STEP "init p int8[1,1,3,1]=1,2,3; init s float32[1]=0.3;"
         "o, k, y = " GROUP_QUERY (
             "q, v, v, p, p, last, total, '', '', '', '', '', s, s") "k_quant_type=PER_TENSOR "
                                                                     "v_quant_type=PER_TENSOR "
                                                                     "kv_cache_bit_width=8",
    "int8[1,1,4,1]=1,2,3,13" },
  { "/group-query/unknown-quantization",
    STEP
    "init p int8[1,1,3,1]=1,2,3; y = " GROUP_QUERY ("q, v, v, p, p, last, total") "k_quant_type=PER_TOKEN",
    NULL, GRAFT_ERROR_UNSUPPORTED },
  { "/group-query/norms",
    MICROSOFT
    "init k float32[1,1,2]=1,7; init n float32[2]=10,20; init last int32[1]=0; init total int32[]=1;"
    "o, y, v = " GROUP_QUERY ("k, k, k, '', '', last, total, '', '', '', '', '', '', '', n, n"),
    "float32[1,1,1,2]=2,28" },
  { "/group-query/padded-chunk",
    MICROSOFT "init q float32[1,2,1]=0,0; init v float32[1,2,1]=5,99; init p float32[1,1,3,1]=1,0,0; init "
              "last int32[1]=1;"
              "init total int32[]=3; init n int32[1]=1; o, k, y = " GROUP_QUERY (
                  "q, v, v, p, p, last, total, '', '', '', '', '', '', '', '', '', n"),
    "float32[1,1,3,1]=1,5,0" },
  { "/group-query/looks-ahead",
    MICROSOFT
    "init q float32[1,2,1]=0,0; init v float32[1,2,1]=1,3; init last int32[1]=1; init total int32[]=2;"
    "y = " GROUP_QUERY ("q, v, v, '', '', last, total") "causal=0",
    "float32[1,2,1]=2,2" },
  { "/attention/float64",
    "opset 23; init q float64[1,1,1,1]=0; init v float64[1,1,2,1]=1e60,3e60; y = Attention(q, v, v)",
    "float64[1,1,1,1]=2e60" },
  { "/flex-attention/changes-scores",
    "opset 26; opset ai.onnx.preview 1; init q float32[1,1,1,1]=1; init v float32[1,1,2,1]=1,3;"
    "y = ai.onnx.preview:FlexAttention(q, v, v) score_mod={ input s float32; t = Sub(s, s); output t }",
    "float32[1,1,1,1]=2" },
  { "/causal-conv/state",
    "opset 27; init x float32[1,1,2]=3,4; init w float32[1,1,3]=100,10,1; init p float32[1,1,2]=1,2; y, s = "
    "CausalConvWithState(x, w, '', p)",
    "float32[1,1,2]=123,234" },
  { "/causal-conv/shape",
    "opset 29; input x float32[batch,6,n]; input w float32[6,1,4]; o, y = CausalConvWithState(x, w) "
    "dilation=2",
    "float32[batch, 6, 6]" },
  { "/linear-attention/delta",
    "opset 27; init k float32[1,2,1]=1,1; init v float32[1,2,1]=4,8; init b float32[1,2,1]=0.5,0.5;"
    "y, s = LinearAttention(k, k, v, '', '', b) q_num_heads=1 kv_num_heads=1 update_rule=delta",
    "float32[1,2,1]=2,5" },
  { "/linear-attention/lacks-decay",
    "opset 27; input k float32[1,2,1]; y, s = LinearAttention(k, k, k) q_num_heads=1 kv_num_heads=1", NULL,
    GRAFT_ERROR_ARITY },
  { "/experts/both", EXPERTS "y = com.microsoft:MoE(x, r, up, '', down) k=2 activation_type=identity",
    "float32[2,1]=16,4.00691" },
  { "/experts/too-many", EXPERTS "y = com.microsoft:MoE(x, r, up, '', down) k=3", NULL,
    GRAFT_ERROR_ATTRIBUTE },
  { "/experts/sparse-mixer", EXPERTS "y = com.microsoft:MoE(x, r, up, '', down) use_sparse_mixer=1", NULL,
    GRAFT_ERROR_UNSUPPORTED },
  { "/grouped-matmul/values",
    "opset 29; init x float32[1,1]=2; init w float32[2,1,1]=3,5; init i int64[1,2]=1,0; y = GroupedMatMul(x, "
    "w, i)",
    "float32[1,2,1]=10,6" },
  { "/grouped-matmul/no-such-group",
    "opset 29; init x float32[1,1]=2; init w float32[2,1,1]=3,5; init i int64[1,1]=-1; y = GroupedMatMul(x, "
    "w, i)",
    NULL, GRAFT_ERROR_RUNTIME },
  { "/group-norm/channels-last",
    NHWC "y = com.microsoft:GroupNorm(x, g, b) groups=2 activation=0 epsilon=0.0",
    "float32[1,1,2,2]=-1,3,1,7" },
  { "/group-norm/silu", NHWC "y = com.microsoft:GroupNorm(x, g, b) groups=2 activation=1 epsilon=0.0",
    "float32[1,1,2,2]=-0.268941,2.85772,0.731059,6.99362" },
  { "/group-norm/skip",
    NHWC
    "init s float32[1,2]=100,200; o, y = com.microsoft:SkipGroupNorm(x, g, b, s, g) groups=1 activation=0",
    "float32[1,1,2,2]=102,212,104,232" },
  { "/bias-split-gelu",
    MICROSOFT "init x float32[1,1,2]=2,9; init b float32[2]=1,1; y = com.microsoft:BiasSplitGelu(x, b)",
    "float32[1,1,1]=30" },
  { "/nhwc-conv", NHWC "init w float32[1,1,2,2]=1,0,0,1; y = com.microsoft:NhwcConv(x, w)",
    "float32[1,1,1,1]=31" },
  { "/fused-conv/unknown-activation", NHWC "y = com.microsoft:FusedConv(x, x) activation=Novel", NULL,
    GRAFT_ERROR_UNSUPPORTED },
  { "/shapes-only/paged",
    MICROSOFT "input q float16[tokens,128]; input c float16[9,16,2,16]; input n int32[b]; input t int32[b,4];"
              "y = com.microsoft:PagedAttention(q, '', '', c, c, n, n, t) num_heads=4 kv_num_heads=2",
    "float16[tokens, 64]" },
  { "/shapes-only/packed-queries",
    MICROSOFT "input q float16[batch,n,4,3,8]; y = com.microsoft:MultiHeadAttention(q) num_heads=4",
    "float16[batch, n, 32]" },
  { "/shapes-only/blocked-channels",
    "opset com.microsoft.nchwc 1; input x float32[batch,h,w,3]; input k float32[16,16,1,1];"
    "b = com.microsoft.nchwc:ReorderInput(x) channels_last=1; c = com.microsoft.nchwc:Conv(b, k);"
    "y = com.microsoft.nchwc:ReorderOutput(c) channels=10",
    "float32[batch, 10, h, w]" },
  { "/shapes-only/does-not-run", NHWC "y = com.microsoft:BiasSoftmax(x, x) is_inner_broadcast=0", NULL,
    GRAFT_ERROR_UNSUPPORTED },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  return g_test_run ();
}
