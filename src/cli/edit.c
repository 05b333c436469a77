/* The commands that apply recipe lines and write a model. */
#include "cli/command.h"
#include "cli/input-options.h"
#include "cli/step-json.h"
#include "line/line.h"
#include "recipe/recipe.h"
#include "transform/transform.h"

#define DEFAULT_OPSET 17
#define MAX_WARNINGS 5

/* GOption gives its callbacks no data of ours, and -e and --recipe must be kept in one order. */
static GraftRecipe *recipe;
static char *output_path;
static GraftInputOptions input_options;
static GraftEvidence evidence;
static gboolean as_json, share_data;

static gboolean
add_line (const char *option, const char *value, gpointer data, GError **error)
{
  graft_recipe_add_text (recipe, value);
  return TRUE;
}

static gboolean
add_file (const char *option, const char *value, gpointer data, GError **error)
{
  if (!graft_recipe_add_file (recipe, value, error))
    return FALSE;

  if (graft_recipe_is_empty (recipe))
    graft_cli_notice (_ ("graft-cli: warning: %s has no edits.\n"), value);
  return TRUE;
}

static gboolean
list_lines (const char *option, const char *value, gpointer data, GError **error)
{
  char *usage = graft_recipe_dup_usage ();

  graft_cli_print ("%s", usage);
  g_free (usage);
  exit (GRAFT_EXIT_DONE);
}

#define OUTPUT_OPTION                                                                                        \
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, N_ ("Write the model here"), "OUT" },             \
  {                                                                                                          \
    "share-data", 0, 0, G_OPTION_ARG_NONE, &share_data,                                                      \
        N_ ("Refer to the model’s data file instead of writing one")                                         \
  }
#define UNVERIFIED_OPTION(flag)                                                                              \
  {                                                                                                          \
    "unverified", 0, 0, G_OPTION_ARG_NONE, (flag), N_ ("Skip the proof")                                     \
  }
#define PROOF_OPTIONS                                                                                        \
  GRAFT_INPUT_OPTIONS (input_options), { "expect",                                                           \
                                         0,                                                                  \
                                         0,                                                                  \
                                         G_OPTION_ARG_FILENAME,                                              \
                                         &evidence.references,                                               \
                                         N_ ("Also hold the result to these outputs"),                       \
                                         N_ ("PATH") },                                                      \
      { "tolerance",                                                                                         \
        0,                                                                                                   \
        0,                                                                                                   \
        G_OPTION_ARG_DOUBLE,                                                                                 \
        &evidence.tolerance,                                                                                 \
        N_ ("How far floats may differ in the proof"),                                                       \
        "X" },                                                                                               \
      { "runtime",                                                                                           \
        0,                                                                                                   \
        0,                                                                                                   \
        G_OPTION_ARG_FILENAME,                                                                               \
        &evidence.runtime.name,                                                                              \
        N_ ("Also prove it in this installed runtime"),                                                      \
        N_ ("NAME") },                                                                                       \
      { "python",                                                                                            \
        0,                                                                                                   \
        0,                                                                                                   \
        G_OPTION_ARG_FILENAME,                                                                               \
        &evidence.runtime.python,                                                                            \
        N_ ("The Python that has the runtime"),                                                              \
        N_ ("PATH") },                                                                                       \
      GRAFT_JSON_OPTION (&as_json)
#define CALLBACK_OPTION(name, letter, callback, description, argument)                                       \
  {                                                                                                          \
    (name), (letter), G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (callback), (description), (argument)   \
  }
#define RECIPE_OPTIONS                                                                                       \
  CALLBACK_OPTION ("line", 'e', add_line, N_ ("Apply a recipe line"), "LINE"),                               \
      CALLBACK_OPTION ("recipe", 0, add_file, N_ ("Apply the lines of a file"), "FILE"),                     \
  {                                                                                                          \
    "list", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, list_lines, N_ ("List the recipe lines")         \
  }

