#include "compare/diff/diff.h"

#include "support/feeds.h"

typedef struct
{
  const char *path, *a, *b;
  const char *want; /* each change as sign, what and name */
} DiffCase;

#define X "input x float32[2,2];"
#define WEIGHTS X "init p float32[2,2]=1,2,3,4; init q float32[2,2]=4,3,2,1;"
#define LAYERS WEIGHTS "a = MatMul(x, p); b = Relu(a); c = MatMul(b, q); y = Relu(c); output y"
#define BRANCH(op)                                                                                           \
  X "init c bool[]=1; y = If(c) then_branch={ t = " op "(x); output t } else_branch={ output x }; output y"

static const DiffCase cases[] = {
  { "/diff/same", LAYERS, LAYERS, "" },
  { "/diff/renamed", LAYERS,
    WEIGHTS "n1 = MatMul(x, p); n2 = Relu(n1); n3 = MatMul(n2, q); y = Relu(n3) name=n4; output y", "" },
  { "/diff/inserted", LAYERS,
    WEIGHTS
    "n1 = MatMul(x, p); new = Neg(n1); n2 = Relu(new); n3 = MatMul(n2, q); y = Relu(n3) name=n4; output y",
    "+node new " },
  { "/diff/removed", LAYERS, WEIGHTS "n1 = MatMul(x, p); n3 = MatMul(n1, q); y = Relu(n3) name=n4; output y",
    "-node b " },
  { "/diff/numbered-names-shift",
    X "n1 = Neg(x); n2 = Relu(n1); n3 = Abs(n2); y = Relu(n3) name=n4; output y",
    X "n1 = Exp(x); n2 = Neg(n1); n3 = Relu(n2); n4 = Abs(n3); y = Relu(n4) name=n5; output y", "+node n1 " },
  { "/diff/operator", LAYERS,
    WEIGHTS "n1 = MatMul(x, p); n2 = Tanh(n1); n3 = MatMul(n2, q); y = Relu(n3) name=n4; output y",
    "~operator n2 " },
  { "/diff/alike-branches-by-weight", WEIGHTS "a = MatMul(x, p); b = MatMul(x, q); y = Sub(a, b); output y",
    WEIGHTS "m = MatMul(x, q); n = MatMul(x, p); y = Sub(n, m); output y", "" },
  { "/diff/swapped-inputs", X "a = Neg(x); y = Sub(a, x); output y", X "a = Neg(x); y = Sub(x, a); output y",
    "~connection y ~connection y " },
  { "/diff/bypassed", X "a = Neg(x); b = Abs(a); y = Sub(b, a); output y",
    X "a = Neg(x); b = Abs(a); y = Sub(b, b); output y", "~connection y " },
  { "/diff/weight", X "init k float32[]=1; y = Mul(x, k); output y",
    X "c = Constant() value_float=1.001; y = Mul(x, c); output y", "~weight y " },
  { "/diff/attribute", X "y = Elu(x) alpha=0.5; output y", X "y = Elu(x) alpha=0.50001; output y",
    "~attribute y " },
  { "/diff/default-spelled-out", X "y = Flatten(x); output y", X "y = Flatten(x) axis=1; output y", "" },
  { "/diff/shapes", X "y = Neg(x); output y", "input x float32[n,2]; y = Neg(x); output y",
    "~input x ~shape y " },
  { "/diff/output-added", X "a = Neg(x); y = Abs(a); output y",
    X "a = Neg(x); y = Abs(a); output a; output y", "+output a " },
  { "/diff/branch", BRANCH ("Neg"), BRANCH ("Abs"), "~operator t " },
  { "/diff/opset", "opset 13;" X "output x", "opset 14;" X "output x", "~opset ai.onnx " },
  { "/diff/ir-version", "ir 8;" X "output x", "ir 9;" X "output x", "~model ir_version " },
  { "/diff/initializer-becomes-input", LAYERS, "input p float32[2,2];" LAYERS, "+input p " },
  { "/diff/input-becomes-constant", "input p float32[2,2];" LAYERS, LAYERS, "-input p " },
  { "/diff/unused-weight", X "output x", X "init spare int64[]=1; output x", "+weight spare " },
};

static void
test_diff (gconstpointer data)
{
  static const char signs[] = "+-~";
  const DiffCase *c = data;
  g_autoptr (GraftModel) a = test_model (c->a), b = test_model (c->b);
  g_autoptr (GraftDiff) diff = graft_diff_new (a, b, NULL, NULL);
  g_autoptr (GString) got = g_string_new (NULL);

  for (guint i = 0; i < diff->changes->len; i++)
    {
      const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);

      g_string_append_printf (got, "%c%s %s ", signs[change->kind], change->what, change->name);
    }
  g_assert_cmpstr (got->str, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_diff);
  return g_test_run ();
}
