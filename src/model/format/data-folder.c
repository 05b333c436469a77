#include "model/format/data-folder.h"

#include "base/file/output-file.h"
#include "base/system.h"
#include "model/format/data-path.h"
#include "model/format/source.h"
#include "model/io.h"

#include <glib/gstdio.h>

#define COMPARED_BYTES ((gsize) 1 << 20)

GraftDataFolder *
graft_data_folder_new (const char *model_path, const GraftJob *job)
{
  GraftDataFolder *folder = g_new0 (GraftDataFolder, 1);

  folder->path = g_path_get_dirname (model_path);
  folder->model_name = g_path_get_basename (model_path);
  folder->job = job;
  folder->reserved = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  folder->created = g_ptr_array_new_with_free_func (g_free);
  graft_data_folder_reserve (folder, folder->model_name);
  return folder;
}

void
graft_data_folder_free (GraftDataFolder *folder)
{
  for (guint i = folder->created->len; i > 0; i--)
    g_remove (g_ptr_array_index (folder->created, i - 1));
  g_ptr_array_unref (folder->created);
  g_hash_table_unref (folder->reserved);
  g_free (folder->model_name);
  g_free (folder->path);
  g_free (folder);
}

void
graft_data_folder_keep (GraftDataFolder *folder)
{
  g_ptr_array_set_size (folder->created, 0);
}

void
graft_data_folder_reserve (GraftDataFolder *folder, const char *location)
{
  g_hash_table_add (folder->reserved, g_canonicalize_filename (location, "/"));
}

static gboolean
is_reserved (const GraftDataFolder *folder, const char *location)
{
  g_autofree char *key = g_canonicalize_filename (location, "/");

  return g_hash_table_contains (folder->reserved, key);
}

static gboolean
is_inside (const GraftDataFolder *folder, const char *path)
{
  g_autofree char *relative = graft_data_path_dup_relative (folder->path, path);

  return relative != NULL;
}

/* Makes the subfolders of @location. A hidden name is not honoured: a stranger's model could use it
 * to plant a configuration file in the folder it is saved to. */
static gboolean
prepare_location (GraftDataFolder *folder, const char *location)
{
  g_auto (GStrv) parts = g_strsplit (location, "/", -1);
  g_autoptr (GString) path = g_string_new (folder->path);

  if (!graft_data_path_check (location, NULL))
    return FALSE;
  for (guint i = 0; parts[i] != NULL; i++)
    if (parts[i][0] == '.' && parts[i][1] != '\0')
      return FALSE;
  for (guint i = 0; parts[i + 1] != NULL; i++)
    {
      g_string_append_printf (path, "/%s", parts[i]);
      if (g_mkdir (path->str, 0777) == 0)
        g_ptr_array_add (folder->created, g_strdup (path->str));
      if (!g_file_test (path->str, G_FILE_TEST_IS_DIR) || !is_inside (folder, path->str))
        return FALSE;
    }
  return TRUE;
}

static guint64
add_up (const GArray *pieces)
{
  guint64 size = 0;

  for (guint i = 0; i < pieces->len; i++)
    size += g_array_index (pieces, GraftPayload, i).length;
  return size;
}

static gboolean
holds_piece (const GraftInputFile *file, guint64 offset, const GraftPayload *piece, const GraftJob *job)
{
  g_autofree guint8 *ours = g_malloc (MIN (piece->length, COMPARED_BYTES));
  g_autofree guint8 *theirs = g_malloc (MIN (piece->length, COMPARED_BYTES));

  for (guint64 done = 0; done < piece->length; done += COMPARED_BYTES)
    {
      gsize count = MIN (piece->length - done, COMPARED_BYTES);

      if (!graft_job_check (job, NULL) || !graft_payload_read (piece, done, count, ours, NULL)
          || !graft_input_file_read (file, offset + done, count, theirs, NULL)
          || memcmp (ours, theirs, count) != 0)
        return FALSE;
    }
  return TRUE;
}

static gboolean
holds_pieces (const GraftDataFolder *folder, const char *path, const GArray *pieces)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, NULL);
  guint64 offset = 0;

  if (file == NULL || file->size != add_up (pieces))
    return FALSE;
  for (guint i = 0; i < pieces->len; i++)
    {
      const GraftPayload *piece = &g_array_index (pieces, GraftPayload, i);

      if (!holds_piece (file, offset, piece, folder->job))
        return FALSE;
      offset += piece->length;
    }
  return TRUE;
}

static gboolean
write_pieces (GraftDataFolder *folder, const char *path, const GArray *pieces, GError **error)
{
  g_autoptr (GraftOutputFile) file = graft_output_file_new (path, add_up (pieces), folder->job, error);

  if (file == NULL)
    return FALSE;
  for (guint i = 0; i < pieces->len; i++)
    if (!graft_output_file_write (&g_array_index (pieces, GraftPayload, i), file, error))
      return FALSE;
  if (!graft_output_file_finish (file, error))
    return FALSE;
  graft_output_file_mark (file, folder->model_name);
  if (!graft_output_file_commit (file, FALSE, error))
    return FALSE;
  g_ptr_array_add (folder->created, g_strdup (path));
  return TRUE;
}

/* Names */

/* The names in order of preference are @wish, `MODEL.data`, `MODEL.2.data` and so on. */
static char *
build_location (const GraftDataFolder *folder, const char *wish, guint rank)
{
  if (rank == 0)
    return g_strdup (wish);
  return rank == 1 ? g_strconcat (folder->model_name, ".data", NULL)
                   : g_strdup_printf ("%s.%u.data", folder->model_name, rank);
}

