/* Questions about where a path leads. */
#pragma once

#include <glib.h>

/** Whether both exist and, with links followed, are the same file or folder. */
gboolean graft_paths_are_one_file (const char *a, const char *b);
/** Whether they are the same name in the same folder, so that replacing one replaces the other. */
gboolean graft_paths_are_one_place (const char *a, const char *b);

/** Whether @path is a link to an open descriptor, as /dev/stdout is. */
gboolean graft_path_is_stream (const char *path);
/** Whether the desktop's document portal shows @path in a folder of its own, where other files are lost. */
gboolean graft_path_is_lone_document (const char *path);
