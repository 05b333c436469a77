/* Tells one version of a file from the next, without reading it. */
#pragma once

#include <glib.h>

/* The change time is left out: renaming or unlinking a file moves it, and leaves the contents alone. */
typedef struct
{
  gboolean exists; /* the rest is zero if not */
  gboolean is_regular, is_folder;
  guint64 device, inode, size;
  gint64 seconds, nanoseconds;
} GraftFileStamp;

/** Follows links. */
GraftFileStamp graft_file_stamp (const char *path);
GraftFileStamp graft_file_stamp_of_descriptor (int fd);

gboolean graft_file_stamp_equal (const GraftFileStamp *a, const GraftFileStamp *b);
/** Returns: (transfer full) (nullable): `SIZE:TIME`, the part that outlasts a restart of the machine */
char *graft_file_stamp_to_string (const GraftFileStamp *stamp);
