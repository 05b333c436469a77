/* Picks the strategy for a claim, brings in the user's data, and words the verdict. */
#include "inputs/value-files.h"
#include "proof/prover.h"
#include "run/feeds.h"

/* The user's sample. */
typedef struct
{
  GHashTable *feeds;      /* nullable */
  GHashTable *references; /* nullable */
  gboolean fits_after;
} Given;

static void
given_clear (Given *given)
{
  g_clear_pointer (&given->feeds, g_hash_table_unref);
  g_clear_pointer (&given->references, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Given, given_clear)

static void
prover_clear (GraftProver *prover)
{
  g_clear_pointer (&prover->verdict, graft_verdict_free);
  g_clear_error (&prover->obstacle);
  g_hash_table_unref (prover->entered);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftProver, prover_clear)

static gboolean
has_data (const GraftInputs *inputs)
{
  return inputs != NULL && (inputs->path != NULL || g_hash_table_size (inputs->sources) > 0);
}

gboolean
graft_evidence_has_sample (const GraftEvidence *evidence)
{
  return evidence != NULL
         && (evidence->references != NULL || has_data (evidence->inputs)
             || (evidence->inputs != NULL && g_hash_table_size (evidence->inputs->symbols) > 0));
}

static GHashTable *
take_feeds_from_references (const char *path, const GraftModel *model, GError **error)
{
  g_autoptr (GHashTable) stored = graft_values_read (path, model, GRAFT_ROLE_INPUT, error);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();

  for (guint i = 0; stored != NULL && i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *data = g_hash_table_lookup (stored, input->name);
      GraftInfo *adapted = data != NULL ? graft_feed_adapt (input, data, NULL, error) : NULL;

      if (data == NULL)
        graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                    _ ("“%s” lacks the input “%s”. Give the inputs that the references were made from."),
                    path, input->name);
      if (adapted == NULL)
        return NULL;
      g_hash_table_insert (feeds, g_strdup (input->name), adapted);
    }
  return stored != NULL ? g_steal_pointer (&feeds) : NULL;
}

GHashTable *
graft_evidence_load_feeds (const GraftEvidence *evidence, const GraftModel *model, GError **error)
{
  if (evidence->references != NULL && !has_data (evidence->inputs))
    return take_feeds_from_references (evidence->references, model, error);
  return graft_inputs_load (evidence->inputs, model, NULL, error);
}

/* Data for the old model alone still serves a claim about other sizes, but references then do not. */
static gboolean
load_given (Given *given, const GraftProver *prover, const GraftEvidence *evidence, GError **error)
{
  g_autoptr (GError) misfit = NULL;
  GraftClaimKind kind = prover->claim->kind;

  given->feeds = graft_evidence_load_feeds (evidence, prover->after, &misfit);
  given->fits_after = given->feeds != NULL;
  if (!given->fits_after && evidence->references == NULL
      && (kind == GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE || kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE
          || kind == GRAFT_CLAIM_WITHIN_ERROR))
    given->feeds = graft_evidence_load_feeds (evidence, prover->before, NULL);
  if (given->feeds == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&misfit));
      return FALSE;
    }
  return evidence->references == NULL
         || (given->references =
                 graft_values_read (evidence->references, prover->after, GRAFT_ROLE_OUTPUT, error))
                != NULL;
}

static gboolean
is_settled (const GraftProver *prover)
{
  return prover->verdict->kind >= GRAFT_VERDICT_UNVERIFIED || !graft_job_check (prover->job, NULL);
}

