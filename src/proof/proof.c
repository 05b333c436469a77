#include "proof/proof.h"

#include "inputs/sample.h"
#include "run/describe.h"
#include "run/random.h"
#include "run/session.h"
#include "tensor/stats.h"

#define N_SAMPLES 3
/* An output that cancels to nearly nothing keeps the rounding errors of the larger numbers it came from. */
#define LEAST_SCALE 1e-2
/* Inner values kept for finding where two models part. */
#define TRACE_BUDGET ((gsize) 1 << 30)

/* Operators that turn a rounding error into a whole step. */
static const char *const stepping_ops[] = {
  "ArgMax",
  "ArgMin",
  "Cast",
  "Ceil",
  "DynamicQuantizeLinear",
  "Equal",
  "Floor",
  "Greater",
  "GreaterOrEqual",
  "Hardmax",
  "Less",
  "LessOrEqual",
  "NonMaxSuppression",
  "NonZero",
  "Round",
  "Sign",
  "QuantizeLinear",
  "TopK",
  "ThresholdedRelu",
  NULL,
};

typedef struct
{
  const GraftModel *before, *after;
  GraftSession *before_session, *after_session;
  const GraftJob *job;
  double tolerance;
  GraftVerification result;
  GError *obstacle; /* why a sample proved nothing */
} Verifier;

/* One sample through both models. */
typedef struct
{
  Verifier *verifier;
  GHashTable *feeds;
  GHashTable *outputs; /* by name: what the model before gave, here and below */
  GHashTable *inner;
  GHashTable *pins; /* what the model after is made to go on from */
  gsize inner_bytes;
  gboolean tracing;

  guint n_telling; /* comparisons that had finite numbers or text to go on */
  double max_error;
  char *first_inner_difference;
  char *decisive_difference; /* in an output, or in what a pin stands in for */
} Trial;

static void
trial_clear (Trial *trial)
{
  g_clear_pointer (&trial->outputs, g_hash_table_unref);
  g_clear_pointer (&trial->inner, g_hash_table_unref);
  g_clear_pointer (&trial->pins, g_hash_table_unref);
  g_free (trial->first_inner_difference);
  g_free (trial->decisive_difference);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

/* Tolerances */

static gboolean
is_telling (const GraftInfo *data)
{
  if (data->tensor == NULL)
    return data->items->len > 0;
  return data->dtype == GRAFT_DTYPE_STRING ? data->tensor->count > 0
                                           : graft_tensor_get_stats (data->tensor).n_finite > 0;
}

/* Returns: (transfer full) (nullable): how the two differ, if they do */
static char *
judge (Trial *trial, const GraftValue *value, const GraftInfo *got, const GraftInfo *want, gboolean is_output)
{
  GraftDifference difference = graft_compare (got, want, trial->verifier->tolerance);
  g_autofree char *place = NULL, *how = NULL;

  if (difference.agrees && got->dtype == want->dtype)
    {
      if (is_output)
        trial->max_error = MAX (trial->max_error, difference.max_error);
      return NULL;
    }
  difference.comparable &= got->dtype == want->dtype;
  place = graft_describe_place (value);
  how = graft_describe_difference (got, want, &difference);
  return g_strdup_printf ("%s: %s", place, how);
}

/* Pins. A random draw is pinned so that the rest can be compared, and what it is drawn from is compared
 * instead. When tracing, so is the input of a stepping operator, once it has been found close enough. */

static gboolean
feeds_stepping_op (const GraftValue *value, const GraftInfo *data)
{
  for (guint i = 0; graft_dtype_is_float (data->dtype) && i < value->n_uses; i++)
    if (g_strv_contains (stepping_ops, value->uses[i].node->op_type))
      return TRUE;
  return FALSE;
}

static gboolean
feeds_random_op (const GraftValue *value)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (graft_node_is_random (value->uses[i].node))
      return TRUE;
  return FALSE;
}

static gboolean
is_draw (const GraftValue *value)
{
  return value != NULL && value->producer != NULL && graft_node_is_random (value->producer);
}

static gboolean
watch_before (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  Trial *trial = user_data;
  const GraftValue *twin = graft_graph_find_local (trial->verifier->after->graph, value->name);
  gsize size = data->tensor != NULL ? graft_tensor_byte_size (data->tensor) : 0;
  gboolean is_pinned;

  if (twin == NULL || twin->producer == NULL)
    return TRUE;
  is_pinned = is_draw (value) ? is_draw (twin)
                              : feeds_random_op (twin) || (trial->tracing && feeds_stepping_op (twin, data));
  if (is_pinned)
    g_hash_table_insert (trial->pins, g_strdup (value->name), graft_info_ref (data));
  else if (trial->tracing && trial->inner_bytes + size <= TRACE_BUDGET)
    {
      trial->inner_bytes += size;
      g_hash_table_insert (trial->inner, g_strdup (value->name), graft_info_ref (data));
    }
  return TRUE;
}

