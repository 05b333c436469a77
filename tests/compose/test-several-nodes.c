/* Lines that change several nodes, and tensors written in place of values. */
#include "compose/line-case.h"

#define CHAIN                                                                                                \
  "input x float32[2]; init k float32[]=2; a1 = Elu(x); a2 = Elu(a1); y = Mul(a2, k); output y float32[2]"

static const LineCase cases[] = {
  { "/several/set-attr", CHAIN, "set-attr a1,a2 alpha 3", "a1=Elu(x) alpha=3; a2=Elu(a1) alpha=3" },
  { "/several/set-attr-misfit", CHAIN, "set-attr a1,y alpha 3", .refusal = "At “y”" },
  { "/several/comma-in-name", CHAIN, "rename-node a1 'a2\\,y'\nset-attr a2,y alpha 3",
    "a1=Elu(x) alpha=3; a2=Elu(a1);" },
  { "/several/rename-nodes", CHAIN, "rename-matching '^a(.)' 'block\\1'\nset-attr block2 alpha 3",
    "a2=Elu(a1) alpha=3" },
  { "/several/rename-values", CHAIN, "rename-matching ^ m/ a2,y --values",
    "m/a2=Elu(a1); m/y=Mul(m/a2,m/k); out m/y" },
  { "/several/names-pass-on", "input a float32[2]; aa = Neg(a); output aa", "rename-matching ^ a --values",
    "aaa=Neg(aa)" },
  { "/several/names-meet", CHAIN, "rename-matching '[12]' '' --values", .refusal = "is in use" },
  { "/several/no-match", CHAIN, "rename-matching zz y", .refusal = "changes no name" },
  { "/several/bad-pattern", CHAIN, "rename-matching 'a(' y", .refusal = "a(" },

  { "/literal/insert", CHAIN, "insert x Add float32[2]=1,2", "init Add.B:float32[2]=1,2|=Add(x,Add.B)" },
  { "/literal/add-node", CHAIN, "add-node Concat 'float32[2]=1, 2,x,float32[1]=7' c axis=0\nadd-output c",
    "=Concat(Concat.inputs,x,Concat.inputs_1)|out c:float32[5]" },
  { "/literal/matrix", CHAIN, "add-node MatMul float32[3,2]=1,2,3,4,5,6,x m --name fc\nadd-output m",
    "m=MatMul(fc.A,x)|out m:float32[3]" },
  { "/literal/replace", CHAIN, "replace y Pow a2 float32[]=3", "y=Pow(a2,y.Y)" },
  { "/literal/set-input", CHAIN, "set-input y 1 float32[2]=5,6", "y=Mul(a2,y.B)", .feeds = "x=float32[2]=1,2",
    "float32[2]=5,12" },
  { "/literal/bad", CHAIN, "insert x Add float32[2]=1,2,3", .refusal = "“3”" },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_line_case);
  return g_test_run ();
}
