#include "transform/batch/dynamic-batch.h"

#include "check/batch-use.h"
#include "edit/build.h"
#include "line/address.h"
#include "line/words.h"
#include "transform/batch/already-dynamic.h"
#include "transform/batch/declare.h"
#include "transform/batch/mend.h"
#include "transform/batch/own-ranges.h"
#include "transform/batch/report.h"
#include "transform/inline/inline.h"

#define MAX_FIXED_SIZE 1000000

#define NO_AXIS (-1)

typedef struct
{
  GraftRewrite *rewrite;
  GraftModel *model;
  GraftReport *report;
  const GraftJob *job;
  const char *symbol; /* nullable: keeps the model's own name for the batch, else `batch` */
  gint64 size;        /* above 0 fixes the batch at that size, instead of freeing it */
  GHashTable *axes;   /* input names to GINT_TO_POINTER (axis), or NO_AXIS; the rest are guessed */
  GPtrArray *kept;    /* the nodes that must not be changed */
} Request;

static GraftBatchPlan *
start_plan (const Request *request, GError **error)
{
  GraftBatchPlan *plan =
      graft_batch_plan_new (request->model, request->symbol, request->axes, request->job, error);

  if (plan != NULL)
    graft_batch_report_add_inputs (request->report, plan);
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

/* The proof runs the model as it was before anything that could change a number. */
static void
keep_original (GraftRewrite *rewrite, const GraftBatchPlan *plan)
{
  if (rewrite->claim.original == NULL)
    rewrite->claim.original = graft_rewrite_keep (rewrite, graft_batch_plan_dup_frozen_model (plan),
                                                  (GDestroyNotify) graft_model_unref);
}

static gboolean
needs_own_ranges (const Request *request, const GraftBatchPlan *plan)
{
  return plan->frozen_size == 1 && request->size != 1 && !graft_batch_seems_dynamic (plan)
         && graft_model_has_shared_ranges (request->model);
}

static gboolean
spell_out_ranges (const Request *request, const GraftBatchPlan *plan, GError **error)
{
  guint count;

  keep_original (request->rewrite, plan);
  if (!graft_spell_out_shared_ranges (request->model, &count, error))
    return FALSE;
  graft_report_add_note (
      request->report,
      g_dngettext (GETTEXT_PACKAGE,
                   "%u dynamic quantiser was spelled out, so that each sample keeps its own scale.",
                   "%u dynamic quantisers were spelled out, so that each sample keeps its own scale.", count),
      count);
  return TRUE;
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
  if (needs_own_ranges (request, plan))
    return spell_out_ranges (request, plan, error) ? make_plan (request, refusal, error) : NULL;
  is_whole = graft_batch_plan_track (plan, &request->report->culprit, request->job, refusal);
  if (!graft_job_check (request->job, error))
    return NULL;
  if (is_whole ? !has_batched_call (plan) : graft_batch_seems_dynamic (plan))
    return g_steal_pointer (&plan);
  n_inlined = graft_inline_functions (request->model);
  if (n_inlined == 0)
    n_inlined = graft_inline_known_branches (request->model, plan->frozen);
  if (n_inlined == 0)
    return g_steal_pointer (&plan);
  g_clear_error (refusal);
  graft_report_add_note (request->report, _ ("Function calls and constant branches opened up: %u"),
                         n_inlined);
  return make_plan (request, refusal, error);
}

static gboolean
follow_shapes (const Request *request, const GraftBatchPlan *plan, GError **error)
{
  g_autoptr (GraftShapes) after = graft_infer (request->model, NULL, request->job, error);
  const GraftFault *first = after != NULL ? graft_batch_find_fault (after, plan->frozen) : NULL;
  const GraftNode *stunted = after != NULL && first == NULL && request->size == 0 && !plan->is_guesswork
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
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” would still not work at every batch size, so nothing was changed: %s"),
                         graft_node_get_label (graft_model_get_node (request->model, first->node)),
                         first->error->message);
    }
  return TRUE;
}

