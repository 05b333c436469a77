/* Past a frozen size, inference goes on with the shapes that it takes the mended model to have. A clash among
 * those is no error if the model runs at the size that it was made for. */
#include "check/frozen/size.h"

#include "size/frozen.h"
#include "size/limits.h"

static gboolean
has_finding (const GraftChecker *self, GraftFindingCode code)
{
  for (guint i = 0; i < self->findings->len; i++)
    if (((GraftFinding *) self->findings->pdata[i])->code == code)
      return TRUE;
  return FALSE;
}

static void
report_resizes (GraftChecker *self)
{
  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    if (graft_size_is_frozen_resize (self->shapes, node))
      {
        g_autofree char *before =
            graft_info_shape_to_string (graft_shapes_get (self->shapes, node->inputs[0]));
        g_autofree char *after =
            graft_info_shape_to_string (graft_shapes_get (self->shapes, node->outputs[0]));

        graft_checker_add (self, GRAFT_FINDING_FROZEN_DIM, node, graft_node_get_input (node, 3),
                           _ ("Unless that is meant, compute the sizes from the input."),
                           _ ("It resizes %s to %s, whatever the size of the input."), before, after);
      }
}

static gboolean
is_clash (const GraftFinding *finding)
{
  return finding->code == GRAFT_FINDING_SHAPE_MISMATCH || finding->code == GRAFT_FINDING_BAD_VALUE;
}

static void
excuse_clashes (GraftChecker *self)
{
  for (guint i = self->findings->len; i-- > 0;)
    if (is_clash (self->findings->pdata[i]))
      g_ptr_array_remove_index (self->findings, i);
}

/* Whether a size other than the batch is frozen, and every constant that holds it has an explanation. */
static gboolean
can_retrace (const GraftChecker *self, GHashTable *frozen, const GraftJob *job)
{
  g_autoptr (GraftSizePlan) plan = NULL;
  g_autoptr (GArray) ranges = NULL;
  GHashTableIter iter;
  gpointer symbol, size;
  gboolean has_other = FALSE;

  g_hash_table_iter_init (&iter, frozen);
  while (g_hash_table_iter_next (&iter, &symbol, &size))
    if (!graft_size_is_batch (self->model, self->shapes, symbol))
      {
        if (*(gint64 *) size < 2)
          return FALSE;
        has_other = TRUE;
      }
  if (!has_other || (plan = graft_size_plan_new (self->model, frozen, NULL, job, NULL)) == NULL
      || plan->refusal != NULL)
    return FALSE;
  ranges = graft_size_plan_find_ranges (plan);
  for (guint i = 0; i < ranges->len; i++)
    if (graft_size_plan_find_pin (plan, ranges, &g_array_index (ranges, GraftSizeRange, i)) != NULL)
      return FALSE;
  return plan->mends->len > 0;
}

void
graft_check_frozen_size (GraftChecker *self, const GraftJob *job)
{
  g_autoptr (GHashTable) frozen = NULL;
  gboolean retraces;

  report_resizes (self);
  if (!has_finding (self, GRAFT_FINDING_FROZEN_DIM)
      || (frozen = graft_size_find_frozen (self->model, self->shapes, job)) == NULL)
    return;
  excuse_clashes (self);
  retraces = can_retrace (self, frozen, job);
  for (guint i = 0; i < self->findings->len; i++)
    {
      GraftFinding *finding = self->findings->pdata[i];

      finding->can_retrace = retraces && finding->code == GRAFT_FINDING_FROZEN_DIM;
    }
}