static void
check_outputs_kept (GraftProver *prover)
{
  for (guint i = 0; i < graft_graph_count (prover->before->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const char *name = graft_graph_get_entry (prover->before->graph, GRAFT_ROLE_OUTPUT, i)->value->name;
      const GraftValue *twin = graft_graph_find_local (prover->after->graph, name);

      if (twin == NULL || !graft_value_is_output (twin))
        {
          graft_prover_refute (prover, NULL, _ ("The changed model lacks the output “%s”."), name);
          return;
        }
    }
}

/* At another size there is nothing to compare with, but the model must run. Returns: whether it did */
static gboolean
run_at_other_size (GraftProver *prover, GHashTable *feeds)
{
  g_autoptr (GError) fault = NULL;
  g_autoptr (GraftRun) run = graft_prover_run (prover, prover->after, (GraftRunRequest){ feeds }, &fault);
  g_autofree char *sizes = graft_sample_describe (prover->after, feeds);

  if (run != NULL && graft_run_check (run, &prover->verdict->node, &fault))
    g_ptr_array_add (prover->verdict->tried, g_strdup_printf (_ ("%s, only run"), sizes));
  else if (g_error_matches (fault, GRAFT_ERROR, GRAFT_ERROR_LIMIT))
    graft_verdict_add_unreached (prover->verdict, _ ("The model could not be run on %s. %s"), sizes,
                                 fault->message);
  else
    graft_prover_refute (prover, NULL, _ ("The changed model does not run on %s. %s"), sizes, fault->message);
  return fault == NULL;
}

static void
try_other_sizes (GraftProver *prover)
{
  const GPtrArray *sizes = prover->claim->sizes;

  for (guint i = 0; i < (sizes != NULL ? sizes->len : 1) && !is_settled (prover); i++)
    {
      const GraftSampleOptions options = { i + 1, sizes != NULL ? sizes->pdata[i] : NULL, .variant = 1 };
      g_autoptr (GHashTable) feeds = graft_feeds_new ();

      graft_job_report (prover->job, -1, _ ("Running the new model at other sizes"));
      if (graft_sample_inputs (prover->after, &options, feeds, NULL)
          && !graft_prover_fits (feeds, prover->before))
        run_at_other_size (prover, feeds);
    }
}

/* Returns: whether @given was compared, or at least run */
static gboolean
compare_models (GraftProver *prover, const Given *given)
{
  const GraftClaim *claim = prover->claim;
  const GraftModel *after = prover->after;
  gboolean is_function = claim->kind == GRAFT_CLAIM_SAME_AS_FUNCTION, used = FALSE;

  if (!is_function)
    check_outputs_kept (prover);
  if (claim->general != NULL)
    prover->after = claim->general;

  if (given->feeds != NULL && !is_settled (prover))
    {
      graft_job_report (prover->job, -1, _ ("Comparing the results on your inputs"));
      if (claim->kind == GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE)
        used = graft_prover_try_batches (prover, given->feeds) == GRAFT_TRIAL_AGREES;
      else if (is_function || claim->kind != GRAFT_CLAIM_SAME_AT_OLD_SIZE
               || graft_prover_fits (given->feeds, prover->before))
        used = graft_prover_try (prover, given->feeds, FALSE) == GRAFT_TRIAL_AGREES;
      for (guint i = 0; i < prover->verdict->tried->len; i++)
        {
          g_autofree char *phrase = prover->verdict->tried->pdata[i];

          prover->verdict->tried->pdata[i] = g_strdup_printf (_ ("your own: %s"), phrase);
        }
      if (!used && prover->obstacle != NULL)
        graft_verdict_add_unreached (prover->verdict, _ ("Your inputs proved nothing. %s"),
                                     prover->obstacle->message);
    }

  guint n_given = prover->n_agreed;

  if (!is_settled (prover) && claim->kind == GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE)
    graft_prover_try_batches (prover, NULL);
  else if (!is_settled (prover))
    graft_prover_try_samples (prover);
  prover->verdict->needs_evidence |= used && prover->n_agreed == n_given;

  prover->after = after;
  if (claim->kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE && prover->n_agreed > 0)
    {
      if (!used && given->fits_after && given->references == NULL && !is_settled (prover))
        used = run_at_other_size (prover, given->feeds);
      try_other_sizes (prover);
    }
  return used;
}

static void
word_agreement (GraftProver *prover)
{
  GraftVerdict *verdict = prover->verdict;
  double error = graft_verdict_get_max_error (verdict), share = 0;
  guint count = prover->n_agreed;

  for (guint i = 0; i < verdict->outputs->len; i++)
    share = MAX (share, g_array_index (verdict->outputs, GraftOutputError, i).relative_error);
  if (prover->claim->kind == GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE)
    graft_verdict_set (
        verdict, GRAFT_VERDICT_VERIFIED,
        _ ("Each sample gives what the original gives for it alone, with a largest error of %.2g."), error);
  else if (prover->claim->kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE)
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       _ ("At the old size the outputs are as before, with a largest error of %.2g."), error);
  else if (prover->claim->kind == GRAFT_CLAIM_WITHIN_ERROR)
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       g_dngettext (GETTEXT_PACKAGE, "On %u sample no output is off by more than %.2g%%.",
                                    "On %u samples no output is off by more than %.2g%%.", count),
                       count, 100 * share);
  else if (prover->claim->kind == GRAFT_CLAIM_SAME_AS_FUNCTION && error == 0)
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       g_dngettext (GETTEXT_PACKAGE, "On %u sample the outputs are exactly those of %s.",
                                    "On %u samples the outputs are exactly those of %s.", count),
                       count, prover->claim->expect_title);
  else if (prover->claim->kind == GRAFT_CLAIM_SAME_AS_FUNCTION)
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       g_dngettext (GETTEXT_PACKAGE, "On %u sample the outputs are those of %s, within %.2g.",
                                    "On %u samples the outputs are those of %s, within %.2g.", count),
                       count, prover->claim->expect_title, error);
  else if (error == 0)
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       g_dngettext (GETTEXT_PACKAGE, "On %u sample the outputs are exactly as before.",
                                    "On %u samples the outputs are exactly as before.", count),
                       count);
  else
    graft_verdict_set (verdict, GRAFT_VERDICT_VERIFIED,
                       g_dngettext (GETTEXT_PACKAGE, "On %u sample the outputs differ by at most %.2g.",
                                    "On %u samples the outputs differ by at most %.2g.", count),
                       count, error);
}

