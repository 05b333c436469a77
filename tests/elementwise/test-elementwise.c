#include "support/op-case.h"

#define MATRIX "init x float32[2,3]=1,5,3,4,2,4;"
#define LOWEST "-9223372036854775808"

static const OpCase cases[] = {
  { "/unary/round-to-even", "init x float32[3]=0.5,1.5,-2.5; y = Round(x)", "float32[3]=0,2,-2" },
  { "/unary/abs-wraps", "init x int8[2]=-128,-3; y = Abs(x)", "int8[2]=-128,3" },
  { "/unary/sign-of-integers", "init x uint64[2]=0,18446744073709551615; y = Sign(x)", "uint64[2]=0,1" },
  { "/unary/sine", "init x float32[4]=0,-2,1.5707964,100000; y = Sin(x)",
    "float32[4]=0,-0.9092974,1,0.0357488" },
  { "/unary/cosine", "init x float32[3]=0,-2,100000; y = Cos(x)", "float32[3]=1,-0.4161468,-0.9993608" },
  { "/unary/huge-angle", "init x float32[1]=0x1p100; y = Sin(x)", "float32[1]=-0.8721836" },
  { "/unary/half", "init x float16[2]=4,9; y = Sqrt(x)", "float16[2]=2,3" },
  { "/unary/one-sided-infinity", "init x float32[2]=-inf,inf; y = IsInf(x) detect_negative=0",
    "bool[2]=0,1" },
  { "/activation/relu-keeps-nan", "init x float32[2]=-1,nan; r = Relu(x); y = IsNaN(r)", "bool[2]=0,1" },
  { "/activation/gelu-far-out", "opset 20; init x float32[3]=-1e6,1,1e6; y = Gelu(x)",
    "float32[3]=0,0.8413447,1e6" },
  { "/activation/shrink-overlap", "init x float32[2]=0,2; y = Shrink(x) lambd=-1.0 bias=3.0",
    "float32[2]=3,-1" },
  { "/activation/clip-attributes", "opset 9; init x float32[3]=-1,3,9; y = Clip(x) max=6.0",
    "float32[3]=-1,3,6" },
  { "/activation/clip-integers", "init x int8[2]=-128,99; init m int8[]=5; y = Clip(x, '', m)",
    "int8[2]=-128,5" },
  { "/activation/clip-to-a-list", MATRIX "y = Clip(x, x)", NULL, GRAFT_ERROR_SHAPE },
  { "/activation/prelu-misfit", MATRIX "init s float32[2]=1,1; y = PRelu(x, s)", NULL, GRAFT_ERROR_SHAPE },

  { "/arithmetic/symbolic", "input a float32[batch,1,4]; input b float32[n,1]; y = Add(a, b)",
    "float32[batch, n, 4]" },
  { "/arithmetic/empty", "init a float32[0,1]=; init b float32[3]=1,2,3; y = Mul(a, b)", "float32[0,3]=" },
  { "/arithmetic/exact-int64", "init a int64[]=9007199254740992; init b int64[]=1; y = Add(a, b)",
    "int64[]=9007199254740993" },
  { "/arithmetic/div-truncates", "init a int32[2]=7,-7; init b int32[]=2; y = Div(a, b)", "int32[2]=3,-3" },
  { "/arithmetic/div-by-zero", "init a int32[2]=1,0; y = Div(a, a)", NULL, GRAFT_ERROR_RUNTIME },
  { "/arithmetic/div-overflow", "init a int64[]=" LOWEST "; init b int64[]=-1; y = Div(a, b)",
    "int64[]=" LOWEST },
  { "/arithmetic/mod-overflow", "init a int64[]=" LOWEST "; init b int64[]=-1; y = Mod(a, b)", "int64[]=0" },
  { "/arithmetic/mod-by-zero", "init a uint8[]=0; y = Mod(a, a)", NULL, GRAFT_ERROR_RUNTIME },
  { "/arithmetic/mod-sign", "init a int32[2]=-7,7; init b int32[2]=3,-3; y = Mod(a, b)", "int32[2]=2,-2" },
  { "/arithmetic/pow-integers", "init a int64[3]=3,-1,2; init b int64[3]=39,-3,-1; y = Pow(a, b)",
    "int64[3]=4052555153018976267,-1,0" },
  { "/arithmetic/pow-of-zero", "init a int32[]=0; init b int32[]=-1; y = Pow(a, b)", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/arithmetic/mean", "init a float32[2,1]=0,3; init b float32[2]=3,6; y = Mean(a, a, b)",
    "float32[2,2]=1,2,3,4" },
  { "/arithmetic/old-broadcast", "opset 6;" MATRIX "init b float32[2]=1,2; y = Add(x, b) broadcast=1 axis=0",
    NULL, GRAFT_ERROR_UNSUPPORTED },

  { "/logic/unsigned-order", "init a uint64[]=18446744073709551615; init b uint64[]=1; y = Less(a, b)",
    "bool[]=0" },
  { "/logic/shift-past-width",
    "init a uint8[2]=1,1; init b uint8[2]=7,200; y = BitShift(a, b) direction=LEFT", "uint8[2]=128,0" },
  { "/logic/where-strings", "init c bool[2]=1,0; init a string[]=p; init b string[2]=q,r; y = Where(c, a, b)",
    "string[2]=p,r" },

  { "/cast/bad-text", "init x string[1]=seven; y = Cast(x) to=1", NULL, GRAFT_ERROR_RUNTIME },
  { "/cast/no-such-type", MATRIX "y = Cast(x) to=99", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/cast/bits", "opset 26; init x float32[]=1; y = BitCast(x) to=6", "int32[]=1065353216" },

  { "/reduce/attribute", MATRIX "y = ReduceMean(x) axes=[-1] keepdims=0", "float32[2]=3,3.333333" },
  { "/reduce/symbolic", "input x float32[batch,n,4]; init a int64[1]=1; y = ReduceSum(x, a)",
    "float32[batch, 1, 4]" },
  { "/reduce/unknown-axes", "input x float32[1,n]; input a int64[1]; y = ReduceSum(x, a)", "float32[1, ?]" },
  { "/reduce/no-axes", "opset 18; init x float32[2]=-2,3; y = ReduceSumSquare(x) noop_with_empty_axes=1",
    "float32[2]=4,9" },
  { "/reduce/nothing", "init x int32[0]=; y = ReduceMax(x)", "int32[1]=-2147483648" },
  { "/reduce/large-exponents", "init x float32[2]=1000,1000; y = ReduceLogSumExp(x)",
    "float32[1]=1000.6931" },
  { "/reduce/odd-flag", MATRIX "y = ReduceMax(x) keepdims=2", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/reduce/bad-axis", MATRIX "y = ReduceMax(x) axes=[2]", NULL, GRAFT_ERROR_SHAPE },
  { "/ranking/last-index", MATRIX "y = ArgMax(x) axis=1 select_last_index=1", "int64[2,1]=1,2" },
  { "/ranking/ties-in-order", MATRIX "init k int64[1]=2; v, y = TopK(x, k)", "int64[2,2]=1,2,0,2" },
  { "/ranking/smallest", MATRIX "init k int64[1]=1; y, i = TopK(x, k) axis=0 largest=0",
    "float32[1,3]=1,2,3" },
  { "/ranking/too-many", MATRIX "init k int64[1]=4; y, i = TopK(x, k)", NULL, GRAFT_ERROR_SHAPE },
  { "/cumulative/backwards", MATRIX "init a int64[]=1; y = CumSum(x, a) reverse=1 exclusive=1",
    "float32[2,3]=8,3,0,6,4,0" },

  { "/quantize/saturates",
    "init x float32[3]=-9,5,900; init s float32[]=2; init z uint8[]=1; y = QuantizeLinear(x, s, z)",
    "uint8[3]=0,3,255" },
  { "/quantize/half-precision",
    "opset 23; init x float32[2]=2.5001,3001.4; init s float32[]=1; init z int16[]=1;"
    "y = QuantizeLinear(x, s, z) precision=10",
    "int16[2]=3,3003" },
  { "/quantize/double-precision",
    "opset 23; init x int32[1]=41943041; init s int32[]=16777216; y = QuantizeLinear(x, s) precision=11",
    "uint8[1]=3" },
  { "/quantize/integer-precision",
    "opset 23;" MATRIX "init s float32[]=1; y = QuantizeLinear(x, s) precision=6", NULL,
    GRAFT_ERROR_ATTRIBUTE },
  { "/quantize/blocks",
    "opset 21; init x int4[1,3]=1,2,3; init s float32[1,2]=2,10; y = DequantizeLinear(x, s) block_size=2",
    "float32[1,3]=2,4,30" },
  { "/quantize/long-runs",
    "init x int8[2,2,64]=ones; init s float32[2]=2,-0.5; init z int8[2]=-128,127; d = DequantizeLinear(x, s, "
    "z) axis=-2;"
    "y = ReduceMean(d) axes=[2] keepdims=0",
    "float32[2,2]=258,63,258,63" },
  { "/quantize/microsoft",
    "opset 13; opset com.microsoft 1; init x uint16[1]=300; init s float32[]=2; y = "
    "com.microsoft:DequantizeLinear(x, s)",
    "float32[1]=600" },
  { "/quantize/misfit", MATRIX "init s float32[2]=1,1; y = QuantizeLinear(x, s)", NULL, GRAFT_ERROR_SHAPE },
  { "/quantize/all-zero", "init x float32[2]=0,0; q, y, z = DynamicQuantizeLinear(x)", "float32[]=1" },

  { "/random/uniform-mean",
    "r = RandomUniform() shape=[9999] low=6.0 high=8.0; m = ReduceMean(r); y = Round(m)", "float32[1]=7" },
  { "/random/normal-deviation",
    "r = RandomNormal() shape=[9999] scale=2.0; s = Mul(r, r); m = ReduceMean(s); y = Round(m)",
    "float32[1]=4" },
  { "/random/certain", "init p float32[2]=0,1; y = Bernoulli(p)", "float32[2]=0,1" },
  { "/random/one-class", "init p float32[1,3]=-inf,0,-inf; y = Multinomial(p) sample_size=2",
    "int32[1,2]=1,1" },
  { "/random/dropout-keeps-mean",
    "init x float32[9999]=ones; init r float32[]=0.75; init t bool[]=1; d = Dropout(x, r, t); m = "
    "ReduceMean(d); y = Round(m)",
    "float32[1]=1" },

  { "/signal/odd-length", "init x float32[1,3,1]=1,2,3; y = DFT(x) onesided=1",
    "float32[1,2,2]=6,0,-1.5,0.8660254" },
  { "/signal/frames",
    "input x float32[batch,n,1]; init s int64[]=4; init w float32[16]=ones; y = STFT(x, s, w)",
    "float32[batch, n//4-3, 9, 2]" },
  { "/signal/no-step", "init x float32[1,4,1]=ones; init s int64[]=0; y = STFT(x, s)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/signal/window", "init n int64[]=4; y = HannWindow(n)", "float32[4]=0,0.5,1,0.5" },

  { "/signal/hamming", "init n int64[]=2; y = HammingWindow(n)", "float32[2]=0.0869565,1" },
  { "/signal/hamming-from-29", "opset 29; init n int64[]=2; y = HammingWindow(n)", "float32[2]=0.08,1" },
  { "/loss/weighted",
    MATRIX "init t int64[2]=1,0; init w float32[3]=3,1,0; y = NegativeLogLikelihoodLoss(x, t, w)",
    "float32[]=-4.25" },
  { "/loss/bad-label", MATRIX "init t int64[2]=1,3; y = SoftmaxCrossEntropyLoss(x, t)", NULL,
    GRAFT_ERROR_RUNTIME },
  { "/optimizer/momentum",
    "opset ai.onnx.preview.training 1; init r float32[]=0.5; init t int64[]=1; init x float32[1]=4;"
    "y, v = ai.onnx.preview.training:Momentum(r, t, x, x, x) alpha=0.5 beta=1.0 mode=standard "
    "norm_coefficient=0.0",
    "float32[1]=1" },

  { "/text/whole-match", "opset 20; init x string[2]=ab,abc; y = RegexFullMatch(x) pattern=a|ab",
    "bool[2]=1,0" },
  { "/text/concat", "opset 20; init x string[2]=a,b; y = StringConcat(x, x)", "string[2]=aa,bb" },
  { "/text/concat-too-long",
    "opset 20; init t string[]=0123456789; init s int64[2]=10000,1; a = Expand(t, s); b = Transpose(a);"
    "y = StringConcat(a, b)",
    NULL, GRAFT_ERROR_LIMIT },
  { "/text/split", "opset 20; init x string[2]=a-b-c,d; p, y = StringSplit(x) delimiter=- maxsplit=1",
    "int64[2]=2,1" },
  { "/text/stop-words",
    "init x string[2]=The,été; y = StringNormalizer(x) stopwords=[the] case_change_action=UPPER",
    "string[1]=ÉTÉ" },
  { "/text/skipping-pairs",
    "init x int64[4]=1,2,1,2; y = TfIdfVectorizer(x) mode=TF min_gram_length=1 max_gram_length=2 "
    "max_skip_count=2 "
    "pool_int64s=[1,1,2] ngram_counts=[0,1] ngram_indexes=[0,1]",
    "float32[2]=2,3" },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  return g_test_run ();
}
