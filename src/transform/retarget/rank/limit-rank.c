/* Walks the model, and hands each node that meets too many axes to its rule. */
#include "transform/inline/inline.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/retarget/rank/carriers.h"
#include "transform/retarget/retarget.h"

#define LOWEST_LIMIT 3

static gboolean
has_too_many (GraftLimiter *self, GraftValue *const *values, guint count)
{
  for (guint i = 0; i < count; i++)
    if (graft_builder_info (self->p.b, values[i])->rank > self->limit)
      return TRUE;
  return FALSE;
}

static gboolean
needs_rewriting (GraftLimiter *self, const GraftNode *node)
{
  return node->graph != NULL && !graft_node_is (node, "Constant")
         && (has_too_many (self, node->inputs, node->n_inputs)
             || has_too_many (self, node->outputs, node->n_outputs));
}

static void
hand_over (GraftLimiter *self, GraftNode *node, GraftValue *first)
{
  GraftBuilder *b = self->p.b;
  g_autoptr (GPtrArray) results = g_ptr_array_new ();

  for (guint i = 0; i < node->n_outputs; i++)
    g_ptr_array_add (results, i == 0 ? first : graft_add_output (b, first));
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *output = node->outputs[i];

      if (output == NULL || !has_too_many (self, &output, 1))
        results->pdata[i] = output != NULL ? graft_limiter_view (self, results->pdata[i],
                                                                 graft_limiter_get_shape (self, output))
                                           : NULL;
      else if (graft_value_is_output (output))
        graft_patch_refuse (&self->p, _ ("Its result “%s” is an output, whose shape must stay."),
                            output->name);
      else
        g_hash_table_insert (self->carriers, output, g_steal_pointer (&results->pdata[i]));
    }
  if (!graft_builder_has_failed (b))
    graft_builder_replace_node (b, node, (GraftValue **) results->pdata);
}

/* An operator that has no rule here may have a formula whose nodes do. */
static void
limit_node (GraftLimiter *self, GraftNode *node, GraftReport *report)
{
  GraftBuilder *b = self->p.b;
  g_autoptr (GPtrArray) added = NULL;
  GraftValue *result;

  graft_patch_init (&self->p, b, node, graft_graph_get_opset (node->graph, graft_node_get_domain (node)),
                    report);
  for (guint i = 0; i < b->sources->len; i++)
    if (g_hash_table_contains (self->carriers, b->sources->pdata[i]))
      b->sources->pdata[i] = g_hash_table_lookup (self->carriers, b->sources->pdata[i]);
  if ((result = graft_limiter_rewrite_node (self)) != NULL)
    {
      hand_over (self, node, result);
      return;
    }
  if (!graft_has_formula (node))
    graft_patch_refuse (&self->p, _ ("Graft knows no way to give it fewer axes."));
  else if ((result = graft_write_out (&self->p)) != NULL)
    graft_patch_finish (&self->p, result);
  added = g_ptr_array_copy (b->added, NULL, NULL);
  for (guint i = 0; i < added->len && !graft_builder_has_failed (b); i++)
    if (needs_rewriting (self, added->pdata[i]))
      limit_node (self, added->pdata[i], report);
}

static gboolean
check_interface (GraftRewrite *rewrite, const GraftShapes *shapes, int limit, GError **error)
{
  g_autoptr (GPtrArray) ends = graft_model_list_inputs (rewrite->model);

  for (guint i = 0; i < graft_graph_count (rewrite->model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (ends, graft_graph_get_entry (rewrite->model->graph, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = 0; i < ends->len; i++)
    if (graft_shapes_get (shapes, ends->pdata[i])->rank > limit)
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” has %d axes, and the model’s inputs and outputs must stay as they are. Put "
                            "a Reshape there first."),
                         ((GraftValue *) ends->pdata[i])->name,
                         graft_shapes_get (shapes, ends->pdata[i])->rank);
  return TRUE;
}

static gboolean
limit_graph (GraftLimiter *self, GraftRewrite *rewrite, const GraftGraph *graph, const GraftShapes *shapes,
             GError **error)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);

  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];
      g_autoptr (GError) cause = NULL;

      if (!needs_rewriting (self, node))
        continue;
      graft_patch_init (&self->p, self->p.b, node, 0, rewrite->report);
      if (graft_patch_check_sound (&self->p, shapes))
        limit_node (self, node, rewrite->report);
      if (graft_builder_has_failed (self->p.b) && !graft_builder_done (self->p.b, &cause))
        return graft_rewrite_refuse (rewrite, node, error, "%s", cause->message);
      graft_report_add_change (rewrite->report, node, _ ("It works on at most %d axes."), self->limit);
    }
  return graft_job_check (rewrite->job, error);
}

gboolean
graft_rewrite_limit_rank (GraftRewrite *rewrite, int limit, GError **error)
{
  g_autoptr (GHashTable) carriers = g_hash_table_new (NULL, NULL);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GraftBuilder) b = NULL;
  g_autoptr (GPtrArray) graphs = NULL;
  GHashTableIter iter;
  GraftValue *value;

  if (limit < LOWEST_LIMIT)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Graft limits a model to %d axes or more"),
                       LOWEST_LIMIT);
  graft_inline_functions (rewrite->model);
  if ((shapes = graft_rewrite_infer (rewrite, rewrite->model, NULL, error)) == NULL
      || !check_interface (rewrite, shapes, limit, error))
    return FALSE;
  b = graft_builder_new (rewrite->model, shapes);
  graphs = graft_model_list_graphs (rewrite->model);
  for (guint i = 0; i < graphs->len; i++)
    if (!limit_graph (&(GraftLimiter){ { b }, limit, carriers, rewrite->takes_sizes_as_equal }, rewrite,
                      graphs->pdata[i], shapes, error))
      return FALSE;
  g_hash_table_iter_init (&iter, carriers);
  while (g_hash_table_iter_next (&iter, (gpointer *) &value, NULL))
    graft_build_prune (value);
  return graft_builder_done (b, error);
}

static gboolean
limit_rank (GraftRewrite *rewrite, GError **error)
{
  guint n_unknown = 0;
  gint64 limit;

  if (!graft_request_get_int (rewrite->request, 0, LOWEST_LIMIT, G_MAXINT, &limit, error))
    return FALSE;
  graft_request_describe (rewrite->request, _ ("Limit values to %d axes"), (int) limit);
  for (GraftId id = 1; id < graft_model_value_id_limit (rewrite->before); id++)
    {
      const GraftValue *value = graft_model_get_value (rewrite->before, id);
      const GraftInfo *info = graft_shapes_get (rewrite->shapes, value);

      n_unknown +=
          value != NULL && value->producer != NULL && info->kind <= GRAFT_KIND_TENSOR && info->rank < 0;
    }
  if (n_unknown > 0)
    graft_report_add_note (rewrite->report,
                           _ ("Values whose number of axes is not known, and so was not limited: %u."),
                           n_unknown);
  return graft_rewrite_limit_rank (rewrite, (int) limit, error);
}

const GraftTransform graft_limit_rank = { "limit-rank", "N", limit_rank, GRAFT_CLAIM_SAME_OUTPUTS };
