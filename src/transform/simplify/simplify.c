#include "transform/simplify/simplify.h"

#include "edit/build.h"
#include "inputs/sample-shapes.h"
#include "ops/op.h"
#include "transform/inline/inline.h"
#include "transform/simplify/assumptions.h"
#include "transform/simplify/defaults.h"
#include "transform/simplify/facts.h"
#include "transform/simplify/names.h"
#include "transform/simplify/rounds.h"

static gboolean
sort_graphs (GraftModel *model, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    if (!graft_graph_sort (graphs->pdata[i]))
      {
        g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();
        g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graphs->pdata[i], cyclic);

        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("The node “%s” depends on its own result. Break the cycle, then simplify."),
                           graft_node_get_label (cyclic->len > 0 ? cyclic->pdata[0] : sorted->pdata[0]));
      }
  return TRUE;
}

static gboolean
has_unknown_operator (const GPtrArray *graphs)
{
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (const GraftGraph *) graphs->pdata[i])
      if (graft_op_find (graft_node_get_domain (node), node->op_type) == NULL)
        return TRUE;
  return FALSE;
}

/* They are all stored anew at the end. Only behind an unknown operator do they tell anything. */
static void
drop_stored_shapes (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  if (has_unknown_operator (graphs))
    return;
  for (guint i = 0; i < graphs->len; i++)
    for (guint left = graft_graph_count (graphs->pdata[i], GRAFT_ROLE_VALUE_INFO); left > 0; left--)
      graft_entry_remove (graft_graph_get_entry (graphs->pdata[i], GRAFT_ROLE_VALUE_INFO, left - 1));
}

static void
turn_constants_into_initializers (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    {
      GraftGraph *graph = graphs->pdata[i];

      if (graft_graph_get_function (graph) != NULL || graft_build_get_constant_home (graph) != graph)
        continue;
      GRAFT_FOR_EACH_NODE (node, graph)
        {
          GraftValue *value = graft_node_is (node, "Constant") ? graft_node_get_output (node, 0) : NULL;
          g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

          /* Not every runtime can return an initializer, or read a sparse one. */
          if (weight == NULL || graft_weight_is_sparse (weight) || graft_value_is_output (value))
            continue;
          graft_node_remove (node);
          graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
          graft_build_define_constant (value, weight);
        }
    }
}

static gboolean
store_shapes (GraftModel *model, const GraftJob *job, GError **error)
{
  g_autoptr (GHashTable) input_types = graft_simplify_dup_named_types (model, job);
  g_autoptr (GraftShapes) shapes = graft_simplify_infer_facts (model, input_types, job, error);

  if (shapes != NULL)
    graft_build_store_shapes (model, shapes);
  return shapes != NULL;
}

static gboolean
fix_defaults (GraftRewrite *rewrite, gboolean *changed, GError **error)
{
  guint count;

  if (!graft_simplify_fix_defaults (rewrite->before, rewrite->model, &count, rewrite->job, error))
    return FALSE;
  if (count > 0)
    graft_report_add_note (
        rewrite->report,
        g_dngettext (GETTEXT_PACKAGE,
                     "%u input with a default was taken as constant, and is no longer an input.",
                     "%u inputs with defaults were taken as constant, and are no longer inputs.", count),
        count);
  *changed |= count > 0;
  return TRUE;
}

static gboolean
read_skipped (const GraftRequest *request, GraftRewrites *rewrites, GError **error)
{
  const char *name;

  for (guint i = 0; (name = graft_request_get_option (request, "--skip", i)) != NULL; i++)
    if (!graft_rewrites_skip (rewrites, name, error))
      return FALSE;
  return TRUE;
}

static gboolean
simplify (GraftRewrite *rewrite, GError **error)
{
  GraftModel *model = rewrite->model;
  g_autoptr (GHashTable) apart = graft_model_dup_sizes_apart (model);
  g_auto (GraftRewrites) rewrites = { 0 };
  gboolean changed;

  graft_rewrites_init (&rewrites);
  graft_request_describe (rewrite->request, _ ("Simplify the model"));
  /* A sort or a threshold can turn a difference in the last bit into another answer. */
  if (rewrite->attempt > 0)
    {
      graft_request_add_option (rewrite->request, "--exact", NULL);
      graft_report_add_note (rewrite->report, _ ("Layers were not fused, because that changed the outputs."));
    }
  if (!read_skipped (rewrite->request, &rewrites, error) || !sort_graphs (model, error))
    return FALSE;
  graft_simplify_rename_shadows (model);
  if (!rewrites.skipped[GRAFT_REWRITE_CONTROL])
    rewrites.counts[GRAFT_REWRITE_CONTROL] = graft_inline_functions (model);
  changed = rewrites.counts[GRAFT_REWRITE_CONTROL] > 0;
  drop_stored_shapes (model);

  if (!graft_simplify_in_rounds (model, apart, GRAFT_RULES_EXACT, &rewrites, &changed, rewrite->job, error)
      || (!graft_request_has_option (rewrite->request, "--exact")
          && !graft_simplify_in_rounds (model, apart, GRAFT_RULES_ALL, &rewrites, &rewrite->can_retry,
                                        rewrite->job, error))
      || !fix_defaults (rewrite, &changed, error))
    return FALSE;

  if (!changed && !rewrite->can_retry)
    rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
  graft_rewrites_report (&rewrites, model, rewrite->report);
  turn_constants_into_initializers (model);
  return store_shapes (model, rewrite->job, error);
}

const GraftTransform graft_simplify = { "simplify", "[--exact] [--skip REWRITE]...", simplify,
                                        GRAFT_CLAIM_SAME_OUTPUTS };