static gboolean
watch_after (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  Trial *trial = user_data;
  const GraftInfo *pin = g_hash_table_lookup (trial->pins, value->name);
  const GraftInfo *inner = g_hash_table_lookup (trial->inner, value->name);

  if (inner != NULL && trial->first_inner_difference == NULL)
    trial->first_inner_difference = judge (trial, value, data, inner, FALSE);
  if (pin == NULL || (is_draw (value) && graft_info_same_type (data, pin)))
    return TRUE;
  trial->n_telling += is_telling (pin);
  trial->decisive_difference = judge (trial, value, data, pin, FALSE);
  return trial->decisive_difference == NULL;
}

/* Trials */

static void
note_obstacle (Verifier *verifier, const GError *reason)
{
  if (verifier->obstacle == NULL)
    verifier->obstacle = g_error_copy (reason);
}

static gboolean
is_cancellation (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Returns: %FALSE if the model before cannot run this sample */
static gboolean
run_before (Trial *trial, gboolean watched, GError **error)
{
  const GraftGraph *graph = trial->verifier->before->graph;
  const GraftRunRequest request = { trial->feeds, NULL, watched ? watch_before : NULL, trial };
  g_autoptr (GraftRun) run =
      graft_session_run (trial->verifier->before_session, &request, trial->verifier->job, error);

  if (run == NULL || !graft_run_check (run, NULL, error))
    return FALSE;
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;

      g_hash_table_insert (trial->outputs, g_strdup (output->name),
                           graft_info_ref (graft_run_get (run, output)));
    }
  return TRUE;
}

static GHashTable *
select_feeds (GHashTable *feeds, const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  GHashTable *selected = graft_feeds_new ();

  for (guint i = 0; i < inputs->len; i++)
    {
      const char *name = ((GraftValue *) inputs->pdata[i])->name;
      const GraftInfo *data = g_hash_table_lookup (feeds, name);

      if (data != NULL)
        g_hash_table_insert (selected, g_strdup (name), graft_info_ref (data));
    }
  return selected;
}

static gboolean
run_after (Trial *trial, gboolean watched, GError **error)
{
  const Verifier *verifier = trial->verifier;
  const GraftGraph *graph = verifier->after->graph;
  g_autoptr (GHashTable) feeds = select_feeds (trial->feeds, verifier->after);
  const GraftRunRequest request = { feeds, NULL, watched ? watch_after : NULL, trial,
                                    watched ? trial->pins : NULL };
  g_autoptr (GraftRun) run = graft_session_run (verifier->after_session, &request, verifier->job, error);

  if (run == NULL || !graft_run_check (run, NULL, error))
    return FALSE;
  for (guint i = 0; trial->decisive_difference == NULL && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT);
       i++)
    {
      const GraftValue *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftInfo *want = g_hash_table_lookup (trial->outputs, output->name);

      if (want == NULL)
        continue;
      trial->n_telling += is_telling (want);
      trial->decisive_difference = judge (trial, output, graft_run_get (run, output), want, TRUE);
    }
  return TRUE;
}

/* Returns: (nullable): a random node whose draw the model after cannot be made to repeat */
static const GraftNode *
find_unpinned_random (const Verifier *verifier)
{
  g_autoptr (GPtrArray) draws = g_ptr_array_new ();

  graft_model_collect_draws (verifier->before, draws);
  for (guint i = 0; i < draws->len; i++)
    {
      const GraftValue *draw = draws->pdata[i];

      if (graft_value_is_used (draw)
          && !is_draw (graft_graph_find_local (verifier->after->graph, draw->name)))
        return draw->producer;
    }
  return graft_model_find_inner_random (verifier->before);
}

static gboolean
fail_for_difference (const Verifier *verifier, const Trial *trial, GError **error)
{
  const GraftNode *random = find_unpinned_random (verifier);

  if (random != NULL)
    return graft_fail (
        error, GRAFT_ERROR_UNVERIFIED,
        _ ("The results cannot be compared, since node “%s” draws other random numbers each time"),
        graft_node_get_label (random));
  return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The changed model gives other results, first at %s"),
                     trial->first_inner_difference != NULL ? trial->first_inner_difference
                                                           : trial->decisive_difference);
}

/* A plain run settles most samples; tracing explains a difference, or looks inside when the outputs are
 * empty. Returns: %FALSE to end the verification */
static gboolean
try_sample (Verifier *verifier, GHashTable *feeds, GError **error)
{
  for (int pass = 0; pass < 2; pass++)
    {
      g_auto (Trial)
          trial = { verifier,           feeds, graft_feeds_new (), graft_feeds_new (), graft_feeds_new (),
                    .tracing = pass > 0 };
      gboolean watched = trial.tracing || verifier->result.n_random > 0;
      g_autoptr (GError) fault = NULL;
      gboolean before_ran = run_before (&trial, watched, &fault);

      if (before_ran && run_after (&trial, watched, &fault))
        {
          if (trial.decisive_difference == NULL && trial.n_telling > 0)
            {
              verifier->result.n_samples++;
              verifier->result.max_error = MAX (verifier->result.max_error, trial.max_error);
              return TRUE;
            }
          if (trial.decisive_difference != NULL && trial.tracing)
            return fail_for_difference (verifier, &trial, error);
        }
      else if (is_cancellation (fault))
        {
          g_propagate_error (error, g_steal_pointer (&fault));
          return FALSE;
        }
      else if (!before_ran || g_error_matches (fault, GRAFT_ERROR, GRAFT_ERROR_LIMIT))
        {
          note_obstacle (verifier, fault);
          return TRUE;
        }
      else
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The changed model no longer runs. %s"),
                           fault->message);
    }
  return TRUE;
}

