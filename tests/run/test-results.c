#include "run/results.h"
#include "support/feeds.h"

#define CHAIN(k)                                                                                             \
  "input x float32[2]; init k float32[]=" k                                                                  \
  "; a = Neg(x); b = Mul(a, k); side = Abs(a); y = Relu(b); output y"
#define FEEDS "x=float32[2]=1,-2"

static GraftResults *
compute (const GraftModel *model, const char *feeds_text, const GraftResults *previous, gsize budget)
{
  g_autoptr (GHashTable) feeds = test_feeds (feeds_text);

  return graft_results_compute (model, &(GraftResultsRequest){ feeds, previous, budget }, NULL, NULL);
}

static void
assert_value (const GraftResults *results, const char *name, const char *want)
{
  g_autoptr (GraftInfo) data =
      graft_results_fetch_one (results, test_value (graft_results_get_model (results), name)->id, NULL, NULL);

  test_assert_tensor (data->tensor, want);
}

static void
change_weight (GraftModel *model)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[]=5");
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

  graft_entry_set_weight (graft_value_find_entry (test_value (model, "k"), GRAFT_ROLE_INITIALIZER), weight);
}

static void
change_operator (GraftModel *model)
{
  graft_node_set_op (test_node (model, "y"), "", "Neg");
}

static void
change_names (GraftModel *model)
{
  graft_value_set_name (test_value (model, "a"), "renamed");
}

static void
change_branch (GraftModel *model)
{
  graft_node_set_op (test_node (model, "t"), "", "Abs");
}

static void
change_attribute (GraftModel *model)
{
  graft_node_set_float (test_node (model, "y"), "alpha", 2);
}

typedef struct
{
  const char *path, *model;
  void (*edit) (GraftModel *model);
  const char *feeds;
  guint n_run;
  const char *want;
} ReuseCase;

static const ReuseCase reuse_cases[] = {
  { "/results/reuse/weight", CHAIN ("2"), change_weight, FEEDS, 2, "float32[2]=0,10" },
  { "/results/reuse/operator", CHAIN ("2"), change_operator, FEEDS, 1, "float32[2]=2,-4" },
  { "/results/reuse/rename", CHAIN ("2"), change_names, FEEDS, 0, "float32[2]=0,4" },
  { "/results/reuse/other-data", CHAIN ("2"), change_names, "x=float32[2]=-3,0", 4, "float32[2]=6,0" },
  { "/results/reuse/attribute", "input x float32[2]; a = Neg(x); y = LeakyRelu(a) alpha=0.5; output y",
    change_attribute, FEEDS, 1, "float32[2]=-2,2" },
  { "/results/reuse/branch",
    "input x float32[2]; init c bool[]=1; a = Neg(x); y = If(c) then_branch={ t = Neg(a); output t } "
    "else_branch={ output a }; output y",
    change_branch, FEEDS, 2, "float32[2]=1,2" },
  { "/results/reuse/captured-weight",
    "input x float32[2]; init c bool[]=1; init k float32[]=2; y = If(c) then_branch={ t = Mul(x, k); output "
    "t } else_branch={ output x }; output y",
    change_weight, FEEDS, 2, "float32[2]=5,-10" },
  { "/results/reuse/function",
    "opset local 1; input x float32[2]; function local:F { input a; t = Neg(a); output t }; y = local:F(x); "
    "output y",
    change_branch, FEEDS, 2, "float32[2]=1,2" },
};

static void
test_reuse (gconstpointer data)
{
  const ReuseCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model), edited = graft_model_copy (model);
  g_autoptr (GraftResults) first = compute (model, FEEDS, NULL, 1000), second = NULL;

  c->edit (edited);
  second = compute (edited, c->feeds, first, 1000);
  g_assert_cmpuint (graft_results_count_run (second), ==, c->n_run);
  assert_value (second, "y", c->want);
}

static void
test_fed_value_is_not_reused (void)
{
  g_autoptr (GraftModel) model = test_model (CHAIN ("2"));
  g_autoptr (GraftResults) first = compute (model, FEEDS " a=float32[2]=7,7", NULL, 1000);
  g_autoptr (GraftResults) second = compute (model, FEEDS, first, 1000);

  assert_value (first, "y", "float32[2]=14,14");
  assert_value (second, "y", "float32[2]=0,4");
}

static void
test_budget (void)
{
  g_autoptr (GraftModel) model = test_model (CHAIN ("2"));
  g_autoptr (GraftResults) results = compute (model, FEEDS, NULL, 12);
  GraftId y = test_value (model, "y")->id;

  g_assert_cmpuint (graft_results_get_kept_size (results), ==, 8);
  g_assert_null (graft_results_peek (results, y));
  g_assert_cmpfloat (graft_results_get_summary (results, y)->stats.max, ==, 4);
  assert_value (results, "y", "float32[2]=0,4");
}

static void
test_random_is_repeated (void)
{
  g_autoptr (GraftModel) model = test_model ("r = RandomNormal() shape=[50]; y = Neg(r); output y");
  g_autoptr (GraftResults) results = compute (model, NULL, NULL, 0);
  GraftId y = test_value (model, "y")->id;
  g_autoptr (GraftInfo) again = graft_results_fetch_one (results, y, NULL, NULL);

  g_assert_cmpfloat (graft_tensor_get_stats (again->tensor).mean, ==,
                     graft_results_get_summary (results, y)->stats.mean);
}

