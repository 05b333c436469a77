/* Keeps one picture in step with another, of a model that has many of the same nodes. */
#include "app/canvas/canvas-private.h"

#include <math.h>

typedef struct
{
  GraftCanvas *self, *leader;
  GraftTwinFunc twin;
  gpointer user_data;
} Aligning;

/* Returns: the twin of the last node of @group that has one, or 0 */
static GraftId
find_twin_within (const Aligning *a, const GraftGroup *group)
{
  const GraftId *order = graft_groups_get_order (a->leader->scene->groups);
  GraftId twin = 0;

  for (guint i = group->first + group->n_nodes; twin == 0 && i > group->first; i--)
    twin = a->twin (order[i - 1], a->user_data);
  return twin;
}

/* Modules have the same key in both models; other groups are known by their nodes. */
static const GraftGroup *
find_twin_group (const Aligning *a, const GraftGroup *group)
{
  const GraftGroups *groups = a->self->scene->groups;
  const GraftGroup *twin = graft_groups_find (groups, group->key);

  if (twin != NULL && strcmp (twin->name, group->name) == 0 && group->kind == GRAFT_GROUP_SCOPE)
    return twin;
  twin = graft_groups_of_node (groups, find_twin_within (a, group));
  while (twin != NULL && (twin->parent == NULL || strcmp (twin->name, group->name) != 0))
    twin = twin->parent;
  return twin;
}

static void
mirror_groups (const Aligning *a)
{
  const gboolean *leading = graft_canvas_get_state (a->leader)->open;
  gboolean *open = graft_canvas_get_state (a->self)->open;
  guint count = graft_groups_count (a->self->scene->groups);
  g_autofree gboolean *before = g_memdup2 (open, count * sizeof (gboolean));

  for (guint i = 1; i < graft_groups_count (a->leader->scene->groups); i++)
    {
      const GraftGroup *twin = find_twin_group (a, graft_groups_get (a->leader->scene->groups, i));

      if (twin != NULL)
        open[twin->index] = leading[i];
    }
  if (memcmp (before, open, count * sizeof (gboolean)) != 0)
    graft_canvas_relayout (a->self);
}

gboolean
graft_canvas_align (GraftCanvas *self, GraftCanvas *leader, GraftTwinFunc twin, gpointer user_data)
{
  g_autoptr (GArray) visible = g_array_new (FALSE, FALSE, sizeof (guint));
  GraftRect area = graft_canvas_get_visible_rect (leader);
  Aligning a = { self, leader, twin, user_data };
  GraftPoint middle = graft_rect_get_centre (area), from = { 0 }, to = { 0 };
  double nearest = INFINITY;

  if (self->scene == NULL || leader->scene == NULL)
    return FALSE;
  if (graft_canvas_is_settled (self) && graft_canvas_is_settled (leader))
    mirror_groups (&a);
  graft_scene_query (leader->scene, GRAFT_PART_BOX, &area, visible);
  for (guint i = 0; i < visible->len; i++)
    {
      const GraftBox *box = &leader->scene->boxes[g_array_index (visible, guint, i)], *other;
      GraftPoint at = graft_rect_get_centre (box->rect);

      if (box->value != 0 || hypot (at.x - middle.x, at.y - middle.y) >= nearest)
        continue;
      other = graft_scene_find_node (self->scene, box->node != 0 ? twin (box->node, user_data)
                                                                 : find_twin_within (&a, box->group));
      if (other == NULL)
        continue;
      nearest = hypot (at.x - middle.x, at.y - middle.y);
      from = at;
      to = graft_rect_get_centre (other->rect);
    }
  if (nearest == INFINITY)
    return FALSE;
  self->goal.kind = GRAFT_GOAL_NONE;
  self->aligning = TRUE;
  graft_canvas_place_view (self, leader->zoom, to, graft_canvas_to_widget (leader, from.x, from.y));
  self->aligning = FALSE;
  return TRUE;
}
