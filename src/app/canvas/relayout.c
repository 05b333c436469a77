/* Makes the picture on a worker, and shows it. */
#include "app/canvas/canvas-private.h"
#include "app/shell/worker.h"

/* A frame waits this long for the new picture, so that an edit mostly shows everywhere at once. */
#define FRAME_PATIENCE (25 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GraftCanvas *canvas;
  GraftModel *model;
  GraftShapes *shapes;
  GraftId graph;
  GraftGroupsFlags finds;
  GraftLook look;
  GArray *unfolded;
  GraftScene *scene;

  /* Nullable on the way in; the worker replaces both unless they are current. */
  GraftGroups *groups;
  gboolean *open;
  gboolean groups_current;
} Request;

void
graft_graph_state_free (gpointer data)
{
  GraftGraphState *state = data;

  g_clear_pointer (&state->groups, graft_groups_unref);
  g_free (state->open);
  g_free (state);
}

static void
free_request (gpointer data)
{
  Request *request = data;

  graft_model_unref (request->model);
  graft_shapes_unref (request->shapes);
  g_clear_pointer (&request->groups, graft_groups_unref);
  g_array_unref (request->unfolded);
  g_clear_pointer (&request->scene, graft_scene_unref);
  g_object_unref (request->canvas);
  g_free (request->open);
  g_free (request);
}

/* A group that an edit made is open if the nodes in it were in sight. */
static gboolean
was_open (const Request *request, const GraftGroups *groups, const GraftGroup *group, gboolean otherwise)
{
  const GraftGroup *old = graft_groups_find (request->groups, group->key);

  if (old != NULL)
    return request->open[old->index];
  old = graft_groups_of_node (request->groups,
                              graft_groups_get_order (groups)[group->first + group->n_nodes - 1]);
  if (old == NULL || group->kind == GRAFT_GROUP_IDIOM || !graft_groups_has_modules (request->groups))
    return otherwise;
  while (old->parent != NULL && (request->open[old->index] || old->kind == GRAFT_GROUP_IDIOM))
    old = old->parent;
  return old->parent == NULL;
}

static void
regroup (Request *request, const GraftGraph *graph)
{
  GraftGroups *groups = graft_groups_new (graph, request->shapes, request->finds);
  gboolean *open = graft_groups_dup_opening_state (groups);

  for (guint i = 1; request->groups != NULL && i < graft_groups_count (groups); i++)
    open[i] = was_open (request, groups, graft_groups_get (groups, i), open[i]);
  g_clear_pointer (&request->groups, graft_groups_unref);
  g_free (request->open);
  request->groups = groups;
  request->open = open;
}

static gboolean
lay_out (gpointer data, const GraftJob *job, GError **error)
{
  Request *request = data;
  const GraftGraph *graph = graft_model_get_graph (request->model, request->graph);

  if (!request->groups_current)
    regroup (request, graph);
  request->scene = graft_scene_new (
      graph, request->shapes, request->groups,
      &(GraftSceneOptions){ graft_fonts_measure, request->open, request->look, request->unfolded }, job,
      error);
  return request->scene != NULL;
}

static GraftGraphState *
ensure_state (GraftCanvas *self, GraftId graph)
{
  GraftGraphState *state = g_hash_table_lookup (self->states, GUINT_TO_POINTER (graph));

  if (state == NULL)
    {
      state = g_new0 (GraftGraphState, 1);
      g_hash_table_insert (self->states, GUINT_TO_POINTER (graph), state);
    }
  return state;
}

GraftGraphState *
graft_canvas_get_state (GraftCanvas *self)
{
  return self->scene != NULL ? ensure_state (self, self->scene->graph) : NULL;
}

