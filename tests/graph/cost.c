#include "cost/cost.h"
#include "graph/graph-tests.h"
#include "support/cases.h"
#include "support/model-text.h"

typedef struct
{
  const char *path, *model, *macs;
  gint64 parameters;
} CostCase;

static const CostCase cases[] = {
  { "/cost/grouped-conv", "input x float32[n,4,5,5]; init w float32[6,2,3,3]=ones; y = Conv(x, w) group=2",
    "972*n", 108 },
  { "/cost/transposed-gemm", "input x float32[3,2]; init w float32[3,5]=ones; y = Gemm(x, w) transA=1", "30",
    15 },
  { "/cost/shared-weight-counts-once",
    "input x float32[1,2]; init w float32[2,2]=ones; a = MatMul(x, w); y = MatMul(a, w)", "8", 4 },
  { "/cost/einsum", "input x float32[2,3,4]; y = Einsum(x, x) equation='bik,bjk->bij'", "72", 0 },
  { "/cost/sizes-are-no-parameters", "input x float32[4]; init t int64[2]=2,2; y = Reshape(x, t)", "0", 0 },
  { "/cost/branch-is-unknown",
    "input x float32[2,2]; input c bool[]; y = If(c) then_branch={ a = MatMul(x, x); output a } "
    "else_branch={ output x }",
    "?", 0 },
};

static void
test_cost (gconstpointer data)
{
  const CostCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  GraftCost cost = graft_cost_of_model (model, shapes);
  g_autofree char *macs = graft_dim_to_string (cost.macs);

  g_assert_cmpstr (macs, ==, c->macs);
  g_assert_cmpint (cost.parameters, ==, c->parameters);
}

void
add_cost_tests (void)
{
  TEST_ADD_CASES (cases, test_cost);
}
