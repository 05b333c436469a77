/* Quantised and packed operators: results that can be worked out on paper, symbolic shapes and refusals. */
#include "support/op-case.h"

#define MICROSOFT "opset 21; opset com.microsoft 1; "
/* x stands for -1, 0, 1 and 2. */
#define BYTES                                                                                                \
  MICROSOFT "init x uint8[2,2]=8,10,12,14; init s float32[]=0.5; init z uint8[]=10; init one float32[]=1;"
#define WEIGHTS "init w int8[2,2]=1,2,3,4; init ws float32[2]=1,10; init wz int8[]=0;"

static const OpCase cases[] = {
  { "/qlinear/add", BYTES "y = com.microsoft:QLinearAdd(x, s, z, x, s, z, one, z)", "uint8[2,2]=8,10,12,14" },
  { "/qlinear/saturates", BYTES "init t float32[]=0.01; y = com.microsoft:QLinearMul(x, s, z, x, s, z, t)",
    "uint8[2,2]=100,0,100,255" },
  { "/qlinear/keeps-sign",
    MICROSOFT
    "init x int8[2]=-100,100; init s float32[]=1; y = com.microsoft:QLinearLeakyRelu(x, s, '', s) alpha=0.5",
    "int8[2]=-50,100" },
  { "/qlinear/concat", BYTES "y = com.microsoft:QLinearConcat(s, z, x, s, z, x, one, z) axis=0",
    "uint8[4,2]=8,10,12,14,6,10,14,18" },
  { "/qlinear/concat-lacks-scale", BYTES "y = com.microsoft:QLinearConcat(s, z, x, s, z, x) axis=0", NULL,
    GRAFT_ERROR_ARITY },
  { "/qlinear/softmax-has-whole-steps",
    BYTES
    "init e uint8[1]=7; init t float32[]=0.26; y = com.microsoft:QLinearSoftmax(e, s, z, t, z) opset=13",
    "uint8[1]=13" },
  { "/qlinear/mean", BYTES "y = com.microsoft:QLinearReduceMean(x, s, z, s, z) axes=[1] keepdims=0",
    "uint8[2]=9,13" },
  { "/qlinear/channels-last",
    BYTES
    "input i uint8[batch,h,w,3]; y = com.microsoft:QLinearGlobalAveragePool(i, s, z, s, z) channels_last=1",
    "uint8[batch, 1, 1, 3]" },
  { "/qlinear/unknown-rank", BYTES "input i uint8; y = com.microsoft:QLinearSigmoid(i, s, z, s, z)",
    "uint8[…]" },
  { "/qlinear/misfit", BYTES "input i uint8[3]; y = com.microsoft:QLinearAdd(x, s, z, i, s, z, s, z)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/qgemm/floats",
    BYTES WEIGHTS "init b int32[2]=2,0; y = com.microsoft:QGemm(x, s, z, w, ws, wz, b) transB=1 alpha=2.0",
    "float32[2,2]=0,-60,12,220" },
  { "/qgemm/bytes", BYTES WEIGHTS "y = com.microsoft:QGemm(x, s, z, w, ws, wz, '', one, z)",
    "uint8[2,2]=9,0,17,110" },
  { "/qgemm/half-an-output", BYTES WEIGHTS "y = com.microsoft:QGemm(x, s, z, w, ws, wz, '', one)", NULL,
    GRAFT_ERROR_ARITY },
  { "/integer-to-float", BYTES WEIGHTS "y = com.microsoft:MatMulIntegerToFloat(x, w, s, ws, z, '', ws)",
    "float32[2,2]=0,-10,8,110" },
  { "/dynamic-matmul/rounds",
    MICROSOFT WEIGHTS "init x float32[1,2]=255,0.4; y = com.microsoft:DynamicQuantizeMatMul(x, w, ws)",
    "float32[1,2]=255,5100" },
  { "/dynamic-matmul/shape",
    MICROSOFT WEIGHTS "input x float32[batch,tokens,2]; y = com.microsoft:DynamicQuantizeMatMul(x, w, ws)",
    "float32[batch, tokens, 2]" },
  { "/gather-blocks/int4",
    MICROSOFT "init t int4[2,4]=1,2,3,4,-1,-2,-3,-8; init s float32[2,2]=1,2,3,4; init i int64[2]=-1,2;"
              "y = com.microsoft:GatherBlockQuantized(t, i, s) block_size=2",
    "float32[2,4]=-3,-6,-12,-32,0,0,0,0" },
  { "/gather-blocks/packed",
    MICROSOFT "init t uint8[1,1]=249; init s float32[1,1]=2; init i int64[]=0; y = "
              "com.microsoft:GatherBlockQuantized(t, i, s)",
    "float32[2]=2,14" },
  { "/gather-blocks/few-scales",
    MICROSOFT "input t int4[2,64]; input s float32[2,1]; input i int64[n]; y = "
              "com.microsoft:GatherBlockQuantized(t, i, s) block_size=32",
    NULL, GRAFT_ERROR_SHAPE },
  { "/bnb/levels",
    MICROSOFT "init x float32[1,2]=1,10; init w uint8[1]=240; init s float32[1]=3; y = "
              "com.microsoft:MatMulBnb4(x, w, s) K=2 N=1 block_size=16 quant_type=1",
    "float32[1,1]=-27" },
  { "/bits/prepacked",
    MICROSOFT "init x float32[1,16]=ones; init w uint8[1,1,8]=ones; init s float32[1]=1;"
              "y = com.microsoft:MatMulNBits(x, w, s) K=16 N=1 block_size=16 weight_prepacked=1",
    NULL, GRAFT_ERROR_UNSUPPORTED },
  { "/pack/across-bytes", "opset 29; init x uint8[3]=1,2,31; y = Pack(x) bits=5", "uint8[2]=65,124" },
  { "/pack/digits-down-columns",
    "opset 29; init x uint8[2,2]=1,2,2,0; y = Pack(x) radix=3 group_size=2 axis=0 output_type=12",
    "uint32[1,2]=7,2" },
  { "/pack/shape", "opset 29; input x uint8[n,10]; y = Pack(x) bits=3", "uint8[n, 4]" },
  { "/pack/code-too-large", "opset 29; init x uint8[1]=4; y = Pack(x) bits=2", NULL, GRAFT_ERROR_RUNTIME },
  { "/pack/both-spellings", "opset 29; init x uint8[1]=1; y = Pack(x) bits=2 radix=3", NULL,
    GRAFT_ERROR_ATTRIBUTE },
  { "/unpack/values", "opset 29; init x uint8[2]=65,124; init n int64[]=3; y = Unpack(x, n) bits=5",
    "uint8[3]=1,2,31" },
  { "/unpack/too-few-words", "opset 29; init x uint8[2]=65,124; init n int64[]=4; y = Unpack(x, n) bits=5",
    NULL, GRAFT_ERROR_SHAPE },
  { "/gguf/shape",
    "opset 29; input x uint8[36]; y = DequantizePacked(x) format='gguf:q4_0' shape=[2,32] output_dtype=10",
    "float16[2, 32]" },
  { "/gguf/too-few-bytes",
    "opset 29; input x uint8[35]; y = DequantizePacked(x) format='gguf:q4_0' shape=[2,32]", NULL,
    GRAFT_ERROR_SHAPE },
  { "/gguf/lattice",
    "opset 29; init x uint8[50]=zeros; y = DequantizePacked(x) format='gguf:iq1_s' shape=[256]", NULL,
    GRAFT_ERROR_UNSUPPORTED },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  return g_test_run ();
}
