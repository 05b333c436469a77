/* graft-cli run: reads the inputs, evaluates, compares and saves. */
#include "cli/command.h"
#include "cli/run-report.h"
#include "inputs/inputs.h"
#include "inputs/value-files.h"

#include <string.h>

#define MAX_THREADS 1024

typedef struct
{
  char *inputs_path, *save_path, *expect_path;
  GStrv files, fills, dims, tensors;
  char *tolerance, *image_layout, *image_scale, *image_mean, *image_std;
  gboolean image_bgr, image_crop, all, profile, json;
  int threads, repeat, seed;
} Options;

static void
options_clear (Options *options)
{
  g_free (options->inputs_path);
  g_free (options->save_path);
  g_free (options->expect_path);
  g_free (options->tolerance);
  g_free (options->image_layout);
  g_free (options->image_scale);
  g_free (options->image_mean);
  g_free (options->image_std);
  g_strfreev (options->files);
  g_strfreev (options->fills);
  g_strfreev (options->dims);
  g_strfreev (options->tensors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

/* Reading the options */

static gboolean
read_image_options (const Options *options, GraftImageOptions *image, GError **error)
{
  image->bgr = options->image_bgr;
  image->crop = options->image_crop;
  if (options->image_layout != NULL)
    {
      if (g_ascii_strcasecmp (options->image_layout, "nchw") == 0)
        image->channels = GRAFT_CHANNELS_FIRST;
      else if (g_ascii_strcasecmp (options->image_layout, "nhwc") == 0)
        image->channels = GRAFT_CHANNELS_LAST;
      else
        return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("--image-layout takes nchw or nhwc, not “%s”"),
                           options->image_layout);
    }
  return (options->image_scale == NULL || graft_parse_factors (options->image_scale, 1, &image->scale, error))
         && (options->image_mean == NULL || graft_parse_factors (options->image_mean, 3, image->mean, error))
         && (options->image_std == NULL
             || graft_parse_factors (options->image_std, 3, image->deviation, error));
}

/* Names may hold `=` too, so the split is the first that leaves the name of a value. */
static gboolean
add_source (GraftInputs *inputs, const GraftModel *model, const char *word, GraftSource source,
            GError **error)
{
  g_autoptr (GPtrArray) model_inputs = graft_model_list_inputs (model);
  g_autoptr (GString) names = g_string_new (NULL);

  for (const char *equals = strchr (word, '='); equals != NULL; equals = strchr (equals + 1, '='))
    {
      g_autofree char *name = g_strndup (word, equals - word);

      if (graft_graph_find_local (model->graph, name) == NULL)
        continue;
      source.text = (char *) equals + 1;
      graft_inputs_set_source (inputs, name, &source);
      return TRUE;
    }
  for (guint i = 0; i < model_inputs->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", ((GraftValue *) model_inputs->pdata[i])->name);
  return graft_fail (error, GRAFT_ERROR_SYNTAX,
                     _ ("“%s” does not start with the name of an input and “=”; the inputs are: %s"), word,
                     names->str);
}

static gboolean
add_symbol (GraftInputs *inputs, const GraftModel *model, const char *word, GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) symbols = graft_model_list_input_symbols (model, shapes);
  const char *equals = strrchr (word, '=');
  g_autofree char *symbol = NULL, *known = NULL;
  gint64 size;

  if (equals == NULL || !g_ascii_string_to_signed (equals + 1, 10, 0, G_MAXINT32, &size, NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("--dim takes a symbol and a size, as in batch=4, not “%s”"), word);
  symbol = g_strndup (word, equals - word);
  graft_inputs_set_symbol (inputs, symbol, size);
  if (g_ptr_array_find_with_equal_func (symbols, symbol, g_str_equal, NULL))
    return TRUE;
  if (symbols->len == 0)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("No input has the symbol “%s”, or any other"), symbol);
  g_ptr_array_add (symbols, NULL);
  known = g_strjoinv (", ", (GStrv) symbols->pdata);
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("No input has the symbol “%s”; the symbols are: %s"),
                     symbol, known);
}

static GHashTable *
load_feeds (const Options *options, const GraftModel *model, GError **error)
{
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autoptr (GPtrArray) notices = g_ptr_array_new_with_free_func (g_free);
  GraftSource file = { GRAFT_SOURCE_FILE, NULL, GRAFT_IMAGE_OPTIONS_INIT };
  gboolean read = read_image_options (options, &file.image, error);
  GHashTable *feeds;

  inputs->path = g_strdup (options->inputs_path);
  inputs->seed = (guint32) options->seed;
  for (GStrv word = options->files; read && word != NULL && *word != NULL; word++)
    read = add_source (inputs, model, *word, file, error);
  for (GStrv word = options->fills; read && word != NULL && *word != NULL; word++)
    read = add_source (inputs, model, *word, (GraftSource){ GRAFT_SOURCE_CONSTANT }, error);
  for (GStrv word = options->dims; read && word != NULL && *word != NULL; word++)
    read = add_symbol (inputs, model, *word, error);

  feeds = read ? graft_inputs_load (inputs, model, notices, error) : NULL;
  for (guint i = 0; i < notices->len; i++)
    graft_cli_notice ("%s\n", (const char *) notices->pdata[i]);
  return feeds;
}

