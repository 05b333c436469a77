/* graft-cli compare: runs two models on the same inputs, and ranks the second one's nodes by their error. */
#include "cli/command.h"
#include "cli/input-options.h"
#include "cli/run/findings.h"

#define MAX_PRINTED_NODES 10

static double
get_sqnr (const GraftReference *reference, const GraftBlame *blame)
{
  const GraftMatch *match = graft_reference_find_match (reference, blame->value);

  return match != NULL ? match->difference.sqnr_db : blame->own_db;
}

static void
print_text (const GraftReference *reference, const GraftResults *results)
{
  const GraftModel *model = graft_results_get_model (results);
  g_autofree char *verdict = graft_reference_to_string (reference);

  graft_cli_print ("%s\n", verdict);
  graft_print_non_finite (graft_results_get_non_finite (results), model);
  graft_print_quantizer_faults (reference->quantizer_faults, model);
  if (reference->worst->len > 0)
    graft_cli_print ("\n%s\n",
                     _ ("The nodes that add the most error, with the signal-to-noise ratio after each:"));
  for (guint i = 0; i < MIN (reference->worst->len, MAX_PRINTED_NODES); i++)
    {
      const GraftBlame *blame = &g_array_index (reference->worst, GraftBlame, i);
      const GraftNode *node = graft_model_get_node (model, blame->node);

      graft_cli_print ("%+8.1f dB %8.1f dB  %-20s %s\n", blame->added_db, get_sqnr (reference, blame),
                       node->op_type, graft_node_get_label (node));
    }
}

static void
print_json (const GraftReference *reference, const GraftResults *results)
{
  const GraftModel *model = graft_results_get_model (results);
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_object (json);
  graft_json_add_comparison (json, reference->comparison, !reference->is_meant_to_differ);
  graft_json_add_member (json, "worst");
  json_builder_begin_array (json);
  for (guint i = 0; i < reference->worst->len; i++)
    {
      const GraftBlame *blame = &g_array_index (reference->worst, GraftBlame, i);

      json_builder_begin_object (json);
      graft_json_add_node (json, model, blame->node);
      graft_json_add_string (json, "value", graft_model_get_value (model, blame->value)->name);
      graft_json_add_double (json, "sqnr_db", get_sqnr (reference, blame));
      graft_json_add_double (json, "added_db", blame->added_db);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  graft_json_add_quantizer_faults (json, reference->quantizer_faults, model);
  graft_json_add_non_finite (json, graft_results_get_non_finite (results), model);
  json_builder_end_object (json);
  graft_json_print (json);
}

/* Returns: whether each output of either model has a counterpart, after saying which lacks one */
static gboolean
check_outputs_paired (const GraftReference *reference)
{
  const GraftComparison *comparison = reference->comparison;
  guint n_other = graft_graph_count (reference->model->graph, GRAFT_ROLE_OUTPUT);
  guint n_paired = MIN (comparison->n_outputs_compared, n_other - reference->n_outputs_missed);

  if (n_paired == MAX (comparison->n_outputs, n_other))
    return TRUE;
  graft_cli_notice (_ ("The models have %u and %u outputs, of which %u could be compared.\n"), n_other,
                    comparison->n_outputs, n_paired);
  return FALSE;
}

static GraftExit
compare (const GraftModel *first, const GraftModel *second, const GraftInputOptions *inputs, double tolerance,
         gboolean json)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) feeds = graft_input_options_load (inputs, second, &error);
  GraftReferenceRequest request = { NULL, first, tolerance, GRAFT_DEFAULT_RESULTS_BUDGET };
  g_autoptr (GraftResults) results = NULL;
  g_autoptr (GraftReference) reference = NULL;
  const GArray *faults;

  if (feeds != NULL)
    results = graft_results_compute (second, &(GraftResultsRequest){ feeds, NULL, request.budget / 2 },
                                     graft_cli_get_job (), &error);
  if (results == NULL
      || (reference = graft_reference_new (results, &request, graft_cli_get_job (), &error)) == NULL)
    return graft_cli_fail (error);

  faults = graft_results_get_faults (results);
  for (guint i = 0; i < faults->len; i++)
    graft_cli_fail (g_array_index (faults, GraftRunFault, i).error);
  if (reference->obstacle != NULL && (json || reference->comparison == NULL))
    graft_cli_fail (reference->obstacle);
  if (reference->comparison == NULL)
    return GRAFT_EXIT_UNMET;
  (json ? print_json : print_text) (reference, results);
  return check_outputs_paired (reference) && reference->comparison->n_outputs_differing == 0
             ? GRAFT_EXIT_DONE
             : GRAFT_EXIT_UNMET;
}

static GraftExit
run_command (const GraftCommand *self, int argc, char **argv)
{
  g_auto (GraftInputOptions) inputs = { 0 };
  g_autofree char *tolerance_text = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    GRAFT_INPUT_OPTIONS (inputs),
    { "tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance_text,
      N_ ("Error that still agrees (default 1e-4, or 1e-2 with float16)"), "X" },
    GRAFT_JSON_OPTION (&json),
    { NULL },
  };
  g_autoptr (GraftModel) first = NULL, second = NULL;
  double tolerance = 0;

  if (!graft_cli_parse (self, entries, 2, argc, argv))
    return GRAFT_EXIT_USAGE;
  if (tolerance_text != NULL && (!graft_parse_factors (tolerance_text, 1, &tolerance, NULL) || tolerance < 0))
    return graft_cli_fail_usage (self, _ ("--tolerance takes a number from 0 up, such as 1e-4"));
  if ((first = graft_cli_load (argv[1])) == NULL || (second = graft_cli_load (argv[2])) == NULL)
    return GRAFT_EXIT_USAGE;
  if (tolerance_text == NULL)
    tolerance = MAX (graft_model_suggest_tolerance (first), graft_model_suggest_tolerance (second));
  return compare (first, second, &inputs, tolerance, json);
}

const GraftCommand graft_compare_command = {
  "compare",
  N_ ("ORIGINAL MODEL"),
  N_ ("Run two models on the same inputs, and find where they part"),
  "graft-cli compare yesterday.onnx today.onnx\n"
  "graft-cli compare float.onnx quantized.onnx --input image=cat.jpg",
  run_command,
};
