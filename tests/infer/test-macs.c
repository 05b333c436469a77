/* MACs where an input's shape alone would mislead. */
#include "cost/cost.h"
#include "support/model-text.h"

typedef struct
{
  const char *path, *model, *want;
} MacCase;

#define HEADS "opset 23; input q float32[1,2,3,4];"

static const MacCase cases[] = {
  { "/macs/attention/gives-cache", HEADS "y, k, v = Attention(q, q, q)", "144" },
  { "/macs/attention/reads-cache", HEADS "y = Attention(q, q, q, '', q, q)", "?" },
  { "/macs/einsum/broadcast",
    "input a float32[1,3]; input b float32[5,3]; y = Einsum(a, b) equation='bi,bi->b'", "15" },
  { "/macs/transposed-batch",
    "opset com.microsoft 1; input a float32[7,2,3]; input b float32[7,5];"
    "y = com.microsoft:FusedMatMul(a, b) transA=1 transBatchA=1",
    "210" },
};

static void
test_macs (gconstpointer data)
{
  const MacCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autofree char *got = graft_dim_to_string (graft_cost_of_model (model, shapes).macs);

  g_assert_cmpstr (got, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_macs);
  return g_test_run ();
}
