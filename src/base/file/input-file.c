#include "base/file/input-file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Without O_NONBLOCK, opening a pipe would wait for ever. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

#define BLOCK_BYTES ((gsize) 1 << 20)
#define DIGEST_BYTES 16

gboolean
graft_fail_errno (GError **error, const char *format, const char *path)
{
  int code = errno;
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), format, name, g_strerror (code));
  return FALSE;
}

static GraftInputFile *
new_file (void)
{
  GraftInputFile *file = g_atomic_rc_box_new0 (GraftInputFile);

  file->fd = -1;
  g_mutex_init (&file->mutex);
  return file;
}

GraftInputFile *
graft_input_file_open (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = new_file ();

  file->path = g_strdup (path);
  file->fd = open (path, OPEN_FLAGS);
  if (file->fd < 0 || !(file->stamp = graft_file_stamp_of_descriptor (file->fd)).exists)
    {
      graft_fail_errno (error, _ ("Cannot open “%s”: %s"), path);
      return NULL;
    }
  if (!file->stamp.is_regular)
    {
      g_autofree char *name = g_filename_display_name (path);

      graft_fail (error, GRAFT_ERROR_FORMAT,
                  file->stamp.is_folder ? _ ("“%s” is a folder, not a file")
                                        : _ ("“%s” is not a regular file"),
                  name);
      return NULL;
    }
  file->size = file->stamp.size;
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
  g_clear_pointer (&file->digests, g_byte_array_unref);
  g_mutex_clear (&file->mutex);
}

void
graft_input_file_unref (GraftInputFile *file)
{
  g_atomic_rc_box_release_full (file, clear_file);
}

gboolean
graft_read_fully (int fd, guint64 offset, gsize length, gpointer data)
{
  for (gsize done = 0; done < length;)
    {
      gssize got = pread (fd, (char *) data + done, length - done, (off_t) (offset + done));

      if (got == 0)
        errno = 0;
      if (got <= 0 && errno != EINTR)
        return FALSE;
      done += (gsize) MAX (got, 0);
    }
  return TRUE;
}

/* Telling a change from a new date */

/* @expected: (nullable): stops at the first block that departs from it. Returns: (nullable) */
static GByteArray *
digest_blocks (int fd, const GraftFileStamp *stamp, const GByteArray *expected, const GraftJob *job)
{
  g_autoptr (GByteArray) digests = g_byte_array_new ();
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  g_autofree guint8 *block = g_malloc (BLOCK_BYTES);
  GraftFileStamp after;

  for (guint64 offset = 0; offset < stamp->size; offset += BLOCK_BYTES)
    {
      gsize length = MIN (stamp->size - offset, BLOCK_BYTES), n_digest = DIGEST_BYTES;
      guint8 digest[DIGEST_BYTES];

      if (!graft_job_check (job, NULL) || !graft_read_fully (fd, offset, length, block))
        return NULL;
      g_checksum_reset (checksum);
      g_checksum_update (checksum, block, (gssize) length);
      g_checksum_get_digest (checksum, digest, &n_digest);
      if (expected != NULL && memcmp (digest, expected->data + digests->len, DIGEST_BYTES) != 0)
        return NULL;
      g_byte_array_append (digests, digest, DIGEST_BYTES);
    }
  after = graft_file_stamp_of_descriptor (fd);
  return graft_file_stamp_equal (stamp, &after) ? g_steal_pointer (&digests) : NULL;
}

static GraftFileStamp
get_stamp (const GraftInputFile *file)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new ((GMutex *) &file->mutex);

  return file->stamp;
}

static gboolean
has_stamp (int fd, GraftFileStamp stamp)
{
  GraftFileStamp now = graft_file_stamp_of_descriptor (fd);

  return graft_file_stamp_equal (&now, &stamp);
}

static gboolean
is_same_inode (const GraftFileStamp *a, const GraftFileStamp *b)
{
  return a->device == b->device && a->inode == b->inode;
}