static void
word_comparison (GraftProver *prover)
{
  if (prover->n_agreed > 0)
    {
      word_agreement (prover);
      if (prover->n_tipped > 0)
        graft_verdict_set (
            prover->verdict, GRAFT_VERDICT_PARTIAL,
            g_dngettext (GETTEXT_PACKAGE,
                         "On %u sample a small rounding error tips a sort, a threshold or a quantiser, and "
                         "the outputs differ. With each made to fall the same way: %s",
                         "On %u samples a small rounding error tips a sort, a threshold or a quantiser, and "
                         "the outputs differ. With each made to fall the same way: %s",
                         prover->n_tipped),
            prover->n_tipped, prover->verdict->summary);
      if (prover->claim->kind != GRAFT_CLAIM_SAME_AS_FUNCTION)
        graft_prover_find_unreached (prover, TRUE);
    }
  else if (prover->obstacle != NULL)
    graft_verdict_set (prover->verdict, GRAFT_VERDICT_UNVERIFIED, _ ("The model could not be run. %s"),
                       prover->obstacle->message);
  else
    graft_verdict_set (prover->verdict, GRAFT_VERDICT_UNVERIFIED, "%s",
                       _ ("The outputs are empty or hold only NaN and infinity."));
}

static gboolean
compare_references (GraftProver *prover, const Given *given, GError **error)
{
  GraftVerdict *verdict = prover->verdict;
  gboolean stands_alone = prover->n_agreed == 0;
  GraftTrialResult result = graft_prover_try_references (prover, given->feeds, given->references, error);

  if (result != GRAFT_TRIAL_AGREES)
    return result == GRAFT_TRIAL_ENDS;
  verdict->used_evidence = TRUE;
  verdict->needs_evidence |= verdict->kind == GRAFT_VERDICT_UNVERIFIED;
  graft_verdict_set (verdict, prover->n_tipped > 0 ? GRAFT_VERDICT_PARTIAL : GRAFT_VERDICT_VERIFIED, "%s%s%s",
                     stands_alone ? "" : verdict->summary, stands_alone ? "" : " ",
                     _ ("The outputs agree with your references."));
  return TRUE;
}

