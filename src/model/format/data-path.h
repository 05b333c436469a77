/* Where external data may be: only inside the model's folder, since a stranger chose its location. */
#pragma once

#include "base/file/input-file.h"

/** Returns: (transfer full): the file, with a GRAFT_ERROR_MISSING_DATA problem if it is absent or off limits
 */
GraftInputFile *graft_data_path_open (const char *model_path, const char *location);

/** Returns: (transfer full) (nullable): @path relative to @folder if, with links followed, it lies inside */
char *graft_data_path_dup_relative (const char *folder, const char *path);

/** Whether the file at @location has another name too, or is reached through a symbolic link. */
gboolean graft_data_path_is_link (const char *folder, const char *location);

/** Refuses an absolute location, and one with `..`. */
gboolean graft_data_path_check (const char *location, GError **error);
