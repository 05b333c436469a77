#include "app/editing/announce.h"

#define MAX_TOAST_BYTES 120

void
graft_editing_announce (GraftWorkspace *workspace)
{
  const GraftStep *step = graft_document_get_last_step (graft_workspace_get_document (workspace));
  g_autofree char *report = g_strstrip (graft_step_dup_text (step));
  GtkWidget *dialog;

  /* A worker's edit may arrive after the window has closed. */
  if (graft_workspace_is_closed (workspace))
    return;
  if (strchr (report, '\n') == NULL && strlen (report) <= MAX_TOAST_BYTES)
    {
      graft_workspace_toast_undo (workspace, *report != '\0' ? report : step->description);
      return;
    }

  dialog = adw_message_dialog_new (GTK_WINDOW (workspace), _ ("The Model Was Changed"), NULL);
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  adw_message_dialog_set_extra_child (
      ADW_MESSAGE_DIALOG (dialog),
      g_object_new (
          GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
          "max-content-height", 360, "min-content-width", 460, "child",
          g_object_new (GTK_TYPE_LABEL, "label", report, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                        "xalign", 0.0F, "css-classes", (const char *[]){ "monospace", NULL }, NULL),
          NULL));
  gtk_window_present (GTK_WINDOW (dialog));
}

void
graft_editing_announce_report (GraftWorkspace *workspace)
{
  const GraftStep *step = graft_document_get_last_step (graft_workspace_get_document (workspace));

  if (*step->notes != '\0' || step->reports->len > 0)
    graft_editing_announce (workspace);
}

static void
on_applied (GraftWorkspace *workspace, gpointer in_plain_sight, const GError *error)
{
  if (error != NULL)
    graft_workspace_show_error (workspace, _ ("Cannot Make This Edit"), error);
  else if (in_plain_sight)
    graft_editing_announce_report (workspace);
  else
    graft_editing_announce (workspace);
}

void
graft_editing_apply (GraftWorkspace *workspace, char *recipe)
{
  graft_workspace_apply (workspace, recipe, on_applied, GINT_TO_POINTER (FALSE), NULL);
  g_free (recipe);
}

void
graft_editing_apply_in_sight (GraftWorkspace *workspace, const char *recipe)
{
  graft_workspace_apply (workspace, recipe, on_applied, GINT_TO_POINTER (TRUE), NULL);
}
