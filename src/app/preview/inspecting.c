#include "app/preview/inspecting.h"

#include "app/inspector/inspector.h"
#include "app/preview/badges.h"
#include "app/shell/worker.h"
#include "tensor/convert.h"

#include <math.h>

#define N_FIRST_VALUES 8
/* Larger weights are read on a worker. */
#define QUICK_BYTES (4 << 20)
#define LAST_WEIGHT_KEY "graft-inspected-weight"

static void G_GNUC_PRINTF (3, 4) add_figure (GraftForm *form, const char *label, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  graft_form_add_text (form, label, text);
}

static void
add_range (GraftForm *form, const GraftStats *stats)
{
  if (stats->n_finite > 0)
    add_figure (form, _ ("Range"), _ ("%.4g to %.4g"), stats->min, stats->max);
  if (stats->n_nan + stats->n_inf > 0)
    add_figure (form, _ ("Not Finite"), _ ("%.0f NaN, %.0f infinite"), (double) stats->n_nan,
                (double) stats->n_inf);
}

/* Weights */

/* Counted. A worker fills in the rest before the main thread sets @is_ready. */
typedef struct
{
  GraftWeight *weight;
  gboolean is_ready;
  GraftStats stats;
  gint64 count;
  char *first_values, *failure; /* one of the two */
} Digest;

static void
digest_clear (gpointer data)
{
  Digest *digest = data;

  graft_weight_unref (digest->weight);
  g_free (digest->first_values);
  g_free (digest->failure);
}

static void
digest_unref (gpointer digest)
{
  g_rc_box_release_full (digest, digest_clear);
}

static void
read_weight (Digest *digest)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) tensor = graft_weight_load (digest->weight, &error);
  GString *text;

  if (tensor == NULL)
    {
      digest->failure = g_strdup (error->message);
      return;
    }
  text = g_string_new (NULL);
  for (gint64 i = 0; i < MIN (tensor->count, N_FIRST_VALUES); i++)
    graft_tensor_append_excerpt (tensor, i, g_string_append (text, i > 0 ? ", " : ""));
  digest->first_values =
      g_string_free (g_string_append (text, tensor->count > N_FIRST_VALUES ? ", …" : ""), FALSE);
  digest->stats = graft_tensor_get_stats (tensor);
  digest->count = tensor->count;
}

static gboolean
read_worker (gpointer digest, const GraftJob *job, GError **error)
{
  read_weight (digest);
  return TRUE;
}

static void
read_done (const GraftWindowJob *window_job, gpointer digest, const GError *error)
{
  ((Digest *) digest)->is_ready = TRUE;
  graft_inspector_refresh (window_job->workspace);
}

static const Digest *
get_digest (GraftWorkspace *workspace, GraftWeight *weight)
{
  Digest *digest = g_object_get_data (G_OBJECT (workspace), LAST_WEIGHT_KEY);

  if (digest != NULL && digest->weight == weight)
    return digest;
  digest = g_rc_box_new0 (Digest);
  digest->weight = graft_weight_ref (weight);
  digest->is_ready = graft_weight_get_byte_size (weight) <= QUICK_BYTES && !graft_weight_is_sparse (weight);
  g_object_set_data_full (G_OBJECT (workspace), LAST_WEIGHT_KEY, digest, digest_unref);
  if (digest->is_ready)
    read_weight (digest);
  else
    graft_workspace_start_job (workspace, _ ("Reading the Tensor"), read_worker, read_done,
                               g_rc_box_acquire (digest), digest_unref);
  return digest;
}

