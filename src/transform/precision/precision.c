#include "transform/precision/precision.h"

#include "edit/build.h"
#include "line/address.h"
#include "line/words.h"
#include "tensor/literal.h"
#include "transform/inline/inline.h"
#include "transform/precision/plan.h"

/* The search stops at this share of the allowed error, since other inputs will do somewhat worse. */
#define ERROR_MARGIN 0.7
#define MAX_ATTEMPTS 3
#define FIRST_OPSET 7
#define FIRST_OPSET_WITH_BFLOAT16 13
#define FIRST_OPSET_WITH_BFLOAT16_LAYERS 22

double
graft_precision_get_allowed_error (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_FLOAT16 ? 0.01 : 0.05;
}

static gboolean
read_target (GraftRewrite *rewrite, GraftDType *dtype, GError **error)
{
  int opset = graft_graph_get_opset (rewrite->model->graph, "");

  *dtype = graft_dtype_from_name (graft_request_get (rewrite->request, 0));
  if (*dtype != GRAFT_DTYPE_FLOAT16 && *dtype != GRAFT_DTYPE_BFLOAT16 && *dtype != GRAFT_DTYPE_FLOAT32)
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("The precision is float16, bfloat16 or float32, not “%s”."),
                       graft_request_get (rewrite->request, 0));
  if (*dtype == GRAFT_DTYPE_FLOAT32
      && (graft_request_has_option (rewrite->request, "--keep")
          || graft_request_has_option (rewrite->request, "--release")))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("In float32 every node is wide, so none can be kept or released."));
  if (opset < (*dtype == GRAFT_DTYPE_BFLOAT16 ? FIRST_OPSET_WITH_BFLOAT16 : FIRST_OPSET))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("%s needs opset %d, but the model has opset %d. Raise the opset first."),
                       graft_dtype_name (*dtype),
                       *dtype == GRAFT_DTYPE_BFLOAT16 ? FIRST_OPSET_WITH_BFLOAT16 : FIRST_OPSET, opset);
  return TRUE;
}

/* A bare 1 could mean 1% or 100%, so a share of 1 or more needs its sign. */
static gboolean
read_allowed_error (const GraftRequest *request, double *allowed, GError **error)
{
  const char *word = graft_request_get_option (request, "--error", 0);
  g_autofree char *text = word != NULL ? g_strstrip (graft_normalize_punctuation (word)) : NULL;
  char *end;

  if (word == NULL)
    return TRUE;
  *allowed = g_ascii_strtod (text, &end);
  if (g_str_equal (g_strchug (end), "%"))
    *allowed /= 100;
  else if (*end != '\0')
    *allowed = 0;
  if (!(*allowed > 0 && *allowed < 1))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is no error to allow. Write a share such as 0.5%% or 0.005."), word);
  return TRUE;
}

/* A function's body has one form for all its calls, and a CastLike would make its model wide along with it.
 * Returns: frozen, as the rewrite's model now is */