static gboolean
may_be_dynamic_already (const Request *request, const GraftBatchPlan *plan)
{
  if (!graft_batch_seems_dynamic (plan) || !graft_batch_mends_only_restate (plan))
    return FALSE;
  return plan->mends->len == 0 || (request->rewrite->attempt == 0 && request->rewrite->can_count_on_proof);
}

static gboolean
declare_size_alone (const Request *request, const GraftBatchPlan *plan, GError **error)
{
  g_autoptr (GraftShapes) after = NULL;
  const GraftFault *fault;

  for (guint i = 0; i < plan->inputs->len; i++)
    graft_batch_declare_value (plan, plan->inputs->pdata[i], request->size);
  after = graft_infer (request->model, NULL, request->job, error);
  if (after == NULL)
    return FALSE;
  /* A symbol hides demands such as an even size. */
  fault = graft_batch_find_fault (after, plan->frozen);
  if (fault != NULL)
    {
      request->report->culprit = fault->node;
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” would not work at a batch of %lld, so nothing was changed: %s"),
                         graft_node_get_label (graft_model_get_node (request->model, fault->node)),
                         (long long) request->size, fault->error->message);
    }
  graft_build_follow_shapes (request->model, plan->claimed != NULL ? plan->claimed : plan->frozen, after);
  request->rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
  request->report->culprit = 0;
  if (plan->claimed != NULL && graft_model_reads_part_of_batch (request->model, plan->claimed))
    graft_report_add_note (request->report,
                           _ ("The model still reads a fixed part of its batch, so later samples may get no "
                              "result of their own."));
  graft_report_add_note (request->report,
                         plan->claimed != NULL
                             ? _ ("The batch is dynamic already, so only the declared sizes change.")
                             : _ ("The batch has that size already."));
  return TRUE;
}

static gboolean
mend (const Request *request, GraftBatchPlan *plan, gboolean needs_mends, GError **error)
{
  GraftRewrite *rewrite = request->rewrite;

  keep_original (rewrite, plan);
  if (plan->claimed != NULL && plan->frozen_size > 1)
    graft_report_add_note (
        request->report,
        _ ("The original seems made for a batch of %lld, so it is compared at that size alone."),
        (long long) plan->frozen_size);
  rewrite->claim.plan = plan;
  rewrite->claim.fixed_batch = request->size;
  if (!needs_mends)
    graft_batch_excuse_unmended_values (plan);
  rewrite->can_retry = !needs_mends && plan->mends->len > 0;
  request->report->culprit = 0;
  if (needs_mends && !graft_batch_apply_mends (rewrite, plan, request->size, request->kept, error))
    return FALSE;
  for (GraftId id = 0; id < plan->n_values; id++)
    if (graft_model_get_value (plan->model, id) != NULL)
      graft_batch_declare_value (plan, graft_model_get_value (plan->model, id), request->size);
  return follow_shapes (request, plan, error);
}

/* A model that runs at any size can always be given one, whatever it does with its samples. It is mended
 * only if it can be, and some result would not grow with the batch otherwise. */
static gboolean
takes_size_as_it_is (const Request *request, const GraftBatchPlan *plan, gboolean can_be_mended)
{
  if (plan->claimed == NULL)
    return request->size == plan->frozen_size;
  return request->size > 0 && graft_batch_seems_dynamic (plan)
         && (!can_be_mended || plan->is_guesswork
             || (graft_batch_plan_find_departure (plan, plan->claimed) == NULL
                 && !graft_model_reads_part_of_batch (request->model, plan->claimed)));
}

