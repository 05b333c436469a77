/* What each recipe line makes of a model, or why it refuses. */
#include "recipe/support.h"

typedef struct
{
  const char *path, *model, *recipe;
  const char *want; /* the model's dump, `~` and a part of it, or `!` and a part of the refusal */
} Case;

#define CHAIN "input x float32[1,4]; a = Relu(x); b = Neg(a); y = Abs(b); output y float32[1,4]"
#define DENSE                                                                                                \
  "input x float32[1,4]; init w float32[3,4]=ones; h = Gemm(x, w) transB=1 name=fc; y = Relu(h);"            \
  "shape h float32[1,3]; output y float32[1,3]"
#define FORK                                                                                                 \
  "input x float32[2]; a = Relu(x); b = Neg(a); c = Abs(a); output b float32[2]; output c float32[2]"
#define SHARED "input x float32[2]; init k float32[2]=1,2; a = Add(x, k); y = Mul(a, k); output y float32[2]"
#define BRANCH                                                                                               \
  "input x float32[2]; input c bool[]; a = Relu(x); r = If(c) then_branch={ t = Neg(a); u = Abs(t); output " \
  "u "                                                                                                       \
  "float32[2] } else_branch={ e = Exp(a); output e float32[2] }; output r float32[2]"
#define LOOP                                                                                                 \
  "input x float32[2]; init n int64[]=3; r = Loop(n, '', x) body={ input i int64[]; input go bool[];"        \
  "input s float32[2]; on = Identity(go); m = Neg(s); t = Abs(m); output on bool[]; output t float32[2] };"  \
  "output r float32[2]"
#define CALL                                                                                                 \
  "opset 17; opset local 1; function local:Scale factor=2.0 { input a; k = Constant() value_float=@factor;"  \
  "b = Mul(a, k); output b }; input x float32[2]; y = local:Scale(x); output y float32[2]"
#define PAIR                                                                                                 \
  "opset 17; opset local 1; function local:Pair { input a; input b; d = Sub(a, b); s = Neg(a); output d; "   \
  "output s };"                                                                                              \
  "input x float32[2]; input z float32[2]; y = local:Pair(x, z); output y float32[2]"
#define TWO_BRANCHES                                                                                         \
  "input x float32[2]; input c bool[]; p, q = If(c) then_branch={ t = Neg(x); u = Abs(x); output t; output " \
  "u }"                                                                                                      \
  " else_branch={ e = Exp(x); f = Sin(x); output e; output f }; output p float32[2]"
#define TWO_STATES                                                                                           \
  "input x float32[2]; input z float32[2]; init n int64[]=3; p, q, r, w = Loop(n, '', x, z) body={ input i;" \
  "input go; input a; input b; c = Sub(a, b); d = Neg(b); e = Abs(a); f = Exp(a); output go; output c; "     \
  "output d;"                                                                                                \
  "output e; output f }; output p float32[2]"
#define SCAN                                                                                                 \
  "input x float32[2]; input u float32[3,2]; input v float32[2,3]; p = Scan(x, u, v) num_scan_inputs=2"      \
  " scan_input_axes=[0,1] body={ input s; input a; input b; m = Sub(a, b); t = Add(s, m); output t };"       \
  "output p float32[2]"
#define TABLE "init t int32[2,3]=1,2,3,4,5,6; y = Neg(t); output y int32[2,3]"
#define TWINS "input x float32[2]; v = Relu(x) name=n; v = Neg(x) name=n; output v float32[2]"
#define MISSING "input x float32[2]; a = Relu(x); y = Add(a, gone); output y float32[2]"

