/* What the user can say, and what the report tells. */
#include "batch/batch-tests.h"

#include <string.h>

static const char detector[] =
    "input x float32[2,4]; init t int64[3]=2,2,2; a = Reshape(x, t); b = Reshape(x, t);"
    "init g float32[2,2,2]=1,2,3,4,1,2,3,4; c = Add(a, g); y = Mul(c, b); shape a float32[2,2,2];"
    "output y float32[2,2,2]";

static void
assert_declared (const GraftModel *model, const char *name, const char *want)
{
  g_autofree char *got = graft_info_shape_to_string (test_value (model, name)->entries->type);

  g_assert_cmpstr (got, ==, want);
}

static void
assert_constant (const GraftModel *model, const char *name, const char *want)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (test_value (model, name));
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, NULL);

  test_assert_tensor (tensor, want);
}

static void
test_mends_in_place (void)
{
  g_autoptr (GraftModel) model = test_model (detector);
  g_autoptr (GraftReport) report = NULL;
  const GraftNodeChange *first;

  g_assert_true (test_apply_transform (&graft_dynamic_batch, "n", &model, &report, NULL));
  assert_constant (model, "t", "int64[3]=0,2,2");
  assert_constant (model, "g", "float32[1,2,2]=1,2,3,4");
  g_assert_cmpuint (graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER), ==, 2);
  assert_declared (model, "x", "[n, 4]");
  assert_declared (model, "a", "[n, 2, 2]");
  assert_declared (model, "y", "[n, 2, 2]");

  g_assert_cmpuint (report->changes->len, ==, 3);
  first = report->changes->pdata[0];
  g_assert_cmpstr (first->label, ==, "a");
  g_assert_cmpstr (first->before, ==, "shape = [2, 2, 2]");
  g_assert_cmpstr (first->after, ==, "shape = [0, 2, 2]");
}

static void
test_static (void)
{
  g_autoptr (GraftModel) model = test_model (detector);

  g_assert_true (test_apply_transform (&graft_static_batch, "6", &model, NULL, NULL));
  assert_constant (model, "t", "int64[3]=6,2,2");
  assert_declared (model, "x", "[6, 4]");
  assert_declared (model, "y", "[6, 2, 2]");
}

static void
test_static_from_dynamic (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[n,3]; y = Softmax(x) axis=0; output y float32[n,3]");
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_static_batch, "4", &model, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (model->graph->n_nodes, ==, 1);
  g_assert_cmpint (graft_node_get_int (test_node (model, "y"), "axis", -1), ==, 0);
  assert_declared (model, "y", "[4, 3]");
}

static void
test_size_that_a_dynamic_model_cannot_take (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset 17; input x float32[n,2]; y, z = Split(x) axis=0; output y; output z");
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_static_batch, "3", &model, &report, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_nonnull (strstr (error->message, "“y” would not work at a batch of 3"));
  g_assert_cmpint (report->verdict->kind, >=, GRAFT_VERDICT_NOT_RUN);
}

static void
test_dead_node_fails_the_proof (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1,4]; init t int64[2]=1,4; dead = Reshape(x, t); y = Relu(x); output y");
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_static_batch, "3 --keep dead", &model, &report, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_cmpuint (report->culprit, ==, test_node (model, "dead")->id);
  g_assert_cmpint (report->verdict->kind, >=, GRAFT_VERDICT_NOT_RUN);
}

static void
test_kept_node_fails_the_proof (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1,4]; init t int64[2]=1,-1; a = Reshape(x, t); y = Softmax(a); output y");
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "--keep a", &model, &report, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_cmpuint (report->culprit, ==, test_node (model, "a")->id);
  g_assert_true (((GraftNodeChange *) report->changes->pdata[0])->skipped);
}

static void
test_given_axes (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[5,2,3]; input k float32[2,3]; a = Softmax(x) axis=0;"
                  "s = ReduceSum(k); y = Mul(a, s); output y float32[5,2,3]");

  g_assert_true (test_apply_transform (&graft_dynamic_batch, "--axis x=1 --axis k=none", &model, NULL, NULL));
  assert_declared (model, "x", "[5, batch, 3]");
  assert_declared (model, "k", "[2, 3]");
  assert_declared (model, "y", "[5, batch, 3]");
}

static void
test_guessed_axes (void)
{
  g_autoptr (GraftModel) model = test_model (
      "input x float32[1,3,4]; input h float32[1,1,5]; input top float32[1]; a = Transpose(x) perm=[1,0,2];"
      "init w float32[1,5,4]=random; init r float32[1,5,5]=random; all, last = RNN(a, w, r, '', '', h) "
      "hidden_size=5;"
      "y = Clip(last, '', top); output y");
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "", &model, NULL, &error);
  g_assert_no_error (error);
  assert_declared (model, "h", "[1, batch, 5]");
  assert_declared (model, "top", "[1]");
}