static gboolean
free_batch (const Request *request, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  GraftBatchPlan *plan = graft_rewrite_keep (request->rewrite, make_plan (request, &refusal, error),
                                             (GDestroyNotify) graft_batch_plan_free);
  const GraftNode *mixing;
  gboolean is_partial, needs_mends;

  if (plan == NULL)
    return FALSE;
  is_partial =
      graft_batch_seems_dynamic (plan) && graft_model_reads_part_of_batch (request->model, plan->claimed);
  needs_mends = refusal != NULL || is_partial || !may_be_dynamic_already (request, plan);
  /* Samples may happen to hide a maximum over the batch, so its axes count for more than a run. */
  mixing = graft_batch_seems_dynamic (plan) && !is_partial ? graft_batch_find_mixing_node (plan) : NULL;
  if (takes_size_as_it_is (request, plan, refusal == NULL && mixing == NULL))
    return declare_size_alone (request, plan, error);
  if (refusal == NULL && mixing == NULL)
    return mend (request, plan, needs_mends, error);
  if (refusal != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }
  request->report->culprit = mixing->id;
  return graft_fail (
      error, GRAFT_ERROR_REFUSED,
      _ ("The model runs at any batch size, but “%s” (%s) works across the samples. To make it work on each "
         "sample alone, set the inputs' batch to 1 first."),
      graft_node_get_label (mixing), mixing->op_type);
}

static gboolean
read_batch_axes (const GraftRequest *request, GHashTable *axes, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (request, "--axis", i)) != NULL; i++)
    {
      const char *equals = graft_word_find (word, '=');
      g_autofree char *name = g_strndup (word, equals != NULL ? equals - word : 0);
      gint64 axis = NO_AXIS;
      const GraftValue *input;

      if (equals == NULL
          || (!g_str_equal (equals + 1, "none")
              && !g_ascii_string_to_signed (equals + 1, 10, 0, GRAFT_MAX_RANK, &axis, NULL)))
        return graft_fail (error, GRAFT_ERROR_SYNTAX,
                           _ ("--axis takes INPUT=NUMBER or INPUT=none, not “%s”."), word);

      input = graft_address_find_value (request->graph, name, error);
      if (input == NULL)
        return FALSE;
      g_hash_table_insert (axes, (gpointer) input->name, GINT_TO_POINTER (axis));
    }
  return TRUE;
}

static gboolean
read_kept_nodes (const GraftRequest *request, GPtrArray *nodes, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (request, "--keep", i)) != NULL; i++)
    {
      GraftNode *node = graft_address_find_node (request->graph, word, error);

      if (node == NULL)
        return FALSE;
      g_ptr_array_add (nodes, node);
    }
  return TRUE;
}

static gboolean
change_batch (GraftRewrite *rewrite, const char *symbol, gint64 size, GError **error)
{
  g_autoptr (GHashTable) axes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  return read_batch_axes (rewrite->request, axes, error) && read_kept_nodes (rewrite->request, kept, error)
         && free_batch (
             &(Request){ rewrite, rewrite->model, rewrite->report, rewrite->job, symbol, size, axes, kept },
             error);
}

static gboolean
dynamic_batch (GraftRewrite *rewrite, GError **error)
{
  g_autofree char *symbol = graft_request_dup_name (rewrite->request, 0);

  if (symbol != NULL && (*symbol == '\0' || strchr (G_CSET_DIGITS "-?", *symbol) != NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is not a name for the batch. For a fixed size, use static-batch."), symbol);

  graft_request_describe (rewrite->request, _ ("Make the batch dynamic"));
  return change_batch (rewrite, symbol != NULL ? symbol : rewrite->is_inner ? NULL : "batch", 0, error);
}

static gboolean
static_batch (GraftRewrite *rewrite, GError **error)
{
  gint64 size;

  if (!graft_request_get_int (rewrite->request, 0, 1, G_MAXINT, &size, error))
    return FALSE;
  if (size > MAX_FIXED_SIZE)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A fixed batch can be at most %d"), MAX_FIXED_SIZE);

  graft_request_describe (rewrite->request, _ ("Fix the batch at %d"), (int) size);
  return change_batch (rewrite, NULL, size, error);
}

#define OPTIONS " [--axis INPUT=N|none]... [--keep NODE]..."

const GraftTransform graft_dynamic_batch = { "dynamic-batch", "[SYMBOL]" OPTIONS, dynamic_batch,
                                             GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE };
const GraftTransform graft_static_batch = { "static-batch", "N" OPTIONS, static_batch,
                                            GRAFT_CLAIM_SAME_FOR_EACH_SAMPLE };
