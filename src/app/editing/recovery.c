#include "app/editing/recovery.h"

#include "app/editing/journal-keeper.h"
#include "app/shell/application.h"
#include "app/shell/worker.h"

#define RECOVERY_KEY "graft-recovery"

/* An abandoned journal on its way back into a window. */
typedef struct
{
  GraftJournal *journal;
  GraftModel *model;     /* nullable: its file, already open */
  GraftHistory *history; /* nullable: once restored */
} Recovery;

static void
recovery_free (gpointer data)
{
  Recovery *recovery = data;

  g_clear_pointer (&recovery->journal, graft_journal_free);
  g_clear_pointer (&recovery->model, graft_model_unref);
  g_clear_pointer (&recovery->history, graft_history_free);
  g_free (recovery);
}

/* @recovery: (transfer full) */
static void
install (GraftWorkspace *workspace, Recovery *recovery)
{
  graft_editing_adopt_journal (workspace, g_steal_pointer (&recovery->journal));
  graft_document_replace_history (graft_workspace_get_document (workspace),
                                  g_steal_pointer (&recovery->history));
  graft_workspace_show_sidebar_page (workspace, "history");
  graft_workspace_toast (workspace, _ ("Unsaved edits restored"));
  recovery_free (recovery);
}

static gboolean
is_for_document (const GraftJournal *journal, GraftDocument *document)
{
  const char *path = graft_journal_get_model_path (journal);

  return document != NULL && path != NULL && g_strcmp0 (path, graft_document_get_path (document)) == 0;
}

/* @recovery: (transfer full) */
static void
deliver (GraftWorkspace *workspace, Recovery *recovery)
{
  GraftApplication *application = GRAFT_APPLICATION (g_application_get_default ());
  const char *path = graft_journal_get_model_path (recovery->journal);
  GraftDocument *document = graft_workspace_get_document (workspace);

  if (document == NULL && path != NULL && g_file_test (path, G_FILE_TEST_EXISTS))
    {
      workspace = graft_application_open_path (application, path);
      document = graft_workspace_get_document (workspace);
      if (document == NULL)
        {
          /* It waits there until the file has loaded. */
          g_object_set_data_full (G_OBJECT (workspace), RECOVERY_KEY, recovery, recovery_free);
          return;
        }
    }

  /* Edits made in the meantime are not replaced; the restored ones get a window of their own. */
  if (!is_for_document (recovery->journal, document) || graft_document_is_busy (document)
      || graft_history_get_length (graft_document_get_history (document)) > 0)
    workspace = graft_application_open_model (application, graft_history_get_first_model (recovery->history));
  install (workspace, recovery);
}

static gboolean
restore_worker (gpointer data, const GraftJob *job, GError **error)
{
  Recovery *recovery = data;

  recovery->history = graft_journal_restore (recovery->journal, recovery->model, job, error);
  return recovery->history != NULL;
}

static void
on_restored (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  Recovery *recovery = data;
  g_autoptr (GError) explained = NULL;

  if (error == NULL)
    {
      deliver (window_job->workspace, g_memdup2 (recovery, sizeof *recovery));
      *recovery = (Recovery){ 0 };
      return;
    }
  g_propagate_prefixed_error (&explained, g_error_copy (error), _ ("They are kept as a recipe in %s\n\n"),
                              graft_journal_get_path (recovery->journal));
  graft_workspace_show_error (window_job->workspace, _ ("The Edits Were Not Restored"), explained);
}

static void
on_response (AdwMessageDialog *dialog, const char *response, GraftWorkspace *workspace)
{
  Recovery *recovery = g_object_steal_data (G_OBJECT (dialog), RECOVERY_KEY);

  if (recovery == NULL)
    return;

  if (!g_str_equal (response, "restore"))
    {
      if (g_str_equal (response, "discard"))
        graft_journal_discard (recovery->journal);
      recovery_free (recovery);
      if (g_str_equal (response, "discard"))
        graft_editing_offer_recovery (workspace);
      return;
    }

  graft_workspace_start_job (workspace, _ ("Restoring Edits"), restore_worker, on_restored, recovery,
                             recovery_free);
}

static char *
describe_loss (const GraftJournal *journal)
{
  const char *path = graft_journal_get_model_path (journal);
  g_autofree char *name = path != NULL ? g_filename_display_basename (path) : g_strdup (_ ("Untitled"));
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("Graft stopped before your edits to “%s” were saved."), name);
  if (graft_journal_is_outdated (journal))
    g_string_append_printf (text, " %s",
                            _ ("The file has changed since, and may have them already. Restoring applies "
                               "them to it as it is now."));
  return g_string_free (text, FALSE);
}

static void
ask (GraftWorkspace *workspace, GraftJournal *journal)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autofree char *body = describe_loss (journal);
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (workspace), _ ("Restore Unsaved Edits?"), body);
  Recovery *recovery = g_new0 (Recovery, 1);

  recovery->journal = journal;
  if (is_for_document (journal, document))
    recovery->model = graft_model_ref (graft_history_get_first_model (graft_document_get_history (document)));
  g_object_set_data_full (G_OBJECT (dialog), RECOVERY_KEY, recovery, recovery_free);

  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Not Now"));
  adw_message_dialog_add_responses (dialog, "discard", _ ("_Discard"), "restore", _ ("_Restore"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  /* A file that has changed may have been saved with these very edits. */
  if (!graft_journal_is_outdated (journal))
    adw_message_dialog_set_response_appearance (dialog, "restore", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog,
                                           graft_journal_is_outdated (journal) ? "cancel" : "restore");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), workspace, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* A window with a model is offered the edits to that model, and those to a model that has no file. */
static gboolean
offer (gpointer data)
{
  GraftWorkspace *workspace = data;
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autofree char *folder = graft_journal_dup_default_folder ();
  g_autoptr (GPtrArray) journals = graft_journal_list_abandoned (folder);
  int chosen = -1;

  for (guint i = 0; i < journals->len; i++)
    if (is_for_document (journals->pdata[i], document)
        || (chosen < 0 && (document == NULL || graft_journal_get_model_path (journals->pdata[i]) == NULL)))
      chosen = i;

  if (chosen >= 0 && !graft_workspace_is_closed (workspace))
    ask (workspace, g_ptr_array_steal_index (journals, chosen));
  return G_SOURCE_REMOVE;
}

void
graft_editing_offer_recovery (GraftWorkspace *workspace)
{
  g_idle_add_full (G_PRIORITY_LOW, offer, g_object_ref (workspace), g_object_unref);
}

static gboolean
welcome_arrival (gpointer data)
{
  Recovery *recovery = !graft_workspace_is_closed (data) ? g_object_steal_data (data, RECOVERY_KEY) : NULL;

  if (recovery != NULL)
    deliver (data, recovery);
  return offer (data);
}

void
graft_editing_attach_recovery (GraftWorkspace *workspace)
{
  g_idle_add_full (G_PRIORITY_LOW, welcome_arrival, g_object_ref (workspace), g_object_unref);
}
