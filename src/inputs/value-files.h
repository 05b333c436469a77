/* Sets of named values on disk: an .npz file, or a folder of input_N.pb and output_N.pb. */
#pragma once

#include "model/model.h"

/**
 * @role: GRAFT_ROLE_INPUT or GRAFT_ROLE_OUTPUT: which files of a folder to read
 * Returns: (transfer full): names, which @model may lack, to a GraftInfo with data
 */
GHashTable *graft_values_read (const char *path, const GraftModel *model, GraftRole role, GError **error);

/** Writes an .npz file if @path ends so, and otherwise output_N.pb in a folder, made if need be.
 * Higher numbers that an earlier run left there are removed. */
gboolean graft_values_write (const char *path, guint count, const char *const *names, GraftInfo *const *data,
                             GError **error);

/** Refuses if writing to @target would replace what is read from @source, a file or a folder, in @role. */
gboolean graft_values_check_target (const char *target, const char *source, GraftRole role, GError **error);

gboolean graft_path_has_extension (const char *path, const char *extension);
/** Returns: (transfer full): @path, with the home folder for a leading `~/` */
char *graft_path_expand_home (const char *path);
