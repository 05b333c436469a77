#include "graph/graph-tests.h"
#include "support/op-case.h"

#define ADD(a, b) "input a float32" a "; input b float32" b "; y = Add(a, b)"

static const OpCase cases[] = {
  { "/broadcast/symbolic", ADD ("[n,1]", "[8]"), "float32[n, 8]" },
  { "/broadcast/empty", ADD ("[0]", "[1]"), "float32[0]" },
  { "/broadcast/either-may-be-one", ADD ("[m]", "[n]"), "float32[max(m,n)]" },
  { "/broadcast/unknown-rank", ADD ("", "[3]"), "float32[…]" },
  { "/broadcast/mismatch", ADD ("[3]", "[4]"), NULL, GRAFT_ERROR_SHAPE },
  { "/broadcast/frozen-by-a-constant", "input a float32[n,2]; init b float32[4,2]=ones; y = Add(a, b)", NULL,
    GRAFT_ERROR_FROZEN_DIM },
  { "/broadcast/repeats-data", "init a int32[2,1,1]=1,2; init t int64[3]=2,3,2; y = Expand(a, t)",
    "int32[2,3,2]=1,1,1,1,1,1,2,2,2,2,2,2" },
};

void
add_broadcast_tests (void)
{
  test_add_op_cases (cases, G_N_ELEMENTS (cases));
}