static void
test_unverified_needs_consent (void)
{
  g_autoptr (GraftModel) original =
      test_model ("opset acme 1; input x float32[1,6]; a = acme:Secret(x); shape a float32[1,6];"
                  "init t int64[3]=1,2,3; y = Reshape(a, t); output y float32[1,2,3]");
  g_autoptr (GraftModel) refused = graft_model_copy (original);
  g_autoptr (GraftModel) allowed = graft_model_copy (original);
  g_autoptr (GraftReport) report = NULL;
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "", &refused, NULL, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED);
  g_assert_nonnull (strstr (error->message, "not verified"));

  g_assert_true (test_apply_transform (&graft_dynamic_batch, "--unverified", &allowed, &report, NULL));
  g_assert_cmpint (report->verdict->kind, >=, GRAFT_VERDICT_NOT_RUN);
  assert_constant (allowed, "t", "int64[3]=0,2,3");
  assert_declared (allowed, "y", "[batch, 2, 3]");
}

static void
test_past_unknown_shapes (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset acme 1; input x float32[1,6]; a = acme:Secret(x); b = Flatten(a); c = Softmax(b);"
                  "init t int64[2]=1,-1; y = Reshape(c, t); output y float32[1,6]");
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "--unverified", &model, NULL, &error);
  g_assert_no_error (error);
  assert_declared (model, "y", "[batch, 6]");
}

static void
test_stored_name_past_unknown_shapes (void)
{
  g_autoptr (GraftModel) model = test_model ("opset acme 1; input x float32[batch,6]; a = acme:Secret(x); y "
                                             "= Softmax(a); output y float32[batch,6]");
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "--unverified", &model, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (model->graph->n_nodes, ==, 2);
  assert_declared (model, "y", "[batch, 6]");
}

static void
test_broken_wiring (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[1,6]; y = Add(x, lost); output y");
  g_autoptr (GError) error = NULL;

  test_apply_transform (&graft_dynamic_batch, "--unverified", &model, NULL, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
  g_assert_nonnull (strstr (error->message, "lost"));
}

static void
test_cancelled (void)
{
  g_autoptr (GraftModel) model = test_model (detector);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  test_apply_transform_with (&graft_dynamic_batch, "--unverified",
                             &(GraftTransformOptions){ .job = &(GraftJob){ cancellable } }, &model, NULL,
                             &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_cycle_in_a_body (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1,4]; input c bool[]; y = If(c) then_branch={ a = Add(x, x); b = Relu(a); "
                  "output b } else_branch={ output x }; output y");
  g_autoptr (GError) error = NULL;

  graft_node_set_input (test_node (model, "a"), 1, test_value (model, "b"));
  g_assert_false (test_apply_transform (&graft_dynamic_batch, "--unverified", &model, NULL, &error));
  g_assert_nonnull (strstr (error->message, "depends on its own result"));
}

/* No sample is large or loud enough to show what these do. */
static void
test_rare_mixing_is_not_called_dynamic (void)
{
  g_autoptr (GraftModel) counts =
      test_model ("input x float32[batch,2]; n = Shape(x) end=1; init six int64[1]=6; big = Greater(n, six); "
                  "f = Cast(big) to=1; y = Add(x, f); output y");
  g_autoptr (GraftModel) pairs =
      test_model ("input x float32[batch,2]; t = Transpose(x); g = MatMul(x, t); m = MatMul(g, x); init low "
                  "float32[]=1e30; far = Sub(m, low); y = Max(x, far); output y");
  g_autoptr (GraftModel) freed = test_transform (&graft_dynamic_batch, "", counts, NULL);
  g_autoptr (GError) error = NULL;

  assert_samples_agree (counts, 1, freed, 9);
  g_assert_null (test_transform (&graft_dynamic_batch, "", pairs, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
}

static void
test_any_dynamic_model_takes_a_size (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset vendor 1; input x float32[batch,n]; init s int64[2]=0,6; r = Reshape(x, s); q, a, b "
                  "= DynamicQuantizeLinear(r); y = vendor:Secret(q); output y");

  g_assert_true (test_apply_transform (&graft_static_batch, "3", &model, NULL, NULL));
  assert_declared (model, "x", "[3, n]");
}

void
add_option_tests (void)
{
  g_test_add_func ("/batch/rare-mixing-is-not-called-dynamic", test_rare_mixing_is_not_called_dynamic);
  g_test_add_func ("/batch/any-dynamic-model-takes-a-size", test_any_dynamic_model_takes_a_size);
  g_test_add_func ("/batch/options/mends-in-place", test_mends_in_place);
  g_test_add_func ("/batch/options/static", test_static);
  g_test_add_func ("/batch/options/static-from-dynamic", test_static_from_dynamic);
  g_test_add_func ("/batch/options/size-that-a-dynamic-model-cannot-take",
                   test_size_that_a_dynamic_model_cannot_take);
  g_test_add_func ("/batch/options/dead-node-fails-the-proof", test_dead_node_fails_the_proof);
  g_test_add_func ("/batch/options/kept-node-fails-the-proof", test_kept_node_fails_the_proof);
  g_test_add_func ("/batch/options/given-axes", test_given_axes);
  g_test_add_func ("/batch/options/guessed-axes", test_guessed_axes);
  g_test_add_func ("/batch/options/unverified-needs-consent", test_unverified_needs_consent);
  g_test_add_func ("/batch/options/past-unknown-shapes", test_past_unknown_shapes);
  g_test_add_func ("/batch/options/broken-wiring", test_broken_wiring);
  g_test_add_func ("/batch/options/stored-name-past-unknown-shapes", test_stored_name_past_unknown_shapes);
  g_test_add_func ("/batch/options/cancelled", test_cancelled);
  g_test_add_func ("/batch/refused/cycle-in-a-body", test_cycle_in_a_body);
}
