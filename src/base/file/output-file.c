#include "base/file/output-file.h"

#include "base/file/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define BUFFER_BYTES ((gsize) 1 << 20)
#define SENT_BYTES ((gsize) 16 << 20)
#define BLOCK_BYTES 4096
#define MARK "user.graft.written-for"
#define OWN_DESCRIPTORS "/proc/self/fd"

struct _GraftOutputFile
{
  char *path;
  char *folder;
  char *temporary; /* nullable: its name meanwhile */
  int fd;
  const GraftJob *job;
  guint64 expected_size, written;
  guint8 *buffer;
  gsize buffered;
};

static gboolean
fail_writing (const GraftOutputFile *file, GError **error)
{
  return graft_fail_errno (error, _ ("Cannot write “%s”: %s"), file->path);
}

static char *
invent_name (const GraftOutputFile *file)
{
  g_autofree char *unique = g_uuid_string_random ();

  return g_strdup_printf ("%s/.graft-%s.tmp", file->folder, unique);
}

static gboolean
create (GraftOutputFile *file)
{
#ifdef O_TMPFILE
  if (access (OWN_DESCRIPTORS, X_OK) == 0)
    file->fd = open (file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
  if (file->fd >= 0)
    return TRUE;
  file->temporary = invent_name (file);
  file->fd = open (file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  return file->fd >= 0;
}

GraftOutputFile *
graft_output_file_new (const char *path, guint64 expected_size, const GraftJob *job, GError **error)
{
  g_autoptr (GraftOutputFile) file = g_new0 (GraftOutputFile, 1);
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  *file = (GraftOutputFile){ g_strdup (path), g_path_get_dirname (path), NULL, -1, job, expected_size };
  if (exists && !S_ISREG (old.st_mode))
    {
      g_autofree char *name = g_filename_display_name (path);

      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not a regular file"), name);
      return NULL;
    }
  if (graft_path_is_stream (path))
    {
      g_autofree char *name = g_filename_display_name (path);

      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” leads to a stream. Name a file instead."), name);
      return NULL;
    }
  if ((exists && access (path, W_OK) != 0) || !create (file))
    {
      fail_writing (file, error);
      return NULL;
    }
  if (exists && fchmod (file->fd, old.st_mode & 0777) != 0)
    g_debug ("The file system of %s keeps no permissions", path);
  if (exists && fchown (file->fd, old.st_uid, old.st_gid) != 0)
    g_debug ("%s changes its owner", path);
  file->buffer = g_malloc (BUFFER_BYTES);
  return g_steal_pointer (&file);
}

void
graft_output_file_free (GraftOutputFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  if (file->temporary != NULL)
    unlink (file->temporary);
  g_free (file->path);
  g_free (file->folder);
  g_free (file->temporary);
  g_free (file->buffer);
  g_free (file);
}

static gboolean
flush (GraftOutputFile *file, GError **error)
{
  for (gsize done = 0; done < file->buffered;)
    {
      gssize count = write (file->fd, file->buffer + done, file->buffered - done);

      if (count < 0 && errno != EINTR)
        return fail_writing (file, error);
      done += (gsize) MAX (count, 0);
    }
  file->written += file->buffered;
  file->buffered = 0;
  graft_job_report (file->job, (double) file->written / (double) MAX (file->expected_size, file->written + 1),
                    _ ("Saving"));
  return graft_job_check (file->job, error);
}

static gboolean
write_buffered (GraftOutputFile *file, const GraftPayload *bytes, guint64 start, guint64 end, GError **error)
{
  while (start < end)
    {
      gsize count = MIN (end - start, BUFFER_BYTES - file->buffered);

      if (!graft_payload_read (bytes, start, count, file->buffer + file->buffered, error))
        return FALSE;
      start += count;
      file->buffered += count;
      if (file->buffered == BUFFER_BYTES && !flush (file, error))
        return FALSE;
    }
  return TRUE;
}

/* Whole blocks of a file go through the kernel, which shares them where the file system can. */
gboolean
graft_output_file_write (const GraftPayload *bytes, gpointer output, GError **error)
{
  GraftOutputFile *file = output;
  guint64 done = -bytes->offset % BLOCK_BYTES;

  if (bytes->file == NULL || bytes->length < BUFFER_BYTES)
    return write_buffered (file, bytes, 0, bytes->length, error);
  if (!write_buffered (file, bytes, 0, done, error))
    return FALSE;
  for (gsize sent = 1; sent > 0 && bytes->length - done >= BLOCK_BYTES; done += sent)
    {
      gsize count = MIN (bytes->length - done, SENT_BYTES) / BLOCK_BYTES * BLOCK_BYTES;

      if (!flush (file, error))
        return FALSE;
      sent = graft_input_file_send (bytes->file, bytes->offset + done, count, file->fd);
      file->written += sent;
    }
  return write_buffered (file, bytes, done, bytes->length, error);
}

gboolean
graft_output_file_finish (GraftOutputFile *file, GError **error)
{
  return flush (file, error) && (fsync (file->fd) == 0 || errno == EINVAL || fail_writing (file, error));
}

static char *
compose_mark (GraftFileStamp stamp, const char *owner)
{
  g_autofree char *version = graft_file_stamp_to_string (&stamp);

  return g_strjoin (" ", owner, version, NULL);
}

void
graft_output_file_mark (GraftOutputFile *file, const char *owner)
{
  g_autofree char *mark = compose_mark (graft_file_stamp_of_descriptor (file->fd), owner);

  if (fsetxattr (file->fd, MARK, mark, strlen (mark), 0) != 0)
    g_debug ("The file system of %s keeps no marks", file->path);
}

gboolean
graft_path_is_marked (const char *path, const char *owner)
{
  g_autofree char *wanted = compose_mark (graft_file_stamp (path), owner);
  g_autofree char *found = g_malloc0 (strlen (wanted) + 1);

  return lgetxattr (path, MARK, found, strlen (wanted)) > 0 && g_str_equal (found, wanted);
}

static gboolean
give_name (GraftOutputFile *file)
{
  g_autofree char *descriptor = g_strdup_printf (OWN_DESCRIPTORS "/%d", file->fd);

  file->temporary = invent_name (file);
  return linkat (AT_FDCWD, descriptor, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static gboolean
rename_if_free (const char *from, const char *to)
{
  struct stat taken;

  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return TRUE;
  /* Network file systems do not know the flag. */
  return (errno == EINVAL || errno == ENOSYS) && lstat (to, &taken) != 0 && rename (from, to) == 0;
}

/* So that after a power cut a model is not there without the data that was committed before it. */
static void
sync_folder (const GraftOutputFile *file)
{
  int fd = open (file->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return;
  fsync (fd);
  close (fd);
}

gboolean
graft_output_file_commit (GraftOutputFile *file, gboolean replace, GError **error)
{
  if ((file->temporary == NULL && !give_name (file))
      || !(replace ? rename (file->temporary, file->path) == 0
                   : rename_if_free (file->temporary, file->path)))
    return fail_writing (file, error);
  g_clear_pointer (&file->temporary, g_free);
  sync_folder (file);
  return TRUE;
}

gboolean
graft_write_text_file (const char *path, const char *text, GError **error)
{
  const GraftPayload bytes = { .data = (const guint8 *) text, .length = strlen (text) };
  g_autoptr (GraftOutputFile) file = graft_output_file_new (path, 0, NULL, error);

  return file != NULL && graft_output_file_write (&bytes, file, error)
         && graft_output_file_finish (file, error) && graft_output_file_commit (file, TRUE, error);
}
