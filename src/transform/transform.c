#include "transform/transform.h"

#include "check/check.h"
#include "inputs/sample-shapes.h"
#include "run/session.h"

#define SKIP_PROOF "--unverified"
#define MAX_ATTEMPTS 8

typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} Kept;

typedef struct _GraftRunner
{
  const GraftTransform *transform;
  const char *const *words;
  const GraftModel *model;
  GraftTransformOptions options;
  gboolean skips_proof;
  gboolean is_inner;
  gboolean kept_sizes_apart;
  GArray *kept;

  /* Of the attempt under way. */
  GraftVerb verb;
  GraftRequest request;
  GraftRewrite rewrite;
  guint n_inner_changes;
  GraftShapes *result_shapes;
} GraftRunner;

static GraftReport *run (GraftRunner *runner, GraftModel **result, GraftShapes **shapes);

gboolean
graft_rewrite_refuse (GraftRewrite *rewrite, const GraftNode *node, GError **error, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (node == NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED, "%s", cause);

  rewrite->report->culprit = node->id;
  /* Translators: a node, its operator, and why a transform cannot go on there */
  return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” (%s): %s"), graft_node_get_label (node),
                     node->op_type, cause);
}

gpointer
graft_rewrite_keep (GraftRewrite *rewrite, gpointer data, GDestroyNotify destroy)
{
  if (data != NULL)
    g_array_append_vals (rewrite->runner->kept, &(Kept){ data, destroy }, 1);
  return data;
}

GraftShapes *
graft_rewrite_infer (GraftRewrite *rewrite, const GraftModel *model, const GraftShapes *declared,
                     GError **error)
{
  g_autoptr (GHashTable) types =
      rewrite->takes_sizes_as_equal ? graft_feeds_new () : graft_model_dup_sizes_apart (model);

  rewrite->runner->kept_sizes_apart |= g_hash_table_size (types) > 0;
  if (declared != NULL && g_hash_table_size (types) == 0)
    return graft_shapes_ref (declared);
  return graft_infer (model, &(GraftInferOptions){ types, .earlier = rewrite->shapes }, rewrite->job, error);
}

static void
sort_graphs (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    graft_graph_sort (graphs->pdata[i]);
}

static void
start_from (GraftRewrite *rewrite, const GraftModel *model, const GraftShapes *shapes)
{
  rewrite->before = graft_rewrite_keep (rewrite, graft_model_ref (model), (GDestroyNotify) graft_model_unref);
  rewrite->shapes =
      graft_rewrite_keep (rewrite, graft_shapes_ref (shapes), (GDestroyNotify) graft_shapes_unref);
  rewrite->model = graft_rewrite_keep (rewrite, graft_model_copy (model), (GDestroyNotify) graft_model_unref);
  sort_graphs (rewrite->model);
  rewrite->request->model = rewrite->model;
  rewrite->request->shapes = shapes;
  rewrite->request->graph = rewrite->model->graph;
}

gboolean
graft_rewrite_run (GraftRewrite *rewrite, const GraftTransform *transform, const char *const *words,
                   GError **error)
{
  GraftRunner *outer = rewrite->runner;
  g_autoptr (GraftModel) model = graft_model_copy (rewrite->model);
  GraftRunner inner = {
    transform, words != NULL ? words : (const char *[]){ NULL }, model, outer->options, outer->skips_proof,
    TRUE
  };
  GraftEvidence evidence = *rewrite->evidence;
  g_autoptr (GraftModel) result = NULL;
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GraftReport) report = NULL;

  graft_model_freeze (model);
  evidence.is_optional = TRUE;
  evidence.runtime.name = NULL;
  inner.options.evidence = &evidence;
  inner.options.shapes = NULL;
  report = run (&inner, &result, &shapes);
  if (result == NULL)
    {
      rewrite->report->culprit = report->culprit;
      g_propagate_error (error, g_steal_pointer (&report->refusal));
      return FALSE;
    }
  outer->n_inner_changes += report->explains_changes ? report->changes->len : 0;
  graft_verdict_merge (rewrite->report->verdict, report->verdict);
  graft_report_absorb (rewrite->report, report);
  start_from (rewrite, result, shapes);
  return TRUE;
}