/* Returns: %FALSE if the user's data must serve and cannot */
static gboolean
settle_misfit (const GraftEvidence *evidence, GError **misfit, GError **error)
{
  if (*misfit != NULL && !evidence->is_optional)
    {
      g_propagate_error (error, g_steal_pointer (misfit));
      return FALSE;
    }
  g_clear_error (misfit);
  return TRUE;
}

GraftVerdict *
graft_prove (const GraftModel *before, const GraftModel *after, const GraftClaim *claim,
             const GraftEvidence *evidence, const GraftJob *job, GError **error)
{
  g_auto (GraftProver) prover = { claim->original != NULL ? claim->original : before,
                                  after,
                                  claim,
                                  job,
                                  { graft_job_get_cancellable (job) },
                                  claim->tolerance,
                                  graft_verdict_new (GRAFT_VERDICT_UNCHANGED, NULL),
                                  .entered = g_hash_table_new (NULL, NULL) };
  GraftVerdict *verdict = prover.verdict;
  g_autoptr (GError) misfit = NULL;
  g_auto (Given) given = { NULL };

  verdict->is_approximate = claim->kind == GRAFT_CLAIM_WITHIN_ERROR;
  if (prover.tolerance == 0)
    prover.tolerance =
        MAX (graft_model_suggest_tolerance (prover.before), graft_model_suggest_tolerance (after));
  if (evidence != NULL && evidence->tolerance > 0)
    {
      verdict->needs_evidence = evidence->tolerance > prover.tolerance;
      prover.tolerance = evidence->tolerance;
    }
  if (graft_evidence_has_sample (evidence) && !load_given (&given, &prover, evidence, &misfit))
    given_clear (&given);
  if (!settle_misfit (evidence, &misfit, error))
    return NULL;

  if (claim->kind == GRAFT_CLAIM_UNCHANGED)
    graft_verdict_set (verdict, GRAFT_VERDICT_UNCHANGED, "%s", _ ("No node had to change."));
  else if (claim->kind == GRAFT_CLAIM_NONE)
    graft_verdict_set (verdict, GRAFT_VERDICT_NOT_RUN, "%s",
                       _ ("A change of this kind is not compared with the original, which may be faulty or "
                          "meant to differ."));
  else
    verdict->used_evidence = compare_models (&prover, &given);
  if (evidence != NULL && evidence->runtime.name != NULL && !is_settled (&prover)
      && !graft_prover_ask_runtime (&prover, &evidence->runtime, given.fits_after ? given.feeds : NULL,
                                    error))
    return NULL;
  if (claim->kind != GRAFT_CLAIM_UNCHANGED && claim->kind != GRAFT_CLAIM_NONE && !is_settled (&prover))
    word_comparison (&prover);

  if (given.references != NULL && verdict->kind != GRAFT_VERDICT_REFUTED)
    compare_references (&prover, &given, &misfit);
  if (claim->kind == GRAFT_CLAIM_SAME_AT_OLD_SIZE && verdict->kind == GRAFT_VERDICT_VERIFIED
      && (given.references == NULL || misfit != NULL || graft_prover_fits (given.feeds, prover.before)))
    graft_verdict_set (
        verdict, GRAFT_VERDICT_PARTIAL, "%s %s", verdict->summary,
        _ ("The numbers at other sizes are inferred; references at a second size would prove them."));
  if (!graft_job_check (job, error) || !settle_misfit (evidence, &misfit, error))
    return NULL;
  return g_steal_pointer (&prover.verdict);
}
