/* Small forms of what the fuzzers found. Each was arithmetic on a null pointer, which only a sanitizer sees.
 */
#include "eval/session.h"
#include "model/io.h"
#include "support/model-text.h"
#include "targets.h"

typedef struct
{
  const char *path, *model;
  const char *want; /* nullable: its first output */
} Regression;

static const Regression cases[] = {
  { "/regression/empty-graph", "" },
  { "/regression/call-without-attributes",
    "function local:Twice { input a; b = Add(a, a); output b }; init x int64[1]=2; y = local:Twice(x); "
    "output y",
    "int64[1]=4" },
  { "/regression/nothing-to-run", "init y float32[]=3; output y", "float32[]=3" },
};

static void
test_regression (gconstpointer data)
{
  const Regression *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GBytes) file = graft_model_serialize (model, NULL);
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftRun) run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);

  fuzz_model (file);
  fuzz_pipeline (file);
  g_assert_true (graft_run_check (run, NULL, NULL));
  if (c->want != NULL)
    test_assert_tensor (graft_run_get (run, test_value (model, "y"))->tensor, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_regression);
  return g_test_run ();
}