static gboolean
parse (const GraftCommand *self, const GOptionEntry *options, int n_operands, int argc, char **argv)
{
  recipe = graft_recipe_new ();
  if (!graft_cli_parse (self, options, n_operands, argc, argv))
    return FALSE;

  if (output_path == NULL)
    graft_cli_fail_usage (self, _ ("Say where to write the model, with -o OUT"));
  else if (!(evidence.tolerance >= 0 && evidence.tolerance < 1))
    graft_cli_fail_usage (self, _ ("The tolerance is a share, above 0 and below 1"));
  else
    return TRUE;
  return FALSE;
}

/* A faulty model is written all the same, so that it can be mended in steps, but never in silence. */
static void
warn_of_faults (const GraftStep *step)
{
  g_autoptr (GPtrArray) findings = graft_check_graphs (step->model, step->shapes);
  guint count = 0;

  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];
      const GraftNode *node = graft_model_get_node (step->model, finding->node);

      if (finding->code == GRAFT_FINDING_DEAD_NODE || finding->code == GRAFT_FINDING_NOT_CHECKED
          || count++ >= MAX_WARNINGS)
        continue;
      graft_cli_notice (_ ("graft-cli: warning: %s%s%s\n"), node != NULL ? graft_node_get_label (node) : "",
                        node != NULL ? ": " : "", finding->message);
    }

  if (count > 0)
    graft_cli_notice (
        g_dngettext (GETTEXT_PACKAGE, "The model was written with %u problem. See “graft-cli check %s”.\n",
                     "The model was written with %u problems. See “graft-cli check %s”.\n", count),
        count, output_path);
}

static GraftExit
refuse (const GraftStep *step)
{
  GraftExit status = graft_cli_fail (step->refusal);
  g_autofree char *choices = NULL;

  if (g_error_matches (step->refusal, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED))
    graft_cli_notice (_ (
        "Give inputs that the model can run with --inputs or --dim, or skip the proof with --unverified.\n"));
  if (step->reports->len > 0
      && ((GraftReport *) step->reports->pdata[step->reports->len - 1])->refusal != NULL)
    graft_cli_notice ("%s", choices = graft_report_to_string (step->reports->pdata[step->reports->len - 1]));
  if (as_json)
    graft_step_print_json (step);
  return status;
}

static GraftExit
save (const GraftModel *model, const GraftStep *step)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) notes = g_string_new (NULL);
  g_autofree char *text = NULL;

  if (!graft_model_save_with (model, output_path,
                              &(GraftSaveOptions){ .share_data = share_data, .report = notes },
                              graft_cli_get_job (), &error))
    {
      graft_cli_fail (error);
      return GRAFT_EXIT_UNMET;
    }
  graft_cli_notice ("%s", notes->str);
  if (as_json)
    graft_step_print_json (step);
  else if (step != NULL)
    graft_cli_print ("%s", text = graft_step_dup_text (step));
  if (step != NULL)
    warn_of_faults (step);
  return GRAFT_EXIT_DONE;
}

static gboolean
check_symbols (const GraftModel *before, const GraftModel *after, GError **error)
{
  for (GStrv word = input_options.dims; word != NULL && *word != NULL; word++)
    {
      const GraftInputOptions one = { .dims = (char *[]){ *word, NULL } };
      g_autoptr (GraftInputs) known = graft_input_options_read (&one, before, NULL);

      if (known == NULL && (known = graft_input_options_read (&one, after, error)) == NULL)
        return FALSE;
    }
  return TRUE;
}

static GraftExit
apply_and_save (const GraftModel *model)
{
  g_autoptr (GraftInputs) inputs = NULL;
  g_autoptr (GraftStep) step = NULL;
  g_autoptr (GError) error = NULL;

  /* A size may be for a symbol that only the result has. */
  input_options.takes_any_symbol = TRUE;
  evidence.inputs = inputs = graft_input_options_read (&input_options, model, &error);
  if (inputs == NULL
      || (evidence.runtime.name != NULL && !graft_runtime_check_name (evidence.runtime.name, &error)))
    return graft_cli_fail (error);
  if (graft_recipe_is_empty (recipe) && !graft_evidence_has_sample (&evidence))
    return save (model, NULL);
  step = graft_recipe_try (recipe, model, NULL, &evidence, graft_cli_get_job ());
  if (step->refusal != NULL)
    return refuse (step);
  return check_symbols (model, step->model, &error) ? save (step->model, step) : graft_cli_fail (error);
}