static guint
get_first_rank (GraftDataFolder *folder, const char *wish)
{
  return wish != NULL && prepare_location (folder, wish) ? 0 : 1;
}

/* Returns: 0 unless @location is named after the model */
static guint
get_rank (const GraftDataFolder *folder, const char *location)
{
  gsize length = strlen (folder->model_name);
  g_autofree char *spelled = NULL;
  guint rank;

  if (!g_str_has_prefix (location, folder->model_name) || location[length] != '.')
    return 0;
  rank = (guint) CLAMP (g_ascii_strtoull (location + length + 1, NULL, 10), 1, G_MAXUINT);
  spelled = build_location (folder, NULL, rank);
  return g_str_equal (spelled, location) ? rank : 0;
}

/* Only Graft numbers its files, which tells them where the file system keeps no marks. */
static gboolean
was_written_for_model (const GraftDataFolder *folder, const char *location)
{
  g_autofree char *path = g_build_filename (folder->path, location, NULL);

  return graft_data_path_check (location, NULL) && g_file_test (path, G_FILE_TEST_IS_REGULAR)
         && !graft_data_path_is_link (folder->path, location)
         && (get_rank (folder, location) > 1 || graft_path_is_marked (path, folder->model_name));
}

static gboolean
may_adopt (const GraftDataFolder *folder, const char *location)
{
  return get_rank (folder, location) > 0 ? !graft_data_path_is_link (folder->path, location)
                                         : was_written_for_model (folder, location);
}

char *
graft_data_folder_add (GraftDataFolder *folder, const char *wish, const GArray *pieces, GError **error)
{
  for (guint rank = get_first_rank (folder, wish);; rank++)
    {
      g_autofree char *location = build_location (folder, wish, rank);
      g_autofree char *path = g_build_filename (folder->path, location, NULL);
      GStatBuf status;
      gboolean is_taken = g_lstat (path, &status) == 0;

      if (is_reserved (folder, location)
          || (is_taken && !(may_adopt (folder, location) && holds_pieces (folder, path, pieces))))
        continue;
      if (!is_taken && !write_pieces (folder, path, pieces, error))
        return NULL;
      graft_data_folder_reserve (folder, location);
      return g_steal_pointer (&location);
    }
}

char *
graft_data_folder_link_better (GraftDataFolder *folder, const char *wish, const char *location)
{
  g_autofree char *path = g_build_filename (folder->path, location, NULL);
  guint own_rank = g_strcmp0 (wish, location) == 0 ? 0 : get_rank (folder, location);

  for (guint rank = get_first_rank (folder, wish); rank < own_rank; rank++)
    {
      g_autofree char *better = build_location (folder, wish, rank);
      g_autofree char *better_path = g_build_filename (folder->path, better, NULL);

      if (!is_reserved (folder, better) && graft_system_link (path, better_path))
        return g_steal_pointer (&better);
    }
  return NULL;
}

void
graft_data_folder_drop (GraftDataFolder *folder, const char *location)
{
  g_autofree char *path = g_build_filename (folder->path, location, NULL);

  g_unlink (path);
}

/* Sweeping */

/* A model starts with its IR version. A backup such as `model.bak` counts too. */
static gboolean
may_be_model (const char *path)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, NULL);
  guint8 first;

  return file != NULL && file->size > 0 && graft_input_file_read (file, 0, 1, &first, NULL)
         && (first == 0x08 || g_str_has_suffix (path, ".onnx"));
}

static void
reserve_data_of (GraftDataFolder *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder->path, name, NULL);
  g_autoptr (GraftModel) model = may_be_model (path) ? graft_model_load (path, NULL, NULL) : NULL;
  const GraftSource *source = model != NULL ? graft_model_get_source (model) : NULL;
  GHashTableIter iter;
  GraftInputFile *file;

  if (source == NULL)
    return;
  for (g_hash_table_iter_init (&iter, source->data_files);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &file);)
    {
      g_autofree char *location =
          file->problem == NULL ? graft_data_path_dup_relative (folder->path, file->path) : NULL;

      if (location != NULL)
        graft_data_folder_reserve (folder, location);
    }
}

static void
add_if_stale (const GraftDataFolder *folder, const char *location, GPtrArray *stale)
{
  if (!is_reserved (folder, location) && was_written_for_model (folder, location))
    g_ptr_array_add (stale, g_strdup (location));
}

void
graft_data_folder_sweep (GraftDataFolder *folder, const GPtrArray *others)
{
  g_autoptr (GDir) entries = g_dir_open (folder->path, 0, NULL);
  g_autoptr (GPtrArray) stale = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  if (entries == NULL)
    return;
  for (guint i = 0; i < others->len; i++)
    add_if_stale (folder, others->pdata[i], stale);
  while ((name = g_dir_read_name (entries)) != NULL)
    if (get_rank (folder, name) > 0)
      add_if_stale (folder, name, stale);

  for (g_dir_rewind (entries); stale->len > 0 && (name = g_dir_read_name (entries)) != NULL;)
    if (!is_reserved (folder, name) && get_rank (folder, name) == 0)
      reserve_data_of (folder, name);
  for (guint i = 0; i < stale->len; i++)
    if (!is_reserved (folder, stale->pdata[i]))
      graft_data_folder_drop (folder, stale->pdata[i]);
}