static const GraftFinding *
find_error (const GPtrArray *findings)
{
  for (guint i = 0; i < findings->len; i++)
    if (((const GraftFinding *) findings->pdata[i])->severity == GRAFT_SEVERITY_ERROR)
      return findings->pdata[i];
  return NULL;
}

/* A run leaves out dead nodes, branches not taken and declared shapes, but a runtime loads them all. */
static gboolean
check_still_valid (GraftRunner *runner, GError **error)
{
  GraftRewrite *rewrite = &runner->rewrite;
  g_autoptr (GPtrArray) now = graft_check_graphs (rewrite->model, runner->result_shapes);
  const GraftFinding *fault = find_error (now);
  g_autoptr (GPtrArray) earlier =
      fault != NULL ? graft_check_graphs (rewrite->before, rewrite->shapes) : NULL;

  if (fault == NULL || find_error (earlier) != NULL)
    return TRUE;
  return graft_rewrite_refuse (rewrite, graft_model_get_node (rewrite->model, fault->node), error,
                               _ ("The result would not be a valid model. %s"), fault->message);
}

static GraftVerdict *
prove (GraftRunner *runner, GError **error)
{
  GraftRewrite *rewrite = &runner->rewrite;
  GraftClaim claim = rewrite->claim;

  /* All that it did was to run others. */
  if (claim.kind == GRAFT_CLAIM_NONE && rewrite->report->changes->len == runner->n_inner_changes)
    claim.kind = GRAFT_CLAIM_UNCHANGED;
  if (runner->skips_proof && claim.kind != GRAFT_CLAIM_UNCHANGED)
    return graft_verdict_new (GRAFT_VERDICT_NOT_RUN, _ ("The proof was skipped."));
  return graft_prove (rewrite->before, rewrite->model, &claim, runner->skips_proof ? NULL : rewrite->evidence,
                      rewrite->job, error);
}

static gboolean
attempt (GraftRunner *runner, GError **error)
{
  GraftRewrite *rewrite = &runner->rewrite;
  g_autoptr (GraftVerdict) verdict = NULL;

  graft_request_clear (&runner->request);
  runner->request = (GraftRequest){ .folder = runner->options.folder, .job = runner->options.job };
  runner->n_inner_changes = 0;
  rewrite->claim =
      (GraftClaim){ runner->transform->claim, .takes_sizes_as_equal = rewrite->takes_sizes_as_equal };
  rewrite->can_retry = FALSE;
  start_from (rewrite, runner->model, runner->options.shapes);
  if (!graft_request_parse (&runner->request, &runner->verb, runner->words, error))
    return FALSE;

  runner->skips_proof |= graft_request_has_option (&runner->request, SKIP_PROOF);
  rewrite->can_count_on_proof = !runner->skips_proof;
  if (!runner->transform->rewrite (rewrite, error))
    return FALSE;

  sort_graphs (rewrite->model);
  graft_model_freeze (rewrite->model);
  runner->result_shapes = graft_rewrite_keep (
      rewrite,
      graft_infer (rewrite->model, &(GraftInferOptions){ .earlier = rewrite->shapes }, rewrite->job, error),
      (GDestroyNotify) graft_shapes_unref);
  if (runner->result_shapes == NULL
      || (rewrite->claim.kind != GRAFT_CLAIM_NONE && !check_still_valid (runner, error))
      || (verdict = prove (runner, error)) == NULL)
    return FALSE;
  graft_verdict_merge (rewrite->report->verdict, verdict);
  return TRUE;
}

static void
start_new_report (GraftRunner *runner)
{
  graft_rewrite_keep (&runner->rewrite, runner->rewrite.report, (GDestroyNotify) graft_report_unref);
  runner->rewrite.report = graft_report_new (runner->transform->name);
}

static gboolean
attempt_with_any_sizes (GraftRunner *runner, GError **error)
{
  GraftRewrite *rewrite = &runner->rewrite;
  g_autoptr (GError) cause = NULL;

  if (attempt (runner, &cause))
    return TRUE;
  if (!runner->kept_sizes_apart || rewrite->takes_sizes_as_equal
      || !g_error_matches (cause, GRAFT_ERROR, GRAFT_ERROR_REFUSED))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  rewrite->takes_sizes_as_equal = TRUE;
  start_new_report (runner);
  graft_report_add_condition (rewrite->report,
                              _ ("Axes of the inputs that share a name must have the same size."));
  return attempt (runner, error);
}

