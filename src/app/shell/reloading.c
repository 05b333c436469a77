/* What the window offers when someone else writes the open file. */
#include "app/document/document-file.h"
#include "app/shell/workspace-private.h"

static void
on_reloaded (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  g_autoptr (GError) error = NULL;

  if (!graft_document_reload_finish (GRAFT_DOCUMENT (document), result, &error))
    {
      graft_workspace_show_error (window_job->workspace, _ ("The Model Was Not Reloaded"), error);
      return;
    }

  guint n_edits = graft_history_get_position (graft_document_get_history (GRAFT_DOCUMENT (document)));
  g_autofree char *text = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "Reloaded, and %u edit reapplied",
                                                        "Reloaded, and %u edits reapplied", n_edits),
                                           n_edits);

  graft_workspace_toast (window_job->workspace, n_edits > 0 ? text : _ ("Reloaded"));
}

static void
reload (GraftWorkspace *self, guint reapply_from)
{
  GraftWindowJob *window_job = graft_window_job_new (self, _ ("Reloading"));

  graft_document_reload_async (self->document, reapply_from, window_job->job, on_reloaded, window_job);
}

static void
on_response (GraftWorkspace *self, const char *response)
{
  const GraftHistory *history = graft_document_get_history (self->document);

  if (g_str_equal (response, "reapply"))
    reload (self, 0);
  else if (g_str_equal (response, "reapply-unsaved"))
    reload (self, graft_history_get_saved_position (history));
  else if (g_str_equal (response, "discard"))
    reload (self, graft_history_get_position (history));
  else if (!g_str_equal (response, "cancel"))
    g_action_group_activate_action (G_ACTION_GROUP (self), response, NULL);
}

static const char *
get_label (const char *response, gboolean is_modified)
{
  if (g_str_equal (response, "discard"))
    return is_modified ? _ ("Reload _Without Edits") : _ ("_Reload");
  if (g_str_equal (response, "reapply"))
    return _ ("Reload and Reapply _All Edits");
  if (g_str_equal (response, "reapply-unsaved"))
    return _ ("Reload and Reapply _Unsaved Edits");
  return g_str_equal (response, "save-as") ? _ ("_Save As…") : _ ("_Export Recipe…");
}

/* The new file may be a fresh export, or may have been made from the one saved here. Nothing tells which,
 * so Return never replays an edit that was saved. */
static const char *
choose_default (const GraftHistory *history)
{
  int position = (int) graft_history_get_position (history);
  int saved = graft_history_get_saved_position (history);

  if (saved == position || position == 0)
    return "discard";
  if (saved < 0 || saved > position)
    return "export-recipe";
  return saved == 0 ? "reapply" : "reapply-unsaved";
}

static char *
describe_change (GraftDocument *document)
{
  const GraftHistory *history = graft_document_get_history (document);
  const char *what = graft_document_is_stale (document) ? _ (
                         "Another program has overwritten this model, so the version in this window can no "
                         "longer be saved.")
                                                        : _ ("Another program has replaced this model.");

  if (graft_history_get_position (history) == 0)
    return g_strdup (what);
  return g_strjoin (
      " ", what,
      graft_history_get_saved_position (history) == 0
          ? _ ("Your edits can be applied to the new version.")
          : _ ("The new version may already have the edits that you saved. Reapply all edits only "
               "if it is a fresh export, or they will be in it twice."),
      NULL);
}

void
graft_workspace_offer_reload (GraftWorkspace *self)
{
  const GraftHistory *history = graft_document_get_history (self->document);
  gboolean has_edits = graft_history_get_position (history) > 0;
  gboolean is_modified = graft_history_is_modified (history);
  const char *usual = choose_default (history);
  const char *const others[] = {
    graft_document_is_stale (self->document) ? NULL : "save-as",
    has_edits ? "export-recipe" : NULL,
    "discard",
    has_edits ? "reapply" : NULL,
  };
  g_autofree char *body = describe_change (self->document);
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (self), _ ("The File Has Changed"), body);

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    if (others[i] != NULL && !g_str_equal (others[i], usual))
      adw_message_dialog_add_response (dialog, others[i], get_label (others[i], is_modified));
  /* In a column of buttons the last one is on top and has the focus, whichever is the default. */
  adw_message_dialog_add_response (dialog, usual, get_label (usual, is_modified));
  adw_message_dialog_set_default_response (dialog, usual);
  adw_message_dialog_set_response_appearance (dialog, usual, ADW_RESPONSE_SUGGESTED);
  if (is_modified && has_edits)
    adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
reload_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GraftWorkspace *self = data;

  if (graft_history_get_position (graft_document_get_history (self->document)) == 0)
    reload (self, 0);
  else
    graft_workspace_offer_reload (self);
}

static void
update_notice (GraftWorkspace *self)
{
  gboolean changed = graft_document_is_changed_on_disk (self->document);

  if (changed && self->reload_notice == NULL)
    {
      g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/reload-notice.ui");

      self->reload_notice = GTK_WIDGET (gtk_builder_get_object (builder, "reload_notice"));
      graft_workspace_add_widget (self, GRAFT_SLOT_NOTICES, self->reload_notice);
    }
  if (self->reload_notice != NULL)
    gtk_widget_set_visible (self->reload_notice, changed);
  graft_workspace_enable_action (self, "reload", changed && !graft_document_is_busy (self->document));
}

/* Network drives report no changes, and neither does a data file beside the model. */
static void
on_active_changed (GraftWorkspace *self)
{
  if (gtk_window_is_active (GTK_WINDOW (self)))
    graft_document_check_file_soon (self->document);
}

void
graft_workspace_attach_reloading (GraftWorkspace *self)
{
  static const GActionEntry actions[] = { { "reload", reload_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (self->document, "state-changed", G_CALLBACK (update_notice), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::is-active", G_CALLBACK (on_active_changed), NULL);
  update_notice (self);
}