static void
add_once (GPtrArray *values, GHashTable *seen, GraftValue *value)
{
  if (value != NULL && g_hash_table_add (seen, value))
    g_ptr_array_add (values, value);
}

static GPtrArray *
list_reported (const Options *options, const GraftModel *model, GError **error)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  /* An output that is listed twice keeps both of its numbers in a folder. */
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      g_ptr_array_add (values, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value);
      g_hash_table_add (seen, values->pdata[i]);
    }
  for (GStrv name = options->tensors; name != NULL && *name != NULL; name++)
    {
      GraftValue *value = graft_graph_find_local (model->graph, *name);

      if (value == NULL)
        {
          graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                      _ ("The main graph has no value named “%s”; “graft-cli shapes” lists them"), *name);
          return NULL;
        }
      add_once (values, seen, value);
    }
  if (options->all)
    GRAFT_FOR_EACH_NODE (node, model->graph)
      for (guint i = 0; i < node->n_outputs; i++)
        add_once (values, seen, node->outputs[i]);
  return g_steal_pointer (&values);
}

/* Running */

static GraftRun *
run_repeatedly (const Options *options, const GraftModel *model, const GraftRunRequest *request,
                GArray *times, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (model, (guint) options->threads);
  GraftRun *run = NULL;

  graft_session_set_frugal (session, options->repeat == 1);
  for (int i = 0; i < options->repeat; i++)
    {
      gint64 start;
      double elapsed;

      g_clear_pointer (&run, graft_run_free);
      start = g_get_monotonic_time ();
      run = graft_session_run (session, request, graft_cli_get_job (), error);
      elapsed = (double) (g_get_monotonic_time () - start) / 1000;
      g_array_append_val (times, elapsed);
      if (run == NULL || !graft_run_check (run, NULL, NULL))
        break;
    }
  return run;
}

static gboolean
save_results (const char *path, const GraftRunReport *report, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new (), data = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gboolean is_archive = graft_path_has_extension (path, "npz");

  for (guint i = 0; i < report->values->len; i++)
    {
      GraftValue *value = report->values->pdata[i];
      GraftInfo *result = graft_run_get (report->run, value);

      if (result->tensor == NULL && !graft_value_is_output (value))
        graft_cli_notice (_ ("“%s” is no plain tensor, and was not saved.\n"), value->name);
      else if (g_hash_table_add (seen, value) || !is_archive)
        {
          g_ptr_array_add (names, (gpointer) value->name);
          g_ptr_array_add (data, result);
        }
    }
  return graft_values_write (path, names->len, (const char *const *) names->pdata,
                             (GraftInfo *const *) data->pdata, error);
}

static GraftExit
conclude (const Options *options, GraftRunReport report, GHashTable *references, double tolerance)
{
  const GArray *faults = graft_run_get_faults (report.run);
  g_autoptr (GraftComparison) comparison = NULL;
  g_autoptr (GError) error = NULL;
  gboolean holds;

  if (references != NULL)
    {
      comparison = graft_comparison_new (report.model, tolerance);
      graft_comparison_add_run (comparison, report.run, references);
      if (!graft_comparison_finish (comparison, &error) && faults->len == 0)
        return graft_cli_fail (error);
      report.comparison = error == NULL ? comparison : NULL;
      if (comparison->n_unmatched > 0)
        graft_cli_notice (_ ("References that match no computed value were left out: %u.\n"),
                          comparison->n_unmatched);
    }
  holds = faults->len == 0 && (comparison == NULL || comparison->first_mismatch == NULL);
  if (holds && options->save_path != NULL && !save_results (options->save_path, &report, &error))
    return graft_cli_fail (error);

  (options->json ? graft_run_report_print_json : graft_run_report_print) (&report);
  for (guint i = 0; i < faults->len; i++)
    graft_cli_fail (g_array_index (faults, GraftRunFault, i).error);
  if (!holds && options->save_path != NULL)
    graft_cli_notice (_ ("Nothing was saved to “%s”.\n"), options->save_path);
  return holds ? GRAFT_EXIT_DONE : GRAFT_EXIT_UNMET;
}