static const Case cases[] = {
  { "set-shape/follows", DENSE, "set-shape x batch,4", "~shape h:float32[batch,3]; out y:float32[batch,3]" },
  { "set-shape/brackets", CHAIN, "set-shape x [1, 3, 8]", "~in x:float32[1,3,8]" },
  { "set-shape/parentheses", CHAIN, "set-shape x (1,3,8)", "~out y:float32[1,3,8]" },
  { "set-shape/times", CHAIN, "set-shape x 1x3x8", "~in x:float32[1,3,8]" },
  { "set-shape/full-width", CHAIN, "set-shape x 1，3，8", "~in x:float32[1,3,8]" },
  { "set-shape/spaces", CHAIN, "set-shape x n, 3, 8", "~in x:float32[n,3,8]" },
  { "set-shape/fresh", CHAIN, "set-shape x -1,?", "~in x:float32[x_dim0,x_dim1]" },
  { "set-shape/scalar", CHAIN, "set-shape x []", "~out y:float32[]" },
  { "set-shape/escaped-comma", CHAIN, "set-shape x 'a\\,b,4'\nset-dim x -2 5", "~in x:float32[5,4]" },
  { "set-shape/fraction", CHAIN, "set-shape x 1.5,4", "!“1.5” is not a size" },
  { "set-shape/negative", CHAIN, "set-shape x -2,4", "!“-2” is not a size" },
  { "set-shape/constant", DENSE, "set-shape w 4,3", "!“w” is a constant" },
  { "set-shape/inner-graphs-follow", BRANCH, "set-shape x 5", "~out u:float32[5]" },
  { "set-shape/through-a-fault", DENSE, "set-shape x 2,5\nset-tensor w float32[7,5]=ones",
    "~shape h:float32[2,7]; out y:float32[2,7]" },
  { "set-shape/keeps-other-names", "input x float32[n,4]; y = Relu(x); output y float32[rows,4]",
    "set-dim x -1 6", "~out y:float32[rows,6]" },
  { "set-dim/no-axis", CHAIN, "set-dim x 2 1", "!has no axis 2" },
  { "set-type/follows", CHAIN, "set-type x float16", "~out y:float16[1,4]" },
  { "set-type/unknown", CHAIN, "set-type x real", "!not an element type" },

  { "rename/reaches-inner-graphs", BRANCH, "rename a z", "~t=Neg(z)" },
  { "rename/in-use", CHAIN, "rename a b", "!“b” is in use" },
  { "rename/in-use-within", BRANCH, "rename a t", "!“t” is in use" },
  { "rename/in-use-around", BRANCH, "rename t a --in r:then_branch", "!“a” is in use" },
  { "rename/sibling-branch", BRANCH, "rename t e --in r:then_branch", "~e=Neg(a)" },
  { "rename/mends-a-reader", MISSING, "rename gone a", "~y=Add(a,a)" },
  { "rename/mends-by-the-producer", MISSING, "rename a gone", "~y=Add(gone,gone)" },
  { "rename/mending-makes-a-cycle", MISSING, "rename gone y", "!cycle" },
  { "rename/ambiguous", TWINS, "rename v w", "!@0:0 (Relu), @1:0 (Neg)" },
  { "rename/by-position", TWINS, "rename @1 w", "~v=Relu(x); w=Neg(x)" },
  { "rename/escapes", CHAIN, "rename a \\@p\\,q\\=r\nadd-node Add \\@p\\,q\\=r,x s", "~s=Add(@p,q=r,x)" },
  { "rename-node/ambiguous", TWINS, "rename-node n m", "!@0 (Relu), @1 (Neg)" },
  { "rename-node/in-use", CHAIN, "rename-node a b", "!in use by another node" },
  { "address/hints-at-the-graph", BRANCH, "delete t", "!--in r:then_branch" },
  { "address/past-a-nameless-node", BRANCH, "rename-node r ''\nremove-output r\nset-output r 0 ''\ndelete t",
    "!--in @1:then_branch" },
  { "address/no-such-graph", BRANCH, "delete t --in r:body", "!then_branch, else_branch" },

  { "set-attr/float-from-schema", DENSE, "set-attr fc alpha 2", "~transB=1 alpha=2" },
  { "set-attr/by-output", DENSE, "set-attr h transB false", "~transB=0" },
  { "set-attr/not-a-number", DENSE, "set-attr fc transB 1.5", "!attribute “transB” of “fc”" },
  { "set-attr/unknown", DENSE, "set-attr fc gamma 1", "!It has: alpha, beta" },
  { "set-attr/stated-type", DENSE, "set-attr fc gamma:floats 1,2", "~gamma=1" },
  { "set-attr/type", CHAIN, "add-node Optional '' o type=float32",
    "!“type” of “Optional”: Types, sparse tensors" },
  { "set-attr/sparse", CHAIN, "add-node Constant '' k sparse_value=float32[1]=1", "!cannot be typed in" },
  { "set-attr/stated-graphs", CHAIN, "insert a my:Op cases:graphs={}", "!cannot be typed in" },
  { "set-attr/choice", CHAIN, "insert a Pad mode=mirror", "!Choose one of" },
  { "set-attr/type-by-name", CHAIN, "insert y Cast to=int64", "~out y:int64[1,4]" },
  { "set-attr/list-with-spaces", CHAIN, "insert y Transpose perm=[1, 0]", "~out y:float32[4,1]" },
  { "set-attr/of-a-call", CALL, "set-attr y factor 0.5", "~y=Scale(x) factor=0.5" },
  { "set-attr/reference", CALL, "insert b LeakyRelu alpha=@factor --in function:Scale",
    "~alpha=@factor; out b" },
  { "unset-attr/removes", DENSE, "unset-attr fc transB", "~h=Gemm(x,w); " },
  { "unset-attr/absent", DENSE, "unset-attr fc alpha", "!does not set" },

  { "set-input/sorts", FORK, "set-input b 0 c", "~a=Relu(x); c=Abs(a); b=Neg(c)" },
  { "set-input/cycle", CHAIN, "set-input a 0 y", "!cycle" },
  { "set-input/cycle-through-a-branch", BRANCH, "set-input t 0 r --in r:then_branch", "!cycle" },
  { "set-input/cycle-by-capture", BRANCH, "set-input a 0 r", "!cycle" },
  { "set-input/breaks-a-cycle", "input x float32[2]; a = Relu(b); b = Neg(a); output b float32[2]",
    "set-input a 0 x", "~a=Relu(x); b=Neg(a)" },
  { "set-input/past-the-end", CHAIN, "set-input a 1 x", "!has no input 1" },
  { "set-input/undefined", MISSING, "set-input a 0 gone", "!Nothing defines “gone”" },
  { "set-input/closes-a-gap", "input x float32[2]; y = Concat(x, x, x) axis=0; output y float32[6]",
    "set-input y 1 ''", "~y=Concat(x,x) axis=0; out y:float32[4]" },
  { "set-output/adds", CHAIN, "replace b Dropout\nset-output b 1 mask\nadd-output mask",
    "~out mask:bool[1,4]" },
  { "set-output/in-use", CHAIN, "set-output b 0 ''", "!still in use" },

  { "insert/all-readers", FORK, "insert a Exp --name e",
    "~e_output_0=Exp(a); b=Neg(e_output_0); c=Abs(e_output_0)" },
  { "insert/one-reader", FORK, "insert a Exp --name e --reader c",
    "~b=Neg(a); e_output_0=Exp(a); c=Abs(e_output_0)" },
  { "insert/keeps-the-output-name", CHAIN, "insert y Exp", "~y_output_0=Abs(b); y=Exp(y_output_0); out y" },
  { "insert/output-only", CHAIN, "add-output a\ninsert a Exp --output-only",
    "~a=Exp(a_output_0); b=Neg(a_output_0)" },
  { "insert/reads-the-value-twice", CHAIN, "insert y Mul y", "~y=Mul(y_output_0,y_output_0)" },
  { "insert/cycle", CHAIN, "insert a Add y", "!cycle" },
  { "insert/in-a-branch", BRANCH, "insert a Exp --reader t --in r:then_branch",
    "~{Exp_output_0=Exp(a); t=Neg(Exp_output_0)" },
  { "insert/weights-in-a-function", CALL,
    "set-tensor one float32[]=1 --in function:Scale\n"
    "insert a Add one --in function:Scale",
    "~one=Constant() value=float32[]=1" },
  { "insert/too-new", CHAIN, "insert a Mish", "!needs opset 18" },
  { "insert/misspelled", CHAIN, "insert a Rellu", "!no operator “Rellu”" },
  { "insert/custom", CHAIN, "insert a my:Op sizes=1,2 rate=0.5 mode=fast",
    "~=Op(a) sizes=1,2 rate=0.5 mode=fast" },
  { "insert/adaptive-pool", "input x float32[1,2,6,6]; y = Relu(x); output y float32[1,2,6,6]",
    "insert y AdaptiveAveragePool output_size=3", "~out y:float32[1,2,3,3]" },
  { "add-node/defines-a-missing-value", MISSING, "add-node Neg x gone", "~gone=Neg(x); y=Add(a,gone)" },
  { "add-node/omitted-input", CHAIN, "set-tensor top float32[]=6\nadd-node Clip a,,top z",
    "~z=Clip(a,,top)" },
  { "add-node/name-in-use", CHAIN, "add-node Neg x b", "!“b” is in use" },
  { "add-node/with-graphs", CHAIN,
    "add-input c bool []\nadd-node If c z then_branch={} else_branch={}\n"
    "add-output a --in z:then_branch\nadd-output b --in z:else_branch\nadd-output z",
    "~out z:float32[1,4]" },
  { "replace/drops-the-weights", DENSE, "replace fc Tanh",
    "in x:float32[1,4]; h=Tanh(x); y=Relu(h); shape h:float32[1,4]; out y:float32[1,4]" },
  { "replace/new-inputs", CHAIN, "replace b Add a x", "~b=Add(a,x)" },

  { "delete/reconnects", DENSE, "delete fc", "in x:float32[1,4]; y=Relu(x); out y:float32[1,4]" },
  { "delete/keeps-the-output-name", CHAIN, "delete y",
    "in x:float32[1,4]; a=Relu(x); y=Neg(a); out y:float32[1,4]" },
  { "delete/many", CHAIN, "delete y a b", "in x:float32[1,4]; y=Identity(x); out y:float32[1,4]" },
  { "delete/skips-a-constant",
    "input x float32[2]; k = Constant() value=float32[]=2; a = Mul(k, x); y = Neg(a);"
    "output y float32[2]",
    "delete a", "in x:float32[2]; y=Neg(x); out y:float32[2]" },
  { "delete/keeps-a-shared-constant", SHARED, "delete a", "~init k:float32[2]=1,2; y=Mul(x,k)" },
  { "delete/many-with-a-shared-constant",
    "input x float32[2]; k = Constant() value=float32[]=2; a = Mul(x, k);"
    "y = Add(a, k); output y float32[2]",
    "delete k a", "~k=Constant() value=float32[]=2; y=Add(x,k)" },
  { "delete/in-a-branch", BRANCH, "delete t u --in r:then_branch", "~{u=Identity(a); out u" },
  { "delete/no-input", "k = Constant() value=float32[]=2; y = Neg(k); output y float32[]", "delete k",
    "!has no input" },
  { "delete/mask-in-use", "input x float32[2]; y, m = Dropout(x); output y float32[2]; output m bool[2]",
    "delete y", "!also gives “m”" },
  { "delete/downstream", FORK, "delete b --downstream",
    "in x:float32[2]; a=Relu(x); c=Abs(a); out c:float32[2]" },
  { "delete/downstream-by-capture", BRANCH, "delete a --downstream", "in x:float32[2]; in c:bool[]" },
  { "delete/downstream-in-a-branch", BRANCH, "delete t --downstream --in r:then_branch", "!has to return" },

  { "add-output/typed", DENSE, "add-output h", "~out y:float32[1,3]; out h:float32[1,3]" },
  { "add-output/named-and-removed", CHAIN, "add-output a first\nremove-output first",
    "~y=Abs(b); out y:float32[1,4]" },
  { "add-output/twice", CHAIN, "add-output y", "!an output already" },
  { "add-output/of-a-loop", LOOP, "add-output m --in r:body\nadd-output r_m", "~out r_m:float32[3,2]" },
  { "add-output/to-model/main", CHAIN, "add-output a --to-model", "~out y:float32[1,4]; out a:float32[1,4]" },
  { "add-output/to-model/loop", LOOP, "add-output m steps --to-model --in r:body",
    "~out steps:float32[3,2]" },
  { "add-output/to-model/branch", BRANCH, "add-output t --to-model --in r:then_branch", "~r,r_t=If(c)" },
  { "add-output/to-model/scan", SCAN,
    "add-output m --in p:body\nset-attr p scan_output_axes 1\nadd-output t --to-model --in p:body",
    "~out p_t:float32[3,2]" },
  { "add-output/to-model/function", CALL, "add-output k --to-model --in function:Scale", "!at each call" },
  { "add-output/to-model/old-branch", "opset 10;" BRANCH, "add-output t --to-model --in r:then_branch",
    "!Before opset 11" },
  { "add-output/to-model/changing-shape", LOOP,
    "add-node NonZero m z --in r:body\nadd-output z --to-model --in r:body", "!cannot be stacked" },
  { "move-output/reorders", FORK, "move-output c 0", "~out c:float32[2]; out b:float32[2]" },
  { "move-input/reorders", BRANCH, "move-input x 1", "~in c:bool[]; in x:float32[2]" },
  { "move-input/of-a-function", PAIR, "move-input b 0 --in function:Pair",
    "~y=Pair(z,x); out y:float32[2]; function Pair{in b:?; in a:?" },
  { "move-output/of-a-function", PAIR, "move-output s 0 --in function:Pair", "~,y=Pair(x,z)" },
  { "move-output/of-a-branch", TWO_BRANCHES, "move-output u 0 --in p:then_branch",
    "~q,p=If(c) then_branch={t=Neg(x); u=Abs(x); out u:?; out t:?} else_branch={e=Exp(x); f=Sin(x); out f:?; "
    "out e:?}" },
  { "move-output/that-the-other-branch-lacks", BRANCH,
    "add-output a more --in r:else_branch\nmove-output more 0 --in r:else_branch",
    "!“r” cannot be changed to match" },
  { "move-output/of-one-branch-alone", TWO_BRANCHES, "move-output u 0 --alone --in p:then_branch",
    "~p,q=If(c) then_branch={t=Neg(x); u=Abs(x); out u:?; out t:?} else_branch={e=Exp(x); f=Sin(x); out e:?; "
    "out f:?}" },
  { "move-input/state-of-a-loop", TWO_STATES, "move-input b 2 --in p:body",
    "~q,p,r,w=Loop(n,,z,x) body={in i:?; in go:?; in b:?; in a:?; c=Sub(a,b); d=Neg(b); e=Abs(a); f=Exp(a); "
    "out go:?; out d:?; out c:?; out e:?" },
  { "move-output/state-of-a-loop", TWO_STATES, "move-output c 2 --in p:body",
    "~q,p,r,w=Loop(n,,z,x) body={in i:?; in go:?; in b:?; in a:?" },
  { "move-output/scanned-by-a-loop", TWO_STATES, "move-output f 3 --in p:body", "~p,q,w,r=Loop(n,,x,z)" },
  { "move-input/onto-the-condition", TWO_STATES, "move-input a 1 --in p:body",
    "!“p” cannot be changed to match" },
  { "move-output/state-to-scanned", TWO_STATES, "move-output d 3 --in p:body",
    "!“p” cannot be changed to match" },
  { "move-input/scanned", SCAN, "move-input b 1 --in p:body",
    "~p=Scan(x,v,u) num_scan_inputs=2 scan_input_axes=1,0 body={in s:?; in b:?; in a:?" },
  { "move-input/too-far", BRANCH, "move-input x 2", "!no position 2" },
  { "add-input/defines-a-missing-value", MISSING, "add-input gone float32 2", "~y=Add(a,gone);" },
  { "remove-input/unused", CHAIN, "add-input z int8 1\nremove-input z", "~in x:float32[1,4]; a=" },
  { "remove-input/in-use", CHAIN, "remove-input x", "!“a” still reads" },

  { "extract/middle", CHAIN, "extract a b", "in a:float32[1,4]; b=Neg(a); out b:float32[1,4]" },
  { "extract/from-the-start", DENSE, "extract '' h", "~init w:float32[3,4]; h=Gemm(x,w) transB=1; shape" },
  { "extract/adds-what-it-needs", BRANCH, "extract a r", "~in a:float32[2]; in c:bool[]; r=If(c)" },
  { "extract/one-of-two-outputs", "input x float32[4]; p, q = Split(x); y = Add(p, q); output y float32[2]",
    "extract p y", "in p:float32[2]; in x:float32[4]; p_1,q=Split(x); y=Add(p,q); out y:float32[2]" },
  { "extract/a-branch", BRANCH, "extract '' u --in r:then_branch",
    "in a:float32[2]; t=Neg(a); u=Abs(t); out u:float32[2]" },
  { "extract/a-loop-body", LOOP, "extract m t --in r:body", "in m:float32[2]; t=Abs(m); out t:float32[2]" },
  { "extract/a-function", CALL, "extract k b --in function:Scale",
    "in k:float32[]; in a:float32[2]; b=Mul(a,k); out b:float32[2]" },
  { "extract/needs-the-caller", CALL, "extract a b --in function:Scale", "!from the function's caller" },

  { "set-tensor/for-all", SHARED, "set-tensor k float32[]=3", "~init k:float32[]=3; a=Add(x,k); y=Mul(a,k)" },
  { "set-tensor/for-one", SHARED, "set-tensor k float32[]=3 --reader y,1",
    "~init k:float32[2]=1,2; init k_1:float32[]=3; a=Add(x,k); y=Mul(a,k_1)" },
  { "set-tensor/wrong-reader", SHARED, "set-tensor k float32[]=3 --reader y,0",
    "!Input 0 of “y” is not “k”" },
  { "set-tensor/constant-node", "k = Constant() value_ints=[1,2]; output k int64[2]",
    "set-tensor k int64[1]=5", "k=Constant() value=int64[1]=5; out k:int64[1]" },
  { "set-tensor/freezes-an-input", BRANCH, "set-tensor c bool[]=true", "~in x:float32[2]; init c:bool[]=" },
  { "set-tensor/computed", CHAIN, "set-tensor a float32[]=1", "!is computed by" },
  { "set-tensor/old-ir", "ir 3; opset 8; input x float32[2]; output x float32[2]", "set-tensor k float32[]=1",
    "~in k:float32[]; init k" },
  { "set-tensor/base64", TABLE, "set-tensor t int16[2]=base64:AQD+/w==", "~init t:int16[2]=1,-2" },
  { "set-tensor/short-base64", TABLE, "set-tensor t int16[3]=base64:AQD+/w==", "!does not fit" },
  { "set-tensor/stray-bits", TABLE, "set-tensor t bool[1]=base64:Ag==", "!does not fit" },
  { "slice/rows", TABLE, "slice-tensor t :1", "init t:int32[1,3]=1,2,3; y=Neg(t); out y:int32[1,3]" },
  { "slice/reversed", TABLE, "slice-tensor t ..., ::-1", "~int32[2,3]=3,2,1,6,5,4" },
  { "slice/stepped", TABLE, "slice-tensor t -1,::2", "~int32[2]=4,6" },
  { "slice/empty", TABLE, "slice-tensor t :,5:9", "~int32[2,0]=" },
  { "slice/outside", TABLE, "slice-tensor t 2", "!outside a size of 2" },
  { "slice/too-many", TABLE, "slice-tensor t :,:,:", "!rank is 2" },
  { "reshape/open-size", TABLE, "reshape-tensor t -1,2", "~int32[3,2]=1,2,3,4,5,6" },
  { "reshape/misfit", TABLE, "reshape-tensor t 4,-1", "!6 elements do not fill" },
  { "reshape/two-open-sizes", TABLE, "reshape-tensor t -1,-1", "!In “-1,-1”, one size can be -1" },
  { "fill/list", TABLE, "fill-tensor t 1,2", "!one number, not “1,2”" },
  { "cast/converts", TABLE, "cast-tensor t int8", "~int8[2,3]=1,2,3,4,5,6; y=Neg(t); out y:int8[2,3]" },
  { "fill/value", TABLE, "fill-tensor t 7", "~=7,7,7,7,7,7" },
  { "fill/zeros", TABLE, "fill-tensor t zeros", "~=0,0,0,0,0,0" },
  { "set-element/by-axes", TABLE, "set-element t 1,-2 9", "~=1,2,3,4,9,6" },
  { "set-element/flat", TABLE, "set-element t 0 9", "~=9,2,3,4,5,6" },
  { "remove-tensor/in-use", TABLE, "remove-tensor t", "!still in use" },
  { "prune/removes-the-unneeded", FORK, "remove-output c\nprune", "~b=Neg(a); out b:float32[2]" },
  { "store-shapes/adds", CHAIN, "store-shapes", "~shape a:float32[1,4]; shape b:float32[1,4]" },

  { "syntax/unknown-verb", CHAIN, "remove a", "!No recipe line begins with “remove”" },
  { "syntax/missing-word", CHAIN, "rename a", "!Write: rename VALUE NEW" },
  { "syntax/unknown-option", CHAIN, "delete a --all", "!no option --all" },
  { "syntax/option-twice", FORK, "insert a Exp --reader b --reader c", "!--reader can be given only once" },
  { "syntax/open-quote", CHAIN, "rename a 'z", "!not closed" },
};

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GraftModel) model = load_text (c->model);
  g_autoptr (GraftModel) untouched = load_text (c->model);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = graft_recipe_apply_text (c->recipe, model, NULL, NULL, &error);
  g_autofree char *dump = NULL;

  assert_same_bytes (model, untouched);
  if (*c->want == '!')
    {
      g_assert_null (step);
      test_assert_contains (error->message, c->want + 1);
      return;
    }

  g_assert_no_error (error);
  dump = dump_model (step->model);
  if (*c->want == '~')
    test_assert_contains (dump, c->want + 1);
  else
    g_assert_cmpstr (dump, ==, c->want);
  assert_survives_saving (step->model);
}

