/* What the window offers when someone else writes the open file. */
#include "app/document/document-file.h"
#include "app/shell/workspace-private.h"

static void
on_reloaded (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftErrand) errand = data;
  g_autoptr (GError) error = NULL;

  if (!graft_document_reload_finish (GRAFT_DOCUMENT (document), result, &error))
    {
      graft_workspace_show_error (errand->workspace, _ ("The Model Was Not Reloaded"), error);
      return;
    }

  guint n_edits = graft_history_get_position (graft_document_get_history (GRAFT_DOCUMENT (document)));
  g_autofree char *text = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "Reloaded, and %u edit reapplied",
                                                        "Reloaded, and %u edits reapplied", n_edits),
                                           n_edits);

  graft_workspace_toast (errand->workspace, n_edits > 0 ? text : _ ("Reloaded"));
}

static void
reload (GraftWorkspace *self, guint reapply_from)
{
  GraftErrand *errand = graft_errand_new (self, _ ("Reloading"));

  graft_document_reload_async (self->document, reapply_from, errand->job, on_reloaded, errand);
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

void
graft_workspace_offer_reload (GraftWorkspace *self)
{
  const GraftHistory *history = graft_document_get_history (self->document);
  int position = (int) graft_history_get_position (history);
  int saved = graft_history_get_saved_position (history);
  gboolean stale = graft_document_is_stale (self->document);
  AdwMessageDialog *dialog = graft_question_new (
      GTK_WINDOW (self), _ ("The File Has Changed"),
      stale ? _ (
          "Another program has overwritten this model, so the version in this window can no longer be saved. "
          "Your edits can be applied to the new version.")
            : _ ("Another program has replaced this model. Your edits can be applied to the new version."));

  adw_message_dialog_add_response (dialog, "discard",
                                   position > 0 ? _ ("Reload _Without Edits") : _ ("_Reload"));
  if (!stale)
    adw_message_dialog_add_response (dialog, "save-as", _ ("_Save As…"));
  if (position > 0)
    {
      adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
      adw_message_dialog_add_response (dialog, "export-recipe", _ ("_Export Recipe…"));
      /* The new file may be a fresh export, or may have been made from the one saved here. */
      if (saved > 0 && saved < position)
        adw_message_dialog_add_response (dialog, "reapply-unsaved", _ ("Reload and Reapply _Unsaved Edits"));
      adw_message_dialog_add_response (dialog, "reapply", _ ("_Reload and Reapply All Edits"));
      adw_message_dialog_set_response_appearance (dialog, "reapply", ADW_RESPONSE_SUGGESTED);
      adw_message_dialog_set_default_response (dialog, "reapply");
    }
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
    graft_document_check_file (self->document);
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
