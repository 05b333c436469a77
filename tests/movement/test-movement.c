#include "ops/copy.h"
#include "support/op-case.h"

#define SIX "init x float32[2,3]=1,2,3,4,5,6;"
#define ROW "init x int32[5]=1,2,3,4,5;"
#define WORDS "init x string[2,2]=a,b,c,d;"
#define IMAGE "input x float32[batch,4,height,width];"

static const OpCase values[] = {
  { "/transpose/matrix", SIX "y = Transpose(x)", "float32[3,2]=1,4,2,5,3,6" },
  { "/transpose/strings", WORDS "y = Transpose(x)", "string[2,2]=a,c,b,d" },
  { "/transpose/repeated-axis", SIX "y = Transpose(x) perm=[0,0]", NULL, GRAFT_ERROR_SHAPE },
  { "/reshape/copies-and-solves", SIX "init s int64[3]=0,-1,1; y = Reshape(x, s)",
    "float32[2,3,1]=1,2,3,4,5,6" },
  { "/reshape/wrong-count", SIX "init s int64[1]=5; y = Reshape(x, s)", NULL, GRAFT_ERROR_SHAPE },
  { "/reshape/indivisible", SIX "init s int64[2]=4,-1; y = Reshape(x, s)", NULL, GRAFT_ERROR_SHAPE },
  { "/reshape/two-open-sizes", SIX "init s int64[2]=-1,-1; y = Reshape(x, s)", NULL, GRAFT_ERROR_SHAPE },
  { "/reshape/overflow", SIX "init s int64[2]=4611686018427387904,4; y = Reshape(x, s)", NULL,
    GRAFT_ERROR_SHAPE },
  { "/reshape/overflow-beside-open-size", SIX "init s int64[3]=4611686018427387904,4,-1; y = Reshape(x, s)",
    NULL, GRAFT_ERROR_SHAPE },
  { "/concat/columns", SIX "y = Concat(x, x) axis=-1", "float32[2,6]=1,2,3,1,2,3,4,5,6,4,5,6" },
  { "/concat/strings", WORDS "y = Concat(x, x) axis=1", "string[2,4]=a,b,a,b,c,d,c,d" },
  { "/concat/ranks-differ", SIX "init b float32[3]=1,2,3; y = Concat(x, b) axis=0", NULL, GRAFT_ERROR_SHAPE },
  { "/split/attribute", "opset 11;" ROW "a, y = Split(x) split=[2,3]", "int32[3]=3,4,5" },
  { "/split/uneven", "opset 18;" ROW "a, y = Split(x) num_outputs=2", "int32[2]=4,5" },
  { "/split/uneven-before-18", ROW "a, y = Split(x)", NULL, GRAFT_ERROR_SHAPE },
  { "/split/countless-empty-parts", "init x float32[1000000000000,0]=; y = SplitToSequence(x)", NULL,
    GRAFT_ERROR_LIMIT },
  { "/loop/no-trips-undeclared",
    SIX "init n int64[]=0; y = Loop(n, '') body={ input i; input c; r = Neg(x); output c; output r }",
    "float32[0,2,3]=" },
  { "/scan/no-steps-undeclared",
    "init x int32[0,2]=; y = Scan(x) num_scan_inputs=1 body={ input a; r = Neg(a); output r }",
    "int32[0,2]=" },
  { "/split/unbind", SIX "init n int64[]=1; s = SplitToSequence(x, n) keepdims=0; y = SequenceAt(s, n)",
    "float32[3]=4,5,6" },
  { "/split/list-keeps-axis",
    SIX "init n int64[2]=1,1; init i int64[]=1; s = SplitToSequence(x, n) keepdims=0; y = SequenceAt(s, i)",
    "float32[1,3]=4,5,6" },
  { "/split/may-unbind", SIX "input n int64[]; s = SplitToSequence(x, n) keepdims=0; y = SequenceAt(s, n)",
    "float32[…]" },
  { "/slice/attributes", "opset 9;" ROW "y = Slice(x) starts=[-4] ends=[99]", "int32[4]=2,3,4,5" },
  { "/slice/backwards",
    ROW "init a int64[1]=-1; init b int64[1]=-9223372036854775808; init c int64[1]=0; init d int64[1]=-2;"
        "y = Slice(x, a, b, c, d)",
    "int32[3]=5,3,1" },
  { "/slice/backwards-to-largest-end",
    ROW "init a int64[1]=-2; init b int64[1]=2147483647; y = Slice(x, a, b, '', a)", "int32[2]=4,2" },
  { "/slice/huge-step",
    ROW "init a int64[1]=1; init b int64[1]=9223372036854775807; y = Slice(x, a, b, '', b)", "int32[1]=2" },
  { "/slice/zero-step", ROW "init a int64[1]=0; y = Slice(x, a, a, a, a)", NULL, GRAFT_ERROR_SHAPE },
  { "/gather/negative", SIX "init i int32[2]=-1,0; y = Gather(x, i) axis=1", "float32[2,2]=3,1,6,4" },
  { "/gather/out-of-range", SIX "init i int64[]=2; y = Gather(x, i)", NULL, GRAFT_ERROR_RUNTIME },
  { "/gather/elements", SIX "init i int64[2,1]=2,0; y = GatherElements(x, i) axis=1", "float32[2,1]=3,4" },
  { "/gather/batched", SIX "init i int64[2,1]=2,0; y = GatherND(x, i) batch_dims=1", "float32[2]=3,4" },
  { "/gather/blocks-out-of-range", SIX "init i int64[2]=0,3; y = GatherND(x, i)", NULL, GRAFT_ERROR_RUNTIME },
  { "/scatter/adds-repeats",
    ROW "init i int64[2]=1,1; init u int32[2]=10,20; y = ScatterElements(x, i, u) reduction=add",
    "int32[5]=1,32,3,4,5" },
  { "/scatter/rows", WORDS "init i int64[1,1]=0; init u string[1,2]=e,f; y = ScatterND(x, i, u)",
    "string[2,2]=e,f,c,d" },
  { "/scatter/wrong-updates", SIX "init i int64[1,1]=0; init u float32[1,2]=1,2; y = ScatterND(x, i, u)",
    NULL, GRAFT_ERROR_SHAPE },
  { "/scatter/circular-cache",
    "opset 24; init x int32[1,3,1]=1,2,3; init u int32[1,2,1]=8,9; init i int64[1]=2;"
    "y = TensorScatter(x, u, i) mode=circular",
    "int32[1,3,1]=9,2,8" },
  { "/expand/both-ways", "init x int32[2,1]=1,2; init s int64[3]=1,1,2; y = Expand(x, s)",
    "int32[1,2,2]=1,1,2,2" },
  { "/expand/too-large", ROW "init s int64[2]=40000000000000,1; y = Expand(x, s)", NULL, GRAFT_ERROR_LIMIT },
  { "/tile/strings", WORDS "init r int64[2]=1,2; y = Tile(x, r)", "string[2,4]=a,b,a,b,c,d,c,d" },
  { "/pad/old-value", "opset 9;" SIX "y = Pad(x) pads=[0,1,0,-2] value=0.5", "float32[2,2]=0.5,1,0.5,4" },
  { "/pad/reflects-repeatedly", "init x int32[2]=1,2; init p int64[2]=3,2; y = Pad(x, p) mode=reflect",
    "int32[7]=2,1,2,1,2,1,2" },
  { "/pad/wraps", "opset 19;" ROW "init p int64[2]=1,2; y = Pad(x, p) mode=wrap",
    "int32[8]=5,1,2,3,4,5,1,2" },
  { "/pad/crops-too-much", ROW "init p int64[2]=-3,-3; y = Pad(x, p)", NULL, GRAFT_ERROR_SHAPE },
  { "/pad/centred", "opset 18;" ROW "init s int64[1]=2; y = CenterCropPad(x, s)", "int32[2]=2,3" },
  { "/range/floats", "init a float32[]=1; init b float32[]=2; init c float32[]=0.25; y = Range(a, b, c)",
    "float32[4]=1,1.25,1.5,1.75" },
  { "/range/endless", "init a int64[]=0; y = Range(a, a, a)", NULL, GRAFT_ERROR_RUNTIME },
  { "/one-hot/outside", "init i int64[2]=-1,7; init d int64[]=3; init v int32[2]=0,5; y = OneHot(i, d, v)",
    "int32[2,3]=0,0,5,0,0,0" },
  { "/eye-like/shifted", SIX "y = EyeLike(x) k=1 dtype=6", "int32[2,3]=0,1,0,0,0,1" },
  { "/trilu/lower", SIX "y = Trilu(x) upper=0", "float32[2,3]=1,0,0,4,5,0" },
  { "/compress/flat", SIX "init c bool[4]=0,1,0,1; y = Compress(x, c)", "float32[2]=2,4" },
  { "/non-zero/matrix", "init x int32[2,2]=0,1,1,0; y = NonZero(x)", "int64[2,2]=0,1,1,0" },
  { "/unique/unsorted-inverse", "init x int32[4]=7,3,7,1; a, b, y = Unique(x) sorted=0", "int64[4]=0,1,0,2" },
  { "/reverse-sequence/lengths",
    SIX "init n int64[2]=2,3; y = ReverseSequence(x, n) batch_axis=0 time_axis=1",
    "float32[2,3]=2,1,3,6,5,4" },
  { "/depth-to-space/block", "init x int32[1,4,1,1]=1,2,3,4; y = DepthToSpace(x) blocksize=2",
    "int32[1,1,2,2]=1,2,3,4" },
  { "/sequence/split-and-stack",
    SIX "s = SplitToSequence(x) axis=1 keepdims=0; t = SequenceErase(s); y = ConcatFromSequence(t) axis=0 "
        "new_axis=1",
    "float32[2,2]=1,4,2,5" },
  { "/sequence/no-such-position", SIX "s = SequenceConstruct(x); init i int64[]=1; y = SequenceAt(s, i)",
    NULL, GRAFT_ERROR_RUNTIME },
  { "/sequence/map",
    ROW "s = SequenceConstruct(x); t = SequenceMap(s) body={ input a; b = Neg(a); output b }; y = "
        "ConcatFromSequence(t) axis=0",
    "int32[5]=-1,-2,-3,-4,-5" },
  { "/optional/round-trip", ROW "o = Optional(x); y = OptionalGetElement(o)", "int32[5]=1,2,3,4,5" },
  { "/if/else",
    ROW "init c bool[]=0; y = If(c) then_branch={ output x } else_branch={ e = Neg(x); output e }",
    "int32[5]=-1,-2,-3,-4,-5" },
  { "/if/too-many-outputs",
    ROW "init c bool[]=0; y = If(c) then_branch={ output x; output x } else_branch={ output x }", NULL,
    GRAFT_ERROR_ARITY },
  { "/loop/stacks",
    "init n int64[]=3; init one int64[]=1;"
    "last, y = Loop(n, '', one) body={ input i; input c; input a; b = Add(a, a); output c; output b; output "
    "b }",
    "int64[3]=2,4,8" },
  { "/loop/no-trips",
    "init n int64[]=0; init v float32[2]=1,2; y = Loop(n, '') body={ input i; input c; w = Neg(v); output c; "
    "output w float32[2] }",
    "float32[0,2]=" },
  { "/scan/backwards",
    SIX "init z float32[2]=0,0; last, y = Scan(z, x) num_scan_inputs=1 scan_input_axes=[1] "
        "scan_input_directions=[1]"
        " scan_output_axes=[-1] body={ input s; input e; t = Add(s, e); output t; output t }",
    "float32[2,3]=3,5,6,6,11,15" },
};