static gboolean
attempt_until_settled (GraftRunner *runner, GError **error)
{
  GraftRewrite *rewrite = &runner->rewrite;

  for (;; rewrite->attempt++)
    {
      if (!attempt_with_any_sizes (runner, error))
        return FALSE;
      if (rewrite->report->verdict->kind != GRAFT_VERDICT_REFUTED)
        return TRUE;
      if (!rewrite->can_retry || rewrite->attempt + 1 == MAX_ATTEMPTS)
        break;
      rewrite->refuted = rewrite->report->verdict;
      start_new_report (runner);
    }
  rewrite->report->culprit = rewrite->report->verdict->node;
  return graft_fail (error, GRAFT_ERROR_REFUSED, "%s", rewrite->report->verdict->summary);
}

/* The line must give the same model again, without the user's data and without asking twice. */
static void
write_line (GraftRunner *runner, GraftReport *report)
{
  GString *line = g_string_new (NULL);
  gboolean lacks_consent = report->verdict->kind == GRAFT_VERDICT_UNVERIFIED;

  if (lacks_consent || report->verdict->needs_evidence)
    graft_request_add_option (&runner->request, SKIP_PROOF, NULL);
  if (lacks_consent)
    graft_fail (&report->refusal, GRAFT_ERROR_UNVERIFIED, _ ("The result is not verified. %s"),
                report->verdict->summary);
  graft_request_write (&runner->request, line);
  report->line = g_string_free (line, FALSE);
  report->description = g_steal_pointer (&runner->request.description);
}

static GraftReport *
run (GraftRunner *runner, GraftModel **result, GraftShapes **shapes)
{
  static const GraftEvidence no_evidence;
  g_autofree char *usage = graft_transform_dup_usage (runner->transform);
  GraftTransformOptions *options = &runner->options;
  GraftRewrite *rewrite = &runner->rewrite;
  GError *refusal = NULL;

  runner->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  runner->verb = (GraftVerb){ runner->transform->name, usage, .flags = GRAFT_VERB_WHOLE_MODEL };
  *rewrite = (GraftRewrite){ .request = &runner->request,
                             .evidence = options->evidence != NULL ? options->evidence : &no_evidence,
                             .job = options->job,
                             .report = graft_report_new (runner->transform->name),
                             .is_inner = runner->is_inner,
                             .runner = runner };
  if (options->shapes == NULL)
    options->shapes = graft_rewrite_keep (rewrite, graft_infer (runner->model, NULL, options->job, &refusal),
                                          (GDestroyNotify) graft_shapes_unref);

  if (options->shapes != NULL && attempt_until_settled (runner, &refusal))
    {
      graft_report_compare (rewrite->report, runner->model, rewrite->model);
      write_line (runner, rewrite->report);
      *result = graft_model_ref (rewrite->model);
      if (shapes != NULL)
        *shapes = graft_shapes_ref (runner->result_shapes);
    }
  else
    {
      graft_verdict_set (rewrite->report->verdict, GRAFT_VERDICT_REFUTED, "%s", refusal->message);
      rewrite->report->refusal = refusal;
    }

  graft_request_clear (&runner->request);
  for (guint i = runner->kept->len; i-- > 0;)
    g_array_index (runner->kept, Kept, i).destroy (g_array_index (runner->kept, Kept, i).data);
  g_array_unref (runner->kept);
  return rewrite->report;
}

GraftReport *
graft_transform_run (const GraftTransform *transform, const char *const *words, const GraftModel *model,
                     const GraftTransformOptions *options, GraftModel **result, GraftShapes **shapes)
{
  *result = NULL;
  return run (&(GraftRunner){ transform, words, model, *options }, result, shapes);
}

char *
graft_transform_dup_usage (const GraftTransform *transform)
{
  return g_strconcat (transform->usage, *transform->usage != '\0' ? " " : "", "[" SKIP_PROOF "]", NULL);
}
