/* graft-cli run: reads the inputs, evaluates, compares and saves. */
#include "cli/command.h"
#include "cli/input-options.h"
#include "cli/run-report.h"
#include "compare/reference.h"
#include "inputs/value-files.h"

#define MAX_THREADS 1024

typedef struct
{
  GraftInputOptions inputs;
  GraftTryoutOptions runtime;
  char *save_path, *expect_path, *tolerance, *iteration;
  GStrv tensors;
  gboolean all, profile, json;
  int threads, repeat;
} Options;

static void
options_clear (Options *options)
{
  graft_input_options_clear (&options->inputs);
  graft_tryout_options_clear (&options->runtime);
  g_free (options->save_path);
  g_free (options->expect_path);
  g_free (options->tolerance);
  g_free (options->iteration);
  g_strfreev (options->tensors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

/* What to report */

static void
add_once (GPtrArray *values, GHashTable *seen, GraftValue *value)
{
  if (value != NULL && g_hash_table_add (seen, value))
    g_ptr_array_add (values, value);
}

static GPtrArray *
list_reported (const Options *options, const GraftModel *model, GraftRunWatch *watch, GError **error)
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

      if (value == NULL && !graft_run_watch_pick (watch, model, *name))
        {
          graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                      _ ("The model has no value named “%s”; “graft-cli shapes” lists them"), *name);
          return NULL;
        }
      add_once (values, seen, value);
    }
  if (options->iteration != NULL && !graft_run_watch_has_picks (watch))
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("--iteration needs a --tensor inside a loop or a function"));
      return NULL;
    }
  if (options->all)
    GRAFT_FOR_EACH_NODE (node, model->graph)
      for (guint i = 0; i < node->n_outputs; i++)
        add_once (values, seen, node->outputs[i]);
  return g_steal_pointer (&values);
}

/* Appends the inner values that were asked for to @values. Returns: the data of all */
static GPtrArray *
collect_data (const Options *options, const GraftRunReport *report, GPtrArray *values, GError **error)
{
  GPtrArray *data = g_ptr_array_new ();

  for (guint i = 0; i < values->len; i++)
    g_ptr_array_add (data, graft_run_get (report->run, values->pdata[i]));
  for (GStrv name = options->tensors; name != NULL && *name != NULL && *error == NULL; name++)
    {
      const GraftValue *value = graft_graph_find_local (report->model->graph, *name);
      GraftInfo *picked =
          value == NULL ? graft_run_watch_get_pick (report->watch, *name, &value, error) : NULL;

      if (picked != NULL && !g_ptr_array_find (values, value, NULL))
        {
          g_ptr_array_add (values, (gpointer) value);
          g_ptr_array_add (data, picked);
        }
    }
  return data;
}

/* Running */

static GraftRun *
run_repeatedly (const Options *options, const GraftModel *model, const GraftRunRequest *request, int repeat,
                GArray *times, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (model, (guint) options->threads);
  GraftRun *run = NULL;

  graft_session_set_frugal (session, repeat == 1);
  graft_session_allow_integer_layers (session);
  for (int i = 0; i < repeat; i++)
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

static void
remark_on_rounding (const GraftRun *timed, const GraftRun *watched, const GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      const GraftInfo *a = graft_run_get (timed, value), *b = graft_run_get (watched, value);

      if (a != NULL && b != NULL && a->tensor != NULL && b->tensor != NULL
          && !graft_tensor_equal (a->tensor, b->tensor))
        {
          graft_cli_notice (_ ("“%s” is rounded otherwise than in a plain run, because timed runs compute "
                               "quantised layers as integers.\n"),
                            value->name);
          return;
        }
    }
}

/* Watching keeps kernels from fusing, so runs that are there to be timed go unwatched. */
static GraftRun *
run_and_watch (const Options *options, const GraftModel *model, GraftRunRequest request, GraftRunWatch *watch,
               GArray *times, GError **error)
{
  gboolean is_timed = options->repeat > 1 || options->profile;
  g_autoptr (GraftRun) timed =
      is_timed ? run_repeatedly (options, model, &request, options->repeat, times, error) : NULL;
  g_autoptr (GraftRun) watched = NULL;

  if (is_timed && timed == NULL)
    return NULL;
  graft_run_watch_attach (watch, model, &request);
  watched = run_repeatedly (options, model, &request, 1, times, error);
  g_array_set_size (times, times->len - is_timed);
  graft_quantizer_faults_sort (watch->quantizer_faults);
  if (timed != NULL && watched != NULL && graft_model_is_quantized (model))
    remark_on_rounding (timed, watched, request.wanted);
  return watched != NULL && is_timed ? g_steal_pointer (&timed) : g_steal_pointer (&watched);
}

