/* Fixes are made in rounds, one code at a time, with a fresh check between them, since a fix may outdate
 * other findings. What a mended node has hidden is fixed in the same round. */
#include "line/address.h"
#include "transform/fix/downstream.h"
#include "transform/fix/remedy.h"

/* How much a round may infer downstream of its fixes, for each node of the model. */
#define READS_PER_NODE 64

/* Which findings to fix. */
typedef struct
{
  const char *code; /* nullable: only those of that code */
  GraftId node;     /* or 0: only those at that node */
  GraftId value;    /* or 0: only those at that value */
} FixOptions;

typedef struct
{
  GraftRewrite *rewrite;
  const FixOptions *options;
  GraftFindingCode code; /* if the options name one */
  const GraftJob *job;
  GHashTable *tried; /* findings, as text */
  guint n_fixed;
  gboolean rewired; /* a value was renamed, so what is now unused may be what a reader needs */
  GError *refusal;  /* the first */
} Fixer;

typedef struct
{
  GraftShapes *shapes;
  GPtrArray *findings;
  GHashTable *stale_entries; /* nullable */
  gint64 budget;
  GraftFindingCode code;
  gboolean tried, is_over;
} Round;

static void
round_clear (Round *round)
{
  g_clear_pointer (&round->shapes, graft_shapes_unref);
  g_clear_pointer (&round->findings, g_ptr_array_unref);
  g_clear_pointer (&round->stale_entries, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Round, round_clear)

static gboolean
has_place (const FixOptions *options)
{
  return options->node != 0 || options->value != 0;
}

static gboolean
is_wanted (const Fixer *self, const GraftFinding *finding)
{
  const FixOptions *options = self->options;

  return (options->code != NULL ? finding->code == self->code
                                : !(self->rewired && finding->code == GRAFT_FINDING_DEAD_NODE))
         && (options->node == 0 || finding->node == options->node)
         && (options->value == 0 || finding->value == options->value);
}

/* A slow fix covers the whole model at once, so it is tried once for all its findings. */
static gboolean
is_first_try (Fixer *self, const GraftFinding *finding, const GraftRemedy *remedy)
{
  gboolean own = remedy->kind != GRAFT_FIX_SLOW;

  return g_hash_table_add (self->tried, g_strdup_printf ("%d %d %u %u", finding->code, finding->flaw,
                                                         own ? finding->node : 0, own ? finding->value : 0));
}

/* Returns: %FALSE if the whole request fails */
static gboolean
apply (Fixer *self, const GraftRemedy *remedy, GraftFixSite *site, GError **error)
{
  const GraftFinding *finding = site->finding;
  gboolean optional = self->options->code == NULL && !has_place (self->options);
  g_autoptr (GError) refusal = NULL;

  site->job = self->job;
  site->rewrite = self->rewrite;
  if (remedy->apply (site, remedy->kind == GRAFT_FIX_SLOW && !optional ? error : &refusal))
    {
      self->n_fixed++;
      self->rewired |= finding->code == GRAFT_FINDING_DUPLICATE_NAME && finding->value != 0;
      return TRUE;
    }
  if (refusal == NULL)
    return FALSE;
  graft_report_add_note (self->rewrite->report, _ ("Skipped %s: %s"),
                         graft_finding_code_get_name (finding->code), refusal->message);
  if (self->refusal == NULL)
    self->refusal = g_steal_pointer (&refusal);
  return graft_job_check (self->job, error);
}

static gboolean
stops_inference (GraftFindingCode code)
{
  return code >= GRAFT_FINDING_BAD_ATTRIBUTE && code <= GRAFT_FINDING_SHAPE_MISMATCH;
}

/* @uncovered: receives the findings that the fix brings to light */
static gboolean
try_finding (Fixer *self, Round *round, const GraftFinding *finding, gboolean only_quick,
             GPtrArray *uncovered, GError **error)
{
  GraftModel *model = self->rewrite->model;
  GraftFixSite site = graft_fix_locate (model, round->shapes, finding);
  const GraftRemedy *remedy = is_wanted (self, finding) ? graft_fix_find_remedy (&site) : NULL;
  GraftId first_new = graft_model_node_id_limit (model);
  guint first_fault;

  if (remedy == NULL || (only_quick && remedy->kind != GRAFT_FIX_QUICK)
      || !is_first_try (self, finding, remedy))
    return TRUE;
  if (remedy->changes_results && self->options->code == NULL)
    {
      graft_report_add_note (self->rewrite->report, _ ("Skipped %s, whose fix changes the results: %s"),
                             graft_finding_code_get_name (finding->code), finding->message);
      return TRUE;
    }

  round->code = MAX (round->code, finding->code);
  round->tried = TRUE;
  round->is_over = remedy->kind == GRAFT_FIX_SLOW;
  site.stale_entries = &round->stale_entries;
  if (!graft_job_check (self->job, error) || !apply (self, remedy, &site, error))
    return FALSE;
  if (round->is_over || !stops_inference (finding->code))
    return TRUE;

  first_fault = graft_shapes_get_faults (round->shapes)->len;
  graft_fix_infer_downstream (model, round->shapes, graft_model_get_node (model, finding->node), first_new,
                              &round->budget);
  graft_check_faults (model, round->shapes, first_fault, uncovered);
  return TRUE;
}

/* Fixes the first code that has anything left to try. */
static gboolean
run_round (Fixer *self, Round *round, GError **error)
{
  g_autoptr (GPtrArray) uncovered = graft_findings_new ();

  round->budget = (gint64) READS_PER_NODE * graft_model_node_id_limit (self->rewrite->model);
  for (GraftFindingCode code = 0; code < GRAFT_N_FINDING_CODES && !round->tried; code++)
    for (guint i = 0; i < round->findings->len && !round->is_over; i++)
      if (((GraftFinding *) round->findings->pdata[i])->code == code
          && !try_finding (self, round, round->findings->pdata[i], FALSE, uncovered, error))
        return FALSE;

  /* A later code waits, since earlier ones may still hide what its fix needs to know. */
  for (guint i = 0; i < uncovered->len && !round->is_over; i++)
    if (((GraftFinding *) uncovered->pdata[i])->code <= round->code
        && !try_finding (self, round, uncovered->pdata[i], TRUE, uncovered, error))
      return FALSE;
  return TRUE;
}

static gboolean
conclude (Fixer *self, const GPtrArray *findings, GError **error)
{
  guint n_errors = graft_findings_count (findings, GRAFT_SEVERITY_ERROR);

  if (self->n_fixed == 0 && self->refusal != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->refusal));
      return FALSE;
    }
  for (guint i = 0;
       self->n_fixed == 0 && (self->options->code != NULL || has_place (self->options)) && i < findings->len;
       i++)
    if (is_wanted (self, findings->pdata[i]))
      return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("This has no automatic fix: %s"),
                         ((GraftFinding *) findings->pdata[i])->message);
  if (self->n_fixed == 0 && has_place (self->options))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("There is no such finding there."));
  if (self->n_fixed == 0)
    graft_report_add_note (self->rewrite->report, _ ("There was nothing that could be fixed."));
  if (n_errors > 0)
    graft_report_add_note (self->rewrite->report,
                           g_dngettext (GETTEXT_PACKAGE, "%u error remains.", "%u errors remain.", n_errors),
                           n_errors);
  return TRUE;
}

