#include "run/feeds.h"
#include "support/feeds.h"

typedef struct
{
  const char *path, *model, *feeds;
  const char *want; /* the literal of `y`, or with @code a part of the message */
  int code;
} RunCase;

#define NO_FAULT (-1)
#define X "input x float32[2];"
#define ONE_TWO "x=float32[2]=1,-2"
#define DRAW "r = RandomUniform() shape=[1]"
#define PRODUCT "input x float32[1,2]; init w float32[2,2]=1,0,0,1; init b float32[2]=1,1;"

static const RunCase cases[] = {
  { "/session/unsorted", X "y = Neg(a); a = Relu(x); output y", ONE_TWO, "float32[2]=-1,0", NO_FAULT },
  { "/session/input-is-output", "input y float32[1]; output y", "y=float32[1]=3", "float32[1]=3", NO_FAULT },
  { "/session/weight-is-output", "init y int64[1]=4; output y", NULL, "int64[1]=4", NO_FAULT },
  { "/session/only-what-is-needed", X "input unused float32[1]; d = custom:Op(unused); y = Neg(x); output y",
    ONE_TWO, "float32[2]=-1,2", NO_FAULT },
  { "/session/fed-inside", X "a = custom:Op(x); y = Neg(a); output y", "a=float32[1]=5", "float32[1]=-5",
    NO_FAULT },
  { "/session/nested-captures",
    X "init c bool[]=1; a = Neg(x); y = If(c) else_branch={ output x } then_branch={"
      "t = If(c) then_branch={ u = Mul(a, x); output u } else_branch={ output a }; output t }; output y",
    ONE_TWO, "float32[2]=-1,-4", NO_FAULT },
  { "/session/loop-with-constants",
    X "init n int64[]=3; y = Loop(n, '', x) body={ input i int64[]; input c bool[]; input a float32[2];"
      "k = Constant() value_float=2.0; m = Neg(k); b = Mul(a, m); output c; output b }; output y",
    ONE_TWO, "float32[2]=-8,16", NO_FAULT },
  { "/session/function/attributes",
    "opset local 1;" X "function local:Scale factor=2.0 { input a; k = Constant() value_float=@factor;"
    "b = Mul(a, k); output b }; s = local:Scale(x); y = local:Scale(s) factor=5.0; output y",
    ONE_TWO, "float32[2]=10,-20", NO_FAULT },
  { "/session/function/omitted-optional",
    "opset local 1;" X "init top float32[]=0; function local:Limit { input a; input low; input high;"
    "b = Clip(a, low, high); output b }; y = local:Limit(x, '', top); output y",
    ONE_TWO, "float32[2]=0,-2", NO_FAULT },
  { "/session/function/omitted-required",
    "opset local 1;" X
    "function local:Sum { input a; input b; c = Add(a, b); output c }; y = local:Sum(x); output y",
    ONE_TWO, "leaves out “b”", GRAFT_ERROR_ARITY },
  { "/session/function/recursion",
    "opset local 1;" X "function local:F { input a; b = local:F(a); output b }; y = local:F(x); output y",
    ONE_TWO, "more than 64 deep", GRAFT_ERROR_LIMIT },
  { "/session/random/each-trip",
    "init n int64[]=5; all = Loop(n, '') body={ input i; input c; " DRAW " seed=1.0; output c; output r };"
    "u = Unique(all); y = Shape(u); output y",
    NULL, "int64[1]=5", NO_FAULT },
  { "/session/random/each-call",
    "opset local 1; function local:F { " DRAW
    "; output r }; a = local:F(); b = local:F(); y = Equal(a, b); output y",
    NULL, "bool[1]=0", NO_FAULT },
  { "/session/fusion/chain",
    PRODUCT
    "p = MatMul(x, w); q = Add(b, p); low = Constant() value_float=0.0; high = Constant() value_float=1.5;"
    "y = Clip(q, low, high); output y",
    "x=float32[1,2]=1,-2", "float32[1,2]=1.5,0", NO_FAULT },
  { "/session/fusion/second-reader", PRODUCT "p = MatMul(x, w); r = Relu(p); y = Add(r, p); output y",
    "x=float32[1,2]=1,-2", "float32[1,2]=2,-2", NO_FAULT },
  { "/session/fusion/late-addend", PRODUCT "p = MatMul(x, w); n = Abs(x); y = Add(p, n); output y",
    "x=float32[1,2]=1,-2", "float32[1,2]=2,0", NO_FAULT },
  { "/session/fusion/faulty-follower",
    PRODUCT "init k int64[2]=1,1; p = MatMul(x, w); y = Add(p, k); output y", "x=float32[1,2]=1,-2",
    "Node “y” (Add)", GRAFT_ERROR_TYPE },
  { "/session/fault/actual-inputs", X "init i int64[1]=5; y = Gather(x, i) name=pick; output y", ONE_TWO,
    "Input 1 of “pick”, “i”, is int64[1] = 5", GRAFT_ERROR_RUNTIME },
  { "/session/fault/in-a-branch",
    X "init c bool[]=1; y = If(c) then_branch={ t = Add(x, gone); output t } else_branch={ output x }; "
      "output y",
    ONE_TWO, "Node “t” (Add) cannot run: Nothing defines the value “gone”", GRAFT_ERROR_UNDEFINED },
  { "/session/fault/cycle", X "a = Add(x, y); y = Neg(a); output y", ONE_TWO, "depends on itself",
    GRAFT_ERROR_UNDEFINED },
  { "/session/fault/undefined-output", X "output y", ONE_TWO, "Nothing defines", GRAFT_ERROR_UNDEFINED },
  { "/session/feeds/missing", X "y = Neg(x); output y", NULL, "No data was given", GRAFT_ERROR_REFUSED },
  { "/session/feeds/shape", X "y = Neg(x); output y", "x=float32[3]=ones",
    "takes float32[2], but the data is float32[3]", GRAFT_ERROR_SHAPE },
  { "/session/feeds/unknown", X "y = Neg(x); output y", "z=float32[2]=ones", "“z”", GRAFT_ERROR_NOT_FOUND },
};