static const GraftModel *
prepare (GraftRewrite *rewrite, const GraftShapes **shapes, GError **error)
{
  GraftModel *model = rewrite->model, *base;
  guint n_calls = graft_inline_functions (model);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  *shapes = n_calls == 0 ? rewrite->shapes
                         : graft_rewrite_keep (rewrite, graft_infer (model, NULL, rewrite->job, error),
                                               (GDestroyNotify) graft_shapes_unref);
  if (*shapes == NULL)
    return NULL;
  if (n_calls > 0)
    graft_report_add_note (rewrite->report,
                           g_dngettext (GETTEXT_PACKAGE, "%u call of a function was replaced by its nodes.",
                                        "%u calls of functions were replaced by their nodes.", n_calls),
                           n_calls);

  for (guint i = 0; i < graphs->len && graft_graph_get_function (graphs->pdata[i]) == NULL; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      {
        GraftValue *like = graft_node_is (node, "CastLike") ? graft_node_get_input (node, 1) : NULL;

        if (like == NULL || !graft_dtype_is_float (graft_shapes_get (*shapes, like)->dtype))
          continue;
        graft_node_set_op (node, node->domain, "Cast");
        graft_node_set_int (node, "to", graft_shapes_get (*shapes, like)->dtype);
        graft_node_set_n_inputs (node, 1);
        if (graft_value_is_stored (like))
          graft_build_prune (like);
      }
  base = graft_rewrite_keep (rewrite, graft_model_copy (model), (GDestroyNotify) graft_model_unref);
  graft_model_freeze (base);
  return base;
}

/* Returns: (transfer container): the node of that name in each graph, or else all whose names go on from it
 */
static GPtrArray *
find_nodes (const GraftPrecisionPlan *plan, const char *word, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (plan->model);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_autofree char *name = graft_word_unescape (word);
  gboolean is_scope;

  for (guint i = 0; i < (*word == '@' ? 1 : graphs->len); i++)
    if (graft_address_find_node (graphs->pdata[i], word, NULL) != NULL)
      g_ptr_array_add (nodes, graft_address_find_node (graphs->pdata[i], word, NULL));

  is_scope = nodes->len == 0 && *name != '\0';
  for (guint i = 0; is_scope && i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];

      if (g_str_has_prefix (node->name, name)
          && (g_str_has_suffix (name, "/") || node->name[strlen (name)] == '/'))
        g_ptr_array_add (nodes, (gpointer) node);
    }
  if (nodes->len > 0)
    return g_steal_pointer (&nodes);
  graft_address_find_node (plan->model->graph, word, error);
  return NULL;
}

static gboolean
keep_as_asked (GraftPrecisionPlan *plan, const GraftRequest *request, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (request, "--keep", i)) != NULL; i++)
    {
      g_autoptr (GPtrArray) nodes = find_nodes (plan, word, error);

      if (nodes == NULL)
        return FALSE;
      for (guint k = 0; k < nodes->len; k++)
        graft_precision_keep_wide (plan, nodes->pdata[k], GRAFT_WIDE_ASKED);
    }
  return TRUE;
}

static gboolean
release (GraftPrecisionPlan *plan, GraftRewrite *rewrite, const GraftNode *node, gboolean is_named,
         GError **error)
{
  GraftWideReason reason = plan->sites[node->id].reason;
  g_autoptr (GPtrArray) region = NULL;

  if (reason != GRAFT_NARROW && reason <= GRAFT_WIDE_ASKED)
    return !is_named
           || graft_rewrite_refuse (rewrite, node, error,
                                    _ ("It cannot compute in %s, or the line also keeps it."),
                                    graft_dtype_name (plan->narrow));

  region = graft_precision_list_region (plan, node);
  for (guint i = 0; i < region->len; i++)
    {
      GraftSite *site = &plan->sites[((GraftNode *) region->pdata[i])->id];

      if (site->released == GRAFT_NARROW)
        *site = (GraftSite){ TRUE, GRAFT_NARROW, reason != GRAFT_NARROW ? reason : GRAFT_WIDE_FOR_CASTS };
    }
  return TRUE;
}

static gboolean
release_as_asked (GraftPrecisionPlan *plan, GraftRewrite *rewrite, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (rewrite->request, "--release", i)) != NULL; i++)
    {
      g_autoptr (GPtrArray) nodes = find_nodes (plan, word, error);

      for (guint k = 0; nodes != NULL && k < nodes->len; k++)
        if (!release (plan, rewrite, nodes->pdata[k], nodes->len == 1, error))
          return FALSE;
      if (nodes == NULL)
        return FALSE;
    }
  return TRUE;
}

/* In a narrow model, someone has chosen what is in float32. */
static void
keep_what_is_wide (GraftPrecisionPlan *plan)
{
  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];
      const GraftValue *value = graft_node_get_output (node, 0);

      if (!graft_precision_converts (plan, value))
        value = graft_node_get_input (node, 0);
      if (value != NULL && graft_shapes_get (plan->shapes, value)->dtype == GRAFT_DTYPE_FLOAT32)
        graft_precision_keep_wide (plan, node, GRAFT_WIDE_ALREADY);
    }
}

