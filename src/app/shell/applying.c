/* Edits, undo and redo as the window offers them. */
#include "app/shell/worker.h"
#include "app/shell/workspace-private.h"

/* Below this an edit costs about as much as handing it to a worker. */
#define FEW_NODES 2000
/* An edit that is done by then never shows the window as busy. */
#define EDIT_PATIENCE (40 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  char *recipe;
  GraftModel *model;
  GraftShapes *shapes;
  GraftStep *step;

  GraftAppliedFunc done;
  gpointer data;
  GDestroyNotify destroy;
} Edit;

static void
edit_free (gpointer data)
{
  Edit *edit = data;

  g_free (edit->recipe);
  graft_model_unref (edit->model);
  graft_shapes_unref (edit->shapes);
  g_clear_pointer (&edit->step, graft_step_free);
  if (edit->destroy != NULL)
    edit->destroy (edit->data);
  g_free (edit);
}

static gboolean
make_edit (gpointer data, const GraftJob *job, GError **error)
{
  Edit *edit = data;

  edit->step = graft_recipe_apply_text (edit->recipe, edit->model, edit->shapes, job, error);
  return edit->step != NULL && graft_job_check (job, error);
}

static void
on_edit_made (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  GraftDocument *document = window_job->workspace->document;
  Edit *edit = data;

  window_job->workspace->editing = NULL;
  graft_document_set_busy (document, FALSE);
  if (error == NULL)
    graft_document_commit (document, g_steal_pointer (&edit->step));
  edit->done (window_job->workspace, edit->data, error);
}

void
graft_workspace_apply (GraftWorkspace *self, const char *recipe, GraftAppliedFunc done, gpointer data,
                       GDestroyNotify destroy)
{
  const GraftModel *model = graft_document_get_model (self->document);
  Edit *edit = g_new (Edit, 1);
  g_autoptr (GError) error = NULL;

  *edit = (Edit){ g_strdup (recipe),
                  graft_model_ref (model),
                  graft_shapes_ref (graft_document_get_model_shapes (self->document)),
                  NULL,
                  done,
                  data,
                  destroy };
  if (graft_model_node_id_limit (model) < FEW_NODES || graft_document_is_busy (self->document))
    {
      graft_document_apply (self->document, recipe, &error);
      done (self, data, error);
      edit_free (edit);
      return;
    }
  self->editing = graft_workspace_start_job (self, _ ("Editing"), make_edit, on_edit_made, edit, edit_free);
  if (!graft_job_await (self->editing, EDIT_PATIENCE))
    graft_document_set_busy (self->document, TRUE);
}

void
graft_workspace_finish_editing (GraftWorkspace *self)
{
  if (self->editing != NULL && !self->closed)
    graft_job_await (self->editing, G_TIME_SPAN_HOUR);
}

static void
on_applied (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    graft_workspace_toast_undo (window_job->workspace,
                                graft_document_get_last_step (GRAFT_DOCUMENT (document))->description);
  else
    graft_workspace_show_error (window_job->workspace, _ ("The Model Was Not Changed"), error);
}

void
graft_workspace_apply_slowly (GraftWorkspace *self, const char *title, const char *recipe)
{
  GraftWindowJob *window_job = graft_window_job_new (self, title);

  graft_document_apply_async (self->document, recipe, window_job->job, on_applied, window_job);
}

static void
step_through_history (GraftWorkspace *self, int steps, const char *failure)
{
  guint position = graft_history_get_position (graft_document_get_history (self->document));
  g_autoptr (GError) error = NULL;

  if (!graft_document_go_to (self->document, position + steps, &error))
    graft_workspace_show_error (self, failure, error);
}

static void
undo_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step_through_history (self, -1, _ ("Cannot Undo"));
}

static void
redo_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step_through_history (self, 1, _ ("Cannot Redo"));
}

static void
update_actions (GraftWorkspace *self)
{
  const GraftHistory *history = graft_document_get_history (self->document);
  guint position = graft_history_get_position (history);
  gboolean idle = !graft_document_is_busy (self->document);
  gboolean can_undo = position > 0;
  gboolean can_redo = position < graft_history_get_length (history);
  g_autofree char *undo =
      can_undo ? g_strdup_printf (_ ("Undo: %s"), graft_history_get_description (history, position))
               : g_strdup (_ ("Undo"));
  g_autofree char *redo =
      can_redo ? g_strdup_printf (_ ("Redo: %s"), graft_history_get_description (history, position + 1))
               : g_strdup (_ ("Redo"));

  graft_workspace_enable_action (self, "undo", idle && can_undo);
  graft_workspace_enable_action (self, "redo", idle && can_redo);
  gtk_widget_set_tooltip_text (self->undo_button, undo);
  gtk_widget_set_tooltip_text (self->redo_button, redo);
}

void
graft_workspace_attach_history (GraftWorkspace *self)
{
  static const GActionEntry actions[] = { { "undo", undo_action }, { "redo", redo_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_EDIT, _ ("Undo"), "<Control>z", "win.undo");
  graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_EDIT, _ ("Redo"), "<Control><Shift>z|<Control>y",
                                "win.redo");
  g_signal_connect_object (self->document, "state-changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  /* A toast's Undo button would otherwise come to mean a later edit. */
  g_signal_connect_object (self->document, "model-changed", G_CALLBACK (graft_workspace_dismiss_toast), self,
                           G_CONNECT_SWAPPED);
  update_actions (self);
}
