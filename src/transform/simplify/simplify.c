#include "transform/simplify/simplify.h"

#include "edit/build.h"
#include "ops/op.h"
#include "proof/proof.h"
#include "transform/inline/inline.h"
#include "transform/simplify/defaults.h"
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
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, job, error);

  if (shapes != NULL)
    graft_build_store_shapes (model, shapes);
  return shapes != NULL;
}

/* How far the work has come. */
typedef struct
{
  const GraftModel *before;
  gboolean allow_unverified;
  gboolean changed;
  gboolean verified;
  char *verdict;
} Outcome;

static gboolean
verify (Outcome *outcome, const GraftModel *after, const GraftJob *job, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GraftVerification result;

  if (!outcome->changed)
    outcome->verdict = g_strdup (_ ("There was nothing to fold or fuse."));
  else if ((outcome->verified = graft_verify (outcome->before, after, &result, job, &failure)))
    {
      g_autofree char *figures = graft_verification_to_string (&result);

      outcome->verdict = g_strdup_printf (_ ("Verified. %s"), figures);
    }
  else if (outcome->allow_unverified && g_error_matches (failure, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED))
    outcome->verdict = g_strdup_printf (_ ("Not verified. %s"), failure->message);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return outcome->verdict != NULL;
}

/* Tries the fusions on a copy, so that they can be left out. @fused: (out): whether any applied */
static gboolean
try_fusions (const GraftModel *model, Outcome *outcome, gboolean *fused, const GraftJob *job, GError **error)
{
  g_autoptr (GraftModel) trial = graft_model_copy (model);

  if (!graft_simplify_in_rounds (trial, GRAFT_RULES_ALL, fused, job, error))
    return FALSE;
  outcome->changed |= *fused;
  return verify (outcome, trial, job, error);
}

/* A sort or a threshold can turn a difference in the last bit into another answer. */
static gboolean
fuse_if_harmless (GraftModel *model, Outcome *outcome, const GraftJob *job, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *verdict = NULL;
  gboolean changed = outcome->changed;
  gboolean fused = FALSE;

  if (try_fusions (model, outcome, &fused, job, &failure))
    return !fused || graft_simplify_in_rounds (model, GRAFT_RULES_ALL, &fused, job, error);
  if (!fused || !g_error_matches (failure, GRAFT_ERROR, GRAFT_ERROR_REFUSED))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  outcome->changed = changed;
  if (changed && !verify (outcome, model, job, error))
    return FALSE;
  verdict = outcome->verdict;
  outcome->verdict = g_strconcat (_ ("Layers were not fused, because that changed the outputs."),
                                  changed ? " " : NULL, verdict, NULL);
  return TRUE;
}

static gboolean
fix_defaults (GraftModel *model, Outcome *outcome, const GraftJob *job, GError **error)
{
  g_autofree char *verdict = NULL, *notice = NULL;
  guint count;

  if (!graft_simplify_fix_defaults (outcome->before, model, &count, job, error))
    return FALSE;
  if (count == 0)
    return TRUE;

  verdict = outcome->verdict;
  notice = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE,
                   "%u input with a default was taken as constant, and is no longer an input.",
                   "%u inputs with defaults were taken as constant, and are no longer inputs.", count),
      count);
  outcome->verdict = g_strconcat (verdict, " ", notice, NULL);
  outcome->changed = TRUE;
  return TRUE;
}

static gboolean
rewrite (GraftModel *model, Outcome *outcome, const GraftJob *job, GError **error)
{
  if (!sort_graphs (model, error))
    return FALSE;
  graft_simplify_rename_shadows (model);
  outcome->changed = graft_inline_functions (model) > 0;
  drop_stored_shapes (model);
  if (!graft_simplify_in_rounds (model, GRAFT_RULES_EXACT, &outcome->changed, job, error))
    return FALSE;
  if (!fuse_if_harmless (model, outcome, job, error) || !fix_defaults (model, outcome, job, error))
    return FALSE;
  turn_constants_into_initializers (model);
  return store_shapes (model, job, error);
}

gboolean
graft_simplify (GraftModel *model, const GraftSimplifyOptions *options, GraftSimplifyReport **report,
                const GraftJob *job, GError **error)
{
  g_autoptr (GraftModel) before = graft_model_copy (model);
  Outcome outcome = { before, options != NULL && options->allow_unverified };
  gboolean done;

  graft_model_freeze (before);
  done = rewrite (model, &outcome, job, error);
  if (done && report != NULL)
    {
      *report = graft_simplify_report_new (before, model);
      (*report)->changed = outcome.changed;
      (*report)->verified = outcome.verified;
      (*report)->verdict = g_steal_pointer (&outcome.verdict);
    }
  g_free (outcome.verdict);
  return done;
}
