#include "edit/build.h"
#include "support/op-case.h"

/* `n` and `m` are lists of one size each, and `y` gets the shape `s`. */
#define SIZES                                                                                                \
  "input x float32[n,m]; init c0 int64[1]=0; init c1 int64[1]=1; init c2 int64[1]=2; init c7 int64[1]=7;"    \
  "n = Shape(x) end=1; m = Shape(x) start=1;"
#define FILL "; y = ConstantOfShape(s)"

static const OpCase cases[] = {
  { "/elements/arithmetic",
    SIZES "a = Add(n, c1); b = Div(a, c2); c = Mul(n, m); s = Concat(b, c, c7) axis=0" FILL,
    "float32[(n+1)//2, m*n, 7]" },
  { "/elements/product", SIZES "a = Shape(x); s = ReduceProd(a)" FILL, "float32[m*n]" },
  { "/elements/truncating-division", SIZES "a = Sub(n, c7); b = Div(a, c2); s = Add(b, c7)" FILL,
    "float32[max(n-7,0)//2+7-max(7-n,0)//2]" },
  { "/elements/float-ceiling",
    SIZES "f = Cast(n) to=1; init three float32[]=3; d = Div(f, three); e = Ceil(d); s = Cast(e) to=7" FILL,
    "float32[(n+2)//3]" },
  { "/elements/float-scale",
    SIZES "f = Cast(n) to=1; init k float32[]=1.5; d = Mul(f, k); s = Cast(d) to=7" FILL,
    "float32[(3*n)//2]" },
  { "/elements/rounded-float-is-not-trusted",
    SIZES "f = Cast(n) to=1; init k float32[]=0.1; d = Mul(f, k); s = Cast(d) to=7" FILL,
    "float32[constantofshape_1]" },
  { "/elements/partly-known", SIZES "input k int64[1]; s = Concat(k, m) axis=0" FILL,
    "float32[constantofshape_1, m]" },
  { "/elements/expand-preamble",
    SIZES "init v float32[1,8]=zeros; init open int64[1]=-1; t = Concat(n, open) axis=0; l = Shape(t);"
          "ones = ConstantOfShape(l) value=int64[1]=1; minus = Mul(ones, open); e = Equal(t, minus); s = "
          "Where(e, ones, t); y = Expand(v, s)",
    "float32[n, 8]" },
  { "/elements/pad-preamble",
    SIZES "p = Concat(c1, n, c0, c0) axis=0; init pairs int64[2]=-1,2; r = Reshape(p, pairs); init back "
          "int64[1]=-1;"
          "init start int64[1]=-9223372036854775807; f = Slice(r, back, start, c0, back); t = Transpose(f); "
          "pads = Reshape(t, back); y = Pad(x, pads)",
    "float32[n, m+n+1]" },
  { "/elements/range",
    SIZES "init zero int64[]=0; init one int64[]=1; a = Squeeze(m); y = Range(zero, a, one)", "int64[m]" },
  { "/elements/size-is-not-negative",
    "input x float32[1,1,n]; init w float32[1,1,5]=ones; c = Conv(x, w); e = Shape(c) start=2;"
    "init a int64[1]=0; init axis int64[1]=2; y = Slice(x, a, e, axis)",
    "float32[1, 1, n-4]" },
  { "/elements/window-needs-room",
    "input x float32[1,1,n]; init w float32[1,1,3]=ones; e = Shape(x) start=2;"
    "init c2 int64[1]=2; init c3 int64[1]=3; a = Sub(e, c3); s = Div(a, c2); c = Conv(x, w) strides=[2]" FILL,
    "float32[(n-3)//2]" },

  { "/inputs/nameless", "input image float32[?,3,-1]; y = Relu(image)",
    "float32[image_dim0, 3, image_dim2]" },
  { "/inputs/sequence-items-vary", "input s sequence<float32[n,2]>; init i int64[]=0; y = SequenceAt(s, i)",
    "float32[sequenceat_1, 2]" },

  { "/if/joins",
    "input c bool[]; input a float32[n,2]; input b float32[n,3]; y = If(c) then_branch={ output a } "
    "else_branch={ output b }",
    "float32[n, if_1]" },
  { "/if/untaken-branch-is-not-blamed",
    "input x float32[n,3]; init c bool[]=0; init axes int64[1]=1;"
    "y = If(c) then_branch={ t = Squeeze(x, axes); output t } else_branch={ output x }",
    "float32[n, 3]" },
  { "/if/guarded-size-is-not-frozen",
    SIZES "c = Equal(n, c1); y = If(c) then_branch={ t = Squeeze(x, c0); output t } else_branch={ output x }",
    "float32[…]" },
  { "/loop/unrolled",
    "input x float32[n]; init trips int64[]=3;"
    "y = Loop(trips, '', x) body={ input i; input c; input a; b = Concat(a, x) axis=0; output c; output b }",
    "float32[4*n]" },
  { "/loop/growing",
    "input x float32[2,3]; input trips int64[];"
    "y = Loop(trips, '', x) body={ input i; input c; input a; b = Concat(a, x) axis=0; output c; output b }",
    "float32[loop_1, 3]" },
  { "/loop/symbolic-trips",
    SIZES "y = Loop(n, '') body={ input i; input c; r = Gather(x, i); output c; output r }",
    "float32[n, m]" },
  { "/loop/counted-while",
    SIZES "go = Less(c0, n); last, y = Loop('', go, c0) body={ input i; input c; input k; next = Add(k, c1);"
          "more = Less(next, n); output more; output next; output x }",
    "float32[n, n, m]" },
  { "/loop/uneven-counter",
    SIZES "go = Less(c0, n); last, y = Loop('', go, c0) body={ input i; input c; input k; next = Add(k, c2);"
          "more = Less(next, n); output more; output next; output x }",
    "float32[loop_2, n, m]" },
  { "/loop/collects-a-sequence",
    SIZES "e = SequenceEmpty(); s = Loop(n, '', e) body={ input i; input c; input a; b = SequenceInsert(a, "
          "x); output c; output b };"
          "y = ConcatFromSequence(s) axis=0 new_axis=1",
    "float32[concatfromsequence_1, n, m]" },

  { "/function/each-call-has-its-shape",
    "opset local 1; function local:Twice { input a; b = Concat(a, a) axis=0; output b };"
    "input x float32[n]; t = local:Twice(x); y = local:Twice(t)",
    "float32[4*n]" },
  { "/function/omitted-input",
    "opset local 1; function local:Drop { input a; input axes; b = Squeeze(a, axes); output b };"
    "input x float32[1,3]; y = local:Drop(x)",
    "float32[3]" },
  { "/function/recursion",
    "opset local 1; function local:Again { input a; b = local:Again(a); output b }; input x float32[1]; y = "
    "local:Again(x)",
    NULL, GRAFT_ERROR_UNDEFINED },
};

