#include "app/editing/parts.h"

#define MAX_TOAST_BYTES 120

void
graft_editing_attach (GraftWorkspace *workspace)
{
  graft_workspace_add_sidebar_page (workspace, "history", _ ("History"), graft_history_page_new);
  graft_editing_attach_prompts (workspace);
  graft_editing_attach_recipe_files (workspace);
  graft_editing_attach_actions (workspace);
  graft_editing_attach_canvas (workspace);
  graft_editing_attach_recovery (workspace);
}

void
graft_editing_announce (GraftWorkspace *workspace)
{
  const GraftStep *step = graft_document_get_last_step (graft_workspace_get_document (workspace));
  g_autofree char *report = g_strstrip (g_strdup (step->report));
  GtkWidget *dialog;

  if (strchr (report, '\n') == NULL && strlen (report) <= MAX_TOAST_BYTES)
    {
      graft_workspace_toast_undo (workspace, *report != '\0' ? report : step->description);
      return;
    }

  dialog = adw_message_dialog_new (GTK_WINDOW (workspace), _ ("The Model Was Changed"), NULL);
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  adw_message_dialog_set_extra_child (
      ADW_MESSAGE_DIALOG (dialog),
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "propagate-natural-height", TRUE, "max-content-height", 360, "child",
                    g_object_new (GTK_TYPE_LABEL, "label", report, "wrap", TRUE, "wrap-mode",
                                  PANGO_WRAP_WORD_CHAR, "xalign", 0.0F, NULL),
                    NULL));
  gtk_window_set_destroy_with_parent (GTK_WINDOW (dialog), TRUE);
  gtk_window_present (GTK_WINDOW (dialog));
}

gboolean
graft_editing_apply (GraftWorkspace *workspace, char *recipe)
{
  gboolean applied = graft_workspace_apply (workspace, recipe);

  g_free (recipe);
  if (applied)
    graft_editing_announce (workspace);
  return applied;
}

GraftValue *
graft_editing_get_subject (GraftDocument *document)
{
  const GraftNode *node = graft_document_get_selected_node (document);

  return node != NULL ? graft_node_get_output (node, 0) : graft_document_get_selected_value (document);
}

gboolean
graft_editing_holds_data (const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

  return weight != NULL;
}

AdwMessageDialog *
graft_editing_new_question (GtkWindow *parent, const char *heading, const char *body)
{
  g_autofree char *valid = body != NULL ? g_utf8_make_valid (body, -1) : NULL;
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, heading, valid));

  gtk_window_set_destroy_with_parent (GTK_WINDOW (dialog), TRUE);
  adw_message_dialog_add_response (dialog, "cancel", _ ("_Cancel"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  return dialog;
}

void
graft_editing_set_status (GtkLabel *label, const char *text, const char *style)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  gtk_label_set_text (label, valid);
  gtk_widget_remove_css_class (GTK_WIDGET (label), "error");
  gtk_widget_remove_css_class (GTK_WIDGET (label), "warning");
  if (*style != '\0')
    gtk_widget_add_css_class (GTK_WIDGET (label), style);
}

void
graft_editing_add_field (GtkGrid *grid, int row, const char *name, GtkWidget *field)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0F, "width-chars", 6, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  graft_set_accessible_name (field, name);
  gtk_grid_attach (grid, label, 0, row, 1, 1);
  gtk_grid_attach (grid, field, 1, row, 1, 1);
}
