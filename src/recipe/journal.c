#include "recipe/journal.h"

#include "base/file/stamp.h"
#include "base/system.h"
#include "line/words.h"
#include "model/io.h"
#include "recipe/version.h"

#include <errno.h>
#include <glib/gstdio.h>

#define END_OF_STEP "# end of step\n"

/* What is to be on disk; without steps and a copy, nothing is. */
typedef struct
{
  char *model_path; /* nullable */
  char *stamp;      /* nullable: of the model's file, if the steps start from it */
  char *copy_name;  /* nullable: what they start from otherwise */
  GraftModel *copy; /* nullable: what is to be written under that name */
  GStrv steps;      /* nullable */
} Contents;

struct _GraftJournal
{
  char *directory;
  char *path;
  int lock;        /* the directory, or -1 until it exists */
  Contents *found; /* nullable: what an abandoned one held */

  guint64 saved_version; /* the version that @stamp is of */
  char *stamped_path;
  char *stamp;
  guint64 copy_version;
  char *copy_name;

  GThreadPool *writer; /* nullable */
  GCancellable *cancellable;
  GMutex mutex; /* guards what follows */
  Contents *pending;
  GError *error;
};

static void
contents_free (Contents *contents)
{
  g_free (contents->model_path);
  g_free (contents->stamp);
  g_free (contents->copy_name);
  g_clear_pointer (&contents->copy, graft_model_unref);
  g_strfreev (contents->steps);
  g_free (contents);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Contents, contents_free)

char *
graft_journal_dup_default_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "graft", "journals", NULL);
}

static GraftJournal *
journal_new (const char *folder, const char *name)
{
  GraftJournal *journal = g_new0 (GraftJournal, 1);

  journal->directory = g_build_filename (folder, name, NULL);
  journal->path = g_build_filename (journal->directory, "edits", NULL);
  journal->lock = -1;
  journal->cancellable = g_cancellable_new ();
  g_mutex_init (&journal->mutex);
  return journal;
}

GraftJournal *
graft_journal_new (const char *folder)
{
  g_autofree char *name = g_uuid_string_random ();

  return journal_new (folder, name);
}

void
graft_journal_flush (GraftJournal *journal)
{
  if (journal->writer != NULL)
    g_thread_pool_free (g_steal_pointer (&journal->writer), FALSE, TRUE);
}

static void
unlock (GraftJournal *journal)
{
  if (journal->lock >= 0)
    g_close (journal->lock, NULL);
  journal->lock = -1;
}

void
graft_journal_free (GraftJournal *journal)
{
  graft_journal_flush (journal);
  unlock (journal);
  g_clear_pointer (&journal->found, contents_free);
  g_clear_error (&journal->error);
  g_mutex_clear (&journal->mutex);
  g_object_unref (journal->cancellable);
  g_free (journal->directory);
  g_free (journal->path);
  g_free (journal->stamped_path);
  g_free (journal->stamp);
  g_free (journal->copy_name);
  g_free (journal);
}

/* The system drops the lock however its holder ends, which is how a crash is told from a running program. */
static gboolean
take_lock (GraftJournal *journal)
{
  journal->lock = graft_system_lock_folder (journal->directory);
  return journal->lock >= 0;
}

static char *
dup_stamp (const char *path)
{
  GraftFileStamp stamp = path != NULL ? graft_file_stamp (path) : (GraftFileStamp){ FALSE };

  return graft_file_stamp_to_string (&stamp);
}

static void
append_field (GString *text, const char *key, const char *value)
{
  if (value == NULL)
    return;

  g_string_append_printf (text, "# %s", key);
  graft_words_append (text, value);
  g_string_append_c (text, '\n');
}

