#include "base/file/scratch.h"

#include "base/file/input-file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Pieces start on blocks, so that releasing one frees all of it. */
#define BLOCK_BYTES 4096

static gpointer
open_file (gpointer unused)
{
  g_mkdir_with_parents (g_get_user_cache_dir (), 0700);
  return GINT_TO_POINTER (open (g_get_user_cache_dir (), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
}

static int
get_descriptor (void)
{
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_INT (g_once (&once, open_file, NULL));
}

static gsize
round_up (gsize length)
{
  return (length + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

gboolean
graft_scratch_put (gconstpointer data, gsize length, guint64 *offset)
{
  static gsize end;

  *offset = (gsize) g_atomic_pointer_add (&end, (gssize) round_up (length));
  for (gsize done = 0; done < length;)
    {
      gssize count =
          pwrite (get_descriptor (), (const char *) data + done, length - done, (off_t) (*offset + done));

      if (count < 0 && errno != EINTR)
        {
          graft_scratch_release (*offset, length);
          return FALSE;
        }
      done += (gsize) MAX (count, 0);
    }
  return TRUE;
}

gboolean
graft_scratch_read (guint64 offset, gsize length, gpointer data, GError **error)
{
  return graft_read_fully (get_descriptor (), offset, length, data)
         || graft_fail_errno (error, _ ("Cannot read “%s”: %s"), g_get_user_cache_dir ());
}

void
graft_scratch_release (guint64 offset, gsize length)
{
  if (fallocate (get_descriptor (), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t) offset,
                 (off_t) round_up (length))
      != 0)
    g_debug ("Scratch space stays in use until the program ends");
}
