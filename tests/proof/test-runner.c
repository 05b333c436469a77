/* What the runner does for every transform: consent, the user's data, retries and reports. */
#include "inputs/value-files.h"
#include "recipe/recipe.h"
#include "support/feeds.h"
#include "support/transform.h"

#define PLAIN "input x float32[n,2]; a = Identity(x); y = Neg(a); output y float32[n,2]"
/* It runs only on two numbers that add up to 100. */
#define PICKY                                                                                                \
  "input x float32[100]; input n int64[2]; s = ReduceSum(n); a = Reshape(x, s); b = Identity(a); y = "       \
  "Neg(b);"                                                                                                  \
  "output y float32[?]"

/* Returns: (transfer full): a new .npz file of `name=LITERAL` values */
static char *
write_values (const char *text)
{
  static int count;
  g_autoptr (GHashTable) values = test_feeds (text);
  g_autofree char *name = g_strdup_printf ("%d.npz", count++);
  char *path = test_path (name);
  guint length;
  g_autofree const char **names = (const char **) g_hash_table_get_keys_as_array (values, &length);
  g_autofree GraftInfo **data = g_new (GraftInfo *, length);

  for (guint i = 0; i < length; i++)
    data[i] = g_hash_table_lookup (values, names[i]);
  g_assert_true (graft_values_write (path, length, names, data, NULL));
  return path;
}

typedef struct
{
  const char *path, *model, *lines;
  const char *inputs, *references; /* nullable */
  double tolerance;
  const char *says;     /* in the reports, or in the refusal */
  const char *recorded; /* %NULL if it is refused */
} RunnerCase;

static const RunnerCase cases[] = {
  { "/runner/empty-and-one", PLAIN, "simplify", .says = "Tried: x [0, 2]", "simplify\n" },
  { "/runner/skipped", PLAIN, "simplify --unverified", .says = "Not verified. The proof was skipped.",
    "simplify --unverified\n" },
  { "/runner/lacks-consent", PICKY, "simplify", .says = "could not be run", "simplify --unverified\n" },
  { "/runner/own-inputs", PLAIN, "simplify", "x=float32[7,2]=random", .says = "your own: x [7, 2]",
    "simplify\n" },
  { "/runner/own-inputs-alone", PICKY, "simplify", "x=float32[100]=random n=int64[2]=40,60",
    .says = "Verified. On 1 sample", "simplify --unverified\n" },
  { "/runner/inputs-that-fit-nothing", PLAIN, "simplify", "x=float32[7,3]=random", .says = "“x”" },
  { "/runner/inputs-without-a-transform", PLAIN, "rename y z", "x=float32[7,2]=random",
    .says = "no line here" },
  { "/runner/references", PLAIN, "simplify", NULL, "x=float32[1,2]=1,2 y=float32[1,2]=-1,-2",
    .says = "agree with your references", "simplify\n" },
  { "/runner/numbered-references", PLAIN, "simplify", "x=float32[1,2]=1,2", "output_0=float64[1,2]=-1,-2",
    .says = "agree with your references", "simplify\n" },
  { "/runner/wrong-references", PLAIN, "simplify", NULL, "x=float32[1,2]=1,2 y=float32[1,2]=-1,-2.01",
    .says = "does not give your reference" },
  { "/runner/own-tolerance", PLAIN, "simplify", NULL, "x=float32[1,2]=1,2 y=float32[1,2]=-1,-2.01", 0.01,
    "agree with your references", "simplify --unverified\n" },
  { "/runner/only-the-input-matches", PLAIN, "simplify", NULL, "x=float32[1,2]=1,2 z=float32[1,2]=-1,-2",
    .says = "No reference has the name" },
  { "/runner/references-without-inputs", PLAIN, "simplify", NULL, "y=float32[1,2]=-1,-2",
    .says = "lacks the input" },
  { "/runner/references-are-for-the-last",
    "input x float32[1,2]; a = Identity(x); y = Neg(a); output y float32[1,2]", "simplify\ndynamic-batch",
    NULL, "x=float32[2,2]=1,2,3,4 y=float32[2,2]=-1,-2,-3,-4", .says = "your own: a batch of 3",
    "simplify\ndynamic-batch\n" },
  { "/runner/references-after-a-fix", "ir 99;" PLAIN, "fix", NULL, "x=float32[1,2]=1,2 y=float32[1,2]=1,2",
    .says = "does not give your reference" },
  { "/runner/fix-is-not-verified", "ir 99;" PLAIN, "fix", .says = "Not verified. A change of this kind",
    "fix\n" },
  { "/runner/fix-by-a-transform", "opset 11; input x float32[2]; y = HardSwish(x); output y float32[2]",
    "fix", .says = "\nVerified.", "fix\n" },
  { "/runner/maximum-over-the-batch",
    "input x float32[n,4]; init k float32[]=8; m = ReduceMax(x); f = Sub(m, k); y = Max(x, f); output y "
    "float32[n,4]",
    "dynamic-batch", .says = "“m”" },
};

static void
test_runner (gconstpointer data)
{
  const RunnerCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftRecipe) recipe = graft_recipe_new_unseen (c->lines);
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autofree char *references = c->references != NULL ? write_values (c->references) : NULL;
  g_autoptr (GraftStep) step = NULL;
  g_autofree char *text = NULL;

  inputs->path = c->inputs != NULL ? write_values (c->inputs) : NULL;
  graft_model_freeze (model);
  step = graft_recipe_try (recipe, model, NULL, &(GraftEvidence){ inputs, references, c->tolerance }, NULL);
  text = graft_step_dup_text (step);
  test_assert_contains (step->refusal != NULL ? step->refusal->message : text, c->says);
  g_assert_cmpstr (step->model != NULL ? step->lines : NULL, ==, c->recorded);
}

/* Wrong at first, and right when it is told so. */
static gboolean
replace_identity (GraftRewrite *rewrite, GError **error)
{
  graft_node_set_op (test_node (rewrite->model, "a"), "", rewrite->attempt == 0 ? "Abs" : "Dropout");
  rewrite->can_retry = TRUE;
  if (rewrite->refuted != NULL)
    graft_report_add_note (rewrite->report, "%s",
                           graft_model_get_node (rewrite->model, rewrite->refuted->node)->name);
  return TRUE;
}

static void
test_retry (void)
{
  g_autoptr (GraftModel) model = test_model (PLAIN);
  g_autoptr (GraftReport) report = NULL;

  g_assert_true (
      test_apply_transform (&(GraftTransform){ "retry", "", replace_identity }, "", &model, &report, NULL));
  g_assert_cmpstr (report->notes->pdata[0], ==, "a");
  g_assert_cmpstr (((GraftNodeChange *) report->changes->pdata[0])->reason, ==, "Replaced by Dropout.");
}

static gboolean
spoil_a_dead_node (GraftRewrite *rewrite, GError **error)
{
  graft_node_set_op (test_node (rewrite->model, "dead"), "", "Add");
  return TRUE;
}

static void
test_invalid_result (void)
{
  g_autoptr (GraftModel) model = test_model (PLAIN "; dead = Abs(x)");
  g_autoptr (GraftReport) report = NULL;

  g_assert_false (test_apply_transform (&(GraftTransform){ "spoil", "", spoil_a_dead_node }, "--unverified",
                                        &model, &report, NULL));
  test_assert_contains (report->refusal->message, "would not be a valid model");
  g_assert_cmpuint (report->culprit, ==, test_node (model, "dead")->id);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_runner);
  g_test_add_func ("/runner/retry", test_retry);
  g_test_add_func ("/runner/invalid-result", test_invalid_result);
  return g_test_run ();
}