static void
assert_type (const GraftModel *model, const GraftShapes *shapes, const char *name, const char *want)
{
  g_autofree char *got = graft_info_to_string (graft_shapes_get (shapes, test_value (model, name)));

  g_assert_cmpstr (got, ==, want);
}

static void
test_only_the_root_is_blamed (void)
{
  g_autoptr (GraftModel) model = test_model (
      "input a float32[2]; input b float32[3]; sum = Add(a, b); shape sum float32[9]; y = Add(sum, a)");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  g_assert_cmpuint (graft_shapes_get_faults (shapes)->len, ==, 1);
  g_assert_cmpuint (g_array_index (graft_shapes_get_faults (shapes), GraftFault, 0).node, ==,
                    test_node (model, "sum")->id);
  assert_type (model, shapes, "sum", "?");
}

static void
test_goes_on_as_if_mended (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[batch,4,6]; init s int64[2]=8,6; init t "
                                             "int64[3]=2,2,12; a = Reshape(x, s); y = Reshape(a, t)");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  g_assert_cmpuint (graft_shapes_get_faults (shapes)->len, ==, 2);
  assert_type (model, shapes, "a", "float32[4*batch, 6]");
  assert_type (model, shapes, "y", "float32[batch, 2, 12]");
}

static void
test_stored_shape_after_unknown_operator (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset vendor 1; input x float32[batch,8]; a = vendor:Secret(x); shape a "
                  "float32[batch,found,2]; y = Flatten(a)");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  assert_type (model, shapes, "y", "float32[batch, 2*found]");
  g_assert_true (graft_dim_depends_on_data (graft_shapes_get (shapes, test_value (model, "y"))->dims[1]));
}