static GraftReference *
compare (const GraftModel *model, GHashTable *feeds, const GraftReferenceRequest *request, GError **error)
{
  g_autoptr (GraftResults) results = graft_results_compute (
      model, &(GraftResultsRequest){ feeds, NULL, request->budget }, graft_cli_get_job (), error);

  return results != NULL ? graft_reference_new (results, request, graft_cli_get_job (), error) : NULL;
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
      GraftInfo *result = report->data->pdata[i];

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

static void
remark_on (const Options *options, const GraftReference *reference)
{
  const GraftComparison *comparison = reference->comparison;

  if (reference->obstacle != NULL)
    graft_cli_fail (reference->obstacle);
  else if (comparison->n_unmatched > 0)
    graft_cli_notice (
        _ ("References that match no value, such as those of fused layers, were left out: %u.\n"),
        comparison->n_unmatched);
  if (comparison != NULL && comparison->first_mismatch != NULL
      && !graft_input_options_give_data (&options->inputs))
    graft_cli_notice ("%s\n", _ ("The inputs were random. Store those of the references in the same file, "
                                 "under the inputs’ names."));
}

/* @reference, @unreached: (nullable) */
static GraftExit
conclude (const Options *options, GraftRunReport report, const GraftReference *reference,
          const GError *unreached)
{
  const GArray *faults = graft_run_get_faults (report.run);
  gboolean holds = faults->len == 0 && unreached == NULL
                   && (report.tryout == NULL || report.tryout->outcome == GRAFT_TRYOUT_AGREES)
                   && (reference == NULL
                       || (reference->obstacle == NULL && reference->comparison->first_mismatch == NULL));
  g_autoptr (GError) error = NULL;

  if (holds && options->save_path != NULL && !save_results (options->save_path, &report, &error))
    return graft_cli_fail (error);

  report.comparison = reference != NULL ? reference->comparison : NULL;
  (options->json ? graft_run_report_print_json : graft_run_report_print) (&report);
  for (guint i = 0; i < faults->len; i++)
    graft_cli_fail (g_array_index (faults, GraftRunFault, i).error);
  if (unreached != NULL)
    graft_cli_fail (unreached);
  if (reference != NULL)
    remark_on (options, reference);
  if (!holds && options->save_path != NULL)
    graft_cli_notice (_ ("Nothing was saved to “%s”.\n"), options->save_path);
  return holds ? GRAFT_EXIT_DONE : GRAFT_EXIT_UNMET;
}

static GHashTable *
load_feeds (Options *options, const GraftModel *model, GError **error)
{
  if (options->inputs.path == NULL && options->expect_path != NULL
      && graft_references_hold_inputs (options->expect_path, model))
    options->inputs.path = g_strdup (options->expect_path);
  options->inputs.holds_references = g_strcmp0 (options->inputs.path, options->expect_path) == 0;
  if (options->save_path != NULL
      && !graft_input_options_check_target (&options->inputs, model, options->expect_path, options->save_path,
                                            error))
    return NULL;
  return graft_input_options_load (&options->inputs, model, error);
}

static GraftExit
evaluate (Options *options, const GraftModel *model, double tolerance)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftRunWatch) watch = graft_run_watch_new (model, options->iteration, &error);
  g_autoptr (GPtrArray) values = watch != NULL ? list_reported (options, model, watch, &error) : NULL,
                        data = NULL;
  g_autoptr (GHashTable) feeds = values != NULL ? load_feeds (options, model, &error) : NULL;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  GraftReferenceRequest references = { options->expect_path, NULL, tolerance, GRAFT_DEFAULT_RESULTS_BUDGET };
  g_autoptr (GraftReference) reference = NULL;
  g_autoptr (GraftRun) run = NULL;
  g_autoptr (GraftTryout) tryout = NULL;
  GraftRunReport report;

  if (feeds == NULL
      || !graft_tryout_options_run (&options->runtime, model, feeds,
                                    options->tolerance != NULL ? tolerance : -1, &tryout, &error)
      || (references.path != NULL && (reference = compare (model, feeds, &references, &error)) == NULL)
      || (run = run_and_watch (options, model, (GraftRunRequest){ feeds, values }, watch, times, &error))
             == NULL)
    return graft_cli_fail (error);
  report = (GraftRunReport){ model, run, watch, values, NULL, times, NULL, options->profile, tryout };
  report.data = data = collect_data (options, &report, values, &error);
  return conclude (options, report, reference, error);
}

static GraftExit
run_command (const GraftCommand *self, int argc, char **argv)
{
  g_auto (Options) options = { .repeat = 1 };
  const GOptionEntry entries[] = {
    GRAFT_INPUT_OPTIONS (options.inputs),
    { "tensor", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.tensors,
      N_ ("Also report and save this value, which may be in a branch, loop or function"), N_ ("NAME") },
    { "iteration", 0, 0, G_OPTION_ARG_FILENAME, &options.iteration,
      N_ ("The trip or call to take it from, counted from 0 (default: the last)"), "N" },
    { "all", 0, 0, G_OPTION_ARG_NONE, &options.all, N_ ("Report and save every value of the main graph") },
    { "save", 0, 0, G_OPTION_ARG_FILENAME, &options.save_path,
      N_ ("Write results to an .npz file or a folder of output_N.pb"), N_ ("PATH") },
    { "expect", 0, 0, G_OPTION_ARG_FILENAME, &options.expect_path,
      N_ ("Compare with references and name the first node that departs"), N_ ("PATH") },
    { "tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options.tolerance,
      N_ ("Error that --expect allows (default 1e-4)"), "X" },
    GRAFT_TRYOUT_OPTIONS (options.runtime),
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
  "graft-cli run model.onnx --expect references.npz",
  run_command,
};
