#include "compose/line-case.h"
#include "recipe/journal.h"
#include "transform/compose/model-word.h"
#include "transform/compose/paste.h"

#define SOURCE                                                                                               \
  "input x float32[2]; init k float32[2]=1,2; c = Neg(k); a = Relu(x); b = Mul(a, c); y = Sub(b, x); "       \
  "output y float32[2]"
#define TARGET "input p float32[2]; q = Abs(p); r = Exp(q); output r float32[2]"

typedef struct
{
  const char *path, *source, *nodes, *target, *words, *want;
} Case;

static const Case cases[] = {
  { "/paste/into-an-edge", SOURCE, "b a", TARGET, "--after q",
    "q=Abs(p)|c=Neg(k)|a=Relu(q)|b=Mul(a,c)|r=Exp(b)" },
  { "/paste/after-the-output", SOURCE, "b", TARGET, "--after r",
    "r_output_0=Exp(q)|r=Mul(r_output_0,c); out r:" },
  { "/paste/on-its-own", SOURCE, "b", "opset 17", "",
    "in a:float32[2]; init k:float32[2]=1,2|b=Mul(a,c); out b:float32[2]" },
  { "/paste/duplicate", SOURCE, "b", SOURCE, "", "b_1=Mul(a,c_1); out y:float32[2]" },
  { "/paste/as-told", SOURCE, "y", TARGET, "x=p --after q", "y=Sub(q,p); r=Exp(y)" },
  { "/paste/no-cycle", "input u float32[2]; input r float32[2]; s = Add(u, r); output s", "s", TARGET,
    "--after q", "in r_1:float32[2]|s=Add(q,r_1)" },
  { "/paste/other-opset", "opset 11; input x float32[2]; u = Unsqueeze(x) axes=[0]; output u float32[1,2]",
    "u", TARGET, "--after r", "r=Unsqueeze(r_output_0,|out r:float32[1,2]" },
  { "/paste/function",
    "opset 17; opset local 1; function local:F { input a; b = Neg(a); output b }; input x float32[2]; f = "
    "local:F(x); output f",
    "f", TARGET, "--after q", "f=F(q)|function F{" },
  { "/paste/captures",
    "input x float32[2]; init c bool[]=1; i = If(c) then_branch={ t = Neg(x); output t float32[2] } "
    "else_branch={ q = Relu(x); output q float32[2] }; output i",
    "i", TARGET, "--after q", "{t=Neg(q)|{q_1=Relu(q)" },
  { "/paste/into-a-branch", SOURCE, "b",
    "input p float32[2]; input on bool[]; r = If(on) then_branch={ t = Neg(p); output t float32[2] } "
    "else_branch={ e = Relu(p); output e float32[2] }; output r float32[2]",
    "--after t --in r:then_branch", "t=Mul(t_output_0,c)" },
};

static char *
write_paste (const Case *c)
{
  g_autoptr (GraftModel) source = load_text (c->source);
  g_autoptr (GraftShapes) shapes = graft_infer (source, NULL, NULL, NULL);
  g_auto (GStrv) names = g_strsplit (c->nodes, " ", -1);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *word = NULL;

  for (guint i = 0; names[i] != NULL; i++)
    g_ptr_array_add (nodes, test_node (source, names[i]));
  bytes = graft_copy_nodes (nodes, shapes, NULL);
  word = graft_model_word_for_bytes (bytes);
  return g_strdup_printf ("paste %s %s", word, c->words);
}

static void
test_paste (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *line = write_paste (c);

  test_line_case (&(LineCase){ c->path, c->target, line, c->want });
}

static void
test_journal (void)
{
  g_autoptr (GraftHistory) history = history_from_text (TARGET);
  g_autofree char *line = write_paste (&cases[0]);
  GraftJournal *journal = graft_journal_new (test_folder ());
  g_autoptr (GPtrArray) abandoned = NULL;
  g_autoptr (GraftHistory) restored = NULL;

  graft_journal_record (journal, history, NULL);
  commit_text (history, line);
  graft_journal_record (journal, history, NULL);
  graft_journal_free (journal);

  abandoned = graft_journal_list_abandoned (test_folder ());
  restored = graft_journal_restore (abandoned->pdata[0], NULL, NULL, NULL);
  g_assert_cmpuint (graft_history_get_length (restored), ==, 1);
  assert_same_bytes (graft_history_get_model (restored), graft_history_get_model (history));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_paste);
  g_test_add_func ("/paste/journal", test_journal);
  return g_test_run ();
}