static void
test_body_holds_for_every_call (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset local 1; function local:F { input a; b = Relu(a); output b };"
                  "input p float32[n,2]; input q float32[n,3]; r = local:F(p); s = local:F(q)");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  assert_type (model, shapes, "b", "float32[n, ?]");
  g_assert_true (graft_shapes_update_node (shapes, test_node (model, "s"), NULL));
  assert_type (model, shapes, "b", "float32[n, ?]");
  assert_type (model, shapes, "s", "float32[n, 3]");
}

static void
test_options (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input a float32[n,?]; input b float32[1,1]; y = Concat(a, b) axis=0");
  g_autoptr (GHashTable) symbols = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) types = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GraftInfo) type = test_info ("float32[n,5]");
  g_autoptr (GraftShapes) shapes = NULL;

  g_hash_table_insert (symbols, "n", &(gint64){ 4 });
  g_hash_table_insert (symbols, "a_dim1", &(gint64){ 5 });
  g_hash_table_insert (types, "b", type);
  shapes = graft_infer (model, &(GraftInferOptions){ types, symbols }, NULL, NULL);
  assert_type (model, shapes, "y", "float32[8, 5]");
}

static void
test_update_takes_new_constants (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[6]; init s int64[2]=2,3; y = Reshape(x, s)");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftTensor) target = test_tensor ("int64[3]=3,1,2");

  graft_build_replace_constant (test_value (model, "s"), target);
  g_assert_true (graft_shapes_update_node (shapes, test_node (model, "y"), NULL));
  assert_type (model, shapes, "y", "float32[3, 1, 2]");
}

static void
test_long_chain (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[n,2]");
  g_autoptr (GraftShapes) shapes = NULL;
  GraftValue *last = test_value (model, "x");

  /* Stored backwards, which is the worst order for a walk that recurses. */
  for (int i = 0; i < 100000; i++)
    {
      g_autofree char *name = g_strdup_printf ("v%d", i);
      GraftNode *node = graft_graph_add_node (model->graph, model->graph->first_node, "", "Relu", "");

      graft_node_set_input (node, 0, last);
      graft_node_set_output (node, 0, last = graft_graph_add_value (model->graph, name));
    }
  shapes = graft_infer (model, NULL, NULL, NULL);
  assert_type (model, shapes, "v99999", "float32[n, 2]");
}

/* Followed in full, these would be 2^40 calls. */
static void
test_doubling_functions (void)
{
  g_autoptr (GString) text =
      g_string_new ("opset local 1; function local:F0 { input a; leaf = Concat(a, a) axis=0; output leaf };");
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftShapes) shapes = NULL;

  for (int i = 1; i <= 40; i++)
    g_string_append_printf (text,
                            "function local:F%d { input a; b = local:F%d(a); c = local:F%d(a); output c };",
                            i, i - 1, i - 1);
  model = test_model (
      g_string_append (
          text, "input x float32[2]; y = local:F40(x); z = Neg(x); init v int64[1]=5; w = Reshape(x, v)")
          ->str);
  shapes = graft_infer (model, NULL, NULL, NULL);
  assert_type (model, shapes, "y", "?");
  assert_type (model, shapes, "leaf", "?");
  assert_type (model, shapes, "z", "float32[2]");
  g_assert_cmpuint (graft_shapes_get_faults (shapes)->len, ==, 2);
  g_assert_error (g_array_index (graft_shapes_get_faults (shapes), GraftFault, 0).error, GRAFT_ERROR,
                  GRAFT_ERROR_LIMIT);
  g_assert_error (g_array_index (graft_shapes_get_faults (shapes), GraftFault, 1).error, GRAFT_ERROR,
                  GRAFT_ERROR_SHAPE);
}

