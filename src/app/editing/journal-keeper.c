#include "app/editing/journal-keeper.h"

#define KEEPER_KEY "graft-journal-keeper"

typedef struct
{
  GraftJournal *journal;
  gboolean warned;
  gboolean closed;
} Keeper;

static void
keeper_free (gpointer data)
{
  Keeper *keeper = data;

  graft_journal_free (keeper->journal);
  g_free (keeper);
}

static void
record (GraftWorkspace *workspace)
{
  Keeper *keeper = g_object_get_data (G_OBJECT (workspace), KEEPER_KEY);
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autoptr (GError) error = graft_journal_take_error (keeper->journal);

  if (keeper->closed)
    return;

  if (error != NULL && !keeper->warned)
    graft_workspace_show_error (workspace, _ ("Edits Cannot Be Kept Safe from a Crash"), error);
  keeper->warned |= error != NULL;
  graft_journal_record (keeper->journal, graft_document_get_history (document),
                        graft_document_get_path (document));
}

static void
on_closed (GraftWorkspace *workspace)
{
  Keeper *keeper = g_object_get_data (G_OBJECT (workspace), KEEPER_KEY);

  keeper->closed = TRUE;
  graft_journal_discard (keeper->journal);
}

void
graft_editing_adopt_journal (GraftWorkspace *workspace, GraftJournal *journal)
{
  Keeper *keeper = g_object_get_data (G_OBJECT (workspace), KEEPER_KEY);

  graft_journal_discard (keeper->journal);
  graft_journal_free (keeper->journal);
  keeper->journal = journal;
}

void
graft_editing_attach_journal (GraftWorkspace *workspace)
{
  g_autofree char *folder = graft_journal_dup_default_folder ();
  Keeper *keeper = g_new0 (Keeper, 1);

  keeper->journal = graft_journal_new (folder);
  g_object_set_data_full (G_OBJECT (workspace), KEEPER_KEY, keeper, keeper_free);
  g_signal_connect_object (graft_workspace_get_document (workspace), "state-changed", G_CALLBACK (record),
                           workspace, G_CONNECT_SWAPPED);
  g_signal_connect (workspace, "closed", G_CALLBACK (on_closed), NULL);
  record (workspace);
}
