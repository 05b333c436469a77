/* Says which findings have a fix, without changing the model. */
#include "transform/fix/remedy.h"

struct _GraftFixAdvisor
{
  const GraftModel *model;
  const GraftShapes *shapes;

  /* Made on first use. All trials share one copy, as the fixes of one line share a model. */
  GraftModel *copy;
  GraftShapes *copy_shapes;
};

GraftFixAdvisor *
graft_fix_advisor_new (const GraftModel *model, const GraftShapes *shapes)
{
  return g_memdup2 (&(GraftFixAdvisor){ model, shapes }, sizeof (GraftFixAdvisor));
}

void
graft_fix_advisor_free (GraftFixAdvisor *self)
{
  g_clear_pointer (&self->copy_shapes, graft_shapes_unref);
  g_clear_pointer (&self->copy, graft_model_unref);
  g_free (self);
}

static gboolean
would_succeed (GraftFixAdvisor *self, const GraftRemedy *remedy, const GraftFinding *finding)
{
  GraftFixSite trial;

  if (self->copy == NULL)
    {
      self->copy = graft_model_copy (self->model);
      self->copy_shapes =
          graft_infer (self->copy, &(GraftInferOptions){ .earlier = self->shapes }, NULL, NULL);
    }
  trial = graft_fix_locate (self->copy, self->copy_shapes, finding);

  /* An earlier trial may have mended this node too. */
  return graft_fix_find_remedy (&trial) != remedy || remedy->apply (&trial, NULL);
}

GraftFixKind
graft_fix_advisor_describe (GraftFixAdvisor *self, const GraftFinding *finding, const char **label)
{
  GraftFixSite site = graft_fix_locate (self->model, self->shapes, finding);
  const GraftRemedy *remedy = graft_fix_find_remedy (&site);

  if (remedy != NULL && remedy->may_refuse && !would_succeed (self, remedy, finding))
    remedy = NULL;
  if (label != NULL)
    *label = remedy != NULL ? _ (remedy->label) : NULL;
  return remedy != NULL ? remedy->kind : GRAFT_FIX_NONE;
}