/* Three runs, since the first fills caches that the others use; the last is frugal. */
static void
test_run (gconstpointer data)
{
  const RunCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GHashTable) feeds = test_feeds (c->feeds);
  g_autoptr (GraftSession) session = graft_session_new (model, 1), frugal = graft_session_new (model, 1);

  graft_session_set_frugal (frugal, TRUE);
  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GraftRun) run =
          graft_session_run (i < 2 ? session : frugal, &(GraftRunRequest){ feeds }, NULL, &error);

      if (run != NULL)
        graft_run_check (run, NULL, &error);
      if (c->code == NO_FAULT)
        {
          g_assert_no_error (error);
          test_assert_tensor (graft_run_get (run, test_value (model, "y"))->tensor, c->want);
          continue;
        }
      g_assert_error (error, GRAFT_ERROR, c->code);
      test_assert_contains (error->message, c->want);
    }
}

static void
test_goes_past_fault (void)
{
  g_autoptr (GraftModel) model =
      test_model (X "a = custom:Op(x); b = Neg(a); y = Neg(x); output b; output y");
  g_autoptr (GHashTable) feeds = test_feeds (ONE_TWO);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GraftRun) run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
  GraftId blamed;

  g_assert_false (graft_run_check (run, &blamed, NULL));
  g_assert_cmpuint (blamed, ==, test_node (model, "a")->id);
  g_assert_cmpuint (graft_run_get_faults (run)->len, ==, 1);
  g_assert_null (graft_run_get (run, test_value (model, "b")));
  g_assert_cmpfloat (graft_run_get_node_time (run, test_node (model, "b")->id), <, 0);
  test_assert_tensor (graft_run_get (run, test_value (model, "y"))->tensor, "float32[2]=-1,2");
}

static void
test_fed_weight_drops_caches (void)
{
  g_autoptr (GraftModel) model = test_model (PRODUCT "t = Transpose(w); y = MatMul(x, t); output y");
  g_autoptr (GraftSession) session = graft_session_new (model, 1);

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GHashTable) feeds =
          test_feeds (i == 1 ? "x=float32[1,2]=1,2 w=float32[2,2]=0,3,0,0" : "x=float32[1,2]=1,2");
      g_autoptr (GraftRun) run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);

      test_assert_tensor (graft_run_get (run, test_value (model, "y"))->tensor,
                          i == 1 ? "float32[1,2]=6,0" : "float32[1,2]=1,2");
      g_assert_cmpint (graft_run_get_node_time (run, test_node (model, "t")->id) >= 0, ==, i < 2);
    }
}

static void
test_runs_draw_alike (void)
{
  g_autoptr (GraftModel) model = test_model (
      "init n int64[]=3; y = Loop(n, '') body={ input i; input c; " DRAW "; output c; output r }; output y");
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GraftRun) first = graft_session_run (session, &(GraftRunRequest){ 0 }, NULL, NULL);
  g_autoptr (GraftRun) second = graft_session_run (session, &(GraftRunRequest){ 0 }, NULL, NULL);
  const GraftValue *y = test_value (model, "y");

  g_assert_true (graft_tensor_equal (graft_run_get (first, y)->tensor, graft_run_get (second, y)->tensor));
}

static gboolean
note_name (const GraftValue *value, GraftInfo *data, gpointer names)
{
  g_string_append (names, value->name);
  return TRUE;
}

static void
test_watch_and_override (void)
{
  g_autoptr (GraftModel) model =
      test_model (PRODUCT "k = Neg(b); p = MatMul(x, w); q = Add(p, k); y = Relu(q); output y");
  g_autoptr (GHashTable) feeds = test_feeds ("x=float32[1,2]=1,2"),
                         overrides = test_feeds ("p=float32[1,2]=5,0");
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GraftRun) run = NULL;

  graft_run_free (graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL));
  run =
      graft_session_run (session, &(GraftRunRequest){ feeds, NULL, note_name, names, overrides }, NULL, NULL);
  g_assert_cmpstr (names->str, ==, "kpqy");
  test_assert_tensor (graft_run_get (run, test_value (model, "y"))->tensor, "float32[1,2]=4,0");
}