static gboolean
write_contents (GraftJournal *journal, const Contents *contents, GError **error)
{
  g_autoptr (GString) text = g_string_new (GRAFT_JOURNAL_HEADER);
  GraftJob job = { journal->cancellable };

  if (contents->steps == NULL)
    {
      g_unlink (journal->path);
      return TRUE;
    }

  if (journal->lock < 0 && (g_mkdir_with_parents (journal->directory, 0700) != 0 || !take_lock (journal)))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Cannot create %s: %s"), journal->directory,
                       g_strerror (errno));

  if (contents->copy != NULL)
    {
      g_autofree char *path = g_build_filename (journal->directory, contents->copy_name, NULL);

      if (!g_file_test (path, G_FILE_TEST_EXISTS) && !graft_model_save (contents->copy, path, &job, error))
        return FALSE;
    }

  append_field (text, "model", contents->model_path);
  append_field (text, "stamp", contents->stamp);
  append_field (text, "copy", contents->copy_name);
  for (guint i = 0; contents->steps[i] != NULL; i++)
    {
      g_string_append (text, contents->steps[i]);
      g_string_append (text, END_OF_STEP);
    }
  return g_file_set_contents_full (journal->path, text->str, text->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                   error);
}

static void
write_pending (gpointer task, gpointer data)
{
  GraftJournal *journal = data;
  g_autoptr (Contents) contents = NULL;
  GError *error = NULL;

  g_mutex_lock (&journal->mutex);
  contents = g_steal_pointer (&journal->pending);
  g_mutex_unlock (&journal->mutex);
  if (contents == NULL)
    return;

  write_contents (journal, contents, &error);

  g_mutex_lock (&journal->mutex);
  g_clear_error (&journal->error);
  journal->error = error;
  g_mutex_unlock (&journal->mutex);
}

static void
start_from_copy (GraftJournal *journal, const GraftHistory *history, Contents *contents)
{
  guint64 version = graft_history_get_version_at (history, 0);

  if (journal->copy_version != version)
    {
      g_autofree char *name = g_uuid_string_random ();

      g_free (journal->copy_name);
      journal->copy_name = g_strconcat (name, ".onnx", NULL);
      journal->copy_version = version;
    }
  contents->copy_name = g_strdup (journal->copy_name);
  contents->copy = graft_model_ref (graft_history_get_first_model (history));
  contents->steps = graft_history_dup_steps (history, 0);
}

static Contents *
describe_history (GraftJournal *journal, const GraftHistory *history, const char *path)
{
  Contents *contents = g_new0 (Contents, 1);
  int saved = graft_history_get_saved_position (history);

  if (saved >= 0
      && (journal->saved_version != graft_history_get_version_at (history, saved)
          || g_strcmp0 (journal->stamped_path, path) != 0))
    {
      g_free (journal->stamp);
      g_free (journal->stamped_path);
      journal->stamped_path = g_strdup (path);
      journal->stamp = dup_stamp (path);
      journal->saved_version = graft_history_get_version_at (history, saved);
    }
  if (!graft_history_is_modified (history))
    return contents;

  contents->model_path = g_strdup (path);
  if (path == NULL || saved < 0 || (guint) saved > graft_history_get_position (history))
    start_from_copy (journal, history, contents);
  else
    {
      contents->stamp = g_strdup (journal->stamp);
      contents->steps = graft_history_dup_steps (history, saved);
    }
  return contents;
}

void
graft_journal_record (GraftJournal *journal, const GraftHistory *history, const char *path)
{
  Contents *contents = describe_history (journal, history, path);

  g_mutex_lock (&journal->mutex);
  g_clear_pointer (&journal->pending, contents_free);
  journal->pending = contents;
  g_mutex_unlock (&journal->mutex);

  if (journal->writer == NULL)
    journal->writer = g_thread_pool_new (write_pending, journal, 1, FALSE, NULL);
  g_thread_pool_push (journal->writer, journal, NULL);
}

GError *
graft_journal_take_error (GraftJournal *journal)
{
  GError *error;

  g_mutex_lock (&journal->mutex);
  error = g_steal_pointer (&journal->error);
  g_mutex_unlock (&journal->mutex);
  return error;
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) dir = g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      remove_tree (child);
    }
  g_remove (path);
}

