#include "base/file/stamp.h"

#include <sys/stat.h>

static GraftFileStamp
from_status (const struct stat *status)
{
  return (GraftFileStamp){
    .exists = TRUE,
    .is_regular = S_ISREG (status->st_mode),
    .is_folder = S_ISDIR (status->st_mode),
    .device = status->st_dev,
    .inode = status->st_ino,
    .size = (guint64) status->st_size,
    .seconds = status->st_mtim.tv_sec,
    .nanoseconds = status->st_mtim.tv_nsec,
  };
}

GraftFileStamp
graft_file_stamp (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 ? from_status (&status) : (GraftFileStamp){ FALSE };
}

GraftFileStamp
graft_file_stamp_of_descriptor (int fd)
{
  struct stat status;

  return fstat (fd, &status) == 0 ? from_status (&status) : (GraftFileStamp){ FALSE };
}

gboolean
graft_file_stamp_equal (const GraftFileStamp *a, const GraftFileStamp *b)
{
  return a->exists == b->exists && a->device == b->device && a->inode == b->inode && a->size == b->size
         && a->seconds == b->seconds && a->nanoseconds == b->nanoseconds;
}

char *
graft_file_stamp_to_string (const GraftFileStamp *stamp)
{
  if (!stamp->exists)
    return NULL;
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GINT64_FORMAT ".%09" G_GINT64_FORMAT, stamp->size,
                          stamp->seconds, stamp->nanoseconds);
}
