#include "run/piecewise.h"
#include "support/feeds.h"

#define TABLE(type) "init w " type "[5,3]=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15;"

typedef struct
{
  const char *path, *model, *other;
  const char *want; /* nullable */
} Case;

static const Case cases[] = {
  { "/piecewise/gather", TABLE ("float32") "y = Gather(w, x)", "int64[2,1]=3,-1",
    "float32[2,1,3]=10,11,12,13,14,15" },
  { "/piecewise/gather-outside", TABLE ("float32") "y = Gather(w, x)", "int64[1]=5", NULL },
  { "/piecewise/product", TABLE ("float32") "y = MatMul(x, w)", "float32[2,1,5]=1,1,1,1,1,0,0,1,0,-1",
    "float32[2,1,3]=35,40,45,-6,-6,-6" },
  { "/piecewise/half-vector", TABLE ("float16") "y = MatMul(x, w)", "float16[5]=1,0,0,0,2",
    "float16[3]=27,30,33" },
  { "/piecewise/misfit", TABLE ("float32") "y = MatMul(x, w)", "float32[4]=ones", NULL },
};

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (test_value (model, "w"));
  g_autoptr (GraftInfo) other = test_info (c->other);
  g_autoptr (GraftInfo) result = graft_piecewise_run (test_node (model, "y"), weight, other, 6, NULL);

  if (c->want != NULL)
    test_assert_tensor (result->tensor, c->want);
  else
    g_assert_null (result);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_case);
  return g_test_run ();
}