/* Whether @fd, which may be another file, holds what @shared first held. The answer is kept by its stamp. */
static gboolean
holds_the_same (const GraftInputFile *shared, int fd)
{
  GraftInputFile *file = (GraftInputFile *) shared;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&file->mutex);
  GraftFileStamp now = graft_file_stamp_of_descriptor (fd);
  g_autoptr (GByteArray) digests = NULL;

  if (!now.is_regular || now.size != file->size || graft_file_stamp_equal (&now, &file->stranger))
    return FALSE;
  if (graft_file_stamp_equal (&now, &file->stamp) || graft_file_stamp_equal (&now, &file->twin))
    return TRUE;
  if (g_atomic_pointer_get (&file->digests) == NULL)
    return FALSE;
  digests = digest_blocks (fd, &now, file->digests, NULL);
  if (digests == NULL)
    file->stranger = now;
  else if (is_same_inode (&now, &file->stamp))
    file->stamp = now;
  else
    file->twin = now;
  return digests != NULL;
}

static int
borrow_descriptor (const GraftInputFile *file)
{
  return file->fd >= 0 ? file->fd : open (file->path, OPEN_FLAGS);
}

static void
return_descriptor (const GraftInputFile *file, int fd)
{
  if (fd >= 0 && fd != file->fd)
    close (fd);
}

void
graft_input_file_remember (GraftInputFile *file, const GraftJob *job)
{
  GraftFileStamp stamp = get_stamp (file);
  GByteArray *digests;
  int fd;

  if (file->path == NULL || g_atomic_pointer_get (&file->digests) != NULL)
    return;
  fd = borrow_descriptor (file);
  digests = digest_blocks (fd, &stamp, NULL, job);
  return_descriptor (file, fd);
  if (digests != NULL && !g_atomic_pointer_compare_and_exchange (&file->digests, NULL, digests))
    g_byte_array_unref (digests);
}

gboolean
graft_input_file_matches (const GraftInputFile *file, const char *path)
{
  int fd = file->path != NULL ? open (path, OPEN_FLAGS) : -1;
  gboolean matches = fd >= 0 && holds_the_same (file, fd);

  return_descriptor (file, fd);
  return matches;
}

gboolean
graft_input_file_is_at (const GraftInputFile *file, const char *path)
{
  GraftFileStamp there = graft_file_stamp (path), own = get_stamp (file);

  return is_same_inode (&there, &own) && graft_input_file_matches (file, path);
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
      || (file->fd >= 0 ? holds_the_same (file, file->fd) : graft_input_file_matches (file, file->path)))
    return TRUE;
  return fail_changed (file, error);
}

/* Reading */

/* The bytes count only if the file had one sound stamp both before and after they were read. */
static gboolean
read_range (const GraftInputFile *file, int fd, guint64 offset, gsize length, guint8 *data, GError **error)
{
  GraftFileStamp before = get_stamp (file);

  do
    {
      gboolean whole = graft_read_fully (fd, offset, length, data);

      if (!whole && errno != 0)
        return graft_fail_errno (error, _ ("Cannot read “%s”: %s"), file->path);
      if (has_stamp (fd, before))
        return whole || fail_changed (file, error);
      before = graft_file_stamp_of_descriptor (fd);
    }
  while (holds_the_same (file, fd));
  return fail_changed (file, error);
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
  fd = borrow_descriptor (file);
  if (fd < 0)
    return graft_fail_errno (error, _ ("Cannot open “%s”: %s"), file->path);
  done = read_range (file, fd, offset, length, data, error);
  return_descriptor (file, fd);
  return done;
}

gsize
graft_input_file_send (const GraftInputFile *file, guint64 offset, gsize length, int fd)
{
  GraftFileStamp before = get_stamp (file);
  off_t from = (off_t) offset, to = lseek (fd, 0, SEEK_CUR);
  int own = file->path != NULL ? borrow_descriptor (file) : -1;
  gssize sent = copy_file_range (own, &from, fd, &to, length, 0);
  gboolean is_sound = sent > 0 && has_stamp (own, before);

  return_descriptor (file, own);
  /* Otherwise the position stays, so that what follows is written over it. */
  return is_sound && lseek (fd, to, SEEK_SET) == to ? (gsize) sent : 0;
}

gboolean
graft_payload_read (const GraftPayload *payload, guint64 start, gsize length, gpointer data, GError **error)
{
  if (payload->file != NULL)
    return graft_input_file_read (payload->file, payload->offset + start, length, data, error);
  if (payload->produce != NULL)
    return payload->produce (payload->data, payload->offset + start, length, data, error);
  if (length > 0)
    memcpy (data, payload->data + payload->offset + start, length);
  return TRUE;
}
