/* .npz files: ZIP archives of .npy arrays. */
#include "base/file/output-file.h"
#include "tensor/numpy/array.h"
#include "tensor/numpy/npy.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define SUFFIX ".npy"
#define BLOCK_BYTES 65536

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ArchiveEntry, archive_entry_free)

/* libarchive passes names through the locale's character set, which may not hold them. */
typedef struct
{
  locale_t utf8, before;
} Utf8Scope;

static Utf8Scope
enter_utf8 (void)
{
  locale_t utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);

  return (Utf8Scope){ utf8, uselocale (utf8) };
}

static void
leave_utf8 (Utf8Scope *scope)
{
  uselocale (scope->before);
  if (scope->utf8 != (locale_t) 0)
    freelocale (scope->utf8);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Utf8Scope, leave_utf8)

static gboolean
fail_archive (Archive *archive, GError **error)
{
  const char *reason = archive_error_string (archive);
  g_autofree char *shown = g_utf8_make_valid (reason != NULL ? reason : "?", -1);

  return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is not a sound .npz archive (%s)"), shown);
}

static gboolean
read_from_archive (gpointer archive, gpointer data, gsize length, GError **error)
{
  for (gsize done = 0; done < length;)
    {
      la_ssize_t count = archive_read_data (archive, (guint8 *) data + done, length - done);

      if (count <= 0)
        return count == 0 ? graft_npy_fail_cut_off (error) : fail_archive (archive, error);
      done += (gsize) count;
    }
  return TRUE;
}

/* @allowance: what the archive may still unpack to */
static gboolean
read_member (Archive *archive, ArchiveEntry *entry, guint64 *allowance, GHashTable *tensors, GError **error)
{
  const char *name = archive_entry_pathname (entry);
  guint64 size = (guint64) archive_entry_size (entry);
  g_autoptr (GraftTensor) tensor = NULL;
  guint8 spare;

  if (name == NULL)
    return fail_archive (archive, error);
  if (!g_str_has_suffix (name, SUFFIX))
    return TRUE;
  if (size > *allowance)
    return graft_fail (error, GRAFT_ERROR_LIMIT,
                       _ ("It unpacks to more than %d times its size. Save it without compression."),
                       GRAFT_MAX_ARCHIVE_RATIO);
  *allowance -= size;
  tensor = graft_npy_array_read (read_from_archive, archive, size, error);
  if (tensor == NULL)
    {
      g_autofree char *shown = g_utf8_make_valid (name, -1);

      g_prefix_error (error, "%s: ", shown);
      return FALSE;
    }
  /* Reading on to the end checks the member's checksum. */
  if (archive_read_data (archive, &spare, 1) < 0)
    return fail_archive (archive, error);
  g_hash_table_insert (tensors, g_strndup (name, strlen (name) - strlen (SUFFIX)), g_steal_pointer (&tensor));
  return TRUE;
}

static gboolean
read_members (const GraftInputFile *file, GHashTable *tensors, GError **error)
{
  G_GNUC_UNUSED g_auto (Utf8Scope) scope = enter_utf8 ();
  g_autoptr (Archive) archive = archive_read_new ();
  guint64 allowance = MAX (file->size * GRAFT_MAX_ARCHIVE_RATIO, GRAFT_MIN_ARCHIVE_BYTES);
  gboolean has_members = FALSE;
  ArchiveEntry *entry;
  int status;

  archive_read_support_format_zip_seekable (archive);
  if (archive_read_open_filename (archive, file->path, BLOCK_BYTES) != ARCHIVE_OK)
    return fail_archive (archive, error);
  for (; (status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK; has_members = TRUE)
    if (!read_member (archive, entry, &allowance, tensors, error))
      return FALSE;
  if (status != ARCHIVE_EOF)
    return fail_archive (archive, error);
  return !has_members || g_hash_table_size (tensors) > 0
         || graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is a ZIP archive without NumPy arrays"));
}

GHashTable *
graft_npz_read (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  g_autoptr (GHashTable) tensors =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) graft_tensor_unref);

  if (file == NULL)
    return NULL;
  if (read_members (file, tensors, error))
    return g_steal_pointer (&tensors);
  graft_npy_blame_file (error, path);
  return NULL;
}

typedef struct
{
  GraftOutputFile *file;
  GError *error;
} Output;

static la_ssize_t
write_to_file (Archive *archive, void *user_data, const void *data, size_t length)
{
  Output *output = user_data;
  const GraftPayload payload = { .data = data, .length = length };

  return output->error == NULL && graft_output_file_write (&payload, output->file, &output->error)
             ? (la_ssize_t) length
             : -1;
}

static gboolean
write_bytes (Archive *archive, GBytes *bytes)
{
  const guint8 *data = g_bytes_get_data (bytes, NULL);

  for (gsize done = 0; done < g_bytes_get_size (bytes);)
    {
      la_ssize_t count = archive_write_data (archive, data + done, g_bytes_get_size (bytes) - done);

      if (count <= 0)
        return FALSE;
      done += (gsize) count;
    }
  return TRUE;
}

static gboolean
write_member (Archive *archive, const char *name, const GraftTensor *tensor, Output *output)
{
  g_autoptr (ArchiveEntry) entry = archive_entry_new ();
  g_autofree char *valid_name = g_utf8_make_valid (name, -1);
  g_autofree char *path = g_strconcat (valid_name, SUFFIX, NULL);
  g_auto (GraftNpyArray) array = { 0 };

  if (!graft_npy_array_init (&array, tensor, &output->error))
    return FALSE;
  archive_entry_set_pathname (entry, path);
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry,
                          (la_int64_t) (g_bytes_get_size (array.header) + g_bytes_get_size (array.data)));
  return archive_write_header (archive, entry) == ARCHIVE_OK && write_bytes (archive, array.header)
         && write_bytes (archive, array.data);
}

static void
write_members (Output *output, guint count, const char *const *names, GraftTensor *const *tensors)
{
  G_GNUC_UNUSED g_auto (Utf8Scope) scope = enter_utf8 ();
  g_autoptr (Archive) archive = archive_write_new ();
  gboolean done =
      archive_write_set_format_zip (archive) == ARCHIVE_OK
      && archive_write_set_options (archive, "zip:compression=store,zip:hdrcharset=UTF-8") == ARCHIVE_OK
      && archive_write_set_bytes_in_last_block (archive, 1) == ARCHIVE_OK
      && archive_write_open (archive, output, NULL, write_to_file, NULL) == ARCHIVE_OK;

  for (guint i = 0; done && i < count; i++)
    done = write_member (archive, names[i], tensors[i], output);
  if (!(done && archive_write_close (archive) == ARCHIVE_OK) && output->error == NULL)
    fail_archive (archive, &output->error);
}

gboolean
graft_npz_write (const char *path, guint count, const char *const *names, GraftTensor *const *tensors,
                 GError **error)
{
  g_autoptr (GraftOutputFile) file = graft_output_file_new (path, 0, NULL, error);
  Output output = { file };

  if (file == NULL)
    return FALSE;
  write_members (&output, count, names, tensors);
  if (output.error == NULL)
    return graft_output_file_finish (file, error) && graft_output_file_commit (file, TRUE, error);
  g_propagate_error (error, output.error);
  return FALSE;
}