static void
test_model_fields (void)
{
  g_autoptr (GraftHistory) history = history_from_text (CHAIN);
  const GraftModel *model;

  commit_text (history,
               "set-model doc $'two\\nlines'\nset-model model-version 7\nset-metadata labels cat,dog\n"
               "set-metadata old 1\nset-metadata labels a cat\nunset-metadata old\nimport-opset my 3");
  model = graft_history_get_model (history);
  g_assert_cmpstr (model->doc, ==, "two\nlines");
  g_assert_cmpint (model->model_version, ==, 7);
  g_assert_cmpuint (model->metadata->len, ==, 1);
  g_assert_cmpstr (g_array_index (model->metadata, GraftProperty, 0).value, ==, "a cat");
  g_assert_cmpint (graft_graph_get_opset (model->graph, "my"), ==, 3);
}

static void
test_repeated_metadata (void)
{
  const GraftProperty twice[] = { { "labels", "cat" }, { "labels", "dog" } };
  g_autoptr (GraftModel) model = test_model (CHAIN);
  g_autoptr (GraftStep) step = NULL;

  g_array_append_vals (model->metadata, twice, G_N_ELEMENTS (twice));
  graft_model_freeze (model);
  step = graft_recipe_apply_text ("set-metadata labels bird", model, NULL, NULL, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (twice); i++)
    g_assert_cmpstr (g_array_index (step->model->metadata, GraftProperty, i).value, ==, "bird");
}