static void
cancel_now (double fraction, const char *doing, gpointer cancellable)
{
  if (fraction > 0)
    g_cancellable_cancel (cancellable);
}

static void
test_long_chain_and_cancel (void)
{
  g_autoptr (GString) text = g_string_new ("input v0 float32[1];");
  g_autoptr (GHashTable) feeds = test_feeds ("v0=float32[1]=3");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftSession) session = NULL;
  g_autoptr (GraftRun) run = NULL;
  g_autoptr (GError) error = NULL;

  for (int i = 50001; i > 0; i--)
    g_string_append_printf (text, "v%d = Neg(v%d);", i, i - 1);
  model = test_model (g_string_append (text, "output v50001")->str);
  session = graft_session_new (model, 1);
  g_assert_null (graft_session_run (session, &(GraftRunRequest){ feeds },
                                    &(GraftJob){ cancellable, cancel_now, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
  test_assert_tensor (graft_run_get (run, test_value (model, "v50001"))->tensor, "float32[1]=-3");
}

#define NESTED                                                                                               \
  X "init n int64[]=3; init one int64[]=1; init w float32[2]=2,3;"                                           \
    "y = Loop(n, '', x) body={ input i int64[]; input c bool[]; input a float32[2]; odd = Equal(i, one);"    \
    "b = If(odd) then_branch={ t = Mul(a, w); output t } else_branch={ e = Neg(a); output e };"              \
    "output c; output b }; output y"

static gboolean
log_negations (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer log)
{
  if (g_str_equal (value->name, "e"))
    g_string_append_printf (log, "trip %d visit %d: %g; ", (int) visit->outer->trip, (int) visit->number,
                            ((float *) data->tensor->data)[0]);
  return TRUE;
}

static void
test_inside (void)
{
  g_autoptr (GraftModel) model = test_model (NESTED);
  g_autoptr (GHashTable) feeds = test_feeds (ONE_TWO);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GraftRun) plain = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
  g_autoptr (GraftRun) watched = graft_session_run (
      session, &(GraftRunRequest){ feeds, .watch_inside = log_negations, .watch_data = log }, NULL, NULL);

  g_assert_cmpuint (graft_run_count_entries (plain, model->graph), ==, 1);
  g_assert_cmpuint (graft_run_count_entries (plain, test_node (model, "odd")->graph), ==, 3);
  g_assert_cmpuint (graft_run_count_entries (plain, test_node (model, "t")->graph), ==, 1);
  g_assert_cmpuint (graft_run_count_entries (watched, test_node (model, "e")->graph), ==, 2);
  g_assert_cmpstr (log->str, ==, "trip 0 visit 0: -1; trip 2 visit 1: 2; ");
  test_assert_tensor (graft_run_get (watched, test_value (model, "y"))->tensor, "float32[2]=2,-6");
}

static gboolean
log_names (const GraftValue *value, GraftInfo *data, gpointer log)
{
  g_string_append_printf (log, "%s ", value->name);
  return TRUE;
}

static void
test_weights_wait_for_their_reader (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[1]; init v int8[20000]=ones; init w int8[20000]=ones;"
                  "a = Cast(v) to=1; b = Cast(w) to=1; p = Add(x, a); y = Mul(p, b); output y");
  g_autoptr (GHashTable) feeds = test_feeds ("x=float32[1]=1");
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GString) log = g_string_new (NULL);

  graft_run_free (graft_session_run (session, &(GraftRunRequest){ feeds, NULL, log_names, log }, NULL, NULL));
  g_assert_cmpstr (log->str, ==, "a p b y ");
}

static void
test_feed_is_not_saturated (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float8_e4m3fn[1]; output x");
  g_autoptr (GraftInfo) held = test_info ("float32[1]=449"), beyond = test_info ("float32[1]=1000");
  g_autoptr (GraftInfo) rounded = graft_feed_adapt (test_value (model, "x"), held, NULL, NULL);
  g_autoptr (GError) error = NULL;

  test_assert_tensor (rounded->tensor, "float8_e4m3fn[1]=448");
  g_assert_null (graft_feed_adapt (test_value (model, "x"), beyond, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_TYPE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_run);
  g_test_add_func ("/session/weights-wait", test_weights_wait_for_their_reader);
  g_test_add_func ("/session/feeds/not-saturated", test_feed_is_not_saturated);
  g_test_add_func ("/session/inside", test_inside);
  g_test_add_func ("/session/goes-past-fault", test_goes_past_fault);
  g_test_add_func ("/session/fed-weight-drops-caches", test_fed_weight_drops_caches);
  g_test_add_func ("/session/random/runs-draw-alike", test_runs_draw_alike);
  g_test_add_func ("/session/watch-and-override", test_watch_and_override);
  g_test_add_func ("/session/long-chain-and-cancel", test_long_chain_and_cancel);
  return g_test_run ();
}