typedef struct
{
  const char *path, *model, *origin;
} OriginCase;

static const OriginCase origin_cases[] = {
  { "/results/non-finite/none", CHAIN ("2"), NULL },
  { "/results/non-finite/weight", CHAIN ("nan"), "k" },
  { "/results/non-finite/node", "input x float32[2]; a = Neg(x); b = Sqrt(a); y = Neg(b); output y", "b" },
  { "/results/non-finite/infinity-behind-nan",
    "input x float32[2]; r = Relu(x); l = Log(r); y = Sub(l, l); output y", "l" },
  { "/results/non-finite/past-a-mask",
    "input x float32[2]; init m float32[2]=0,-inf; a = Add(x, m); s = Softmax(a); y = Sqrt(x); output s; "
    "output y",
    "y" },
  { "/results/non-finite/made-of-a-mask",
    "input x float32[2]; init m float32[2]=-inf,-inf; a = Add(x, m); y = Sub(a, a); output y", "y" },
  { "/results/non-finite/hidden-overflow",
    "input x float32[2]; init m float32[2]=0,-inf; init k float32[]=200; a = Add(x, m); b = Mul(x, k); e = "
    "Exp(b);"
    "y = Tanh(e); output a; output y",
    "e" },
  { "/results/non-finite/in-a-function",
    "opset local 1; input x float32[2]; function local:F { input a; t = Sqrt(a); output t }; y = local:F(x); "
    "output y",
    "t" },
};

static void
test_origin (gconstpointer data)
{
  const OriginCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftResults) results = compute (model, FEEDS, NULL, 0);
  const GraftNonFinite *origin = graft_results_get_non_finite (results);

  g_assert_cmpuint (origin != NULL ? origin->value : 0, ==,
                    c->origin != NULL ? test_value (model, c->origin)->id : 0);
}

#define COUNTDOWN(trips)                                                                                     \
  "input x float32[2]; init n int64[]=" trips "; init one float32[]=1; init k float32[]=2;"                  \
  "z = Loop(n, '', x) body={ input i int64[]; input c bool[]; input v float32[2]; less = Sub(v, one);"       \
  "root = Sqrt(less); w = Mul(root, root); output c; output w }; y = Mul(z, k); output y"

static void
test_inner_values (gconstpointer budget)
{
  g_autoptr (GraftModel) model = test_model (COUNTDOWN ("5"));
  g_autoptr (GraftResults) results = compute (model, "x=float32[2]=2.25,10", NULL, GPOINTER_TO_SIZE (budget));
  const GraftNonFinite *origin = graft_results_get_non_finite (results);
  const GraftValue *less = test_value (model, "less");
  GraftMoment moment;
  g_autoptr (GraftInfo) second = graft_results_fetch_visit (results, less->id, 1, &moment, NULL, NULL);

  test_assert_tensor (second->tensor, "float32[2]=0.25,8");
  g_assert_cmpuint (moment.iteration[0], ==, 1);
  g_assert_cmpuint (graft_results_count_entries (results, less->graph->id), ==, 5);
  g_assert_cmpfloat (graft_results_get_summary (results, less->id)->stats.max, ==, 9);
  g_assert_cmpfloat (graft_results_get_node_time (results, less->producer->id), >=, 0);
  g_assert_cmpuint (origin->value, ==, test_value (model, "root")->id);
  g_assert_cmpuint (origin->moment.n_loops, ==, 1);
  g_assert_cmpuint (origin->moment.iteration[0], ==, 2);
  assert_value (results, "i", "int64[]=4");
}

static void
test_long_loop_keeps_one_trip (void)
{
  g_autoptr (GraftModel) brief = test_model (COUNTDOWN ("2")), lengthy = test_model (COUNTDOWN ("2000"));
  g_autoptr (GraftResults) few = compute (brief, FEEDS, NULL, 100000),
                           many = compute (lengthy, FEEDS, NULL, 100000);

  g_assert_cmpuint (graft_results_get_kept_size (many), ==, graft_results_get_kept_size (few));
}

static void
test_inner_values_outlast_an_edit (void)
{
  g_autoptr (GraftModel) model = test_model (COUNTDOWN ("3")), edited = graft_model_copy (model);
  g_autoptr (GraftResults) first = compute (model, "x=float32[2]=4,7", NULL, 1000), second = NULL;

  change_weight (edited);
  second = compute (edited, "x=float32[2]=4,7", first, 1000);
  g_assert_cmpuint (graft_results_count_run (second), ==, 1);
  g_assert_cmpuint (graft_results_count_entries (second, test_value (edited, "root")->graph->id), ==, 3);
  assert_value (second, "root", "float32[2]=1,2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (reuse_cases, test_reuse);
  TEST_ADD_CASES (origin_cases, test_origin);
  g_test_add_func ("/results/reuse/no-longer-fed", test_fed_value_is_not_reused);
  g_test_add_func ("/results/budget", test_budget);
  g_test_add_func ("/results/random-is-repeated", test_random_is_repeated);
  g_test_add_data_func ("/results/inside/kept", GSIZE_TO_POINTER (1000), test_inner_values);
  g_test_add_data_func ("/results/inside/computed-again", NULL, test_inner_values);
  g_test_add_func ("/results/inside/long-loop", test_long_loop_keeps_one_trip);
  g_test_add_func ("/results/inside/reused", test_inner_values_outlast_an_edit);
  return g_test_run ();
}