static const Case reports[] = {
  { "cast/overflow", "init t float32[3]=1,70000,-1e9; output t float32[3]", "cast-tensor t float16",
    "2 elements of “t” did not fit in float16.\n" },
  { "cast/saturation", "init t float32[3]=1,450,600; output t float32[3]", "cast-tensor t float8_e4m3fn",
    "1 element of “t” did not fit in float8_e4m3fn.\n" },
  { "set-shape/commas", CHAIN, "set-shape x 1,3,8", "" },
  { "set-shape/spaces", CHAIN, "set-shape x batch 3 8",
    "“batch 3 8” was read as a single size. For several, put commas between them.\n" },
  { "set-shape/stars", CHAIN, "set-shape x 1*3*8",
    "“1*3*8” was read as a single size. For several, put commas between them.\n" },
  { "add-output/one-branch", BRANCH, "add-output t --in r:then_branch",
    "The other branch of “r” needs one more output too. With --to-model, this line sees to that.\n" },
  { "move-input/main", BRANCH, "move-input x 1", "" },
  { "move-input/with-callers", PAIR, "move-input b 0 --with-callers --in function:Pair", "" },
  { "move-input/alone", TWO_STATES, "move-input b 2 --alone --in p:body",
    "Inputs of “p” changed position, and now get other values from what calls the graph. Results may "
    "differ.\n" },
  { "remove-output/last", PAIR, "remove-output s --in function:Pair", "" },
  { "remove-output/first", PAIR, "remove-output d --in function:Pair",
    "Outputs of “Pair” changed position, and now give other values to what calls the graph. Results may "
    "differ.\n" },
};

