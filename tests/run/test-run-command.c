#include "model/io.h"
#include "support/feeds.h"

#include <sys/wait.h>

typedef struct
{
  const char *path;
  const char *prepare; /* nullable: a command that must succeed first */
  const char *command;
  int status;
  const char *says;
} CommandCase;

#define MODEL(k)                                                                                             \
  "input x float32[n,2]; init k float32[]=" k "; a = Abs(x); b = Mul(a, k) name=scale; y = Neg(b); output y"

static const CommandCase cases[] = {
  { "/command/run/values", NULL, "run good.onnx --fill x=3 --dim n=2 --tensor a", 0,
    "a: float32[2, 2] = 3, 3, 3, 3" },
  { "/command/run/archive-agrees", "run good.onnx --all --save r.npz", "run good.onnx --expect r.npz", 0,
    "The output agrees. 3 values agree" },
  { "/command/run/first-departure", "run good.onnx --all --save r.npz",
    "run bad.onnx --expect r.npz --save never.npz", 1, "from node “scale” (Mul)" },
  { "/command/run/folder", "run good.onnx --all --save out", "run bad.onnx --expect out --json", 1,
    "\"first_mismatch\"" },
  { "/command/run/tolerance", "run good.onnx --save out", "run bad.onnx --expect out --tolerance 0.1", 0,
    "agrees" },
  { "/command/run/inputs", "run good.onnx --fill x=4 --tensor x --save r.npz", "run good.onnx --inputs r.npz",
    0, "= -8, -8" },
  { "/command/run/nothing-to-compare", "run good.onnx --save r.npz", "run broken.onnx --expect r.npz", 1,
    "cannot run" },
  { "/command/run/no-input-in-set", "run good.onnx --save r.npz", "run good.onnx --inputs r.npz", 1,
    "is an input of the model" },
  { "/command/run/fault-saves-nothing", NULL, "run broken.onnx --save never.npz", 1, "z: not computed" },
  { "/command/run/unknown-symbol", NULL, "run good.onnx --dim batch=2", 2, "the symbols are: n" },
  { "/command/run/unknown-input", NULL, "run good.onnx --input image=a.png", 2, "the inputs are: x" },
  { "/command/run/unreadable-input", NULL, "run good.onnx --input x=bad.onnx", 2, "as an image" },
  { "/command/run/missing-references", NULL, "run good.onnx --expect absent.npz", 2, "absent.npz" },
  { "/command/run/repeat", NULL, "run good.onnx --repeat 3 --threads 2 --profile", 0, "the fastest of 3" },
  { "/command/run/timed-layers-round-otherwise", NULL, "run codes.onnx --fill x=1 --repeat 2", 0,
    "“y” is rounded otherwise" },
  { "/command/run/dequantized-overflow", NULL, "run huge.onnx", 0, "The first infinity arises at “y”" },
  { "/command/run/inputs-with-references", "run good.onnx --fill x=4 --tensor x --save r.npz",
    "run good.onnx --expect r.npz", 0, "= -8, -8" },
  { "/command/run/iteration", NULL, "run loop.onnx --fill x=2.25 --tensor less --iteration 1", 0,
    "less: float32[2] = 0.25" },
  { "/command/run/iteration-not-reached", NULL, "run loop.onnx --tensor less --iteration 5 --save never.npz",
    1, "not computed in that iteration" },
  { "/command/run/first-nan", NULL, "run loop.onnx --fill x=2.25", 0, "“root” (Sqrt), in iteration 2" },
  { "/command/compare/same", NULL, "compare good.onnx good.onnx", 0, "The output agrees" },
  { "/command/compare/weight", NULL, "compare good.onnx bad.onnx", 1, "from node “scale” (Mul)" },
  { "/command/compare/json", NULL, "compare good.onnx bad.onnx --json", 1, "\"added_db\"" },
  { "/command/compare/broken", NULL, "compare good.onnx broken.onnx", 1, "cannot run" },
  { "/command/diff/same", NULL, "diff good.onnx good.onnx", 0, "the same nodes" },
  { "/command/diff/weight", NULL, "diff good.onnx bad.onnx", 1,
    "~ scale: weight “k”: float32[] = 2 → float32[] = 2.1" },
  { "/command/diff/json", NULL, "diff good.onnx broken.onnx --json", 1, "\"removed\"" },
};

static void
save_model (const char *name, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autofree char *path = test_path (name);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
}

static char *
call (const char *command, int status)
{
  g_autofree char *line = g_strconcat ("graft-cli ", command, NULL), *folder = test_path ("");
  g_autofree char *output = NULL, *errors = NULL;
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  int outcome;

  g_free (words[0]);
  words[0] = g_canonicalize_filename (g_getenv ("GRAFT_CLI"), NULL);
  g_assert_true (
      g_spawn_sync (folder, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &errors, &outcome, NULL));
  g_assert_true (WIFEXITED (outcome));
  g_assert_cmpint (WEXITSTATUS (outcome), ==, status);
  return g_strconcat (output, errors, NULL);
}

static void
test_command (gconstpointer data)
{
  const CommandCase *c = data;
  g_autofree char *said = NULL, *never = test_path ("never.npz");

  save_model (
      "codes.onnx",
      "input x float32[1,2]; init s float32[]=0.1; init fine float32[]=1e-10; init z int8[]=0;"
      "init k float32[2]=0.9,1.1; m = Mul(x, k); a = QuantizeLinear(m, s, z); da = DequantizeLinear(a, s, z);"
      "init w int8[2,1]=121,-99; dw = DequantizeLinear(w, s, z); p = MatMul(da, dw); y = QuantizeLinear(p, "
      "fine, z); output y");
  save_model ("huge.onnx", "init w uint8[100]=random; init s float32[]=3e38; init z uint8[]=200; y = "
                           "DequantizeLinear(w, s, z); output y");
  save_model ("good.onnx", MODEL ("2"));
  save_model ("bad.onnx", MODEL ("2.1"));
  save_model ("broken.onnx", "input x float32[n,2]; z = Add(x, gone); output z");
  save_model ("loop.onnx",
              "input x float32[2]; init n int64[]=5; init one float32[]=1; y = Loop(n, '', x) body={"
              "input i int64[]; input c bool[]; input v float32[2]; less = Sub(v, one); root = Sqrt(less);"
              "w = Mul(root, root); output c; output w }; output y");
  if (c->prepare != NULL)
    g_free (call (c->prepare, 0));
  said = call (c->command, c->status);
  test_assert_contains (said, c->says);
  g_assert_false (g_file_test (never, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_command);
  return g_test_run ();
}
