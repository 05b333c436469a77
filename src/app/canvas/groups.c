/* Opens and closes groups, and unfolds plumbing. */
#include "app/canvas/canvas-private.h"

GraftGroups *
graft_canvas_get_groups (GraftCanvas *self)
{
  return self->scene != NULL ? self->scene->groups : NULL;
}

gboolean
graft_canvas_is_folded (GraftCanvas *self, GraftId node)
{
  return self->scene != NULL && graft_scene_is_folded (self->scene, node);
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
  if (expanded)
    graft_groups_open_modules (state->groups, state->open);
  else
    {
      memset (state->open + 1, 0, (graft_groups_count (state->groups) - 1) * sizeof (gboolean));
      g_array_set_size (self->unfolded, 0);
      self->goal.kind = GRAFT_GOAL_OPENING;
    }
  graft_canvas_relayout (self);
}

gboolean
graft_canvas_unfold (GraftCanvas *self, const GraftNode *node)
{
  if (node == NULL || node->graph->id != self->scene->graph
      || graft_scene_find_node (self->scene, node->id) != NULL)
    return FALSE;
  for (guint i = 0; i < self->unfolded->len; i++)
    if (g_array_index (self->unfolded, GraftId, i) == node->id)
      return FALSE;
  g_array_append_val (self->unfolded, node->id);
  graft_canvas_relayout (self);
  return TRUE;
}

const GraftNode *
graft_canvas_find_folded (GraftCanvas *self, const GraftPick *pick)
{
  GraftId id = pick->row != NULL ? pick->row->value : pick->outlet != NULL ? pick->outlet->quantised : 0;
  const GraftValue *value = graft_model_get_value (graft_document_get_model (self->document), id);

  return value != NULL && !graft_value_is_stored (value) && !graft_node_is (value->producer, "Identity")
             ? value->producer
             : NULL;
}