static GraftExit
edit_file (const char *path)
{
  g_autoptr (GraftModel) model = graft_cli_load (path);

  return model != NULL ? apply_and_save (model) : GRAFT_EXIT_USAGE;
}

/* Applies one line, made of @verb and @words, to the model at @path. */
static GraftExit
edit_file_with (const char *path, const char *verb, GStrvBuilder *words)
{
  g_auto (GStrv) list = g_strv_builder_end (words);
  g_autofree char *line = graft_line_join (verb, NULL, (const char *const *) list);

  graft_recipe_add_text (recipe, line);
  return edit_file (path);
}

static void
add_each (GStrvBuilder *words, const char *option, GStrv values)
{
  for (guint i = 0; values != NULL && values[i] != NULL; i++)
    g_strv_builder_add_many (words, option, values[i], NULL);
}

static GraftExit
run_edit (const GraftCommand *self, int argc, char **argv)
{
  const GOptionEntry options[] = { OUTPUT_OPTION, RECIPE_OPTIONS, PROOF_OPTIONS, { NULL } };

  return parse (self, options, 1, argc, argv) ? edit_file (argv[1]) : GRAFT_EXIT_USAGE;
}

static GraftExit
run_new (const GraftCommand *self, int argc, char **argv)
{
  int opset = DEFAULT_OPSET;
  const GOptionEntry options[] = {
    OUTPUT_OPTION,
    { "opset", 0, 0, G_OPTION_ARG_INT, &opset, N_ ("The version of ONNX's operators (default 17)"), "N" },
    RECIPE_OPTIONS,
    { NULL },
  };
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GError) error = NULL;

  if (!parse (self, options, 0, argc, argv))
    return GRAFT_EXIT_USAGE;

  model = graft_recipe_new_model (opset, &error);
  return model != NULL ? apply_and_save (model) : graft_cli_fail (error);
}

static GraftExit
run_batch (const GraftCommand *self, int argc, char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *symbol = NULL;
  g_autofree char *size = NULL;
  g_auto (GStrv) axes = NULL;
  g_auto (GStrv) kept = NULL;
  gboolean unverified = FALSE;
  const GOptionEntry options[] = {
    OUTPUT_OPTION,
    { "symbol", 0, 0, G_OPTION_ARG_FILENAME, &symbol, N_ ("The name of the batch (default batch)"), "NAME" },
    { "size", 0, 0, G_OPTION_ARG_FILENAME, &size, N_ ("Fix the batch at this size instead"), "N" },
    { "axis", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &axes, N_ ("Where an input has its batch"), "INPUT=N|none" },
    { "keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &kept, N_ ("Leave a node as it is"), "NODE" },
    UNVERIFIED_OPTION (&unverified),
    PROOF_OPTIONS,
    { NULL },
  };

  if (!parse (self, options, 1, argc, argv))
    return GRAFT_EXIT_USAGE;
  if (symbol != NULL && size != NULL)
    return graft_cli_fail_usage (self, _ ("Give --symbol or --size, not both"));

  if (symbol != NULL || size != NULL)
    g_strv_builder_add (words, size != NULL ? size : symbol);
  add_each (words, "--axis", axes);
  add_each (words, "--keep", kept);
  if (unverified)
    g_strv_builder_add (words, "--unverified");
  return edit_file_with (argv[1], size != NULL ? "static-batch" : "dynamic-batch", words);
}

/* Returns: %FALSE if one of @shapes is not NAME=DIMS */
static gboolean
add_size_line (GStrv shapes, gboolean unverified)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) list = NULL;
  g_autofree char *line = NULL;

  for (guint i = 0; shapes[i] != NULL; i++)
    {
      const char *equals = strrchr (shapes[i], '=');
      g_autofree char *name = g_strndup (shapes[i], equals != NULL ? equals - shapes[i] : 0);
      g_autofree char *escaped = graft_word_escape (name);
      g_autofree char *word = g_strconcat (escaped, equals, NULL);

      if (equals == NULL)
        return FALSE;
      g_strv_builder_add (words, word);
    }
  if (unverified)
    g_strv_builder_add (words, "--unverified");
  list = g_strv_builder_end (words);
  graft_recipe_add_text (recipe, line = graft_line_join ("change-size", NULL, (const char *const *) list));
  return TRUE;
}