static const OpCase shapes[] = {
  { "/symbolic/flatten", IMAGE "y = Flatten(x)", "float32[batch, 4*height*width]" },
  { "/symbolic/reshape", IMAGE "init s int64[3]=0,2,-1; y = Reshape(x, s)",
    "float32[batch, 2, 2*height*width]" },
  { "/symbolic/concat", "input a float32[past,2]; input b float32[sequence,2]; y = Concat(a, b) axis=0",
    "float32[past+sequence, 2]" },
  { "/symbolic/slice-to-the-end",
    IMAGE "init a int64[1]=1; init b int64[1]=2147483647; init c int64[1]=2; y = Slice(x, a, b, c, c)",
    "float32[batch, 4, height//2, width]" },
  { "/symbolic/slice-clamps", IMAGE "init a int64[1]=0; init b int64[1]=8; y = Slice(x, a, b)",
    "float32[min(batch,8), 4, height, width]" },
  { "/symbolic/flip",
    IMAGE "init a int64[1]=-1; init b int64[1]=-9223372036854775807; y = Slice(x, a, b, a, a)",
    "float32[batch, 4, height, width]" },
  { "/symbolic/backwards-on-an-axis-that-may-be-empty",
    "input v float32[4]; x = NonZero(v); init a int64[1]=0; init b int64[1]=-9223372036854775807;"
    "init c int64[1]=-1; y = Slice(x, a, b, c, c)",
    "int64[1, min(nonzero_1-1,0)+1]" },
  { "/symbolic/squeeze-may-be-one", IMAGE "y = Squeeze(x)", "float32[…]" },
  { "/symbolic/non-zero", IMAGE "y = NonZero(x)", "int64[4, nonzero_1]" },
  { "/symbolic/space-to-depth", IMAGE "y = SpaceToDepth(x) blocksize=2",
    "float32[batch, 16, height//2, width//2]" },
  { "/symbolic/frozen-reshape", IMAGE "init s int64[2]=1,64; y = Reshape(x, s)", NULL,
    GRAFT_ERROR_FROZEN_DIM },
  { "/symbolic/frozen-split", IMAGE "init s int64[2]=1,1; a, y = Split(x, s)", NULL, GRAFT_ERROR_FROZEN_DIM },
  { "/symbolic/scan",
    "input x float32[steps,3]; input z float32[3];"
    "last, y = Scan(z, x) num_scan_inputs=1 body={ input s; input e; t = Add(s, e); output t; output t }",
    "float32[steps, 3]" },
};

