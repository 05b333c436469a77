/* One row for each way in which a batch gets frozen, and for each that must be refused. */
#include "batch/batch-tests.h"

#include <string.h>

#include "infer/infer.h"

typedef struct
{
  const char *path;
  gint64 frozen_size;
  const char *model; /* ends in `y`, which becomes the output */
  const char *want;  /* its shape once freed; %NULL if the node `bad` must be refused */
  const char *ops;   /* nullable: the operators of the result */
} BatchCase;

#define FIRST_SIZE "s = Shape(x); init zero int64[1]=0; n = Gather(s, zero);"
#define WINDOW "kernel_shape=[2,2] strides=[2,2]"
#define POOL "p, i = MaxPool(x) " WINDOW ";"
#define LOOP_BODY                                                                                            \
  "{ input i int64[]; input go bool[]; input h; row = Gather(x, i) axis=1; sum = Add(h, row); next = "       \
  "Tanh(sum); output go; output next; output next }"

static const BatchCase cases[] = {
  { "/batch/reshape/copies-the-batch", 4, "input x float32[4,6]; init t int64[3]=4,2,3; y = Reshape(x, t)",
    "[batch, 2, 3]", "Reshape" },
  { "/batch/reshape/wildcard-elsewhere", 1,
    "input x float32[1,2,3]; init t int64[2]=1,-1; y = Reshape(x, t) allowzero=1", "[batch, 6]", "Reshape" },
  { "/batch/reshape/merged-with-heads", 1,
    "input x float32[1,3,8]; a = Transpose(x) perm=[1,0,2]; init t int64[3]=3,2,4; b = Reshape(a, t); c = "
    "Transpose(b) perm=[1,0,2];"
    "d = Transpose(b) perm=[1,2,0]; e = MatMul(c, d); init u int64[2]=1,18; y = Reshape(e, u)",
    "[batch, 18]", "Transpose Reshape Transpose Transpose MatMul Reshape" },
  { "/batch/reshape/shared-target", 2,
    "input x float32[2,6]; t = Constant() value=int64[3]=2,2,3; a = Reshape(x, t); init w "
    "float32[12]=random; b = Reshape(w, t);"
    "c = ReduceSum(b); y = Mul(a, c)",
    "[batch, 2, 3]" },
  { "/batch/reshape/other-symbols", 1,
    "input x float32[1,seq,4]; s = Shape(x) start=1 end=2; init one int64[1]=1; init rest int64[2]=2,2;"
    "t = Concat(s, one, rest) axis=0; a = Transpose(x) perm=[1,0,2]; b = Reshape(a, t); y = Softmax(b) "
    "axis=0",
    "[seq, batch, 2, 2]" },
  { "/batch/reshape/computed-target-is-kept", 1,
    "input x float32[1,2,3];" FIRST_SIZE
    "init rest int64[1]=6; t = Concat(n, rest) axis=0; y = Reshape(x, t)",
    "[batch, 6]", "Shape Gather Concat Reshape" },
  { "/batch/flatten/whole-tensor", 1, "input x float32[1,2,3]; a = Flatten(x) axis=0; y = Softmax(a)",
    "[batch, 6]", "Reshape Softmax" },
  { "/batch/squeeze/without-axes", 3, "input x float32[3,4,1]; y = Squeeze(x)", "[batch, 4]", "Squeeze" },
  { "/batch/squeeze/the-batch-itself", 1, "input x float32[1,4,1]; a = Squeeze(x); y = Softmax(a) axis=0",
    "[batch, 4]", "Squeeze Softmax" },
  { "/batch/reduce/everything", 1, "input x float32[1,2,3]; m = ReduceMean(x) keepdims=0; y = Sub(x, m)",
    "[batch, 2, 3]" },
  { "/batch/gather/first-sample", 1,
    "input x float32[1,4]; init i int64[]=0; a = Gather(x, i); y = Softmax(a)", "[batch, 4]" },
  { "/batch/resize/exact-scales", 2,
    "input x float32[2,1,2,2]; init z int64[4]=2,1,4,3; y = Resize(x, '', '', z)", "[batch, 1, 4, 3]",
    "Resize" },
  { "/batch/resize/inexact-scales", 1,
    "input x float32[1,1,3,3]; init z int64[4]=1,1,7,7; y = Resize(x, '', '', z) mode=linear",
    "[batch, 1, 7, 7]", "Shape Concat Resize" },
  { "/batch/expand/target", 3, "input x float32[3,1]; init t int64[2]=3,4; y = Expand(x, t)", "[batch, 4]",
    "Expand" },
  { "/batch/tile/repeats-follow", 2,
    "input x float32[2,3];" FIRST_SIZE "init one int64[1]=1; r = Concat(n, one) axis=0;"
    "init c float32[1,2]=5,6; a = Tile(c, r); y = Concat(x, a) axis=1",
    "[batch, 5]", "Shape Gather Concat Tile Concat" },
  { "/batch/constant/tiled", 2, "input x float32[2,2]; init g float32[2,2]=1,2,1,2; y = Add(x, g)",
    "[batch, 2]", "Add" },
  { "/batch/constant/class-token", 1,
    "input x float32[1,2,3]; init c float32[1,1,3]=random; y = Concat(c, x) axis=1", "[batch, 3, 3]",
    "Shape Concat Expand Concat" },
  { "/batch/constant/class-token-in-opset-7", 1,
    "opset 7; input x float32[1,2,3]; init c float32[1,1,3]=random; y = Concat(c, x) axis=1",
    "[batch, 3, 3]" },
  { "/batch/constant/filled", 3,
    "input x float32[3,2]; init t int64[2]=3,2000; z = ConstantOfShape(t); y = Concat(x, z) axis=1",
    "[batch, 2002]" },
  { "/batch/constant/tiled-with-heads", 2,
    "input x float32[2,4]; init t int64[2]=4,2; a = Reshape(x, t); init m float32[4,2]=1,2,3,4,1,2,3,4; y = "
    "Add(a, m)",
    "[2*batch, 2]" },
  { "/batch/recurrent/initial-state", 2,
    "input x float32[2,3,4]; a = Transpose(x) perm=[1,0,2]; init w float32[1,15,4]=random; init r "
    "float32[1,15,5]=random;"
    "init h float32[1,2,5]=ones; all, y = GRU(a, w, r, '', '', h) hidden_size=5",
    "[1, batch, 5]" },
  { "/batch/slice/end", 4,
    "input x float32[4,5]; init b int64[2]=0,1; init e int64[2]=4,3; y = Slice(x, b, e)", "[batch, 2]",
    "Slice" },
  { "/batch/slice/end-as-attribute", 1, "opset 9; input x float32[1,5]; y = Slice(x) starts=[0,1] ends=[1,3]",
    "[batch, 2]", "Slice" },
  { "/batch/split/whole-batches", 2,
    "input x float32[2,3]; n = Neg(x); j = Concat(x, n) axis=0; r = Relu(j); init p int64[2]=2,2; a, b = "
    "Split(r, p); y = Sub(a, b)",
    "[batch, 3]" },
  { "/batch/einsum", 3,
    "input x float32[3,2,4]; init w float32[4,5]=random; y = Einsum(x, w) equation='b...i,ij->jb...'",
    "[5, batch, 2]", "Einsum" },
  { "/batch/number/stays-frozen", 2, "input x float32[2,3];" FIRST_SIZE "f = Cast(n) to=1; y = Div(x, f)",
    "[batch, 3]", "Div" },
  { "/batch/indices/flattened-at-1", 1,
    "input x float32[1,4]; init t int64[1]=4; f = Reshape(x, t); init i int64[1,2]=-1,1; y = Gather(f, i)",
    "[batch, 2]" },
  { "/batch/indices/given-may-be-negative", 1,
    "input x float32[1,4]; input i int64[2]; init t int64[1]=4; f = Reshape(x, t); y = Gather(f, i)",
    "[2*batch]", "Shape Reshape Mod Squeeze Range Reshape Mul Add Reshape Gather" },
  { "/batch/indices/flattened-in-opset-9", 1,
    "opset 9; input x float32[1,4]; init t int64[1]=4; f = Reshape(x, t); init i int64[1,2]=3,1; y = "
    "Gather(f, i)",
    "[batch, 2]" },
  { "/batch/indices/flattened-at-3", 3,
    "input x float32[3,4]; init t int64[1]=12; f = Reshape(x, t); init i int64[3,2]=3,1,7,5,11,9; y = "
    "Gather(f, i)",
    "[batch, 2]" },
  { "/batch/indices/arange-beside-data", 2,
    "input x float32[2,3]; m = ArgMax(x) axis=1; init r int64[2,1]=0,1; i = Concat(r, m) axis=1; y = "
    "GatherND(x, i)",
    "[batch]" },
  { "/batch/indices/scatter", 2,
    "input x float32[2,3]; u = ReduceMax(x) axes=[1]; init i int64[2,1,2]=0,1,1,1; y = ScatterND(x, i, u)",
    "[batch, 3]" },
  { "/batch/indices/scatter-into-zeros", 1,
    "input x float32[1,2]; init z float32[1,4]=zeros; init i int64[1,2,2]=0,3,0,1; y = ScatterND(z, i, x)",
    "[batch, 4]" },
  { "/batch/indices/elements", 2,
    "input x float32[2,3]; init i int64[2,2]=2,0,2,0; y = GatherElements(x, i) axis=1", "[batch, 2]" },
  { "/batch/loop/shared-start", 1,
    "input x float32[1,3,2]; init n int64[]=3; init z float32[1,2]=zeros; last, y = Loop(n, '', z) "
    "body=" LOOP_BODY,
    "[3, batch, 2]" },
  { "/batch/if/on-a-setting", 2,
    "input x float32[2,3]; input k float32[]; init z float32[]=0; c = Less(k, z); init t int64[2]=2,3;"
    "y = If(c) then_branch={ a = Reshape(x, t); output a } else_branch={ b = ConstantOfShape(t); output b }",
    "[batch, 3]" },
  { "/batch/if/on-the-batch-size", 1,
    "input x float32[1,3];" FIRST_SIZE "init one int64[1]=1; c = Equal(n, one);"
    "a = If(c) then_branch={ p = Squeeze(x, zero); output p } else_branch={ q = Identity(x); output q }; y = "
    "Softmax(a)",
    "[batch, 3]" },
  { "/batch/function", 2,
    "function local:Fold { input a; t = Constant() value=int64[3]=2,2,2; b = Reshape(a, t); output b }; "
    "input x float32[2,4]; y = local:Fold(x)",
    "[batch, 2, 2]" },
  { "/batch/sequence", 2,
    "input x float32[2,3,2]; s = SplitToSequence(x) axis=1 keepdims=0; init i int64[]=1; y = SequenceAt(s, "
    "i)",
    "[batch, 2]" },
  { "/batch/inputs/one-without", 2, "input x float32[2,3]; input w float32[3,4]; y = MatMul(x, w)",
    "[batch, 4]", "MatMul" },
  { "/batch/claimed/reshape", 4, "input x float32[batch,6]; init t int64[3]=4,2,3; y = Reshape(x, t)",
    "[batch, 2, 3]", "Reshape" },
  { "/batch/claimed/tiled", 3, "input x float32[n,1]; init g float32[3,2]=1,2,1,2,1,2; y = Add(x, g)",
    "[batch, 2]", "Add" },
  { "/batch/claimed/wildcard", 1, "input x float32[?,6]; init t int64[2]=1,-1; y = Reshape(x, t)",
    "[batch, 6]", "Reshape" },
  { "/batch/claimed/slice-beyond-the-checked-sizes", 1,
    "input x float32[batch,2]; init b int64[1]=0; init e int64[1]=4; y = Slice(x, b, e)", "[batch, 2]",
    "Slice" },

  { "/batch/norm/batch-in-the-channels", 2,
    "input x float32[2,3,4]; init t int64[4]=1,6,4,1; a = Reshape(x, t); m = ReduceMean(a) axes=[0,2,3] "
    "keepdims=0; v = Exp(m);"
    "init one float32[6]=ones; b = BatchNormalization(a, one, one, m, v); init u int64[3]=2,3,4; y = "
    "Reshape(b, u)",
    "[batch, 3, 4]" },

  { "/batch/refused/claimed-and-mixing", 1, "input x float32[n,3]; y = Softmax(x) axis=0 name=bad" },
  { "/batch/refused/square", 3, "input x float32[3,3,3]; y = Softmax(x) axis=0 name=bad" },
  { "/batch/refused/softmax", 4, "input x float32[4,3]; y = Softmax(x) axis=0 name=bad" },
  { "/batch/pool/unpooled-again", 1, "input x float32[1,2,4,4];" POOL "y = MaxUnpool(p, i) " WINDOW,
    "[batch, 2, 4, 4]", "MaxPool MaxUnpool" },
  { "/batch/pool/unpooled-again-from-two", 2,
    "input x float32[2,2,4,4];" POOL "init s int64[4]=2,2,4,4; y = MaxUnpool(p, i, s) " WINDOW,
    "[batch, 2, 4, 4]" },
  { "/batch/pool/indices-are-read", 1, "input x float32[1,2,4,4];" POOL "y = Cast(i) to=1",
    "[batch, 2, 2, 2]" },
  { "/batch/pool/indices-are-changed", 1,
    "input x float32[1,2,4,4];" POOL "init last int64[]=31; j = Sub(last, i); y = MaxUnpool(p, j) " WINDOW,
    "[batch, 2, 4, 4]" },
  { "/batch/pool/constant-indices", 1,
    "input x float32[1,1,1,2]; init i int64[1,1,1,2]=1,6; y = MaxUnpool(x, i) " WINDOW, "[batch, 1, 2, 4]" },
  { "/batch/space-to-batch", 2,
    "input x float32[2,3,4,4]; t = Transpose(x) perm=[1,0,2,3]; s = SpaceToDepth(t) blocksize=2; m = "
    "Softmax(s); d = DepthToSpace(m) blocksize=2; y = Transpose(d) perm=[1,0,2,3]",
    "[batch, 3, 4, 4]", "Transpose SpaceToDepth Softmax DepthToSpace Transpose" },
  { "/batch/affine-grid", 2,
    "opset 20; input x float32[2,2,3]; init s int64[4]=2,1,3,4; y = AffineGrid(x, s)", "[batch, 3, 4, 2]" },
  { "/batch/features/columns", 2,
    "opset ai.onnx.ml 1; input x float32[2,4]; init i int64[2]=3,0; y = ai.onnx.ml:ArrayFeatureExtractor(x, "
    "i)",
    "[batch, 2]", "ArrayFeatureExtractor" },
  { "/batch/features/labels-of-neighbours", 1,
    "opset ai.onnx.ml 1; input x float32[1,4]; init k int64[1]=2; v, i = TopK(x, k); init labels "
    "float32[4]=5,6,7,8; y = ai.onnx.ml:ArrayFeatureExtractor(labels, i)",
    "[batch, 2]" },
  { "/batch/quantised/product", 1,
    "input x float32[1,3,4]; init w int8[4,2]=1,-2,3,4,-5,6,7,8; q, s, z = DynamicQuantizeLinear(x); m = "
    "MatMulInteger(q, w, z); f = Cast(m) to=1; y = Mul(f, s)",
    "[batch, 3, 2]" },
  { "/batch/quantised/padded-convolution", 1,
    "input x float32[1,1,3,3]; init w uint8[1,1,2,2]=1,2,3,4; init wz uint8[]=2; q, s, z = "
    "DynamicQuantizeLinear(x); m = ConvInteger(q, w, z, wz) pads=[1,1,0,0]; f = Cast(m) to=1; y = Mul(f, s)",
    "[batch, 1, 3, 3]" },
  { "/batch/quantised/fused-product", 1,
    "opset com.microsoft 1; input x float32[1,4]; init w int8[4,2]=1,-2,3,4,-5,6,7,8; init s "
    "float32[2]=0.5,2; y = com.microsoft:DynamicQuantizeMatMul(x, w, s)",
    "[batch, 2]" },
  { "/batch/quantised/own-scale", 1,
    "input x float32[1,4]; q, s, z = DynamicQuantizeLinear(x); y = DequantizeLinear(q, s, z)", "[batch, 4]" },
  { "/batch/quantised/sum", 2,
    "opset com.microsoft 1; input x float32[2,4]; init s float32[]=0.1; init z uint8[]=128; q = "
    "QuantizeLinear(x, s, z); a = com.microsoft:QLinearAdd(q, s, z, q, s, z, s, z); c = "
    "com.microsoft:QLinearConcat(s, z, a, s, z, q, s, z) axis=1; y = DequantizeLinear(c, s, z)",
    "[batch, 8]", "QuantizeLinear QLinearAdd QLinearConcat DequantizeLinear" },
  { "/batch/loop/tail", 1,
    "input x float32[1,6]; r = Relu(x); i = NonZero(r); t = Transpose(i); kept = GatherND(x, t); n = "
    "Size(x); f = Cast(n) to=1;"
    "part = Div(kept, f); init zeros float32[1,6]=zeros; y = ScatterND(zeros, t, part)",
    "[batch, 6]" },
  { "/batch/loop/empty-operand", 1,
    "input x float32[1,3]; init a int64[1]=3; init axis int64[1]=1; e = Slice(x, a, a, axis); i = "
    "NonZero(x); f = Cast(i) to=1; s = ReduceSum(f); c = Concat(s, e) axis=1; y = Add(x, c)",
    "[batch, 3]" },
  { "/batch/loop/regions", 1,
    "input x float32[1,1,4,4]; init r float32[2,4]=0,0,2,2,1,1,3,3; init i int64[2]=0,0; y = RoiAlign(x, r, "
    "i)",
    "[batch, 2, 1, 1, 1]" },
  { "/batch/refused/shared-range", 2, "input x float32[2,3]; y, s, z = DynamicQuantizeLinear(x) name=bad" },
  { "/batch/refused/mean", 2, "input x float32[2,3]; m = ReduceMean(x) name=bad; y = Sub(x, m)" },
  { "/batch/refused/pairs", 2, "input x float32[2,3]; t = Transpose(x); y = MatMul(x, t) name=bad" },
  { "/batch/refused/position", 2, "input x float32[2,1]; init g float32[2,1]=1,2; y = Add(x, g) name=bad" },
  { "/batch/refused/position-in-a-branch", 2,
    "input x float32[2,2000]; input c bool[]; init a float32[]=0; init b float32[]=4000; init d float32[]=1; "
    "init s int64[2]=2,2000;"
    "y = If(c) name=bad then_branch={ r = Range(a, b, d); k = Reshape(r, s); o = Add(x, k); output o }"
    " else_branch={ q = Range(a, b, d); l = Reshape(q, s); p = Sub(x, l); output p }" },
  { "/batch/refused/first-sample", 2, "input x float32[2,3]; init i int64[]=0; y = Gather(x, i) name=bad" },
  { "/batch/refused/swapped-samples", 2,
    "input x float32[2,3]; init i int64[2]=1,0; y = Gather(x, i) name=bad" },
  { "/batch/refused/spread", 4, "input x float32[4,3]; init t int64[2]=2,6; y = Reshape(x, t) name=bad" },
  { "/batch/refused/data-dependent", 1, "input x float32[1,3]; y = NonZero(x) name=bad" },
  { "/batch/refused/branch-per-sample", 1,
    "input x float32[1,1]; c = Cast(x) to=9; y = If(c) name=bad then_branch={ a = Neg(x); output a } "
    "else_branch={ b = Abs(x); output b }" },
};

