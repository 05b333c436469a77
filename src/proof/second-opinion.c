/* Graft's evaluator cannot vouch for its own reading of an operator, so the user's runtime can join in. */
#include "proof/prover.h"

/* Each costs a process. */
static const guint variants[] = { 0, 2 };

static gboolean
compares_directly (const GraftClaim *claim)
{
  return claim->kind == GRAFT_CLAIM_SAME_OUTPUTS || claim->kind == GRAFT_CLAIM_WITHIN_ERROR
         || (claim->kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE && claim->general == NULL);
}

/* The original in that runtime if it runs there, which a model that is being made to fit it does not.
 * Returns: (transfer full) (nullable) */
static GHashTable *
find_expected (GraftProver *prover, const GraftRuntime *runtime, GHashTable *feeds)
{
  gboolean is_direct = compares_directly (prover->claim) && graft_prover_fits (feeds, prover->before);
  g_autoptr (GraftRuntimeResult) original =
      is_direct ? graft_runtime_run (runtime, prover->before, NULL, feeds, &prover->quiet, NULL) : NULL;
  g_autoptr (GHashTable) outputs = graft_feeds_new ();

  if (original != NULL && original->end == GRAFT_RUNTIME_RAN)
    return g_hash_table_ref (original->outputs);
  if (graft_proof_run_model (is_direct ? prover->before : prover->after, feeds, outputs, &prover->quiet,
                             NULL))
    return g_steal_pointer (&outputs);
  return NULL;
}

static gboolean
ask (GraftProver *prover, const GraftRuntime *runtime, GHashTable *feeds, GError **error)
{
  const GraftGraph *graph = prover->after->graph;
  g_autoptr (GHashTable) adapted = graft_prover_adapt_feeds (feeds, prover->after);
  g_autoptr (GraftRuntimeResult) result =
      graft_runtime_run (runtime, prover->after, NULL, adapted, &prover->quiet, error);
  g_autoptr (GHashTable) expected = result != NULL ? find_expected (prover, runtime, feeds) : NULL;
  g_autofree char *sizes = graft_sample_describe (prover->after, feeds), *text = NULL;
  guint n_compared = 0;

  if (expected == NULL)
    return result != NULL;
  if (result->end != GRAFT_RUNTIME_RAN)
    graft_prover_refute (prover, NULL, "%s", text = graft_runtime_result_describe (result));
  for (guint i = 0; text == NULL && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *output = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftInfo *want = g_hash_table_lookup (expected, output->name);
      g_autoptr (GraftInfo) got =
          want != NULL ? graft_runtime_result_dup_output (result, output->name, want) : NULL;
      GraftDifference difference =
          got != NULL ? graft_prover_judge (prover, output, got, want) : (GraftDifference){ TRUE };

      n_compared += got != NULL;
      if (!difference.agrees)
        graft_prover_refute (
            prover, output, _ ("In %s the changed model gives other results on %s, first at %s."),
            result->title, sizes, text = graft_prover_describe (output, got, want, &difference));
    }
  if (text == NULL && n_compared > 0)
    graft_prover_count_sample (prover, g_strdup_printf (_ ("in %s: %s"), result->title, sizes));
  return TRUE;
}

gboolean
graft_prover_ask_runtime (GraftProver *prover, const GraftRuntime *runtime, GHashTable *given, GError **error)
{
  const GraftModel *sampled = compares_directly (prover->claim) ? prover->before : prover->after;
  g_autoptr (GHashTable) symbols = graft_prover_list_pinned_symbols (sampled, prover->after);
  guint n_agreed = prover->n_agreed;

  graft_job_report (prover->job, -1, _ ("Asking your runtime for a second opinion"));
  if (given != NULL && !ask (prover, runtime, given, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (variants) && prover->verdict->kind != GRAFT_VERDICT_REFUTED; i++)
    {
      g_autoptr (GHashTable) feeds = graft_feeds_new ();

      if (graft_sample_inputs (sampled, &(GraftSampleOptions){ variants[i], symbols, .variant = variants[i] },
                               feeds, NULL)
          && !ask (prover, runtime, feeds, error))
        return FALSE;
    }
  if (prover->n_agreed == n_agreed && prover->verdict->kind != GRAFT_VERDICT_REFUTED)
    graft_verdict_add_unreached (prover->verdict, _ ("Nothing could be compared in your runtime."));
  prover->verdict->needs_evidence |= n_agreed == 0 && prover->n_agreed > 0;
  return TRUE;
}
