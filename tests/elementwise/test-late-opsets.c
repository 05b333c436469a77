/* What opsets 27 to 29 add to the operators that were there, and their small new ones. */
#include "support/op-case.h"

static const OpCase cases[] = {
  { "/float6/rounds-and-saturates",
    "opset 28; init x float32[4]=0.06,1.0625,-7.4,99; n = Cast(x) to=27; y = Cast(n) to=1",
    "float32[4]=0,1,-7.5,7.5" },
  { "/float6/wide-range", "opset 28; init x float32[3]=0.0625,11,-99; n = Cast(x) to=28; y = Cast(n) to=1",
    "float32[3]=0.0625,12,-28" },
  { "/float6/not-yet", "opset 27; init x float32[1]=1; y = Cast(x) to=27", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/mod/floored-floats", "opset 28; init a float32[3]=-1,1,5; init b float32[3]=3,-3,inf; y = Mod(a, b)",
    "float32[3]=2,-2,5" },
  { "/mod/floats-not-yet", "opset 27; init a float32[1]=1; y = Mod(a, a)", NULL, GRAFT_ERROR_ATTRIBUTE },
  { "/shift/keeps-sign",
    "opset 28; init a int8[3]=-8,-8,8; init b int8[3]=1,100,-1; y = BitShift(a, b) direction=RIGHT",
    "int8[3]=-4,-1,0" },
  { "/shift/into-sign", "opset 28; init a int8[2]=1,1; init b int8[2]=7,8; y = BitShift(a, b) direction=LEFT",
    "int8[2]=-128,0" },
  { "/expm1/tiny", "opset 29; init x float32[1]=1e-9; a = Expm1(x); b = Log1p(a); y = Div(b, x)",
    "float32[1]=1" },
  { "/log-cum-sum-exp", "opset 29; init x float32[4]=-inf,-inf,1000,1000; y = LogCumSumExp(x)",
    "float32[4]=-inf,-inf,1000,1000.6931" },
  { "/swiglu/values", "opset 28; init a float32[2]=0,30; init b float32[2]=5,2; y = SwiGLU(a, b)",
    "float32[2]=0,60" },
  { "/geglu/does-not-broadcast", "opset 29; input a float32[2,3]; input b float32[3]; y = GeGLU(a, b)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/scatter/mean-rounds-down",
    "opset 29; init x int64[2]=-1,9223372036854775807; init i int64[2]=0,1; init u "
    "int64[2]=-2,9223372036854775805;"
    "y = ScatterElements(x, i, u) reduction=mean",
    "int64[2]=-2,9223372036854775806" },
  { "/gemm/stack", "opset 29; input a float32[batch,3,n]; input b float32[3,5]; y = Gemm(a, b) transA=1",
    "float32[batch, n, 5]" },
  { "/gemm/vector",
    "opset 29; init a float32[2]=1,2; init b float32[2,1]=3,4; init c float32[]=1; y = Gemm(a, b, c) "
    "transA=1",
    "float32[1]=12" },
  { "/space-to-depth/channels-first",
    "opset 28; init x int32[1,2,2,2]=1,2,3,4,5,6,7,8; y = SpaceToDepth(x) blocksize=2 mode=CRD",
    "int32[1,8,1,1]=1,2,3,4,5,6,7,8" },
  { "/hamming/coefficients", "opset 29; init n int64[]=2; y = HammingWindow(n) alpha=0.75 beta=0.25",
    "float32[2]=0.5,1" },
  { "/mean-variance/epsilon",
    "opset 29; init x float32[2]=0,2; y = MeanVarianceNormalization(x) axes=[0] epsilon=1.0",
    "float32[2]=-0.5,0.5" },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  return g_test_run ();
}
