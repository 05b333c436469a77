#include "app/document/file-stamp.h"

#include <sys/stat.h>

GraftFileStamp
graft_file_stamp (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return (GraftFileStamp){ FALSE };
  return (GraftFileStamp){ TRUE, status.st_ino, status.st_size,
                           status.st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status.st_mtim.tv_nsec };
}

gboolean
graft_file_stamp_equal (const GraftFileStamp *a, const GraftFileStamp *b)
{
  return a->exists == b->exists && a->inode == b->inode && a->size == b->size
         && a->modified_ns == b->modified_ns;
}
