/* One sample through both models. */
#include "ops/op.h"
#include "proof/prover.h"
#include "run/random.h"
#include "tensor/convert.h"
#include "tensor/stats.h"

/* Inner values kept for finding where two models part. */
#define TRACE_BUDGET ((gsize) 1 << 28)
/* A few times the rounding of a float32. */
#define NUDGE 1e-6

typedef struct
{
  const GraftValue *value; /* nullable */
  char *text;
  double excess;
} Departure;

typedef struct
{
  GraftProver *prover;
  GHashTable *feeds;
  gboolean tracing;
  GHashTable *outputs; /* by name: what the model before gave, here and below */
  GHashTable *inner;
  GHashTable *pins; /* what the model after is made to go on from */
  gsize inner_bytes;

  guint n_telling; /* comparisons that had finite numbers or text to go on */
  Departure first_inner;
  Departure decisive; /* in an output, or in what a pin stands in for */
} Trial;

static Trial
trial_new (GraftProver *prover, GHashTable *feeds, gboolean tracing)
{
  return (Trial){ prover, feeds, tracing, graft_feeds_new (), graft_feeds_new (), graft_feeds_new () };
}

static void
trial_clear (Trial *trial)
{
  g_hash_table_unref (trial->outputs);
  g_hash_table_unref (trial->inner);
  g_hash_table_unref (trial->pins);
  g_free (trial->first_inner.text);
  g_free (trial->decisive.text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

static gboolean
is_telling (const GraftInfo *data)
{
  if (data->tensor == NULL)
    return data->items->len > 0;
  return data->dtype == GRAFT_DTYPE_STRING ? data->tensor->count > 0
                                           : graft_tensor_get_stats (data->tensor).n_finite > 0;
}

/* Sets @departure unless the two agree or it is set already. */
static void
judge (Trial *trial, Departure *departure, const GraftValue *value, const GraftInfo *got,
       const GraftInfo *want)
{
  GraftDifference difference;

  if (departure->value != NULL)
    return;
  difference = graft_prover_judge (trial->prover, value, got, want);
  if (!difference.agrees)
    *departure =
        (Departure){ value, graft_prover_describe (value, got, want, &difference), difference.excess };
}

/* Pins. A random draw is pinned so that the rest can be compared, and what it is drawn from is compared
 * instead. When tracing, so is the input of a stepping operator, once it has been found close enough. */

static gboolean
feeds_stepping_op (const GraftValue *value, const GraftInfo *data)
{
  for (guint i = 0; graft_dtype_is_float (data->dtype) && i < value->n_uses; i++)
    {
      const GraftNode *reader = value->uses[i].node;
      /* Pinning each cast between floats would wipe out the error that adds up across them. */
      gboolean keeps_fractions =
          graft_node_is (reader, "CastLike")
          || (graft_node_is (reader, "Cast")
              && graft_dtype_is_float (graft_dtype_from_code (graft_node_get_int (reader, "to", 0))));

      if (graft_op_has_flag (graft_op_for_node (reader), GRAFT_OP_STEPS) && !keeps_fractions)
        return TRUE;
    }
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
  const GraftValue *twin = graft_graph_find_local (trial->prover->after->graph, value->name);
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

  if (inner != NULL)
    judge (trial, &trial->first_inner, value, data, inner);
  if (pin == NULL || (is_draw (value) && graft_info_same_type (data, pin)))
    return TRUE;
  trial->n_telling += is_telling (pin);
  judge (trial, &trial->decisive, value, data, pin);
  return trial->decisive.value == NULL;
}

/* Runs */

static gboolean
is_watched (const Trial *trial)
{
  GRAFT_FOR_EACH_NODE (node, trial->prover->before->graph)
    if (graft_node_is_random (node))
      return TRUE;
  return trial->tracing;
}

/* Returns: %FALSE if the model before cannot run this sample */
static gboolean
run_before (Trial *trial, GError **error)
{
  GraftProver *prover = trial->prover;

  g_autoptr (GraftRun) run = NULL;

  if (prover->claim->kind == GRAFT_CLAIM_SAME_AS_FUNCTION)
    return prover->claim->expect (trial->feeds, trial->outputs, prover->claim->expect_data, &prover->quiet,
                                  error);
  run = graft_prover_run (
      prover, prover->before,
      (GraftRunRequest){ trial->feeds, NULL, is_watched (trial) ? watch_before : NULL, trial }, error);
  if (run == NULL || !graft_run_check (run, NULL, error))
    return FALSE;
  graft_run_collect_outputs (run, prover->before, trial->outputs);
  return TRUE;
}

static gboolean
run_after (Trial *trial, GraftId *culprit, GError **error)
{
  GraftProver *prover = trial->prover;
  const GraftGraph *graph = prover->after->graph;
  g_autoptr (GHashTable) feeds = graft_prover_adapt_feeds (trial->feeds, prover->after);
  gboolean watched = is_watched (trial);
  g_autoptr (GraftRun) run = graft_prover_run (
      prover, prover->after,
      (GraftRunRequest){ feeds, NULL, watched ? watch_after : NULL, trial, watched ? trial->pins : NULL },
      error);

  if (run == NULL || !graft_run_check (run, culprit, error))
    return FALSE;
  for (guint i = 0; trial->decisive.value == NULL && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftInfo *want = g_hash_table_lookup (trial->outputs, output->name);

      if (want == NULL)
        continue;
      trial->n_telling += is_telling (want);
      judge (trial, &trial->decisive, output, graft_run_get (run, output), want);
    }
  return TRUE;
}

/* Verdicts */

/* Returns: (nullable): a random node whose draw the model after cannot be made to repeat */
static const GraftNode *
find_unpinned_random (const GraftProver *prover)
{
  g_autoptr (GPtrArray) draws = g_ptr_array_new ();

  graft_model_collect_draws (prover->before, draws);
  for (guint i = 0; i < draws->len; i++)
    {
      const GraftValue *draw = draws->pdata[i];

      if (graft_value_is_used (draw) && !is_draw (graft_graph_find_local (prover->after->graph, draw->name)))
        return draw->producer;
    }
  return graft_model_find_inner_random (prover->before);
}

static GraftInfo *
nudge (const GraftInfo *data)
{
  const GraftTensor *from = data->tensor;
  g_autoptr (GraftTensor) to = from != NULL && graft_dtype_is_float (from->dtype)
                                   ? graft_tensor_new (from->dtype, from->rank, from->shape, NULL)
                                   : NULL;
  double step = NUDGE * graft_dtype_get_tolerance (data->dtype) / GRAFT_DEFAULT_TOLERANCE;

  for (gint64 i = 0; to != NULL && i < to->count; i++)
    graft_tensor_set_double (to, i, graft_tensor_get_double (from, i) * (i % 3 == 0 ? 1 + step : 1 - step));
  return to != NULL ? graft_info_new_for_tensor (to) : graft_info_ref (data);
}

/* Whether the old model differs from itself about as much once its inputs are rounded another way. */
static gboolean
is_unstable (const Trial *trial)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_auto (Trial) nudged = trial_new (trial->prover, feeds, FALSE);
  GHashTableIter iter;
  gpointer name, data;

  for (g_hash_table_iter_init (&iter, trial->feeds); g_hash_table_iter_next (&iter, &name, &data);)
    g_hash_table_insert (feeds, g_strdup (name), nudge (data));
  if (!run_before (&nudged, NULL))
    return TRUE;
  for (g_hash_table_iter_init (&iter, trial->outputs); g_hash_table_iter_next (&iter, &name, &data);)
    {
      const GraftTensor *tensor = ((GraftInfo *) data)->tensor;
      GraftStats stats = tensor != NULL ? graft_tensor_get_stats (tensor) : (GraftStats){ 0 };

      if (stats.n_nan > 0
          || 10
                     * graft_compare (g_hash_table_lookup (nudged.outputs, name), data,
                                      trial->prover->tolerance)
                           .excess
                 >= trial->decisive.excess)
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_only_empty_outputs (const Trial *trial)
{
  GHashTableIter iter;
  gpointer data;

  for (g_hash_table_iter_init (&iter, trial->outputs); g_hash_table_iter_next (&iter, NULL, &data);)
    if (((GraftInfo *) data)->tensor == NULL || ((GraftInfo *) data)->tensor->count > 0)
      return FALSE;
  return TRUE;
}

static gboolean
has_empty_input (GHashTable *feeds)
{
  GHashTableIter iter;
  gpointer data;

  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, NULL, &data);)
    if (((GraftInfo *) data)->tensor != NULL && ((GraftInfo *) data)->tensor->count == 0)
      return TRUE;
  return FALSE;
}

static GraftTrialResult
conclude_difference (const Trial *trial, const char *sizes)
{
  GraftProver *prover = trial->prover;
  const GraftNode *random = find_unpinned_random (prover);
  const Departure *first = trial->first_inner.value != NULL ? &trial->first_inner : &trial->decisive;

  if (random == NULL)
    return graft_prover_refute (prover, first->value,
                                _ ("On %s the changed model gives other results, first at %s."), sizes,
                                first->text);
  graft_verdict_set (
      prover->verdict, GRAFT_VERDICT_UNVERIFIED,
      _ ("The results cannot be compared, since node “%s” draws other random numbers each time."),
      graft_node_get_label (random));
  return GRAFT_TRIAL_ENDS;
}

static GraftTrialResult
conclude_fault (const Trial *trial, const char *sizes, GraftId culprit, const GError *fault)
{
  GraftProver *prover = trial->prover;

  if (fault->domain != GRAFT_ERROR || fault->code == GRAFT_ERROR_LIMIT)
    return graft_prover_give_up_sample (prover, fault);
  /* No result is lost, and the model stops loudly. Older opsets often cannot do better. */
  if (has_empty_input (trial->feeds) && has_only_empty_outputs (trial))
    {
      graft_verdict_add_unreached (
          prover->verdict, _ ("On %s the model used to give empty outputs, and now stops with an error."),
          sizes);
      return GRAFT_TRIAL_SILENT;
    }
  if ((prover->claim->takes_sizes_as_equal || prover->claim->kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE)
      && graft_sample_has_lone_axis (prover->before, trial->feeds))
    {
      graft_verdict_add_unreached (prover->verdict, "%s",
                                   _ ("The model used to run with an open axis at 0 or 1 beside larger ones "
                                      "of its name, and now stops with an error."));
      return GRAFT_TRIAL_SILENT;
    }
  prover->verdict->node = culprit;
  return graft_prover_refute (prover, NULL, _ ("The changed model no longer runs on %s. %s"), sizes,
                              fault->message);
}

/* A plain run settles most samples; tracing explains a difference, or looks inside when the outputs are
 * empty. */
GraftTrialResult
graft_prover_try (GraftProver *prover, GHashTable *feeds, gboolean uneven)
{
  gboolean can_trace = prover->claim->kind != GRAFT_CLAIM_SAME_AS_FUNCTION;
  g_autofree char *sizes = graft_sample_describe (can_trace ? prover->before : prover->after, feeds);
  gboolean differed = FALSE;

  for (gboolean tracing = FALSE;; tracing = TRUE)
    {
      g_auto (Trial) trial = trial_new (prover, feeds, tracing);
      g_autoptr (GError) fault = NULL;
      GraftId culprit = 0;

      if (!run_before (&trial, &fault))
        return graft_prover_give_up_sample (prover, fault);
      if (!run_after (&trial, &culprit, &fault))
        return conclude_fault (&trial, sizes, culprit, fault);

      prover->n_tipped += differed && trial.decisive.value == NULL;
      differed = trial.decisive.value != NULL;
      if (trial.decisive.value == NULL && trial.n_telling > 0)
        return graft_prover_count_sample (
            prover, uneven ? g_strdup_printf (_ ("%s, with uneven magnitudes"), sizes) : g_strdup (sizes));
      if (trial.decisive.value == NULL && has_empty_input (feeds) && prover->n_agreed > 0)
        return graft_prover_count_sample (prover, g_strdup (sizes));
      if (trial.decisive.value != NULL && uneven && !tracing && is_unstable (&trial))
        return graft_prover_give_up_sample (prover, NULL);
      if (tracing || !can_trace)
        return trial.decisive.value != NULL ? conclude_difference (&trial, sizes) : GRAFT_TRIAL_SILENT;
    }
}

static const GraftInfo *
find_reference (GHashTable *references, const GraftValue *output, guint position)
{
  g_autofree char *numbered = g_strdup_printf ("output_%u", position);
  const GraftInfo *named = g_hash_table_lookup (references, output->name);

  return named != NULL ? named : g_hash_table_lookup (references, numbered);
}

GraftTrialResult
graft_prover_try_references (GraftProver *prover, GHashTable *feeds, GHashTable *references, GError **error)
{
  const GraftGraph *graph = prover->after->graph;
  g_autoptr (GraftRun) run = graft_prover_run (prover, prover->after, (GraftRunRequest){ feeds }, error);
  g_autofree char *sizes = graft_sample_describe (prover->after, feeds);
  g_autoptr (GPtrArray) lacking = g_ptr_array_new ();
  guint n_outputs = graft_graph_count (graph, GRAFT_ROLE_OUTPUT);

  if (run == NULL || !graft_run_check (run, NULL, error))
    return GRAFT_TRIAL_SILENT;
  for (guint i = 0; i < n_outputs; i++)
    {
      const GraftValue *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftInfo *want = find_reference (references, output, i), *got = graft_run_get (run, output);
      g_autofree char *text = NULL;
      GraftDifference difference;

      if (want == NULL)
        {
          g_ptr_array_add (lacking, (gpointer) output->name);
          continue;
        }
      /* A reference may be stored in a wider type. */
      difference = graft_compare (got, want, prover->tolerance);
      if (difference.agrees || graft_prover_judge (prover, output, got, want).agrees)
        continue;
      text = graft_prover_describe (output, got, want, &difference);
      return graft_prover_refute (prover, output,
                                  _ ("The changed model does not give your reference for %s."), text);
    }
  if (lacking->len == n_outputs)
    {
      graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("No reference has the name of an output of the model."));
      return GRAFT_TRIAL_SILENT;
    }
  for (guint i = 0; i < lacking->len; i++)
    graft_verdict_add_unreached (prover->verdict, _ ("The output “%s” has no reference."),
                                 (const char *) lacking->pdata[i]);
  g_ptr_array_add (prover->verdict->tried, g_strdup_printf (_ ("your references: %s"), sizes));
  return GRAFT_TRIAL_AGREES;
}
