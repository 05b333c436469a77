/* The contract of graft-cli as a script sees it: statuses, streams and files. */
#include <string.h>
#include <sys/resource.h>

#include "model/io.h"
#include "support/model-text.h"
#include "support/scratch.h"

typedef struct
{
  const char *path, *arguments;
  int status;
  const char *out, *err; /* a part of each stream; "" for an empty one, %NULL for anything */
  gboolean writes;       /* out.onnx */
} CliCase;

static const CliCase cases[] = {
  { "/cli/compare-other-output", "compare both.onnx bare.onnx", 1,
    "1 output of the other model was not compared", "of which 1 could be compared" },
  { "/cli/compare-empty", "compare empty.onnx empty.onnx", 1, NULL, "Nothing was compared" },
  { "/cli/no-command", "", 2, "", "Usage" },
  { "/cli/help", "--help", 0, "simplify", "" },
  { "/cli/version", "--version", 0, "graft-cli 0.", "" },
  { "/cli/unknown-command", "frobnicate", 2, "", "frobnicate" },
  { "/cli/unknown-option", "info frozen.onnx --nope", 2, "", "--nope" },
  { "/cli/missing-argument", "info", 2, "", "missing" },
  { "/cli/extra-argument", "info frozen.onnx extra", 2, "", "extra" },
  { "/cli/absent-file", "info absent.onnx", 2, "", "absent.onnx" },
  { "/cli/not-a-model", "info page.onnx", 2, "", "HTML" },
  { "/cli/info", "info frozen.onnx", 0, "x  float32[2, 3]", "" },
  { "/cli/info-json", "info frozen.onnx --json", 0, "\"parameters\":12,\"weight_bytes\":72,\"macs\":24", "" },
  { "/cli/info-hides-escape-codes", "info faulty.onnx", 0, "a?[31m", "" },
  { "/cli/info-hides-8-bit-escape-codes", "info faulty.onnx", 0, "b??31m", "" },
  { "/cli/shapes-json", "shapes frozen.onnx --json", 0, "\"y\":{\"dtype\":\"float32\",\"shape\":[2,2,2]}",
    "" },
  { "/cli/shapes-given", "shapes mixer.onnx --shape x=n+n,?", 0, "y  float32[2*n, x_dim1]", "" },
  { "/cli/shapes-given-a-fraction", "shapes mixer.onnx --shape x=1.5,3", 2, "", "not a size" },
  { "/cli/check-sound", "check frozen.onnx", 0 },
  { "/cli/check-faulty", "check faulty.onnx --json", 1, "shape-mismatch" },
  { "/cli/run", "run frozen.onnx --fill x=1 --json", 0, "\"max\":3", "" },
  { "/cli/diff-same", "diff frozen.onnx frozen.onnx", 0 },
  { "/cli/diff-other", "diff frozen.onnx mixer.onnx", 1 },
  { "/cli/save-faulty", "edit faulty.onnx -o out.onnx", 0, "", NULL, TRUE },
  { "/cli/batch", "batch frozen.onnx -o out.onnx", 0, "shape = [2, 2, 2]  →  shape = [0, 2, 2]", "", TRUE },
  { "/cli/batch-kept", "batch frozen.onnx -o out.onnx --keep y", 1, "", "“y”" },
  { "/cli/batch-unverified", "batch custom.onnx -o out.onnx", 1, "", "not verified" },
  { "/cli/batch-consent", "batch custom.onnx -o out.onnx --unverified", 0, "Not verified", NULL, TRUE },
  { "/cli/batch-refused", "batch mixer.onnx -o out.onnx", 1, "", "across" },
};

static void
save (const char *name, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autofree char *path = test_path (name);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
}

