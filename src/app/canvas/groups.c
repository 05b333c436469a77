/* Opens and closes groups. */
#include "app/canvas/canvas-private.h"

GraftGroups *
graft_canvas_get_groups (GraftCanvas *self)
{
  return self->scene != NULL ? self->scene->groups : NULL;
}

gboolean
graft_canvas_open_up_to (GraftCanvas *self, const GraftGroup *group)
{
  gboolean *open = graft_canvas_get_state (self)->open;
  gboolean changed = FALSE;

  for (; group != NULL; group = group->parent)
    {
      changed |= !open[group->index];
      open[group->index] = TRUE;
    }
  if (changed)
    graft_canvas_relayout (self);
  return changed;
}

void
graft_canvas_set_expanded (GraftCanvas *self, const char *key, gboolean expanded)
{
  const GraftGroup *group = self->scene != NULL ? graft_groups_find (self->scene->groups, key) : NULL;

  if (group == NULL || group->parent == NULL || graft_canvas_get_state (self)->open[group->index] == expanded)
    return;
  graft_canvas_get_state (self)->open[group->index] = expanded;
  g_free (self->toggled_group);
  self->toggled_group = g_strdup (group->key);
  self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_relayout (self);
}

void
graft_canvas_set_all_expanded (GraftCanvas *self, gboolean expanded)
{
  GraftGraphState *state = graft_canvas_get_state (self);

  if (state == NULL)
    return;
  for (guint i = 1; i < graft_groups_count (state->groups); i++)
    state->open[i] = expanded;
  if (!expanded)
    self->goal.kind = GRAFT_GOAL_OPENING;
  graft_canvas_relayout (self);
}
