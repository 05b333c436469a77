#include "inputs/inputs.h"

#include "inputs/sample.h"
#include "run/describe.h"
#include "run/feeds.h"
#include "support/feeds.h"

typedef struct
{
  const char *path, *model, *feeds;
  const char *want; /* how the description of `x` begins */
} SampleCase;

static const SampleCase sample_cases[] = {
  { "/sample/token-ids",
    "input x int32[1,400]; init t float32[5,2]=ones; c = Cast(x) to=7; y = Gather(t, c); output y", NULL,
    "int32[1, 400] from 0 to 4" },
  { "/sample/mask", "input attention_mask int64[1,3]; x = Identity(attention_mask); output x", NULL,
    "int64[1, 3] = 1, 1, 1" },
  { "/sample/rate", "input sr int64[]; x = Identity(sr); output x", NULL, "int64[] = 16000" },
  { "/sample/lengths",
    "input ids int64[b,t]; input input_lengths int64[b]; x = Identity(input_lengths); output x",
    "ids=int64[2,7]=ones", "int64[2] = 7, 7" },
  { "/sample/positions", "input position_ids int64[1,4]; x = Identity(position_ids); output x", NULL,
    "int64[1, 4] = 0, 1, 2, 3" },
  { "/sample/channels-from-weights",
    "input x float32[?,?,?,?]; init w float32[2,5,1,1]=ones; y = Conv(x, w); output y", NULL,
    "float32[1, 5, 224, 224]" },
  { "/sample/long-enough",
    "input x float32[b,1,samples]; init w float32[1,1,400]=ones; y = Conv(x, w); output y", NULL,
    "float32[1, 1, 400]" },
  { "/sample/frozen-batch", "input x float32[batch,3]; init s int64[2]=20,3; y = Reshape(x, s); output y",
    NULL, "float32[20, 3]" },
  { "/sample/total-length",
    "input a float32[1,past_len]; input b float32[1,len]; input x float32[1,total_len]; output x", NULL,
    "float32[1, 32]" },
  { "/sample/sequence", "input s sequence<float32[2]>; x = SequenceLength(s); output x", NULL,
    "int64[] = 3" },
};

static void
test_sample (gconstpointer data)
{
  const SampleCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GHashTable) feeds = test_feeds (c->feeds);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GraftRun) run = NULL;
  g_autofree char *text = NULL;

  g_assert_true (graft_sample_inputs (model, &(GraftSampleOptions){ 0 }, feeds, NULL));
  run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
  g_assert_true (graft_run_check (run, NULL, NULL));
  text =
      graft_describe_data (g_hash_table_contains (feeds, "x") ? g_hash_table_lookup (feeds, "x")
                                                              : graft_run_get (run, test_value (model, "x")));
  test_assert_contains (text, c->want);
}

static void
test_symbols_and_constants (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input a float32[?,n]; input b float32[?]; input ids int64[1,t]; input mask int64[1,t]");
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autoptr (GHashTable) feeds = NULL;

  graft_inputs_set_symbol (inputs, "a_dim0", 2);
  graft_inputs_set_symbol (inputs, "n", 1);
  graft_inputs_set_source (inputs, "a", &(GraftSource){ GRAFT_SOURCE_CONSTANT, "0.5" });
  graft_inputs_set_source (inputs, "ids", &(GraftSource){ GRAFT_SOURCE_CONSTANT, "101, 7, 102" });
  feeds = graft_inputs_load (inputs, model, NULL, NULL);
  test_assert_tensor (((GraftInfo *) g_hash_table_lookup (feeds, "a"))->tensor, "float32[2,1]=0.5,0.5");
  test_assert_tensor (((GraftInfo *) g_hash_table_lookup (feeds, "ids"))->tensor, "int64[1,3]=101,7,102");
  test_assert_tensor (((GraftInfo *) g_hash_table_lookup (feeds, "mask"))->tensor, "int64[1,3]=1,1,1");
  g_assert_cmpint (((GraftInfo *) g_hash_table_lookup (feeds, "b"))->tensor->count, ==, 2);
}

typedef struct
{
  const char *path, *model, *data, *want, *message;
} AdaptCase;

static const AdaptCase adapt_cases[] = {
  { "/feeds/float64", "input x float32[1]", "float64[1]=0.1", "float32[1]=0.1", "from float64 to float32" },
  { "/feeds/int32", "input x int64[n]", "int32[2]=1,-2", "int64[2]=1,-2", "from int32 to int64" },
  { "/feeds/fraction", "input x int64[1]", "float32[1]=0.5", NULL, "cannot hold the 0.5" },
  { "/feeds/overflow", "input x float16[1]", "float32[1]=100000", NULL, "cannot hold" },
  { "/feeds/out-of-range", "input x uint8[1]", "int64[1]=256", NULL, "cannot hold the 256" },
  { "/feeds/both-shapes", "input x float32[n,3]", "float64[3,2]=ones", NULL,
    "takes float32[n, 3], but the data is float64[3, 2]" },
};

static void
test_adapt (gconstpointer data)
{
  const AdaptCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GPtrArray) notices = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftInfo) given = test_info (c->data),
                        adapted = graft_feed_adapt (test_value (model, "x"), given, notices, &error);

  g_assert_cmpint (adapted != NULL, ==, c->want != NULL);
  if (adapted != NULL)
    test_assert_tensor (adapted->tensor, c->want);
  test_assert_contains (adapted != NULL ? notices->pdata[0] : error->message, c->message);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (sample_cases, test_sample);
  TEST_ADD_CASES (adapt_cases, test_adapt);
  g_test_add_func ("/inputs/symbols-and-constants", test_symbols_and_constants);
  return g_test_run ();
}