static gboolean
check_outputs_kept (const GraftModel *before, const GraftModel *after, GError **error)
{
  g_autoptr (GHashTable) kept = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < graft_graph_count (after->graph, GRAFT_ROLE_OUTPUT); i++)
    g_hash_table_add (kept,
                      (gpointer) graft_graph_get_entry (after->graph, GRAFT_ROLE_OUTPUT, i)->value->name);
  for (guint i = 0; i < graft_graph_count (before->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const char *name = graft_graph_get_entry (before->graph, GRAFT_ROLE_OUTPUT, i)->value->name;

      if (!g_hash_table_contains (kept, name))
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The changed model lacks the output “%s”"), name);
    }
  return TRUE;
}

/* Returns: (transfer full): the symbols of @before that are plain sizes in @after */
static GHashTable *
list_pinned_symbols (const GraftModel *before, const GraftModel *after)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (before);
  GHashTable *symbols = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftEntry *entry = graft_value_find_entry (inputs->pdata[i], GRAFT_ROLE_INPUT);
      const GraftValue *twin = graft_graph_find_local (after->graph, entry->value->name);
      const GraftEntry *changed = twin != NULL ? graft_value_find_entry (twin, GRAFT_ROLE_INPUT) : NULL;

      for (int axis = 0; changed != NULL && axis < MIN (entry->type->rank, changed->type->rank); axis++)
        {
          const char *symbol = graft_dim_get_symbol (entry->type->dims[axis]);

          if (symbol != NULL && changed->type->dims[axis].value > 0)
            g_hash_table_insert (symbols, (gpointer) symbol, &changed->type->dims[axis].value);
        }
    }
  return symbols;
}

static gboolean
try_samples (Verifier *verifier, const GraftJob *job, GError **error)
{
  g_autoptr (GHashTable) symbols = list_pinned_symbols (verifier->before, verifier->after);

  for (guint i = 0; i < N_SAMPLES; i++)
    {
      const GraftSampleOptions options = { i + 1, symbols, .vary_masks = i > 0, .variant = i };
      g_autoptr (GHashTable) feeds = graft_feeds_new ();
      g_autoptr (GError) reason = NULL;

      graft_job_report (job, (double) i / N_SAMPLES, _ ("Comparing the results before and after"));
      if (!graft_sample_inputs (verifier->before, &options, feeds, &reason))
        note_obstacle (verifier, reason);
      else if (!try_sample (verifier, feeds, error))
        return FALSE;
    }
  if (verifier->result.n_samples > 0)
    return TRUE;
  if (verifier->obstacle == NULL)
    return graft_fail (
        error, GRAFT_ERROR_UNVERIFIED,
        _ ("The change cannot be verified: the outputs are empty or hold only NaN and infinity"));
  return graft_fail (error, GRAFT_ERROR_UNVERIFIED,
                     _ ("The change cannot be verified by running the model. %s"),
                     verifier->obstacle->message);
}

gboolean
graft_verify (const GraftModel *before, const GraftModel *after, GraftVerification *result,
              const GraftJob *job, GError **error)
{
  g_autoptr (GraftSession) before_session = graft_session_new (before, 0);
  g_autoptr (GraftSession) after_session = graft_session_new (after, 0);
  const GraftJob quiet = { graft_job_get_cancellable (job) };
  Verifier verifier = { before, after, before_session, after_session, &quiet };
  gboolean holds;

  graft_session_set_frugal (before_session, TRUE);
  graft_session_set_frugal (after_session, TRUE);
  verifier.tolerance = graft_model_suggest_tolerance (before);
  GRAFT_FOR_EACH_NODE (node, before->graph)
    verifier.result.n_random += graft_node_is_random (node);

  holds = check_outputs_kept (before, after, error) && try_samples (&verifier, job, error);
  g_clear_error (&verifier.obstacle);
  if (result != NULL)
    *result = verifier.result;
  return holds;
}

char *
graft_verification_to_string (const GraftVerification *result)
{
  if (result->max_error == 0)
    return g_strdup_printf (ngettext ("On %u random sample the outputs are exactly as before.",
                                      "On %u random samples the outputs are exactly as before.",
                                      result->n_samples),
                            result->n_samples);
  return g_strdup_printf (ngettext ("On %u random sample the outputs differ by at most %.2g.",
                                    "On %u random samples the outputs differ by at most %.2g.",
                                    result->n_samples),
                          result->n_samples, result->max_error);
}