/* Sizes around the band of the blocked copy, on enough data to be shared between threads. */
static void
test_large_transposes (void)
{
  static const int orders[][3] = { { 0, 2, 1 }, { 1, 0, 2 }, { 1, 2, 0 }, { 2, 0, 1 }, { 2, 1, 0 } };
  static const gint64 shape[] = { 17, 95, 131 };
  g_autoptr (GraftPool) pool = graft_pool_new (3);
  g_autoptr (GraftTensor) from = graft_tensor_new (GRAFT_DTYPE_INT32, 3, shape, NULL);
  GraftWalk dense = graft_walk_dense (3, shape);

  for (int i = 0; i < from->count; i++)
    ((gint32 *) from->data)[i] = i;
  for (gsize k = 0; k < G_N_ELEMENTS (orders); k++)
    {
      GraftWalk walk = graft_walk_permute (&dense, orders[k]);
      g_autoptr (GraftTensor) to = graft_tensor_walk (from, &walk, 3, walk.sizes, pool, NULL);

      for (gint64 i = 0; i < to->count; i++)
        g_assert_cmpint (((gint32 *) to->data)[i], ==,
                         i / walk.sizes[2] / walk.sizes[1] * walk.strides[0]
                             + i / walk.sizes[2] % walk.sizes[1] * walk.strides[1]
                             + i % walk.sizes[2] * walk.strides[2]);
    }
}

static void
test_one_run_is_a_view (void)
{
  g_autoptr (GraftTensor) from = test_tensor ("int32[1,3,2]=1,2,3,4,5,6");
  g_autoptr (GraftTensor) part = graft_tensor_cut (from, 1, 1, 2, NULL, NULL);

  test_assert_tensor (part, "int32[1,2,2]=3,4,5,6");
  g_assert_true (part->data == graft_tensor_at (from, 2));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (values, G_N_ELEMENTS (values));
  test_add_op_cases (shapes, G_N_ELEMENTS (shapes));
  g_test_add_func ("/copy/large-transposes", test_large_transposes);
  g_test_add_func ("/copy/one-run-is-a-view", test_one_run_is_a_view);
  return g_test_run ();
}