static void
test_case (gconstpointer data)
{
  const BatchCase *c = data;
  g_autofree char *text = g_strconcat (c->model, "; output y", NULL);
  g_autoptr (GraftModel) original = test_model (text);
  g_autoptr (GraftModel) model = graft_model_copy (original);
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *shape = NULL;
  g_autofree char *ops = NULL;

  test_apply_transform (&graft_dynamic_batch, "batch", &model, &report, &error);
  if (c->want == NULL)
    {
      g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
      g_assert_nonnull (strstr (error->message, "bad"));
      g_assert_cmpuint (report->culprit, ==, test_node (original, "bad")->id);
      return;
    }
  g_assert_no_error (error);
  g_assert_cmpint (report->verdict->kind, ==, GRAFT_VERDICT_VERIFIED);
  shapes = graft_infer (model, NULL, NULL, NULL);
  shape = graft_info_shape_to_string (graft_shapes_get (shapes, test_value (model, "y")));
  g_assert_cmpstr (shape, ==, c->want);
  ops = test_list_ops (model->graph);
  if (c->ops != NULL)
    g_assert_cmpstr (ops, ==, c->ops);
  assert_samples_agree (original, c->frozen_size, model, 1);
  assert_samples_agree (original, c->frozen_size, model, 7);

  graft_model_unref (model);
  model = graft_model_copy (original);
  test_apply_transform (&graft_static_batch, "5", &model, NULL, &error);
  g_assert_no_error (error);
  assert_samples_agree (original, c->frozen_size, model, 5);
}

void
add_case_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_case);
}
