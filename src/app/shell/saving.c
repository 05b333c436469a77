/* Save, Save As, and the question before a window with unsaved edits closes. */
#include "app/document/document-file.h"
#include "app/shell/recent.h"
#include "app/shell/workspace-private.h"
#include "check/check.h"

/* One save, passed from step to step: choosing a file, checking, asking, writing. */
typedef struct _GraftSave
{
  GraftWorkspace *workspace;
  gboolean then_close;
  char *path;
  GraftWindowJob *window_job; /* while a worker runs */
} Save;

static void
save_clear (gpointer data)
{
  Save *save = data;

  g_clear_pointer (&save->window_job, graft_window_job_free);
  g_free (save->path);
}

static void
save_unref (gpointer save)
{
  g_rc_box_release_full (save, save_clear);
}

static void
save_unref_closure (gpointer save, GClosure *closure)
{
  save_unref (save);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Save, save_unref)

static void start_saving (GraftWorkspace *self, gboolean choose, gboolean then_close);

static void
ask (AdwMessageDialog *dialog, GCallback on_response, Save *save)
{
  g_signal_connect_data (dialog, "response", on_response, g_rc_box_acquire (save), save_unref_closure,
                         G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_failure_response (Save *save, const char *response)
{
  if (g_str_equal (response, "save-as"))
    start_saving (save->workspace, TRUE, save->then_close);
}

static void
show_failure (Save *save, const GError *error)
{
  if (save->workspace->closed || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED)
      && graft_document_is_changed_on_disk (save->workspace->document))
    {
      graft_workspace_offer_reload (save->workspace);
      return;
    }

  g_autofree char *body =
      g_strdup_printf (_ ("%s\n\nNo file was changed, and your edits are still here."), error->message);
  AdwMessageDialog *dialog =
      graft_question_new (GTK_WINDOW (save->workspace), _ ("The Model Was Not Saved"), body);

  adw_message_dialog_add_response (dialog, "save-as", _ ("Save _Elsewhere…"));
  ask (dialog, G_CALLBACK (on_failure_response), save);
}

static void
on_written (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (Save) save = data;
  G_GNUC_UNUSED g_autoptr (GraftWindowJob) window_job = g_steal_pointer (&save->window_job);
  g_autoptr (GError) error = NULL;
  g_autofree char *report = NULL;

  if (save->workspace->writing == save)
    save->workspace->writing = NULL;
  report = graft_document_save_finish (GRAFT_DOCUMENT (document), result, &error);
  if (report == NULL)
    {
      show_failure (save, error);
      return;
    }

  g_autofree char *name = graft_document_dup_name (GRAFT_DOCUMENT (document));
  /* Translators: the file's name, then a sentence that says where its weights are */
  g_autofree char *text = *report == '\0' ? g_strdup_printf (_ ("Saved %s"), name)
                                          : g_strdup_printf (_ ("Saved %s. %s"), name,
                                                             g_strchomp (g_strdelimit (report, "\n", ' ')));

  graft_recent_add (save->path);
  graft_workspace_toast (save->workspace, text);
  if (save->then_close && !save->workspace->closed)
    graft_workspace_finish_closing (save->workspace);
}

static void
write_model (Save *save)
{
  GraftDocument *document = save->workspace->document;

  /* Looked at last, since a question may have been open for a long time. */
  if (graft_document_check_file (document) && g_str_equal (save->path, graft_document_get_path (document)))
    {
      graft_workspace_offer_reload (save->workspace);
      return;
    }
  if (!graft_document_is_busy (document))
    save->workspace->writing = save;
  save->window_job = graft_window_job_new (save->workspace, _ ("Saving"));
  graft_document_save_async (document, save->path, save->window_job->job, on_written,
                             g_rc_box_acquire (save));
}

static void
on_errors_response (Save *save, const char *response)
{
  if (g_str_equal (response, "save"))
    write_model (save);
  else if (g_str_equal (response, "show"))
    graft_workspace_show_sidebar_page (save->workspace, "problems");
}

static void
warn_of_errors (Save *save, guint n_errors, const char *first)
{
  g_autofree char *heading = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Save a Model with %u Error?", "Save a Model with %u Errors?", n_errors),
      n_errors);
  g_autofree char *body = g_strdup_printf (_ ("%s\n\nRuntimes may refuse to load the saved file."), first);
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (save->workspace), heading, body);

  adw_message_dialog_add_responses (dialog, "show", _ ("Show _Problems"), "save", _ ("_Save Anyway"), NULL);
  ask (dialog, G_CALLBACK (on_errors_response), save);
}

