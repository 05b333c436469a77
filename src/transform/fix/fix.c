/* Fixes are made in rounds, one code at a time, with a fresh check between them: a fault hides what lies
 * past it, and a fix may outdate other findings. */
#include "line/address.h"
#include "transform/fix/remedy.h"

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

gboolean
graft_fix_note (GraftFixSite *site, const char *format, ...)
{
  const GraftNode *node = site->node != NULL    ? site->node
                          : site->value != NULL ? site->value->producer
                                                : NULL;
  g_autofree char *text = NULL;
  va_list args;

  if (site->rewrite == NULL)
    return TRUE;
  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  graft_report_add_change (site->rewrite->report, node, "%s", text);
  return TRUE;
}

static GraftFixSite
locate (const GraftModel *model, const GraftShapes *shapes, const GraftFinding *finding)
{
  return (GraftFixSite){ (GraftModel *) model,
                         shapes,
                         graft_model_get_graph (model, finding->graph),
                         graft_model_get_node (model, finding->node),
                         graft_model_get_value (model, finding->value),
                         finding };
}

static const GraftRemedy *
find_remedy (const GraftFixSite *site, const GraftFinding *finding)
{
  static const GraftRemedy *const tables[] = { graft_structure_remedies, graft_shape_remedies,
                                               graft_operator_remedies,  graft_form_remedies,
                                               graft_interface_remedies, graft_training_remedies };

  /* An earlier fix of the round may have taken it away. */
  if (site->graph == NULL || (finding->node != 0 && site->node == NULL)
      || (finding->value != 0 && site->value == NULL))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftRemedy *remedy = tables[i]; remedy->label != NULL; remedy++)
      if (remedy->code == finding->code && remedy->flaw == finding->flaw
          && (remedy->suits == NULL || remedy->suits (site)))
        return remedy;
  return NULL;
}

static gboolean
would_succeed (const GraftRemedy *remedy, const GraftFixSite *site)
{
  g_autoptr (GraftModel) copy = graft_model_copy (site->model);
  GraftFixSite trial = locate (copy, site->shapes, site->finding);

  return remedy->apply (&trial, NULL);
}

GraftFixKind
graft_fix_describe (const GraftModel *model, const GraftShapes *shapes, const GraftFinding *finding,
                    const char **label)
{
  GraftFixSite site = locate (model, shapes, finding);
  const GraftRemedy *remedy = find_remedy (&site, finding);

  if (remedy != NULL && remedy->may_refuse && !would_succeed (remedy, &site))
    remedy = NULL;
  if (label != NULL)
    *label = remedy != NULL ? _ (remedy->label) : NULL;
  return remedy != NULL ? remedy->kind : GRAFT_FIX_NONE;
}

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
apply (Fixer *self, const GraftRemedy *remedy, GraftFixSite *site, const GraftFinding *finding,
       GError **error)
{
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

/* Fixes the first code that has anything left to try. @tried: (out) */
static gboolean
run_round (Fixer *self, const GraftShapes *shapes, const GPtrArray *findings, gboolean *tried, GError **error)
{
  *tried = FALSE;
  for (GraftFindingCode code = 0; code < GRAFT_N_FINDING_CODES && !*tried; code++)
    for (guint i = 0; i < findings->len; i++)
      {
        const GraftFinding *finding = findings->pdata[i];
        GraftFixSite site = locate (self->rewrite->model, shapes, finding);
        const GraftRemedy *remedy =
            finding->code == code && is_wanted (self, finding) ? find_remedy (&site, finding) : NULL;

        if (remedy == NULL || !is_first_try (self, finding, remedy))
          continue;
        if (remedy->changes_results && self->options->code == NULL)
          {
            graft_report_add_note (self->rewrite->report, _ ("Skipped %s, whose fix changes the results: %s"),
                                   graft_finding_code_get_name (code), finding->message);
            continue;
          }
        *tried = TRUE;
        if (!graft_job_check (self->job, error) || !apply (self, remedy, &site, finding, error))
          return FALSE;
        if (remedy->kind == GRAFT_FIX_SLOW)
          return TRUE;
      }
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
      g_autoptr (GraftShapes) shapes = graft_infer (self->rewrite->model, NULL, self->job, error);
      g_autoptr (GPtrArray) findings =
          shapes != NULL ? graft_check_graphs (self->rewrite->model, shapes) : NULL;
      gboolean tried;

      if (findings == NULL)
        return FALSE;
      graft_check_frozen_batch (self->rewrite->model, shapes, findings, self->job);
      if (!run_round (self, shapes, findings, &tried, error))
        return FALSE;
      if (!tried)
        return conclude (self, findings, error);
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
