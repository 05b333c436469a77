/* The layer operators: symbolic shapes, small results that can be worked out on paper, and refusals. */
#include "infer/infer.h"
#include "support/op-case.h"

#define IMAGE "input x float32[batch,3,height,width]; "
#define RAMP "init x float32[1,1,3,3]=1,2,3,4,5,6,7,8,9; "
#define LINE "init x float32[1,1,4]=1,2,3,4; "
#define SQUARE "init x float32[2,2]=1,2,3,4; "
#define MICROSOFT "opset com.microsoft 1; "

static const OpCase windows[] = {
  { "/conv/shape", IMAGE "init w float32[8,3,3,3]=ones; y = Conv(x, w) strides=[2,2] pads=[1,1,1,1]",
    "float32[batch, 8, (height+1)//2, (width+1)//2]" },
  { "/conv/same", IMAGE "init w float32[8,3,4,4]=ones; y = Conv(x, w) auto_pad=SAME_UPPER",
    "float32[batch, 8, height, width]" },
  { "/conv/rank-from-weights", "input x float32; init w float32[8,3,3]=ones; y = Conv(x, w)",
    "float32[?, 8, ?]" },
  { "/conv/values", RAMP "init w float32[1,1,2,2]=1,0,0,-2; init b float32[1]=0.5; y = Conv(x, w, b)",
    "float32[1,1,2,2]=-8.5,-9.5,-11.5,-12.5" },
  { "/conv/same-lower", LINE "init w float32[1,1,2]=10,1; y = Conv(x, w) auto_pad=SAME_LOWER",
    "float32[1,1,4]=1,12,23,34" },
  { "/conv/half", "init x float16[1,1,2]=1,2; y = Conv(x, x)", "float16[1,1,1]=5" },
  { "/conv/no-channels",
    "init x float32[1,0,2]=; init w float32[1,0,1]=; init b float32[1]=3; y = Conv(x, w, b)",
    "float32[1,1,2]=3,3" },
  { "/conv/channels", IMAGE "init w float32[8,1,3,3]=ones; y = Conv(x, w)", NULL, GRAFT_ERROR_SHAPE },
  { "/conv/bias", IMAGE "init w float32[8,3,1,1]=ones; init b float32[7]=ones; y = Conv(x, w, b)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/conv/kernel-too-large", RAMP "init w float32[1,1,4,4]=ones; y = Conv(x, w)", NULL, GRAFT_ERROR_SHAPE },
  { "/conv/zero-stride", RAMP "y = Conv(x, x) strides=[0,1]", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/conv/absurd-padding", RAMP "y = Conv(x, x) pads=[2000000000,2000000000,0,0]", NULL, GRAFT_ERROR_LIMIT },
  { "/conv-transpose/shape",
    IMAGE "init w float32[3,5,4,4]=ones; y = ConvTranspose(x, w) strides=[2,2] pads=[1,1,1,1]",
    "float32[batch, 5, 2*height, 2*width]" },
  { "/conv-transpose/values",
    LINE "init w float32[1,1,3]=1,10,100; y = ConvTranspose(x, w) strides=[2] pads=[1,1]",
    "float32[1,1,7]=10,102,20,203,30,304,40" },
  { "/conv-transpose/output-too-large", LINE "y = ConvTranspose(x, x) output_shape=[20]", NULL,
    GRAFT_ERROR_SHAPE },
  { "/deform-conv/values",
    "opset 19; " RAMP "init w float32[1,1,3,3]=1,0,0,0,0,0,0,0,0;"
    "init o float32[1,18,1,1]=0.5,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0; y = DeformConv(x, w, o)",
    "float32[1,1,1,1]=3.5" },
  { "/col2im/values",
    "opset 18; init x int32[1,2,2]=1,2,30,40; init i int64[1]=3; init b int64[1]=2; y = Col2Im(x, i, b)",
    "int32[1,1,3]=1,32,40" },
  { "/conv-integer/values",
    "init x uint8[1,1,3]=5,6,255; init w int8[1,1,2]=-128,2; init z uint8[]=5; y = ConvInteger(x, w, z) "
    "pads=[1,0]",
    "int32[1,1,3]=0,2,372" },

  { "/max-pool/ceil-shape", IMAGE "y = MaxPool(x) kernel_shape=[3,2] strides=[2,2] ceil_mode=1",
    "float32[batch, 3, height//2, (width+1)//2]" },
  { "/max-pool/negative", "init x int8[1,1,2]=-5,-7; y = MaxPool(x) kernel_shape=[2] pads=[1,1]",
    "int8[1,1,3]=-5,-5,-7" },
  { "/max-pool/indices-alone", LINE "'', y = MaxPool(x) kernel_shape=[3]", "int64[1,1,2]=2,3" },
  { "/conv/nameless-result", LINE "'' = Conv(x, x); y = Neg(x)", "float32[1, 1, 4]" },
  { "/max-pool/column-major", RAMP "v, y = MaxPool(x) kernel_shape=[2,2] storage_order=1",
    "int64[1,1,2,2]=4,7,5,8" },
  { "/average-pool/skips-padding", LINE "y = AveragePool(x) kernel_shape=[2] strides=[2] pads=[1,1]",
    "float32[1,1,3]=1,2.5,4" },
  { "/average-pool/counts-padding",
    LINE "y = AveragePool(x) kernel_shape=[2] strides=[2] pads=[1,1] count_include_pad=1",
    "float32[1,1,3]=0.5,2.5,2" },
  { "/lp-pool/values", "init x float32[1,1,2]=3,-4; y = GlobalLpPool(x)", "float32[1,1,1]=5" },
  { "/max-unpool/odd-size",
    RAMP "v, i = MaxPool(x) kernel_shape=[2,2] strides=[2,2]; s = Shape(x);"
         "y = MaxUnpool(v, i, s) kernel_shape=[2,2] strides=[2,2]",
    "float32[1,1,3,3]=0,0,0,0,5,0,0,0,0" },
  { "/max-unpool/bad-index",
    LINE "init i int64[1,1,4]=0,2,4,80; y = MaxUnpool(x, i) kernel_shape=[2] strides=[2]", NULL,
    GRAFT_ERROR_RUNTIME },
};

static const OpCase products[] = {
  { "/matmul/shape", "input a float32[batch,1,n,8]; input b float32[4,8,m]; y = MatMul(a, b)",
    "float32[batch, 4, n, m]" },
  { "/matmul/open-width", SQUARE "input a float32[n,features]; y = MatMul(a, x)", "float32[n, 2]" },
  { "/matmul/vectors", "init a float32[3]=1,2,3; y = MatMul(a, a)", "float32[]=14" },
  { "/matmul/exact-integers", "init a int64[1,1]=3037000499; y = MatMul(a, a)",
    "int64[1,1]=9223372030926249001" },
  { "/matmul/empty-depth", "init a float32[1,0]=; init b float32[0,2]=; y = MatMul(a, b)",
    "float32[1,2]=0,0" },
  { "/matmul/mismatch", "input a float32[n,8]; input b float32[7,2]; y = MatMul(a, b)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/gemm/values", SQUARE "init c float32[2,1]=10,20; y = Gemm(x, x, c) transA=1 alpha=0.5 beta=2.0",
    "float32[2,2]=25,27,47,50" },
  { "/gemm/bad-bias", SQUARE "init c float32[3]=ones; y = Gemm(x, x, c)", NULL, GRAFT_ERROR_SHAPE },
  { "/matmul-integer/row-zero-points",
    "init a uint8[2,2]=1,2,3,4; init z uint8[2]=1,4; y = MatMulInteger(a, a, z)", "int32[2,2]=3,4,-1,-2" },
  { "/matmul-integer/past-float-precision",
    "init a uint8[1001]=zeros; init z uint8[]=255; y = MatMulInteger(a, a, z, z)", "int32[]=65090025" },
  { "/qlinear-matmul/saturates",
    "init a int8[1,1]=100; init b int8[1,3]=100,-100,1; init s float32[]=0.5; init z int8[]=0;"
    "y = QLinearMatMul(a, s, z, b, s, z, s, z)",
    "int8[1,3]=127,-128,50" },
  { "/qlinear-matmul/float8",
    "opset 21; init a float8_e4m3fn[1,1]=2; init s float32[]=1; init z float8_e4m3fn[]=0;"
    "y = QLinearMatMul(a, s, z, a, s, z, s, z)",
    NULL, GRAFT_ERROR_UNSUPPORTED },
  { "/matmul-bits/values",
    MICROSOFT "init a float32[1,2]=1,10; init b uint8[1,1,8]=169,0,0,0,0,0,0,0; init s float32[1]=0.5;"
              "y = com.microsoft:MatMulNBits(a, b, s) K=2 N=1 bits=4 block_size=16",
    "float32[1,1]=10.5" },
  { "/einsum/shape",
    "input a float32[batch,n,4]; input b float32[4,m]; y = Einsum(a, b) equation=...j,jk->k...",
    "float32[m, batch, n]" },
  { "/einsum/trace", SQUARE "y = Einsum(x) equation=ii", "float32[]=5" },
  { "/einsum/three", SQUARE "y = Einsum(x, x, x) equation=ab,bc,cd->da", "float32[2,2]=37,81,54,118" },
  { "/einsum/unknown-label", SQUARE "y = Einsum(x) equation=ab->z", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/det/pivots", "init x float64[3,3]=0,2,0,3,0,0,0,0,4; y = Det(x)", "float64[]=-24" },
};

static const OpCase normalizations[] = {
  { "/softmax/old-axis", "opset 11; init x float32[1,2,2]=zeros; y = Softmax(x)",
    "float32[1,2,2]=0.25,0.25,0.25,0.25" },
  { "/softmax/extremes", "init x float32[3]=1000,-inf,1000; y = Softmax(x)", "float32[3]=0.5,0,0.5" },
  { "/softmax/bad-axis", SQUARE "y = Softmax(x) axis=2", NULL, GRAFT_ERROR_SHAPE },
  { "/layer-norm/mean-alone", SQUARE "'', y = LayerNormalization(x, x)", "float32[2,1]=1.5,3.5" },
  { "/mean-variance/old-form",
    "opset 8; init x float32[1,2,1,2]=1,2,3,6;"
    "y = MeanVarianceNormalization(x) across_channels=1 normalize_variance=0",
    "float32[1,2,1,2]=-2,-1,0,3" },
  { "/hardmax/first", "init x float32[3]=1,3,3; y = Hardmax(x)", "float32[3]=0,1,0" },
  { "/lp-norm/zero-line", "init x float32[2,2]=3,4,0,0; y = LpNormalization(x)", "float32[2,2]=0.6,0.8,0,0" },
  { "/batch-norm/values",
    SQUARE "init s float32[2]=2,3; init v float32[2]=4,1; y = BatchNormalization(x, s, s, s, v) epsilon=0.0",
    "float32[2,2]=1,0,3,6" },
  { "/batch-norm/per-element",
    "opset 7; init x float32[1,1,2]=3,3; init s float32[1,2]=1,4;"
    "y = BatchNormalization(x, s, s, s, s) epsilon=0.0 spatial=0",
    "float32[1,1,2]=3,2" },
  { "/batch-norm/channels", IMAGE "init s float32[4]=ones; y = BatchNormalization(x, s, s, s, s)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/layer-norm/large-mean",
    "init x float32[2]=10000,10002; init s float32[1]=3; y = LayerNormalization(x, s) epsilon=0.0",
    "float32[2]=-3,3" },
  { "/layer-norm/statistics",
    "input x float16[batch,n,4]; init s float16[4]=ones; a, y = LayerNormalization(x, s)",
    "float32[batch, n, 1]" },
  { "/group-norm/values",
    "opset 21; init x float32[1,4,1]=1,3,10,30; init s float32[4]=1,2,3,4;"
    "y = GroupNormalization(x, s, s) num_groups=2 epsilon=0.0",
    "float32[1,4,1]=0,4,0,8" },
  { "/lrn/even-size", "init x float32[1,2,1]=1,3; y = LRN(x) size=2 alpha=2.0 beta=1.0 bias=0.0",
    "float32[1,2,1]=0.1,0.3333333" },
  { "/skip-norm/sum",
    MICROSOFT SQUARE
    "init g float32[2]=1,2; a, '', '', y = com.microsoft:SkipLayerNormalization(x, x, g, g, g)",
    "float32[2,2]=3,6,7,10" },
  { "/embed-norm/bad-id",
    MICROSOFT SQUARE "init i int32[1,1]=2; init g float32[2]=ones;"
                     "y, m = com.microsoft:EmbedLayerNormalization(i, '', x, x, '', g, g)",
    NULL, GRAFT_ERROR_RUNTIME },
  { "/bias-gelu/values",
    MICROSOFT "init x float32[2]=0,-2; init b float32[2]=ones; y = com.microsoft:BiasGelu(x, b)",
    "float32[2]=0.8413447,-0.1586553" },
};

static const OpCase images[] = {
  { "/resize/scales-shape", IMAGE "init s float32[4]=1,1,2,0.5; y = Resize(x, '', s)",
    "float32[batch, 3, 2*height, width//2]" },
  { "/resize/third", IMAGE "init s float32[4]=1,1,0.33333334,1; y = Resize(x, '', s)",
    "float32[batch, 3, height//3, width]" },
  { "/resize/symbolic-sizes", IMAGE "input z float32[batch,3,h,w]; s = Shape(z); y = Resize(x, '', '', s)",
    "float32[batch, 3, h, w]" },
  { "/resize/picture-has-no-batch",
    "input x uint8[height,width,3]; init s int64[3]=8,8,3; y = Resize(x, '', '', s)", "uint8[8, 8, 3]" },
  { "/resize/linear", "init x float32[2]=0,4; init s float32[1]=2; y = Resize(x, '', s) mode=linear",
    "float32[4]=0,1,3,4" },
  { "/resize/corners",
    "init x float32[5]=0,1,2,3,4; init s float32[1]=0.5;"
    "y = Resize(x, '', s) mode=linear coordinate_transformation_mode=align_corners",
    "float32[2]=0,4" },
  { "/resize/bytes-stay-in-range",
    "init x uint8[2]=0,255; init s float32[1]=2; y = Resize(x, '', s) mode=cubic", "uint8[4]=0,58,197,255" },
  { "/resize/crop-without-region",
    LINE "s = Shape(x); y = Resize(x, '', '', s) coordinate_transformation_mode=tf_crop_and_resize", NULL,
    GRAFT_ERROR_ARITY },
  { "/resize/data-dependent-batch",
    IMAGE "input c bool[n]; k = Compress(x, c) axis=0; init s int64[4]=1,3,8,8; y = Resize(k, '', '', s)",
    "float32[1, 3, 8, 8]" },
  { "/resize/neither", LINE "y = Resize(x)", NULL, GRAFT_ERROR_ARITY },
  { "/resize/negative-scale", LINE "init s float32[3]=1,1,-2; y = Resize(x, '', s)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/upsample/attribute", "opset 7; init x float32[2]=0,4; y = Upsample(x) scales=[2.0] mode=linear",
    "float32[4]=0,2,4,4" },
  { "/grid-sample/values",
    RAMP "init g float32[1,1,3,2]=0.5,-1,2,0,inf,0; y = GridSample(x, g) align_corners=1",
    "float32[1,1,1,3]=2.5,0,0" },
  { "/affine-grid/values",
    "opset 20; init t float32[1,2,3]=2,0,1,0,1,5; init s int64[4]=1,1,1,2; y = AffineGrid(t, s)",
    "float32[1,1,2,2]=0,5,2,5" },
  { "/roi-align/values", RAMP "init r float32[1,4]=1,1,3,3; init i int64[1]=0; y = RoiAlign(x, r, i)",
    "float32[1,1,1,1]=7" },
  { "/roi-align/bad-image", RAMP "init r float32[1,4]=ones; init i int64[1]=1; y = RoiAlign(x, r, i)", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/max-roi-pool/values", RAMP "init r float32[1,5]=0,0,0,1,1; y = MaxRoiPool(x, r) pooled_shape=[1,2]",
    "float32[1,1,1,2]=4,5" },
  { "/suppression/values",
    "init b float32[1,3,4]=0,0,2,2,2,2,0,0.1,5,5,6,6; init s float32[1,1,3]=0.5,0.9,0.1;"
    "init m int64[1]=9; init t float32[1]=0.5; y = NonMaxSuppression(b, s, m, t)",
    "int64[2,3]=0,0,1,0,0,2" },
  { "/image-decoder/ppm",
    "opset 20; init x uint8[14]=80,54,10,49,32,49,10,50,53,53,10,1,2,3; y = ImageDecoder(x) pixel_format=BGR",
    "uint8[1,1,3]=3,2,1" },
  { "/image-decoder/garbage", "opset 20; init x uint8[9]=zeros; y = ImageDecoder(x)", NULL,
    GRAFT_ERROR_UNSUPPORTED },
};

#define RNN_WEIGHTS "init x float32[3,1,1]=1,2,3; init w float32[1,1,1]=1; init r float32[1,1,1]=10; "
#define THREE_KEYS                                                                                           \
  "init q float32[1,1,2,1]=zeros; init k float32[1,1,3,1]=zeros; init v float32[1,1,3,1]=1,2,6; "
#define EQUAL_KEYS "init q float32[1,2,1]=zeros; init v float32[1,2,1]=2,4; "

static const OpCase sequences[] = {
  { "/lstm/shape",
    "input x float32[n,batch,5]; init w float32[2,12,5]=ones; init r float32[2,12,3]=ones;"
    "y = LSTM(x, w, r) hidden_size=3 direction=bidirectional",
    "float32[n, 2, batch, 3]" },
  { "/lstm/values",
    "init x float32[1,1,1]=zeros; init w float32[1,4,1]=zeros; init c float32[1,1,1]=3;"
    "a, b, y = LSTM(x, w, w, '', '', '', c) hidden_size=1",
    "float32[1,1,1]=1.5" },
  { "/gru/values",
    "init x float32[2,1,1]=zeros; init w float32[1,3,1]=zeros; init h float32[1,1,1]=8;"
    "y = GRU(x, w, w, '', '', h) hidden_size=1",
    "float32[2,1,1,1]=4,2" },
  { "/rnn/reverse-within-length",
    RNN_WEIGHTS "init n int32[1]=2;"
                "y = RNN(x, w, r, '', n) hidden_size=1 direction=reverse activations=[Relu]",
    "float32[3,1,1,1]=21,2,0" },
  { "/rnn/too-long", RNN_WEIGHTS "init n int32[1]=4; y = RNN(x, w, r, '', n) hidden_size=1", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/rnn/float64",
    "init x float64[1,1,1]=1e40; init w float64[1,1,1]=1e40; init b float64[1,2]=1e80,2e80;"
    "y = RNN(x, w, w, b) hidden_size=1 activations=[Relu]",
    "float64[1,1,1,1]=4e80" },

  { "/attention/cache-shape",
    "opset 23; input q float32[batch,n,32]; input k float32[batch,n,16]; input p float32[batch,2,past,8];"
    "a, y, c = Attention(q, k, k, '', p, p) q_num_heads=4 kv_num_heads=2",
    "float32[batch, 2, n+past, 8]" },
  { "/attention/causal",
    "opset 23; " EQUAL_KEYS "y = Attention(q, q, v) q_num_heads=1 kv_num_heads=1 is_causal=1",
    "float32[1,2,1]=2,3" },
  { "/attention/nothing-to-see",
    "opset 23; " EQUAL_KEYS "init m bool[2,2]=0,0,0,1;"
    "y = Attention(q, q, v, m) q_num_heads=1 kv_num_heads=1",
    "float32[1,2,1]=0,4" },
  { "/attention/causal-ends-at-count",
    "opset 24; " THREE_KEYS "init n int64[1]=3; y = Attention(q, k, v, '', '', '', n) is_causal=1",
    "float32[1,1,2,1]=1.5,3" },
  { "/attention/more-queries-than-keys",
    "opset 24; " THREE_KEYS "init n int64[1]=1; y = Attention(q, k, v, '', '', '', n) is_causal=1",
    "float32[1,1,2,1]=0,1" },
  { "/attention/window",
    "opset 25; " THREE_KEYS "y = Attention(q, k, v) left_window_size=0 right_window_size=1",
    "float32[1,1,2,1]=1.5,4" },
  { "/attention/cap-keeps-keys-hidden",
    "opset 23; " THREE_KEYS "init m float32[3]=-1e9,0,-inf; y = Attention(q, k, v, m) softcap=1.0",
    "float32[1,1,2,1]=2,2" },
  { "/attention/cap-keeps-causal-edge",
    "opset 23; " THREE_KEYS "y = Attention(q, k, v) softcap=1.0 is_causal=1", "float32[1,1,2,1]=1,1.5" },
  { "/attention/caps-before-mask-in-opset-24",
    "opset 24; " THREE_KEYS "init m float32[3]=0,0,50;"
    "a, '', '', y = Attention(q, k, v, m) softcap=2.0 qk_matmul_output_mode=2",
    "float32[1,1,2,3]=0,0,50,0,0,50" },
  { "/attention/caps-before-mask",
    "opset 25; " THREE_KEYS "init m float32[3]=0,0,50;"
    "a, '', '', y = Attention(q, k, v, m) softcap=2.0 qk_matmul_output_mode=2",
    "float32[1,1,2,3]=0,0,50,0,0,50" },
  { "/attention/mask-for-all-keys", "opset 23; " THREE_KEYS "init m bool[2,1]=1,0; y = Attention(q, k, v, m)",
    "float32[1,1,2,1]=3,0" },
  { "/attention/cache-alone", "opset 23; " THREE_KEYS "'', '', y = Attention(q, k, v)",
    "float32[1,1,3,1]=1,2,6" },
  { "/attention/odd-flag", "opset 23; input q float32[1,1,2,4]; y = Attention(q, q, q) is_causal=2", NULL,
    GRAFT_ERROR_ATTRIBUTE },
  { "/attention/heads",
    "opset 23; input q float32[1,3,2,4]; input k float32[1,2,2,4]; y = Attention(q, k, k)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/multi-head/padding",
    MICROSOFT EQUAL_KEYS
    "init m int32[1]=1; y = com.microsoft:MultiHeadAttention(q, q, v, '', m) num_heads=1",
    "float32[1,2,1]=2,2" },
  { "/fused-attention/values",
    MICROSOFT EQUAL_KEYS "init w float32[1,3]=0,0,2; init b float32[3]=ones;"
                         "y = com.microsoft:Attention(v, w, b) num_heads=1 unidirectional=1",
    "float32[1,2,1]=5,7" },
  { "/group-query/values",
    MICROSOFT "init q float32[1,1,2]=zeros; init k float32[1,1,1]=9; init p float32[1,1,3,1]=1,50,50;"
              "init l int32[1]=1; init t int32[]=2; y, a, b = com.microsoft:GroupQueryAttention(q, k, k, p, "
              "p, l, t) num_heads=2 kv_num_heads=1",
    "float32[1,1,2]=5,5" },
  { "/group-query/overflow",
    MICROSOFT "init k float32[1,1,1]=9; init p float32[1,1,1,1]=1; init l int32[1]=7; init t int32[]=2;"
              "y, a, b = com.microsoft:GroupQueryAttention(k, k, k, p, p, l, t) num_heads=1 kv_num_heads=1",
    NULL, GRAFT_ERROR_RUNTIME },
  { "/rotary/quarter-turn",
    "opset 23; "
    "init x float32[1,1,1,4]=1,2,3,4; init c float32[1,1,2]=0,1; init s float32[1,1,2]=1,0;"
    "y = RotaryEmbedding(x, c, s)",
    "float32[1,1,1,4]=-3,2,1,4" },
  { "/rotary/bad-position",
    "opset 23; " SQUARE "init v float32[1,1,1,4]=ones; init p int64[1,1]=2; y = RotaryEmbedding(v, x, x, p)",
    NULL, GRAFT_ERROR_RUNTIME },
};

/* Each has one constant that pins the batch, and is inferred as if that were mended. */
static const OpCase frozen[] = {
  { "/frozen/resize", IMAGE "init s int64[4]=1,3,8,8; y = Resize(x, '', '', s)", "float32[batch, 3, 8, 8]" },
  { "/frozen/initial-state",
    "input x float32[5,batch,1]; init w float32[1,1,1]=1; y = RNN(x, w, w, '', '', w) hidden_size=1",
    "float32[5, 1, batch, 1]" },
  { "/frozen/gemm-rows", SQUARE "input c float32[batch,2]; y = Gemm(x, x, c)", "float32[batch, 2]" },
  { "/frozen/flattened-batch", SQUARE "input a float32[batch,2]; f = Flatten(a) axis=0; y = MatMul(f, x)",
    "float32[1, 2]" },
  { "/frozen/gemm", SQUARE "input a float32[batch,2]; y = Gemm(a, x, x)", "float32[batch, 2]" },
};

static void
test_frozen (gconstpointer data)
{
  const OpCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autofree char *got = graft_info_to_string (graft_shapes_get (shapes, test_value (model, "y")));
  const GArray *faults = graft_shapes_get_faults (shapes);

  g_assert_cmpuint (faults->len, ==, 1);
  g_assert_error (g_array_index (faults, GraftFault, 0).error, GRAFT_ERROR, GRAFT_ERROR_FROZEN_DIM);
  g_assert_cmpstr (got, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (windows, G_N_ELEMENTS (windows));
  test_add_op_cases (products, G_N_ELEMENTS (products));
  test_add_op_cases (normalizations, G_N_ELEMENTS (normalizations));
  test_add_op_cases (images, G_N_ELEMENTS (images));
  test_add_op_cases (sequences, G_N_ELEMENTS (sequences));
  for (gsize i = 0; i < G_N_ELEMENTS (frozen); i++)
    g_test_add_data_func (frozen[i].path, &frozen[i], test_frozen);
  return g_test_run ();
}