static void
test_report (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GraftModel) model = load_text (c->model);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = graft_recipe_apply_text (c->recipe, model, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (step->notes, ==, c->want);
}

static void
test_function_imports_domain (void)
{
  g_autoptr (GraftHistory) history = history_from_text (CALL);
  const GraftFunction *function;

  commit_text (history, "insert a Neg --in function:Scale\ninsert b com.microsoft:Gelu --in function:Scale");
  function = graft_history_get_model (history)->functions->pdata[0];
  g_assert_cmpuint (function->opsets->len, ==, 3);
  g_assert_cmpstr (g_array_index (function->opsets, GraftOpset, 2).domain, ==, "com.microsoft");
}

static void
test_nesting_stays_readable (void)
{
  g_autoptr (GraftHistory) history = history_from_text (CHAIN);
  g_autoptr (GString) line = g_string_new ("add-node my:Op '' o0 g:graph={} --name n");
  g_autoptr (GError) error = NULL;

  for (int depth = 0; depth < GRAFT_MAX_NESTING; depth++)
    {
      commit_text (history, line->str);
      g_string_replace (line, "'' o", "'' oo", 1);
      g_string_append (line, " --in n:g");
    }
  assert_survives_saving (graft_history_get_model (history));
  g_assert_null (graft_recipe_apply_text (line->str, graft_history_get_model (history), NULL, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT);
}

/* There are 2000^4 paths from the last sum to the constant. */
static void
test_delete_beside_wide_nodes (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[2]; init c0 float32[2]=ones;");
  g_autoptr (GraftHistory) history = NULL;

  for (int level = 0; level < 4; level++)
    {
      g_string_append_printf (text, "c%d = Sum(c%d", level + 1, level);
      for (int i = 1; i < 2000; i++)
        g_string_append_printf (text, ", c%d", level);
      g_string_append (text, ");");
    }
  history = history_from_text (g_string_append (text, "a = Add(c4, x); y = Neg(a); output y")->str);
  commit_text (history, "delete a");
  g_assert_cmpuint (graft_history_get_model (history)->graph->n_nodes, ==, 1);
}

static void
add_cases (const char *prefix, const Case *rows, gsize count, GTestDataFunc func)
{
  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *path = g_strconcat (prefix, rows[i].path, NULL);

      g_test_add_data_func (path, &rows[i], func);
    }
}

