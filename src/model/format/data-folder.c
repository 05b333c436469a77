#include "model/format/data-folder.h"

#include "base/file/output-file.h"
#include "model/format/data-path.h"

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
  g_autoptr (GraftInputFile) file = is_inside (folder, path) ? graft_input_file_open (path, NULL) : NULL;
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
  if (!graft_output_file_finish (file, error) || !graft_output_file_commit (file, FALSE, error))
    return FALSE;
  g_ptr_array_add (folder->created, g_strdup (path));
  return TRUE;
}

/* Returns: `weights.2.bin` for `weights.bin` and 2 */
static char *
number_location (const char *location, guint number)
{
  const char *suffix = strrchr (location, '.');

  if (number == 1)
    return g_strdup (location);
  if (suffix == NULL || strchr (suffix, '/') != NULL)
    suffix = location + strlen (location);
  return g_strdup_printf ("%.*s.%u%s", (int) (suffix - location), location, number, suffix);
}

char *
graft_data_folder_add (GraftDataFolder *folder, const char *wish, const GArray *pieces, GError **error)
{
  g_autofree char *own_name = g_strconcat (folder->model_name, ".data", NULL);

  if (wish == NULL || !prepare_location (folder, wish))
    wish = own_name;
  for (guint number = 1;; number++)
    {
      g_autofree char *location = number_location (wish, number);
      g_autofree char *path = g_build_filename (folder->path, location, NULL);
      GStatBuf taken;

      if (is_reserved (folder, location))
        continue;
      if (g_lstat (path, &taken) != 0)
        return write_pieces (folder, path, pieces, error) ? g_steal_pointer (&location) : NULL;
      if (holds_pieces (folder, path, pieces))
        return g_steal_pointer (&location);
    }
}
