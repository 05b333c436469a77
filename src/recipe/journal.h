/* Keeps unsaved edits on disk, so that they can be offered back after a crash.
 *
 * A journal is a folder that its owner holds a lock on. Its file `edits` is a recipe whose comments
 * give the format's version, the model, and where each step ends. The steps start from the model's
 * file, or, if that does not hold an earlier version, from a copy in the folder. */
#pragma once

#include "recipe/history.h"

typedef struct _GraftJournal GraftJournal;

/** Returns: (transfer full): where journals are kept for this user */
char *graft_journal_dup_default_folder (void);

/** Nothing is written until there is something to lose. Returns: (transfer full) */
GraftJournal *graft_journal_new (const char *folder);
/** Finishes writing and leaves the files, as a crash would. */
void graft_journal_free (GraftJournal *journal);

/** Call after every change of @history, and once before any. Writes on a thread. @path: (nullable) */
void graft_journal_record (GraftJournal *journal, const GraftHistory *history, const char *path);
/** Waits for the writing. */
void graft_journal_flush (GraftJournal *journal);
/** Returns: (transfer full) (nullable): why the last writing failed */
GError *graft_journal_take_error (GraftJournal *journal);
/** Removes the files. */
void graft_journal_discard (GraftJournal *journal);

/** Returns: (transfer full): the journals that no running program holds, now held by the caller */
GPtrArray *graft_journal_list_abandoned (const char *folder);

/* Of an abandoned journal: */

/** Returns: (nullable): the model's file, if it had one */
const char *graft_journal_get_model_path (const GraftJournal *journal);
/** Returns: the recipe file */
const char *graft_journal_get_path (const GraftJournal *journal);
/** Whether the steps start from a file that has changed since. */
gboolean graft_journal_is_outdated (const GraftJournal *journal);
/**
 * Suits a worker. The result may read from the journal's folder, so go on recording in @journal.
 *
 * @model: (nullable): the model's file as it is now, if that is loaded already
 * Returns: (transfer full)
 */
GraftHistory *graft_journal_restore (const GraftJournal *journal, const GraftModel *model,
                                     const GraftJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftJournal, graft_journal_free)