static GraftExit
evaluate (const Options *options, const GraftModel *model, double tolerance)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) reported = list_reported (options, model, &error), wanted = NULL;
  g_autoptr (GHashTable) feeds = NULL, references = NULL;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GraftRun) run = NULL;

  if (reported == NULL || (feeds = load_feeds (options, model, &error)) == NULL)
    return graft_cli_fail (error);
  wanted = g_ptr_array_copy (reported, NULL, NULL);
  if (options->expect_path != NULL)
    {
      references = graft_values_read (options->expect_path, model, GRAFT_ROLE_OUTPUT, &error);
      if (references == NULL)
        return graft_cli_fail (error);
      graft_references_collect_values (references, model, wanted);
    }

  run = run_repeatedly (options, model, &(GraftRunRequest){ feeds, wanted }, times, &error);
  if (run == NULL)
    return graft_cli_fail (error);
  return conclude (options, (GraftRunReport){ model, run, reported, times, NULL, options->profile },
                   references, tolerance);
}

static GraftExit
run_command (const GraftCommand *self, int argc, char **argv)
{
  g_auto (Options) options = { .repeat = 1 };
  const GOptionEntry entries[] = {
    { "inputs", 0, 0, G_OPTION_ARG_FILENAME, &options.inputs_path,
      N_ ("Read inputs from an .npz file or a folder of input_N.pb"), N_ ("PATH") },
    { "input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files,
      N_ ("Read one input from an .npy, .npz or .pb file or an image"), N_ ("NAME=FILE") },
    { "fill", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.fills,
      N_ ("Fill one input with a number, or list its elements"), N_ ("NAME=NUMBERS") },
    { "dim", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.dims,
      N_ ("Size of a symbol in random inputs and images"), N_ ("SYMBOL=N") },
    { "seed", 0, 0, G_OPTION_ARG_INT, &options.seed, N_ ("Seed of random inputs (default 0)"), "N" },
    { "image-layout", 0, 0, G_OPTION_ARG_FILENAME, &options.image_layout,
      N_ ("Where an image’s channels go (default: detected)"), "nchw|nhwc" },
    { "image-bgr", 0, 0, G_OPTION_ARG_NONE, &options.image_bgr, N_ ("Put blue first") },
    { "image-crop", 0, 0, G_OPTION_ARG_NONE, &options.image_crop,
      N_ ("Crop an image instead of stretching it") },
    { "image-scale", 0, 0, G_OPTION_ARG_FILENAME, &options.image_scale,
      N_ ("Multiply pixels by this (default 1/255, or 1 for integers)"), "X" },
    { "image-mean", 0, 0, G_OPTION_ARG_FILENAME, &options.image_mean, N_ ("Then subtract this"), "X[,X,X]" },
    { "image-std", 0, 0, G_OPTION_ARG_FILENAME, &options.image_std, N_ ("Then divide by this"), "X[,X,X]" },
    { "tensor", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.tensors, N_ ("Also report and save this value"),
      N_ ("NAME") },
    { "all", 0, 0, G_OPTION_ARG_NONE, &options.all, N_ ("Report and save every value") },
    { "save", 0, 0, G_OPTION_ARG_FILENAME, &options.save_path,
      N_ ("Write results to an .npz file or a folder of output_N.pb"), N_ ("PATH") },
    { "expect", 0, 0, G_OPTION_ARG_FILENAME, &options.expect_path,
      N_ ("Compare with references and name the first node that departs"), N_ ("PATH") },
    { "tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options.tolerance,
      N_ ("Error that --expect allows (default 1e-4)"), "X" },
    { "threads", 0, 0, G_OPTION_ARG_INT, &options.threads, N_ ("Threads to use (default: one for each core)"),
      "N" },
    { "repeat", 0, 0, G_OPTION_ARG_INT, &options.repeat, N_ ("Run this many times"), "N" },
    { "profile", 0, 0, G_OPTION_ARG_NONE, &options.profile,
      N_ ("Show the time of each node in the last run") },
    GRAFT_JSON_OPTION (&options.json),
    { NULL },
  };
  g_autoptr (GraftModel) model = NULL;
  double tolerance = GRAFT_DEFAULT_TOLERANCE;

  if (!graft_cli_parse (self, entries, 1, argc, argv))
    return GRAFT_EXIT_USAGE;
  if (options.repeat < 1)
    return graft_cli_fail_usage (self, _ ("--repeat takes a number from 1 up"));
  if (options.threads < 0 || options.threads > MAX_THREADS)
    return graft_cli_fail_usage (self, _ ("--threads takes a number from 1 to %d"), MAX_THREADS);
  if (options.tolerance != NULL
      && (!graft_parse_factors (options.tolerance, 1, &tolerance, NULL) || tolerance < 0))
    return graft_cli_fail_usage (self, _ ("--tolerance takes a number from 0 up, such as 1e-4"));
  model = graft_cli_load (argv[1]);
  return model != NULL ? evaluate (&options, model, tolerance) : GRAFT_EXIT_USAGE;
}

const GraftCommand graft_run_command = {
  "run",
  N_ ("MODEL"),
  N_ ("Run the model and report its values"),
  "graft-cli run model.onnx --dim batch=4\n"
  "graft-cli run model.onnx --input image=cat.jpg --all --save values.npz\n"
  "graft-cli run model.onnx --inputs inputs.npz --expect references.npz",
  run_command,
};