static void
make_files (void)
{
  g_autofree char *page = test_path ("page.onnx");

  g_assert_true (g_file_set_contents (page, "<!DOCTYPE html><html></html>", -1, NULL));
  save ("frozen.onnx",
        "input x float32[2,3]; init w float32[3,4]=ones; a = MatMul(x, w); init t int64[3]=2,2,2; y = "
        "Reshape(a, t);"
        "output y float32[2,2,2]");
  save ("empty.onnx", "opset 17");
  save ("both.onnx", "input x float32[1,3]; y = Neg(x); output x float32[1,3]; output y");
  save ("bare.onnx", "input x float32[1,3]; output x float32[1,3]");
  save ("custom.onnx", "opset acme 1; input x float32[1,3]; y = acme:Secret(x); output y float32[1,3]");
  save ("mixer.onnx", "input x float32[2,3]; y = Softmax(x) axis=0 name=across; output y float32[2,3]");
  save ("faulty.onnx", "input 'a\033[31m' float32[2]; input 'b\302\23331m' float32[3];"
                       "y = Add('a\033[31m', 'b\302\23331m'); output y");
}

static void
assert_stream (const char *got, const char *want)
{
  if (want != NULL && (*want == '\0' || strstr (got, want) == NULL))
    g_assert_cmpstr (got, ==, want);
}

static void
test_cli (gconstpointer data)
{
  const CliCase *c = data;
  g_autofree char *program = g_shell_quote (g_getenv ("GRAFT_CLI"));
  g_autofree char *line = g_strconcat (program, " ", c->arguments, NULL);
  g_autofree char *written = test_path ("out.onnx");
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_auto (GStrv) argv = NULL;
  int status;

  make_files ();
  g_assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  g_assert_true (g_spawn_sync (test_folder (), argv, NULL, 0, NULL, NULL, &out, &err, &status, NULL));
  g_assert_true (WIFEXITED (status));
  g_assert_cmpint (WEXITSTATUS (status), ==, c->status);
  assert_stream (out, c->out);
  assert_stream (err, c->err);
  g_assert_cmpint (g_file_test (written, G_FILE_TEST_EXISTS), ==, c->writes);
}

static void
test_many_findings (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[2]; output x float32[2]");
  const char *argv[] = { g_getenv ("GRAFT_CLI"), "check", "dead.onnx", NULL };
  g_autofree char *out = NULL;

  for (int i = 0; i < 1500; i++)
    g_string_append_printf (text, "; d%d = Neg(x)", i);
  save ("dead.onnx", text->str);
  g_assert_true (g_spawn_sync (test_folder (), (GStrv) argv, NULL, 0, NULL, NULL, &out, NULL, NULL, NULL));
  assert_stream (out, "Recipe line: fix dead-node --node d0");
  assert_stream (out, "Recipe line: fix dead-node\n");
}

static void
cap_resources (gpointer unused)
{
  setrlimit (RLIMIT_STACK, &(struct rlimit){ 1 << 20, 1 << 20 });
  setrlimit (RLIMIT_CPU, &(struct rlimit){ 120, 120 });
}

static void
assert_capped (const char *const *argv, int want_status, const char *want_err)
{
  g_autofree char *err = NULL;
  int status;

  g_assert_true (g_spawn_sync (test_folder (), (GStrv) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, cap_resources,
                               NULL, NULL, &err, &status, NULL));
  g_assert_true (WIFEXITED (status));
  g_assert_cmpint (WEXITSTATUS (status), ==, want_status);
  assert_stream (err, want_err);
}

static void
test_long_chain_of_calls (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[2]; y = local:F0(x); output y float32[2];");
  const char *program = g_getenv ("GRAFT_CLI");

  for (int i = 0; i < 30000; i++)
    g_string_append_printf (text, "function local:F%d { input a; b = local:F%d(a); output b };", i, i + 1);
  save ("calls.onnx", text->str);
  assert_capped ((const char *[]){ program, "run", "calls.onnx", NULL }, 1, "64");
  assert_capped ((const char *[]){ program, "extract", "calls.onnx", "x", "y", "-o", "out.onnx", NULL }, 0,
                 NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_cli);
  g_test_add_func ("/cli/check-many-findings", test_many_findings);
  g_test_add_func ("/cli/long-chain-of-calls", test_long_chain_of_calls);
  return g_test_run ();
}
