/* Each step is built in every opset from 9 on, and must be valid there and give the same numbers. */
#include "edit/builder.h"
#include "ops/schema/schema.h"
#include "support/feeds.h"
#include "support/model-text.h"

typedef struct
{
  const char *path;
  GraftValue *(*build) (GraftBuilder *b, GraftValue *x); /* x is float32[n,3], and holds 1 to 6 */
  const char *want;
} BuilderCase;

static GraftValue *
reduce (GraftBuilder *b, GraftValue *x)
{
  return graft_add_unsqueeze (b, graft_add_reduce (b, "ReduceMean", x, -1, FALSE), -1);
}

static GraftValue *
pad_and_slice (GraftBuilder *b, GraftValue *x)
{
  return graft_add_slice (b, GRAFT_OP (b, "Pad", x, GRAFT_INTS (b, 0, 0, 0, 1), graft_add_like (b, x, 9)), -1,
                          2, 4);
}

static GraftValue *
clip (GraftBuilder *b, GraftValue *x)
{
  x = GRAFT_OP (b, "Clip", x, graft_add_like (b, x, 2), graft_add_like (b, x, 6));
  return GRAFT_OP (b, "Clip", graft_add_cast (b, x, GRAFT_DTYPE_INT64), NULL, graft_add_int (b, 5));
}

static GraftValue *
compare (GraftBuilder *b, GraftValue *x)
{
  return GRAFT_OP (b, "LessOrEqual", x, graft_add_like (b, x, 4));
}

static GraftValue *
split (GraftBuilder *b, GraftValue *x)
{
  GraftValue *thirds[3], *parts[2];

  graft_add_split (b, x, -1, NULL, 3, thirds);
  graft_add_split (b, x, -1, GRAFT_INTS (b, 1, 2), 2, parts);
  return GRAFT_CONCAT (b, -1, parts[1], thirds[0]);
}

static GraftValue *
top_k (GraftBuilder *b, GraftValue *x)
{
  GraftValue *indices;

  graft_add_top_k (b, x, GRAFT_INTS (b, 2), -1, &indices);
  return indices;
}

static GraftValue *
hardmax (GraftBuilder *b, GraftValue *x)
{
  return graft_add_softmax (b, "Hardmax", x, 0);
}

static GraftValue *
resize (GraftBuilder *b, GraftValue *x)
{
  return graft_add_resize (b, x, graft_add_floats (b, GRAFT_LIST (float, 1, 1.5F)), NULL, "nearest",
                           "asymmetric");
}

static GraftValue *
range (GraftBuilder *b, GraftValue *x)
{
  return GRAFT_OP (b, "Range", graft_add_int (b, 9), graft_add_squeeze (b, graft_add_dim (b, x, 0), 0),
                   graft_add_int (b, -3));
}

static GraftValue *
sizes (GraftBuilder *b, GraftValue *x)
{
  return graft_add_sizes (b, GRAFT_LIST (GraftDim, graft_dim_int (7), graft_dim_parse ("3*n*n-n+1"),
                                         graft_dim_parse ("(1-3*n)//2"), graft_dim_parse ("max(n,5)")));
}

static const BuilderCase cases[] = {
  { "/builder/reduce", reduce, "float32[2,1]=2,5" },
  { "/builder/pad-and-slice", pad_and_slice, "float32[2,2]=3,9,6,9" },
  { "/builder/clip", clip, "int64[2,3]=2,2,3,4,5,5" },
  { "/builder/compare", compare, "bool[2,3]=1,1,1,1,0,0" },
  { "/builder/split", split, "float32[2,3]=2,3,1,5,6,4" },
  { "/builder/top-k", top_k, "int64[2,2]=2,1,2,1" },
  { "/builder/hardmax", hardmax, "float32[2,3]=0,0,0,1,1,1" },
  { "/builder/resize", resize, "float32[2,4]=1,1,2,3,4,4,5,6" },
  { "/builder/range", range, "int64[3]=9,6,3" },
  { "/builder/sizes", sizes, "int64[4]=7,11,-3,5" },
};

static GraftModel *
start_model (int opset)
{
  g_autofree char *text = g_strdup_printf ("opset %d; input x float32[n,3]; y = Neg(x); output y", opset);

  return test_model (text);
}

static void
test_step (gconstpointer data)
{
  const BuilderCase *c = data;

  for (int opset = 9; opset <= graft_schema_newest_opset (""); opset++)
    {
      g_autoptr (GraftModel) model = start_model (opset);
      g_autoptr (GraftBuilder) b = graft_builder_new (model, NULL);
      g_autoptr (GHashTable) feeds = test_feeds ("x=float32[2,3]=1,2,3,4,5,6");
      g_autoptr (GraftShapes) shapes = NULL;
      g_autoptr (GraftSession) session = NULL;
      g_autoptr (GraftRun) run = NULL;
      g_autoptr (GError) error = NULL;
      GraftValue *y = test_value (model, "y");

      graft_builder_at (b, y->producer);
      graft_builder_replace (b, y, c->build (b, test_value (model, "x")));
      graft_builder_done (b, &error);
      g_assert_no_error (error);
      g_assert_cmpuint (graft_build_prune_model (model), ==, 0);
      shapes = graft_infer (model, NULL, NULL, NULL);
      g_assert_cmpuint (graft_shapes_get_faults (shapes)->len, ==, 0);
      session = graft_session_new (model, 1);
      run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
      graft_run_check (run, NULL, &error);
      g_assert_no_error (error);
      test_assert_tensor (graft_run_get (run, y)->tensor, c->want);
    }
}

static void
test_sharing (void)
{
  g_autoptr (GraftModel) model = start_model (17);
  g_autoptr (GraftBuilder) b = graft_builder_new (model, NULL);
  GraftValue *size = graft_add_size (b, graft_dim_parse ("2*n"));

  graft_builder_at (b, test_node (model, "y"));
  g_assert_true (graft_add_size (b, graft_dim_parse ("2*n")) == size);
  g_assert_true (GRAFT_INTS (b, 1, 2) == GRAFT_INTS (b, 1, 2));
  g_assert_true (graft_builder_done (b, NULL));
  g_assert_cmpuint (model->graph->n_nodes, ==, 1);
}

static void
test_refusal (void)
{
  g_autoptr (GraftModel) model = start_model (9);
  g_autoptr (GraftBuilder) b = graft_builder_new (model, NULL);
  g_autoptr (GError) error = NULL;
  GraftValue *x = test_value (model, "x");

  GRAFT_OP (b, "Slice", x, GRAFT_INTS (b, 0), graft_add_dim (b, x, 0));
  g_assert_false (graft_builder_done (b, &error));
  test_assert_contains (error->message, "is computed");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_step);
  g_test_add_func ("/builder/sharing", test_sharing);
  g_test_add_func ("/builder/refusal", test_refusal);
  return g_test_run ();
}