/* Returns: what the plan's model means: itself, with float32 in place of any narrower floats */
static const GraftModel *
make_reference (GraftRewrite *rewrite, const GraftPrecisionPlan *plan, GError **error)
{
  g_autoptr (GraftPrecisionPlan) widening =
      graft_precision_plan_new (plan->model, plan->shapes, GRAFT_DTYPE_FLOAT32);
  GraftModel *reference =
      graft_rewrite_keep (rewrite, graft_model_copy (plan->model), (GDestroyNotify) graft_model_unref);
  guint n_changes;

  widening->keeps_casts = widening->changes_outputs = TRUE;
  if (!graft_precision_apply (widening, reference, &n_changes, error))
    return NULL;
  graft_model_freeze (reference);
  if (n_changes > 0 && !plan->takes_doubles)
    rewrite->claim.original = reference;
  return reference;
}

static gboolean
check_outputs (GraftRewrite *rewrite, const GraftPrecisionPlan *plan, GError **error)
{
  for (guint i = 0; !plan->changes_outputs && i < graft_graph_count (plan->model->graph, GRAFT_ROLE_OUTPUT);
       i++)
    {
      const GraftValue *output = graft_graph_get_entry (plan->model->graph, GRAFT_ROLE_OUTPUT, i)->value;

      if (graft_shapes_get (plan->shapes, output)->dtype == GRAFT_DTYPE_FLOAT16
          && plan->ranges[output->id].peak > GRAFT_FLOAT16_MAX)
        return graft_rewrite_refuse (rewrite, output->producer, error,
                                     _ ("The output “%s” reaches %.3g, which float16 cannot hold. Let the "
                                        "inputs and outputs change too."),
                                     output->name, plan->ranges[output->id].peak);
    }
  return TRUE;
}

/* A replay has neither the user's inputs nor, if it skips the proof, the search. */
static void
record_decisions (GraftRewrite *rewrite, const GraftPrecisionPlan *plan)
{
  for (guint i = 0; i < plan->nodes->len; i++)
    {
      GraftWideReason reason = plan->sites[((GraftNode *) plan->nodes->pdata[i])->id].reason;
      g_autofree char *word = NULL;

      if (reason == GRAFT_WIDE_ERROR
          || ((reason == GRAFT_WIDE_OVERFLOW || reason == GRAFT_WIDE_UNDERFLOW)
              && graft_evidence_has_sample (rewrite->evidence)))
        graft_request_add_option (rewrite->request, "--keep",
                                  word = graft_precision_dup_node_word (plan->nodes->pdata[i]));
    }
}

static void
tell_conditions (GraftRewrite *rewrite, const GraftPrecisionPlan *plan, guint n_samples)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (plan->model);
  float peak = 0;

  for (guint i = 0; i < inputs->len; i++)
    peak = MAX (peak, plan->ranges[((GraftValue *) inputs->pdata[i])->id].peak);
  if (n_samples == 0)
    graft_report_add_condition (
        rewrite->report, _ ("No sample ran to the end, so some numbers were not measured and may overflow."));
  else if (plan->narrow == GRAFT_DTYPE_FLOAT16 && peak > 0)
    graft_report_add_condition (rewrite->report,
                                _ ("The numbers were measured on inputs of up to ±%.3g, with room for %d "
                                   "times more. For louder ones, give your own."),
                                peak, GRAFT_HEADROOM);
  if (plan->first_choice != NULL)
    graft_report_add_condition (rewrite->report,
                                _ ("Nodes such as “%s” (%s) make choices, and near ties may now fall the "
                                   "other way. The error is that of the numbers they choose by."),
                                graft_node_get_label (plan->first_choice), plan->first_choice->op_type);
  if (plan->narrow == GRAFT_DTYPE_BFLOAT16)
    graft_report_add_note (rewrite->report,
                           graft_graph_get_opset (plan->model->graph, "") < FIRST_OPSET_WITH_BFLOAT16_LAYERS
                               ? _ ("Convolutions and many other operators take bfloat16 only from opset 22, "
                                    "and few runtimes have it.")
                               : _ ("Few runtimes compute in bfloat16 on a CPU."));
}

