#include "transform/batch/dynamic-batch.h"

#include "edit/build.h"
#include "transform/batch/declare.h"
#include "transform/batch/mend.h"
#include "transform/batch/report.h"
#include "transform/batch/verify.h"
#include "transform/inline/inline.h"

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

/* Whether the inputs claim a dynamic batch, and inference has nothing against that. */
static gboolean
seems_dynamic (const GraftBatchPlan *plan)
{
  return plan->claimed != NULL && graft_batch_find_fault (plan->claimed, TRUE) == NULL;
}

/**
 * A function's body serves calls with the batch in different places, and a branch that the frozen size
 * rules out may make no sense. Both are opened up only if the plan needs it.
 *
 * @refusal: (out): why the batch cannot be followed, in which case the plan is incomplete
 */
static GraftBatchPlan *
make_plan (const Request *request, GError **refusal, GError **error)
{
  g_autoptr (GraftBatchPlan) plan = start_plan (request, error);
  gboolean is_whole;
  guint n_inlined;

  if (plan == NULL)
    return NULL;
  is_whole = graft_batch_plan_track (plan, &request->report->culprit, request->job, refusal);
  if (!graft_job_check (request->job, error))
    return NULL;
  if (is_whole ? !has_batched_call (plan) : seems_dynamic (plan))
    return g_steal_pointer (&plan);
  n_inlined = graft_inline_functions (request->model);
  if (n_inlined == 0)
    n_inlined = graft_inline_known_branches (request->model, plan->frozen);
  if (n_inlined == 0)
    return g_steal_pointer (&plan);
  g_clear_error (refusal);
  request->report->n_inlined += n_inlined;
  return make_plan (request, refusal, error);
}

static gboolean
follow_shapes (const Request *request, const GraftBatchPlan *plan, GError **fault, GError **error)
{
  g_autoptr (GraftShapes) after = graft_infer (request->model, NULL, request->job, error);
  const GraftFault *first = after != NULL ? graft_batch_find_fault (after, TRUE) : NULL;
  const GraftNode *stunted =
      after != NULL && first == NULL && request->options->size == 0 && !plan->is_guesswork
          ? graft_batch_plan_find_departure (plan, after)
          : NULL;

  if (after == NULL)
    return FALSE;
  if (stunted != NULL)
    {
      request->report->culprit = stunted->id;
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("The result of “%s” would not grow with the batch, so nothing was changed."),
                         graft_node_get_label (stunted));
    }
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

/* @fault: (nullable): what inference holds against the result. A failed run explains it better, but a good
 * one does not excuse it: a run leaves out dead nodes and the branches not taken. */
static gboolean
prove (const Request *request, const GraftBatchProof *proof, const GError *fault, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GraftId faulty_node = request->report->culprit;

  if (!graft_batch_verify (proof, request->report, request->job, &failure)
      && !g_error_matches (failure, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (fault != NULL)
    {
      request->report->verified = FALSE;
      request->report->culprit = faulty_node;
      g_propagate_error (error, g_error_copy (fault));
      return FALSE;
    }
  if (failure == NULL)
    return TRUE;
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
  if (!seems_dynamic (plan) || graft_batch_plan_find_departure (plan, plan->claimed) != NULL)
    return FALSE;
  return plan->mends->len == 0
         || graft_batch_verify (&(GraftBatchProof){ plan, original, 0, TRUE }, request->report, request->job,
                                NULL);
}

/* Returns: (nullable): the first node that works along the batch. At a frozen size of 1 that is made to
 * work on each sample; in a model that runs at any size, it is what the author meant. */
static const GraftNode *
find_mixing_node (const GraftBatchPlan *plan)
{
  for (guint i = 0; i < plan->mends->len; i++)
    {
      const GraftMend *mend = &g_array_index (plan->mends, GraftMend, i);

      if (mend->kind == GRAFT_MEND_AXES && !graft_node_is (mend->node, "Squeeze"))
        return mend->node;
      if (mend->kind == GRAFT_MEND_MOVE && mend->node != NULL)
        return mend->node;
    }
  return NULL;
}

static gboolean
declare_size_alone (const Request *request, const GraftBatchPlan *plan, GError **error)
{
  g_autoptr (GraftShapes) after = NULL;
  const GraftFault *fault;

  for (guint i = 0; i < plan->inputs->len; i++)
    graft_batch_declare_value (plan, plan->inputs->pdata[i], request->options->size);
  after = graft_infer (request->model, NULL, request->job, error);
  if (after == NULL)
    return FALSE;
  /* A symbol hides demands such as an even size. */
  fault = graft_batch_find_fault (after, TRUE);
  if (fault != NULL)
    {
      request->report->culprit = fault->node;
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” would not work at a batch of %lld, so nothing was changed: %s"),
                         graft_node_get_label (graft_model_get_node (request->model, fault->node)),
                         (long long) request->options->size, fault->error->message);
    }
  graft_build_follow_shapes (request->model, plan->claimed, after);
  request->report->only_declared = request->report->verified = TRUE;
  return TRUE;
}

static gboolean
mend_and_prove (const Request *request, GraftBatchPlan *plan, const GraftModel *original,
                gboolean needs_mends, GError **error)
{
  gint64 size = request->options->size;
  g_autoptr (GError) fault = NULL;

  request->report->verified = FALSE;
  request->report->culprit = 0;
  if (needs_mends && !graft_batch_apply_mends (plan, request->options, request->report, error))
    return FALSE;
  for (GraftId id = 0; id < plan->n_values; id++)
    if (graft_model_get_value (plan->model, id) != NULL)
      graft_batch_declare_value (plan, graft_model_get_value (plan->model, id), size);
  sort_graphs (request->model);
  return follow_shapes (request, plan, &fault, error)
         && prove (request, &(GraftBatchProof){ plan, original, size, !needs_mends }, fault, error);
}

static gboolean
free_batch (const Request *request, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GraftBatchPlan) plan = make_plan (request, &refusal, error);
  g_autoptr (GraftModel) original = plan != NULL ? graft_batch_plan_dup_frozen_model (plan) : NULL;
  const GraftNode *mixing;
  gboolean needs_mends;

  if (plan == NULL)
    return FALSE;
  needs_mends = refusal != NULL || !is_dynamic_already (request, plan, original);
  mixing = needs_mends && seems_dynamic (plan) ? find_mixing_node (plan) : NULL;
  if (refusal == NULL && mixing == NULL)
    return mend_and_prove (request, plan, original, needs_mends, error);
  if (request->options->size > 0 && seems_dynamic (plan))
    return declare_size_alone (request, plan, error);
  if (refusal != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }
  request->report->culprit = mixing->id;
  return graft_fail (
      error, GRAFT_ERROR_REFUSED,
      _ ("The model runs at any batch size, but “%s” (%s) mixes the samples. To make it work on each "
         "sample alone, set the inputs' batch to 1 first."),
      graft_node_get_label (mixing), mixing->op_type);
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
