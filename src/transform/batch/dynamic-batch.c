#include "transform/batch/dynamic-batch.h"

#include "edit/build.h"
#include "transform/batch/mend.h"
#include "transform/batch/report.h"
#include "transform/batch/verify.h"

#define MAX_FIXED_SIZE 1000000

typedef struct
{
  GraftModel *model;
  const GraftBatchOptions *options;
  GraftBatchReport *report;
  const GraftJob *job;
} Request;

static void
sort_graphs (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    graft_graph_sort (graphs->pdata[i]);
}

static GraftBatchPlan *
start_plan (const Request *request, GError **error)
{
  GraftBatchPlan *plan = graft_batch_plan_new (request->model, request->options->symbol,
                                               request->options->axes, request->job, error);

  if (plan != NULL)
    graft_batch_report_set_inputs (request->report, plan);
  return plan;
}

static gboolean
has_batched_call (const GraftBatchPlan *plan)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (plan->model);

  for (guint i = 0; i < graphs->len && plan->model->functions->len > 0; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_model_find_function (plan->model, node) != NULL
          && graft_batch_plan_get_place (plan, graft_node_get_output (node, 0)).kind != GRAFT_PLACE_NONE)
        return TRUE;
  return FALSE;
}

/* A function's body serves calls with the batch in different places, and a branch that the frozen size
 * rules out may make no sense. Both are opened up only if the batch gets there. */
static GraftBatchPlan *
make_plan (const Request *request, GError **error)
{
  g_autoptr (GraftBatchPlan) plan = start_plan (request, error);
  g_autoptr (GError) refusal = NULL;
  guint n_inlined = 0;

  if (plan == NULL)
    return NULL;
  if (graft_batch_plan_track (plan, &request->report->culprit, request->job, &refusal)
      && !has_batched_call (plan))
    return g_steal_pointer (&plan);
  if (!graft_job_check (request->job, error))
    return NULL;

  if (n_inlined == 0 && refusal == NULL)
    return g_steal_pointer (&plan);
  if (n_inlined == 0)
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return NULL;
    }
  request->report->n_inlined += n_inlined;
  request->report->culprit = 0;
  return make_plan (request, error);
}

static gboolean
follow_shapes (const Request *request, const GraftBatchPlan *plan, GError **fault, GError **error)
{
  g_autoptr (GraftShapes) after = graft_infer (request->model, NULL, request->job, error);
  const GraftFault *first = after != NULL ? graft_batch_find_fault (after, TRUE) : NULL;

  if (after == NULL)
    return FALSE;
  graft_build_follow_shapes (request->model, plan->frozen, after);
  if (first != NULL)
    {
      request->report->culprit = first->node;
      graft_fail (fault, GRAFT_ERROR_REFUSED,
                  _ ("“%s” would still not work at every batch size, so nothing was changed: %s"),
                  graft_node_get_label (graft_model_get_node (request->model, first->node)),
                  first->error->message);
    }
  return TRUE;
}

/* @fault: (nullable): what inference holds against the result, which counts where a run cannot */
static gboolean
prove (const Request *request, const GraftBatchProof *proof, const GError *fault, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (graft_batch_verify (proof, request->report, request->job, &failure))
    return TRUE;
  if (!g_error_matches (failure, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED) || fault != NULL)
    {
      g_propagate_error (error, failure->code == GRAFT_ERROR_UNVERIFIED && fault != NULL
                                    ? g_error_copy (fault)
                                    : g_steal_pointer (&failure));
      return FALSE;
    }
  request->report->unverified_reason = g_strdup (failure->message);
  return request->options->allow_unverified
         || graft_fail (error, GRAFT_ERROR_UNVERIFIED,
                        _ ("The result is not verified: %s. Add --unverified to accept it all the same."),
                        failure->message);
}

/* An export with a dynamic batch needs no mends, though a plan would restate its shape arithmetic. */
static gboolean
is_dynamic_already (const Request *request, const GraftBatchPlan *plan, const GraftModel *original)
{
  g_autoptr (GError) failure = NULL;

  if (!plan->claims_dynamic || plan->has_frozen_dims)
    return FALSE;
  return plan->mends->len == 0
         || graft_batch_verify (&(GraftBatchProof){ plan, original, 0, TRUE }, request->report, request->job,
                                &failure);
}

static gboolean
free_batch (const Request *request, GError **error)
{
  gint64 size = request->options->size;
  g_autoptr (GraftBatchPlan) plan = make_plan (request, error);
  g_autoptr (GraftModel) original = NULL;
  g_autoptr (GError) fault = NULL;
  gboolean needs_mends;

  if (plan == NULL)
    return FALSE;
  original = graft_batch_plan_dup_frozen_model (plan);
  needs_mends = !is_dynamic_already (request, plan, original);
  request->report->verified = FALSE;
  request->report->culprit = 0;
  if (needs_mends && !graft_batch_apply_mends (plan, request->options, request->report, error))
    return FALSE;
  graft_batch_declare (plan, size);
  sort_graphs (request->model);
  return follow_shapes (request, plan, &fault, error)
         && prove (request, &(GraftBatchProof){ plan, original, size, !needs_mends }, fault, error);
}

gboolean
graft_make_batch_dynamic (GraftModel *model, const GraftBatchOptions *options, GraftBatchReport **report,
                          const GraftJob *job, GError **error)
{
  g_autoptr (GraftBatchReport) own_report = graft_batch_report_new ();
  gboolean done;

  sort_graphs (model);
  done = options->size <= MAX_FIXED_SIZE
             ? free_batch (&(Request){ model, options, own_report, job }, error)
             : graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A fixed batch can be at most %d"), MAX_FIXED_SIZE);
  if (report != NULL)
    *report = g_steal_pointer (&own_report);
  return done;
}