typedef struct
{
  const char *path, *model;
  gboolean is_followed;
} FoldCase;

#define ONE_PIXEL "init x float32[1,1,1]=2;"

static const FoldCase folds[] = {
  { "/limits/fold/cheap", ONE_PIXEL "y = Conv(x, x) pads=[2,2]", TRUE },
  { "/limits/fold/scratch", ONE_PIXEL "y = Conv(x, x) pads=[50000000,0] strides=[50000000]", FALSE },
  { "/limits/fold/work",
    "init x float32[1,1,1,1]=2; init r float32[1,4]=0,0,1,1; init i int64[1]=0;"
    "y = RoiAlign(x, r, i) output_height=32 output_width=32 sampling_ratio=1024",
    FALSE },
  { "/limits/fold/text", "opset 20; init x string[]=doubles; y = StringConcat(x, x)", FALSE },
};

static void
test_fold (gconstpointer data)
{
  const FoldCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  const GraftInfo *y = graft_shapes_get (shapes, test_value (model, "y"));

  g_assert_cmpuint (graft_shapes_get_faults (shapes)->len, ==, 0);
  g_assert_true (graft_info_get_fixed_shape (y, NULL));
  g_assert_cmpint (y->tensor != NULL, ==, c->is_followed);
}

static void
test_earlier_shapes_are_reused (void)
{
  g_autoptr (GraftModel) model = test_model (
      "input x float32[n,3]; a = Neg(x); b = Transpose(a); c = Abs(b); s = Size(c); y = Sign(s); z = Exp(a)");
  g_autoptr (GraftShapes) before = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  g_autoptr (GraftShapes) after = NULL;
  g_autofree char *c = NULL;

  graft_node_set_ints (test_value (copy, "b")->producer, "perm", 2, (gint64[]){ 0, 1 });
  after = graft_infer (copy, &(GraftInferOptions){ .earlier = before }, NULL, NULL);
  c = graft_info_to_string (graft_shapes_get (after, test_value (copy, "c")));
  g_assert_cmpstr (c, ==, "float32[n, 3]");
  for (const char *name = "asyz"; *name != '\0'; name++)
    {
      const GraftValue *value = test_value (copy, (char[]){ *name, '\0' });

      g_assert_true (graft_shapes_get (after, value) == graft_shapes_get (before, value));
    }
}

static void
test_earlier_shapes_of_another_opset (void)
{
  g_autoptr (GraftModel) model = test_model ("opset 20; input x float32[2]; y = Gelu(x)");
  g_autoptr (GraftShapes) before = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  g_autoptr (GraftShapes) after = NULL;

  graft_model_set_opset (copy, "", 17);
  after = graft_infer (copy, &(GraftInferOptions){ .earlier = before }, NULL, NULL);
  g_assert_cmpuint (graft_shapes_get_faults (after)->len, ==, 1);
}

static void
test_cancelled (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[2]; y = Neg(x)");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (graft_infer (model, NULL, &(GraftJob){ cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/faults/only-the-root-is-blamed", test_only_the_root_is_blamed);
  g_test_add_func ("/faults/goes-on-as-if-mended", test_goes_on_as_if_mended);
  g_test_add_func ("/faults/stored-shape-after-unknown-operator", test_stored_shape_after_unknown_operator);
  g_test_add_func ("/function/body-holds-for-every-call", test_body_holds_for_every_call);
  g_test_add_func ("/inputs/options", test_options);
  g_test_add_func ("/update/takes-new-constants", test_update_takes_new_constants);
  g_test_add_func ("/earlier/reused", test_earlier_shapes_are_reused);
  g_test_add_func ("/earlier/another-opset", test_earlier_shapes_of_another_opset);
  g_test_add_func ("/limits/long-chain", test_long_chain);
  g_test_add_func ("/limits/doubling-functions", test_doubling_functions);
  for (gsize i = 0; i < G_N_ELEMENTS (folds); i++)
    g_test_add_data_func (folds[i].path, &folds[i], test_fold);
  g_test_add_func ("/limits/cancelled", test_cancelled);
  return g_test_run ();
}