static void
test_only_seen_lines_are_numbered (void)
{
  const char *text = "\xef\xbb\xbf# note\r\n\r\nrename a z # why\r\ndelete q\r\n";
  g_autoptr (GraftModel) model = test_model (CHAIN);
  g_autoptr (GraftRecipe) recipe = graft_recipe_new ();
  g_autoptr (GError) seen = NULL;
  g_autoptr (GError) unseen = NULL;

  graft_model_freeze (model);
  graft_recipe_add_text (recipe, text);
  g_assert_null (graft_recipe_apply (recipe, model, NULL, NULL, &seen));
  g_assert_true (g_str_has_prefix (seen->message, "Line 4: There is no node"));
  g_assert_null (graft_recipe_apply_text (text, model, NULL, NULL, &unseen));
  g_assert_true (g_str_has_prefix (unseen->message, "There is no node"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_cases ("/lines/", cases, G_N_ELEMENTS (cases), test_case);
  add_cases ("/lines/report/", reports, G_N_ELEMENTS (reports), test_report);
  g_test_add_func ("/lines/model-fields", test_model_fields);
  g_test_add_func ("/lines/repeated-metadata", test_repeated_metadata);
  g_test_add_func ("/lines/insert/function-imports-the-domain", test_function_imports_domain);
  g_test_add_func ("/lines/add-node/nesting-stays-readable", test_nesting_stays_readable);
  g_test_add_func ("/lines/delete/beside-wide-nodes", test_delete_beside_wide_nodes);
  g_test_add_func ("/lines/syntax/only-seen-lines-are-numbered", test_only_seen_lines_are_numbered);
  return g_test_run ();
}
