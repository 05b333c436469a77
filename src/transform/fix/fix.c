/* Fixes are made in rounds, one code at a time, with a fresh check between them: a fault hides what lies
 * past it, and a fix may outdate other findings. */
#include "transform/fix/remedy.h"

typedef struct
{
  GraftModel *model;
  const GraftFixOptions *options;
  GraftFindingCode code; /* if the options name one */
  const GraftJob *job;
  GString *report;
  GHashTable *tried; /* findings, as text */
  guint n_fixed;
  gboolean rewired; /* a value was renamed, so what is now unused may be what a reader needs */
  GError *refusal;  /* the first */
} Fixer;

gboolean
graft_fix_note (GraftFixSite *site, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (site->report, format, args);
  va_end (args);
  g_string_append_c (site->report, '\n');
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
                         finding->holds_batch };
}

static const GraftRemedy *
find_remedy (const GraftFixSite *site, const GraftFinding *finding)
{
  static const GraftRemedy *const tables[] = { graft_structure_remedies, graft_shape_remedies,
                                               graft_operator_remedies };

  /* An earlier fix of the round may have taken it away. */
  if (site->graph == NULL || (finding->node != 0 && site->node == NULL)
      || (finding->value != 0 && site->value == NULL))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftRemedy *remedy = tables[i]; remedy->label != NULL; remedy++)
      if (remedy->code == finding->code && (remedy->suits == NULL || remedy->suits (site)))
        return remedy;
  return NULL;
}

GraftFixKind
graft_fix_describe (const GraftModel *model, const GraftShapes *shapes, const GraftFinding *finding,
                    const char **label)
{
  GraftFixSite site = locate (model, shapes, finding);
  const GraftRemedy *remedy = find_remedy (&site, finding);

  if (label != NULL)
    *label = remedy != NULL ? _ (remedy->label) : NULL;
  return remedy != NULL ? remedy->kind : GRAFT_FIX_NONE;
}

static gboolean
has_place (const GraftFixOptions *options)
{
  return options->node != 0 || options->value != 0;
}

static gboolean
is_wanted (const Fixer *self, const GraftFinding *finding)
{
  const GraftFixOptions *options = self->options;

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

  return g_hash_table_add (self->tried, g_strdup_printf ("%d %u %u", finding->code, own ? finding->node : 0,
                                                         own ? finding->value : 0));
}

/* A slow fix that fails leaves its model half changed, so where others are to go on it is tried on a copy. */
static gboolean
would_succeed (const Fixer *self, const GraftRemedy *remedy, const GraftFixSite *site,
               const GraftFinding *finding, GError **error)
{
  g_autoptr (GraftModel) copy = graft_model_copy (self->model);
  g_autoptr (GString) unused = g_string_new (NULL);
  GraftFixSite trial = locate (copy, site->shapes, finding);

  trial.job = site->job;
  trial.allow_unverified = site->allow_unverified;
  trial.report = unused;
  return remedy->apply (&trial, error);
}

/* Returns: %FALSE if the whole request fails */
static gboolean
apply (Fixer *self, const GraftRemedy *remedy, GraftFixSite *site, const GraftFinding *finding,
       GError **error)
{
  gboolean slow = remedy->kind == GRAFT_FIX_SLOW,
           optional = self->options->code == NULL && !has_place (self->options);
  g_autoptr (GError) refusal = NULL;

  site->job = self->job;
  site->allow_unverified = self->options->allow_unverified;
  site->report = self->report;
  if (!(slow && optional) || would_succeed (self, remedy, site, finding, &refusal))
    {
      if (remedy->apply (site, slow ? error : &refusal))
        {
          self->n_fixed++;
          self->rewired |= finding->code == GRAFT_FINDING_DUPLICATE_NAME && finding->value != 0;
          return TRUE;
        }
      if (slow)
        return FALSE;
    }
  graft_fix_note (site, _ ("Skipped %s: %s"), graft_finding_code_get_name (finding->code), refusal->message);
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
        GraftFixSite site = locate (self->model, shapes, finding);
        const GraftRemedy *remedy =
            finding->code == code && is_wanted (self, finding) ? find_remedy (&site, finding) : NULL;

        if (remedy == NULL || !is_first_try (self, finding, remedy))
          continue;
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
    g_string_append_printf (self->report, "%s\n", _ ("There was nothing that could be fixed."));
  if (n_errors > 0)
    g_string_append_printf (
        self->report, g_dngettext (GETTEXT_PACKAGE, "%u error remains.\n", "%u errors remain.\n", n_errors),
        n_errors);
  return TRUE;
}

static gboolean
run_rounds (Fixer *self, GError **error)
{
  for (;;)
    {
      g_autoptr (GraftShapes) shapes = graft_infer (self->model, NULL, self->job, error);
      g_autoptr (GPtrArray) findings = shapes != NULL ? graft_check_graphs (self->model, shapes) : NULL;
      gboolean tried;

      if (findings == NULL)
        return FALSE;
      graft_check_frozen_batch (self->model, shapes, findings, self->job);
      if (!run_round (self, shapes, findings, &tried, error))
        return FALSE;
      if (!tried)
        return conclude (self, findings, error);
    }
}

gboolean
graft_fix (GraftModel *model, const GraftFixOptions *options, GString *report, const GraftJob *job,
           GError **error)
{
  g_autoptr (GHashTable) tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) unread = g_string_new (NULL);
  Fixer self = { model, options, .job = job, .report = report != NULL ? report : unread, .tried = tried };
  gboolean done = (options->code == NULL || graft_finding_code_parse (options->code, &self.code, error))
                  && run_rounds (&self, error);

  g_clear_error (&self.refusal);
  return done;
}
