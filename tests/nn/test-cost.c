/* Parameters and MACs where an input's shape alone would mislead. */
#include "cost/cost.h"
#include "support/model-text.h"

typedef struct
{
  const char *path, *model;
  gint64 parameters;
  const char *macs;
  const char *uncounted; /* nullable: the node to blame for an unknown total */
} CostCase;

#define HEADS "opset 23; input q float32[1,2,3,4];"
#define MICROSOFT "opset 21; opset com.microsoft 1; input x float32[batch,32];"
#define PACKED "init w uint8[5,1,16]=zeros; init s float32[5,1]=ones;"

static const CostCase cases[] = {
  { "/cost/attention/gives-cache", HEADS "y, k, v = Attention(q, q, q)", 0, "144" },
  { "/cost/attention/reads-cache", HEADS "y = Attention(q, q, q, '', q, q)", 0, "288" },
  { "/cost/einsum/broadcast",
    "input a float32[1,3]; input b float32[5,3]; y = Einsum(a, b) equation='bi,bi->b'", 0, "15" },
  { "/cost/einsum/ellipsis",
    "input a float32[n,2,3]; input b float32[3,5]; y = Einsum(a, b) equation='...i,ij'", 0, "30*n" },
  { "/cost/transposed-batch",
    "opset com.microsoft 1; input a float32[7,2,3]; input b float32[7,5];"
    "y = com.microsoft:FusedMatMul(a, b) transA=1 transBatchA=1",
    0, "210" },
  { "/cost/packed", MICROSOFT PACKED "y = com.microsoft:MatMulNBits(x, w, s) K=32 N=5 block_size=32", 160,
    "160*batch" },
  { "/cost/packed-and-reshaped",
    MICROSOFT PACKED "input i int64[2]; init t int64[2]=5,16; r = Reshape(w, t);"
                     "y = com.microsoft:GatherBlockQuantized(r, i, s) block_size=32",
    160, "0" },
  { "/cost/scales-are-not-parameters",
    MICROSOFT "init w int8[32,5]=zeros; init s float32[5]=ones; d = DequantizeLinear(w, s); y = MatMul(x, d)",
    160, "160*batch" },
  { "/cost/chosen-experts",
    MICROSOFT "input r float32[batch,4]; init a uint8[4,8,16]=zeros; init b uint8[4,32,4]=zeros; init s "
              "float32[4,8]=ones;"
              "init t float32[4,32]=ones; y = com.microsoft:QMoE(x, r, a, s, '', b, t) k=2",
    2048, "1024*batch" },
  { "/cost/unknown-operator",
    MICROSOFT "opset custom 1; init w float32[32,5]=ones; m = MatMul(x, w); y = custom:Layer(m)", 160, "?",
    "y" },
  { "/cost/in-a-branch",
    MICROSOFT "input c bool[]; init w float32[32,5]=ones;"
              "y = If(c) then_branch={ m = MatMul(x, w); output m } else_branch={ output x }",
    160, "?", "m" },
};

static void
test_cost (gconstpointer data)
{
  const CostCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  GraftCost cost = graft_cost_of_model (model, shapes);
  g_autofree char *macs = graft_dim_to_string (cost.macs);

  g_assert_cmpint (cost.parameters, ==, c->parameters);
  g_assert_cmpstr (macs, ==, c->macs);
  g_assert_cmpstr (cost.uncounted != NULL ? cost.uncounted->name : NULL, ==, c->uncounted);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_cost);
  return g_test_run ();
}
