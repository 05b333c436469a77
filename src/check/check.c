#include "check/checker.h"

static const struct
{
  const char *name, *title;
  GraftSeverity severity; /* unless a check knows better */
} codes[GRAFT_N_FINDING_CODES] = {
  [GRAFT_FINDING_IR_VERSION] = { "ir-version", N_ ("IR version does not fit") },
  [GRAFT_FINDING_MISSING_DATA] = { "missing-data", N_ ("Weights are missing") },
  [GRAFT_FINDING_BAD_TENSOR] = { "bad-tensor", N_ ("Damaged tensor") },
  [GRAFT_FINDING_DUPLICATE_NAME] = { "duplicate-name", N_ ("Name used twice") },
  [GRAFT_FINDING_UNDEFINED_VALUE] = { "undefined-value", N_ ("Undefined value") },
  [GRAFT_FINDING_CYCLE] = { "cycle", N_ ("Cycle") },
  [GRAFT_FINDING_UNSORTED_NODES] = { "unsorted-nodes", N_ ("Nodes out of order"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_BAD_GRAPH] = { "bad-graph", N_ ("Malformed graph") },
  [GRAFT_FINDING_MISSING_OPSET] = { "missing-opset", N_ ("Domain not imported") },
  [GRAFT_FINDING_BAD_ATTRIBUTE] = { "bad-attribute", N_ ("Wrong attribute") },
  [GRAFT_FINDING_BAD_ARITY] = { "bad-arity", N_ ("Wrong inputs or outputs") },
  [GRAFT_FINDING_TYPE_MISMATCH] = { "type-mismatch", N_ ("Types do not match") },
  [GRAFT_FINDING_UNKNOWN_OP] = { "unknown-op", N_ ("Unknown operator") },
  [GRAFT_FINDING_OP_NOT_IN_OPSET] = { "op-not-in-opset", N_ ("Operator not in this opset") },
  [GRAFT_FINDING_SHAPE_MISMATCH] = { "shape-mismatch", N_ ("Shapes do not match") },
  [GRAFT_FINDING_BAD_VALUE] = { "bad-value", N_ ("Impossible value") },
  [GRAFT_FINDING_NEGATIVE_DIM] = { "negative-dim", N_ ("Negative size"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_FROZEN_DIM] = { "frozen-dim", N_ ("Frozen size"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_STALE_SHAPE] = { "stale-shape", N_ ("Stale shape"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_MISSING_TYPE] = { "missing-type", N_ ("Type is missing") },
  [GRAFT_FINDING_TRAINING_MODE] = { "training-mode", N_ ("Training mode"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_PARTIAL_BATCH] = { "partial-batch", N_ ("Samples are left out"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_MIXED_SAMPLES] = { "mixed-samples", N_ ("Samples are mixed"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_DUPLICATE_OUTPUT] = { "duplicate-output", N_ ("Output listed twice"),
                                       GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_WEIGHTS_AS_INPUTS] = { "weights-as-inputs", N_ ("Weights listed as inputs"),
                                        GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_DATA_LOCATION] = { "data-location", N_ ("Data file that others refuse"),
                                    GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_NON_FINITE] = { "non-finite", N_ ("NaN or infinity"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_NO_OUTPUT] = { "no-output", N_ ("No outputs"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_DEAD_NODE] = { "dead-node", N_ ("Unused"), GRAFT_SEVERITY_WARNING },
  [GRAFT_FINDING_TARGET_VERSION] = { "target-version", N_ ("Too new for the runtime") },
  [GRAFT_FINDING_TARGET_OPERATOR] = { "target-operator", N_ ("Not in the runtime") },
  [GRAFT_FINDING_TARGET_LIMIT] = { "target-limit", N_ ("Past a limit of the runtime") },
  [GRAFT_FINDING_NOT_CHECKED] = { "not-checked", N_ ("Not checked"), GRAFT_SEVERITY_WARNING },
};

const char *
graft_finding_code_get_name (GraftFindingCode code)
{
  return codes[code].name;
}

const char *
graft_finding_code_get_title (GraftFindingCode code)
{
  return _ (codes[code].title);
}

gboolean
graft_finding_code_parse (const char *name, GraftFindingCode *code, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (*code = 0; *code < GRAFT_N_FINDING_CODES; ++*code)
    if (g_str_equal (codes[*code].name, name))
      return TRUE;
    else
      g_string_append_printf (known, "%s%s", *code > 0 ? ", " : "", codes[*code].name);
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a finding code. The codes are: %s."), name,
                     known->str);
}

static void
finding_free (gpointer data)
{
  GraftFinding *finding = data;

  g_free (finding->message);
  g_free (finding->advice);
  g_free (finding);
}

GPtrArray *
graft_findings_new (void)
{
  return g_ptr_array_new_with_free_func (finding_free);
}

static int
compare_findings (gconstpointer first, gconstpointer second)
{
  const GraftFinding *a = *(GraftFinding *const *) first, *b = *(GraftFinding *const *) second;

  return a->severity != b->severity ? (int) a->severity - (int) b->severity : (int) a->code - (int) b->code;
}

void
graft_findings_sort (GPtrArray *findings)
{
  g_ptr_array_sort (findings, compare_findings);
}

guint
graft_findings_count (const GPtrArray *findings, GraftSeverity severity)
{
  guint count = 0;

  for (guint i = 0; i < findings->len; i++)
    count += ((GraftFinding *) findings->pdata[i])->severity == severity;
  return count;
}

char *
graft_findings_dup_summary (const GPtrArray *findings)
{
  guint n_errors = graft_findings_count (findings, GRAFT_SEVERITY_ERROR),
        n_warnings = findings->len - n_errors;
  g_autofree char *errors =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u error", "%u errors", n_errors), n_errors);
  g_autofree char *warnings =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u warning", "%u warnings", n_warnings), n_warnings);

  if (n_errors > 0 && n_warnings > 0)
    /* Translators: as in "1 error, 2 warnings". */
    return g_strdup_printf (_ ("%s, %s"), errors, warnings);
  return g_strdup (n_errors > 0 ? errors : n_warnings > 0 ? warnings : _ ("No problems found"));
}

/* The messages of errors come with and without a full stop. */
static char *G_GNUC_PRINTF (1, 0) dup_sentence (const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  const char *stop = C_ ("end of a sentence", ".");

  return g_strconcat (
      text,
      g_str_has_suffix (text, stop) || g_str_has_suffix (text, ".") || g_str_has_suffix (text, "?") ? ""
                                                                                                    : stop,
      NULL);
}

GraftFinding *
graft_checker_add (GraftChecker *self, GraftFindingCode code, const GraftNode *node, const GraftValue *value,
                   const char *advice, const char *format, ...)
{
  GraftFinding *finding = g_new (GraftFinding, 1);
  const GraftGraph *graph = node != NULL ? node->graph : value != NULL ? value->graph : self->model->graph;
  va_list args;

  va_start (args, format);
  *finding = (GraftFinding){
    code,
    codes[code].severity,
    graph->id,
    node != NULL ? node->id : 0,
    value != NULL ? value->id : 0,
    dup_sentence (format, args),
    g_strdup (advice),
  };
  va_end (args);
  g_ptr_array_add (self->findings, finding);
  return finding;
}

void
graft_finding_extend (GraftFinding *finding, const char *format, ...)
{
  g_autofree char *earlier = finding->message;
  g_autofree char *more = NULL;
  va_list args;

  va_start (args, format);
  more = dup_sentence (format, args);
  va_end (args);
  finding->message = g_strconcat (earlier, " ", more, NULL);
}

void
graft_finding_extend_to_others (GraftFinding *finding, guint n_others)
{
  graft_finding_extend (finding,
                        g_dngettext (GETTEXT_PACKAGE, "The same holds for %u more node.",
                                     "The same holds for %u more nodes.", n_others),
                        n_others);
}

GraftNode *
graft_checker_find_reader (const GraftValue *value)
{
  GraftNode *reader = NULL;

  for (guint i = 0; i < value->n_uses; i++)
    if (reader == NULL || value->uses[i].node->id < reader->id)
      reader = value->uses[i].node;
  return reader;
}

/* A broken link leaves its source unused, which is no fault of its own. */
static gboolean
has_broken_link (const GPtrArray *findings)
{
  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];

      if (finding->value != 0
          && (finding->code == GRAFT_FINDING_UNDEFINED_VALUE || finding->code == GRAFT_FINDING_CYCLE
              || finding->code == GRAFT_FINDING_DUPLICATE_NAME))
        return TRUE;
    }
  return FALSE;
}

/* Past a frozen size the shapes are those of a mended model. */
static gboolean
has_sound_shapes (const GPtrArray *findings)
{
  for (guint i = 0; i < findings->len; i++)
    if (((GraftFinding *) findings->pdata[i])->code == GRAFT_FINDING_FROZEN_DIM)
      return FALSE;
  return graft_findings_count (findings, GRAFT_SEVERITY_ERROR) == 0;
}

GPtrArray *
graft_check_graphs (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  GraftChecker checker = { model, shapes, graphs, graft_findings_new () };

  graft_check_versions (&checker);
  graft_check_stored_data (&checker);
  graft_check_names (&checker);
  graft_check_order (&checker);
  graft_check_nodes (&checker);
  graft_check_strict_nodes (&checker);
  graft_check_form (&checker);
  graft_check_declarations (&checker);
  graft_check_interface (&checker);
  graft_check_training (&checker);
  if (has_sound_shapes (checker.findings))
    graft_check_batch_use (&checker);
  if (!has_broken_link (checker.findings))
    graft_check_use (&checker);
  graft_findings_sort (checker.findings);
  return checker.findings;
}
