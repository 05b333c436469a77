/* Makes the picture on a worker, and shows it. */
#include "app/canvas/canvas-private.h"
#include "app/document/job-thread.h"
#include "app/shell/window-job.h"

typedef struct
{
  GraftModel *model;
  GraftShapes *shapes;
  GraftId graph;
  GraftGroupsFlags finds;
  GraftLook look;
  GArray *unfolded;
  GraftWindowJob *window_job;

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

static void
layout_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const GraftGraph *graph = graft_model_get_graph (request->model, request->graph);
  GError *error = NULL;
  GraftScene *scene;

  if (!request->groups_current)
    regroup (request, graph);
  scene = graft_scene_new (
      graph, request->shapes, request->groups,
      &(GraftSceneOptions){ graft_fonts_measure, request->open, request->look, request->unfolded },
      request->window_job->job, &error);
  if (scene == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, scene, (GDestroyNotify) graft_scene_unref);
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
on_laid_out (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GraftCanvas *self = GRAFT_CANVAS (source);
  Request *request = g_task_get_task_data (G_TASK (result));
  gboolean is_latest = g_task_get_cancellable (G_TASK (result)) == self->laying_out;
  g_autoptr (GraftScene) scene = g_task_propagate_pointer (G_TASK (result), NULL);

  if (is_latest)
    {
      GraftGraphState *state = ensure_state (self, request->graph);

      g_clear_object (&self->laying_out);
      g_clear_pointer (&state->groups, graft_groups_unref);
      g_free (state->open);
      state->groups = g_steal_pointer (&request->groups);
      state->open = g_steal_pointer (&request->open);
      self->groups_outdated = FALSE;

      /* After a cancel the old picture goes too, since it may no longer be true. */
      show_scene (self, g_steal_pointer (&scene));
    }
  graft_window_job_free (request->window_job);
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
  g_autoptr (GTask) task = NULL;
  const GraftGraphState *state;
  Request *request;

  if (self->workspace == NULL)
    return;
  request = g_new0 (Request, 1);
  request->model = graft_model_ref (graft_document_get_model (self->document));
  request->shapes = graft_shapes_ref (graft_document_get_shapes (self->document));
  request->graph = graft_document_get_graph (self->document)->id;
  request->finds = graft_canvas_get_groups_flags (self);
  request->look = graft_canvas_get_look (self);
  request->unfolded = g_array_copy (self->unfolded);
  if (graft_document_get_selected_node (self->document) != NULL)
    g_array_append_val (request->unfolded, graft_document_get_selected_node (self->document)->id);
  request->window_job = graft_window_job_new (self->workspace, _ ("Laying out the graph"));
  state = ensure_state (self, request->graph);
  if (state->groups != NULL)
    {
      request->groups = graft_groups_ref (state->groups);
      request->open = g_memdup2 (state->open, graft_groups_count (state->groups) * sizeof (gboolean));
      request->groups_current = !self->groups_outdated;
    }

  graft_canvas_cancel_layout (self);
  self->laying_out = g_object_ref (request->window_job->job->cancellable);
  task = g_task_new (self, self->laying_out, on_laid_out, NULL);
  g_task_set_task_data (task, request, free_request);
  graft_job_run_in_thread (task, layout_worker);
}

gboolean
graft_canvas_is_settled (GraftCanvas *self)
{
  return self->scene != NULL && self->laying_out == NULL && self->width > 0;
}
