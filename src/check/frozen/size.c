/* Past a frozen size, inference goes on with the shapes that it takes the mended model to have. A clash among
 * those is no error if the model runs at the size that it was made for. */
#include "check/frozen/size.h"

#include "size/frozen.h"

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

/* A flaw in the form of a node is there at every size. */
static gboolean
is_clash (const GraftFinding *finding)
{
  return (finding->code == GRAFT_FINDING_SHAPE_MISMATCH || finding->code == GRAFT_FINDING_BAD_VALUE)
         && finding->flaw == GRAFT_FLAW_NONE;
}

static void
excuse_clashes (GraftChecker *self)
{
  for (guint i = self->findings->len; i-- > 0;)
    if (is_clash (self->findings->pdata[i]))
      g_ptr_array_remove_index (self->findings, i);
}

void
graft_check_frozen_size (GraftChecker *self, const GraftJob *job)
{
  g_autoptr (GHashTable) frozen = NULL;
  GraftFrozenKind kind;

  report_resizes (self);
  graft_check_frozen_padding (self);
  if (!has_finding (self, GRAFT_FINDING_FROZEN_DIM)
      || (frozen = graft_size_find_frozen (self->model, self->shapes, &kind, job)) == NULL)
    return;
  excuse_clashes (self);

  for (guint i = 0; i < self->findings->len; i++)
    {
      GraftFinding *finding = self->findings->pdata[i];

      finding->can_retrace = kind == GRAFT_FROZEN_EXPLAINED && finding->code == GRAFT_FINDING_FROZEN_DIM;
    }
}