static void
describe_weight (GraftWorkspace *workspace, GraftForm *form, const GraftValue *value, GraftWeight *weight)
{
  const Digest *digest = get_digest (workspace, weight);
  const GraftInfo *inferred =
      graft_shapes_get (graft_document_get_shapes (graft_workspace_get_document (workspace)), value);

  graft_form_add_section (form, "statistics", _ ("Statistics"));
  if (digest->is_ready && digest->failure != NULL)
    graft_form_add_note (form, digest->failure);
  if (!digest->is_ready || digest->failure != NULL || digest->count < 2)
    return;

  /* The page lists those of a small one itself. */
  if (inferred->tensor == NULL)
    graft_form_add_text (form, _ ("First Values"), digest->first_values);
  add_range (form, &digest->stats);
  if (digest->stats.n_finite > 0)
    {
      add_figure (form, _ ("Mean"), "%.4g", digest->stats.mean);
      add_figure (form, _ ("Deviation"), "%.4g", digest->stats.deviation);
      add_figure (form, _ ("Zeros"), _ ("%.3g%%"),
                  100.0 * (double) digest->stats.n_zeros / (double) digest->count);
    }
}

/* Runs */

static void
describe_comparison (GraftForm *form, const GraftReference *reference, const GraftNode *node,
                     const GraftValue *value)
{
  const GraftMatch *match = graft_reference_find_match (reference, value->id);
  const GraftBlame *blame = node != NULL ? graft_reference_find_blame (reference, node->id) : NULL;

  if (match != NULL && !match->is_excused && isfinite (match->difference.sqnr_db))
    add_figure (form, _ ("SNR"), _ ("%.1f dB"), match->difference.sqnr_db);
  if (blame != NULL)
    add_figure (form, _ ("Error Added"), _ ("%+.1f dB"), blame->added_db);
}

static void
describe_run (GraftRunner *runner, GraftForm *form, const GraftNode *node, const GraftValue *value)
{
  const GraftResults *results = graft_runner_get_results (runner);
  const GraftSummary *summary = graft_results_get_summary (results, value->id);
  const GArray *faults = graft_runner_get_quantizer_faults (runner);
  g_autofree char *entries = node != NULL ? graft_describe_entries (results, node) : NULL;

  graft_form_add_section (form, "run",
                          graft_results_count_entries (results, value->graph->id) > 1
                              ? _ ("Last Run, All Trips and Calls")
                              : _ ("Last Run"));
  if (entries != NULL)
    graft_form_add_text (form, _ ("Inside"), entries);
  if (node != NULL && graft_results_get_node_time (results, node->id) >= 0)
    add_figure (form, _ ("Time"), _ ("%.3f ms"), graft_results_get_node_time (results, node->id));
  if (summary != NULL)
    add_range (form, &summary->stats);
  if (graft_runner_get_reference (runner) != NULL && !graft_runner_is_outdated (runner))
    describe_comparison (form, graft_runner_get_reference (runner), node, value);
  for (guint i = 0; node != NULL && i < faults->len; i++)
    if (g_array_index (faults, GraftQuantizerFault, i).node == node->id)
      {
        g_autofree char *text = graft_quantizer_fault_to_string (
            &g_array_index (faults, GraftQuantizerFault, i), graft_results_get_model (results));

        graft_form_add_note (form, text);
      }
}

static void
describe (GraftWorkspace *workspace, GraftForm *form, const GraftNode *node, const GraftValue *value)
{
  GraftRunner *runner = graft_runner_of (workspace);
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
  const GraftValue *result = node != NULL ? graft_node_get_output (node, 0) : value;

  if (weight != NULL)
    describe_weight (workspace, form, value, weight);
  else if (graft_runner_get_results (runner) != NULL && result != NULL
           && !graft_runner_is_stale (runner, result))
    describe_run (runner, form, node, result);
  if (node != NULL && graft_node_is_quantized (node))
    {
      graft_form_add_section (form, "dequantize", NULL);
      graft_form_add_command (form, _ ("Dequantise"), "win.dequantize-node", g_variant_new_uint32 (node->id));
    }
}

void
graft_preview_attach_inspecting (GraftWorkspace *workspace)
{
  graft_inspector_add_section (workspace, describe);
  g_signal_connect_object (graft_runner_of (workspace), "changed", G_CALLBACK (graft_inspector_refresh),
                           workspace, G_CONNECT_SWAPPED);
}
