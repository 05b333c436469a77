#include "base/file/input-file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Without O_NONBLOCK, opening a pipe would wait for ever. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

gboolean
graft_fail_errno (GError **error, const char *format, const char *path)
{
  int code = errno;
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), format, name, g_strerror (code));
  return FALSE;
}

gboolean
graft_paths_are_one_file (const char *a, const char *b)
{
  struct stat first, second;

  return stat (a, &first) == 0 && stat (b, &second) == 0 && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

static GraftInputFile *
new_file (void)
{
  GraftInputFile *file = g_atomic_rc_box_new0 (GraftInputFile);

  file->fd = -1;
  return file;
}

GraftInputFile *
graft_input_file_open (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = new_file ();

  file->path = g_strdup (path);
  file->fd = open (path, OPEN_FLAGS);
  if (file->fd < 0 || fstat (file->fd, &file->stamp) != 0)
    {
      graft_fail_errno (error, _ ("Cannot open “%s”: %s"), path);
      return NULL;
    }
  if (!S_ISREG (file->stamp.st_mode))
    {
      g_autofree char *name = g_filename_display_name (path);

      graft_fail (error, GRAFT_ERROR_FORMAT,
                  S_ISDIR (file->stamp.st_mode) ? _ ("“%s” is a folder, not a file")
                                                : _ ("“%s” is not a regular file"),
                  name);
      return NULL;
    }
  file->size = (guint64) file->stamp.st_size;
  return g_steal_pointer (&file);
}

GraftInputFile *
graft_input_file_new_for_bytes (GBytes *bytes)
{
  GraftInputFile *file = new_file ();

  file->bytes = g_bytes_ref (bytes);
  file->size = g_bytes_get_size (bytes);
  return file;
}

GraftInputFile *
graft_input_file_new_unreadable (GError *problem)
{
  GraftInputFile *file = new_file ();

  file->problem = problem;
  return file;
}

GraftInputFile *
graft_input_file_ref (GraftInputFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

void
graft_input_file_release (GraftInputFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  file->fd = -1;
}

static void
clear_file (gpointer data)
{
  GraftInputFile *file = data;

  graft_input_file_release (file);
  g_free (file->path);
  g_clear_error (&file->problem);
  g_clear_pointer (&file->bytes, g_bytes_unref);
}

void
graft_input_file_unref (GraftInputFile *file)
{
  g_atomic_rc_box_release_full (file, clear_file);
}

/* The change time is left out: renaming or unlinking a file moves it, and leaves the contents alone. */
static gboolean
is_as_opened (const GraftInputFile *file, const struct stat *now)
{
  const struct stat *then = &file->stamp;

  return now->st_dev == then->st_dev && now->st_ino == then->st_ino && now->st_size == then->st_size
         && now->st_mtim.tv_sec == then->st_mtim.tv_sec && now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static gboolean
is_unchanged (const GraftInputFile *file, int fd)
{
  struct stat now;

  return fstat (fd, &now) == 0 && is_as_opened (file, &now);
}

gboolean
graft_input_file_is_at (const GraftInputFile *file, const char *path)
{
  struct stat now;

  return file->path != NULL && stat (path, &now) == 0 && is_as_opened (file, &now);
}

static gboolean
fail_changed (const GraftInputFile *file, GError **error)
{
  g_autofree char *name = g_filename_display_name (file->path);

  return graft_fail (error, GRAFT_ERROR_FILE_CHANGED,
                     _ ("“%s” was overwritten after it was opened. Reload the model."), name);
}

gboolean
graft_input_file_check (const GraftInputFile *file, GError **error)
{
  if (file->path == NULL
      || (file->fd >= 0 ? is_unchanged (file, file->fd) : graft_input_file_is_at (file, file->path)))
    return TRUE;
  return fail_changed (file, error);
}

static gboolean
read_range (const GraftInputFile *file, int fd, guint64 offset, gsize length, guint8 *data, GError **error)
{
  while (length > 0)
    {
      gssize got = pread (fd, data, length, (off_t) offset);

      if (got < 0 && errno == EINTR)
        continue;
      if (got < 0)
        return graft_fail_errno (error, _ ("Cannot read “%s”: %s"), file->path);
      if (got == 0)
        return fail_changed (file, error);
      data += got;
      offset += (guint64) got;
      length -= (gsize) got;
    }
  return is_unchanged (file, fd) || fail_changed (file, error);
}

gboolean
graft_input_file_read (const GraftInputFile *file, guint64 offset, gsize length, gpointer data,
                       GError **error)
{
  gboolean done;
  int fd;

  g_return_val_if_fail (offset <= file->size && length <= file->size - offset, FALSE);

  if (length == 0)
    return TRUE;
  if (file->bytes != NULL)
    {
      memcpy (data, (const guint8 *) g_bytes_get_data (file->bytes, NULL) + offset, length);
      return TRUE;
    }
  if (file->fd >= 0)
    return read_range (file, file->fd, offset, length, data, error);
  fd = open (file->path, OPEN_FLAGS);
  if (fd < 0)
    return graft_fail_errno (error, _ ("Cannot open “%s”: %s"), file->path);
  done = read_range (file, fd, offset, length, data, error);
  close (fd);
  return done;
}

gboolean
graft_payload_read (const GraftPayload *payload, guint64 start, gsize length, gpointer data, GError **error)
{
  if (payload->file != NULL)
    return graft_input_file_read (payload->file, payload->offset + start, length, data, error);
  if (length > 0)
    memcpy (data, payload->data + payload->offset + start, length);
  return TRUE;
}
