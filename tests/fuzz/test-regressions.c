/* Small forms of what the fuzzers found. */
#include "infer/probe.h"
#include "model/io.h"
#include "ops/schema/schema.h"
#include "run/session.h"
#include "support/model-text.h"
#include "targets.h"

typedef struct
{
  const char *path, *model;
  const char *want; /* nullable: its first output */
} Regression;

/* Each was arithmetic on a null pointer, which only a sanitizer sees. */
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

static void
test_inexact_quotient_is_no_size (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[n,n]; init rest int64[2]=4,-1; s = Shape(x);"
                                             "t = Concat(s, rest) axis=0; y = Reshape(x, t); output y");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  const GraftInfo *y = graft_shapes_get (shapes, test_value (model, "y"));

  g_assert_cmpint (y->rank, ==, 4);
  g_assert_false (graft_dim_is_int (y->dims[3]));
}

/* Opening a model computed such an output however large it was, since nothing seemed to want it. */
static void
test_nameless_output_is_not_folded (void)
{
  g_autoptr (GraftModel) model = test_model ("init s int64[1]=1000000; '' = ConstantOfShape(s) name=fill");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_autoptr (GPtrArray) outputs = NULL;

  g_ptr_array_add (inputs, test_info ("int64[1]=1000000"));
  outputs = graft_infer_probe (shapes, test_node (model, "fill"), inputs, NULL);
  g_assert_cmpint (graft_info_count (outputs->pdata[0]).value, ==, 1000000);
  g_assert_false (graft_info_has_data (outputs->pdata[0]));
}

static void
test_unknown_attribute_of_a_later_operator (void)
{
  g_autoptr (GraftModel) model =
      test_model ("opset 11; input x float32[2]; y = HardSwish(x) strength=2; output y");
  g_autoptr (GError) error = NULL;
  const GraftNode *node = test_node (model, "y");

  graft_schema_check_node (graft_schema_find ("", "HardSwish", 14), node, node->n_attrs, node->attrs, &error);
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_ATTRIBUTE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_regression);
  g_test_add_func ("/regression/nameless-output-is-not-folded", test_nameless_output_is_not_folded);
  g_test_add_func ("/regression/unknown-attribute-of-a-later-operator",
                   test_unknown_attribute_of_a_later_operator);
  g_test_add_func ("/regression/inexact-quotient", test_inexact_quotient_is_no_size);
  return g_test_run ();
}
