/* The lock is on a file of its own: the path itself gets replaced, and scripts lock that or its folder. */
#include "base/file/write-lock.h"

#include "base/file/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define PAUSE (10 * G_TIME_SPAN_MILLISECOND)

struct _GraftWriteLock
{
  char *path;
  int fd;
};

/* Returns: %FALSE if someone else has it, or had it and has removed the file meanwhile */
static gboolean
try_taking (GraftWriteLock *lock)
{
  GraftFileStamp held, named;
  gboolean is_busy;

  lock->fd = open (lock->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
  if (lock->fd < 0)
    return TRUE;
  is_busy = flock (lock->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  held = graft_file_stamp_of_descriptor (lock->fd);
  named = graft_file_stamp (lock->path);
  if (!is_busy && graft_file_stamp_equal (&held, &named))
    return TRUE;
  close (lock->fd);
  lock->fd = -1;
  return FALSE;
}

GraftWriteLock *
graft_write_lock_take (const char *path, const GraftJob *job, GError **error)
{
  g_autoptr (GraftWriteLock) lock = g_new0 (GraftWriteLock, 1);
  g_autofree char *folder = g_path_get_dirname (path), *name = g_path_get_basename (path);

  lock->path = g_strdup_printf ("%s/.graft-%08x.lock", folder, g_str_hash (name));
  while (!try_taking (lock))
    {
      graft_job_report (job, -1, _ ("Waiting for another save of this file"));
      if (!graft_job_check (job, error))
        return NULL;
      g_usleep (PAUSE);
    }
  return g_steal_pointer (&lock);
}

void
graft_write_lock_release (GraftWriteLock *lock)
{
  if (lock->fd >= 0)
    {
      unlink (lock->path);
      close (lock->fd);
    }
  g_free (lock->path);
  g_free (lock);
}
