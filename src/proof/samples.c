/* Which made-up samples a proof tries, and in what order. */
#include "inputs/sample-shapes.h"
#include "proof/prover.h"

#define N_ORDINARY 3
#define MAX_BRANCH_TRIES 4

static guint64
count_weight_bytes (const GraftGraph *graph)
{
  guint64 bytes = 0;

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    bytes += graft_weight_get_byte_size (graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->weight);
  return bytes;
}

/* Each run reads the weights again. */
static guint
get_most_edges (const GraftModel *model)
{
  guint64 bytes = count_weight_bytes (model->graph);

  return bytes > (guint64) 2 << 30 ? 3 : bytes > 64 << 20 ? 12 : 32;
}

static const GraftModel *
get_sampled_model (const GraftProver *prover)
{
  return prover->claim->kind == GRAFT_CLAIM_SAME_AS_FUNCTION ? prover->after : prover->before;
}

/* A model may reject uneven masks, and loud numbers may give it nothing but NaN. */
static GraftTrialResult
try_options (GraftProver *prover, GraftSampleOptions options)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GError) reason = NULL;
  GraftTrialResult result = graft_sample_inputs (get_sampled_model (prover), &options, feeds, &reason)
                                ? graft_prover_try (prover, feeds, options.uneven)
                                : graft_prover_give_up_sample (prover, reason);

  if (result != GRAFT_TRIAL_SILENT || !(options.vary_masks || options.uneven))
    return result;
  options.vary_masks = options.uneven = FALSE;
  return try_options (prover, options);
}

static gboolean
try_edges (GraftProver *prover, GraftSampleOptions options)
{
  const GraftModel *model = get_sampled_model (prover);
  guint limit = get_most_edges (model);
  gboolean is_complete;
  g_autoptr (GPtrArray) edges = graft_sample_list_edge_shapes (model, &options, &is_complete, &prover->quiet);

  for (guint i = 0; i < MIN (edges->len, limit); i++)
    {
      graft_job_report (prover->job, 0.6 + 0.4 * i / MIN (edges->len, limit), _ ("Trying unusual sizes"));
      options.types = edges->pdata[i];
      options.series++;
      if (try_options (prover, options) == GRAFT_TRIAL_ENDS)
        return FALSE;
    }
  if (edges->len > limit || !is_complete)
    graft_verdict_add_unreached (prover->verdict, _ ("Not every empty or unequal size was tried."));
  return TRUE;
}

GPtrArray *
graft_proof_list_samples (const GraftModel *model, const GraftEvidence *evidence, GError **error)
{
  g_autoptr (GPtrArray) samples = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  GHashTable *given;

  for (guint i = 0; i < N_ORDINARY; i++)
    {
      g_autoptr (GHashTable) feeds = graft_feeds_new ();

      if (graft_sample_inputs (model, &(GraftSampleOptions){ i, .vary_masks = i > 0, .variant = i }, feeds,
                               NULL))
        g_ptr_array_add (samples, g_steal_pointer (&feeds));
    }
  if (!graft_evidence_has_sample (evidence))
    return g_steal_pointer (&samples);
  given = graft_evidence_load_feeds (evidence, model, evidence->is_optional ? NULL : error);
  if (given != NULL)
    g_ptr_array_add (samples, given);
  return given != NULL || evidence->is_optional ? g_steal_pointer (&samples) : NULL;
}

void
graft_prover_try_samples (GraftProver *prover)
{
  const GraftModel *model = get_sampled_model (prover);
  g_autoptr (GHashTable) symbols = graft_prover_list_pinned_symbols (model, prover->after);
  /* An error that is allowed on ordinary data says nothing of data a hundred times as loud. */
  gboolean may_be_uneven = prover->claim->kind != GRAFT_CLAIM_WITHIN_ERROR && graft_sample_has_floats (model);

  for (guint i = 0; i < N_ORDINARY; i++)
    {
      const GraftSampleOptions options = { i, symbols, .vary_masks = i > 0, .variant = i,
                                           .uneven = i == 1 && may_be_uneven };

      graft_job_report (prover->job, 0.6 * i / N_ORDINARY, _ ("Comparing the results before and after"));
      if (try_options (prover, options) == GRAFT_TRIAL_ENDS)
        return;
    }
  if (prover->n_agreed == 0 && g_error_matches (prover->obstacle, GRAFT_ERROR, GRAFT_ERROR_LIMIT))
    return;
  if (!try_edges (prover, (GraftSampleOptions){ 0, symbols, .variant = 2 }))
    return;
  for (guint i = 0; i < MAX_BRANCH_TRIES && prover->n_agreed > 0 && model == prover->before
                    && graft_sample_has_settings (model) && graft_prover_find_unreached (prover, FALSE);
       i++)
    if (try_options (prover, (GraftSampleOptions){ N_ORDINARY + i, symbols }) == GRAFT_TRIAL_ENDS)
      return;
}