void
graft_journal_discard (GraftJournal *journal)
{
  g_cancellable_cancel (journal->cancellable);
  graft_journal_flush (journal);
  g_cancellable_reset (journal->cancellable);

  if (journal->lock >= 0)
    remove_tree (journal->directory);
  unlock (journal);
}

static void
read_field (Contents *contents, const char *line)
{
  g_auto (GStrv) words = graft_words_split (line + 1, NULL);
  char **field = NULL;

  if (words == NULL || g_strv_length (words) != 2)
    return;

  if (g_str_equal (words[0], "model"))
    field = &contents->model_path;
  else if (g_str_equal (words[0], "stamp"))
    field = &contents->stamp;
  else if (g_str_equal (words[0], "copy") && strchr (words[1], '/') == NULL)
    field = &contents->copy_name;
  if (field != NULL && *field == NULL)
    *field = g_strdup (words[1]);
}

/* Returns: (nullable): %NULL for a format that this version does not know */
static Contents *
parse_contents (const char *stored)
{
  g_autofree char *upgraded = graft_recipe_upgrade (stored);
  const char *text = upgraded;
  g_autoptr (GStrvBuilder) steps = g_strv_builder_new ();
  g_autoptr (GString) step = g_string_new (NULL);
  g_autoptr (Contents) contents = g_new0 (Contents, 1);
  const char *end;

  if (!g_str_has_prefix (text, GRAFT_JOURNAL_HEADER))
    return NULL;

  for (; (end = strchr (text, '\n')) != NULL; text = end + 1)
    if (strncmp (text, END_OF_STEP, strlen (END_OF_STEP)) == 0)
      {
        g_strv_builder_add (steps, step->str);
        g_string_truncate (step, 0);
      }
    else if (*text == '#')
      {
        g_autofree char *line = g_strndup (text, end - text);

        read_field (contents, line);
      }
    else
      g_string_append_len (step, text, end + 1 - text);

  contents->steps = g_strv_builder_end (steps);
  return contents->model_path != NULL || contents->copy_name != NULL ? g_steal_pointer (&contents) : NULL;
}

GPtrArray *
graft_journal_list_abandoned (const char *folder)
{
  GPtrArray *journals = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_journal_free);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autoptr (GraftJournal) journal = journal_new (folder, name);
      g_autoptr (GError) error = NULL;
      g_autofree char *text = NULL;

      if (!g_uuid_string_is_valid (name) || !take_lock (journal))
        continue;

      if (g_file_get_contents (journal->path, &text, NULL, &error))
        journal->found = parse_contents (text);
      if (journal->found != NULL)
        g_ptr_array_add (journals, g_steal_pointer (&journal));
      else if (g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        graft_journal_discard (journal);
    }
  return journals;
}

const char *
graft_journal_get_model_path (const GraftJournal *journal)
{
  return journal->found->model_path;
}

const char *
graft_journal_get_path (const GraftJournal *journal)
{
  return journal->path;
}

gboolean
graft_journal_is_outdated (const GraftJournal *journal)
{
  g_autofree char *stamp = dup_stamp (journal->found->model_path);

  return journal->found->copy_name == NULL && g_strcmp0 (stamp, journal->found->stamp) != 0;
}

GraftHistory *
graft_journal_restore (const GraftJournal *journal, const GraftModel *model, const GraftJob *job,
                       GError **error)
{
  const Contents *found = journal->found;
  g_autofree char *copy_path = g_build_filename (journal->directory, found->copy_name, NULL);
  g_autoptr (GraftModel) first = NULL;
  GraftHistory *history;

  if (found->copy_name == NULL && model != NULL)
    first = graft_model_ref (model);
  else
    first = graft_model_load (found->copy_name != NULL ? copy_path : found->model_path, job, error);
  if (first == NULL)
    return NULL;

  history = graft_history_new_replayed (first, NULL, (const char *const *) found->steps, job, error);
  if (history != NULL && found->copy_name != NULL)
    graft_history_mark_saved (history, 0);
  return history;
}
