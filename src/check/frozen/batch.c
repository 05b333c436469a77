/* Inference sees a frozen batch only where two sizes clash, which may be well past the node at fault, and
 * misses constant indices altogether. Following the batch finds each such node itself. */
#include "check/checker.h"

#include "batch/plan.h"
#include "check/frozen/pinned-batch.h"
#include "check/frozen/size.h"

static gboolean
is_about_the_batch (const GraftChecker *self, const GraftFinding *finding)
{
  return finding->code == GRAFT_FINDING_FROZEN_DIM
         && graft_node_pins_batch (self->shapes, graft_model_get_node (self->model, finding->node));
}

static gboolean
has_frozen_batch (const GraftChecker *self)
{
  for (guint i = 0; i < self->findings->len; i++)
    if (is_about_the_batch (self, self->findings->pdata[i]))
      return TRUE;
  return FALSE;
}

/* A plan also restates indices and sizes that the model computes from the batch, which are no fault. */
static gboolean
follows_the_batch (const GraftBatchPlan *plan, const GraftValue *value)
{
  const GraftInfo *info = graft_shapes_get (plan->claimed, value);
  const char *symbol = graft_dim_get_symbol (plan->batch);

  for (int axis = 0; axis < info->rank; axis++)
    if (graft_dim_has_symbol (info->dims[axis], symbol))
      return TRUE;
  for (gint64 i = 0; info->elements != NULL && i < graft_info_count (info).value; i++)
    if (graft_dim_has_symbol (info->elements[i], symbol))
      return TRUE;
  return FALSE;
}

/* Returns: (nullable): a format that takes the value's name and the frozen size */
static const char *
explain (const GraftBatchPlan *plan, const GraftMend *mend)
{
  if (mend->node == NULL || mend->value == NULL || follows_the_batch (plan, mend->value))
    return NULL;
  if (mend->kind == GRAFT_MEND_SIZES
      || (mend->kind == GRAFT_MEND_RESHAPE && graft_node_is (mend->node, "Reshape")))
    return _ ("The sizes in “%s” hold only for a batch of %lld.");
  if (mend->kind == GRAFT_MEND_OFFSET || (mend->kind == GRAFT_MEND_REPEAT && mend->counts))
    return _ ("The indices in “%s” reach only a batch of %lld.");
  return mend->kind == GRAFT_MEND_REPEAT ? _ ("“%s” was made for a batch of %lld.") : NULL;
}

/* Returns: (transfer full): the ids of the nodes that are still blamed */
static GHashTable *
drop_symptoms (GraftChecker *self, const GraftBatchPlan *plan)
{
  g_autoptr (GHashTable) mended = g_hash_table_new (NULL, NULL);
  GHashTable *blamed = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < plan->mends->len; i++)
    g_hash_table_add (mended, g_array_index (plan->mends, GraftMend, i).node);
  for (guint i = self->findings->len; i-- > 0;)
    {
      GraftFinding *finding = self->findings->pdata[i];

      if (!finding->holds_batch)
        continue;
      if (g_hash_table_contains (mended, graft_model_get_node (self->model, finding->node)))
        g_hash_table_add (blamed, GUINT_TO_POINTER (finding->node));
      else
        g_ptr_array_remove_index (self->findings, i);
    }
  return blamed;
}

static gboolean
explains_anything (const GraftBatchPlan *plan)
{
  for (guint i = 0; i < plan->mends->len; i++)
    if (explain (plan, &g_array_index (plan->mends, GraftMend, i)) != NULL)
      return TRUE;
  return FALSE;
}

static void
follow_batch (GraftChecker *self, const GraftJob *job)
{
  g_autoptr (GraftBatchPlan) plan = NULL;
  g_autoptr (GHashTable) blamed = NULL;
  GraftId culprit;

  if (!has_frozen_batch (self))
    return;
  /* Planning only reads the model. Where it fails, what inference found stands. */
  plan = graft_batch_plan_new ((GraftModel *) self->model, NULL, NULL, job, NULL);
  if (plan == NULL || plan->claimed == NULL || !graft_batch_plan_track (plan, &culprit, job, NULL))
    return;
  for (guint i = 0; i < self->findings->len; i++)
    ((GraftFinding *) self->findings->pdata[i])->holds_batch =
        is_about_the_batch (self, self->findings->pdata[i]);
  if (plan->is_guesswork || !explains_anything (plan))
    return;
  blamed = drop_symptoms (self, plan);
  for (guint i = 0; i < plan->mends->len; i++)
    {
      const GraftMend *mend = &g_array_index (plan->mends, GraftMend, i);
      const char *format = explain (plan, mend);

      if (format != NULL && g_hash_table_add (blamed, GUINT_TO_POINTER (mend->node->id)))
        graft_checker_add (self, GRAFT_FINDING_FROZEN_DIM, mend->node, mend->value,
                           _ ("Free the batch, or give the input that fixed size."), format,
                           mend->value->name, (long long) plan->frozen_size)
            ->holds_batch = TRUE;
    }
}

void
graft_check_frozen_batch (const GraftModel *model, const GraftShapes *shapes, GPtrArray *findings,
                          const GraftJob *job)
{
  GraftChecker checker = { model, shapes, NULL, findings };

  follow_batch (&checker, job);
  graft_check_frozen_size (&checker, job);
  graft_findings_sort (findings);
}