static gboolean
run_rounds (Fixer *self, GError **error)
{
  for (;;)
    {
      g_auto (Round) round = { graft_infer (self->rewrite->model, NULL, self->job, error) };

      if (round.shapes == NULL)
        return FALSE;
      round.findings = graft_check_graphs (self->rewrite->model, round.shapes);
      graft_check_frozen_batch (self->rewrite->model, round.shapes, round.findings, self->job);
      if (!run_round (self, &round, error))
        return FALSE;
      if (!round.tried)
        return conclude (self, round.findings, error);
    }
}

static gboolean
fix (GraftRewrite *rewrite, GError **error)
{
  GraftRequest *request = rewrite->request;
  const char *node_word = graft_request_get_option (request, "--node", 0);
  const char *value_word = graft_request_get_option (request, "--value", 0);
  FixOptions options = { graft_request_get (request, 0) };
  g_autoptr (GHashTable) tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Fixer self = { rewrite, &options, .job = rewrite->job, .tried = tried };
  gboolean done;
  const GraftNode *node = NULL;
  const GraftValue *value = NULL;

  if ((node_word != NULL && (node = graft_address_find_node (request->graph, node_word, error)) == NULL)
      || (value_word != NULL
          && (value = graft_address_find_value (request->graph, value_word, error)) == NULL))
    return FALSE;

  options.node = node != NULL ? node->id : 0;
  options.value = value != NULL ? value->id : 0;
  if (options.code == NULL)
    graft_request_describe (request, _ ("Fix the problems"));
  else if (node == NULL && value == NULL)
    graft_request_describe (request, _ ("Fix every %s problem"), options.code);
  else
    graft_request_describe (request, _ ("Fix the %s problem at “%s”"), options.code,
                            node != NULL ? graft_node_get_label (node) : value->name);
  done = (options.code == NULL || graft_finding_code_parse (options.code, &self.code, error))
         && run_rounds (&self, error);
  g_clear_error (&self.refusal);
  return done;
}

const GraftTransform graft_fix = { "fix", "[CODE] [--node NODE] [--value VALUE] [--in GRAPH]...", fix,
                                   GRAFT_CLAIM_NONE };
