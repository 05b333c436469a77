/* The commands that edit, run as a user would. */
#include "format/fixtures.h"
#include "recipe/support.h"

typedef struct
{
  const char *path, *arguments;
  int status;
  const char *said;  /* a part of what it prints, on either stream */
  const char *wrote; /* nullable: a part of the dump of out.onnx, which is otherwise absent */
} Case;

#define EDIT "edit in.onnx -o out.onnx "

static const Case cases[] = {
  { "/commands/lines-in-order", EDIT "-e 'rename y z' --recipe edits.graft -e 'rename w v'", 0, "",
    "out v:" },
  { "/commands/all-or-none", EDIT "-e 'rename y z' -e 'delete q'", 1, "Line 2: There is no node called “q”" },
  { "/commands/bad-syntax", EDIT "-e 'set-dim x'", 2, "Write: set-dim VALUE AXIS DIM" },
  { "/commands/no-recipe-file", EDIT "--recipe absent.graft", 2, "absent.graft" },
  { "/commands/no-output", "edit in.onnx -e 'rename y z'", 2, "-o OUT" },
  { "/commands/warns-of-faults", EDIT "-e 'set-dim x 0 n'", 0, "written with 1 problem",
    "in x:float32[n,2,2]" },
  { "/commands/list", "edit --list", 0, "delete NODE... [--downstream]" },
  { "/commands/new",
    "new -o out.onnx --opset 20 -e 'add-input x float32 n' -e 'add-node Gelu x y' -e 'add-output y'", 0, "",
    "y=Gelu(x); out y:float32[n]" },
  { "/commands/new-unknown-opset", "new -o out.onnx --opset 999", 1, "no opset 999" },
  { "/commands/extract", "extract in.onnx f y -o out.onnx", 0, "", "in f:float32[1,4]; y=Relu(f); out" },
  { "/commands/batch", "batch in.onnx -o out.onnx --symbol n", 0, "Verified", "out y:float32[n,4]" },
  { "/commands/batch-size", "batch in.onnx -o out.onnx --size 8 --axis x=0", 0, "Verified",
    "out y:float32[8,4]" },
  { "/commands/simplify-pins", "simplify in.onnx -o out.onnx --shape x=1x4x1", 0, "", "in x:float32[1,4,1]" },
  { "/commands/set-opset", EDIT "-e 'set-opset 21'", 0, "Converted to opset 21", "y=Relu(f)" },
  { "/commands/fix", EDIT "-e 'set-dim x 0 n' -e 'fix frozen-dim --node f'", 0, "", "out y:float32[n,4]" },
};

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GraftModel) model = load_text ("input x float32[1,2,2]; init s int64[2]=1,4; f = Reshape(x, s);"
                                            "y = Relu(f); output y float32[1,4]");
  g_autofree char *program = g_shell_quote (g_getenv ("GRAFT_CLI"));
  g_autofree char *command = g_strconcat (program, " ", c->arguments, NULL);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_autofree char *said = NULL;
  g_autofree char *dump = NULL;
  g_autoptr (GraftModel) written = NULL;
  int status;

  g_assert_true (graft_model_save (model, "in.onnx", NULL, NULL));
  g_assert_true (g_file_set_contents ("edits.graft", "rename z w\n", -1, NULL));
  g_assert_true (g_spawn_command_line_sync (command, &out, &err, &status, NULL));
  said = g_strconcat (out, err, NULL);
  test_assert_contains (said, c->said);
  g_assert_true (WIFEXITED (status));
  g_assert_cmpint (WEXITSTATUS (status), ==, c->status);

  g_assert_cmpint (g_file_test ("out.onnx", G_FILE_TEST_EXISTS), ==, c->wrote != NULL);
  if (c->wrote == NULL)
    return;

  written = graft_model_load ("out.onnx", NULL, NULL);
  dump = dump_model (written);
  test_assert_contains (dump, c->wrote);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (cases, test_case);
  return g_test_run ();
}
