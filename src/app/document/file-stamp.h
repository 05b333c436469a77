/* Tells one version of a file from the next. */
#pragma once

#include <glib.h>

typedef struct
{
  gboolean exists;
  guint64 inode;
  gint64 size;
  gint64 modified_ns;
} GraftFileStamp;

GraftFileStamp graft_file_stamp (const char *path);
gboolean graft_file_stamp_equal (const GraftFileStamp *a, const GraftFileStamp *b);