/* @scene: (nullable) (transfer full) */
static void
show_scene (GraftCanvas *self, GraftScene *scene)
{
  g_autoptr (GraftScene) old = self->scene;
  gboolean same_graph = old != NULL && scene != NULL && old->graph == scene->graph;

  if (old != NULL && !same_graph)
    graft_canvas_get_state (self)->view = graft_canvas_get_view (self);
  self->scene = scene;
  self->hover = (GraftPick){ 0 };
  graft_canvas_invalidate_marks (self);
  graft_canvas_update_notice (self);
  if (scene == NULL)
    gtk_widget_set_child_visible (GTK_WIDGET (self->place_label), FALSE);
  if (scene != NULL && scene->sideways != (old != NULL && old->sideways))
    gtk_widget_queue_resize (self->minimap);
  if (same_graph)
    graft_canvas_carry_view_over (self, old);
  else if (scene != NULL && self->goal.kind <= GRAFT_GOAL_OPENING)
    {
      GraftCanvasView left = graft_canvas_get_state (self)->view;

      self->goal = (GraftGoal){ left.zoom > 0 ? GRAFT_GOAL_VIEW : GRAFT_GOAL_OPENING, .view = left };
    }
  g_clear_pointer (&self->toggled_group, g_free);
  graft_canvas_check_selected_group (self);
  g_signal_emit (self, graft_canvas_signals[GRAFT_CANVAS_LAYOUT_CHANGED], 0);
  graft_canvas_pursue_goal (self);
}

static void
on_laid_out (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  Request *request = data;
  GraftCanvas *self = request->canvas;
  GraftGraphState *state;

  if (window_job->job->cancellable != self->laying_out)
    return;

  state = ensure_state (self, request->graph);
  g_clear_object (&self->laying_out);
  g_clear_pointer (&state->groups, graft_groups_unref);
  g_free (state->open);
  state->groups = g_steal_pointer (&request->groups);
  state->open = g_steal_pointer (&request->open);
  self->groups_outdated = FALSE;

  /* After a cancel the old picture goes too, since it may no longer be true. */
  show_scene (self, graft_job_check (window_job->job, NULL) ? g_steal_pointer (&request->scene) : NULL);
}

static gboolean
await_layout (GtkWidget *widget, GdkFrameClock *clock, gpointer job)
{
  if (job == GRAFT_CANVAS (widget)->laying_out)
    graft_job_await (job, FRAME_PATIENCE);
  return G_SOURCE_REMOVE;
}

void
graft_canvas_cancel_layout (GraftCanvas *self)
{
  g_cancellable_cancel (self->laying_out);
  g_clear_object (&self->laying_out);
}

void
graft_canvas_relayout (GraftCanvas *self)
{
  const GraftGraphState *state;
  Request *request;

  if (self->workspace == NULL)
    return;
  request = g_new0 (Request, 1);
  request->canvas = g_object_ref (self);
  request->model = graft_model_ref (graft_document_get_model (self->document));
  request->shapes = graft_shapes_ref (graft_document_get_shapes (self->document));
  request->graph = graft_document_get_graph (self->document)->id;
  request->finds = graft_canvas_get_groups_flags (self);
  request->look = graft_canvas_get_look (self);
  request->unfolded = g_array_copy (self->unfolded);
  if (graft_document_get_selected_node (self->document) != NULL)
    g_array_append_val (request->unfolded, graft_document_get_selected_node (self->document)->id);
  state = ensure_state (self, request->graph);
  if (state->groups != NULL)
    {
      request->groups = graft_groups_ref (state->groups);
      request->open = g_memdup2 (state->open, graft_groups_count (state->groups) * sizeof (gboolean));
      request->groups_current = !self->groups_outdated;
    }

  graft_canvas_cancel_layout (self);
  self->laying_out = g_object_ref (graft_workspace_start_job (self->workspace, _ ("Laying out the graph"),
                                                              lay_out, on_laid_out, request, free_request));
  gtk_widget_add_tick_callback (GTK_WIDGET (self), await_layout, g_object_ref (self->laying_out),
                                g_object_unref);
}

gboolean
graft_canvas_is_settled (GraftCanvas *self)
{
  return self->scene != NULL && self->laying_out == NULL && self->width > 0;
}