static gboolean
decide (GraftRewrite *rewrite, GraftPrecisionPlan *plan, GError **error)
{
  g_autoptr (GPtrArray) samples = graft_proof_list_samples (plan->model, rewrite->evidence, error);
  const GraftModel *reference = samples != NULL ? make_reference (rewrite, plan, error) : NULL;
  double target = rewrite->claim.allowed_error * ERROR_MARGIN / (1 << rewrite->attempt);
  g_autoptr (GraftYardstick) yardstick = NULL;

  if (reference == NULL || !keep_as_asked (plan, rewrite->request, error)
      || !graft_precision_measure_constants (plan, rewrite->job, error)
      || (yardstick = graft_precision_measure (plan, reference, samples, rewrite->job, error)) == NULL
      || !check_outputs (rewrite, plan, error))
    return FALSE;

  if (plan->narrow == GRAFT_DTYPE_FLOAT16 && samples->len > 0)
    graft_precision_measure_pixels (plan, reference, samples->pdata[0], rewrite->job);
  graft_precision_apply_rules (plan);
  graft_precision_apply_ranges (plan);
  if (graft_model_get_precision (plan->model, plan->shapes) == plan->narrow)
    keep_what_is_wide (plan);
  if (!release_as_asked (plan, rewrite, error))
    return FALSE;
  graft_precision_save_casts (plan);
  if (rewrite->can_count_on_proof
      && !graft_precision_reduce_error (plan, yardstick, target, rewrite->job, error))
    return FALSE;
  if (!graft_precision_refuse_idle (plan, rewrite, error))
    return FALSE;

  rewrite->can_retry = rewrite->attempt + 1 < MAX_ATTEMPTS;
  record_decisions (rewrite, plan);
  tell_conditions (rewrite, plan, graft_yardstick_count (yardstick));
  return TRUE;
}

/* Widening loses nothing, so a large difference is the old model's own error. */
static void
claim_widening (GraftRewrite *rewrite, const GraftPrecisionPlan *plan)
{
  rewrite->can_retry = !plan->takes_doubles && rewrite->attempt == 0;
  if (rewrite->attempt == 0)
    return;
  rewrite->claim.kind = GRAFT_CLAIM_NONE;
  graft_report_add_change (rewrite->report, NULL,
                           _ ("The old model overflows or rounds too much to be compared with. %s"),
                           rewrite->refuted->summary);
}

static gboolean
set_precision (GraftRewrite *rewrite, GError **error)
{
  g_autoptr (GraftPrecisionPlan) plan = NULL;
  const GraftShapes *shapes;
  const GraftModel *base;
  GraftDType dtype;
  guint n_changes;

  if (!read_target (rewrite, &dtype, error) || (base = prepare (rewrite, &shapes, error)) == NULL)
    return FALSE;
  plan = graft_precision_plan_new (base, shapes, dtype);
  plan->changes_inputs = plan->changes_outputs = graft_request_has_option (rewrite->request, "--interface");
  rewrite->claim.allowed_error = graft_precision_get_allowed_error (dtype);
  if (!read_allowed_error (rewrite->request, &rewrite->claim.allowed_error, error))
    return FALSE;

  if (dtype == GRAFT_DTYPE_FLOAT32)
    claim_widening (rewrite, plan);
  else if (!decide (rewrite, plan, error))
    return FALSE;
  if (!graft_precision_apply (plan, rewrite->model, &n_changes, error))
    return FALSE;

  graft_precision_explain (plan, rewrite->report);
  rewrite->report->explains_changes = TRUE;
  if (n_changes == 0 && base->functions->len == rewrite->before->functions->len
      && dtype == GRAFT_DTYPE_FLOAT32)
    rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
  graft_request_describe (rewrite->request, _ ("Convert to %s"), graft_dtype_name (dtype));
  return TRUE;
}

const GraftTransform graft_set_precision = {
  "set-precision",
  "TYPE [--keep NODE]... [--release NODE]... [--error SHARE] [--interface]",
  set_precision,
  GRAFT_CLAIM_WITHIN_ERROR,
};
