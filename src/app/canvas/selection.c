/* Turns what was pointed at into the document's selection, and back. */
#include "app/canvas/canvas-private.h"
#include "app/document/scope.h"

GraftCanvasTarget
graft_canvas_get_target (GraftCanvas *self, const GraftPick *pick)
{
  if (pick->row != NULL)
    return (GraftCanvasTarget){ pick->box->node, pick->row->value, pick->row->input };
  if (pick->edge != NULL && pick->edge->input >= 0)
    return (GraftCanvasTarget){ self->scene->boxes[pick->edge->to].node, pick->edge->value,
                                pick->edge->input };
  if (pick->outlet != NULL)
    return (GraftCanvasTarget){ 0, pick->outlet->value, -1 };
  return pick->box != NULL ? (GraftCanvasTarget){ pick->box->node, pick->box->value, -1 }
                           : (GraftCanvasTarget){ 0, 0, -1 };
}

const GraftGroup *
graft_canvas_get_selected_group (GraftCanvas *self)
{
  return self->scene != NULL && self->selected_group != NULL
             ? graft_groups_find (self->scene->groups, self->selected_group)
             : NULL;
}

static void
set_selected_group (GraftCanvas *self, const char *key)
{
  if (g_strcmp0 (key, self->selected_group) == 0)
    return;
  g_free (self->selected_group);
  self->selected_group = g_strdup (key);
  graft_canvas_invalidate_marks (self);
  g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_GROUP_SELECTED], 0);
}

void
graft_canvas_check_selected_group (GraftCanvas *self)
{
  const GraftGroup *group = graft_canvas_get_selected_group (self);
  guint n_nodes;

  graft_document_get_selected_nodes (self->document, &n_nodes);

  gboolean same = group != NULL && group->n_nodes == n_nodes;

  for (guint i = 0; same && i < n_nodes; i++)
    same = graft_document_is_node_selected (self->document,
                                            graft_groups_get_order (self->scene->groups)[group->first + i]);
  if (!same)
    set_selected_group (self, NULL);
}

void
graft_canvas_follow_selection (GraftCanvas *self)
{
  gboolean any = graft_document_has_selection (self->document);

  if (!self->selecting_group)
    set_selected_group (self, NULL);
  graft_canvas_invalidate_marks (self);
  if (self->is_companion)
    return;
  graft_workspace_enable_action (self->workspace, "zoom-to-selection", any);
  graft_workspace_enable_action (self->workspace, "trace-upstream", any);
  graft_workspace_enable_action (self->workspace, "trace-downstream", any);
}

/* The picture may be an edit behind the model, so only nodes that still exist are passed on. */
static void
append_live_nodes (GraftCanvas *self, GArray *nodes, const GraftId *ids, guint count)
{
  for (guint i = 0; i < count; i++)
    if (graft_model_get_node (graft_document_get_model (self->document), ids[i]) != NULL)
      g_array_append_val (nodes, ids[i]);
}

void
graft_canvas_select_group (GraftCanvas *self, const GraftGroup *group)
{
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (GraftId));

  append_live_nodes (self, nodes, graft_groups_get_order (self->scene->groups) + group->first,
                     group->n_nodes);
  self->selecting_group = TRUE;
  graft_document_select_nodes (self->document, (const GraftId *) nodes->data, nodes->len);
  self->selecting_group = FALSE;
  set_selected_group (self, group->key);
}

void
graft_canvas_select_pick (GraftCanvas *self, const GraftPick *pick)
{
  GraftCanvasTarget target = graft_canvas_get_target (self, pick);
  const GraftModel *model = graft_document_get_model (self->document);
  const GraftNode *node = graft_model_get_node (model, target.node);
  const GraftValue *value = graft_model_get_value (model, target.value);

  if (pick->group != NULL)
    graft_canvas_select_group (self, pick->group);
  else if (value != NULL && node != NULL && graft_node_get_input (node, target.input) == value)
    graft_document_select_edge (self->document, node->id, target.input);
  else if (value != NULL)
    graft_document_select_value (self->document, value->id);
  else if (node != NULL)
    graft_document_select_node (self->document, node->id);
  else
    graft_document_clear_selection (self->document);
}

void
graft_canvas_select_area (GraftCanvas *self, GraftRect rect)
{
  g_autoptr (GArray) touched = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (GraftId));
  guint n_selected;
  const GraftId *selected = graft_document_get_selected_nodes (self->document, &n_selected);

  g_array_append_vals (nodes, selected, n_selected);
  graft_scene_query (self->scene, GRAFT_PART_BOX, &rect, touched);
  for (guint i = 0; i < touched->len; i++)
    {
      const GraftBox *box = &self->scene->boxes[g_array_index (touched, guint, i)];
      gboolean is_group = box->kind == GRAFT_BOX_GROUP;
      const GraftId *ids =
          is_group ? graft_groups_get_order (self->scene->groups) + box->group->first : &box->node;

      for (guint j = 0; j < (is_group ? box->group->n_nodes : 1); j++)
        if (ids[j] != 0 && !graft_document_is_node_selected (self->document, ids[j]))
          append_live_nodes (self, nodes, &ids[j], 1);
    }
  graft_document_select_nodes (self->document, (const GraftId *) nodes->data, nodes->len);
}

void
graft_canvas_activate_pick (GraftCanvas *self, const GraftPick *pick)
{
  GraftCanvasTarget target = graft_canvas_get_target (self, pick);
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self->document), target.node);
  const GraftGraph *body = node != NULL && target.value == 0 ? graft_node_get_first_graph (node) : NULL;

  if (pick->group != NULL)
    graft_canvas_set_expanded (self, pick->group->key, pick->box != NULL);
  else if (body != NULL)
    graft_document_show_graph (self->document, body->id);
  else if (!graft_canvas_unfold (self, graft_canvas_find_folded (self, pick)))
    g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_ACTIVATE], 0, &target);
}

static GraftPick
pick_value (const GraftScene *scene, GraftId value)
{
  GraftPick pick = { GRAFT_PICK_BOX, graft_scene_find_value_box (scene, value) };

  if (pick.box != NULL)
    return pick;
  if ((pick.outlet = graft_scene_find_outlet (scene, value)) != NULL)
    pick.kind = GRAFT_PICK_EDGE;
  else
    pick.kind = (pick.row = graft_scene_find_row (scene, value, &pick.box)) != NULL ? GRAFT_PICK_ROW
                                                                                    : GRAFT_PICK_NOTHING;
  return pick;
}

GraftPick
graft_canvas_pick_selection (GraftCanvas *self)
{
  const GraftValue *value = graft_document_get_selected_value (self->document);
  const GraftGroup *group = graft_canvas_get_selected_group (self);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);
  const GraftBox *box = n_nodes > 0 ? graft_scene_find_node (self->scene, nodes[n_nodes - 1]) : NULL;

  if (group != NULL && graft_scene_find_frame (self->scene, group) != NULL)
    return (GraftPick){ GRAFT_PICK_FRAME_TITLE, .group = group };
  if (box != NULL)
    return (GraftPick){ GRAFT_PICK_BOX, box, .group = box->kind == GRAFT_BOX_GROUP ? box->group : NULL };
  return value != NULL ? pick_value (self->scene, value->id) : (GraftPick){ 0 };
}
