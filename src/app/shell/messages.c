/* Toasts, errors and questions. */
#include "app/document/text.h"
#include "app/shell/workspace-private.h"

static void
forget_toast (GraftWorkspace *self, AdwToast *toast)
{
  if (self->toast == toast)
    g_clear_weak_pointer (&self->toast);
}

void
graft_workspace_dismiss_toast (GraftWorkspace *self)
{
  if (self->toast != NULL)
    adw_toast_dismiss (self->toast);
}

static void
show_toast (GraftWorkspace *self, const char *text, gboolean offer_undo)
{
  if (self->closed)
    return;

  g_autofree char *markup = graft_display_markup (text);
  AdwToast *toast = adw_toast_new (markup);

  if (offer_undo)
    {
      adw_toast_set_button_label (toast, _ ("_Undo"));
      adw_toast_set_action_name (toast, "win.undo");
    }
  graft_workspace_dismiss_toast (self);
  g_set_weak_pointer (&self->toast, toast);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_toast), self, G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

void
graft_workspace_toast (GraftWorkspace *self, const char *text)
{
  show_toast (self, text, FALSE);
}

void
graft_workspace_toast_undo (GraftWorkspace *self, const char *text)
{
  show_toast (self, text, TRUE);
}

void
graft_workspace_refuse_remote_file (GraftWorkspace *self)
{
  graft_workspace_toast (self, _ ("Graft can only use files on this computer or on a mounted drive"));
}

static AdwMessageDialog *
new_dialog (GtkWindow *parent, const char *heading, const char *body)
{
  g_autofree char *valid_heading = graft_display_name (heading);
  g_autofree char *valid_body = body != NULL ? graft_display_text (body) : NULL;

  return ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, valid_heading, valid_body));
}

AdwMessageDialog *
graft_question_new (GtkWindow *parent, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = new_dialog (parent, heading, body);

  adw_message_dialog_add_response (dialog, "cancel", _ ("_Cancel"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  return dialog;
}

void
graft_workspace_show_error (GraftWorkspace *self, const char *heading, const GError *error)
{
  if (self->closed || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  AdwMessageDialog *dialog = new_dialog (GTK_WINDOW (self), heading, error->message);

  adw_message_dialog_add_response (dialog, "close", _ ("_OK"));
  adw_message_dialog_set_default_response (dialog, "close");
  gtk_window_present (GTK_WINDOW (dialog));
}