static GraftExit
run_simplify (const GraftCommand *self, int argc, char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) shapes = NULL, skipped = NULL;
  gboolean unverified = FALSE;
  const GOptionEntry options[] = {
    OUTPUT_OPTION,
    { "shape", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shapes, N_ ("Pin the shape of an input first"),
      "NAME=DIMS" },
    { "skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &skipped, N_ ("Leave one kind of rewrite out"), "REWRITE" },
    UNVERIFIED_OPTION (&unverified),
    PROOF_OPTIONS,
    { NULL },
  };

  if (!parse (self, options, 1, argc, argv))
    return GRAFT_EXIT_USAGE;
  if (shapes != NULL && !add_size_line (shapes, unverified))
    return graft_cli_fail_usage (self, _ ("--shape takes NAME=DIMS, as in image=1,3,224,224"));

  add_each (words, "--skip", skipped);
  if (unverified)
    g_strv_builder_add (words, "--unverified");
  return edit_file_with (argv[1], "simplify", words);
}

static GraftExit
run_extract (const GraftCommand *self, int argc, char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) scopes = NULL;
  const GOptionEntry options[] = {
    OUTPUT_OPTION,
    { "in", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scopes, N_ ("Take the part from an inner graph"), "GRAPH" },
    { NULL },
  };

  if (!parse (self, options, 3, argc, argv))
    return GRAFT_EXIT_USAGE;

  g_strv_builder_add_many (words, argv[2], argv[3], NULL);
  add_each (words, "--in", scopes);
  return edit_file_with (argv[1], "extract", words);
}

const GraftCommand graft_edit_command = {
  "edit",
  "MODEL -o OUT [-e LINE]... [--recipe FILE]",
  N_ ("Apply recipe lines, all or none"),
  "graft-cli edit model.onnx -o out.onnx -e 'set-dim input 0 batch' -e 'delete dropout'\n"
  "graft-cli edit model.onnx -o out.onnx --recipe edits.graft",
  run_edit,
};

const GraftCommand graft_new_command = {
  "new",
  "-o OUT [--opset N] [-e LINE]... [--recipe FILE]",
  N_ ("Build a model from recipe lines"),
  "graft-cli new -o relu.onnx -e 'add-input x float32 batch,8' -e 'add-node Relu x y' -e 'add-output y'",
  run_new,
};

const GraftCommand graft_batch_command = {
  "batch",
  "MODEL -o OUT",
  N_ ("Make a frozen batch dynamic, and verify the result"),
  "graft-cli batch model.onnx -o dynamic.onnx\n"
  "graft-cli batch model.onnx -o eight.onnx --size 8",
  run_batch,
};

const GraftCommand graft_simplify_command = {
  "simplify",
  "MODEL -o OUT [--shape NAME=DIMS]...",
  N_ ("Fold constants, fuse nodes and store every shape"),
  "graft-cli simplify model.onnx -o simple.onnx\n"
  "graft-cli simplify model.onnx -o pinned.onnx --shape image=1,3,224,224",
  run_simplify,
};

const GraftCommand graft_extract_command = {
  "extract",
  "MODEL FROM TO -o OUT",
  N_ ("Keep what lies between two lists of values"),
  "graft-cli extract model.onnx features logits,boxes -o head.onnx\n"
  "graft-cli extract model.onnx '' features -o backbone.onnx",
  run_extract,
};