static void
check_and_write (Save *save)
{
  GraftDocument *document = save->workspace->document;
  g_autoptr (GPtrArray) findings =
      graft_check_graphs (graft_document_get_model (document), graft_document_get_model_shapes (document));
  guint n_errors = graft_findings_count (findings, GRAFT_SEVERITY_ERROR);

  /* Weights that someone has overwritten are no error of the model; writing says what happened. */
  if (n_errors > 0 && !(graft_document_check_file (document) && graft_document_is_stale (document)))
    warn_of_errors (save, n_errors, ((const GraftFinding *) findings->pdata[0])->message);
  else
    write_model (save);
}

static void
on_path_chosen (GraftWorkspace *self, const char *path, gpointer data)
{
  Save *save = data;

  save->path = g_strdup (path);
  check_and_write (save);
}

static void
start_saving (GraftWorkspace *self, gboolean choose, gboolean then_close)
{
  g_autoptr (Save) save = g_rc_box_new0 (Save);
  const char *path = graft_document_get_path (self->document);

  save->workspace = self;
  save->then_close = then_close;
  if (path != NULL && !choose)
    {
      on_path_chosen (self, path, save);
      return;
    }

  g_autofree char *name = path != NULL ? g_filename_display_basename (path) : g_strdup ("model.onnx");

  graft_workspace_choose_file (self, _ ("Save Model"), name, "*.onnx", on_path_chosen,
                               g_steal_pointer (&save), save_unref);
}

/* Text typed into a field counts as an edit once the focus leaves it, and must be in what is saved. */
static void
commit_typing (GraftWorkspace *self)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));

  if (GTK_IS_TEXT (focus) && graft_workspace_get_canvas (self) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (self)));
  graft_workspace_finish_editing (self);
}

static void
save_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  commit_typing (self);
  start_saving (self, g_str_equal (g_action_get_name (G_ACTION (action)), "save-as"), FALSE);
}

static void
on_close_response (GraftWorkspace *self, const char *response)
{
  self->asking_to_close = FALSE;
  if (g_str_equal (response, "save"))
    start_saving (self, FALSE, TRUE);
  else if (g_str_equal (response, "discard"))
    graft_workspace_finish_closing (self);
}

static gboolean
on_close_request (GraftWorkspace *self)
{
  /* Closing now would cancel the save. */
  if (self->writing != NULL)
    self->writing->then_close = TRUE;
  if (self->writing != NULL || self->asking_to_close)
    return GDK_EVENT_STOP;
  commit_typing (self);
  if (!graft_document_is_modified (self->document))
    return GDK_EVENT_PROPAGATE;

  g_autofree char *name = graft_document_dup_name (self->document);
  g_autofree char *body = g_strdup_printf (_ ("“%s” has edits that are not saved."), name);
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (self), _ ("Save Changes?"), body);

  adw_message_dialog_add_responses (dialog, "discard", _ ("_Discard"), "save", _ ("_Save"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  self->asking_to_close = TRUE;
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_close_response), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return GDK_EVENT_STOP;
}

static void
update_actions (GraftWorkspace *self)
{
  graft_workspace_enable_action (self, "save", !graft_document_is_busy (self->document));
  graft_workspace_enable_action (self, "save-as", !graft_document_is_busy (self->document));
}

void
graft_workspace_attach_saving (GraftWorkspace *self)
{
  static const GActionEntry actions[] = { { "save", save_action }, { "save-as", save_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
  g_signal_connect_object (self->document, "state-changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
}
